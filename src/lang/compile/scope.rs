//! What the names of a stack of rulesets mean. Code is lowered against this, and never changes it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::purity::Acts;
use crate::core::diagnostic::{FileId, Span};
use crate::core::ir::{Bounds, EnumType, FunctionId, Kinds, MovingBounds, Role, Type, Word};
use crate::lang::syntax::ast::Expr;

/// The kind that top-level fields belong to.
pub const CHARACTER: u32 = 1;

/// The parts that every `Trait` starts with.
pub const TRAIT_PARTS: [&str; 4] = ["name", "kind", "lasts", "uses"];
pub const TRAIT_LASTS: usize = 2;
pub const TRAIT_USES: usize = 3;

/// Everything that is compiled on its own (a rule, a constant, a field's default) is an *item*.
/// An item is known by its function.
pub type ItemId = FunctionId;

#[derive(Debug, Default)]
pub struct Scope {
    /// For each item, what is known of it once it has been compiled.
    pub signatures: Vec<Option<Signature>>,
    /// For each function, what it may do. Empty until every item has been compiled.
    pub acts: Vec<Acts>,
    /// Each file's place in the stack, and for each ruleset there, whether it stands on each other.
    pub layer_of: FxHashMap<FileId, usize>,
    pub ancestors: Vec<Vec<bool>>,
    pub callables: FxHashMap<String, Entry>,
    /// The names of the functions that every ruleset has.
    pub built_ins: Vec<&'static str>,
    pub events: FxHashMap<String, Entry>,
    pub types: FxHashMap<String, (Named, Option<Span>)>,
    pub values: FxHashMap<String, Vec<(Global, Option<Span>)>>,
    pub kinds: Vec<SheetScope>,
    /// The global slot that lists the whole cast.
    pub everyone: u32,
    pub decks: Vec<Deck>,
    /// For each enum of cards, its fields and effects.
    pub cards: FxHashMap<Arc<str>, FxHashMap<String, Entry>>,
    /// For each choice, the policies that name it, in order.
    pub policies: FxHashMap<String, Vec<Policy>>,
    /// In the order of `Clock`'s values.
    pub clocks: Vec<Clock>,
    /// For each listed skill, its attribute, or `NONE`.
    pub skill_attributes: Vec<Word>,
    /// For each kind of trait, its fields, and whether each must be given.
    pub trait_fields: Vec<Vec<(String, bool)>>,
    /// Names whose declarations couldn't be read. Using one is no further error.
    pub broken: FxHashSet<String>,
    /// Whether any constant is overridden, so that a range may not be the one that a rule expects.
    pub constants_overridden: bool,
    /// The names of the fields whose ranges a setting overrides.
    pub overridden_fields: FxHashSet<String>,
}

/// A declared name that stands for an item.
#[derive(Debug, Clone, Copy)]
pub struct Entry {
    pub item: ItemId,
    pub span: Option<Span>,
}

#[derive(Debug, Clone)]
pub enum Named {
    Known(Type),
    /// The result of this item.
    Record(ItemId),
}

#[derive(Debug, Clone)]
pub enum Global {
    Const(ItemId),
    /// With its global slot.
    Option(ItemId, u32),
    /// An enum value, or the sheet of a `single`.
    Word(Word, Type),
    Deck(usize),
}

#[derive(Debug, Default)]
pub struct SheetScope {
    pub type_name: String,
    /// The number of its only sheet.
    pub single: Option<Word>,
    /// The global slot that lists its sheets.
    pub roster: u32,
    pub members: FxHashMap<String, Member>,
}

/// A field or a derived value.
#[derive(Debug, Clone, Copy)]
pub struct Member {
    /// Its function gives the field's default, or the derived value.
    pub entry: Entry,
    pub slot: Option<(u32, Role)>,
    /// What runs after it changes, given the sheet and the old value.
    pub changed: Option<ItemId>,
    /// For a field with modifiers, the function of the sheet that reads it.
    pub adjusted: Option<ItemId>,
    /// Whether explanations leave out its changes.
    pub is_hidden: bool,
}

#[derive(Debug)]
pub struct Deck {
    pub name: Arc<str>,
    /// The kind of sheet of which each has one, or the globals' for a deck that is shared.
    pub kind: u32,
    /// Its function gives all its cards.
    pub item: ItemId,
    /// Its function gives the deck as a value, of its sheet if it has one.
    pub value: ItemId,
    /// The slot for the pile. The discards come next.
    pub pile: u32,
}

#[derive(Debug)]
pub struct Policy {
    pub slot: u32,
    pub key: Expr,
}

#[derive(Debug)]
pub struct Clock {
    pub item: ItemId,
    /// For the base of a family, the function that passes a number of its ticks.
    pub advance: Option<ItemId>,
    /// For the base of a family of several, the global slot for where their cycle stands.
    pub phase: Option<u32>,
}

#[derive(Debug, Clone)]
pub struct Signature {
    pub params: Vec<Param>,
    pub result: Type,
    /// The range that the result lies in.
    pub bounds: Bounds,
    pub detail: Detail,
    /// Whether it, or anything that it stands in for, does more than give a value and roll for it.
    pub has_effect: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Plain,
    /// A constant whose value is this word.
    Constant(Word),
    /// A field with no default.
    Required,
    /// A field with a default, and the ends of its range that move, if any.
    Bounded(MovingBounds),
    Record,
    /// An effect of a card.
    Effect,
    /// With the function that rolls its key, for a random table.
    Table(Option<FunctionId>),
    /// A rule of a sheet, whose hidden first parameter is `self`.
    Owned {
        uses_self: bool,
    },
    /// How many ticks of which clock it is.
    Clock {
        size: i64,
        base: Word,
    },
    /// A reaction to a clock, which is to be called only if this function of its sheet holds.
    Guarded(FunctionId),
}

