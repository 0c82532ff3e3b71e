//! Lowers a hook to a loop that serves its script's requests. See [`crate::lang::hooks`].
//!
//! The loop has a branch only for what the script could ask, and names sheets by the hook's own
//! parameters wherever it can, so that the odds keep no more state than the hook can touch.

use super::lower::{Arm, Emit, Lowerer};
use super::prelude::*;
use crate::core::diagnostic::FileId;
use crate::core::ir::{Piece, Reason, Template};
use crate::lang::hooks::{self, Boundary, Ending, Hook, Offer, Part, Script, Service, Uses};

/// Checks a hook and lowers its body.
pub(super) fn lower(
    cx: &mut Lowerer,
    hook: &ast::Hook,
    (file, text): &(FileId, Arc<str>),
    params: &[Typed],
    result: &Type,
) -> Typed {
    let unusable = Typed::new(cx.code.reg(), result.clone());
    let writes = declared_writes(cx, hook, params);
    let signature = hooks::Declaration {
        name: &hook.name.text,
        span: hook.name.span,
        parameters: hook.parameters.iter().map(|param| &*param.name.text).collect(),
        calls: hook.calls.iter().map(|name| &*name.text).collect(),
    };
    let script = Script::parse(*file, text.clone()).map_err(|problem| vec![problem]);
    let (uses, script) = match script.and_then(|script| Ok((script.analyse(&signature)?, script))) {
        Ok(analysed) => analysed,
        Err(problems) => {
            cx.report.extend(problems);
            return unusable;
        }
    };
    let mut server = Server { hook, params, uses, request: cx.code.reg(), strangers: false };
    let services = server.services(cx, writes);
    server.serve(cx, Arc::new(script), &services, result)
}

/// The parameter and field of each write after `changes` that can be made.
fn declared_writes<'a>(
    cx: &mut Lowerer,
    hook: &'a ast::Hook,
    params: &[Typed],
) -> Vec<(usize, &'a Name)> {
    let names = || hook.parameters.iter().map(|param| &param.name.text);
    let declared = |(sheet, field): &'a (Name, Name)| {
        let Some(param) = names().position(|name| *name == sheet.text) else {
            let error = problem!("The hook has no parameter `{sheet}`")
                .at(sheet.span, "it can change only what it is given");
            cx.names.unknown(error, &sheet.text, names());
            return None;
        };
        let (kinds, errors) = (kinds_in(&params[param].ty), cx.report.count());
        if kinds == 0 && !params[param].is_unknown() {
            problem!("`{sheet}` is not a sheet")
                .at(sheet.span, "only sheets can be changed")
                .report_to(cx.report);
        } else if kinds != 0 {
            cx.block(|cx| {
                cx.write_field(Typed::new(ZERO, Type::Sheet(kinds)), field, Typed::UNKNOWN)
            });
        }
        (kinds != 0 && cx.report.count() == errors).then_some((param, field))
    };
    hook.changes.iter().filter_map(declared).collect()
}

/// The kinds of all the sheets that a value of this type can hold.
fn kinds_in(ty: &Type) -> Kinds {
    let all = |types: &mut dyn Iterator<Item = &Type>| types.map(kinds_in).fold(0, |a, b| a | b);
    match ty {
        Type::Sheet(kinds) => *kinds,
        Type::Optional(part) | Type::List(part) => kinds_in(part),
        Type::Tuple(parts) => all(&mut parts.iter()),
        Type::Record(def) => all(&mut def.fields.iter().map(|field| &field.ty)),
        _ => 0,
    }
}

struct Server<'a> {
    hook: &'a ast::Hook,
    params: &'a [Typed],
    uses: Uses,
    request: Reg,
    /// Whether the script can get hold of any sheet but those that are its parameters.
    strangers: bool,
}

