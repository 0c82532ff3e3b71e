//! Values as they stand outside the machine, and the one order that all values have.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use super::{Heap, NONE, Type, Word};
use crate::core::dice::Dice;

/// A value that a query can give. Values of one type order as they do in the language.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    /// `none`, or no value at all.
    None,
    /// A truth value.
    Bool(bool),
    /// A number.
    Int(i64),
    /// Text, a made-up skill, a deck's name, or dice not yet rolled.
    Text(Arc<str>),
    /// An enum value or a sheet: its place among its fellows, and its name.
    Named(i64, Arc<str>),
    /// A list.
    List(Vec<Value>),
    /// A tuple.
    Tuple(Vec<Value>),
    /// A record's fields, in order.
    Record(Vec<(Arc<str>, Value)>),
}

impl Heap {
    /// Reads a word. `sheets` holds each sheet's name, as text.
    pub fn value(&self, word: Word, ty: &Type, sheets: &[Word]) -> Value {
        let part = |word, ty| self.value(word, ty, sheets);
        let items = || self.items(word).iter().copied();
        match ty {
            Type::Unit | Type::Never => Value::None,
            Type::Int => Value::Int(word),
            Type::Bool => Value::Bool(word != 0),
            Type::Text | Type::Name => Value::Text(self.text(word).into()),
            Type::Enum(def) => {
                Value::Named(word, def.values.get(word as usize).cloned().unwrap_or_default())
            }
            Type::Sheet(_) => Value::Named(
                word,
                self.text(sheets.get(word as usize).copied().unwrap_or(0)).into(),
            ),
            Type::Optional(_) if word == NONE => Value::None,
            Type::Optional(content) => part(word, content),
            Type::List(item) => Value::List(items().map(|word| part(word, item)).collect()),
            Type::Tuple(parts) => {
                Value::Tuple(items().zip(&**parts).map(|(word, ty)| part(word, ty)).collect())
            }
            Type::Record(def) if ty.is_deck() => {
                let parts = items().zip(&def.fields).filter(|(word, _)| *word != NONE);
                let names = Vec::from_iter(parts.map(|(word, it)| part(word, &it.ty).to_string()));
                Value::Text(names.join(".").into())
            }
            Type::Record(def) => Value::Record(
                items()
                    .zip(&def.fields)
                    .map(|(word, field)| (field.name.clone(), part(word, &field.ty)))
                    .collect(),
            ),
            Type::Dice => Value::Text(Dice::decode(self.items(word)).to_string().into()),
        }
    }

    /// Orders two words of one type.
    pub fn compare(&self, a: Word, b: Word, ty: &Type) -> Ordering {
        if a == b || ty.orders_by_word() {
            return a.cmp(&b);
        }
        let by_parts = |types: &mut dyn Iterator<Item = &Type>| {
            let (a, b) = (self.items(a), self.items(b));
            let mut parts = a.iter().zip(b).zip(types).map(|((&a, &b), ty)| self.compare(a, b, ty));
            parts.find(|order| order.is_ne()).unwrap_or(a.len().cmp(&b.len()))
        };
        match ty {
            Type::Optional(_) if a == NONE || b == NONE => a.cmp(&b),
            Type::Optional(content) => self.compare(a, b, content),
            Type::List(item) => by_parts(&mut std::iter::repeat(&**item)),
            Type::Tuple(parts) => by_parts(&mut parts.iter()),
            Type::Record(def) => by_parts(&mut def.fields.iter().map(|field| &field.ty)),
            Type::Dice => self.dice_key(a).cmp(&self.dice_key(b)),
            _ => self.text(a).cmp(self.text(b)),
        }
    }

