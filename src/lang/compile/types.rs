//! How types relate to one another, and how they are named.
//!
//! `Never` is also the type of whatever has an error in it. It fits anywhere, so one mistake
//! gives one message.

use std::sync::Arc;

use itertools::Itertools;

use super::scope::{Deck, Param, Scope, Signature};
use crate::core::ir::{
    Bounds, DECK_OF, EnumType, RecordField, RecordType, Type, Word, capital, content,
};

/// How deeply lists, tuples and records may nest in a type.
pub const DEEPEST_TYPE: usize = 32;
/// How many parts a type may have in all.
pub const LARGEST_TYPE: usize = 4096;

pub fn optional(ty: Type) -> Type {
    match ty {
        Type::Optional(_) => ty,
        _ => Type::Optional(Arc::new(ty)),
    }
}

pub fn list_of(item: Type) -> Type {
    Type::List(Arc::new(item))
}

/// What the items should be, where a value of the type `hint` is expected.
pub fn item_hint(hint: Option<&Type>) -> Option<&Type> {
    match content(hint?) {
        Type::List(item) if **item != Type::Never => Some(item),
        _ => hint.filter(|hint| **hint == Type::Never),
    }
}

/// Whether a value of one type can be used as the other, perhaps after a check when it happens.
pub fn fits(from: &Type, to: &Type) -> bool {
    match (content(from), content(to)) {
        (Type::Never, _) | (_, Type::Never) | (Type::Name, Type::Text) => true,
        (Type::Sheet(from), Type::Sheet(to)) => from & to != 0,
        (Type::List(from), Type::List(to)) => fits(from, to),
        (Type::Tuple(from), Type::Tuple(to)) => {
            from.len() == to.len() && from.iter().zip(&**to).all(|(from, to)| fits(from, to))
        }
        (from, to) => from == to,
    }
}

