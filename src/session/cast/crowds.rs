//! `like` and `count`, which let one entry of a cast start from another or stand for several.
//!
//! Both are written out before the cast is loaded, so nothing after this hears of them.

use rustc_hash::FxHashMap;

use super::cells;
use super::document::{Data, Entry, Node, Seen};
use super::load::Contents;
use super::roster::too_many_sheets;
use super::schema::{CHARACTER, Schema, within};
use crate::core::diagnostic::{Diagnostic, Kind, Span};
use crate::core::ir::{Bounds, MAX_SHEETS, Role, key, member_name, membership};

use crate::lang::syntax::printed;

/// The most sheets that are each like the next.
const LONGEST_CHAIN: usize = 64;
/// The most keys and values that `like` and `count` may repeat in all.
const MOST_REPEATED: usize = 4_000_000;

/// A misspelt name is compared with no more names than this.
const MOST_SUGGESTED: usize = 1_000;

/// Gives the keys of a sheet that is at the table already, by its name.
pub type Models<'a> = &'a mut dyn FnMut(&str) -> Option<Entry>;

/// Writes out the sheets of `contents` in full, and adds what is wrong with them to its problems.
pub fn write_out(schema: &Schema<'_>, contents: &mut Contents, models: Models<'_>) {
    let is_short = |sheet: &Entry| {
        let mut keys = sheet.node.entries().into_iter().flatten();
        keys.any(|entry| matches!(&*key(&entry.name), "like" | "count"))
    };
    if !contents.sheets.iter().any(is_short) {
        return;
    }
    let written = std::mem::take(&mut contents.sheets);
    let places = written.iter().enumerate().rev().map(|(n, sheet)| (key(&sheet.name), n)).collect();
    let mut cast = Crowds { schema, written: &written, places, models, left: MOST_REPEATED };
    let mut seen = Seen::default();
    for (place, sheet) in written.iter().enumerate() {
        let room = MAX_SHEETS.saturating_sub(contents.sheets.len());
        match seen.add(sheet).and_then(|()| cast.sheets(place, room)) {
            Ok(sheets) => contents.sheets.extend(sheets),
            Err(why) if why.kind == Kind::Limit => {
                return (contents.sheets, contents.problems) = (Vec::new(), vec![why]);
            }
            Err(why) => contents.problems.push(why),
        }
    }
}

struct Crowds<'a> {
    schema: &'a Schema<'a>,
    written: &'a [Entry],
    /// By key, each entry's place among those written.
    places: FxHashMap<String, usize>,
    models: Models<'a>,
    /// How many more keys and values may be repeated.
    left: usize,
}

/// An entry's keys, with those that it takes from others.
struct Keys {
    fields: Vec<Entry>,
    count: Option<Node>,
}

