//! Carrying a cast from one ruleset to another.
//!
//! Each sheet becomes a list of keys: those of its own that the two rulesets have in common, and
//! then those that the target's conversions give. The target reads these as it would a cast, but
//! sets aside what it has no room for, and what it has read is written out.

mod common;

use std::path::Path;

use rustc_hash::FxHashMap;

use self::common::Common;
use super::{Error, Files, Location, Ruleset, Session};
use crate::core::diagnostic::{Diagnostic, Sources, Span};
use crate::core::dice::{Faces, Fault, Generator, Source};
use crate::core::ir::{Role, Tell, Type, Word};
use crate::engine::machine::{self, Host, World};
use crate::lang::compile::{Conversion, Layer, key};
use crate::lang::syntax::ast::{self, DeclarationKind};
use crate::session::cast::{self, Cast, Contents, Data, Entry, Misfit, Mode, Node, Schema, Writer};

/// A cast rewritten for another ruleset.
#[derive(Debug, Clone)]
pub struct Converted {
    /// The new sheets.
    pub cast: Cast,
    /// One sentence for each thing that has no counterpart.
    pub left_behind: Vec<String>,
    /// The same sheets before they became text, which can't always tell `none` from `false`.
    sheets: Vec<Entry>,
}

impl Converted {
    /// A row of keys, and a row for each sheet, which read as the same cast.
    pub(crate) fn to_rows(&self) -> (Vec<String>, Vec<Vec<String>>) {
        cast::write_rows(&self.sheets)
    }
}

/// The conversions that these layers declare, each with its place.
fn declared(layers: &[Layer]) -> impl Iterator<Item = (&ast::Conversion, Span)> {
    layers.iter().flat_map(Layer::declarations).filter_map(|declaration| match &declaration.kind {
        DeclarationKind::Conversion(conversion) => Some((conversion, declaration.span)),
        _ => None,
    })
}

/// Problems with the conversion at `place` in `target`. They may point into either ruleset.
fn mistake(
    mut problems: Vec<Diagnostic>,
    place: Span,
    source: &Sources,
    target: &Ruleset,
) -> Error {
    let mut sources = source.clone();
    if let Some(file) = target.sources().get(place.file) {
        let id = sources.add(file.name.clone(), file.text.clone());
        let labels = problems.iter_mut().flat_map(|problem| &mut problem.labels);
        labels.filter(|(span, _)| place.holds(*span)).for_each(|(span, _)| span.file = id);
    }
    Error::new(problems, &sources)
}

impl Ruleset {
    /// Checks its own conversions, each against the ruleset that it converts from.
    pub fn check_conversions(&self, files: &dyn Files) -> Result<(), Error> {
        let layers = &self.compiled().layers;
        for (conversion, place) in declared(&layers[layers.len().saturating_sub(1)..]) {
            let ast::Parent { name, quoted } = &conversion.from;
            let location = if *quoted {
                self.folder().map(|folder| folder.join(&name.text))
            } else {
                Location::bundled(&name.text)
            };
            // A bare name may be that of any ruleset, and only bundled ones can be found by it.
            let Some(location) = location else { continue };
            let source = Ruleset::at(files, &[location])?;
            let compiled = source.compiled().conversion(conversion);
            compiled.map_err(|why| mistake(why, place, source.sources(), self))?;
        }
        Ok(())
    }

    /// Whether `from` names this ruleset, or one that it extends.
    fn answers_to(&self, from: &ast::Parent) -> bool {
        let stem = |path: &Path| path.file_stem().map(|stem| key(&stem.to_string_lossy()));
        let name = stem(Path::new(&from.name.text));
        self.compiled().layers.iter().any(|layer| name == Some(key(&layer.name)))
            || from.quoted && self.location().is_some_and(|location| stem(&location.path) == name)
    }

    /// Whether it is built on the same ruleset as `other`, and adds no conversion from that.
    pub(super) fn reads_casts_of(&self, other: &Ruleset) -> bool {
        let is_new = |layer: &&Layer| !other.includes(&layer.name);
        let added = self.compiled().layers.iter().filter(is_new).map(std::slice::from_ref);
        self.shares_sheets_with(other)
            && !added.flat_map(declared).any(|(own, _)| other.answers_to(&own.from))
    }

    /// Whether the two are built on one ruleset. An interface doesn't count.
    fn shares_sheets_with(&self, other: &Ruleset) -> bool {
        self.compiled().layers.iter().any(|it| !it.is_interface() && other.includes(&it.name))
    }
}

