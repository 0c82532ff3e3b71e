//! Deeds: what one sheet does in a turn of a loop that may go on for ever, such as its attack.
//!
//! A deed is a call, or a turn of a loop over sheets, that rolls and writes. It reads a little of the
//! state, and most of what it works out is forgotten when it ends. So the odds solve it by itself, and
//! a chain keeps no states from inside it. One whose sheets depend on the dice, as under a rolled turn
//! order, is traced once for each, so that it reads only theirs.

use std::ops::Range;

use super::branch::Work;
use super::{Care, Flow, Machine, Symbolic};
use crate::core::ir::{Arith, NamedReg, Reg, Step, Type, Word};
use crate::engine::circuit::{Form, Id, Wire};

/// The most sheets that a deed is traced for in place of an unknown one, and the most times that
/// this may multiply any step.
const MOST_SHEETS: usize = 3;
const MOST_TIMES: usize = 6;

#[derive(Default)]
pub struct Deeds {
    /// In order. None is inside another.
    pub found: Vec<Deed>,
    /// How many loops that may never end are open.
    pub chains: u32,
    /// How many more times than once the running step is traced.
    repeats: usize,
}

pub struct Deed {
    pub nodes: Range<Id>,
    /// The address of its steps.
    body: usize,
    sheets: Vec<Wire>,
    chains: u32,
}

/// Whether some are the same deed by different sheets.
fn is_round(deeds: &[Deed]) -> bool {
    let differs = |(n, own): (usize, &Deed)| {
        deeds[..n].iter().rfind(|it| it.body == own.body).is_some_and(|it| it.sheets != own.sheets)
    };
    deeds.iter().enumerate().any(differs)
}

impl Machine<'_> {
    /// Runs a block of the running function, which is given the values in these registers.
    #[inline]
    pub(super) fn perform(&mut self, body: &[Step], given: Range<u32>) -> Flow {
        if self.deeds.chains == 0 { self.block(body) } else { self.perform_in_chain(body, given) }
    }

    #[inline(never)]
    fn perform_in_chain(&mut self, body: &[Step], given: Range<u32>) -> Flow {
        let is_sheet =
            |it: &&NamedReg| given.contains(&it.reg.0) && matches!(it.ty, Type::Sheet(_));
        let sheets = Vec::from_iter(self.function.locals.iter().filter(is_sheet).map(|it| it.reg));
        if sheets.is_empty() || !self.blocks.is_deed(body, self.program) {
            return self.block(body);
        }
        self.for_each_sheet(&sheets, &|machine| machine.deed(body, &sheets))
    }

    /// Whether a loop's deeds are looked for.
    pub(super) fn has_deeds(&self, counted: bool) -> bool {
        let may_reorder = self.tracing.care == Care::Hopeful && self.tracing.is_free_to_reorder();
        !counted && self.circuit.form == Form::Flat && may_reorder
    }

    /// Does something with these registers known, in a branch for each sheet that they may hold.
    fn for_each_sheet(&mut self, registers: &[Reg], work: Work) -> Flow {
        let Some((&first, others)) = registers.split_first() else { return work(self) };
        let sheets = self.candidates(self.read(first.into()).wire, self.world.sheets());
        let (repeats, rest) =
            (self.deeds.repeats, |it: &mut Machine| it.for_each_sheet(others, work));
        let times = (repeats + 1) * sheets.len();
        if !(2..=MOST_SHEETS).contains(&sheets.len()) || times > MOST_TIMES {
            return rest(self);
        }
        self.deeds.repeats = times - 1;
        let flow = self.among(first, self.read(first.into()), &sheets, &rest);
        self.deeds.repeats = repeats;
        flow
    }

    fn among(&mut self, register: Reg, held: Symbolic, sheets: &[Word], work: Work) -> Flow {
        let first = |machine: &mut Machine| {
            machine.write(register, Symbolic { wire: Wire::Known(sheets[0]), ..held });
            machine.at(sheets[0] as usize, work)
        };
        if sheets.len() == 1 {
            return first(self);
        }
        let wire = self.circuit.arith(Arith::Equal, held.wire, Wire::Known(sheets[0]));
        self.fork(Symbolic { wire, ..held }, &first, &|machine| {
            machine.among(register, held, &sheets[1..], work)
        })
    }

    /// Notes the block as a deed, in place of those inside it, unless it is a round or holds a chain
    /// of them.
    fn deed(&mut self, body: &[Step], sheets: &[Reg]) -> Flow {
        let sheets = sheets.iter().map(|&reg| self.read(reg.into()).wire).collect();
        let (start, rolls, before) =
            (self.circuit.size() as Id, self.rolls, self.deeds.found.len());
        self.block(body)?;
        let Deeds { found, chains, .. } = &mut self.deeds;
        let inside = &found[before..];
        if self.rolls > rolls && inside.iter().all(|it| it.chains == *chains) && !is_round(inside) {
            let (nodes, body) = (start..self.circuit.size() as Id, body.as_ptr().addr());
            found.truncate(before);
            found.push(Deed { nodes, body, sheets, chains: *chains });
        }
        Ok(())
    }
}
