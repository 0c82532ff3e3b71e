//! What a change by hand did to the sheets, for the log.

use rustc_hash::FxHashMap;

use crate::core::ir::{Value, spaced};
use crate::engine::play::Step;
use crate::session::Session;
use crate::session::prose::or_none;

/// A line for each sheet that came or went, and for each field that changed.
pub fn between(old: &Session, new: &Session) -> Vec<Step> {
    let line = |label: String, figure: String, remark: String| Step::Line { label, figure, remark };
    let said = |words: String| line(words, String::new(), String::new());
    let mut earlier = FxHashMap::from_iter(old.sheets().map(|sheet| (sheet.name(), sheet)));
    let mut lines = Vec::new();
    for sheet in new.sheets() {
        let Some(before) = earlier.remove(sheet.name()) else {
            lines.push(said(format!("{} joins", spaced(sheet.name()))));
            continue;
        };
        for ((name, was), (_, now)) in before.stored().zip(sheet.stored()) {
            let owner = spaced(sheet.name());
            if let ("traits", Value::List(old), Value::List(new)) = (name, &was, &now) {
                for (verb, all, others) in [("loses", old, new), ("gains", new, old)] {
                    for own in all.iter().filter(|own| !others.contains(own)) {
                        lines.push(line(format!("{owner} {verb}"), String::new(), or_none(own)));
                    }
                }
                continue;
            }
            let (is_short, was) = (matches!(now, Value::Int(_) | Value::Bool(_)), or_none(&was));
            let (label, now) = (format!("{owner}'s {}", spaced(name)), or_none(&now));
            match is_short {
                _ if now == was => {}
                true => lines.push(line(label, now, format!("was {was}"))),
                false => lines.push(line(label, String::new(), format!("now {now}; was {was}"))),
            }
        }
    }
    let gone = old.sheets().filter(|sheet| earlier.contains_key(sheet.name()));
    lines.extend(gone.map(|sheet| said(format!("{} leaves", spaced(sheet.name())))));
    lines
}
