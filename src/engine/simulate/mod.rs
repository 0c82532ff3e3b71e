//! Sampled odds.
//!
//! A simulation goes in rounds, each of which adds trials to every point that needs more. A
//! trial's dice depend only on the seed and its number, and a round's size only on what the rounds
//! before it counted. So the answer doesn't depend on the threads, and every point has the same
//! dice, which makes the differences between points far steadier than the points themselves.

mod compiled;
mod sample;
mod sampler;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

pub use sample::{Sample, Z, reach, wilson};

use crate::core::diagnostic::{Diagnostic, Kind};
use crate::engine::circuit::{Interrupt, Procedure};
use crate::engine::machine::{Care, Job, STACK_BYTES, Tracing, trace};
use compiled::{Compiled, Worker};
use sampler::Sampler;

/// The most work in one round at one point, and the least that is worth giving to a thread.
const ROUND_WORK: u64 = 60_000_000;
const BLOCK_WORK: u64 = 500_000;
/// The most blocks that a round is shared out in.
const MOST_BLOCKS: u64 = 128;
/// The most parts that all the different answers of a simulation may have.
const MOST_PARTS: usize = 10_000_000;
/// How many times as many trials a point may have after a round as before it.
const GROWTH: u64 = 4;
/// The work after which a point is left, if no trial of it has met the `given`.
const HOPELESS_WORK: u64 = 3_000_000_000;

#[derive(Clone)]
pub struct Settings {
    /// The trials at each point. With a `precision` or a `budget`, the most that are run.
    pub trials: u64,
    /// Stops a point once every 95% interval is within this much of its estimate.
    pub precision: Option<f64>,
    /// The fewest trials that `precision` may stop a point at.
    pub fewest: u64,
    /// Stops a point once it has had its share of this much work, in units of about a nanosecond.
    pub budget: Option<u64>,
    pub seed: u64,
    /// How many levels of lists and records are taken apart, to count each part by itself.
    pub depth: usize,
    /// If not one for each core.
    pub threads: Option<usize>,
    /// Plays each trial, and generates no code. For tests.
    pub unoptimised: bool,
    /// Once set, the trials so far are the answer.
    pub cancel: Arc<AtomicBool>,
}

pub struct Simulation<'a> {
    job: &'a Job<'a>,
    settings: Settings,
    tracing: Tracing,
    sampler: Sampler,
    /// The worker that runs the first block of each round. What it has remembered is the same on
    /// any number of threads, so its work alone is counted.
    pacer: Option<Worker>,
    idle: Mutex<Vec<Option<Worker>>>,
    pool: Option<rayon::ThreadPool>,
    /// Those of all the points' answers.
    parts: usize,
    /// The trials so far at each of the job's points.
    pub points: Vec<Sample>,
    /// The choices that the rules can come to.
    pub choices: BTreeSet<Arc<str>>,
    /// Whether trials leave out something that may be an error.
    pub skips_checks: bool,
}

impl<'a> Simulation<'a> {
    /// A simulation with no trials yet.
    pub fn new(job: &'a Job<'a>, settings: Settings) -> Self {
        let mut simulation = Simulation {
            job,
            tracing: Tracing::new(false),
            sampler: Sampler::Played(settings.cancel.clone()),
            settings,
            pacer: None,
            idle: Mutex::default(),
            pool: None,
            parts: 0,
            points: vec![Sample::default(); job.points()],
            choices: BTreeSet::new(),
            skips_checks: false,
        };
        simulation.prepare(true);
        simulation
    }

    /// Traces the job afresh. Rules that are too large for that are played, as are all without `code`.
    fn prepare(&mut self, code: bool) {
        let (careful, cancel) = (self.tracing.care == Care::Full, &self.settings.cancel);
        let traced = trace::<Procedure>(self.job, self.tracing, cancel).ok();
        self.choices.extend(traced.iter().flat_map(|trace| trace.choices.iter().cloned()));
        let traced = traced.filter(|_| code && !self.settings.unoptimised);
        self.skips_checks = traced.as_ref().is_some_and(|trace| trace.skips_checks);
        let compiled =
            traced.and_then(|trace| Compiled::new(trace, self.job, careful, cancel.clone()));
        self.sampler = compiled.map_or_else(|| Sampler::Played(cancel.clone()), Sampler::Compiled);
        (self.pacer, self.idle) = Default::default();
    }

