//! A parent's sample cast, under a setting that has changed the rules that it was written for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{Entry, Node};
use super::schema::{CHARACTER, Schema, is_required};
use crate::core::diagnostic::{Diagnostic, FileId, Span};
use crate::core::ir::Type;
use crate::lang::compile::{Amendment, key};

const NOT_FOR_THIS: &str = "the sample cast was not written for this";
const OWN_CAST: &str = "give this ruleset a `cast.toml` of its own";

/// The places in a cast that name what has been removed or overridden since it was written.
#[derive(Debug, Clone, Default)]
pub struct Outdated {
    removed: FxHashSet<Span>,
    /// Each with the place of the override.
    overridden: FxHashMap<Span, Span>,
    /// The files of the rulesets that it knows nothing of.
    newer: FxHashSet<FileId>,
}

impl Outdated {
    /// For a cast that was written for the rules of `layer`. It takes out the sheets that are gone.
    pub fn new(schema: &Schema<'_>, sheets: &mut Vec<Entry>, layer: usize) -> Self {
        let since = schema.compiled.amendments_unknown_to(layer);
        let removed = since.iter().flat_map(|it| it.removed()).map(|name| key(&name.text));
        let overridden = since.iter().filter(|it| it.overrides());
        let mut search = Search {
            removed: removed.collect(),
            overridden: overridden.map(|it| (key(&it.name.text), it.name.span)).collect(),
            found: Self { newer: schema.compiled.files_unknown_to(layer), ..Self::default() },
        };
        // A sheet that goes may be what another can't do without.
        while !search.removed.is_empty() {
            let gone = sheets.extract_if(.., |sheet| search.is_gone(schema, sheet));
            match Vec::from_iter(gone.map(|sheet| key(&sheet.name))) {
                names if names.is_empty() => break,
                names => search.removed.extend(names),
            }
        }
        sheets.iter().filter(|_| !since.is_empty()).for_each(|sheet| search.entry(sheet));
        search.found
    }

    /// Points the problem that a field has no value at the field, if a setting has added it.
    pub fn blame_missing(&self, mut problem: Diagnostic, field: Span) -> Diagnostic {
        if self.newer.contains(&field.file) {
            problem.labels.insert(0, (field, NOT_FOR_THIS.into()));
            problem.help = Some(format!("give it a default, or {OWN_CAST}"));
        }
        problem
    }

    /// Whether a problem is only that the cast names something that has been removed.
    pub fn excuses(&self, problem: &Diagnostic) -> bool {
        problem.labels.first().is_some_and(|(at, _)| self.removed.contains(at))
    }

    /// Points a problem with the value of an overridden field at the override.
    pub fn blame(&self, problem: &mut Diagnostic) {
        if let Some(&cause) = problem.labels.first().and_then(|(at, _)| self.overridden.get(at)) {
            problem.labels.insert(0, (cause, NOT_FOR_THIS.into()));
            problem.help = Some(OWN_CAST.into());
        }
    }
}

/// Points a problem with the default of an overridden field at the override.
pub fn blame_default(problem: &mut Diagnostic, amendments: &[Amendment]) {
    let Some(&(at, _)) = problem.labels.first() else { return };
    let is_about = |it: &Amendment| {
        it.extent.holds(at) && problem.message.starts_with(&format!("`{}`", it.name))
    };
    if let Some(cause) = amendments.iter().rfind(|it| it.overrides() && is_about(it)) {
        problem.labels.insert(0, (cause.name.span, "its default is outside this range".into()));
        problem.help = Some("give it another default".into());
    }
}

/// Names are held as their [`key`]s.
struct Search {
    removed: FxHashSet<String>,
    overridden: FxHashMap<String, Span>,
    found: Outdated,
}

impl Search {
    /// Whether a sheet's kind is removed, or the value of a field that it must have.
    fn is_gone(&self, schema: &Schema<'_>, sheet: &Entry) -> bool {
        let is_removed =
            |node: &Node| node.words().is_some_and(|it| self.removed.contains(&key(it)));
        let kind = match sheet.node.get("kind") {
            Some(kind) if is_removed(kind) => return true,
            Some(kind) => {
                let mut kinds = schema.program.kinds.iter();
                kinds.position(|it| Some(key(&it.name)) == kind.words().map(key))
            }
            None => Some(CHARACTER),
        };
        sheet.node.entries().unwrap_or_default().iter().any(|entry| {
            let field = kind.and_then(|kind| schema.field(kind, &entry.name));
            is_removed(&entry.node)
                && field.is_some_and(|(_, field)| is_required(field) && field.ty != Type::Text)
        })
    }

    fn entry(&mut self, entry: &Entry) {
        let name = key(&entry.name);
        // The value too, since another field may have taken the name.
        if self.removed.contains(&name) {
            self.found.removed.extend([entry.at, entry.node.at]);
        }
        self.found.overridden.extend(self.overridden.get(&name).map(|&by| (entry.node.at, by)));
        self.node(&entry.node);
    }

    fn node(&mut self, node: &Node) {
        // A cell may hold a list or a table.
        let mut words = node.words().unwrap_or_default().split([';', ',', ':', '=', '\n']);
        self.found
            .removed
            .extend(words.any(|it| self.removed.contains(&key(it))).then_some(node.at));
        node.entries().unwrap_or_default().iter().for_each(|entry| self.entry(entry));
        if let super::Data::List(items) = &node.data {
            items.iter().for_each(|item| self.node(item));
        }
    }
}
