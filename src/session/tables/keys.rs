//! A row's keys as books print them: `01–05`, `97–00`, `10+`, `3 or less` and `2, 12`.

use crate::core::diagnostic::Diagnostic;
use crate::core::dice::Faces;
use crate::core::ir::{key, phrase};
use crate::lang::syntax::ast::{Expr, ExprKind, Keys, Pattern, TypeKind};
use crate::lang::syntax::printed;
use crate::session::cast::rows::Cell;

const DASHES: [char; 7] = ['−', '–', '—', '‑', '‐', '‒', '―'];
/// What parts several ranges, the surest first: `3 or less` and `1,800` are one each.
const PARTINGS: [&str; 5] = [";", "|", ", ", " or ", ","];
const BETWEEN: [&str; 5] = ["..", "--", " to ", "~", "-"];
const OR_MORE: [&str; 10] = [
    "+",
    "..",
    "or more",
    "or higher",
    "or above",
    "or greater",
    "or over",
    "or better",
    "and up",
    "and above",
];
const OR_LESS: [&str; 7] =
    ["-", "or less", "or lower", "or below", "or fewer", "or under", "and below"];
/// What stands before a bound: whether it is the lowest number, and how far it is from the range.
#[rustfmt::skip]
const BOUNDS: [(&str, bool, i64); 13] = [
    ("<=", false, 0), ("≤", false, 0), ("up to", false, 0), ("..", false, 0), ("<", false, -1),
    ("under", false, -1), ("less than", false, -1), (">=", true, 0), ("≥", true, 0),
    ("at least", true, 0), (">", true, 1), ("over", true, 1), ("more than", true, 1),
];
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// The lowest number and the highest. A range may be open at one end.
type Range = (Option<i64>, Option<i64>);

/// Whether the row takes what the others leave.
pub fn is_else(cell: &Cell) -> bool {
    matches!(&*key(&cell.words), "else" | "otherwise" | "any_other")
}

fn is_any(cell: &Cell) -> bool {
    is_else(cell) || ["*", "_", "any"].contains(&&*cell.words.to_lowercase())
}

/// Whether a cell could be the key of a table of numbers.
pub fn is_range(cell: &Cell) -> bool {
    ranges(&cell.words, None).is_some()
}

/// The pattern in a cell, for the key at this place.
pub fn pattern(cell: &Cell, keys: &Keys, place: usize) -> Result<Pattern, Diagnostic> {
    let (span, expr) = (cell.at, |kind| Expr { kind, span: cell.at });
    let alternatives = match numbered(keys, place) {
        _ if is_any(cell) => Vec::new(),
        _ if cell.words.is_empty() => {
            let problem = Diagnostic::check("This row has no key").at(span, "this is empty");
            return Err(problem
                .help("give every row its own, or write `any` for one that makes no difference"));
        }
        Some(top) if let Some(ranges) = ranges(&cell.words, top) => {
            let bound = |end: Option<i64>| end.map(|end| Box::new(expr(ExprKind::Int(end))));
            let range = |(low, high): Range| match low.filter(|_| low == high) {
                Some(only) => expr(ExprKind::Int(only)),
                None => expr(ExprKind::Range(bound(low), bound(high))),
            };
            ranges.into_iter().map(range).collect()
        }
        Some(_) if !is_optional(keys, place) => return Err(not_a_range(cell)),
        _ => {
            let words = cell.words.split([',', ';', '|']).flat_map(|part| part.split(" or "));
            words.map(|word| expr(ExprKind::Cell(word.trim().into()))).collect()
        }
    };
    Ok(Pattern { alternatives, span })
}

fn type_of(keys: &Keys, place: usize) -> Option<&TypeKind> {
    let Keys::Named(keys) = keys else { return None };
    Some(&keys[place].ty.as_ref()?.kind)
}

fn is_optional(keys: &Keys, place: usize) -> bool {
    matches!(type_of(keys, place), Some(TypeKind::Optional(_)))
}

