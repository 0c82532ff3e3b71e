//! Putting off a roll until it is read, as for attributes that are rolled at once and tested one by one.
//!
//! A plan draws the oldest of the dice that a gate waits for, and would otherwise hold them all. Where
//! the dice also choose whose attribute is tested, it is rolled only if it is chosen and has not been yet.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Action, Chance, Gate, GateKind, Id, Net, Wire};
use crate::core::ir::{Arith, Op};

/// The most `Select`s of one choice that are followed.
const DEEPEST_CHOICE: usize = 16;

/// Whether it rolls known dice, whatever else happens.
fn is_free_roll(gate: &Gate) -> bool {
    matches!(gate.kind, GateKind::Action(Action::Chance { chance: Chance::Total(_), .. }))
        && gate.reads().next().is_none()
}

impl Net {
    pub fn put_off_rolls(&mut self) {
        let mut unused = self.unused;
        self.put_off(&mut unused);
        self.unused = unused;
    }

    fn put_off(&mut self, unused: &mut Id) {
        for gate in &mut self.gates {
            match &mut gate.kind {
                GateKind::Cycle(cycle) => cycle.body.put_off(unused),
                GateKind::Region(body) => body.put_off(unused),
                GateKind::Action(_) | GateKind::Rank(_) => {}
            }
        }
        self.roll_when_chosen(unused);
        self.move_past_draws();
    }

    /// Moves each free roll, and what is worked out from it alone, past the other draws that come before
    /// anything else reads them.
    fn move_past_draws(&mut self) {
        // The place of the roll that each such value comes from, and of the draw that it may go past.
        let (mut rolls, mut past) = (FxHashMap::<Id, usize>::default(), FxHashMap::default());
        let mut draw = 0;
        for (n, gate) in self.gates.iter().enumerate() {
            let from = gate.reads().map(|id| rolls.get(&id).copied()).all_equal_value();
            let own = from
                .ok()
                .flatten()
                .filter(|it| gate.operation().is_some() && !past.contains_key(it));
            if let Some(roll) = is_free_roll(gate).then_some(n).or(own) {
                rolls.insert(gate.outs[0], roll);
                continue;
            }
            for roll in gate.reads().filter_map(|id| rolls.get(&id)) {
                past.entry(*roll).or_insert(draw);
            }
            draw = if gate.branches() { n } else { draw };
        }
        let place = |(n, gate): &(usize, Gate)| {
            let roll = gate.outs.first().and_then(|id| rolls.get(id));
            let draw = roll.and_then(|roll| past.get(roll)).filter(|&draw| draw > n);
            draw.map_or((*n, false), |&draw| (draw, true))
        };
        self.gates = self.gates.drain(..).enumerate().sorted_by_key(place).map(|it| it.1).collect();
    }

    /// Finds the free rolls that are first read as one side of a choice, and again after some other draw.
    fn roll_when_chosen(&mut self, unused: &mut Id) {
        let mut readers = FxHashMap::<Id, Vec<usize>>::default();
        let mut draws = vec![0];
        for (n, gate) in self.gates.iter().enumerate() {
            gate.reads().for_each(|id| readers.entry(id).or_default().push(n));
            draws.push(draws[n] + usize::from(gate.branches()));
        }
        let results = self.results.iter().filter_map(|it| it.node());
        results.for_each(|id| readers.entry(id).or_default().push(self.gates.len()));
        let is_side = |id: Id, reader: usize| {
            let gate = self.gates.get(reader);
            gate.is_some_and(|it| {
                it.operation() == Some(&Op::Select) && it.args[0] != Wire::Node(id)
            })
        };
        let mut late = Late { unused, gates: Vec::new(), waiting: FxHashMap::default() };
        for gate in &self.gates {
            let is_eager =
                matches!(gate.kind, GateKind::Action(Action::Chance { eager: true, .. }));
            let waits = |side: &Wire| side.node().and_then(|id| late.waiting.get(&id));
            let depth = gate.args.iter().skip(1).filter_map(waits).map(Waiting::depth).max();
            let waiting = match gate.outs.first().and_then(|id| Some((*id, &readers.get(id)?[..])))
            {
                Some((id, &[first, .., last]))
                    if is_free_roll(gate)
                        && !is_eager
                        && is_side(id, first)
                        && draws[last] > draws[first] =>
                {
                    Waiting::Roll(gate, None)
                }
                Some((id, &[only]))
                    if let Some(depth @ ..DEEPEST_CHOICE) = depth
                        && gate.operation() == Some(&Op::Select)
                        && is_side(id, only) =>
                {
                    Waiting::Choice(gate, depth + 1)
                }
                _ => {
                    let gate = late.ready(gate, Wire::TRUE);
                    late.gates.push(gate);
                    continue;
                }
            };
            late.waiting.insert(gate.outs[0], waiting);
        }
        self.results.iter().for_each(|&result| _ = late.value(result, Wire::TRUE));
        self.gates = late.gates;
    }
}

