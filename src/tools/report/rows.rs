//! Answers as CSV: one row for each outcome at each point, so that a pivot table can take it apart.

use itertools::{Itertools, chain};

use super::number::in_full;
use super::statistic::{fraction, share};
use super::{Report, csv_with, one_line};
use crate::session::{Chance, Distribution};

pub fn csv(report: &Report) -> String {
    let sampled = report.points().any(Distribution::is_sampled);
    // One query of several may have an `over` of its own.
    let axes = report.sides.iter().flat_map(|side| &side.answer.axes);
    let axes = &axes.map(|axis| axis.name.as_str()).unique().collect_vec();
    let has_measures = report.sides.iter().any(|side| side.answer.measure().is_some());
    let figures = ["kind", "value", "probability", "fraction", "method", "error", "low", "high"];
    let figures = figures.into_iter().take(if sampled { 8 } else { 6 });
    let titles = chain!(["ruleset"], has_measures.then_some("measure"), axes.clone(), figures);
    let rows = report.sides.iter().flat_map(|side| {
        side.answer.points.iter().enumerate().flat_map(move |(at, point)| {
            let given = side.answer.given(at);
            let value = |name: &&str| {
                given.iter().filter(|it| it.0 == *name).map(|it| it.1.to_string()).collect()
            };
            let measure = has_measures.then(|| side.answer.measure().unwrap_or_default());
            let keys = chain!([side.label.clone()], measure, axes.iter().map(value)).collect_vec();
            rows(point).map(move |figures| keys.iter().cloned().chain(figures).collect_vec())
        })
    });
    csv_with(titles.map(String::from), rows, one_line)
}

fn rows(point: &Distribution) -> impl Iterator<Item = [String; 8]> {
    let row = |kind: &str, value, probability, chance: Option<&Chance>, interval: Option<_>| {
        let fraction = chance.and_then(|chance| fraction(point, chance)).unwrap_or_default();
        let [low, high] = interval.map(|(low, high)| [low, high].map(in_full)).unwrap_or_default();
        let (method, error) = (point.method.name().into(), in_full(point.error));
        [kind.into(), value, in_full(probability), fraction, method, error, low, high]
    };
    let outcomes = point.outcomes.iter().map(|it| ("outcome", it.value.to_string(), &it.chance));
    let refused = point.refused.iter().map(|it| ("refused", it.message.to_string(), &it.chance));
    let listed = outcomes.chain(refused).map(move |(kind, value, chance)| {
        row(kind, value, share(point, [chance]), Some(chance), point.interval(chance))
    });
    let unresolved = (point.unresolved > 0.0)
        .then(|| row("unresolved", String::new(), point.unresolved, None, None));
    let condition = point.condition.as_ref().map(|it| {
        row("condition", String::new(), it.chance.probability(), Some(&it.chance), it.interval())
    });
    listed.chain(unresolved).chain(condition)
}