/// If the key is a number: the one that is printed as zeros, if that is known.
fn numbered(keys: &Keys, place: usize) -> Option<Option<i64>> {
    let top = |low: &Expr, high: &Expr| match (&low.kind, &high.kind) {
        (ExprKind::Int(1), &ExprKind::Int(top @ (10 | 100 | 1000 | 10_000))) => Some(top),
        _ => None,
    };
    let ty = match type_of(keys, place) {
        Some(TypeKind::Optional(content)) => Some(&content.kind),
        ty => ty,
    };
    match (keys, ty) {
        (Keys::Dice(Expr { kind: ExprKind::Dice(term, _), .. }), _)
            if let (ExprKind::Int(1), Faces::Range(low, high)) =
                (&term.count.kind, &term.faces) =>
        {
            Some(top(low, high))
        }
        (_, Some(TypeKind::Range(Some(low), Some(high)))) => Some(top(low, high)),
        (_, Some(TypeKind::Named(name))) if name.text != "int" => None,
        _ => Some(None),
    }
}

fn ranges(words: &str, top: Option<i64>) -> Option<Vec<Range>> {
    parted(&phrase(words).replace(DASHES, "-"), &PARTINGS, top)
}

/// One range, or else those between the first of `marks`, each of which may hold the later ones.
fn parted(words: &str, marks: &[&str], top: Option<i64>) -> Option<Vec<Range>> {
    range(words.trim(), top).map(|whole| vec![whole]).or_else(|| {
        let (mark, later) = marks.split_first()?;
        let parts = words.split(mark).map(|part| parted(part, later, top));
        Some(parts.collect::<Option<Vec<_>>>()?.concat())
    })
}

fn range(words: &str, top: Option<i64>) -> Option<Range> {
    let number = |words: &str| {
        let words = words.trim();
        let bare = ["st", "nd", "rd", "th", "%"].iter().find_map(|end| words.strip_suffix(end));
        // In a key, a comma without three digits after it parts two numbers.
        let words = bare.unwrap_or(words);
        printed::number(words).filter(|_| words.split(',').skip(1).all(|group| group.len() >= 3))
    };
    if let Some(only) = number(words) {
        let only = top.filter(|_| only == 0).unwrap_or(only);
        return Some((Some(only), Some(only)));
    }
    let ending = |ends: &[&str]| ends.iter().find_map(|end| number(words.strip_suffix(end)?));
    let bounded = || {
        BOUNDS.iter().find_map(|&(sign, is_low, step)| {
            let bound = Some(number(words.strip_prefix(sign)?)?.checked_add(step)?);
            Some(if is_low { (bound, None) } else { (None, bound) })
        })
    };
    // The dash of `-3--1` that parts its ends is the first with a number on each side.
    let between = || {
        let marks = BETWEEN.iter().flat_map(|mark| words.match_indices(mark).take(3));
        marks.filter(|&(_, mark)| mark != "--" || !words.starts_with('-')).find_map(|(at, mark)| {
            let zeros = words[at + mark.len()..].trim();
            let (low, high) = (number(&words[..at])?, number(zeros)?);
            let hundred =
                || top.or(10_i64.checked_pow(zeros.len() as u32).filter(|_| zeros.len() > 1));
            let high = if high == 0 && low > 0 { hundred().unwrap_or(0) } else { high };
            Some((Some(low), Some(high)))
        })
    };
    (ending(&OR_MORE).map(|low| (Some(low), None)))
        .or_else(|| ending(&OR_LESS).map(|high| (None, Some(high))))
        .or_else(bounded)
        .or_else(between)
}

fn not_a_range(cell: &Cell) -> Diagnostic {
    let words = cell.words.to_lowercase();
    let is_date = words.contains(|it: char| it.is_ascii_digit())
        && (MONTHS.iter().any(|month| words.contains(month))
            || words.matches(['/', '-', '.']).count() == 2);
    Diagnostic::check(format!("`{}` is not a number or a range", cell.words)).at(cell.at, "").help(if is_date {
        "a spreadsheet may have taken a range for a date: format the column as text, and type it again"
    } else {
        "write `7`, `01-05`, `10+`, `3 or less`, `2, 12` or `else`"
    })
}
