//! Finding a play that meets a query's `given`, or that has a certain outcome.

use serde::{Deserialize, Serialize};

use super::subject::Subject;
use super::{Choices, Error, Play, Question, Roll, Session};
use crate::core::diagnostic::{Diagnostic, Kind, counted};
use crate::core::ir::{Function, Type, Value, Word, content, phrase};
use crate::engine::machine::Job;
use crate::engine::odds::{self, Amount};
use crate::engine::play::{Missed, Player, find_seed};

/// The work of a first look for a play, of solving for its chance if that fails, and of a last look.
const BUDGETS: [u64; 3] = [10_000_000, 50_000_000, 2_000_000_000];
/// The last look is not made if it is less likely than this to find anything.
const HOPELESS: f64 = 0.001;

/// Which outcome of a question's answers to show a play of. Each part is as the answer shows it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Story {
    /// The query, if the question has several.
    pub query: Option<String>,
    /// The name of the measure or of the record's field, if there are any.
    pub name: Option<String>,
    /// The value of each sweep, and the step of an `over`. A sweep that is left out has its first
    /// value, and an `over` its last step.
    pub given: Vec<(String, String)>,
    /// A value, or a range of numbers such as `10..14` or `20..`.
    pub outcome: String,
    /// The same seed finds the same play.
    pub seed: u64,
}

impl Story {
    /// The part of a play's answer that it is about.
    fn part<'v>(&self, value: &'v Value, step: Option<usize>) -> Option<&'v Value> {
        let whole = match (value, step) {
            (Value::List(steps), Some(step)) => steps.get(step)?,
            _ => value,
        };
        let mut names = self.name.iter().flat_map(|name| name.split('.'));
        names.try_fold(whole, |value, name| match value {
            Value::Record(fields) => Some(&fields.iter().find(|it| *it.0 == *name.trim())?.1),
            _ => None,
        })
    }

    fn fits(&self, value: &Value) -> bool {
        let read = |text: &str| text.trim().replace('−', "-").parse::<i64>().ok();
        let end = |text: &str, open| if text.trim().is_empty() { Some(open) } else { read(text) };
        match (value, self.outcome.split_once("..")) {
            (Value::Int(number), Some((low, high))) => end(low, i64::MIN)
                .zip(end(high, i64::MAX))
                .is_some_and(|(low, high)| (low..=high).contains(number)),
            (Value::Int(number), None) => read(&self.outcome) == Some(*number),
            _ => reads_as(value, &self.outcome),
        }
    }
}

fn reads_as(value: &Value, text: &str) -> bool {
    let plain = |text: &str| phrase(text).replace([' ', '_', '"'], "");
    plain(&value.to_string()) == plain(text)
}

impl Session {
    /// An explained play with one outcome of a question, which leaves this table as it is. Its dice
    /// are fair and its choices follow the strategies in force, so it is typical of that outcome.
    pub fn story(&self, question: &Question, story: &Story) -> Result<Roll, Error> {
        let table = self.with(&question.setup)?;
        let prepared = table.prepare(question)?;
        let fail = |why| Error::new([why], &prepared.sources);
        let subject = prepared.subjects.iter().find(|subject| subject.query == story.query);
        let subject =
            subject.ok_or_else(|| fail(Diagnostic::check("The question has no such query")))?;
        if question.method.best.is_some() {
            return Err(fail(
                Diagnostic::check("Best play can be solved, but not played").help("ask without it"),
            ));
        }
        let is_at = |&point: &usize| {
            let given = super::answer::given(&prepared.axes, prepared.place(point));
            let agrees = |(name, value): &(&str, &Value)| {
                story.given.iter().all(|it| it.0 != *name || reads_as(value, &it.1))
            };
            given.iter().all(agrees)
        };
        let point = (0..prepared.points.starts.len()).find(is_at);
        let point = point.zip(step(subject, story));
        let (point, step) =
            point.ok_or_else(|| fail(Diagnostic::check("The question has no such point")))?;
        check_name(subject, story).map_err(fail)?;
        let points = prepared.points.only(&[point]);
        let job = points.job(table.ruleset.program(), &subject.function);
        let wanted = |value: &Value| story.part(value, step).is_some_and(|part| story.fits(part));
        let what = format!("gives `{}`", story.outcome);
        let mut player =
            Player::new(Play::seeded(find(&job, story.seed, &wanted, &what).map_err(fail)?));
        let roll = job.play(0, &mut player).and_then(|value| player.finish(value)).map_err(fail)?;
        Ok(Roll { seed: story.seed, ..roll })
    }

