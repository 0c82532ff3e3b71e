//! `remove`, `extend`, and the `override` of a field.

use super::{Builder, Built, Pair, Parts, words};
use crate::core::diagnostic::Span;
use crate::core::ir::single_spaced;
use crate::lang::syntax::ast::{
    Change, Characteristic, Deck, Extension, Field, Keyword, Name, Nesting, NewValue, Parameter,
    Removal, Side, Sort,
};
use crate::lang::syntax::grammar::Rule;

impl Builder<'_> {
    pub(super) fn removal(&self, parts: &mut Parts) -> Built<Change> {
        let mut sort = self.removable(parts.part()?)?;
        // An `any` is no part of a name, but may be copied along with it.
        parts.maybe(Rule::anyone);
        let mut names = self.names(parts);
        if names.is_empty() {
            let name = parts.part()?;
            let (is_text, span) = (name.as_rule() == Rule::text, self.span(&name));
            names.push(match sort {
                Sort::Declared(Keyword::Trait) if is_text => {
                    sort = Sort::Granted;
                    self.phrase(name)?
                }
                Sort::Level if !is_text => Name::new(&words(&name).replace('−', "-"), span),
                _ => {
                    let help = "a name in quotes follows `as`: `remove every day as \"Rest\"`";
                    return Err(problem!("A name is needed here").at(span, "").help(help));
                }
            });
        }
        if let Some(copied) = parts.maybe(Rule::copied) {
            return Err(problem!("`remove` goes by names alone")
                .at(self.span(&copied), "leave this out")
                .help(
                    "say which goes with `as` and its name, or with `from` and where it stands",
                ));
        }
        let wording =
            |it: Pair| Ok(Name { span: self.span(&it), text: self.single(it)?.wording() });
        let label = parts.optional(Rule::label, |label| wording(self.parts(label).part()?))?;
        let from = parts.optional(Rule::holder, |from| self.next_name(&mut self.parts(from)))?;
        Ok(Change::Remove(Removal { sort, names, label, from }))
    }

    fn removable(&self, pair: Pair) -> Built<Sort> {
        let word = single_spaced(words(&pair));
        Sort::removable().find(|sort| sort.word() == word).ok_or_else(|| {
            let known = Vec::from_iter(Sort::removable().map(Sort::word));
            problem!("`remove` doesn't work on `{word}`")
                .at(self.span(&pair), "this should say what sort of thing goes")
                .help(format!("it works on `{}`", known.join("`, `")))
                .suggest(&word, &known)
        })
    }

    pub(super) fn extension(&self, parts: &mut Parts) -> Built<Change> {
        let form = parts.part()?;
        let (rule, is_record) = (form.as_rule(), words(&form).starts_with("record"));
        let parts = &mut self.parts(form);
        let name = self.next_name(parts)?;
        if parts.next.is_none() {
            return Err(problem!("This adds nothing to `{name}`")
                .at(parts.span, "its braces are empty")
                .help("put what is new between them, or delete this"));
        }
        let extension = match rule {
            Rule::more_values => {
                Extension::Enum(parts.many(Rule::new_value, |it| self.new_value(it))?)
            }
            Rule::more_fields => {
                let fields = parts.many(Rule::parameter, |field| self.typed(field))?;
                if is_record {
                    Extension::Record(with_defaults(fields)?)
                } else {
                    Extension::Trait(with_defaults(fields)?)
                }
            }
            Rule::more_cards => {
                let Deck { fields, cards, .. } = self.cards(name.clone(), name.clone(), parts)?;
                Extension::Deck(with_defaults(fields)?, cards)
            }
            Rule::more_items => Extension::ListDeck(self.next_expr(parts)?),
            _ => {
                let (mut levels, mut members) = (Vec::new(), Vec::new());
                for member in parts {
                    match member.as_rule() {
                        Rule::start => {
                            return Err(problem!(
                                "`extend characteristic` can't change where it starts"
                            )
                            .at(self.span(&member), "this doesn't belong here")
                            .help(format!(
                                "write `override characteristic {name}: … {{ starts at … }}`"
                            )));
                        }
                        Rule::level => levels.push(self.level(member)?),
                        _ => members.push(self.nested(member, Nesting::Characteristic)?),
                    }
                }
                Extension::Characteristic(levels, members)
            }
        };
        Ok(Change::Extend(name, extension))
    }

    fn new_value(&self, pair: Pair) -> Built<NewValue> {
        let parts = &mut self.parts(pair);
        let value = self.member(parts.part()?);
        let side =
            parts.next().map(|it| if words(&it) == "after" { Side::After } else { Side::Before });
        Ok(NewValue { value, beside: side.zip(self.names(parts).pop()) })
    }
}

/// What is written already doesn't give a new field, so each needs a default.
fn with_defaults(fields: Vec<Parameter>) -> Built<Vec<Parameter>> {
    match fields.iter().find(|field| field.default.is_none()) {
        Some(Parameter { name, span, .. }) => {
            Err(problem!("The new field `{name}` needs a default")
                .at(*span, "the rules that are there already don't give it")
                .help("add `=` and a value"))
        }
        None => Ok(fields),
    }
}

pub(super) fn overridden_field(field: Field, span: Span) -> Built<Change> {
    match field {
        Field { ty: None, value: None, on: None, refresh: None, .. } => {
            Err(problem!("This `override` changes nothing")
                .at(span, "it has no range and no default")
                .help("write what is new, as in `override attribute might: 1..9 = 4`"))
        }
        _ => Ok(Change::Field(field)),
    }
}

pub(super) fn overridden_characteristic(it: Characteristic) -> Built<Change> {
    let extra = it.levels.iter().map(|level| level.span).chain(it.members.iter().map(|it| it.span));
    match extra.min() {
        Some(span) => Err(problem!("`override characteristic` takes only a range and `starts at`")
            .at(span, "this doesn't belong here")
            .help(format!("add to it with `extend characteristic {} {{ … }}`", it.name))),
        None => Ok(Change::Characteristic(it)),
    }
}
