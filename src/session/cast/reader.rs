//! Reading one value as a type. Lists, records and traits are in `compound`.

use std::borrow::Cow;

use super::dice;
use super::document::{Data, Node};
use super::schema::{Mode, Schema, within};
use crate::core::diagnostic::{Diagnostic, Span};
use crate::core::ir::{Bounds, EnumType, Kinds, NONE, Op, Type, Word};
use crate::engine::machine::World;
use crate::lang::compile::{CastNames, key};
use crate::lang::syntax::printed;

/// An error lists an enum's values only when there are no more than this.
const MOST_VALUES_LISTED: usize = 12;
/// The most problems that are shown for one cast. Later ones get no costly suggestions either.
pub const MAX_PROBLEMS: usize = 100;

/// Every method that gives `None` has added to `problems`, unless the value was `Broken`.
pub struct Reader<'a> {
    pub schema: &'a Schema<'a>,
    pub world: &'a mut World,
    pub names: &'a CastNames,
    pub mode: Mode,
    /// Whether it reads a file, which an earlier release may have written.
    pub is_stored: bool,
    pub problems: Vec<Diagnostic>,
    /// The made-up skills that fields have named, for checking once all sheets are read.
    pub skills_named: Vec<(String, Span)>,
}

/// What a value is for, and what it must be.
#[derive(Clone, Copy)]
pub struct Expected<'a> {
    pub name: &'a str,
    pub ty: &'a Type,
    pub bounds: Bounds,
}

impl<'a> Expected<'a> {
    /// Any value of a type.
    pub fn any(name: &'a str, ty: &'a Type) -> Self {
        Self { name, ty, bounds: Bounds::ANY }
    }
}

impl<'a> Reader<'a> {
    pub fn new(
        schema: &'a Schema<'a>,
        world: &'a mut World,
        names: &'a CastNames,
        mode: Mode,
    ) -> Self {
        Self {
            schema,
            world,
            names,
            mode,
            is_stored: mode != Mode::Cast,
            problems: Vec::new(),
            skills_named: Vec::new(),
        }
    }

    /// Reads one value by itself.
    pub fn read(mut self, node: &Node, expected: Expected<'_>) -> Result<Word, Vec<Diagnostic>> {
        self.value(node, expected).ok_or(self.problems)
    }

    pub fn fail<T>(&mut self, problem: Diagnostic) -> Option<T> {
        self.problems.push(problem);
        None
    }

