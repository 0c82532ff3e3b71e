//! Stopping a count where the question no longer tells one number from the next.
//!
//! If all that is asked of a pool's successes is whether there are two, then two and ten are the
//! same, and states that differ in nothing else can merge. So it is with an exploding die that is
//! only ever held against a target, even after it has been sorted among others.

use rustc_hash::FxHashMap;

use super::{Action, Chance, Cycle, Gate, GateKind, Id, Net, Wire};
use crate::core::ir::{Arith, Bounds, Op, Word};

/// How often a loop is gone through before the caps that still rise are given up.
const MOST_ROUNDS: u32 = 3;

struct Caps<'r> {
    ranges: &'r [Bounds],
    /// For each value that is read, the least number from which on its readers can't tell one from
    /// another.
    of: FxHashMap<Id, Word>,
}

impl Net {
    pub fn cap_counts(&mut self) {
        let (ranges, mut unused) = (self.ranges.clone(), self.unused);
        let mut caps = Caps { ranges: &ranges, of: FxHashMap::default() };
        self.results.iter().for_each(|&result| _ = caps.raise(result, Word::MAX));
        caps.find(self);
        caps.apply(self, &mut unused);
        self.unused = unused;
    }
}

impl Caps<'_> {
    fn cap(&self, id: Id) -> Word {
        self.of.get(&id).copied().unwrap_or(0)
    }

    /// Says whether that changed it.
    fn raise(&mut self, wire: Wire, cap: Word) -> bool {
        let Some(old) = wire.node().map(|id| self.of.entry(id).or_insert(0)) else { return false };
        cap > std::mem::replace(old, cap.max(*old))
    }

    fn range(&self, wire: Wire) -> Bounds {
        let of_node = |id: Id| self.ranges.get(id as usize).copied().unwrap_or(Bounds::ANY);
        wire.node().map_or_else(|| Bounds::around(wire.known()), of_node)
    }

    /// Whether a gate adds numbers that are never below 0.
    fn sums(&self, gate: &Gate) -> bool {
        gate.operation() == Some(&Op::Arith(Arith::Add))
            && gate.args.iter().all(|&arg| self.range(arg).low >= 0)
    }

    /// Whether a gate rolls dice that have no greatest total.
    fn explodes(&self, gate: &Gate) -> bool {
        matches!(
            gate.kind,
            GateKind::Action(Action::Chance { chance: Chance::Total(_), eager: false, .. })
        ) && self.range(Wire::Node(gate.outs[0])).high == Word::MAX
    }

    fn find(&mut self, net: &Net) {
        for gate in net.gates.iter().rev() {
            if let GateKind::Cycle(cycle) = &gate.kind {
                self.find_in_loop(gate, cycle);
                continue;
            }
            // What nothing reads is there to be checked for overflow.
            let own = *self.of.entry(gate.outs[0]).or_insert(Word::MAX);
            for (n, &arg) in gate.args.iter().enumerate() {
                let other = || self.range(gate.args[1 - n]);
                let cap = match gate.operation() {
                    Some(Op::Select) if n > 0 => own,
                    Some(Op::Arith(Arith::Add)) if self.sums(gate) => own,
                    Some(Op::Arith(Arith::Add)) if own < Word::MAX => {
                        own.saturating_sub(other().low)
                    }
                    Some(Op::Arith(Arith::Subtract)) if own < Word::MAX && n == 0 => {
                        own.saturating_add(other().high)
                    }
                    Some(Op::Arith(Arith::Max)) => own,
                    Some(Op::Arith(Arith::Min)) => own.min(other().high),
                    Some(Op::Arith(Arith::Less)) if n == 0 => other().high,
                    Some(Op::Arith(Arith::AtMost)) if n == 1 => other().high,
                    Some(Op::Arith(
                        Arith::Less | Arith::AtMost | Arith::Equal | Arith::Unequal,
                    )) => other().high.saturating_add(1),
                    _ => Word::MAX,
                };
                self.raise(arg, cap);
            }
        }
    }

    /// What a turn leaves is read by the next turn and after the loop. A cap that goes on rising, as
    /// that of a number which each turn takes from does, is given up.
    fn find_in_loop(&mut self, gate: &Gate, Cycle { body, exits, .. }: &Cycle) {
        self.raise(Wire::Node(body.inputs[0]), Word::MAX);
        for (&exit, &out) in exits.iter().zip(&gate.outs) {
            self.raise(Wire::Node(body.inputs[exit]), self.cap(out));
        }
        for round in 0.. {
            let state = body.inputs.iter().zip(body.results.iter().zip(&gate.args));
            let raised = state.fold(false, |raised, (&input, (&next, &first))| {
                if round > MOST_ROUNDS
                    && next.node().is_some_and(|id| self.cap(id) < self.cap(input))
                {
                    self.raise(Wire::Node(input), Word::MAX);
                }
                self.raise(first, self.cap(input));
                self.raise(next, self.cap(input)) || raised
            });
            if round > 0 && !raised {
                break;
            }
            self.find(body);
        }
    }

    fn apply(&self, net: &mut Net, unused: &mut Id) {
        for mut gate in std::mem::take(&mut net.gates) {
            let mut capped = None;
            if let GateKind::Cycle(cycle) = &mut gate.kind {
                self.apply(&mut cycle.body, unused);
            } else if let (true, &[out]) =
                (self.sums(&gate) || self.explodes(&gate), &gate.outs[..])
                && let Bounds { low, high } = self.range(Wire::Node(out))
                && self.cap(out) < high
            {
                let kind = GateKind::Action(Action::Op(Op::Arith(Arith::Min)));
                let args = vec![Wire::Node(*unused), Wire::Known(self.cap(out).max(low))];
                capped = Some(Gate {
                    kind,
                    args,
                    outs: std::mem::replace(&mut gate.outs, vec![*unused]),
                });
                *unused += 1;
            }
            net.gates.extend([gate].into_iter().chain(capped));
        }
    }
}
