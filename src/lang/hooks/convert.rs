//! Values on their way into a script, and checked on their way out.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use rhai::{Array, Dynamic, ImmutableString, Map};
use rustc_hash::FxHashMap;

use super::halt::Halt;
use super::{MOST_ITEMS, fuel};
use crate::core::diagnostic::{Diagnostic, FileId, Span, nearest};
use crate::core::dice::Dice;
use crate::core::ir::{Bounds, EnumType, Heap, Kinds, NONE, RecordType, Type, Word, key};

/// The most notations that a thread remembers.
const MOST_NOTATIONS: usize = 1_000;

/// A sheet, as a script holds it.
#[derive(Debug, Clone, Copy)]
pub struct Sheet {
    pub word: Word,
    /// The kinds that it may be.
    pub kinds: Kinds,
    /// The hook's parameter that it came in by.
    pub parameter: Option<usize>,
}

/// What it takes to read and make words.
#[derive(Debug, Default)]
pub struct Values {
    pub heap: Heap,
    /// Each sheet's name, as text.
    pub sheets: Vec<Word>,
    /// The enums and records among all that the hook takes and gives.
    pub types: Arc<[Type]>,
    /// Enum values, skills and dice are strings, so that `switch` works on them. rhai's copies of a
    /// string share its address, by which the type of one that came from the rules is found here.
    pub origins: FxHashMap<usize, (ImmutableString, Type)>,
    /// Notation that has been read, as a pool or not. Reading it costs more than a whole replay.
    notations: FxHashMap<(ImmutableString, bool), Vec<Word>>,
}

impl Values {
    /// A word as a script sees it. Any word will do.
    pub fn show(&mut self, word: Word, ty: &Type, parameter: Option<usize>) -> Dynamic {
        let items = match ty {
            Type::List(_) | Type::Tuple(_) | Type::Record(_) => self.heap.items(word),
            _ => &[],
        };
        // One item too many is enough for the script to be stopped.
        let items = items[..items.len().min(MOST_ITEMS + 1)].to_vec();
        fuel::charge(items.len());
        let items = items.into_iter();
        let mut part = |word, ty| self.show(word, ty, parameter);
        match ty {
            Type::Unit | Type::Never => Dynamic::UNIT,
            Type::Int => word.into(),
            Type::Bool => (word != 0).into(),
            Type::Optional(_) if word == NONE => Dynamic::UNIT,
            Type::Optional(content) => part(word, content),
            Type::List(item) => items.map(|word| part(word, item)).collect(),
            Type::Tuple(parts) => items.zip(&**parts).map(|(word, ty)| part(word, ty)).collect(),
            Type::Record(def) => Dynamic::from_map(
                items
                    .zip(&def.fields)
                    .map(|(word, field)| (field.name.as_ref().into(), part(word, &field.ty)))
                    .collect(),
            ),
            Type::Sheet(kinds) => Dynamic::from(Sheet { word, kinds: *kinds, parameter }),
            Type::Text | Type::Name | Type::Dice | Type::Enum(_) => {
                self.text_of(self.heap.value(word, ty, &[]).to_string().into(), ty.clone())
            }
        }
    }

    /// A string that stands for a value of this type.
    pub fn text_of(&mut self, text: ImmutableString, ty: Type) -> Dynamic {
        self.origins.insert(text.as_ptr().addr(), (text.clone(), ty));
        text.into()
    }

    /// The type of a string, if it came from the rules.
    pub fn origin(&self, value: &Dynamic) -> Option<&Type> {
        let address = value.as_immutable_string_ref().ok()?.as_ptr().addr();
        self.origins.get(&address).map(|(_, ty)| ty)
    }

