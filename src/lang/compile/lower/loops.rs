//! `for` and `while`, and what a loop can run over.

use super::dice::plain_term;
use super::tally::Tally;
use super::*;
use crate::core::dice::Faces;
use crate::core::ir::walk;
use crate::lang::compile::names::Origin;

/// The most steps of a `while`'s test that are written out twice.
const LONGEST_REPEATED_TEST: usize = 400;

/// A loop over a pool of dice with more faces than this lists the pool, and doesn't fold.
const MOST_FOLDED_FACES: u64 = 100;

/// What a loop runs over, worked out once.
pub enum Iterable {
    Range(Arg, Arg),
    List(Arg, Type),
    /// Each face, with how many dice of each pool show it.
    Tally(Tally),
    /// Each die of a plain pool, highest first.
    Pool(Tally),
}

/// How a loop goes through `pool(…)` of plain dice.
#[derive(Clone, Copy)]
pub enum PoolLoop {
    /// As a `tally` does, so that even best play never lists its rolls.
    ByFace,
    /// As any other list, which keeps a list that is made of it in the engine's sight.
    Listed,
}

impl Iterable {
    pub fn item(&self) -> Type {
        match self {
            Iterable::List(_, item) => item.clone(),
            _ => Type::Int,
        }
    }
}

impl Lowerer<'_> {
    /// Runs `body` with each sheet of a kind.
    pub fn sheets(&mut self, kind: u32, body: impl FnOnce(&mut Self, Typed)) {
        if let Some(only) = self.scope.kinds[kind as usize].single {
            return body(self, Typed::sheet(Arg::Word(only), kind));
        }
        let roster = self.roster(kind);
        self.items(roster, |cx, sheet, _| body(cx, Typed::sheet(sheet, kind)));
    }

    /// A range or a list.
    pub fn listed_source(&mut self, expr: &Expr, item: Option<&Type>) -> Iterable {
        if let ExprKind::Range(low, high) = &expr.kind {
            let (low, high) = self.closed_range(low.as_deref(), high.as_deref(), expr.span);
            return Iterable::Range(low, high);
        }
        let hint = item.cloned().map_or(list_of(Type::Never), list_of);
        let (list, item) = self.list_expr(expr, Some(&hint));
        Iterable::List(list, item)
    }

    /// Runs `body` with the values of each turn, and the registers that end the loop.
    pub fn iterate(&mut self, source: &Iterable, body: impl FnOnce(&mut Self, Vec<Typed>, &[Reg])) {
        match source {
            Iterable::Range(low, high) => self.count(*low, *high, |cx, number, again| {
                body(cx, vec![Typed::int(number)], &[again]);
            }),
            Iterable::List(list, ty) => self.items(*list, |cx, item, again| {
                body(cx, vec![Typed::new(item, ty.clone())], &[again]);
            }),
            Iterable::Tally(tally) => self.faces(tally, |cx, face, shares, again| {
                body(cx, [face].into_iter().chain(shares).map(Typed::int).collect(), &[again]);
            }),
            Iterable::Pool(tally) => self.faces(tally, |cx, face, shares, outer| {
                cx.count(ONE, shares[0], |cx, _, inner| {
                    body(cx, vec![Typed::int(face)], &[outer, inner]);
                });
            }),
        }
    }

    /// `tally(…)`, or `pool(…)` of plain dice, as something that a loop folds over.
    fn fold(&mut self, expr: &Expr, pools: PoolLoop) -> Option<Iterable> {
        let ExprKind::Call(name, args) = &expr.kind else { return None };
        if self.scope.callables.contains_key(&name.text) {
            return None;
        }
        match (&*name.text, &args[..]) {
            ("tally", [_, ..]) => Some(Iterable::Tally(self.tally(args))),
            ("pool", [arg]) => {
                let few = |end: &Expr| match end.kind {
                    ExprKind::Int(face) => face.unsigned_abs() <= MOST_FOLDED_FACES,
                    _ => true,
                };
                let term = plain_term(&arg.value)?;
                let Faces::Range(low, high) = &term.faces else { return None };
                (few(low) && few(high)).then(|| match pools {
                    PoolLoop::ByFace => Iterable::Pool(self.tally(std::slice::from_ref(arg))),
                    PoolLoop::Listed => {
                        Iterable::List(self.walked_pool(term, arg.value.span), Type::Int)
                    }
                })
            }
            _ => None,
        }
    }

    pub fn source(&mut self, expr: &Expr, item: Option<&Type>, pools: PoolLoop) -> Iterable {
        self.fold(expr, pools).unwrap_or_else(|| self.listed_source(expr, item))
    }

    /// `for binders in source { body }`
    pub fn each(
        &mut self,
        binders: &[ast::Binder],
        expr: &Expr,
        item: Option<&Type>,
        pools: PoolLoop,
        body: &mut dyn FnMut(&mut Self),
    ) {
        let mut source = self.source(expr, item, pools);
        if let (Iterable::Tally(tally), [_face, _many]) = (&mut source, binders) {
            // With one name for a count, all the dice are one pool.
            tally.pools = vec![tally.pools.drain(..).flatten().collect()];
        }
        self.iterate(&source, |cx, mut values, again| {
            if matches!(source, Iterable::Tally(_)) && binders.len() != values.len() {
                problem!("This `tally` needs {} names after `for`", values.len())
                    .at(expr.span, "it gives a face, then a count for each pool")
                    .help("write `for face, many in tally(…)`")
                    .report_to(cx.report);
                values = vec![Typed::UNKNOWN; binders.len()];
            }
            let turn = |cx: &mut Self| {
                let before = cx.names.locals.all.len();
                if binders.len() == values.len() {
                    binders.iter().zip(values).for_each(|(binder, value)| cx.bind(binder, value));
                } else {
                    cx.take_apart(binders, values.remove(0), expr.span);
                }
                cx.names.locals.all[before..].iter_mut().for_each(|it| it.origin = Origin::Item);
                body(cx);
            };
            cx.leavable(Some(again), |cx| cx.scoped(cx.code.span, turn));
        });
    }

    pub fn while_loop(&mut self, test: &Expr, body: &ast::Block) -> Typed {
        let (span, again) = (self.code.span, self.code.reg());
        let (mut testing, holds) = self.block(|cx| cx.sealed(|cx| cx.expect(test, &Type::Bool)));
        let own = again.0 + 1..self.code.registers;
        testing.push(Step::Copy { to: again, from: holds });
        let turn = |cx: &mut Self| drop(cx.statements(body, Want::Nothing));
        let (mut steps, turn) = self.block(|cx| cx.leavable(Some(&[again]), turn));
        let mut size = 0;
        walk(&testing, &mut |_| size += 1);
        let only_if_again = |then| Step::If { when: again.into(), then, otherwise: Vec::new() };
        // Testing at the end of a turn spares the odds a last turn that does nothing.
        if size <= LONGEST_REPEATED_TEST {
            let retesting = self.code.repeated(&testing, own);
            self.code.splice(testing);
            steps.extend(if turn.left { vec![only_if_again(retesting)] } else { retesting });
        } else {
            self.code.set(again, ONE);
            testing.push(only_if_again(steps));
            steps = testing;
        }
        self.code.push(Step::While {
            again,
            over: None,
            counter: None,
            body: steps,
            counted: false,
            span,
        });
        if holds == ONE && !turn.broken { Typed::UNKNOWN } else { Typed::UNIT }
    }
}
