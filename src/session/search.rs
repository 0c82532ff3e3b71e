//! Searching a sweep for its best points, or for the one that is nearest to a target.
//!
//! Every point is scored by its first measure. Those that can't be solved run a race: all play a
//! few trials with the same dice, those that are clearly behind drop out, and the rest play more.
//! The winners are then answered afresh, with other dice, so that the luck that made them win is
//! not in their figures.

use rustc_hash::FxHashMap;

use super::paired::{BATCHES, Paired, T, sure};
use super::solve::with_dice;
use super::subject::Subject;
use super::sweep::Prepared;
use super::work::Work;
use super::{Answer, Approach, Control, Progress, Sampling, Search, Searched, Session};
use crate::core::diagnostic::{Diagnostic, Kind, counted};
use crate::core::ir::Type;

/// The number of a race's first trial, which no other simulation comes to.
const FIRST_TRIAL: u64 = 1 << 62;
/// The trials of each point in a race's first stage, and how many times as many the next has.
const STAGES: (u64, u64) = (4 * BATCHES, 4);
/// A stage after the first has at most as many trials as this many points would have in full.
const STAGE_POINTS: u64 = 32;
/// A point is near a target if it is within this share of the scale.
const NEAR: f64 = 0.1;

impl Search {
    /// The figure that is looked for in means of this type, if it is a target.
    pub(super) fn target(&self, ty: &Type) -> Result<Option<f64>, Diagnostic> {
        let Search::Target(text) = self else { return Ok(None) };
        let number = |text: &str| text.trim().replace('−', "-").parse::<f64>().ok();
        let figure = match (text.trim().strip_suffix('%'), text.split_once('/')) {
            (Some(percent), _) => number(percent).map(|percent| percent / 100.0),
            (_, Some((count, all))) => {
                number(count).zip(number(all)).map(|(count, all)| count / all)
            }
            _ => number(text),
        };
        let (problem, help) = match figure.filter(|figure| figure.is_finite()) {
            None => ("is not a figure", "write a chance or a mean, as in `60%`, `2/3` or `7.5`"),
            Some(_) if *ty == Type::Int && text.contains('%') => (
                "is a chance, but the query gives a number",
                "give a mean, or end the query with a comparison",
            ),
            Some(chance) if *ty == Type::Bool && !(0.0..=1.0).contains(&chance) => {
                ("is not a chance, so no point can come near it", "write one from `0%` to `100%`")
            }
            figure => return Ok(figure),
        };
        Err(Diagnostic::check(format!("The target `{text}` {problem}")).help(help))
    }
}

/// What makes one mean better than another.
#[derive(Clone, Copy)]
enum Goal {
    Most,
    Least,
    Near(f64),
}

impl Goal {
    /// Whether a greater mean than this one is better, as 1 or -1.
    fn slope(self, mean: f64) -> f64 {
        match self {
            Goal::Most => 1.0,
            Goal::Least => -1.0,
            Goal::Near(target) => (target - mean).signum(),
        }
    }

    fn score(self, mean: f64) -> f64 {
        if let Goal::Near(target) = self { -(mean - target).abs() } else { self.slope(mean) * mean }
    }

    /// Sorts points by their means, the best first. Those that only rounding parts stay in order.
    fn rank(self, points: &mut [usize], mean: impl Fn(usize) -> Option<f64>) {
        const SPARE_BITS: u32 = 12;
        let rounded = |score: f64| {
            f64::from_bits((score.to_bits() + (1 << (SPARE_BITS - 1))) >> SPARE_BITS << SPARE_BITS)
        };
        let score =
            |point| mean(point).map_or(f64::NEG_INFINITY, |mean| rounded(self.score(mean)) + 0.0);
        points.sort_by(|&a, &b| score(b).total_cmp(&score(a)).then(a.cmp(&b)));
    }
}

/// The means of all the points, and which are still in the running.
struct Field<'a> {
    goal: Goal,
    means: Vec<Option<f64>>,
    /// Whether each point's mean is from trials.
    raced: Vec<bool>,
    paired: Option<Paired<'a>>,
    /// The best first.
    running: Vec<usize>,
    /// How many points were dropped only for want of trials.
    crowded_out: usize,
}