    /// A script's value as a word of this type, or what is wrong with it.
    pub fn word(&mut self, value: &Dynamic, ty: &Type) -> Result<Word, String> {
        let text = value.as_immutable_string_ref().ok();
        let list = value.as_array_ref().ok();
        let word = match (ty, text, list) {
            (Type::Unit, ..) => Some(0),
            (Type::Optional(_), ..) if value.is_unit() => Some(NONE),
            (Type::Optional(content), ..) => match self.word(value, content)? {
                NONE => return Err(format!("{NONE} is too far below zero")),
                word => Some(word),
            },
            (Type::Int, ..) => value.as_int().ok(),
            (Type::Bool, ..) => value.as_bool().ok().map(Word::from),
            (Type::Text, Some(text), _) => Some(self.heap.intern(&text)),
            (Type::Name, Some(name), _) => Some(self.heap.intern(&key(&name))),
            (Type::Enum(def), Some(name), _) => Some(rank(def, &name)? as Word),
            (Type::Dice, Some(text), _) => Some(self.dice(&text, false)?),
            (Type::Sheet(kinds), ..) => {
                let sheet = value.read_lock::<Sheet>();
                sheet.filter(|sheet| sheet.kinds & !kinds == 0).map(|sheet| sheet.word)
            }
            (Type::List(item), _, Some(list)) => {
                Some(self.pack(list.iter().zip(std::iter::repeat(&**item)))?)
            }
            (Type::Tuple(parts), _, Some(list)) if list.len() == parts.len() => {
                Some(self.pack(list.iter().zip(&**parts))?)
            }
            (Type::Record(def), ..) => {
                value.as_map_ref().ok().map(|fields| self.record(&fields, def)).transpose()?
            }
            _ => None,
        };
        word.ok_or_else(|| format!("{} is needed, not {}", wanted(ty), self.quoted(value)))
    }

    /// The word for dice that can be rolled, for their total or as a pool.
    pub fn dice(&mut self, text: &ImmutableString, pool: bool) -> Result<Word, String> {
        let key = (text.clone(), pool);
        if let Some(words) = self.notations.get(&key) {
            return Ok(self.heap.pack(words));
        }
        // A script may have filled the count in, so one die can be counted like any other number.
        let counted = |why| {
            text.strip_prefix("1d")
                .and_then(|rest| read_dice(&format!("(1)d{rest}"), pool).ok())
                .ok_or(why)
        };
        let words = read_dice(text, pool)
            .or_else(counted)
            .map_err(|problem| problem.message)?
            .encode(|n| n);
        if self.notations.len() == MOST_NOTATIONS {
            self.notations.clear();
        }
        Ok(self.heap.pack(self.notations.entry(key).or_insert(words)))
    }

    fn pack<'a>(
        &mut self,
        parts: impl Iterator<Item = (&'a Dynamic, &'a Type)>,
    ) -> Result<Word, String> {
        let words: Result<Vec<_>, _> = parts.map(|(value, ty)| self.word(value, ty)).collect();
        Ok(self.heap.pack(&words?))
    }

    fn record(&mut self, fields: &Map, def: &RecordType) -> Result<Word, String> {
        let names = || def.fields.iter().map(|field| &*field.name);
        if let Some(key) = fields.keys().find(|key| names().all(|name| name != key.as_str())) {
            return Err(format!("`{}` has no field `{key}`{}", def.name, hint(key, names())));
        }
        let words = def.fields.iter().map(|field| {
            let name = &field.name;
            let word = match fields.get(&**name) {
                Some(value) => self.word(value, &field.ty),
                None if matches!(field.ty, Type::Optional(_)) => Ok(NONE),
                None => Err("a value is needed".to_owned()),
            };
            // A trait has the fields of every kind, and those that its own kind lacks are 0.
            let unused = |word| word == 0 && &*def.name == "Trait" && &**name != "uses";
            word.and_then(|word| match self.outside(word, &field.ty, field.bounds) {
                Some(number) if !unused(word) => {
                    Err(format!("{number} is outside {}", field.bounds))
                }
                _ => Ok(word),
            })
            .map_err(|problem| format!("for `{name}` of `{}`, {problem}", def.name))
        });
        let words = words.collect::<Result<Vec<_>, _>>()?;
        Ok(self.heap.pack(&words))
    }

    /// A number in a value that lies outside its range.
    fn outside(&self, word: Word, ty: &Type, bounds: Bounds) -> Option<Word> {
        match ty {
            Type::Int if !bounds.contains(word) => Some(word),
            Type::Optional(content) if word != NONE => self.outside(word, content, bounds),
            Type::List(item) => {
                self.heap.items(word).iter().find_map(|&it| self.outside(it, item, bounds))
            }
            _ => None,
        }
    }

    /// The items of a list or a range.
    pub fn items(&self, value: &Dynamic) -> Result<Array, Halt> {
        let numbers: Box<dyn Iterator<Item = i64>> = if let Ok(list) = value.as_array_ref() {
            return Ok(list.clone());
        } else if let Some(range) = value.read_lock::<Range<i64>>() {
            Box::new(range.clone())
        } else if let Some(range) = value.read_lock::<RangeInclusive<i64>>() {
            Box::new(range.clone())
        } else {
            return Err(format!("a list is needed, not {}", self.quoted(value)).into());
        };
        let list: Array = numbers.take(MOST_ITEMS + 1).map(Dynamic::from).collect();
        if list.len() > MOST_ITEMS { Err(Halt::too_large()) } else { Ok(list) }
    }

    /// The names of the fields that these maps hold, in the order in which their record declares
    /// them. If it isn't plain which record that is, they are in the order of the alphabet.
    pub fn fields<'m>(&self, maps: &[&'m Map]) -> Result<Vec<&'m str>, Vec<&'m str>> {
        let names: BTreeSet<&str> =
            maps.iter().flat_map(|map| map.keys()).map(|it| &**it).collect();
        let mut orders = self.types.iter().filter_map(|ty| {
            let Type::Record(def) = ty else { return None };
            let known = def.fields.iter().filter_map(|field| names.get(&*field.name).copied());
            Some(Vec::from_iter(known)).filter(|order| order.len() == names.len())
        });
        let order = orders.next().filter(|first| orders.all(|other| other == *first));
        order.ok_or_else(|| names.into_iter().collect())
    }

    pub fn name_of(&self, sheet: Sheet) -> &str {
        self.sheets.get(sheet.word as usize).map_or("", |&name| self.heap.text(name))
    }

    /// A value as a player reads it.
    pub fn label(&self, value: &Dynamic) -> String {
        if let Some(sheet) = value.read_lock::<Sheet>() {
            self.name_of(*sheet).to_owned()
        } else if let Ok(list) = value.as_array_ref() {
            format!("[{}]", list.iter().map(|it| self.label(it)).collect::<Vec<_>>().join(", "))
        } else if let Ok(record) = value.as_map_ref() {
            let names = self.fields(&[&record]).unwrap_or_else(|names| names);
            let fields = names.iter().map(|&name| format!("{name}: {}", self.label(&record[name])));
            format!("({})", fields.collect::<Vec<_>>().join(", "))
        } else if value.is_unit() {
            "none".to_owned()
        } else {
            value.to_string()
        }
    }

    /// A value as an error shows it.
    pub fn quoted(&self, value: &Dynamic) -> String {
        match self.label(value) {
            name if let Some(Type::Enum(def)) = self.origin(value) => {
                format!("the `{}` \"{name}\"", def.name)
            }
            text if value.is_string() => format!("the text \"{text}\""),
            name if value.is::<Sheet>() => format!("the sheet {name}"),
            _ if value.is_unit() => "nothing".to_owned(),
            other => other,
        }
    }
}

