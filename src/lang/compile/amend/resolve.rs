//! Finds what each change names, and refuses those that clash or can have no effect.

use ast::{Change, DeclarationKind as Is, Extension, Keyword, Sort};

use super::parts::{Part, parts};
use super::{Amendment, Edit};
use crate::core::ir::phrase;
use crate::lang::compile::Layer;
use crate::lang::compile::definitions::{Definitions, sites};
use crate::lang::compile::prelude::*;

#[derive(Default)]
pub struct Resolved {
    /// In the order in which they are made.
    pub amendments: Vec<Amendment>,
    /// The names that refused changes would have added. Using one is no further error.
    pub broken: Vec<String>,
}

impl Resolved {
    /// The names of the fields that are given other ranges.
    pub fn overridden_fields(&self) -> FxHashSet<String> {
        let has_range = |it: &&Amendment| {
            matches!(
                it.edit,
                Edit::Field(ast::Field { ty: Some(_), .. }, _) | Edit::Characteristic(..)
            )
        };
        self.amendments.iter().filter(has_range).map(|it| it.name.text.clone()).collect()
    }
}

pub struct Resolver<'a> {
    pub stack: Definitions<'a>,
    pub report: &'a Report,
    pub parts: &'a [Part<'a>],
    /// Those that are not changes, by the [`phrase`] of their names.
    by_name: FxHashMap<String, Vec<&'a Part<'a>>>,
    /// By the place of a part's name, the layer and the place of each removal that takes it.
    pub removals: FxHashMap<Span, Vec<(usize, Span)>>,
    /// The same for the overrides of a field that no descendant has overridden in turn.
    pub overrides: FxHashMap<Span, Vec<(usize, Span)>>,
}

pub fn resolve(layers: &[Layer], report: &Report) -> Resolved {
    let mut resolved = Resolved::default();
    if !sites(layers).iter().any(|site| matches!(site.declaration.kind, Is::Change(_))) {
        return resolved;
    }
    let (parts, stack) = (&parts(layers), Definitions::new(layers));
    let (by_name, removals, overrides) = Default::default();
    let mut this = Resolver { stack, report, parts, by_name, removals, overrides };
    for part in parts.iter().filter(|part| !part.is_change()) {
        this.by_name.entry(phrase(&part.name.text)).or_default().push(part);
    }
    let mut changes =
        Vec::from_iter(parts.iter().filter_map(|part| match &part.declaration.kind {
            Is::Change(change) if part.is_change() => Some((part, change)),
            _ => None,
        }));
    // A ruleset may remove a thing, declare another of that name, and extend that one.
    changes.sort_by_key(|(part, change)| (part.around.layer, !matches!(change, Change::Remove(_))));
    for (part, change) in changes {
        let found = match change {
            Change::Remove(removal) => this.removal(part, removal),
            Change::Extend(_, extension) => this.extension(part, extension),
            Change::Field(field) => this.field(part, field),
            Change::Characteristic(it) => this.characteristic(part, it),
        };
        match found {
            Ok((target, edit)) => resolved.amendments.push(Amendment {
                layer: part.around.layer,
                name: part.name.clone(),
                target: target.name.span,
                extent: target.extent,
                sort: target.sort,
                edit,
            }),
            Err(error) => {
                resolved.broken.extend(added(change).into_iter().map(|name| name.text.clone()));
                report.extend((!this.is_unreadable(&part.name)).then_some(error));
            }
        }
    }
    this.clashes(&resolved.amendments);
    this.rival_replacements();
    resolved
}

/// The values, cards and fields that a change adds.
fn added(change: &Change) -> Vec<&Name> {
    let Change::Extend(_, extension) = change else { return Vec::new() };
    match extension {
        Extension::Enum(values) => values.iter().map(|it| &it.value.name).collect(),
        Extension::Record(all) | Extension::Trait(all) => all.iter().map(|it| &it.name).collect(),
        Extension::Deck(fields, cards) => {
            fields.iter().map(|it| &it.name).chain(cards.iter().map(|it| &it.name)).collect()
        }
        Extension::Characteristic(_, all) => all.iter().flat_map(|it| it.kind.names()).collect(),
        Extension::ListDeck(_) => Vec::new(),
    }
}

