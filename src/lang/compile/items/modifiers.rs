//! Modifiers: first those that replace a value, then the floors, the additions and the caps.

use ast::Adjustment;

use super::hearing::{check_any, hearing, signed, subject};
use super::*;
use crate::lang::compile::definitions::{Listener, Modifiers};

/// What modifiers adjust: a point, a derived value or a field.
pub struct Adjustable<'a> {
    pub name: &'a str,
    pub base: Typed,
    pub bounds: Bounds,
    /// A point's arguments, or the sheet.
    pub args: &'a [Typed],
    /// For a field, which alone is held to its range, the ends of that which move.
    pub range: Option<MovingBounds>,
}

/// A value on its way through its modifiers.
struct Adjusting<'a> {
    defs: &'a Definitions<'a>,
    target: &'a Adjustable<'a>,
    total: Reg,
    /// Whether any modifier has applied.
    moved: Reg,
}

/// The best bonus, or the worst penalty, of one `type` so far.
#[derive(Clone, Copy)]
struct Leader {
    amount: Reg,
    label: Reg,
}

pub fn point(
    cx: &mut Lowerer,
    defs: &Definitions,
    written: &[ast::Parameter],
    all: &Modifiers,
) -> Built {
    let mut params = cx.parameters(Vec::new(), written, true);
    if let Some(clash) = params.iter().find(|it| &*it.name == "base") {
        let message = "The name `base` is taken";
        cx.report.fail(message, clash.span, "every modifier has this parameter already");
    }
    let args = &cx.declare_params(&params);
    let (name, base) = (cx.context.owner, Typed::int(cx.code.param()));
    cx.names.note_given(name, &Vec::from_iter(params.iter().map(|it| &*it.name)));
    let default = Some(Fallback::Word(0));
    params.push(Param { default, ..Param::new("base", Type::Int, cx.code.span) });
    let target = Adjustable { name, base, bounds: Bounds::ANY, args, range: None };
    Built { params, ..Typed::int(modified(cx, defs, &target, all)).into() }
}

/// The value as the modifiers adjust it.
pub fn modified(cx: &mut Lowerer, defs: &Definitions, target: &Adjustable, all: &Modifiers) -> Arg {
    let (total, moved) = (cx.code.variable(target.base.arg), cx.code.variable(ZERO));
    let this = Adjusting { defs, target, total, moved };
    cx.report.extend(all.iter().filter_map(|it| this.mistake(cx.scope, it.what)));
    let replacing = Vec::from_iter(all.iter().filter(|it| it.what.adjustment == Adjustment::To));
    cx.report.extend(replacing.windows(2).filter_map(|it| this.overruled(it[0], it[1])));
    for listener in replacing {
        this.applying(cx, listener, |cx, value, label| this.replace(cx, value, label));
    }
    if this.is_number() {
        let is_optional = target.base.ty != Type::Int;
        let present = if is_optional { cx.code.is_some(total.into()) } else { ONE };
        cx.when(present, |cx| {
            this.sum(cx, all);
            if let Some(moving) = target.range {
                cx.when(moved, |cx| this.hold(cx, moving));
            }
        });
    }
    total.into()
}

