//! Reading a document's sheets into a world.

use rustc_hash::FxHashSet;

use super::compound::missing;
use super::document::{Data, Entry, Node, Seen};
use super::inherited::{Outdated, blame_default};
use super::initialise::Draft;
use super::reader::{Expected, MAX_PROBLEMS, Reader};
use super::roster::add_sheets;
use super::schema::{Mode, Schema, is_required, may_be_given};
use super::target::Target;
use crate::core::diagnostic::{Diagnostic, Kind, Span};
use crate::core::ir::{Field, GLOBALS, Heap, Role, Type, Word};
use crate::engine::machine::World;
use crate::lang::compile::{CastNames, key};

/// Everything that a world is made from.
#[derive(Debug, Clone, Default)]
pub struct Contents {
    /// The slots that belong to no sheet: options, policies and decks.
    pub shared: Vec<Entry>,
    pub sheets: Vec<Entry>,
    /// What went wrong while it was parsed.
    pub problems: Vec<Diagnostic>,
    pub mode: Mode,
    /// How many of the last sheets are joining a saved game, and so are read as a cast's.
    pub newcomers: usize,
    /// For a parent's sample cast, what a setting has changed.
    pub outdated: Outdated,
}

/// A part of a saved game, or of a converted cast, that the rules have no room for.
#[derive(Debug, Clone)]
pub struct Misfit {
    /// The name of its sheet.
    pub sheet: String,
    /// The place of the least that has to go: an item, a key's value, or the whole sheet.
    pub at: Span,
    pub why: Diagnostic,
}

#[derive(Debug)]
pub struct Loaded {
    /// It may be played only if there are no errors.
    pub world: World,
    pub names: CastNames,
    /// Errors and warnings.
    pub problems: Vec<Diagnostic>,
    pub misfits: Vec<Misfit>,
    pub draft: Draft,
}

/// Makes a world. `edits` stand in for what `contents` give, before defaults are worked out.
/// Their words name things in `heap`, which is that of an earlier load of the same contents.
pub fn load(
    schema: &Schema<'_>,
    contents: &Contents,
    edits: &[(&Target, Word)],
    heap: Option<Heap>,
) -> Loaded {
    let (mode, mut world) = (contents.mode, World::new(schema.program));
    world.heap = heap.unwrap_or(world.heap);
    let (mut names, entries, rejected) = add_sheets(schema, &mut world, &contents.sheets);
    let mut reader = Reader { is_stored: true, ..Reader::new(schema, &mut world, &names, mode) };
    reader.problems.clone_from(&contents.problems);
    let (draft, misfits, name) = Default::default();
    let mut loader =
        Loader { reader, draft, misfits, name, sound: true, outdated: &contents.outdated };
    let newcomers: FxHashSet<_> =
        contents.sheets.iter().rev().take(contents.newcomers).map(|sheet| Some(sheet.at)).collect();
    let mode_at = |at| if newcomers.contains(&at) { Mode::Cast } else { mode };
    for (sheet, why) in rejected {
        (loader.reader.mode, loader.name) = (mode_at(Some(sheet.at)), sheet.name.clone());
        loader.attempt(sheet.node.at, |loader| loader.reader.fail::<()>(why));
    }

    // Options come first, since the defaults of a trait's fields may read them.
    loader.sheet(GLOBALS.into(), mode, None, &contents.shared);
    let early = loader.draft.set_defaults(schema, loader.reader.world, edits);
    for (sheet, entry) in (0..).zip(entries).skip(1) {
        let (at, keys) = (entry.map(|it| it.at), entry.and_then(|it| it.node.entries()));
        loader.sheet(sheet, mode_at(at), at, keys.unwrap_or_default());
    }
    let Loader {
        reader: Reader { mut problems, skills_named, .. }, mut draft, misfits, sound, ..
    } = loader;

    names.skills = made_up_skills(schema, &world);
    let is_stray = |skill| mode == Mode::Cast && sound && !names.skills.contains(skill);
    for (skill, at) in skills_named.iter().filter(|it| is_stray(&it.0)).take(MAX_PROBLEMS) {
        let problem = Diagnostic::check(format!("No one in the cast has the skill `{skill}`"));
        problems.push(problem.at(*at, "").suggest(skill, &names.skills));
    }
    if sound && problems.iter().all(|problem| problem.kind == Kind::Warning) {
        let defaults = early.and_then(|()| draft.set_defaults(schema, &mut world, edits));
        draft.slots.clone_from(&world.slots);
        let finish = |()| draft.finish(schema, &mut world, |at| mode_at(at) == Mode::Cast);
        problems.extend(defaults.and_then(finish).err());
    }
    for problem in &mut problems {
        contents.outdated.blame(problem);
        blame_default(problem, &schema.compiled.amendments);
    }
    // A column's key is one place for all the rows under it.
    let mut seen = FxHashSet::default();
    problems.retain(|problem| {
        seen.insert((problem.message.clone(), problem.labels.first().map(|label| label.0)))
    });
    problems.sort_by_key(|problem| problem.labels.first().map(|label| label.0));
    abridge(&mut problems);
    Loaded { world, names, problems, misfits, draft }
}

