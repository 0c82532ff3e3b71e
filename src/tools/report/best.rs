//! What best play gains, and where it departs from the default strategy.

use super::number::{decimal, fine_percent};
use super::{Document, Report, Style, Table, joined, left_out, settings};
use crate::core::ir::Value;
use crate::session::{BestPlay, Chance, Decision, Distribution, Prospect};

/// The most decisions that the table lists.
const MOST_DECISIONS: usize = 10;
const LONGEST_PLAN: usize = 100;
/// Figures that differ by less than this share are the same but for rounding.
const ROUNDING: f64 = 1e-11;

/// A section for each answer of best play. In a sweep, it is for the point where that gains most.
pub fn write(document: &mut Document, report: &Report, style: &Style) {
    for (n, side) in report.sides.iter().enumerate() {
        let points = side.answer.points.iter().enumerate();
        let solved = points.filter_map(|(at, point)| {
            let best = point.best.as_deref()?;
            Some((importance(point, best), at, point, best))
        });
        let most = solved.reduce(|most, next| if next.0 > most.0 { next } else { most });
        let Some((_, at, point, best)) = most else { continue };
        let place = match settings(side.answer.given(at)) {
            given if given.is_empty() || !best.chooses => String::new(),
            given => format!("where it gains most ({given})"),
        };
        document.heading(joined(
            &[&format!("Best play by {}", best.chooser), &report.label(n), &place],
            ", ",
        ));
        document.lines(in_words(point, best));
        match &best.plan[..] {
            [] => write_decisions(document, best, style.most(MOST_DECISIONS)),
            plan => write_plan(document, plan, style.most(LONGEST_PLAN)),
        }
    }
}

/// Orders the points of a sweep by how much best play changes them.
fn importance(point: &Distribution, best: &BestPlay) -> (bool, bool, f64, f64) {
    let gain = best.gain(point.mean()).unwrap_or(0.0);
    let safer = best.default.map_or(1.0, |default| safer(point, default));
    (best.chooses, !best.decisions.is_empty(), safer, gain)
}

/// To best play, a condition that fails is one more refusal.
fn refused(point: &Distribution) -> f64 {
    let met = point.condition.as_ref().map_or(1.0, |it| it.chance.probability());
    let refused = point.refused.iter().map(|refusal| &refusal.chance).sum::<Chance>().probability();
    (1.0 - met) + met * refused
}

/// How much less likely a refusal is than under the default strategy.
fn safer(point: &Distribution, default: Prospect) -> f64 {
    let less = default.refused - refused(point);
    if less > ROUNDING * default.refused { less } else { 0.0 }
}

fn in_words(point: &Distribution, best: &BestPlay) -> Vec<String> {
    let who = &best.chooser;
    if !best.chooses {
        return vec![format!("Nothing here depends on a choice that {who} makes.")];
    }
    let mut lines = vec![format!("At each choice, {who} sees all that has been rolled or drawn.")];
    if point.condition.is_some() {
        lines.push(format!(
            "Where choices bear on the condition, {who} first makes it as likely as it can be."
        ));
    }
    let what =
        if point.condition.is_some() { "a refusal or a failed condition" } else { "a refusal" };
    match best.default {
        None => lines.push("The default strategy may never end, so it has no mean.".into()),
        Some(_) if best.decisions.is_empty() => {
            lines.push("The default strategy is already the best.".into())
        }
        Some(default) => {
            if safer(point, default) > 0.0 {
                let [default, best] = [default.refused, refused(point)].map(fine_percent);
                lines.push(format!(
                    "It lowers the chance of {what} from {default} under the default strategy to {best}."
                ));
            }
            if let Some(means) = default.mean.zip(point.mean()) {
                lines.extend(change(point, means, best.minimises));
            }
        }
    }
    lines
}

/// How the mean changes, if it does. It can be worse where a refusal is made less likely.
fn change(point: &Distribution, (default, best): (f64, f64), minimises: bool) -> Option<String> {
    let size = (best - default).abs();
    let does = if best > default { "raises" } else { "lowers" };
    let what = if (best > default) != minimises { "gain" } else { "loss" };
    if size <= ROUNDING * best.abs() {
        None
    } else if point.outcomes.iter().all(|outcome| matches!(outcome.value, Value::Bool(_))) {
        let (size, default, best) =
            (decimal(size * 100.0, 2), fine_percent(default), fine_percent(best));
        Some(format!(
            "It {does} the chance from {default} under the default strategy to {best}, a {what} of {size} points."
        ))
    } else {
        let [size, default, best] = [size, default, best].map(|number| decimal(number, 4));
        Some(format!(
            "It {does} the mean from {default} under the default strategy to {best}, a {what} of {size}."
        ))
    }
}

fn when(decision: &Decision) -> String {
    let when = settings(decision.sees.iter().map(|(name, value)| (name, value)));
    if when.is_empty() { "always".into() } else { when }
}

/// Whether two decisions are the same, but that the last number seen is one more in the second.
fn follows(a: &Decision, b: &Decision) -> bool {
    let (Some(((name, Value::Int(number)), rest)), Some((last, others))) =
        (a.sees.split_last(), b.sees.split_last())
    else {
        return false;
    };
    (&a.choice, &a.default, &a.best, rest) == (&b.choice, &b.default, &b.best, others)
        && *last == (name.clone(), Value::Int(number.wrapping_add(1)))
}

/// Every decision, with the default strategy's beside it where that differs.
fn write_plan(document: &mut Document, plan: &[Decision], most: usize) {
    let words = ["choice", "when", "take", "default"];
    let is_sure = plan.iter().all(|decision| decimal(decision.times, 9) == "1");
    let mut table = Table::headed(words, (!is_sure).then_some("times a play"));
    let runs = Vec::from_iter(plan.chunk_by(|a, b| !is_sure && follows(a, b)));
    for run in runs.iter().take(most) {
        let Decision { choice, default, best, .. } = &run[0];
        let default = if default == best { "the same".into() } else { default.to_string() };
        let last =
            run[1..].last().and_then(|it| it.sees.last()).map(|(_, value)| format!("..{value}"));
        let cells = [
            choice.to_string(),
            joined(&[&when(&run[0]), &last.unwrap_or_default()], ""),
            best.to_string(),
            default,
        ];
        let times: f64 = run.iter().map(|it| it.times).sum();
        table.row(cells.into_iter().chain((!is_sure).then(|| format!("{times:.4}"))));
    }
    document.table(table);
    document.remarks(Vec::from_iter(left_out(runs.len(), most, "later decision")));
}

fn write_decisions(document: &mut Document, best: &BestPlay, most: usize) {
    if best.decisions.is_empty() {
        return;
    }
    let risky = best.decisions.iter().any(|decision| decision.safer > 0.0);
    let figures = ["gain"].into_iter().chain(risky.then_some("safer by"));
    let mut table = Table::headed(["choice", "when", "default", "best"], figures);
    for decision in best.decisions.iter().take(most) {
        let cells = [
            decision.choice.to_string(),
            when(decision),
            decision.default.to_string(),
            decision.best.to_string(),
            decision.gain.map(|gain| format!("{gain:+.4}")).unwrap_or_default(),
        ];
        table.row(cells.into_iter().chain(risky.then(|| fine_percent(decision.safer))));
    }
    document.table(table);
    document.remarks(Vec::from_iter(left_out(best.decisions.len(), most, "lesser decision")));
}
