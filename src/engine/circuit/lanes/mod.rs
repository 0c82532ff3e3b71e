//! Running gates on many states at once.
//!
//! A register holds one word for each state, or *lane*, so an instruction is decoded once and its
//! work is a tight loop. The odds put the rows of a table in the lanes, and simulation its trials.

mod arithmetic;
mod registers;
mod run;

use rustc_hash::FxHashMap;

pub use arithmetic::Column;
pub use registers::Lanes;
pub use run::{Interrupt, Run, Watcher};

use super::{Action, Gate, GateKind, Id, Wire};
use crate::core::diagnostic::Span;
use crate::core::ir::Word;

/// How many lanes run together: enough to hide the decoding, and few enough to stay in the cache.
pub const LANES: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    /// A register, or a column of a table.
    At(usize),
    Word(Word),
}

#[derive(Debug)]
pub struct Code {
    /// Each input that is read, by its number, and the register that it starts in. These are the
    /// first registers.
    pub inputs: Vec<(usize, usize)>,
    pub results: Vec<Operand>,
    instructions: Vec<Instruction>,
    registers: usize,
}

#[derive(Debug)]
struct Instruction {
    task: Task,
    args: Vec<Operand>,
    /// Never the register of an operand.
    outs: Vec<usize>,
}

#[derive(Debug)]
enum Task {
    Action(Action),
    Cycle { body: Code, exits: Vec<usize>, span: Span },
}

impl Code {
    /// Gives the values registers, using each again once its value is dead.
    pub fn new(inputs: &[Id], gates: &[&Gate], results: &[Wire]) -> Code {
        let mut last_read: FxHashMap<Id, usize> = FxHashMap::default();
        for (n, gate) in gates.iter().enumerate() {
            last_read.extend(gate.reads().map(|id| (id, n)));
        }
        last_read.extend(results.iter().filter_map(|wire| Some((wire.node()?, usize::MAX))));

        let read = inputs.iter().enumerate().filter(|(_, id)| last_read.contains_key(id));
        let loaded: Vec<_> = read.enumerate().map(|(register, (n, _))| (n, register)).collect();
        let mut homes: FxHashMap<Id, usize> =
            loaded.iter().map(|&(n, register)| (inputs[n], register)).collect();
        let (mut registers, mut free) = (loaded.len(), Vec::new());
        let operand = |homes: &FxHashMap<Id, usize>, wire: &Wire| match *wire {
            Wire::Node(id) => Operand::At(homes[&id]),
            other => Operand::Word(other.known().unwrap_or(0)),
        };
        let mut instructions = Vec::with_capacity(gates.len());
        for (n, gate) in gates.iter().enumerate() {
            let args = gate.args.iter().map(|wire| operand(&homes, wire)).collect();
            let mut outs = Vec::new();
            for &id in &gate.outs {
                let register = free.pop().unwrap_or(registers);
                registers = registers.max(register + 1);
                homes.insert(id, register);
                outs.push(register);
            }
            let done = gate.reads().chain(gate.outs.iter().copied());
            free.extend(
                done.filter(|id| last_read.get(id).is_none_or(|&last| last == n))
                    .filter_map(|id| homes.remove(&id)),
            );
            let task = match &gate.kind {
                GateKind::Action(action) => Task::Action(action.clone()),
                GateKind::Region(_) | GateKind::Rank(_) => {
                    unreachable!("it draws, and so stands between stages")
                }
                GateKind::Cycle(cycle) => {
                    let body = Code::new(
                        &cycle.body.inputs,
                        &Vec::from_iter(&cycle.body.gates),
                        &cycle.body.results,
                    );
                    Task::Cycle { body, exits: cycle.exits.clone(), span: cycle.span }
                }
            };
            instructions.push(Instruction { task, args, outs });
        }
        let results = results.iter().map(|wire| operand(&homes, wire)).collect();
        Code { inputs: loaded, results, instructions, registers }
    }

    /// The work of running one lane, leaving out the turns of loops, in a budget's units.
    pub fn cost(&self) -> u64 {
        1 + (self.instructions.len() + self.inputs.len()) as u64 / 2
    }
}
