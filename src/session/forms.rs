//! What a form needs to know: an action's parameters, a sheet's fields, and what values mean.

use std::collections::BTreeMap;

use super::cast::{Mode, Schema, Writer};
use super::{Ruleset, Session};
use crate::core::ir::{Bounds, Type, Value, key};
use crate::lang::syntax::ast::{DeclarationKind, Keys, Parameter};

/// A rule, a table or a hook that is meant for players.
#[derive(Debug)]
pub struct Callable {
    pub name: String,
    pub doc: String,
    pub parameters: Vec<Blank>,
    /// Whether it may leave anything to chance.
    pub rolls: bool,
}

/// A place for a value: a parameter or a field.
#[derive(Debug)]
pub struct Blank {
    pub name: String,
    pub doc: String,
    pub ty: Type,
    pub bounds: Bounds,
    /// A parameter's default, as it is written.
    pub default: Option<String>,
}

impl Ruleset {
    /// The players' actions, in the order declared.
    pub(crate) fn callables(&self) -> Vec<Callable> {
        let mut all = Vec::new();
        for declared in self.compiled().declarations().into_iter().filter(|it| it.is_action) {
            let written: &[Parameter] = match &declared.ast.kind {
                DeclarationKind::Rule(rule) => &rule.parameters,
                DeclarationKind::Hook(hook) => &hook.parameters,
                DeclarationKind::Table(table) if let Keys::Named(keys) = &table.keys => keys,
                DeclarationKind::Table(_) => &[],
                _ => continue,
            };
            let blank = |(name, ty, bounds): (&str, &Type, Bounds)| {
                let own = written.iter().find(|it| it.name.text == name);
                let default = own.and_then(|it| it.default.as_ref());
                Blank {
                    name: name.into(),
                    doc: own.map(|it| it.doc.clone()).unwrap_or_default(),
                    ty: ty.clone(),
                    bounds,
                    default: default.map(|it| self.sources().snippet(it.span).into()),
                }
            };
            let mut parameters =
                Vec::from_iter(self.compiled().parameters(declared.name).map(blank));
            // A random table rolls its own key.
            parameters.retain(|it| !written.is_empty() || it.name == "self");
            let (name, doc) = (declared.name.into(), declared.doc.into());
            let rolls = self.compiled().rolls(declared.name);
            all.push(Callable { name, doc, parameters, rolls });
        }
        all
    }

    /// What the rules say of each value of an enum, and of each card and its effects.
    pub(crate) fn meanings(&self) -> BTreeMap<String, String> {
        let mut all = BTreeMap::new();
        for declared in self.compiled().declarations() {
            match &declared.ast.kind {
                DeclarationKind::Enum(_, values) => {
                    for value in values.iter().filter(|it| !it.doc.is_empty()) {
                        all.insert(value.name.text.clone(), value.doc.clone());
                    }
                }
                DeclarationKind::Deck(deck) => {
                    for card in &deck.cards {
                        let mut words = card.doc.clone();
                        for (effect, _) in card.effects.iter().filter(|it| !it.0.doc.is_empty()) {
                            let name = super::describe::title(&effect.name.text);
                            words += &format!(" {name}: {}", effect.doc);
                        }
                        all.insert(card.name.text.clone(), words.trim().into());
                    }
                }
                _ => {}
            }
        }
        all
    }

    /// The clocks, in the order declared.
    pub(crate) fn clock_names(&self) -> Vec<String> {
        match self.compiled().named_type("Clock") {
            Some(Type::Enum(def)) => def.values.iter().map(ToString::to_string).collect(),
            _ => Vec::new(),
        }
    }
}

impl Session {
    /// Each field of a sheet, with what it stores as a saved game writes that: item by item, if it
    /// is a list.
    pub(crate) fn blanks_of(&self, sheet: &str) -> Vec<(Blank, Vec<String>)> {
        let Some(&(sheet, kind)) = self.names.sheets.get(&key(sheet)) else { return Vec::new() };
        let (schema, mut world) = (Schema::new(self.ruleset.compiled()), self.world.clone());
        let mut writer = Writer::new(&schema, &mut world, Mode::Saved);
        let mut all = Vec::new();
        for (slot, field) in (0..).zip(&self.ruleset.program().kinds[kind as usize].fields) {
            let word = self.world.get(sheet.into(), slot);
            let (words, item) = match &field.ty {
                Type::List(item) => (self.world.heap.items(word), &**item),
                ty => (std::slice::from_ref(&word), ty),
            };
            let blank = Blank {
                name: field.name.to_string(),
                doc: field.doc.to_string(),
                ty: field.ty.clone(),
                bounds: field.bounds,
                default: None,
            };
            all.push((blank, words.iter().map(|&it| writer.value(it, item).to_string()).collect()));
        }
        all
    }

    /// The value that a `let` has given this name.
    pub(crate) fn variable(&self, name: &str) -> Option<Value> {
        let (_, ty, word) = self.lets.iter().find(|(own, ..)| **own == *name)?;
        Some(self.world.value(*word, ty))
    }
}
