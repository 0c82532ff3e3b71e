//! What a run of a suite found, as text and as JSON.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::{Change, Shift, Snapshot};
use crate::core::diagnostic::{Sources, Span, counted, printable};
use crate::session::written::{CoveragePoint, Failure};
use crate::session::{Location, Step};
use crate::tools::report::{Table, explanation, json, one_line};

/// The most figures of one question, and lines of one explanation, that the text shows.
const MOST_SHIFTS: usize = 12;
const MOST_LINES: usize = 60;

/// What a run of a suite found.
#[derive(Debug, Clone)]
pub struct Report {
    /// The ruleset's name.
    pub ruleset: String,
    /// One for each test and snapshot that ran, in the order written.
    pub outcomes: Vec<Outcome>,
    /// How many didn't match the filter.
    pub filtered_out: usize,
    /// How many call a rule that an interface leaves to a game, when the rules are stacked on none.
    pub need_a_game: usize,
    /// The `.snap` files that no snapshot writes.
    pub stale: Vec<Location>,
    /// With coverage: the ruleset's own rows, branches and reactions, and whether each was reached.
    pub coverage: Option<Vec<(CoveragePoint, bool)>>,
    /// The texts of the rules.
    pub sources: Sources,
}

/// How one test or snapshot went.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// Its title.
    pub title: String,
    /// Where the title stands.
    pub span: Span,
    /// Whether it is a snapshot.
    pub is_snapshot: bool,
    /// A snapshot's record; for a test, `None`; or why it stopped.
    pub result: Result<Option<Snapshot>, Failure>,
    /// The coverage points that it reached, if coverage was asked for.
    pub(crate) reached: Vec<u32>,
}

impl Outcome {
    /// `passed` or `failed`; or for a snapshot that has to be reviewed, `changed` or `missing`, and
    /// then `accepted`.
    pub fn status(&self) -> &'static str {
        match (&self.result, self.pending()) {
            (Err(_), _) => "failed",
            (Ok(Some(Snapshot { accepted: true, .. })), _) => "accepted",
            (_, None) => "passed",
            (_, Some(Snapshot { old: None, .. })) => "missing",
            (_, Some(_)) => "changed",
        }
    }

    /// Whether all is well.
    pub fn passed(&self) -> bool {
        self.result.is_ok() && self.pending().is_none()
    }

    /// Its snapshot, if that differs from the file or has none.
    pub fn pending(&self) -> Option<&Snapshot> {
        self.result.as_ref().ok()?.as_ref().filter(|it| !it.matches() && !it.accepted)
    }

    /// What went wrong, under a heading. Empty if nothing did.
    pub fn text(&self, colour: bool) -> String {
        let title = one_line(&self.title);
        match (&self.result, self.pending()) {
            (Err(Failure { error, trace }), _) => {
                let problems = error.render(colour);
                format!("FAILED {} \"{title}\"\n{problems}{}", self.kind(), last_lines(trace))
            }
            (_, None) => String::new(),
            (_, Some(Snapshot { old: None, new, .. })) => {
                format!("NEW snapshot \"{title}\"\n{}", indented(new.lines()))
            }
            (_, Some(snapshot)) => {
                let changes = snapshot.changes().into_iter().map(|it| change_text(&it, colour));
                format!("CHANGED snapshot \"{title}\"\n{}", changes.collect::<String>())
            }
        }
    }

    fn kind(&self) -> &'static str {
        if self.is_snapshot { "snapshot" } else { "test" }
    }

    fn json(&self, places: &mut Places) -> Json {
        let mut object = json!({"title": self.title, "kind": self.kind(), "status": self.status()});
        (object["file"], object["line"]) = places.json(self.span);
        match &self.result {
            Err(failure) => {
                object["error"] = json::error(&failure.error)["error"].take();
                object["trace"] = json!(failure.trace);
            }
            Ok(Some(snapshot)) => {
                object["snapshot"] = snapshot.file.to_string().into();
                object["changes"] = json!(snapshot.changes());
            }
            Ok(None) => {}
        }
        object
    }
}

impl Report {
    /// Whether every test passed and every snapshot matches.
    pub fn passed(&self) -> bool {
        self.outcomes.iter().all(Outcome::passed)
    }

    /// Stale files, coverage, and a last line of totals.
    pub fn summary(&self) -> String {
        let mut text = String::new();
        for file in &self.stale {
            let file = file.to_string();
            text += &format!(
                "STALE {}: no snapshot writes it, so it can be deleted\n",
                printable(&file)
            );
        }
        if let Some(coverage) = &self.coverage {
            let (mut places, mut missed) = (Places::new(&self.sources), 0);
            for (point, _) in coverage.iter().filter(|(_, reached)| !reached) {
                let (file, line) = places.of(point.span);
                text +=
                    &format!("UNREACHED {}:{line}: {}\n", printable(file), one_line(&point.what));
                missed += 1;
            }
            let all = coverage.len();
            text += &format!("Reached {} of {all} rows, branches and reactions\n", all - missed);
        }
        format!("{text}{}: {}\n", self.ruleset, self.totals())
    }

