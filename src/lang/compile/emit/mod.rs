//! Writes the instructions of one function, folding those whose operands are known. Nothing here
//! knows of the syntax tree or of names, and nothing can fail.

mod dispatch;
mod flow;
mod jumps;
mod parts;
mod sheets;
mod text;

use std::mem;

pub use flow::Emit;

use super::prelude::*;
use crate::core::ir::{Over, Place};

/// Fewer cases than this are a chain of branches, of which more can be folded away.
pub const MANY_CASES: usize = 64;

/// How many branches of a chain nest before a flag takes over.
const NESTED_ARMS: usize = 12;

/// A branch: `test` works out `when`.
pub struct Arm {
    pub test: Block,
    pub when: Arg,
    pub body: Block,
}

/// The function being written.
#[derive(Default)]
pub struct Code {
    pub steps: Block,
    pub params: u32,
    pub registers: u32,
    /// The place of what is being lowered.
    pub span: Span,
    /// Whether its dice, choices, look-ups and writes go unlisted.
    pub quiet: bool,
    /// Counts the headings that `say` has opened.
    headings: Option<Reg>,
    /// What a jump from here can leave, outermost first.
    exits: Vec<jumps::Exit>,
}

impl Code {
    pub fn new(span: Span) -> Self {
        Code { span, ..Code::default() }
    }

    pub fn reg(&mut self) -> Reg {
        self.registers += 1;
        Reg(self.registers - 1)
    }

    pub fn push(&mut self, step: Step) {
        self.steps.push(step);
    }

    pub fn splice(&mut self, block: Block) {
        self.steps.extend(block);
    }

    /// Adds a step that writes a new register.
    pub fn produce(&mut self, step: impl FnOnce(Reg) -> Step) -> Arg {
        let to = self.reg();
        self.push(step(to));
        to.into()
    }

    pub fn set(&mut self, to: Reg, from: impl Into<Arg>) {
        self.push(Step::Copy { to, from: from.into() });
    }

    /// A new register that starts with this value.
    pub fn variable(&mut self, from: impl Into<Arg>) -> Reg {
        let to = self.reg();
        self.set(to, from);
        to
    }

    pub fn op(&mut self, op: Op, args: &[Arg]) -> Arg {
        let span = self.span;
        self.produce(|to| Step::Op { to, op, args: args.to_vec(), span })
    }

    pub fn build(&mut self, build: Build, args: &[Arg]) -> Arg {
        self.op(Op::Build(build), args)
    }

    pub fn arith(&mut self, op: Arith, a: impl Into<Arg>, b: impl Into<Arg>) -> Arg {
        match (op, a.into(), b.into()) {
            (_, Arg::Word(a), Arg::Word(b)) if !op.apply(a, b).1 => Arg::Word(op.apply(a, b).0),
            (_, a, b) => self.op(Op::Arith(op), &[a, b]),
        }
    }

    /// `total = total op by`
    pub fn update(&mut self, total: Reg, op: Arith, by: impl Into<Arg>) {
        let (args, span) = (vec![total.into(), by.into()], self.span);
        self.push(Step::Op { to: total, op: Op::Arith(op), args, span });
    }

    pub fn not(&mut self, truth: impl Into<Arg>) -> Arg {
        self.arith(Arith::Equal, truth, ZERO)
    }

    pub fn is_none(&mut self, value: Arg) -> Arg {
        self.arith(Arith::Equal, value, NOTHING)
    }

    pub fn is_some(&mut self, value: Arg) -> Arg {
        self.arith(Arith::Unequal, value, NOTHING)
    }

    /// Joins truth values with `And` or `Or`, or numbers with `Add`.
    pub fn combine(&mut self, op: Arith, values: impl IntoIterator<Item = Arg>) -> Arg {
        let joined = values.into_iter().reduce(|a, b| self.arith(op, a, b));
        joined.unwrap_or(Arg::Word((op == Arith::And).into()))
    }

    /// Whether a number lies in a range.
    pub fn lies_in(&mut self, number: Arg, Bounds { low, high }: Bounds) -> Arg {
        if low == high {
            return self.arith(Arith::Equal, number, Arg::Word(low));
        }
        let above = (low != i64::MIN).then(|| self.arith(Arith::AtMost, Arg::Word(low), number));
        let below = (high != i64::MAX).then(|| self.arith(Arith::AtMost, number, Arg::Word(high)));
        self.combine(Arith::And, above.into_iter().chain(below))
    }

