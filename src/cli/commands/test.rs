//! `astragal test`.

use std::io;
use std::path::Path;
use std::time::Duration;

use clap::ValueHint;
use itertools::Itertools;
use serde_json::json;

use super::several::{distinct, rulesets_named};
use super::{Failure, Outcome, console};
use crate::cli::disk::{Disk, Watched, snapshots};
use crate::core::diagnostic::{Diagnostic, Kind};
use crate::session::{Files, Ruleset};
use crate::tools::report::{Column, Format, Table, json};
use crate::tools::testing::{self, Options, Report, Suite};

/// How often `--watch` looks at the files.
const POLL: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub struct Args {
    /// Bundled rulesets' names, files, or folders of one or several [default: the current folder]
    #[arg(value_name = "RULES", value_hint = ValueHint::AnyPath)]
    named: Vec<String>,
    /// The same as RULES
    #[arg(short, long, value_name = "NAME|PATH", value_hint = ValueHint::AnyPath)]
    rules: Vec<String>,
    /// A setting to stack on each ruleset, to see which of the ruleset's own tests it changes
    #[arg(long, value_name = "NAME|PATH", value_hint = ValueHint::AnyPath, conflicts_with_all = ["accept", "review"])]
    with: Vec<String>,
    /// Run only the tests and snapshots whose titles hold these words
    #[arg(short = 'k', long, value_name = "WORDS")]
    filter: Option<String>,
    /// Ask about each snapshot that is new or has changed
    #[arg(long, conflicts_with_all = ["accept", "format"])]
    review: bool,
    /// Accept every snapshot that is new or has changed
    #[arg(long)]
    accept: bool,
    /// List the table rows, branches and reactions that nothing reaches
    #[arg(long)]
    coverage: bool,
    /// Run again whenever a file is saved, until Ctrl-C
    #[arg(long, conflicts_with_all = ["accept", "review"])]
    watch: bool,
    #[command(flatten)]
    output: super::options::Output,
}

pub fn run(args: Args) -> Outcome {
    if !args.watch {
        return args.once(&Disk);
    }
    loop {
        let files = Watched::default();
        if let Err(failure) = args.once(&files) {
            super::fail(failure, args.output.format == Format::Json);
        }
        console::note("Watching for changes. Ctrl-C stops.");
        while !files.have_changed() {
            std::thread::sleep(POLL);
        }
        // An editor may save in several steps.
        std::thread::sleep(POLL / 2);
        console::note("");
    }
}

impl Args {
    fn once(&self, files: &dyn Files) -> Outcome {
        let filter = self.filter.clone().unwrap_or_default();
        let options = Options { filter, coverage: self.coverage, ..Options::default() };
        let (rulesets, mut reports) = (self.rulesets(files)?, Vec::new());
        for ruleset in &rulesets {
            console::problems(ruleset.warnings(), ruleset.sources());
            let mut report = Suite::of_first(ruleset, files).run(&options);
            report.outcomes.iter_mut().try_for_each(|outcome| self.review(outcome))?;
            self.say(&report.summary())?;
            reports.push(report);
        }
        let outcomes = || reports.iter().flat_map(|report| &report.outcomes);
        if let Some(filter) = self.filter.as_ref().filter(|_| outcomes().next().is_none()) {
            let message = format!("No test or snapshot has \"{filter}\" in its title");
            return Err(Diagnostic::check(message).into());
        }
        if !self.review
            && self.with.is_empty()
            && outcomes().any(|outcome| outcome.pending().is_some())
        {
            console::note(
                "Go through the snapshots with `--review`, or take them all with `--accept`.",
            );
        }
        let passed = reports.iter().all(Report::passed);
        console::answer(&match self.output.format {
            Format::Text => String::new(),
            Format::Csv => table(&reports).csv(),
            Format::Markdown => table(&reports).markdown(),
            Format::Json => {
                let results: Vec<_> = reports.iter().map(Report::json).collect();
                json::line(&json!({"passed": passed, "results": results}))
            }
        })?;
        if passed { Ok(()) } else { Err(Failure::Reported) }
    }

    fn rulesets(&self, files: &dyn Files) -> Result<Vec<Ruleset>, Failure> {
        let named = rulesets_named(files, &[&self.named[..], &self.rules].concat());
        let named = named.iter().map(|rules| Ruleset::stack(files, rules, &self.with));
        let mut loaded: Vec<_> = named.collect();
        if loaded.is_empty() {
            loaded.push(Ruleset::in_folder(files, Path::new(".")).and_then(super::check::real));
        }
        let (rulesets, errors): (_, Vec<_>) = loaded.into_iter().partition_result();
        if errors.is_empty() { Ok(rulesets) } else { Err(Failure::Problems(distinct(errors))) }
    }

    /// Shows what went wrong, and writes what there is to write.
    fn review(&self, outcome: &mut testing::Outcome) -> Result<(), Diagnostic> {
        if !outcome.passed() {
            self.say(&outcome.text(console::style().colour))?;
        }
        match &mut outcome.result {
            // The records are those of the ruleset by itself.
            _ if !self.with.is_empty() => {}
            Ok(Some(snapshot)) if snapshot.file.bundled && (snapshot.matches() || !self.accept) => {
            }
            Ok(Some(snapshot)) if snapshot.matches() => snapshots::withdraw(snapshot)?,
            Ok(Some(snapshot)) => {
                match if self.review { verdict()? } else { self.accept.then_some(true) } {
                    Some(true) => {
                        snapshots::accept(snapshot)?;
                        snapshot.accepted = true;
                    }
                    Some(false) => snapshots::withdraw(snapshot)?,
                    None => snapshots::propose(snapshot)?,
                }
            }
            _ => {}
        }
        if outcome.status() == "passed" { Ok(()) } else { self.say("\n") }
    }

    fn say(&self, text: &str) -> Result<(), Diagnostic> {
        if self.output.format == Format::Text { console::answer(text) } else { Ok(()) }
    }
}

/// Asks whether to accept a snapshot or reject it. No answer leaves it for later.
fn verdict() -> Result<Option<bool>, Diagnostic> {
    loop {
        console::note("Accept it (a), reject it (r), or leave it for later (Enter)?");
        let answer = io::stdin().lines().next().transpose().map_err(|why| {
            Diagnostic::new(Kind::Io, format!("Can't read the answer: {}", why.kind()))
        })?;
        match answer.unwrap_or_default().trim().to_lowercase().as_str() {
            "a" | "accept" | "y" | "yes" => return Ok(Some(true)),
            "r" | "reject" | "n" | "no" => return Ok(Some(false)),
            "" | "s" | "skip" => return Ok(None),
            _ => {}
        }
    }
}

fn table(reports: &[Report]) -> Table {
    let mut table = Table::new(["ruleset", "title", "status", "problem"].map(Column::left));
    for report in reports {
        for outcome in &report.outcomes {
            let problem = outcome.result.as_ref().err().map_or("", |it| it.error.message());
            table.row([&report.ruleset, &outcome.title, outcome.status(), problem]);
        }
    }
    table
}
