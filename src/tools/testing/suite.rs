//! Finds a ruleset's tests and snapshots, and runs them.

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::snapshot::{file_name, record_in};
use super::{Outcome, Report, Snapshot, agreement, expect, record};
use crate::core::diagnostic::{Diagnostic, Span};
use crate::core::ir::phrase;
use crate::session::written::{Failure, Line, Test, Written};
use crate::session::{
    Answer, Approach, Control, Error, Files, Location, Question, Ruleset, STACK_BYTES, Sampling,
    Session, Setup,
};

/// A ruleset's own tests and snapshots, with the casts and `.snap` files that they need.
#[derive(Debug)]
pub struct Suite<'a> {
    ruleset: &'a Ruleset,
    cases: Vec<Case<'a>>,
    stale: Vec<Location>,
    /// The session as most tests begin with it.
    usual: OnceLock<Result<Session, Error>>,
}

/// A test or a snapshot.
#[derive(Debug)]
pub struct Case<'a> {
    /// Its title.
    pub title: &'a str,
    /// Where the title stands.
    pub span: Span,
    body: Body<'a>,
}

#[derive(Debug)]
enum Body<'a> {
    Test(Test<'a>, Result<Setup, Error>),
    /// With its file, and the record that is there.
    Snapshot(Result<Vec<Line>, Error>, Location, Result<Option<String>, Diagnostic>),
}

impl Case<'_> {
    /// Whether it is a snapshot.
    pub fn is_snapshot(&self) -> bool {
        matches!(self.body, Body::Snapshot(..))
    }
}

/// How to run a suite. The default is all of it.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Runs only those whose titles hold these words, in any case.
    pub filter: String,
    /// Finds what the tests reach.
    pub coverage: bool,
    /// For stopping the work.
    pub control: Control,
}

impl Options {
    /// The same method, but failing where it would fall back on sampling.
    fn strict(&self, method: Approach) -> Approach {
        let sampling =
            if method.sampling == Sampling::Always { Sampling::Always } else { Sampling::Never };
        Approach { sampling, coverage: self.coverage, ..method }
    }
}

impl<'a> Suite<'a> {
    /// The tests and snapshots that the ruleset itself declares, and not its parents.
    pub fn of(ruleset: &'a Ruleset, files: &dyn Files) -> Self {
        Self::new(ruleset, ruleset.name(), ruleset.own_tests(), files)
    }

    /// For a stack, those of its first part, to be run with the others on top. Their snapshots are
    /// held to the records of that part by itself.
    pub fn of_first(ruleset: &'a Ruleset, files: &dyn Files) -> Self {
        let (name, tests) = ruleset.first_tests();
        Self::new(ruleset, name, tests, files)
    }

    /// `owner` names the ruleset that declares the `tests`.
    fn new(
        ruleset: &'a Ruleset,
        owner: &str,
        tests: impl Iterator<Item = Written<'a>>,
        files: &dyn Files,
    ) -> Self {
        let folder = ruleset.folder().cloned().unwrap_or_else(|| Location::path(""));
        let (snapshots, mut written) = (folder.join("snapshots"), FxHashMap::default());
        let case = |own| match own {
            Written::Test(test @ Test { title, span, .. }) => {
                Case { title, span, body: Body::Test(test, test.setup(files)) }
            }
            Written::Snapshot(snapshot) => {
                let (title, span) = (snapshot.title, snapshot.span);
                let file = snapshots.join(file_name(owner, title));
                let saved = match *written.entry(file.clone()).or_insert(span) {
                    first if first != span => Err(clash(&file, first, span)),
                    _ if file.kind(files).is_none() => Ok(None),
                    _ => file.read(files).map(|source| Some(record_in(&source.text))),
                };
                let lines = snapshot.lines(files).collect();
                Case { title, span, body: Body::Snapshot(lines, file, saved) }
            }
        };
        let cases = tests.map(case).collect();
        // Rulesets of one file each may share a folder.
        let alone = ruleset.location() == Some(&folder);
        let own = |name: &str| alone || name.starts_with(&format!("{owner}__"));
        let mut stale = snapshots.list(files).unwrap_or_default();
        stale.retain(|file| {
            let name = file.path.file_name().unwrap_or_default().to_string_lossy();
            name.ends_with(".snap") && own(&name) && !written.contains_key(file)
        });
        Self { ruleset, cases, stale, usual: OnceLock::new() }
    }

    /// Its tests and snapshots, in the order written.
    pub fn cases(&self) -> &[Case<'a>] {
        &self.cases
    }

    /// Runs those that the options let through, on every core.
    pub fn run(&self, options: &Options) -> Report {
        let filter = phrase(&options.filter);
        let chosen = self.cases.par_iter().filter(|case| phrase(case.title).contains(&filter));
        let outcomes: Vec<_> =
            on_every_core(|| chosen.map(|case| self.run_case(case, options)).collect());
        let filtered_out = self.cases.len() - outcomes.len();
        let lacks_game =
            |it: &Outcome| it.result.as_ref().is_err_and(|it| self.ruleset.lacks_game_for(it));
        let (gameless, outcomes): (Vec<_>, Vec<_>) = outcomes.into_iter().partition(lacks_game);
        Report {
            ruleset: self.ruleset.name().to_owned(),
            filtered_out,
            need_a_game: gameless.len(),
            stale: self.stale.clone(),
            coverage: options.coverage.then(|| {
                self.ruleset.coverage(&outcomes.iter().flat_map(|it| it.reached.clone()).collect())
            }),
            sources: self.ruleset.sources().clone(),
            outcomes,
        }
    }

