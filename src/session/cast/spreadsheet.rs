//! Documents from CSV, as spreadsheets save it: a row of keys, then one row for each sheet.

use rustc_hash::FxHashMap;

use super::columns::is_plural_of;
use super::document::{Data, Entry, nest};
use super::rows::{
    Cell, MAX_TITLE_ROWS, SEPARATORS, check_quotes, filled, is_comment, repeats, rows, unquoted,
};
use super::toml_text::{escaped, parse_value};
use crate::core::diagnostic::{Diagnostic, FileId, Kind, Span, printable};
use crate::lang::compile::key;
use crate::lang::syntax::printed::is_blank;

/// How many parts a column's key may have, as in `skills.knives.rating`.
pub(super) const MAX_KEY_PARTS: usize = 8;
/// A warning points at no more rows than this.
const MOST_HEADINGS_SHOWN: usize = 10;
/// The names of rows that a spreadsheet adds up.
const SUMMARIES: [&str; 3] = ["total", "totals", "average"];

/// A cell's words, unless it spells a text out, as in `{"two\tcolumns"}`.
fn data(cell: &Cell) -> Data {
    let inside = cell.words.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    match inside.and_then(|inside| parse_value(inside, cell.at)).map(|node| node.data) {
        Some(text @ Data::Text(_)) => text,
        // The apostrophe that keeps a dash from running as a formula also says that it is text.
        _ if cell.words == "-" && cell.is_guarded => Data::Text(cell.words.clone()),
        _ => Data::Cell(cell.words.clone()),
    }
}

/// The column that has this key.
fn column(row: &[Cell], name: &str) -> Option<usize> {
    row.iter().position(|cell| !cell.is_comment() && key(&cell.words) == name)
}

/// The column of names. That of `weapons.csv` may be headed `Weapon`, if other columns follow.
fn name_column(row: &[Cell], subject: &str) -> Option<usize> {
    let own =
        || row.iter().position(|cell| filled(row) > 1 && is_plural_of(subject, &key(&cell.words)));
    ["name", "character", "sheet"].into_iter().find_map(|name| column(row, name)).or_else(own)
}

/// The row of keys under one separator, and its number. One that starts with `# ` may be a comment
/// or may have a column of notes first, so it counts only if no plainer one follows.
fn keys_under(
    file: FileId,
    text: &str,
    separator: u8,
    subject: &str,
) -> Option<(usize, Vec<Cell>)> {
    let (mut titles, mut doubtful) = (0, None);
    for (number, row) in rows(file, text, separator).enumerate() {
        let has_name = column(&row, "name").is_some();
        if row[0].is_comment() {
            doubtful = doubtful.or(has_name.then_some((number, row)));
        } else if name_column(&row, subject).is_some() {
            return doubtful.filter(|_| !has_name).or(Some((number, row)));
        } else if titles == MAX_TITLE_ROWS {
            break;
        } else {
            titles += 1;
        }
    }
    doubtful
}

/// The separator, and the number of the row of keys. A first row with a `name` settles both, and
/// otherwise the separator is that under which there are the most keys.
fn find_keys(file: FileId, text: &str, subject: &str) -> Option<(u8, usize)> {
    let candidates = SEPARATORS.iter().rev().filter_map(|&separator| {
        let (number, row) = keys_under(file, text, separator, subject)?;
        Some(((number == 0 && column(&row, "name").is_some(), filled(&row)), separator, number))
    });
    candidates.max_by_key(|(rank, ..)| *rank).map(|(_, separator, number)| (separator, number))
}

