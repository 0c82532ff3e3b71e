//! What could be typed at a place.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::names::{Declared, test_index};
use super::offer::Completion;
use super::repair::{operand_start, repairs};
use super::{Document, Family, Language, NameKind, Symbol, outline};
use crate::core::diagnostic::Span;
use crate::core::ir::Type;
use crate::lang::compile::{Compiled, Local, built_ins, compile};
use crate::lang::syntax::ast::{Declaration, DeclarationKind, FieldKind, Keyword, Naming, Sort};
use crate::lang::syntax::{KEYWORDS, Token, TokenKind, parse_file, tokens};

/// The name of the local that holds the value before a dot.
const PROBE: &str = "the_value_before_the_dot";
/// The types that every ruleset has.
#[rustfmt::skip]
const TYPES: &[&str] = &[
    "int", "bool", "text", "Character", "Sheet", "Attribute", "Skill", "Clock", "TraitKind",
    "Duration", "Dice",
];
/// The words that are followed by a new name, besides those that start declarations.
const NAMING: &[&str] = &["ruleset", "interface", "effect", "card", "let"];

/// What could be typed. It is for the editor to filter by what has been.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Completions {
    /// The word being typed, which may be empty, and which a choice replaces.
    pub bytes: Range<usize>,
    /// The nearest in scope first, each name once.
    pub items: Vec<Completion>,
}

/// What is known at a place in code.
#[derive(Default)]
struct InScope {
    locals: Vec<Completion>,
    /// Of the value before the dot if there is one, and otherwise of `self`.
    members: Option<Vec<Completion>>,
    sees_cast: bool,
}

