//! Fitting a file that was kept for another purpose to a ruleset: the kind that its name gives, and
//! the columns that the rules have no use for.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{Data, Entry};
use super::schema::{CHARACTER, Schema, may_be_given};
use crate::core::diagnostic::{Diagnostic, Kind, Span};
use crate::core::ir::Role;
use crate::lang::compile::key;
use crate::lang::syntax::printed::{is_blank, without_remark};

/// The keys that mean something on any sheet.
const ALWAYS: [&str; 4] = ["name", "kind", "like", "count"];
/// The warning names no more columns than this.
const MOST_NAMED: usize = 50;

/// What a file is named after, as a key. A spreadsheet exports its tab as `Book - Tab.csv`.
pub fn subject(file: &str) -> String {
    let stem = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
    key(without_remark(stem.rsplit(" - ").next().unwrap_or_default()))
}

/// Whether `word` is `one`, or its regular plural.
pub fn is_plural_of(word: &str, one: &str) -> bool {
    let changed = |end, plural| {
        one.strip_suffix(end).is_some_and(|root| word.strip_prefix(root) == Some(plural))
    };
    let endings = [("", ""), ("", "s"), ("", "es"), ("y", "ies"), ("f", "ves"), ("fe", "ves")];
    !one.is_empty() && endings.into_iter().any(|(end, plural)| changed(end, plural))
}

fn keys(sheet: &Entry) -> &[Entry] {
    sheet.node.entries().unwrap_or_default()
}

fn value<'s>(sheet: &'s Entry, name: &str) -> Option<&'s str> {
    Some(sheet.node.find(name)?.words().unwrap_or_default())
}

