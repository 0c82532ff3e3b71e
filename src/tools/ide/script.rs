//! Names in a hook's script, which sees only its own variables, the rules that it is declared to
//! call, and the functions that every script has.

use std::ops::Range;

use super::offer::Completion;
use super::{Analysis, Family, NameKind};

use crate::core::diagnostic::{FileId, Span};
use crate::lang::syntax::ast::{self, DeclarationKind, Keyword};
use crate::lang::syntax::{TokenKind, tokens};

/// How each of the engine's functions is called, and what it does.
#[rustfmt::skip]
const ENGINE: &[(&str, &str)] = &[
    ("roll(dice)", "The total of some dice, such as `\"2d6 + 1\"`."),
    ("pool(dice)", "The faces that are kept of some dice, highest first."),
    ("pick(list)", "An item of a list or a range at random, or `()` if it is empty."),
    ("choose(name, question, who, options)", "A choice among a list or a range, made by `who`."),
    ("refuse(why)", "Refuses, as `require` does."),
    ("note(label, figure, remark)", "Adds a line to the explanation."),
    ("has_trait(who, phrase)", "Whether the sheet has the trait."),
    ("Trait(phrase, kind)", "A new trait, for `who.traits.push(…)`."),
];
/// The other functions, which can also be written as methods.
const METHODS: &str = "abs sign clamp divide_up is_odd is_even range len is_empty sum contains \
    index_of extract replace push insert append clear truncate reverse sort dedup pop shift remove \
    keys values starts_with ends_with sub_string split trim to_upper to_lower min max to_string type_of";
const KEYWORDS: &str =
    "break const continue do else false fn for if in let loop return switch throw true until while";

/// A name that a script can use, and where it is declared if that is in a file.
pub(super) struct Known {
    pub item: Completion,
    pub at: Option<Span>,
}

/// A hook's file.
pub(super) struct Script<'a> {
    pub analysis: &'a Analysis,
    pub id: FileId,
    pub text: &'a str,
}

impl Script<'_> {
    /// The script's tokens before an offset, without comments or line breaks.
    fn words_before(&self, offset: usize) -> Vec<(&str, Range<usize>)> {
        let all = tokens(self.text).into_iter().take_while(|it| it.bytes.end <= offset);
        all.filter(|it| !it.is_layout())
            .map(|it| (&self.text[it.bytes.clone()], it.bytes))
            .collect()
    }

    /// The hooks whose bodies are in this script.
    fn hooks(&self) -> impl Iterator<Item = &ast::Hook> {
        self.analysis.ruleset().compiled().layers.iter().flat_map(move |layer| {
            layer.declarations().filter_map(move |declaration| match &declaration.kind {
                DeclarationKind::Hook(hook) => {
                    (layer.scripts.get(&hook.file.text)?.0 == self.id).then_some(hook as &ast::Hook)
                }
                _ => None,
            })
        })
    }

    fn declared_at(&self, at: Span) -> Option<Known> {
        Some(Known { item: Completion::of(self.analysis.names().declared.get(&at)?), at: Some(at) })
    }

    /// What can be named at an offset, the nearest first.
    fn known_at(&self, offset: usize) -> Vec<Known> {
        let here = |bytes: &Range<usize>| Some(Span::new(self.id, bytes.clone()));
        let before = self.words_before(offset);
        let function = &before[before.iter().rposition(|it| it.0 == "fn").unwrap_or(0)..];
        let hook =
            self.hooks().find(|it| function.get(1).is_some_and(|name| name.0 == it.name.text));

        let declares = |pair: &&[(&str, _)]| matches!(pair[0].0, "let" | "const" | "for");
        let variables = function.windows(2).rev().filter(declares).map(|it| (&it[1], None));
        let parameters = function.iter().take_while(|it| it.0 != ")").skip(3).step_by(2);
        let parameters =
            parameters.enumerate().map(|(n, it)| (it, hook.and_then(|it| it.parameters.get(n))));
        let local = |((name, bytes), declared): (&(&str, _), Option<&ast::Parameter>)| {
            let written = declared.map(|it| self.analysis.sources.snippet(it.span));
            let item = Completion::new(name, NameKind::Local, written.unwrap_or(name));
            Known { item: item.with_doc(declared.map_or("", |it| &it.doc)), at: here(bytes) }
        };
        let mut known = Vec::from_iter(variables.chain(parameters).map(local));

        known.extend(self.hooks().filter_map(|it| self.declared_at(it.name.span)));
        let all = self.words_before(self.text.len());
        known.extend(all.windows(2).filter(|it| it[0].0 == "fn").map(|it| {
            let (name, bytes) = &it[1];
            let kind = NameKind::Declared(Keyword::Rule);
            Known { item: Completion::new(name, kind, format!("fn {name}")), at: here(bytes) }
        }));
        // A function that is no hook's body works for whichever hook calls it.
        let callers = self.hooks().filter(|it| hook.is_none_or(|own| own.name == it.name));
        let called = callers.flat_map(|it| &it.calls).map(|name| &name.text);
        let called = called.filter_map(|name| self.analysis.names().declaration_of(name));
        known.extend(called.filter_map(|at| self.declared_at(at)));
        known.extend(built_ins());
        known
    }

    /// What can follow a dot.
    fn members(&self) -> Vec<Known> {
        let declared = self.analysis.names().declared.iter().rev();
        let fields = declared.filter(|(_, it)| it.gives_name && it.kind.family() == Family::Field);
        fields.filter_map(|(&at, _)| self.declared_at(at)).chain(built_ins()).collect()
    }

    pub(super) fn completions(&self, offset: usize, is_dotted: bool) -> Vec<Completion> {
        let known = if is_dotted { self.members() } else { self.known_at(offset) };
        let keywords = KEYWORDS.split(' ').filter(|_| !is_dotted);
        let keywords = keywords.map(|word| Completion::new(word, NameKind::Keyword, ""));
        known.into_iter().map(|it| it.item).chain(keywords).collect()
    }

    /// The name at an offset, and what it means there.
    pub(super) fn name_at(&self, offset: usize) -> Option<(Range<usize>, Known)> {
        let is_name = |kind| matches!(kind, TokenKind::Word | TokenKind::Keyword | TokenKind::Dice);
        let mut words = tokens(self.text).into_iter().filter(|it| is_name(it.kind));
        let bytes = words.find(|it| (it.bytes.start..=it.bytes.end).contains(&offset))?.bytes;
        let is_called = self.text[bytes.end..].starts_with('(');
        let is_dotted =
            self.text[..bytes.start].ends_with('.') && !self.text[..bytes.start].ends_with("..");
        let known = if is_dotted && !is_called { self.members() } else { self.known_at(bytes.end) };
        let is_value =
            |it: &Known| it.item.kind == NameKind::Local || it.item.kind.family() == Family::Field;
        let is_it =
            |it: &Known| it.item.label == self.text[bytes.clone()] && is_value(it) != is_called;
        known.into_iter().find(is_it).map(|it| (bytes, it))
    }
}

fn built_ins() -> impl Iterator<Item = Known> {
    let engine = ENGINE.iter().map(|(usage, doc)| {
        Completion::new(usage.split('(').next().unwrap_or(usage), NameKind::BuiltIn, *usage)
            .with_doc(doc)
    });
    let methods =
        METHODS.split(' ').map(|it| Completion::new(it, NameKind::BuiltIn, format!("{it}(…)")));
    engine.chain(methods).map(|item| Known { item, at: None })
}
