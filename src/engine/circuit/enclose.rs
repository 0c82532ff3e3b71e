//! Making one gate of some gates that belong together.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Action, Gate, GateKind, Id, Net, Wire};
use crate::core::ir::{Arith, Op};

/// The most dice that may come out of a region. Any more are better drawn as they are read.
const MOST_DICE: usize = 2;
/// So many tests of one value, as of a pool's size, say about as much as the value does.
const FEWEST_TESTS: usize = 3;

/// Nodes that were made one after another, and the stretches among them, in order.
#[derive(Debug)]
pub struct Stretch {
    pub nodes: Range<Id>,
    /// Whether what they give matters.
    pub guard: Wire,
    pub inner: Vec<Stretch>,
}

/// The gates of a net that belong to a stretch, from its first draw on.
struct Place<'s> {
    gates: Range<usize>,
    stretch: &'s Stretch,
}

impl Net {
    /// Makes a region of each of these stretches that draws more than once. They are in order.
    pub fn enclose(&mut self, stretches: &[Stretch]) {
        let mut unused = self.unused;
        self.enclose_with(stretches, &mut unused);
        self.unused = unused;
    }

    fn enclose_with(&mut self, stretches: &[Stretch], unused: &mut Id) {
        let places = self.places_of(stretches, unused);
        if places.is_empty() {
            return;
        }
        let (all, mut last_read) = (std::mem::take(&mut self.gates), FxHashMap::default());
        for (n, gate) in all.iter().enumerate() {
            last_read.extend(gate.reads().map(|id| (id, n)));
        }
        last_read.extend(self.results.iter().filter_map(|it| Some((it.node()?, all.len()))));
        let (mut next, mut copied) = (0, FxHashSet::default());
        for Place { gates, stretch } in places {
            let (mut body, others) = split(&all[gates.clone()]);
            let made = body.gates.iter().flat_map(|gate| &gate.outs).copied();
            let outs = Vec::from_iter(made.filter(|id| last_read.get(id) >= Some(&gates.end)));
            if body.gates.iter().filter(|it| it.branches()).count() < 2
                || body.dice_among(&outs) > MOST_DICE
            {
                continue;
            }
            self.gates.extend(all[next..gates.start].iter().cloned().chain(others));
            next = gates.end;
            let mut there = self.gates.iter().flat_map(|gate| &gate.outs).chain(&self.inputs);
            let guard = stretch.guard.node().filter(|guard| there.any(|id| id == guard));
            body.inputs.extend(guard.filter(|guard| !body.inputs.contains(guard)));
            let guard = guard.map_or(Wire::TRUE, Wire::Node);
            body.give(&outs, guard, unused);
            copied.extend(body.work_out_inputs(&self.gates));
            body.enclose_with(&stretch.inner, unused);
            let args =
                [guard].into_iter().chain(body.inputs.iter().copied().map(Wire::Node)).collect();
            self.gates.push(Gate { kind: GateKind::Region(Box::new(body)), args, outs });
        }
        self.gates.extend_from_slice(&all[next..]);
        self.drop_unread(&copied);
    }

