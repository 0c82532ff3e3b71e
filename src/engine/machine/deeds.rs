//! Deeds: what one sheet does in a turn of a loop that may go on for ever, such as its attack.
//!
//! A deed is a call on some sheets that rolls and writes. It reads a little of the
//! state, and most of what it works out is forgotten when it ends. So the odds solve it by itself, and
//! a chain keeps no states from inside it. One whose sheets depend on the dice, as under a rolled turn
//! order, is traced once for each, so that it reads only theirs.

use super::branch::Work;
use super::{Care, Flow, Machine, Symbolic};
use crate::core::ir::{Arith, Function, Kinds, Reg, Step, Type, Word};
use crate::engine::circuit::{Form, Id, Stretch, Wire};

/// The most sheets that a deed is traced for in place of an unknown one, and the most times that
/// this may multiply any step.
const MOST_SHEETS: usize = 3;
const MOST_TIMES: usize = 6;

/// A register that holds a sheet, and the kinds that it may be.
type Holder = (Reg, Kinds);

#[derive(Default)]
pub struct Deeds {
    /// The outermost, in order.
    pub found: Vec<Deed>,
    /// How many loops that may never end are open.
    pub chains: u32,
    /// How many more times than once the running step is traced.
    repeats: usize,
}

pub struct Deed {
    pub stretch: Stretch,
    /// The address of its steps.
    body: usize,
    sheets: Vec<Wire>,
    chains: u32,
    /// Whether it has one sheet and writes to no other, as a test of a skill may.
    is_private: bool,
}

/// Whether some are the same deed by different sheets. Private ones within a deed of `several` sheets
/// are its two sides, as in an opposed test.
fn is_round(deeds: &[Deed], several: bool) -> bool {
    let differs = |(n, own): (usize, &Deed)| {
        let same = deeds[..n].iter().rfind(|it| it.body == own.body);
        same.is_some_and(|it| {
            it.sheets != own.sheets && !(several && it.is_private && own.is_private)
        })
    };
    deeds.iter().enumerate().any(differs)
}

impl Machine<'_> {
    /// Runs the function that has just been called.
    #[inline]
    pub(super) fn perform(&mut self) -> Flow {
        let Function { body, params, .. } = self.function;
        if self.deeds.chains == 0 || !self.blocks.is_deed(body, self.program) {
            return self.block(body);
        }
        match &Vec::from_iter((0..*params).filter_map(|reg| self.holder(Reg(reg))))[..] {
            [] => self.block(body),
            given => self.for_each_sheet(given, &|machine| machine.deed(body, given, true)),
        }
    }

    /// What follows the naming of an unknown sheet may be a deed too.
    #[inline(never)]
    pub(super) fn block_in_chain(&mut self, mut block: &[Step]) -> Flow {
        while let [step, rest @ ..] = block {
            self.step(step)?;
            if let (&Step::Copy { to, .. }, [_, ..]) = (step, rest)
                && self.read(to.into()).wire.node().is_some()
                && let Some(holder) = self.holder(to)
                && self.few_sheets(holder).is_some()
                && self.blocks.is_deed(rest, self.program)
            {
                return self
                    .for_each_sheet(&[holder], &|machine| machine.deed(rest, &[holder], false));
            }
            block = rest;
        }
        Ok(())
    }

    fn holder(&self, register: Reg) -> Option<Holder> {
        match self.function.locals.iter().find(|it| it.reg == register)?.ty {
            Type::Sheet(kinds) => Some((register, kinds)),
            _ => None,
        }
    }

    /// The sheets that a register may hold, if the rules are to be traced for each.
    fn few_sheets(&mut self, (register, kinds): Holder) -> Option<Vec<Word>> {
        let mut sheets = self.candidates(self.read(register.into()).wire, self.world.sheets());
        sheets.retain(|&sheet| kinds >> self.world.kind(sheet) & 1 == 1);
        let times = (self.deeds.repeats + 1) * sheets.len();
        ((1..=MOST_SHEETS).contains(&sheets.len()) && times <= MOST_TIMES).then_some(sheets)
    }

    /// Whether a loop's deeds are looked for.
    pub(super) fn has_deeds(&self, counted: bool) -> bool {
        let may_reorder = self.tracing.care == Care::Hopeful && self.tracing.is_free_to_reorder();
        !counted && self.circuit.form == Form::Flat && may_reorder
    }

    /// Does something with these registers known, in a branch for each sheet that they may hold.
    fn for_each_sheet(&mut self, holders: &[Holder], work: Work) -> Flow {
        let Some((&first, others)) = holders.split_first() else { return work(self) };
        let (repeats, rest) =
            (self.deeds.repeats, |it: &mut Machine| it.for_each_sheet(others, work));
        let Some(sheets) = self.few_sheets(first) else { return rest(self) };
        self.deeds.repeats = (repeats + 1) * sheets.len() - 1;
        let flow = self.among(first.0, self.read(first.0.into()), &sheets, &rest);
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

    /// Notes the block as a deed. Only a call may hold others, and not a round or a chain of them.
    fn deed(&mut self, body: &[Step], holders: &[Holder], is_call: bool) -> Flow {
        let sheets = Vec::from_iter(holders.iter().map(|it| self.read(it.0.into()).wire));
        let journal = self.journal.len();
        let (start, rolls, before) =
            (self.circuit.size() as Id, self.rolls, self.deeds.found.len());
        self.block(body)?;
        let mut slots = self.journal[journal..].iter().filter(|it| it.0 < self.world.slots.len());
        let is_private =
            sheets.len() == 1 && slots.all(|it| sheets[0] == Wire::Known(self.world.owner(it.0).0));
        let Deeds { found, chains, .. } = &mut self.deeds;
        let inside = &found[before..];
        if self.rolls > rolls
            && inside.iter().all(|it| is_call && it.chains == *chains)
            && !is_round(inside, holders.len() > 1)
        {
            let (nodes, body) = (start..self.circuit.size() as Id, body.as_ptr().addr());
            let inner = found.drain(before..).map(|deed| deed.stretch).collect();
            found.push(Deed {
                stretch: Stretch { nodes, guard: self.guards.path, inner },
                body,
                sheets,
                chains: *chains,
                is_private,
            });
        }
        Ok(())
    }
}
