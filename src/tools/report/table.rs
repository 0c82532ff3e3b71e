//! The forms that tables are written in.

use std::borrow::Cow;
use std::iter::repeat_n;

use itertools::izip;
use unicode_width::UnicodeWidthStr;

use super::document::Ink;
use super::{markdown, one_line};
use crate::session::describe::{Align, Column, Table};

/// The spaces between two columns.
pub(super) const GAP: usize = 2;
/// A cell wider than this sticks out of its column, and doesn't widen every other row.
const WIDEST_COLUMN: usize = 120;

impl Table {
    /// A table with no rows yet: columns of words, and then columns of figures.
    pub(crate) fn headed<'a>(
        words: impl IntoIterator<Item = &'a str>,
        figures: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self::new(words.into_iter().map(Column::left).chain(figures.into_iter().map(Column::right)))
    }

    /// How wide each column is as text.
    pub(super) fn widths(&self) -> Vec<usize> {
        let mut widths: Vec<_> = self.columns.iter().map(|column| width(&column.title)).collect();
        for row in &self.rows {
            for (widest, cell) in widths.iter_mut().zip(row) {
                *widest = width(cell).min(WIDEST_COLUMN).max(*widest);
            }
        }
        let mut start = 0;
        for group in self.columns.chunk_by(|a, b| a.group == b.group) {
            let own = &mut widths[start..start + group.len()];
            own[group.len() - 1] += width(&group[0].group).saturating_sub(span(own));
            start += group.len();
        }
        widths
    }

    /// In aligned columns, with the headings on top unless they are all empty.
    pub fn text(&self, colour: bool) -> String {
        let (widths, mut out) = (self.widths(), String::new());
        if self.columns.iter().any(|column| !column.group.is_empty()) {
            let mut start = 0;
            let groups = self.columns.chunk_by(|a, b| a.group == b.group).map(|group| {
                start += group.len();
                (group[0].group.as_str(), span(&widths[start - group.len()..start]), Align::Left)
            });
            write_line(&mut out, groups, |_| Ink::Strong.when(colour));
        }
        let (widths, aligns) = (widths.iter().copied(), self.columns.iter().map(|it| it.align));
        if self.columns.iter().any(|column| !column.title.is_empty()) {
            let titles = self.columns.iter().map(|column| &*column.title);
            let titles = izip!(titles, widths.clone(), aligns.clone());
            write_line(&mut out, titles, |_| Ink::Strong.when(colour));
        }
        for row in &self.rows {
            let cells = izip!(row.iter().map(String::as_str), widths.clone(), aligns.clone());
            write_line(&mut out, cells, |align| Ink::Bar.when(colour && align == Align::Bar));
        }
        out
    }

    /// As a table of GitHub's Markdown.
    pub fn markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let rule =
            |column: &Column| if column.align == Align::Right { "---:" } else { "---" }.into();
        let mut out = line(
            self.columns.iter().map(|column| markdown::escape(&column.full_title())).collect(),
        );
        out += &line(self.columns.iter().map(rule).collect());
        for row in &self.rows {
            let mut cells: Vec<_> = row.iter().map(|cell| markdown::cell(cell)).collect();
            cells.resize(self.columns.len(), String::new());
            out += &line(cells);
        }
        out
    }

    /// As CSV, with each row on one line, and no text that can run as a spreadsheet's formula.
    pub fn csv(&self) -> String {
        csv_with(self.columns.iter().map(Column::full_title), &self.rows, one_line)
    }
}

fn width(text: &str) -> usize {
    one_line(text).width()
}

/// The width of neighbouring columns.
pub(super) fn span(widths: &[usize]) -> usize {
    widths.iter().map(|width| width + GAP).sum::<usize>().saturating_sub(GAP)
}

fn write_line<'a>(
    out: &mut String,
    cells: impl Iterator<Item = (&'a str, usize, Align)>,
    ink: impl Fn(Align) -> Ink,
) {
    // Spaces are owed until something follows them, so no line ends in any.
    let mut owed = 0;
    for (cell, room, align) in cells {
        let cell = one_line(cell);
        let spare = room.saturating_sub(cell.width());
        let before = if align == Align::Right { spare } else { 0 };
        owed += before;
        if !cell.is_empty() {
            out.extend(repeat_n(' ', std::mem::take(&mut owed)));
            out.push_str(&ink(align).paint(&cell));
        }
        owed += spare - before + GAP;
    }
    out.push('\n');
}

/// A heading line and rows as CSV, with each cell as `shown` gives it. Short rows are filled out.
pub fn csv_with(
    titles: impl Iterator<Item = String>,
    rows: impl IntoIterator<Item = impl AsRef<[String]>>,
    shown: fn(&str) -> Cow<'_, str>,
) -> String {
    let titles: Vec<_> = titles.collect();
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut write = |cells: &[String]| {
        let cell = |n| cells.get(n).map_or(Cow::from(""), |cell: &String| inert(shown(cell)));
        let cells: Vec<_> = (0..titles.len()).map(cell).collect();
        writer
            .write_record(cells.iter().map(|cell| cell.as_bytes()))
            .expect("rows of one length fit in memory");
    };
    write(&titles);
    rows.into_iter().for_each(|row| write(row.as_ref()));
    String::from_utf8_lossy(&writer.into_inner().expect("memory needs no flushing")).into_owned()
}

/// A cell, with an apostrophe before it if a spreadsheet would take it for a formula.
fn inert(cell: Cow<'_, str>) -> Cow<'_, str> {
    let starts_formula =
        cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if starts_formula && !cell.parse().is_ok_and(f64::is_finite) {
        format!("'{cell}").into()
    } else {
        cell
    }
}

/// A bar of `length` columns, to the nearest eighth. Anything at all shows as a sliver.
pub(super) fn bar(length: f64) -> String {
    let eighths = ((length * 8.0).round() as usize).max(usize::from(length > 0.0));
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
