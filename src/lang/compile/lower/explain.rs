//! Text as the rules write it, refusals, and the lines of the explanation.

use super::*;
use crate::core::ir::{EnumType, FACES, Piece, Reason, Tell, Template, walk};

/// What an explanation calls a roll: its name or else its notation, and then any `[label]`.
#[derive(Clone, Copy, Default)]
pub struct Caption<'a> {
    pub name: Option<&'a str>,
    pub label: Option<&'a str>,
}

impl Lowerer<'_> {
    /// `require test else why`
    pub fn require(&mut self, test: &Expr, why: &Expr, span: Span) {
        let holds = self.expect(test, &Type::Bool);
        let when = self.code.not(holds);
        let mut args = Vec::new();
        let (steps, message) =
            self.block(|cx| cx.pure("A refusal's reason", |cx| cx.wording(why, &mut args)));
        let reason = Arc::new(Reason { kind: Kind::Refused, message, span: Some(span) });
        if !steps.is_empty() {
            self.code.branch(when, steps, Vec::new());
        }
        self.code.push(Step::Stop { when, reason, args });
    }

    /// Text as the rules write it. Plain text can also name a made-up skill or a sheet.
    pub fn text(&mut self, expr: &Expr, parts: &[ast::TextPart], hint: Option<&Type>) -> Typed {
        match parts {
            [] => self.code.literal(""),
            [ast::TextPart::Plain(name)] if hint.map(content) == Some(&Type::Name) => {
                Typed::new(self.code.literal(&key(name)).arg, Type::Name)
            }
            [ast::TextPart::Plain(name)]
                if matches!(hint.map(content), Some(Type::Sheet(_)))
                    && self.names.cast.is_some() =>
            {
                self.name(&format!("_{}", key(name)), expr.span, hint)
            }
            [ast::TextPart::Plain(text)] => self.code.literal(text),
            _ => {
                let mut args = Vec::new();
                let format = Build::Format(Arc::new(self.wording(expr, &mut args)));
                Typed::new(self.code.build(format, &args), Type::Text)
            }
        }
    }

    /// Any value as a template, whose values are added to `args`.
    fn wording(&mut self, expr: &Expr, args: &mut Vec<Arg>) -> Template {
        let mut show = |cx: &mut Self, expr: &Expr, signed| {
            let value = cx.expr(expr, None);
            if signed && !fits(&value.ty, &Type::Int) {
                cx.types.mismatch(&value.ty, &Type::Int, expr.span);
            }
            let Typed { arg, ty } = cx.shown(value);
            args.push(arg);
            Piece::Value { arg: args.len() - 1, ty, signed }
        };
        let ExprKind::Text(parts) = &expr.kind else {
            return Template(vec![show(self, expr, false)]);
        };
        let piece = |part: &ast::TextPart| match part {
            ast::TextPart::Plain(words) => Piece::Words(words.as_str().into()),
            ast::TextPart::Value { value, signed } => show(self, value, *signed),
        };
        Template(parts.iter().map(piece).collect())
    }

    /// A value as prose shows it: a trait by its name, and a duration as `2 hours`.
    pub fn shown(&mut self, value: Typed) -> Typed {
        let is = |ty: &Type, name| matches!(ty, Type::Record(def) if &*def.name == name);
        let text = match content(&value.ty) {
            Type::List(item) if is(item, "Trait") => {
                Typed::new(self.code.trait_names(value.arg), list_of(Type::Text))
            }
            ty if is(ty, "Trait") => Typed::new(self.code.part(value.arg, 0), Type::Text),
            ty if is(ty, "Duration") => self.duration_text(value.arg),
            _ => return value,
        };
        if !matches!(value.ty, Type::Optional(_)) {
            return text;
        }
        let absent = self.code.is_none(value.arg);
        Typed::new(self.code.select(absent, NOTHING, text.arg), optional(text.ty))
    }

    /// As `pure`, and what the rules that it calls would list is left out.
    pub fn silent<T>(&mut self, on: &'static str, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (steps, result) = self.block(|cx| cx.pure(on, lower));
        let mut calls = false;
        walk(&steps, &mut |step| calls |= matches!(step, Step::Call { .. }));
        let hush = |on| {
            Step::Explain(vec![Step::Tell { what: Arc::new(Tell::Hush(on)), args: Vec::new() }])
        };
        self.code.steps.extend(
            calls.then(|| hush(true)).into_iter().chain(steps).chain(calls.then(|| hush(false))),
        );
        result
    }

    /// The line for a roll.
    pub fn roll_line(
        &mut self,
        Caption { name, label }: Caption,
        dice: Arg,
        result: Option<&Typed>,
    ) {
        self.narrate(|cx| {
            let dice = Typed::new(dice, Type::Dice);
            let label = label.map(|label| format!(" [{label}]")).unwrap_or_default();
            let label = format!("{FACES}{}{label}", name.map_or("{}".into(), spaced));
            let values: Vec<_> =
                name.is_none().then_some(&dice).into_iter().chain(result).collect();
            cx.code.line([&label, if result.is_some() { "{}" } else { "" }, ""], &values);
        });
    }

    /// The line for a value that has changed. A `{}` in its label is for `owner`.
    pub fn change_line(&mut self, label: &str, owner: Option<&Typed>, old: Typed, new: Typed) {
        let short = matches!(content(&new.ty), Type::Int | Type::Bool | Type::Enum(_));
        let (new, old) = (self.shown(yes_or_no(new)), self.shown(yes_or_no(old)));
        let [figure, remark] = if short { ["{}", "was {}"] } else { ["", "now {}; was {}"] };
        let values = Vec::from_iter(owner.into_iter().chain([&new, &old]));
        self.code.line([label, figure, remark], &values);
    }

    /// Every run works out the rules' own words, since they may refuse or fail. Only telling them
    /// is left to the explanation.
    pub fn say(&mut self, heading: &Expr) {
        let mut args = Vec::new();
        let heading = self.silent("`say`", |cx| cx.wording(heading, &mut args));
        self.explain(|cx| cx.code.tell(Tell::Open(heading), args));
        self.code.count_heading();
    }

    pub fn note(&mut self, texts: &[Expr], guard: Option<&Expr>) {
        let holds = guard.map_or(ONE, |it| self.silent("`note`", |cx| cx.expect(it, &Type::Bool)));
        self.when(holds, |cx| {
            let mut args = Vec::new();
            let [label, figure, remark] = cx.silent("`note`", |cx| {
                [0, 1, 2]
                    .map(|n| texts.get(n).map(|it| cx.wording(it, &mut args)).unwrap_or_default())
            });
            cx.explain(|cx| cx.code.tell(Tell::Line { label, figure, remark }, args));
        });
    }
}

/// A truth value as the answer to a question. Any other value stays as it is.
pub fn yes_or_no(value: Typed) -> Typed {
    if value.ty != Type::Bool {
        return value;
    }
    let answer = EnumType { name: "Answer".into(), values: ["no", "yes"].map(Arc::from).into() };
    Typed::new(value.arg, Type::Enum(answer.into()))
}

/// Whether a body has a `note`, and so explains itself.
pub fn has_note(block: &ast::Block) -> bool {
    use ast::StatementKind::*;
    fn within(expr: &ast::Expr) -> bool {
        match &expr.kind {
            ExprKind::Block(block) => has_note(block),
            ExprKind::If(arms, last) => arms.iter().map(|arm| &arm.1).chain(last).any(has_note),
            ExprKind::Match(_, rows) => rows.iter().flat_map(|row| &row.results).any(within),
            _ => false,
        }
    }
    block.statements.iter().any(|statement| match &statement.kind {
        Note(..) => true,
        For(_, _, body) | While(_, body) | Over(_, _, body) => has_note(body),
        Let(_, _, value) | Assign(_, _, value) | Return(Some(value)) | Expr(value) => within(value),
        _ => false,
    })
}
