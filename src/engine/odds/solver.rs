//! Solving each point of a job, or giving up on it, within one budget.
//!
//! Points go in batches that share one engine's caches. Where much work is left, the rest are cut
//! into parts for threads. Every such decision rests on counted work, and none on how many threads
//! there are.

use std::cell::Cell;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use dashu_int::UBig;
use rayon::prelude::*;

use super::engine::{Engine, MAX_STATE_BYTES};
use super::forecast::Forecast;
use super::mass::Mass;
use super::way::Way;
use super::{Odds, Settings, Solution, TooBig, probe};
use crate::core::diagnostic::Span;
use crate::engine::circuit::{Interrupt, Net, Watcher};
use crate::engine::machine::{Care, Job, Keep, Pools, STACK_BYTES, Trace, Tracing, trace};

/// The share of a point's allowance that fractions may take before floats are tried.
const EXACT_SHARE: u64 = 4;
/// The least work that is worth a part of its own, and the most parts.
const PART_WORK: u64 = 15_000_000;
const MOST_PARTS: u64 = 16;
/// About how many rows the points that are solved together should fill.
const BATCH_ROWS: usize = 50_000;
/// So many rows fill the memory, whatever their weights.
const CROWDED_ROWS: usize = 500_000;
/// The work after which a batch is first forecast, and how much more it takes to be again.
const FORECASTS: (u64, u64) = (15_000_000, 8);
/// The work of a second forecast, where the first had too few trials to tell.
const CLOSER_LOOK: u64 = 120_000_000;
/// The work after which a forecast also looks for plays that never end.
const RUNAWAY_WORK: u64 = 150_000_000;
/// How much less work the other way of following pools must promise, to be worth starting again.
const WORTH_SWITCHING: f64 = 3.0;

pub struct Solver<'a> {
    job: &'a Job<'a>,
    settings: &'a Settings<'a>,
    tracing: Tracing,
    apart: Way<'a>,
    /// The way with pools followed face by face or sorted, once it is wanted, if it differs.
    together: OnceLock<Option<Way<'a>>>,
    work: AtomicU64,
}

/// How the next batch is to be tried.
#[derive(Clone, Copy, PartialEq)]
struct Attempt {
    together: bool,
    exact: bool,
    counting: bool,
}

/// Some points that are solved in order, with one budget between them.
struct Part {
    points: Range<usize>,
    budget: u64,
    attempt: Attempt,
}

/// Follows the work on one batch.
#[derive(Default)]
struct Watch {
    point: Cell<usize>,
    allowed: Cell<u64>,
    spent: Cell<u64>,
    next_forecast: Cell<u64>,
    together: Cell<bool>,
    /// Whether the other way has been tried on this point.
    switched: Cell<bool>,
    /// Whether the latest forecast showed nothing to gain by trying it.
    other_is_no_better: Cell<bool>,
    verdict: Cell<Option<Verdict>>,
}

#[derive(Clone, Copy)]
enum Verdict {
    Hopeless(Option<Span>),
    TryTheOtherWay,
}

