//! Sweeps as tables: a row for each value of one name, or a grid for two names and more.

use std::ops::Range;

use itertools::Itertools;

use super::table::{GAP, bar, span};
use super::{Align, Column, Document, Report, Statistic, Style, Table, distribution, settings};
use crate::core::diagnostic::{count, counted};
use crate::core::ir::Value;
use crate::session::{Answer, Axis, Search, Searched};

const BAR: f64 = 20.0;

pub fn write(document: &mut Document, report: &Report, style: &Style) {
    let certain = report.sides.iter().all(|side| Statistic::certain(side.answer).is_some());
    let statistics: Option<Vec<_>> =
        report.sides.iter().map(|side| statistics(side.answer, certain, style)).collect();
    let first = report.sides[0].answer;
    let Some(statistics) = statistics else {
        for point in 0..first.points.len() {
            document.heading(settings(first.given(point)));
            distribution::write(document, report, point, style);
        }
        return;
    };
    let found = first.searched.iter().map(|it| what_was_found(first, it));
    document.lines(
        report.said_of_each(|it| Vec::from_iter(it.miss())).into_iter().chain(found).collect(),
    );
    if first.axes.len() == 1 || first.places.is_some() {
        document.table(list(report, &statistics));
    } else {
        write_grids(document, report, &statistics, style);
    }
    document.lines(report.said_of_each(refusals));
    let only_means = |own: &Vec<Statistic>| {
        own.contains(&Statistic::Mean)
            && first.searched.is_none()
            && !own.iter().any(|statistic| matches!(statistic, Statistic::Chance(_)))
    };
    if statistics.iter().any(only_means) {
        document.remarks(vec!["`--all` gives the chance of each outcome at each point.".into()]);
    }
}

fn what_was_found(answer: &Answer, Searched { search, among, winner, .. }: &Searched) -> String {
    let (found, among) = (count(answer.points.len() as u64), counted(*among as u64, "point"));
    let by = answer.name.as_ref().map(|name| format!(", by `{name}`")).unwrap_or_default();
    match search {
        Search::Top(_) => format!("The highest {found} of {among}{by}:"),
        Search::Bottom(_) => format!("The lowest {found} of {among}{by}:"),
        Search::Target(target) => {
            let point = answer.places.iter().flatten().position(|place| place == winner);
            format!("Nearest to {target}{by}: {}.", settings(answer.given(point.unwrap_or(0))))
        }
    }
}

/// What to show of each point, unless it takes a table of its own.
fn statistics(answer: &Answer, certain: bool, style: &Style) -> Option<Vec<Statistic>> {
    use Statistic::{Deviation, Mean, Median, Middle};
    let in_grids = answer.axes.len() > 1 && answer.places.is_none();
    let is_brief = in_grids || answer.places.is_some() || answer.query.is_some();
    let mut statistics = match (Statistic::mean(answer), Statistic::outcomes(answer)) {
        _ if certain => vec![Statistic::Answer],
        (Some(_), _) if is_brief && !answer.over_time && !style.all => vec![Mean, Middle(90)],
        (Some(_), _) if answer.over_time && in_grids && !style.all => vec![Median, Middle(90)],
        (Some(_), _) if answer.over_time && !style.all => {
            vec![Median, Middle(50), Middle(90), Mean]
        }

        (Some(_), None) if !style.all => vec![Mean, Deviation, Median, Middle(90)],
        (mean, outcomes) => mean.into_iter().chain(outcomes?).collect(),
    };
    statistics.extend(Statistic::refused(answer));
    // A search goes by the mean, which is not the chance of true where there are refusals.
    if answer.searched.is_some()
        && statistics == [Statistic::Chance(Value::Bool(true)), Statistic::Refused]
    {
        statistics.push(Mean);
    }
    statistics.extend(Statistic::condition(answer));
    statistics.extend(
        answer.points.iter().any(|point| point.best.is_some()).then_some(Statistic::DefaultMean),
    );
    Some(statistics)
}

fn axis_column(axis: &Axis) -> Column {
    let numbers = axis.values.iter().all(|value| matches!(value, Value::Int(_)));
    Column::new(&axis.name, if numbers { Align::Right } else { Align::Left })
}

