//! Documents from TOML, and back.

use std::fmt::{self, Write};
use std::ops::Range;

use itertools::Itertools;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::document::{Data, Entry, Node};
use crate::core::diagnostic::{Diagnostic, FileId, Span, printable, printable_json};

/// A table with more than this many characters on its line gets a section of its own.
const WIDEST_INLINE: usize = 80;

/// Reads as much of `text` as can be read, with one problem for each line that can't.
pub fn parse_toml(file: FileId, text: &str) -> (Vec<Entry>, Vec<Diagnostic>) {
    let (table, errors) = DeTable::parse_recoverable(text);
    let errors = errors.iter().map(|error| (error.span().unwrap_or(0..0), error.message()));
    let (mut problems, mut broken) = (Vec::new(), Vec::<Range<usize>>::new());
    for (bytes, message) in errors.sorted_by_key(|(bytes, _)| bytes.start) {
        let start = text.floor_char_boundary(bytes.start);
        // TOML wants quotes around `zoë`, but reads it as it was meant all the same.
        let foreign_letter = text[start..].starts_with(|c: char| !c.is_ascii() && is_letter(c));
        if message.starts_with("invalid unquoted key") && foreign_letter
            || broken.last().is_some_and(|line| start <= line.end)
        {
            continue;
        }
        let line = text[..start].rfind('\n').map_or(0, |end| end + 1)
            ..text[start..].find('\n').map_or(text.len(), |end| start + end);
        let at = Span::new(file, start..text.ceil_char_boundary(bytes.end.max(start)));
        let mut problem = Diagnostic::check("This can't be read as TOML").at(at, message);
        problem.help = advice(message, text[line.clone()].trim()).map(str::to_owned);
        problems.push(problem);
        broken.push(line);
    }
    (Tree { file, text, broken: &broken }.entries(table.into_inner()), problems)
}

fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() || unicode_normalization::char::is_combining_mark(letter)
}

/// What to do about the mistakes that people most often make on a line.
fn advice(message: &str, line: &str) -> Option<&'static str> {
    let (key, value) = line.split_once('=').unwrap_or((line, ""));
    Some(if message.starts_with("duplicate key") {
        "it is given twice: remove or rename one"
    } else if line.contains(['“', '”', '‘', '’', '„']) {
        "write straight quotes (\") in place of curly ones"
    } else if line.contains(|letter: char| letter.is_whitespace() && !letter.is_ascii()) {
        "the line has a non-breaking space: type an ordinary one"
    } else if line.contains(['−', '–']) {
        "write a minus sign as -"
    } else if value.is_empty() && key.contains(':') {
        "write `=` between a key and its value"
    } else if key.trim().contains(' ') && !key.contains('"') {
        "put a name that has spaces in quotes: \"Two Words\""
    } else if value.trim().starts_with(char::is_alphanumeric) {
        "put words and dice in quotes: \"2d6\"; write truth values as true or false"
    } else {
        return None;
    })
}

/// A list or table that is written inside a cell, as TOML. All of it stands at `at`.
pub fn parse_value(text: &str, at: Span) -> Option<Node> {
    let mut node = Tree { file: at.file, text, broken: &[] }.node(DeValue::parse(text).ok()?);
    node.visit_spans(&mut |span| *span = at);
    Some(node)
}

struct Tree<'a> {
    file: FileId,
    text: &'a str,
    /// The lines that have been reported, in order.
    broken: &'a [Range<usize>],
}

