//! Tables: rows, with those that override first.

use super::*;
use crate::core::diagnostic::counted;
use crate::lang::compile::definitions::Overlay;
use crate::lang::compile::exhaustive::{Cell, Overlap, analyse};
use crate::lang::compile::graded;
use crate::lang::compile::grid::{Column, Grid};
use crate::lang::compile::types::capitalised;

/// A column of results.
struct Output {
    param: Param,
    declared: bool,
    reg: Reg,
}

pub fn table(
    cx: &mut Lowerer,
    defs: &Definitions,
    table: &ast::Table,
    overlays: &[Overlay],
    inherited: Annotation,
) -> Built {
    let name = &table.name;
    let (params, columns, roll) = keys(cx, table);
    let grid = Grid { columns, title: format!("The table `{name}`"), span: name.span };
    let last = table.rows.last().filter(|_| table.file.is_none());
    cx.frame.extent = last.map_or(name.span, |last| name.span.to(last.span));
    let mut outputs = outputs(cx, table, inherited);

    // The table's own rows are read first, since they give its columns their types.
    let (mut layers, mut laid, first) = (Vec::new(), Vec::new(), cx.code.registers);
    let mut skips = false;
    for overlay in [None].into_iter().chain(overlays.iter().map(Some)) {
        let rows = overlay.map_or(&table.rows[..], |it| it.rows);
        let cells = cx.cells(&grid, rows);
        let has_gaps = grid.cover(cx.report, rows, &cells, Overlap::Forbidden, overlays.is_empty());
        skips |= has_gaps && overlay.is_none();
        let body = |(n, row): (usize, &ast::Row)| {
            let cell = cells.as_ref().filter(|_| !row.patterns.is_empty()).map(|cells| &cells[n]);
            let key = cell.map_or("else".into(), |it| grid.show_row(it));
            let (body, ()) = cx.block(|cx| {
                cx.reach(row.span, || format!("the row `{key}` of `{name}`"));
                results(cx, row, &mut outputs);
            });
            body
        };
        let bodies = Vec::from_iter(rows.iter().enumerate().map(body));
        let keys = (&grid, matches!(table.keys, ast::Keys::Dice(_)));
        cx.found.graded.extend(outputs.iter().enumerate().filter_map(|(n, output)| {
            graded::by_rows(keys, (rows, cells.as_ref()?), (n, &output.param.ty))
        }));
        if let Some(overlay) = overlay {
            cx.names.mention(overlay.span, Some(name.span), |_| format!("table {name}"));
            let keyed = cells.iter().flatten().zip(rows);
            laid.extend(keyed.map(|(cell, row)| (overlay, row.key_span, cell.clone())));
        }
        layers.push((cells, bodies));
    }
    laid.reverse();
    rival_rows(cx, defs, &grid, &name.text, &laid);
    let (cells, bodies): (Vec<_>, Vec<_>) = layers.into_iter().rev().unzip();
    let (is_sound, own_cells) =
        (cells.iter().all(Option::is_some), cells.last().cloned().flatten());
    let mut cells = Vec::from_iter(cells.iter().flatten().flatten());
    if let Some(own_cells) = own_cells.filter(|_| is_sound && !overlays.is_empty()) {
        grid.cover_together(cx.report, &table.rows, &own_cells, &cells);
    }
    let (mut bodies, anything) =
        (Vec::from_iter(bodies.into_iter().flatten()), vec![vec![Bounds::ANY]]);
    if skips && roll.is_some() {
        // It can be looked up by any number, and not only by one that its dice give.
        let wording = format!("{} has no row for {{}}", grid.title);
        let key = [&grid.columns[0].value];
        bodies.push(cx.block(|cx| cx.code.stop(ONE, Kind::Runtime, &wording, &key, name.span)).0);
        cells.push(&anything);
    }
    let own = first..cx.code.registers;
    grid.by_row(&mut cx.code, &cells, bodies, own);

    let (value, bounds) = match (&table.results, &outputs[..]) {
        (ast::Results::One(_), [only]) => {
            (Typed::new(only.reg, only.param.ty.clone()), only.param.bounds)
        }
        _ => {
            let (parts, fields): (Vec<Arg>, Vec<_>) =
                outputs.into_iter().map(|it| (Arg::from(it.reg), it.param)).unzip();
            let ty = records::record_type(cx, &capitalised(&name.text), &fields);
            (Typed::new(cx.code.build(Build::Record, &parts), ty), Bounds::ANY)
        }
    };
    Built { value, params, bounds, detail: Detail::Table(roll) }
}

