//! How an answer was found and what it assumes.

use std::collections::BTreeMap;

use super::number::{fine_percent, margin};
use super::statistic::{LONGEST_FRACTION, Statistic, fraction};
use super::{mean, weights};
use crate::core::diagnostic::counted;
use crate::session::{Answer, Distribution, Method};

/// Of a smaller remainder, only the size is worth giving.
const TINY: f64 = 1e-9;

/// Its `fellows` are the answers to the same query, itself included.
pub fn of(answer: &Answer, fellows: &[&Answer]) -> Vec<String> {
    let mut remarks = Vec::from_iter(condition(answer));
    for name in ["exact", "bounded", "sampled"] {
        remarks.extend(method(answer, fellows, name));
    }
    let unresolved = reached(answer).map(|point| point.unresolved).fold(0.0, f64::max);
    if unresolved > 0.0 {
        let most = match unresolved < TINY {
            true => format!("Under {}", power_above(unresolved)),
            false if answer.points.len() > 1 => format!("Up to {}", fine_percent(unresolved)),
            false => fine_percent(unresolved),
        };
        remarks.push(format!("{most} of the probability was cut off, and is in no outcome."));
    }
    remarks.extend(mean::caveats(reached(answer).filter(|it| mean::is_of_numbers(it))));
    remarks.extend(weights::sampling(answer));
    remarks.extend(answer.notes.iter().cloned());
    remarks.extend(strategies(answer));
    remarks
}

/// How often the `given` holds, unless a sweep changes that.
fn condition(answer: &Answer) -> Option<String> {
    let (point, condition) = (answer.points.first()?, answer.points.first()?.condition.as_ref()?);
    if Statistic::condition(answer).is_some() {
        let sentence =
            "The odds are among the plays that meet the condition; `given` says how many do.";
        return Some(sentence.into());
    }
    let chance = fine_percent(condition.chance.probability());
    let exactly =
        fraction(point, &condition.chance).filter(|it| it.len() <= LONGEST_FRACTION && it != "1");
    let how_often = match (condition.trials, exactly) {
        (Some(trials), _) => format!("in {chance} of {}", counted(trials, "trial")),
        (_, Some(exactly)) => format!("{chance} of the time ({exactly})"),
        _ => format!("{chance} of the time"),
    };
    Some(format!("The condition holds {how_often}, and the odds are among those plays."))
}

fn reached(answer: &Answer) -> impl Iterator<Item = &Distribution> {
    answer.points.iter().filter(|point| !point.is_empty())
}

/// The least power of ten that is more than a small figure.
fn power_above(figure: f64) -> String {
    format!("1e{}", figure.max(1e-300).log10().floor() + 1.0)
}

/// A sentence for each strategy, with the choices that follow it.
fn strategies(answer: &Answer) -> Vec<String> {
    let mut followers = BTreeMap::<_, Vec<_>>::new();
    for strategy in &answer.followed {
        followers.entry(strategy.to_string()).or_default().push(format!("`{}`", strategy.choice));
    }
    let sentence = |(strategy, choices): (_, Vec<_>)| {
        format!("Choices at {} follow {strategy}.", choices.join(", "))
    };
    followers.into_iter().map(sentence).collect()
}

/// A sentence on the points that were found by the method of this name, if any were.
fn method(answer: &Answer, fellows: &[&Answer], name: &str) -> Option<String> {
    let points: Vec<_> = reached(answer).filter(|point| point.method.name() == name).collect();
    let all = fellows.iter().flat_map(|it| reached(it)).filter(|point| point.method.name() == name);
    let widest = all.max_by(|a, b| a.error.total_cmp(&b.error)).filter(|_| !points.is_empty())?;
    let some = match points.len() {
        all if all == reached(answer).count()
            && answer.points.iter().all(|it| !it.is_empty() || it.condition.is_some()) =>
        {
            String::new()
        }
        some => format!(" at {}", counted(some as u64, "point")),
    };
    Some(match widest.method {
        Method::Exact => format!("Exact{some}."),
        Method::Bounded => format!(
            "Solved without fractions{some}: each chance is right to within {}.",
            power_above(widest.error.max(f64::EPSILON))
        ),
        Method::Sampled { trials, seed } => format!(
            "Sampled{some}, from {}{} with seed {seed}: each chance is within {} points, at 95% confidence.",
            counted(trials, "trial"),
            match points.len() {
                1 => "",
                _ if answer.over_time && answer.axes.len() == 1 => "",
                _ if points.iter().all(|point| point.method == widest.method) => " a point",
                _ => " at the least certain point",
            },
            margin(widest.error * 100.0),
        ),
    })
}
