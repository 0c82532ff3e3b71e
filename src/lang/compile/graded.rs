//! Finds the enums whose values are grades, from the way that the rules hand them out.
//!
//! Every enum's values have an order, but only some mean anything by it: `miss, partial, hit`
//! does, and `first, second, draw` doesn't. It means something if the rules compare the values, or
//! if a rising number gives them one after another, as is looked for here.

use std::collections::{BTreeMap, BTreeSet};

use super::exhaustive::Cell;
use super::grid::Grid;
use super::prelude::*;
use ast::{BinaryOp, StatementKind};

/// The name of the enum that values of this type belong to, if they do.
pub fn enum_name(ty: &Type) -> Option<Arc<str>> {
    if let Type::Enum(def) = content(ty) { Some(def.name.clone()) } else { None }
}

/// The enum that result number `column` of these rows grades, as one key that is a number rises.
/// A key that is `rolled`, with rows all of one width, only picks one, as for a suit.
pub fn by_rows(
    (grid, rolled): (&Grid, bool),
    (rows, cells): (&[ast::Row], &[Cell]),
    (column, ty): (usize, &Type),
) -> Option<Arc<str>> {
    let width = |cell: &Cell| Some(cell.first()?.first().map(|it| it.high.abs_diff(it.low)));
    let name = enum_name(ty)?;
    if rolled && cells.iter().all(|cell| width(cell) == width(&cells[0])) {
        return None;
    }
    let mut numbers =
        grid.columns.iter().enumerate().filter(|(_, key)| *content(&key.value.ty) == Type::Int);
    let result = |row: usize| rows[row].results.get(column);
    numbers
        .any(|(key, _)| are_grades(rows_along(cells, key).into_iter().filter_map(result), ty))
        .then_some(name)
}

/// The rows that are met as one key rises. The first to take a number has it, whatever the other keys.
fn rows_along(cells: &[Cell], key: usize) -> Vec<usize> {
    let ranges = || {
        cells.iter().enumerate().flat_map(|(row, cell)| cell[key].iter().map(move |it| (row, it)))
    };
    let starts = ranges().flat_map(|(_, range)| [range.low, range.high.saturating_add(1)]);
    let mut open: BTreeSet<_> = starts.collect();
    let mut met = BTreeMap::new();
    for (row, range) in ranges() {
        met.extend(open.extract_if(range.low..=range.high, |_| true).map(|start| (start, row)));
    }
    met.into_values().collect()
}

/// The enum that an `if` grades, by holding one value against one threshold after another.
pub fn by_thresholds(
    arms: &[(Expr, ast::Block)],
    otherwise: Option<&ast::Block>,
    ty: &Type,
) -> Option<Arc<str>> {
    let name = enum_name(ty)?;
    let mut tests =
        arms.iter().filter_map(|(test, body)| Some((threshold(test)?, body))).peekable();
    let (subject, rising) = tests.peek()?.0;
    let mut bodies = Vec::new();
    for ((other, direction), body) in tests {
        bodies.push((is_same(subject, other) && direction == rising).then_some(body)?);
    }
    // A first branch may be a special case, such as a natural 20.
    let special = arms.iter().map(|arm| &arm.1).take_while(|body| !std::ptr::eq(*body, bodies[0]));
    let special: Vec<_> = special.filter(|_| bodies.len() > 1).collect();
    let results = special.into_iter().chain(bodies.iter().copied()).chain(otherwise);
    are_grades(results.filter_map(last_value), ty).then_some(name)
}

/// The left side of a comparison of size, and whether it is to be the greater.
fn threshold(test: &Expr) -> Option<(&Expr, bool)> {
    let ExprKind::Chain(left, links) = &test.kind else { return None };
    match links[0].op {
        BinaryOp::Greater | BinaryOp::AtLeast => Some((left, true)),
        BinaryOp::Less | BinaryOp::AtMost => Some((left, false)),
        _ => None,
    }
}

fn is_same(a: &Expr, b: &Expr) -> bool {
    match (&a.kind, &b.kind) {
        (ExprKind::Field(a, own), ExprKind::Field(b, other)) => {
            own.text == other.text && is_same(a, b)
        }
        (ExprKind::Chain(a, own), ExprKind::Chain(b, other)) => {
            let mut links = own.iter().zip(other);
            is_same(a, b) && links.all(|(a, b)| a.op == b.op && is_same(&a.value, &b.value))
        }
        (a, b) => a == b,
    }
}

fn last_value(block: &ast::Block) -> Option<&Expr> {
    match &block.statements.last()?.kind {
        StatementKind::Expr(value) => Some(value),
        _ => None,
    }
}

/// Whether these results name three values of the enum or more, in its order or against it.
fn are_grades<'a>(results: impl Iterator<Item = &'a Expr>, ty: &Type) -> bool {
    let Type::Enum(def) = content(ty) else { return false };
    let places: FxHashMap<&str, usize> = def.values.iter().map(|it| &**it).zip(0..).collect();
    let place = |result: &Expr| {
        let value =
            if let ExprKind::Block(block) = &result.kind { last_value(block)? } else { result };
        match &value.kind {
            ExprKind::Name(text) | ExprKind::Field(_, Name { text, .. }) => {
                places.get(&**text).copied()
            }
            _ => None,
        }
    };
    let places = results.filter_map(place).dedup().collect_vec();
    places.len() > 2 && (places.is_sorted() || places.iter().rev().is_sorted())
}
