//! The function that passes time for a family of clocks.
//!
//! At each tick of the family's base, every duration grows older, those that have run out end, and
//! then the clocks that tick run their reactions. The phase is the position within the least common
//! multiple of the family's clocks, so equal situations are equal states.
//!
//! Each turn of the loop is one such tick, but it first leaps over those at which nothing can
//! happen. A clock is *idle* once it has ticked with no effect, for as long as nothing else
//! happens, since its guards would only give the same answers again, unless they read the time itself. So the next stop is the next
//! tick of a clock that isn't idle, or the end of a duration that something looks at. No guard is
//! read sooner than single ticks would read it, and so a leap meets only the errors that they would.

use super::clocks::cycle;
use super::*;
use crate::core::ir::GLOBALS;
use crate::lang::compile::definitions::Tick;
use crate::lang::compile::reads::{reads, reads_time_left};

const NEVER: Arg = Arg::Word(i64::MAX);

/// A slot that counts down: a timer, or a sheet's traits.
struct Countdown<'a> {
    kind: u32,
    name: &'a str,
    member: &'a Member,
    slot: u32,
    is_timer: bool,
}

/// What happens at each tick of the clocks of one size.
struct Period<'a> {
    size: i64,
    ticks: Vec<&'a Tick<'a>>,
    idle: Reg,
}

struct Family<'a> {
    base: Word,
    /// Finest first.
    periods: Vec<Period<'a>>,
    countdowns: Vec<Countdown<'a>>,
    /// Whether anything has happened at this turn's tick.
    stirred: Reg,
}

/// A function of the number of ticks of `base` to pass.
pub fn advance<'a>(cx: &mut Lowerer<'a>, defs: &'a Definitions, base: Word) -> Typed {
    let (left, phase_slot) = (cx.code.param(), cx.scope.clocks[base as usize].phase);
    let clocks = 0..cx.scope.clocks.len();
    let size_of =
        |clock| cx.names.clock_size(clock, cx.code.span).filter(|it| it.1 == base).map(|it| it.0);
    let sizes: Vec<Option<i64>> = clocks.map(size_of).collect();
    let Some(cycle) = cycle(cx, sizes.iter().flatten().copied()).map(Arg::Word) else {
        return Typed::UNIT;
    };
    let family = Family::new(cx, defs, base, &sizes);

    let any = cx.code.arith(Arith::Less, ZERO, left);
    let again = cx.code.variable(any);
    let (body, ()) = cx.block(|cx| {
        let mut phase = phase_slot.map_or(ZERO, |slot| cx.code.load(&Typed::GLOBALS, slot));
        let step = cx.code.variable(ONE);
        cx.code.set(family.stirred, ZERO);
        let several = cx.code.arith(Arith::Less, ONE, left);
        cx.when(several, |cx| {
            let leap = family.leap(cx, phase, left.into());
            cx.code.set(step, leap);
        });
        cx.code.update(left, Arith::Subtract, step);
        let more = cx.code.arith(Arith::Less, ZERO, left);
        cx.code.set(again, more);
        if let Some(slot) = phase_slot {
            let turn = cx.code.arith(Arith::Remainder, step, cycle);
            let later = cx.code.arith(Arith::Add, phase, turn);
            phase = cx.code.arith(Arith::Remainder, later, cycle);
            cx.code.store(&Typed::GLOBALS, slot, phase);
        }
        family.age(cx, step.into());
        family.periods.iter().for_each(|period| period.tick(cx, phase, family.stirred));
        cx.when(more, |cx| {
            for period in &family.periods {
                cx.code.set_if(family.stirred.into(), period.idle, ZERO);
            }
        });
    });
    cx.code.repeat(again, None, body);
    Typed::UNIT
}

impl Period<'_> {
    /// How many ticks of the base have passed since the last of these.
    fn since(&self, code: &mut Code, phase: Arg) -> Arg {
        if self.size == 1 {
            ZERO
        } else {
            code.arith(Arith::Remainder, phase, Arg::Word(self.size))
        }
    }

    /// Runs the reactions and refreshes if they are due, and sets `stirred` if any has an effect.
    fn tick(&self, cx: &mut Lowerer, phase: Arg, stirred: Reg) {
        let since = self.since(&mut cx.code, phase);
        let due = cx.code.not(since);
        cx.when(due, |cx| {
            cx.code.set(self.idle, ONE);
            for tick in &self.ticks {
                cx.sheets(tick.kind, |cx, sheet| {
                    let acted = run(cx, tick, &sheet);
                    cx.code.update(stirred, Arith::Or, acted);
                });
            }
        });
    }

    /// The functions that decide whether a tick has an effect: guards, and what a refresh writes.
    fn deciders(&self, scope: &Scope) -> Vec<FunctionId> {
        let of = |tick: &&Tick| match scope.signature(tick.item).map(|it| it.detail) {
            Some(Detail::Guarded(guard)) => [Some(guard), None, None],
            Some(Detail::Bounded(moving)) => [Some(tick.item), moving.low, moving.high],
            _ => [None; 3],
        };
        self.ticks.iter().flat_map(of).flatten().collect()
    }
}

