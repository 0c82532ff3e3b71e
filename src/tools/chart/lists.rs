//! Plots with a row for each of some things: the inputs that were weighed, or the points that were found.

use super::plot::{Plot, Series, Shape, Unit};
use crate::core::diagnostic::counted;
use crate::core::ir::Value;
use crate::session::{Answer, Axis, Distribution, Input, Search, Searched, Stride, Weights};
use crate::tools::report::number::fine_percent;
use crate::tools::report::{mean, settings};

/// The most rows of one plot.
const MOST_ROWS: usize = 24;

fn rows(
    labels: impl ExactSizeIterator<Item = String>,
    noun: &str,
    notes: &mut Vec<String>,
) -> Axis {
    let hidden = labels.len().saturating_sub(MOST_ROWS) as u64;
    notes.extend((hidden > 0).then(|| format!("Not shown: {}.", counted(hidden, noun))));
    Axis {
        name: String::new(),
        values: labels.take(MOST_ROWS).map(|it| Value::Text(it.into())).collect(),
    }
}

/// What a step down and a step up in each input do, the greatest on top.
pub fn tornado(weights: &Weights, base: &Distribution, notes: &mut Vec<String>) -> Plot {
    let labels = weights.inputs.iter().map(|input| settings([(&input.name, &input.value)]));
    let series = |name: &str, sign: f64, step: fn(&Input) -> Option<&Stride>| {
        let steps = || weights.inputs.iter().take(MOST_ROWS).map(step);
        let margin = |it: &Stride| (sign * it.change - it.error, sign * it.change + it.error);
        Series {
            name: name.into(),
            figures: steps().map(|step| Some(sign * step?.change)).collect(),
            ranges: Vec::from_iter(
                weights.trials.map(|_| steps().map(|step| step.map(margin)).collect()),
            ),
            ..Series::default()
        }
    };
    let (title, unit) = match base.mean().filter(|_| base.is_truth()) {
        Some(chance) => {
            (format!("Change from {}, in points", fine_percent(chance)), Unit::ChanceShift)
        }
        None => (
            format!("Change from a mean of {}", mean::figure(base, 3).unwrap_or_default()),
            Unit::NumberShift,
        ),
    };
    let series =
        vec![series("one step up", 1.0, Input::above), series("one step down", -1.0, Input::below)];
    Plot { title, shape: Shape::Signed, unit, axis: rows(labels, "lesser input", notes), series }
}

/// The mean at each point of some answers, which have the same points, each under its own series.
pub fn means(answers: Vec<(Series, &Answer)>, notes: &mut Vec<String>) -> Plot {
    let first = answers[0].1;
    notes.extend(first.miss());
    let labels = (0..first.points.len()).map(|point| settings(first.given(point)));
    let series = |(series, answer): (Series, &Answer)| {
        let points = || answer.points.iter().take(MOST_ROWS);
        let margin = |point: &Distribution| {
            let (mean, error) =
                (point.mean()?, point.mean_error().filter(|error| error.is_finite())?);
            Some((mean - error, mean + error))
        };
        Series {
            figures: points().map(Distribution::mean).collect(),
            ranges: vec![points().map(margin).collect()],
            ..series
        }
    };
    let is_chance = first.points.iter().any(Distribution::is_truth);
    let (title, unit) =
        if is_chance { ("Chance of true", Unit::Chance) } else { ("Mean", Unit::Number) };
    let axis = rows(labels, "further point", notes);
    let title = match &first.searched {
        Some(Searched { search: Search::Target(target), .. }) => {
            format!("{title}, around the target of {target}")
        }
        _ => title.into(),
    };
    let series = answers.into_iter().map(series).collect();
    Plot { title, shape: Shape::Signed, unit, axis, series }
}
