//! Compiles what is asked of a finished ruleset: queries, values, tests and conversions.

use ast::{Expect, StatementKind};

use super::lower::{Asking, Context, Emit, Lowerer, Mode};
use super::prelude::*;
use super::purity::Ban;
use super::reads::{reads, touched_by_loading};
use super::{CastNames, Compiled, Conversion, Index, Measure, Query, TestStep, Timeline};

type Checked<T> = Result<T, Vec<Diagnostic>>;

impl Compiled {
    fn lower<T>(
        &self,
        context: Context,
        span: Span,
        lower: impl FnMut(&mut Lowerer) -> T,
    ) -> Checked<T> {
        let (scope, program, report) = (&self.scope, &self.program, Report::default());
        let (result, Lowerer { found, .. }) =
            Lowerer::run((scope, program, &report), context, span, lower);
        report
            .extend(found.banned_calls.iter().filter_map(|call| call.judge(&scope.acts, program)));
        if report.count() == 0 { Ok(result) } else { Err(report.finish()) }
    }

    /// Compiles a query. The `free` names take the first registers.
    pub fn query(
        &self,
        query: &ast::Block,
        cast: &CastNames,
        free: &[(Arc<str>, Type)],
    ) -> Checked<Query> {
        let lower = |one_step| {
            let (ending, mut over) = (query.statements.last().map(|it| it.span), None);
            let compiled = self.with_free_names(query.span, cast, free, |cx| {
                cx.frame.asking = Some(Asking { ending, one_step, ..Asking::default() });
                let answer = cx.body(query, None);
                over = cx.frame.asking.as_mut().and_then(|it| it.over.take());
                answer
            });
            compiled.map(|compiled| (compiled, over))
        };
        let (mut compiled, over) = lower(false)?;
        if let Some((name, steps)) = over {
            compiled.over = Some(Timeline { name, steps, one_step: lower(true)?.0.function });
        }
        Ok(compiled)
    }

    /// Compiles a truth value that neither rolls, chooses nor writes, with a query's `free` names.
    pub fn filter(
        &self,
        test: &Expr,
        cast: &CastNames,
        free: &[(Arc<str>, Type)],
    ) -> Checked<Query> {
        self.with_free_names(test.span, cast, free, |cx| {
            Typed::bool(cx.pure("A filter", |cx| cx.expect(test, &Type::Bool)))
        })
    }

    fn with_free_names(
        &self,
        span: Span,
        cast: &CastNames,
        free: &[(Arc<str>, Type)],
        mut lower: impl FnMut(&mut Lowerer) -> Typed,
    ) -> Checked<Query> {
        let context =
            Context { cast: Some(cast), owner: "query", mode: Mode::Query, ..Context::default() };
        self.lower(context, span, |cx| {
            let (mut lets, mut mentions, mut measures) = Default::default();
            let function = cx.function("query", |cx| {
                for (n, (name, ty)) in (0..).zip(free) {
                    // Its type can still grow, so each needs a place of its own.
                    let place = Span { start: u32::MAX - n, end: u32::MAX, ..span };
                    let ty = cx.types.widened.get(&place).unwrap_or(ty).clone();
                    cx.names.declare(name, place, cx.code.param(), ty).inferred = true;
                }
                let answer = lower(cx);
                let locals = &cx.names.locals;
                lets =
                    locals.visible().map(|it| (it.name.clone(), it.ty.clone(), it.reg)).collect();
                mentions = (0..free.len() as u32).map(|n| locals.was_read(Reg(n))).collect();
                measures = cx.frame.asking.take().unwrap_or_default().measures;
                answer
            });
            Query { function, lets, mentions, measures, over: None }
        })
    }

    /// Compiles a value that neither rolls, chooses nor writes, as a function of no arguments.
    /// With no type given, it is inferred.
    pub fn constant(&self, value: &Expr, ty: Option<&Type>, cast: &CastNames) -> Checked<Function> {
        let context = Context { cast: Some(cast), owner: "value", ..Context::default() };
        let declared = ty.map(|ty| (ty.clone(), Bounds::ANY));
        self.lower(context, value.span, |cx| {
            cx.function("value", |cx| cx.worked_out("This value", value, declared.clone(), ""))
        })
    }