/// The engine in use, whose caches last from batch to batch.
enum Engines<'a> {
    Exact(Engine<'a, UBig>),
    Float(Engine<'a, f64>),
}

impl<'a> Solver<'a> {
    pub fn new(job: &'a Job, settings: &'a Settings, tracing: Tracing, trace: Trace<Net>) -> Self {
        let apart = Way::new(job, settings, tracing, trace);
        Solver { job, settings, tracing, apart, together: OnceLock::new(), work: AtomicU64::new(0) }
    }

    pub fn solve(&self) -> Result<Solution, Interrupt> {
        let mut whole = Part {
            points: 0..self.job.points(),
            budget: self.settings.budget,
            attempt: self.first_attempt(),
        };
        let Trace { choices, skips_checks, .. } = &self.apart.trace;
        let mut solution = Solution {
            choices: choices.clone(),
            skips_checks: *skips_checks,
            ..Solution::default()
        };
        let count = self.part(&mut whole, &mut solution, true)?;
        let share = whole.points.len().div_ceil(count).max(1);
        let solve = |start: usize| {
            let points = start..whole.points.end.min(start + share);
            let (mut part, mut own) = (
                Part { points, budget: whole.budget / count as u64, ..whole },
                Solution::default(),
            );
            stacker::grow(STACK_BYTES, || self.part(&mut part, &mut own, false)).map(|_| own)
        };
        if !whole.points.is_empty() {
            let parts: Vec<_> =
                whole.points.clone().into_par_iter().step_by(share).map(solve).collect();
            for part in parts {
                let Solution { points, reached, work, skips_checks, .. } = part?;
                solution.skips_checks |= skips_checks;
                solution.points.extend(points);
                solution.reached.extend(reached);
                solution.work += work;
            }
        }
        Ok(solution)
    }

    fn way(&self, together: bool) -> Option<&Way<'a>> {
        if !together {
            return Some(&self.apart);
        }
        let make = || {
            let differs = self.apart.trace.has_pools
                && self.tracing.pools == Pools::Apart
                && self.tracing.care != Care::Full;
            let pools = if self.apart.trace.rerolls { Pools::Sorted } else { Pools::Together };
            let tracing = Tracing { pools, ..self.tracing };
            let trace = differs.then(|| trace(self.job, tracing))?.ok()?;
            Some(Way::new(self.job, self.settings, tracing, trace))
        };
        self.together.get_or_init(make).as_ref()
    }

    /// Solves a part's points. If it `may_split`, it may leave some, and gives how many parts those
    /// are worth.
    fn part(
        &self,
        part: &mut Part,
        solution: &mut Solution,
        may_split: bool,
    ) -> Result<usize, Interrupt> {
        let (watch, least) = (Watch::default(), self.settings.budget / self.job.points() as u64);
        let watcher = |work| self.watch(&watch, work);
        // Whether keeping a counter out of the states has been found not to work.
        let mut uncounted = false;
        let (mut engines, mut size, mut batches) = (None, 1, 0);
        while !part.points.is_empty() {
            let batch = part.points.start..part.points.end.min(part.points.start + size);
            let last = batch.end == part.points.end;
            let allowed =
                (if last { part.budget } else { part.budget / 2 }).max(least * batch.len() as u64);
            let (attempt, way) =
                (part.attempt, self.way(part.attempt.together).unwrap_or(&self.apart));
            let own = if attempt.exact { allowed / EXACT_SHARE } else { allowed };
            // What the points before have cost shows that as much again is no cause for alarm.
            let usual = if batch.len() > 1 { 4 * solution.work } else { 0 };
            watch.start(batch.end - 1, allowed, usual, attempt.together);
            let Tried { odds: tried, spent, peak, packed } =
                match engines.get_or_insert_with(|| Engines::new(way, attempt, &watcher)) {
                    Engines::Exact(engine) => {
                        try_batch(way, engine, batch.clone(), own, attempt, solution)
                    }
                    Engines::Float(engine) => {
                        try_batch(way, engine, batch.clone(), own, attempt, solution)
                    }
                };
            (part.budget, solution.work) =
                (part.budget.saturating_sub(spent), solution.work + spent);
            let crowded = (peak > CROWDED_ROWS || packed > MAX_STATE_BYTES / 2)
                && spent < own / 2
                && matches!(tried, Err(Interrupt::TooBig));
            let place = match tried {
                Ok(odds) => {
                    solution.points.extend(odds.into_iter().map(Ok));
                    (part.points.start, batches) = (batch.end, batches + 1);
                    watch.switched.set(false);
                    let alone = self.settings.best.is_some() || attempt.counting;
                    size = if alone {
                        1
                    } else {
                        (size * BATCH_ROWS / peak.max(1)).clamp(1, 4 * size)
                    };
                    // A new engine has to fill its caches again, which must be little beside the rest.
                    let each = spent / batch.len() as u64;
                    let refilling = solution.work.saturating_sub(each * batch.end as u64);
                    let parts = (each * part.points.len() as u64 / (PART_WORK + 4 * refilling))
                        .min(MOST_PARTS);
                    if may_split
                        && parts > 1
                        && part.points.len() > 1
                        && (batches > 3 || each > 8 * PART_WORK)
                    {
                        return Ok(part.points.len().min(parts as usize));
                    }
                    continue;
                }
                Err(Interrupt::TooManyRolls(span)) => Some(span),
                Err(Interrupt::TooBig | Interrupt::Inexact) => None,
                Err(other) => return Err(other),
            };
            engines = None;
            match watch.verdict.take() {
                _ if self.settings.cancel.load(Ordering::Relaxed) => {
                    solution
                        .points
                        .extend(part.points.by_ref().map(|_| Err(TooBig { place: None })));
                }
                // Floats are no help where the states themselves filled the memory.
                None if attempt.exact && (!crowded || way.counting.is_some()) => {
                    let counting = way.counting.is_some() && !uncounted;
                    (part.attempt, size) = (Attempt { exact: false, counting, ..attempt }, 1);
                }
                _ if batch.len() > 1 => size = 1,
                None if attempt.counting => {
                    uncounted = true;
                    let exact = self.settings.best.is_some() && !self.settings.float;
                    part.attempt = Attempt { counting: false, exact, ..attempt };
                }
                None | Some(Verdict::TryTheOtherWay)
                    if !watch.other_is_no_better.get()
                        && !watch.switched.replace(true)
                        && let Some(other) = self.way(!attempt.together) =>
                {
                    let counting = attempt.counting && other.counting.is_some();
                    part.attempt = Attempt { together: !attempt.together, counting, ..attempt };
                }
                // Checks are solved at every point or at none, and no one asks where they were too many.
                _ if self.tracing.keep == Keep::Checks => {
                    solution
                        .points
                        .extend(part.points.by_ref().map(|_| Err(TooBig { place: None })));
                }
                verdict => {
                    let place = match verdict {
                        Some(Verdict::Hopeless(place)) => place,
                        _ => place.or_else(|| way.forecast(batch.start, FORECASTS.0).place),
                    };
                    // Going on past refusals may be all that made it too big.
                    if self.tracing.care == Care::Deferring {
                        return Err(Interrupt::TooBig);
                    }
                    let left = part.budget.max(least);
                    let alone = self.alone(batch.start, if last { left } else { left / 2 })?;
                    solution
                        .points
                        .push(alone.points.into_iter().next().unwrap_or(Err(TooBig { place })));
                    (part.budget, solution.work) =
                        (part.budget.saturating_sub(alone.work), solution.work + alone.work);
                    solution.skips_checks |= alone.skips_checks;
                    watch.switched.set(false);
                    (part.points.start, part.attempt) = (batch.end, self.first_attempt());
                }
            }
        }
        Ok(1)
    }

    /// Tries one point of a sweep as a question of its own. A trace that must suit every point can
    /// take far more than one that knows its values.
    fn alone(&self, point: usize, budget: u64) -> Result<Solution, Interrupt> {
        if self.job.points() == 1 || self.tracing.keep != Keep::Answer {
            return Ok(Solution::default());
        }
        let ((world, locals), before) = (self.job.start(point), self.work.load(Ordering::Relaxed));
        let job = Job::new(self.job.program, self.job.function, &world, &locals);
        let progress = |work| (self.settings.progress)(before + work);
        let settings = Settings { budget, progress: &progress, ..self.settings.clone() };
        let solution = super::attempt(&job, &settings, Keep::Answer);
        let solution = solution.map_err(|error| Interrupt::Error(Box::new(error)))?;
        self.work.fetch_add(solution.work, Ordering::Relaxed);
        Ok(solution)
    }

    /// Hears of work on a batch, and now and then looks at whether it is worth going on.
    fn watch(&self, watch: &Watch, work: u64) -> Result<(), Interrupt> {
        (self.settings.progress)(self.work.fetch_add(work, Ordering::Relaxed) + work);
        watch.spent.set(watch.spent.get() + work);
        let (spent, point, together) = (watch.spent.get(), watch.point.get(), watch.together.get());
        if spent < watch.next_forecast.get() {
            return Ok(());
        }
        watch.next_forecast.set(spent * FORECASTS.1);
        // Plays follow the default strategies, which need not end for best play to.
        if spent > RUNAWAY_WORK && self.settings.best.is_none() {
            probe::look_for_runaways(self.job, spent)?;
        }
        let forecast = |together| self.way(together).map(|way| way.forecast(point, spent / 4));
        let mut own = forecast(together).unwrap_or_default();
        // Tracing the other way takes a while, and a first forecast may show that the end is near.
        // Not so with rerolls, whose many rare states the trials miss.
        let nearly_done = spent < FORECASTS.0 * FORECASTS.1
            && own.work < spent as f64
            && !self.apart.trace.rerolls;
        let other = (!watch.switched.get() && !nearly_done).then(|| forecast(!together)).flatten();
        // Once a third of the work is done, finding out costs less than a wrong forecast would.
        let is_hopeless =
            |own: Forecast| own.is_hopeless(watch.allowed.get()) && own.work > 3.0 * spent as f64;
        let hopeless = is_hopeless(own);
        let promises = |gain: f64| {
            other.is_some_and(|other| {
                !other.is_hopeless(watch.allowed.get())
                    && (hopeless || other.work * gain < own.work)
            })
        };
        watch.other_is_no_better.set(other.is_some() && !promises(1.1));
        let better = promises(WORTH_SWITCHING);
        if own.is_open && !better && !hopeless {
            own = self.way(together).map_or(own, |way| way.forecast(point, spent.max(CLOSER_LOOK)));
        }
        watch.verdict.set(match better {
            true => Some(Verdict::TryTheOtherWay),
            false => is_hopeless(own).then_some(Verdict::Hopeless(own.place)),
        });
        watch.verdict.get().map_or(Ok(()), |_| Err(Interrupt::TooBig))
    }

    fn first_attempt(&self) -> Attempt {
        let counting =
            self.apart.counting.is_some() && (self.settings.float || self.settings.best.is_some());
        Attempt { together: false, exact: !self.settings.float && !counting, counting }
    }
}

