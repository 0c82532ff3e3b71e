//! Saved games of earlier formats.

use toml::{Table, Value};

use super::saved::Saved;
use super::state::{NAMES, PILES};
use super::variables::{LIST, NEVER, ONE_OF, OPTIONAL, made_of};
use crate::core::diagnostic::Span;
use crate::core::ir;
use crate::lang::syntax::MAX_DEPTH;
use crate::session::values::split;

/// Format 1 held the clocks' phases among the piles, and its names' types as the language
/// writes them. It didn't list its clocks or its levels' traits, so those start from the rules
/// that it is opened under. It had no log, which starts with the entries that can be undone.
pub fn from_format_1(saved: &mut Saved) {
    for step in &saved.undo {
        saved.log.add(&step.entry, step.entries, &[], &ir::Value::None);
    }
    for ty in saved.each_mut(NAMES).filter_map(|name| name.get_mut("type")) {
        *ty = type_written(ty.as_str().unwrap_or_default(), 0);
    }
    let set_aside = saved.orphans.extract_if(.., |part| clock_of(&part.from).is_some());
    let set_aside = set_aside.filter_map(|part| phase(clock_of(&part.from)?, &part.value));
    saved.date = set_aside.chain(take_phases(&mut saved.state)).collect();
    saved.clocks.extend(saved.date.keys().map(|clock| (clock.clone(), Default::default())));
    let mut date = saved.date.clone();
    for step in saved.undo.iter_mut().rev() {
        let before = take_phases(&mut step.was);
        if !before.is_empty() {
            date.extend(before);
            step.date = Some(date.clone());
        }
    }
}

fn type_written(text: &str, depth: usize) -> Value {
    let inner = |text: &str| type_written(text.trim(), depth + 1);
    let between = |open, close| text.strip_prefix(open)?.strip_suffix(close);
    match text {
        _ if depth > MAX_DEPTH => text.into(),
        "none" => made_of(OPTIONAL, NEVER),
        _ if let Some(content) = text.strip_suffix('?') => made_of(OPTIONAL, inner(content)),
        _ if let Some(item) = between('[', ']') => made_of(LIST, inner(item)),
        _ if let Some(parts) = between('(', ')') => Value::Array(
            split(parts, Span::default()).iter().map(|at| inner(&parts[at.bytes()])).collect(),
        ),
        _ if text.contains('|') => made_of(ONE_OF, Vec::from_iter(text.split('|').map(inner))),
        _ => text.into(),
    }
}

fn clock_of(path: &[String]) -> Option<&str> {
    match path {
        [section, name] if section == PILES => name.strip_suffix(".phase"),
        _ => None,
    }
}

fn phase(clock: &str, ticks: &Value) -> Option<(String, u64)> {
    Some((clock.to_owned(), ticks.as_integer()?.try_into().ok()?))
}

fn take_phases(state: &mut Table) -> Vec<(String, u64)> {
    let mut phases = Vec::new();
    if let Some(Value::Table(shared)) = state.get_mut(PILES) {
        shared.retain(|name, ticks| {
            let found = name.strip_suffix(".phase").and_then(|clock| phase(clock, ticks));
            found.map(|found| phases.push(found)).is_none()
        });
        if shared.is_empty() {
            state.remove(PILES);
        }
    }
    phases
}
