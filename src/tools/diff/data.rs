//! A diff for programs to read, with nothing left out: as JSON, or as the rows of a CSV file.

use serde_json::{Value as Json, json};

use super::{Change, Diff, Effect, Finding, Moved, Rolls, Shift};
use crate::session::{Answer, Distribution, Error};
use crate::tools::report::number::in_full;
use crate::tools::report::{Column, Table, json, mean, settings};

impl Diff {
    pub(super) fn json(&self) -> Json {
        let questions: Vec<_> = self.findings.iter().map(finding).collect();
        json!({"old": self.labels[0], "new": self.labels[1], "changes": self.changes, "questions": questions})
    }

    /// One row for each change to the rules, and one for each figure that has moved.
    pub(super) fn table(&self) -> Table {
        let mut table = Table::new(
            ["part", "what", "snapshot", "given", "outcome", "old", "new", "change"]
                .map(Column::left),
        );
        for Change { what, how, old, new } in &self.changes {
            table.row(["rules", what, "", "", "", &old.join("\n"), &new.join("\n"), how]);
        }
        for finding in self.findings.iter().filter(|finding| finding.has_changed()) {
            add_figures(&mut table, finding);
        }
        table
    }
}

/// Adds a row for each figure of a finding that has moved.
fn add_figures(table: &mut Table, finding: &Finding) {
    let (query, snapshot) = (finding.title(), finding.snapshot.as_deref().unwrap_or(""));
    let mut row =
        |part: &str, given: &str, outcome: &str, [old, new]: [String; 2], change: Option<f64>| {
            let change = change.map(|it| it.to_string()).unwrap_or_default();
            table.row([part, &query, snapshot, given, outcome, &old, &new, &change]);
        };
    match &finding.effect {
        Effect::Odds { answers, shifts, rolls } => {
            let given = |shift: &Shift| settings(answers[1].given(shift.points[1]));
            for shift in shifts {
                let (given, sides) = (given(shift), shift.sides(answers));
                for it in &shift.moved {
                    row("odds", &given, &it.label, it.shares(sides).map(in_full), Some(it.change));
                }
                if let [Some(old), Some(new)] = sides.map(Distribution::mean) {
                    row("mean", &given, "", [old, new].map(|it| it.to_string()), Some(new - old));
                }
            }
            if let Some(Rolls::Compared { share, example: Some(it), .. }) = rolls {
                let given = shifts.first().map(given).unwrap_or_default();
                row("rolls", &given, &it.words, it.outcomes.clone(), Some(share.probability()));
            }
        }
        Effect::Play { values, .. } => {
            row("play", "", "", values.each_ref().map(ToString::to_string), None)
        }
        Effect::Failed(errors) => {
            let messages = errors.each_ref().map(|it| it.iter().map(Error::message).collect());
            row("error", "", "", messages, None);
        }
    }
}

fn old_and_new<T: Into<Json>>([old, new]: [T; 2]) -> Json {
    json!({"old": old.into(), "new": new.into()})
}

fn finding(finding: &Finding) -> Json {
    let mut object = json!({"query": finding.question.title(), "snapshot": finding.snapshot, "changed": finding.has_changed()});
    if let Some(who) = &finding.question.method.best {
        object["best"] = who.as_str().into();
    }
    match &finding.effect {
        Effect::Odds { answers, shifts, rolls } => {
            if let Some(measure) = answers[1].measure() {
                object["measure"] = measure.into();
            }
            if let notes @ [_, ..] = &super::shifts::other_changes(answers)[..] {
                object["notes"] = notes.into();
            }
            object["points"] = answers[1].points.len().into();
            object["shifts"] = shifts.iter().map(|it| shift(answers, it)).collect();
            object["rolls"] = rolls.as_ref().map(roll_by_roll).into();
        }
        Effect::Play { values, .. } => {
            object["values"] = old_and_new(values.each_ref().map(json::value))
        }
        Effect::Failed(errors) => {
            object["errors"] =
                old_and_new(errors.each_ref().map(|error| error.as_ref().map(|it| it.message())))
        }
    }
    object
}

fn shift(answers: &[Answer; 2], shift: &Shift) -> Json {
    let sides = shift.sides(answers);
    let outcome = |moved: &Moved| {
        let [old, new] = [0, 1].map(|side| {
            let fraction = moved.chances[side].fraction().filter(|_| sides[side].unseen() == 0.0);
            json!({"probability": moved.shares(sides)[side], "fraction": fraction.map(|it| it.to_string())})
        });
        let (key, what) = match &moved.value {
            Some(value) => ("value", json::value(value)),
            None => ("message", json!(moved.label)),
        };
        json!({key: what, "old": old, "new": new, "change": moved.change})
    };
    let mut object = json!({
        "given": json::object(answers[1].given(shift.points[1])),
        "shift": shift.size,
        "method": old_and_new(sides.map(|side| side.method.name())),
        "mean": old_and_new(sides.map(Distribution::mean)),
        "outcomes": shift.moved.iter().map(outcome).collect::<Vec<_>>(),
    });
    if sides.iter().any(|side| side.mean_error().is_some()) {
        object["mean_error"] = old_and_new(sides.map(Distribution::mean_error));
    }
    if let notes @ [_, ..] = &mean::caveats(sides)[..] {
        object["notes"] = notes.into();
    }
    object
}

fn roll_by_roll(rolls: &Rolls) -> Json {
    match rolls {
        Rolls::OtherDice => json!({"compared": false, "why": "other dice"}),
        Rolls::TooMany => json!({"compared": false, "why": "too many"}),
        Rolls::Compared { share, unresolved, example } => json!({
            "compared": true,
            "share": share.probability(),
            "unresolved": unresolved,
            "fraction": share.fraction().filter(|_| *unresolved == 0.0).map(|fraction| fraction.to_string()),
            "example": example.as_ref().map(|it| json!({"dice": it.dice, "words": it.words, "old": it.outcomes[0], "new": it.outcomes[1]})),
        }),
    }
}
