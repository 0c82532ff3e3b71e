//! A diff for people to read: as text, or as Markdown for a post or a pull request.

use itertools::Itertools;

use super::{Change, Diff, Effect, Finding, Moved, Rolls, Shift};
use crate::core::diagnostic::counted;
use crate::session::Answer;
use crate::tools::report::number::{decimal, fine_percent, fine_percent_at, possible};
use crate::tools::report::{
    Block, Document, Format, Style, Table, joined, markdown, mean, one_line, settings,
};

/// Unless all are asked for, the most changes, lines of one change, questions, outcomes of one
/// question, and other points of its sweep that are listed.
const MOST_CHANGES: usize = 30;
const MOST_LINES: usize = 8;
const MOST_FINDINGS: usize = 10;
const MOST_OUTCOMES: usize = 12;
const MOST_POINTS: usize = 3;
/// The most letters of a query or a played value that are shown.
const LONGEST_CODE: usize = 160;

/// A diff in sentences and tables.
#[derive(Debug, Default)]
pub struct Words {
    pub opening: Document,
    /// The changes to the rules, line by line.
    pub changes: Vec<String>,
    /// Each question whose answer has changed, and how.
    pub findings: Vec<(String, Document)>,
    pub closing: Document,
}

impl Diff {
    /// The whole diff, ending in a new line.
    pub fn render(&self, format: Format, style: &Style) -> String {
        let as_markdown = match format {
            Format::Json => return crate::tools::report::json::line(&self.json()),
            Format::Csv => return self.table().csv(),
            _ => format == Format::Markdown,
        };
        let write = |it: &Document| if as_markdown { it.markdown() } else { it.text(style) };
        let Words { opening, changes, findings, closing } = self.words(style);
        let mut parts = vec![write(&opening)];
        if !changes.is_empty() {
            let listing = changes.join("\n");
            parts.push(
                if as_markdown { markdown::fenced("diff", &listing) } else { listing } + "\n",
            );
        }
        for (title, mut finding) in findings {
            parts.push(if as_markdown {
                format!("{}\n\n{}", markdown::code(&title), write(&finding))
            } else {
                finding.blocks.insert(0, Block::Heading(title));
                write(&finding)
            });
        }
        parts.extend((!closing.blocks.is_empty()).then(|| write(&closing)));
        parts.join("\n")
    }

    /// What text, Markdown and the workbench are made of.
    pub fn words(&self, style: &Style) -> Words {
        let mut words = Words::default();
        words.opening.heading(format!("{} → {}", self.labels[0], self.labels[1]));
        words.opening.lines(vec![match self.changes.len() {
            0 => "The rules are the same, apart from layout, comments and tests.".to_owned(),
            some => format!("{} to the rules:", counted(some as u64, "change")),
        }]);
        let changes = self.changes.iter().take(style.most(MOST_CHANGES));
        let lines = changes.flat_map(|change| listed(change, style.most(MOST_LINES)));
        words.changes = lines.map(|line| one_line(&line).into_owned()).collect();
        let changed: Vec<_> =
            self.findings.iter().filter(|finding| finding.has_changed()).collect();
        for finding in changed.iter().take(style.most(MOST_FINDINGS)) {
            let title = brief(&finding.title(), style.most(LONGEST_CODE));
            words.findings.push((title, self.finding(finding, style)));
        }
        let left_out = [
            (self.changes.len(), style.most(MOST_CHANGES), "change"),
            (changed.len(), style.most(MOST_FINDINGS), "changed answer"),
        ];
        let left_out = left_out.iter().filter(|(all, most, _)| all > most);
        let remarks = left_out.map(|(all, most, noun)| {
            format!("`--all` lists the other {}.", counted((all - most) as u64, noun))
        });
        words.closing.remarks(remarks.chain(self.summary(changed.len())).collect());
        words
    }

