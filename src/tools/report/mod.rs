//! Answers as people and programs read them: text, Markdown, CSV and JSON.

mod best;
mod distribution;
mod document;
mod game;
pub mod json;
pub mod markdown;
pub mod mean;
pub mod number;
mod parts;
mod remarks;
mod roll;
mod rows;
pub mod sheet;
mod spread;
mod statistic;
mod sweep;
mod table;
mod weights;

pub use crate::session::describe::{Align, Column, Table, joined};
pub use document::{Block, Document};
pub use game::{log, party};
pub use roll::{explanation, rolls};
pub use sheet::Summary;
pub use spread::{Cumulative, Spread};
pub use statistic::{Statistic, share};
pub use table::csv_with;
pub use weights::change_in;

use std::borrow::Cow;

use itertools::Itertools;

use crate::core::diagnostic::{counted, printable};
use crate::session::{Answer, Axis, Distribution};

/// The forms that an answer can be written in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Format {
    /// Tables for the terminal
    #[default]
    Text,
    /// One JSON object, with every figure in full
    Json,
    /// One row for each outcome, for a spreadsheet
    Csv,
    /// Tables to paste into a post or a page
    Markdown,
}

/// How text and Markdown are laid out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Style {
    /// Whether text carries a terminal's colour codes.
    pub colour: bool,
    /// The columns that bars and grids keep within.
    pub width: usize,
    /// Whether every outcome is listed, however many there are.
    pub all: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self { colour: false, width: 100, all: false }
    }
}

impl Style {
    /// How many of something are listed: the `usual` number, unless all are asked for.
    pub fn most(&self, usual: usize) -> usize {
        if self.all { usize::MAX } else { usual }
    }
}

/// A question's answers under one ruleset, or under several side by side.
#[derive(Debug, Clone)]
pub struct Report<'a> {
    /// What was asked.
    pub query: &'a str,
    /// The answers.
    pub sides: Vec<Side<'a>>,
    /// Whether charts show the chance of at least or at most each outcome, and which tables give.
    pub cumulative: Option<Cumulative>,
    /// Whether each bar of a chart says, as JSON in `data-story`, which `Story` it stands for.
    pub stories: bool,
}

/// An answer, and the ruleset that it is under.
#[derive(Debug, Clone)]
pub struct Side<'a> {
    /// What to call that ruleset.
    pub label: String,
    /// The answer.
    pub answer: &'a Answer,
}

impl<'a> Report<'a> {
    /// Each answer goes by its ruleset's name.
    pub fn new(query: &'a str, answers: impl IntoIterator<Item = &'a Answer>) -> Self {
        let named = |answer: &'a Answer| (&*answer.ruleset, std::slice::from_ref(answer));
        Self::beside(query, answers.into_iter().map(named))
    }

    /// The answers under each of several rulesets, with what to call it.
    pub fn beside(
        query: &'a str,
        rulesets: impl IntoIterator<Item = (&'a str, &'a [Answer])>,
    ) -> Self {
        let sides = rulesets.into_iter().flat_map(|(label, answers)| {
            answers.iter().map(move |answer| Side { label: label.into(), answer })
        });
        Self { query, sides: sides.collect(), cumulative: None, stories: false }
    }

    /// Gives the answers other names, in order.
    #[must_use]
    pub fn labelled(mut self, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        for (side, label) in self.sides.iter_mut().zip(labels) {
            side.label = label.into();
        }
        self
    }

    /// The whole report, ending in a new line.
    pub fn render(&self, format: Format, style: &Style) -> String {
        match format {
            Format::Text => self.document(style).text(style),
            Format::Markdown => {
                format!("{}\n\n{}", markdown::code(self.query), self.document(style).markdown())
            }
            Format::Csv if self.is_weighed() => weights::csv(self),
            Format::Csv => rows::csv(self),
            Format::Json if self.is_weighed() => json::line(&weights::json(self)),
            Format::Json => json::line(&json::Results::of(self)),
        }
    }

    /// The tables and sentences that text and Markdown are made of.
    pub fn document(&self, style: &Style) -> Document {
        let mut document = Document::default();
        self.as_read(|whole| {
            let is_searched = whole.sides.iter().any(|side| side.answer.searched.is_some());
            for (heading, part) in whole.parts(is_searched) {
                if !heading.is_empty() {
                    document.heading(heading);
                }
                match part.axes() {
                    _ if part.is_weighed() => weights::write(&mut document, &part, style),
                    [] => distribution::write(&mut document, &part, 0, style),
                    _ => sweep::write(&mut document, &part, style),
                }
            }
            document.blocks.extend(whole.commentary(style).blocks);
        });
        if self.sides.iter().any(|side| !side.answer.fields.is_empty()) {
            document.remarks(vec!["`--joint` lists the fields together.".into()]);
        }
        document
    }

    /// Whether its answers say what their means depend on.
    pub fn is_weighed(&self) -> bool {
        self.sides.iter().any(|side| side.answer.weights.is_some())
    }

    /// What follows the chances: the remarks, and what best play gains.
    pub fn commentary(&self, style: &Style) -> Document {
        let mut document = Document::default();
        document.remarks(self.remarks());
        best::write(&mut document, self, style);
        document
    }

    /// Sentences on how the answers were found, and on what they assume.
    pub fn remarks(&self) -> Vec<String> {
        self.said_of_each(|answer| {
            // The measures of one query share their trials, and so one sentence on those.
            let own = self.sides.iter().find(|side| std::ptr::eq(side.answer, answer));
            let fellows = self.sides.iter().filter(|side| {
                own.is_some_and(|own| own.label == side.label) && side.answer.query == answer.query
            });
            remarks::of(answer, &Vec::from_iter(fellows.map(|side| side.answer)))
        })
    }

    /// Every point of every answer.
    pub fn points(&self) -> impl Iterator<Item = &'a Distribution> {
        self.sides.iter().flat_map(|side| &side.answer.points)
    }

    /// The first answer's sweeps.
    pub fn axes(&self) -> &'a [Axis] {
        self.sides.first().map_or(&[], |side| &side.answer.axes)
    }
}

/// A remark on those of `all` things that are past the `most` that are listed, if any are.
fn left_out(all: usize, most: usize, noun: &str) -> Option<String> {
    (all > most).then(|| format!("`--all` lists {} too.", counted((all - most) as u64, noun)))
}

/// Names and their values, as in `a = 1, b = 2`.
pub fn settings<N: AsRef<str>, V: std::fmt::Display>(
    given: impl IntoIterator<Item = (N, V)>,
) -> String {
    given.into_iter().map(|(name, value)| format!("{} = {value}", name.as_ref())).join(", ")
}

/// Users' text on one line, with nothing in it that would steer a terminal.
pub fn one_line(text: &str) -> Cow<'_, str> {
    if text.contains(['\n', '\r', '\t']) {
        printable(&text.replace(['\n', '\r', '\t'], " ")).into_owned().into()
    } else {
        printable(text)
    }
}