    /// A function of a list of sheets, none of them single, that dismisses them.
    pub fn dismissal(&self) -> Checked<Function> {
        self.lower(Context::default(), Span::default(), |cx| {
            cx.function("dismiss", |cx| {
                let (gone, kinds) = (cx.code.param(), cx.plural_kinds());
                cx.dismiss_all(gone.into(), kinds);
                Typed::UNIT
            })
        })
    }

    /// A function of a sheet that is not single, and a count. It gives the list of its new copies.
    pub fn copying(&self) -> Checked<Function> {
        self.lower(Context::default(), Span::default(), |cx| {
            cx.function("copies", |cx| {
                let (sheet, count, kinds) = (cx.code.param(), cx.code.param(), cx.plural_kinds());
                cx.copy_sheet(Typed::new(sheet, Type::Sheet(kinds)), count.into(), kinds)
            })
        })
    }

    /// A function of a value of this type and a list of dismissed sheets. It gives a pair: the value
    /// without those sheets, and whether it can't do without them.
    pub fn without_sheets(&self, ty: &Type) -> Checked<Function> {
        self.lower(Context::default(), Span::default(), |cx| {
            cx.function("dismiss", |cx| {
                let (value, gone) = (Typed::new(cx.code.param(), ty.clone()), cx.code.param());
                let (kept, lost) = cx.without_sheets(value, gone.into(), Kinds::MAX);
                let pair = cx.code.build(Build::Record, &[kept, lost]);
                Typed::new(pair, Type::Tuple([ty.clone(), Type::Bool].into()))
            })
        })
    }

    /// Compiles the body of a test.
    pub fn test(&self, body: &ast::Block, cast: &CastNames) -> Checked<Vec<TestStep>> {
        let context =
            Context { cast: Some(cast), owner: "test", mode: Mode::Test, ..Context::default() };
        self.lower(context, body.span, |cx| cx.test(body))
    }

    /// The names in the body of a test or a query, even if it has errors.
    pub fn index_of(&self, body: &ast::Block, cast: &CastNames) -> Index {
        let context = Context { cast: Some(cast), with_index: true, ..Context::default() };
        let world = (&self.scope, &self.program, &Report::default());
        let (_, cx) = Lowerer::run(world, context, body.span, |cx| cx.test(body));
        cx.names.index.unwrap_or_default()
    }

    /// Each kind and slot that a function may read, itself or through those that it calls.
    pub fn slots_read(&self, function: &Function) -> FxHashSet<(u32, u32)> {
        reads(&self.scope, &self.program, vec![function])
    }

    /// Each kind and slot that working out defaults, ranges, levels and reactions may read or write.
    pub fn slots_touched_by_loading(&self) -> FxHashSet<(u32, u32)> {
        touched_by_loading(&self.scope, &self.program)
    }

    /// Compiles a conversion from these rules.
    pub fn conversion(&self, conversion: &ast::Conversion) -> Checked<Conversion> {
        let (scope, kinds) = (&self.scope, &self.program.kinds);
        let kind = conversion.kind.as_ref().map_or(Ok(CHARACTER), |name| {
            let found =
                scope.kinds_in(Kinds::MAX).find(|&it| *kinds[it as usize].name == name.text);
            found.ok_or_else(|| {
                let error = problem!("Unknown kind of sheet `{name}`")
                    .at(name.span, format!("`{}` has no such kind", conversion.from.name));
                vec![error.suggest(&name.text, kinds[1..].iter().map(|it| &it.name))]
            })
        })?;
        let context = Context { owner: "conversion", mode: Mode::Conversion, ..Context::default() };
        let function = self.lower(context, conversion.body.span, |cx| {
            cx.function("conversion", |cx| {
                cx.self_param(kind);
                cx.frame.ban = Some(Ban { acts: Acts::ALL, on: "A conversion" });
                cx.body(&conversion.body, Some((Type::Unit, Bounds::ANY)))
            })
        })?;
        let own =
            reads(scope, &self.program, vec![&function]).into_iter().filter(|it| it.0 == kind);
        let mut reads: Vec<u32> = own.map(|(_, slot)| slot).collect();
        reads.sort_unstable();
        Ok(Conversion { function, kind, reads })
    }
}