/// The slots that a cast's `keys` give to a sheet that is in play, each with its value.
pub fn read_keys(
    reader: Reader<'_>,
    sheet: Word,
    keys: &[Entry],
) -> Result<Vec<(u32, Word)>, Vec<Diagnostic>> {
    let (kind, name) = (reader.world.kind(sheet), reader.world.name(sheet).to_owned());
    let slots = vec![None; reader.schema.program.kinds[kind].fields.len()];
    let mut partial = Partial { kind, seen: Seen::default(), slots };
    let (draft, misfits, outdated) = Default::default();
    let mut loader = Loader { reader, draft, misfits, name, sound: true, outdated: &outdated };
    for entry in keys {
        loader.attempt(entry.node.at, |loader| loader.key(&mut partial, entry));
    }
    let given = (0..).zip(partial.slots).filter_map(|(slot, word)| Some((slot, word??)));
    if loader.sound { Ok(given.collect()) } else { Err(loader.reader.problems) }
}

/// Keeps the first few problems, errors before warnings, and says how many more there are.
fn abridge(problems: &mut Vec<Diagnostic>) {
    if problems.len() > MAX_PROBLEMS {
        problems.sort_by_key(|problem| problem.kind == Kind::Warning);
        let message = format!("The cast has {} more problems", problems.len() - MAX_PROBLEMS);
        problems[MAX_PROBLEMS] = Diagnostic::new(problems[MAX_PROBLEMS].kind, message);
        problems.truncate(MAX_PROBLEMS + 1);
    }
}

fn made_up_skills(schema: &Schema<'_>, world: &World) -> std::collections::BTreeSet<String> {
    let lists = (1..world.sheets()).filter_map(|sheet| {
        let (slot, field) = schema.field(world.kind(sheet), "skills")?;
        (field.role == Role::MadeUpSkills).then(|| world.get(sheet, slot))
    });
    let trainings = lists.flat_map(|list| world.heap.items(list));
    let skills = trainings.filter_map(|&training| world.heap.items(training).first());
    skills.map(|&skill| world.heap.text(skill).to_owned()).collect()
}

struct Loader<'a> {
    reader: Reader<'a>,
    draft: Draft,
    misfits: Vec<Misfit>,
    /// The name of the sheet that is being read.
    name: String,
    /// Whether everything so far has been read, or set aside.
    sound: bool,
    outdated: &'a Outdated,
}

/// What has been read of one sheet.
struct Partial {
    kind: usize,
    seen: Seen,
    /// For each slot that was named, its value, unless that was wrong.
    slots: Vec<Option<Option<Word>>>,
}

