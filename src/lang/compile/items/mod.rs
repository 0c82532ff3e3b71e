//! Compiles each sort of item to a function and a signature.

mod advance;
mod cards;
mod clocks;
mod fields;
mod hearing;
mod levels;
mod modifiers;
mod reactions;
mod records;
mod rules;
mod steps;
mod tables;
mod traits;

use super::definitions::{Definitions, Item, Work};
use super::lower::{Code, Emit, Lowerer};
use super::prelude::*;

/// The value that an item's function gives, and what else there is to know of it.
pub struct Built {
    value: Typed,
    params: Vec<Param>,
    bounds: Bounds,
    detail: Detail,
}

impl From<Typed> for Built {
    fn from(value: Typed) -> Self {
        Self { value, params: Vec::new(), bounds: Bounds::ANY, detail: Detail::Plain }
    }
}

pub fn lower<'a>(
    cx: &mut Lowerer<'a>,
    defs: &'a Definitions,
    item: &'a Item,
) -> (Function, Signature) {
    let promised = item.inherited.iter().chain(&item.implements);
    let contracts: Vec<_> =
        promised.filter_map(|&it| Some((it, cx.names.need(it, item.span)?))).collect();
    let mut signature = Signature::new(Vec::new(), Type::Unit);
    let function = cx.function(&item.name, |cx| {
        let Built { value, params, bounds, detail } =
            build(cx, defs, item, contracts.first().map(|it| it.1));
        let has_effect = cx.names.usage.has_effect || contracts.iter().any(|it| it.1.has_effect);
        signature = Signature { params, result: value.ty.clone(), bounds, detail, has_effect };
        value
    });
    for (other, contract) in contracts {
        let overrides = Some(other) == item.inherited;
        rules::conform(cx, item, &mut signature, contract, defs.item(other), overrides);
    }
    (function, signature)
}

fn build<'a>(
    cx: &mut Lowerer<'a>,
    defs: &'a Definitions,
    item: &'a Item,
    contract: Option<&Signature>,
) -> Built {
    let inherited = kept_result(contract);
    match (&item.work, item.slot) {
        (Work::Field(..) | Work::Characteristic(..), _) | (_, None) => {}
        (Work::Deck(_) | Work::ListDeck(_), Some((kind @ CHARACTER.., _))) => {
            _ = cx.self_param(kind)
        }
        _ => _ = cx.code.param(),
    }
    match &item.work {
        Work::Const(constant) => fields::constant(cx, constant, inherited),
        Work::Option(option) => fields::option(cx, option, inherited),
        Work::Field(kind, name, field) => fields::field(cx, *kind, name, field),
        Work::Derived(kind, field, modifiers) => {
            fields::derived(cx, defs, item, *kind, field, modifiers, inherited)
        }
        Work::Adjusted(kind, modifiers) => {
            fields::adjusted(cx, defs, item, *kind, modifiers).into()
        }
        Work::Characteristic(kind, it) => fields::characteristic(cx, *kind, it),
        Work::Blank(ty) => Typed::new(ZERO, ty.clone()).into(),
        Work::Empty(of) => {
            let ty = cx.names.result_of(*of, item.span);
            Typed::new(Arg::Word(EMPTY), if let Type::List(_) = ty { ty } else { list_of(ty) })
                .into()
        }
        Work::Record(fields) => records::record(cx, &item.name, fields),
        Work::Training(fields) => records::training(cx, fields),
        Work::TraitType => traits::trait_type(cx, defs),
        Work::MakeTrait => traits::make_trait(cx, defs).into(),
        Work::Rule(rule, kind) => rules::rule(cx, item, rule, *kind, contract),
        Work::Hook(hook, script) => rules::hook(cx, hook, *script),
        Work::Table(table, overlays) => tables::table(cx, defs, table, overlays, inherited),
        Work::Point(params, modifiers) => modifiers::point(cx, defs, params, modifiers),
        Work::Event(params, reactions) => reactions::event(cx, defs, params, reactions),
        Work::Reaction(listener) => reactions::reaction(cx, listener),
        Work::Changed(levels, all) => reactions::changed(cx, defs, *levels, all).into(),
        Work::Loaded(kind, all) => reactions::loaded(cx, defs, *kind, all).into(),
        Work::Levels(kind, all) => levels::levels(cx, *kind, all).into(),
        Work::Step { listener, own, rule, next } => {
            steps::step(cx, defs, listener, (*own, *rule, *next))
        }
        Work::Stepped(rule, all) => steps::stepped(cx, *rule, all),
        Work::Clock(rank, multiple) => clocks::clock(cx, *rank, *multiple),
        Work::MakeDuration => clocks::make_duration(cx, defs).into(),
        Work::Advance(base) => advance::advance(cx, defs, *base).into(),
        Work::Deck(deck) => cards::deck(cx, deck).into(),
        Work::ListDeck(list) => cards::list_deck(cx, list).into(),
        Work::DeckValue(deck) => cards::deck_value(cx, *deck).into(),
        Work::CardField(deck, field) => cards::field(cx, deck, field),
        Work::CardEffect(deck, effect) => cards::effect(cx, deck, effect),
    }
}

/// The result of what is overridden or implemented, unless an error has left that unknown.
fn kept_result(contract: Option<&Signature>) -> Annotation {
    contract.filter(|it| it.result != Type::Never).map(|it| (it.result.clone(), it.bounds))
}

/// The type that is written, or else the one that is kept from what is overridden.
fn declared(cx: &mut Lowerer, written: Option<&ast::Type>, inherited: Annotation) -> Annotation {
    written.map(|ty| cx.annotation(ty)).or(inherited)
}

fn bounds_of(declared: &Annotation) -> Bounds {
    declared.as_ref().map_or(Bounds::ANY, |(_, bounds)| *bounds)
}
