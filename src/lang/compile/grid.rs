//! The keys of a table or a `match`: what is wrong with its rows, and the code that picks one.

use std::ops::Range;

use super::emit::{Arm, Code, Emit, MANY_CASES};
use super::exhaustive::{Cell, MOST_WORK, Overlap, analyse};
use super::prelude::*;
use crate::core::ir::{Constant, Lookup};

/// What stands before the values in the error for a gap.
pub const NO_ROW: &str = " has no row for ";

/// A key, and the values that it can have.
pub struct Column {
    pub value: Typed,
    pub domain: Vec<Bounds>,
    /// If it is dice, those of its values that they can give. Only these need rows.
    pub rolled: Option<Vec<Bounds>>,
}

pub struct Grid {
    pub columns: Vec<Column>,
    /// How a message starts: "The table `injury`".
    pub title: String,
    pub span: Span,
}

impl Column {
    /// One value, or a run of them, as a pattern.
    fn show(&self, Bounds { low, high }: Bounds) -> String {
        match content(&self.value.ty) {
            _ if matches!(self.value.ty, Type::Optional(_)) && low == NONE => "none".into(),
            Type::Enum(def) => {
                let names = (low.max(0)..=high).map_while(|rank| def.values.get(rank as usize));
                names.take(8).join(" | ")
            }
            Type::Bool if low == high => (low == 1).to_string(),
            Type::Int if low == high => low.to_string(),
            Type::Int if low > NONE + 2 || high < i64::MAX => {
                Bounds { low: if low > NONE + 2 { low } else { NONE }, high }.to_string()
            }
            _ => "_".into(),
        }
    }
}

impl Grid {
    pub fn show(&self, values: &[Bounds]) -> String {
        self.columns.iter().zip(values).map(|(column, &range)| column.show(range)).join(", ")
    }

    /// A row's patterns, much as they are written.
    pub fn show_row(&self, cell: &Cell) -> String {
        let pattern = |(column, ranges): (&Column, &Vec<Bounds>)| match ranges[..] {
            [Bounds::ANY] => "_".into(),
            _ => ranges.iter().map(|&range| column.show(range)).join(" | "),
        };
        self.columns.iter().zip(cell).map(pattern).join(", ")
    }

    pub fn domain(&self) -> Cell {
        self.columns.iter().map(|column| column.domain.clone()).collect()
    }

    /// The values that must have a row.
    fn needed(&self) -> Cell {
        self.columns.iter().map(|it| it.rolled.as_ref().unwrap_or(&it.domain).clone()).collect()
    }

    /// Whether the keys are among a row's values.
    fn row_test(&self, code: &mut Code, cell: Option<&Cell>) -> Arg {
        let mut tests = Vec::new();
        for (Column { value, domain, .. }, ranges) in
            self.columns.iter().zip(cell.into_iter().flatten())
        {
            let (least, most) = (domain.first().map(|it| it.low), domain.last().map(|it| it.high));
            let test = |&Bounds { low, high }: &Bounds| {
                let low = if low < high && Some(low) <= least { i64::MIN } else { low };
                let high = if low < high && Some(high) >= most { i64::MAX } else { high };
                code.lies_in(value.arg, Bounds { low, high })
            };
            let any: Vec<_> = ranges.iter().map(test).collect();
            tests.push(code.combine(Arith::Or, any));
        }
        code.combine(Arith::And, tests)
    }