impl Loader<'_> {
    /// Runs `read`. If that fails, the part `at` this place is an error in a cast, and otherwise a
    /// misfit.
    fn attempt<T>(&mut self, at: Span, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let earlier = self.reader.problems.len();
        let read = read(self);
        if read.is_none() && self.reader.mode != Mode::Cast {
            let why = self.reader.problems.drain(earlier..).next();
            self.misfits.extend(why.map(|why| Misfit { sheet: self.name.clone(), at, why }));
        } else if read.is_none() {
            match self.reader.problems.get(earlier) {
                Some(first) if self.outdated.excuses(first) => {
                    self.reader.problems.truncate(earlier)
                }
                _ => self.sound = false,
            }
        }
        read
    }

    /// Writes what `keys` give into a sheet, and adds it to the draft.
    fn sheet(&mut self, sheet: Word, mode: Mode, at: Option<Span>, keys: &[Entry]) {
        (self.reader.mode, self.name) = (mode, self.reader.world.name(sheet).to_owned());
        let kind = self.reader.world.kind(sheet);
        let fields = &self.reader.schema.program.kinds[kind].fields;
        let mut partial = Partial { kind, seen: Seen::default(), slots: vec![None; fields.len()] };

        for entry in keys {
            self.attempt(entry.node.at, |loader| loader.key(&mut partial, entry));
        }
        for ((slot, field), read) in (0..).zip(fields).zip(partial.slots) {
            match read.flatten() {
                Some(word) => self.reader.world.set(sheet, slot, word),
                None if is_required(field)
                    && (mode != Mode::Cast || read.is_none() || self.sound) =>
                {
                    let problem = missing(&self.name, &field.name, at.unwrap_or(field.span));
                    self.reader.problems.push(self.outdated.blame_missing(problem, field.span));
                }
                None => {}
            }
            self.draft.given.push(read.flatten().is_some());
        }
        self.draft.places.push(at);
    }

    fn key(&mut self, partial: &mut Partial, entry: &Entry) -> Option<()> {
        self.reader.report(partial.seen.add(entry))?;
        let Some((slot, field)) = self.reader.schema.field(partial.kind, &entry.name) else {
            return self.other_key(partial, entry);
        };
        if !may_be_given(field.role) && self.reader.mode != Mode::Saved {
            let problem = Diagnostic::check(format!("Only the rules can write `{}`", field.name));
            return self.reader.fail(problem.at(entry.at, "so a cast can't give it"));
        }
        partial.slots[slot as usize].insert(self.field(field, &entry.node)).map(drop)
    }

    /// A key that is no field's name.
    fn other_key(&mut self, partial: &mut Partial, entry: &Entry) -> Option<()> {
        let schema = self.reader.schema;
        let fields = schema.program.kinds[partial.kind].fields.iter();
        let skills = fields.filter(|field| field.role == Role::Skill).map(|field| &*field.name);
        let problem = match &*key(&entry.name) {
            "kind" => return Some(()),
            "name" if entry.node.words().map(key) == Some(key(&self.name)) => return Some(()),
            "name" => Diagnostic::check(format!("This sheet is already called `{}`", self.name))
                .at(entry.at, "")
                .help("put the name in the sheet's heading: [\"Two Words\"]"),
            "skills" if skills.clone().next().is_some() => {
                for skill in &*self.reader.skills(&entry.node, true)? {
                    let known = schema.field(partial.kind, &skill.name);
                    self.attempt(skill.node.at, |loader| {
                        match known.map(|(_, field)| field.role) {
                            Some(Role::Skill) => loader.key(partial, skill),
                            _ => loader.reader.fail(unknown_skill(skill, skills.clone().collect())),
                        }
                    });
                }
                return Some(());
            }
            _ => {
                let mut problem = schema.no_field(partial.kind, &entry.name, entry.at);
                if matches!(entry.node.data, Data::Cell(_)) {
                    let help = "for a column of notes, start its key with `#`";
                    problem.help.get_or_insert(help.into());
                }
                problem
            }
        };
        self.reader.fail(problem)
    }

    /// The items of a list are read one by one, so that a saved game keeps those that fit.
    fn field(&mut self, field: &Field, node: &Node) -> Option<Word> {
        let expected = Expected { name: &field.name, ty: &field.ty, bounds: field.bounds };
        let Type::List(ty) = &field.ty else { return self.reader.value(node, expected) };
        let words: Vec<_> = match (field.role, &**ty) {
            (Role::MadeUpSkills, Type::Record(def)) => {
                let (skills, mut seen) = (self.reader.skills(node, false)?, Seen::default());
                let read = |skill: &Entry| {
                    self.attempt(skill.node.at, |loader| {
                        loader.reader.report(seen.add(skill))?;
                        loader.reader.training(skill, def)
                    })
                };
                skills.iter().filter_map(read).collect()
            }
            _ => {
                let (items, each) =
                    (self.reader.items(node, ty, &field.name)?, Expected { ty, ..expected });
                let read = |item: &Node| self.attempt(item.at, |it| it.reader.value(item, each));
                items.iter().filter_map(read).collect()
            }
        };
        Some(self.reader.world.heap.pack(&words))
    }
}

fn unknown_skill(skill: &Entry, known: Vec<&str>) -> Diagnostic {
    Diagnostic::check(format!("There is no skill called `{}`", skill.name))
        .at(skill.at, "unknown skill")
        .help(format!("the skills are {}", known.join(", ")))
        .suggest(&key(&skill.name), known)
}