impl Session {
    /// The sheets as a cast for `target`, by the conversions that `target` declares. A ruleset
    /// that shares this one's sheets needs none.
    pub fn convert(&self, target: &Ruleset) -> Result<Converted, Error> {
        let (schema, mut world) = (Schema::new(self.ruleset.compiled()), self.world.clone());
        let mut conversions = Vec::new();
        for (conversion, place) in declared(&target.compiled().layers)
            .filter(|(own, _)| self.ruleset.answers_to(&own.from))
        {
            let compiled = schema.compiled.conversion(conversion);
            conversions
                .push((compiled.map_err(|why| mistake(why, place, &self.sources, target))?, place));
        }
        let (from, to) = (self.ruleset.name(), target.name());
        let related = self.ruleset.shares_sheets_with(target);
        let common = Common::of(&self.ruleset, target);
        let copies = common.has_game || conversions.is_empty();

        let (mut contents, mut left_behind) =
            (Contents { mode: Mode::Converted, ..Contents::default() }, Vec::new());
        for written in Writer::new(&schema, &mut world, Mode::Cast).sheets(&self.given) {
            let Some(&(sheet, kind)) = self.names.sheets.get(&key(&written.name)) else { continue };
            let own: Vec<_> =
                conversions.iter().filter(|(conversion, _)| conversion.kind == kind).collect();
            let mut keys = Keys::default();
            let mut traits = Vec::new();
            if copies {
                keys.give(Vec::new(), written.node, false);
            } else if own.is_empty() && !common.has_kind(&schema.program.kinds[kind as usize]) {
                let kind = &schema.program.kinds[kind as usize].name;
                let name = written.name;
                left_behind.push(format!("{name}: `{to}` has no conversion for the kind `{kind}`"));
                continue;
            } else {
                let unread = unread(&schema, &mut world, sheet.into(), &own, &common);
                let carried;
                (carried, traits) = common.part_of(&schema, kind as usize, written.node);
                keys.give(Vec::new(), carried, false);
                left_behind.extend(
                    unread.map(|fields| format!("{}: no counterpart for {fields}", written.name)),
                );
            }
            for (conversion, place) in own {
                let given = keys.add_gifts(&schema, &mut world, conversion, sheet.into());
                given.map_err(|why| mistake(vec![why], *place, &self.sources, target))?;
            }
            if !copies {
                keys.restore_traits(traits, &common.granted_to(self.sheet(&written.name)));
            }
            contents.sheets.push(Entry::new(written.name, keys.into_table()));
        }

        let schema = Schema::new(target.compiled());
        let mut loaded = cast::load(&schema, &contents, &[], None);
        let error = Error::check(loaded.problems, target.sources()).err();
        if copies && !related && (error.is_some() || !loaded.misfits.is_empty()) {
            let problem = Diagnostic::check(format!("`{to}` has no conversion from `{from}`"));
            let help = format!(
                "declare `conversion from {from} {{ … }}` in `{to}`, or in a setting over it"
            );
            return Err(problem.help(help).into());
        }
        if let Some(error) = error {
            let problem = Diagnostic::check(format!("The converted cast doesn't fit `{to}`"));
            return Err(problem.help(error.message()).into());
        }
        left_behind.extend(loaded.misfits.iter().map(|Misfit { sheet, why, .. }| {
            let (first, rest) = why.message.split_at(why.message.ceil_char_boundary(1));
            format!("{sheet}: under `{to}`, {}{rest}", first.to_lowercase())
        }));
        let sheets =
            Writer::new(&schema, &mut loaded.world, Mode::Cast).sheets(&loaded.draft.given);
        let cast = Cast::toml(format!("the cast, converted to {to}"), cast::write_toml(&sheets));
        Ok(Converted { cast, left_behind, sheets })
    }
}

/// The fields of a sheet that are not at their defaults, and that nothing carries over.
fn unread(
    schema: &Schema<'_>,
    world: &mut World,
    sheet: Word,
    conversions: &[&(Conversion, Span)],
    common: &Common,
) -> Option<String> {
    let fields = (0..).zip(&schema.kind_of(world, sheet).fields);
    let mut names = Vec::new();
    for (slot, field) in fields
        .filter(|(_, field)| !matches!(field.role, Role::Identity | Role::State | Role::Timer))
    {
        let read = common.has_field(schema.kind_of(world, sheet), field)
            || conversions.iter().any(|(conversion, _)| conversion.reads.contains(&slot));
        let word = world.get(sheet, slot);
        if !read && !Writer::new(schema, world, Mode::Cast).is_default(sheet, field, word) {
            names.push(format!("`{}`", field.name));
        }
    }
    (!names.is_empty()).then(|| names.join(", "))
}

