//! `before`, `instead of` and `after`, and the function that runs them around their rule.
//!
//! A step is a function of one word and then of the rule's arguments.
//!
//! | stage | its first word | it gives |
//! | --- | --- | --- |
//! | `before` | nothing | the arguments, as a record |
//! | `instead of` | the place in the cast below which its owners have yet to be asked | the result |
//! | `after` | the result so far | the result |
//!
//! Only the last `instead of` is called. Each goes on to the one before it, and the first to the
//! rule. Steps are called as reactions are, with no need to be compiled first, so one may call
//! its own rule again.

use ast::Stage;

use super::hearing::{check_any, hearing, signed, subject};
use super::*;
use crate::lang::compile::definitions::{Listener, layers_by_file};
use crate::lang::compile::lower::{Onward, Stepping, has_note};
use crate::lang::compile::names::Origin;

/// Every owner is below this place.
const ALL_OWNERS: Arg = Arg::Word(i64::MAX);

/// The function that stands for a rule with steps.
pub fn stepped(cx: &mut Lowerer, rule: ItemId, steps: &[(Stage, ItemId)]) -> Built {
    let span = cx.code.span;
    let Some(signature) = cx.names.need(rule, span) else { return Typed::UNKNOWN.into() };
    let mut args: Vec<Arg> = signature.params.iter().map(|_| cx.code.param().into()).collect();
    let at = |wanted| steps.iter().filter(move |(stage, _)| *stage == wanted).map(|it| it.1);
    for step in at(Stage::Before) {
        let all = cx.invoke(step, [&[ZERO], &args[..]].concat(), span);
        args = (0..args.len()).map(|n| cx.code.part(all, n)).collect();
    }
    let mut result = cx.go_on(onward(rule, at(Stage::Instead).next_back()), args.clone());
    for step in at(Stage::After) {
        result = cx.invoke(step, [&[result], &args[..]].concat(), span);
    }
    cx.effect();
    let mut detail = signature.detail;
    // Callers may leave out a sheet that the rule has no use for, but not one that a step has.
    if let Detail::Owned { uses_self: false } = detail {
        let mut signatures = steps.iter().filter_map(|it| cx.names.need(it.1, span));
        let uses_self = signatures.any(|it| it.detail == Detail::Owned { uses_self: true });
        detail = Detail::Owned { uses_self };
    }
    let value = Typed::new(result, signature.result.clone());
    Built { value, params: signature.params.clone(), bounds: signature.bounds, detail }
}

/// The way to the `next` step that stands in for a rule, or else to the rule.
fn onward(rule: ItemId, next: Option<ItemId>) -> Onward {
    Onward { function: next.unwrap_or(rule), below: next.map(|_| ALL_OWNERS) }
}

/// A step whose function is being written.
struct Writing<'a> {
    defs: &'a Definitions<'a>,
    listener: &'a Listener<'a, ast::Step>,
    /// The rule, and its signature.
    rule: ItemId,
    signature: &'a Signature,
    args: Vec<Typed>,
    /// The result, for an `instead of` or an `after`.
    result: Reg,
    /// Whether an `instead of` has stood in for the rule.
    done: Reg,
}