    pub fn report<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_or_else(|problem| self.fail(problem), Some)
    }

    pub fn value(&mut self, node: &Node, expected: Expected<'_>) -> Option<Word> {
        let cell = if let Data::Cell(words) = &node.data { Some(&**words) } else { None };
        match (expected.ty, &node.data, node.words()) {
            (_, Data::Broken, _) => None,
            (Type::Optional(content), data, words) => {
                // TOML has no `none`, and the word itself is a fine text or name.
                let is_value = match &**content {
                    Type::Text | Type::Name => matches!(data, Data::Text(_)),
                    Type::Enum(def) => def.values.iter().any(|own| Some(&**own) == words),
                    Type::Sheet(_) => {
                        words != Some("none") && self.names.sheets.contains_key("none")
                    }
                    _ => false,
                };
                let none = matches!(data, Data::None { .. })
                    || !is_value && words.is_some_and(|words| words.eq_ignore_ascii_case("none"));
                let is_blank = cell.is_some_and(|words| {
                    printed::is_blank(words) && !self.is_named(content, words)
                });
                if none || is_blank || (*data == Data::Bool(false) && **content != Type::Bool) {
                    return Some(NONE);
                }
                self.value(node, Expected { ty: content, ..expected })
            }
            (Type::Int, data, _) => {
                let number = if let Data::Int(number) = data {
                    Some(*number)
                } else {
                    cell.and_then(printed::number)
                };
                match number.filter(|&number| number != NONE) {
                    Some(number) => {
                        self.report(within(expected.name, expected.bounds, number, node.at))
                    }
                    None => self.mismatch(node, expected.name, "a whole number"),
                }
            }
            (Type::Bool, Data::Bool(truth), _) => Some((*truth).into()),
            (Type::Bool, ..) => match cell.and_then(printed::truth) {
                Some(truth) => Some(truth.into()),
                None => self.mismatch(node, expected.name, "true or false"),
            },
            (Type::Text, _, Some(words)) => Some(self.world.heap.intern(words)),
            (Type::Name, _, Some(words)) => {
                self.skills_named.push((key(words), node.at));
                Some(self.world.heap.intern(&key(words)))
            }
            (Type::Enum(def), _, Some(words)) => self.enum_value(def, words, node.at),
            (Type::Sheet(kinds), _, Some(words)) => self.sheet(*kinds, words, node.at),
            (Type::Dice, _, Some(words)) => self.dice(words, node.at),
            (Type::Dice, Data::Int(number), _) => self.dice(&number.to_string(), node.at),
            (Type::Dice, ..) => self.mismatch(node, expected.name, "dice, such as \"2d6 + 1\""),
            (Type::List(_) | Type::Tuple(_) | Type::Record(_), ..) => self.compound(node, expected),
            (Type::Text, ..) => self.mismatch(node, expected.name, "text, in quotes"),
            _ => self.mismatch(node, expected.name, "a name, in quotes"),
        }
    }

    /// The items of a list of sheets, with each crowd's members in place of its name.
    pub fn with_members<'n>(&self, items: Cow<'n, [Node]>) -> Cow<'n, [Node]> {
        let crowd = |item: &Node| self.names.crowd(&key(item.words()?));
        if self.mode != Mode::Cast || !items.iter().any(|item| crowd(item).is_some()) {
            return items;
        }
        let each = |item: &Node| match crowd(item) {
            Some(members) => {
                let names = members.iter().map(|&(sheet, _)| self.world.name(sheet.into()));
                names.map(|name| Data::Text(name.to_owned()).at(item.at)).collect()
            }
            None => vec![item.clone()],
        };
        items.iter().flat_map(each).take(Op::LONGEST_LIST + 1).collect()
    }

    /// Whether these words are the name of a value of this type, as `N/A` may be.
    fn is_named(&self, ty: &Type, words: &str) -> bool {
        match ty {
            Type::Enum(def) => def.values.iter().any(|own| key(own) == key(words)),
            Type::Sheet(_) => self.names.sheets.contains_key(&key(words)),
            _ => false,
        }
    }

    pub fn mismatch<T>(&mut self, node: &Node, name: &str, form: &str) -> Option<T> {
        let found = match &node.data {
            Data::Broken => return None,
            Data::Int(_) => "this is a number",
            Data::Bool(_) => "this is a truth value",
            Data::Text(_) => "this is text",
            Data::None { .. } => "this is `none`",
            Data::Cell(_) => "this is something else",
            Data::List(_) => "this is a list",
            Data::Table(_) => "this is a table",
            Data::Foreign(toml::Value::Float(number)) if number.abs() > 1e18 => "this is too large",
            Data::Foreign(toml::Value::Float(_)) => "this has decimals",
            Data::Foreign(_) => "this is a date",
        };
        let problem = Diagnostic::check(format!("`{name}` must be {form}")).at(node.at, found);
        self.fail(match &node.data {
            Data::Text(words) if words.parse::<i64>().is_ok() || words.parse::<bool>().is_ok() => {
                problem.help("leave the quotes out")
            }
            Data::Cell(words) => Diagnostic { help: printed::not_a_number(words), ..problem },
            _ => problem,
        })
    }

    pub fn enum_value(&mut self, def: &EnumType, words: &str, at: Span) -> Option<Word> {
        let wanted = key(words);
        let exact = def.values.iter().position(|value| **value == wanted);
        if let Some(place) =
            exact.or_else(|| def.values.iter().position(|value| key(value) == wanted))
        {
            return Some(place as Word);
        }
        let mut problem =
            Diagnostic::check(format!("`{}` has no value `{words}`", def.name)).at(at, "");
        if (1..=MOST_VALUES_LISTED).contains(&def.values.len()) {
            problem = problem.help(format!("it has {}", def.values.join(", ")));
        }
        self.fail(problem.suggest(&wanted, &def.values))
    }

    fn sheet(&mut self, kinds: Kinds, words: &str, at: Span) -> Option<Word> {
        match self.names.sheets.get(&key(words)) {
            Some(&(sheet, kind)) if kinds >> kind & 1 == 1 => Some(sheet.into()),
            Some(&(_, kind)) => {
                let (needed, found) =
                    (self.schema.kind_names(kinds), self.schema.kind_names(1 << kind));
                let problem = Diagnostic::check(format!("`{words}` is the wrong kind of sheet"));
                self.fail(problem.at(at, format!("its kind is {found}, not {needed}")))
            }
            None if let Some(&[(first, _), ..]) = self.names.crowd(&key(words)) => {
                let problem = Diagnostic::check(format!("`{words}` is a crowd, and not one sheet"));
                let help = format!("name one of them, such as `{}`", self.world.name(first.into()));
                self.fail(problem.at(at, "").help(help))
            }
            None => {
                let worth_it = self.problems.len() < MAX_PROBLEMS;
                let known = self.names.sheets.keys().take_while(|_| worth_it);
                let problem = Diagnostic::check(format!("The cast has no sheet called `{words}`"));
                self.fail(problem.at(at, "").suggest(words, known))
            }
        }
    }

    fn dice(&mut self, words: &str, at: Span) -> Option<Word> {
        let mut read = printed::dice(words, at);
        if self.is_stored
            && let Some((dice, warning)) = dice::as_first_written(words, at, &read)
        {
            self.problems.extend((self.mode == Mode::Cast).then_some(warning));
            read = Ok(dice);
        }
        let dice = self.report(read)?;
        Some(self.world.heap.pack(&dice.encode(|word| word)))
    }
}
