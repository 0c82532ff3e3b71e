//! `astragal diff`.

use std::path::{Path, PathBuf};

use clap::ValueHint;

use super::options::{self, Output, Shared};
use super::{Outcome, ask, console};
use crate::cli::asking::{Asks, Solving};
use crate::cli::disk::{self, Disk, Revision};
use crate::core::diagnostic::Diagnostic;
use crate::session::words::is_name;
use crate::session::{
    Error, Files, Location, Question, Ruleset, Setup, name_and_value, side_by_side,
};
use crate::tools::chart;
use crate::tools::diff::{Asked, Diff, Effect, Side};
use crate::tools::report::{Report, Style};

#[derive(clap::Args)]
#[command(mut_arg("rules", |rules| rules.hide(true).conflicts_with("old")))]
#[command(mut_args(|arg| if is_solving(&arg) { arg.requires("query") } else { arg }))]
pub struct Args {
    /// A bundled ruleset's name or a path, then `@REVISION` for one from git, then any
    /// `,OPTION=VALUE`
    #[arg(value_hint = ValueHint::AnyPath)]
    old: String,
    /// The same, for the other side
    #[arg(value_hint = ValueHint::AnyPath)]
    new: String,
    /// What to compare the odds of [default: every snapshot]
    #[arg(allow_hyphen_values = true, value_parser = options::query)]
    query: Option<String>,
    /// Other queries
    #[arg(value_name = "QUERY", value_parser = options::further_query)]
    others: Vec<String>,
    /// Compare what each option and field is worth, too
    #[arg(long, requires = "query")]
    weigh: bool,
    #[command(flatten)]
    solving: Solving,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    output: Output,
    /// Also draw the odds that shift most, before and after
    #[arg(long, value_name = "FILE.svg", value_hint = ValueHint::FilePath, value_parser = ask::chart_file)]
    chart: Option<PathBuf>,
    /// List every change and every shift, however many there are
    #[arg(long)]
    all: bool,
}

fn is_solving(arg: &clap::Arg) -> bool {
    Solving::options().get_arguments().any(|own| own.get_id() == arg.get_id())
}

pub fn run(args: Args) -> Outcome {
    let open = |written: &str| load(written, &args.shared.with).map_err(|why| why.under(written));
    let versions = [open(&args.old)?, open(&args.new)?];
    let rulesets = versions.each_ref().map(|version| version.ruleset.clone());
    let mut sessions = side_by_side(&rulesets, &args.shared.setup()?).into_iter();
    let [old, new] = versions.each_ref().map(|Version { label, setup, .. }| {
        let start = |started| {
            let mut session = options::noted(started);
            session.adjust(&setup.options, &setup.policies)?;
            Ok(Side { label: label.clone(), session })
        };
        let started = sessions.next().expect("each ruleset has a session");
        started.and_then(start).map_err(|why| why.under(label))
    });
    let (old, new) = (old?, new?);
    let question =
        args.solving.question(options::queries(args.query.iter().chain(&args.others)), 0);
    let question = Question { weigh: args.weigh.then(Vec::new), ..question };
    let questions = match args.query {
        Some(_) => vec![question.into()],
        None => Asked::of_snapshots([1, 0].map(|n| (&rulesets[n], &*versions[n].files)))?,
    };
    let diff = Diff::of(&[old, new], questions)?;
    let style = Style { all: args.all, ..console::style() };
    console::answer(&diff.render(args.output.format, &style))?;
    if let Some(path) = &args.chart {
        let odds = diff.findings.iter().find_map(|finding| match &finding.effect {
            Effect::Odds { answers, .. } => Some((finding.title(), &**answers)),
            _ => None,
        });
        let (title, answers) = odds
            .ok_or_else(|| Diagnostic::check("There are no odds to draw").help("give a query"))?;
        let report = Report::new(&title, answers).labelled(&diff.labels);
        disk::write(path, chart::change(&report).file())?;
    }
    Ok(())
}

/// One side, as it is written on the command line.
struct Version {
    label: String,
    ruleset: Ruleset,
    /// What is set on this side alone.
    setup: Setup,
    /// The files that it is in.
    files: Box<dyn Files>,
}

fn load(written: &str, with: &[String]) -> Result<Version, Error> {
    let (rules, setup) = split_settings(written);
    let (rules, files): (_, Box<dyn Files>) = match split_revision(rules) {
        Some((path, revision)) => {
            // A revision is never the bundle's, but the bundle's source may be at hand.
            let source =
                Location::bundled(path).map(|bundled| Path::new("rulesets").join(bundled.path));
            let path = source
                .filter(|source| !Path::new(path).exists() && source.exists())
                .unwrap_or_else(|| or_here(path).into());
            (Location::path(&path), Box::new(Revision::open(&path, revision)?))
        }
        None => (Location::of_rules(&Disk, or_here(rules))?, Box::new(Disk)),
    };
    let stack =
        [Ok(rules)].into_iter().chain(with.iter().map(|rules| Location::of_rules(&*files, rules)));
    let ruleset = Ruleset::at(&*files, &stack.collect::<Result<Vec<_>, _>>()?)?;
    Ok(Version { label: written.to_owned(), ruleset, setup, files })
}

fn or_here(path: &str) -> &str {
    if path.is_empty() { "." } else { path }
}

/// Parts `rules,a=1,b=2`. Any other comma belongs to the path, or to a value.
fn split_settings(mut written: &str) -> (&str, Setup) {
    let mut setup = Setup::default();
    let is_path = |name: &str| name.split('.').all(|part| is_name(&part.replace('-', "_")));
    for (comma, _) in written.rmatch_indices(',') {
        match name_and_value(&written[comma + 1..]) {
            Some((name, policy)) if name == "policy" => setup.policies.insert(0, policy),
            Some(setting) if is_path(&setting.0) => setup.options.insert(0, setting),
            _ => continue,
        }
        written = &written[..comma];
    }
    (written, setup)
}

/// Parts `path@revision`, unless there is such a file. `main@{1}` is one revision.
fn split_revision(rules: &str) -> Option<(&str, &str)> {
    let (at, _) = rules.rmatch_indices('@').find(|(at, _)| !rules[at + 1..].starts_with('{'))?;
    (!Path::new(rules).exists()).then(|| (&rules[..at], &rules[at + 1..]))
}
