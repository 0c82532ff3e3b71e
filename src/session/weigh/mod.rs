//! Weighing: what a step in each option and field does to a mean.
//!
//! Each input is walked through its range with the others left as they are. If there is work enough
//! to solve every value, each walk is a job of its own. Otherwise all are sampled with the same dice.

mod inputs;
mod means;

use itertools::Itertools;

use self::inputs::Layout;
use self::means::{Means, cut_short, failures, sample, solve_walks, weights};
use super::paired::Paired;
use super::points::Points;
use super::solve::with_dice;
use super::subject::{Subject, then};
use super::sweep::Prepared;
use super::work::{Unsolved, Work};
use super::{Answer, Approach, Control, Method, STACK_BYTES, Session};
use crate::core::diagnostic::{Diagnostic, Kind};
use crate::core::ir::{Arg, Arith, Op, Type, Word, key};
use crate::engine::odds::{Aim, DEFAULT_BUDGET};
use crate::lang::syntax::tokens;

/// How many times the budget of one question all the walks may take between them.
const BUDGETS: u64 = 3;
/// How many sheets are tried for best play, and the share of a question's budget that each gets.
const BEST_PLAY: (usize, u64) = (4, 4);

impl Session {
    pub(super) fn check_weighing(
        &self,
        subject: &Subject,
        only: &[String],
    ) -> Result<(), Diagnostic> {
        for (_, ty) in subject.measures.iter().filter(|(_, ty)| !matches!(ty, Type::Enum(_))) {
            self.check_mean("Weighing needs a number, a truth value or an enum", ty)?;
        }
        if only.is_empty() { Ok(()) } else { self.inputs(only).map(drop) }
    }

    /// Weighs each measure of a query.
    pub(super) fn weigh(
        &self,
        prepared: &Prepared,
        subject: &Subject,
        only: &[String],
        method: &Approach,
        control: &Control,
    ) -> Result<Vec<Answer>, Diagnostic> {
        let weigh = |n| {
            let (one, note) = self.as_number(subject, n);
            let mut answer = self.weigh_one(prepared, &one, only, method, control)?;
            answer.name = subject.measures[n].0.as_deref().map(str::to_owned);
            answer.notes.splice(0..0, note);
            Ok(answer)
        };
        (0..subject.measures.len()).map(weigh).collect()
    }

    /// One measure, as something that has a mean. For an enum, a sentence says what that is.
    fn as_number(&self, subject: &Subject, n: usize) -> (Subject, Option<String>) {
        let (mut function, mut note) = (subject.measure(n), None);
        if let Type::Enum(def) = function.ty.clone() {
            let (first, result) = (&def.values[0], function.result);
            if self.ruleset.program().is_graded(&function.ty) {
                function.ty = Type::Int;
                note = Some(format!("This weighs the outcome's rank, where `{first}` is 0."));
            } else {
                function.result =
                    then(&mut function, Op::Arith(Arith::Equal), [result, Arg::Word(0)]);
                function.ty = Type::Bool;
                note = Some(format!("This weighs the chance of `{first}`."));
            }
        }
        let (query, place) = (subject.query.clone(), subject.place);
        (Subject { query, place, ..Subject::plain(function) }, note)
    }

