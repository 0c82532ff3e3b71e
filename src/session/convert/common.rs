//! What two rulesets both have from a third: an interface, or a setting that stacks on either.

use std::collections::BTreeSet;

use crate::core::diagnostic::FileId;
use crate::core::ir::{Field, Role, SheetKind};
use crate::lang::compile::{Layer, key};
use crate::lang::syntax::ast::{Declaration, DeclarationKind};
use crate::session::Ruleset;
use crate::session::cast::{Data, Entry, Node, Schema};
use crate::session::sheets::Sheet;

/// The declarations of the source's layers that the target has too.
#[derive(Default)]
pub struct Common {
    /// Whether the game at the foot of the source's stack is among them.
    pub has_game: bool,
    files: BTreeSet<FileId>,
    /// The fields that an interface names and the target stores, each after its kind of sheet.
    /// Either game may have declared its own.
    promised: BTreeSet<(String, String)>,
    /// The kinds of sheet and of trait, and the phrases that levels grant.
    sheets: BTreeSet<String>,
    traits: BTreeSet<String>,
    granted: BTreeSet<String>,
}

impl Common {
    pub fn of(source: &Ruleset, target: &Ruleset) -> Self {
        let layers = &source.compiled().layers;
        let is_shared = |layer: &&Layer| target.includes(&layer.name);
        let game = layers.iter().find(|layer| !layer.is_interface());
        let mut common = Self { has_game: game.filter(is_shared).is_some(), ..Self::default() };
        for declaration in layers.iter().filter(is_shared).flat_map(Layer::declarations) {
            common.files.insert(declaration.span.file);
            match &declaration.kind {
                DeclarationKind::Sheet { name, .. } => drop(common.sheets.insert(key(&name.text))),
                DeclarationKind::Trait(kind) => drop(common.traits.insert(key(&kind.name.text))),
                _ => {}
            }
            let levels = declaration.characteristics().flat_map(|it| &it.levels);
            let traits = levels.flat_map(|level| &level.traits);
            common.granted.extend(traits.map(|granted| granted.name.text.clone()));
        }
        let written =
            source.compiled().written.iter().filter(|it| it.is_interface()).filter(is_shared);
        for declaration in written.flat_map(Layer::declarations) {
            common.promise("character", declaration, target);
        }
        common
    }

    /// Notes the fields that an interface's declaration gives to a kind of sheet.
    fn promise(&mut self, kind: &str, declaration: &Declaration, target: &Ruleset) {
        match &declaration.kind {
            DeclarationKind::Sheet { name, members, .. } => {
                members.iter().for_each(|member| self.promise(&name.text, member, target));
            }
            DeclarationKind::Field(field) => {
                let kinds = target.program().kinds.iter().filter(|it| *it.name == *kind);
                let stored = kinds.flat_map(|it| &it.fields).map(|it| it.name.to_string());
                let named = stored.filter(|stored| field.names.iter().any(|it| it.text == *stored));
                self.promised.extend(named.map(|name| (kind.to_owned(), name)));
            }
            _ => {}
        }
    }

    pub fn has_kind(&self, kind: &SheetKind) -> bool {
        self.sheets.contains(&key(&kind.name))
    }

    /// The traits of a character are left to its conversion.
    pub fn has_field(&self, kind: &SheetKind, field: &Field) -> bool {
        match field.role {
            Role::Traits => &*kind.name != "character" && self.has_kind(kind),
            _ => {
                self.files.contains(&field.span.file)
                    || self.promised.contains(&(kind.name.to_string(), field.name.to_string()))
            }
        }
    }

    /// The keys of a written sheet that the target has too, and any other traits of its kinds.
    pub fn part_of(&self, schema: &Schema<'_>, kind: usize, sheet: Node) -> (Node, Vec<Node>) {
        let (declared, mut traits) = (&schema.program.kinds[kind], Vec::new());
        let has = |key: &Entry| {
            schema.field(kind, &key.name).is_some_and(|(_, field)| self.has_field(declared, field))
        };
        let has_trait = |own: &Node| {
            own.get("kind").and_then(Node::words).is_some_and(|it| self.traits.contains(&key(it)))
        };
        let Data::Table(mut keys) = sheet.data else { return (sheet, traits) };
        keys.retain_mut(|key| {
            let is_common = has(key);
            match (&*key.name, &mut key.node.data) {
                ("kind", _) => return self.has_kind(declared),
                ("traits", Data::List(own)) if !is_common => {
                    traits.extend(own.drain(..).filter(has_trait));
                }
                ("skills", Data::Table(listed)) if schema.field(kind, "skills").is_none() => {
                    listed.retain(has);
                    return true;
                }
                _ => {}
            }
            is_common
        });
        (Data::Table(keys).at(sheet.at), traits)
    }

    /// The phrases of a sheet's traits that the target's levels will grant again.
    pub fn granted_to(&self, sheet: Option<Sheet<'_>>) -> Vec<String> {
        let phrases = sheet.iter().flat_map(Sheet::traits);
        phrases.filter(|phrase| self.granted.contains(*phrase)).map(String::from).collect()
    }
}
