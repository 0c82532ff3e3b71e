//! Finding the draws behind cards that are compared, and making sure that they are different cards.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Graph;
use super::{Gate, GateKind, Id, Net, Wire};
use crate::core::ir::{Arith, Op};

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
