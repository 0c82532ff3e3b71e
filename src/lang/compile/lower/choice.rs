//! `choose`: its options, what the strategy in force would take, and the asking.

use super::explain::yes_or_no;
use super::generators::Best;
use super::loops::Iterable;
use super::*;
use crate::core::ir::Choice;

impl Lowerer<'_> {
    /// Lowers a choice, and names its result.
    pub fn choose(&mut self, choose: &ast::Choose) -> Typed {
        let (span, name) = (self.code.span, &choose.name);
        let full_name: Arc<str> = format!("{}.{name}", self.context.owner).into();
        let errors = self.report.count();
        self.act(Acts::CHOOSE, span);
        self.found.choices.push(full_name.clone());
        // Filters and keys are lowered more than once, so choices inside them must not be.
        if errors < self.report.count() {
            self.define(&name.text, name.span, &Typed::UNKNOWN);
            return Typed::UNKNOWN;
        }
        let prompt = match &choose.prompt {
            Some(it) => self.silent("A choice's question", |cx| cx.expr(it, Some(&Type::Text))),
            None => self.code.literal(&spaced(&name.text)),
        };
        let anyone = optional(Type::Sheet(self.scope.any_kind()));
        let chooser = choose.chooser.as_ref().map_or(NOTHING, |it| self.expect(it, &anyone));

        let source = self.listed_source(&choose.options, None);
        let ast::Choose { is_open, is_live, .. } = *choose;
        if is_open && !fits(&source.item(), &Type::Text) {
            problem!("Only text can be chosen with `like`")
                .at(choose.options.span, "these should be samples of text")
                .help("write `in` for a choice among just these")
                .report_to(self.report);
        }
        let best = Best { found: self.code.variable(ZERO), item: self.code.variable(ZERO) };
        let (own, ()) = self.block(|cx| cx.strategy(choose, &source, choose.prefer.as_ref(), best));
        let policies = self.policies(&full_name, choose, &source, best);
        self.code.chain(policies, own);

        let options = match (&source, &choose.filter) {
            (Iterable::List(list, _), None) => *list,
            (Iterable::Range(low, high), None) => self.code.build(Build::Range, &[*low, *high]),
            _ => self.gather(|cx, chain| {
                cx.options(choose, &source, |cx, option, _| cx.code.link(chain, option));
            }),
        };
        let default = self.fall_back(choose, Typed::new(best.item, source.item()), best.found);
        let choice =
            Arc::new(Choice { name: full_name, ty: source.item(), is_open, is_live, span });
        let result = self.code.produce(|to| Step::Choose {
            to,
            choice,
            chooser,
            prompt: prompt.arg,
            options,
            default: default.arg,
        });
        let result = Typed::new(result, default.ty);
        self.narrate(|cx| {
            if is_live {
                return;
            }
            let count = cx.code.length(options);
            let open = if is_open { ONE } else { cx.code.arith(Arith::Less, ONE, count) };
            cx.when(open, |cx| {
                let shown = cx.shown(yes_or_no(result.clone()));
                cx.code.line(["{}", "{}", ""], &[&prompt, &shown]);
            });
        });
        self.bind(&ast::Binder::Name(name.clone()), result.clone());
        result
    }

    /// Runs `body` with each option that passes the filter, under the choice's name.
    fn options(
        &mut self,
        choose: &ast::Choose,
        source: &Iterable,
        body: impl FnOnce(&mut Self, Arg, Reg),
    ) {
        self.iterate(source, |cx, values, again| {
            cx.scoped(cx.code.span, |cx| {
                cx.define(&choose.name.text, choose.name.span, &values[0]);
                let passes = choose.filter.as_ref().map_or(ONE, |filter| {
                    cx.silent("A `where` filter", |cx| cx.expect(filter, &Type::Bool))
                });
                cx.when(passes, |cx| body(cx, values[0].arg, again[0]));
            });
        });
    }

    /// Finds the option with the greatest key, or the first.
    fn strategy(
        &mut self,
        choose: &ast::Choose,
        source: &Iterable,
        key: Option<&Expr>,
        best: Best,
    ) {
        let (mut keys, start) = (Vec::new(), self.code.steps.len());
        self.options(choose, source, |cx, option, again| match key {
            Some(key) => keys = cx.keep_best(best, option, key),
            None => {
                cx.code.set(best.item, option);
                cx.code.set(best.found, ONE);
                cx.code.set(again, ZERO);
            }
        });
        self.code.set_at(start, &keys);
    }

    /// A branch for each policy that names the choice, the latest first.
    fn policies(
        &mut self,
        name: &str,
        choose: &ast::Choose,
        source: &Iterable,
        best: Best,
    ) -> Vec<Arm> {
        let mut arms = Vec::new();
        for policy in self.scope.policies.get(name).into_iter().flatten().rev() {
            let errors = self.report.count();
            let (test, when) = self.block(|cx| cx.code.load(&Typed::GLOBALS, policy.slot));
            let (body, ()) = self.block(|cx| cx.strategy(choose, source, Some(&policy.key), best));
            // A key may be written for the rule that replaces this one.
            if self.context.replaced && self.report.count() > errors {
                self.report.truncate(errors);
            } else {
                arms.push(Arm { test, when, body });
            }
        }
        arms
    }

    /// The option found, or else the `else` value.
    fn fall_back(&mut self, choose: &ast::Choose, option: Typed, found: Reg) -> Typed {
        let missing = self.code.not(found);
        let Some(otherwise) = &choose.otherwise else {
            let wording = format!("There is nothing to choose for `{}`", choose.name);
            let checked = self.code.check(option.arg, missing, &wording, &[], choose.options.span);
            return Typed::new(checked, option.ty);
        };
        let (result, mut ty) = (self.code.variable(option.arg), Type::Never);
        self.when(missing, |cx| {
            let value = cx.expr(otherwise, Some(&option.ty));
            ty = join(&option.ty, &value.ty)
                .unwrap_or_else(|| cx.types.mismatch(&value.ty, &option.ty, otherwise.span).ty);
            cx.code.set(result, value.arg);
        });
        Typed::new(result, ty)
    }
}