    fn weigh_one(
        &self,
        prepared: &Prepared,
        subject: &Subject,
        only: &[String],
        method: &Approach,
        control: &Control,
    ) -> Result<Answer, Diagnostic> {
        let quiet = Control { cancel: control.cancel.clone(), ..Control::default() };
        let alone = self.work(prepared, subject, method, &quiet)?;
        let explained = |why| with_dice(why, prepared, &alone.job());
        let mut found = alone.solve().map_err(explained)?;
        let (locals, inputs) = (&prepared.points.starts[0].locals, self.inputs(only)?);
        let base = found.measures[0][0].first().cloned();
        let cost = base.as_ref().map_or(u64::MAX, |_| found.work);
        let walks =
            self.walks(&inputs, (&subject.function, locals), alone.best.map(|it| it.chooser), cost);
        let Layout { starts, places, jobs } = self.lay_out(&walks, locals);
        let (points, walks) = (Points::new(walks.world, starts), walks.all);
        let count = points.starts.len();

        // Where the session itself took floats, fractions would be tried in vain at every value.
        let float = method.float || base.as_ref().is_some_and(|it| it.method == Method::Bounded);
        let each = Approach { float, plan: false, ..method.clone() };
        let budget = method.budget.unwrap_or(DEFAULT_BUDGET);
        let work = Work { points: &points, method: &each, ..alone };
        let is_affordable =
            found.work.saturating_mul(count as u64) <= budget.saturating_mul(BUDGETS);
        let mut means = Means { solved: vec![None; count], paired: None };
        let solve = || match base.clone().filter(|_| is_affordable || !work.may_sample()) {
            Some(base) => solve_walks(&work, base, &jobs, control),
            None => vec![None; count],
        };
        let wants_best = base.is_some() && alone.best.is_none() && !found.choices.is_empty();
        let best_play = || {
            wants_best.then(|| {
                stacker::grow(STACK_BYTES, || {
                    self.best_play(prepared, &Work { method: &each, ..alone })
                })
            })
        };
        let best;
        (means.solved, best) = rayon::join(solve, best_play);
        control.go_on()?;

        let job = work.job();
        if means.solved.iter().any(Option::is_none) {
            found.unsolved = found.unsolved.or(base.is_some().then_some(Unsolved::TooBig(None)));
            let mut paired = Paired::new(work.simulation(&job, &found, None).map_err(explained)?);
            sample(&mut paired, &mut means.solved, method, control).map_err(explained)?;
            found = alone.with_samples(found, &paired.simulation);
            means.paired = Some(paired);
        }
        alone.check_for_outcomes(&found)?;
        let mut answer = self.answers(prepared, subject, found).remove(0);
        if answer.points[0].mean().is_none() {
            return Err(Diagnostic::new(
                Kind::Limit,
                "There is no mean to weigh, as the tail that was cut off could make it anything",
            ));
        }
        let mut weights = weights(&means, &walks, &places);
        answer.notes.extend(cut_short(&walks, &weights));
        answer.notes.extend(failures(&means, &walks, &places));
        match best.flatten() {
            Some(Ok(best)) => weights.best = Some(best),
            Some(Err(note)) => answer.notes.push(note),
            None if base.is_none() && !answer.followed.is_empty() => answer
                .notes
                .push("Best play can't be sampled, so what it would gain is not known.".into()),
            None => {}
        }
        Ok(Answer { weights: Some(weights), ..answer })
    }

    /// The first sheet that has a choice which bears on the mean, and the mean if it played best; or
    /// why that is not known. Those that the query names come first.
    fn best_play(&self, prepared: &Prepared, work: &Work) -> Option<Result<(String, f64), String>> {
        let text = prepared.sources.snippet(work.subject.place);
        let named = tokens(text)
            .into_iter()
            .filter_map(|word| self.names.sheets.get(&key(&text[word.bytes])));
        let sheets = named.map(|&(sheet, _)| Word::from(sheet)).chain(1..self.world.sheets());
        let budget = Some(work.method.budget.unwrap_or(DEFAULT_BUDGET) / BEST_PLAY.1);
        let method = Approach { budget, ..work.method.clone() };
        sheets.unique().take(BEST_PLAY.0).find_map(|chooser| {
            let who = self.world.name(chooser);
            let best = Some(Aim { chooser, least: false, first_field: false, plan: false });
            let found = Work { best, method: &method, ..*work }.solve();
            match found.as_ref().map(|found| found.measures[0][0].first()) {
                Ok(Some(point)) => {
                    let chooses = point.best.as_ref().is_some_and(|it| it.chooses);
                    Some(Ok((who.to_owned(), point.mean().filter(|_| chooses)?)))
                }
                Ok(None) => Some(Err(format!("Best play by {who} has too many states to solve."))),
                Err(why) => {
                    Some(Err(format!("Best play by {who} has no answer. {}.", why.message)))
                }
            }
        })
    }
}