impl Field<'_> {
    /// Whether one point is ahead of another by more than so many standard errors.
    fn is_ahead(&self, a: usize, b: usize, errors: f64) -> bool {
        let (Some(ours), Some(theirs)) = (self.means[a], self.means[b]) else { return false };
        let factor =
            |point: usize, mean| if self.raced[point] { self.goal.slope(mean) } else { 0.0 };
        // A solved point has no luck, so the other stands in for it with a factor of nothing.
        let [x, y] = [(a, b), (b, a)].map(|(own, other)| if self.raced[own] { own } else { other });
        let terms = [(x, factor(a, ours)), (y, -factor(b, theirs))];
        match self.paired.as_ref().filter(|_| self.raced[x]) {
            Some(paired) => {
                self.goal.score(ours) - self.goal.score(theirs) > errors * paired.error(terms)
            }
            None => true,
        }
    }

    /// Plays stages until the `wanted` best are in order, or have had their trials.
    fn race(&mut self, wanted: usize, work: &Work) -> Result<(), Diagnostic> {
        let most = work.method.trials.unwrap_or(Approach::TRIALS);
        let (mut done, mut next) = (0, STAGES.0.min(most));
        loop {
            let Some(paired) = &mut self.paired else { return Ok(()) };
            for &point in self.running.iter().filter(|&&point| self.raced[point]) {
                paired.run(point, FIRST_TRIAL + done..FIRST_TRIAL + next)?;
                self.means[point] = paired.mean(point);
                work.control.go_on()?;
            }
            work.control.report(Progress { sampling: true, done: next, total: most });
            let mut running = std::mem::take(&mut self.running);
            self.goal.rank(&mut running, |point| self.means[point]);
            // The last of the winners has been lucky among many, so it takes more to be behind it.
            let (last, errors) =
                (running[wanted.min(running.len()) - 1], 2.0 * sure(running.len()) - T);
            let rest = running.split_off(wanted.min(running.len()));
            running.extend(rest.into_iter().filter(|&point| !self.is_ahead(last, point, errors)));
            let is_decided = running.len() <= wanted
                && running.windows(2).all(|pair| self.is_ahead(pair[0], pair[1], errors));
            self.running = running;
            if is_decided || next == most {
                return Ok(());
            }
            (done, next) = (next, next.saturating_mul(STAGES.1).min(most));
            let room =
                (STAGE_POINTS.saturating_mul(most.max(Approach::TRIALS)) / (next - done)) as usize;
            self.crowded_out += self.running.len().saturating_sub(room.max(wanted));
            self.running.truncate(room.max(wanted));
        }
    }

    /// What the trials leave in doubt, of the `winners` in the order that they are given.
    fn doubts(&self, winners: &[usize]) -> Vec<String> {
        if self.paired.is_none() {
            return Vec::new();
        }
        let pairs = (1..).zip(winners.windows(2)).filter(|(_, it)| !self.is_ahead(it[0], it[1], T));
        let pairs = Vec::from_iter(pairs.map(|(n, _)| format!("{n} and {}", n + 1))).join(", or ");
        let others = self.running[winners.len()..].iter();
        let close =
            others.filter(|&&other| !self.is_ahead(self.running[winners.len() - 1], other, T));
        let close = close.count() + self.crowded_out;
        let staged = "Weak points were dropped in stages, and the rest were then sampled afresh.";
        let mut sentences = vec![staged.to_owned()];
        if !pairs.is_empty() {
            sentences.push(format!("The trials can't tell the order of places {pairs}."));
        }
        if close > 0 {
            let others = counted(close as u64, "other point");
            sentences.push(format!("The trials don't rule out {others} as well."));
        }
        sentences
    }

    /// A sentence, if the nearest point is not near the target.
    fn miss(&self, search: &Search, is_chance: bool) -> Option<String> {
        let (Goal::Near(target), Search::Target(words)) = (self.goal, search) else { return None };
        let means = || self.means.iter().flatten().copied();
        let (low, high) = (means().reduce(f64::min)?, means().reduce(f64::max)?);
        let scale = if is_chance { 1.0 } else { target.abs().max(1.0) };
        let is_outside = target < low || target > high;
        let allowed = NEAR * scale / if is_outside { 2.0 } else { 1.0 };
        let shown = |mean: f64| {
            if is_chance { format!("{:.1}%", mean * 100.0) } else { format!("{mean:.2}") }
        };
        let why = match is_outside {
            true => format!("they run from {} to {}", shown(low), shown(high)),
            false => "the sweep steps over it".to_owned(),
        };
        let distance = (self.means[self.running[0]]? - target).abs();
        (distance > allowed).then(|| format!("No point comes near {words}: {why}."))
    }
}

