//! Names, ranges and expressions as a player would read them.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::core::diagnostic::Span;
use crate::core::ir::{Value, capital, spaced};
use crate::engine::play::Play;
use crate::lang::syntax::ast::{BinaryOp, DeclarationKind, Expr, ExprKind, Type, TypeKind};
use crate::lang::syntax::{TokenKind, tokens};
use crate::session::Session;

/// The words that take no capital in a title.
const MINOR_WORDS: [&str; 11] =
    ["a", "an", "and", "at", "for", "in", "of", "on", "or", "the", "to"];

/// A name as words, each with a capital.
pub fn title(name: &str) -> String {
    let word = |word| if MINOR_WORDS.contains(&word) { String::from(word) } else { capital(word) };
    capital(&spaced(name).split(' ').map(word).join(" "))
}

/// A ruleset's title: the first words of its doc comment if they spell its name, since they have
/// the apostrophes and capitals that a name can't.
pub fn title_in(name: &str, doc: &str) -> String {
    let letters =
        |text: &str| text.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    let opening = doc.split_whitespace().take(name.split('_').count()).join(" ");
    let opening = opening.trim_end_matches([',', '.', ':', ';']);
    if letters(opening) == letters(name) { opening.into() } else { title(name) }
}

/// A name as words, the first with a capital.
pub fn heading(name: &str) -> String {
    let letters: Vec<_> = name.chars().collect();
    let mut words: String = letters.iter().take(1).collect();
    for pair in letters.windows(2) {
        let is_hump = pair[0].is_lowercase() && pair[1].is_uppercase();
        words.extend(is_hump.then_some(' ').into_iter().chain([pair[1]]));
    }
    capital(&spaced(&words))
}

/// Words the rules of one session.
pub struct Wording<'a> {
    pub session: &'a Session,
    /// The value of each option and constant.
    values: FxHashMap<&'a str, String>,
    /// The names that might mean something else where they are used.
    ambiguous: FxHashSet<&'a str>,
    /// The values of enums.
    named: FxHashSet<&'a str>,
    clocks: FxHashSet<&'a str>,
}

impl<'a> Wording<'a> {
    pub fn new(session: &'a Session) -> Self {
        let (mut values, mut ambiguous, mut table) =
            (FxHashMap::default(), FxHashSet::default(), session.clone());
        let (mut named, mut clocks) = (FxHashSet::default(), FxHashSet::default());
        for declared in session.ruleset().compiled().declarations() {
            match &declared.ast.kind {
                DeclarationKind::Const(_) | DeclarationKind::Option(_) => {
                    let roll = table.roll(declared.name, Play::default());
                    values
                        .extend(roll.ok().map(|roll| (declared.name, format!("{:#}", roll.value))));
                }
                DeclarationKind::Enum(_, members) => {
                    named.extend(members.iter().map(|member| &*member.name.text))
                }
                DeclarationKind::Field(_) => ambiguous.extend([declared.name]),
                DeclarationKind::Clock(..) => clocks.extend([declared.name]),
                DeclarationKind::Event(_, names) | DeclarationKind::Point(_, names) => {
                    ambiguous.extend(names.iter().map(|parameter| &*parameter.name.text));
                }
                _ => {}
            }
        }
        ambiguous.extend(&named);
        Self { session, values, ambiguous, named, clocks }
    }

