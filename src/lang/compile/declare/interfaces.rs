//! What interfaces ask for, and the defaults that they offer.
//!
//! A member of an interface gives way to a game's own declaration of that name. It is then only a
//! signature, which the game's is held to.

use ast::{DeclarationKind as Is, FieldKind, Keyword};

use super::Declarer;
use super::claims::Space;
use crate::lang::compile::definitions::Site;
use crate::lang::compile::prelude::*;

/// A member of an interface that has no default, or whose default gives way.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    site: Site<'a>,
    space: Space,
    name: &'a Name,
    item: ItemId,
}

/// Whether it has no body or value, as only an interface's member may.
fn has_no_default(site: Site) -> bool {
    match &site.declaration.kind {
        Is::Rule(rule) => rule.body.is_none(),
        Is::Field(field) => field.kind == FieldKind::Derived && field.value.is_none(),
        _ => false,
    }
}

impl<'a> Declarer<'a> {
    /// The names of a declaration that can be an interface's default, or take the place of one.
    fn defined(&self, site: Site<'a>) -> Vec<(Space, &'a Name)> {
        use Keyword::*;
        let space = match site.keyword {
            _ if site.declaration.overrides || has_no_default(site) => return Vec::new(),
            Rule | Table | Hook | Modifier | Clock => Space::Callable,
            Const | Option => Space::Value,
            Event => Space::Event,
            Field(_) | Characteristic => Space::Member(self.owner(site).unwrap_or(CHARACTER)),
            _ => return Vec::new(),
        };
        site.declaration.kind.names().into_iter().map(|name| (space, name)).collect()
    }

    /// Whether a declaration takes the place of an interface's `default` of the same name.
    fn supplants(&self, site: Site, default: Site) -> bool {
        let stands_on = |a: Site, b: Site| self.defs.ancestors[a.layer][b.layer];
        // Two interfaces that both have a clock, an event or a field share it.
        let is_shared = match default.keyword {
            Keyword::Field(kind) => kind != FieldKind::Derived,
            other => matches!(other, Keyword::Clock | Keyword::Event | Keyword::Modifier),
        };
        match self.defs.layers[site.layer].is_interface() {
            true => default.layer < site.layer && (is_shared || stands_on(site, default)),
            false => !stands_on(default, site),
        }
    }

    /// Finds the places of the names of the defaults that give way.
    pub(super) fn supplanted(&self, sites: &[Site<'a>]) -> FxHashSet<Span> {
        let is_interface = Vec::from_iter(self.defs.layers.iter().map(|it| it.is_interface()));
        let (mut defaults, mut found) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default());
        for &site in sites.iter().filter(|it| is_interface[it.layer]) {
            for (space, name) in self.defined(site) {
                if site.keyword != Keyword::Characteristic {
                    defaults.entry((space, &name.text)).or_default().push((site, name.span));
                }
            }
        }
        for &site in sites.iter().filter(|_| !defaults.is_empty()) {
            for (space, name) in self.defined(site) {
                let namesakes = defaults.get(&(space, &name.text)).into_iter().flatten();
                found.extend(namesakes.filter(|it| self.supplants(site, it.0)).map(|it| it.1));
            }
        }
        found
    }

    /// Whether this is left for another ruleset to declare. If so, `item` is only its signature.
    pub(super) fn gives_way(
        &mut self,
        space: Space,
        site: Site<'a>,
        name: &'a Name,
        item: ItemId,
    ) -> bool {
        if !has_no_default(site) && !self.supplanted.contains(&name.span) {
            return false;
        }
        self.item_mut(item).is_signature = true;
        if self.defs.layers[site.layer].is_interface() {
            self.wanted.push(Wanted { site, space, name, item });
            return true;
        }
        let (error, help) = match site.keyword {
            Keyword::Rule => {
                (problem!("The rule `{name}` has no body"), "add `{ … }`, or `= value`")
            }
            _ => (problem!("`{name}` needs a value"), "add `= value`"),
        };
        self.report.add(
            error.at(site.declaration.span, "only an `interface` can leave it out").help(help),
        );
        self.scope.broken.insert(name.text.clone());
        true
    }

    /// What an interface asks for by this name, if the site is in a setting that leaves it to a game.
    pub(super) fn asked_for(&self, space: Space, site: Site, name: &str) -> Option<ItemId> {
        let is_known = |layer: &usize| self.defs.ancestors[site.layer][*layer];
        if (0..=site.layer).filter(is_known).any(|layer| self.promise(layer).is_some()) {
            return None;
        }
        let mut known = self.wanted.iter().filter(|it| is_known(&it.site.layer));
        known.find(|it| it.space == space && it.name.text == name).map(|it| it.item)
    }

    /// The first interface that a ruleset says it implements.
    fn promise(&self, layer: usize) -> Option<&'a ast::Parent> {
        let mut files = self.defs.layers[layer].files.iter();
        files.find_map(|file| file.header.as_ref()?.implements.first())
    }

    /// What is in force under a name.
    fn in_force(&self, space: Space, name: &str) -> Option<ItemId> {
        match space {
            Space::Callable => Some(self.scope.callables.get(name)?.item),
            Space::Event => Some(self.scope.events.get(name)?.item),
            Space::Member(kind) => Some(self.scope.member(kind, name)?.entry.item),
            _ => self.scope.values.get(name)?.iter().find_map(|(global, _)| match global {
                Global::Const(item) | Global::Option(item, _) => Some(*item),
                _ => None,
            }),
        }
    }

    /// Matches what interfaces ask for with what is declared.
    pub(super) fn interfaces(&mut self) {
        for wanted @ Wanted { site, space, name, item } in std::mem::take(&mut self.wanted) {
            let Some(own) = self.in_force(space, &name.text) else {
                self.unanswered(&wanted);
                continue;
            };
            self.item_mut(own).implements.push(item);
            let is_stored =
                matches!(site.keyword, Keyword::Field(kind) if kind != FieldKind::Derived);
            if let (true, Space::Member(kind)) = (is_stored, space)
                && self.scope.member(kind, &name.text).is_some_and(|it| it.slot.is_none())
            {
                problem!("`{name}` doesn't match its interface")
                    .at(self.item_mut(own).span, "this is derived")
                    .at(name.span, "but this can be written")
                    .help(format!("declare it with `{}`, or rename it", site.keyword.word()))
                    .report_to(self.report);
            }
        }
    }

    /// Lets a member stand for itself. That is an error in a ruleset that promises to declare it.
    fn unanswered(&mut self, &Wanted { site, space, name, item }: &Wanted) {
        let (layers, entry) = (self.defs.layers, Entry { item, span: Some(name.span) });
        match space {
            _ if !has_no_default(site) => return,
            Space::Member(kind) => self.add_member(kind, name, entry, None),
            _ => drop(self.scope.callables.insert(name.text.clone(), entry)),
        }
        self.list(site, name, Some(item));
        let mut heirs =
            (site.layer + 1..layers.len()).filter(|&it| self.defs.ancestors[it][site.layer]);
        if let Some((layer, parent)) = heirs.find_map(|it| Some((it, self.promise(it)?)))
            && !self.scope.broken.contains(&name.text)
        {
            let (heir, interface) = (&layers[layer].name, &layers[site.layer].name);
            let what =
                if site.keyword == Keyword::Rule { "rule" } else { "field or derived value" };
            let error = problem!("`{heir}` has no {what} `{name}`, which `{interface}` needs")
                .at(parent.name.span, "it is promised here")
                .at(name.span, format!("this is the {what} to declare"));
            self.report.add(error);
        }
    }
}