impl Document<'_> {
    /// What could be typed at `offset`, even if the code around it is unfinished.
    pub fn completions(&self, offset: usize) -> Completions {
        let offset = self.text.floor_char_boundary(offset);
        if self.language == Some(Language::Cast) {
            let (bytes, items) = self.cast_completions(offset);
            return Completions { bytes, items };
        }
        let all = tokens(&self.text);
        let mut before = &all[..all.partition_point(|token| token.bytes.start < offset)];
        let mut bytes = offset..offset;
        if let Some((last, rest)) = before.split_last().filter(|(last, _)| offset <= last.bytes.end)
        {
            match last.kind {
                TokenKind::Symbol | TokenKind::Newline => {}
                TokenKind::Word | TokenKind::Keyword => {
                    (bytes, before) = (last.bytes.clone(), rest)
                }
                TokenKind::Dice if last.bytes.len() == 1 => {
                    (bytes, before) = (last.bytes.clone(), rest)
                }
                _ => return Completions { bytes, items: Vec::new() },
            }
        }
        let dotted = before.split_last().filter(|(last, _)| &self.text[last.bytes.clone()] == ".");
        let items = match (self.script(), dotted) {
            (Some(script), _) => script.completions(bytes.start, dotted.is_some()),
            _ if self.language == Some(Language::Table) => Vec::new(),
            (_, Some((dot, before))) => self.after_dot(before, dot.bytes.start, bytes.end),
            _ if self.is_naming(before) => Vec::new(),
            (_, None) => self.in_change(before).unwrap_or_else(|| self.anywhere(bytes.clone())),
        };
        Completions { bytes, items: items.into_iter().unique_by(|it| it.label.clone()).collect() }
    }

    /// Whether a new name comes after these tokens, so that no old one is wanted.
    fn is_naming(&self, before: &[Token]) -> bool {
        let word = |token: &Token| &self.text[token.bytes.clone()];
        let starts = |it: &Token| it.kind == TokenKind::Newline || matches!(word(it), "{" | ";");
        before.split_last().is_some_and(|(last, rest)| {
            // A `sheet` may add to a kind that is there already.
            let declares = Keyword::of(word(last))
                .is_some_and(|it| it != Keyword::Sheet && it.syntax().naming != Naming::Refers);
            (declares || NAMING.contains(&word(last))) && rest.last().is_none_or(starts)
        })
    }

    /// What can follow these tokens, if their line is the start of a change to a parent: the sort
    /// of thing to change, or the names of that sort.
    fn in_change(&self, before: &[Token]) -> Option<Vec<Completion>> {
        let start =
            before.iter().rposition(|it| it.kind == TokenKind::Newline).map_or(0, |it| it + 1);
        let mut line = before[start..].iter().map(|token| &self.text[token.bytes.clone()]);
        let (verb, word) = (Keyword::of(line.next()?)?, line.join(" "));
        let sorts = Sort::removable().chain([Sort::Declared(Keyword::Row)]);
        let mut sorts = sorts.filter(|&sort| sort.takes(verb)).peekable();
        sorts.peek()?;
        if word.is_empty() {
            return Some(
                sorts.map(|it| Completion::new(it.word(), NameKind::Keyword, "")).collect(),
            );
        }
        sorts.find(|sort| sort.word() == word)?;
        let word = if word == "row" { "table" } else { &word };
        let is_wanted =
            |(at, it): &(&Span, &Declared)| it.kind.word() == word && at.file != self.id;
        let declared = self.analysis.names().declared.iter().filter(is_wanted);
        Some(declared.map(|(_, it)| Completion::of(it)).collect())
    }

    fn anywhere(&self, word: Range<usize>) -> Vec<Completion> {
        let InScope { locals: mut items, members, sees_cast } = self.in_scope(word, "0");
        items.extend(self.documented(members.unwrap_or_default()));
        items.extend(self.declared(|kind| kind == NameKind::Cast && sees_cast));
        items.extend(self.declared(|kind| match kind {
            NameKind::Declared(Keyword::Field(FieldKind::Attribute | FieldKind::Skill)) => true,
            NameKind::Cast | NameKind::Effect => false,
            _ => kind.family() != Family::Field,
        }));
        items.extend(
            built_ins().map(|(name, usage)| Completion::new(name, NameKind::BuiltIn, usage)),
        );
        items.extend(TYPES.iter().map(|name| Completion::new(name, NameKind::Type, "")));
        items.extend(KEYWORDS.iter().map(|word| Completion::new(word, NameKind::Keyword, "")));
        items
    }

    fn after_dot(&self, before: &[Token], dot: usize, end: usize) -> Vec<Completion> {
        let Some(start) = operand_start(&self.text, before) else { return Vec::new() };
        let operand = &self.text[start..dot];
        if let Some(Type::Enum(def)) = self.analysis.ruleset().compiled().named_type(operand) {
            let values =
                def.values.iter().map(|it| Completion::new(it, NameKind::Value, &*def.name));
            return self.documented(values.collect());
        }
        let probe = format!("count(0 for {PROBE} in [{operand}])");
        self.in_scope(start..end, &probe)
            .members
            .map_or_else(|| self.fields(), |it| self.documented(it))
    }

    fn fields(&self) -> Vec<Completion> {
        self.declared(|kind| kind.family() == Family::Field)
    }

    /// The declared names of the wanted kinds.
    fn declared(&self, wanted: impl Fn(NameKind) -> bool) -> Vec<Completion> {
        let all =
            self.analysis.names().declared.values().filter(|it| it.gives_name && wanted(it.kind));
        all.map(Completion::of).collect()
    }

    fn documented(&self, mut items: Vec<Completion>) -> Vec<Completion> {
        let declared =
            self.declared(|kind| matches!(kind.family(), Family::Field | Family::Member));
        let docs: FxHashMap<_, _> = declared.iter().rev().map(|it| (&it.label, &it.doc)).collect();
        for item in &mut items {
            item.doc = docs.get(&item.label).map(|&doc| doc.clone()).unwrap_or_default();
        }
        items
    }

    /// Compiles the code with `probe` in place of `replaced`, and sees what is in scope there.
    fn in_scope(&self, replaced: Range<usize>, probe: &str) -> InScope {
        let (compiled, at) = (self.analysis.ruleset().compiled(), replaced.start);
        let gather = |compiled: &Compiled, locals: &[Local], sees_cast| {
            let here = |it: &&Local| {
                it.scope.file == self.id
                    && (it.scope.start as usize..=it.scope.end as usize).contains(&at)
            };
            let mut visible: Vec<_> = locals.iter().filter(here).collect();
            visible.sort_by_key(|it| std::cmp::Reverse(it.definition));
            let owner = match probe.contains(PROBE) {
                true => locals.iter().find(|it| &*it.name == PROBE && it.ty != Type::Never),
                false => visible.iter().copied().find(|it| &*it.name == "self"),
            };
            let member =
                |(name, ty): (Arc<str>, String)| Completion::new(&name, NameKind::FIELD, ty);
            let local = |it: &&Local| {
                Completion::new(&it.name, NameKind::Local, compiled.type_name(&it.ty))
            };
            InScope {
                members: owner.map(|it| compiled.members(&it.ty).into_iter().map(member).collect()),
                locals: visible.iter().map(local).collect(),
                sees_cast,
            }
        };
        if self.language.is_none() {
            let mut texts = repairs(&self.text, 0..self.text.len(), replaced, probe);
            let index = texts.find_map(|text| self.query_index(&text)).unwrap_or_default();
            return gather(compiled, &index.locals, true);
        }
        let Some((declaration, text)) = self.repaired(replaced, probe) else {
            return InScope::default();
        };
        if let DeclarationKind::Test(_) | DeclarationKind::Snapshot(_) = declaration.kind {
            let index = test_index(compiled, self.analysis.cast_names(), &declaration, &text);
            return gather(compiled, &index.locals, true);
        }
        let mut layers = compiled.written.clone();
        for file in layers.iter_mut().flat_map(|layer| &mut layer.files) {
            if file.declarations.first().is_some_and(|first| first.span.file == self.id) {
                *file = Arc::new(parse_file(self.id, &text).0);
            }
        }
        let (compiled, _) = compile(layers, true);
        let (mut locals, outline) = (compiled.index.locals.clone(), outline(&text));
        let inner = outline.iter().flat_map(|it| &it.children);
        let inner = inner.flat_map(|it| [it].into_iter().chain(&it.children));
        for symbol in outline.iter().chain(inner).filter(|it| it.bytes.contains(&at)) {
            extend_scopes(&mut locals, symbol);
        }
        gather(&compiled, &locals, false)
    }

    /// The declaration around `replaced`, made readable, and the text that it then stands in.
    fn repaired(&self, replaced: Range<usize>, probe: &str) -> Option<(Declaration, String)> {
        let at = replaced.start;
        let around = |text: &str| {
            let all = parse_file(self.id, text).0.declarations;
            let next = all.partition_point(|it| it.span.start as usize <= at);
            let end = all.get(next).map(|it| it.span.start as usize);
            Some((all.into_iter().nth(next.checked_sub(1)?)?, end))
        };
        let (broken, next) = around(&self.text)?;
        // The line break before the next declaration stays.
        let end = next.and_then(|next| self.text[..next].rfind('\n')).unwrap_or(self.text.len());
        let start = broken.span.start as usize;
        if start == at
            || (at > broken.span.end as usize
                && self.text[..at].ends_with('\n')
                && !is_broken(&broken))
        {
            return None;
        }
        repairs(&self.text, start..end, replaced, probe).find_map(|text| {
            let (declaration, _) = around(&text)?;
            (!is_broken(&declaration) && at < declaration.span.end as usize)
                .then_some((declaration, text))
        })
    }
}

fn is_broken(declaration: &Declaration) -> bool {
    matches!(declaration.kind, DeclarationKind::Broken(_))
}

/// The compiler scopes a declaration's outermost locals by its name. They last to its end.
fn extend_scopes(locals: &mut [Local], symbol: &Symbol) {
    for local in locals.iter_mut().filter(|it| it.scope.bytes().end == symbol.name_bytes.end) {
        let start = Some(local.definition.bytes().start).filter(|it| symbol.bytes.contains(it));
        local.scope =
            Span::new(local.scope.file, start.unwrap_or(symbol.bytes.start)..symbol.bytes.end);
    }
}
