//! Takes an error in a ruleset that knows nothing of a change back to the change that causes it.
//!
//! The cause is found by bisection: it is the first change with which the rules have that error.
//! So whatever the checker can find is blamed rightly, and rules with no errors pay nothing.

use ast::{DeclarationKind as Is, Keyword, Naming, Sort};

use super::parts::{Part, parts};
use super::{Amendment, Edit};
use crate::core::diagnostic::FileId;
use crate::lang::compile::Layer;
use crate::lang::compile::definitions::{Definitions, layers_by_file};
use crate::lang::compile::grid::NO_ROW;
use crate::lang::compile::prelude::*;

/// After compiling the rules this many times, any more errors are left where they are found.
const MOST_TRIES: usize = 64;

/// What compiling the rules in force has found.
pub struct Problems {
    pub certain: Vec<Diagnostic>,
    /// See [`Report::suspicions`]. Each is about a call, which is its last place.
    pub suspected: Vec<Diagnostic>,
}

impl Problems {
    fn include(&self, error: &Diagnostic) -> bool {
        let mut all = self.certain.iter().chain(&self.suspected);
        all.any(|it| it.message == error.message && place(it) == place(error))
    }
}

/// `problems_with(n)` gives those of the rules with only the first `n` amendments.
pub fn blame(
    Problems { certain, suspected }: Problems,
    written: &[Layer],
    amendments: &[Amendment],
    problems_with: impl Fn(usize) -> Problems,
) -> Vec<Diagnostic> {
    if amendments.is_empty() || certain.is_empty() && suspected.is_empty() {
        return certain;
    }
    let (stack, parts) = (Definitions::new(written), parts(written));
    let (layer_of, tried) = (layers_by_file(written), FxHashMap::default());
    let mut inquiry = Inquiry { stack, parts, layer_of, amendments, problems_with, tried };
    let mut all = Vec::new();
    for error in certain {
        let about = error.labels.first().filter(|_| error.kind != Kind::Warning);
        all.push(inquiry.recast(&error, about).unwrap_or((error, None)));
    }
    all.extend(suspected.iter().filter_map(|it| inquiry.recast(it, it.labels.last())));
    // A rule may name what is removed many times, and is mended once.
    let mut seen = FxHashSet::default();
    all.retain(|(error, text)| text.is_none() || seen.insert((error.message.clone(), *text)));
    all.into_iter().map(|(error, _)| error).collect()
}

struct Inquiry<'a, F> {
    stack: Definitions<'a>,
    parts: Vec<Part<'a>>,
    layer_of: FxHashMap<FileId, usize>,
    amendments: &'a [Amendment],
    problems_with: F,
    /// What `problems_with` has given so far.
    tried: FxHashMap<usize, Problems>,
}

impl<'a, F: Fn(usize) -> Problems> Inquiry<'a, F> {
    /// An error as a fault of its cause, with the text that must be mended. There is none if the
    /// ruleset that holds the place that it is `about` knows of that cause.
    fn recast(
        &mut self,
        error: &Diagnostic,
        about: Option<&(Span, String)>,
    ) -> Option<(Diagnostic, Option<Span>)> {
        let about = about?.0;
        let layer = self.layer_of.get(&about.file).copied();
        let layer = layer.or_else(|| Some(self.parts_at(about).next()?.around.layer))?;
        let known = self.stack.ancestors[layer].clone();
        if self.amendments.iter().all(|it| known[it.layer]) || self.tried.len() >= MOST_TRIES {
            return None;
        }
        let cause = self.cause(error).filter(|cause| !known[cause.layer])?;
        let around = self.parts_at(place(error)?);
        let part = around.min_by_key(|it| (it.extent.bytes().len(), it.name.span != cause.target));
        let victim = (&*self.stack.layers[layer].name, self.stack.ancestors[cause.layer][layer]);
        Some((blamed(error, cause, victim, part), part.map(|it| it.extent)))
    }

