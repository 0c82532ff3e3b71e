//! Which plots suit an answer.

use std::iter::zip;

use itertools::Itertools;

use super::plot::{Chart, Plot, Series, Shape, Unit};
use super::sweep::{MARKED_POINTS, REFUSED};
use super::{groups, lists};
use crate::core::diagnostic::count;
use crate::core::ir::{Value, single_spaced};
use crate::session::{Answer, Axis, Distribution, Story};
use crate::tools::report::number::fine_percent_at;
use crate::tools::report::{Cumulative, Report, Side, Statistic, joined, mean, settings};

/// The most plots in one chart. A note says how many more there would be.
pub const MAX_PLOTS: usize = 24;
/// The most points of a sweep that have a curve each, before they are the rows of a map.
const MOST_CURVES: usize = 7;
/// The most points that a filter may have left out, for them to be drawn as gaps.
const MOST_GAPS: usize = 20_000;

/// Bars for a distribution, bands or lines for a sweep, and heat maps for two sweeps or more.
/// A search is a ranking, and a weighing a tornado. Several rulesets or queries stand side by side.
pub fn odds(report: &Report) -> Chart {
    report.as_read(|report| Chooser::chart(report, false))
}

/// The answers under the second of a report's two rulesets, against the first as its earlier version.
pub fn change(report: &Report) -> Chart {
    report.as_read(|report| Chooser::chart(report, true))
}

struct Chooser<'a> {
    /// Answers that were swept over the same values.
    report: &'a Report<'a>,
    /// Whether there are two, and the first is an earlier version of the second.
    compare: bool,
    /// What every plot's title begins with.
    heading: &'a str,
    chart: &'a mut Chart,
    /// How many plots there was no room for.
    left_out: usize,
}

