//! What matters most to a mean: as a table with its traps in words, as JSON, and as CSV.

use serde_json::{Value as Json, json};

use super::json::{condition, one_or_results, plain, value};
use super::number::{decimal, fine_percent, in_full, margin, rounded};
use super::{Column, Document, Report, Side, Style, Table, joined, left_out, mean};
use crate::core::diagnostic::counted;
use crate::core::ir::Value;
use crate::session::describe::title;
use crate::session::{Answer, Distribution, Input, Method, Stride, Weights};

/// Unless all are asked for, the most inputs that are listed, and the most runs of steps that one
/// sentence names.
const MOST_INPUTS: usize = 30;
const MOST_RUNS: usize = 4;
/// How many exchange rates are given for each sheet, and the share of a step that its error may be.
const RATES: (usize, f64) = (3, 0.2);

/// A change in a mean, with its sign: in percentage points if the mean is a chance.
pub fn change_in(base: &Distribution, change: f64) -> String {
    let (change, places) = if base.is_truth() { (change * 100.0, 2) } else { (change, 3) };
    match rounded(change, places) {
        _ if change == 0.0 => "0".into(),
        0.0 => format!("{change:+.0e}"),
        rounded => format!("{rounded:+.places$}"),
    }
}

fn level(base: &Distribution, mean: f64) -> String {
    if base.is_truth() { fine_percent(mean) } else { decimal(mean, 4) }
}

/// Writes a report of one answer.
pub fn write(document: &mut Document, report: &Report, style: &Style) {
    let answer = report.sides[0].answer;
    let (Some(weights), base) = (&answer.weights, &answer.points[0]) else { return };
    let (now, unit) = match (base.is_truth(), base.mean()) {
        (true, Some(chance)) => (format!("The chance is {}.", fine_percent(chance)), ", in points"),
        _ => (format!("The mean is {}.", mean::figure(base, 4).unwrap_or_default()), ""),
    };
    let most = style.most(MOST_INPUTS);
    if weights.inputs.is_empty() {
        document.lines(vec![format!("{now} No step in an option or a field changes it.")]);
    } else {
        document
            .lines(vec![format!("{now} One step in each input changes it by this much{unit}:")]);
        document.table(table(weights, base, most));
    }
    let inputs = || weights.inputs.iter().take(most);
    let mut lines = Vec::from_iter(inputs().filter_map(reverses));
    lines.extend(inputs().filter_map(|input| idle(input, weights.trials.is_some())));
    document.lines(lines);
    document.lines(rates(&weights.inputs));
    document.lines(Vec::from_iter(best_play(weights, base)));
    let hidden = left_out(weights.inputs.len(), most, "lesser input");
    let inert = (!weights.inert.is_empty() && !weights.inputs.is_empty())
        .then(|| format!("No step changes it in {}.", few(weights.inert.iter().cloned(), " or ")));
    document.remarks(hidden.into_iter().chain(inert).collect());
}

fn table(weights: &Weights, base: &Distribution, most: usize) -> Table {
    let mut table = Table::headed(["input"], ["now", "down", "up"]);
    let cell = |step: Option<&Stride>, sign: f64| match step {
        None => String::new(),
        Some(step) if weights.trials.is_none() || step.idle => change_in(base, sign * step.change),
        Some(step) => {
            let error = step.error * if base.is_truth() { 100.0 } else { 1.0 };
            let change = change_in(base, sign * step.change);
            let change = if step.change.abs() > step.error { change } else { "unclear".into() };
            format!("{change} ± {}", margin(error))
        }
    };
    for input in weights.inputs.iter().take(most) {
        let (down, up) = (cell(input.below(), -1.0), cell(input.above(), 1.0));
        table.row([input.name.clone(), input.value.to_string(), down, up]);
    }
    table
}

