//! The statements that only a question has: `given`, measures and `over`.

use super::*;
use crate::core::ir::{RecordField, RecordType, UNMET};
use crate::lang::compile::names::Origin;

/// The most steps of an `over`.
const MOST_STEPS: u64 = 1_000;

/// What is known of a question as it is lowered.
#[derive(Debug, Default)]
pub struct Asking {
    /// The one statement that may be measures or an `over`.
    pub ending: Option<Span>,
    /// Whether an `over` is to stop at a step taken at random, and give just that step.
    pub one_step: bool,
    /// The name and the range of the `over`, once it has been met.
    pub over: Option<(Arc<str>, Bounds)>,
    /// The names and types of the measures, likewise.
    pub measures: Vec<(Arc<str>, Type)>,
}

impl Lowerer<'_> {
    /// A condition is a refusal, which whoever asks then divides out.
    pub fn given(&mut self, test: &Expr) {
        let (span, holds) = (self.code.span, self.expect(test, &Type::Bool));
        if self.frame.asking.is_none() {
            problem!("`given` can't be used here")
                .at(span, "it belongs in a query, or in `expect chance` or `expect mean`")
                .help("for the rules to refuse something, write `require`")
                .report_to(self.report);
        }
        let fails = self.code.not(holds);
        self.code.stop(fails, Kind::Refused, UNMET, &[], span);
    }

    /// The condition of `given(…)`, which is a call only if the rules have something of that name.
    pub fn as_condition<'e>(&self, expr: &'e Expr) -> Option<&'e Expr> {
        let ExprKind::Call(name, args) = &expr.kind else { return None };
        let [ast::Argument { name: None, value, .. }] = &args[..] else { return None };
        let is_free = self.frame.asking.is_some() && !self.scope.callables.contains_key("given");
        (name.text == "given" && is_free).then_some(value)
    }

    /// What is known of the question, if the statement being lowered is the one that ends it.
    fn as_ending(&mut self, what: &str) -> Option<&mut Asking> {
        let span = self.code.span;
        let asking = self.frame.asking.as_mut().filter(|it| it.ending == Some(span));
        if asking.is_none() {
            let remark = "this can only be the last statement of a query";
            self.report.fail(format!("{what} can't be used here"), span, remark);
        }
        asking
    }

    /// Measures are a record, of a type that has no other use.
    pub fn measures(&mut self, measures: &[(Name, Expr)]) -> Typed {
        let (mut args, mut fields, mut places) = (Vec::new(), Vec::new(), FxHashMap::default());
        for (name, value) in measures {
            if let Some(first) = places.insert(&name.text, name.span) {
                problem!("Two measures are called `{name}`")
                    .at(name.span, "this one")
                    .at(first, "and this one")
                    .report_to(self.report);
            }
            let Typed { arg, ty } = self.expr(value, None);
            args.push(arg);
            fields.push(RecordField { name: name.text.as_str().into(), ty, bounds: Bounds::ANY });
        }
        if let Some(asking) = self.as_ending("Measures") {
            asking.measures = fields.iter().map(|it| (it.name.clone(), it.ty.clone())).collect();
        }
        let ty = Type::Record(RecordType { name: "set of measures".into(), fields }.into());
        Typed::new(self.code.build(Build::Record, &args), ty)
    }

    /// Gives the list of what `body` gives at each step, or else a step with what it gives there.
    pub fn over(&mut self, name: &Name, range: &Expr, body: &ast::Block) -> Typed {
        let (span, steps) = (self.code.span, self.steps_of(range));
        if self.frame.result.as_ref().is_some_and(|result| result.hint().is_some()) {
            let message = "A query that ends in `over` can't `return`";
            self.report.fail(message, span, "every play must have each of these steps");
        }
        let mut one_step = false;
        if let Some(asking) = self.as_ending("`over`") {
            let is_second = asking.over.replace((name.text.as_str().into(), steps)).is_some();
            (asking.ending, one_step) = (body.statements.last().map(|it| it.span), asking.one_step);
            if is_second {
                self.report.fail("A query can have only one `over`", span, "this is a second");
            }
        }
        let (first, last, mut ty) = (Arg::Word(steps.low), Arg::Word(steps.high), Type::Never);
        if one_step {
            return self.one_step(name, (first, last), body);
        }
        let list = self.gather(|cx, chain| {
            cx.count(first, last, |cx, step, _| {
                let value = cx.time_step(name, step, body);
                cx.code.link(chain, value.arg);
                ty = value.ty;
            });
        });
        Typed::new(list, list_of(ty))
    }

    /// A tuple of a step and its measures. Each step is as likely as the next to be the one, so the
    /// odds of every step come from a single pass through them.
    fn one_step(&mut self, name: &Name, (first, last): (Arg, Arg), body: &ast::Block) -> Typed {
        let (span, start, mut kept) = (self.code.span, self.code.steps.len(), Vec::new());
        self.count(first, last, |cx, step, again| {
            let value = cx.time_step(name, step, body);
            // Each measure has a register, so that the others can be sliced away.
            let measures = cx.frame.asking.iter().flat_map(|it| it.measures.clone()).enumerate();
            let part = |(n, (_, ty))| Typed::new(cx.code.part(value.arg, n), ty);
            let measures = Vec::from_iter(measures.map(part));
            let parts = if measures.is_empty() { vec![value] } else { measures };
            for Typed { arg, ty } in [Typed::int(step)].into_iter().chain(parts) {
                kept.push((cx.code.variable(arg), ty));
            }
            let list = cx.code.build(Build::Range, &[step, last]);
            let chosen = cx.code.produce(|to| Step::Pick { to, list, span });
            let is_later = cx.code.arith(Arith::Unequal, chosen, step);
            cx.code.set(again, is_later);
        });
        let (registers, types): (Vec<_>, Vec<_>) = kept.into_iter().unzip();
        self.code.set_at(start, &Vec::from_iter(registers.iter().map(|&reg| (reg, ZERO))));
        let args = Vec::from_iter(registers.into_iter().map(Arg::from));
        Typed::new(self.code.build(Build::Record, &args), Type::Tuple(types.into()))
    }

    fn time_step(&mut self, name: &Name, step: Arg, body: &ast::Block) -> Typed {
        let step = Typed::int(step);
        let statements = |cx: &mut Self| {
            cx.define(&name.text, name.span, &step).origin = Origin::Item;
            cx.closing_headings(|cx| cx.sequence(&body.statements, Want::Either(None)))
        };
        let value = self.under_heading(&format!("{name} {{}}"), &[&step], |cx| {
            cx.sealed(|cx| cx.scoped(body.span, statements))
        });
        if value.ty != Type::Unit {
            return value;
        }
        problem!("These steps give no value")
            .at(body.span, "there is nothing to follow")
            .help("end them with what you want to follow, after a `;`")
            .report_to(self.report)
    }

    fn steps_of(&mut self, range: &Expr) -> Bounds {
        if let ExprKind::Range(low, high) = &range.kind
            && let (Arg::Word(low), Arg::Word(high)) =
                self.closed_range(low.as_deref(), high.as_deref(), range.span)
        {
            if low <= high && high.abs_diff(low) < MOST_STEPS {
                return Bounds { low, high };
            }
            let message = format!("`over` takes from 1 to {MOST_STEPS} steps");
            self.report.fail(message, range.span, "not these");
        } else {
            let message = "`over` needs a range of plain numbers";
            self.report.fail(message, range.span, "such as `1..10`");
        }
        Bounds { low: 0, high: 0 }
    }
}
