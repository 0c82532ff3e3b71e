//! A folder of several rulesets, which `check` and `test` take as a whole.

use itertools::Itertools;

use crate::session::{Error, Files, Location, PathKind};
use crate::tools::ide::rulesets_in;

/// The rulesets that these names stand for. With none, those of the current folder, if it has any.
pub fn rulesets_named(files: &dyn Files, names: &[String]) -> Vec<String> {
    let inside = |name: &str| {
        let mut found = Vec::new();
        if Location::bundled(name).is_none() {
            search(files, &Location::path(name), &mut found);
        }
        Vec::from_iter(found.iter().map(|it| it.path.to_string_lossy().into_owned()))
    };
    let or_itself = |name: &String| match inside(name) {
        found if found.is_empty() => vec![name.clone()],
        found => found,
    };
    if names.is_empty() { inside(".") } else { names.iter().flat_map(or_itself).collect() }
}

/// Adds the rulesets in a folder, or if it has no rules of its own, those in the folders under it.
fn search(files: &dyn Files, folder: &Location, found: &mut Vec<Location>) {
    if folder.kind(files) != Some(PathKind::Folder) {
        return;
    }
    match rulesets_in(files, folder) {
        own if own.is_empty() => {
            let entries = folder.list(files).unwrap_or_default().into_iter();
            entries.filter(is_searched).for_each(|it| search(files, &it, found));
        }
        own => found.extend(own),
    }
}

/// Hidden names and links are passed over.
fn is_searched(place: &Location) -> bool {
    !place.is_hidden() && !place.path.is_symlink()
}

/// Each error once: a mistake in a game is found again by each of its settings.
pub fn distinct(errors: Vec<Error>) -> Vec<Error> {
    errors.into_iter().unique_by(|error| error.render(false)).collect()
}
