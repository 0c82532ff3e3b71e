//! Making, finding and using up traits.

use ast::Argument;

use super::*;
use crate::core::ir::TRAITS_SLOT;

impl Lowerer<'_> {
    /// A trait with the defaults of its kind, which may be `NONE` for the first.
    pub fn make_trait(&mut self, phrase: Arg, kind: Arg) -> Arg {
        let Some(function) = self.program.make_trait else { return ZERO };
        self.names.need(function, self.code.span);
        self.code.call(function, vec![phrase, kind], self.code.span)
    }

    /// `Trait("Gash", lethal, severity: 4)`
    pub fn new_trait(&mut self, callee: &Name, args: &[Argument]) -> Typed {
        let Some(Signature { params, result, .. }) = self.names.trait_signature(self.code.span)
        else {
            return self.skim(args);
        };
        let (mut given, mut spans) = (vec![None; params.len()], vec![callee.span; params.len()]);
        for (n, arg) in args.iter().enumerate() {
            let open = if arg.name.is_some() { &params[..] } else { &params[..TRAIT_LASTS] };
            let Some(place) = self.names.parameter_for(callee, open, &given, n, arg) else {
                return self.skim(&args[n..]);
            };
            let Param { name, ty, bounds, .. } = &params[place];
            given[place] = Some(self.expect_within(&arg.value, ty, *bounds, name).arg);
            spans[place] = arg.name.as_ref().map_or(arg.value.span, |name| name.span);
        }
        let Some(phrase) = given[0] else {
            let message = "A `Trait` needs a phrase";
            return self.report.fail(message, self.code.span, "write it first, in quotes");
        };
        let kind = given[1].unwrap_or(ZERO);
        if let Arg::Word(kind) = kind {
            self.check_trait_fields(kind as usize, params, &given, &spans);
        }
        let base = self.make_trait(phrase, kind);
        let part =
            |(n, given): (usize, Option<Arg>)| given.unwrap_or_else(|| self.code.part(base, n));
        let parts: Vec<Arg> = given.into_iter().enumerate().map(part).collect();
        Typed::new(self.code.build(Build::Record, &parts), result.clone())
    }

    fn check_trait_fields(
        &mut self,
        kind: usize,
        params: &[Param],
        given: &[Option<Arg>],
        spans: &[Span],
    ) {
        let (Some(fields), Some(kinds)) =
            (self.scope.trait_fields.get(kind), self.scope.enumeration("TraitKind"))
        else {
            return;
        };
        let kind = &kinds.values[kind];
        for (n, Param { name, .. }) in params.iter().enumerate().skip(TRAIT_PARTS.len()) {
            match (fields.iter().find(|(field, _)| **field == **name), given[n]) {
                (None, Some(_)) => problem!("A `{kind}` trait has no `{name}`")
                    .at(spans[n], "this belongs to another kind of trait")
                    .report_to(self.report),
                (Some((_, true)), None) => problem!("A `{kind}` trait needs its `{name}`")
                    .at(self.code.span, format!("add `{name}: …`"))
                    .report_to(self.report),
                _ => continue,
            };
        }
    }

    fn any_sheet(&mut self, expr: &Expr) -> Typed {
        let any = Type::Sheet(self.scope.any_kind());
        let value = self.expr(expr, Some(&any));
        let ty =
            if let Type::Sheet(_) = content(&value.ty) { content(&value.ty).clone() } else { any };
        Typed::new(self.coerce(value, &ty, expr.span), ty)
    }

    /// The oldest trait with a phrase, or only whether there is one.
    pub fn find_trait(&mut self, who: &Expr, phrase: &Expr, wanted: bool) -> Typed {
        let who = self.any_sheet(who);
        let phrase = self.expect(phrase, &Type::Text);
        let phrase = self.code.build(Build::Phrase, &[phrase]);
        let traits = match who.ty {
            Type::Sheet(kinds) if self.scope.is_adjusted(kinds, "traits") => {
                self.read_field(who, &Name::new("traits", Span::default())).arg
            }
            _ => self.code.load(&who, TRAITS_SLOT),
        };
        let found = self.code.variable(if wanted { NOTHING } else { ZERO });
        self.items(traits, |cx, item, _| {
            let name = cx.code.part(item, 0);
            let name = cx.code.build(Build::Phrase, &[name]);
            let same = cx.code.arith(Arith::Equal, name, phrase);
            if wanted {
                let candidate = cx.code.select(same, item, NOTHING);
                cx.code.update(found, Arith::OrElse, candidate);
            } else {
                cx.code.update(found, Arith::Or, same);
            }
        });
        if !wanted {
            return Typed::bool(found);
        }
        let signature = self.names.trait_signature(self.code.span);
        signature.map_or(Typed::UNKNOWN, |it| Typed::new(found, optional(it.result.clone())))
    }

    pub fn use_trait(&mut self, who: &Expr, used: &Expr) -> Typed {
        let (span, who) = (self.code.span, self.any_sheet(who));
        let ty = self.names.trait_type(span);
        let used = self.expect(used, &ty);
        let uses = self.code.part(used, TRAIT_USES);
        let counted = self.code.is_some(uses);
        self.when(counted, |cx| {
            let traits = cx.code.load(&who, TRAITS_SLOT);
            let uses = cx.code.arith(Arith::OrElse, uses, ONE);
            let left = cx.code.arith(Arith::Subtract, uses, ONE);
            let worn = cx.code.build(Build::WithItem, &[used, Arg::Word(TRAIT_USES as Word), left]);
            let index = cx.code.build(Build::Position, &[traits, used]);
            let kept = cx.code.build(Build::WithItem, &[traits, index, worn]);
            let gone = cx.code.build(Build::List, &[used]);
            let rest = cx.code.build(Build::Without, &[traits, gone]);
            let lasts = cx.code.arith(Arith::Less, ZERO, left);
            let traits = Typed::new(cx.code.select(lasts, kept, rest), list_of(ty));
            cx.write_field(who, &Name::new("traits", span), traits);
        });
        Typed::UNIT
    }
}
