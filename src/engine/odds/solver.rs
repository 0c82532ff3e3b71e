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
const FORECASTS: (u64, u64) = (5_000_000, 4);
/// The work of further forecasts, for as long as they have too few trials to tell.
const CLOSER_LOOKS: [u64; 3] = [15_000_000, 45_000_000, 120_000_000];
/// The work after which a forecast also looks for plays that never end.
const RUNAWAY_WORK: u64 = 150_000_000;
/// How much less work another way of following pools must promise, to be worth starting again.
const WORTH_SWITCHING: f64 = 3.0;
/// How many times the work of a sweep its points may take by themselves, if its caches would have helped.
const MOST_LOST_ALONE: f64 = 4.0;
/// About the work of tracing the other ways, for each gate of the first.
const A_GATE: u64 = 5_000;

pub struct Solver<'a> {
    job: &'a Job<'a>,
    settings: &'a Settings<'a>,
    tracing: Tracing,
    first: Way<'a>,
    /// The ways that follow pools and hands differently, once they are wanted. They count from 1.
    others: OnceLock<Vec<Way<'a>>>,
    work: AtomicU64,
}

/// How the next batch is to be tried.
#[derive(Clone, Copy, PartialEq)]
struct Attempt {
    way: usize,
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
    way: Cell<usize>,
    /// Whether another way has been tried on this point.
    switched: Cell<bool>,
    /// The other way to try, unless the latest forecast showed nothing to gain by any.
    next_way: Cell<Option<usize>>,
    verdict: Cell<Option<Verdict>>,
}

#[derive(Clone, Copy)]
enum Verdict {
    Hopeless(Option<Span>),
    TryAnotherWay,
    TryAlone,
}

