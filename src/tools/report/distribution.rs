//! One distribution, or one for each ruleset, as a table with bars.

use super::number::{decimal, fine_percent, fine_percent_at, round_step};
use super::statistic::{LONGEST_FRACTION, fraction, share};
use super::table::{GAP, bar, span};
use super::{Align, Column, Cumulative, Document, Report, Spread, Style, Table, mean};
use crate::core::diagnostic::count;
use crate::session::Distribution;

/// Past this many outcomes, each negligible tail is one row.
const ROWS_WITH_TAILS: usize = 40;
/// Past this many rows, numbers are grouped into ranges, and of other values only the likeliest
/// are listed.
const MOST_ROWS: usize = 101;
/// About how many rows are left then.
const GROUPED_ROWS: usize = 40;

const LONGEST_BAR: usize = 30;

/// One or more outcomes, on one line.
struct Row {
    label: String,
    places: Vec<usize>,
}

/// Writes the distributions at one point of the report's sweeps.
pub fn write(document: &mut Document, report: &Report, point: usize, style: &Style) {
    let spread = Spread::new(report.sides.iter().map(|side| &side.answer.points[point]));
    let rows = rows(&spread, style.all);
    let numbers = spread.numbers().is_some();
    let mut table = Table::default();
    let title = Column::new("outcome", if numbers { Align::Right } else { Align::Left });
    let refused = spread.sides.iter().any(|side| !side.refused.is_empty());
    let labels = rows.iter().map(|row| row.label.clone());
    table.column(title, labels.chain(refused.then(|| "refused".into())));

    // Of two outcomes, "at least" says nothing that the chances don't.
    let ordered = spread.values.len() > 2 && (numbers || rows.len() == spread.values.len());
    let mut bars = Vec::new();
    for (side, point) in spread.sides.iter().enumerate() {
        let mut chances: Vec<_> =
            rows.iter().map(|row| spread.share(side, row.places.iter().copied())).collect();
        chances.extend(
            refused.then(|| share(point, point.refused.iter().map(|refusal| &refusal.chance))),
        );
        let column = |title| Column::right(title).under(report.label(side));
        table
            .column(column("chance"), chances.iter().map(|&chance| fine_percent_at(point, chance)));
        if let Some(fractions) = fractions(&spread, &rows).filter(|_| spread.sides.len() == 1) {
            table.column(column("exactly"), fractions);
        }
        if point.is_sampled() {
            table.column(
                column("95% interval"),
                rows.iter().map(|row| interval(&spread, side, row)),
            );
        }
        if ordered && report.sides[side].answer.ordered {
            let way = report.cumulative.unwrap_or(Cumulative::AtLeast);
            let sums = spread.cumulative(side, way);
            let cell = |row: &Row| match spread.chance(side, row.places[0]) {
                None if !numbers => String::new(),
                _ if way == Cumulative::AtMost => {
                    fine_percent_at(point, sums[row.places[row.places.len() - 1]])
                }
                _ => fine_percent_at(point, sums[row.places[0]]),
            };
            table.column(column(way.words()), rows.iter().map(cell));
        }
        bars.push((table.columns.len(), chances));
        table.column(
            Column::new("", Align::Bar).under(report.label(side)),
            vec![String::new(); table.rows.len()],
        );
    }
    draw_bars(&mut table, &bars, style.width);
    document.table(table);
    document.lines(report.said_of_each(|answer| summary(&answer.points[point])));
    if rows.len() < spread.values.len() {
        let outcomes = count(spread.values.len() as u64);
        document.remarks(vec![format!(
            "Some rows hold several outcomes; `--all` lists all {outcomes}."
        )]);
    }
}

/// Fills the empty columns of bars, all to one scale, in the room that the others leave.
fn draw_bars(table: &mut Table, bars: &[(usize, Vec<f64>)], width: usize) {
    let room = (width.saturating_sub(span(&table.widths()) + GAP) / bars.len())
        .min(LONGEST_BAR / bars.len())
        .max(6);
    let highest = bars.iter().flat_map(|(_, chances)| chances).copied().fold(0.0, f64::max);
    for (column, chances) in bars {
        for (row, chance) in table.rows.iter_mut().zip(chances) {
            row[*column] = bar(chance / highest * room as f64);
        }
    }
}

