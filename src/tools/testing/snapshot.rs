//! A snapshot's file, in the format of the `insta` crate, and how it differs from the rules.

use rustc_hash::FxHashMap;
use serde::Serialize;
use similar::{Algorithm, capture_diff_slices};

use super::record::{Figure, figures, questions, squeezed};
use crate::core::ir::phrase;
use crate::session::Location;
use crate::tools::report::number::rounded;

/// The most letters of a title that go into a file's name.
const LONGEST_NAME: usize = 50;

/// What a snapshot records now, beside what was accepted.
#[derive(Debug, Clone)]
pub struct Snapshot {
    /// Its `.snap` file.
    pub file: Location,
    /// Its title.
    pub title: String,
    /// The record in the file, if there is a file.
    pub old: Option<String>,
    /// The record that the rules give now. Stored figures that still agree with them are kept.
    pub new: String,
    /// Whether the new record has been written to the file since.
    pub accepted: bool,
}

/// How the answer to one question of a snapshot has changed.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Change {
    /// The question, as it is written.
    pub question: String,
    /// The figures that have moved, the furthest first.
    pub shifts: Vec<Shift>,
    /// Where no figure shows the change: the lines, each after `-`, `+` or a space.
    pub lines: Vec<String>,
}

/// A figure that has moved.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Shift {
    /// The point of the sweeps, as in `n = 3`. Empty if there are none.
    pub at: String,
    /// An outcome, or `mean`.
    pub outcome: String,
    /// Whether the figures are percentages.
    pub percent: bool,
    /// The figure that was accepted.
    pub old: f64,
    /// The figure now.
    pub new: f64,
    /// The difference: for percentages, in points.
    pub change: f64,
}

/// The name of a snapshot's file, which is the same on every file system.
pub fn file_name(ruleset: &str, title: &str) -> String {
    let letters: String = phrase(title).chars().filter(|&letter| letter != '\'').collect();
    let words = letters.split(|letter: char| !letter.is_alphanumeric()).filter(|it| !it.is_empty());
    let name: String = words.collect::<Vec<_>>().join("_").chars().take(LONGEST_NAME).collect();
    format!("{ruleset}__{}.snap", name.trim_end_matches('_'))
}

/// The record in a file: what follows the header, however its lines end.
pub fn record_in(file: &str) -> String {
    let mut lines = file.lines().map(str::trim_end);
    if lines.clone().next() == Some("---") {
        lines.by_ref().skip(1).find(|line| *line == "---");
    }
    lines.collect::<Vec<_>>().join("\n").trim_end().to_owned()
}

impl Snapshot {
    /// Whether the rules still give what was accepted.
    pub fn matches(&self) -> bool {
        self.old.as_ref() == Some(&self.new)
    }

    /// The whole file for the new record.
    pub fn text(&self) -> String {
        // A JSON string is also a YAML one.
        let title = serde_json::Value::from(squeezed(&self.title));
        format!("---\ndescription: {title}\n---\n{}\n", self.new)
    }

    /// The questions whose answers differ, with any that have come or gone.
    pub fn changes(&self) -> Vec<Change> {
        let (old, new) = (questions(self.old.as_deref().unwrap_or("")), questions(&self.new));
        let mut unmatched: FxHashMap<&str, Vec<&[&str]>> = FxHashMap::default();
        for (question, lines) in old.iter().rev() {
            unmatched.entry(question).or_default().push(lines);
        }
        let mut earlier = |question| unmatched.get_mut(question).and_then(Vec::pop);
        let mut changes = Vec::new();
        for (question, lines) in &new {
            changes.extend(change(question, earlier(*question).unwrap_or(&[]), lines));
        }
        for (question, _) in &old {
            changes.extend(earlier(*question).and_then(|lines| change(question, lines, &[])));
        }
        changes
    }
}

fn change(question: &str, old: &[&str], new: &[&str]) -> Option<Change> {
    if old == new {
        return None;
    }
    let has_figures = !question.starts_with("roll") && !old.is_empty() && !new.is_empty();
    let shifts = if has_figures { shifts(&figures(old), &figures(new)) } else { Vec::new() };
    let mut lines = Vec::new();
    if shifts.is_empty() {
        let edits = capture_diff_slices(Algorithm::Patience, old, new);
        let changes = edits.iter().flat_map(|edit| edit.iter_changes(old, new));
        lines.extend(changes.map(|line| format!("{}{}", line.tag(), line.value())));
    }
    Some(Change { question: question.to_owned(), shifts, lines })
}

/// An outcome that only one side lists has no chance on the other.
fn shifts(old: &[Figure], new: &[Figure]) -> Vec<Shift> {
    let by_place = |figures: &[Figure<'_>]| -> FxHashMap<_, _> {
        figures.iter().map(|it| (place(it), it.number)).collect()
    };
    let (before, after) = (by_place(old), by_place(new));
    let gone = old.iter().filter(|figure| !after.contains_key(&place(figure)));
    let shift = |figure: &Figure| {
        let number = |side: &FxHashMap<_, f64>| {
            side.get(&place(figure)).copied().or(figure.chance.then_some(0.0))
        };
        let (old, new) = (number(&before)?, number(&after)?);
        let (at, outcome, percent) = place(figure);
        let change = rounded(new - old, 4);
        (old != new).then_some(Shift { at, outcome, percent, old, new, change })
    };
    let mut shifts: Vec<_> = new.iter().chain(gone).filter_map(shift).collect();
    // The last place of a change is only rounding, and mustn't decide the order.
    shifts
        .sort_by_key(|it| std::cmp::Reverse((it.percent, (it.change.abs() * 1e3).round() as u64)));
    shifts
}

fn place(figure: &Figure) -> (String, String, bool) {
    (figure.point.to_owned(), figure.label.to_owned(), figure.chance)
}
