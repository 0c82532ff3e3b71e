//! Arithmetic, logic, comparisons and `in`.

use ast::{BinaryOp, Link, UnaryOp};

use super::*;
use crate::lang::compile::graded;

impl Lowerer<'_> {
    pub fn unary(&mut self, op: UnaryOp, operand: &Expr) -> Typed {
        let value = self.expect(operand, if op == UnaryOp::Not { &Type::Bool } else { &Type::Int });
        match op {
            UnaryOp::Not => Typed::bool(self.code.not(value)),
            UnaryOp::Plus => Typed::int(value),
            UnaryOp::Negate => Typed::int(self.code.arith(Arith::Subtract, ZERO, value)),
        }
    }

    pub fn operators(&mut self, first: &Expr, links: &[Link], hint: Option<&Type>) -> Typed {
        let link = &links[0];
        match link.op {
            BinaryOp::And | BinaryOp::Or => self.logic(first, links),
            BinaryOp::OrElse => self.or_else(first, links, hint),
            BinaryOp::In => Typed::bool(self.contains(first, &link.value)),
            BinaryOp::NotIn => {
                let inside = self.contains(first, &link.value);
                Typed::bool(self.code.not(inside))
            }
            op if op.is_comparison() => self.comparison(first, link).0,
            _ => {
                let hint = hint.filter(|ty| matches!(content(ty), Type::List(_) | Type::Text));
                let start = self.expr(first, hint.or(Some(&Type::Int)));
                let result = links.iter().fold(start, |total, link| {
                    let left = first.span.to(Span { end: link.span.start, ..link.span });
                    let left = if std::ptr::eq(link, &links[0]) { first.span } else { left };
                    self.code.span = first.span.to(link.value.span);
                    self.arithmetic(total, left, link.op, &link.value)
                });
                self.no_rolls_in_dice(&result, links.iter().map(|it| &it.value).chain([first]));
                result
            }
        }
    }

    fn logic(&mut self, first: &Expr, links: &[Link]) -> Typed {
        let truth = self.expect(first, &Type::Bool);
        let result = self.code.variable(truth);
        for link in links {
            let (next, ()) = self.block(|cx| {
                let truth = cx.expect(&link.value, &Type::Bool);
                cx.code.set(result, truth);
            });
            match link.op {
                BinaryOp::And => self.code.branch(result.into(), next, Vec::new()),
                _ => self.code.branch(result.into(), Vec::new(), next),
            }
        }
        Typed::bool(result)
    }

    fn or_else(&mut self, first: &Expr, links: &[Link], hint: Option<&Type>) -> Typed {
        let mut value = self.expr(first, hint);
        for Link { value: fallback, .. } in links {
            let inner = content(&value.ty).clone();
            let hint = if value.ty != inner && inner == Type::Never { hint } else { Some(&inner) };
            let (mut steps, other) = self.block(|cx| cx.expr(fallback, hint));
            let Some(ty) = join(&inner, &other.ty) else {
                return self.types.mismatch(&other.ty, &inner, fallback.span);
            };
            if !matches!(value.ty, Type::Optional(_)) {
                continue;
            }
            let arg = if steps.is_empty() {
                self.code.arith(Arith::OrElse, value.arg, other.arg)
            } else {
                let to = self.code.variable(value.arg);
                let absent = self.code.is_none(value.arg);
                steps.push(Step::Copy { to, from: other.arg });
                self.code.branch(absent, steps, Vec::new());
                to.into()
            };
            value = Typed::new(arg, ty);
        }
        value
    }

    /// `left op right`, where `left` stands at `at`.
    pub fn arithmetic(&mut self, left: Typed, at: Span, op: BinaryOp, right: &Expr) -> Typed {
        let left = self.present(left, at);
        match (&left.ty, op) {
            (Type::Never, _) => {
                self.expr(right, Some(&Type::Never));
                return Typed::UNKNOWN;
            }
            (Type::List(_), BinaryOp::Add | BinaryOp::Subtract) => {
                let other = self.needed(right, Some(&left.ty));
                return self.list_arithmetic(left, op, other, right.span);
            }
            (Type::Text, BinaryOp::Add) => {
                let other = Typed::new(self.expect(right, &Type::Text), Type::Text);
                return self.code.format("{}{}", &[&left, &other]);
            }
            _ => {}
        }
        let a = if left.ty == Type::Dice {
            left
        } else {
            Typed::int(self.coerce(left, &Type::Int, at))
        };
        let mut b = self.expr(right, Some(&Type::Int));
        if a.ty == Type::Dice || *content(&b.ty) == Type::Dice {
            b = self.present(b, right.span);
            return self.dice_arithmetic([(a, at), (b, right.span)], op);
        }
        let (a, b) = (a.arg, self.admit(b, &Type::Int, Bounds::ANY, "", right.span));
        Typed::int(match op {
            BinaryOp::Add => self.code.arith(Arith::Add, a, b),
            BinaryOp::Subtract => self.code.arith(Arith::Subtract, a, b),
            BinaryOp::Multiply => self.code.arith(Arith::Multiply, a, b),
            BinaryOp::Divide => self.code.divide(Arith::Divide, a, b, right.span),
            _ => self.code.divide(Arith::Remainder, a, b, right.span),
        })
    }

    pub fn list_arithmetic(&mut self, left: Typed, op: BinaryOp, right: Typed, at: Span) -> Typed {
        let Some(ty) = join(&left.ty, &right.ty) else {
            return self.types.mismatch(&right.ty, &left.ty, at);
        };
        match op {
            BinaryOp::Add => Typed::new(self.code.build(Build::Join, &[left.arg, right.arg]), ty),
            _ => Typed::new(self.code.build(Build::Without, &[left.arg, right.arg]), left.ty),
        }
    }

    /// Lowers two expressions in order, though `second` may be checked first, to type `first`.
    fn sides(
        &mut self,
        first: &Expr,
        second: &Expr,
        up: fn(Type) -> Type,
        down: fn(&Type) -> Option<&Type>,
    ) -> [Typed; 2] {
        // `none` says nothing of the other side.
        let telling = |ty: &Type| *ty != optional(Type::Never);
        if self.names.is_open(first) && !self.names.is_open(second) {
            let (steps, b) = self.block(|cx| cx.expr(second, None));
            let a = self.expr(first, down(&b.ty));
            self.code.splice(steps);
            return [a, b];
        }
        let shared =
            self.names.is_open(first).then(|| self.names.shared_type(first, second)).flatten();
        let a = self.expr(first, shared.as_ref());
        let hint = if a.is_unknown() { Type::Never } else { up(a.ty.clone()) };
        let b = self.expr(second, telling(&a.ty).then_some(&hint));
        [a, b]
    }

    /// The result of a comparison, and both its sides.
    pub fn comparison(&mut self, left: &Expr, link: &Link) -> (Typed, [Typed; 2]) {
        let [a, b] = self.sides(left, &link.value, |ty| ty, |ty| Some(ty));
        let Some(ty) = self.types.comparable([&a.ty, &b.ty], [left.span, link.value.span]) else {
            return (Typed::bool(self.code.reg()), [a, b]);
        };
        let x = self.admit(a.clone(), &ty, Bounds::ANY, "", left.span);
        let y = self.admit(b.clone(), &ty, Bounds::ANY, "", link.value.span);
        let truth = match link.op {
            BinaryOp::Equal => self.code.arith(Arith::Equal, x, y),
            BinaryOp::NotEqual => self.code.arith(Arith::Unequal, x, y),
            BinaryOp::Less => self.ordered(Arith::Less, x, y, &ty),
            BinaryOp::AtMost => self.ordered(Arith::AtMost, x, y, &ty),
            BinaryOp::Greater => self.ordered(Arith::Less, y, x, &ty),
            _ => self.ordered(Arith::AtMost, y, x, &ty),
        };
        (Typed::bool(truth), [a, b])
    }

    /// `Less` or `AtMost`, for values of any type.
    pub fn ordered(&mut self, op: Arith, a: Arg, b: Arg, ty: &Type) -> Arg {
        self.found.graded.extend(graded::enum_name(ty));
        if ty.orders_by_arithmetic() {
            return self.code.arith(op, a, b);
        }
        let order = self.code.build(Build::Compare(ty.clone()), &[a, b]);
        self.code.arith(op, order, ZERO)
    }

    fn contains(&mut self, item: &Expr, list: &Expr) -> Arg {
        if let ExprKind::Range(low, high) = &list.kind {
            let number = self.expect(item, &Type::Int);
            let low = low.as_ref().map(|low| self.expect(low, &Type::Int));
            let high = high.as_ref().map(|high| self.expect(high, &Type::Int));
            let above = low.map(|low| self.code.arith(Arith::AtMost, low, number));
            let below = high.map(|high| self.code.arith(Arith::AtMost, number, high));
            return self.code.combine(Arith::And, above.into_iter().chain(below));
        }
        if let ExprKind::List(items) = &list.kind {
            let (args, _) = self.alike(&Vec::from_iter([item].into_iter().chain(items)), None);
            let tests: Vec<_> =
                args[1..].iter().map(|&it| self.code.arith(Arith::Equal, args[0], it)).collect();
            return self.code.combine(Arith::Or, tests);
        }
        let [one, many] = self.sides(item, list, list_of, |ty| item_hint(Some(ty)));
        let (many, ty) = self.as_list(many, list.span);
        self.types.comparable([&one.ty, &ty], [item.span, list.span]);
        let position = self.code.build(Build::Position, &[many, one.arg]);
        self.code.arith(Arith::AtMost, ZERO, position)
    }
}
