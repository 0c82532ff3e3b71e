//! The patterns of tables and `match`, and the values that each takes.

use super::*;
use crate::lang::compile::exhaustive::{Cell, tidy};
use crate::lang::compile::graded;
use crate::lang::compile::grid::{Column, Grid};

/// The most keys of a table or a `match`.
const MOST_KEYS: usize = 16;

impl Lowerer<'_> {
    /// A key whose numbers, if it is a number, are among `numbers`.
    pub fn column(&mut self, value: Typed, numbers: Vec<Bounds>, span: Span) -> Column {
        let mut domain = match content(&value.ty) {
            Type::Int => numbers,
            Type::Bool => vec![Bounds { low: 0, high: 1 }],
            Type::Enum(def) => vec![Bounds { low: 0, high: def.values.len() as i64 - 1 }],
            Type::Never => Vec::new(),
            other => {
                let message = "A key must be a number, an enum value or a truth value";
                let remark = format!("this is {}", self.scope.describe(other));
                let value = self.report.fail(message, span, remark);
                return Column { value, domain: Vec::new(), rolled: None };
            }
        };
        if matches!(value.ty, Type::Optional(_)) {
            // One number is left out, so that `none` never runs on into a range.
            domain.iter_mut().for_each(|range| range.low = range.low.max(NONE + 2));
            domain.push(Bounds { low: NONE, high: NONE });
        }
        Column { value, domain: tidy(domain), rolled: None }
    }

    /// What a `match` looks at. Dice, and names declared with a range, have only those values.
    pub fn subject(&mut self, subject: &Expr) -> Column {
        let mut value = self.expr(subject, None);
        let declared = match &subject.kind {
            ExprKind::Name(name) => match self.names.locals.find(name) {
                Some(local) => Some((name, self.names.locals.all[local].bounds)),
                None => self.field_bounds(subject.span).map(|bounds| (name, bounds)),
            },
            ExprKind::Field(_, name) => self.field_bounds(name.span).map(|it| (&name.text, it)),
            _ => None,
        };
        let numbers = match declared {
            Some((name, bounds)) => {
                value.arg = self.within(&value, bounds, name, subject.span);
                vec![bounds]
            }
            None if let Some((ends, totals)) = self.totals(subject) => {
                let column = self.column(value, vec![ends], subject.span);
                return Column { rolled: Some(totals), ..column };
            }
            None => vec![Bounds::ANY],
        };
        self.column(value, numbers, subject.span)
    }

    /// The range of the field that was last read, if its name stands at `span`.
    pub fn field_bounds(&self, span: Span) -> Option<Bounds> {
        self.frame.last_field.filter(|(at, _)| *at == span).map(|(_, bounds)| bounds)
    }

    /// The values that each row takes, unless there is a mistake in them.
    pub fn cells(&mut self, grid: &Grid, rows: &[ast::Row]) -> Option<Vec<Cell>> {
        let keys = grid.columns.len();
        if keys > MOST_KEYS {
            self.report.error(too_many(MOST_KEYS, "keys", grid.span));
            return None;
        }
        let cell = |row: &ast::Row| {
            if row.patterns.is_empty() {
                return Some(vec![vec![Bounds::ANY]; keys]);
            }
            if row.patterns.len() != keys {
                let message = format!("{} needs one pattern for each key", grid.title);
                let remark = format!("this has {}, not {keys}", row.patterns.len());
                let error = Diagnostic::check(message).at(row.key_span, remark);
                error.help(if row.patterns.len() > keys {
                    "commas part the keys; for several values of one key, write `3 | 4` or `3..4`"
                } else {
                    "write `_` for a key that makes no difference"
                }).report_to(self.report);
                return None;
            }
            let keyed = row.patterns.iter().zip(&grid.columns);
            let sets = keyed.map(|(it, key)| self.pattern(it, &key.value.ty));
            sets.collect::<Vec<_>>().into_iter().collect()
        };
        let cells: Option<_> = rows.iter().map(cell).collect::<Vec<_>>().into_iter().collect();
        cells.filter(|_| grid.columns.iter().all(|key| *content(&key.value.ty) != Type::Never))
    }

    fn pattern(&mut self, pattern: &ast::Pattern, ty: &Type) -> Option<Vec<Bounds>> {
        if pattern.alternatives.is_empty() {
            return Some(vec![Bounds::ANY]);
        }
        let range = |expr: &Expr| {
            let ExprKind::Range(low, high) = &expr.kind else {
                return self.known(expr, ty).map(|word| Bounds { low: word, high: word });
            };
            self.found.graded.extend(graded::enum_name(ty));
            let least = if matches!(ty, Type::Optional(_)) { NONE + 2 } else { i64::MIN };
            let low = low.as_ref().map_or(Some(least), |low| self.known(low, content(ty)));
            let high = high.as_ref().map_or(Some(i64::MAX), |high| self.known(high, content(ty)));
            if low? > high? {
                let message = "This range ends before it starts";
                self.report.fail(message, expr.span, "it holds no value");
                return None;
            }
            Some(Bounds { low: low?, high: high? })
        };
        let ranges: Vec<_> = pattern.alternatives.iter().map(range).collect();
        ranges.into_iter().collect::<Option<_>>().map(tidy)
    }
}
