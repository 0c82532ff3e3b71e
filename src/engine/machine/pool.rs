//! The faces of a pool, with the dice unknown.

use super::{Flow, Machine, Symbolic};
use crate::core::diagnostic::Span;
use crate::core::dice::{Dice, Faces, Modifier, Term};
use crate::core::ir::{Arith, Bounds, Build, EMPTY, Op, Type, Word};
use crate::engine::circuit::{Chance, Entry, Form, Order, Segment, Wire};

/// The most dice that are rolled one by one: in a flat circuit, and in a branching one.
const MOST_APART: (Word, Word) = (64, 12);
/// The most different rolls of a pool that is listed, and of one that is sorted for rerolling.
const MOST_LISTED: f64 = 2_500.0;
const MOST_SORTED: f64 = 60_000.0;
/// The most faces that are dealt one by one.
const MOST_FACES: u64 = 100;
/// The most dice of a pool that was rolled whole to take out of it one by one.
const MOST_TAKEN_OUT: usize = 16;

/// How pools, and other lists of rolls, are followed. All give the same odds, at different costs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pools {
    /// Each die by itself, which suits rules that add up something about each.
    Apart,
    /// The same, with hands dealt in the order of this field of their cards.
    ByField(usize),
    /// As how many dice show each face, which suits rules that compare dice with one another.
    Together,
    /// The same, but a small pool as its dice in order, which suits rules that reroll some of them.
    Sorted,
    /// As one roll that gives a list.
    Whole,
}

/// Whether so many plain dice have at `most` so many different rolls, in any order.
fn is_small(count: Word, term: &Term, most: f64) -> bool {
    let faces = term.faces.len() as f64;
    let rolls = (1..=count).map(|n| (faces + n as f64 - 1.0) / n as f64).product::<f64>();
    term.modifiers.is_empty() && rolls <= most
}