    /// Runs a round at a point, if it needs one, and says whether it did. The budget is shared
    /// between this many points.
    pub fn round(&mut self, point: usize, sharing: usize) -> Result<bool, Diagnostic> {
        let trials = self.next_trials(&self.points[point], sharing as u64);
        if trials.is_empty() || self.settings.cancel.load(Ordering::Relaxed) {
            return Ok(false);
        }
        self.add_trials(point, trials).map(|()| true)
    }

    /// Runs the trials of these numbers at a point.
    pub fn add_trials(&mut self, point: usize, trials: Range<u64>) -> Result<(), Diagnostic> {
        let before = self.points[point].parts;
        while let Err(interrupt) = self.run(point, trials.clone()) {
            match (self.tracing.after(&interrupt), interrupt, &self.sampler) {
                (Some(tracing), _, Sampler::Compiled(_)) => {
                    self.tracing = tracing;
                    self.prepare(true);
                }
                (_, Interrupt::Error(error), _) => return Err(*error),
                (_, Interrupt::TooBig, _) => {
                    return Err(Diagnostic::new(
                        Kind::Limit,
                        "A trial built more lists and text than fit in memory",
                    ));
                }
                _ => self.prepare(false),
            }
        }
        self.parts += self.points[point].parts - before;
        if self.parts > MOST_PARTS {
            return Err(Diagnostic::new(
                Kind::Limit,
                "The trials gave more different answers than can be kept",
            )
            .help("ask for a part of the answer, such as its `sum` or its `count`"));
        }
        Ok(())
    }

    /// The trials of a point's next round.
    fn next_trials(&self, sample: &Sample, points: u64) -> Range<u64> {
        let (done, Settings { trials, precision, fewest, budget, .. }) =
            (sample.trials, &self.settings);
        if done == 0 {
            return 0..1;
        } else if sample.unmet == done && sample.work > HOPELESS_WORK {
            return 0..0;
        }
        let within = |work: u64| {
            (u128::from(work) * u128::from(done) / u128::from(sample.work.max(1))) as u64
        };
        let wanted = precision.map_or(*trials, |precision| match sample.error() / precision {
            ..=1.0 => done,
            excess => (done as f64 * excess * excess * 1.01) as u64 + 1,
        });
        let affordable = budget.map_or(*trials, |budget| within(budget / points));
        done..wanted
            .max(*fewest)
            .min(affordable)
            .min(*trials)
            .min(GROWTH * done)
            .min(done + within(ROUND_WORK).max(2))
    }

    fn run(&mut self, point: usize, trials: Range<u64>) -> Result<(), Interrupt> {
        let Simulation { job, settings, sampler, pacer, idle, pool, points, .. } = self;
        let (sample, count) = (&mut points[point], trials.end - trials.start);
        let work = u128::from(sample.work) * u128::from(count) / u128::from(sample.trials.max(1));
        let size = count.div_ceil((work as u64 / BLOCK_WORK).clamp(1, MOST_BLOCKS));
        let block = |worker: &mut _, start: u64| {
            sampler.run(worker, job, point, settings.seed, start..trials.end.min(start + size))
        };
        let idle = || Mutex::lock(idle).unwrap_or_else(PoisonError::into_inner);
        let any_worker = |&start: &u64| {
            let mut worker = idle().pop().flatten();
            block(&mut worker, start).inspect(|_| idle().push(worker))
        };
        let starts = Vec::from_iter(trials.clone().step_by(size as usize).skip(1));
        if pool.is_none() && settings.threads != Some(1) && !starts.is_empty() {
            let builder = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES);
            *pool = builder.num_threads(settings.threads.unwrap_or(0)).build().ok();
        }
        let mut first = || block(pacer, trials.start);
        let (first, others): (_, Vec<_>) = match pool.as_ref().filter(|_| !starts.is_empty()) {
            Some(pool) => {
                pool.join(first, || starts.par_iter().with_max_len(1).map(any_worker).collect())
            }
            None => (first(), starts.iter().map(any_worker).collect()),
        };
        let (first, others) = (first?, others.into_iter().collect::<Result<Vec<_>, _>>()?);
        sample.work += (u128::from(first.work) * u128::from(count) / u128::from(size)) as u64;
        [first].into_iter().chain(others).for_each(|part| sample.add(part, settings.depth));
        Ok(())
    }
}