/// The narrowest type that holds the values of both.
pub fn join(a: &Type, b: &Type) -> Option<Type> {
    Some(match (a, b) {
        (Type::Never, other) | (other, Type::Never) => other.clone(),
        _ if a == b => a.clone(),
        (Type::Unit, _) | (_, Type::Unit) => return None,
        (Type::Optional(_), _) | (_, Type::Optional(_)) => optional(join(content(a), content(b))?),
        (Type::Name, Type::Text) | (Type::Text, Type::Name) => Type::Text,
        (Type::Sheet(a), Type::Sheet(b)) => Type::Sheet(a | b),
        (Type::List(a), Type::List(b)) => list_of(join(a, b)?),
        (Type::Tuple(a), Type::Tuple(b)) if a.len() == b.len() => {
            Type::Tuple(a.iter().zip(&**b).map(|(a, b)| join(a, b)).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

/// Whether it comes from `none` or `[]`, and so doesn't say what it holds.
pub fn is_vague(ty: &Type) -> bool {
    match ty {
        Type::Optional(inner) | Type::List(inner) => **inner == Type::Never || is_vague(inner),
        Type::Tuple(parts) => parts.iter().any(is_vague),
        _ => false,
    }
}

pub fn is_within_limits(ty: &Type) -> bool {
    fn visit(ty: &Type, depth: usize, parts: &mut usize) -> bool {
        *parts += 1;
        depth <= DEEPEST_TYPE
            && *parts <= LARGEST_TYPE
            && match ty {
                Type::Optional(inner) => visit(inner, depth, parts),
                Type::List(inner) => visit(inner, depth + 1, parts),
                Type::Tuple(all) => all.iter().all(|part| visit(part, depth + 1, parts)),
                Type::Record(def) => def.fields.iter().all(|it| visit(&it.ty, depth + 1, parts)),
                _ => true,
            }
    }
    visit(ty, 0, &mut 0)
}

/// `success_rating` as `SuccessRating`.
pub fn capitalised(name: &str) -> String {
    name.split('_').map(capital).collect()
}

impl Scope {
    /// `deck of card`: a record of the sheet that has the deck, unless it is shared, and its name.
    pub fn deck_type(&self, card: &Type) -> Type {
        let values = self.decks.iter().map(|deck| deck.name.clone()).collect();
        let names = Type::Enum(Arc::new(EnumType { name: "deck".into(), values }));
        let fields = [("owner", optional(Type::Sheet(self.any_kind()))), ("name", names)];
        let fields =
            fields.map(|(name, ty)| RecordField { name: name.into(), ty, bounds: Bounds::ANY });
        let name = format!("{DECK_OF}{}", self.type_name(card)).into();
        Type::Record(Arc::new(RecordType { name, fields: fields.into() }))
    }

    /// The word for a deck's name in such a record. Decks of different kinds of sheet can share one.
    pub fn deck_rank(&self, deck: &Deck) -> Word {
        self.decks.iter().take_while(|other| other.name != deck.name).count() as Word
    }

    /// A type as it would be written.
    pub fn type_name(&self, ty: &Type) -> String {
        self.bounded_name(ty, Bounds::ANY)
    }

    /// The same, with a range in place of `int`.
    pub fn bounded_name(&self, ty: &Type, bounds: Bounds) -> String {
        match ty {
            Type::Unit => "nothing".into(),
            Type::Never => "_".into(),
            Type::Int if bounds == Bounds::ANY => "int".into(),
            Type::Int => bounds.to_string(),
            Type::Bool => "bool".into(),
            Type::Text => "text".into(),
            Type::Name => "Skill".into(),
            Type::Dice => "Dice".into(),
            Type::Enum(def) => def.name.to_string(),
            Type::Record(def) => def.name.to_string(),
            Type::Sheet(kinds) if *kinds == self.any_kind() && kinds.count_ones() > 1 => {
                "Sheet".into()
            }
            Type::Sheet(kinds) => {
                self.kinds_in(*kinds).map(|kind| &self.kinds[kind as usize].type_name).join(" | ")
            }
            Type::Optional(inner) if **inner == Type::Never => "none".into(),
            Type::Optional(inner) => format!("{}?", self.bounded_name(inner, bounds)),
            Type::List(item) => format!("[{}]", self.bounded_name(item, bounds)),
            Type::Tuple(parts) => {
                format!("({})", parts.iter().map(|part| self.type_name(part)).join(", "))
            }
        }
    }

    /// A type as it stands in a sentence: "a number".
    pub fn describe(&self, ty: &Type) -> String {
        match ty {
            Type::Unit => "no value".into(),
            Type::Int => "a number".into(),
            Type::Bool => "a truth value".into(),
            Type::Text => "text".into(),
            Type::Dice => "dice not yet rolled".into(),
            Type::Optional(inner) if **inner == Type::Never => "`none`".into(),
            Type::Optional(inner) => format!("{} or `none`", self.describe(inner)),
            Type::List(item) if **item == Type::Never => "a list".into(),
            Type::List(item) => format!("a list of `{}`", self.type_name(item)),
            Type::Tuple(_) => format!("a tuple `{}`", self.type_name(ty)),
            _ => {
                let name = self.type_name(ty);
                let vowel = name.starts_with(['A', 'E', 'I', 'O', 'U'])
                    && !["Eu", "Uni", "Us", "Ut"].iter().any(|start| name.starts_with(start));
                format!("{} `{name}`", if vowel { "an" } else { "a" })
            }
        }
    }

    /// `name(a: int, b: bool) -> int`
    pub fn signature_text(&self, name: &str, signature: &Signature) -> String {
        let param = |it: &Param| format!("{}: {}", it.name, self.bounded_name(&it.ty, it.bounds));
        let params = signature.params.iter().map(param).join(", ");
        match &signature.result {
            Type::Unit => format!("{name}({params})"),
            ty => format!("{name}({params}) -> {}", self.bounded_name(ty, signature.bounds)),
        }
    }
}