impl Machine<'_> {
    /// The ways that are worth trying after this one.
    pub(super) fn other_pools(&self) -> Vec<Pools> {
        if self.tracing.pools != Pools::Apart || self.circuit.careful {
            return Vec::new();
        }
        let together = (self.has_pools || self.circuit.has_dealt()).then_some(Pools::Together);
        let by_fields = (1..self.circuit.fields_dealt()).map(Pools::ByField);
        self.rerolls.then_some(Pools::Sorted).into_iter().chain(together).chain(by_fields).collect()
    }

    /// The faces that the one term of these dice keeps, highest first.
    pub(super) fn pool(&mut self, dice: Symbolic, span: Span) -> Flow<Symbolic> {
        self.known_dice(dice.wire, span)?;
        let term = self
            .term(dice.wire)
            .filter(|_| self.tracing.pools != Pools::Whole && !self.circuit.careful);
        let listed = term.as_ref().is_some_and(|(count, term)| self.is_best_listed(*count, term));
        self.has_pools |= listed;
        if let Some((count, term)) = term.as_ref().filter(|_| !listed) {
            let range = self.circuit.range(*count);
            let most = if self.circuit.form == Form::Flat { MOST_APART.0 } else { MOST_APART.1 };
            let apart = range.high <= most
                && match self.tracing.pools {
                    Pools::Sorted => is_small(range.high, term, MOST_SORTED),
                    other => other == Pools::Apart,
                };
            let list =
                match apart.then(|| self.die_by_die(*count, term, span)).transpose()?.flatten() {
                    Some(list) => Some(list),
                    None => self.face_by_face(*count, term, span)?,
                };
            if let Some(wire) = list {
                self.has_pools |= apart;
                let usual = range.within(Bounds { low: 0, high: Op::LONGEST_LIST as Word });
                return Ok(Symbolic { wire, ..if usual { dice } else { self.valid(dice, span)? } });
            }
        }
        let whole = self.unknown(Chance::Pool(span), &[dice.wire], Bounds::NATURAL, EMPTY);
        let kept = term
            .filter(|(count, _)| count.known().is_some())
            .and_then(|(_, term)| term.kept_count());
        let Some(kept) = kept.filter(|&kept| kept <= MOST_TAKEN_OUT) else {
            return Ok(Symbolic { wire: whole, ..dice });
        };
        let heap = &mut self.world.heap;
        let faces = Vec::from_iter(
            (0..kept as Word).map(|n| self.circuit.op(&Op::Item, &[whole, Wire::Known(n)], heap)),
        );
        Ok(Symbolic { wire: self.circuit.op(&Op::Build(Build::List), &faces, heap), ..dice })
    }

    /// Whether it is a small pool whose size is swept. Die by die, every point would do the work
    /// of the largest.
    fn is_best_listed(&self, count: Wire, term: &Term) -> bool {
        let most = self.circuit.range(count).high;
        (self.circuit.form, self.tracing.pools) == (Form::Flat, Pools::Apart)
            && count.node().is_some()
            && most <= MOST_APART.0
            && is_small(most, term, MOST_LISTED)
            && self.circuit.is_swept(count, 4)
    }

    /// How many dice there are, and their term, if all else about it is known and sound.
    fn term(&mut self, dice: Wire) -> Option<(Wire, Term)> {
        let mut words = match self.circuit.operation(dice) {
            Some((Op::Build(Build::Record), words)) => words.to_vec(),
            _ => {
                self.world.heap.items(dice.known()?).iter().map(|&word| Wire::Known(word)).collect()
            }
        };
        let count = *words.get(Dice::FIRST_COUNT)?;
        words[Dice::FIRST_COUNT] = Wire::Known(count.known().unwrap_or(1));
        let words: Vec<Word> = words.into_iter().map(Wire::known).collect::<Option<_>>()?;
        let (_, term) = Dice::decode(&words).terms.pop()?;
        (term.validate().is_ok() && term.count <= Op::LONGEST_LIST as Word).then_some((count, term))
    }

    /// Rolls `count` dice of a term for their total.
    fn roll(&mut self, count: Wire, term: Term, span: Span) -> Flow<Wire> {
        let mut words = Vec::from_iter(
            Dice { constant: 0, terms: vec![(1, term)] }
                .encode(|word| word)
                .into_iter()
                .map(Wire::Known),
        );
        words[Dice::FIRST_COUNT] = count;
        let dice = self.circuit.op(&Op::Build(Build::Record), &words, &mut self.world.heap);
        self.total(dice, span)
    }

    /// The pool from a roll for each die, unless its modifiers add dice or roll after choosing.
    fn die_by_die(&mut self, count: Wire, term: &Term, span: Span) -> Flow<Option<Wire>> {
        let own = term
            .modifiers
            .iter()
            .take_while(|it| it.clamps() || it.rolls() && !it.adds_dice())
            .count();
        let (own, choosing) = term.modifiers.split_at(own);
        if choosing.iter().any(Modifier::rolls) {
            return Ok(None);
        }
        let (guards, mut entries) = (self.guards, Vec::new());
        for n in 0..self.circuit.range(count).high {
            let there = self.circuit.arith(Arith::Less, Wire::Known(n), count);
            self.guards.dice = self.circuit.and(guards.dice, there);
            let item = self.roll(
                Wire::TRUE,
                Term { count: 1, faces: term.faces.clone(), modifiers: own.to_vec() },
                span,
            );
            self.guards = guards;
            entries.push(Entry { count: there, item: item? });
        }
        let keys = entries.iter().map(|entry| entry.item).collect();
        let order = Some(Order::by(keys, Type::Int, true));
        let list = self.circuit.arranged(Segment { entries, order }, &mut self.world.heap);
        Ok(list.and_then(|list| self.choose_among(list, choosing)))
    }

    /// The pool from how many plain or exploding dice show each face.
    fn face_by_face(&mut self, count: Wire, term: &Term, span: Span) -> Flow<Option<Wire>> {
        let (explosion, rest) = match term.modifiers.as_slice() {
            [first @ (Modifier::Explode(None) | Modifier::ExplodeOn(.., None)), rest @ ..] => {
                (first.trigger(&term.faces), rest)
            }
            all => (None, all),
        };
        let choosing = &Vec::from_iter(rest.iter().filter(|it| !it.clamps()).cloned());
        // A few dice that are kept from a known number are found sooner as one roll.
        let few_kept =
            count.known().is_some() && !choosing.is_empty() && term.kept_count().is_some();
        let Faces::Range(low, high) = term.faces else { return Ok(None) };
        if term.faces.len() > MOST_FACES || few_kept || choosing.iter().any(Modifier::rolls) {
            return Ok(None);
        }
        let count = self.circuit.arith(Arith::Max, count, Wire::FALSE);
        let explodes = |face| explosion.is_some_and(|it| it.is_met(face));
        // The dice still to deal: each ends on a face that doesn't explode, after any number that do.
        let (mut left, mut entries) = ([count, Wire::FALSE], Vec::new());
        if let Some(trigger) = explosion {
            let modifiers =
                vec![term.modifiers[0].clone(), Modifier::Count(trigger.test, trigger.number)];
            let exploded = self.roll(count, Term { modifiers, ..term.clone() }, span)?;
            left[1] = self.circuit.arith(Arith::Max, exploded, Wire::FALSE);
        }
        for face in (low..=high).rev() {
            let alike = (low..=face).filter(|&other| explodes(other) == explodes(face)).count();
            let left = &mut left[usize::from(explodes(face))];
            let count = self.share(*left, Wire::Known(alike as Word));
            let rest = self.circuit.arith(Arith::Subtract, *left, count);
            *left = self.circuit.arith(Arith::Max, rest, Wire::FALSE);
            entries.push(Entry { count, item: Wire::Known(term.clamped(face)) });
        }
        let list = self.circuit.list(&entries, &mut self.world.heap);
        Ok(self.choose_among(list, choosing))
    }

    /// Applies keeps and drops to a list that is highest first, if there are no other modifiers.
    fn choose_among(&mut self, mut list: Wire, modifiers: &[Modifier]) -> Option<Wire> {
        let (circuit, heap) = (&mut self.circuit, &mut self.world.heap);
        for modifier in modifiers {
            let length = circuit.op(&Op::Length, &[list], heap);
            let mut all_but = |n| circuit.arith(Arith::Subtract, length, Wire::Known(n));
            let (start, end) = match *modifier {
                Modifier::KeepHighest(n) => (Wire::FALSE, Wire::Known(n)),
                Modifier::KeepLowest(n) => (all_but(n), length),
                Modifier::DropHighest(n) => (Wire::Known(n), length),
                Modifier::DropLowest(n) => (Wire::FALSE, all_but(n)),
                _ => return None,
            };
            list = circuit.op(&Op::Build(Build::Slice), &[list, start, end], heap);
        }
        Some(list)
    }
}