    /// A way to play a function that meets its conditions. One with real dice or scripted choices
    /// is left as it is, and any other makes its choices by the strategies in force.
    pub(super) fn meeting_conditions<'p>(
        &self,
        function: &Function,
        locals: &[Word],
        play: Play<'p>,
    ) -> Result<Play<'p>, Diagnostic> {
        let is_scripted = matches!(play.choices, Choices::Script(_));
        if is_scripted
            || play.dice.is_some()
            || play.ask_die.is_some()
            || matches!(&play.choices, Choices::Replies(replies) if replies.has_real_dice)
            || function.conditions().is_empty()
        {
            return Ok(play);
        }
        let job = Job::new(self.ruleset.program(), function, &self.world, locals);
        Ok(Play::seeded(find(&job, play.seed, &|_| true, "meets the condition")?))
    }
}

/// Which step of an `over` a story is about, if there is an `over`. `None` if it has no such step.
fn step(subject: &Subject, story: &Story) -> Option<Option<usize>> {
    let Some(over) = &subject.over else { return Some(None) };
    let named = story.given.iter().find(|(name, _)| **name == *over.name);
    let step = named.map_or(Some(over.steps.high), |(_, step)| step.trim().parse().ok())?;
    over.steps.contains(step).then(|| Some(step.abs_diff(over.steps.low) as usize))
}

/// Fails if the story names no measure or field of the query.
fn check_name(subject: &Subject, story: &Story) -> Result<(), Diagnostic> {
    let mut ty = match &subject.function.ty {
        Type::List(step) if subject.over.is_some() => &**step,
        ty => ty,
    };
    for name in story.name.iter().flat_map(|name| name.split('.')) {
        let fields = if let Type::Record(def) = content(ty) { &*def.fields } else { &[] };
        let unknown = || {
            let problem =
                Diagnostic::check(format!("The query has no measure or field called `{name}`"));
            problem.suggest(name, fields.iter().map(|field| &field.name))
        };
        ty = &fields.iter().find(|field| *field.name == *name.trim()).ok_or_else(unknown)?.ty;
    }
    match ty {
        Type::Record(def) if !story.outcome.starts_with('(') => {
            let first = def.fields.first().map_or("name", |field| &field.name);
            Err(Diagnostic::check("The query gives several values")
                .help(format!("say which is meant, as in `{first}={}`", story.outcome)))
        }
        Type::Enum(def) if !def.values.iter().any(|it| story.fits(&Value::Text(it.clone()))) => {
            Err(Diagnostic::check(format!("`{}` is not a `{}`", story.outcome, def.name))
                .suggest(&story.outcome, &def.values))
        }
        _ => Ok(()),
    }
}

/// A seed whose play has a `wanted` answer. `what` says what such a play does.
fn find(
    job: &Job,
    seed: u64,
    wanted: &dyn Fn(&Value) -> bool,
    what: &str,
) -> Result<u64, Diagnostic> {
    let mut missed = match find_seed(job, seed, BUDGETS[0], wanted) {
        Ok(seed) => return Ok(seed),
        Err(missed) => missed,
    };
    let chance = chance(job, wanted);
    let plays = (missed.plays * (BUDGETS[2] / BUDGETS[0])) as f64;
    if chance.is_none_or(|chance| chance * plays > HOPELESS) {
        missed = match find_seed(job, seed, BUDGETS[2], wanted) {
            Ok(seed) => return Ok(seed),
            Err(missed) => missed,
        };
    }
    let conditions = job.function.conditions();
    let problem = match (chance, missed) {
        (_, Missed { refusal: Some(refusal), answered: false, .. })
            if chance == Some(0.0) || conditions.is_empty() =>
        {
            return Err(refusal);
        }
        (Some(0.0), _) => {
            Diagnostic::new(Kind::Runtime, format!("No play {what}: it can never happen"))
        }
        (_, Missed { plays, .. }) => {
            let message = format!("No play that {what} turned up in {}", counted(plays, "play"));
            let problem = Diagnostic::new(Kind::Limit, message);
            let rarity = chance.map_or("it is too rare, if it can happen at all".into(), |it| {
                format!("its chance is only {it:.1e}")
            });
            problem.help(format!("{rarity}: ask for something likelier, or give the dice"))
        }
    };
    Err(conditions.into_iter().fold(problem, |problem, at| problem.at(at, "the condition")))
}

/// The chance of a `wanted` answer, or a little more, if that is quick to solve.
fn chance(job: &Job, wanted: &dyn Fn(&Value) -> bool) -> Option<f64> {
    let mut solution = odds::solve(job, &odds::quietly(BUDGETS[1], &Default::default())).ok()?;
    let solved = solution.points.pop()?.ok()?;
    let chances =
        solved.outcomes.iter().filter(|(value, _)| wanted(value)).map(|(_, amount)| match amount {
            Amount::Float(chance) => *chance,
            Amount::Count(_) => 1.0,
        });
    Some(chances.sum::<f64>() + solved.unresolved)
}
