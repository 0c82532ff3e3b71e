//! The errors of one compilation, and the wording that many of them share.

use std::cell::RefCell;
use std::fmt::Display;

use super::scope::Scope;
use super::value::Typed;
use crate::core::diagnostic::{Diagnostic, Kind, Span};
use crate::lang::syntax::ast::Name;

/// The most errors that are reported at once.
const MOST_ERRORS: usize = 100;
/// After this many errors, no more time goes on looking for near spellings.
const MOST_SUGGESTIONS: usize = 50;

/// Every pass shares one. Reporting gives [`Typed::UNKNOWN`], with which checking can go on.
#[derive(Default)]
pub struct Report {
    errors: RefCell<Vec<Diagnostic>>,
    warnings: RefCell<Vec<Diagnostic>>,
    /// These count only if a setting's change has caused them.
    pub suspicions: RefCell<Vec<Diagnostic>>,
}

impl Diagnostic {
    pub(super) fn report_to(self, report: &Report) -> Typed {
        report.error(self)
    }
}

impl Report {
    pub fn add(&self, error: Diagnostic) {
        let kept = if error.kind == Kind::Warning { &self.warnings } else { &self.errors };
        kept.borrow_mut().push(error);
    }

    pub fn error(&self, error: Diagnostic) -> Typed {
        self.add(error);
        Typed::UNKNOWN
    }

    /// An error with one place.
    pub fn fail(&self, message: impl Into<String>, span: Span, remark: impl Into<String>) -> Typed {
        self.error(Diagnostic::check(message).at(span, remark))
    }

    pub fn extend(&self, errors: impl IntoIterator<Item = Diagnostic>) {
        self.errors.borrow_mut().extend(errors);
    }

    /// Reports that `name` is not declared, and offers the nearest of `known`. If its declaration
    /// couldn't be read, that has been reported already.
    pub fn unknown<S: AsRef<str> + Ord>(
        &self,
        scope: &Scope,
        error: Diagnostic,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Typed {
        if scope.broken.contains(name) {
            return Typed::UNKNOWN;
        }
        let known = self.has_time_to_suggest().then_some(known).into_iter().flatten();
        let mut known: Vec<S> = known.filter(|it| it.as_ref() != name).collect();
        known.sort_unstable();
        self.error(error.suggest(name, known))
    }

    pub fn has_time_to_suggest(&self) -> bool {
        self.count() <= MOST_SUGGESTIONS
    }

    pub fn count(&self) -> usize {
        self.errors.borrow().len()
    }

    /// Takes back all but the first `count`, and gives them.
    pub fn split_off(&self, count: usize) -> Vec<Diagnostic> {
        self.errors.borrow_mut().split_off(count)
    }

    /// Takes back all but the first `count`.
    pub fn truncate(&self, count: usize) {
        self.errors.borrow_mut().truncate(count);
    }

    /// The errors, or else the warnings, by their places and each once: code that is lowered twice finds its errors twice.
    pub fn finish(self) -> Vec<Diagnostic> {
        let mut errors = self.errors.into_inner();
        if errors.is_empty() {
            errors = self.warnings.into_inner();
            errors.truncate(MOST_ERRORS);
        }
        errors.sort_by_key(|error| error.labels.first().map(|(span, _)| *span));
        let mut seen = rustc_hash::FxHashSet::default();
        errors.retain(|error| {
            seen.insert((error.message.clone(), error.labels.first().map(|it| it.0)))
        });
        if errors.len() > MOST_ERRORS {
            let message =
                format!("{} more problems are left out", errors.drain(MOST_ERRORS..).len());
            errors.push(Diagnostic::check(message).help("mend these first"));
        }
        errors
    }
}

/// The error for the first of something that is past its limit.
pub fn too_many(most: usize, what: &str, span: Span) -> Diagnostic {
    let error = Diagnostic::new(Kind::Limit, format!("There can be at most {most} {what}"));
    error.at(span, "this is past the limit")
}

/// The error for a name that stands twice in one list.
pub fn twice(name: &Name, first: Span) -> Diagnostic {
    let error = problem!("`{name}` is named twice").help("rename one of them");
    error.at(name.span, "again here").at(first, "first here")
}

/// "`a`, `b` or `c`", cut short if it is long.
pub fn listed(names: impl IntoIterator<Item = impl Display>, word: &str) -> String {
    const SHOWN: usize = 12;
    let mut names = names.into_iter().fuse();
    let mut all = Vec::from_iter(names.by_ref().take(SHOWN).map(|name| format!("`{name}`")));
    if let more @ 1.. = names.count() {
        all.push(format!("{more} more"));
    }
    match all.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {word} {last}", rest.join(", ")),
        _ => all.concat(),
    }
}
