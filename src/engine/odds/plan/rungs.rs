//! Finding the guards of the dice of a pool whose size varies.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::core::ir::{Arith, Op};
use crate::engine::circuit::{Gate, Id, Wire};

/// The fewest dice that must go by one size.
const FEWEST: usize = 3;

/// The tests that a size is above some number.
pub fn rungs(gates: &[Gate]) -> FxHashSet<Id> {
    // The size of each test, the test in each guard, and the tests of each size that guard dice.
    let (mut sizes, mut tests) = (FxHashMap::default(), FxHashMap::default());
    let mut ladders = FxHashMap::<Id, FxHashSet<Id>>::default();
    for gate in gates {
        match (gate.operation(), &gate.args[..]) {
            (Some(Op::Arith(Arith::Less)), &[Wire::Known(_), Wire::Node(size)]) => {
                sizes.insert(gate.outs[0], size);
                tests.insert(gate.outs[0], gate.outs[0]);
            }
            (Some(Op::Arith(Arith::And)), _) => {
                let test = gate.reads().filter(|id| sizes.contains_key(id)).max();
                tests.extend(test.map(|test| (gate.outs[0], test)));
            }
            (None, &[Wire::Node(guard), ..])
                if let Some(test) = tests.get(&guard).filter(|_| gate.branches()) =>
            {
                ladders.entry(sizes[test]).or_default().insert(*test);
            }
            _ => {}
        }
    }
    ladders.into_values().filter(|tests| tests.len() >= FEWEST).flatten().collect()
}
