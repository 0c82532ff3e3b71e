//! Assignments: to a local, to a sheet, or to a part of either.

use ast::{AssignOp, BinaryOp};

use super::fields::{Subscript, pile_named};
use super::*;

/// What an assignment changes.
struct Target {
    root: Root,
    /// The way down from the root. It starts again at each sheet.
    path: Vec<Subscript>,
}

enum Root {
    Local(usize),
    /// A sheet, or a deck.
    Sheet(Typed),
}

impl Lowerer<'_> {
    pub fn assign(&mut self, written: &Expr, op: AssignOp, value: &Expr) {
        let Some(mut target) = self.target(written, op != AssignOp::Set) else {
            self.expr(value, Some(&Type::Never));
            return;
        };
        let at = written.span;
        let (mut reading, mut old) = self.block(|cx| cx.read_target(&target, at));
        // What is added to a deck goes into its pile.
        if op != AssignOp::Set && content(&old.ty).is_deck() {
            let deck = self.read_with(&target, at, Self::read_at);
            target = Target {
                root: Root::Sheet(self.present(deck, at)),
                path: vec![Subscript::Pile(0, at)],
            };
            (reading, old) = self.block(|cx| cx.read_target(&target, at));
        }
        let new = match op {
            AssignOp::Set => self.expr(value, Some(&old.ty).filter(|ty| !is_vague(ty))),
            _ => {
                self.code.splice(reading);
                let op = match op {
                    AssignOp::Add => BinaryOp::Add,
                    AssignOp::Subtract => BinaryOp::Subtract,
                    AssignOp::Multiply => BinaryOp::Multiply,
                    _ => BinaryOp::Divide,
                };
                let new = self.changed(old, at, op, value);
                self.no_rolls_in_dice(&new, [value].into_iter());
                new
            }
        };
        let absent = op == AssignOp::Set && value.kind == ExprKind::None;
        if let Root::Local(index) = target.root {
            self.names.write(index, target.path.is_empty(), self.code.span);
        }
        match (&target.root, &target.path[..]) {
            (Root::Local(index), []) => self.assign_local(*index, new, absent, value.span),
            (Root::Local(index), path) => {
                let whole = self.read_local(*index);
                let whole = self.with_part(whole, path, new, value.span);
                self.code.set(self.names.locals.all[*index].reg, whole);
            }
            (Root::Sheet(sheet), [first, path @ ..]) => {
                let mut new = new;
                if !path.is_empty() {
                    let whole = self.underneath(|cx| cx.read_at(sheet, first));
                    new =
                        Typed::new(self.with_part(whole.clone(), path, new, value.span), whole.ty);
                }
                self.write_at(sheet, first, new, value.span);
            }
            (Root::Sheet(_), []) => {}
        }
    }

    /// `old op value`. A list also gains or loses a single item.
    fn changed(&mut self, old: Typed, at: Span, op: BinaryOp, value: &Expr) -> Typed {
        let (Type::List(_), BinaryOp::Add | BinaryOp::Subtract) = (content(&old.ty), op) else {
            return self.arithmetic(old, at, op, value);
        };
        let old = self.present(old, at);
        let other = self.item_or_list(&old.ty, op == BinaryOp::Add, value);
        self.list_arithmetic(old, op, other, value.span)
    }

    /// A list, or one item as a list, to go with one of the type `list`. What `joins` that can't be
    /// `none` unless its items can.
    pub fn item_or_list(&mut self, list: &Type, joins: bool, value: &Expr) -> Typed {
        let Type::List(item) = list else { return Typed::UNKNOWN };
        let is_list = matches!(value.kind, ExprKind::List(_) | ExprKind::Comprehension(_));
        let hint = if is_list && !matches!(**item, Type::List(_)) {
            Some(list)
        } else {
            item_hint(Some(list))
        };
        let mut other = self.expr(value, hint);
        let whole = matches!(content(&other.ty), Type::List(_))
            && (**item == Type::Never || !fits(&other.ty, item));
        if whole || other.is_unknown() {
            return self.present(other, value.span);
        } else if !fits(&other.ty, item) {
            return self.types.mismatch(&other.ty, item, value.span);
        } else if joins && !matches!(**item, Type::Optional(_) | Type::Never) {
            other = self.present(other, value.span);
        }
        Typed::new(self.code.build(Build::List, &[other.arg]), list_of(other.ty))
    }

    /// A shared deck can be one if it is only to be changed `in_part`.
    fn target(&mut self, expr: &Expr, in_part: bool) -> Option<Target> {
        let base = match &expr.kind {
            ExprKind::Name(name)
                if let Some((deck, _)) = self.names.shared_deck(expr)
                    && in_part
                    && !self.names.is_assignable(name) =>
            {
                let hint = self.global(&Global::Deck(deck), expr.span).ty;
                let deck = self.expr(expr, Some(&hint));
                return Some(Target { root: Root::Sheet(deck), path: Vec::new() });
            }
            ExprKind::Name(name) => return self.named_target(name, expr.span),
            ExprKind::Field(base, _) | ExprKind::Index(base, _) => base,
            _ => {
                let message = "This can't be assigned to";
                self.report.fail(message, expr.span, "it is not a name or a field");
                return None;
            }
        };
        let is_pile = matches!(&expr.kind, ExprKind::Field(_, name) if pile_named(name).is_some());
        let is_place = match &base.kind {
            ExprKind::Name(name) => {
                self.names.is_assignable(name) || is_pile && self.names.shared_deck(base).is_some()
            }
            kind => matches!(kind, ExprKind::Field(..) | ExprKind::Index(..)),
        };
        let (target, whole) =
            if is_place { self.holding(base)? } else { (None, self.before_dot(base)) };
        let whole = self.present(whole, base.span);
        let subscript = match &expr.kind {
            ExprKind::Index(_, index) => self.subscript(&whole, index, base.span),
            ExprKind::Field(_, name) => self.dotted(&whole, name),
            _ => Subscript::Unknown,
        };
        match (subscript, target) {
            (Subscript::Unknown, _) => None,
            (subscript, _)
                if matches!(whole.ty, Type::Sheet(_))
                    || matches!(subscript, Subscript::Pile(..)) =>
            {
                Some(Target { root: Root::Sheet(whole), path: vec![subscript] })
            }
            (subscript, Some(mut target)) => {
                target.path.push(subscript);
                Some(target)
            }
            (_, None) => {
                let message = "This can't be changed";
                self.report.fail(message, base.span, "only `let` names and sheets can");
                None
            }
        }
    }

    /// The place that holds what is assigned to, and its value. A sheet or a deck in a field with
    /// modifiers is not changed there but only found, so it is the one that a read gives.
    fn holding(&mut self, base: &Expr) -> Option<(Option<Target>, Typed)> {
        let (steps, found) = self.block(|cx| {
            let target = cx.target(base, true)?;
            let whole = cx.read_target(&target, base.span);
            Some((target, whole))
        });
        let (target, whole) = found?;
        if let (Root::Sheet(_), [Subscript::Field(name), ..]) = (&target.root, &target.path[..])
            && (matches!(content(&whole.ty), Type::Sheet(_)) || content(&whole.ty).is_deck())
            && self.scope.is_adjusted(Kinds::MAX, &name.text)
        {
            return Some((None, self.before_dot(base)));
        }
        self.code.splice(steps);
        Some((Some(target), whole))
    }

    fn named_target(&mut self, name: &str, span: Span) -> Option<Target> {
        if let Some(index) = self.names.locals.find(name) {
            let local = &self.names.locals.all[index];
            let (ty, definition) = (local.ty.clone(), local.span);
            self.names.mention(span, Some(definition), |scope| scope.type_name(&ty));
            return Some(Target { root: Root::Local(index), path: Vec::new() });
        }
        if self.names.is_assignable(name) {
            let path = vec![Subscript::Field(Name::new(name, span))];
            return Some(Target { root: Root::Sheet(self.own_sheet()?), path });
        }
        self.names.unassignable(name, span);
        None
    }

    /// The value that is there, underneath any modifiers.
    fn read_target(&mut self, target: &Target, span: Span) -> Typed {
        self.read_with(target, span, |cx, whole, part| cx.underneath(|cx| cx.read_at(whole, part)))
    }

    fn read_with(
        &mut self,
        target: &Target,
        span: Span,
        read: fn(&mut Self, &Typed, &Subscript) -> Typed,
    ) -> Typed {
        let root = match &target.root {
            Root::Local(index) => self.read_local(*index),
            Root::Sheet(sheet) => sheet.clone(),
        };
        target.path.iter().fold(root, |whole, subscript| {
            let whole = self.present(whole, span);
            read(self, &whole, subscript)
        })
    }

    /// `whole`, with `new` at the end of `path`.
    fn with_part(&mut self, whole: Typed, path: &[Subscript], new: Typed, span: Span) -> Arg {
        let [subscript @ Subscript::Part(index, part), rest @ ..] = path else { return whole.arg };
        let whole = self.present(whole, span);
        let item = if rest.is_empty() {
            self.admit(new, &part.ty, part.bounds, &part.name, span)
        } else {
            let inner = self.read_at(&whole, subscript);
            self.with_part(inner, rest, new, span)
        };
        // A record is built afresh, so that the odds can still tell its fields apart.
        let size = match &whole.ty {
            Type::Record(def) => def.fields.len(),
            Type::Tuple(parts) => parts.len(),
            _ => return self.code.build(Build::WithItem, &[whole.arg, *index, item]),
        };
        let part =
            |n| if *index == Arg::Word(n as Word) { item } else { self.code.part(whole.arg, n) };
        let parts: Vec<Arg> = (0..size).map(part).collect();
        self.code.build(Build::Record, &parts)
    }

    /// A name with no declared type takes on `none`, other kinds of sheet, and what `[]` lacked.
    fn assign_local(&mut self, index: usize, new: Typed, absent: bool, span: Span) {
        let local = self.names.locals.all[index].clone();
        let mut ty = local.ty.clone();
        let grows = absent || is_vague(&ty) || holds_sheets(&ty);
        let given = if absent || is_vague(&ty) { &new.ty } else { content(&new.ty) };
        if let Some(wider) = join(&ty, given)
            .filter(|wider| local.inferred && grows && *wider != ty && ty != Type::Never)
        {
            ty = self.types.limited(wider, span);
            self.names.locals.all[index].ty = ty.clone();
            self.types.widen(local.span, ty.clone(), span);
        }
        let arg = self.admit(new, &ty, Bounds::ANY, "", span);
        self.code.set(local.reg, arg);
    }
}

fn holds_sheets(ty: &Type) -> bool {
    match ty {
        Type::Optional(inner) | Type::List(inner) => holds_sheets(inner),
        _ => matches!(ty, Type::Sheet(_)),
    }
}
