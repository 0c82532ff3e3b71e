//! Loops that make some values afresh at every turn, as rolling until something qualifies does.
//!
//! No turn reads such values, so they are no part of a state from which the loop goes on. And where
//! only something that is worked out from them is wanted, such as their total, each turn works that
//! out as it rolls, and the values themselves are never listed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Action, Cycle, Gate, GateKind, Id, Net, Wire};
use crate::core::ir::{Build, Op};

impl Net {
    pub fn forget_earlier_turns(&mut self) {
        let mut unused = self.unused;
        self.forget_turns(&mut unused);
        self.unused = unused;
    }

    fn forget_turns(&mut self, unused: &mut Id) {
        // From the last, so that the gates that are put before a loop move none that is still to come.
        for place in (0..self.gates.len()).rev() {
            let branches = self.gates[place].branches();
            let GateKind::Cycle(cycle) = &mut self.gates[place].kind else { continue };
            cycle.body.forget_turns(unused);
            let fresh = fresh_columns(cycle);
            if branches && !cycle.counted && fresh.len() > 1 {
                self.summarise(place, &fresh, unused);
            }
        }
    }

    /// Replaces the `fresh` columns of a loop with what is wanted of them.
    fn summarise(&mut self, place: usize, fresh: &[usize], unused: &mut Id) {
        let after = self.gates.split_off(place + 1);
        let Some(mut gate) = self.gates.pop() else { return };
        let GateKind::Cycle(cycle) = &mut gate.kind else { return };
        let (exits, others): (Vec<_>, Vec<_>) = (cycle.exits.iter().copied())
            .zip(gate.outs.iter().copied())
            .partition(|(column, _)| fresh.contains(column));
        let Summary { moved, left, wanted } = Summary::of(&exits, after, &self.results);

        let mut work_out = |gates: &mut Vec<Gate>, state: &mut Vec<Wire>| {
            let mut add = |gate: Gate| {
                gates.push(Gate { outs: vec![*unused], ..gate });
                *unused += 1;
                Wire::Node(*unused - 1)
            };
            let mut wires = FxHashMap::from_iter(
                exits.iter().map(|&(column, out)| (Wire::Node(out), state[column])),
            );
            for gate in &moved {
                let args = gate.args.iter().map(|arg| *wires.get(arg).unwrap_or(arg)).collect();
                wires.insert(Wire::Node(gate.outs[0]), add(Gate { args, ..gate.clone() }));
            }
            let going_on = state[0];
            remove(state, fresh);
            state.extend(wanted.iter().map(|&id| {
                let args = vec![going_on, Wire::FALSE, wires[&Wire::Node(id)]];
                let kind = GateKind::Action(Action::Op(Op::Select));
                add(Gate { kind, args, outs: Vec::new() })
            }));
        };
        work_out(&mut self.gates, &mut gate.args);
        work_out(&mut cycle.body.gates, &mut cycle.body.results);

        let inputs = &mut cycle.body.inputs;
        remove(inputs, fresh);
        let moved_up = |column| column - fresh.iter().filter(|&&gone| gone < column).count();
        let kept = others.iter().map(|&(column, out)| (moved_up(column), out));
        (cycle.exits, gate.outs) = kept.chain((inputs.len()..).zip(wanted.iter().copied())).unzip();
        inputs.extend((*unused..).take(wanted.len()));
        *unused += wanted.len() as Id;
        self.gates.push(gate);
        self.gates.extend(left);
    }
}

impl Cycle {
    /// Whether each turn starts from the same state, so that the chain is tiny.
    pub fn only_retries(&self) -> bool {
        let (fresh, Net { inputs, results, .. }) = (fresh_columns(self), &self.body);
        let stays =
            |&n: &usize| results[n] == Wire::Node(inputs[n]) || results[n].known().is_some();
        (1..inputs.len()).all(|n| fresh.contains(&n) || stays(&n))
    }
}

/// The columns of a loop's state that vary from turn to turn, and that no turn reads.
fn fresh_columns(Cycle { body, .. }: &Cycle) -> Vec<usize> {
    let results = body.results.iter().filter_map(|wire| wire.node());
    let read = FxHashSet::from_iter(body.gates.iter().flat_map(Gate::reads).chain(results));
    let is_fresh = |&n: &usize| !read.contains(&body.inputs[n]) && body.results[n].node().is_some();
    (1..body.inputs.len()).filter(is_fresh).collect()
}

fn remove<T>(state: &mut Vec<T>, columns: &[usize]) {
    columns.iter().rev().for_each(|&column| drop(state.remove(column)));
}

/// The gates after a loop, parted.
struct Summary {
    /// Arithmetic and look-ups on nothing but the loop's fresh values.
    moved: Vec<Gate>,
    left: Vec<Gate>,
    /// What is still read of those values and that arithmetic.
    wanted: Vec<Id>,
}

impl Summary {
    /// Nothing is moved unless that leaves fewer values.
    fn of(exits: &[(usize, Id)], after: Vec<Gate>, results: &[Wire]) -> Self {
        let exits = Vec::from_iter(exits.iter().map(|exit| exit.1));
        let mut known = FxHashSet::from_iter(exits.iter().copied());
        let (moved, left): (Vec<_>, Vec<_>) = after.iter().cloned().partition(|gate| {
            let is_sum = matches!(
                gate.operation(),
                Some(Op::Arith(_) | Op::Select | Op::Item | Op::Build(Build::Lookup(_)))
            );
            is_sum && gate.reads().all(|id| known.contains(&id)) && known.insert(gate.outs[0])
        });
        let read =
            left.iter().flat_map(Gate::reads).chain(results.iter().filter_map(|it| it.node()));
        let wanted = Vec::from_iter(read.filter(|id| known.remove(id)));
        if wanted.len() < exits.len() {
            Summary { moved, left, wanted }
        } else {
            Summary { moved: Vec::new(), left: after, wanted: exits }
        }
    }
}