    fn totals(&self) -> String {
        let count = |status, is_snapshot| {
            let matching = |it: &&Outcome| it.status() == status && it.is_snapshot == is_snapshot;
            self.outcomes.iter().filter(matching).count() as u64
        };
        let mut parts = Vec::new();
        for status in ["passed", "accepted", "failed", "changed", "missing"] {
            let counts = [(count(status, false), "test"), (count(status, true), "snapshot")];
            let counts = counts.into_iter().filter(|(number, _)| *number > 0);
            let counts = counts.map(|(number, noun)| counted(number, noun)).join(" and ");
            parts.extend((!counts.is_empty()).then(|| format!("{counts} {status}")));
        }
        let skipped = "skipped for want of a game (add `--with GAME`)";
        for (number, what) in [(self.filtered_out, "filtered out"), (self.need_a_game, skipped)] {
            parts.extend((number > 0).then(|| format!("{number} {what}")));
        }
        if parts.is_empty() { "no tests or snapshots".into() } else { parts.join(", ") }
    }

    /// All that it holds.
    pub fn json(&self) -> Json {
        let mut places = Places::new(&self.sources);
        let mut object = json!({
            "ruleset": self.ruleset,
            "passed": self.passed(),
            "tests": self.outcomes.iter().map(|outcome| outcome.json(&mut places)).collect::<Json>(),
            "filtered_out": self.filtered_out,
            "need_a_game": self.need_a_game,
            "stale": self.stale.iter().map(Location::to_string).collect::<Json>(),
        });
        if let Some(coverage) = &self.coverage {
            let missed = coverage.iter().filter(|(_, reached)| !reached).map(|(point, _)| {
                let (file, line) = places.json(point.span);
                json!({"what": point.what, "file": file, "line": line})
            });
            object["coverage"] =
                json!({"total": coverage.len(), "unreached": missed.collect::<Json>()});
        }
        object
    }
}

/// Finds the lines of spans, reading each file once if they come in order.
struct Places<'a> {
    sources: &'a Sources,
    last: (Span, usize),
}

impl<'a> Places<'a> {
    fn new(sources: &'a Sources) -> Self {
        Self { sources, last: (Span::default(), 1) }
    }

    fn of(&mut self, span: Span) -> (&'a str, usize) {
        let (from, line) = match self.last {
            (last, line) if last.file == span.file && last.start <= span.start => {
                (last.start, line)
            }
            _ => (0, 1),
        };
        let between = self.sources.snippet(Span { start: from, end: span.start, ..span });
        self.last = (span, line + between.matches('\n').count());
        (self.sources.get(span.file).map_or("", |source| &source.name), self.last.1)
    }

    fn json(&mut self, span: Span) -> (Json, Json) {
        let (file, line) = self.of(span);
        (file.into(), line.into())
    }
}

fn indented<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.map(|line| format!("  {}", printable(line)).trim_end().to_owned() + "\n").collect()
}

fn last_lines(trace: &[Step]) -> String {
    let text = explanation(trace);
    let skipped = text.lines().count().saturating_sub(MOST_LINES);
    let gap = (skipped > 0).then(|| format!("({} before these)", counted(skipped as u64, "line")));
    indented(gap.as_deref().into_iter().chain(text.lines().skip(skipped)))
}

fn change_text(change: &Change, colour: bool) -> String {
    let mut text = indented([change.question.as_str()].into_iter());
    text += &indented(change.lines.iter().map(String::as_str));
    if change.shifts.is_empty() {
        return text;
    }
    let swept = change.shifts.iter().any(|shift| !shift.at.is_empty());
    let words = ["at", "outcome"].into_iter().skip(usize::from(!swept));
    let mut table = Table::headed(words, ["old", "new", "change"]);
    for shift in change.shifts.iter().take(MOST_SHIFTS) {
        table.row(cells(shift).into_iter().skip(usize::from(!swept)));
    }
    text.extend(table.text(colour).lines().map(|line| format!("    {line}\n")));
    if change.shifts.len() > MOST_SHIFTS {
        let more = counted((change.shifts.len() - MOST_SHIFTS) as u64, "other figure");
        text += &format!("    and {more} by no more than these\n");
    }
    text
}

fn cells(shift: &Shift) -> [String; 5] {
    let (unit, points) = if shift.percent { ("%", " points") } else { ("", "") };
    let places = if shift.change.abs() < 0.1 { 4 } else { 2 };
    let [old, new] = [shift.old, shift.new].map(|number| format!("{number:.places$}{unit}"));
    let change = format!("{:+.places$}{points}", shift.change);
    [shift.at.clone(), shift.outcome.clone(), old, new, change]
}