impl Adjusting<'_> {
    fn is_number(&self) -> bool {
        matches!(content(&self.target.base.ty), Type::Int | Type::Never)
    }

    /// What is wrong with a modifier, whatever the others say.
    fn mistake(&self, scope: &Scope, what: &ast::Modify) -> Option<Diagnostic> {
        let (Adjustable { name, base, bounds, args, range }, span) = (self.target, what.point.span);
        let is_outside = |limit| match what.adjustment {
            Adjustment::AtLeast => limit <= bounds.low,
            Adjustment::AtMost => limit >= bounds.high,
            _ => false,
        };
        Some(match (&what.group, what.names.get(args.len()), &what.amount.kind) {
            (_, Some(extra), _) => problem!("`{name}` doesn't have this many parameters")
                .at(extra.span, "this is one too many"),
            (Some(group), ..) if what.adjustment != Adjustment::By => {
                problem!("Only an addition can have a `type`")
                    .at(group.span, "only additions compete with one another")
            }
            _ if what.adjustment != Adjustment::To && !self.is_number() => {
                problem!("Only a number can be added to or limited")
                    .at(span, format!("this is {}", scope.describe(&base.ty)))
                    .help(format!("to give it another value, write `modify {name} to …`"))
            }
            (.., ExprKind::Int(0)) if what.adjustment == Adjustment::By => {
                problem!("This modifier changes nothing")
                    .at(what.amount.span, "it adds 0")
                    .help("delete it, or add an `option` that a table can set")
            }
            (.., &ExprKind::Int(limit))
                if range.is_some() && !scope.constants_overridden && is_outside(limit) =>
            {
                problem!("This limit changes nothing")
                    .at(what.amount.span, format!("`{name}` is held to {bounds} already"))
            }
            _ => return None,
        })
    }

    /// The error if a `to` always applies after another, of which its ruleset may know nothing.
    fn overruled(
        &self,
        first: &Listener<ast::Modify>,
        last: &Listener<ast::Modify>,
    ) -> Option<Diagnostic> {
        let (layer, other) = (last.site.layer, first.site.layer);
        let everyone = last.kind.is_none() || self.target.range.is_some() && !last.what.any;
        let always = everyone && last.what.guard.is_none() && last.site.level.is_none();
        let knowingly = layer != other && self.defs.ancestors[layer][other];
        let error = problem!("One `modify {} to` leaves no room for another", self.target.name)
            .at(last.what.point.span, "this always applies, and the last wins")
            .at(first.what.point.span, "so this would never count")
            .help("give the later one a `when`, or put it first");
        (always && !knowingly).then_some(error)
    }

    /// Applies the floors, the additions and the caps.
    fn sum(&self, cx: &mut Lowerer, all: &Modifiers) {
        let (mut groups, mut places) = (Vec::new(), FxHashMap::default());
        for group in all.iter().filter_map(|it| it.what.group.as_ref()) {
            places.entry(&group.text).or_insert_with(|| {
                let mut zero = || cx.code.variable(ZERO);
                groups.push([(); 2].map(|()| Leader { amount: zero(), label: zero() }));
                groups.len() - 1
            });
        }
        for stage in [Adjustment::AtLeast, Adjustment::By, Adjustment::AtMost] {
            for listener in all.iter().filter(|it| it.what.adjustment == stage) {
                let group = listener.what.group.as_ref().map(|name| groups[places[&name.text]]);
                self.applying(cx, listener, |cx, amount, label| match (stage, group) {
                    (Adjustment::By, None) => self.add(&mut cx.code, amount, label),
                    (Adjustment::By, Some(leaders)) => {
                        compete(&mut cx.code, leaders, amount, label)
                    }
                    _ => self.limit(&mut cx.code, amount, label, stage == Adjustment::AtLeast),
                });
            }
            for leader in groups.iter().flatten().filter(|_| stage == Adjustment::By) {
                self.add(&mut cx.code, leader.amount.into(), leader.label.into());
            }
        }
    }

    /// Runs `apply` with a modifier's amount and name, wherever it applies.
    fn applying(
        &self,
        cx: &mut Lowerer,
        listener: &Listener<ast::Modify>,
        apply: impl FnOnce(&mut Lowerer, Arg, Arg),
    ) {
        let (&Listener { ref site, kind, what }, point) = (listener, &listener.what.point);
        let Adjustable { base, args, .. } = self.target;
        let (own, span, subject) = (cx.code.span, site.declaration.span, subject(args, what.any));
        let holder = args.first().filter(|_| self.target.range.is_some()).map(|it| &it.ty);
        let definition = match holder {
            Some(&Type::Sheet(kinds)) => cx.scope.holders(kinds, &point.text)[0].1.entry.span,
            _ => Some(own),
        };
        cx.names.mention(point.span, definition, |scope| scope.type_name(&base.ty));
        if let Some(first) = cx.names.locals.all.first_mut() {
            first.is_self = subject.is_some();
        }
        cx.code.span = span;
        hearing(cx, kind, subject, point, |cx, sheet| {
            cx.scoped(span, |cx| {
                let owner = sheet.map(|sheet| cx.define("self", point.span, sheet).reg);
                for (n, name) in what.names.iter().enumerate() {
                    let value = args.get(n).unwrap_or(&Typed::UNKNOWN);
                    cx.define(&name.text, name.span, value).is_self = n == 0 && subject.is_some();
                }
                cx.while_active(site, what.guard.as_ref(), |cx| {
                    let (amount, label) = cx.silent("A modifier", |cx| self.terms(cx, listener));
                    let label = signed(cx, label, kind.filter(|_| what.any), sheet);
                    cx.reach(span, || format!("a modifier of `{point}`"));
                    cx.code.set(self.moved, ONE);
                    apply(cx, amount, label);
                });
                if let Some(owner) = owner.filter(|_| what.any) {
                    check_any(cx, site, point, owner);
                }
            });
        });
        cx.code.span = own;
    }

    /// A modifier's amount and its name.
    fn terms(
        &self,
        cx: &mut Lowerer,
        Listener { site, what, .. }: &Listener<ast::Modify>,
    ) -> (Arg, Arg) {
        let Adjustable { name, base, bounds, .. } = self.target;
        let amount = match what.adjustment {
            Adjustment::To if self.is_number() => cx.expect(&what.amount, &base.ty),
            Adjustment::To => cx.expect_within(&what.amount, &base.ty, *bounds, name).arg,
            _ => cx.expect(&what.amount, &Type::Int),
        };
        let unnamed = match site.characteristic {
            Some(name) => name.text.clone(),
            None => format!("{name} ({})", self.defs.layers[site.layer].name),
        };
        let label = what.label.as_ref().map(|label| cx.expect(label, &Type::Text));
        (amount, label.unwrap_or_else(|| cx.code.literal(&spaced(&unnamed)).arg))
    }

    /// For a field, whose it is and then `after`: its lines stand among those of other sums.
    fn whose(&self, code: &mut Code, before: &str, after: &str) -> Typed {
        match (self.target.range, self.target.args) {
            (Some(_), [sheet]) => code
                .format(&format!("{before}{{}}'s {}{after}", spaced(self.target.name)), &[sheet]),
            _ => code.literal(""),
        }
    }

    fn replace(&self, cx: &mut Lowerer, value: Arg, label: Arg) {
        explain_change(cx, value, self.total.into(), |cx| {
            let [new, old] = [value, self.total.into()]
                .map(|it| cx.shown(Typed::new(it, self.target.base.ty.clone())));
            let label = Typed::new(label, Type::Text);
            let whose = self.whose(&mut cx.code, "", ": ");
            cx.code.line(["{}", "", "{}{} in place of {}"], &[&label, &whose, &new, &old]);
        });
        cx.code.set(self.total, value);
    }

    fn add(&self, code: &mut Code, amount: Arg, label: Arg) {
        code.update(self.total, Arith::Add, amount);
        explain_change(code, amount, ZERO, |code| {
            let (label, whose) = (Typed::new(label, Type::Text), self.whose(code, "to ", ""));
            code.line(["{}", "{+}", "{}"], &[&label, &Typed::int(amount), &whose]);
        });
    }

    fn limit(&self, code: &mut Code, bound: Arg, label: Arg, is_floor: bool) {
        let limited = code.arith(if is_floor { Arith::Max } else { Arith::Min }, self.total, bound);
        explain_change(code, limited, self.total.into(), |code| {
            let remark = if is_floor { "{}raised from {}" } else { "{}lowered from {}" };
            let (label, whose) = (Typed::new(label, Type::Text), self.whose(code, "", ", "));
            let values = [&label, &Typed::int(limited), &whose, &Typed::int(self.total)];
            code.line(["{}", "{}", remark], &values);
        });
        code.set(self.total, limited);
    }

    /// Brings a field back into its range.
    fn hold(&self, cx: &mut Lowerer, moving: MovingBounds) {
        let Adjustable { bounds, args: [sheet], .. } = self.target else { return };
        let total = self.total.into();
        let held = cx.silent("A bound", |cx| cx.code.clamped(sheet, total, *bounds, moving));
        explain_change(&mut cx.code, held, total, |code| {
            let values = [&self.whose(code, "", ""), &Typed::int(held), &Typed::int(total)];
            code.line(["{}", "{}", "it stops here, short of {}"], &values);
        });
        cx.code.set(self.total, held);
    }
}

/// Adds what `lower` explains, unless `new` is the same as `old`.
fn explain_change<E: Emit>(out: &mut E, new: Arg, old: Arg, lower: impl FnOnce(&mut E)) {
    out.explain(|out| {
        let differs = out.code().arith(Arith::Unequal, new, old);
        out.when(differs, lower);
    });
}

/// Makes an addition the best bonus or the worst penalty of its `type`, if it is.
fn compete(code: &mut Code, [bonus, penalty]: [Leader; 2], amount: Arg, label: Arg) {
    for (leader, low, high) in
        [(bonus, bonus.amount.into(), amount), (penalty, amount, penalty.amount.into())]
    {
        let leads = code.arith(Arith::Less, low, high);
        code.set_if(leads, leader.amount, amount);
        code.set_if(leads, leader.label, label);
    }
}