/// The function of one step of `rule`. `next` is the `instead of` before it, if there is one.
pub fn step<'a>(
    cx: &mut Lowerer<'a>,
    defs: &'a Definitions,
    listener: &'a Listener<'a, ast::Step>,
    (id, rule, next): (ItemId, ItemId, Option<ItemId>),
) -> Built {
    let (&Listener { ref site, kind, what }, name) = (listener, &listener.what.rule);
    cx.context.owner = &site.characteristic.unwrap_or(name).text;
    let entry = Entry { item: rule, span: Some(defs.items[rule.0 as usize].span) };
    let Some((_, signature)) = cx.names.entry(entry, name) else { return Typed::UNIT.into() };
    if let Some(extra) = what.names.get(signature.params.len()) {
        let message = format!("`{name}` doesn't have this many parameters");
        cx.report.fail(message, extra.span, "this is one too many");
    }
    let first = cx.code.param();
    let args =
        signature.params.iter().map(|it| Typed::new(cx.code.param(), it.ty.clone())).collect();
    let (result, done) = (cx.code.variable(first), cx.code.variable(ZERO));
    let this = Writing { defs, listener, rule, signature, args, result, done };
    cx.code.span = site.declaration.span;

    let (subject, beyond) = (subject(&this.args, what.any), onward(rule, next));
    let several =
        kind.filter(|&it| subject.is_none() && cx.scope.kinds[it as usize].single.is_none());
    let mut outcome = Outcome::default();
    match (what.stage, several) {
        (Stage::Instead, Some(kind)) => outcome = this.for_last_owner(cx, kind, first, id),
        _ => hearing(cx, kind, subject, name, |cx, owner| {
            outcome = this.for_owner(cx, owner, beyond)
        }),
    }
    let args = Vec::from_iter(this.args.iter().map(|it| it.arg));
    let value = match what.stage {
        Stage::Before => {
            let types = this.args.iter().map(|it| it.ty.clone()).collect();
            Typed::new(cx.code.build(Build::Record, &args), Type::Tuple(types))
        }
        Stage::Instead => {
            if !outcome.goes_on && what.guard.is_none() && kind.is_none() && cx.is_sound() {
                cx.report.extend(next.and_then(|next| this.buried(next)));
                cx.report.extend(this.buried_override());
            }
            let undone = cx.code.not(done);
            cx.when(undone, |cx| {
                let value = cx.go_on(beyond, args);
                cx.code.set(result, value);
            });
            Typed::new(result, signature.result.clone())
        }
        Stage::After => Typed::new(result, signature.result.clone()),
    };
    Built { detail: Detail::Owned { uses_self: outcome.uses_first }, ..value.into() }
}

/// What a step's guard and body turned out to do.
#[derive(Default)]
struct Outcome {
    /// Whether it says `inherited`.
    goes_on: bool,
    /// Whether it looks at the rule's first argument.
    uses_first: bool,
}

