//! The gates that must come before a gate, though it doesn't read them.

use rustc_hash::FxHashMap;

use crate::engine::circuit::{Action, Chance, Gate, GateKind, Id, Net};

/// For each effect, the one before it.
pub fn effects_in_order(gates: &[Gate]) -> Vec<Vec<usize>> {
    let mut last = None;
    let before = |(n, gate): (usize, &Gate)| match gate.kind {
        GateKind::Action(Action::Op(_) | Action::Overflows(_)) => Vec::new(),
        _ => Vec::from_iter(last.replace(n)),
    };
    gates.iter().enumerate().map(before).collect()
}

/// For each gate whose cost depends on its operands, the earlier stops that may be guarding it:
/// those that the gates so far connect it with. The net's inputs are all connected.
pub fn guarding_stops(net: &Net) -> Vec<Vec<usize>> {
    // A forest of connected values. Member 0 stands for the inputs, and member `n + 1` for gate `n`.
    let mut parents = Vec::from_iter(0..=net.gates.len());
    let mut members: FxHashMap<Id, usize> = FxHashMap::default();
    // For each tree, the stops that nothing has waited for yet, and the last gate that waited.
    let mut stops = vec![Vec::new(); parents.len()];
    let mut guards = vec![Vec::new(); net.gates.len()];
    for (n, gate) in net.gates.iter().enumerate() {
        let own = n + 1;
        for id in gate.reads() {
            let root = root(&mut parents, members.get(&id).copied().unwrap_or(0));
            if root != own {
                parents[root] = own;
                let mut theirs = std::mem::take(&mut stops[root]);
                if theirs.len() > stops[own].len() {
                    std::mem::swap(&mut theirs, &mut stops[own]);
                }
                stops[own].append(&mut theirs);
            }
        }
        members.extend(gate.outs.iter().map(|&id| (id, own)));
        if may_be_costly(gate) {
            guards[n] = std::mem::take(&mut stops[own]);
        }
        if !guards[n].is_empty()
            || gate.holds(&|kind| matches!(kind, GateKind::Action(Action::Stop(_))))
        {
            stops[own].push(n);
        }
    }
    guards
}

fn root(parents: &mut [usize], mut member: usize) -> usize {
    while parents[member] != member {
        parents[member] = parents[parents[member]];
        member = parents[member];
    }
    member
}

/// Whether it is a loop, or rolls dice that vary.
fn may_be_costly(gate: &Gate) -> bool {
    match gate.kind {
        GateKind::Cycle(_) | GateKind::Region(_) | GateKind::Rank(_) => true,
        GateKind::Action(Action::Chance { chance: Chance::Pick(_) | Chance::Index, .. }) => false,
        GateKind::Action(Action::Chance { .. }) => gate.args[1].node().is_some(),
        GateKind::Action(_) => false,
    }
}
