//! `While`. With the dice unknown, a loop is unrolled while that stays small, and is otherwise
//! made a loop of the circuit.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::branch::Work;
use super::{Flow, Halt, Machine, Symbolic};
use crate::core::diagnostic::Span;
use crate::core::ir::{Arg, Arith, Op, Reg, Step, Word};
use crate::engine::circuit::{Form, Wire};

/// The most turns to unroll that each add to a flat circuit, and the most nodes that they may add.
/// There is that much more room for each sheet, so that a loop over the cast is always unrolled.
const UNROLLED: (usize, usize) = (200, 100_000);
const UNROLLED_A_SHEET: (usize, usize) = (1, 500);
/// The same, for turns that may not happen.
const UNROLLED_IN_DOUBT: (u32, usize) = (32, 20_000);
/// The most nodes that unrolling may add to a branching circuit: in all, or else for each turn.
const UNROLLED_IN_CODE: (usize, usize) = (400, 100);
const TURNS_IN_DOUBT_IN_CODE: usize = 5;
/// A first turn that adds more nodes than this, and than there were before it, is not worth finishing.
const LONG_TURN: usize = 1_500;
/// A counter that goes further than this gains nothing by a bound.
const LAST_BOUNDED: Word = 1_000;
/// The most turns of a loop that may never end to run before leaving it to the circuit.
const OPEN_TURNS: u32 = 100_000;

/// A loop, as it runs.
#[derive(Clone, Copy)]
pub struct Turns<'w> {
    /// The cell that says whether to take another turn.
    pub again: usize,
    pub turn: Work<'w>,
    /// The steps that a turn runs.
    pub body: &'w [Step],
    pub counted: bool,
    /// Whether it is set to take more than one turn.
    pub repeats: bool,
    pub span: Span,
}

impl Turns<'_> {
    /// Tells it from the program's other loops.
    pub fn id(&self) -> usize {
        self.body.as_ptr().addr()
    }
}

