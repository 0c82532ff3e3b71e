//! Constants, options, and the fields and derived values of sheets.

use ast::FieldKind;

use super::modifiers::Adjustable;
use super::*;
use crate::lang::compile::definitions::Modifiers;

const FROM_ZERO: Bounds = Bounds { low: 0, high: i64::MAX };

pub fn constant(cx: &mut Lowerer, constant: &ast::Parameter, inherited: Annotation) -> Built {
    let declared = declared(cx, constant.ty.as_ref(), inherited);
    let Some(value) = &constant.default else { return Typed::UNKNOWN.into() };
    let value = cx.worked_out("A constant", value, declared, &constant.name.text);
    let detail =
        if let Arg::Word(word) = value.arg { Detail::Constant(word) } else { Detail::Plain };
    Built { detail, ..value.into() }
}

pub fn option(cx: &mut Lowerer, option: &ast::Parameter, inherited: Annotation) -> Built {
    let declared = declared(cx, option.ty.as_ref(), inherited);
    let (bounds, Some(value)) = (bounds_of(&declared), &option.default) else {
        return Typed::UNKNOWN.into();
    };
    let value = cx.stored("An option", value, declared, &option.name);
    if !matches!(
        content(&value.ty),
        Type::Int | Type::Bool | Type::Enum(_) | Type::Text | Type::Never
    ) {
        problem!("An option must be a number, a truth value, an enum value or text")
            .at(option.name.span, format!("this is {}", cx.scope.describe(&value.ty)))
            .help("if it needn't be set from outside, write `const`")
            .report_to(cx.report);
    }
    Built { bounds, ..value.into() }
}

/// The range of something that must be a number.
fn number(cx: &mut Lowerer, written: Option<&ast::Type>, unwritten: Bounds) -> Bounds {
    let Some(written) = written else { return unwritten };
    let (ty, bounds) = cx.annotation(written);
    if !matches!(ty, Type::Int | Type::Never) {
        problem!("This must be a range of numbers")
            .at(written.span, "write something like `0..10`")
            .help("for other values, declare a `field`")
            .report_to(cx.report);
    }
    bounds
}

/// The range of a track, a resource or a characteristic, whose ends may read its sheet.
fn own_range(cx: &mut Lowerer, kind: u32, written: Option<&ast::Type>) -> (Bounds, MovingBounds) {
    let Some(ast::Type { kind: ast::TypeKind::Range(low, high), span }) = written else {
        return (number(cx, written, FROM_ZERO), MovingBounds::default());
    };
    let [low, high] = [low, high].map(|end| {
        let Some(end) = end else { return (None, None) };
        let function = cx.function(cx.context.owner, |cx| {
            cx.self_param(kind);
            cx.frame.extent = end.span;
            Typed::int(cx.silent("A bound", |cx| cx.expect(end, &Type::Int)))
        });
        match function.result {
            Arg::Word(word) => (Some(word), None),
            Arg::Reg(_) => (None, Some(cx.keep(function))),
        }
    });
    (cx.types.between([low.0, high.0], *span), MovingBounds { low: low.1, high: high.1 })
}

/// What a number starts at when nothing says.
fn start(code: &mut Code, sheet: &Typed, bounds: Bounds, moving: MovingBounds) -> Arg {
    let lowest = if bounds.low == i64::MIN { bounds.high.min(0) } else { bounds.low };
    let low = code.bound_now(sheet, moving.low).unwrap_or(Arg::Word(lowest));
    code.clamped(sheet, low, bounds, moving)
}

pub fn field(cx: &mut Lowerer, kind: u32, name: &Name, field: &ast::Field) -> Built {
    let sheet = cx.self_param(kind);
    for (of, name) in [("Attribute", &field.on), ("Clock", &field.refresh)] {
        name.as_ref().and_then(|name| cx.names.value_named(of, name));
    }
    let written = field.ty.as_ref();
    let mut moving = MovingBounds::default();
    let declared = match field.kind {
        FieldKind::Timer => Some((optional(cx.scope.built_in("Duration")), Bounds::ANY)),
        FieldKind::Attribute => Some((Type::Int, number(cx, written, Bounds::ANY))),
        FieldKind::Skill => Some((Type::Int, number(cx, written, FROM_ZERO))),
        FieldKind::Track | FieldKind::Resource => {
            let bounds;
            (bounds, moving) = own_range(cx, kind, written);
            Some((Type::Int, bounds))
        }
        _ => declared(cx, written, None),
    };
    let (bounds, detail) = (bounds_of(&declared), Detail::Bounded(moving));
    if let Some(value) = &field.value {
        cx.frame.extent = value.span;
        return Built { bounds, detail, ..cx.stored("A default", value, declared, name).into() };
    }
    let Some((ty, _)) = declared else { return cx.types.untyped(name).into() };
    let default = match (&ty, field.kind) {
        (Type::Optional(_), _) => Some(NOTHING),
        (Type::List(_) | Type::Never, _) | (Type::Bool | Type::Text, FieldKind::State) => {
            Some(ZERO)
        }
        (_, FieldKind::Attribute | FieldKind::Field) => None,
        (Type::Int, _) => Some(start(&mut cx.code, &sheet, bounds, moving)),
        _ => {
            let message = format!("`{name}` needs a value to start with");
            Some(cx.report.fail(message, name.span, "a cast can't give it one: add `= …`").arg)
        }
    };
    let detail = if default.is_some() { detail } else { Detail::Required };
    Built { bounds, detail, ..Typed::new(default.unwrap_or(ZERO), ty).into() }
}

