//! What the rest of a plan will read of a row, given the conditions in that row.
//!
//! A value is often kept for the side of a branch that isn't taken: the hit points from before a blow,
//! in case there is no blow. Once a row shows which side is taken, such a value can be cleared, and
//! then rows that differ in nothing else merge.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::core::ir::{Arith, Op};
use crate::engine::circuit::{Action, Gate, GateKind, Wire};

/// How many gates ahead are looked at. Whatever is read further on is kept.
const HORIZON: usize = 1_500;

/// As much of a gate as says when it reads its operands.
#[derive(Debug)]
pub struct Reader<V> {
    kind: Kind,
    args: Vec<V>,
    /// Its first result, which is all that matters of them.
    out: V,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Select,
    Not,
    /// `And` with false, or `Or` with true: an operand of this truth decides it.
    DecidedBy(bool),
    /// It always reads its guard, and the rest if that is true.
    Effect,
    /// It reads all its operands if its result is read.
    Pure,
    /// It always reads all its operands.
    Loop,
}

impl From<&Gate> for Reader<Wire> {
    fn from(gate: &Gate) -> Self {
        let kind = match &gate.kind {
            GateKind::Action(Action::Op(Op::Select)) => Kind::Select,
            GateKind::Action(Action::Op(Op::Arith(Arith::Equal)))
                if gate.args[1] == Wire::FALSE =>
            {
                Kind::Not
            }
            GateKind::Action(Action::Op(Op::Arith(Arith::And))) => Kind::DecidedBy(false),
            GateKind::Action(Action::Op(Op::Arith(Arith::Or))) => Kind::DecidedBy(true),
            GateKind::Action(Action::Op(_) | Action::Overflows(_)) => Kind::Pure,
            GateKind::Action(Action::Choose(_)) | GateKind::Cycle(_) => Kind::Loop,
            GateKind::Action(_) | GateKind::Region(_) | GateKind::Rank(_) => Kind::Effect,
        };
        let out = gate.outs.first().map_or(Wire::FALSE, |&id| Wire::Node(id));
        Reader { kind, args: gate.args.clone(), out }
    }
}

/// The gates of a whole plan, in order. Their values are numbered anew, from 0 up.
#[derive(Debug)]
pub struct Readers {
    gates: Vec<Reader<usize>>,
    numbers: FxHashMap<Wire, usize>,
    /// Where each value is last read. A result is read after all the gates.
    last_read: Vec<usize>,
    /// Whether each value is read as a condition.
    is_condition: Vec<bool>,
}

impl Readers {
    pub fn new(gates: Vec<Reader<Wire>>, results: &[Wire]) -> Self {
        let mut numbers = FxHashMap::from_iter([(Wire::FALSE, 0), (Wire::TRUE, 1)]);
        let mut number = |wire: Wire| {
            let next = numbers.len();
            *numbers.entry(wire).or_insert(next)
        };
        let gates = Vec::from_iter(gates.into_iter().map(|Reader { kind, args, out }| Reader {
            kind,
            args: args.into_iter().map(&mut number).collect(),
            out: number(out),
        }));
        let results = Vec::from_iter(results.iter().copied().map(number));
        let (mut last_read, mut is_condition) =
            (vec![0; numbers.len()], vec![false; numbers.len()]);
        results.into_iter().for_each(|result| last_read[result] = usize::MAX);
        for (n, gate) in gates.iter().enumerate().rev() {
            gate.args.iter().for_each(|&arg| last_read[arg] = last_read[arg].max(n));
            let conditions = match gate.kind {
                Kind::Select | Kind::Effect => 1,
                Kind::Not | Kind::DecidedBy(_) if is_condition[gate.out] => 2,
                _ => 0,
            };
            gate.args.iter().take(conditions).for_each(|&arg| is_condition[arg] = true);
        }
        Readers { gates, numbers, last_read, is_condition }
    }
}

/// What comes after one stage.
#[derive(Debug)]
pub struct Ahead {
    readers: Arc<Readers>,
    gates: Range<usize>,
    /// The number of each column's value, unless it is a constant.
    columns: Vec<Option<usize>>,
    /// The columns that hold conditions. A *case* has a bit for each, the first lowest.
    pub conditions: Vec<usize>,
}

impl Ahead {
    /// For a stage that leaves these columns to the gates from number `first` on, unless none of
    /// them is a condition.
    pub fn new(readers: &Arc<Readers>, first: usize, columns: &[Wire]) -> Option<Ahead> {
        let number = |wire: &Wire| wire.node().and(readers.numbers.get(wire).copied());
        let columns = Vec::from_iter(columns.iter().map(number));
        let is_condition = |&n: &usize| columns[n].is_some_and(|value| readers.is_condition[value]);
        let conditions =
            Vec::from_iter((0..columns.len()).filter(is_condition).take(u64::BITS as usize));
        let gates = first..readers.gates.len().min(first + HORIZON);
        let useful = !conditions.is_empty() && !gates.is_empty();
        useful.then(|| Ahead { readers: readers.clone(), gates, columns, conditions })
    }

    /// The work of [`unread`](Self::unread).
    pub fn cost(&self) -> u64 {
        (15 * self.gates.len() + self.readers.last_read.len() / 16) as u64
    }

    /// The columns that nothing will read in this case.
    pub fn unread(&self, case: u64) -> Vec<usize> {
        let (gates, last_read) = (&self.readers.gates[self.gates.clone()], &self.readers.last_read);
        let mut truths = vec![None; last_read.len()];
        truths[..2].copy_from_slice(&[Some(false), Some(true)]);
        for (bit, value) in self.conditions.iter().filter_map(|&n| self.columns[n]).enumerate() {
            truths[value] = Some(case >> bit & 1 == 1);
        }
        for gate in gates {
            let truth = |n: usize| truths[gate.args[n]];
            truths[gate.out] = match gate.kind {
                Kind::Select => truth(0).and_then(|first| truth(if first { 1 } else { 2 })),
                Kind::Not => truth(0).map(|truth| !truth),
                Kind::DecidedBy(by) if [truth(0), truth(1)].contains(&Some(by)) => Some(by),
                Kind::DecidedBy(_) => truth(0).and(truth(1)),
                _ => continue,
            };
        }
        let mut read = vec![false; last_read.len()];
        let is_read =
            |read: &[bool], value: usize| read[value] || last_read[value] >= self.gates.end;
        for gate in gates.iter().rev() {
            let (args, truth) = (&gate.args[..], |n: usize| truths[gate.args[n]]);
            let wanted = match gate.kind {
                Kind::Effect if truth(0) == Some(false) => &args[..1],
                Kind::Effect | Kind::Loop => args,
                _ if !is_read(&read, gate.out) => &[],
                Kind::Select if let Some(first) = truth(0) => {
                    &[args[0], args[if first { 1 } else { 2 }]]
                }
                Kind::DecidedBy(by) if let Some(n) = (0..2).find(|&n| truth(n) == Some(by)) => {
                    &args[n..=n]
                }
                _ => args,
            };
            wanted.iter().for_each(|&arg| read[arg] = true);
        }
        let unread = |&n: &usize| self.columns[n].is_some_and(|value| !is_read(&read, value));
        (0..self.columns.len()).filter(unread).collect()
    }
}
