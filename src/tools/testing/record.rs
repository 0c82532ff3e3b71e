//! The text that a snapshot records, and the figures read back out of it.
//!
//! Each question stands at the margin. Under it come the points of its sweeps, and under those a
//! line for each figure: a label, two or more spaces, a number, and perhaps its fraction.

use std::fmt::Write;

use itertools::chain;
use unicode_width::UnicodeWidthStr;

use crate::core::diagnostic::printable;
use crate::core::ir::single_spaced;
use crate::session::{
    Answer, Chance, Distribution, Fraction, Input, Method, Roll, Stride, Weights,
};
use crate::tools::report::number::{margin, percent_at, places_for, rounded_after};
use crate::tools::report::{explanation, joined, mean, settings, share};

/// A longer fraction says nothing to a reader, and is left out.
const LONGEST_FRACTION: usize = 25;
/// A longer label sticks out of its column.
const WIDEST_LABEL: usize = 40;
/// The label of what was cut off, or is too rare to list.
pub const REST: &str = "all the rest";
/// The label of the chance that a `given` holds.
const CONDITION: &str = "the condition";

/// A figure's label, the figure, and its fraction or what qualifies it.
type Row = (String, String, Option<String>);

/// A number that a snapshot holds.
#[derive(Debug, Clone, PartialEq)]
pub struct Figure<'a> {
    /// The measure and the point of the sweeps, as in `n = 3`. Empty if there are none.
    pub point: &'a str,
    /// An outcome, or `mean`.
    pub label: &'a str,
    pub number: f64,
    /// Whether it is a percentage.
    pub chance: bool,
    /// Its decimal places.
    places: usize,
    /// What follows the number.
    remark: &'a str,
}

impl Figure<'_> {
    /// How far it may be from the probability or the mean that was rounded to it.
    pub fn rounding(&self) -> f64 {
        // A thousandth more allows for the first of `rounded`'s two steps, and for floats' errors.
        0.502 * 0.1_f64.powi(self.places as i32) / if self.chance { 100.0 } else { 1.0 }
    }

    /// The fraction that it is, if that was recorded.
    pub fn fraction(&self) -> Option<&str> {
        let is_number =
            |it: &&str| it.starts_with(|first: char| first == '-' || first.is_numeric());
        self.remark.split(',').next().filter(is_number)
    }

    /// The margin that was recorded with a mean, or else 0.
    pub fn margin(&self) -> f64 {
        let margin = self.remark.split(", ").find_map(|it| it.strip_prefix("± ")?.parse().ok());
        margin.unwrap_or(0.0)
    }
}

/// What stands under a `roll`.
pub fn roll(roll: &Roll) -> String {
    let text = format!("{}= {}", explanation(&roll.trace), squeezed(&roll.value.to_string()));
    text.lines().map(|line| format!("  {line}").trim_end().to_owned() + "\n").collect()
}

/// Each distribution of some answers, under its heading: its measure and its point, if it has any.
pub fn points(answers: &[Answer]) -> impl Iterator<Item = (String, &Distribution)> {
    answers.iter().flat_map(|answer| {
        let name = |point| heading(answer, &settings(answer.given(point)));
        answer.points.iter().enumerate().map(move |(n, point)| (name(n), point))
    })
}

fn heading(answer: &Answer, own: &str) -> String {
    squeezed(&joined(&[&answer.measure().unwrap_or_default(), own], ", "))
}

/// The mean, and for each input what every step does to it.
fn weighed(answer: &Answer, weights: &Weights) -> Vec<(String, Vec<Row>)> {
    let base = &answer.points[0];
    let (scale, unit) = if base.is_truth() { (100.0, "%") } else { (1.0, " ") };
    let row = |label: String, figure: f64, error: Option<f64>| {
        let error = error.map(|it| it * scale).filter(|&it| it > 1e-5);
        (label, rounded(figure * scale, 4) + unit, error.map(|it| format!("± {}", margin(it))))
    };
    let error = base.mean_error().filter(|it| it.is_finite());
    let mean = base.mean().map(|mean| row("mean".into(), mean, error));
    let best = weights.best.as_ref();
    let best = best.map(|(who, mean)| row(squeezed(&format!("best play by {who}")), *mean, None));
    let mut inputs = Vec::from_iter(&weights.inputs);
    inputs.sort_by_key(|input| &input.name);
    let inputs = inputs.into_iter().map(|Input { name, value, steps }| {
        let step =
            |it: &Stride| row(format!("{} to {}", it.from, it.to), it.change, Some(it.error));
        (heading(answer, &settings([(name, value)])), steps.iter().map(step).collect())
    });
    chain([(heading(answer, ""), chain(mean, best).collect())], inputs).collect()
}

/// What stands under `odds`, `simulate` or `weigh`.
pub fn answers(answers: &[Answer]) -> String {
    let (mut text, mut sections) = (String::new(), Vec::new());
    for answer in answers {
        match &answer.weights {
            Some(weights) => sections.extend(weighed(answer, weights)),
            None => sections
                .extend(points(std::slice::from_ref(answer)).map(|(name, it)| (name, rows(it)))),
        }
    }
    for (heading, rows) in sections {
        let mut indent = "  ";
        if !heading.is_empty() {
            let _ = writeln!(text, "  {heading}:");
            indent = "    ";
        }
        let widest = rows.iter().map(|row| row.0.width()).filter(|&it| it <= WIDEST_LABEL).max();
        for (label, figure, remark) in rows {
            let gap = " ".repeat(widest.unwrap_or(0).saturating_sub(label.width()));
            let line = format!("{indent}{label}{gap}  {figure:>9}  {}", remark.unwrap_or_default());
            let _ = writeln!(text, "{}", line.trim_end());
        }
    }
    text
}

