//! A ruleset, read and checked.

use std::path::Path;
use std::sync::Arc;

use super::gather::{Gatherer, Origin, rules_files};
use super::{Error, Files, Location, Memory};
use crate::core::diagnostic::{Diagnostic, FileId, Kind, Sources};
use crate::core::ir::Program;
use crate::lang::compile::{Amendment, Compiled, Layer, compile};
use crate::session::cast::Cast;

/// Checked rules, with everything that they extend. Cheap to clone and to share between threads.
#[derive(Debug, Clone)]
pub struct Ruleset(Arc<Loaded>);

#[derive(Debug)]
struct Loaded {
    compiled: Compiled,
    sources: Sources,
    locations: Vec<Location>,
    /// That of the ruleset itself, or of the first of a stack.
    origin: Option<Origin>,
    /// That of each layer, but for the one that makes a stack.
    origins: Vec<Origin>,
    problems: Vec<Diagnostic>,
}

impl Location {
    /// The bundled ruleset of this name, or else the file or folder at this path.
    pub fn of_rules(files: &dyn Files, rules: &str) -> Result<Self, Error> {
        let at_path = || Some(Self::path(rules)).filter(|path| path.kind(files).is_some());
        Self::bundled(rules).or_else(at_path).ok_or_else(|| {
            let names: Vec<_> = Self::bundled_names().collect();
            Diagnostic::new(
                Kind::Io,
                format!("There is no ruleset, file or folder called `{rules}`"),
            )
            .help(format!("the bundled rulesets are {}", names.join(", ")))
            .suggest(rules, names)
            .into()
        })
    }
}

impl Ruleset {
    /// No rules at all, for plain dice. Its name is `dice`.
    pub fn plain() -> Self {
        Self::analyse(&Memory::default(), &[], false)
    }

    /// The bundled ruleset of this name.
    pub fn bundled(name: &str) -> Result<Self, Error> {
        Self::load(&Memory::default(), name)
    }

    /// A ruleset of one text, which may extend bundled ones. `name` names it in diagnostics.
    pub fn from_text(name: &str, text: &str) -> Result<Self, Error> {
        Self::at(&Memory::default().with(name, text), &[Location::path(name)])
    }

    /// A bundled ruleset's name, or else the path of a file or folder.
    pub fn load(files: &dyn Files, rules: &str) -> Result<Self, Error> {
        Self::stack(files, rules, &[])
    }

    /// As [`load`](Self::load), with the rulesets `with` stacked on top.
    pub fn stack(files: &dyn Files, rules: &str, with: &[String]) -> Result<Self, Error> {
        let names = [rules].into_iter().chain(with.iter().map(String::as_str));
        let locations = names.map(|name| Location::of_rules(files, name));
        Self::at(files, &locations.collect::<Result<Vec<_>, _>>()?)
    }

    /// The ruleset in `folder` if it holds any rules files, and otherwise plain dice.
    pub fn in_folder(files: &dyn Files, folder: &Path) -> Result<Self, Error> {
        let folder = Location::path(folder);
        let has_rules = rules_files(files, &folder).is_ok_and(|found| !found.is_empty());
        Self::at(files, Some(folder).filter(|_| has_rules).as_slice())
    }

    /// The rulesets at these locations, each stacked on those before it.
    pub fn at(files: &dyn Files, locations: &[Location]) -> Result<Self, Error> {
        Self::analyse(files, locations, false).checked()
    }

    /// As [`at`](Self::at), but sooner, since tests and snapshots are left out.
    pub(crate) fn without_tests(files: &dyn Files, locations: &[Location]) -> Result<Self, Error> {
        Self::read(Gatherer::new(files, false), locations, false).checked()
    }

    fn checked(self) -> Result<Self, Error> {
        Error::check(self.0.problems.clone(), self.sources())?;
        Ok(self)
    }

    /// Reads and checks as much as it can, for an editor. [`warnings`](Self::warnings) then holds
    /// the errors too, and if there are any, nothing may be run.
    pub(crate) fn analyse(files: &dyn Files, locations: &[Location], with_index: bool) -> Self {
        Self::read(Gatherer::new(files, true), locations, with_index)
    }

    fn read(mut found: Gatherer, locations: &[Location], with_index: bool) -> Self {
        let mut tops = Vec::new();
        for location in locations {
            tops.extend(found.ruleset(location, None).filter(|top| !tops.contains(top)));
        }
        let cast = found.inherited_cast(&tops);
        let origin = tops.first().map(|&first| Origin { cast, ..found.origins[first].clone() });
        if tops.len() > 1 {
            let names: Vec<_> = tops.iter().map(|&top| &*found.layers[top].name).collect();
            let name = names.join("+").into();
            found.layers.push(Layer { name, parents: tops, ..Layer::default() });
        }
        let Gatherer { sources, locations, layers, origins, mut problems, incomplete, .. } = found;
        let (compiled, checked) = compile(layers, with_index);
        if !incomplete {
            problems.extend(checked);
        }
        Self(Arc::new(Loaded { compiled, sources, locations, origin, origins, problems }))
    }

    /// The declared name. A stack's is its parts' names, joined with `+`.
    pub fn name(&self) -> &str {
        self.compiled().layers.last().map_or("dice", |layer| &layer.name)
    }

    /// The header's doc comment.
    pub fn doc(&self) -> &str {
        self.0.origin.as_ref().map_or("", |origin| &origin.doc)
    }

    /// Its file or folder; for a stack, the first one's. Plain dice have none.
    pub fn location(&self) -> Option<&Location> {
        Some(&self.0.origin.as_ref()?.location)
    }

    /// The folder that its hooks, casts and snapshots are in.
    pub fn folder(&self) -> Option<&Location> {
        Some(&self.0.origin.as_ref()?.folder)
    }

    /// What checking found that stops nothing.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.problems
    }

    /// Every text that it was read from.
    pub fn sources(&self) -> &Sources {
        &self.0.sources
    }

    /// Where one of its [`sources`](Self::sources) was read from.
    pub fn location_of(&self, file: FileId) -> Option<&Location> {
        self.0.locations.get(file.0 as usize)
    }

    /// Its `cast.toml`, or else its first parent's.
    pub fn sample_cast(&self) -> Option<&Cast> {
        Some(&self.0.origin.as_ref()?.cast.as_ref()?.0)
    }

    /// The layer whose rules the sample cast was written for.
    pub(super) fn sample_layer(&self) -> Option<usize> {
        Some(self.0.origin.as_ref()?.cast.as_ref()?.1)
    }

    /// The changes to those rules.
    pub(super) fn changes_since_sample(&self) -> Vec<&Amendment> {
        self.sample_layer().map_or_else(Vec::new, |it| self.compiled().amendments_unknown_to(it))
    }

    pub(super) fn origins(&self) -> &[Origin] {
        &self.0.origins
    }

    pub(crate) fn compiled(&self) -> &Compiled {
        &self.0.compiled
    }

    pub(crate) fn program(&self) -> &Program {
        &self.compiled().program
    }
}
