//! The body of a rule, a reaction or a query, and the value that it gives.

use std::mem;

use super::*;

/// The result of the body being lowered.
pub struct Returned {
    reg: Reg,
    ty: Type,
    /// The range of a declared result.
    declared: Option<Bounds>,
    /// The body, and the first value that gave the result its type.
    body: Span,
    first: Span,
}

impl Returned {
    pub fn hint(&self) -> Option<Type> {
        (self.declared.is_some() || *content(&self.ty) != Type::Never).then(|| self.ty.clone())
    }
}

impl Lowerer<'_> {
    /// Lowers the body of a rule, a reaction or a query.
    pub fn body(&mut self, block: &ast::Block, declared: Annotation) -> Typed {
        let (ty, declared) = match declared {
            Some((ty, bounds)) => (ty, Some(bounds)),
            None => (self.types.widened.get(&block.span).cloned().unwrap_or(Type::Never), None),
        };
        let reg = self.code.reg();
        let result = Returned { reg, ty, declared, body: block.span, first: block.span };
        let hint = self.frame.result.insert(result).hint();
        let want = match (&hint, declared) {
            (Some(Type::Unit), _) => Want::Nothing,
            (Some(Type::Never), _) | (_, None) => Want::Either(hint.as_ref()),
            _ => Want::Value(hint.as_ref()),
        };
        let quiet = mem::replace(&mut self.code.quiet, has_note(block));
        self.leavable(None, |cx| {
            let value = cx.sequence(&block.statements, want);
            let span = block.statements.last().map_or(block.span, |last| last.span);
            let valueless = cx.frame.result.as_ref().is_some_and(|it| it.ty == Type::Unit);
            cx.give_result(if valueless { Typed::UNIT } else { value }, span);
        });
        self.code.quiet = quiet;
        let ty = self.frame.result.take().map_or(Type::Never, |it| it.ty);
        // In a test, a body is a question, and its last statement is what is asked. The names
        // of a query or a test outlast it.
        let dropped = ty == Type::Unit && self.context.mode != Mode::Test;
        self.check_usage(block, dropped, self.scope.is_finished());
        Typed::new(if ty == Type::Unit { ZERO } else { reg.into() }, ty)
    }

    fn give_result(&mut self, value: Typed, span: Span) {
        let Some(mut result) = self.frame.result.take() else { return };
        let joined = match result.declared {
            Some(_) => Some(result.ty.clone()),
            None => join(&result.ty, &value.ty),
        };
        match joined {
            _ if value.ty == Type::Unit && !fits(&Type::Unit, &result.ty) => {
                let wanted = self.scope.describe(&result.ty);
                let message = format!("This should give {wanted}, but gives no value");
                self.report.fail(message, span, "it can end here");
            }
            Some(ty) => {
                if result.ty == Type::Never {
                    result.first = span;
                } else if ty != result.ty {
                    self.types.widen(result.body, ty.clone(), span);
                }
                let bounds = result.declared.unwrap_or(Bounds::ANY);
                let arg = self.admit(value, &ty, bounds, self.context.owner, span);
                self.code.set(result.reg, arg);
                result.ty = ty;
            }
            None => {
                let error = problem!("This gives different types of value in different places")
                    .at(span, format!("this gives {}", self.scope.describe(&value.ty)))
                    .at(result.first, format!("this gives {}", self.scope.describe(&result.ty)));
                self.report.error(error);
            }
        }
        self.frame.result = Some(result);
    }

    pub fn leave(&mut self, value: Option<&Expr>, span: Span) -> Typed {
        if !self.code.can_return() {
            let message = "`return` can't be used here";
            return self.report.fail(message, span, "there is no rule to leave");
        }
        let hint = self.frame.result.as_ref().and_then(Returned::hint);
        let value =
            value.map_or(Typed::UNIT, |value| self.lower(value, Want::Either(hint.as_ref())));
        self.give_result(value, span);
        self.code.leave_body();
        Typed::UNKNOWN
    }

    /// `break`, or `continue`.
    pub fn jump(&mut self, is_break: bool, span: Span) -> Typed {
        if !self.code.leave_turn(is_break) {
            let word = if is_break { "break" } else { "continue" };
            let message = format!("`{word}` can only be used in a loop");
            self.report.fail(message, span, "there is no loop around this");
        }
        Typed::UNKNOWN
    }
}
