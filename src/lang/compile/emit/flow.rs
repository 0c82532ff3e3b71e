//! The blocks that hold other code: branches, loops, and what is only for the explanation.

use std::mem;

use super::jumps::Exit;
use super::text::template;
use super::{Arm, Code, MANY_CASES};
use crate::core::ir::{Over, Tell};
use crate::lang::compile::prelude::*;

/// Whatever writes [`Code`]. Each block's contents come from a closure that is given it back, whole.
pub trait Emit: Sized {
    fn code(&mut self) -> &mut Code;

    /// The steps that `lower` adds, kept apart.
    fn block<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = mem::take(&mut self.code().steps);
        let result = lower(self);
        (mem::replace(&mut self.code().steps, outer), result)
    }

    fn when(&mut self, when: impl Into<Arg>, then: impl FnOnce(&mut Self)) {
        let (then, ()) = self.block(then);
        self.code().branch(when.into(), then, Vec::new());
    }

    /// A branch that runs `body` if what `test` works out holds.
    fn arm(&mut self, test: impl FnOnce(&mut Self) -> Arg, body: impl FnOnce(&mut Self)) -> Arm {
        let (test, when) = self.block(test);
        Arm { test, when, body: self.block(body).0 }
    }

    /// Runs `case(n)` for the `n` below `cases` that `rank` equals.
    fn switch(&mut self, rank: Arg, cases: usize, mut case: impl FnMut(&mut Self, usize)) {
        if let Arg::Word(known) = rank {
            return (0..cases).skip(known as usize).take(1).for_each(|n| case(self, n));
        }
        if cases >= MANY_CASES {
            let first = self.code().registers;
            let cases = (0..cases).map(|n| self.block(|this| case(this, n)).0).collect();
            let code = self.code();
            return code.dispatch(rank, cases, first..code.registers, code.span);
        }
        let is =
            |n| move |this: &mut Self| this.code().arith(Arith::Equal, rank, Arg::Word(n as Word));
        let arm = |n| self.arm(is(n), |this| case(this, n));
        let arms = (0..cases).map(arm).collect();
        self.code().one_of(arms);
    }

    /// Runs `body` with each number from `low` to `high`. Clearing its register ends the loop.
    fn count(&mut self, low: Arg, high: Arg, body: impl FnOnce(&mut Self, Arg, Reg)) {
        let next = self.code().variable(low);
        let any = self.code().arith(Arith::AtMost, low, high);
        let again = self.code().variable(any);
        let (steps, ()) = self.block(|this| {
            let number = this.code().variable(next);
            let more = this.code().arith(Arith::Less, next, high);
            this.code().set(again, more);
            if !matches!(high, Arg::Word(known) if known < i64::MAX) {
                this.code().update(next, Arith::Min, Arg::Word(i64::MAX - 1));
            }
            this.code().update(next, Arith::Add, ONE);
            body(this, number.into(), again);
        });
        let (counter, span) = (Some((next, high)), self.code().span);
        self.code().push(Step::While {
            again,
            over: None,
            counter,
            body: steps,
            counted: true,
            span,
        });
    }

    /// Runs `body` with each item of a list.
    fn items(&mut self, list: Arg, body: impl FnOnce(&mut Self, Arg, Reg)) {
        let (again, item) = (self.code().variable(ONE), self.code().reg());
        let (body, ()) = self.block(|this| body(this, item.into(), again));
        self.code().repeat(again, Some(Over { list, item }), body);
    }

    /// The list of whatever `fill` links on.
    fn gather(&mut self, fill: impl FnOnce(&mut Self, Reg)) -> Arg {
        let chain = self.code().variable(Arg::Word(EMPTY));
        fill(self, chain);
        self.code().build(Build::Unchain, &[chain.into()])
    }

    fn map(&mut self, list: Arg, change: impl FnOnce(&mut Self, Arg) -> Arg) -> Arg {
        self.gather(|this, chain| {
            this.items(list, |this, item, _| {
                let changed = change(this, item);
                this.code().link(chain, changed);
            });
        })
    }

    /// Adds steps that run only for the explanation.
    fn explain(&mut self, lower: impl FnOnce(&mut Self)) {
        let (steps, ()) = self.block(lower);
        self.code().push(Step::Explain(steps));
    }

    /// The same, unless the rule explains itself.
    fn narrate(&mut self, lower: impl FnOnce(&mut Self)) {
        if !self.code().quiet {
            self.explain(lower);
        }
    }

    /// Puts what `lower` explains under a heading, which goes if nothing stands under it.
    fn under_heading<T>(
        &mut self,
        wording: &str,
        values: &[&Typed],
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.headed(wording, values, true, lower)
    }

    /// The same, with a heading that may be `optional` or may stand alone.
    fn headed<T>(
        &mut self,
        wording: &str,
        values: &[&Typed],
        optional: bool,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.explain(|this| {
            this.code().tell(
                Tell::Open(template(wording, values, &mut 0)),
                values.iter().map(|it| it.arg).collect(),
            )
        });
        let result = lower(self);
        self.explain(|this| this.code().tell(Tell::Close(optional), Vec::new()));
        result
    }

    /// Closes, after `lower`, the headings that its `say` statements opened.
    fn closing_headings<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.code().headings.take();
        let start = self.code().steps.len();
        let result = lower(self);
        if let Some(open) = std::mem::replace(&mut self.code().headings, outer) {
            self.code().steps.insert(start, Step::Copy { to: open, from: ZERO });
            self.explain(|this| {
                this.count(ONE, open.into(), |this, _, _| {
                    this.code().tell(Tell::Close(false), Vec::new())
                });
            });
        }
        result
    }

    /// Lowers a body, or one turn of a loop that goes on while all of `again` hold. A jump may leave it.
    fn leavable(&mut self, again: Option<&[Reg]>, lower: impl FnOnce(&mut Self)) -> Exit {
        self.code().exits.push(Exit::new(again));
        self.closing_headings(|this| {
            let (steps, ()) = this.block(lower);
            this.code().close_exit(steps)
        })
    }

    /// Lowers code that no jump can leave.
    fn sealed<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let exits = mem::take(&mut self.code().exits);
        let result = lower(self);
        self.code().exits = exits;
        result
    }
}

impl Emit for Code {
    fn code(&mut self) -> &mut Code {
        self
    }
}