impl Writing<'_> {
    /// Runs the step for one owner, if its level and its guard hold.
    fn for_owner(&self, cx: &mut Lowerer, owner: Option<&Typed>, onward: Onward) -> Outcome {
        let Listener { site, what, .. } = self.listener;
        self.with_names(cx, onward, |cx, assignable| {
            let own = owner.map(|owner| cx.define("self", what.rule.span, owner).reg);
            cx.while_active(site, what.guard.as_ref(), |cx| self.act(cx, owner, assignable));
            own
        })
    }

    /// Runs an `instead of` for the last owner that stands `below` a place and whose guard holds.
    /// Its `inherited` comes back to `own`, this function, for the owners before that. The owner is
    /// found first, so that the odds follow the rule once and not once for each who might stand in.
    fn for_last_owner(&self, cx: &mut Lowerer, kind: u32, below: Reg, own: ItemId) -> Outcome {
        let Listener { site, what, .. } = self.listener;
        let [place, found, its_place, owner] = [ZERO; 4].map(|zero| cx.code.variable(zero));
        self.with_names(cx, Onward { function: own, below: Some(its_place.into()) }, |cx, _| {
            let (sheet, asked) = (Typed::sheet(owner, kind), cx.code.reg());
            cx.names.declare("self", what.rule.span, asked, sheet.ty.clone());
            cx.sheets(kind, |cx, next| {
                cx.code.set(asked, next.arg);
                let open = cx.code.arith(Arith::Less, place, below);
                cx.when(open, |cx| {
                    cx.while_active(site, what.guard.as_ref(), |cx| {
                        for (to, from) in
                            [(found, ONE), (its_place, place.into()), (owner, next.arg)]
                        {
                            cx.code.set(to, from);
                        }
                    });
                });
                cx.code.update(place, Arith::Add, ONE);
            });
            cx.code.set(asked, owner);
            cx.when(found, |cx| self.act(cx, Some(&sheet), &[]));
            Some(asked)
        })
    }

    /// Runs `lower` among the step's names. It is told what may be assigned, and gives `self`.
    fn with_names(
        &self,
        cx: &mut Lowerer,
        onward: Onward,
        lower: impl FnOnce(&mut Lowerer, &[(Reg, Param)]) -> Option<Reg>,
    ) -> Outcome {
        let Listener { site, kind, what } = self.listener;
        cx.scoped(site.declaration.span, |cx| {
            let (params, assignable) = self.declare(cx);
            let (first, rule, name) = (params.first().copied(), self.rule, what.rule.text.clone());
            cx.frame.stepping =
                Some(Stepping { rule, name, params, in_body: None, onward, goes_on: false });
            cx.frame.kept = assignable.iter().map(|(reg, _)| *reg).collect();
            let own = lower(cx, &assignable);
            if let Some(own) = own.filter(|_| what.any) {
                check_any(cx, site, &what.rule, own);
            }
            let was_read = |reg: Option<Reg>| reg.is_some_and(|it| cx.names.locals.was_read(it));
            let uses_first = was_read(first) || !what.any && (kind.is_some() || was_read(own));
            Outcome { goes_on: cx.frame.stepping.take().is_some_and(|it| it.goes_on), uses_first }
        })
    }

    /// The step's body, under its heading.
    fn act(&self, cx: &mut Lowerer, owner: Option<&Typed>, assignable: &[(Reg, Param)]) {
        let Listener { site, what, .. } = self.listener;
        cx.reach(site.declaration.span, || {
            format!("the step `{} {}`", what.stage.words(), what.rule)
        });
        if let Some(stepping) = &mut cx.frame.stepping {
            stepping.in_body = Some(what.stage);
        }
        let heading = self.heading(cx, owner);
        cx.headed("{}", &[&heading], what.stage != Stage::Instead, |cx| match what.stage {
            Stage::Instead => self.stand_in(cx),
            _ => self.adjust(cx, assignable),
        });
    }

    /// Names the arguments and the result. Gives the arguments' registers, and what may be assigned.
    fn declare(&self, cx: &mut Lowerer) -> (Vec<Reg>, Vec<(Reg, Param)>) {
        let (what, Signature { params, result, bounds, .. }) = (self.listener.what, self.signature);
        let (mut regs, mut assignable, mut given) = (Vec::new(), Vec::new(), Vec::new());
        // From the last, so that the names which the step lists hide those of the rule.
        for (n, (param, arg)) in params.iter().zip(&self.args).enumerate().rev() {
            let reg = match (what.stage, arg.arg) {
                (Stage::Before, Arg::Reg(reg)) => reg,
                _ => cx.code.variable(arg.arg),
            };
            regs.insert(0, reg);
            let local = match what.names.get(n) {
                Some(name) => cx.names.declare(&name.text, name.span, reg, param.ty.clone()),
                None if &*param.name == "self" => continue,
                None => cx.names.declare_unwritten(&param.name, param.span, reg, param.ty.clone()),
            };
            (local.bounds, local.origin) = (param.bounds, Origin::Argument);
            local.is_self = n == 0 && subject(&self.args, what.any).is_some();
            given.insert(0, local.name.clone());
            if what.stage == Stage::Before {
                assignable.insert(0, (reg, Param { name: local.name.clone(), ..param.clone() }));
            }
        }
        if what.stage == Stage::After && *result != Type::Unit {
            let span = Span { end: cx.code.span.start, ..cx.code.span };
            cx.names.declare_unwritten("result", span, self.result, result.clone()).bounds =
                *bounds;
            assignable.push((
                self.result,
                Param { bounds: *bounds, ..Param::new("result", result.clone(), span) },
            ));
            given.retain(|name| &**name != "result");
            given.push("result".into());
        }
        cx.names.note_given(&what.rule.text, &Vec::from_iter(given.iter().map(|it| &**it)));
        (regs, assignable)
    }

    /// The words that say which step has acted.
    fn heading(&self, cx: &mut Lowerer, owner: Option<&Typed>) -> Typed {
        let Listener { site, kind, what } = self.listener;
        let when = format!("{} {}", what.stage.words(), spaced(&what.rule.text));
        let label = what.label.as_ref();
        let label = label.map(|it| cx.silent("A step's name", |cx| cx.expect(it, &Type::Text)));
        let mut heading = Typed::UNKNOWN;
        cx.explain(|cx| {
            let ruleset = &self.defs.layers[site.layer].name;
            let name = match (label, site.characteristic.zip(owner)) {
                (None, Some((name, owner))) => {
                    cx.code.format(&format!("{{}}'s {}", spaced(&name.text)), &[owner]).arg
                }
                (label, _) => {
                    let label = label.unwrap_or_else(|| cx.code.literal(&spaced(ruleset)).arg);
                    signed(cx, label, *kind, owner)
                }
            };
            heading = cx.code.format(&format!("{{}}, {when}"), &[&Typed::new(name, Type::Text)]);
        });
        heading
    }

    /// The body of an `instead of`.
    fn stand_in(&self, cx: &mut Lowerer) {
        let (what, Signature { result, bounds, .. }) = (self.listener.what, self.signature);
        if let [only] = &what.body.statements[..]
            && let ast::StatementKind::Expr(Expr { kind: ExprKind::Call(name, args), .. }) =
                &only.kind
            && name.text == "inherited"
            && args.len() == self.args.len()
            && cx.passes_own_arguments(self.signature, args)
        {
            self.idle(cx, "it only goes on to the rule, with what the rule was given");
        }
        let value = cx.body(&what.body, Some((result.clone(), *bounds)));
        cx.code.set(self.result, value.arg);
        cx.code.set(self.done, ONE);
    }

    /// The body of a `before` or an `after`, with the lines and the checks for what it assigns.
    fn adjust(&self, cx: &mut Lowerer, assignable: &[(Reg, Param)]) {
        let what = self.listener.what;
        let olds = Vec::from_iter(assignable.iter().map(|(reg, _)| cx.code.variable(*reg)));
        cx.body(&what.body, Some((Type::Unit, Bounds::ANY)));
        let mut acts = cx.names.usage.has_effect;
        for (&(reg, ref param), old) in assignable.iter().zip(olds) {
            if !cx.names.usage.is_written(reg) {
                continue;
            }
            acts = true;
            let new = Typed::new(reg, param.ty.clone());
            let checked = cx.within(&new, param.bounds, &param.name, what.body.span);
            cx.code.set(reg, checked);
            if !has_note(&what.body) {
                cx.explain(|cx| changes(cx, &param.name, old.into(), &new));
            }
        }
        if !acts && cx.is_sound() {
            self.idle(
                cx,
                match what.stage {
                    Stage::Before => "assign a parameter, change a sheet, or refuse with `require`",
                    _ => "assign `result`, or change a sheet",
                },
            );
        }
    }

    fn idle(&self, cx: &mut Lowerer, help: &str) {
        let what = self.listener.what;
        problem!("This `{} {}` does nothing", what.stage.words(), what.rule)
            .at(what.body.span, "this has no effect")
            .help(help)
            .report_to(cx.report);
    }

    /// The error if this always stands in for the rule, though its ruleset has declared `next`. For
    /// another setting's, of which it knows nothing, that is only a warning: steps never clash.
    fn buried(&self, next: ItemId) -> Option<Diagnostic> {
        let Listener { site, what, .. } = self.listener;
        let Work::Step { listener: earlier, .. } = &self.defs.items[next.0 as usize].work else {
            return None;
        };
        let (layer, other) = (site.layer, earlier.site.layer);
        let mut error = problem!("This `instead of {}` can never be reached", what.rule)
            .at(earlier.what.rule.span, "this would never run")
            .at(what.rule.span, "because this one always does, and never says `inherited`")
            .help("the last that fits wins: put the one with no `when` first");
        if layer != other {
            error.kind = Kind::Warning;
            error.help = Some("the last that fits wins: stack the settings the other way round, or give the last a `when`".into());
        }
        let knowingly = layer != other && self.defs.ancestors[layer][other];
        (!knowingly).then_some(error)
    }

    /// The error if this always stands in for an `override` that is not its own parent's.
    fn buried_override(&self) -> Option<Diagnostic> {
        let (Listener { site, what, .. }, rule) = (self.listener, self.defs.item(self.rule));
        rule.inherited?;
        let layer = *layers_by_file(self.defs.layers).get(&rule.span.file)?;
        let knowingly = layer != site.layer && self.defs.ancestors[site.layer][layer];
        let error = problem!("This `override` of `{}` can never run", what.rule)
            .at(rule.span, "it would have no effect")
            .at(what.rule.span, "because this always stands in, and never says `inherited`")
            .help("give the `instead of` a `when`, or `remove` it");
        (!knowingly).then_some(error)
    }
}

/// The lines for what has changed in a value: one for each part, if it is a record.
fn changes(cx: &mut Lowerer, name: &str, old: Arg, new: &Typed) {
    let differs = cx.code.arith(Arith::Unequal, old, new.arg);
    cx.when(differs, |cx| match &new.ty {
        Type::Record(def) if !matches!(&*def.name, "Trait" | "Duration") => {
            for (n, field) in def.fields.iter().enumerate() {
                let [old, new] = [old, new.arg].map(|it| cx.code.part(it, n));
                changes(cx, &field.name, old, &Typed::new(new, field.ty.clone()));
            }
        }
        ty => cx.change_line(&spaced(name), None, Typed::new(old, ty.clone()), new.clone()),
    });
}
