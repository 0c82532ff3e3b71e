//! The names that a file declares, as a tree.

use std::ops::Range;

use itertools::chain;

use super::NameKind;
use crate::core::diagnostic::{FileId, Span};
use crate::lang::syntax::ast::{
    self, Change, Declaration, DeclarationKind as Is, Extension, Keyword, Name,
};
use crate::lang::syntax::parse_file;

/// A declared name. For a reaction, a step or a `modify`, it is the name of what it listens to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Symbol {
    /// The name, or a test's title.
    pub name: String,
    /// What sort of thing it is.
    pub kind: NameKind,
    /// Its doc comment.
    pub doc: String,
    /// The whole declaration.
    pub bytes: Range<usize>,
    /// The name, which lies within `bytes`.
    pub name_bytes: Range<usize>,
    /// What is declared inside it.
    pub children: Vec<Symbol>,
}

impl Symbol {
    fn new(kind: NameKind, name: &Name, doc: &str, whole: Span) -> Self {
        let (name_bytes, children) = (name.span.bytes(), Vec::new());
        let bytes =
            whole.bytes().start.min(name_bytes.start)..whole.bytes().end.max(name_bytes.end);
        Self { name: name.text.clone(), kind, doc: doc.to_owned(), bytes, name_bytes, children }
    }
}

/// What a rules file declares, in order. A declaration that can't be read is left out.
pub fn outline(text: &str) -> Vec<Symbol> {
    symbols(&parse_file(FileId::default(), text).0)
}

pub(super) fn symbols(file: &ast::File) -> Vec<Symbol> {
    let header =
        file.header.iter().map(|it| Symbol::new(NameKind::Ruleset, &it.name, &it.doc, it.span));
    header.chain(each(&file.declarations)).collect()
}

fn each(declarations: &[Declaration]) -> Vec<Symbol> {
    declarations.iter().flat_map(declared).collect()
}

fn fields(fields: &[ast::Parameter]) -> Vec<Symbol> {
    fields.iter().map(|it| Symbol::new(NameKind::FIELD, &it.name, &it.doc, it.span)).collect()
}

fn declared(Declaration { doc, kind, span, .. }: &Declaration) -> Vec<Symbol> {
    let Some(keyword) = kind.keyword() else { return Vec::new() };
    let mut children = match kind {
        Is::MadeUpSkills(all) => return fields(all),
        Is::Enum(_, values) => values.iter().map(value).collect(),
        Is::Record(_, all) => fields(all),
        Is::Sheet { members, .. } => each(members),
        Is::Trait(it) => fields(&it.fields),
        Is::Characteristic(it) => levels(&it.levels, &it.members),
        Is::Deck(it) => deck(it),
        Is::Change(Change::Extend(_, extension)) => added(extension),
        Is::Const(_)
        | Is::Option(_)
        | Is::Field(_)
        | Is::Rule(_)
        | Is::Table(_)
        | Is::Rows(..)
        | Is::Event(..)
        | Is::Reaction(_)
        | Is::Step(_)
        | Is::Point(..)
        | Is::Modify(_)
        | Is::Policy(..)
        | Is::Clock(..)
        | Is::ListDeck(..)
        | Is::Hook(_)
        | Is::Test(_)
        | Is::Snapshot(_)
        | Is::Conversion(_)
        | Is::Change(_)
        | Is::Broken(_) => Vec::new(),
    };
    let symbol = |name| Symbol {
        children: std::mem::take(&mut children),
        ..Symbol::new(NameKind::Declared(keyword), name, doc, *span)
    };
    kind.names().into_iter().map(symbol).collect()
}

fn value(value: &ast::Member) -> Symbol {
    Symbol::new(NameKind::Value, &value.name, &value.doc, value.name.span)
}

fn card(card: &ast::Card) -> Symbol {
    Symbol::new(NameKind::Card, &card.name, &card.doc, card.span)
}

/// What stands in a characteristic, in its levels or not.
fn levels(levels: &[ast::Level], members: &[Declaration]) -> Vec<Symbol> {
    let mut all = each(members);
    all.extend(levels.iter().flat_map(|level| each(&level.members)));
    all.sort_by_key(|member| member.bytes.start);
    all
}

fn added(extension: &Extension) -> Vec<Symbol> {
    match extension {
        Extension::Enum(values) => values.iter().map(|it| value(&it.value)).collect(),
        Extension::Record(all) | Extension::Trait(all) => fields(all),
        Extension::Deck(all, cards) => chain(fields(all), cards.iter().map(card)).collect(),
        Extension::ListDeck(_) => Vec::new(),
        Extension::Characteristic(all, members) => levels(all, members),
    }
}

fn deck(deck: &ast::Deck) -> Vec<Symbol> {
    let card_type = &deck.card_type;
    let card_type = Symbol::new(NameKind::Declared(Keyword::Enum), card_type, "", card_type.span);
    let effects = deck.effects.iter();
    let effects = effects.map(|it| Symbol::new(NameKind::Effect, &it.name, &it.doc, it.name.span));
    chain!([card_type], fields(&deck.fields), effects, deck.cards.iter().map(card)).collect()
}
