//! The tables of a Markdown file, each with the headings that it stands under.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::grid::Grid;
use crate::core::diagnostic::{Diagnostic, FileId, Span};
use crate::core::ir::key;
use crate::lang::syntax::ast::Name;
use crate::lang::syntax::printed::without_remark;
use crate::session::cast::rows::Cell;

/// An error lists no more headings than this.
const MOST_LISTED: usize = 12;

pub struct Document {
    file: FileId,
    tables: Vec<Found>,
}

struct Found {
    /// The outermost first.
    headings: Vec<Arc<Heading>>,
    grid: Grid,
}

struct Heading {
    level: HeadingLevel,
    words: String,
    key: String,
    /// Its key without dice, remarks or the word "table": `weather` for `Weather Table (d100)`.
    subject: String,
}

impl Heading {
    fn new(level: HeadingLevel, words: &str) -> Self {
        let is_dice = |word: &str| {
            let digits = |part: &str| part.bytes().all(|it| it.is_ascii_digit());
            word.split_once('d').is_some_and(|(count, sides)| digits(count) && digits(sides))
        };
        let bare = key(without_remark(words.trim()));
        let subject = bare.split('_').filter(|word| *word != "table" && !is_dice(word)).join("_");
        Self { level, words: words.trim().into(), key: key(words), subject }
    }
}

/// The text without the blank lines between a table's rows, which would end it. Every byte keeps
/// its place.
fn closed_up(text: &str) -> String {
    let lines = Vec::from_iter(text.split_inclusive('\n'));
    let filled = Vec::from_iter((0..lines.len()).filter(|&n| !lines[n].trim().is_empty()));
    let is_row = |n: usize| lines[n].starts_with('|');
    let is_rule =
        |n: usize| lines[n].contains('-') && lines[n].chars().all(|it| "|-: \t\r\n".contains(it));
    let mut closed = Vec::from_iter(lines.iter().map(|line| line.to_string()));
    for (at, pair) in filled.windows(2).enumerate() {
        let starts_table = filled.get(at + 2).is_some_and(|&next| is_rule(next));
        if is_row(pair[0]) && is_row(pair[1]) && !starts_table {
            closed[pair[0]..pair[1] - 1]
                .iter_mut()
                .for_each(|line| *line = line.replace(['\r', '\n'], " "));
        }
    }
    closed.concat()
}

impl Document {
    pub fn parse(file: FileId, text: &str) -> Self {
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_WIKILINKS
            | Options::ENABLE_HEADING_ATTRIBUTES
            | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
        let place = |bytes: Range<usize>| {
            let start = bytes.end - text[bytes.clone()].trim_start().len();
            Span::new(file, start..start + text[bytes].trim().len())
        };
        let (mut tables, mut headings) = (Vec::<Found>::new(), Vec::<Arc<Heading>>::new());
        let (mut words, mut row, mut read_to) = (String::new(), Vec::<Cell>::new(), 0);
        for (event, bytes) in Parser::new_ext(&closed_up(text), options).into_offset_iter() {
            match event {
                Event::Start(Tag::Heading { .. } | Tag::TableCell) => words.clear(),
                Event::Text(more) | Event::Code(more) => words += &more,
                Event::InlineHtml(tag) if tag.starts_with("<br") => words.push('\n'),
                Event::End(TagEnd::Heading(level)) => {
                    headings.retain(|outer| outer.level < level);
                    headings.push(Heading::new(level, &words).into());
                }
                Event::End(TagEnd::TableCell) => {
                    read_to = bytes.end;
                    row.push(Cell::new(&words, place(bytes)));
                }
                Event::End(TagEnd::TableHead) => {
                    let grid = Grid { header: std::mem::take(&mut row), ..Grid::default() };
                    tables.push(Found { headings: headings.clone(), grid });
                }
                Event::End(TagEnd::TableRow) => {
                    // The parser leaves out any cells beyond the header's.
                    let spare = read_to.min(bytes.end)..bytes.end;
                    let words = text[spare.clone()]
                        .trim_matches(|it: char| it == '|' || it.is_whitespace());
                    row.extend((!words.is_empty()).then(|| Cell::new(words, place(spare))));
                    let row = std::mem::take(&mut row);
                    if !row[0].words.starts_with('^')
                        && let Some(table) = tables.last_mut()
                    {
                        table.grid.rows.push(row);
                    }
                }
                _ => {}
            }
        }
        Self { file, tables }
    }

    /// The table under `heading`; or else the only one, or that whose heading is the table's `name`.
    pub fn table(
        &self,
        name: &Name,
        heading: Option<&str>,
        path: Span,
    ) -> Result<&Grid, Diagnostic> {
        let wanted = key(heading.unwrap_or(&name.text));
        let tests: [&dyn Fn(&Heading) -> bool; 2] =
            [&|it| it.key == wanted, &|it| it.subject == wanted];
        // The nearest heading counts first, and then any that the table stands under.
        let mut found =
            [1, usize::MAX].into_iter().cartesian_product(tests).map(|(depth, test)| {
                let fits =
                    |table: &&Found| table.headings.iter().rev().take(depth).any(|it| test(it));
                self.tables.iter().filter(fits).collect_vec()
            });
        match (&self.tables[..], found.find(|all| !all.is_empty()).as_deref()) {
            ([], _) => Err(Diagnostic::check("This file has no table")
                .at(Span::new(self.file, 0..0), "")
                .help(
                    "a Markdown table has a header, then a line such as `|---|---|`, then its rows",
                )),
            (_, Some([only])) => Ok(&only.grid),
            (_, Some([first, second, ..])) => {
                Err(Diagnostic::check(format!("Several tables stand under the heading `{wanted}`"))
                    .at(second.grid.header[0].at, "this one")
                    .at(first.grid.header[0].at, "and this one")
                    .help("give each a heading of its own"))
            }
            ([only], _) if heading.is_none() => Ok(&only.grid),
            _ => {
                let headings = self.tables.iter().filter_map(|table| table.headings.last());
                let known =
                    Vec::from_iter(headings.take(MOST_LISTED).map(|it| format!("`#{}`", it.words)));
                let message = match heading {
                    Some(heading) => format!("No table stands under the heading `{heading}`"),
                    None => format!("This file has several tables, and none is headed `{name}`"),
                };
                Err(Diagnostic::check(message).at(path, "").help(match known.is_empty() {
                    true => "put a heading above each table".into(),
                    false => format!("end the path with its heading: {}", known.join(", ")),
                }))
            }
        }
    }
}
