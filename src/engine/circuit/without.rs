//! Taking items out of a list whose entries are in sight.

use super::deck::are_different;
use super::lists::{MOST_COMPARED, MOST_THINNED};
use super::{Action, Chance, Circuit, Entry, Form, Kind, Segment, Wire};
use crate::core::ir::{Arith, Build, Heap, Op};

/// The most operations of a filter's test that are compared with those of another.
const LONGEST_TEST: u32 = 64;
/// The most choices that are looked through to tell two draws apart.
pub(super) const MOST_CHOICES: u32 = 48;

impl Circuit {
    pub(super) fn without(&mut self, list: Wire, gone: Wire, heap: &mut Heap) -> Option<Wire> {
        if let Some(rest) = self.unfiltered(list, gone, heap) {
            return Some(rest);
        }
        let (mut entries, gone) = (self.entries(list, heap)?, self.entries(gone, heap)?);
        // A deck stays a list, which the next draw needs.
        let drawn = gone.iter().any(|entry| self.picked_from(entry.item) == Some(list));
        let most = if list.node().is_some() { MOST_COMPARED } else { MOST_THINNED };
        let are_runs = self.form == Form::Flat
            && gone.len() <= MOST_COMPARED
            && gone.iter().chain(&entries).all(|entry| entry.item.node().is_none());
        if drawn || entries.len() > most || !(are_runs || self.can_compare(&gone)) {
            return None;
        }
        for whole @ Entry { count: mut wanted, item } in gone {
            for entry in &mut entries {
                let same = self.op(&Op::Arith(Arith::Equal), &[entry.item, item], heap);
                if !self.is_single(&whole) {
                    let offered = self.select(same, entry.count, Wire::FALSE);
                    let taken = self.select(same, wanted, Wire::FALSE);
                    entry.count = self.left_of(entry.count, taken);
                    wanted = self.left_of(wanted, offered);
                    continue;
                }
                let there = self.arith(Arith::Less, Wire::FALSE, entry.count);
                let matches = self.and(there, same);
                let taken = self.and(wanted, matches);
                let kept = self.not(taken);
                wanted = self.and(wanted, kept);
                entry.count = match self.is_single(entry) {
                    true => self.and(entry.count, kept),
                    false => self.left_of(entry.count, taken),
                };
            }
        }
        Some(self.list(&entries, heap))
    }

    /// What is left of a count when up to so many are taken.
    fn left_of(&mut self, count: Wire, taken: Wire) -> Wire {
        let left = self.arith(Arith::Subtract, count, taken);
        self.arith(Arith::Max, left, Wire::FALSE)
    }

    /// The rest of a list, if what is `gone` is those of its items that pass one test. Equal items
    /// then go or stay together, so none need be compared with another.
    fn unfiltered(&mut self, list: Wire, gone: Wire, heap: &mut Heap) -> Option<Wire> {
        let ([whole], [part]): ([Segment; 1], [Segment; 1]) =
            (self.layout(list, heap)?.try_into().ok()?, self.layout(gone, heap)?.try_into().ok()?);
        if whole.entries.len() != part.entries.len() || !self.can_compare(&whole.entries) {
            return None;
        }
        let pairs = Vec::from_iter(whole.entries.iter().zip(&part.entries));
        for (n, &(own, taken)) in pairs.iter().enumerate() {
            let is_there = own.count == Wire::TRUE
                || matches!(self.operation(taken.count),
                    Some((Op::Arith(Arith::And), both)) if both.contains(&own.count));
            let is_tested_alike = |&(other, also): &(&Entry, &Entry)| {
                let equal = [(own.item, other.item), (own.count, other.count)];
                self.are_alike(taken.count, also.count, &equal, &mut LONGEST_TEST.clone())
            };
            let is_part = own.item == taken.item && is_there && self.is_single(taken);
            (is_part && pairs[..n].iter().all(is_tested_alike)).then_some(())?;
        }
        let stays = |(own, taken): (&Entry, &Entry)| {
            let kept = self.not(taken.count);
            Entry { count: self.and(own.count, kept), ..*own }
        };
        let entries = pairs.into_iter().map(stays).collect();
        self.arranged(Segment { entries, order: whole.order }, heap)
    }

    /// Whether two values are equal if these pairs are, by being worked out in the same way.
    fn are_alike(&self, a: Wire, b: Wire, equal: &[(Wire, Wire)], left: &mut u32) -> bool {
        if a == b || equal.contains(&(a, b)) {
            return true;
        }
        let Some(((op, own), (same, other))) = self.operation(a).zip(self.operation(b)) else {
            return false;
        };
        if *left == 0 || op != same || own.len() != other.len() {
            return false;
        }
        *left -= 1;
        let mut alike = |(&a, &b)| self.are_alike(a, b, equal, left);
        own.iter().zip(other).all(&mut alike)
            || matches!(op, Op::Arith(arith) if arith.commutes())
                && own.iter().zip(other.iter().rev()).all(alike)
    }

    /// Whether two choices among the draws from one pile of different cards are equal. That follows from
    /// the choices, and tells nothing of the cards.
    pub(super) fn is_same_draw(
        &mut self,
        a: Wire,
        b: Wire,
        heap: &Heap,
        left: &mut u32,
    ) -> Option<Wire> {
        *left = left.checked_sub(1).filter(|_| self.form == Form::Flat)?;
        for (choice, other) in [(a, b), (b, a)] {
            if let Some((when, then, otherwise)) = self.selection(choice) {
                let then = self.is_same_draw(then, other, heap, left)?;
                let otherwise = self.is_same_draw(otherwise, other, heap, left)?;
                return Some(self.select(when, then, otherwise));
            }
        }
        let (draw, other) = if a.node() < b.node() { (b, a) } else { (a, b) };
        let (pile, earlier) = self.draws_before(self.picked_from(draw)?)?;
        let cards = heap.items(pile);
        let is_told = match other.known() {
            Some(word) => !cards.contains(&word),
            None => a == b || earlier.contains(&other) && are_different(cards),
        };
        (is_told && earlier.len() < cards.len()).then_some(Wire::Known((a == b).into()))
    }

    /// The pile that this is the rest of, and the card that was drawn from it.
    pub(super) fn drawn_from(&self, rest: Wire) -> Option<(Wire, Wire)> {
        let (Op::Build(Build::Without), &[pile, gone]) = self.operation(rest)? else { return None };
        let (Op::Build(Build::List), &[card]) = self.operation(gone)? else { return None };
        (self.picked_from(card) == Some(pile)).then_some((pile, card))
    }

    /// The list that an item comes straight from, at random.
    pub(super) fn picked_from(&self, item: Wire) -> Option<Wire> {
        let node = self.at(item)?;
        matches!(node.kind, Kind::Action(Action::Chance { chance: Chance::Pick(_), .. }))
            .then(|| node.args[1])
    }
}
