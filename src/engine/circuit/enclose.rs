//! Making one gate of some gates that belong together.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Gate, GateKind, Id, Net, Wire};

impl Net {
    /// Makes a region of each of these stretches of nodes that draws more than once. They are in order.
    pub fn enclose(&mut self, stretches: &[Range<Id>]) {
        let stretch_of = |gate: &Gate| {
            let id = gate.outs.first()?;
            let n = stretches.partition_point(|it| it.end <= *id);
            stretches.get(n).filter(|it| it.contains(id)).map(|_| n)
        };
        let mut places = vec![None::<Range<usize>>; stretches.len()];
        let mut reads = FxHashMap::<Id, usize>::default();
        for (n, gate) in self.gates.iter_mut().enumerate() {
            gate.reads().for_each(|id| *reads.entry(id).or_default() += 1);
            match (stretch_of(gate), &mut gate.kind) {
                (Some(stretch), _) => places[stretch].get_or_insert(n..n).end = n + 1,
                (None, GateKind::Cycle(cycle)) => cycle.body.enclose(stretches),
                _ => {}
            }
        }
        self.results
            .iter()
            .filter_map(|it| it.node())
            .for_each(|id| *reads.entry(id).or_default() += 1);
        let mut end = self.gates.len();
        for place in places.into_iter().flatten().rev() {
            let draws = |place: Range<usize>| self.gates[place].iter().filter(|it| it.branches());
            if place.end <= end && draws(place.clone()).count() > 1 {
                end = place.start;
                let gates = enclosed(self.gates[place.clone()].to_vec(), &reads);
                self.gates.splice(place, gates);
            }
        }
    }
}

/// The gates that stay outside a region, and then the region. It holds the effects and what follows
/// from them, and also what nothing else needs and is worked out from its operands alone. `reads`
/// says how often each value is read in all.
fn enclosed(gates: Vec<Gate>, reads: &FxHashMap<Id, usize>) -> Vec<Gate> {
    let mut made = FxHashSet::default();
    let mut inside = Vec::from_iter(gates.iter().map(|gate| {
        let follows = gate.operation().is_none() || gate.reads().any(|id| made.contains(&id));
        made.extend(gate.outs.iter().copied().filter(|_| follows));
        follows
    }));
    let mut own_reads = FxHashMap::<Id, usize>::default();
    let read = |own_reads: &mut FxHashMap<_, _>, gate: &Gate| {
        gate.reads().for_each(|id| *own_reads.entry(id).or_default() += 1)
    };
    gates.iter().zip(&inside).filter(|it| *it.1).for_each(|it| read(&mut own_reads, it.0));

    let mut known = FxHashSet::from_iter(own_reads.keys().copied());
    let tells_nothing_new = Vec::from_iter(gates.iter().map(|gate| {
        let follows = gate.reads().all(|id| known.contains(&id));
        known.extend(gate.outs.iter().copied().filter(|_| follows));
        follows
    }));
    for (n, gate) in gates.iter().enumerate().rev().filter(|it| tells_nothing_new[it.0]) {
        if !inside[n] && gate.outs.iter().all(|id| own_reads.get(id) == reads.get(id)) {
            inside[n] = true;
            read(&mut own_reads, gate);
        }
    }

    let mut inside = inside.into_iter();
    let (gates, mut outside): (Vec<_>, Vec<_>) =
        gates.into_iter().partition(|_| inside.next() == Some(true));
    let mut outs = Vec::from_iter(gates.iter().flat_map(|gate| &gate.outs).copied());
    outs.retain(|id| own_reads.remove(id).as_ref() != reads.get(id));
    let mut inputs = Vec::from_iter(own_reads.into_keys());
    inputs.sort_unstable();
    let [args, results] = [&inputs, &outs].map(|ids| ids.iter().copied().map(Wire::Node).collect());
    let body = Net { inputs, gates, results, ..Net::default() };
    outside.push(Gate { kind: GateKind::Region(Box::new(body)), args, outs });
    outside
}
