//! The rulesets that can be picked, and the files of each.

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;

use itertools::Itertools;
use serde::Serialize;

use super::{Draft, Id, Workbench};
use crate::core::diagnostic::Diagnostic;
use crate::session::{Control, Error, Files, Location, PathKind};
use crate::tools::ide::{Language, has_header, rulesets_in};

/// How many folders deep rulesets are looked for.
const MAX_DEPTH: usize = 3;
/// The most folders that are looked in.
const MAX_FOLDERS: usize = 2000;
/// Rules, hooks, casts, tables, chapters and snapshots.
const ENDINGS: [&str; 9] =
    ["rules", "rhai", "toml", "csv", "tsv", "md", "markdown", "json", "snap"];

/// Whether a file of this name may be part of a ruleset.
pub fn belongs(file: &Path) -> bool {
    file.extension().is_some_and(|own| ENDINGS.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Catalogue {
    /// The name of the store.
    folder: String,
    /// Its own, and then the bundled ones.
    rulesets: Vec<Id>,
    /// How the names of the files that a ruleset may have end.
    endings: Vec<&'static str>,
    /// That of the program.
    version: &'static str,
}

pub fn rulesets(bench: &Workbench, (): (), _: &Control) -> Result<Catalogue, Error> {
    let own = discover(&*bench.store, Location::path(""));
    let bundled: Vec<_> = Location::bundled_names().filter_map(Location::bundled).collect();
    Ok(Catalogue {
        folder: bench.store.name(),
        rulesets: own.iter().chain(&bundled).map(Id::of).collect(),
        endings: ENDINGS.into(),
        version: env!("CARGO_PKG_VERSION"),
    })
}

/// What a file holds, with the page's line ends.
pub fn saved_text(files: &dyn Files, file: &Location) -> Result<String, Diagnostic> {
    Ok(file.read(files)?.text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// What stands in a folder, apart from what is hidden.
pub fn entries(files: &dyn Files, folder: &Location) -> Vec<Location> {
    let mut all = folder.list(files).unwrap_or_default();
    all.retain(|it| !it.is_hidden());
    all
}

/// A folder and those under it, the nearest first, down to this depth.
pub fn folders(files: &dyn Files, top: Location, deepest: usize) -> Vec<Location> {
    let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
    let mut waiting = VecDeque::from([(top, 0)]);
    while let Some((folder, depth)) = waiting.pop_front().filter(|_| seen.len() < MAX_FOLDERS) {
        if !seen.insert(folder.store(files).identity(&folder.path)) {
            continue;
        }
        let mut inside = entries(files, &folder);
        inside.retain(|it| depth < deepest && it.kind(files) == Some(PathKind::Folder));
        waiting.extend(inside.into_iter().map(|it| (it, depth + 1)));
        found.push(folder);
    }
    found
}

/// The rulesets that can be picked, at or under a folder.
pub fn discover(files: &dyn Files, top: Location) -> Vec<Location> {
    let deepest = MAX_DEPTH - top.path.components().count().min(MAX_DEPTH);
    folders(files, top, deepest).iter().flat_map(|it| rulesets_in(files, it)).collect()
}

/// The folder that a ruleset is, or is one file of.
pub fn folder_of(files: &dyn Files, ruleset: &Location) -> Location {
    if ruleset.kind(files) == Some(PathKind::Folder) { ruleset.clone() } else { ruleset.folder() }
}

/// The files of a ruleset's folder that could be part of it. The first has its header.
pub fn own_files(files: &dyn Files, ruleset: &Id) -> Vec<Location> {
    let Some(location) = ruleset.rules() else { return Vec::new() };
    let folder = folder_of(files, &location);
    let (whole, mut all) = (folder == location, entries(files, &folder));
    all.retain(|it| match Language::of(&it.path) {
        Some(Language::Rules) => whole || Id::of(it) == *ruleset,
        _ => belongs(&it.path) && it.kind(files) == Some(PathKind::File),
    });
    all.sort_by_cached_key(|it| {
        let language = Language::of(&it.path);
        let is_first = language == Some(Language::Rules) && has_header(files, it);
        (language.map_or(u8::MAX, |it| it as u8), !is_first)
    });
    all
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct File {
    id: Id,
    /// Whether it is in the ruleset's own folder.
    own: bool,
    /// What is saved. A new file has nothing.
    text: Option<String>,
}

/// A ruleset's own files, and then those that it takes from elsewhere.
pub fn files(bench: &Workbench, draft: Draft, _: &Control) -> Result<Vec<File>, Error> {
    let (own, analysis) = (own_files(&draft.files(bench), &draft.ruleset), draft.analyse(bench));
    let all = own.iter().chain(analysis.files()).unique_by(|file| Id::of(file));
    let listed = all.enumerate().map(|(n, file)| File {
        id: Id::of(file),
        own: n < own.len(),
        text: saved_text(draft.saved(bench), file).ok(),
    });
    Ok(listed.filter(|it| it.text.is_some() || draft.edits.contains_key(&it.id)).collect())
}
