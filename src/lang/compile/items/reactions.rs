//! Reactions, and the functions that run them in order.
//!
//! A reaction is a function of `self` (or 0), then of the event's arguments, or of the old value
//! and the sheet that has changed.

use ast::Trigger;

use super::hearing::{check_any, hearing, subject};
use super::*;
use crate::lang::compile::definitions::Listener;
use crate::lang::compile::purity::Ban;

/// The owners' kind, for a reaction that says `any`.
fn owners_of_any(defs: &Definitions, reaction: ItemId) -> Option<u32> {
    match &defs.item(reaction).work {
        Work::Reaction(listener) if listener.what.any => listener.kind,
        _ => None,
    }
}

pub fn event(
    cx: &mut Lowerer,
    defs: &Definitions,
    written: &[ast::Parameter],
    reactions: &[(ItemId, Option<u32>)],
) -> Built {
    let params = cx.parameters(Vec::new(), written, true);
    let args = cx.declare_params(&params);
    for &(reaction, kind) in reactions {
        let name = Name::new(cx.context.owner, defs.item(reaction).span);
        let any = owners_of_any(defs, reaction).is_some();
        hearing(cx, kind, subject(&args, any), &name, |cx, sheet| {
            let all =
                [sheet.map_or(ZERO, |it| it.arg)].into_iter().chain(args.iter().map(|it| it.arg));
            cx.invoke(reaction, all.collect(), name.span);
        });
    }
    Built { params, ..Typed::UNIT.into() }
}

pub fn changed(
    cx: &mut Lowerer,
    defs: &Definitions,
    levels: Option<ItemId>,
    reactions: &[ItemId],
) -> Typed {
    let (sheet, previous) = (cx.code.param().into(), cx.code.param().into());
    if let Some(levels) = levels {
        cx.invoke(levels, vec![sheet], cx.code.span);
    }
    for &reaction in reactions {
        tell_of_change(cx, defs, reaction, sheet, previous);
    }
    Typed::UNIT
}

fn tell_of_change(
    cx: &mut Lowerer,
    defs: &Definitions,
    reaction: ItemId,
    sheet: Arg,
    previous: Arg,
) {
    let run = |cx: &mut Lowerer, owner| {
        cx.invoke(reaction, vec![owner, previous, sheet], cx.code.span);
    };
    match owners_of_any(defs, reaction) {
        Some(kind) => cx.sheets(kind, |cx, owner| run(cx, owner.arg)),
        None => run(cx, sheet),
    }
}

pub fn loaded(
    cx: &mut Lowerer,
    defs: &Definitions,
    kind: u32,
    reactions: &[(&str, ItemId)],
) -> Typed {
    let sheet = cx.self_param(kind);
    for &(field, reaction) in reactions {
        if let Some(member) = cx.scope.member(kind, field) {
            let value = cx.read_member(&sheet, member, cx.code.span);
            tell_of_change(cx, defs, reaction, sheet.arg, value.arg);
        }
    }
    Typed::UNIT
}