impl Crowds<'_> {
    /// The sheets that an entry stands for, if there is `room` for them.
    fn sheets(&mut self, place: usize, room: usize) -> Result<Vec<Entry>, Diagnostic> {
        let written = &self.written[place];
        if written.node.entries().is_none() {
            return Ok(vec![written.clone()]);
        }
        let Keys { mut fields, count } = self.keys(place, &mut Vec::new())?;
        let sheet = |name, fields| Entry {
            name,
            at: written.at,
            node: Data::Table(fields).at(written.node.at),
        };
        let Some(node) = count else { return Ok(vec![sheet(written.name.clone(), fields)]) };
        if self.schema.program.kinds[self.kind(&written.name, &fields)].single {
            return Err(Diagnostic::check(format!("`{}` can't have a `count`", written.name))
                .at(node.at, "there is always exactly one of a `single` sheet"));
        }
        let count = number(&node)?;
        if count > room as i64 {
            return Err(too_many_sheets().at(node.at, "this is too many"));
        }
        let own_name = Some(key(&written.name));
        fields.retain(|it| key(&it.name) != "name" || it.node.words().map(key) != own_name);
        self.repeat(&mut fields, count as usize, node.at)?;
        Ok((1..=count).map(|n| sheet(member_name(&written.name, n), fields.clone())).collect())
    }

    /// `chain` has the entries that are like this one, and are waiting for its keys.
    fn keys(&mut self, place: usize, chain: &mut Vec<usize>) -> Result<Keys, Diagnostic> {
        let written = &self.written[place];
        let mut fields = written.node.entries().unwrap_or_default().to_vec();
        if let Some(like) = self.take(&written.name, &mut fields, "like")? {
            chain.push(place);
            let mut inherited = self.model(&like, chain)?;
            inherited.retain(|entry| key(&entry.name) != "name");
            self.repeat(&mut inherited, 1, like.at)?;
            let kind = self.kind(&written.name, fields.iter().chain(&inherited));
            fields = self.merged(kind, fields, inherited);
        }
        let count = self.take(&written.name, &mut fields, "count")?;
        Ok(Keys { fields, count })
    }

    /// The keys of the sheet or the crowd that `like` names.
    fn model(&mut self, like: &Node, chain: &mut Vec<usize>) -> Result<Vec<Entry>, Diagnostic> {
        let name = like.words().ok_or_else(|| {
            Diagnostic::check("`like` must be the name of another sheet, in quotes").at(like.at, "")
        })?;
        let (wanted, written) = (key(name), self.written);
        let crowd = membership(&wanted).and_then(|(crowd, n)| {
            let place = *self.places.get(crowd)?;
            let count = number(written[place].node.find("count")?).ok()?;
            (1..=count).contains(&n).then_some(place)
        });
        let Some(place) = self.places.get(&wanted).copied().or(crowd) else {
            let mut model = (self.models)(name).ok_or_else(|| {
                Diagnostic::check(format!("The cast has no sheet called `{name}`"))
                    .at(like.at, "")
                    .suggest(&wanted, self.places.keys().take(MOST_SUGGESTED))
            })?;
            model.node.visit_spans(&mut |span| *span = like.at);
            return Ok(model.node.entries().unwrap_or_default().to_vec());
        };
        if chain.contains(&place) {
            return Err(Diagnostic::check(format!("`{name}` is like itself"))
                .at(like.at, "this goes round in a circle")
                .help("write one of them out in full"));
        } else if chain.len() > LONGEST_CHAIN {
            let message = format!("More than {LONGEST_CHAIN} sheets are each like the next");
            return Err(Diagnostic::new(Kind::Limit, message).at(like.at, "this is one too many"));
        }
        Ok(self.keys(place, chain)?.fields)
    }

    /// Takes a key out of a sheet's, unless the rules have a field of that name for it.
    fn take(
        &self,
        sheet: &str,
        fields: &mut Vec<Entry>,
        name: &str,
    ) -> Result<Option<Node>, Diagnostic> {
        if self.schema.field(self.kind(sheet, &*fields), name).is_some() {
            return Ok(None);
        }
        let (mut seen, mut found) = (Seen::default(), None);
        for entry in fields.extract_if(.., |entry| key(&entry.name) == name) {
            seen.add(&entry)?;
            found = Some(entry.node).filter(|node| node.data != Data::Broken);
        }
        Ok(found)
    }

    /// The kind of a sheet with this name and these keys. A wrong one is for the loader to report.
    fn kind<'e>(&self, sheet: &str, fields: impl IntoIterator<Item = &'e Entry>) -> usize {
        let given = fields.into_iter().find(|entry| key(&entry.name) == "kind");
        let wanted = key(given.and_then(|entry| entry.node.words()).unwrap_or(sheet));
        let mut kinds = self.schema.program.kinds.iter().enumerate().skip(CHARACTER);
        let kind =
            kinds.find(|(_, kind)| (given.is_some() || kind.single) && key(&kind.name) == wanted);
        kind.map_or(CHARACTER, |(number, _)| number)
    }

    /// A sheet's `own` keys over those that it has `inherited`, skill by skill.
    fn merged(&self, kind: usize, own: Vec<Entry>, inherited: Vec<Entry>) -> Vec<Entry> {
        let skills = self.schema.field(kind, "skills").map(|(_, field)| field.role);
        let is_listed = |entry: &Entry| {
            self.schema.field(kind, &entry.name).is_some_and(|it| it.1.role == Role::Skill)
        };
        // A listed skill can be given by itself or under `skills`, and a cell can hold several.
        let plainly = |entry: Entry| {
            let table = cells::entries(&entry.node, skills.is_none());
            match (table.filter(|_| key(&entry.name) == "skills").map(Vec::from), skills) {
                (Some(table), None) if table.iter().all(is_listed) => table,
                (Some(table), Some(Role::MadeUpSkills)) => {
                    vec![Entry { node: Data::Table(table).at(entry.node.at), ..entry }]
                }
                _ => vec![entry],
            }
        };
        let [own, inherited] =
            [own, inherited].map(|all| all.into_iter().flat_map(plainly).collect());
        overlaid(own, inherited)
    }

    /// Counts keys that are repeated this many times against the limit.
    fn repeat(&mut self, keys: &mut [Entry], times: usize, at: Span) -> Result<(), Diagnostic> {
        let mut size = keys.len();
        keys.iter_mut().for_each(|entry| entry.node.visit_spans(&mut |_| size += 1));
        self.left = self.left.checked_sub(size.saturating_mul(times)).ok_or_else(|| {
            let message = format!(
                "`like` and `count` can't repeat more than {MOST_REPEATED} keys and values"
            );
            Diagnostic::new(Kind::Limit, message).at(at, "this is too many")
        })?;
        Ok(())
    }
}

/// The keys of both, with `own`'s values where they share one. Tables are overlaid in their turn.
fn overlaid(mut own: Vec<Entry>, inherited: Vec<Entry>) -> Vec<Entry> {
    let places: FxHashMap<_, _> =
        own.iter().enumerate().map(|(n, it)| (key(&it.name), n)).collect();
    let mut all = Vec::new();
    for entry in inherited {
        let Some(&place) = places.get(&key(&entry.name)) else {
            all.push(entry);
            continue;
        };
        if let (Data::Table(over), Data::Table(under)) =
            (&mut own[place].node.data, entry.node.data)
        {
            *over = overlaid(std::mem::take(over), under);
        }
    }
    all.extend(own);
    all
}

/// What a `count` is.
fn number(count: &Node) -> Result<i64, Diagnostic> {
    let number = match &count.data {
        Data::Int(number) => Some(*number),
        Data::Cell(words) => printed::number(words),
        _ => None,
    };
    let number = number.filter(|&number| number != i64::MIN).ok_or_else(|| {
        Diagnostic::check("`count` must be a whole number")
            .at(count.at, "this is something else")
            .help("for a number that is rolled, write `copies(NAME, d4)` in a query")
    })?;
    within("count", Bounds { low: 1, high: i64::MAX }, number, count.at)
}
