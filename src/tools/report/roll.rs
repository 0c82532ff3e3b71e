//! A roll and its explanation, for a player to read.

use std::iter::repeat_n;

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::document::Ink;
use super::{Column, Format, Style, Table, joined, json, markdown, one_line};
use crate::session::{Roll, Step};

/// A longer label or figure sticks out of its column, and doesn't widen the other lines.
const WIDEST_COLUMN: usize = 32;

/// An explanation as plain text: headings, and under each its lines in three columns.
pub fn explanation(steps: &[Step]) -> String {
    let mut out = String::new();
    explain(&mut out, steps, 0, false);
    out
}

fn explain(out: &mut String, steps: &[Step], depth: usize, colour: bool) {
    let fitting = |text: &str| {
        Some(one_line(text).width()).filter(|&width| width <= WIDEST_COLUMN).unwrap_or(0)
    };
    let (labels, figures) = steps.iter().fold((0, 0), |(labels, figures), step| match step {
        Step::Line { label, figure, remark } if !(figure.is_empty() && remark.is_empty()) => {
            (fitting(label).max(labels), fitting(figure).max(figures))
        }
        _ => (labels, figures),
    });
    for step in steps {
        out.extend(repeat_n(' ', 2 * depth));
        match step {
            Step::Heading { text, steps } => {
                *out += &Ink::Strong.when(colour).line(text);
                explain(out, steps, depth + 1, colour);
            }
            Step::Line { label, figure, remark } => {
                let [label, figure, remark] = [label, figure, remark].map(|text| one_line(text));
                let gap = labels.saturating_sub(label.width())
                    + 3
                    + figures.saturating_sub(figure.width());
                let after = if figures == 0 && figure.is_empty() { "" } else { "   " };
                *out += format!("{label}{}{figure}{after}{remark}", " ".repeat(gap)).trim_end();
                out.push('\n');
            }
        }
    }
}

/// One roll of a query under each of some rulesets, each with its label.
pub fn rolls(rolls: &[(&str, &Roll)], format: Format, style: &Style) -> String {
    let heading = |label| if rolls.len() > 1 { label } else { "" };
    let each = |write: &dyn Fn(&str, &Roll) -> String| {
        rolls.iter().map(|&(label, roll)| write(heading(label), roll)).join("\n")
    };
    match format {
        Format::Text => each(&|label, roll| text(label, roll, style.colour)),
        Format::Markdown => each(&as_markdown),
        Format::Csv => as_table(rolls).csv(),
        Format::Json => {
            let labelled = |&(label, roll): &(&str, &Roll)| {
                let mut object = json::roll(roll);
                object["ruleset"] = label.into();
                object
            };
            json::line(&json::one_or_results(rolls.iter().map(labelled).collect()))
        }
    }
}

fn text(label: &str, roll: &Roll, colour: bool) -> String {
    let strong = |text: &str| Ink::Strong.when(colour).line(text);
    let mut out = if label.is_empty() { String::new() } else { strong(&format!("[{label}]")) };
    explain(&mut out, &roll.trace, 0, colour);
    out + strong(&format!("= {}", roll.value)).as_str()
}

fn as_markdown(label: &str, roll: &Roll) -> String {
    let mut list = String::new();
    walk(&roll.trace, &mut Vec::new(), &mut |headings, step| {
        let item = match step {
            Step::Heading { text, .. } => markdown::escape(text),
            Step::Line { label, figure, remark } => {
                let [label, figure, remark] =
                    [label, figure, remark].map(|text| markdown::escape(text));
                let figure = if figure.is_empty() { figure } else { format!("**{figure}**") };
                joined(&[&label, &joined(&[&figure, &remark], ", ")], ": ")
            }
        };
        list += &format!("{}- {item}\n", "  ".repeat(headings.len()));
    });
    let heading =
        if label.is_empty() { String::new() } else { format!("**{}**\n", markdown::escape(label)) };
    joined(
        &[&heading, &list, &format!("Result: {}\n", markdown::code(&roll.value.to_string()))],
        "\n",
    )
}

fn as_table(rolls: &[(&str, &Roll)]) -> Table {
    let mut table = Table::new(["ruleset", "under", "label", "figure", "remark"].map(Column::left));
    for &(ruleset, roll) in rolls {
        walk(&roll.trace, &mut Vec::new(), &mut |headings, step| match step {
            Step::Heading { text, .. } => table.row([ruleset, &headings.join(" / "), text]),
            Step::Line { label, figure, remark } => {
                table.row([ruleset, &headings.join(" / "), label, figure, remark])
            }
        });
        table.row([ruleset, "", "result", &roll.value.to_string(), &format!("seed {}", roll.seed)]);
    }
    table
}

/// Visits each step in order, with the headings that it stands under.
fn walk<'a>(steps: &'a [Step], headings: &mut Vec<&'a str>, visit: &mut dyn FnMut(&[&str], &Step)) {
    for step in steps {
        visit(headings, step);
        if let Step::Heading { text, steps } = step {
            headings.push(text);
            walk(steps, headings, visit);
            headings.pop();
        }
    }
}