impl Session {
    /// Answers one query at the points that a search finds.
    pub(super) fn search(
        &self,
        prepared: &Prepared,
        subject: &Subject,
        search: &Search,
        method: &Approach,
        control: &Control,
    ) -> Result<Vec<Answer>, Diagnostic> {
        let first = Subject::plain(subject.measure(0));
        let (goal, wanted) = match (search, search.target(&first.function.ty)?) {
            (&Search::Top(count), _) => (Goal::Most, count),
            (&Search::Bottom(count), _) => (Goal::Least, count),
            (_, target) => (Goal::Near(target.unwrap_or(0.0)), 1),
        };
        let quick = Approach { float: true, plan: false, ..method.clone() };
        let control = &Control { estimate: None, ..control.clone() };
        let work = self.work(prepared, &first, &quick, control)?;
        let job = work.job();
        let explained = |why| with_dice(why, prepared, &job);
        let found = work.solve().map_err(explained)?;
        control.go_on()?;
        let raced = Vec::from_iter(found.measures[0].iter().map(Vec::is_empty));
        let simulation = raced.contains(&true).then(|| work.simulation(&job, &found, None));
        let mut field = Field {
            goal,
            means: found.measures[0].iter().map(|steps| steps.first()?.mean()).collect(),
            paired: simulation.transpose().map_err(explained)?.map(Paired::new),
            running: (0..raced.len()).collect(),
            raced,
            crowded_out: 0,
        };
        goal.rank(&mut field.running, |point| field.means[point]);
        field.race(wanted, &work).map_err(explained)?;
        field.running.retain(|&point| field.means[point].is_some());
        if field.running.is_empty() {
            // Whatever keeps the first point from having an answer says more.
            self.work_out(&prepared.only(&[0]), subject, method, control)?;
            return Err(Diagnostic::new(Kind::Runtime, "No point has a mean to be judged by"));
        }

        let mut winners = field.running[..wanted.min(field.running.len())].to_vec();
        let near = matches!(goal, Goal::Near(_)).then(|| neighbours(prepared, winners[0]));
        let asked = [winners.clone(), near.unwrap_or_default()].concat();
        // What was too big to solve is not tried again.
        let sampling = if asked.iter().all(|&point| field.raced[point]) {
            Sampling::Always
        } else {
            method.sampling
        };
        let afresh = Approach { sampling, ..method.clone() };
        let mut answers = self.work_out(&prepared.only(&asked), subject, &afresh, control)?;
        let place = FxHashMap::from_iter(asked.iter().copied().zip(0..));
        if answers[0].points.iter().any(|point| point.is_sampled()) {
            goal.rank(&mut winners, |point| answers[0].points[place[&point]].mean());
        }
        let miss = field.miss(search, first.function.ty == Type::Bool);
        let notes = field.doubts(&winners);
        for answer in &mut answers {
            let at = |point: &usize| (prepared.place(*point), answer.points[place[point]].clone());
            let neighbours = asked[winners.len()..].iter().map(at).collect();
            let (places, points): (Vec<_>, _) = winners.iter().map(at).unzip();
            let (search, among, winner) = (search.clone(), field.means.len(), places[0]);
            answer.searched =
                Some(Searched { search, among, winner, miss: miss.clone(), neighbours });
            (answer.places, answer.points) = (Some(places), points);
            answer.notes.splice(0..0, notes.iter().cloned());
        }
        Ok(answers)
    }
}

/// The points that are one step from this one, along any one axis.
fn neighbours(prepared: &Prepared, point: usize) -> Vec<usize> {
    let (place, mut stride, mut places) = (prepared.place(point), 1, Vec::new());
    for values in prepared.axes.iter().rev().map(|axis| axis.values.len()) {
        let at = place / stride % values;
        places.extend((at > 0).then(|| place - stride));
        places.extend((at + 1 < values).then(|| place + stride));
        stride *= values;
    }
    let point = |place| {
        prepared.places.as_ref().map_or(Some(place), |kept| kept.binary_search(&place).ok())
    };
    places.into_iter().filter_map(point).collect()
}
