//! Exact odds.
//!
//! The machine traces the query into a net of just the gates that its answer needs. `plan` orders
//! them into stages, `engine` carries weighted states through those, and `chain` solves
//! the loops. Weights are exact counts, unless that is endless or too costly; then they are floats,
//! with a bound on their error. `solver` shares the budget between points, and gives up on one as
//! soon as `forecast` shows that it must.

mod carried;
mod chain;
mod clearing;
mod engine;
mod factor;
mod forecast;
mod index;
mod mass;
mod pace;
mod plan;
mod probe;
mod ranks;
mod rows;
mod solver;
mod stage;
mod states;
mod tails;
mod way;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use chain::{Advice, Aim, Decision, ENDLESS_LOOP, Prospect};
pub use mass::Amount;
pub use probe::look_for_errors;

use solver::Solver;

use crate::core::diagnostic::{Diagnostic, Kind, Span};
use crate::core::ir::{Value, Word};
use crate::engine::circuit::{Gate, Interrupt, Net};
use crate::engine::machine::{Job, Keep, Pools, Tracing, trace};

/// The usual limit on work: about ten seconds.
pub const DEFAULT_BUDGET: u64 = 10_000_000_000;
/// The work allowed for finding coverage points exactly, before they are looked for by playing.
const COVERAGE_BUDGET: u64 = 100_000_000;
/// The least work allowed for the errors that an answer doesn't depend on, and their share of the
/// work that the answer took.
const ERROR_BUDGET: (u64, u64) = (3_000_000, 8);

#[derive(Clone)]
pub struct Settings<'a> {
    /// The work allowed, in units of about a nanosecond.
    pub budget: u64,
    /// Skips fractions.
    pub float: bool,
    /// Who plays best, and for what.
    pub best: Option<Aim>,
    /// Keeps the rules' order, checks every overflow, and caches no region. For tests.
    pub unoptimised: bool,
    /// Once set, the work stops as if it were too big.
    pub cancel: Arc<AtomicBool>,
    /// Hears now and then how much work has been done.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

#[derive(Debug, Default)]
pub struct Solution {
    /// One for each of the job's points.
    pub points: Vec<Result<Odds, TooBig>>,
    /// The choices that the rules can come to.
    pub choices: BTreeSet<Arc<str>>,
    /// The coverage points that can be reached, if they were traced.
    reached: BTreeSet<u32>,
    /// Whether the answer has no need of some check.
    skips_checks: bool,
    pub work: u64,
}

/// A point has too many states to solve.
#[derive(Debug, Clone, Copy)]
pub struct TooBig {
    /// The loop or the dice that have the most, if that is known.
    pub place: Option<Span>,
}

#[derive(Debug)]
pub struct Odds {
    /// In the values' order. None has an amount of 0.
    pub outcomes: Vec<(Value, Amount)>,
    pub refused: Vec<(Diagnostic, Amount)>,
    /// What counts are out of. For floats it is 1.
    pub total: Amount,
    /// The probability that was cut off.
    pub unresolved: f64,
    /// A bound on each probability's error, from cutting off and from rounding.
    pub error: f64,
    /// How best play differs from the default, if it was asked for.
    pub advice: Option<Advice>,
}

/// The odds at each of a job's points. An error that play can meet is an error here, even if the
/// answer doesn't depend on it: for certain where that is cheap, and else if seeded plays meet it.
pub fn solve(job: &Job, settings: &Settings) -> Result<Solution, Diagnostic> {
    let solution = attempt(job, settings, Keep::Answer)?;
    let budget = ERROR_BUDGET.0.max(solution.work / ERROR_BUDGET.1);
    let is_solved = |solution: &Solution| solution.points.iter().all(Result::is_ok);
    // Best play needn't follow the default strategies, so they needn't even end.
    let certain = || match settings.best {
        None if is_solved(&solution) => {
            attempt(job, &quietly(budget, &settings.cancel), Keep::Checks)
                .map(|all| is_solved(&all))
        }
        _ => Ok(false),
    };
    if solution.skips_checks && !certain()? {
        probe::look_for_errors(job, budget)?;
    }
    Ok(solution)
}

/// The coverage points that a job can reach. Nearly no work can be skipped on the way to all of them,
/// so for a large job these are the ones that some seeded plays reach.
pub fn coverage(job: &Job, cancel: &Arc<AtomicBool>) -> Vec<u32> {
    match attempt(job, &quietly(COVERAGE_BUDGET, cancel), Keep::Coverage) {
        Ok(solution) if solution.points.iter().all(Result::is_ok) => {
            Vec::from_iter(solution.reached)
        }
        _ => Vec::from_iter(probe::coverage(job)),
    }
}

/// Of the cells in which a job's points differ, those that its answer may depend on.
pub fn cells_that_matter(job: &Job, chooser: Option<Word>) -> BTreeSet<usize> {
    let cells = job.varied().map(|(cell, _)| cell);
    let Ok(traced) =
        trace::<Net>(job, Tracing { chooser, ..Tracing::new(false) }, &AtomicBool::new(false))
    else {
        return cells.collect();
    };
    let Net { inputs, gates, results, .. } = traced.code;
    let given = results.iter().filter_map(|wire| wire.node());
    let read = BTreeSet::from_iter(gates.iter().flat_map(Gate::reads).chain(given));
    cells.zip(inputs).filter(|(_, input)| read.contains(input)).map(|(cell, _)| cell).collect()
}

/// Settings for work in floats that no one watches.
pub fn quietly(budget: u64, cancel: &Arc<AtomicBool>) -> Settings<'static> {
    Settings {
        budget,
        float: true,
        best: None,
        unoptimised: false,
        cancel: cancel.clone(),
        progress: &|_| {},
    }
}

/// Traces hopefully at first, and again with more care if that turns out to matter.
fn attempt(job: &Job, settings: &Settings, keep: Keep) -> Result<Solution, Diagnostic> {
    let pools = if settings.best.is_some() { Pools::Whole } else { Pools::Apart };
    let mut tracing = Tracing {
        chooser: settings.best.map(|aim| aim.chooser),
        keep,
        pools,
        ..Tracing::new(settings.unoptimised)
    };
    let unsolved = |place| {
        let points = (0..job.points()).map(|_| Err(TooBig { place })).collect();
        Ok(Solution { points, ..Solution::default() })
    };
    loop {
        let trace = match trace(job, tracing, &settings.cancel) {
            // Both sides of every branch may be too much to follow where one play is not.
            Err(error) if error.kind == Kind::Limit => {
                probe::look_for_runaways(job, 0)?;
                return unsolved(error.labels.first().map(|label| label.0));
            }
            trace => trace?,
        };
        match Solver::new(job, settings, tracing, trace).solve() {
            Ok(solution) => return Ok(solution),
            Err(interrupt) => match (tracing.after(&interrupt), interrupt) {
                (Some(next), _) => tracing = next,
                (None, Interrupt::Error(error)) => return Err(*error),
                (None, _) => return unsolved(None),
            },
        }
    }
}
