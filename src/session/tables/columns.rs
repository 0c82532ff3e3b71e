//! Which column of a file gives each key and each result of a table.

use itertools::Itertools;

use crate::core::diagnostic::{Diagnostic, nearest};
use crate::core::dice::Dice;
use crate::core::ir::key;
use crate::lang::syntax::ast::{Keys, Name, Results, Table};
use crate::lang::syntax::printed::{self, without_remark};
use crate::session::cast::rows::Cell;

/// The headers of a random table's keys, besides dice.
const ROLLS: [&str; 6] = ["roll", "dice", "die", "range", "dice_roll", "die_roll"];
/// The header of a table's only result, besides its name.
const RESULT: &str = "result";
/// A longer header is not looked through for dice.
const LONGEST_DICE_HEADER: usize = 100;

pub struct Columns {
    pub keys: Vec<usize>,
    pub results: Vec<usize>,
    /// How many columns there are before they start again, as in a book's `d20 | Loot | d20 | Loot`.
    pub width: usize,
}

/// The dice that a header names: `d100`, `2D6 roll` or `Roll (1d20)`.
pub fn dice_in(title: &Cell) -> Option<Dice> {
    let whole = Some(&*title.words).filter(|words| words.len() <= LONGEST_DICE_HEADER)?;
    let remark = whole.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')'));
    let mut parts = [whole].into_iter().chain(remark).chain(whole.split([' ', '(', ')']));
    parts
        .find_map(|words| printed::dice(words, title.at).ok().filter(|dice| !dice.terms.is_empty()))
}

impl Columns {
    pub fn of(header: &[Cell], table: &Table) -> Result<Self, Diagnostic> {
        let titles = Vec::from_iter(header.iter().map(|title| key(&title.words)));
        let titled = titles.iter().rposition(|title| !title.is_empty()).map_or(1, |last| last + 1);
        let again = titles.iter().skip(2).position(|title| *title == titles[0]).map(|at| at + 2);
        let repeats = |&width: &usize| (width..titled).all(|at| titles[at] == titles[at - width]);
        let width = again.filter(|&width| width < titled).filter(repeats).unwrap_or(header.len());
        let header = Header(&header[..width]);
        let mut results = match &table.results {
            Results::Columns(columns) => {
                columns.iter().map(|it| header.named(&it.name)).collect::<Result<_, _>>()?
            }
            Results::One(_) => Vec::new(),
        };
        let keys = match &table.keys {
            Keys::Named(keys) => {
                keys.iter().map(|it| header.named(&it.name)).collect::<Result<_, _>>()?
            }
            Keys::Dice(_) => vec![header.of_rolls(&results)?],
        };
        if results.is_empty() {
            results.push(header.only_result(&table.name, &keys)?);
        }
        Ok(Self { keys, results, width })
    }
}

struct Header<'c>(&'c [Cell]);

impl Header<'_> {
    fn problem(&self, message: String) -> Diagnostic {
        Diagnostic::check(message)
            .at(self.0[0].at.to(self.0[self.0.len() - 1].at), "in this header")
    }

    /// The columns with this name, or else those that add a remark to it, as `Coins (gp)` does.
    fn called(&self, name: &str) -> Vec<usize> {
        let with = |title: fn(&str) -> &str| {
            self.0.iter().positions(|cell| key(title(&cell.words)) == key(name)).collect_vec()
        };
        let exact = with(|words| words);
        if exact.is_empty() { with(without_remark) } else { exact }
    }

    fn named(&self, name: &Name) -> Result<usize, Diagnostic> {
        match self.called(&name.text)[..] {
            [only] => Ok(only),
            [first, second, ..] => {
                Err(Diagnostic::check(format!("Two columns are called `{name}`"))
                    .at(self.0[second].at, "this one")
                    .at(self.0[first].at, "and this one"))
            }
            [] => {
                let usual =
                    "keys and results are found by their headers, whatever their letter case";
                let help = match nearest(&name.text, self.0.iter().map(|title| &title.words)) {
                    Some(near) => format!("is it `{near}`? Give the two one name"),
                    None => usual.into(),
                };
                Err(self.problem(format!("No column is called `{name}`")).help(help))
            }
        }
    }

    /// The column of a random table's keys: one that names dice or a roll, or else the first.
    fn of_rolls(&self, results: &[usize]) -> Result<usize, Diagnostic> {
        let free = || (0..self.0.len()).filter(|at| !results.contains(at));
        let dice = Vec::from_iter(free().filter(|&at| dice_in(&self.0[at]).is_some()));
        let roll = free().find(|&at| ROLLS.contains(&&*key(without_remark(&self.0[at].words))));
        // Another column may mention dice, as `Damage (d6)` does.
        let bare = Vec::from_iter(dice.iter().filter(|&&at| !self.0[at].words.contains(' ')));
        if let [first, second, ..] = bare[..] {
            return Err(Diagnostic::check("Two columns could be the table's rolls")
                .at(self.0[*second].at, "this one")
                .at(self.0[*first].at, "and this one")
                .help("give each its own table, or name the key by its header: `table t(roll: 1..20)`"));
        }
        let found = bare.first().map(|at| **at).or(roll).or(free().next());
        found.ok_or_else(|| self.problem("No column has the table's rolls".into()))
    }

    /// The column with the table's name, or else the only one that is left.
    fn only_result(&self, table: &Name, keys: &[usize]) -> Result<usize, Diagnostic> {
        let is_free = |at: &usize| !keys.contains(at);
        let is_aside = |at: &usize| {
            let title = &self.0[*at].words;
            title.starts_with('#') || matches!(&*key(title), "note" | "notes" | "")
        };
        let named = [&*table.text, RESULT].map(|name| self.called(name));
        let (aside, others): (Vec<_>, Vec<_>) =
            (0..self.0.len()).filter(is_free).partition(is_aside);
        let choices = named.into_iter().chain([others, aside]);
        let mut choices = choices.map(|all| Vec::from_iter(all.into_iter().filter(is_free)));
        match choices.find(|all| !all.is_empty()).as_deref() {
            Some([only]) => Ok(*only),
            Some(several) => {
                let columns = several.iter().map(|&at| key(&self.0[at].words)).join(", ");
                Err(self
                    .problem(format!("Several columns could be the result of `{table}`"))
                    .help(format!("name those that it gives: `-> ({columns})`")))
            }
            None => Err(self.problem(format!("No column is left for the result of `{table}`"))),
        }
    }
}
