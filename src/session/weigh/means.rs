//! Finding the mean at every value of every walk, and the steps between them.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::inputs::Walk;
use crate::core::diagnostic::Diagnostic;
use crate::session::paired::{BATCHES, Paired, T, sure};
use crate::session::work::Work;
use crate::session::{
    Approach, Control, Distribution, Input, Progress, STACK_BYTES, Stride, Weights,
};

/// The work of all the trials, unless their number or a precision is given.
const SAMPLING_WORK: u64 = 6_000_000_000;

/// What is known of the mean at every point. The first point is the session as it stands.
pub struct Means<'a> {
    pub solved: Vec<Option<Result<Distribution, Diagnostic>>>,
    pub paired: Option<Paired<'a>>,
}

impl Means<'_> {
    /// What going from one point to another adds to the mean, and how far off that may be.
    fn change(&self, from: usize, to: usize) -> Option<(f64, f64)> {
        if let Some(paired) = &self.paired {
            let has_failed =
                [from, to].iter().any(|&point| matches!(self.solved[point], Some(Err(_))));
            let change = paired.mean(to).filter(|_| !has_failed)? - paired.mean(from)?;
            return Some((change, T * paired.error([(to, 1.0), (from, -1.0)])));
        }
        let [from, to] = [from, to].map(|point| self.solved[point].as_ref()?.as_ref().ok());
        let (from, to) = (from?, to?);
        let change = to.mean()? - from.mean()?;
        Some(match from.exact_mean().zip(to.exact_mean()) {
            Some((from, to)) => (to.above(&from), 0.0),
            None => {
                let doubt = from.mean_doubt() + to.mean_doubt();
                (if change.abs() > doubt { change } else { 0.0 }, doubt)
            }
        })
    }

    /// `points` are those of the walk's values, and `claims` is how many steps all the walks have.
    fn input(&self, walk: &Walk, points: &[usize], claims: usize) -> Input {
        let trials = self.paired.as_ref().map(|paired| paired.simulation.points[0].trials as f64);
        // Trials that never differ leave room for a difference that is too rare to have come up.
        let (unseen, caution) =
            trials.map_or((0.0, 1.0), |trials| (3.0 / trials, sure(claims) / T));
        let direction = |(change, error): (f64, f64)| {
            if change.abs() > error.max(unseen) * caution { change.signum() } else { 0.0 }
        };
        let step = |n: usize| {
            let (change, error) = self.change(points[n - 1], points[n])?;
            let idle = change == 0.0 && (trials.is_none() || error == 0.0);
            let [from, to] = [n - 1, n].map(|n| walk.values[n].0.clone());
            Some((n, Stride { from, to, change, error: error.max(unseen), idle, reverses: false }))
        };
        let (places, mut steps): (Vec<_>, Vec<_>) = (1..points.len()).filter_map(step).unzip();
        let ends = places.first().zip(places.last());
        let overall = ends.and_then(|(&first, &last)| self.change(points[first - 1], points[last]));
        // A walk that ends where it began goes by its first step that does anything.
        let mut ways =
            overall.into_iter().chain(steps.iter().map(|it| (it.change, it.error))).map(direction);
        let overall = ways.find(|&way| way != 0.0).unwrap_or(0.0);
        steps
            .iter_mut()
            .for_each(|it| it.reverses = direction((it.change, it.error)) * overall < 0.0);
        Input { name: walk.name.clone(), value: walk.value.clone(), steps }
    }
}

/// Solves the points of each walk. One that is too big is `None`.
pub fn solve_walks(
    work: &Work,
    base: Distribution,
    jobs: &[Range<usize>],
    control: &Control,
) -> Vec<Option<Result<Distribution, Diagnostic>>> {
    let solve = |points: &[usize]| {
        let found = Work { points: &work.points.only(points), ..*work }.solve();
        found.map(|mut found| {
            Vec::from_iter(found.measures.remove(0).into_iter().map(|mut it| it.pop().map(Ok)))
        })
    };
    let (done, total) = (AtomicU64::new(0), jobs.len() as u64);
    let walk = |points: &Range<usize>| {
        let points = Vec::from_iter(points.clone());
        // A value at which the rules fail mustn't take the others with it.
        let alone = |&point: &usize| solve(&[point]).unwrap_or_else(|why| vec![Some(Err(why))]);
        let apart = |_| points.iter().flat_map(alone).collect();
        let solved = stacker::grow(STACK_BYTES, || solve(&points).unwrap_or_else(apart));
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        control.report(Progress { sampling: false, done, total });
        solved
    };
    let walks: Vec<_> = jobs.par_iter().with_max_len(1).map(walk).collect();
    [Some(Ok(base))].into_iter().chain(walks.into_iter().flatten()).collect()
}

