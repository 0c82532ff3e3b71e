//! Cards that are only compared with one another, as they are for an order of turns.
//!
//! A few cards that are drawn together stand in each order equally often, whatever else the pile
//! holds. So a *run* of cards that are alike but for their order is one card in the pile, and each draw
//! also draws its place in the run, from a little pile with a place for each card that it is compared
//! with. Five cards from fifty-two then have 120 ways to fall.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Graph;
use super::{Action, Chance, Gate, GateKind, Id, Net, Wire};
use crate::core::ir::{Arith, Build, Heap, NONE, Op, Word};

/// The most cards that may be compared with one another.
const MOST_COMPARED: usize = 16;
/// The most piles that are looked at to see that they are different cards.
const MOST_PILES: u32 = 100_000;

/// Where a card comes from: a pick, or a loop that keeps the last of its picks.
#[derive(Clone, Copy)]
struct Draw {
    /// The address of its net.
    net: usize,
    guard: Wire,
    pile: Wire,
    pick: Id,
    /// The card that a loop keeps if it takes no turn.
    otherwise: Option<Wire>,
}

pub(super) struct Draws<'g, 'n> {
    graph: &'g Graph<'n>,
    by_card: FxHashMap<Id, Draw>,
    /// For what a loop leaves of a pile: its pick, and the pile that it starts with.
    rests: FxHashMap<Id, (Id, Wire)>,
}

impl<'g, 'n> Draws<'g, 'n> {
    pub fn new(graph: &'g Graph<'n>, net: &Net) -> Self {
        let mut draws = Draws { graph, by_card: FxHashMap::default(), rests: FxHashMap::default() };
        draws.add(net);
        draws
    }

    fn add(&mut self, whole: &Net) {
        let net = std::ptr::from_ref(whole).addr();
        for gate @ Gate { args, outs, .. } in &whole.gates {
            let draw = |pile, pick, otherwise| Draw { net, guard: args[0], pile, pick, otherwise };
            self.by_card.extend(gate.is_pick().then(|| (outs[0], draw(args[1], outs[0], None))));
            let GateKind::Cycle(cycle) = &gate.kind else { continue };
            self.add(&cycle.body);
            for (pile, pick) in self.graph.drawn_each_turn(&cycle.body) {
                for (&column, &out) in cycle.exits.iter().zip(outs) {
                    let kept = self.or_else(cycle.body.results[column]);
                    if column == pile {
                        self.rests.insert(out, (pick, args[pile]));
                    } else if kept == Wire::Node(pick) {
                        self.by_card.insert(out, draw(args[pile], pick, Some(args[column])));
                    }
                }
            }
        }
    }

    fn or_else(&self, card: Wire) -> Wire {
        match self.graph.operation(card) {
            Some((Op::Arith(Arith::OrElse), &[card, Wire::Known(_)])) => card,
            _ => card,
        }
    }

    /// The draws behind each pair of cards, in groups that are never compared with another. Each is
    /// in order, and its draws are sure to be different cards.
    pub fn groups(&self, compared: &[[Id; 2]]) -> Option<Vec<Vec<Id>>> {
        let mut groups: Vec<Vec<Id>> = Vec::new();
        for pair in compared {
            let mut group = self.behind(pair)?;
            let met =
                Vec::from_iter(groups.extract_if(.., |it| it.iter().any(|id| group.contains(id))));
            group.extend(met.into_iter().flatten());
            group.sort_unstable();
            group.dedup();
            (group.len() <= MOST_COMPARED).then(|| groups.push(group))?;
        }
        let mut left = MOST_PILES;
        let mut differs = |group: &[Id], n: usize| {
            let own = self.by_card[&group[n]];
            let is_taken_twice =
                own.pick != group[n] && groups.iter().any(|it| it.contains(&own.pick));
            !is_taken_twice
                && group[..n].iter().map(|id| self.by_card[id]).all(|earlier| {
                    let is_either = |&it: &Wire| self.rules_out(earlier.guard, it);
                    earlier.net == own.net
                        && (self.conditions(own.guard).iter().any(is_either)
                            || self.lacks(own.pile, &earlier, &mut left))
                })
        };
        let are_sound = groups.iter().all(|group| (0..group.len()).all(|n| differs(group, n)));
        are_sound.then_some(groups)
    }