pub fn reaction<'a>(cx: &mut Lowerer<'a>, listener: &Listener<'a, ast::Reaction>) -> Built {
    let (&Listener { ref site, kind, what }, name) = (listener, &listener.what.name);
    let title = cx.context.owner;
    cx.context.owner = &site.characteristic.unwrap_or(name).text;
    let (mut own, mut detail) = (kind.map(|kind| Type::Sheet(1 << kind)), Detail::Plain);
    let (sheet, mut guards_self) = (cx.code.param(), false);
    cx.frame.extent = site.declaration.span;
    match (what.trigger, kind) {
        (Trigger::Change, Some(kind)) => {
            let (previous, changed) = (cx.code.param(), cx.code.param());
            let holder = cx.scope.holder(Some(kind), what.any, &name.text);
            let ty = watched(cx, holder, name);
            if what.any {
                cx.names.declare_unwritten("who", name.span, changed, Type::Sheet(1 << holder));
            }
            cx.names.declare("previous", name.span, previous, ty);
            cx.frame.ban = Some(Ban { acts: Acts::ROLL_OR_CHOOSE, on: "An `on change` reaction" });
        }
        (Trigger::Tick, Some(kind)) => {
            cx.names.value_named("Clock", name);
            let guard = cx.function(title, |cx| {
                cx.self_param(kind);
                cx.frame.extent = site.declaration.span;
                let runs = cx.code.variable(ZERO);
                cx.while_active(site, what.guard.as_ref(), |cx| cx.code.set(runs, ONE));
                guards_self = cx.names.locals.was_read(sheet);
                Typed::bool(runs)
            });
            detail = Detail::Guarded(cx.keep(guard));
        }
        _ => {
            let Some((_, event)) = cx.names.event(name) else { return Typed::UNIT.into() };
            cx.declare_params(&event.params);
            cx.names
                .note_given(&name.text, &Vec::from_iter(event.params.iter().map(|it| &*it.name)));
            let first = event.params.first().map(|it| it.ty.clone());
            let first = first.filter(|ty| matches!(ty, Type::Sheet(_)));
            if first.is_some() && !what.any {
                cx.names.locals.all[0].is_self = true;
            }
            own = own.or(first);
        }
    }
    let own = own.map(|ty| Typed::new(sheet, ty));
    if let Some(own) = &own {
        cx.names.declare("self", name.span, sheet, own.ty.clone());
    }
    let label = what.label.as_ref().map(|label| cx.code.literal(&label.text));
    let called = if label.is_some() { "{}".into() } else { spaced(title) };
    let heading = match (&own, site.characteristic) {
        (None, _) => called,
        (_, None) => format!("{{}}, {called}"),
        (_, Some(characteristic)) => {
            format!("{{}}'s {}, {called}", spaced(&characteristic.text))
        }
    };
    let run = |cx: &mut Lowerer| {
        cx.reach(site.declaration.span, || format!("the reaction `{title}`"));
        let body = |cx: &mut Lowerer| {
            let value = cx.body(&what.body, Some((Type::Unit, Bounds::ANY)));
            if !cx.names.usage.has_effect && cx.is_sound() {
                problem!("This `{title}` does nothing")
                    .at(what.body.span, "this has no effect")
                    .help("change a sheet or `say` something, or delete it")
                    .report_to(cx.report);
            }
            value
        };
        match what.body.statements.first().map(|first| &first.kind) {
            Some(ast::StatementKind::Say(_)) => body(cx),
            _ => cx.under_heading(&heading, &Vec::from_iter(own.iter().chain(&label)), body),
        };
    };
    match detail {
        Detail::Guarded(_) => run(cx),
        _ => cx.while_active(site, what.guard.as_ref(), run),
    }
    let at_top = site.sheet.or(site.characteristic).is_none();
    let uses_self = guards_self || cx.names.locals.was_read(sheet);
    if what.trigger == Trigger::Tick && at_top && !uses_self && cx.is_sound() {
        cx.report.error(once_for_each(cx.program, name));
    }
    if what.any {
        check_any(cx, site, name, sheet);
    }
    Built { detail, ..Typed::UNIT.into() }
}

/// The error for an `every` at the top level that has no use for its character.
fn once_for_each(program: &Program, clock: &Name) -> Diagnostic {
    let single = program.kinds.iter().find(|kind| kind.single).map_or("world", |kind| &kind.name);
    let every = format!("every {clock} {{ … }}");
    problem!("This `every {clock}` never uses its character")
        .at(clock.span, "it would run once for each of them")
        .help(format!(
            "to run it once, write `single {single} {{ {every} }}`; if once for each is meant, write \
             `sheet character {{ {every} }}`"
        ))
}

/// The type of the field that an `on change` reaction watches.
fn watched(cx: &mut Lowerer, kind: u32, name: &Name) -> Type {
    if cx.scope.member(kind, &name.text).is_some_and(|it| it.slot.is_none()) {
        return problem!("`{name}` is derived, so it is never written")
            .at(name.span, "this would never run")
            .help("react to the fields that it is derived from")
            .report_to(cx.report)
            .ty;
    }
    cx.block(|cx| cx.read_field(Typed::sheet(ZERO, kind), name)).1.ty
}