    /// The first amendment with which the rules have an error, unless they have it with none.
    fn cause(&mut self, error: &Diagnostic) -> Option<&'a Amendment> {
        let needed = Vec::from_iter(0..self.amendments.len()).partition_point(|&count| {
            !self.tried.entry(count).or_insert_with(|| (self.problems_with)(count)).include(error)
        });
        self.amendments[..needed].last()
    }

    /// The parts that hold a place, which may be in a hook's script or a table's own file.
    fn parts_at(&self, place: Span) -> impl Iterator<Item = &Part<'a>> {
        let own_file = |part: &Part| match &part.declaration.kind {
            Is::Hook(hook) => {
                Some(self.stack.layers[part.around.layer].scripts.get(&hook.file.text)?.0)
            }
            Is::Table(table) => Some(table.file.as_ref().and(table.rows.first())?.span.file),
            _ => None,
        };
        self.parts
            .iter()
            .filter(move |it| it.extent.holds(place) || own_file(it) == Some(place.file))
    }
}

fn place(error: &Diagnostic) -> Option<Span> {
    error.labels.first().map(|(span, _)| *span)
}

/// An error in the `part` of the ruleset `victim`, as a fault of its `cause`. A setting can mend
/// only a parent.
fn blamed(
    error: &Diagnostic,
    cause: &Amendment,
    (victim, is_parent): (&str, bool),
    part: Option<&Part>,
) -> Diagnostic {
    let (word, name, removes) = (cause.sort.word(), &cause.name, !cause.removed().is_empty());
    let mut blamed = error.clone();
    let own = error.labels.iter().position(|(span, _)| span.file == name.span.file);
    if let (Some(own), Edit::Extend(_)) = (own, &cause.edit) {
        // Two settings add the same thing, and the error says so already.
        blamed.labels.swap(0, own);
        return blamed;
    }
    if removes {
        blamed.message = format!("`{victim}` still needs the {word} `{name}`");
        blamed.labels[0].1.clone_from(&error.message);
    }
    let remark = if removes {
        "this removes it".into()
    } else {
        format!("`{victim}` was not written for this")
    };
    blamed.labels.insert(0, (name.span, remark));
    match part {
        Some(Part { declaration, sort: Sort::Declared(_), .. })
            if matches!(declaration.kind, Is::Change(_)) =>
        {
            blamed.help("stack only one of these rulesets")
        }
        Some(part) if is_parent => blamed.help(advice(error, cause, part)),
        Some(part) => {
            blamed.help(format!("in a ruleset that extends both, {}", advice(error, cause, part)))
        }
        None if removes => blamed.help(format!("declare another {word} `{name}`")),
        None => blamed,
    }
}

/// What to write in the setting, to mend an error in a `part` of its parent.
fn advice(error: &Diagnostic, cause: &Amendment, part: &Part) -> String {
    let (own_word, own_name, removes) = (part.sort.word(), &part.name, !cause.removed().is_empty());
    let gap = error.message.split_once(NO_ROW).map(|(_, values)| values);
    let in_rows = |table: &ast::Table| {
        let spans = table.rows.iter().map(|row| row.key_span).chain([table.name.span]);
        spans.into_iter().any(|span| Some(span) == place(error))
    };
    match (&part.declaration.kind, part.sort) {
        (Is::Table(table), _) if let Some(values) = gap.filter(|_| in_rows(table)) => {
            format!("write `override row {own_name} {{ {values} -> … }}`")
        }
        (Is::Rows(..), _) => format!("replace the table with `override table {own_name}`"),
        (Is::Field(_) | Is::Characteristic(_), Sort::Declared(_))
            if part.name.span == cause.target =>
        {
            "give it a new default too".into()
        }
        (_, Sort::Declared(keyword))
            if keyword.syntax().naming == Naming::Overridable
                || matches!(keyword, Keyword::Field(_)) =>
        {
            let or_remove = if removes {
                format!(", or write `remove {}` too", part.title())
            } else {
                String::new()
            };
            format!("replace it with `override {own_word} {own_name}`{or_remove}")
        }
        _ => format!("write `remove {}` too, and declare another if it is wanted", part.title()),
    }
}
