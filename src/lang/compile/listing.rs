//! The declarations in force, and the members of a type, for those who show them.

use ast::{FieldKind, Keyword};

use super::definitions::{Definitions, Site, layers_by_file, sites};
use super::lower::PILES;
use super::prelude::*;

use super::{Amendment, Compiled, Declared, Layer};
use crate::core::diagnostic::FileId;
use crate::core::ir::{DECK_OF, DiceOp, SheetKind};

/// A name that a declaration gives.
#[derive(Debug)]
pub struct Listed {
    /// The declaration's place among all the sites.
    pub site: usize,
    pub name: Name,
    pub item: Option<ItemId>,
}

impl Listed {
    fn signature(&self, keyword: Keyword, scope: &Scope) -> String {
        use Keyword::*;
        let (word, name) = (keyword.word(), &self.name.text);
        let none = Signature::new(Vec::new(), Type::Unit);
        let signature = self.item.and_then(|item| scope.signature(item)).unwrap_or(&none);
        let parts = |fields: &mut dyn Iterator<Item = (&Arc<str>, &Type, Bounds)>| {
            let part = |(name, ty, bounds)| format!("{name}: {}", scope.bounded_name(ty, bounds));
            fields.map(part).join(", ")
        };
        let params = |skip| {
            parts(&mut signature.params.iter().skip(skip).map(|it| (&it.name, &it.ty, it.bounds)))
        };
        match (keyword, &signature.result) {
            (Test | Snapshot, _) => format!("{word} {name:?}"),
            (Conversion, _) => format!("conversion from {name}"),
            (Row, _) => format!("override row {name}"),
            (Clock | Field(FieldKind::Timer) | Enum | Sheet | Single | Trait | Policy, _)
            | (Reaction(_) | Modify | Remove | Extend | Override, _) => format!("{word} {name}"),
            (Step(stage), _) => format!("{} {name}", stage.words()),
            (Record, _) => format!("record {name} {{ {} }}", params(0)),
            (Skills, _) => format!("skills made up {{ {} }}", params(1)),
            (Deck, Type::List(card)) => format!("deck {name} of {}", scope.type_name(card)),
            (Table, Type::Record(def)) if scope.named(&def.name) != Some(&signature.result) => {
                let columns = parts(&mut def.fields.iter().map(|it| (&it.name, &it.ty, it.bounds)));
                format!("table {name}({}) -> ({columns})", params(0))
            }
            (Rule | Hook | Table | Event | Modifier, _) => {
                format!("{word} {}", scope.signature_text(name, signature))
            }
            (Const | Option | Field(_) | Characteristic | Deck, ty) => {
                format!("{word} {name}: {}", scope.bounded_name(ty, signature.bounds))
            }
        }
    }
}

