//! Answering a question: handing it to the engine, and wording what comes back.

use std::sync::Arc;

use super::subject::{Measure, Subject};
use super::sweep::Prepared;
use super::work::{Found, Listener, Unsolved, Work};
use super::{
    Answer, Approach, Axis, Control, Distribution, Error, Method, Question, Search, Session,
    Strategy,
};
use crate::core::diagnostic::{Diagnostic, Kind, Sources, Span, counted};
use crate::core::ir::{GLOBALS, Type, Value};
use crate::engine::machine::{Job, World};
use crate::engine::odds::{self, Aim};
use crate::engine::play::{Witness, find_dice};
use crate::lang::compile::key;

/// With fewer trials than this that meet a condition, a note says that it is too rare.
const FEW_TRIALS: u64 = 100;

/// The most dice that an error's help lists; for a run that never ends, its first few.
const MOST_DICE_LISTED: usize = 400;
const FIRST_DICE_LISTED: usize = 12;

impl Session {
    /// Answers a question at this table, which it leaves as it is. There is an answer for each
    /// measure of each query, in order. `control` watches and stops the work. A sample that is
    /// stopped gives the answers so far.
    pub fn ask(&self, question: &Question, control: &Control) -> Result<Vec<Answer>, Error> {
        let table = self.with(&question.setup)?;
        let (prepared, method, mut answers) =
            (table.prepare(question)?, &question.method, Vec::new());
        for subject in &prepared.subjects {
            let control = &after(&answers, control);
            let own = match (&question.weigh, &question.search) {
                (Some(only), _) => table.weigh(&prepared, subject, only, method, control),
                (_, Some(search)) => table.search(&prepared, subject, search, method, control),
                _ => table.work_out(&prepared, subject, method, control),
            };
            match own {
                Err(_) if control.is_cancelled() && !answers.is_empty() => break,
                own => answers.extend(own.map_err(|why| Error::new([why], &prepared.sources))?),
            }
        }
        answers.iter_mut().filter(|_| question.joint).for_each(|answer| answer.fields.clear());
        Ok(answers)
    }

    /// Checks and compiles a question, at a table that has its setup already.
    pub(crate) fn prepare(&self, question: &Question) -> Result<Prepared, Error> {
        check_form(question)?;
        let mut sources = self.sources.clone();
        let prepared = self.sweep(&mut sources, question).and_then(|prepared| {
            prepared.subjects.iter().try_for_each(|it| self.check_subject(it, question))?;
            Ok(prepared)
        });
        prepared.map_err(|why| Error::new(why, &sources))
    }

    fn check_subject(&self, subject: &Subject, question: &Question) -> Result<(), Diagnostic> {
        let Question { weigh, search, method, .. } = question;
        if subject.over.is_some() && (weigh.is_some() || search.is_some() || method.best.is_some())
        {
            return Err(Diagnostic::check("An `over` has many means, and this needs just one")
                .help(
                    "write `for` in its place, and end the query with the value at the last step",
                ));
        }
        self.aim(subject, method)?;
        if let Some(search) = search {
            self.check_mean("A search needs a number or a truth value", &subject.measures[0].1)?;
            search.target(&subject.measures[0].1)?;
        }
        weigh.as_ref().map_or(Ok(()), |only| self.check_weighing(subject, only))
    }

    /// Fails with these words unless values of this type have a mean.
    pub(super) fn check_mean(&self, needs: &str, ty: &Type) -> Result<(), Diagnostic> {
        if matches!(ty, Type::Int | Type::Bool) {
            return Ok(());
        }
        Err(Diagnostic::check(format!("{needs}, not `{}`", self.ruleset.compiled().type_name(ty)))
        .help("end the query with a comparison, such as `result == wanted`, or with `rank(result)`"))
    }

