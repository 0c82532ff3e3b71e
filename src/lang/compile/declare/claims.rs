//! Who has each name: clashes and overrides.

use ast::{Keyword, Naming};

use super::Declarer;
use crate::lang::compile::definitions::{Site, Work};
use crate::lang::compile::prelude::*;

/// Names clash only within one of these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    Callable,
    Type,
    Value,
    Event,
    Policy,
    TraitKind,
    Member(u32),
}

pub struct Claim {
    keyword: Keyword,
    /// The declaration in force: its layer, its name's place and its item.
    layer: usize,
    span: Span,
    item: Option<ItemId>,
    /// The overrides that no descendant has overridden in turn.
    heads: Vec<(usize, Span)>,
}

impl<'a> Declarer<'a> {
    /// Takes a name, or overrides what has it. False if that is an error.
    pub(super) fn claim(
        &mut self,
        space: Space,
        site: Site,
        name: &'a Name,
        item: Option<ItemId>,
    ) -> bool {
        let (text, span, layer) = (&*name.text, name.span, site.layer);
        let (overrides, keyword, word) =
            (site.declaration.overrides, site.keyword, site.keyword.word());
        let Some(old) = self.claims.get_mut(&(space, text)) else {
            match (self.asked_for(space, site, text), item) {
                _ if !overrides => {}
                (Some(asked), Some(item)) => self.item_mut(item).inherited = Some(asked),
                _ => self.nothing_to_override(space, keyword, name),
            }
            self.claims
                .insert((space, text), Claim { keyword, layer, span, item, heads: Vec::new() });
            return true;
        };
        let is_routine = |it| matches!(it, Keyword::Rule | Keyword::Hook);
        let alike = old.keyword == keyword || is_routine(old.keyword) && is_routine(keyword);
        if overrides && alike && old.layer != layer {
            old.heads.retain(|&(head, _)| !self.defs.ancestors[layer][head]);
            old.heads.push((layer, span));
            let replaced = std::mem::replace(&mut old.item, item);
            (old.layer, old.span) = (layer, span);
            if let (Some(new), Some(replaced)) = (item, replaced) {
                self.item_mut(replaced).replaced = true;
                self.item_mut(new).inherited = Some(replaced);
            }
            return true;
        }
        let owner = &self.defs.layers[old.layer].name;
        let error = match overrides && !alike {
            true => problem!("`override {word}` can't replace the {} `{text}`", old.keyword.word()),
            false => problem!("`{text}` is declared twice"),
        };
        let first = if old.layer == layer {
            "first here".into()
        } else {
            format!("first here, in `{owner}`")
        };
        let may_override = alike
            && keyword.syntax().naming == Naming::Overridable
            && old.layer != layer
            && self.defs.ancestors[layer][old.layer];
        let help = if may_override {
            format!("to replace it, write `override {word}`")
        } else if overrides && old.keyword.syntax().naming == Naming::Overridable {
            format!("to replace it, write `override {}`", old.keyword.word())
        } else {
            "rename one of them".into()
        };
        error.at(span, "again here").at(old.span, first).help(help).report_to(self.report);
        false
    }

    fn nothing_to_override(&mut self, space: Space, keyword: Keyword, name: &Name) {
        let word = keyword.word();
        let error = problem!("There is no {word} `{name}` to override")
            .at(name.span, "no parent of this ruleset declares it")
            .help("for a new one, leave out `override`");
        let alike = self.claims.iter().filter(|(_, claim)| claim.keyword == keyword);
        let known = alike.filter_map(|(&(its, name), _)| (its == space).then_some(name));
        self.report.unknown(&self.scope, error, &name.text, known);
    }

    /// Declares something that is called.
    pub(super) fn callable(
        &mut self,
        site: Site<'a>,
        name: &'a Name,
        work: Work<'a>,
    ) -> Option<ItemId> {
        let item = self.item(&name.text, name.span, work);
        if self.gives_way(Space::Callable, site, name, item) {
            return None;
        }
        if !self.claim(Space::Callable, site, name, Some(item)) {
            self.item_mut(item).replaced = true;
            return None;
        }
        self.scope.callables.insert(name.text.clone(), Entry { item, span: Some(name.span) });
        self.list(site, name, Some(item));
        Some(item)
    }

    /// Takes the name of a type.
    pub(super) fn claim_type(&mut self, site: Site, name: &'a Name) -> bool {
        match self.scope.types.get(&name.text) {
            Some((_, first)) if !self.claims.contains_key(&(Space::Type, &*name.text)) => {
                self.report.add(taken(&name.text, name.span, *first));
                false
            }
            _ => self.claim(Space::Type, site, name, None),
        }
    }

    /// Reports each thing that two parents override, and their child doesn't.
    pub(super) fn rival_overrides(&mut self) {
        for ((_, name), claim) in &self.claims {
            if let [first, .., last] = claim.heads[..] {
                let help = format!(
                    "settle it with `override {} {name}` in the ruleset that stacks them",
                    claim.keyword.word()
                );
                self.report.add(self.defs.rivals(&format!("`{name}`"), last, first).help(help));
            }
        }
    }

    /// The layer and the place of the `override table` in force for this name, if there is one.
    pub(super) fn latest_override(&self, name: &'a str) -> Option<(usize, Span)> {
        self.claims.get(&(Space::Callable, name))?.heads.last().copied()
    }

    /// The error for two separate games that implement one interface. It stands for all the
    /// clashes between them.
    pub fn rival_games(&self) -> Option<Diagnostic> {
        let (layers, ancestors) = (self.defs.layers, &self.defs.ancestors);
        let mut first = FxHashMap::default();
        for (n, layer) in layers.iter().enumerate() {
            let Some(header) = layer.files.iter().find_map(|file| file.header.as_ref()) else {
                continue;
            };
            for promise in header.implements.iter().map(|parent| &parent.name) {
                let (other, span) = *first.entry(&promise.text).or_insert((n, promise.span));
                if ancestors[n][other] {
                    continue;
                }
                let (a, b, interface) = (&layers[other].name, &layer.name, &promise.text);
                let message = format!("`{a}` and `{b}` are separate games, and can't be stacked");
                return Some(
                    Diagnostic::check(message)
                        .at(promise.span, format!("`{b}` implements `{interface}`"))
                        .at(span, format!("and so does `{a}`"))
                        .help("a setting stacks only on the game that it extends; to compare two games, give `-r` for each"),
                );
            }
        }
        None
    }
}

/// The error for a name that the language, or a kind of sheet, already has.
pub fn taken(name: &str, span: Span, first: Option<Span>) -> Diagnostic {
    let error = problem!("The name `{name}` is taken").help("choose another name");
    match first {
        Some(first) => error.at(span, "this needs it").at(first, "but this has it"),
        None => error.at(span, "it is built in"),
    }
}