impl Server<'_> {
    /// All that the script may ask for, each with the place that its errors point at.
    fn services(&mut self, cx: &mut Lowerer, writes: Vec<(usize, &Name)>) -> Vec<(Service, Span)> {
        self.check_touches(cx);
        let mut services = self.uses.services.clone();
        let mut met: Vec<Type> = Vec::new();
        for (n, param) in self.params.iter().enumerate() {
            met.extend((!matches!(param.ty, Type::Sheet(_))).then(|| param.ty.clone()));
            for (field, span) in self.fields_named(n) {
                let holders = cx.scope.holders(kinds_in(&param.ty), &field);
                met.extend(holders.iter().map(|(_, member)| cx.names.member_type(member, span)));
                services.extend((!holders.is_empty()).then_some((Service::Read(n, field), span)));
            }
        }
        for (param, field) in writes {
            let touch = self.uses.touches.iter().find(|it| it.written && *it.field == field.text);
            let span = touch.map_or(field.span, |touch| touch.span);
            if cx.scope.is_adjusted(kinds_in(&self.params[param].ty), &field.text) {
                services.push((Service::Stored(param, field.text.as_str().into()), span));
            }
            services.push((Service::Write(param, field.text.as_str().into()), span));
        }
        for name in &self.hook.calls {
            let signature = cx.names.signature(name);
            met.extend(signature.map(|(_, signature)| signature.result.clone()));
            if signature.is_none() {
                services
                    .retain(|(it, _)| !matches!(it, Service::Call(rule, _) if **rule == name.text));
            } else if hooks::is_built_in(&name.text) {
                let message = format!("A hook has a function of its own called `{name}`");
                cx.report.fail(message, name.span, "call this through a rule of another name");
            }
        }
        self.strangers = met.iter().any(|ty| kinds_in(ty) != 0);
        services
    }

    /// Reports the unknown fields and undeclared writes that are plain to see.
    fn check_touches(&self, cx: &mut Lowerer) {
        for touch in &self.uses.touches {
            let Some(n) = touch.parameter else { continue };
            let (sheet, field) = (&self.hook.parameters[n].name.text, &*touch.field);
            let declared =
                self.hook.changes.iter().any(|it| it.0.text == *sheet && it.1.text == field);
            let value = Typed::new(ZERO, content(&self.params[n].ty).clone());
            let name = Name::new(field, touch.span);
            let (_, known) = cx.block(|cx| cx.each_holder(value, &name, |_, _, _| {}));
            if known && touch.written && !declared {
                let hook = &self.hook.name;
                problem!("`{hook}` may not change `{sheet}.{field}`")
                    .at(touch.span, "it is written here")
                    .at(hook.span, "but the hook doesn't declare it")
                    .help(format!("list `{sheet}.{field}` after `changes`"))
                    .report_to(cx.report);
            }
        }
    }

    /// The names that the script could use for a field of this parameter.
    fn fields_named(&self, param: usize) -> Vec<(Arc<str>, Span)> {
        let touches = self.uses.touches.iter().filter(|it| it.parameter.is_none_or(|n| n == param));
        let mut names: Vec<_> = touches.map(|touch| (touch.field.clone(), touch.span)).collect();
        if self.uses.indexes {
            let values = self.params.iter().flat_map(|param| enum_values(&param.ty));
            names.extend(
                self.uses.texts.iter().chain(values).map(|it| (it.clone(), self.uses.span)),
            );
        }
        let mut seen = FxHashSet::from_iter(["name".into()]);
        names.retain(|(name, _)| seen.insert(name.clone()));
        names
    }

    fn serve(
        &self,
        cx: &mut Lowerer,
        script: Arc<Script>,
        services: &[(Service, Span)],
        ty: &Type,
    ) -> Typed {
        let (again, result) = (cx.code.variable(ONE), cx.code.variable(ZERO));
        let mut hook = None;
        let (body, ()) = cx.block(|cx| {
            let number = cx.code.reg();
            // What comes of a roll is kept apart from what comes of a sheet, so that the odds can
            // work it out once for all the states that make that roll.
            let (rolls, [rolled, answer]) =
                (cx.code.variable(ZERO), [ZERO; 2].map(|it| cx.code.variable(it)));
            let arm = |cx: &mut Lowerer, of: Word, body| {
                let (test, when) =
                    cx.block(|cx| cx.code.arith(Arith::Equal, number, Arg::Word(of)));
                Arm { test, when, body }
            };
            let mut returns = Vec::new();
            let (finish, ()) = cx.block(|cx| {
                let value = self.operand(cx, ty, &mut returns);
                let value = cx.coerce(value, ty, self.uses.span);
                cx.code.set(result, value);
            });
            let mut arms = vec![arm(cx, Ending::Finished as Word, finish)];
            let mut offers = Vec::new();
            for (service, span) in services {
                let (mut takes, outer) = (Vec::new(), std::mem::replace(&mut cx.code.span, *span));
                let (body, gives) = cx.block(|cx| {
                    let value = self.answer(cx, service, &mut takes);
                    let is_roll = matches!(service, Service::Roll | Service::Pool | Service::Pick);
                    cx.code.set(if is_roll { rolled } else { answer }, value.arg);
                    cx.code.set(rolls, Arg::Word(is_roll.into()));
                    value.ty
                });
                cx.code.span = outer;
                arms.push(arm(cx, Offer::number(offers.len()), body));
                offers.push(Offer { service: service.clone(), takes, gives });
            }

            let names = self.hook.parameters.iter().map(|param| param.name.text.as_str().into());
            let typed = names.zip(self.params.iter().map(|param| param.ty.clone())).collect();
            let file = script.file();
            let boundary = Boundary::new(typed, ty, offers);
            if cx.report.count() == cx.earlier_errors {
                let is_field = |name: &str| cx.scope.has_member(Kinds::MAX, name);
                cx.report.extend(script.unused(&self.uses, *ty != Type::Unit, &is_field));
                cx.report.extend(script.stray_cases(&self.uses, &boundary));
            }
            let hook = &*hook.insert(Arc::new(Hook::new(
                script,
                &self.hook.name.text,
                &self.uses,
                boundary,
                returns.remove(0),
            )));
            self.explain_notes(cx);
            let (checked, tape) = (self.unless_ended(cx, file), self.part(cx, Part::Tape));
            cx.code.set(number, checked);
            cx.code.chain(arms, Vec::new());
            let going = cx.code.arith(Arith::AtMost, Arg::Word(Offer::number(0)), number);
            let nexts = [(rolls.into(), rolled), (going, answer)].map(|(when, answer)| {
                let next = |cx: &mut Lowerer| {
                    let tape = cx.code.build(Build::Link, &[tape, answer.into()]);
                    self.replay(cx, hook, tape);
                };
                cx.arm(|_| when, next)
            });
            cx.code.chain(nexts.into(), Vec::new());
            cx.code.set(again, going);
        });
        hook.iter().for_each(|hook| self.replay(cx, hook, Arg::Word(EMPTY)));
        cx.code.push(Step::While {
            again,
            over: None,
            counter: None,
            body,
            counted: true,
            span: self.uses.span,
        });
        Typed::new(result, ty.clone())
    }

    /// Finds the request that follows a tape.
    fn replay(&self, cx: &mut Lowerer, hook: &Arc<Hook>, tape: Arg) {
        let args = Vec::from_iter([tape].into_iter().chain(self.params.iter().map(|it| it.arg)));
        let request = cx.code.build(Build::Extern(hook.clone()), &args);
        cx.code.set(self.request, request);
    }

    fn part(&self, cx: &mut Lowerer, part: Part) -> Arg {
        cx.code.part(self.request.into(), part as usize)
    }

    fn explain_notes(&self, cx: &mut Lowerer) {
        cx.explain(|cx| {
            let notes = self.part(cx, Part::Notes);
            cx.items(notes, |cx, note, _| {
                let texts = [0, 1, 2].map(|n| Typed::new(cx.code.part(note, n), Type::Text));
                cx.code.line(["{}"; 3], &texts.each_ref());
            });
        });
    }

    /// The request's number, once its refusals and errors have been raised. The odds may skip a
    /// hook that nothing needs, but only if it can't refuse and is sure to end.
    fn unless_ended(&self, cx: &mut Lowerer, file: FileId) -> Arg {
        let mut number = self.part(cx, Part::Number);
        let [message, start, end] =
            [Part::Operands, Part::Start, Part::End].map(|it| self.part(cx, it));
        let refusal = self.uses.refuses.then_some((Ending::Refused, Kind::Refused));
        let errors = [(Ending::Failed, Kind::Runtime), (Ending::Stopped, Kind::Limit)];
        for (ending, kind) in refusal.into_iter().chain(errors) {
            let when = cx.code.arith(Arith::Equal, number, Arg::Word(ending as Word));
            let args = vec![message, Arg::Word(file.0.into()), start, end];
            let message = Template(vec![Piece::Value { arg: 0, ty: Type::Text, signed: false }]);
            let reason = Arc::new(Reason { kind, message, span: None });
            if kind == Kind::Refused || self.uses.repeats {
                cx.code.push(Step::Stop { when, reason, args });
            } else {
                number = cx.code.produce(|to| Step::Check { to, from: number, when, reason, args });
            }
        }
        number
    }

    /// The request's next operand, which is for a value of type `ty`. Its own type, which is added
    /// to `takes`, may hold other kinds of sheet.
    fn operand(&self, cx: &mut Lowerer, ty: &Type, takes: &mut Vec<Type>) -> Typed {
        let word = cx.code.part(self.request.into(), Part::Operands as usize + takes.len());
        let value = match *content(ty) {
            Type::Sheet(wanted) => {
                let (may_be_none, fitting) =
                    (content(ty) != ty, |it: &&Typed| kinds_in(&it.ty) & wanted != 0);
                let (mut arg, mut kinds) = (may_be_none.then_some(NOTHING), 0);
                for param in self.params.iter().filter(fitting).filter(|_| !self.strangers) {
                    let same = cx.code.arith(Arith::Equal, word, param.arg);
                    arg =
                        Some(arg.map_or(param.arg, |other| cx.code.select(same, param.arg, other)));
                    kinds |= kinds_in(&param.ty);
                }
                let (arg, sheet) = match arg.filter(|_| kinds != 0) {
                    Some(arg) => (arg, Type::Sheet(kinds)),
                    None => (word, Type::Sheet(cx.scope.any_kind())),
                };
                Typed::new(arg, if may_be_none { optional(sheet) } else { sheet })
            }
            _ => Typed::new(word, ty.clone()),
        };
        takes.push(value.ty.clone());
        value
    }

    /// The sheet that a read or a write is for.
    fn owner(&self, cx: &mut Lowerer, param: usize, takes: &mut Vec<Type>) -> Typed {
        takes.push(Type::Sheet(Kinds::MAX));
        match &self.params[param] {
            sheet @ Typed { ty: Type::Sheet(_), .. } => sheet.clone(),
            holder => Typed::new(self.part(cx, Part::Operands), Type::Sheet(kinds_in(&holder.ty))),
        }
    }

    /// Does one service. Each operand that it reads adds its type to `takes`.
    fn answer(&self, cx: &mut Lowerer, service: &Service, takes: &mut Vec<Type>) -> Typed {
        let span = cx.code.span;
        let named = |text: &str| Name::new(text, span);
        match service {
            Service::Read(param, field) => {
                let sheet = self.owner(cx, *param, takes);
                cx.read_field(sheet, &named(field))
            }
            Service::Stored(param, field) => {
                let sheet = self.owner(cx, *param, takes);
                cx.underneath(|cx| cx.read_field(sheet, &named(field)))
            }
            Service::Write(param, field) => {
                let sheet = self.owner(cx, *param, takes);
                let holders = cx.scope.holders(kinds_in(&sheet.ty), field);
                let ty =
                    holders.first().map_or(Type::Never, |(_, it)| cx.names.member_type(it, span));
                let value = self.operand(cx, &ty, takes);
                let value = if ty == Type::Int && self.uses.added.contains(field) {
                    let adds = self.operand(cx, &Type::Bool, takes).arg;
                    let old = cx.underneath(|cx| cx.read_field(sheet.clone(), &named(field)));
                    let base = cx.code.select(adds, old.arg, ZERO);
                    Typed::new(cx.code.arith(Arith::Add, base, value.arg), ty)
                } else {
                    value
                };
                cx.write_field(sheet, &named(field), value);
                Typed::UNIT
            }
            Service::Roll | Service::Pool => {
                let dice = self.operand(cx, &Type::Dice, takes);
                cx.roll(dice.arg, *service == Service::Pool, Default::default(), span)
            }
            Service::Pick => {
                let list = self.operand(cx, &list_of(Type::Int), takes).arg;
                cx.act(Acts::ROLL, span);
                Typed::new(cx.code.produce(|to| Step::Pick { to, list, span }), optional(Type::Int))
            }
            Service::Choose(name) => self.choice(cx, named(name), takes),
            Service::Trait => {
                let phrase = self.operand(cx, &Type::Text, takes);
                let kind = self.operand(cx, &optional(cx.scope.built_in("TraitKind")), takes);
                let ty = cx.names.trait_type(span);
                Typed::new(cx.make_trait(phrase.arg, kind.arg), ty)
            }
            // With no arguments, a random table rolls its own key.
            Service::Call(rule, 0) => cx.call(&named(rule), &[], None),
            Service::Call(rule, count) => {
                let Some((_, Signature { params, .. })) = cx.names.signature(&named(rule)) else {
                    return Typed::UNKNOWN;
                };
                if *count > params.len() {
                    let remark = format!("it takes {}, not {count}", params.len());
                    let error = problem!("Too many arguments for `{rule}`").at(span, remark);
                    return cx.report.error(error);
                }
                let values =
                    params[..*count].iter().map(|it| Some(self.operand(cx, &it.ty, takes)));
                let values = values.collect();
                cx.call_with(&named(rule), values)
            }
        }
    }

    /// Lowers it as the language's own `choose`, so that policies reach it too.
    fn choice(&self, cx: &mut Lowerer, name: Name, takes: &mut Vec<Type>) -> Typed {
        let (span, item) = (name.span, self.uses.choices[&*name.text].clone());
        let expr = |kind| Expr { kind, span };
        cx.scoped(span, |cx| {
            let mut local = |name: &str, ty: Type| {
                let value = self.operand(cx, &ty, takes);
                cx.define(name, span, &value);
                expr(ExprKind::Name(name.into()))
            };
            let chooser = Some(local("(chooser)", optional(Type::Sheet(Kinds::MAX))));
            let prompt = Some(local("(question)", Type::Text));
            let options = local("(options)", list_of(item.clone()));
            let is_usual =
                ast::Link { op: ast::BinaryOp::Equal, span, value: local("(usual)", item) };
            let option = Box::new(expr(ExprKind::Name(name.text.clone())));
            let prefer = Some(expr(ExprKind::Chain(option, vec![is_usual])));
            let (filter, otherwise) = (None, None);
            let (is_open, is_live) = (false, false);
            cx.choose(&ast::Choose {
                name,
                prompt,
                chooser,
                options,
                is_open,
                is_live,
                filter,
                prefer,
                otherwise,
            })
        })
    }
}

fn enum_values(ty: &Type) -> &[Arc<str>] {
    match ty {
        Type::Enum(def) => &def.values,
        Type::Optional(part) | Type::List(part) => enum_values(part),
        _ => &[],
    }
}