    pub fn select(&mut self, when: Arg, then: impl Into<Arg>, otherwise: impl Into<Arg>) -> Arg {
        self.op(Op::Select, &[when, then.into(), otherwise.into()])
    }

    /// `to = from`, if `when` holds.
    pub fn set_if(&mut self, when: Arg, to: Reg, from: Arg) {
        let span = self.span;
        self.push(Step::Op { to, op: Op::Select, args: vec![when, from, to.into()], span });
    }

    pub fn part(&mut self, pack: Arg, index: usize) -> Arg {
        self.op(Op::Item, &[pack, Arg::Word(index as Word)])
    }

    pub fn length(&mut self, list: Arg) -> Arg {
        self.op(Op::Length, &[list])
    }

    /// Adds an item to a list that a loop is building.
    pub fn link(&mut self, chain: Reg, item: Arg) {
        let longer = self.build(Build::Link, &[chain.into(), item]);
        self.set(chain, longer);
    }

    /// An item of a list at random, or `NONE` if it is empty, and the rest of the list.
    pub fn take_at_random(&mut self, list: Arg) -> (Arg, Arg) {
        let span = self.span;
        let picked = self.produce(|to| Step::Pick { to, list, span });
        let gone = self.build(Build::List, &[picked]);
        (picked, self.build(Build::Without, &[list, gone]))
    }

    pub fn load(&mut self, sheet: &Typed, slot: u32) -> Arg {
        self.produce(|to| Step::Load { to, place: place(sheet, slot) })
    }

    pub fn store(&mut self, sheet: &Typed, slot: u32, from: Arg) {
        self.push(Step::Store { place: place(sheet, slot), from });
    }

    pub fn call(&mut self, function: FunctionId, args: Vec<Arg>, span: Span) -> Arg {
        self.produce(|to| Step::Call { to, function, args, span })
    }

    /// A loop that is sure to end.
    pub fn repeat(&mut self, again: Reg, over: Option<Over>, body: Block) {
        self.push(Step::While { again, over, counter: None, body, counted: true, span: self.span });
    }

    /// The next parameter. All of them come before any other register.
    pub fn param(&mut self) -> Reg {
        self.params += 1;
        self.reg()
    }

    /// Sets registers at an earlier point, so that a loop carries nothing in from an outer one.
    pub fn set_at(&mut self, start: usize, values: &[(Reg, Arg)]) {
        self.steps.splice(start..start, values.iter().map(|&(to, from)| Step::Copy { to, from }));
    }

    pub fn divide(&mut self, op: Arith, a: Arg, b: Arg, divisor: Span) -> Arg {
        let zero = self.not(b);
        let result = self.arith(op, a, b);
        self.check(result, zero, "This divides by zero", &[], divisor)
    }

    pub fn branch(&mut self, when: Arg, then: Block, otherwise: Block) {
        match when {
            Arg::Word(0) => self.splice(otherwise),
            Arg::Word(_) => self.splice(then),
            _ => self.push(Step::If { when, then, otherwise }),
        }
    }

    /// Runs the first arm that holds. The last is taken to hold, if no other does.
    pub fn one_of(&mut self, mut arms: Vec<Arm>) {
        let last = arms.pop().map(|arm| arm.body).unwrap_or_default();
        self.chain(arms, last);
    }

    /// Runs the first arm that holds, or else `otherwise`. However many arms there are, the
    /// instructions nest only so deep.
    pub fn chain(&mut self, arms: Vec<Arm>, mut otherwise: Block) {
        let (mut arms, mut reached) = (arms.into_iter(), ONE);
        loop {
            let some: Vec<Arm> = arms.by_ref().take(NESTED_ARMS).collect();
            let next = (arms.len() > 0).then(|| self.variable(ZERO));
            let mut rest = match next {
                Some(to) => vec![Step::Copy { to, from: ONE }],
                None => mem::take(&mut otherwise),
            };
            for Arm { test, when, body } in some.into_iter().rev() {
                (rest, ()) = self.block(|this| {
                    this.splice(test);
                    this.branch(when, body, rest);
                });
            }
            self.branch(reached, rest, Vec::new());
            let Some(next) = next else { return };
            reached = next.into();
        }
    }
}

fn place(sheet: &Typed, first: u32) -> Place {
    let kinds = if let Type::Sheet(kinds) = sheet.ty { kinds } else { 0 };
    Place { sheet: sheet.arg, kinds, first, index: ZERO, count: 1 }
}