    /// The draws that these cards may be.
    fn behind(&self, cards: &[Id]) -> Option<Vec<Id>> {
        let (mut draws, mut seen, mut work) = (Vec::new(), FxHashSet::default(), cards.to_vec());
        while let Some(id) = work.pop() {
            let from = match (self.by_card.get(&id), self.graph.operation(Wire::Node(id))) {
                _ if !seen.insert(id) => continue,
                (Some(draw), _) => {
                    draws.push(id);
                    draw.otherwise.as_slice()
                }
                (
                    _,
                    Some(
                        (Op::Select, [_, arms @ ..])
                        | (Op::Arith(Arith::OrElse | Arith::Min | Arith::Max), arms),
                    ),
                ) => arms,
                _ => return None,
            };
            work.extend(from.iter().filter_map(|it| it.node()));
        }
        Some(draws)
    }

    /// Whether a draw's card, if it is drawn at all, is sure to have left a pile.
    fn lacks(&self, pile: Wire, draw: &Draw, left: &mut u32) -> bool {
        let Some(id) = pile.node().filter(|_| *left > 0) else { return false };
        *left -= 1;
        let taken = |gate: &Gate| Some((self.graph.drawn(gate)?.outs[0], gate.args[0]));
        let taken = self.rests.get(&id).copied().or_else(|| taken(self.graph.maker(pile)?));
        match (taken, self.graph.operation(pile)) {
            (Some((pick, before)), _) => pick == draw.pick || self.lacks(before, draw, left),
            (_, Some((Op::Select, &[when, then, otherwise]))) => {
                let given = self.conditions(draw.guard);
                (self.rules_out(draw.guard, when) || self.lacks(then, draw, left))
                    && (self.conditions(when).iter().all(|it| given.contains(it))
                        || self.lacks(otherwise, draw, left))
            }
            _ => false,
        }
    }

    /// The conditions that a guard joins with `and`.
    fn conditions(&self, guard: Wire) -> FxHashSet<Wire> {
        let (mut seen, mut plain, mut work) =
            (FxHashSet::default(), FxHashSet::default(), vec![guard]);
        while let Some(wire) = work.pop() {
            match self.graph.operation(wire) {
                _ if !seen.insert(wire) => {}
                Some((Op::Arith(Arith::And), both)) => work.extend(both),
                _ => _ = plain.insert(wire),
            }
        }
        plain
    }

    fn rules_out(&self, guard: Wire, condition: Wire) -> bool {
        let denies = |a: Wire, b: Wire| match (self.graph.operation(a), self.graph.operation(b)) {
            (Some((Op::Arith(Arith::Equal), &[own, Wire::FALSE])), _) if own == b => true,
            (Some((Op::Arith(one), &[x, y])), Some((Op::Arith(other), args))) => match (one, other)
            {
                (Arith::Equal, Arith::Unequal) => args == [x, y],
                (Arith::Less, Arith::AtMost) => args == [y, x],
                _ => false,
            },
            _ => false,
        };
        self.conditions(guard).into_iter().any(|it| denies(it, condition) || denies(condition, it))
    }
}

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
    pub fn new<'c>(
        (pick, groups): (Chance, &[Vec<Id>]),
        stretches: impl Iterator<Item = &'c [Word]>,
        heap: &mut Heap,
    ) -> Option<(Ties, FxHashMap<Word, Word>)> {
        let places = groups.iter().map(Vec::len).max()?;
        let (mut kinds, mut runs) = (FxHashMap::default(), BTreeMap::new());
        let apart =
            |cards: &'c [Word]| cards.chunks(if cards.len() > places { cards.len() } else { 1 });
        for run in stretches.flat_map(apart) {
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
