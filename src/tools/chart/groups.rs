//! Distributions as plots, and which outcomes each bar stands for.

use super::plot::{Plot, Series, Shape, Unit};
use crate::core::diagnostic::count;
use crate::core::ir::Value;
use crate::session::{Axis, Distribution, Story};
use crate::tools::report::number::round_step;
use crate::tools::report::{Cumulative, Spread};

/// Past this many numbers, negligible tails are left off.
const BARS_WITH_TAILS: usize = 40;
/// The most bars along a run of numbers.
const MOST_NUMBER_BARS: f64 = 300.0;
/// The most bars for other values.
const MOST_NAMED_BARS: usize = 30;

/// A bar's label, and the places of the outcomes that it stands for.
type Group = (Value, Vec<usize>);

/// A distribution to be drawn: its series with no figures yet, and if its bars are to have stories,
/// what they have in common.
pub type Drawn<'a> = (Series, &'a Distribution, Option<Story>);

/// The chance of each outcome, or of at least or at most each.
pub fn plot(drawn: Vec<Drawn>, cumulative: Option<Cumulative>, notes: &mut Vec<String>) -> Plot {
    let spread = Spread::new(drawn.iter().map(|it| it.1));
    let (values, groups): (Vec<_>, Vec<_>) = match spread.numbers().filter(|it| !it.is_empty()) {
        Some(numbers) => number_bars(&spread, &numbers, notes),
        None => named_bars(&spread),
    }
    .into_iter()
    .unzip();
    let outcome = |places: &Vec<usize>| match places[..] {
        [first, .., last] => format!("{}..{}", spread.values[first], spread.values[last]),
        _ => places.iter().map(|&place| spread.values[place].to_string()).collect(),
    };
    let series = |(side, (series, _, story)): (usize, Drawn)| {
        let chance = |places: &Vec<usize>| {
            Some(spread.share(side, places.iter().copied())).filter(|it| it.is_normal())
        };
        let story = |places| {
            serde_json::to_string(&Story { outcome: outcome(places), ..story.clone()? }).ok()
        };
        match cumulative {
            Some(way) => {
                Series { figures: added_up(&spread.cumulative(side, way), &groups, way), ..series }
            }
            None => Series {
                figures: groups.iter().map(chance).collect(),
                stories: groups.iter().map_while(story).collect(),
                ..series
            },
        }
    };
    let series = Vec::from_iter(drawn.into_iter().enumerate().map(series));
    // Several curves are easier to compare than bars that are all tall.
    let shape = if cumulative.is_some() && series.len() > 1 { Shape::Lines } else { Shape::Bars };
    let name = cumulative.map_or("", Cumulative::words).to_owned();
    Plot { title: String::new(), shape, unit: Unit::Chance, axis: Axis { name, values }, series }
}

/// Each group's figure, from each outcome's. A gap has that of the outcomes beyond it.
fn added_up(sums: &[f64], groups: &[Vec<usize>], way: Cumulative) -> Vec<Option<f64>> {
    let mut latest = None;
    let mut figure = |place: Option<&usize>| {
        latest = place.map(|&place| sums[place]).or(latest);
        latest
    };
    if way == Cumulative::AtMost {
        return groups.iter().map(|places| figure(places.last())).collect();
    }
    let backwards = Vec::from_iter(groups.iter().rev().map(|places| figure(places.first())));
    backwards.into_iter().rev().collect()
}

/// Bars along a run of numbers, with gaps where a number can't come up.
fn number_bars(spread: &Spread, numbers: &[i64], notes: &mut Vec<String>) -> Vec<Group> {
    let core = if numbers.len() > BARS_WITH_TAILS { spread.core() } else { 0..numbers.len() };
    let (low, high) = (numbers[core.start], numbers[core.end - 1]);
    if numbers.len() <= MOST_NAMED_BARS && high.abs_diff(low) > 4 * numbers.len() as u64 {
        // So few, so far apart, read better as names.
        return named_bars(spread);
    }
    let step = round_step((high.abs_diff(low) as f64 / MOST_NUMBER_BARS).max(1.0)) as i64;
    if step > 1 {
        notes.push(format!("Each chance is that of a run of {} numbers.", count(step as u64)));
    }
    if core.len() < numbers.len() {
        let (first, last) = (numbers[0], numbers[numbers.len() - 1]);
        notes.push(format!(
            "Outcomes run from {first} to {last}; those not shown come up under 0.01% of the time."
        ));
    }
    let bars = low.div_euclid(step)..=high.div_euclid(step);
    let mut groups: Vec<Group> =
        bars.clone().map(|bar| (Value::Int(bar.saturating_mul(step)), Vec::new())).collect();
    for (place, number) in
        numbers.iter().enumerate().filter(|(_, number)| bars.contains(&number.div_euclid(step)))
    {
        groups[(number.div_euclid(step) - bars.start()) as usize].1.push(place);
    }
    groups
}

/// A bar for each of the likeliest outcomes, and one for all the others.
fn named_bars(spread: &Spread) -> Vec<Group> {
    let (listed, others) = spread.likeliest(MOST_NAMED_BARS);
    let name = |place: usize| Value::Text(spread.values[place].to_string().into());
    let mut groups: Vec<_> = listed.into_iter().map(|place| (name(place), vec![place])).collect();
    match others[..] {
        [] => {}
        [only] => groups.push((name(only), others)),
        _ => groups
            .push((Value::Text(format!("{} others", count(others.len() as u64)).into()), others)),
    }
    groups
}