impl Compiled {
    /// The declarations in force, in the order in which they are read. Tests, snapshots and
    /// conversions are those of every layer.
    pub fn declarations(&self) -> Vec<Declared<'_>> {
        let sites = sites(&self.layers);
        let actions = self.actions(&sites);
        let declared = self.listing.iter().map(|listed| {
            let (site, name) = (sites[listed.site], &*listed.name.text);
            let kind = site.sheet.map_or("character", |sheet| &sheet.text);
            let hides = |it: &SheetKind| *it.name == *kind && it.hidden.contains(name);
            Declared {
                keyword: site.keyword,
                name,
                is_action: matches!(site.keyword, Keyword::Rule | Keyword::Hook | Keyword::Table)
                    && actions.contains(name),
                is_hidden: matches!(site.keyword, Keyword::Field(_))
                    && self.program.kinds.iter().any(hides),
                signature: listed.signature(site.keyword, &self.scope),
                doc: &site.declaration.doc,
                span: listed.name.span,
                ast: site.declaration,
            }
        });
        declared.collect()
    }

    /// The names that are marked `action`. In a ruleset that marks none, they are those of all that
    /// rolls, chooses or writes.
    fn actions<'a>(&self, sites: &[Site<'a>]) -> FxHashSet<&'a str> {
        let is_marked = |site: &Site| site.declaration.mark == Some(ast::Mark::Action);
        let marking =
            FxHashSet::from_iter(sites.iter().filter(|it| is_marked(it)).map(|it| it.layer));
        let action = |site: &Site<'a>| {
            let name = match &site.declaration.kind {
                ast::DeclarationKind::Rule(ast::Rule { name, .. })
                | ast::DeclarationKind::Hook(ast::Hook { name, .. })
                | ast::DeclarationKind::Table(ast::Table { name, .. }) => &*name.text,
                _ => return None,
            };
            let is_unsaid = !(marking.contains(&site.layer)
                || site.declaration.overrides
                || self.layers[site.layer].is_interface());
            (is_marked(site) || is_unsaid && self.may(name, |it| !it.is_pure())).then_some(name)
        };
        sites.iter().filter_map(action).collect()
    }

    /// Whether something that is called is a random table, or has acts that are `wanted`.
    fn may(&self, callable: &str, wanted: fn(Acts) -> bool) -> bool {
        self.scope.callables.get(callable).is_some_and(|&Entry { item, .. }| {
            let detail = self.scope.signature(item).map(|it| it.detail);
            matches!(detail, Some(Detail::Table(Some(_))))
                || self.scope.acts.get(item.0 as usize).is_some_and(|&acts| wanted(acts))
        })
    }

    /// The type and the range of each key of the table that is declared with its name at `name`.
    pub fn keys(&self, name: Span) -> Option<Vec<(Type, Bounds)>> {
        let listed = self.listing.iter().find(|it| it.name.span == name)?;
        let keys = self.scope.signature(listed.item?)?.params.iter();
        Some(keys.map(|key| (key.ty.clone(), key.bounds)).collect())
    }

    /// Every declaration with its ruleset, those in blocks and those that are overridden too.
    pub fn every_declaration(&self) -> impl Iterator<Item = (&Layer, &ast::Declaration)> {
        sites(&self.layers).into_iter().map(|site| (&self.layers[site.layer], site.declaration))
    }

    /// The changes that are made by rulesets which the one at `layer` doesn't stand on.
    pub fn amendments_unknown_to(&self, layer: usize) -> Vec<&Amendment> {
        let known = Definitions::new(&self.layers).ancestors.swap_remove(layer);
        self.amendments.iter().filter(|amendment| !known[amendment.layer]).collect()
    }

    /// The files of the rulesets that the one at this place in the stack knows nothing of.
    pub fn files_unknown_to(&self, layer: usize) -> FxHashSet<FileId> {
        let known = Definitions::new(&self.written).ancestors.swap_remove(layer);
        let files = layers_by_file(&self.written).into_iter();
        files.filter_map(|(file, own)| (!known[own]).then_some(file)).collect()
    }

    /// Whether a rule, a table or a hook may leave anything to chance.
    pub fn rolls(&self, name: &str) -> bool {
        self.may(name, Acts::rolls)
    }

    /// The name, type and range of each parameter of a rule, a table or a hook.
    pub fn parameters(&self, name: &str) -> impl Iterator<Item = (&str, &Type, Bounds)> {
        let signature = self.scope.callables.get(name).and_then(|it| self.scope.signature(it.item));
        signature.into_iter().flat_map(|it| &it.params).map(|it| (&*it.name, &it.ty, it.bounds))
    }

    /// The global slots for the policies that name a choice, in order.
    pub fn policies(&self, choice: &str) -> impl DoubleEndedIterator<Item = u32> {
        self.scope.policies.get(choice).into_iter().flatten().map(|policy| policy.slot)
    }

    /// A type as it would be written.
    pub fn type_name(&self, ty: &Type) -> String {
        self.scope.type_name(ty)
    }

    /// The type that a name such as `Skill`, `Trait` or `Branch` stands for.
    pub fn named_type(&self, name: &str) -> Option<Type> {
        self.scope.named(name).cloned()
    }

    /// What can follow a `.` after a value of this type: each name, and its type as text.
    pub fn members(&self, ty: &Type) -> Vec<(Arc<str>, String)> {
        let scope = &self.scope;
        let entry = |name: &String, entry: &Entry| {
            let text = match scope.signature(entry.item)? {
                effect if effect.detail == Detail::Effect => scope.signature_text(name, effect),
                other => scope.bounded_name(&other.result, other.bounds),
            };
            Some((name.as_str().into(), text))
        };
        let mut all: Vec<(Arc<str>, String)> = match content(ty) {
            ty if ty.is_deck() => {
                let cards = format!("[{}]", scope.type_name(ty).trim_start_matches(DECK_OF));
                PILES.map(|pile| (pile.into(), cards.clone())).into()
            }
            Type::Dice => {
                let numbers = DiceOp::PARTS.map(|part| (part.into(), "int".into()));
                numbers.into_iter().chain([("terms".into(), "[Dice]".into())]).collect()
            }
            Type::Record(def) => {
                let fields = def.fields.iter();
                fields.map(|it| (it.name.clone(), scope.bounded_name(&it.ty, it.bounds))).collect()
            }
            Type::Enum(def) if &*def.name == "Skill" => vec![("on".into(), "Attribute".into())],
            Type::Enum(def) => {
                let members = scope.cards.get(&def.name).into_iter().flatten();
                members.filter_map(|(name, it)| entry(name, it)).collect()
            }
            Type::Sheet(kinds) => {
                let members =
                    scope.kinds_in(*kinds).flat_map(|kind| &scope.kinds[kind as usize].members);
                let member = |(name, it): (&String, &Member)| match it.slot {
                    Some((_, Role::Timer)) => Some((name.as_str().into(), "bool".into())),
                    _ => entry(name, &it.entry),
                };
                members.filter_map(member).collect()
            }
            _ => Vec::new(),
        };
        all.sort();
        all.dedup_by(|a, b| a.0 == b.0);
        all
    }
}
