//! Tables whose rows are in a file of their own: Markdown, a spreadsheet or a Foundry RollTable.
//!
//! Each format becomes a grid of cells. Its columns are matched to the declaration, and its rows
//! become the table's own, with their places in that file. So the compiler checks them as it does
//! any others, and gives each cell the type of its column.

mod columns;
mod foundry;
mod grid;
mod keys;
mod markdown;
mod spreadsheet;

use std::sync::Arc;

use itertools::Itertools;

use crate::core::diagnostic::{Diagnostic, FileId, Kind, Span};
use crate::core::dice::Dice;
use crate::lang::syntax::ast::{self, Expr, ExprKind, Keys, Name, Results, Row, TypeKind};
use crate::lang::syntax::{fixed_dice, printed};
use crate::session::Location;
use crate::session::cast::rows::{Cell, check_quotes, filled, repeats};
use columns::Columns;
use grid::Grid;

/// The most rows of one table.
const MAX_ROWS: usize = 100_000;
/// The most mistakes that are reported for one table.
const MAX_PROBLEMS: usize = 25;

/// How the names of tables' files end.
pub const TABLE_EXTENSIONS: [&str; 5] = ["md", "markdown", "csv", "tsv", "json"];

/// A file that holds tables, read once for all of them.
pub enum TableFile {
    Markdown(markdown::Document),
    Spreadsheet(FileId, Arc<str>),
    Foundry(Grid),
}

/// The path of `notes.md#Weather`, and the heading.
pub fn path_and_heading(written: &str) -> (&str, Option<&str>) {
    let is_path = |at: &usize| {
        let path = written[..*at].to_lowercase();
        TABLE_EXTENSIONS.iter().any(|end| path.ends_with(&format!(".{end}")))
    };
    let mark = written.match_indices('#').map(|(at, _)| at).find(is_path);
    mark.map_or((written, None), |at| (&written[..at], Some(&written[at + 1..])))
}

impl TableFile {
    pub fn parse(location: &Location, file: FileId, text: Arc<str>) -> Result<Self, Diagnostic> {
        Ok(if location.has_extension("json") {
            Self::Foundry(foundry::parse(file, &text)?)
        } else if location.has_extension("csv") || location.has_extension("tsv") {
            Self::Spreadsheet(file, text)
        } else {
            Self::Markdown(markdown::Document::parse(file, &text))
        })
    }

    /// Gives `table`, which names this file as `path`, its rows. An override's columns may have
    /// their types from the table that it replaces.
    pub fn fill(&self, table: &mut ast::Table, path: &Name, overrides: bool) -> Vec<Diagnostic> {
        let (own, heading) = (&mut None, path_and_heading(&path.text).1);
        let grid = match (self, heading) {
            (Self::Markdown(document), _) => document.table(&table.name, heading, path.span),
            (_, Some(_)) => {
                Err(Diagnostic::check("Only a Markdown file has headings").at(path.span, ""))
            }
            (Self::Foundry(grid), _) => Ok(grid),
            (Self::Spreadsheet(file, text), _) => {
                spreadsheet::parse(*file, text, table).map(|it| &*own.insert(it))
            }
        };
        let found = grid.and_then(|grid| Ok((grid, Columns::of(&grid.header, table)?)));
        let (grid, columns) = match found {
            Ok(found) => found,
            Err(problem) => return vec![problem.at(table.name.span, "for this table")],
        };
        let mut problems = Vec::from_iter(grid.warning.clone());
        problems.extend(other_dice(grid, &columns, table));
        for cells in grid.rows.iter().filter(|row| filled(row) > 0 && !repeats(row, &grid.header)) {
            match rows(cells, grid, &columns, table) {
                Ok(rows) => table.rows.extend(rows),
                Err(problem) => problems.push(problem),
            }
            if table.rows.len() > MAX_ROWS {
                let message = format!("A table can't have more than {MAX_ROWS} rows");
                return vec![
                    Diagnostic::new(Kind::Limit, message).at(cells[0].at, "this is one too many"),
                ];
            } else if problems.len() == MAX_PROBLEMS {
                break;
            }
        }
        if table.rows.is_empty() && problems.iter().all(|problem| problem.kind == Kind::Warning) {
            let problem = Diagnostic::check(format!("The table `{}` has no rows", table.name));
            problems.push(problem.at(grid.header[0].at, "nothing follows this"));
        }
        if !overrides {
            declare_text(table);
        }
        problems
    }
}