    /// Reports overlaps, unreachable rows and, if the rows must be `whole`, a gap. Gives whether
    /// they leave out some value of a key, as they may one that can't be rolled.
    pub fn cover(
        &self,
        report: &Report,
        rows: &[ast::Row],
        cells: &Option<Vec<Cell>>,
        overlap: Overlap,
        whole: bool,
    ) -> bool {
        let Some(cells) = cells else { return false };
        let (domain, all) = (self.domain(), Vec::from_iter(cells));
        let needed = self.needed();
        let rolled = (needed != domain).then(|| analyse(&needed, &all)).flatten();
        let Some(found) = analyse(&domain, &all) else {
            Diagnostic::new(Kind::Limit, format!("{} has too many cases to check", self.title))
                .at(self.span, format!("checking takes over {MOST_WORK} steps"))
                .help("split it into smaller ones")
                .report_to(report);
            return false;
        };
        for (n, row) in rows.iter().enumerate() {
            let error = match &found.overlaps[n] {
                Some((earlier, values))
                    if overlap == Overlap::Forbidden
                        && !row.patterns.is_empty()
                        && !rows[*earlier].patterns.is_empty() =>
                {
                    let values = self.show(values);
                    let anything = row.patterns.iter().all(|it| it.alternatives.is_empty());
                    problem!("{} has two rows for {values}", self.title)
                        .at(row.key_span, "and so does this one")
                        .at(rows[*earlier].key_span, format!("this row takes {values}"))
                        .help(if anything {
                            "to take only what is left, write `else`"
                        } else {
                            "leave it to one of them"
                        })
                }
                _ if found.reached[n] => {
                    if rolled.as_ref().is_none_or(|rolled| rolled.reached[n])
                        || row.patterns.is_empty()
                    {
                        continue;
                    }
                    let message = format!("{} has a row that can't be rolled", self.title);
                    Diagnostic::new(Kind::Warning, message)
                        .at(row.key_span, "the dice never give this")
                }
                taken => {
                    let why = if taken.is_some() {
                        "the rows above take all its values"
                    } else {
                        "the key never has such a value"
                    };
                    problem!("{} has a row that can't be reached", self.title).at(row.key_span, why)
                }
            };
            report.error(error);
        }
        if let Some(gap) = rolled.as_ref().unwrap_or(&found).gap.as_ref().filter(|_| whole) {
            report.error(gap_error(self, rows, cells, gap));
        }
        found.gap.is_some()
    }

    /// Reports a gap that is left by `all` the rows of a table: its own, and those that override.
    pub fn cover_together(&self, report: &Report, own: &[ast::Row], cells: &[Cell], all: &[&Cell]) {
        // Where all the rows are too many to check, the table's own may not be.
        let needed = self.needed();
        let found = analyse(&needed, all).or_else(|| analyse(&needed, &Vec::from_iter(cells)));
        report.extend(found.and_then(|it| it.gap).map(|gap| gap_error(self, own, cells, &gap)));
    }

    /// Runs the body of the first row that the keys fit, or else the last. The bodies' own
    /// registers are those in `own`.
    pub fn by_row(
        &self,
        code: &mut Code,
        cells: &[&Cell],
        mut bodies: Vec<Block>,
        own: Range<u32>,
    ) {
        let many = bodies.len() >= MANY_CASES && cells.len() == bodies.len();
        let found = many.then(|| analyse(&self.domain(), cells)).flatten();
        if let Some(found) = found.filter(|found| !found.rows.is_empty()) {
            let keys = Vec::from_iter(self.columns.iter().map(|column| column.value.arg));
            let rows = found.rows.into_iter().map(|row| Constant::Word(row as Word)).collect();
            let row = code.build(Build::Lookup(Lookup::new(found.starts, rows).into()), &keys);
            return code.dispatch(row, bodies, own, self.span);
        }
        let last = bodies.pop().unwrap_or_default();
        let arm = |(n, body)| {
            let (test, when) = code.block(|code| self.row_test(code, cells.get(n).copied()));
            Arm { test, when, body }
        };
        let arms = bodies.into_iter().enumerate().map(arm).collect();
        code.chain(arms, last);
    }
}

fn gap_error(grid: &Grid, rows: &[ast::Row], cells: &[Cell], gap: &[Bounds]) -> Diagnostic {
    let in_own_file = rows.first().filter(|row| row.span.file != grid.span.file);
    let first = in_own_file.map_or(grid.span, |row| row.key_span);
    let or_else = if in_own_file.is_some() { "" } else { ", or a last row `else -> …`" };
    let mut error = problem!("{}{NO_ROW}{}", grid.title, grid.show(gap))
        .help(format!("add a row for it{or_else}"));
    if let ([gap], Type::Int) = (gap, &grid.columns[0].value.ty) {
        let beside = |touches: &dyn Fn(&Bounds) -> bool| {
            cells.iter().position(|cell| cell[0].iter().any(touches)).map(|n| rows[n].key_span)
        };
        let (end, start) = (gap.low.checked_sub(1), gap.high.checked_add(1));
        let before = beside(&|it| Some(it.high) == end).zip(end);
        let after = beside(&|it| Some(it.low) == start).zip(start);
        if let Some((span, end)) = before {
            error = error.at(span, format!("this row ends at {end}"));
        }
        if let Some((span, start)) = after {
            let (this, which) = if before.is_some() {
                ("and this one", "the second")
            } else {
                ("this row", "this")
            };
            error = error.at(span, format!("{this} starts at {start}"));
            if gap.low != i64::MIN {
                error =
                    error.help(format!("start {which} row at {}, or add a row for it", gap.low));
            }
        }
    }
    if error.labels.is_empty() { error.at(first, "every case needs a row") } else { error }
}
