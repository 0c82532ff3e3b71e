//! Comprehensions, and the functions that take one: each is a loop with a running result.

use ast::{Clause, Comprehension, Rank};

use super::loops::{Iterable, PoolLoop};
use super::*;
use crate::lang::compile::graded;

/// The most `for` and `if` parts of one comprehension and those around it.
const MOST_CLAUSES: usize = 24;

/// Which item of a list is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Which {
    First,
    Last,
    Min,
    Max,
}

/// The item with the greatest key so far.
#[derive(Clone, Copy)]
pub struct Best {
    pub found: Reg,
    pub item: Reg,
}

/// What is expected of the items of a comprehension's first list. In `x for x in xs`, that is what
/// is expected of its own.
pub fn source_hint<'t>(all: &Comprehension, hint: Option<&'t Type>) -> Option<&'t Type> {
    let (ExprKind::Name(item), Clause::For(binders, _)) = (&all.item.kind, &all.clauses[0]) else {
        return None;
    };
    hint.filter(|_| matches!(&binders[..], [ast::Binder::Name(name)] if name.text == *item))
}

impl Lowerer<'_> {
    pub(super) fn clauses(
        &mut self,
        clauses: &[Clause],
        item: Option<&Type>,
        pools: PoolLoop,
        body: &mut dyn FnMut(&mut Self),
    ) {
        self.frame.clauses += 1;
        match clauses.split_first() {
            None => body(self),
            Some(_) if self.frame.clauses > MOST_CLAUSES => {
                let what = "`for` and `if` parts in one list";
                self.report.error(too_many(MOST_CLAUSES, what, self.code.span));
            }
            Some((Clause::For(binders, source), rest)) => {
                self.each(binders, source, item, pools, &mut |cx| {
                    cx.clauses(rest, None, pools, body)
                });
            }
            Some((Clause::If(test), rest)) => {
                let holds = self.expect(test, &Type::Bool);
                self.when(holds, |cx| cx.clauses(rest, None, pools, body));
            }
        }
        self.frame.clauses -= 1;
    }

    /// Runs `body` with each item of a comprehension, and gives the type of the items.
    fn generate(
        &mut self,
        all: &Comprehension,
        hint: Option<&Type>,
        pools: PoolLoop,
        body: &mut dyn FnMut(&mut Self, Typed, Span),
    ) -> Type {
        let (mut ty, span) = (Type::Never, self.code.span);
        self.clauses(&all.clauses, source_hint(all, hint), pools, &mut |cx| {
            let item = cx.expr(&all.item, hint);
            ty = item.ty.clone();
            body(cx, item, all.item.span);
        });
        self.show_binders_in(span);
        ty
    }

    /// Tells the editor that a comprehension's names hold in all of it, since its item is written
    /// before them.
    pub(super) fn show_binders_in(&mut self, span: Span) {
        for local in
            self.names.index.iter_mut().flat_map(|it| it.locals.iter_mut().rev().take(MOST_CLAUSES))
        {
            if local.scope.end == span.end && local.scope.start > span.start {
                local.scope = span;
            }
        }
    }

    fn without_key(&mut self, all: &Comprehension) {
        let error = match &all.key {
            None => return,
            Some((Rank::Greatest, key)) => {
                problem!("`prefer` can only be used in `best`, `sorted` and `choose`")
                    .at(key.span, "nothing here picks one item")
            }
            Some((Rank::Lowest, key)) => problem!("`by` can only be used in `sorted`")
                .at(key.span, "nothing here puts items in order")
                .help("write `sorted(x for x in xs by key)`, or `best(x for x in xs prefer key)`"),
        };
        self.report.add(error);
    }

    /// Runs `body` with each item of a list or a comprehension, and gives the type of the items.
    fn feed(
        &mut self,
        items: &Expr,
        hint: Option<&Type>,
        body: &mut dyn FnMut(&mut Self, Typed, Span),
    ) -> Type {
        if let ExprKind::Comprehension(all) = &items.kind {
            self.without_key(all);
            return self.generate(all, hint, PoolLoop::ByFace, body);
        }
        let source = self.source(items, hint, PoolLoop::ByFace);
        if let Iterable::Tally(_) = source {
            return self.misplaced_tally(items.span).ty;
        }
        self.iterate(&source, |cx, mut values, _| body(cx, values.remove(0), items.span));
        source.item()
    }

    pub fn comprehension(&mut self, all: &Comprehension, hint: Option<&Type>) -> Typed {
        self.without_key(all);
        let mut item = Type::Never;
        let list = self.gather(|cx, chain| {
            item = cx.generate(all, item_hint(hint), PoolLoop::Listed, &mut |cx, item, _| {
                cx.code.link(chain, item.arg)
            });
        });
        Typed::new(list, self.types.limited(list_of(item), self.code.span))
    }

    /// `sum`, `any` and `all`.
    pub fn total(&mut self, items: &Expr, op: Arith, ty: Type) -> Typed {
        let total = self.code.variable(Arg::Word((op == Arith::And).into()));
        self.feed(items, Some(&ty), &mut |cx, item, span| {
            let item = cx.coerce(item, &ty, span);
            cx.code.update(total, op, item);
        });
        Typed::new(total, ty)
    }

    pub fn how_many(&mut self, items: &Expr) -> Typed {
        let ExprKind::Comprehension(all) = &items.kind else {
            let (list, _) = self.list_expr(items, None);
            return Typed::int(self.code.length(list));
        };
        let total = self.code.variable(ZERO);
        let item = self.feed(items, None, &mut |cx, _, _| cx.code.update(total, Arith::Add, ONE));
        if item == Type::Bool && !matches!(all.item.kind, ExprKind::Name(_) | ExprKind::Bool(_)) {
            problem!("`count` counts every item, true or false")
                .at(all.item.span, "this test would make no difference")
                .help("put the test last, as in `count(x for x in xs if x > 3)`")
                .report_to(self.report);
        }
        Typed::int(total)
    }

    /// `min`, `max`, `first` or `last` of a list.
    pub fn one_of(&mut self, which: Which, items: &Expr, hint: Option<&Type>) -> Typed {
        let (found, kept) = (self.code.variable(ZERO), self.code.variable(NOTHING));
        let ty = self.feed(items, hint.map(content), &mut |cx, item, span| {
            let (plain, ty) = (!matches!(item.ty, Type::Optional(_)), optional(item.ty.clone()));
            let item = cx.coerce(item, &ty, span);
            cx.found.graded.extend(
                graded::enum_name(&ty).filter(|_| matches!(which, Which::Min | Which::Max)),
            );
            match which {
                Which::Last => cx.code.set(kept, item),
                Which::Max if ty.orders_by_arithmetic() => cx.code.update(kept, Arith::Max, item),
                Which::First if plain => cx.code.update(kept, Arith::OrElse, item),
                Which::Min if plain && ty.orders_by_arithmetic() => {
                    cx.code.update(kept, Arith::OrElse, item);
                    cx.code.update(kept, Arith::Min, item);
                }
                _ => {
                    // Only an item that may be `none` can't be told from there being none so far.
                    if plain {
                        cx.code.update(kept, Arith::OrElse, item);
                    }
                    let better = match which {
                        Which::Max => cx.ordered(Arith::Less, kept.into(), item, &ty),
                        Which::Min => cx.ordered(Arith::Less, item, kept.into(), &ty),
                        _ => ZERO,
                    };
                    if plain {
                        return cx.code.set_if(better, kept, item);
                    }
                    let take = cx.code.select(found.into(), better, ONE);
                    cx.code.set_if(take, kept, item);
                    cx.code.set(found, ONE);
                }
            }
        });
        Typed::new(kept, optional(ty))
    }

    pub fn best(&mut self, items: &Expr, hint: Option<&Type>) -> Typed {
        let all = if let ExprKind::Comprehension(all) = &items.kind { Some(all) } else { None };
        let Some((all, (Rank::Greatest, key))) = all.and_then(|all| Some((all, all.key.as_ref()?)))
        else {
            return problem!("`best` needs a key")
                .at(items.span, "nothing says which item is best")
                .help("write `best(x for x in xs prefer key)`")
                .report_to(self.report);
        };
        let best = Best { found: self.code.variable(ZERO), item: self.code.variable(NOTHING) };
        let (mut keys, start) = (Vec::new(), self.code.steps.len());
        let ty = self.generate(all, hint.map(content), PoolLoop::ByFace, &mut |cx, item, span| {
            let ty = optional(item.ty.clone());
            let item = cx.coerce(item, &ty, span);
            keys = cx.keep_best(best, item, key);
        });
        self.code.set_at(start, &keys);
        Typed::new(best.item, optional(ty))
    }

    /// Keeps `item` if its key is the greatest so far. Gives the registers that hold that key, and
    /// what each must start as.
    pub fn keep_best(&mut self, best: Best, item: Arg, key: &Expr) -> Vec<(Reg, Arg)> {
        let written = match &key.kind {
            ExprKind::Tuple(parts) => &parts[..],
            _ => std::slice::from_ref(key),
        };
        let parts: Vec<_> = self
            .silent("A `prefer` key", |cx| written.iter().map(|it| cx.expr(it, None)).collect());
        // The names of each item's own have the registers after `best`'s.
        let varies = self.names.usage.reads_in(key.span).any(|reg| reg.0 > best.item.0);
        if !varies && !matches!(key.kind, ExprKind::Int(_) | ExprKind::Bool(_)) && self.is_sound() {
            problem!("This key is the same for every option")
                .at(key.span, "so the first would always win")
                .help("write it in terms of the option, as in `prefer -points` for `choose points`")
                .report_to(self.report);
        }
        let kept: Vec<Reg> = parts.iter().map(|_| self.code.reg()).collect();
        // Any number beats the `none` that the key starts as, so no turn waits on `found`.
        if let ([Typed { arg, ty: Type::Int }], &[old]) = (&parts[..], &kept[..]) {
            let number = self.code.arith(Arith::Max, *arg, Arg::Word(NONE + 1));
            let take = self.code.arith(Arith::Less, old, number);
            self.code.set_if(take, best.item, item);
            self.code.update(old, Arith::Max, number);
            self.code.set(best.found, ONE);
            return vec![(old, NOTHING)];
        }
        let mut greater = None;
        for (part, &old) in parts.iter().zip(&kept).rev() {
            let above = self.ordered(Arith::Less, old.into(), part.arg, &part.ty);
            greater = Some(greater.map_or(above, |later| {
                let tied = self.code.arith(Arith::Equal, old, part.arg);
                self.code.select(tied, later, above)
            }));
        }
        let take = self.code.select(best.found.into(), greater.unwrap_or(ZERO), ONE);
        self.code.set_if(take, best.item, item);
        parts.iter().zip(&kept).for_each(|(part, &old)| self.code.set_if(take, old, part.arg));
        self.code.set(best.found, ONE);
        kept.into_iter().map(|reg| (reg, ZERO)).collect()
    }
}
