//! Finding each point of an answer: solved where that can be done, and otherwise sampled.

use std::collections::BTreeSet;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use super::points::Points;
use super::subject::Subject;
use super::{Approach, Control, Distribution, Progress, Sampling, found};
use crate::core::diagnostic::{Diagnostic, Kind, Span, counted};
use crate::core::ir::{Function, Program, Type, UNMET, is_unmet};
use crate::engine::machine::{Job, STACK_BYTES, Seeded};
use crate::engine::odds::{self, Aim};
use crate::engine::simulate::{self, Sample, Simulation};

/// When odds have to be sampled: the precision, the fewest trials at each point, and the most work
/// at all of them.
const FALLBACK_PRECISION: f64 = 0.0025;
const FALLBACK_TRIALS: u64 = 50_000;
const FALLBACK_BUDGET: u64 = 3_000_000_000;
/// For the sake of a precision, how many trials may be run for each that meets a `given`.
const RAREST_CONDITION: u64 = 1_000;
/// The work of the plays that look for errors which a simulation leaves out.
const ERROR_BUDGET: u64 = 4_000_000;
/// How long solving has to itself, before estimates are made for whoever wants them.
const HEAD_START: Duration = Duration::from_millis(40);

#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub program: &'a Program,
    pub subject: &'a Subject,
    pub points: &'a Points,
    pub method: &'a Approach,
    pub control: &'a Control,
    pub best: Option<Aim>,
}

/// What is known of a query.
#[derive(Clone, Default)]
pub struct Found {
    /// For each measure and each point, the distribution at each step. It has none until it is found.
    pub measures: Vec<Vec<Vec<Distribution>>>,
    /// The choices that the rules can come to.
    pub choices: BTreeSet<Arc<str>>,
    /// Why the first point that wasn't solved was not.
    pub unsolved: Option<Unsolved>,
    /// The work that solving took.
    pub work: u64,
    /// The first refusal of a point that has no outcome.
    refusal: Option<Diagnostic>,
}

#[derive(Clone, Copy)]
pub enum Unsolved {
    /// With the place that has the most states, if that is known.
    TooBig(Option<Span>),
    /// A play can be refused between two steps of an `over`.
    RefusedOnTheWay,
}

/// Hears of an estimate.
pub type Listener<'a> = Option<&'a (dyn Fn(Found) + Sync)>;

impl Found {
    /// The points at which some measure is not yet found.
    pub fn left(&self) -> Vec<usize> {
        let is_left = |&point: &usize| self.measures.iter().any(|it| it[point].is_empty());
        (0..self.measures[0].len()).filter(is_left).collect()
    }
}

impl<'a> Work<'a> {
    pub fn run(&self, listener: Listener) -> Result<Found, Diagnostic> {
        let job = self.job();
        let (mut found, simulation) = match listener.filter(|_| self.may_sample()) {
            Some(_) if self.method.sampling != Sampling::Always => {
                self.solve_and_estimate(&job, listener)?
            }
            _ => (self.solve()?, None),
        };
        let left = found.left();
        if !left.is_empty() {
            let mut simulation = self.simulation(&job, &found, simulation)?;
            while self.round(&mut simulation, &found, listener, &|| true)? {
                let done = left.iter().map(|&point| simulation.points[point].trials).sum();
                let total = self.sampling().trials.saturating_mul(left.len() as u64);
                self.control.report(Progress { sampling: true, done, total });
            }
            found = self.with_samples(found, &simulation);
        }
        self.check_for_outcomes(&found).map(|()| found)
    }

