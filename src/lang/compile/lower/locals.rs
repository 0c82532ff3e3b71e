//! Parameters and `let` names.

use super::*;
use crate::lang::compile::names::{Local, Origin};

impl Lowerer<'_> {
    /// Names a copy of a value.
    pub fn define(&mut self, name: &str, span: Span, value: &Typed) -> &mut Local {
        let reg = self.code.variable(value.arg);
        self.names.declare(name, span, reg, value.ty.clone())
    }

    /// Takes the next registers as these parameters.
    pub fn declare_params(&mut self, params: &[Param]) -> Vec<Typed> {
        let declare = |param: &Param| {
            let reg = self.code.param();
            self.names.declare(&param.name, param.span, reg, param.ty.clone()).bounds =
                param.bounds;
            Typed::new(reg, param.ty.clone())
        };
        params.iter().map(declare).collect()
    }

    /// Takes the next register as `self`.
    pub fn self_param(&mut self, kind: u32) -> Typed {
        let reg = self.code.param();
        self.names.declare("self", self.code.span, reg, Type::Sheet(1 << kind));
        Typed::sheet(reg, kind)
    }

    /// A local's value as it is now, whatever is assigned to it later.
    pub fn read_local(&mut self, index: usize) -> Typed {
        let Typed { arg, ty } = self.names.read(index, self.code.span);
        Typed::new(self.code.variable(arg), ty)
    }

    pub fn own_sheet(&mut self) -> Option<Typed> {
        Some(self.read_local(self.names.locals.find("self")?))
    }

    /// Forgets, after `lower`, the names that it declared. `span` is the text that it covers.
    pub fn scoped<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.names.locals.all.len();
        let result = lower(self);
        self.names.forget(before, span, Reg(self.code.registers));
        result
    }

    /// Gives a value to the name, or names, of a `let` or a `for`.
    pub fn bind(&mut self, binder: &ast::Binder, value: Typed) {
        match binder {
            ast::Binder::Name(name) if name.text == "_" => {}
            ast::Binder::Name(name) => {
                let wider = self.types.widened.get(&name.span).and_then(|ty| join(ty, &value.ty));
                let ty = wider.unwrap_or_else(|| value.ty.clone());
                let arg = self.coerce(value, &ty, name.span);
                let reg = self.code.variable(arg);
                let local = self.names.declare(&name.text, name.span, reg, ty);
                (local.inferred, local.origin) = (true, Origin::Let);
            }
            ast::Binder::Tuple(binders, span) => self.take_apart(binders, value, *span),
        }
    }

    pub fn take_apart(&mut self, binders: &[ast::Binder], value: Typed, span: Span) {
        let value = self.present(value, span);
        let parts = match &value.ty {
            Type::Tuple(parts) if parts.len() == binders.len() => &parts[..],
            Type::Never => &[],
            other => {
                let message = format!("This takes apart a tuple of {}", binders.len());
                let remark = format!("but it is given {}", self.scope.describe(other));
                self.report.fail(message, span, remark);
                &[]
            }
        };
        for (n, binder) in binders.iter().enumerate() {
            let part = self.code.part(value.arg, n);
            self.bind(binder, Typed::new(part, parts.get(n).cloned().unwrap_or(Type::Never)));
        }
    }
}