    /// The work of answering one query at every point.
    pub(super) fn work<'a>(
        &'a self,
        prepared: &'a Prepared,
        subject: &'a Subject,
        method: &'a Approach,
        control: &'a Control,
    ) -> Result<Work<'a>, Diagnostic> {
        let (program, best) = (self.ruleset.program(), self.aim(subject, method)?);
        Ok(Work { program, subject, points: &prepared.points, method, control, best })
    }

    /// Solves what it can and may of one query, and samples the rest.
    pub(super) fn work_out(
        &self,
        prepared: &Prepared,
        subject: &Subject,
        method: &Approach,
        control: &Control,
    ) -> Result<Vec<Answer>, Diagnostic> {
        let work = self.work(prepared, subject, method, control)?;
        let pass_on = control
            .estimate
            .as_ref()
            .map(|listener| move |found| listener(self.answers(prepared, subject, found)));
        let listener: Listener = pass_on.as_ref().map(|it| it as _);
        let mut found = work.run(listener).map_err(|why| with_dice(why, prepared, &work.job()))?;
        found.unsolved = found.unsolved.filter(|_| !control.is_cancelled());
        let mut answers = self.answers(prepared, subject, found);
        for answer in &mut answers {
            let imprecise = |precision| answer.points.iter().any(|point| point.error > precision);
            if control.is_cancelled() {
                answer.notes.push("It was stopped early, so this is the answer so far.".to_owned());
            } else if method.precision.is_some_and(imprecise) {
                answer
                    .notes
                    .push("The trials ran out before the precision was reached.".to_owned());
            }
        }
        if method.coverage {
            answers[0].reached = odds::coverage(&work.job(), &control.cancel);
        }
        Ok(answers)
    }

    /// An answer for each measure that was found.
    pub(super) fn answers(
        &self,
        prepared: &Prepared,
        subject: &Subject,
        found: Found,
    ) -> Vec<Answer> {
        let (Found { measures, choices, unsolved, .. }, program) = (found, self.ruleset.program());
        let best =
            measures[0].iter().flatten().flat_map(|point| &point.best).find(|best| best.chooses);
        let strategy = |choice: &Arc<str>| Strategy {
            choice: choice.clone(),
            policy: self.policy(choice, &prepared.points.first),
            best: best.map(|best| best.chooser.clone()),
        };
        let followed: Vec<_> = choices.iter().map(strategy).collect();
        let (mut axes, steps) = (prepared.axes.clone(), subject.steps());
        axes.extend(subject.over.iter().map(|over| Axis {
            name: over.name.to_string(),
            values: (over.steps.low..=over.steps.high).map(Value::Int).collect(),
        }));
        let every_step = |&place: &usize| place * steps..(place + 1) * steps;
        let answer = |(points, (name, ty)): (Vec<Vec<Distribution>>, &Measure)| {
            let points = Vec::from_iter(points.into_iter().flatten());
            let is_sampled = points.iter().any(|it| it.is_sampled());
            let why =
                unsolved.filter(|_| is_sampled).map(|why| why_sampled(why, &prepared.sources));
            let valueless =
                "The query gives no value. End it with what you want to measure, after a `;`.";
            let valueless = (*ty == Type::Unit).then(|| valueless.to_owned());
            let fields = if let Type::Record(def) = ty { &*def.fields } else { &[] };
            let fields = fields.iter().map(|it| (it.name.clone(), program.is_graded(&it.ty)));
            Answer {
                ruleset: self.ruleset.name().to_owned(),
                query: subject.query.clone(),
                name: name.as_deref().map(str::to_owned),
                axes: axes.clone(),
                over_time: subject.over.is_some(),
                places: prepared.places.as_ref().map(|it| it.iter().flat_map(every_step).collect()),
                searched: None,
                weights: None,
                fields: fields.collect(),
                ordered: program.is_graded(ty),
                strategies: followed.iter().map(|it| format!("`{}`: {it}", it.choice)).collect(),
                followed: followed.clone(),
                notes: why.into_iter().chain(valueless).chain(of_the_condition(&points)).collect(),
                points,
                reached: Vec::new(),
            }
        };
        measures.into_iter().zip(&subject.measures).map(answer).collect()
    }

    /// Who plays best, if anyone does.
    fn aim(&self, subject: &Subject, method: &Approach) -> Result<Option<Aim>, Diagnostic> {
        let Some(who) = &method.best else { return Ok(None) };
        let Some(&(sheet, _)) = self.names.sheets.get(&key(who)) else {
            let problem =
                Diagnostic::check(format!("The cast has no sheet called `{who}` to play best"));
            return Err(problem.suggest(who, self.names.sheets.keys()));
        };
        let (least, plan, first_field) = (method.minimise, method.plan, subject.has_names());
        let goal = if least { "minimise" } else { "maximise" };
        let needs = format!("Best play needs a number or a truth value to {goal}");
        self.check_mean(&needs, &subject.measures[0].1)?;
        Ok(Some(Aim { chooser: sheet.into(), least, first_field, plan }))
    }

    /// The policy that decides a choice: the last that names it, of those in force.
    fn policy(&self, choice: &str, world: &World) -> Option<String> {
        let mut slots = self.ruleset.compiled().policies(choice);
        let slot = slots.rfind(|&slot| world.get(GLOBALS.into(), slot) != 0)?;
        Some(self.ruleset.program().kinds[GLOBALS as usize].fields[slot as usize].name.to_string())
    }
}