/// The place of an enum's value, by its name.
fn rank(def: &EnumType, name: &str) -> Result<usize, String> {
    let found = def.values.iter().position(|value| &**value == name);
    found
        .ok_or_else(|| format!("`{}` has no value \"{name}\"{}", def.name, hint(name, &def.values)))
}

/// The end of a message about an unknown name.
pub fn hint<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    nearest(name, known).map(|near| format!(" (did you mean `{near}`?)")).unwrap_or_default()
}

/// Reads notation that can be rolled, for its total or as a pool. The problem has no place.
pub fn read_dice(text: &str, pool: bool) -> Result<Dice, Diagnostic> {
    let whole = Span::new(FileId::default(), 0..text.len());
    let dice = crate::lang::syntax::parse_dice(whole, text).and_then(|dice| {
        dice.validate().map_err(|fault| fault.at(whole))?;
        let one_term = matches!(&dice.terms[..], [(1, term)] if !term.counts());
        if pool && !(one_term && dice.constant == 0) {
            return Err(problem!("A pool is one kind of die, with nothing added or counted"));
        }
        Ok(dice)
    });
    dice.map_err(|problem| Diagnostic {
        help: problem.help,
        ..problem!("\"{text}\" can't be rolled. {}", problem.message)
    })
}

fn wanted(ty: &Type) -> String {
    match ty {
        Type::Unit | Type::Never => "nothing".into(),
        Type::Int => "a number".into(),
        Type::Bool => "true or false".into(),
        Type::Text | Type::Name => "text".into(),
        Type::Enum(def) => format!("the name of a value of `{}`", def.name),
        Type::Sheet(_) => "a sheet of the declared kind".into(),
        Type::Optional(content) => wanted(content),
        Type::List(_) => "a list".into(),
        Type::Tuple(parts) => format!("a list of {} values", parts.len()),
        Type::Record(def) => format!("a `{}`", def.name),
        Type::Dice => "dice notation in quotes".into(),
    }
}