impl Schema<'_> {
    fn kind_called(&self, name: &str) -> Option<usize> {
        (CHARACTER..self.program.kinds.len())
            .find(|&kind| key(&self.program.kinds[kind].name) == key(name))
    }

    /// Whether a key means anything on a sheet of this kind, if only a value that can't be given.
    fn knows(&self, kind: usize, name: &str) -> bool {
        let (own, name) = (&self.program.kinds[kind], key(name));
        self.field(kind, &name).is_some()
            || ALWAYS.contains(&&*name)
            || own.derived.iter().any(|(derived, _)| key(derived) == name)
            || name == "skills" && own.fields.iter().any(|field| field.role == Role::Skill)
    }

    /// Gives the kind that a file is named after to its sheets that say none, and says if it did.
    pub(super) fn give_kind(&self, subject: &str, sheets: &mut [Entry]) -> bool {
        let kinds = &self.program.kinds;
        let is_subject =
            |&kind: &usize| !kinds[kind].single && is_plural_of(subject, &key(&kinds[kind].name));
        let Some(kind) = (CHARACTER..kinds.len()).find(is_subject) else { return false };
        let is_open = |sheet: &Entry| {
            let is_single = self.kind_called(&sheet.name).is_some_and(|kind| kinds[kind].single);
            value(sheet, "kind").or(value(sheet, "like")).is_none() && !is_single
        };
        // Sheets that say none are characters if others spell this kind out, or only so do they fit.
        let spelt_out = sheets
            .iter()
            .filter_map(|it| value(it, "kind"))
            .any(|it| self.kind_called(it) == Some(kind));
        let open_keys = || sheets.iter().filter(|it| is_open(it)).flat_map(keys);
        let all_fit = |kind| open_keys().all(|it| self.knows(kind, &it.name));
        if spelt_out || all_fit(CHARACTER) && !all_fit(kind) {
            return false;
        }
        for sheet in sheets.iter_mut().filter(|sheet| is_open(sheet)) {
            if let Data::Table(keys) = &mut sheet.node.data {
                let name = Data::Text(kinds[kind].name.to_string());
                keys.push(Entry::new("kind", name.at(sheet.at)));
            }
        }
        true
    }

    /// Takes out of a spreadsheet's sheets the columns that the rules don't use, and gives the
    /// warning for them. A column that may be a slip stays, to be reported as one.
    pub(super) fn skip_columns(&self, sheets: &mut [Entry], has_kinds: bool) -> Option<Diagnostic> {
        let own_kind =
            |sheet: &Entry| self.kind_called(value(sheet, "kind").unwrap_or(&sheet.name));
        let mut kinds: FxHashSet<_> =
            sheets.iter().map(|it| own_kind(it).unwrap_or(CHARACTER)).collect();
        let says = |name| sheets.iter().any(|sheet| value(sheet, name).is_some());
        let columns: FxHashMap<_, _> =
            sheets.iter().flat_map(keys).map(|it| (it.at, it.name.clone())).collect();
        let given: FxHashSet<_> =
            columns.values().flat_map(|name| [key(name), key(without_remark(name))]).collect();
        let declared = kinds.iter().flat_map(|&kind| &self.program.kinds[kind].fields);
        let declared =
            declared.filter(|field| may_be_given(field.role)).map(|field| key(&field.name));
        let missing =
            Vec::from_iter(declared.chain(["kind".into()]).filter(|name| !given.contains(name)));
        // Where nothing says what kind its sheets are, another kind's field may show that it should.
        if !(has_kinds || says("kind")) || says("like") {
            kinds.extend(CHARACTER..self.program.kinds.len());
        }
        let is_known = |name: &str| kinds.iter().any(|&kind| self.knows(kind, name));
        let has_column = |name: &str| columns.values().any(|other| key(other) == key(name));
        let (mut skipped, mut renamed) = (FxHashMap::default(), FxHashMap::default());
        for (&at, name) in columns.iter().filter(|(_, name)| !is_known(name)) {
            // `Speed (ft)` is `speed`.
            let bare = without_remark(name);
            if is_known(bare) && !has_column(bare) {
                renamed.insert(at, bare);
            } else if !missing.iter().any(|declared| is_slip(&key(bare), declared)) {
                skipped.insert(at, &**name);
            }
        }
        for sheet in sheets {
            let kind = own_kind(sheet).unwrap_or(CHARACTER);
            let Data::Table(keys) = &mut sheet.node.data else { continue };
            keys.retain_mut(|entry| {
                renamed.get(&entry.at).inspect(|&&bare| bare.clone_into(&mut entry.name));
                let is_mark = matches!(&entry.node.data, Data::Cell(words) if is_blank(words));
                let is_for_others = || is_known(&entry.name) && !self.knows(kind, &entry.name);
                !(skipped.contains_key(&entry.at) || is_mark && is_for_others())
            });
        }
        warning(Vec::from_iter(skipped))
    }
}

/// Whether a column's key may be a slip for a declared name. Short names differ by a letter all the
/// time, as `hp` and `xp` do.
fn is_slip(typed: &str, declared: &str) -> bool {
    let allowed = match typed.chars().count().max(declared.chars().count()) {
        ..=2 => return typed.chars().rev().eq(declared.chars()),
        3..=6 => 1,
        _ => 2,
    };
    typed.len().abs_diff(declared.len()) <= 4 * allowed
        && strsim::osa_distance(typed, declared) <= allowed
}

fn warning(mut skipped: Vec<(Span, &str)>) -> Option<Diagnostic> {
    skipped.sort_unstable();
    let (first, _) = *skipped.first()?;
    let mut names =
        Vec::from_iter(skipped.iter().take(MOST_NAMED).map(|(_, name)| format!("`{name}`")));
    names.extend(
        (skipped.len() > MOST_NAMED).then(|| format!("and {} more", skipped.len() - MOST_NAMED)),
    );
    let message = format!("Columns that the rules don't use are skipped: {}", names.join(", "));
    let help = "to skip a column in silence, start its key with `#`";
    Some(Diagnostic::new(Kind::Warning, message).at(first, "").help(help))
}