impl Lowerer<'_> {
    fn test(&mut self, body: &ast::Block) -> Vec<TestStep> {
        let mut steps = Vec::new();
        self.scoped(body.span, |cx| {
            cx.test_steps(&body.statements, &mut steps);
            cx.check_usage(body, true, true);
        });
        for step in &mut steps {
            if let TestStep::Run(function)
            | TestStep::Expect { function, .. }
            | TestStep::Refusal { function, .. }
            | TestStep::Measure(Measure { function, .. }) = step
            {
                function.registers = self.code.registers;
            }
        }
        steps
    }

    /// A function that works on the test's own frame.
    fn step(&mut self, lower: impl FnOnce(&mut Self) -> Typed) -> Function {
        let params = self.code.registers;
        let (body, Typed { arg: result, ty }) = self.block(|cx| cx.closing_headings(lower));
        Function { name: "test".into(), params, registers: 0, body, result, ty, locals: Vec::new() }
    }

    fn test_steps(&mut self, statements: &[ast::Statement], steps: &mut Vec<TestStep>) {
        let is_plain = |it: &ast::Statement| {
            !matches!(it.kind, StatementKind::With(..) | StatementKind::Expect(_))
        };
        for run in statements.chunk_by(|a, b| is_plain(a) && is_plain(b)) {
            match &run[0].kind {
                StatementKind::With(script, body) => {
                    steps.push(TestStep::Begin(script.clone()));
                    self.test_steps(&body.statements, steps);
                    steps.push(TestStep::End);
                }
                StatementKind::Expect(expect) => steps.push(self.expectation(expect, run[0].span)),
                _ => steps.push(TestStep::Run(self.step(|cx| {
                    cx.sequence(run, Want::Nothing);
                    Typed::UNIT
                }))),
            }
        }
    }

    fn expectation(&mut self, expect: &Expect, span: Span) -> TestStep {
        let mut question = |body: &ast::Block, ty: Option<Type>| {
            let declared = ty.map(|ty| (ty, Bounds::ANY));
            self.frame.asking = matches!(expect, Expect::Measure { .. }).then(Asking::default);
            let function = self.step(|cx| cx.scoped(body.span, |cx| cx.body(body, declared)));
            self.frame.asking = None;
            function
        };
        match expect {
            Expect::Measure { what, value, within, body } => {
                let function =
                    question(body, (*what == ast::Measured::Chance).then_some(Type::Bool));
                if !matches!(function.ty, Type::Int | Type::Bool | Type::Never) {
                    self.types.mismatch(&function.ty, &Type::Int, body.span);
                }
                let (what, value, within) = (*what, value.clone(), within.clone());
                TestStep::Measure(Measure { what, function, value, within, span })
            }
            Expect::Refusal { words, body } => {
                let words = words.as_ref().map(|it| it.text.clone());
                TestStep::Refusal { function: question(body, Some(Type::Unit)), words, span }
            }
            Expect::That(claim) => {
                let mut sides = None;
                let function = self.step(|cx| match &claim.kind {
                    ExprKind::Chain(left, links) if links[0].op.is_comparison() => {
                        let (truth, both) = cx.comparison(left, &links[0]);
                        sides = Some(both.map(|side| (cx.code.variable(side.arg), side.ty)));
                        truth
                    }
                    _ => Typed::bool(cx.expect(claim, &Type::Bool)),
                });
                TestStep::Expect { function, sides, span }
            }
        }
    }
}