/// Does what a tick does to one sheet, and gives whether that had any effect.
fn run(cx: &mut Lowerer, tick: &Tick, sheet: &Typed) -> Arg {
    if let Some(Signature { detail: Detail::Guarded(guard), .. }) =
        cx.names.need(tick.item, cx.code.span)
    {
        let holds = cx.invoke(*guard, vec![sheet.arg], cx.code.span);
        cx.when(holds, |cx| {
            cx.invoke(tick.item, vec![sheet.arg], cx.code.span);
        });
        return holds;
    }
    let refreshed = tick.refreshes.and_then(|it| Some((it, cx.scope.member(tick.kind, &it.text)?)));
    let Some((name, member)) = refreshed else { return ZERO };
    let old = cx.underneath(|cx| cx.read_member(sheet, member, name.span));
    let default = Typed::int(cx.invoke(tick.item, vec![sheet.arg], cx.code.span));
    let new = cx.write_member(sheet, &name.text, member, default, name.span);
    cx.code.arith(Arith::Unequal, old.arg, new)
}

impl<'a> Family<'a> {
    /// `sizes` has the size of each clock that belongs to the family.
    fn new(cx: &mut Lowerer<'a>, defs: &'a Definitions, base: Word, sizes: &[Option<i64>]) -> Self {
        let mut ticks: Vec<_> =
            defs.ticks.iter().filter_map(|it| Some((sizes[it.clock]?, it))).collect();
        ticks.sort_by_key(|(size, _)| *size);
        let periods = ticks.chunk_by(|a, b| a.0 == b.0).map(|same| Period {
            size: same[0].0,
            ticks: same.iter().map(|(_, tick)| *tick).collect(),
            idle: cx.code.variable(ZERO),
        });
        let (periods, mut countdowns) = (periods.collect(), Vec::new());
        for kind in cx.scope.kinds_in(Kinds::MAX) {
            for (slot, field) in (0..).zip(&cx.program.kinds[kind as usize].fields) {
                if let (Role::Timer | Role::Traits, Some(member)) =
                    (field.role, cx.scope.member(kind, &field.name))
                {
                    let is_timer = field.role == Role::Timer;
                    countdowns.push(Countdown { kind, name: &field.name, member, slot, is_timer });
                }
            }
        }
        Family { base, periods, countdowns, stirred: cx.code.reg() }
    }

    /// Whether the end of any duration can set off a reaction.
    fn is_watched(&self) -> bool {
        self.countdowns.iter().any(|it| it.member.changed.is_some())
    }

    /// How many ticks away the next stop is, of those that are `left`.
    fn leap(&self, cx: &mut Lowerer, phase: Arg, left: Arg) -> Arg {
        let (scope, program) = (cx.scope, cx.program);
        let deciders: Vec<_> = self.periods.iter().map(|it| it.deciders(scope)).collect();
        let read_by = |all: &[FunctionId]| {
            reads(scope, program, all.iter().map(|it| &program.functions[it.0 as usize]).collect())
        };
        let (read, watched) = (read_by(&deciders.concat()), self.is_watched());
        let seen = |it: &&Countdown| watched || read.contains(&(it.kind, it.slot));
        let [timers, traits] = [true, false].map(|timers| {
            self.soonest(cx, self.countdowns.iter().filter(seen).filter(|it| it.is_timer == timers))
        });
        let end = cx.code.arith(Arith::Min, timers, traits);
        let mut leap = cx.code.arith(Arith::Min, left, end);
        let clock = scope.clocks[self.base as usize].phase;
        for (period, deciders) in self.periods.iter().zip(deciders) {
            // It is not idle if it reads where a clock stands, or the age of a trait that ages.
            let idle = if clock.is_some_and(|slot| read_by(&deciders).contains(&(GLOBALS, slot))) {
                ZERO
            } else if reads_time_left(program, deciders) {
                let ageless = cx.code.arith(Arith::Equal, traits, NEVER);
                cx.code.arith(Arith::And, period.idle, ageless)
            } else {
                period.idle.into()
            };
            let since = period.since(&mut cx.code, phase);
            let until = cx.code.arith(Arith::Subtract, Arg::Word(period.size), since);
            let stop = cx.code.select(idle, NEVER, until);
            leap = cx.code.arith(Arith::Min, leap, stop);
        }
        let ends = cx.code.arith(Arith::AtMost, end, leap);
        cx.code.set(self.stirred, ends);
        cx.code.arith(Arith::Max, ONE, leap)
    }

