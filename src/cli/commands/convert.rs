//! `astragal convert`.

use std::path::PathBuf;

use clap::ValueHint;
use serde_json::json;

use super::{Outcome, console, options};
use crate::cli::disk::Disk;
use crate::core::diagnostic::printable;
use crate::session::{Location, Ruleset, Setup};
use crate::tools::report::{Format, csv_with, json, markdown, one_line};

#[derive(clap::Args)]
pub struct Args {
    /// Sheets in TOML or CSV [default: the sample cast]
    #[arg(value_name = "CAST", value_hint = ValueHint::FilePath)]
    casts: Vec<PathBuf>,
    /// The ruleset that they are written for
    #[arg(long, value_name = "NAME|PATH", value_hint = ValueHint::AnyPath)]
    from: String,
    /// The ruleset to write them for
    #[arg(long, value_name = "NAME|PATH", value_hint = ValueHint::AnyPath)]
    to: String,
    /// A setting to stack on both, whose fields the sheets keep
    #[arg(long, value_name = "NAME|PATH", value_hint = ValueHint::AnyPath)]
    with: Vec<String>,
    /// The form of the answer; text is TOML
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

pub fn run(args: Args) -> Outcome {
    let load = |rules| Ruleset::stack(&Disk, rules, &args.with);
    let (from, to) = (load(&args.from)?, load(&args.to)?);
    let casts = args.casts.iter().map(|path| Location::path(path).read_cast(&Disk));
    let session =
        from.start(&Setup { casts: casts.collect::<Result<_, _>>()?, ..Setup::default() })?;
    options::show_warnings(&session);
    let converted = session.convert(&to)?;
    for line in &converted.left_behind {
        console::note(&format!("Left behind from {}", one_line(line)));
    }
    Ok(console::answer(&match args.format {
        Format::Text => converted.cast.to_toml(),
        Format::Markdown => markdown::code(&converted.cast.to_toml()) + "\n",
        Format::Csv => {
            let (keys, rows) = converted.to_rows();
            csv_with(keys.into_iter(), rows, printable)
        }
        Format::Json => {
            let sheets = converted.cast.sheets();
            let sheets = sheets.iter().map(|sheet| (sheet.name.clone(), sheet.node.to_toml()));
            let (cast, left_behind) = (toml::Table::from_iter(sheets), &converted.left_behind);
            json::line(&json!({"ruleset": to.name(), "cast": cast, "left_behind": left_behind}))
        }
    })?)
}