fn rows(spread: &Spread, all: bool) -> Vec<Row> {
    let single =
        |place: usize| Row { label: spread.values[place].to_string(), places: vec![place] };
    let outcomes = spread.values.len();
    match spread.numbers() {
        Some(numbers) if !all && outcomes > ROWS_WITH_TAILS => ranges(spread, &numbers),
        None if !all && outcomes > MOST_ROWS => {
            let (listed, places) = spread.likeliest(GROUPED_ROWS);
            let others = Row { label: format!("{} others", count(places.len() as u64)), places };
            listed.into_iter().map(single).chain([others]).collect()
        }
        _ => (0..outcomes).map(single).collect(),
    }
}

/// A row for each tail, and between them one for each number or for each round range.
fn ranges(spread: &Spread, numbers: &[i64]) -> Vec<Row> {
    let core = spread.core();
    let length = numbers[core.end - 1].abs_diff(numbers[core.start]) as f64;
    let step =
        if core.len() > MOST_ROWS { round_step(length / GROUPED_ROWS as f64) as i64 } else { 1 };
    let group = |place: usize| numbers[place.clamp(core.start, core.end - 1)].div_euclid(step);
    // A tail ends where a range does, so that the ranges are all of one length.
    let in_tail = |place: usize| {
        let beyond = if place < core.start { core.start } else { core.end - 1 };
        !core.contains(&place) && numbers[place].div_euclid(step) != group(beyond)
    };
    let places: Vec<_> = (0..numbers.len()).collect();
    let together = |&a: &usize, &b: &usize| (group(a), in_tail(a)) == (group(b), in_tail(b));
    let row = |places: &[usize]| {
        let (first, last) = (numbers[places[0]], numbers[places[places.len() - 1]]);
        let label = if first == last { first.to_string() } else { format!("{first}..{last}") };
        Row { label, places: places.to_vec() }
    };
    places.chunk_by(together).map(row).collect()
}

/// The first side's chances as fractions, if they are all exact and short.
fn fractions(spread: &Spread, rows: &[Row]) -> Option<Vec<String>> {
    let outcomes = rows.iter().map(|row| match row.places[..] {
        [place] => spread.chance(0, place).cloned(),
        _ => None,
    });
    let refused = &spread.sides[0].refused;
    let refused =
        (!refused.is_empty()).then(|| Some(refused.iter().map(|refusal| &refusal.chance).sum()));
    let fractions = outcomes.chain(refused).map(|chance| fraction(spread.sides[0], &chance?));
    fractions.map(|text| text.filter(|text| text.len() <= LONGEST_FRACTION)).collect()
}

fn interval(spread: &Spread, side: usize, row: &Row) -> String {
    let chance = row.places.iter().filter_map(|&place| spread.chance(side, place)).sum();
    let ends = spread.sides[side].interval(&chance);
    ends.map(|(low, high)| format!("{} to {}", fine_percent(low), fine_percent(high)))
        .unwrap_or_default()
}

/// The mean, and the reasons for refusals.
fn summary(point: &Distribution) -> Vec<String> {
    let mean = mean::figure(point, 4).filter(|_| mean::is_of_numbers(point)).map(|shown| {
        let exactly = point.exact_mean().map(|exact| exact.to_string());
        let exactly = exactly.filter(|exact| *exact != shown && exact.len() <= LONGEST_FRACTION);
        let exactly = exactly.map(|exact| format!(" ({exact})")).unwrap_or_default();
        let deviation =
            mean::deviation(point).map(|it| format!(", standard deviation {}", decimal(it, 2)));
        format!("Mean {shown}{exactly}{}.", deviation.unwrap_or_default())
    });
    let refusals = point.refused.iter().map(|refusal| {
        format!(
            "Refused {} of the time: {}",
            fine_percent_at(point, share(point, [&refusal.chance])),
            refusal.message
        )
    });
    mean.into_iter().chain(refusals).collect()
}