    fn summary(&self, changed: usize) -> Option<String> {
        let is_sampled = |finding: &Finding| matches!(&finding.effect, Effect::Odds { answers, .. } if sampled(answers));
        let as_far =
            if self.findings.iter().any(is_sampled) { ", as far as sampling can tell" } else { "" };
        Some(match (&*self.findings, changed) {
            ([], _) => {
                "There are no snapshots to compare. Give a query to see what this does to the odds."
                    .to_owned()
            }
            ([only], 1) if only.snapshot.is_none() => return None,
            ([only], _) if only.snapshot.is_none() => {
                let title = brief(&only.title(), LONGEST_CODE);
                format!("The odds of `{title}` are the same{as_far}.")
            }
            (all, _) => format!(
                "Of the snapshots' {}, {} the same answer{as_far}.",
                counted(all.len() as u64, "question"),
                match all.len() - changed {
                    0 => "none has".to_owned(),
                    1 => "1 has".to_owned(),
                    _ if changed == 0 => "all have".to_owned(),
                    some => format!("{some} have"),
                }
            ),
        })
    }

    fn finding(&self, finding: &Finding, style: &Style) -> Document {
        let (question, mut document) = (&finding.question, Document::default());
        let policies = question.setup.policies.iter().map(|policy| ("policy", policy));
        let set = settings(
            question.setup.options.iter().map(|(name, value)| (&**name, value)).chain(policies),
        );
        let origin = finding.snapshot.iter().map(|title| {
            joined(&[&format!("From the snapshot \"{title}\""), &set], ", with ") + "."
        });
        let mut lines: Vec<_> = origin.collect();
        lines.extend(
            question.method.best.iter().map(|who| format!("With best play by {who} on each side.")),
        );
        match &finding.effect {
            Effect::Odds { answers, shifts, rolls } => {
                let others = super::shifts::other_changes(answers);
                let is_all = shifts.is_empty() && !others.is_empty();
                lines.extend(others.into_iter().take(style.most(MOST_OUTCOMES)));
                if !is_all {
                    lines.extend(overview(answers, shifts, style.most(MOST_POINTS)));
                }
                document.lines(std::mem::take(&mut lines));
                if let Some(shift) = shifts.first() {
                    document.table(outcomes(answers, shift, style.most(MOST_OUTCOMES)));
                    lines.extend(mean::caveats(
                        shift.sides(answers).into_iter().filter(|it| mean::is_of_numbers(it)),
                    ));
                }
                lines.extend(rolls.iter().map(roll_by_roll));
                lines.extend(sampled(answers).then(|| {
                    "These figures are sampled, so changes within their margins are left out."
                        .to_owned()
                }));
            }
            Effect::Play { values, .. } => {
                let values = values.each_ref().map(ToString::to_string);
                let [old, new] = values.each_ref().map(|it| brief(it, style.most(LONGEST_CODE)));
                lines.push(match values[0] == values[1] {
                    true => "This play gives the same answer, with another explanation.".to_owned(),
                    false => format!("This play gave `{old}`, and now gives `{new}`."),
                });
            }
            Effect::Failed(errors) => {
                for (label, error) in self.labels.iter().zip(errors) {
                    lines.extend(error.iter().map(|why| format!("It fails under {label}: {why}.")));
                }
            }
        }
        document.lines(lines);
        document
    }
}

/// A heading, and the lines that have gone and come, as a patch would show them.
fn listed(change: &Change, most: usize) -> Vec<String> {
    let mut listing = vec![format!("{} {}", change.how, change.what)];
    let is_one_side = change.old.is_empty() || change.new.is_empty();
    for (sign, lines) in [('-', &change.old), ('+', &change.new)] {
        // Of something that is new or gone, its first line says enough unless it is short.
        let shown =
            if is_one_side && change.how != "changed" && lines.len() > most { 1 } else { most };
        listing.extend(lines.iter().take(shown).map(|line| format!("{sign}   {line}")));
        listing.extend(
            (lines.len() > shown).then(|| format!("{sign}   … {} more", lines.len() - shown)),
        );
    }
    listing
}

