//! Headings, tables and sentences, to be written as text or as Markdown.

use std::borrow::Cow;

use itertools::Itertools;

use super::{Style, Table, markdown, one_line};

/// Blocks, one after another.
#[derive(Debug, Clone, Default)]
pub struct Document {
    /// The blocks.
    pub blocks: Vec<Block>,
}

/// A part of a document. Its text is plain, apart from `code` in sentences.
#[derive(Debug, Clone, serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Block {
    /// The name of what follows.
    Heading(String),
    /// Rows and columns.
    Table(Table),
    /// Sentences that are part of the answer, each on a line.
    Lines(Vec<String>),
    /// Sentences about the answer, each on a line.
    Remarks(Vec<String>),
}

impl Document {
    /// Adds a heading.
    pub fn heading(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Heading(text.into()));
    }

    /// Adds a table.
    pub fn table(&mut self, table: Table) {
        self.blocks.push(Block::Table(table));
    }

    /// Adds sentences that are part of the answer, if there are any.
    pub fn lines(&mut self, lines: Vec<String>) {
        self.blocks.extend((!lines.is_empty()).then_some(Block::Lines(lines)));
    }

    /// Adds sentences about the answer, if there are any.
    pub fn remarks(&mut self, lines: Vec<String>) {
        self.blocks.extend((!lines.is_empty()).then_some(Block::Remarks(lines)));
    }

    /// For a terminal.
    pub fn text(&self, style: &Style) -> String {
        let [strong, faint] = [Ink::Strong, Ink::Faint].map(|ink| ink.when(style.colour));
        let (mut out, mut last) = (String::new(), None);
        for block in &self.blocks {
            match (last, block) {
                (None, _)
                | (Some(&Block::Heading(_)), Block::Table(_) | Block::Lines(_))
                | (Some(&Block::Lines(_) | &Block::Remarks(_)), Block::Remarks(_)) => {}
                _ => out.push('\n'),
            }
            match block {
                Block::Heading(text) => out += &strong.line(text),
                Block::Table(table) => out += &table.text(style.colour),
                Block::Lines(lines) => out.extend(lines.iter().map(|text| Ink::Plain.line(text))),
                Block::Remarks(lines) => out.extend(lines.iter().map(|text| faint.line(text))),
            }
            last = Some(block);
        }
        out
    }

    /// For a post or a page.
    pub fn markdown(&self) -> String {
        let block = |block: &Block| match block {
            Block::Heading(text) => format!("**{}**\n", markdown::escape(text)),
            Block::Table(table) => table.markdown(),
            Block::Lines(lines) | Block::Remarks(lines) => {
                lines.iter().map(|line| markdown::sentence(line) + "\n").join("\n")
            }
        };
        self.blocks.iter().map(block).join("\n")
    }
}

/// How text stands out on a terminal.
#[derive(Debug, Clone, Copy)]
pub(super) enum Ink {
    Plain,
    Strong,
    Faint,
    Bar,
}

impl Ink {
    pub(super) fn when(self, colour: bool) -> Ink {
        if colour { self } else { Ink::Plain }
    }

    /// Users' text on a line of its own.
    pub(super) fn line(self, text: &str) -> String {
        format!("{}\n", self.paint(&one_line(text)))
    }

    pub(super) fn paint(self, text: &str) -> Cow<'_, str> {
        let code = match self {
            Ink::Plain => return text.into(),
            Ink::Strong => 1,
            Ink::Faint => 2,
            Ink::Bar => 36,
        };
        format!("\x1b[{code}m{text}\x1b[0m").into()
    }
}
