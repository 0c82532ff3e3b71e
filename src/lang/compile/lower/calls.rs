//! Calls of rules, tables, records, clocks, events and cards' effects.

use std::borrow::Cow;

use ast::Argument;

use super::*;

impl Lowerer<'_> {
    /// Checks the arguments of a call that can't be made.
    pub fn skim(&mut self, args: &[Argument]) -> Typed {
        self.effect();
        for arg in args {
            self.lower(&arg.value, Want::Either(Some(&Type::Never)));
        }
        Typed::UNKNOWN
    }

    pub fn call(&mut self, name: &Name, args: &[Argument], hint: Option<&Type>) -> Typed {
        let stood_in_for = self.stood_in_for();
        let callee = match (&*name.text, self.context.inherited.or(stood_in_for)) {
            (text, _) if self.scope.callables.contains_key(text) => self.names.signature(name),
            ("inherited", Some(item)) => self.names.entry(Entry { item, span: None }, name),
            ("inherited", None) => {
                let message = "`inherited` can only be used in an `override` or an `instead of`";
                self.report.fail(message, name.span, "nothing is being replaced here");
                None
            }
            _ => match super::built_in::call(self, name, args, hint) {
                Some(value) => return value,
                None if let Some(hint) = args.first().and_then(|first| first.hint.as_ref()) => {
                    let error = problem!("Unknown rule `{name}`")
                        .at(name.span, "this is another tool's word");
                    return self.report.error(error.help(hint));
                }
                None => self.names.signature(name),
            },
        };
        let Some((item, signature)) = callee else { return self.skim(args) };
        self.check_repeat(name, signature, args);
        let (given, args) = match signature.detail {
            Detail::Owned { uses_self } => self.owner_argument(name, signature, uses_self, args),
            Detail::Table(Some(roll)) if args.is_empty() => {
                let (dice, span) = (self.invoke(roll, Vec::new(), name.span), self.code.span);
                (vec![Some(self.roll(dice, false, Default::default(), span).arg)], args)
            }
            _ => (Vec::new(), args),
        };
        let args = match signature.detail {
            Detail::Record => self.by_name(&signature.params, args),
            _ => Cow::Borrowed(args),
        };
        let args = self.arguments(name, &signature.params, given, &args);
        if Some(item) == stood_in_for {
            return self.inherit(signature, args);
        }
        self.apply(name, item, signature, args)
    }

    /// A record's values, with names for those whose places another setting's fields have moved.
    fn by_name<'x>(&self, fields: &[Param], args: &'x [Argument]) -> Cow<'x, [Argument]> {
        let is_known = |field: &&Param| {
            field.span.file == fields[0].span.file || self.scope.knows(self.code.span, field.span)
        };
        let (mut args, mut known) = (Cow::Borrowed(args), fields.iter().filter(is_known));
        for n in 0..args.len().min(fields.len()) {
            match known.next() {
                _ if args[n].name.is_some() => {}
                Some(field) if field.name == fields[n].name => {}
                Some(field) => {
                    args.to_mut()[n].name = Some(Name::new(&field.name, args[n].value.span))
                }
                None => {
                    problem!("This value has no field of its own")
                        .at(args[n].value.span, "it would go to a field that another ruleset adds")
                        .report_to(self.report);
                }
            }
        }
        args
    }

    /// Finds `self` for a rule of a sheet: the first argument, or the caller's own.
    fn owner_argument<'x>(
        &mut self,
        name: &Name,
        signature: &Signature,
        uses_self: bool,
        args: &'x [Argument],
    ) -> (Vec<Option<Arg>>, &'x [Argument]) {
        let (owner, next) = (&signature.params[0], signature.params.get(1));
        let Type::Sheet(kinds) = owner.ty else { return (Vec::new(), args) };
        let first = args.first().filter(|arg| arg.name.is_none()).map(|arg| &arg.value);
        let rest = &args[usize::from(first.is_some())..];
        let mut given = Vec::new();
        if let Some(expr) = first {
            let value = self.expr(expr, Some(&next.unwrap_or(owner).ty));
            let is_owner = matches!(content(&value.ty), Type::Sheet(its) if its & kinds != 0);
            match next {
                _ if value.is_unknown() => {
                    return (vec![Some(self.skim(rest).arg); signature.params.len()], &[]);
                }
                Some(next) if !is_owner => given.push(Some(self.pass(value, next, expr.span))),
                _ => return (vec![Some(self.pass(value, owner, expr.span))], rest),
            }
        }
        let single = self.scope.kinds[kinds.trailing_zeros() as usize].single;
        let sheet = match (single, self.names.locals.own_kinds() & kinds != 0) {
            (Some(only), _) => Arg::Word(only),
            _ if !uses_self => ZERO,
            (_, true) => self.own_sheet().map_or(ZERO, |own| self.pass(own, owner, name.span)),
            _ => {
                let sheet = self.scope.describe(&owner.ty);
                let message = format!("`{name}` needs {sheet} as its first argument");
                self.report.fail(message, name.span, "this rule belongs to a sheet").arg
            }
        };
        given.insert(0, Some(sheet));
        (given, rest)
    }

    fn pass(&mut self, value: Typed, param: &Param, span: Span) -> Arg {
        self.admit(value, &param.ty, param.bounds, &param.name, span)
    }

    /// Lowers the arguments after those `given`, and fills in the defaults.
    pub fn arguments(
        &mut self,
        callee: &Name,
        params: &[Param],
        mut given: Vec<Option<Arg>>,
        args: &[Argument],
    ) -> Vec<Arg> {
        let before = given.len();
        given.resize(params.len().max(before), None);
        for (n, arg) in args.iter().enumerate() {
            match self.names.parameter_for(callee, params, &given, before + n, arg) {
                Some(place) => {
                    let Param { name, ty, bounds, .. } = &params[place];
                    given[place] = Some(self.expect_within(&arg.value, ty, *bounds, name).arg);
                    self.check_outgrown(callee, &params[place], &arg.value);
                }
                None => {
                    self.skim(&args[n..]);
                    return vec![ZERO; params.len()];
                }
            }
        }
        self.with_defaults(callee, params, given)
    }

    fn with_defaults(
        &mut self,
        callee: &Name,
        params: &[Param],
        given: Vec<Option<Arg>>,
    ) -> Vec<Arg> {
        let (mut args, mut missing) = (Vec::with_capacity(params.len()), Vec::new());
        for (param, given) in params.iter().zip(given) {
            args.push(match (given, param.default) {
                (Some(arg), _) => arg,
                (_, Some(Fallback::Word(word))) => Arg::Word(word),
                (_, Some(Fallback::Call(function, takes))) => {
                    self.code.call(function, args[..takes].to_vec(), callee.span)
                }
                (None, None) => {
                    missing.push(param);
                    ZERO
                }
            });
        }
        if let [first, ..] = missing[..] {
            let names = listed(missing.iter().map(|it| &it.name), "and");
            let remark = format!("`{}` is {}", first.name, self.scope.describe(&first.ty));
            self.report.fail(format!("`{callee}` also needs {names}"), self.code.span, remark);
        }
        args
    }

    /// Calls something with values that are already lowered. `None` takes the default.
    pub fn call_with(&mut self, name: &Name, values: Vec<Option<Typed>>) -> Typed {
        let Some((item, signature)) = self.names.signature(name) else { return Typed::UNKNOWN };
        let values = values.into_iter().chain(std::iter::repeat(None));
        let pass =
            |(param, value): (&Param, Option<Typed>)| Some(self.pass(value?, param, name.span));
        let given = signature.params.iter().zip(values).map(pass).collect();
        let args = self.with_defaults(name, &signature.params, given);
        self.apply(name, item, signature, args)
    }

    fn apply(&mut self, name: &Name, item: ItemId, signature: &Signature, args: Vec<Arg>) -> Typed {
        let result = |arg| Typed::new(arg, signature.result.clone());
        // A rule that gives nothing is there to be called, if only for a setting to fill in. And a
        // test may call one only to see it through its dice.
        let rehearsed =
            self.context.mode == Mode::Test && !self.scope.acts[item.0 as usize].is_pure();
        if signature.has_effect || matches!(signature.result, Type::Unit | Type::Never) || rehearsed
        {
            self.effect();
        }
        match signature.detail {
            Detail::Record => result(self.code.build(Build::Record, &args)),
            Detail::Clock { size, base } => result(self.duration(args[0], size, base)),
            Detail::Table(_) => {
                let found = result(self.invoke(item, args.clone(), self.code.span));
                // What `on change` reactions look up is only bookkeeping.
                if self.frame.ban.is_none() {
                    self.narrate(|cx| cx.look_up_line(name, signature, &args, &found));
                }
                found
            }
            _ => result(self.invoke(item, args, self.code.span)),
        }
    }

    fn look_up_line(&mut self, table: &Name, signature: &Signature, keys: &[Arg], found: &Typed) {
        let key = |(param, &arg): (&Param, &Arg)| Typed::new(arg, param.ty.clone());
        let mut values: Vec<_> = signature.params.iter().zip(keys).map(key).collect();
        let label = format!("{} for {}", spaced(&table.text), vec!["{}"; keys.len()].join(", "));
        let (figure, remark) = match &found.ty {
            Type::Record(def) => {
                for (n, field) in def.fields.iter().enumerate() {
                    values.push(Typed::new(self.code.part(found.arg, n), field.ty.clone()));
                }
                ("", def.fields.iter().map(|it| format!("{} {{}}", spaced(&it.name))).join(", "))
            }
            ty => {
                values.push(self.shown(found.clone()));
                if *ty == Type::Int { ("{}", String::new()) } else { ("", "{}".into()) }
            }
        };
        self.code.line([&label, figure, &remark], &Vec::from_iter(&values));
    }

    /// `card.effect(…)`, or `who.rule(…)` for a rule whose first parameter is a sheet.
    pub fn method(&mut self, base: &Expr, name: &Name, args: &[Argument]) -> Typed {
        let value = self.before_dot(base);
        let scope = self.scope;
        let callee = match &value.ty {
            Type::Never if scope.cards.values().any(|all| all.contains_key(&name.text)) => None,
            Type::Never | Type::Sheet(_) => self.names.signature(name),
            Type::Enum(def) if scope.cards.contains_key(&def.name) => {
                self.names.card_entry(&def.name, name)
            }
            other => {
                let remark = format!("this is {}, not a sheet or a card", scope.describe(other));
                problem!("`{name}` can't be called with a dot")
                    .at(base.span, remark)
                    .help(format!("write `{name}(…)`, with this inside the brackets"))
                    .report_to(self.report);
                None
            }
        };
        let Some((item, signature)) = callee else { return self.skim(args) };
        let Some(first) = signature.params.first() else {
            let message = format!("`{name}` takes no sheet");
            return self.report.fail(message, base.span, "leave this out");
        };
        let given = vec![Some(self.pass(value, first, base.span))];
        let args = self.arguments(name, &signature.params, given, args);
        self.apply(name, item, signature, args)
    }

    pub fn emit_event(&mut self, name: &Name, args: &[Argument]) {
        let Some((item, signature)) = self.names.event(name) else {
            self.skim(args);
            return;
        };
        let args = self.arguments(name, &signature.params, Vec::new(), args);
        self.invoke(item, args, self.code.span);
    }
}