impl Watch {
    fn start(&self, point: usize, allowed: u64, usual: u64, together: bool) {
        self.point.set(point);
        self.allowed.set(allowed);
        self.spent.set(0);
        self.other_is_no_better.set(false);
        self.next_forecast.set(FORECASTS.0.max(usual));
        self.together.set(together);
    }
}

impl<'a> Engines<'a> {
    fn new(way: &Way, attempt: Attempt, watcher: Watcher<'a>) -> Self {
        let mut run = way.run(0);
        run.watcher = Some(watcher);
        if attempt.exact {
            Engines::Exact(Engine::new(run))
        } else {
            Engines::Float(Engine::new(run))
        }
    }
}

/// What came of trying a batch.
struct Tried {
    odds: Result<Vec<Odds>, Interrupt>,
    spent: u64,
    /// The most rows that a stage gave, and the memory that lists fill.
    peak: usize,
    packed: usize,
}

fn try_batch<W: Mass>(
    way: &Way,
    engine: &mut Engine<W>,
    batch: Range<usize>,
    allowed: u64,
    attempt: Attempt,
    solution: &mut Solution,
) -> Tried {
    engine.run.allow(allowed);
    engine.peak = 0;
    let odds = way.solve(engine, batch, attempt.counting);
    solution.reached.append(&mut engine.run.reached);
    Tried {
        odds,
        spent: allowed - engine.run.budget.left(),
        peak: engine.peak,
        packed: engine.run.heap.bytes(),
    }
}