enum Waiting<'g> {
    /// Once it has been a side: whether it has been rolled, and what it gave if so.
    Roll(&'g Gate, Option<(Wire, Wire)>),
    /// A `Select` that only another reads, so many above a roll.
    Choice(&'g Gate, usize),
}

impl Waiting<'_> {
    fn depth(&self) -> usize {
        if let Waiting::Choice(_, depth) = self { *depth } else { 0 }
    }
}

struct Late<'g> {
    unused: &'g mut Id,
    gates: Vec<Gate>,
    waiting: FxHashMap<Id, Waiting<'g>>,
}

impl Late<'_> {
    fn add(&mut self, kind: GateKind, args: Vec<Wire>) -> Wire {
        self.gates.push(Gate { kind, args, outs: vec![*self.unused] });
        *self.unused += 1;
        Wire::Node(*self.unused - 1)
    }

    fn arith(&mut self, arith: Arith, a: Wire, b: Wire) -> Wire {
        match (arith, a) {
            (Arith::And, Wire::TRUE) => b,
            _ => self.add(GateKind::Action(Action::Op(Op::Arith(arith))), vec![a, b]),
        }
    }

    /// A gate whose operands are there, and right whenever `when` is true.
    fn ready(&mut self, gate: &Gate, when: Wire) -> Gate {
        let is_choice = gate.operation() == Some(&Op::Select);
        let operand = |(n, &arg): (usize, &Wire)| {
            if !is_choice || n == 0 || arg.node().is_none_or(|id| !self.waiting.contains_key(&id)) {
                return self.value(arg, Wire::TRUE);
            }
            let test = if n == 1 { Arith::Unequal } else { Arith::Equal };
            let taken = self.arith(test, gate.args[0], Wire::FALSE);
            let when = self.arith(Arith::And, when, taken);
            self.value(arg, when)
        };
        Gate { args: gate.args.iter().enumerate().map(operand).collect(), ..gate.clone() }
    }

    /// A wire that has this one's value whenever `when` is true.
    fn value(&mut self, wire: Wire, when: Wire) -> Wire {
        let (roll, so_far) = match wire.node().and_then(|id| self.waiting.remove(&id)) {
            None => return wire,
            Some(Waiting::Roll(roll, so_far)) => (roll, so_far),
            Some(Waiting::Choice(choice, _)) => {
                let choice = self.ready(choice, when);
                self.gates.push(choice);
                return wire;
            }
        };
        let (mut guard, mut rolled) = (when, when);
        if let Some((before, _)) = so_far {
            let is_new = self.arith(Arith::Equal, before, Wire::FALSE);
            guard = self.arith(Arith::And, when, is_new);
            rolled = if when == Wire::TRUE { when } else { self.arith(Arith::Or, before, when) };
        }
        let mut value = self.add(roll.kind.clone(), [&[guard], &roll.args[1..]].concat());
        if let Some((before, old)) = so_far {
            value = self.add(GateKind::Action(Action::Op(Op::Select)), vec![before, old, value]);
        }
        if when != Wire::TRUE {
            self.waiting.insert(roll.outs[0], Waiting::Roll(roll, Some((rolled, value))));
            return value;
        }
        self.gates.last_mut().into_iter().for_each(|gate| gate.outs.clone_from(&roll.outs));
        wire
    }
}