    /// The value of an option or a constant.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    /// The rules' own text.
    pub fn source(&self, span: Span) -> &'a str {
        self.session.sources().snippet(span)
    }

    /// An expression, with options and constants as their values.
    pub fn expr(&self, expr: &Expr) -> String {
        self.expr_among(expr, &[])
    }

    /// As [`expr`](Self::expr), where these names are the expression's own.
    pub fn expr_among(&self, expr: &Expr, locals: &[&str]) -> String {
        match &expr.kind {
            ExprKind::Range(low, high) => return self.range(low.as_deref(), high.as_deref()),
            ExprKind::List(items) if items.is_empty() => return "none".into(),
            ExprKind::Call(clock, count)
                if count.len() == 1 && self.clocks.contains(&*clock.text) =>
            {
                let count = self.expr(&count[0].value);
                let plural = if count == "1" { "" } else { "s" };
                return format!("{count} {}{plural}", spaced(&clock.text));
            }
            ExprKind::Int(number) => return number.to_string(),
            ExprKind::Cell(words) => return words.clone(),
            ExprKind::Bool(truth) => return if *truth { "yes" } else { "no" }.into(),
            ExprKind::Text(_) => {
                return self.source(expr.span).trim_matches(['"', '“', '”']).replace("\\\"", "\"");
            }
            _ => {}
        }
        let (text, mut words, mut end) = (self.source(expr.span), String::new(), 0);
        let mut previous = "";
        for token in tokens(text).into_iter().filter(|token| !token.is_layout()) {
            let (own, before, after) =
                (&text[token.bytes.clone()], &text[..token.bytes.start], &text[token.bytes.end..]);
            words += if token.bytes.start > end { " " } else { "" };
            end = token.bytes.end;
            // Whom a rule is about goes without saying.
            let is_subject = |word| matches!(word, "self" | "who");
            if is_subject(own) && after.starts_with('.') && !after.starts_with("..")
                || own == "." && is_subject(std::mem::take(&mut previous))
            {
                previous = own;
                continue;
            }
            let is_field = before.ends_with('.') && !before.ends_with("..");
            let is_free = !(is_field
                || after.starts_with(':')
                || self.ambiguous.contains(own)
                || locals.contains(&own));
            match (token.kind, own) {
                (TokenKind::Word, _) if after.starts_with('(') => words += own,
                (TokenKind::Word, "on") if is_field => words += "attribute",
                (TokenKind::Word, _) if is_free && let Some(value) = self.value(own) => {
                    words += value
                }
                (TokenKind::Word, _) => words += &spaced(own),
                (TokenKind::Symbol, "==") => words += "is",
                (TokenKind::Symbol, "!=") => words += "is not",
                (TokenKind::Symbol, ">=") => words += "≥",
                (TokenKind::Symbol, "<=") => words += "≤",
                (TokenKind::Symbol, "*") => words += "×",
                (TokenKind::Symbol, "..") => words += " to ",
                (TokenKind::Symbol, ".") => words += "’s ",
                _ => words += own,
            }
        }
        // A sum of figures alone is worked out.
        let is_sum = !words.contains(char::is_alphabetic) && words.parse::<i64>().is_err();
        let worked_out = is_sum.then(|| self.session.constant(expr, None).ok()).flatten();
        worked_out.map_or_else(|| words, |value| format!("{value:#}"))
    }

    fn range(&self, low: Option<&Expr>, high: Option<&Expr>) -> String {
        match (low.map(|low| self.expr(low)), high.map(|high| self.expr(high))) {
            (Some(low), Some(high)) => format!("{low} to {high}"),
            (Some(low), None) => format!("{low} or more"),
            (None, Some(high)) => format!("{high} or less"),
            (None, None) => "any".into(),
        }
    }

    /// The range that a type allows, or nothing if it is no range.
    pub fn bounds(&self, ty: Option<&Type>) -> String {
        match ty.map(|ty| &ty.kind) {
            Some(TypeKind::Range(low, high)) => self.range(low.as_deref(), high.as_deref()),
            _ => String::new(),
        }
    }

    /// A guard as a clause, without the parts that the options settle. It is empty if they make it
    /// always hold, and there is none if they rule it out.
    pub fn condition(&self, guard: Option<&Expr>) -> Option<String> {
        match guard.map_or(Err(true), |guard| self.unsettled(guard)) {
            Ok(words) => Some(format!("when {words}")),
            Err(holds) => holds.then(String::new),
        }
    }

    /// The words for what is left open of a truth value, or else what it is settled as.
    fn unsettled(&self, expr: &Expr) -> Result<String, bool> {
        if let ExprKind::Chain(first, links) = &expr.kind
            && let op @ (BinaryOp::And | BinaryOp::Or) = links[0].op
        {
            let (decisive, mut open) = (op == BinaryOp::Or, Vec::new());
            for part in [&**first].into_iter().chain(links.iter().map(|link| &link.value)) {
                let is_either =
                    matches!(&part.kind, ExprKind::Chain(_, it) if it[0].op == BinaryOp::Or);
                match self.unsettled(part) {
                    Ok(words) if is_either => open.push(format!("({words})")),
                    Ok(words) => open.push(words),
                    Err(truth) if truth == decisive => return Err(decisive),
                    Err(_) => {}
                }
            }
            let words = open.join(if decisive { " or " } else { " and " });
            return if open.is_empty() { Err(!decisive) } else { Ok(words) };
        }
        // A parameter may be named as a sheet is, and a sheet's fields change in play.
        let text = self.source(expr.span);
        let mut names = tokens(text).into_iter().filter(|it| it.kind == TokenKind::Word);
        let is_fixed = names.all(|it| {
            self.values.contains_key(&text[it.bytes.clone()])
                || self.named.contains(&text[it.bytes])
        });
        match is_fixed.then(|| self.session.constant(expr, None)) {
            Some(Ok(Value::Bool(truth))) => Err(truth),
            _ => Ok(self.expr(expr)),
        }
    }

    /// An expression between other words, or nothing if there is none.
    pub fn phrase(&self, before: &str, expr: Option<&Expr>) -> String {
        expr.map(|expr| format!("{before} {}", self.expr(expr))).unwrap_or_default()
    }
}
