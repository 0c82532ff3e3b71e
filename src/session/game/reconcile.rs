//! What edited rules have no room for is orphaned, and comes back when they have.
//!
//! Opening a game tries every orphan in its old place. One that is refused again is left out of the
//! next try. Whatever else is refused is cut out, which may in turn leave other things with nothing
//! to refer to, so this goes on until all that is left fits.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use toml::{Table, Value};

use super::orphan::{Orphan, cut_out};
use super::state::{self, Restored, SHEETS};
use super::tree;
use crate::core::diagnostic::{Diagnostic, Kind};
use crate::session::cast::Lengths;
use crate::session::{Error, Ruleset};

/// The most tries. Each but the first few follows one link in a chain of sheets that need another.
const MAX_TRIES: usize = 100;
/// A notice names no more things than this.
const MOST_NAMED: usize = 5;

/// Moves things between `state` and `orphans` until `state` holds all that fits, and nothing else.
pub fn reconcile(
    ruleset: &Ruleset,
    clocks: &Lengths,
    state: &mut Table,
    orphans: &mut Vec<Orphan>,
) -> Result<Restored, Error> {
    put_in_order(orphans);
    orphans.iter_mut().for_each(|part| part.refused = false);
    let (mut back, mut moved) = (Vec::new(), false);
    for _ in 0..MAX_TRIES {
        let mut trial = state.clone();
        let tried: Vec<_> =
            orphans.iter().map(|it| !it.refused && it.put_back(&mut trial)).collect();
        let back_in =
            orphans.iter().zip(&tried).filter(|(part, tried)| **tried && part.is_entry_of(SHEETS));
        restore_order(&mut trial, back_in.map(|(part, _)| (&part.from[1], part.place)));
        let (restored, cut) = match state::read(ruleset, clocks, &trial, None)? {
            Ok(restored) => (Some(restored), Vec::new()),
            Err(misfits) => (None, cut_out(&mut trial, misfits)),
        };
        if refuse_again(orphans, &tried, &cut) {
            continue;
        }
        let mut tried = tried.into_iter();
        back.extend(orphans.extract_if(.., |_| tried.next() == Some(true)));
        moved |= !(cut.is_empty() && back.is_empty());
        orphans.extend(cut);
        put_in_order(orphans);
        *state = trial;
        if let Some(mut restored) = restored {
            restored.changed |= moved;
            restored.notices.splice(..0, notices(&back, orphans));
            return Ok(restored);
        }
    }
    let message =
        "Too many of this game's sheets depend on one another, and on what these rules lack";
    Err(Diagnostic::new(Kind::Limit, message).into())
}

/// A sheet goes back before its fields, and an item before those that stood after it.
fn put_in_order(orphans: &mut [Orphan]) {
    orphans.sort_by_key(|part| (part.from.len(), part.item, part.place));
}

/// Marks those that were tried and have been cut out again. Gives whether there were any.
fn refuse_again(orphans: &mut [Orphan], tried: &[bool], cut: &[Orphan]) -> bool {
    let reasons: FxHashMap<_, _> = cut.iter().map(|part| (part.identity(), &part.why)).collect();
    let mut any = false;
    for (part, _) in orphans.iter_mut().zip(tried).filter(|(_, tried)| **tried) {
        if let Some(&why) = reasons.get(&part.identity()) {
            (part.refused, part.why, any) = (true, why.clone(), true);
        }
    }
    any
}

/// Moves the sheets that have just been put back from the end of the cast to their old places,
/// since reactions run in the cast's order.
pub fn restore_order<'a>(state: &mut Table, returning: impl Iterator<Item = (&'a String, usize)>) {
    let Some(Value::Table(sheets)) = state.get_mut(SHEETS) else { return };
    let places: FxHashMap<_, _> = returning.collect();
    let (back, others): (Vec<_>, Vec<_>) =
        std::mem::take(sheets).into_iter().partition(|(name, _)| places.contains_key(name));
    let mut others = others.into_iter();
    for sheet in back {
        let before = places[&sheet.0].saturating_sub(sheets.len());
        sheets.extend(others.by_ref().take(before).chain([sheet]));
    }
    sheets.extend(others);
}

/// Records what now stands in the place of each thing that the rules have refused.
pub fn note_stand_ins(state: &Table, orphans: &mut [Orphan]) {
    for part in orphans.iter_mut().filter(|part| part.refused && !part.item) {
        part.stand_in = tree::at(state, &part.from).cloned();
    }
}

/// One warning for all that came back, and one for each reason for keeping things aside.
fn notices(back: &[Orphan], orphans: &[Orphan]) -> Vec<Diagnostic> {
    let warning = |words: &str, parts: &[&Orphan]| {
        let titles = parts.iter().map(|part| part.title()).unique().collect_vec();
        let mut named = titles[..titles.len().min(MOST_NAMED)].join(", ");
        if titles.len() > MOST_NAMED {
            named += &format!(" and {} more", titles.len() - MOST_NAMED);
        }
        Diagnostic::new(Kind::Warning, format!("{words}: {named}"))
    };
    let mut aside: Vec<_> = orphans.iter().collect();
    aside.sort_by_key(|part| (!part.refused, part.refused.then_some(&part.why)));
    let groups = aside.chunk_by(|a, b| a.refused == b.refused && (!a.refused || a.why == b.why));
    let aside = groups.map(|parts| match parts[0].refused {
        true => warning(&format!("{}. Kept aside", parts[0].why), parts)
            .help("it stays in the saved game, and comes back when the rules have room for it"),
        false => warning("Still kept aside, since its place is gone or has changed in play", parts)
            .help("its old value is under [[kept]] in the saved game; delete it there when done"),
    });
    let back: Vec<_> = back.iter().collect();
    (!back.is_empty()).then(|| warning("Back in play", &back)).into_iter().chain(aside).collect()
}
