//! `astragal odds`, `astragal simulate` and `astragal weigh`.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::ValueHint;

use super::options::{self, Output, Side};
use super::play::Start;
use super::timings::Timings;
use super::{Outcome, console, progress};
use crate::cli::asking::Asks;
use crate::cli::disk;
use crate::session::{Answer, Control, Error, Question};
use crate::tools::chart;
use crate::tools::report::{Cumulative, Format, Report, Style, one_line};

/// The status of a program that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

#[derive(clap::Args)]
pub struct Args<How: clap::Args> {
    #[command(flatten)]
    how: How,
    /// Dice, or statements in the rules' language; the last is the answer
    #[arg(allow_hyphen_values = true, value_parser = options::query)]
    query: String,
    /// Other queries, to stand beside it
    #[arg(value_name = "QUERY", value_parser = options::further_query)]
    others: Vec<String>,
    #[command(flatten)]
    start: Start,
    #[command(flatten)]
    output: Output,
    /// Also draw the answer
    #[arg(long, value_name = "FILE.svg", value_hint = ValueHint::FilePath, value_parser = chart_file)]
    chart: Option<PathBuf>,
    /// Draw the chance of at least each outcome
    #[arg(long, conflicts_with = "at_most")]
    at_least: bool,
    /// Draw and list the chance of at most each outcome
    #[arg(long)]
    at_most: bool,
    /// List every outcome, however many there are
    #[arg(long)]
    all: bool,
    /// Report how long loading, computing and rendering took
    #[arg(long)]
    timings: bool,
}

/// Takes only a name that ends in `.svg`, so that a slip can't write over rules or a cast.
pub fn chart_file(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let is_svg = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
    is_svg.then_some(path).ok_or("charts are SVG, so the name must end in `.svg`")
}

/// Answers the question under each ruleset, and writes the report. After Ctrl-C, no further ruleset
/// is begun.
pub fn run(args: Args<impl Asks>) -> Outcome {
    let queries = options::queries([&args.query].into_iter().chain(&args.others));
    let question = args.how.question(queries, options::fresh_seed());
    let (mut timings, format) = (Timings::default(), args.output.format);
    let sides = timings.time("load", || args.start.sessions())?;
    let answers = timings.time("compute", || answers(&sides, &question))?;
    for side in &sides[answers.len()..] {
        console::note(&one_line(&format!("Stopped before `{}` had an answer.", side.label)));
    }
    let (title, labels) = (question.title(), sides.iter().map(|side| &*side.label));
    let mut report = Report::beside(&title, labels.zip(answers.iter().map(Vec::as_slice)));
    let at_least = args.at_least.then_some(Cumulative::AtLeast);
    report.cumulative = at_least.or(args.at_most.then_some(Cumulative::AtMost));
    let style = Style { all: args.all, ..console::style() };
    let mut text = timings.time("render", || report.render(format, &style));
    if let Some(path) = &args.chart {
        disk::write(path, chart::odds(&report).file())?;
    }
    if args.timings {
        timings.report(&mut text, format);
    }
    if format == Format::Csv {
        for miss in answers.iter().flatten().filter_map(Answer::miss) {
            console::note(&one_line(&miss));
        }
        console::note(&report.commentary(&style).text(&Style::default()));
    }
    console::answer(&text)?;
    options::leave((sides, answers));
    Ok(())
}

/// The answers under each ruleset, as far as the last that has any when Ctrl-C is pressed.
fn answers(sides: &[Side], question: &Question) -> Result<Vec<Vec<Answer>>, Error> {
    let (stop, mut answers) = (stop_at_ctrl_c(), Vec::new());
    let is_stopped = || stop.load(Ordering::Relaxed);
    for side in sides {
        let under = (sides.len() > 1).then_some(&*side.label);
        let control = Control { cancel: stop.clone(), ..progress::control(under) };
        match side.session.ask(question, &control) {
            Err(_) if is_stopped() && !answers.is_empty() => {}
            answer => answers.push(options::under(sides, side, answer)?),
        }
        if is_stopped() {
            break;
        }
    }
    Ok(answers)
}

/// A flag that Ctrl-C sets, so that the answer so far is printed. A second Ctrl-C ends the program.
fn stop_at_ctrl_c() -> Arc<AtomicBool> {
    let stop = Arc::new(AtomicBool::new(false));
    let flag = stop.clone();
    // Where no handler can be set, Ctrl-C ends the program as usual.
    let _ = ctrlc::set_handler(move || {
        if flag.swap(true, Ordering::Relaxed) {
            progress::wipe();
            std::process::exit(INTERRUPTED);
        }
    });
    stop
}