    /// Also encloses the stretches that are inside its loops.
    fn places_of<'s>(&mut self, stretches: &'s [Stretch], unused: &mut Id) -> Vec<Place<'s>> {
        let mut places = Vec::<Place>::new();
        for (n, gate) in self.gates.iter_mut().enumerate() {
            let stretch = gate.outs.first().and_then(|id| {
                let first = stretches.partition_point(|it| it.nodes.end <= *id);
                stretches.get(first).filter(|it| it.nodes.contains(id))
            });
            let draws = gate.branches();
            match (stretch, places.last_mut(), &mut gate.kind) {
                (Some(stretch), Some(last), _) if std::ptr::eq(last.stretch, stretch) => {
                    last.gates.end = n + 1
                }
                (Some(stretch), ..) if draws => places.push(Place { gates: n..n + 1, stretch }),
                (None, _, GateKind::Cycle(cycle)) => cycle.body.enclose_with(stretches, unused),
                _ => {}
            }
        }
        places
    }

    /// How many of these values are draws, or choices among them.
    fn dice_among(&self, values: &[Id]) -> usize {
        let mut dice = FxHashSet::<Id>::default();
        for gate in &self.gates {
            let is_die = match (&gate.kind, gate.operation()) {
                (GateKind::Action(Action::Chance { .. }), _) => true,
                (_, Some(Op::Select | Op::Arith(Arith::Min | Arith::Max))) => gate
                    .args
                    .iter()
                    .rev()
                    .take(2)
                    .any(|it| it.node().is_some_and(|id| dice.contains(&id))),
                _ => false,
            };
            dice.extend(gate.outs.iter().filter(|_| is_die));
        }
        values.iter().filter(|id| dice.contains(*id)).count()
    }

    /// Makes these values its results, which are all 0 unless the guard is true.
    fn give(&mut self, values: &[Id], guard: Wire, unused: &mut Id) {
        for &value in values {
            let kind = GateKind::Action(Action::Op(Op::Select));
            let args = vec![guard, Wire::Node(value), Wire::FALSE];
            self.gates.push(Gate { kind, args, outs: vec![*unused] });
            self.results.push(Wire::Node(*unused));
            *unused += 1;
        }
    }

    /// Works out afresh those of its inputs that some of the `outer` gates make of its other inputs,
    /// and gives the results of those gates.
    fn work_out_inputs(&mut self, outer: &[Gate]) -> Vec<Id> {
        let wanted = FxHashSet::from_iter(self.inputs.iter().copied());
        let tests = outer
            .iter()
            .filter(|gate| gate.operation().is_some() && wanted.contains(&gate.outs[0]));
        let tested =
            tests.filter_map(|gate| gate.reads().exactly_one().ok()).sorted().dedup_with_count();
        self.inputs.extend(
            tested.filter(|it| it.0 >= FEWEST_TESTS && !wanted.contains(&it.1)).map(|it| it.1),
        );
        let mut known = FxHashSet::from_iter(self.inputs.iter().copied());
        let mut copies = Vec::from_iter(outer.iter().filter(|gate| {
            let follows = gate.operation().is_some() && gate.reads().all(|id| known.contains(&id));
            known.extend(gate.outs.iter().filter(|_| follows));
            follows
        }));
        // Each goes just before its first reader, so that the dice of a pool keep their order.
        let mut first_read = FxHashMap::default();
        for (n, gate) in self.gates.iter().enumerate().rev() {
            first_read.extend(gate.reads().map(|id| (id, n)));
        }
        let mut placed = Vec::new();
        while let Some(gate) = copies.pop() {
            let Some(place) = first_read.remove(&gate.outs[0]) else { continue };
            for id in gate.reads() {
                first_read
                    .entry(id)
                    .and_modify(|first| *first = place.min(*first))
                    .or_insert(place);
            }
            placed.push((place, gate.clone()));
        }
        self.inputs.retain(|id| first_read.contains_key(id));
        let results = placed.iter().map(|it| it.1.outs[0]).collect();
        let all = placed.into_iter().rev().chain(self.gates.drain(..).enumerate());
        self.gates = all.sorted_by_key(|it| it.0).map(|it| it.1).collect();
        results
    }

    /// Drops the gates that make these values, where nothing reads them.
    fn drop_unread(&mut self, values: &FxHashSet<Id>) {
        let mut read = FxHashSet::from_iter(self.results.iter().filter_map(|it| it.node()));
        self.gates.reverse();
        self.gates.retain(|gate| {
            let stays =
                !matches!(gate.outs[..], [id] if values.contains(&id) && !read.contains(&id));
            read.extend(gate.reads().filter(|_| stays));
            stays
        });
        self.gates.reverse();
    }
}

/// The effects among some gates and what follows from them, as a net with no results, and the others.
fn split(gates: &[Gate]) -> (Net, Vec<Gate>) {
    let (mut body, mut others, mut made) = (Net::default(), Vec::new(), FxHashSet::default());
    for gate in gates {
        if gate.operation().is_none() || gate.reads().any(|id| made.contains(&id)) {
            body.inputs.extend(gate.reads().filter(|id| !made.contains(id)));
            made.extend(gate.outs.iter().copied());
            body.gates.push(gate.clone());
        } else {
            others.push(gate.clone());
        }
    }
    body.inputs.sort_unstable();
    body.inputs.dedup();
    (body, others)
}
