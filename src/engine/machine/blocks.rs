//! What can be told of a block from its steps alone.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::core::ir::{Arg, Function, Program, Reg, Step};

/// Blocks go by the address of their steps.
#[derive(Default)]
pub struct Blocks {
    /// How often each register is named in a function.
    mentions: FxHashMap<usize, FxHashMap<Reg, u32>>,
    own: FxHashMap<usize, Rc<FxHashSet<Reg>>>,
    /// Whether each writes, and whether it rolls.
    effects: FxHashMap<usize, [bool; 2]>,
}

impl Blocks {
    /// The registers that are named nowhere in `function` but in this block of it.
    pub fn own_registers(&mut self, block: &[Step], function: &Function) -> Rc<FxHashSet<Reg>> {
        let own = self.own.entry(block.as_ptr().addr()).or_insert_with(|| {
            let all = self.mentions.entry(function.body.as_ptr().addr()).or_insert_with(|| {
                let mut all = mentions(&function.body);
                let result = if let Arg::Reg(reg) = function.result { Some(reg) } else { None };
                (0..function.params)
                    .map(Reg)
                    .chain(result)
                    .for_each(|reg| *all.entry(reg).or_default() += 1);
                all
            });
            let own =
                mentions(block).into_iter().filter(|(reg, count)| all.get(reg) == Some(count));
            Rc::new(own.map(|(reg, _)| reg).collect())
        });
        own.clone()
    }

    /// Whether a block, or anything that it calls, can write to a sheet.
    pub fn writes(&mut self, block: &[Step], program: &Program) -> bool {
        self.effects(block, program)[0]
    }

    /// Whether it can neither write nor roll.
    pub fn is_pure(&mut self, block: &[Step], program: &Program) -> bool {
        self.effects(block, program) == [false; 2]
    }

    /// Whether it can both write and roll.
    pub fn is_deed(&mut self, block: &[Step], program: &Program) -> bool {
        self.effects(block, program) == [true; 2]
    }

    fn effects(&mut self, block: &[Step], program: &Program) -> [bool; 2] {
        let key = block.as_ptr().addr();
        if let Some(&effects) = self.effects.get(&key) {
            return effects;
        }
        // Only reactions come back to themselves, and it takes a write or an event to set one off.
        self.effects.insert(key, [true, false]);
        let either = |a: [bool; 2], b: [bool; 2]| [a[0] || b[0], a[1] || b[1]];
        let effects = block.iter().fold([false; 2], |all, step| match step {
            Step::Store { .. } => [true, all[1]],
            Step::Roll { .. } | Step::Deal { .. } | Step::Pick { .. } => [all[0], true],
            Step::Call { function, .. } => {
                either(all, self.effects(&program.functions[function.0 as usize].body, program))
            }
            _ => step.blocks().map(|inner| self.effects(inner, program)).fold(all, either),
        });
        self.effects.insert(key, effects);
        effects
    }
}

fn mentions(block: &[Step]) -> FxHashMap<Reg, u32> {
    let (mut counts, mut work) = (FxHashMap::default(), vec![block]);
    while let Some(block) = work.pop() {
        for step in block {
            step.registers().for_each(|reg| *counts.entry(reg).or_default() += 1);
            work.extend(step.blocks().map(Vec::as_slice));
        }
    }
    counts
}
