//! `astragal check`.

use clap::ValueHint;
use serde_json::json;

use super::options::{self, Output, Shared};
use super::several::{distinct, rulesets_named};
use super::{Failure, Outcome, console};
use crate::cli::disk::Disk;
use crate::core::diagnostic::{Diagnostic, Kind, counted};
use crate::session::{Error, Ruleset, Session, side_by_side};
use crate::tools::book;
use crate::tools::report::{Format, Table, json, one_line};
use crate::tools::testing::Suite;

#[derive(clap::Args)]
pub struct Args {
    /// Bundled rulesets' names, files, or folders of one or several [default: the current folder]
    #[arg(value_name = "RULES", value_hint = ValueHint::AnyPath)]
    named: Vec<String>,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    output: Output,
}

pub fn run(mut args: Args) -> Outcome {
    args.shared.rules.append(&mut args.named);
    args.shared.rules = rulesets_named(&Disk, &args.shared.rules);
    let setup = args.shared.setup()?;
    let (mut checked, mut errors) = (Vec::new(), Vec::new());
    let loaded = args.shared.rulesets(true).into_iter().map(|ruleset| ruleset.and_then(real));
    let rulesets: Vec<_> =
        loaded.filter_map(|it| it.map_err(|error| errors.push(error)).ok()).collect();
    for started in side_by_side(&rulesets, &setup) {
        match started.map(options::noted) {
            Ok(session) => {
                errors.extend(Suite::of(session.ruleset(), &Disk).check());
                errors.extend(session.ruleset().check_conversions(&Disk).err());
                errors.extend(book::check(&session, &Disk));
                checked.push(session);
            }
            Err(error) => errors.push(error),
        }
    }
    checked.iter().for_each(options::show_warnings);
    if !errors.is_empty() {
        return Err(Failure::Problems(distinct(errors)));
    }
    Ok(console::answer(&summary(&checked, args.output.format))?)
}

/// The ruleset, unless it is the plain dice of a folder with no rules.
pub fn real(ruleset: Ruleset) -> Result<Ruleset, Error> {
    if ruleset.location().is_none() {
        let problem = Diagnostic::new(Kind::Io, "There are no `.rules` files in this folder");
        return Err(problem.help("name a file, a folder or a bundled ruleset").into());
    }
    Ok(ruleset)
}

fn summary(checked: &[Session], format: Format) -> String {
    let rows = checked.iter().map(|session| {
        let warnings = session.ruleset().warnings().iter().chain(session.warnings());
        (session.ruleset().name(), Vec::from_iter(warnings.map(|it| it.message.as_str())))
    });
    let table = || {
        let mut table = Table::headed(["ruleset"], ["warnings"]);
        rows.clone()
            .for_each(|(name, warnings)| table.row([name.to_owned(), warnings.len().to_string()]));
        table
    };
    match format {
        Format::Csv => table().csv(),
        Format::Markdown => table().markdown(),
        Format::Json => {
            let results =
                rows.map(|(name, warnings)| json!({"ruleset": name, "warnings": warnings}));
            json::line(&json!({"results": results.collect::<Vec<_>>()}))
        }
        Format::Text => {
            let line = |(name, warnings): (&str, Vec<&str>)| match warnings.len() {
                0 => format!("{}: no problems\n", one_line(name)),
                some => {
                    format!("{}: no errors, {}\n", one_line(name), counted(some as u64, "warning"))
                }
            };
            rows.map(line).collect()
        }
    }
}