impl Chooser<'_> {
    fn chart(report: &Report, compare: bool) -> Chart {
        let title = single_spaced(report.query);
        let (mut chart, parts, mut left_out) =
            (Chart { title, ..Chart::default() }, report.parts(false), 0);
        for (heading, report) in &parts {
            let compare =
                compare && matches!(&report.sides[..], [old, new] if old.label != new.label);
            let filled = |side: &Side| {
                side.answer.filled(MOST_GAPS).filter(|_| side.answer.searched.is_none())
            };
            let filled = Vec::from_iter(report.sides.iter().map(filled));
            let sides = report.sides.iter().zip(&filled).map(|(side, filled)| Side {
                label: side.label.clone(),
                answer: filled.as_ref().unwrap_or(side.answer),
            });
            let report = &report.of(sides.collect());
            let mut chooser = Chooser { report, compare, heading, chart: &mut chart, left_out };
            chooser.choose();
            left_out = chooser.left_out;
        }
        if left_out > 0 {
            chart.notes.push(format!(
                "{} more plots are not shown: sweep fewer values to see them.",
                count(left_out as u64)
            ));
        }
        let needs_a_word = |point: &Distribution| {
            point.is_sampled() || point.unresolved > 1e-6 || point.condition.is_some()
        };
        if report.points().any(needs_a_word)
            || report.sides.iter().any(|side| {
                !side.answer.notes.is_empty()
                    || side.answer.weights.as_ref().is_some_and(|it| it.trials.is_some())
            })
        {
            chart.notes.extend(report.remarks());
        } else if !report.axes().is_empty() {
            chart.notes.extend(mean::caveats(report.points().filter(|it| mean::is_of_numbers(it))));
        }
        Chart { notes: chart.notes.into_iter().unique().collect(), ..chart }
    }

    fn choose(&mut self) {
        let headlines: Option<Vec<_>> =
            self.report.sides.iter().map(|side| headline(side.answer)).collect();
        let (sides, first) = (&self.report.sides, self.report.sides[0].answer);
        let cumulative =
            self.report.cumulative.filter(|_| sides.iter().all(|side| side.answer.ordered));
        if let Some(way) = self.report.cumulative.filter(|_| cumulative.is_none()) {
            self.chart.notes.push(format!(
                "\"{}\" is shown only for outcomes that have an order.",
                way.words()
            ));
        }
        match (self.report.axes(), headlines) {
            _ if let Some(weights) = &first.weights => {
                let plot = lists::tornado(weights, &first.points[0], &mut self.chart.notes);
                self.add_plot("", plot);
            }
            _ if first.places.is_some()
                && first.points.iter().any(|point| point.mean().is_some())
                && cumulative.is_none() =>
            {
                let answers = (0..sides.len()).map(|side| (self.series(side), sides[side].answer));
                let plot = lists::means(answers.collect(), &mut self.chart.notes);
                self.add_plot("", plot);
            }
            ([_, ..], _) if let Some(way) = cumulative => {
                (0..sides.len()).for_each(|side| self.curves(side, way))
            }
            (axes, headlines)
                if axes.is_empty() || headlines.is_none() || first.places.is_some() =>
            {
                (0..first.points.len()).for_each(|point| self.bars(point, cumulative))
            }
            ([axis], Some(statistics))
                if statistics
                    .iter()
                    .all(|own| own.len() == 1 && own[0].name() == statistics[0][0].name()) =>
            {
                self.lines(axis, &statistics);
            }
            ([axis], Some(statistics)) => self.bands(axis, &statistics),
            ([.., rows, columns], Some(statistics)) => self.maps(rows, columns, &statistics),
            _ => {}
        }
    }

    /// Whether there is room for one more plot. If not, it is counted as left out.
    fn has_room(&mut self) -> bool {
        let full = self.chart.plots.len() >= MAX_PLOTS;
        self.left_out += usize::from(full);
        !full
    }

    fn add(
        &mut self,
        title: &[&str],
        shape: Shape,
        unit: Unit,
        axis: Axis,
        mut series: Vec<Series>,
    ) {
        series.sort_by_key(|series| series.earlier);
        let title = joined(&[self.heading, &joined(title, " · ")], " · ");
        self.chart.plots.push(Plot { title, shape, unit, axis, series });
    }

    /// Adds a plot under a further title, if there is room.
    fn add_plot(&mut self, title: &str, Plot { title: own, shape, unit, axis, series }: Plot) {
        if self.has_room() {
            self.add(&[title, &own], shape, unit, axis, series);
        }
    }

    /// A series under a side's label, with no figures yet.
    fn series(&self, side: usize) -> Series {
        let earlier = self.compare && side == 0;
        Series { name: self.report.label(side), earlier, ..Series::default() }
    }

    fn bars(&mut self, point: usize, cumulative: Option<Cumulative>) {
        if !self.has_room() {
            return;
        }
        let (report, mut drawn) = (self.report, Vec::new());
        for (side, Side { answer, .. }) in report.sides.iter().enumerate() {
            let given = answer.given(point).into_iter();
            let given = given.map(|(name, value)| (name.into(), value.to_string())).collect();
            let (query, name, point) =
                (answer.query.clone(), answer.name.clone(), &answer.points[point]);
            // Only the rules as they are now, and the default strategies, can be played.
            let is_played = point.best.is_none()
                && report.sides[side].label == report.sides[usize::from(self.compare)].label;
            let story = (report.stories && is_played).then(|| Story {
                query,
                name,
                given,
                ..Story::default()
            });
            drawn.push((self.series(side), point, story));
            if let Some(refused) =
                Statistic::Refused.at(point).filter(|_| !point.refused.is_empty())
            {
                let note =
                    format!("The rules refuse {} of the time.", fine_percent_at(point, refused));
                self.chart.notes.push(joined(&[&report.label(side), &note], ": "));
            }
        }
        let plot = groups::plot(drawn, cumulative, &mut self.chart.notes);
        self.add_plot(&settings(report.sides[0].answer.given(point)), plot);
    }

    /// One side's chance of at least or at most each outcome, at each point.
    fn curves(&mut self, side: usize, way: Cumulative) {
        let answer = self.report.sides[side].answer;
        let points = answer.points.iter().enumerate().filter(|(_, point)| !point.is_empty());
        let drawn = points.clone().map(|(n, point)| {
            (Series { name: settings(answer.given(n)), ..Series::default() }, point, None)
        });
        let mut plot = groups::plot(drawn.collect(), Some(way), &mut self.chart.notes);
        if plot.series.len() > MOST_CURVES {
            let value = |(n, _)| match answer.given(n)[..] {
                [(_, only)] => only.clone(),
                ref all => Value::Tuple(all.iter().map(|it| it.1.clone()).collect()),
            };
            let name = answer.axes.iter().map(|axis| &axis.name).join(", ");
            plot.shape = Shape::Heat(Axis { name, values: points.map(value).collect() });
        }
        self.add_plot(&self.report.label(side), plot);
        self.note_refusals();
    }

    /// A side's line, which for numbers has bands that show their spread.
    fn line(&mut self, side: usize, statistic: &Statistic) -> Series {
        let points = &self.report.sides[side].answer.points;
        let lines = self.report.sides.len() - usize::from(self.compare);
        let mut series = Series { figures: figures(statistic, points), ..self.series(side) };
        let (bands, note): (&[u8], _) = match lines {
            _ if statistic.is_chance()
                || series.earlier
                || points.iter().all(|it| it.outcomes.len() < 2) =>
            {
                return series;
            }
            1 => (
                &[90, 50],
                "The dark band holds the middle 50% of outcomes, and the light one the middle 90%.",
            ),
            _ => (&[50], "Each band holds the middle 50% of outcomes."),
        };
        let band = |&percent: &u8| {
            let ends = |point| {
                Statistic::middle(point, percent).map(|(low, high)| (low as f64, high as f64))
            };
            points.iter().map(ends).collect()
        };
        series.ranges = bands.iter().map(band).collect();
        self.chart.notes.push(note.into());
        series
    }

    /// One line for each side, of the one statistic that they all have.
    fn lines(&mut self, axis: &Axis, statistics: &[Vec<Statistic>]) {
        if self.has_room() {
            let line = |(side, own): (usize, &Vec<Statistic>)| self.line(side, &own[0]);
            let (series, statistic) =
                (statistics.iter().enumerate().map(line).collect(), &statistics[0][0]);
            self.add(&[&statistic.title()], Shape::Lines, unit(statistic), axis.clone(), series);
            self.note_refusals();
        }
    }

    /// A plot for each side, or one with the earlier version beside each column.
    fn bands(&mut self, axis: &Axis, statistics: &[Vec<Statistic>]) {
        let report = self.report;
        let stack = |side: usize| -> Vec<Series> {
            let points = &report.sides[side].answer.points;
            let band = |statistic: &Statistic| Series {
                name: match statistic {
                    Statistic::Refused => REFUSED.into(),
                    _ => statistic.name(),
                },
                figures: figures(counterpart(&statistics[side], statistic), points),
                ..Series::default()
            };
            let refused = report.sides.iter().find_map(|side| Statistic::refused(side.answer));
            match &statistics[side][..] {
                [middle @ (Statistic::Mean | Statistic::Median)] => vec![band(middle)],
                own => shared(own, statistics).into_iter().chain(&refused).map(band).collect(),
            }
        };
        let alike = statistics.iter().map(|own| shared(own, statistics)).all_equal();
        if self.compare && alike && axis.values.len() <= MARKED_POINTS {
            let earlier = |band: Series| Series {
                name: format!("{}: {}", report.label(0), band.name),
                earlier: true,
                ..band
            };
            let series = stack(0).into_iter().map(earlier).chain(stack(1)).collect();
            self.chart.notes.push(format!(
                "The faint strip at the left of each column is {}.",
                report.label(0)
            ));
            return self.add(&[&report.label(1)], Shape::Bands, Unit::Chance, axis.clone(), series);
        }
        for (side, own) in statistics.iter().enumerate() {
            let (title, shape) = match own[0] {
                Statistic::Mean | Statistic::Median => (own[0].title(), Shape::Lines),
                _ => (String::new(), Shape::Bands),
            };
            if self.has_room() {
                self.add(
                    &[&report.label(side), &title],
                    shape,
                    unit(&own[0]),
                    axis.clone(),
                    stack(side),
                );
            }
        }
    }

    /// A map for each statistic and side, at each point of the sweeps before the last two.
    fn maps(&mut self, rows: &Axis, columns: &Axis, statistics: &[Vec<Statistic>]) {
        let (report, cells) = (self.report, rows.values.len() * columns.values.len());
        let (first, compare) = (report.sides[0].answer, self.compare);
        let places = |side: usize| (0..statistics[side].len()).map(move |n| (n, side));
        // An earlier version has no maps of its own.
        let sides = usize::from(compare)..statistics.len();
        let order = sides.flat_map(places).sorted().collect_vec();
        for start in (0..first.points.len()).step_by(cells) {
            let given = first.given(start);
            let given = settings(given[..given.len() - 2].iter().copied());
            let points = |side: usize| &report.sides[side].answer.points[start..start + cells];
            let mut map = |title: &[&str], unit, figures: &dyn Fn() -> Vec<Option<f64>>| {
                if self.has_room() {
                    let row = |(value, figures): (&Value, &[Option<f64>])| Series {
                        name: format!("{} {value}", rows.name),
                        figures: figures.to_vec(),
                        ..Series::default()
                    };
                    let series = zip(&rows.values, figures().chunks(columns.values.len()))
                        .map(row)
                        .collect();
                    self.add(title, Shape::Heat(rows.clone()), unit, columns.clone(), series);
                }
            };
            for &(n, side) in &order {
                let statistic = &statistics[side][n];
                let now = || figures(statistic, points(side));
                map(&[&report.label(side), &statistic.title(), &given], unit(statistic), &now);
                if compare {
                    let before = || figures(counterpart(&statistics[0], statistic), points(0));
                    let shift =
                        || zip(now(), before()).map(|(new, old)| Some(new? - old?)).collect();
                    let (unit, points) = if statistic.is_chance() {
                        (Unit::ChanceShift, ", in points")
                    } else {
                        (Unit::NumberShift, "")
                    };
                    map(&[&format!("Change from {}{points}", report.label(0))], unit, &shift);
                }
            }
        }
        self.note_refusals();
    }

    fn note_refusals(&mut self) {
        if self.report.sides.iter().any(|side| Statistic::refused(side.answer).is_some()) {
            self.chart
                .notes
                .push("The rules refuse on some rolls, which count towards no outcome.".into());
        }
    }
}

