//! Judges the types that meet in some code, and words the errors. It writes no instructions.

use super::prelude::*;
use super::types::{DEEPEST_TYPE, LARGEST_TYPE, is_within_limits};

/// A branch's steps, its value, and where that comes from.
pub struct Branch {
    pub steps: Block,
    pub value: Typed,
    pub span: Span,
    /// Whether it ends by calling something, perhaps only for what that does.
    pub ends_in_call: bool,
}

pub struct Types<'a> {
    pub scope: &'a Scope,
    pub report: &'a Report,
    /// The types that earlier passes found for `let` names and results, by their places.
    pub widened: FxHashMap<Span, Type>,
    /// The value that has just widened one of them, so that another pass is needed.
    pub cause: Option<Span>,
}

impl Types<'_> {
    /// The error for a value that isn't what is `needed`.
    pub fn unexpected(&self, found: &Type, needed: &str, span: Span) -> Diagnostic {
        let is = self.scope.describe(found);
        problem!("Expected {needed}, but this is {is}").at(span, format!("this is {is}"))
    }

    pub fn mismatch(&self, found: &Type, wanted: &Type, span: Span) -> Typed {
        let mut error = self.unexpected(found, &self.scope.describe(wanted), span);
        let on_sheets = |ty: &Type| {
            *ty == self.scope.built_in("Attribute") || *ty == self.scope.built_in("Skill")
        };
        error.help = match (content(found), content(wanted)) {
            (_, Type::Bool) if found != content(found) => Some("to test for it, add `!= none`"),
            (Type::Int, Type::Text) => Some("to show it as text, write it inside, as in `\"{n}\"`"),
            (Type::Dice, Type::Int) => Some("roll them with `roll(…)`"),
            (Type::Int, Type::Dice) => Some("to keep dice for later, write `dice(2d6)`"),
            (Type::Int, Type::Bool) => Some("compare it with something, as in `x > 0`"),
            (Type::Bool, Type::Int) => Some("to count it, write `if … { 1 } else { 0 }`"),
            (ty, _) if ty.is_deck() => {
                Some("take a card with `draw(…)`, or list them with `.pile`")
            }
            (Type::Text, Type::Enum(_)) => Some("write the name without quotes"),
            (Type::Text, Type::Sheet(_)) => Some(
                "only a query or a test can name a sheet, and only in plain quotes or by a name",
            ),
            (Type::Text, ty) if *ty == self.scope.built_in("Trait") => {
                Some("make one from the phrase with `Trait(\"…\")`")
            }
            (ty @ (Type::Enum(_) | Type::Name), Type::Int) if on_sheets(ty) => {
                Some("read its rating from a sheet, as in `who[…]`")
            }
            (Type::Enum(_), Type::Int) => Some("`rank(…)` gives its place, from 0"),
            (Type::List(_), Type::Int) => Some("use `sum(…)` or `count(…)`, or take one item"),
            (item, Type::List(of)) if *item != Type::Never && fits(item, of) => {
                Some("put it in brackets to make a list of one")
            }
            _ => None,
        }
        .map(String::from);
        self.report.error(error)
    }

    /// The type, if it is small enough to work with.
    pub fn limited(&self, ty: Type, span: Span) -> Type {
        if is_within_limits(&ty) {
            return ty;
        }
        Diagnostic::new(Kind::Limit, "This value has too many parts within parts")
            .help(format!("a type can nest {DEEPEST_TYPE} deep, and have {LARGEST_TYPE} parts"))
            .at(span, "here")
            .report_to(self.report)
            .ty
    }

    pub fn comparable(&self, types: [&Type; 2], spans: [Span; 2]) -> Option<Type> {
        let joined = join(types[0], types[1]);
        if joined.is_none() {
            let [a, b] = types.map(|ty| self.scope.describe(ty));
            let mut error = problem!("Can't compare {a} with {b}")
                .at(spans[1], format!("this is {b}"))
                .at(spans[0], format!("this is {a}"));
            if let [Type::Enum(_), Type::Text] | [Type::Text, Type::Enum(_)] = types.map(content) {
                error = error.help("write the name without quotes");
            }
            self.report.error(error);
        }
        joined
    }

    /// The type of the items of what must be a list.
    pub fn item_of(&self, ty: &Type, span: Span) -> Type {
        match ty {
            Type::List(item) => (**item).clone(),
            Type::Never => Type::Never,
            other => {
                let mut error = self.unexpected(other, "a list", span);
                if other.is_deck() {
                    error = error.help("its cards are in `.pile` and `.discards`");
                } else if *other == Type::Int {
                    error = error.help(
                        "`1..n` lists the numbers up to n, and `pool(3d6)` the faces of a roll",
                    );
                }
                self.report.error(error).ty
            }
        }
    }

    /// The one type of the values that these branches give.
    pub fn common_type(&self, branches: &[Branch], want: Want, span: Span) -> Type {
        let valueless = branches.iter().find(|it| it.value.ty == Type::Unit);
        match (want, valueless) {
            (Want::Nothing, _) | (Want::Either(_), Some(_)) => return Type::Unit,
            (_, Some(it)) => {
                let message = "This branch gives no value";
                return self.report.fail(message, it.span, "it must end with one").ty;
            }
            _ => {}
        }
        let (mut ty, mut from) = (Type::Never, span);
        for branch in branches {
            let Some(joined) = join(&ty, &branch.value.ty) else {
                if matches!(want, Want::Either(_)) && branches.iter().all(|it| it.ends_in_call) {
                    return Type::Unit;
                }
                let error = problem!("These branches give different types of value")
                    .at(branch.span, format!("this is {}", self.scope.describe(&branch.value.ty)))
                    .at(from, format!("this is {}", self.scope.describe(&ty)));
                return self.report.error(error).ty;
            };
            if joined != ty {
                (ty, from) = (joined, branch.span);
            }
        }
        ty
    }

    /// The range with these ends, each of which may be open.
    pub fn between(&self, [low, high]: [Option<Word>; 2], span: Span) -> Bounds {
        let (low, high) = (low.unwrap_or(i64::MIN), high.unwrap_or(i64::MAX));
        if low > high {
            problem!("This range ends before it starts")
                .at(span, "it holds no number")
                .help(format!("write `{high}..{low}`"))
                .report_to(self.report);
            return Bounds::ANY;
        }
        Bounds { low, high }
    }

    pub fn untyped(&self, name: &Name) -> Typed {
        problem!("`{name}` needs a type")
            .at(name.span, "nothing says what this holds")
            .help(format!("write it after the name, as in `{name}: int`"))
            .report_to(self.report)
    }

    /// Notes that what is declared at `declared` must be of a wider type from its start, because
    /// of the value at `cause`.
    pub fn widen(&mut self, declared: Span, ty: Type, cause: Span) {
        self.widened.insert(declared, ty);
        self.cause = Some(cause);
    }
}