pub fn derived(
    cx: &mut Lowerer,
    defs: &Definitions,
    item: &Item,
    kind: u32,
    field: &ast::Field,
    all: &Modifiers,
    inherited: Annotation,
) -> Built {
    let sheet = cx.self_param(kind);
    let declared = declared(cx, field.ty.as_ref(), inherited);
    let bounds = bounds_of(&declared);
    let mut value = match field.value.as_ref().filter(|_| !item.is_signature || declared.is_none())
    {
        Some(value) => {
            cx.frame.extent = value.span;
            cx.worked_out("A derived value", value, declared, &item.name)
        }
        None => rules::unimplemented(cx, item, declared.map_or(Type::Never, |(ty, _)| ty)),
    };
    if !all.is_empty() {
        let (name, args) = (&*item.name, std::slice::from_ref(&sheet));
        let target = Adjustable { name, base: value.clone(), bounds, args, range: None };
        value.arg = modifiers::modified(cx, defs, &target, all);
    }
    let params = vec![Param::new("self", sheet.ty, item.span)];
    Built { value, params, bounds, detail: Detail::Owned { uses_self: true } }
}

/// A function of a sheet that reads a field through its modifiers.
pub fn adjusted(
    cx: &mut Lowerer,
    defs: &Definitions,
    item: &Item,
    kind: u32,
    all: &Modifiers,
) -> Typed {
    let sheet = cx.self_param(kind);
    let Some(member) = cx.scope.member(kind, &item.name) else { return Typed::UNKNOWN };
    let Some(field) = cx.names.need(member.entry.item, item.span) else { return Typed::UNKNOWN };
    let mut base = cx.underneath(|cx| cx.read_member(&sheet, member, item.span));
    if let (Some((_, Role::Traits)), Some(item)) =
        (member.slot, cx.program.kinds[kind as usize].levels)
        && let Work::Levels(_, characteristics) = &defs.item(item).work
    {
        base.arg =
            levels::with_granted(cx, &sheet, characteristics, |_, _, _, _| {}).unwrap_or(base.arg);
    }
    let (args, range) = (std::slice::from_ref(&sheet), Some(field.moving_bounds()));
    let target = Adjustable { name: &item.name, base, bounds: field.bounds, args, range };
    Typed::new(modifiers::modified(cx, defs, &target, all), target.base.ty)
}

/// The value that a characteristic starts at.
pub fn characteristic(cx: &mut Lowerer, kind: u32, it: &ast::Characteristic) -> Built {
    let sheet = cx.self_param(kind);
    let (bounds, moving) = own_range(cx, kind, Some(&it.ty));
    let otherwise = start(&mut cx.code, &sheet, bounds, moving);
    let result = cx.code.variable(otherwise);
    if let Some([first, next]) = it.starts.array_windows().find(|[first, _]| first.guard.is_none())
    {
        problem!("This `starts at` can never be reached")
            .at(next.span, "this would never apply")
            .at(first.span, "because this one always does")
            .help("the first that fits wins: put the one with no `when` last")
            .report_to(cx.report);
    }
    let arm = |start: &ast::Start| {
        let body = |cx: &mut Lowerer| {
            let declared = Some((Type::Int, bounds));
            let value = cx.worked_out("A default", &start.value, declared, &it.name.text);
            cx.code.set(result, value.arg);
        };
        cx.arm(|cx| cx.guard_holds(start.guard.as_ref(), None), body)
    };
    let arms = it.starts.iter().map(arm).collect();
    cx.code.chain(arms, Vec::new());
    Built { bounds, detail: Detail::Bounded(moving), ..Typed::int(result).into() }
}