    /// Runs one of its [`cases`](Self::cases), whatever the filter.
    pub fn run_case(&self, case: &Case, options: &Options) -> Outcome {
        let mut reached = Vec::new();
        let result = self.attempt(case, options, &mut reached);
        let (title, span, is_snapshot) = (case.title.to_owned(), case.span, case.is_snapshot());
        Outcome { title, span, is_snapshot, result, reached }
    }

    fn attempt(
        &self,
        case: &Case,
        options: &Options,
        reached: &mut Vec<u32>,
    ) -> Result<Option<Snapshot>, Failure> {
        let (lines, file, old) = match &case.body {
            Body::Test(test, setup) => {
                let solving = (&options.strict(Approach::default()), &options.control);
                test.run(self.start(&setup.clone()?)?, solving, expect::judge, reached)?;
                return Ok(None);
            }
            Body::Snapshot(lines, file, old) => (lines.clone()?, file.clone(), old.clone()),
        };
        let old = old.map_err(|problem| Error::new([problem], self.ruleset.sources()))?;
        let (mut parts, mut stored) = (Vec::new(), record::questions(old.as_deref().unwrap_or("")));
        for line in &lines {
            let heading = record::squeezed(&line.text);
            let earlier = stored.iter().position(|it| it.0 == heading).map(|n| stored.remove(n).1);
            let (text, marks) = match &line.roll {
                Some(script) => {
                    let roll =
                        self.at(line, |session, question| script.roll(session, &question))?;
                    (record::roll(&roll), roll.reached)
                }
                None => {
                    let answers = self.ask(line, options)?;
                    // What was accepted stands for as long as it describes the answer.
                    let text = match earlier {
                        Some(lines) if agreement::agrees(&lines, &answers) => {
                            lines.join("\n") + "\n"
                        }
                        _ => record::answers(&answers),
                    };
                    (text, answers.into_iter().flat_map(|answer| answer.reached).collect())
                }
            };
            reached.extend(marks);
            parts.push(format!("{heading}\n{text}"));
        }
        let (title, new) = (case.title.to_owned(), parts.join("\n").trim_end().to_owned());
        Ok(Some(Snapshot { file, title, old, new, accepted: false }))
    }

    /// The mistakes in its tests and snapshots that can be found without running them.
    pub fn check(&self) -> Vec<Error> {
        let check = |case: &Case| match &case.body {
            Body::Test(test, setup) => test.check(&self.start(&setup.clone()?)?),
            Body::Snapshot(lines, ..) => lines.clone()?.iter().try_for_each(|line| {
                self.at(line, |session, question| session.prepare(&question).map(drop))
            }),
        };
        on_every_core(|| self.cases.par_iter().filter_map(|case| check(case).err()).collect())
    }

    /// The queries and the answers of each line of a snapshot but its rolls. A test has none.
    pub fn answers(
        &self,
        case: &Case,
        control: &Control,
    ) -> Result<Vec<(String, Vec<Answer>)>, Error> {
        let Body::Snapshot(lines, ..) = &case.body else { return Ok(Vec::new()) };
        let options = Options { control: control.clone(), ..Options::default() };
        let answer = |line: Line| Ok((record::squeezed(&line.query), self.ask(&line, &options)?));
        lines.clone()?.into_iter().filter(|line| line.roll.is_none()).map(answer).collect()
    }

    fn ask(&self, line: &Line, options: &Options) -> Result<Vec<Answer>, Error> {
        self.at(line, |session, question| {
            session.ask(
                &Question { method: options.strict(question.method), ..question },
                &options.control,
            )
        })
    }

    /// Does something with a line's question, in a session that is set for it. Errors point at it.
    fn at<T>(
        &self,
        line: &Line,
        act: impl FnOnce(&Session, Question) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut question = line.question.clone();
        act(&self.start(&std::mem::take(&mut question.setup))?, question).map_err(|mut error| {
            let inside = |(span, _): &(Span, _)| {
                span.file == line.span.file && line.span.bytes().contains(&(span.start as usize))
            };
            for problem in error.diagnostics.iter_mut().filter(|it| !it.labels.iter().any(inside)) {
                problem.labels.push((line.span, "asked here".into()));
            }
            error
        })
    }

    fn start(&self, setup: &Setup) -> Result<Session, Error> {
        if *setup == Setup::default() {
            return self.usual.get_or_init(|| self.ruleset.start(setup)).clone();
        }
        self.ruleset.start(setup)
    }
}

/// Runs parallel work on threads that have room for the deepest rules that the limits allow.
pub(crate) fn on_every_core<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}

fn clash(file: &Location, first: Span, second: Span) -> Diagnostic {
    Diagnostic::check(format!("Two snapshots would both be kept in `{file}`"))
        .at(second, "this one")
        .at(first, "and this one")
        .help("make their titles differ in their first few words")
}