fn brief(code: &str, most: usize) -> String {
    let line = code.lines().map(str::trim).filter(|line| !line.is_empty()).join("; ");
    line.char_indices().nth(most).map_or(line.clone(), |(end, _)| format!("{}…", &line[..end]))
}

fn sampled(answers: &[Answer; 2]) -> bool {
    answers.iter().flat_map(|answer| &answer.points).any(|point| point.is_sampled())
}

/// A difference between chances, in percentage points.
fn points(change: f64) -> String {
    fine_percent(change.abs()).replace('%', "")
}

fn overview(answers: &[Answer; 2], shifts: &[Shift], most: usize) -> Vec<String> {
    let Some((largest, others)) = shifts.split_first() else {
        return vec!["The odds are the same.".to_owned()];
    };
    let place = |shift: &Shift| settings(answers[1].given(shift.points[1]));
    let size = points(largest.size);
    if answers[1].axes.is_empty() {
        return vec![format!("The odds shift by {size} points:")];
    }
    let next = others.iter().take(most);
    let next = next.map(|shift| format!("{} ({})", place(shift), points(shift.size))).join("; ");
    let next = if next.is_empty() { next } else { format!(" Next most: {next}.") };
    let (changed, all) = (shifts.len(), counted(answers[1].points.len() as u64, "setting"));
    vec![
        format!("It changes at {changed} of the sweep's {all}.{next}"),
        format!("It matters most at {}, where the odds shift by {size} points:", place(largest)),
    ]
}

/// The outcomes that have moved furthest, in their own order, and the mean.
fn outcomes(answers: &[Answer; 2], shift: &Shift, most: usize) -> Table {
    let mut table = Table::headed(["outcome"], ["old", "new", "change"]);
    let signed =
        |change: f64, size: String| format!("{}{size}", if change < 0.0 { '-' } else { '+' });
    let mut shown: Vec<(usize, &Moved)> = shift.moved.iter().enumerate().collect();
    shown.sort_by(|(_, a), (_, b)| b.change.abs().total_cmp(&a.change.abs()));
    shown.truncate(most);
    shown.sort_by_key(|(place, _)| *place);
    let sides = shift.sides(answers);
    for (_, moved) in &shown {
        let [old, new] = [0, 1].map(|side| fine_percent_at(sides[side], moved.shares(sides)[side]));
        table.row([moved.label.clone(), old, new, signed(moved.change, points(moved.change))]);
    }
    if shown.len() < shift.moved.len() {
        table.row([format!("{} more", shift.moved.len() - shown.len())]);
    }
    if let [Some(old), Some(new)] =
        sides.map(|side| side.mean().filter(|_| mean::is_of_numbers(side)))
    {
        let margin: f64 = sides.iter().filter_map(|side| side.mean_error()).sum();
        let change = match (new - old).abs() {
            size if size < margin => "unclear".to_owned(),
            size => signed(new - old, decimal(size, 3)),
        };
        let [old, new] = sides.map(|side| mean::figure(side, 3).unwrap_or_default());
        table.row(["mean".to_owned(), old, new, change]);
    }
    table
}

fn roll_by_roll(rolls: &Rolls) -> String {
    match rolls {
        Rolls::OtherDice => {
            "The two sides don't roll the same dice, so single rolls can't be compared.".to_owned()
        }
        Rolls::TooMany => {
            "There are too many ways for the dice to fall to compare single rolls.".to_owned()
        }
        Rolls::Compared { example: None, unresolved: 0.0, .. } => {
            "Every roll has the same outcome.".to_owned()
        }
        Rolls::Compared { example: None, .. } => {
            "Every roll but the rarest has the same outcome.".to_owned()
        }
        Rolls::Compared { share, unresolved, example: Some(example) } => {
            let (about, share) = match *unresolved > 0.0 {
                true => ("About ", possible(share.probability(), false)),
                false => ("", share.probability()),
            };
            let (share, words) = (fine_percent(share), &example.words);
            let [old, new] = &example.outcomes;
            format!("{about}{share} of rolls change outcome: {words} was {old}, is now {new}.")
        }
    }
}