impl Tree<'_> {
    fn entries(&self, table: DeTable<'_>) -> Vec<Entry> {
        let entry = |(name, value): (Spanned<std::borrow::Cow<'_, str>>, _)| {
            let mut node = self.node(value);
            let line = self.broken.partition_point(|line| line.end < name.span().start);
            if self.broken.get(line).is_some_and(|line| line.start <= name.span().start) {
                node.data = Data::Broken;
            }
            Entry { at: Span::new(self.file, name.span()), name: name.into_inner().into(), node }
        };
        table.into_iter().map(entry).sorted_by_key(|entry| entry.at.start).collect()
    }

    fn node(&self, value: Spanned<DeValue<'_>>) -> Node {
        let at = Span::new(self.file, value.span());
        let float = |digits: &str| Data::Foreign(digits.parse().unwrap_or(f64::INFINITY).into());
        let data = match value.into_inner() {
            DeValue::String(text)
                if self.text.get(at.bytes()).is_some_and(|it| it.contains('\r')) =>
            {
                Data::Text(text.replace("\r\n", "\n"))
            }
            DeValue::String(text) => Data::Text(text.into()),
            DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
                .map_or_else(|_| float(number.as_str()), Data::Int),
            DeValue::Float(number) => float(number.as_str()),
            DeValue::Boolean(truth) => Data::Bool(truth),
            DeValue::Datetime(date) => Data::Foreign(date.into()),
            DeValue::Array(items) => Data::List(items.into_iter().map(|v| self.node(v)).collect()),
            DeValue::Table(table) => Data::Table(self.entries(table)),
        };
        data.at(at)
    }
}

impl Node {
    /// The value as TOML's own.
    pub fn to_toml(&self) -> toml::Value {
        match &self.data {
            Data::Int(number) => (*number).into(),
            Data::Bool(truth) => (*truth).into(),
            Data::Text(words) | Data::Cell(words) => words.as_str().into(),
            Data::List(items) => toml::Value::Array(items.iter().map(Node::to_toml).collect()),
            Data::Table(entries) => toml::Value::Table(
                entries.iter().map(|entry| (entry.name.clone(), entry.node.to_toml())).collect(),
            ),
            Data::None { of_text: true } => false.into(),
            Data::None { of_text: false } => "none".into(),
            Data::Foreign(value) => value.clone(),
            Data::Broken => "".into(),
        }
    }
}

/// As TOML on one line, with nothing in it that would steer a terminal.
impl fmt::Display for Node {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pair = |entry: &Entry| format!("{} = {}", key(&entry.name), entry.node);
        match &self.data {
            Data::Text(words) | Data::Cell(words) => out.write_str(&quoted(words)),
            Data::List(items) => write!(out, "[{}]", items.iter().join(", ")),
            Data::Table(entries) if !entries.is_empty() => {
                write!(out, "{{ {} }}", entries.iter().map(pair).join(", "))
            }
            _ => self.to_toml().fmt(out),
        }
    }
}

/// One section for each of `sheets`.
pub fn write_toml(sheets: &[Entry]) -> String {
    let mut text = String::new();
    sheets.iter().for_each(|sheet| write_section(&mut text, &key(&sheet.name), sheet, true));
    text
}

fn write_section(text: &mut String, path: &str, section: &Entry, may_split: bool) {
    let Some(entries) = section.node.entries() else { return };
    let gap = if text.is_empty() { "" } else { "\n" };
    // Writing to a `String` can't fail.
    let _ = writeln!(text, "{gap}[{path}]");
    let mut wide = Vec::new();
    for entry in entries {
        let value = entry.node.to_string();
        if may_split && value.len() > WIDEST_INLINE && matches!(entry.node.data, Data::Table(_)) {
            wide.push(entry);
        } else {
            let _ = writeln!(text, "{} = {value}", key(&entry.name));
        }
    }
    wide.into_iter().for_each(|entry| {
        write_section(text, &format!("{path}.{}", key(&entry.name)), entry, false)
    });
}

/// A key, in quotes if it needs them.
fn key(name: &str) -> String {
    let is_bare = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    if !name.is_empty() && name.chars().all(is_bare) { name.to_owned() } else { quoted(name) }
}

fn quoted(text: &str) -> String {
    let is_plain = !text.contains(['\n', '\'']) && printable(text) == text;
    if is_plain { toml::Value::from(text).to_string() } else { escaped(text) }
}

/// Text in double quotes. TOML reads JSON's escapes, and its own writer would leave some
/// characters that steer a terminal as they are.
pub(super) fn escaped(text: &str) -> String {
    printable_json(&serde_json::Value::from(text).to_string()).into_owned()
}