/// Each outcome and refusal, and the condition, by its label.
pub fn labelled(point: &Distribution) -> impl Iterator<Item = (String, &Chance)> {
    let outcomes = point.outcomes.iter().map(|it| (it.value.to_string(), &it.chance));
    let refusals = point.refused.iter().map(|it| (format!("refused: {}", it.message), &it.chance));
    let condition = point.condition.iter().map(|it| (CONDITION.into(), &it.chance));
    outcomes.chain(refusals).chain(condition).map(|(label, chance)| {
        (Some(squeezed(&label)).filter(|it| !it.is_empty()).unwrap_or("\"\"".into()), chance)
    })
}

/// A fraction as text, if it is short enough to read.
pub fn short(fraction: Fraction) -> Option<String> {
    Some(fraction.to_string()).filter(|text| text.len() <= LONGEST_FRACTION)
}

fn rows(point: &Distribution) -> Vec<Row> {
    let places = match point.method {
        Method::Bounded if point.error > 1e-7 => 0,
        Method::Bounded if point.error > 1e-9 => 2,
        _ => 4,
    };
    let percent = |probability: f64| rounded(100.0 * probability, places) + "%";
    // Only the impossible reads 0%, and only the certain 100%.
    let qualified = |bare: String, share: f64| {
        let misleads = share < 1.0 && [0.0, 1.0].map(percent).contains(&bare);
        if misleads { percent_at(point, share, places) } else { bare }
    };
    let (mut rows, mut rest, nothing) = (Vec::new(), None, percent(0.0));
    for (label, chance) in labelled(point) {
        let figure = percent(chance.probability());
        // Where an endless tail is cut off is the engine's business, not the rules'.
        if label == CONDITION && point.condition.is_some() {
            rows.push((label, figure, chance.fraction().and_then(short)));
        } else if point.method == Method::Bounded && figure == nothing {
            *rest.get_or_insert(0.0) += chance.probability();
        } else {
            let figure = qualified(figure, share(point, [chance]));
            rows.push((label, figure, chance.fraction().and_then(short)));
        }
    }
    if rest.is_some() || percent(point.unresolved) != nothing {
        let rest = rest.unwrap_or(0.0) + point.unresolved;
        rows.push((REST.into(), qualified(percent(rest), rest), None));
    }
    if let Some(mean) = point.mean().filter(|_| mean::is_of_numbers(point)) {
        let mut remarks = Vec::from_iter(point.exact_mean().and_then(short));
        let mut places = places;
        if let Some(error) = point.mean_error() {
            places = places.min(places_for(if error.is_finite() { error } else { mean.abs() }));
            remarks.push(if error.is_finite() {
                format!("± {}", margin(error))
            } else {
                "roughly".into()
            });
        }
        remarks.extend((!point.refused.is_empty()).then(|| "leaving refusals out".into()));
        rows.push(("mean".into(), rounded(mean, places) + " ", Some(remarks.join(", "))));
    }
    rows
}

/// Stored records rely on just this rounding.
fn rounded(number: f64, places: usize) -> String {
    format!("{:.places$}", rounded_after(number, places, 1e3))
}

/// Text on one line with single spaces, since two spaces end a label.
pub fn squeezed(text: &str) -> String {
    printable(&single_spaced(text)).into_owned()
}

/// Each question of a record, with the lines under it.
pub fn questions(record: &str) -> Vec<(&str, Vec<&str>)> {
    let mut questions: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in record.lines().filter(|line| !line.is_empty()) {
        match questions.last_mut() {
            Some((_, lines)) if line.starts_with(' ') => lines.push(line),
            _ => questions.push((line, Vec::new())),
        }
    }
    questions
}

/// The figures in the lines under `odds` or `simulate`.
pub fn figures<'a>(lines: &[&'a str]) -> Vec<Figure<'a>> {
    let mut point = "";
    let figure = |line: &&'a str| {
        let Some((label, rest)) = line.trim().split_once("  ") else {
            point = line.trim().strip_suffix(':').unwrap_or(line);
            return None;
        };
        let (written, remark) = rest.trim().split_once(' ').unwrap_or((rest.trim(), ""));
        let digits = written.trim_end_matches('%');
        // A bound stands for a figure that would be rounded to one of the ends.
        let number = match digits.chars().next()? {
            '<' => 0.0,
            '>' => 100.0,
            _ => digits.parse().ok()?,
        };
        let places = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        Some(Figure {
            point,
            label,
            number,
            chance: digits != written,
            places,
            remark: remark.trim(),
        })
    };
    lines.iter().filter_map(figure).collect()
}

#[cfg(test)]
mod tests {
    use super::rounded;

    #[test]
    fn the_last_bits_of_a_sum_never_decide_a_rounding() {
        for error in [-1e-10, 0.0, 1e-10] {
            assert_eq!(rounded(0.78125 + error, 4), "0.7813");
            assert_eq!(rounded(error, 4), "0.0000");
        }
    }
}