/// The keys of one new sheet. A key that is given again takes the later value.
#[derive(Default)]
struct Keys {
    leaves: Vec<(Vec<String>, Node)>,
    places: FxHashMap<Vec<String>, usize>,
}

impl Keys {
    fn give(&mut self, path: Vec<String>, node: Node, adds: bool) {
        let place = match node.data {
            Data::Table(entries) if !adds => {
                return entries.into_iter().for_each(|entry| {
                    self.give([&*path, &[entry.name]].concat(), entry.node, false)
                });
            }
            _ => *self
                .places
                .entry(path.iter().map(|part| key(part)).collect())
                .or_insert(self.leaves.len()),
        };
        if place == self.leaves.len() {
            self.leaves.push((path, Data::Broken.at(node.at)));
        }
        match (&mut self.leaves[place].1.data, node.data) {
            (old, new) if !adds => *old = new,
            (Data::Int(total), Data::Int(more)) => *total = total.saturating_add(more),
            (Data::List(items), Data::List(more)) => items.extend(more),
            (Data::List(items), item) => items.push(item.at(node.at)),
            (old, new @ (Data::Int(_) | Data::List(_))) => *old = new,
            (old, item) => *old = Data::List(vec![item.at(node.at)]),
        }
    }

    fn add_gifts(
        &mut self,
        schema: &Schema<'_>,
        world: &mut World,
        conversion: &Conversion,
        sheet: Word,
    ) -> Result<(), Diagnostic> {
        let mut host = Gifts { generator: Generator::new(0, 0), gifts: Vec::new() };
        machine::run(schema.program, world, &conversion.function, &mut vec![sheet], &mut host)?;
        for Gift { path, adds, word, ty } in host.gifts {
            self.give(path, Writer::new(schema, world, Mode::Cast).value(word, &ty), adds);
        }
        Ok(())
    }

    /// Puts traits whose kinds both rulesets have in place of their bare phrases, which is all that
    /// a conversion can make of them. The phrases of those that are `granted` again go.
    fn restore_traits(&mut self, traits: Vec<Node>, granted: &[String]) {
        let path = vec!["traits".to_owned()];
        if let Some(&place) = self.places.get(&path)
            && let Data::List(given) = &mut self.leaves[place].1.data
        {
            let phrases = traits.iter().filter_map(|own| own.get("name")?.words());
            for phrase in phrases.chain(granted.iter().map(String::as_str)) {
                if let Some(bare) = given.iter().position(|own| own.words() == Some(phrase)) {
                    given.remove(bare);
                }
            }
        }
        traits.into_iter().for_each(|own| self.give(path.clone(), own, true));
    }

    fn into_table(self) -> Node {
        let (paths, nodes): (Vec<_>, Vec<_>) = self.leaves.into_iter().unzip();
        let leaves = paths.iter().zip(nodes).map(|(path, node)| (&**path, node.at, node));
        Data::Table(cast::nest(leaves.collect())).at(Span::default())
    }
}

/// Listens to a conversion.
struct Gifts {
    generator: Generator,
    gifts: Vec<Gift>,
}

struct Gift {
    path: Vec<String>,
    /// Whether it was written with `+=`.
    adds: bool,
    word: Word,
    ty: Type,
}

impl Source for Gifts {
    fn face(&mut self, faces: &Faces) -> Result<i64, Fault> {
        self.generator.face(faces)
    }
}

impl Host for Gifts {
    fn pick(&mut self, count: usize) -> usize {
        self.generator.pick(count)
    }

    fn tell(&mut self, what: &Tell, args: &[Word], world: &World) {
        if let (Tell::Give { path: types, value }, Some(&word)) = (what, args.last()) {
            let parts = types.iter().zip(args).filter(|(ty, _)| **ty != Type::Unit);
            let path = parts.map(|(ty, &part)| world.value(part, ty).to_string()).collect();
            let adds = types.last() == Some(&Type::Unit);
            self.gifts.push(Gift { path, adds, word, ty: value.clone() });
        }
    }
}