/// Plays the same trials at every point. An error at any but the first is noted in `solved`.
pub fn sample(
    paired: &mut Paired,
    solved: &mut [Option<Result<Distribution, Diagnostic>>],
    method: &Approach,
    control: &Control,
) -> Result<(), Diagnostic> {
    let (pilot, count) = (method.trials.unwrap_or(u64::MAX).min(8 * BATCHES), solved.len() as u64);
    paired.run(0, 0..pilot)?;
    let affordable = SAMPLING_WORK / count / (paired.simulation.points[0].work / pilot).max(1);
    let precise = method.precision.map(|precision| precision.powi(-2).ceil() as u64);
    let trials = match (method.trials, precise) {
        (Some(trials), precise) => trials.min(precise.unwrap_or(trials)),
        (None, precise) => precise.unwrap_or(affordable.min(Approach::TRIALS)),
    };
    let runs = [0..pilot, pilot..trials].into_iter().filter(|run| !run.is_empty());
    for (point, solved) in solved.iter_mut().enumerate() {
        match runs.clone().skip(usize::from(point == 0)).try_for_each(|run| paired.run(point, run))
        {
            Err(why) if point == 0 => return Err(why),
            Err(why) => *solved = Some(Err(why)),
            Ok(()) => control.go_on()?,
        }
        let (done, total) = (trials.saturating_mul(point as u64 + 1), trials.saturating_mul(count));
        control.report(Progress { sampling: true, done, total });
    }
    Ok(())
}

pub fn weights(means: &Means, walks: &[Walk], places: &[Vec<usize>]) -> Weights {
    let claims = walks.iter().map(|walk| walk.values.len()).sum();
    let all = walks.iter().zip(places).map(|(walk, points)| means.input(walk, points, claims));
    let is_named = |input: &Input| walks.iter().any(|it| it.is_named && it.name == input.name);
    let (mut inputs, inert): (Vec<_>, Vec<_>) =
        all.partition(|it| is_named(it) || it.steps.iter().any(|step| !step.idle));
    // Weights that only rounding parts stay in the rules' order.
    inputs.sort_by(|a, b| (b.weight() as f32).total_cmp(&(a.weight() as f32)));
    let inert = inert.into_iter().filter(|it| !it.steps.is_empty()).map(|it| it.name).collect();
    let trials = means.paired.as_ref().map(|paired| paired.simulation.points[0].trials);
    Weights { inputs, inert, best: None, trials }
}

pub fn cut_short(walks: &[Walk], weights: &Weights) -> Option<String> {
    let is_listed =
        |walk: &&Walk| walk.is_cut_short && weights.inputs.iter().any(|it| it.name == walk.name);
    let names = Vec::from_iter(walks.iter().filter(is_listed).map(|walk| &*walk.name)).join(", ");
    (!names.is_empty()).then(|| format!("To save time, only a few steps were tried in {names}. Name one with `--only` for its whole range."))
}

/// A sentence for each walk that has a value with no mean.
pub fn failures(means: &Means, walks: &[Walk], places: &[Vec<usize>]) -> Vec<String> {
    let failure = |(walk, points): (&Walk, &Vec<usize>)| {
        let n = points.iter().position(|&point| means.change(point, point).is_none())?;
        let why = match &means.solved[points[n]] {
            Some(Err(why)) => format!(" {}.", why.message),
            Some(Ok(point)) => {
                point.refused.iter().take(1).map(|it| format!(" Refused: {}", it.message)).collect()
            }
            None => String::new(),
        };
        Some(format!("There is no mean where {} = {}.{why}", walk.name, walk.values[n].0))
    };
    walks.iter().zip(places).filter_map(failure).collect()
}