/// Fails if the parts of a question don't go together.
fn check_form(question: &Question) -> Result<(), Diagnostic> {
    let Question { queries, sweeps, filter, search, weigh, method, .. } = question;
    let sweep = "name what to vary, as in `--for n=1..6`";
    let (problem, help) = match (sweeps.is_empty(), search) {
        _ if queries.is_empty() => {
            ("There is no query", "write dice, or statements in the rules' language")
        }
        (true, Some(_)) => ("A search needs a sweep to search through", sweep),
        (true, _) if filter.is_some() => ("A filter needs a sweep to filter", sweep),
        (_, Some(Search::Top(0) | Search::Bottom(0))) => {
            ("A search for no points finds nothing", "ask for 1 or more")
        }
        (false, _) if weigh.is_some() => (
            "Weighing varies everything itself, and takes no sweep",
            "to weigh at another value, set that value",
        ),
        _ if method.best.is_none() && (method.minimise || method.plan) => {
            ("No one is playing best", "say who does, as in `--best NAME`")
        }
        _ => return Ok(()),
    };
    Err(Diagnostic::check(problem).help(help))
}

/// The same control, but its estimates come after the answers that there are already.
fn after(answers: &[Answer], control: &Control) -> Control {
    let estimate = control.estimate.clone().map(|listener| {
        let earlier = answers.to_vec();
        Arc::new(move |own: Vec<Answer>| listener([earlier.clone(), own].concat())) as _
    });
    Control { estimate, ..control.clone() }
}

/// What needs saying of a condition that is rare at some points.
fn of_the_condition(points: &[Distribution]) -> Option<String> {
    let conditional = || points.iter().filter(|point| point.condition.is_some());
    let met = |point: &Distribution| match point.method {
        Method::Sampled { trials, .. } => Some(trials),
        _ => None,
    };
    let never = conditional().filter(|point| point.is_empty() && met(point).is_none()).count();
    match conditional().filter_map(met).min().filter(|&fewest| fewest < FEW_TRIALS) {
        Some(fewest) => Some(format!(
            "The condition is too rare to sample well: {}{} met it.",
            if points.len() > 1 { "at one point, " } else { "only " },
            counted(fewest, "trial")
        )),
        None => (never > 0).then(|| {
            format!("The condition can never hold at {}.", counted(never as u64, "point"))
        }),
    }
}

fn why_sampled(why: Unsolved, sources: &Sources) -> String {
    match why {
        Unsolved::TooBig(place) => too_many_states(place, sources),
        Unsolved::RefusedOnTheWay => "A play that is stopped at a later step counts for none of its steps, so the answer is estimated from trials.".into(),
    }
}

fn too_many_states(place: Option<Span>, sources: &Sources) -> String {
    const LONGEST: usize = 48;
    let why = "This has too many states to solve, so the answer is estimated from trials.";
    let Some((place, file)) = place.and_then(|it| Some((it, sources.get(it.file)?))) else {
        return why.to_owned();
    };
    let start = sources.snippet(place).lines().next().unwrap_or_default();
    let start = start.trim_end_matches([' ', '{']);
    let shown = &start[..start.floor_char_boundary(LONGEST)];
    let cut = if shown == start { "" } else { "…" };
    let line = file.text[..place.start as usize].matches('\n').count() + 1;
    format!("{why} Most of the states arise at `{shown}{cut}` ({}:{line}).", file.name)
}

/// Adds dice that reach a run-time error to its help.
pub(super) fn with_dice(mut error: Diagnostic, prepared: &Prepared, job: &Job<'_>) -> Diagnostic {
    let is_condition = |(place, _): &(Span, _)| job.function.conditions().contains(place);
    if !matches!(error.kind, Kind::Runtime | Kind::Limit)
        || error.labels.first().is_none_or(is_condition)
    {
        return error;
    }
    let way = match find_dice(&error, job) {
        Some(witness) => {
            // The engine may have met it with other values than these dice give.
            error.message = witness.message.clone().unwrap_or(error.message);
            way_there(&witness, prepared)
        }
        None if error.kind == Kind::Limit => return error,
        None => "some dice lead here, but they are so rare that a search for an example found none"
            .to_owned(),
    };
    error.help = Some(error.help.map_or(way.clone(), |help| format!("{help}\n{way}")));
    error
}

fn way_there(witness: &Witness, prepared: &Prepared) -> String {
    let endless = witness.message.is_none();
    let shown = witness.dice.len().min(if endless { FIRST_DICE_LISTED } else { MOST_DICE_LISTED });
    let faces: Vec<_> = witness.dice[..shown].iter().map(i64::to_string).collect();
    let seed = witness.seed.map(|seed| format!(" --seed {seed}")).unwrap_or_default();
    let given = super::answer::given(&prepared.axes, prepared.place(witness.point));
    let given: Vec<_> = given.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    let at =
        if given.is_empty() { String::new() } else { format!("where {}, ", given.join(" and ")) };
    match (faces.join(","), witness.dice.len() - shown) {
        (faces, _) if faces.is_empty() && seed.is_empty() => {
            format!("{at}this happens before any die is rolled")
        }
        (faces, _) if faces.is_empty() => format!("{at}these cards reach it:{seed}"),
        (faces, 0) => format!("{at}these dice reach it: --dice={faces}{seed}"),
        (faces, _) => format!("{at}dice that begin so reach it: --dice={faces},…{seed}"),
    }
}