    /// How many ticks are left of the shortest duration in these slots.
    fn soonest<'c>(&self, cx: &mut Lowerer, slots: impl Iterator<Item = &'c Countdown<'c>>) -> Arg {
        let soonest = cx.code.variable(NEVER);
        for countdown in slots {
            cx.sheets(countdown.kind, |cx, sheet| {
                self.durations(cx, countdown, &sheet, |cx, runs, left| {
                    // However long it is, it must not pass for no duration at all.
                    let left = cx.code.arith(Arith::Min, left, Arg::Word(i64::MAX - 1));
                    let end = cx.code.select(runs, left, NEVER);
                    cx.code.update(soonest, Arith::Min, end);
                });
            });
        }
        soonest.into()
    }

    /// Takes `step` ticks off every duration, and ends those that run out. If that can set off
    /// reactions, all grow older before any ends, so that what a reaction starts keeps its length.
    fn age(&self, cx: &mut Lowerer, step: Arg) {
        let passes: &[_] =
            if self.is_watched() { &[(step, false), (ZERO, true)] } else { &[(step, true)] };
        for &(step, ends) in passes {
            for countdown in &self.countdowns {
                cx.sheets(countdown.kind, |cx, sheet| {
                    self.shorten(cx, countdown, &sheet, step, ends)
                });
            }
        }
    }

    /// Whether a `Duration?` runs on this family's time, and its count.
    fn remaining(&self, cx: &mut Lowerer, duration: Arg) -> (Arg, Arg) {
        let clock = cx.code.part(duration, 1);
        let tests =
            [cx.code.is_some(duration), cx.code.arith(Arith::Equal, clock, Arg::Word(self.base))];
        (cx.code.combine(Arith::And, tests), cx.code.part(duration, 0))
    }

    /// Runs `visit` with what `remaining` says of each duration in a slot.
    fn durations(
        &self,
        cx: &mut Lowerer,
        of: &Countdown,
        sheet: &Typed,
        visit: impl FnOnce(&mut Lowerer, Arg, Arg),
    ) {
        let stored = cx.code.load(sheet, of.slot);
        let look = |cx: &mut Lowerer, duration| {
            let (runs, left) = self.remaining(cx, duration);
            visit(cx, runs, left);
        };
        if of.is_timer {
            return look(cx, stored);
        }
        cx.items(stored, |cx, item, _| {
            let duration = cx.code.part(item, TRAIT_LASTS);
            look(cx, duration);
        });
    }

    /// Takes `step` ticks off the durations in a slot. Those that have run out go, if it `ends` them.
    fn shorten(&self, cx: &mut Lowerer, of: &Countdown, sheet: &Typed, step: Arg, ends: bool) {
        let any = cx.code.variable(ZERO);
        self.durations(cx, of, sheet, |cx, runs, _| cx.code.update(any, Arith::Or, runs));
        let shorter = |cx: &mut Lowerer, left| {
            let left = cx.code.arith(Arith::Subtract, left, step);
            (cx.code.build(Build::Record, &[left, Arg::Word(self.base)]), left)
        };
        cx.when(any, |cx| {
            let stored = cx.code.load(sheet, of.slot);
            let aged = if of.is_timer {
                let left = cx.code.part(stored, 0);
                shorter(cx, left).0
            } else {
                cx.gather(|cx, chain| {
                    cx.items(stored, |cx, item, _| {
                        let duration = cx.code.part(item, TRAIT_LASTS);
                        let (runs, left) = self.remaining(cx, duration);
                        let (duration, left) = shorter(cx, left);
                        let place = Arg::Word(TRAIT_LASTS as Word);
                        let aged = cx.code.build(Build::WithItem, &[item, place, duration]);
                        let goes_on =
                            if ends { cx.code.arith(Arith::Less, ZERO, left) } else { ONE };
                        let (item, stays) =
                            (cx.code.select(runs, aged, item), cx.code.select(runs, goes_on, ONE));
                        cx.when(stays, |cx| cx.code.link(chain, item));
                    });
                })
            };
            if ends {
                let aged = Typed::new(aged, cx.names.result_of(of.member.entry.item, cx.code.span));
                cx.write_member(sheet, of.name, of.member, aged, cx.code.span);
            } else {
                cx.code.store(sheet, of.slot, aged);
            }
        });
    }
}
