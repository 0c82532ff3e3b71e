//! Answers, rolls and errors as JSON. The long ones are written as they are worked out.

use std::borrow::Cow;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::statistic::{fraction, share};
use super::{Report, Side, mean};
use crate::core::diagnostic::Kind;
use crate::core::diagnostic::printable_json;
use crate::core::ir::Value;
use crate::session::{BestPlay, Chance, Condition, Decision, Distribution, Error, Method, Roll};

/// JSON on one line, with its line end.
pub fn line(content: &impl Serialize) -> String {
    let json = serde_json::to_string(content).expect("every key is text");
    match printable_json(&json) {
        Cow::Borrowed(_) => json + "\n",
        Cow::Owned(escaped) => escaped + "\n",
    }
}

/// The only result as it is, or else a list of them as `results`.
pub(super) fn one_or_results(mut all: Vec<serde_json::Value>) -> serde_json::Value {
    if all.len() == 1 { all.remove(0) } else { json!({"results": all}) }
}

/// A value of the language.
pub fn value(value: &Value) -> serde_json::Value {
    match value {
        Value::None => serde_json::Value::Null,
        Value::Bool(truth) => (*truth).into(),
        Value::Int(number) => (*number).into(),
        Value::Text(text) | Value::Named(_, text) => (**text).into(),
        Value::List(items) | Value::Tuple(items) => items.iter().map(self::value).collect(),
        Value::Record(fields) => object(fields.iter().map(|(name, value)| (&**name, value))),
    }
}

/// Values of the language, by name.
pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, &'a Value)>) -> serde_json::Value {
    fields.into_iter().map(|(name, field)| (name, value(field))).collect()
}

/// What a roll gave, and why.
pub fn roll(roll: &Roll) -> serde_json::Value {
    json!({"value": value(&roll.value), "dice": roll.dice, "seed": roll.seed, "trace": roll.trace})
}

/// The error object: the first problem, and the message of each.
pub fn error(error: &Error) -> serde_json::Value {
    let kind = match error.kind() {
        Kind::Check | Kind::Warning => "check",
        Kind::Refused => "refused",
        Kind::Runtime => "runtime",
        Kind::Dice => "dice",
        Kind::Limit => "limit",
        Kind::Io => "io",
    };
    let messages: Vec<_> = error.diagnostics.iter().map(|problem| &problem.message).collect();
    json!({"error": {"kind": kind, "message": error.message(), "problems": messages}})
}

/// `{"results": […]}`, with one result for each ruleset, each measure and each point of its sweeps.
#[derive(Serialize)]
pub struct Results<'a> {
    results: Vec<Point<'a>>,
}

impl<'a> Results<'a> {
    /// A report's results.
    pub fn of(report: &'a Report<'a>) -> Self {
        let points =
            |side: &'a Side<'a>| (0..side.answer.points.len()).map(move |at| Point { side, at });
        Self { results: report.sides.iter().flat_map(points).collect() }
    }
}

struct Point<'a> {
    side: &'a Side<'a>,
    at: usize,
}

impl Serialize for Point<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (Side { label, answer }, mut map) = (self.side, out.serialize_map(None)?);
        let point = &answer.points[self.at];
        map.serialize_entry("ruleset", &answer.ruleset)?;
        if *label != answer.ruleset {
            map.serialize_entry("label", label)?;
        }
        if let Some(measure) = answer.measure() {
            map.serialize_entry("measure", &measure)?;
        }
        map.serialize_entry("given", &object(answer.given(self.at)))?;
        map.serialize_entry("method", point.method.name())?;
        map.serialize_entry("error", &plain(point.error))?;
        map.serialize_entry("unresolved", &plain(point.unresolved))?;
        if let Method::Sampled { trials, seed } = point.method {
            map.serialize_entry("trials", &trials)?;
            map.serialize_entry("seed", &seed)?;
        }
        if let Some(condition) = &point.condition {
            map.serialize_entry("condition", &self::condition(point, condition))?;
        }
        let outcomes = point.outcomes.iter().map(|outcome| Entry {
            value: Some(value(&outcome.value)),
            ..Entry::of(point, &outcome.chance)
        });
        map.serialize_entry("outcomes", &OneByOne(outcomes))?;
        let refused = point.refused.iter().map(|refusal| Entry {
            message: Some(&refusal.message),
            ..Entry::of(point, &refusal.chance)
        });
        map.serialize_entry("refused", &OneByOne(refused))?;
        if point.listed_mean().is_some() {
            map.serialize_entry("mean", &point.mean())?;
        }
        if let Some(error) = point.mean_error() {
            map.serialize_entry("mean_error", &error)?;
        }
        if answer.over_time
            && let Some(median) = point.quantile(0.5).filter(|_| answer.ordered)
        {
            map.serialize_entry("median", &value(median))?;
        }
        if let Some(best) = &point.best {
            map.serialize_entry("best", &best_play(best, point.mean()))?;
        }
        map.serialize_entry("strategies", &answer.strategies)?;
        let notes =
            [Vec::from_iter(answer.miss()), mean::caveats([point]), answer.notes.clone()].concat();
        if !notes.is_empty() {
            map.serialize_entry("notes", &notes)?;
        }
        map.end()
    }
}

pub(super) fn condition(point: &Distribution, condition: &Condition) -> serde_json::Value {
    let mut object = json!({"probability": condition.chance.probability()});
    if let Some(fraction) = fraction(point, &condition.chance) {
        object["fraction"] = fraction.into();
    }
    if let Some(trials) = condition.trials {
        (object["trials"], object["interval"]) = (trials.into(), json!(condition.interval()));
    }
    object
}

/// Zero with no decimal point.
pub(super) fn plain(number: f64) -> serde_json::Value {
    if number == 0.0 { 0.into() } else { number.into() }
}

/// A list whose items are made only as they are written.
struct OneByOne<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for OneByOne<I> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.clone())
    }
}

/// An outcome or a refusal.
#[derive(Serialize)]
struct Entry<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a str>,
    probability: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    fraction: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    interval: Option<(f64, f64)>,
}

impl Entry<'_> {
    fn of(point: &Distribution, chance: &Chance) -> Self {
        Self {
            value: None,
            message: None,
            probability: share(point, [chance]),
            fraction: fraction(point, chance),
            interval: point.interval(chance),
        }
    }
}

fn best_play(best: &BestPlay, mean: Option<f64>) -> serde_json::Value {
    let decision = |decision: &Decision| {
        json!({
            "choice": *decision.choice,
            "sees": object(decision.sees.iter().map(|(name, value)| (&**name, value))),
            "default": value(&decision.default),
            "best": value(&decision.best),
            "gain": decision.gain,
            "safer": decision.safer,
            "times": decision.times,
        })
    };
    let mut object = json!({
        "chooser": best.chooser,
        "default_mean": best.default_mean(),
        "default_refused": best.default.map(|default| default.refused),
        "gain": best.gain(mean),
        "decisions": Vec::from_iter(best.decisions.iter().map(decision)),
    });
    if best.minimises {
        object["minimises"] = true.into();
    }
    if !best.plan.is_empty() {
        object["plan"] = best.plan.iter().map(decision).collect();
    }
    object
}