/// `subject` is what the file is named after.
pub(super) fn parse_csv(file: FileId, text: &str, subject: &str) -> (Vec<Entry>, Vec<Diagnostic>) {
    let Some((separator, titles)) =
        find_keys(file, text, "").or_else(|| find_keys(file, text, subject))
    else {
        let first_line = text.lines().next().unwrap_or_default();
        let problem = Diagnostic::check("The cast has no `name` column")
            .at(Span::new(file, 0..first_line.len()), "")
            .help(
                "start with a row of keys, such as `name,kind,traits`, then give each sheet a row",
            );
        return (Vec::new(), vec![problem]);
    };
    let mut rows = rows(file, text, separator).skip(titles);
    let mut header = rows.next().unwrap_or_default();
    let names = name_column(&header, subject).unwrap_or(0);
    let titled = header.iter().rposition(|key| !key.words.is_empty()).unwrap_or(0);
    let titles = header.clone();
    for (number, key) in (1..).zip(&mut header[..titled]).filter(|(_, key)| key.words.is_empty()) {
        key.words = format!("column {number}");
    }
    let path = |cell: &Cell| {
        cell.words.splitn(MAX_KEY_PARTS, '.').map(|part| part.trim().to_owned()).collect()
    };
    let paths: Vec<Vec<String>> = header.iter().map(path).collect();
    let (mut sheets, mut problems) = (Vec::new(), Vec::new());
    // The rows with only a name: those that fuller ones follow, and the latest.
    let (mut headings, mut bare) = (Vec::new(), Vec::new());
    for row in rows {
        let name = row.get(names).filter(|cell| !cell.words.is_empty());
        if name.unwrap_or(&row[0]).is_comment() {
            continue;
        }
        if let Err(problem) = check_quotes(&row) {
            problems.push(problem);
            continue;
        }
        let whole = row[0].at.to(row[row.len() - 1].at);
        let Some(name) = name else {
            problems.push(Diagnostic::check("This row has no name").at(whole, ""));
            continue;
        };
        if repeats(&row, &titles) {
            continue;
        }
        if matches!(data(name), Data::Cell(words) if SUMMARIES.contains(&&*key(&words))) {
            let message = format!("The row `{}` is not read as a sheet", name.words);
            let warning = Diagnostic::new(Kind::Warning, message);
            problems.push(warning.at(name.at, "").help(format!(
                "to skip it in silence, start its name with `# `; if it is a sheet, write {}",
                spelt_out(&name.words)
            )));
            continue;
        }
        if filled(&row) > 1 {
            headings.append(&mut bare);
        } else if filled(&titles) > 2 && matches!(data(name), Data::Cell(_)) {
            bare.push(name.clone());
        }
        let mut leaves = Vec::new();
        for (column, cell) in row.iter().enumerate() {
            match header.get(column).filter(|key| !key.words.is_empty()) {
                _ if column == names || cell.words.is_empty() => {}
                Some(key) if key.words.starts_with('#') => {}
                Some(key) => {
                    leaves.push((&*paths[column], key.at, data(cell).at(cell.at)));
                }
                None => problems.push(
                    Diagnostic::check("This cell is in a column with no key").at(cell.at, "").help(
                        "give the column a key; a cell that holds the separator needs quotes",
                    ),
                ),
            }
        }
        let node = Data::Table(nest(leaves)).at(whole);
        let (at, name) = (name.at, data(name).at(name.at));
        sheets.push(Entry { name: name.words().unwrap_or_default().to_owned(), at, node });
    }
    problems.extend(section_headings(&headings));
    (sheets, problems)
}

/// The warning for rows that may be headings of sections, though they are read as sheets.
fn section_headings(rows: &[Cell]) -> Option<Diagnostic> {
    let first = rows.first()?;
    let message = format!("`{}` has only a name, and is read as a sheet", first.words);
    let shown = rows.iter().take(MOST_HEADINGS_SHOWN);
    let warning = shown.fold(Diagnostic::new(Kind::Warning, message), |it, row| it.at(row.at, ""));
    Some(warning.help(format!(
        "if it is a heading, start it with `# `; if it is a sheet, write {}",
        spelt_out(&first.words)
    )))
}

/// The keys that any of `sheets` has, and each sheet's cells under them.
pub fn write_rows(sheets: &[Entry]) -> (Vec<String>, Vec<Vec<String>>) {
    let (mut keys, mut columns) = (vec!["name".to_owned()], FxHashMap::default());
    let row = |sheet: &Entry| {
        let name = &sheet.name;
        let is_skipped = is_comment(name) || name == "name" || SUMMARIES.contains(&&*key(name));
        let is_bare = sheet.node.entries().is_none_or(<[Entry]>::is_empty);
        let mut row = vec![if is_skipped || is_bare { spelt_out(name) } else { text_cell(name) }];
        for entry in sheet.node.entries().unwrap_or_default() {
            let column = *columns.entry(entry.name.clone()).or_insert(keys.len());
            keys.extend((column == keys.len()).then(|| entry.name.clone()));
            row.resize(row.len().max(column + 1), String::new());
            row[column] = match &entry.node.data {
                Data::Text(text) => text_cell(text),
                Data::None { .. } => "none".to_owned(),
                _ => entry.node.to_string(),
            };
        }
        row
    };
    let rows = sheets.iter().map(row).collect();
    (keys, rows)
}

/// A text as it is, unless that would be read as something else or would steer a terminal.
fn text_cell(text: &str) -> String {
    let is_other =
        text.starts_with(['{', '[']) || text.eq_ignore_ascii_case("none") || is_blank(text);
    let is_plain =
        !(text.is_empty() || is_other) && unquoted(text) == text && printable(text) == text;
    if is_plain { text.to_owned() } else { spelt_out(text) }
}

fn spelt_out(text: &str) -> String {
    format!("{{{}}}", escaped(text))
}
