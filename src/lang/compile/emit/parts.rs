//! Going through the parts of steps that are already written, to change them.

use std::ops::Range;

use super::Code;
use crate::core::ir::{Over, Place};
use crate::lang::compile::prelude::*;

impl Code {
    /// The same steps again, with new registers in the place of their `own`. The engine can then
    /// tell that each is dead outside its block.
    pub fn repeated(&mut self, block: &Block, own: Range<u32>) -> Block {
        let (mut copy, shift) = (block.clone(), self.registers - own.start);
        self.registers += own.end - own.start;
        rename(&mut copy, &|reg| own.contains(&reg.0).then_some(Reg(reg.0 + shift)));
        copy
    }
}

/// Gives registers new numbers, also in what only explains.
pub fn rename(block: &mut Block, new: &dyn Fn(Reg) -> Option<Reg>) {
    visit(block, &mut |part| match part {
        Part::Arg(Arg::Reg(reg)) => *reg = new(*reg).unwrap_or(*reg),
        Part::Step(Step::Explain(inner)) => rename(inner, new),
        _ => {}
    });
}

pub enum Part<'s> {
    /// It comes before its operands and its blocks.
    Step(&'s mut Step),
    /// An operand, or a register that is written.
    Arg(&'s mut Arg),
    /// The end of a block.
    End,
}

/// Goes through a block in order, but not into what only explains.
pub fn visit(block: &mut Block, each: &mut dyn FnMut(Part)) {
    for step in block {
        each(Part::Step(step));
        let (written, read): (Vec<&mut Reg>, Vec<&mut Arg>) = match step {
            Step::Text { to, .. } => (vec![to], vec![]),
            Step::Copy { to, from }
            | Step::Roll { to, dice: from, .. }
            | Step::Deal { to, dice: from, .. }
            | Step::Pick { to, list: from, .. } => (vec![to], vec![from]),
            Step::Op { to, args, .. } | Step::Call { to, args, .. } => {
                (vec![to], args.iter_mut().collect())
            }
            Step::Load { to, place: Place { sheet, index, .. } } => (vec![to], vec![sheet, index]),
            Step::Store { place: Place { sheet, index, .. }, from } => {
                (vec![], vec![sheet, index, from])
            }
            Step::Duplicate { to, original, count, .. } => (vec![to], vec![original, count]),
            Step::If { when: only, .. } | Step::Reach(only) => (vec![], vec![only]),
            Step::While { again, counter: Some((next, high)), .. } => {
                (vec![again, next], vec![high])
            }
            Step::While { again, over: None, .. } => (vec![again], vec![]),
            Step::While { again, over: Some(Over { list, item }), .. } => {
                (vec![again, item], vec![list])
            }
            Step::Stop { when, args, .. } => (vec![], args.iter_mut().chain([when]).collect()),
            Step::Check { to, from, when, args, .. } => {
                (vec![to], args.iter_mut().chain([from, when]).collect())
            }
            Step::Share { to, deal, face, dice_left, faces_left } => {
                (vec![to], vec![deal, face, dice_left, faces_left])
            }
            Step::Choose { to, chooser, prompt, options, default, .. } => {
                (vec![to], vec![chooser, prompt, options, default])
            }
            Step::Tell { args, .. } => (vec![], args.iter_mut().collect()),
            Step::Explain(_) => (vec![], vec![]),
        };
        read.into_iter().for_each(|arg| each(Part::Arg(arg)));
        for reg in written {
            let mut arg = Arg::Reg(*reg);
            each(Part::Arg(&mut arg));
            if let Arg::Reg(renamed) = arg {
                *reg = renamed;
            }
        }
        match step {
            Step::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|it| visit(it, each))
            }
            Step::While { body, .. } => visit(body, each),
            _ => {}
        }
    }
    each(Part::End);
}
