//! Declares constants, types, rules, events, policies and decks.

use ast::DeclarationKind as Is;

use super::Declarer;
use super::claims::{Space, taken};
use crate::core::ir::GLOBALS;
use crate::lang::compile::definitions::{Site, Work};
use crate::lang::compile::prelude::*;

impl<'a> Declarer<'a> {
    pub(super) fn names(&mut self, site: Site<'a>) {
        let layer = &self.defs.layers[site.layer];
        match &site.declaration.kind {
            Is::Const(all) => all.iter().for_each(|it| self.constant(site, it, false)),
            Is::Option(option) => self.constant(site, option, true),
            Is::Enum(name, members) => {
                if self.declared_enum(site, name, members.iter().map(|it| &it.name)) {
                    self.list(site, name, None);
                }
            }
            Is::Record(name, fields) => {
                if self.claim_type(site, name)
                    && let Some(item) = self.callable(site, name, Work::Record(fields))
                {
                    self.scope
                        .types
                        .insert(name.text.clone(), (Named::Record(item), Some(name.span)));
                }
            }

            Is::Rule(rule) => {
                self.callable(site, &rule.name, Work::Rule(rule, self.owner(site)));
            }
            Is::Hook(hook) => {
                let work = Work::Hook(hook, layer.scripts.get(&hook.file.text));
                self.callable(site, &hook.name, work);
            }
            Is::Table(table) => {
                self.callable(site, &table.name, Work::Table(table, Vec::new()));
            }
            Is::Point(name, params) => {
                self.callable(site, name, Work::Point(params, Vec::new()));
            }
            Is::Event(name, params) => self.event(site, name, params),
            Is::Policy(name, preferences) => self.policy(site, name, preferences),
            Is::Deck(deck) => self.cards(site, deck),
            Is::ListDeck(name, cards) => self.deck(site, name, Work::ListDeck(cards)),
            Is::Test(ast::Test { title, .. }) | Is::Snapshot(ast::Snapshot { title, .. }) => {
                self.list(site, title, None)
            }
            Is::Conversion(it) => self.list(site, &it.from.name, None),
            // These have been declared already, since the rest are declared in terms of them.
            Is::Sheet { .. }
            | Is::Field(_)
            | Is::MadeUpSkills(_)
            | Is::Characteristic(_)
            | Is::Trait(_)
            | Is::Clock(..) => {}
            // These have no name of their own, and are attached to what they name once all have one.
            Is::Reaction(_) | Is::Step(_) | Is::Modify(_) | Is::Rows(..) | Is::Broken(_) => {}
            // This has been made already.
            Is::Change(_) => {}
        }
    }

    fn event(&mut self, site: Site<'a>, name: &'a Name, params: &'a [ast::Parameter]) {
        let item = self.item(&name.text, name.span, Work::Event(params, Vec::new()));
        if !self.gives_way(Space::Event, site, name, item)
            && self.claim(Space::Event, site, name, None)
        {
            self.scope.events.insert(name.text.clone(), Entry { item, span: Some(name.span) });
            self.list(site, name, Some(item));
        }
    }

    fn constant(&mut self, site: Site<'a>, it: &'a ast::Parameter, is_option: bool) {
        let name = &it.name;
        let work = if is_option { Work::Option(it) } else { Work::Const(it) };
        let item = self.item(&name.text, name.span, work);
        if self.gives_way(Space::Value, site, name, item)
            || !self.claim(Space::Value, site, name, Some(item))
        {
            return;
        }
        self.list(site, name, Some(item));
        let replaced = self.item_mut(item).inherited;
        let meanings = self.scope.values.entry(name.text.clone()).or_default();
        meanings.retain(|(global, _)| !matches!(global, Global::Const(_) | Global::Option(..)));
        if !is_option {
            self.scope.constants_overridden |= replaced.is_some();
            return self.value(&name.text, Global::Const(item), Some(name.span));
        }
        let kept = replaced.and_then(|old| self.item_mut(old).slot.take()).map(|(_, slot)| slot);
        let slot =
            kept.unwrap_or_else(|| self.slot(GLOBALS, &name.text, name.span, Role::Option, None));
        self.item_mut(item).slot = Some((GLOBALS, slot));
        if kept.is_none() || !site.declaration.doc.is_empty() {
            self.field_mut(GLOBALS, slot).doc = site.declaration.doc.as_str().into();
        }
        self.value(&name.text, Global::Option(item, slot), Some(name.span));
    }