/// The keys, and for a random table the function that gives its dice.
fn keys(cx: &mut Lowerer, table: &ast::Table) -> (Vec<Param>, Vec<Column>, Option<FunctionId>) {
    let dice = match &table.keys {
        ast::Keys::Dice(dice) => dice,
        ast::Keys::Named(written) => {
            let params = cx.parameters(Vec::new(), written, true);
            let keys = cx.declare_params(&params).into_iter().zip(&params);
            let columns =
                keys.map(|(value, it)| cx.column(value, vec![it.bounds], it.span)).collect();
            return (params, columns, None);
        }
    };
    let errors = cx.report.count();
    let roll =
        cx.function(&table.name.text, |cx| cx.pure("A table's key", |cx| cx.dice_value(dice)));
    let (ends, rolled) = cx.totals(dice).unzip();
    let param = match ends {
        Some(bounds) => Param { bounds, ..Param::new("roll", Type::Int, dice.span) },
        None => {
            if cx.report.count() == errors {
                let message = "A table's dice must be known before anything runs";
                cx.report.fail(message, dice.span, "use only numbers and constants here");
            }
            Param::new("roll", Type::Never, dice.span)
        }
    };
    let key = Typed::new(cx.code.param(), param.ty.clone());
    cx.define("roll", dice.span, &key);
    let column = Column { rolled, ..cx.column(key, Vec::from_iter(ends), dice.span) };
    (vec![param], vec![column], Some(cx.keep(roll)))
}

fn outputs(cx: &mut Lowerer, table: &ast::Table, inherited: Annotation) -> Vec<Output> {
    let output = |cx: &mut Lowerer, name: &Name, written: Option<&ast::Type>, inherited| {
        let known = declared(cx, written, inherited);
        let (bounds, declared) = (bounds_of(&known), known.is_some());
        let ty = known.map_or(Type::Never, |(ty, _)| ty);
        let param = Param { bounds, ..Param::new(&name.text, ty, name.span) };
        Output { param, declared, reg: cx.code.reg() }
    };
    let columns = match &table.results {
        ast::Results::One(ty) => return vec![output(cx, &table.name, ty.as_ref(), inherited)],
        ast::Results::Columns(columns) => columns,
    };
    let old = if let Some((Type::Record(def), _)) = &inherited { &def.fields[..] } else { &[] };
    let mut seen = FxHashMap::default();
    let column = |(n, column): (usize, &ast::Parameter)| {
        if let Some(first) = seen.insert(column.name.text.clone(), column.name.span) {
            cx.report.error(twice(&column.name, first));
        }
        let inherited = old.get(n).map(|it| (it.ty.clone(), it.bounds));
        output(cx, &column.name, column.ty.as_ref(), inherited)
    };
    columns.iter().enumerate().map(column).collect()
}

fn results(cx: &mut Lowerer, row: &ast::Row, outputs: &mut [Output]) {
    if row.results.len() != outputs.len() {
        let message = format!("This row needs {}", counted(outputs.len() as u64, "result"));
        cx.report.fail(message, row.span, format!("it has {}", row.results.len()));
        return;
    }
    for (expr, Output { param, declared, reg }) in row.results.iter().zip(outputs) {
        let value = match declared {
            true => cx.expect_within(expr, &param.ty, param.bounds, &param.name),
            false => cx.expr(expr, Some(&param.ty).filter(|ty| *content(ty) != Type::Never)),
        };
        match join(&param.ty, &value.ty) {
            Some(joined) => param.ty = joined,
            None => drop(cx.types.mismatch(&value.ty, &param.ty, expr.span)),
        }
        cx.code.set(*reg, value.arg);
    }
}

/// Reports overriding rows that share values, unless the winner's ruleset stands on the other's.
fn rival_rows(
    cx: &mut Lowerer,
    defs: &Definitions,
    grid: &Grid,
    table: &str,
    laid: &[(&Overlay, Span, Cell)],
) {
    let cells: Vec<&Cell> = laid.iter().map(|(.., cell)| cell).collect();
    let overlaps = analyse(&grid.domain(), &cells).map(|found| found.overlaps).unwrap_or_default();
    for (&(loser, span, _), overlap) in laid.iter().zip(overlaps) {
        let Some((winner, values)) = overlap else { continue };
        let (winner, winning_span, _) = laid[winner];
        let stands_on = winner.layer != loser.layer && defs.ancestors[winner.layer][loser.layer];
        if winner.span != loser.span && !stands_on {
            let what = format!("the row for {} in `{table}`", grid.show(&values));
            defs.rivals(&what, (winner.layer, winning_span), (loser.layer, span))
                .help("settle it with `override row` in the ruleset that stacks them")
                .report_to(cx.report);
        }
    }
}