    /// See [`Build::Exchange`](super::Build::Exchange).
    pub fn exchanged(&mut self, word: Word, ty: &Type, lists @ [old, new]: [Word; 2]) -> Word {
        let items = self.items(word).to_vec();
        let types = match ty {
            _ if word == NONE || !ty.has_sheets() => return word,
            Type::Sheet(_) => {
                let mut pairs = self.items(old).iter().zip(self.items(new));
                return pairs.find(|pair| *pair.0 == word).map_or(word, |pair| *pair.1);
            }
            Type::Optional(content) => return self.exchanged(word, content, lists),
            Type::List(item) => vec![&**item; items.len()],
            _ => ty.parts().unwrap_or_default(),
        };
        let parts = items.into_iter().zip(types).map(|(part, ty)| self.exchanged(part, ty, lists));
        let parts = Vec::from_iter(parts);
        self.pack(&parts)
    }

    /// What dice are ordered by: their greatest sum, their least, and then how they are written.
    pub fn dice_key(&self, word: Word) -> Value {
        let dice = Dice::decode(self.items(word));
        let (least, greatest) = dice.size().unwrap_or_default();
        Value::Tuple(vec![
            Value::Int(greatest),
            Value::Int(least),
            Value::Text(dice.to_string().into()),
        ])
    }
}

impl Type {
    /// Whether any of the plain values that it is made of has a `wanted` type.
    pub fn has_part(&self, wanted: &impl Fn(&Type) -> bool) -> bool {
        match self {
            Type::Optional(inner) | Type::List(inner) => inner.has_part(wanted),
            Type::Tuple(parts) => parts.iter().any(|part| part.has_part(wanted)),
            Type::Record(def) => def.fields.iter().any(|field| field.ty.has_part(wanted)),
            _ => wanted(self),
        }
    }

    /// The types of a tuple's or a record's parts, in the order that they are compared in.
    pub fn parts(&self) -> Option<Vec<&Type>> {
        match self {
            Type::Tuple(parts) => Some(parts.iter().collect()),
            Type::Record(record) => Some(record.fields.iter().map(|field| &field.ty).collect()),
            _ => None,
        }
    }

    pub fn has_sheets(&self) -> bool {
        self.has_part(&|part| matches!(part, Type::Sheet(_)))
    }

    /// Whether the rules may order such values by arithmetic. Sheets go through `Compare`, so that a
    /// trace can tell whether their order shows.
    pub fn orders_by_arithmetic(&self) -> bool {
        self.orders_by_word() && !self.has_sheets()
    }

    /// Whether values of this type order as their words do.
    pub fn orders_by_word(&self) -> bool {
        match self {
            Type::Unit | Type::Never | Type::Int | Type::Bool | Type::Enum(_) | Type::Sheet(_) => {
                true
            }
            Type::Optional(content) => content.orders_by_word(),
            _ => false,
        }
    }
}

/// As a query would write it, but with text unquoted. With `{:#}`, as prose: names have spaces
/// for underscores, and an outer list has no brackets.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = |out: &mut fmt::Formatter<'_>, items: &[Value]| {
            items.iter().enumerate().try_for_each(|(n, item)| {
                out.write_str(if n == 0 { "" } else { ", " })?;
                match item {
                    Value::List(_) => write!(out, "{item}"),
                    _ => item.fmt(out),
                }
            })
        };
        match self {
            Value::None => out.write_str("none"),
            Value::Bool(truth) => write!(out, "{truth}"),
            Value::Int(number) => write!(out, "{number}"),
            Value::Named(_, name) if out.alternate() => out.write_str(&name.replace('_', " ")),
            Value::Text(text) | Value::Named(_, text) => out.write_str(text),
            Value::List(items) if out.alternate() && !items.is_empty() => parts(out, items),
            Value::List(items) => out.write_str("[").and(parts(out, items)).and(out.write_str("]")),
            Value::Tuple(items) => {
                out.write_str("(").and(parts(out, items)).and(out.write_str(")"))
            }
            Value::Record(fields) => {
                let fields: Vec<_> =
                    fields.iter().map(|(name, value)| format!("{name}: {value}")).collect();
                write!(out, "({})", fields.join(", "))
            }
        }
    }
}