    fn declared_enum(
        &mut self,
        site: Site,
        name: &'a Name,
        values: impl Iterator<Item = &'a Name>,
    ) -> bool {
        let (mut seen, mut kept) = (FxHashMap::default(), Vec::new());
        for value in values {
            if let Some(first) = seen.insert(&value.text, value.span) {
                self.report.add(twice(value, first));
            }
            kept.push((&*value.text, Some(value.span)));
        }
        if kept.is_empty() {
            self.report.fail(format!("`{name}` has no values"), name.span, "it needs at least one");
        }
        let claimed = self.claim_type(site, name);
        if claimed {
            self.enumeration(&name.text, Some(name.span), &kept);
        }
        claimed
    }

    fn policy(&mut self, site: Site, name: &'a Name, preferences: &'a [ast::Preference]) {
        if !self.claim(Space::Policy, site, name, None) {
            return;
        }
        self.list(site, name, None);
        let (_, slot) =
            self.global_slot(&name.text, name.span, Role::Policy, Work::Blank(Type::Bool));
        self.field_mut(GLOBALS, slot).doc = site.declaration.doc.as_str().into();
        for preference @ ast::Preference { owner, choice, key } in preferences {
            let all = self.scope.policies.entry(format!("{owner}.{choice}")).or_default();
            if let Some(first) = all.last().filter(|it| it.slot == slot) {
                self.report.add(twice(choice, first.key.span));
            }
            all.push(Policy { slot, key: key.clone() });
            self.defs.preferences.push(preference);
        }
    }

    fn deck(&mut self, site: Site, name: &'a Name, work: Work<'a>) {
        let (kind, number) = (self.owner(site).unwrap_or(GLOBALS), self.scope.decks.len());
        let built_in =
            self.scope.member(kind, &name.text).is_some_and(|it| it.entry.span.is_none());
        let space = if kind == GLOBALS { Space::Value } else { Space::Member(kind) };
        if kind != GLOBALS && built_in {
            return self.report.add(taken(&name.text, name.span, None));
        } else if !self.claim(space, site, name, None) {
            return;
        }
        let mut list = |part: &str, work| {
            let slot = format!("{name}.{part}");
            let item = self.item(&slot, name.span, work);
            (item, self.slot(kind, &slot, name.span, Role::Shared, Some(item)))
        };
        let (item, pile) = list("pile", work);
        list("discards", Work::Empty(item));
        let value = self.item(&name.text, name.span, Work::DeckValue(number));
        if kind == GLOBALS {
            self.value(&name.text, Global::Deck(number), Some(name.span));
        } else {
            let entry = Entry { item: value, span: Some(name.span) };
            self.add_member(kind, name, entry, None);
        }
        self.scope.decks.push(Deck { name: name.text.as_str().into(), kind, item, value, pile });
        self.list(site, name, Some(item));
    }

    fn cards(&mut self, site: Site, deck: &'a ast::Deck) {
        if !self.declared_enum(site, &deck.card_type, deck.cards.iter().map(|card| &card.name)) {
            self.scope.broken.insert(deck.name.text.clone());
            return;
        }
        self.deck(site, &deck.name, Work::Deck(deck));
        let fields = deck.fields.iter().map(|it| (&it.name, Work::CardField(deck, it)));
        let effects = deck.effects.iter().map(|it| (&it.name, Work::CardEffect(deck, it)));
        let mut members = FxHashMap::default();
        for (name, work) in fields.chain(effects) {
            let entry =
                Entry { item: self.item(&name.text, name.span, work), span: Some(name.span) };
            if let Some(Entry { span: Some(first), .. }) = members.insert(name.text.clone(), entry)
            {
                self.report.add(twice(name, first));
            }
        }
        self.scope.cards.insert(deck.card_type.text.as_str().into(), members);
    }
}