/// One row for each time that the columns are repeated across the page.
fn rows(
    cells: &[Cell],
    grid: &Grid,
    columns: &Columns,
    table: &ast::Table,
) -> Result<Vec<Row>, Diagnostic> {
    check_quotes(cells)?;
    let titled =
        grid.header.iter().rposition(|title| !title.words.is_empty()).map_or(0, |last| last + 1);
    if let Some(spare) = cells.iter().skip(titled).find(|cell| !cell.words.is_empty()) {
        return Err(Diagnostic::check("This cell is in a column with no header")
            .at(spare.at, "")
            .help("a cell that holds the separator needs quotes, or in Markdown `\\|`"));
    }
    let row = |part: &[Cell]| {
        let end = part[part.len() - 1].at;
        let cell = |column: usize| {
            part.get(column).cloned().unwrap_or(Cell::new("", Span { start: end.end, ..end }))
        };
        let keys = Vec::from_iter(columns.keys.iter().map(|&column| cell(column)));
        let patterns = keys.iter().enumerate().map(|(n, cell)| keys::pattern(cell, &table.keys, n));
        let patterns = patterns.collect::<Result<Vec<_>, _>>()?;
        let result = |Cell { words, at, .. }| Expr { kind: ExprKind::Cell(words), span: at };
        let outermost = keys.iter().map(|cell| cell.at).minmax().into_option();
        Ok(Row {
            patterns: if keys.iter().all(keys::is_else) { Vec::new() } else { patterns },
            key_span: outermost.map_or(end, |(first, last)| first.to(last)),
            results: columns.results.iter().map(|&column| result(cell(column))).collect(),
            span: Span {
                start: part[0].at.start.min(end.start),
                end: end.end.max(part[0].at.end),
                ..end
            },
        })
    };
    cells.chunks(columns.width).filter(|part| filled(part) > 0).map(row).collect()
}

/// A warning, if the file says that it is for dice which give other totals than those declared.
fn other_dice(grid: &Grid, columns: &Columns, table: &ast::Table) -> Option<Diagnostic> {
    let Keys::Dice(declared) = &table.keys else { return None };
    let title = &grid.header[*columns.keys.first()?];
    let (ours, theirs) = (fixed_dice(declared).ok()?, columns::dice_in(title)?);
    let reach = |dice: &Dice| {
        dice.bounds().map(|(low, high)| [low, high].map(|end| end.wrapping_sub(dice.constant)))
    };
    (reach(&ours)? != reach(&theirs)?).then(|| {
        Diagnostic::new(
            Kind::Warning,
            format!("The table `{}` is rolled on other dice than its file says", table.name),
        )
        .at(title.at, format!("this says {theirs}"))
        .at(declared.span, format!("and this says {ours}"))
    })
}

/// A column with no type is of numbers if every cell is one, and otherwise of text.
fn declare_text(table: &mut ast::Table) {
    let types = match &mut table.results {
        Results::One(ty) => vec![ty],
        Results::Columns(columns) => columns.iter_mut().map(|column| &mut column.ty).collect(),
    };
    for (n, ty) in types.into_iter().enumerate().filter(|(_, ty)| ty.is_none()) {
        let is_number = |row: &Row| matches!(&row.results[n].kind, ExprKind::Cell(words) if printed::number(words).is_some());
        if !table.rows.iter().all(is_number) {
            let span = Span { start: table.name.span.end, ..table.name.span };
            *ty = Some(ast::Type { kind: TypeKind::Named(Name::new("text", span)), span });
        }
    }
}
