//! Keeping sorted the lists whose order nothing reads, such as a hand that is only added up. All the
//! ways of drawing one hand are then one state.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Graph;
use super::{Action, Gate, GateKind, Id, Net, Wire};
use crate::core::ir::{Arith, Build, NONE, Op, Type, Word};

impl Net {
    pub fn forget_orders(&mut self) {
        let ordered = Graph::new(self).ordered();
        self.change_gates(&mut |gate| {
            if gate.operation() == Some(&Op::Build(Build::Join)) && !ordered.contains(&gate.outs[0])
            {
                gate.kind = GateKind::Action(Action::Op(Op::Build(Build::Sorted(Type::Int))));
            }
        });
    }

    /// Finds the loops that draw a card at each turn, and stop or end when there is none. They are sure to
    /// end, and so need no chain.
    pub fn bound_draws(&mut self) {
        self.change_gates(&mut |gate| {
            if let GateKind::Cycle(cycle) = &mut gate.kind {
                cycle.counted |= runs_out(&cycle.body);
            }
        });
    }

    fn change_gates(&mut self, change: &mut impl FnMut(&mut Gate)) {
        for gate in &mut self.gates {
            change(gate);
            if let GateKind::Cycle(cycle) = &mut gate.kind {
                cycle.body.change_gates(change);
            }
        }
    }
}

fn runs_out(body: &Net) -> bool {
    body.gates.iter().any(Gate::is_pick)
        && Graph::new(body).drawn_each_turn(body).into_iter().any(|it| ends_at_none(body, it.1))
}

/// Whether a turn is sure to stop, or to be the last, if this card is `none`.
fn ends_at_none(body: &Net, card: Id) -> bool {
    let mut words = FxHashMap::from_iter([(card, NONE)]);
    let word = |words: &FxHashMap<Id, Word>, wire: &Wire| {
        wire.node().map_or(wire.known(), |id| words.get(&id).copied())
    };
    for gate in &body.gates {
        let args = Vec::from_iter(gate.args.iter().map(|arg| word(&words, arg)));
        let GateKind::Action(action) = &gate.kind else { continue };
        let result = match (action, &args[..]) {
            (Action::Stop(_), [Some(1), ..]) => return true,
            (Action::Op(Op::Arith(arith)), &[Some(a), Some(b)]) => Some(arith.apply(a, b).0),
            (Action::Op(Op::Arith(Arith::And)), [Some(0), _] | [_, Some(0)]) => Some(0),
            (Action::Op(Op::Select), &[Some(when), a, b]) => {
                if when != 0 {
                    a
                } else {
                    b
                }
            }
            _ => None,
        };
        words.extend(result.map(|result| (gate.outs[0], result)));
    }
    word(&words, &body.results[0]) == Some(0)
}

/// Whether what a gate gives has the order of the lists that it reads, and shows it in no other way.
fn passes_order_on(gate: &Gate) -> bool {
    matches!(
        gate.operation(),
        Some(Op::Select | Op::Build(Build::Join | Build::Without | Build::Unique))
    )
}

fn ignores_order(gate: &Gate) -> bool {
    gate.is_pick()
        || matches!(
            gate.operation(),
            Some(Op::Length | Op::Build(Build::Sorted(_) | Build::AnyOrder))
        )
}

impl Graph<'_> {
    /// The values whose order may show, if they are lists.
    fn ordered(&self) -> FxHashSet<Id> {
        let showing =
            self.makers.values().filter(|gate| !passes_order_on(gate) && !ignores_order(gate));
        let mut work = Vec::from_iter(showing.flat_map(|gate| gate.reads()).chain(self.answer));
        let mut ordered = FxHashSet::default();
        while let Some(id) = work.pop() {
            if ordered.insert(id) {
                work.extend(
                    self.makers
                        .get(&id)
                        .filter(|gate| passes_order_on(gate))
                        .into_iter()
                        .flat_map(|gate| gate.reads()),
                );
                work.extend(
                    self.carried.get(&id).into_iter().flatten().filter_map(|wire| wire.node()),
                );
            }
        }
        ordered
    }
}