    pub fn job(&self) -> Job<'a> {
        self.points.job(self.program, &self.subject.function)
    }

    /// Solves what it can, if it may. Each measure is solved by itself, since that never has more
    /// states than all of them together and often has far fewer. Best play needs them together.
    pub fn solve(&self) -> Result<Found, Diagnostic> {
        let mut found = self.nothing_yet();
        match self.method.sampling {
            _ if self.method.trials == Some(0) => {
                return Err(Diagnostic::check("A simulation needs at least one trial"));
            }
            Sampling::Always if self.best.is_some() => {
                return Err(Diagnostic::check("Best play can be solved, but not sampled")
                    .help("ask for its `odds`"));
            }
            Sampling::Always => {}
            _ if self.best.is_some_and(|aim| aim.first_field) => {
                let whole = self.solve_one(&self.subject.function, &mut found)?;
                for (n, measure) in found.measures.iter_mut().enumerate() {
                    *measure =
                        whole.iter().map(|it| it.iter().map(|it| it.part(n)).collect()).collect();
                }
            }
            _ => {
                for n in 0..found.measures.len() {
                    found.measures[n] = self.solve_one(&self.subject.measure(n), &mut found)?;
                }
            }
        }
        Ok(found)
    }

    pub fn nothing_yet(&self) -> Found {
        let points = vec![Vec::new(); self.points.starts.len()];
        Found { measures: vec![points; self.subject.measures.len()], ..Found::default() }
    }

    /// The distributions of what a function gives. Whatever else solving shows goes into `found`.
    fn solve_one(
        &self,
        function: &Function,
        found: &mut Found,
    ) -> Result<Vec<Vec<Distribution>>, Diagnostic> {
        let budget = self.method.budget.unwrap_or(odds::DEFAULT_BUDGET);
        let settings = odds::Settings {
            budget,
            float: self.method.float,
            best: self.best,
            unoptimised: self.method.unoptimised,
            cancel: self.control.cancel.clone(),
            progress: &|done| {
                let done = done.min(budget);
                self.control.report(Progress { sampling: false, done, total: budget })
            },
        };
        let mut solution = odds::solve(&self.points.job(self.program, function), &settings)?;
        found.choices.append(&mut solution.choices);
        found.work += solution.work;
        let best = self.best.map(|aim| (self.points.first.name(aim.chooser), aim.least));
        let (best, conditional) = (best.unwrap_or_default(), self.is_conditional());
        let point = |odds: Result<odds::Odds, odds::TooBig>| {
            let steps = odds.map_err(|it| Unsolved::TooBig(it.place)).and_then(|odds| {
                if odds.outcomes.is_empty() && found.refusal.is_none() {
                    found.refusal =
                        odds.refused.iter().map(|it| &it.0).find(|it| !is_unmet(it)).cloned();
                }
                let whole = found::solved(odds, best, conditional);
                match self.subject.over {
                    Some(_) => {
                        found::steps(whole, self.subject.steps()).ok_or(Unsolved::RefusedOnTheWay)
                    }
                    None => Ok(vec![whole]),
                }
            });
            steps.inspect_err(|why| _ = found.unsolved.get_or_insert(*why)).unwrap_or_default()
        };
        Ok(solution.points.into_iter().map(point).collect())
    }

    pub fn may_sample(&self) -> bool {
        self.method.sampling != Sampling::Never && self.best.is_none()
    }

    fn is_conditional(&self) -> bool {
        !self.subject.function.conditions().is_empty()
    }

    /// Fails if no point has an outcome, and says why.
    pub fn check_for_outcomes(&self, found: &Found) -> Result<(), Diagnostic> {
        let points = || found.measures[0].iter().flatten();
        if points().any(|point| !point.outcomes.is_empty()) {
            return Ok(());
        }
        self.control.go_on()?;
        let conditions = self.subject.function.conditions();
        let trials: u64 =
            points().filter_map(|point| point.condition.as_ref()?.trials).max().unwrap_or(0);
        // What is refused before the `given` is counted with it, and one play can tell the two apart.
        let early = || {
            let error = self.job().play(0, &mut Seeded::new(0, 0)).err();
            error.filter(|it| it.kind == Kind::Refused && it.message != UNMET)
        };
        let problem = match found.refusal.clone().or_else(early) {
            Some(refusal) if conditions.is_empty() => return Err(refusal),
            Some(refusal) => {
                return Err(
                    refusal.help("no play was found that both meets the `given` and is allowed")
                );
            }
            None if conditions.is_empty() => return Ok(()),
            None if trials > 0 => Diagnostic::new(
                Kind::Limit,
                "The condition is too rare to sample, if it can hold at all",
            )
            .help(format!(
                "none of {} met it: ask for a likelier one, for more trials, or for exact odds",
                counted(trials, "trial")
            )),
            None if points().any(|point| point.unresolved > 0.0) => Diagnostic::new(
                Kind::Limit,
                "The condition is too rare to solve, if it can hold at all",
            )
            .help("it could only hold in the endless tail that was cut off"),
            None => Diagnostic::new(Kind::Runtime, "The condition can never hold"),
        };
        Err(conditions
            .into_iter()
            .fold(problem, |problem, at| problem.at(at, "no play gets past this")))
    }

    /// A simulation for the points that solving has left, or why there can be none. It is the one
    /// that was `begun`, if any was.
    pub fn simulation<'j>(
        &self,
        job: &'j Job<'j>,
        found: &Found,
        begun: Option<Simulation<'j>>,
    ) -> Result<Simulation<'j>, Diagnostic> {
        if !self.may_sample() {
            self.control.go_on()?;
            return Err(self.refusal(found.unsolved));
        }
        let simulation = begun.unwrap_or_else(|| Simulation::new(job, self.sampling()));
        if simulation.skips_checks && self.method.sampling == Sampling::Always {
            odds::look_for_errors(job, ERROR_BUDGET)?;
        }
        Ok(simulation)
    }

    /// Why there is no answer.
    fn refusal(&self, unsolved: Option<Unsolved>) -> Diagnostic {
        let (what, how) = match self.best {
            Some(_) => ("solve for best play", " by the default strategies"),
            None => ("solve exactly", ""),
        };
        let error = Diagnostic::new(Kind::Limit, format!("This has too many states to {what}"))
            .help(format!(
                "ask about fewer dice, cards or sheets, or smaller numbers, or `simulate` it{how}"
            ));
        match unsolved {
            Some(Unsolved::TooBig(Some(place))) => error.at(place, "most of them arise here"),
            Some(Unsolved::RefusedOnTheWay) => {
                Diagnostic::new(Kind::Limit, "An `over` can't be solved if a later step can be refused")
                    .help("put what is refused inside an `if`, and a `given` before the `over`; or `simulate` it")
            }
            _ => error,
        }
    }

    /// Solves, while another thread makes estimates. Its trials are the first of those that the
    /// answer would have if it were sampled.
    fn solve_and_estimate<'j>(
        &self,
        job: &'j Job<'j>,
        listener: Listener,
    ) -> Result<(Found, Option<Simulation<'j>>), Diagnostic> {
        let (solving, over) = mpsc::channel::<()>();
        let estimate = move || {
            let unsolved = |wait| over.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Timeout);
            let mut simulation =
                unsolved(HEAD_START).then(|| Simulation::new(job, self.sampling()))?;
            let nothing = self.nothing_yet();
            // An error is left for solving or sampling to meet.
            while self
                .round(&mut simulation, &nothing, listener, &|| unsolved(Duration::ZERO))
                .ok()?
            {}
            Some(simulation)
        };
        thread::scope(|scope| {
            let estimating =
                thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, estimate);
            let found = self.solve();
            drop(solving);
            let simulation = estimating.ok().and_then(|thread| thread.join().ok()?);
            Ok((found?, simulation))
        })
    }

    pub fn sampling(&self) -> simulate::Settings {
        let Approach { sampling, trials, precision, seed, threads, unoptimised, .. } = *self.method;
        // A precision that was asked for is worth whatever work it takes.
        let usual = sampling != Sampling::Always && precision.is_none();
        let precision =
            precision.or(Some(FALLBACK_PRECISION).filter(|_| usual && trials.is_none()));
        // No 95% interval reaches further than one over the root of the trials.
        let each = if self.is_conditional() { RAREST_CONDITION } else { 1 };
        let enough = precision.map(|it| it.powi(-2).ceil() as u64);
        // The fields of a record are commoner than its whole values, and so less precise.
        let has_fields = self.subject.measures.iter().any(|(_, ty)| matches!(ty, Type::Record(_)));
        let fewest = enough.filter(|_| has_fields).unwrap_or(0);
        simulate::Settings {
            trials: trials.or(enough.map(|it| it.saturating_mul(each))).unwrap_or(Approach::TRIALS),
            precision,
            fewest: if usual { fewest.max(FALLBACK_TRIALS) } else { fewest },
            budget: usual.then_some(FALLBACK_BUDGET),
            seed,
            depth: self.subject.depth(),
            threads,
            unoptimised,
            cancel: self.control.cancel.clone(),
        }
    }

    /// Adds trials to each point that is left while they are `wanted`, and says whether it added any.
    fn round(
        &self,
        simulation: &mut Simulation,
        found: &Found,
        listener: Listener,
        wanted: &dyn Fn() -> bool,
    ) -> Result<bool, Diagnostic> {
        let (points, mut any) = (found.left(), false);
        for &point in points.iter().take_while(|_| wanted()) {
            any |= simulation.round(point, points.len())?;
        }
        if let Some(listener) = listener.filter(|_| any && wanted()) {
            listener(self.with_samples(found.clone(), simulation));
        }
        Ok(any)
    }

    /// Fills in whatever is not yet found, from the trials so far.
    pub fn with_samples(&self, mut found: Found, simulation: &Simulation) -> Found {
        let (width, apart) = (found.measures.len(), self.subject.depth() > 0);
        let (seed, conditional) = (self.method.seed, self.is_conditional());
        for (n, points) in found.measures.iter_mut().enumerate() {
            for (steps, sample) in
                points.iter_mut().zip(&simulation.points).filter(|it| it.0.is_empty())
            {
                let column = |step| apart.then_some(step * width + n);
                let step = |step| found::sampled(sample, column(step), seed, conditional);
                steps.extend((0..self.subject.steps()).map(step));
            }
        }
        let refusal = |sample: &Sample| Some(sample.refused.values().next()?.0.clone());
        found.refusal = found.refusal.or_else(|| simulation.points.iter().find_map(refusal));
        found.choices.extend(simulation.choices.iter().cloned());
        found
    }
}