/// Whose an input is, as the start of a sentence, and what a rulebook would call it.
fn called(input: &Input) -> (String, String) {
    let (owner, name) = input.name.split_once('.').unwrap_or(("", &input.name));
    (
        if owner.is_empty() { String::new() } else { format!("For {owner}, ") },
        title(&name.replace('.', " ")),
    )
}

/// The runs of steps that pass a test, the longest first: the value before each, and its values.
fn runs(input: &Input, test: impl Fn(&Stride) -> bool) -> Vec<(&Value, String)> {
    let runs = input.steps.chunk_by(|a, b| test(a) == test(b) && a.to == b.from);
    let mut runs = Vec::from_iter(runs.filter(|run| test(&run[0])));
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    let values = |run: &[Stride]| match run {
        [first, .., last] => format!("{} to {}", first.to, last.to),
        _ => run[0].to.to_string(),
    };
    runs.into_iter().map(|run| (&run[0].from, values(run))).collect()
}

/// The first few of some phrases, and how many more there are.
fn few(phrases: impl Iterator<Item = String>, between: &str) -> String {
    let mut phrases = Vec::from_iter(phrases);
    if phrases.len() > MOST_RUNS {
        let more = phrases.drain(MOST_RUNS - 1..).len();
        phrases.push(format!("{more} more"));
    }
    phrases.join(between)
}

fn reverses(input: &Input) -> Option<String> {
    let ((whose, name), runs) = (called(input), runs(input, |step| step.reverses));
    let falls = input.steps.iter().find(|step| step.reverses)?.change < 0.0;
    let compares = if falls { "is worse than" } else { "gives a higher figure than" };
    let each =
        runs.iter().map(|(before, values)| format!("{name} {values} {compares} {name} {before}"));
    Some(format!(
        "{whose}{}{}.",
        few(each, "; "),
        if falls { String::new() } else { format!(", though elsewhere more {name} lowers it") }
    ))
}

fn idle(input: &Input, is_sampled: bool) -> Option<String> {
    let ((whose, name), mut runs) = (called(input), runs(input, |step| step.idle).into_iter());
    let (longest, others) = (
        runs.next().filter(|it| !matches!(it.0, Value::Bool(_)))?.1,
        few(runs.map(|(_, values)| values), " or "),
    );
    let does = if is_sampled { "buys nothing in any trial" } else { "buys nothing" };
    Some(joined(&[&format!("{whose}{name} {longest} {does}"), &others], "; nor does ") + ".")
}

/// For each sheet, and for the options, what the next point of the weightiest is worth in others.
fn rates(inputs: &[Input]) -> Vec<String> {
    let worth = |input: &Input| {
        let step = input.above().filter(|_| matches!(input.value, Value::Int(_)))?;
        (step.error < RATES.1 * step.change.abs()).then(|| (called(input), step.change))
    };
    let mut all = Vec::from_iter(inputs.iter().filter_map(worth));
    all.sort_by(|a, b| (b.1.abs() as f32).total_cmp(&(a.1.abs() as f32)));
    let mut sentences = Vec::new();
    while let Some(((whose, name), unit)) = all.first().cloned() {
        // Only what pulls the same way can be traded.
        let fellows = all.extract_if(.., |it| it.0.0 == whose && it.1 * unit > 0.0).skip(1);
        let mut rates = Vec::from_iter(
            fellows.map(|((_, name), own)| format!("{} of {name}", decimal(unit / own, 1))),
        );
        rates.truncate(RATES.0);
        let start = if whose.is_empty() { "A".into() } else { whose + "a" };
        let does = if unit < 0.0 { "lowers it as much as" } else { "is worth" };
        sentences.extend(
            (!rates.is_empty())
                .then(|| format!("{start} point of {name} {does} {}.", rates.join(", or "))),
        );
    }
    sentences
}