#[derive(Debug, Clone)]
pub struct Param {
    pub name: Arc<str>,
    pub ty: Type,
    pub bounds: Bounds,
    pub default: Option<Fallback>,
    pub span: Span,
}

/// The default of a parameter.
#[derive(Debug, Clone, Copy)]
pub enum Fallback {
    Word(Word),
    /// A function of this many of the parameters before it.
    Call(FunctionId, usize),
}

impl Signature {
    pub fn moving_bounds(&self) -> MovingBounds {
        if let Detail::Bounded(moving) = self.detail { moving } else { MovingBounds::default() }
    }

    pub fn new(params: Vec<Param>, result: Type) -> Self {
        Self { params, result, bounds: Bounds::ANY, detail: Detail::Plain, has_effect: false }
    }
}

impl Param {
    pub fn new(name: &str, ty: Type, span: Span) -> Self {
        Self { name: name.into(), ty, bounds: Bounds::ANY, default: None, span }
    }
}

impl Scope {
    /// Whether what is written at one place can know of what is written at another. A query knows all.
    pub fn knows(&self, reader: Span, written: Span) -> bool {
        let [reader, written] = [reader, written].map(|span| self.layer_of.get(&span.file));
        reader.zip(written).is_none_or(|(&reader, &written)| self.ancestors[reader][written])
    }

    pub fn signature(&self, item: ItemId) -> Option<&Signature> {
        self.signatures[item.0 as usize].as_ref()
    }

    /// The type of this name, if it is known by now.
    pub fn named(&self, name: &str) -> Option<&Type> {
        match &self.types.get(name)?.0 {
            Named::Known(ty) => Some(ty),
            Named::Record(item) => Some(&self.signature(*item)?.result),
        }
    }

    /// A type that every ruleset has.
    pub fn built_in(&self, name: &str) -> Type {
        self.named(name).cloned().unwrap_or(Type::Never)
    }

    pub fn enumeration(&self, name: &str) -> Option<&Arc<EnumType>> {
        match self.named(name)? {
            Type::Enum(def) => Some(def),
            _ => None,
        }
    }

    /// The place of the value `name` in an enum, and where it is declared.
    pub fn rank(&self, ty: &Type, name: &str) -> Option<(Word, Option<Span>)> {
        self.values.get(name)?.iter().find_map(|(global, span)| match global {
            Global::Word(word, of) if of == ty => Some((*word, *span)),
            _ => None,
        })
    }

    /// The numbers of the kinds in a set.
    pub fn kinds_in(&self, kinds: Kinds) -> impl Iterator<Item = u32> + use<> {
        (CHARACTER..self.kinds.len() as u32).filter(move |kind| kinds >> kind & 1 == 1)
    }

    pub fn any_kind(&self) -> Kinds {
        self.kinds_in(Kinds::MAX).map(|kind| 1 << kind).sum()
    }

    pub fn member(&self, kind: u32, name: &str) -> Option<&Member> {
        self.kinds[kind as usize].members.get(name)
    }

    /// Whether each sheet of this kind has a deck of this name.
    pub fn has_deck(&self, kind: u32, name: &str) -> bool {
        self.decks.iter().any(|deck| deck.kind == kind && *deck.name == *name)
    }

    /// The names of the fields and derived values of all these kinds.
    pub fn member_names(&self, kinds: Kinds) -> impl Iterator<Item = &str> {
        self.kinds_in(kinds)
            .flat_map(|kind| self.kinds[kind as usize].members.keys())
            .map(|it| &**it)
    }

    /// Whether any of these kinds has a field or derived value of this name.
    pub fn has_member(&self, kinds: Kinds, name: &str) -> bool {
        self.kinds_in(kinds).any(|kind| self.member(kind, name).is_some())
    }

    /// Those of these kinds that have a field or derived value of this name.
    pub fn holders(&self, kinds: Kinds, name: &str) -> Vec<(u32, Member)> {
        self.kinds_in(kinds).filter_map(|kind| Some((kind, *self.member(kind, name)?))).collect()
    }

    /// The kind whose field is meant by a listener that belongs to `owner`: that kind, or else the
    /// first that has one. Only with `any` can an owner listen to another kind.
    pub fn holder(&self, owner: Option<u32>, any: bool, field: &str) -> u32 {
        let own = owner.filter(|&kind| !any || self.member(kind, field).is_some());
        let first = || self.holders(Kinds::MAX, field).first().map(|(kind, _)| *kind);
        own.or_else(first).unwrap_or(CHARACTER)
    }

    /// Whether any of these kinds has modifiers on a field of this name.
    pub fn is_adjusted(&self, kinds: Kinds, field: &str) -> bool {
        self.holders(kinds, field).iter().any(|(_, member)| member.adjusted.is_some())
    }

    /// Whether every item has been compiled, so that this is a query or a test.
    pub fn is_finished(&self) -> bool {
        !self.acts.is_empty()
    }
}
