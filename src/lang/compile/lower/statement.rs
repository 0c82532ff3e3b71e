//! Blocks and statements.

use ast::{Binder, StatementKind};

use super::explain::Caption;
use super::*;
use crate::core::ir::Tell;
use crate::lang::compile::names::Origin;

impl Lowerer<'_> {
    /// A block whose names end with it.
    pub fn statements(&mut self, block: &ast::Block, want: Want) -> Typed {
        let value = self.scoped(block.span, |cx| cx.sequence(&block.statements, want));
        // A block in a table's row or a derived value is part of no body.
        if !self.code.can_jump() {
            self.check_usage(block, false, true);
        }
        value
    }

    pub fn sequence(&mut self, statements: &[ast::Statement], want: Want) -> Typed {
        let Some((last, earlier)) = statements.split_last() else { return Typed::UNIT };
        for statement in earlier {
            self.statement(statement, Want::Nothing);
        }
        self.statement(last, want)
    }

    pub fn statement(&mut self, statement: &ast::Statement, want: Want) -> Typed {
        let span = statement.span;
        let outer = std::mem::replace(&mut self.code.span, span);
        let mut value = Typed::UNIT;
        match &statement.kind {
            StatementKind::Expr(expr) => match self.as_condition(expr) {
                Some(test) => {
                    self.given(test);
                    self.effect();
                }
                None => value = self.lower(expr, want),
            },
            StatementKind::Let(binder, ty, value) => self.let_statement(binder, ty.as_ref(), value),
            StatementKind::Assign(target, op, value) => self.assign(target, *op, value),
            StatementKind::For(binders, source, body) => {
                self.each(binders, source, None, loops::PoolLoop::ByFace, &mut |cx| {
                    cx.statements(body, Want::Nothing);
                })
            }
            StatementKind::While(test, body) => value = self.while_loop(test, body),
            StatementKind::Break => value = self.jump(true, span),
            StatementKind::Continue => value = self.jump(false, span),
            StatementKind::Return(result) => value = self.leave(result.as_ref(), span),
            StatementKind::Require(test, why) => {
                self.require(test, why, span);
                if test.kind == ExprKind::Bool(false) {
                    value = Typed::UNKNOWN;
                }
            }
            StatementKind::Choose(choose) => value = self.choose(choose),
            StatementKind::Emit(event, args) => self.emit_event(event, args),
            StatementKind::Say(heading) => self.say(heading),
            StatementKind::Note(texts, guard) => self.note(texts, guard.as_ref()),
            StatementKind::Give(target, op, value) => self.give(target, *op, value),
            StatementKind::Given(test) => self.given(test),
            StatementKind::Over(name, range, body) => value = self.over(name, range, body),
            StatementKind::Measures(measures) => value = self.measures(measures),
            StatementKind::With(..) | StatementKind::Expect(_) => {
                let is_with = matches!(statement.kind, StatementKind::With(..));
                let word = if is_with { "with" } else { "expect" };
                value = problem!("`{word}` can't be used here")
                    .at(span, "it belongs at the top level of a test, or in a `with`")
                    .report_to(self.report);
            }
        }
        if !matches!(statement.kind, StatementKind::Expr(_) | StatementKind::Let(..)) {
            use StatementKind::{Emit, Given, Note, Require, Say};
            let shows =
                matches!(statement.kind, Require(..) | Given(_) | Emit(..) | Say(_) | Note(..));
            self.names.usage.effect(span, shows);
        }
        self.code.span = outer;
        value
    }

    fn let_statement(&mut self, binder: &Binder, ty: Option<&ast::Type>, value: &Expr) {
        let name = if let Binder::Name(name) = binder { Some(name) } else { None };
        if let Some(name) = name.filter(|name| self.names.is_assignable(&name.text)) {
            let locals = &self.names.locals;
            self.names.usage.hide(name.span, locals.find(&name.text).map(|it| locals.all[it].reg));
        }
        let Some((ty, bounds)) = ty.map(|ty| self.annotation(ty)) else {
            let value = match (&value.kind, name) {
                (ExprKind::Dice(term, label), Some(name)) => {
                    let caption = Caption { name: Some(&name.text), label: label.as_deref() };
                    self.roll_term(term, caption, value.span)
                }
                _ => {
                    let wider = name.and_then(|name| self.types.widened.get(&name.span)).cloned();
                    self.expr(value, wider.as_ref().filter(|ty| *content(ty) != Type::Never))
                }
            };
            return self.bind(binder, value);
        };
        let value = self.expect_within(value, &ty, bounds, name.map_or("this", |name| &name.text));
        match name {
            Some(name) => {
                let reg = self.code.variable(value.arg);
                let local = self.names.declare(&name.text, name.span, reg, ty);
                (local.bounds, local.origin) = (bounds, Origin::Let);
            }
            None => self.bind(binder, value),
        }
    }

    /// `give skills[skill].rating = value`
    fn give(&mut self, target: &Expr, op: ast::AssignOp, value: &Expr) {
        let span = self.code.span;
        if self.context.mode != Mode::Conversion {
            self.report.fail("`give` can only be used in a conversion", span, "this is not in one");
            return;
        }
        let mut parts = Vec::new();
        self.give_path(target, &mut parts);
        match op {
            ast::AssignOp::Set => {}
            ast::AssignOp::Add => parts.push(Typed::UNIT),
            ast::AssignOp::Subtract => {
                self.report.fail("`give` can't take away", span, "write `=` or `+=`");
            }
            ast::AssignOp::Multiply | ast::AssignOp::Divide => {
                self.report.fail("`give` can't multiply or divide", span, "write `=` or `+=`");
            }
        }
        let value = self.expr(value, None);
        let (mut args, path): (Vec<_>, _) =
            parts.into_iter().map(|part| (part.arg, part.ty)).unzip();
        args.push(value.arg);
        self.code.tell(Tell::Give { path, value: value.ty }, args);
    }

    fn give_path(&mut self, target: &Expr, parts: &mut Vec<Typed>) {
        if let ExprKind::Field(base, _) | ExprKind::Index(base, _) = &target.kind {
            self.give_path(base, parts);
        }
        parts.push(match &target.kind {
            ExprKind::Name(text) | ExprKind::Field(_, Name { text, .. }) => self.code.literal(text),
            ExprKind::Index(_, index) => self.expr(index, None),
            _ => self.report.fail("This is not a key of a sheet", target.span, "write a name here"),
        });
    }
}