/// The error for a change that names what only another kind of sheet has.
pub fn elsewhere(change: &Part, found: &Part) -> Diagnostic {
    let (name, verb, word) = (&change.name, change.sort.word(), found.sort.word());
    let (sheet, other) = (change.around.sheet, found.around.sheet);
    let help = match found.owner() {
        Some(_) if other != "character" => {
            format!("write `sheet {other} {{ {verb} {word} {name} … }}`")
        }
        _ => "move this out to the top level".into(),
    };
    problem!("A `{sheet}` sheet has no {word} `{name}`")
        .at(name.span, "")
        .at(found.name.span, "it is declared here")
        .help(help)
}

/// The part that a change edits, and how.
pub type Meaning<'a> = Result<(&'a Part<'a>, Edit), Diagnostic>;

impl<'a> Resolver<'a> {
    /// Whether `layer` is `other`, or stands on it.
    pub fn knows(&self, layer: usize, other: usize) -> bool {
        self.stack.ancestors[layer][other]
    }

    pub fn layer_name(&self, layer: usize) -> &'a str {
        &self.stack.layers[layer].name
    }

    /// A removal of this part that `layer` knows of.
    fn removal_of(&self, part: &Part, layer: usize) -> Option<(usize, Span)> {
        self.removals.get(&part.name.span)?.iter().copied().find(|it| self.knows(layer, it.0))
    }

    /// Whether a part is in the rules as `layer` knows them.
    pub fn is_there(&self, part: &Part, layer: usize) -> bool {
        self.knows(layer, part.around.layer) && self.removal_of(part, layer).is_none()
    }

    pub fn namesakes(&self, name: &str) -> impl Iterator<Item = &'a Part<'a>> {
        let all = self.by_name.get(&phrase(name)).into_iter().flatten().copied();
        all.filter(move |part| part.is_called(name))
    }

    /// The parts of any sort that have the name that `change` gives, as its ruleset knows them.
    pub fn named_by(&self, change: &Part) -> Vec<&'a Part<'a>> {
        let all = self.namesakes(&change.name.text);
        all.filter(|part| self.is_there(part, change.around.layer)).collect()
    }

    fn is_unreadable(&self, name: &Name) -> bool {
        let mut all = self.stack.layers.iter().flat_map(Layer::declarations);
        all.any(|it| matches!(&it.kind, Is::Broken(names) if names.iter().any(|it| it.text == name.text)))
    }

    /// The error for a change that names nothing of its sort in a parent.
    pub fn absent(&self, change: &Part, sort: Sort) -> Diagnostic {
        let (name, layer, word) = (&change.name, change.around.layer, sort.word());
        let verb = change.sort.word();
        let listens = matches!(
            sort,
            Sort::Declared(Keyword::Reaction(_) | Keyword::Step(_) | Keyword::Modify)
        );
        let error = match listens {
            true => problem!("There is no `{word} {name}` to {verb}"),
            false => problem!("There is no {word} `{name}` to {verb}"),
        };
        let mut alike = self.namesakes(&name.text).filter(|part| part.sort == sort);
        if let Some((by, span)) = alike.find_map(|part| self.removal_of(part, layer)) {
            let remark = format!("`{}` removes it here", self.layer_name(by));
            return error.at(name.span, "it is gone already").at(span, remark).help("delete this");
        }
        let known = self.named_by(change);
        if let Some(own) = known.iter().find(|part| part.sort == sort) {
            return error
                .at(name.span, "no parent of this ruleset declares it")
                .at(own.name.span, "this is the ruleset's own")
                .help("edit it where it stands");
        }
        if let Some(other) = known.iter().find(|part| part.label.is_none()).or(known.first()) {
            let help = match (change.sort, other.sort) {
                (Sort::Declared(Keyword::Remove), _) => format!("remove {}", other.title()),
                _ => format!("{verb} {} {name}", other.sort.word()),
            };
            let is_field =
                |it| matches!(it, Sort::Declared(Keyword::Field(_) | Keyword::Characteristic));
            let error = error.at(name.span, "").at(other.name.span, "this is what has that name");
            let fits = verb == "remove" && (!listens || other.label.is_some())
                || is_field(sort) && is_field(other.sort);
            return if fits { error.help(format!("write `{help}`")) } else { error };
        }
        let others = self.parts.iter().filter(|it| it.sort == sort && self.is_there(it, layer));
        let others = others.take_while(|_| self.report.has_time_to_suggest());
        let others = Vec::from_iter(others.map(|part| &*part.name.text).unique());
        let mut error = error.at(name.span, "no parent of this ruleset declares it");
        error.help = (!others.is_empty()).then(|| format!("it can be {}", listed(&others, "or")));
        error.suggest(&name.text, others)
    }

    fn extension(&self, change: &'a Part, extension: &Extension) -> Meaning<'a> {
        let (name, sort) = (&change.name, Sort::Declared(extension.keyword()));
        let mut all = self.named_by(change);
        all.retain(|part| part.sort == sort);
        let Some(&first) = all.first() else {
            let error = self.absent(change, sort);
            return Err(match self.made_otherwise(&name.text) {
                Some(how) if extension.keyword() == Keyword::Enum => error.help(how),
                _ => error,
            });
        };
        // Where several kinds of sheet have one of this name, the block that this stands in says which.
        let sheet = change.around.sheet;
        let target = match all.iter().find(|part| part.around.sheet == sheet) {
            Some(own) => own,
            None if all.len() == 1 && sheet == "character" => first,
            None => return Err(elsewhere(change, first)),
        };
        let wrong_form = |form: &str| {
            let error = problem!("The deck `{name}` is not written like this");
            let error = error.at(name.span, "").at(target.name.span, "it is declared here");
            Err(error.help(format!("write `extend deck {name} {form}`")))
        };
        match (extension, &target.declaration.kind) {
            (Extension::Deck(..), Is::ListDeck(..)) => return wrong_form("with [ … ]"),
            (Extension::ListDeck(_), Is::Deck(_)) => return wrong_form("{ card … }"),
            (Extension::Enum(values), _) => {
                values.iter().try_for_each(|value| self.neighbour(change, value))?;
            }
            _ => {}
        }
        Ok((target, Edit::Extend(extension.clone())))
    }

    /// How to add to an enum that no `enum` declares.
    fn made_otherwise(&self, name: &str) -> Option<String> {
        let built_in = [
            ("Attribute", "attribute"),
            ("Skill", "skill"),
            ("Clock", "clock"),
            ("TraitKind", "trait"),
        ];
        if let Some((_, word)) = built_in.iter().find(|(ty, _)| *ty == name) {
            return Some(format!("declare a new one with `{word}`"));
        }
        self.parts.iter().find_map(|part| match &part.declaration.kind {
            Is::Deck(deck) if deck.card_type.text == name => {
                Some(format!("write `extend deck {} {{ card … }}`", deck.name))
            }
            _ => None,
        })
    }

    /// Checks that the value which a new one goes `before` or `after` is there by then.
    fn neighbour(&self, change: &Part, new: &ast::NewValue) -> Result<(), Diagnostic> {
        let Some((_, beside)) = &new.beside else { return Ok(()) };
        let layer = change.around.layer;
        let is_earlier = |part: &&Part| {
            let is_added = matches!(part.declaration.kind, Is::Change(_));
            part.sort == Sort::Value
                && part.owner() == Some(&change.name.text)
                && self.is_there(part, layer)
                && !(is_added
                    && part.around.layer == layer
                    && part.name.span >= new.value.name.span)
        };
        if self.namesakes(&beside.text).any(|part| is_earlier(&part)) {
            return Ok(());
        }
        let known = Vec::from_iter(self.parts.iter().filter(is_earlier).map(|it| &*it.name.text));
        Err(problem!("`{}` has no value `{beside}`", change.name)
            .at(beside.span, "so nothing can go beside it")
            .help(format!("it has {}", listed(&known, "and")))
            .suggest(&beside.text, known))
    }

    /// Reports what a ruleset overrides or replaces, when one that it knows nothing of removes that.
    fn rival_replacements(&self) {
        for part in self.parts {
            let Some(removals) = self.removals.get(&part.name.span) else { continue };
            let stays = |other: &&Part| {
                (other.sort, &other.label) == (part.sort, &part.label)
                    && !self.removals.contains_key(&other.name.span)
            };
            let removes = |layer| removals.iter().any(|by| by.0 == layer);
            let is_replaced_in = |layer| {
                let mut all = self.namesakes(&part.name.text);
                all.any(|it| {
                    (it.sort, &it.label, it.around.layer) == (part.sort, &part.label, layer)
                })
            };
            let mut earlier: Option<&Part> = None;
            for other in self.namesakes(&part.name.text).filter(stays) {
                let (layer, title) = (other.around.layer, other.title());
                let is_apart = |from| !self.knows(layer, from) && !self.knows(from, layer);
                let is_named = other.label.as_ref().is_some_and(|label| !label.is_empty());
                if other.declaration.overrides && removals.iter().all(|by| is_apart(by.0)) {
                    let (own, (by, span)) = (self.layer_name(layer), removals[0]);
                    problem!(
                        "`{own}` overrides `{title}`, which `{}` removes",
                        self.layer_name(by)
                    )
                    .at(other.name.span, "this is meant for the one that is removed")
                    .at(span, "it is removed here")
                    .help("delete one of these, or stack only one of the rulesets")
                    .report_to(self.report);
                } else if is_named
                    && removes(layer)
                    && let Some(first) =
                        earlier.replace(other).filter(|it| is_apart(it.around.layer))
                {
                    let [a, b] = [first, other].map(|it| self.layer_name(it.around.layer));
                    problem!("`{a}` and `{b}` both replace `{title}`")
                        .at(other.name.span, "both would run")
                        .at(first.name.span, "this is the other")
                        .help(format!("settle it with `remove {title} from {a}` in the ruleset that stacks them"))
                        .report_to(self.report);
                } else if is_named
                    && removes(layer)
                    && let Some(&(by, span)) =
                        removals.iter().find(|by| is_apart(by.0) && !is_replaced_in(by.0))
                {
                    let [own, rival] = [layer, by].map(|it| self.layer_name(it));
                    problem!("`{own}` replaces `{title}`, which `{rival}` removes")
                        .at(other.name.span, "this would still run")
                        .at(span, "so this would have no effect")
                        .help(format!("settle it with `remove {title} from {own}` in the ruleset that stacks them"))
                        .report_to(self.report);
                }
            }
        }
    }

    /// Reports the changes that rulesets which know nothing of each other can't both make.
    fn clashes(&self, amendments: &[Amendment]) {
        for it in amendments.iter().filter(|it| it.removed().is_empty()) {
            let (name, own) = (&it.name, self.layer_name(it.layer));
            let removals = self.removals.get(&it.target).map_or(&[][..], Vec::as_slice);
            let heads = self.overrides.get(&it.target).map_or(&[][..], Vec::as_slice);
            match (removals, heads) {
                ([(by, span), ..], _) if !removals.iter().any(|by| self.knows(by.0, it.layer)) => {
                    let other = self.layer_name(*by);
                    problem!("`{own}` changes `{name}`, which `{other}` removes")
                        .at(name.span, "this would have no effect")
                        .at(*span, "it is removed here")
                        .help("delete one of these, or stack only one of the rulesets")
                        .report_to(self.report);
                }
                ([], &[first, .., last]) if last.1 == name.span => {
                    let word = it.sort.word();
                    let help = match first.0 == last.0 {
                        true => "make them one".into(),
                        false => format!(
                            "settle it with `override {word} {name}` in the ruleset that stacks them"
                        ),
                    };
                    self.report
                        .add(self.stack.rivals(&format!("`{name}`"), last, first).help(help));
                }
                _ => {}
            }
        }
    }
}