/// A row for each point.
fn list(report: &Report, statistics: &[Vec<Statistic>]) -> Table {
    let first = report.sides[0].answer;
    let mut table = Table::new(first.axes.iter().map(axis_column));
    (0..first.points.len())
        .for_each(|point| table.row(first.given(point).iter().map(|it| it.1.to_string())));
    for (n, (side, statistics)) in report.sides.iter().zip(statistics).enumerate() {
        let points = &side.answer.points;
        for statistic in statistics {
            let in_words =
                *statistic == Statistic::Answer && Statistic::mean(side.answer).is_none();
            let align = if in_words { Align::Left } else { Align::Right };
            let column = Column::new(statistic.name(), align).under(report.label(n));
            table.column(column, points.iter().map(|point| statistic.cell(point)));
        }
        if let Some(truth @ Statistic::Chance(Value::Bool(true))) = statistics.first() {
            let bars = points.iter().map(|point| bar(truth.at(point).unwrap_or(0.0) * BAR));
            table.column(Column::new("", Align::Bar).under(report.label(n)), bars);
        }
    }
    if let Some(Searched { search: Search::Target(_), winner, .. }) = &first.searched {
        let mark =
            |place: &usize| if place == winner { "← nearest".into() } else { String::new() };
        table.column(Column::left(""), first.places.iter().flatten().map(mark));
    }
    table
}

/// A grid for each statistic, with the last name across the top.
fn write_grids(
    document: &mut Document,
    report: &Report,
    statistics: &[Vec<Statistic>],
    style: &Style,
) {
    for title in statistics.iter().flatten().map(Statistic::title).unique() {
        let own = |side: usize| statistics[side].iter().find(|it| it.title() == title);
        let sides = (0..statistics.len()).filter_map(|side| Some((side, own(side)?))).collect_vec();
        let (grid, keys) = grid(report, &sides);
        document.heading(title);
        for columns in folds(&grid, keys, style.width) {
            let part = |row: &Vec<String>| [&row[..keys], &row[columns.clone()]].concat();
            document.table(Table {
                columns: [&grid.columns[..keys], &grid.columns[columns.clone()]].concat(),
                rows: grid.rows.iter().map(part).collect(),
            });
        }
    }
}

/// One statistic's grid, and how many of its columns say which row is which.
fn grid(report: &Report, sides: &[(usize, &Statistic)]) -> (Table, usize) {
    let (down, across) = report.axes().split_at(report.axes().len() - 1);
    let (across, several) = (&across[0], report.sides.len() > 1);
    let mut table = Table::new(
        down.iter().map(axis_column).chain(several.then(|| Column::left(report.kind_of_side()))),
    );
    let keys = table.columns.len();
    table.columns[keys - 1].title += &format!(" \\ {}", across.name);
    table.columns.extend(across.values.iter().map(|value| Column::right(value.to_string())));
    let first = report.sides[0].answer;
    for start in (0..first.points.len()).step_by(across.values.len()) {
        let given = first.given(start);
        for &(side, statistic) in sides {
            let points = &report.sides[side].answer.points[start..start + across.values.len()];
            let values = given[..down.len()].iter().map(|(_, value)| value.to_string());
            let label = several.then(|| report.label(side));
            table.row(values.chain(label).chain(points.iter().map(|point| statistic.cell(point))));
        }
    }
    (table, keys)
}

/// Shares out the columns after the first `keys`, evenly, so that each share fits beside those.
fn folds(grid: &Table, keys: usize, width: usize) -> impl Iterator<Item = Range<usize>> {
    let widths = grid.widths();
    let widest = widths[keys..].iter().max().unwrap_or(&0) + GAP;
    let most = (width.saturating_sub(span(&widths[..keys])) / widest).max(1);
    let (count, end) = (widths.len() - keys, widths.len());
    let each = count.div_ceil(count.div_ceil(most));
    (keys..end).step_by(each).map(move |start| start..(start + each).min(end))
}

/// The reasons for refusals, each once.
fn refusals(answer: &Answer) -> Vec<String> {
    let refusals = answer.points.iter().flat_map(|point| &point.refused);
    let messages = refusals.map(|refusal| &refusal.message).sorted().dedup();
    messages.map(|message| format!("Refused: {message}")).collect()
}