/// What a sweep's chart shows of each point, unless it takes a plot of its own.
fn headline(answer: &Answer) -> Option<Vec<Statistic>> {
    let outcomes = || Statistic::outcomes(answer).filter(|outcomes| !outcomes.is_empty());
    let middle = |mean| vec![if answer.over_time { Statistic::Median } else { mean }];
    Statistic::mean(answer).map(middle).or_else(outcomes)
}

/// One side's statistic of the same name as another side's, whose enum may differ.
fn counterpart<'a>(own: &'a [Statistic], other: &'a Statistic) -> &'a Statistic {
    own.iter().find(|own| own.name() == other.name()).unwrap_or(other)
}

/// The outcomes of every side that has any in common with `own`, so that each has one colour.
fn shared<'a>(own: &[Statistic], sides: &'a [Vec<Statistic>]) -> Vec<&'a Statistic> {
    let meets = |side: &&Vec<Statistic>| {
        side.iter().any(|theirs| own.iter().any(|ours| ours.name() == theirs.name()))
    };
    sides.iter().filter(meets).flatten().sorted().unique_by(|it| it.name()).collect()
}

fn unit(statistic: &Statistic) -> Unit {
    if statistic.is_chance() { Unit::Chance } else { Unit::Number }
}

/// A statistic at each of some points.
fn figures(statistic: &Statistic, points: &[Distribution]) -> Vec<Option<f64>> {
    points.iter().map(|point| statistic.at(point)).collect()
}