impl Machine<'_> {
    pub(super) fn repeat(&mut self, turns: Turns) -> Flow {
        if self.host.is_some() {
            while self.cell(turns.again).wire.known() != Some(0) {
                self.keep_within_limits(turns.span)?;
                (turns.turn)(self)?;
            }
            return Ok(());
        } else if self.circuit.form == Form::Branching {
            let turn = |machine: &mut Machine, taken| {
                let is_sure = machine.cell(turns.again).wire.known().is_some();
                let depth = if is_sure { 1 } else { TURNS_IN_DOUBT_IN_CODE };
                let (size, outer) = (machine.circuit.size(), machine.first_turn);
                let own = (size + size.max(LONG_TURN), (turns.id(), machine.site()));
                machine.first_turn = outer.or((turns.repeats && taken == 0).then_some(own));
                let flow = machine.nest(turns, &[], depth, size + UNROLLED_IN_CODE.0);
                if !matches!(flow, Err(Halt::Error(_))) {
                    machine.first_turn = outer;
                }
                flow?;
                let again = machine.cell(turns.again).wire;
                let hopeful = turns.counted && is_sure && !machine.looks_long(again);
                Ok(again.known().map(|again| again != 0).or(hopeful.then_some(true)))
            };
            return match self.cell(turns.again).wire {
                Wire::FALSE => Ok(()),
                again if (again.node().is_some() && !turns.counted) || self.looks_long(again) => {
                    self.cycle(turns)
                }
                _ if self.unroll_in_code(turns.id(), turns.span, &turn)? => Ok(()),
                _ => self.cycle(turns),
            };
        }
        let chains = self.deeds.chains;
        self.deeds.chains += u32::from(self.has_deeds(turns.counted));
        let flow = self.repeat_flat(turns);
        self.deeds.chains = chains;
        flow
    }

    fn repeat_flat(&mut self, turns: Turns) -> Flow {
        let (size, mut taken, mut growing) = (self.circuit.size(), 0, 0);
        let most = self.most_unrolled();
        loop {
            let when = self.cell(turns.again);
            self.keep_within_limits(turns.span)?;
            let long = growing > most.0
                || self.circuit.size() - size > most.1
                || (!turns.counted && taken > OPEN_TURNS);
            let before = self.circuit.size();
            match when.wire.known() {
                Some(0) => return Ok(()),
                Some(_) if !long && (turns.counted || taken > 0) => {
                    self.at(taken as usize, |machine| machine.only_if(when, turns.turn))?
                }
                Some(_)
                    if !long
                        && self.try_unrolling(turns, 1, |again| again.known().is_some())? => {}
                None if (turns.counted || self.blocks.is_pure(turns.body, self.program))
                    && self.unroll_in_doubt(turns)? =>
                {
                    return Ok(());
                }
                _ => return self.cycle(turns),
            }
            taken += 1;
            growing += usize::from(self.circuit.size() > before);
        }
    }

    /// Runs a turn, in which a counter that the loop carries keeps within its end.
    pub(super) fn counted_turn(&mut self, counter: Option<(Reg, Arg)>, body: &[Step]) -> Flow {
        if let Some((next, high)) = counter
            && let number @ Symbolic { wire: Wire::Node(_), .. } = self.read(next.into())
            && let most @ ..=LAST_BOUNDED = self.circuit.range(self.read(high).wire).high
        {
            let wire = self.circuit.arith(Arith::Min, number.wire, Wire::Known(most));
            self.write(next, Symbolic { wire, ..number });
        }
        self.block(body)
    }

    /// The most turns that add to a flat circuit to unroll, and the most nodes that they may add.
    pub(super) fn most_unrolled(&self) -> (usize, usize) {
        let sheets = self.world.sheets() as usize;
        (UNROLLED.0 + sheets * UNROLLED_A_SHEET.0, UNROLLED.1 + sheets * UNROLLED_A_SHEET.1)
    }

    /// Unrolls a loop in a branching circuit if that adds little code, and says whether it did.
    /// Each turn says whether there is another, if that is known.
    pub(super) fn unroll_in_code(
        &mut self,
        id: usize,
        span: Span,
        turn: &dyn Fn(&mut Machine, usize) -> Flow<Option<bool>>,
    ) -> Flow<bool> {
        let id = (id, self.site());
        if self.long_loops.contains(&id) {
            return Ok(false);
        }
        let (mark, size, mut growing) = (self.watch(), self.circuit.size(), 0);
        for taken in 0..OPEN_TURNS as usize {
            let before = self.circuit.size();
            let more = self
                .keep_within_limits(span)
                .and_then(|()| self.at(taken, |machine| turn(machine, taken)));
            growing += usize::from(self.circuit.size() > before);
            let room = UNROLLED_IN_CODE
                .0
                .max(UNROLLED_IN_CODE.1 * growing.min(UNROLLED_IN_DOUBT.0 as usize));
            match more {
                Ok(Some(true)) if self.circuit.size() - size <= room => {}
                Ok(Some(true) | None) => break,
                Ok(Some(false)) | Err(_) => {
                    self.let_stand();
                    return more.map(|_| true);
                }
            }
        }
        self.long_loops.insert(id);
        self.abandon(mark);
        Ok(false)
    }

    /// The loop whose first turn has shown already that it is too long to unroll. The trace then begins
    /// again.
    pub(super) fn outgrown_loop(&self) -> Option<(usize, usize)> {
        self.first_turn.filter(|(most, _)| self.circuit.size() > *most).map(|(_, id)| id)
    }

    /// Unrolls a loop that may end at any turn, if it is sure to end soon.
    fn unroll_in_doubt(&mut self, turns: Turns) -> Flow<bool> {
        if self.long_loops.contains(&(turns.id(), self.site()))
            || self.looks_long(self.cell(turns.again).wire)
        {
            return Ok(false);
        }
        let unrolled =
            self.try_unrolling(turns, UNROLLED_IN_DOUBT.0, |again| again == Wire::FALSE)?;
        self.long_loops.extend((!unrolled).then_some((turns.id(), self.site())));
        Ok(unrolled)
    }

    /// Where the running function was called from, as near as tells its loops' lengths apart.
    pub(super) fn site(&self) -> usize {
        self.calls
            .iter()
            .fold(0, |site, (function, to)| FxBuildHasher.hash_one((site, function, to)) as usize)
    }

    /// Whether the condition is a comparison that could hold for many turns of a counter.
    fn looks_long(&self, again: Wire) -> bool {
        matches!(self.circuit.operation(again), Some((Op::Arith(Arith::Less | Arith::AtMost), &[low, high]))
            if self.circuit.range(high).high.saturating_sub(self.circuit.range(low).low) > UNROLLED_IN_DOUBT.0.into())
    }

    /// Traces up to `most` turns, and keeps them only if the condition then passes `good`.
    fn try_unrolling(&mut self, turns: Turns, most: u32, good: fn(Wire) -> bool) -> Flow<bool> {
        let (mark, size) = (self.watch(), self.circuit.size());
        let draws = turns.body.iter().any(|step| matches!(step, Step::Pick { .. }));
        let nests = turns.counted && draws && self.circuit.may_deal();
        let (rounds, depth) = if nests { (1, most as usize) } else { (most as usize, 1) };
        let mut earlier = Vec::new();
        for taken in 0..rounds {
            let again = self.cell(turns.again).wire;
            let flow = self.at(taken, |machine| {
                machine.nest(turns, &earlier, depth, size + UNROLLED_IN_DOUBT.1)
            });
            earlier.push(again);
            if flow.is_err() || good(self.cell(turns.again).wire) {
                self.let_stand();
                return flow.map(|()| true);
            } else if self.circuit.size() - size > UNROLLED_IN_DOUBT.1 {
                break;
            }
        }
        self.abandon(mark);
        Ok(false)
    }

    /// Traces each turn inside the one before, so that a draw is plainly from what the last left.
    /// There is a turn only if the conditions of the `earlier` ones held.
    fn nest(&mut self, turns: Turns, earlier: &[Wire], depth: usize, most_nodes: usize) -> Flow {
        let turn = |machine: &mut Machine| {
            earlier.iter().for_each(|&held| machine.facts.learn(held, true, &mut machine.circuit));
            (turns.turn)(machine)?;
            match depth > 1 && machine.circuit.size() <= most_nodes {
                true => {
                    machine.at(depth, |machine| machine.nest(turns, &[], depth - 1, most_nodes))
                }
                false => Ok(()),
            }
        };
        self.only_if(self.cell(turns.again), &turn)
    }
}