fn best_play(weights: &Weights, base: &Distribution) -> Option<String> {
    let ((who, best), default) = (weights.best.as_ref()?, base.mean()?);
    let [from, to] = [default, *best].map(|mean| level(base, mean));
    Some(match from == to {
        true => format!("Best play by {who} would gain nothing over the default strategy."),
        false => {
            format!("The default strategy gives {from}, where best play by {who} would give {to}.")
        }
    })
}

/// A sentence on how the steps were found, if they were sampled.
pub fn sampling(answer: &Answer) -> Option<String> {
    Some(format!(
        "The steps are sampled, from {} at each value with the same dice. Those within their margins of each other may be in either order.",
        counted(answer.weights.as_ref()?.trials?, "trial")
    ))
}

/// One object, or for several answers a list of them as `results`.
pub fn json(report: &Report) -> Json {
    one_or_results(report.sides.iter().filter_map(side_json).collect())
}

fn side_json(Side { label, answer }: &Side) -> Option<Json> {
    let (weights, base) = (answer.weights.as_ref()?, &answer.points[0]);
    let mut object = json!({
        "base": base.mean(),
        "inputs": Vec::from_iter(weights.inputs.iter().map(input_json)),
        "ruleset": answer.ruleset,
        "method": if weights.trials.is_some() { "sampled" } else { base.method.name() },
        "strategies": answer.strategies,
    });
    let best = weights.best.as_ref().map(|(who, mean)| {
        json!({"chooser": who, "mean": mean, "gain": base.mean().map(|default| mean - default)})
    });
    let seed = if let Method::Sampled { seed, .. } = base.method { Some(seed) } else { None };
    let notes = [mean::caveats([base]), answer.notes.clone()].concat();
    let optional = [
        ("label", (*label != answer.ruleset).then(|| json!(label))),
        ("measure", answer.measure().map(Json::from)),
        ("base_error", base.mean_error().map(Json::from)),
        ("condition", base.condition.as_ref().map(|it| condition(base, it))),
        ("trials", weights.trials.map(Json::from)),
        ("seed", seed.map(Json::from)),
        ("best", best),
        ("notes", (!notes.is_empty()).then(|| notes.into())),
    ];
    let present = optional.into_iter().filter_map(|(key, it)| Some((key, it?)));
    present.for_each(|(key, it)| object[key] = it);
    Some(object)
}

fn input_json(input: &Input) -> Json {
    let from = |test: fn(&Stride) -> bool| {
        Vec::from_iter(input.steps.iter().filter(|it| test(it)).map(|it| value(&it.from)))
    };
    let step = |it: &Stride| json!({"from": value(&it.from), "to": value(&it.to), "change": plain(it.change), "error": plain(it.error)});
    json!({
        "name": input.name,
        "value": value(&input.value),
        "up": input.up().map(plain),
        "down": input.down().map(plain),
        "error": plain(input.error()),
        "reverses": from(|step| step.reverses),
        "idle": from(|step| step.idle),
        "steps": Vec::from_iter(input.steps.iter().map(step)),
    })
}

/// A row for each step of each input.
pub fn csv(report: &Report) -> String {
    let titles =
        ["ruleset", "measure", "base", "input", "value", "from", "to", "change", "error", "kind"];
    let mut table = Table::new(titles.map(Column::left));
    for Side { label, answer } in &report.sides {
        let measure = answer.measure().unwrap_or_default();
        let base = answer.points[0].mean().map(in_full).unwrap_or_default();
        for Input { name, value, steps } in answer.weights.iter().flat_map(|it| &it.inputs) {
            for Stride { from, to, change, error, idle, reverses } in steps {
                let kind = if *idle {
                    "idle"
                } else if *reverses {
                    "reverses"
                } else {
                    ""
                };
                let [value, from, to] = [value, from, to].map(Value::to_string);
                let (change, error) = (&in_full(*change), &in_full(*error));
                table.row([label, &measure, &base, name, &value, &from, &to, change, error, kind]);
            }
        }
    }
    table.csv()
}