/// The engine in use, whose caches last from batch to batch.
enum Engines<'a> {
    Exact(Engine<'a, UBig>),
    Float(Engine<'a, f64>),
}

impl<'a> Solver<'a> {
    pub fn new(job: &'a Job, settings: &'a Settings, tracing: Tracing, trace: Trace<Net>) -> Self {
        let first = Way::new(job, settings, tracing, trace);
        Solver { job, settings, tracing, first, others: OnceLock::new(), work: AtomicU64::new(0) }
    }

    pub fn solve(&self) -> Result<Solution, Interrupt> {
        let mut whole = Part {
            points: 0..self.job.points(),
            budget: self.settings.budget,
            attempt: self.first_attempt(),
        };
        let Trace { choices, skips_checks, .. } = &self.first.trace;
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

    fn way(&self, number: usize) -> Option<&Way<'a>> {
        let make = |&pools: &Pools| {
            let tracing = Tracing { pools, ..self.tracing };
            Some(Way::new(
                self.job,
                self.settings,
                tracing,
                trace(self.job, tracing, &self.settings.cancel).ok()?,
            ))
        };
        let others = || self.first.trace.other_pools.iter().filter_map(make).collect();
        number.checked_sub(1).map_or(Some(&self.first), |n| self.others.get_or_init(others).get(n))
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
            let (attempt, way) = (part.attempt, self.way(part.attempt.way).unwrap_or(&self.first));
            let own = if attempt.exact { allowed / EXACT_SHARE } else { allowed };
            // What the points before have cost shows that as much again is no cause for alarm.
            let usual = if batch.len() > 1 { 4 * solution.work } else { 0 };
            watch.start(batch.end - 1, allowed, usual, attempt.way);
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
            let ended = engines.take().filter(|_| attempt.exact && !crowded);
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
                    // What hooks have given so far holds in floats too.
                    if let Some(Engines::Exact(Engine { run, .. })) = ended
                        && run.heap.effort > way.trace.world.heap.effort
                    {
                        engines = Some(Engines::Float(Engine::new(run)));
                    }
                }
                _ if batch.len() > 1 => size = 1,
                None if attempt.counting => {
                    uncounted = true;
                    let exact = self.settings.best.is_some() && !self.settings.float;
                    part.attempt = Attempt { counting: false, exact, ..attempt };
                }
                None | Some(Verdict::TryAnotherWay)
                    if let Some(way) = watch.next_way.get()
                        && !watch.switched.replace(true)
                        && let Some(other) = self.way(way) =>
                {
                    let counting = attempt.counting && other.counting.is_some();
                    part.attempt = Attempt { way, counting, ..attempt };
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
                        Some(Verdict::TryAlone) => None,
                        _ => place.or_else(|| way.forecast(batch.start, PART_WORK).place),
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
        if !self.is_sweep() {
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

    fn is_sweep(&self) -> bool {
        self.job.points() > 1 && self.tracing.keep == Keep::Answer
    }

    /// Whether a point promises far less work alone. A sweep's later points may gain from its caches, so
    /// all of them alone must not take much more than this one would in the sweep.
    fn is_better_alone(&self, point: usize, spent: u64, own: Forecast) -> bool {
        let worth = own.work / WORTH_SWITCHING.max(self.job.points() as f64 / MOST_LOST_ALONE);
        if !self.is_sweep() || self.tracing.care == Care::Deferring || worth < spent as f64 {
            return false;
        }
        let (world, locals) = self.job.start(point);
        let job = Job::new(self.job.program, self.job.function, &world, &locals);
        let tracing = Tracing { care: Care::Hopeful, ..self.tracing };
        trace(&job, tracing, &self.settings.cancel).is_ok_and(|trace| {
            let alone = Solver::new(&job, self.settings, tracing, trace);
            let mut forecasts = (0..).map_while(|n| Some(alone.way(n)?.forecast(0, spent / 6)));
            forecasts.any(|it| !it.is_open && it.work < worth)
        })
    }

    /// Hears of work on a batch, and now and then looks at whether it is worth going on.
    fn watch(&self, watch: &Watch, work: u64) -> Result<(), Interrupt> {
        (self.settings.progress)(self.work.fetch_add(work, Ordering::Relaxed) + work);
        watch.spent.set(watch.spent.get() + work);
        let (spent, point, way) = (watch.spent.get(), watch.point.get(), watch.way.get());
        if spent < watch.next_forecast.get() {
            return Ok(());
        }
        watch.next_forecast.set(spent * FORECASTS.1);
        // The first forecast is only for choosing a way.
        let is_first = spent < FORECASTS.0 * FORECASTS.1;
        if is_first && self.first.trace.other_pools.is_empty() && !self.is_sweep() {
            return Ok(());
        }
        // Plays follow the default strategies, which need not end for best play to.
        if spent > RUNAWAY_WORK && self.settings.best.is_none() {
            probe::look_for_runaways(self.job, spent)?;
        }
        let forecast = |way| self.way(way).map(|it| it.forecast(point, spent / 6));
        let mut own = forecast(way).unwrap_or_default();
        // Tracing the other ways takes a while, and a first forecast may show that the end is near. A
        // forecast of far less than has been spent already is no ground for starting again.
        let least = if is_first { spent } else { spent / 6 };
        let nearly_done =
            own.work < least.max(A_GATE * self.first.trace.code.gates.len() as u64) as f64;
        let others =
            (0..).filter(|&n| n != way).take_while(|_| !watch.switched.get() && !nearly_done);
        let others = others.map_while(|n| Some((n, forecast(n)?)));
        let other = others.min_by(|a, b| a.1.work.total_cmp(&b.1.work));
        // Once a third of the work is done, finding out costs less than a wrong forecast would.
        let is_hopeless =
            |own: Forecast| own.is_hopeless(watch.allowed.get()) && own.work > 3.0 * spent as f64;
        let hopeless = is_hopeless(own);
        let promises = |gain: f64| {
            other.is_some_and(|(_, other)| {
                !other.is_hopeless(watch.allowed.get())
                    && (hopeless || other.work * gain < own.work)
            })
        };
        if let Some((other, _)) = other {
            watch.next_way.set(promises(1.1).then_some(other));
        }
        if !nearly_done && self.is_better_alone(point, spent, own) {
            watch.verdict.set(Some(Verdict::TryAlone));
            return Err(Interrupt::TooBig);
        }
        // A forecast that is open is far too low.
        let is_surer = own.is_open && other.is_some_and(|(_, other)| !other.is_open);
        let better = promises(if is_surer { 1.0 } else { WORTH_SWITCHING });
        for work in CLOSER_LOOKS.into_iter().filter(|&work| !better && work > 2 * spent) {
            if own.is_open && !is_hopeless(own) {
                own = self.way(way).map_or(own, |way| way.forecast(point, work));
            }
        }
        watch.verdict.set(match better {
            true => Some(Verdict::TryAnotherWay),
            false => is_hopeless(own).then_some(Verdict::Hopeless(own.place)),
        });
        watch.verdict.get().map_or(Ok(()), |_| Err(Interrupt::TooBig))
    }

    fn first_attempt(&self) -> Attempt {
        let counting =
            self.first.counting.is_some() && (self.settings.float || self.settings.best.is_some());
        Attempt { way: 0, exact: !self.settings.float && !counting, counting }
    }
}

impl Watch {
    fn start(&self, point: usize, allowed: u64, usual: u64, way: usize) {
        self.point.set(point);
        self.allowed.set(allowed);
        self.spent.set(0);
        self.next_way.set(Some(usize::from(way == 0)));
        self.next_forecast.set(FORECASTS.0.max(usual));
        self.way.set(way);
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
    /// The most rows that a stage gave, and the memory that rows and lists fill.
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
    (engine.peak, engine.peak_bytes) = (0, 0);
    let odds = way.solve(engine, batch, attempt.counting);
    solution.reached.append(&mut engine.run.reached);
    Tried {
        odds,
        spent: allowed - engine.run.budget.left(),
        peak: engine.peak,
        packed: engine.run.heap.bytes() + engine.peak_bytes,
    }
}
