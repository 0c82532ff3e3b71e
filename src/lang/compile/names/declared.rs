//! The names of types, fields, decks and clocks.

use super::Names;
use crate::lang::compile::prelude::*;

impl<'a> Names<'a> {
    pub fn type_named(&mut self, name: &Name) -> Type {
        let Some((named, span)) = self.scope.types.get(&name.text) else {
            let error = problem!("Unknown type `{name}`")
                .at(name.span, "no enum, record or kind of sheet has this name");
            if name.text.eq_ignore_ascii_case("deck") {
                let help = "say what it holds, as in `deck of Card` or `deck of int`";
                return self.report.error(error.help(help)).ty;
            }
            return self.unknown(error, &name.text, self.scope.types.keys()).ty;
        };
        self.mention(name.span, *span, |_| name.text.clone());
        match named {
            Named::Known(ty) => ty.clone(),
            Named::Record(item) => self.result_of(*item, name.span),
        }
    }

    pub fn kinds_named(&mut self, names: &[Name]) -> Option<Kinds> {
        let kinds = |name: &Name| match self.type_named(name) {
            Type::Sheet(kinds) => Some(kinds),
            Type::Never => None,
            _ => {
                let message = format!("`{name}` is not a kind of sheet");
                self.report.fail(message, name.span, "only kinds of sheet can stand here");
                None
            }
        };
        names.iter().map(kinds).reduce(|a, b| Some(a? | b?))?
    }

    /// The place among the values of `Attribute` or `Clock` of the one that `name` names.
    pub fn value_named(&mut self, of: &str, name: &Name) -> Option<Word> {
        let scope = self.scope;
        let Some((rank, definition)) = scope.rank(&scope.built_in(of), &name.text) else {
            let what = of.to_lowercase();
            let known = scope.enumeration(of).map_or(&[][..], |def| &def.values);
            let mut help = format!("declare it with `{what} {name}`");
            if let (Some(clock), "Clock") = (known.first(), of) {
                help += &format!(", or as so many of another, as in `clock {name} = 7 {clock}`");
            }
            if !known.is_empty() {
                help = format!("it can be {}; or {help}", listed(known, "or"));
            }
            let error = problem!("Unknown {what} `{name}`")
                .at(name.span, format!("no {what} has this name"))
                .help(help);
            self.unknown(error, &name.text, known);
            return None;
        };
        self.mention(name.span, definition, |_| of.into());
        Some(rank)
    }

    /// The type that reading a field or a derived value gives.
    pub fn member_type(&mut self, member: &Member, span: Span) -> Type {
        match member.slot {
            Some((_, Role::Timer)) => Type::Bool,
            _ => self.result_of(member.entry.item, span),
        }
    }

    /// Those of these kinds that have a field or a derived value. It is an error if none has.
    pub fn holders(&mut self, kinds: Kinds, name: &Name) -> Vec<(u32, Member)> {
        let (scope, holders) = (self.scope, self.scope.holders(kinds, &name.text));
        let Some((_, first)) = holders.first() else {
            let mut error = self.no_field(&Type::Sheet(kinds), name);
            if let Some((kind, _)) = scope.holders(Kinds::MAX, &name.text).first() {
                error = error.help(format!("{} has one", scope.describe(&Type::Sheet(1 << kind))));
            } else if scope.callables.contains_key(&name.text) {
                error = error.help(format!("to call the rule, write `{name}(…)`"));
            }
            self.unknown(error, &name.text, scope.member_names(kinds));
            return holders;
        };
        if self.index.is_some() {
            let ty = self.member_type(first, name.span);
            let bounds = scope.signature(first.entry.item).map_or(Bounds::ANY, |it| it.bounds);
            self.mention(name.span, first.entry.span, |scope| scope.bounded_name(&ty, bounds));
        }
        holders
    }

    /// The place of a record's field, and what it holds.
    pub fn record_field(&mut self, ty: &Type, name: &Name) -> Option<(usize, Param)> {
        let fields = match ty {
            Type::Record(def) if !ty.is_deck() => &def.fields[..],
            _ => &[],
        };
        let Some(index) = fields.iter().position(|field| *field.name == name.text) else {
            let names: Vec<&str> = fields.iter().map(|field| &*field.name).collect();
            let mut error = self.no_field(ty, name);
            error.help = match ty {
                _ if ty.is_deck() => Some("it has `pile` and `discards`".into()),
                Type::Record(_) => Some(format!("it has {}", listed(&names, "and"))),
                Type::Tuple(_) => {
                    Some("take it apart with `let (a, b) = …`, or write `…[1]`".into())
                }
                Type::List(_) => {
                    Some("take one item with `…[1]`, or count them with `count(…)`".into())
                }
                _ => None,
            };
            self.unknown(error, &name.text, names);
            return None;
        };
        let field = &fields[index];
        if self.index.is_some() {
            let definition = self.record_field_span(ty, index);
            self.mention(name.span, definition, |scope| {
                scope.bounded_name(&field.ty, field.bounds)
            });
        }
        let part = Param::new(&field.name, field.ty.clone(), name.span);
        Some((index, Param { bounds: field.bounds, ..part }))
    }

    fn record_field_span(&self, record: &Type, index: usize) -> Option<Span> {
        let (Named::Record(item), _) = self.scope.types.get(&self.scope.type_name(record))? else {
            return None;
        };
        Some(self.scope.signature(*item)?.params.get(index)?.span)
            .filter(|span| *span != Span::default())
    }

    fn no_field(&self, ty: &Type, name: &Name) -> Diagnostic {
        let remark = format!("{} has no such field", self.scope.describe(ty));
        problem!("Unknown field `{name}`").at(name.span, remark)
    }

    /// The parts of a `Trait`, as parameters.
    pub fn trait_signature(&mut self, span: Span) -> Option<&'a Signature> {
        match self.scope.types.get("Trait") {
            Some((Named::Record(item), _)) => self.need(*item, span),
            _ => None,
        }
    }

    pub fn trait_type(&mut self, span: Span) -> Type {
        self.trait_signature(span).map_or(Type::Never, |it| it.result.clone())
    }

    /// The shared deck that an expression names, unless a nearer deck has that name.
    pub fn shared_deck(&self, expr: &Expr) -> Option<(usize, Option<Span>)> {
        let ExprKind::Name(name) = &expr.kind else { return None };
        let is_own = |kind| self.scope.has_deck(kind, name);
        let local = self.locals.find(name).map(|index| &self.locals.all[index].ty);
        if local.is_some_and(|ty| content(ty).is_deck())
            || self.scope.kinds_in(self.locals.own_kinds()).any(is_own)
        {
            return None;
        }
        self.scope.values.get(name)?.iter().find_map(|(global, span)| match global {
            Global::Deck(deck) => Some((*deck, *span)),
            _ => None,
        })
    }

    /// Reports a name that means nothing, where a deck is needed.
    pub fn unknown_deck(&mut self, name: &str, span: Span) -> Typed {
        let decks = &self.scope.decks;
        let error = problem!("Expected the name of a deck").at(span, "this is not one");
        if decks.iter().any(|deck| *deck.name == *name) {
            return self.report.error(
                error.help(format!("it belongs to a sheet: say whose, as in `who.{name}`")),
            );
        }
        self.unknown(error, name, decks.iter().map(|deck| &deck.name))
    }

    /// How many ticks of which base a clock is.
    pub fn clock_size(&mut self, clock: usize, span: Span) -> Option<(i64, Word)> {
        match self.need(self.scope.clocks[clock].item, span)?.detail {
            Detail::Clock { size, base } => Some((size, base)),
            _ => None,
        }
    }
}
