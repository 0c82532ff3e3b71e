//! Cards that are only compared with one another, as they are for an order of turns.
//!
//! A few cards that are drawn together stand in each order equally often, whatever else the pile
//! holds. So a *run* of cards that are alike but for their order is one card in the pile, and each draw
//! also draws its place in the run, from a little pile with a place for each card that it is compared
//! with. Five cards from fifty-two then have 120 ways to fall.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Action, Chance, Gate, GateKind, Id, Net, Wire};
use crate::core::ir::{Arith, Build, Heap, NONE, Op, Word};

/// How the draws of one deck are to find their places.
pub(super) struct Ties {
    /// By a card's word, the card at each place of its run.
    runs: Word,
    /// One of the picks, for its place in the rules.
    pick: Chance,
    /// For each draw, the first of its group, and the whole pile of places of that.
    draws: FxHashMap<Id, (Id, Word)>,
}

impl Ties {
    /// The cards come in order, in stretches that are alike. With it comes the card that stands for
    /// each in a pile. `None` if no stretch is long enough to gain by that.
    pub fn new(
        pick: Chance,
        groups: &[Vec<Id>],
        stretches: &[Vec<Word>],
        heap: &mut Heap,
    ) -> Option<(Ties, FxHashMap<Word, Word>)> {
        let places = groups.iter().map(Vec::len).max()?;
        let (mut kinds, mut runs) = (FxHashMap::default(), BTreeMap::new());
        let length = |cards: &[Word]| if cards.len() > places { cards.len() } else { 1 };
        for run in stretches.iter().flat_map(|cards| cards.chunks(length(cards))) {
            let cards = Vec::from_iter(run.iter().copied().cycle().take(places));
            kinds.extend(run.iter().map(|&card| (card, run[0])));
            runs.insert(run[0], heap.pack(&cards));
        }
        let (lowest, highest) = (*runs.first_key_value()?.0, *runs.last_key_value()?.0);
        (runs.len() < kinds.len() && lowest >= 0 && highest <= super::kinds::LONGEST)
            .then_some(())?;
        let runs = Vec::from_iter((0..=highest).map(|word| runs.get(&word).copied().unwrap_or(0)));
        let mut draws = FxHashMap::default();
        for group in groups {
            let pile = heap.pack(&Vec::from_iter(0..group.len() as Word));
            draws.extend(group.iter().map(|&id| (id, (group[0], pile))));
        }
        Some((Ties { runs: heap.pack(&runs), pick, draws }, kinds))
    }

    /// Has each draw give the card that stands for its run, and adds the gates from that to its card.
    pub fn break_in(&self, net: &mut Net, unused: &mut Id) {
        let (mut piles, mut picked) = (FxHashMap::default(), FxHashMap::default());
        for mut gate in std::mem::take(&mut net.gates) {
            if let GateKind::Cycle(cycle) = &mut gate.kind {
                self.break_in(&mut cycle.body, unused);
            } else if let (Some(Op::Build(Build::List)), [card]) =
                (gate.operation(), &gate.args[..])
            {
                gate.args[0] = *picked.get(card).unwrap_or(card);
            }
            let (guard, is_pick, mut after) = (gate.args[0], gate.is_pick(), Vec::new());
            for out in &mut gate.outs {
                let Some(&(group, whole)) = self.draws.get(out) else { continue };
                let (card, first) = (std::mem::replace(out, *unused), Wire::Node(*unused));
                let mut add = |action, args: &[Wire]| {
                    *unused += 1;
                    let kind = GateKind::Action(action);
                    after.push(Gate { kind, args: args.to_vec(), outs: vec![*unused] });
                    Wire::Node(*unused)
                };
                let pile = piles.entry(group).or_insert(Wire::Known(whole));
                let chance = self.pick;
                let place =
                    add(Action::Chance { chance, idle: NONE, eager: false }, &[guard, *pile]);
                let mut op = |op, args: &[Wire]| add(Action::Op(op), args);
                if self.draws.iter().any(|(&later, own)| own.0 == group && later > card) {
                    let gone = op(Op::Build(Build::List), &[place]);
                    *pile = op(Op::Build(Build::Without), &[*pile, gone]);
                }
                let run = op(Op::Item, &[Wire::Known(self.runs), first]);
                let found = op(Op::Item, &[run, place]);
                let any = op(Op::Arith(Arith::Unequal), &[first, Wire::Known(NONE)]);
                let is_new = op(Op::Arith(Arith::And), &[guard, any]);
                op(Op::Select, &[is_new, found, first]);
                after.last_mut().into_iter().for_each(|last| last.outs[0] = card);
                picked.extend(is_pick.then_some((Wire::Node(card), first)));
            }
            net.gates.extend([gate].into_iter().chain(after));
        }
    }
}
