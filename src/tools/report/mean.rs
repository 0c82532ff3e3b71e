//! Means in words, given only as far as they can be trusted.

use itertools::Itertools;

use super::number::{decimal, margin, percent_above, places_for};
use crate::core::ir::Value;
use crate::session::Distribution;

/// A mean, with how far off it may be where that matters: `3.5`, `3.5 ± 0.1` or `about 3.5`.
pub fn figure(point: &Distribution, most_places: usize) -> Option<String> {
    let mean = point.mean()?;
    Some(match point.mean_error() {
        None => decimal(mean, most_places),
        Some(f64::INFINITY) => {
            format!("about {}", decimal(mean, places_for(mean.abs()).min(most_places)))
        }
        Some(error) => format!("{} ± {}", decimal(mean, places_for(error)), margin(error)),
    })
}

/// The standard deviation, unless it rests on too few trials to be worth giving.
pub fn deviation(point: &Distribution) -> Option<f64> {
    point.deviation().filter(|_| point.mean_error() != Some(f64::INFINITY))
}

/// Whether a distribution's outcomes are numbers.
pub fn is_of_numbers(point: &Distribution) -> bool {
    matches!(point.outcomes.first(), Some(first) if matches!(first.value, Value::Int(_)))
}

/// Sentences on what the means of these distributions leave out.
pub fn caveats<'a>(points: impl IntoIterator<Item = &'a Distribution>) -> Vec<String> {
    let (mut sentences, mut unseen) = (Vec::new(), 0.0_f64);
    for point in points.into_iter().filter(|point| point.listed_mean().is_some()) {
        let doubt = match point.mean_error() {
            _ if !is_of_numbers(point) => None,
            Some(f64::INFINITY) => Some(
                "Too few trials differ from the rest to say how far off the mean is: rare values decide it.",
            ),
            None if point.mean().is_none() => Some(
                "No mean is given, since values in the tail that was cut off could make it anything.",
            ),
            Some(_) if !point.is_sampled() => Some(
                "The mean's margin is an estimate of what the tail that was cut off would add.",
            ),
            _ if point.deviation().is_none() => Some(
                "No standard deviation is given, since the tail that was cut off would change it.",
            ),
            _ => None,
        };
        let refusals = "The mean is of the outcomes alone, and leaves refusals out.";
        let refusals = (!point.refused.is_empty() && point.mean().is_some()).then_some(refusals);
        sentences.extend(doubt.into_iter().chain(refusals).map(String::from));
        if point.is_sampled() && is_of_numbers(point) {
            unseen = unseen.max(point.unseen());
        }
    }
    sentences.extend((unseen > 0.0).then(|| {
        let places = places_for(unseen * 100.0);
        let chance = decimal(percent_above(unseen, places), places);
        format!("A value with a chance under {chance}% may not have turned up, and a large one would move the mean.")
    }));
    sentences.into_iter().unique().collect()
}
