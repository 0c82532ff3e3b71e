//! Gives each sheet of a cast its kind and its number, before any of them is read.

use super::document::{Data, Entry, Seen};
use super::schema::{CHARACTER, Schema};
use crate::core::diagnostic::{Diagnostic, Kind};
use crate::core::ir::{GLOBALS, MAX_SHEETS, Role, single_spaced};
use crate::engine::machine::World;
use crate::lang::compile::{CastNames, key};

/// The sheets' names, each sheet's entry, and the entries that can't be sheets.
type Roster<'a> = (CastNames, Vec<Option<&'a Entry>>, Vec<(&'a Entry, Diagnostic)>);

/// Adds a blank sheet for each entry, so that sheets can name one another in any order.
pub(super) fn add_sheets<'a>(
    schema: &Schema<'_>,
    world: &mut World,
    sheets: &'a [Entry],
) -> Roster<'a> {
    let mut names = CastNames::default();
    for sheet in 1..world.sheets() {
        names.add(world.name(sheet), (sheet as u32, world.kind(sheet) as u32));
    }
    let (mut entries, mut rejected, mut seen) =
        (vec![None; world.sheets() as usize], Vec::new(), Seen::default());
    for entry in sheets.iter().filter(|entry| entry.node.data != Data::Broken) {
        if world.sheets() as usize > MAX_SHEETS {
            rejected.push((entry, too_many_sheets().at(entry.at, "this is one too many")));
            break;
        }
        let single = names.sheets.get(&key(&entry.name)).copied();
        let kind = |()| kind_of(schema, entry, single.map(|(_, kind)| kind as usize));
        match (seen.add(entry).and_then(kind), single) {
            (Err(why), _) => rejected.push((entry, why)),
            (Ok(_), Some((sheet, _))) => entries[sheet as usize] = Some(entry),
            (Ok(kind), None) => {
                let name = single_spaced(&entry.name);
                let sheet = world.add_sheet(schema.program, kind, &name);
                names.add(&entry.name, (sheet as u32, kind as u32));
                entries.push(Some(entry));
            }
        }
    }
    for (slot, field) in schema.shared() {
        if let Role::Roster(kinds) = field.role {
            let roster: Vec<_> =
                (1..world.sheets()).filter(|&sheet| kinds >> world.kind(sheet) & 1 == 1).collect();
            let roster = world.heap.pack(&roster);
            world.set(GLOBALS.into(), slot, roster);
        }
    }
    (names, entries, rejected)
}

pub(super) fn too_many_sheets() -> Diagnostic {
    Diagnostic::new(Kind::Limit, format!("A cast can't have more than {MAX_SHEETS} sheets"))
}

/// The kind that a sheet asks for. `single` is that of the single sheet with its name.
fn kind_of(schema: &Schema<'_>, sheet: &Entry, single: Option<usize>) -> Result<usize, Diagnostic> {
    if sheet.node.entries().is_none() {
        let problem = Diagnostic::check(format!("`{}` is not a sheet", sheet.name));
        let help =
            "start each sheet with its name in single square brackets, and put its keys under that";
        return Err(problem.at(sheet.at, "").help(help));
    }
    let Some(node) = sheet.node.find("kind") else {
        return Ok(single.unwrap_or(CHARACTER));
    };
    let kinds = schema.program.kinds.iter().enumerate().skip(CHARACTER);
    let open =
        kinds.filter(|(number, kind)| single.map_or(!kind.single, |single| single == *number));
    let words = node.words().unwrap_or_default();
    let found = open.clone().find(|(_, kind)| key(&kind.name) == key(words));
    found.map(|(number, _)| number).ok_or_else(|| {
        let names = Vec::from_iter(open.map(|(_, kind)| &*kind.name));
        Diagnostic::check(format!("`{}` can't be of the kind {}", sheet.name, node))
            .at(node.at, "")
            .help(format!("it can be: {}", names.join(", ")))
            .suggest(words, names)
    })
}
