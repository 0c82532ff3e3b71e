//! The functions that every ruleset has.

use ast::Argument;

use super::generators::Which;
use super::*;
use crate::lang::compile::graded;
use crate::lang::syntax::is_name;

/// A call of a built-in function.
struct Call<'x> {
    name: &'x Name,
    written: &'x [Argument],
    /// In the order of the parameters.
    args: Vec<&'x Expr>,
    hint: Option<&'x Type>,
}

type Lower = fn(&mut Lowerer, Call) -> Typed;

/// How each built-in function is called, and what lowers it. A call has as many arguments as are
/// shown, or with a `…` one or more. Where all are shown as plain names, it can use those names.
/// A function with several rows has the one with the fewest arguments first.
const BUILT_INS: &[(&str, Lower)] = &[
    ("Trait(phrase, kind, field: value, …)", |cx, call| cx.new_trait(call.name, call.written)),
    ("abs(n)", abs),
    ("advance(n, clock)", |cx, call| cx.advance(call.args[0], call.args[1])),
    ("all(list)", |cx, call| cx.total(call.args[0], Arith::And, Type::Bool)),
    ("any(list)", |cx, call| cx.total(call.args[0], Arith::Or, Type::Bool)),
    ("best(x for x in list prefer key)", |cx, call| cx.best(call.args[0], call.hint)),
    ("clamp(n, low, high)", clamp),
    ("copies(sheet, n)", |cx, call| cx.copies(call.args[0], call.args[1])),
    ("count(list)", |cx, call| cx.how_many(call.args[0])),
    ("dice(2d6 + 1)", |cx, call| cx.dice_value(call.args[0])),
    ("discard(deck, card)", |cx, call| cx.discard(call.args[0], call.args[1])),
    ("dismiss(who)", |cx, call| cx.dismiss(call.args[0])),
    ("divide_up(n, divisor)", divide_up),
    ("doubled(dice)", |cx, call| cx.doubled(call.args[0])),
    ("draw(deck)", |cx, call| cx.draw(call.args[0], None)),
    ("draw(deck, n)", |cx, call| cx.draw(call.args[0], Some(call.args[1]))),
    ("drop(list, n)", |cx, call| slice(cx, call, false)),
    ("elapsed(unit, clock)", |cx, call| cx.elapsed(call.args[0], call.args[1])),
    ("enumerate(list)", |cx, call| cx.enumerate(call.args[0])),
    ("find_trait(who, name)", |cx, call| cx.find_trait(call.args[0], call.args[1], true)),
    ("first(list)", |cx, call| cx.one_of(Which::First, call.args[0], call.hint)),
    ("has_trait(who, name)", |cx, call| cx.find_trait(call.args[0], call.args[1], false)),
    ("last(list)", |cx, call| cx.one_of(Which::Last, call.args[0], call.hint)),
    ("max(a, b, …)", |cx, call| extreme(cx, call, Which::Max)),
    ("min(a, b, …)", |cx, call| extreme(cx, call, Which::Min)),
    ("phrase(text)", phrase),
    ("pick(list)", |cx, call| cx.pick(call.args[0], call.hint)),
    ("pool(3d6, …)", |cx, call| cx.pool(&call.args)),
    ("position(list, item)", position),
    ("rank(value)", |cx, call| Typed::int(enum_value(cx, call.args[0], None).0.arg)),
    ("replace(list, old, new)", replace),
    ("reshuffle(deck)", |cx, call| cx.reshuffle(call.args[0])),
    ("reversed(list)", |cx, call| rearranged(cx, call, |_| Build::Reversed)),
    ("roll(dice)", roll),
    ("shift(value, n)", shift),
    ("shuffle(list)", |cx, call| cx.shuffle(call.args[0], call.hint)),
    ("sorted(list)", sorted),
    ("sum(list)", |cx, call| cx.total(call.args[0], Arith::Add, Type::Int)),
    ("take(list, n)", |cx, call| slice(cx, call, true)),
    ("tally(6d10, …)", |cx, _| cx.misplaced_tally(cx.code.span)),
    ("unique(list)", |cx, call| rearranged(cx, call, |_| Build::Unique)),
    ("use_trait(who, trait)", |cx, call| cx.use_trait(call.args[0], call.args[1])),
];

/// Each built-in function's name, and how it is called.
pub fn built_ins() -> impl Iterator<Item = (&'static str, &'static str)> {
    let name = |usage: &'static str| usage.split('(').next().unwrap_or(usage);
    let rows = BUILT_INS.chunk_by(move |a, b| name(a.0) == name(b.0));
    rows.filter_map(<[_]>::last).map(move |&(usage, _)| (name(usage), usage))
}

/// Lowers a call, if `name` is that of a built-in function.
pub fn call(
    cx: &mut Lowerer,
    name: &Name,
    written: &[Argument],
    hint: Option<&Type>,
) -> Option<Typed> {
    let rows = BUILT_INS.iter().filter_map(|&(usage, lower)| {
        Some((usage.strip_prefix(&name.text)?.strip_prefix('(')?.strip_suffix(')')?, usage, lower))
    });
    let (shown, usage, lower) =
        rows.reduce(
            |fewer, more| if fewer.0.split(", ").count() < written.len() { more } else { fewer },
        )?;
    cx.names.mention(name.span, None, |_| usage.into());
    let params = Vec::from_iter(shown.split(", ").map(|it| Param::new(it, Type::Never, name.span)));
    let mut args = Vec::from_iter(written.iter().map(|arg| Some(&arg.value)));
    let mut named =
        written.iter().find_map(|arg| arg.name.as_ref()).filter(|_| !shown.contains(':'));
    if named.take_if(|_| params.iter().all(|it| is_name(&it.name))).is_some() {
        args = vec![None; params.len()];
        for (n, arg) in written.iter().enumerate() {
            let Some(place) = cx.names.parameter_for(name, &params, &args, n, arg) else {
                return Some(Typed::UNKNOWN);
            };
            args[place] = Some(&arg.value);
        }
    }
    let args = Vec::from_iter(args.into_iter().flatten());
    let counted =
        if shown.ends_with('…') { !args.is_empty() } else { args.len() == params.len() };
    if counted && named.is_none() {
        return Some(lower(cx, Call { name, written, args, hint }));
    }
    let error = problem!("`{name}` is called as `{usage}`");
    Some(cx.report.error(match named {
        Some(name) => error.at(name.span, "its arguments have no names"),
        None => error.at(cx.code.span, format!("this gives it {}", written.len())),
    }))
}

fn numbers<const N: usize>(cx: &mut Lowerer, call: &Call) -> [Arg; N] {
    std::array::from_fn(|n| cx.expect(call.args[n], &Type::Int))
}

fn abs(cx: &mut Lowerer, call: Call) -> Typed {
    let [number] = numbers(cx, &call);
    let negated = cx.code.arith(Arith::Subtract, ZERO, number);
    Typed::int(cx.code.arith(Arith::Max, number, negated))
}

fn clamp(cx: &mut Lowerer, call: Call) -> Typed {
    let [number, low, high] = numbers(cx, &call);
    let raised = cx.code.arith(Arith::Max, number, low);
    Typed::int(cx.code.arith(Arith::Min, raised, high))
}

fn divide_up(cx: &mut Lowerer, call: Call) -> Typed {
    let [number, divisor] = numbers(cx, &call);
    let quotient = cx.code.divide(Arith::Divide, number, divisor, call.args[1].span);
    let rest = cx.code.arith(Arith::Remainder, number, divisor);
    let inexact = cx.code.arith(Arith::Unequal, rest, ZERO);
    Typed::int(cx.code.arith(Arith::Add, quotient, inexact))
}

fn phrase(cx: &mut Lowerer, call: Call) -> Typed {
    let text = cx.expect(call.args[0], &Type::Text);
    Typed::new(cx.code.build(Build::Phrase, &[text]), Type::Text)
}

fn roll(cx: &mut Lowerer, call: Call) -> Typed {
    let dice = cx.expect(call.args[0], &Type::Dice);
    cx.roll(dice, false, Default::default(), cx.code.span)
}

/// `min` or `max`, of a list or of several values.
fn extreme(cx: &mut Lowerer, call: Call, which: Which) -> Typed {
    if let [items] = call.args[..] {
        return cx.one_of(which, items, call.hint);
    }
    let ((values, ty), greatest) = (cx.alike(&call.args, call.hint), which == Which::Max);
    cx.found.graded.extend(graded::enum_name(&ty));
    let better = |a, b| match ty.orders_by_arithmetic() {
        true => cx.code.arith(if greatest { Arith::Max } else { Arith::Min }, a, b),
        false => {
            let rising = cx.ordered(Arith::Less, a, b, &ty);
            if greatest { cx.code.select(rising, b, a) } else { cx.code.select(rising, a, b) }
        }
    };
    Typed::new(values.into_iter().reduce(better).unwrap_or(ZERO), ty)
}

/// A value of any enum, and the place of that enum's last value.
fn enum_value(cx: &mut Lowerer, expr: &Expr, hint: Option<&Type>) -> (Typed, Word) {
    let value = cx.needed(expr, hint);
    cx.found.graded.extend(graded::enum_name(&value.ty));
    match &value.ty {
        Type::Enum(def) => (value.clone(), def.values.len() as Word - 1),
        Type::Never => (Typed::new(cx.code.reg(), Type::Never), 0),
        other => (cx.report.error(cx.types.unexpected(other, "an enum value", expr.span)), 0),
    }
}

fn shift(cx: &mut Lowerer, call: Call) -> Typed {
    let (value, last) = enum_value(cx, call.args[0], call.hint);
    let places = cx.expect(call.args[1], &Type::Int);
    let places = cx.code.arith(Arith::Min, places, Arg::Word(last));
    let moved = cx.code.arith(Arith::Add, value.arg, places);
    let raised = cx.code.arith(Arith::Max, moved, ZERO);
    Typed::new(cx.code.arith(Arith::Min, raised, Arg::Word(last)), value.ty)
}

fn sorted(cx: &mut Lowerer, call: Call) -> Typed {
    match &call.args[0].kind {
        ExprKind::Comprehension(all) if let Some(key) = &all.key => {
            cx.sorted_by(all, key, call.hint)
        }
        _ => rearranged(cx, call, Build::Sorted),
    }
}

fn rearranged(cx: &mut Lowerer, call: Call, build: fn(Type) -> Build) -> Typed {
    let (list, item) = cx.list_expr(call.args[0], call.hint);
    Typed::new(cx.code.build(build(item.clone()), &[list]), list_of(item))
}

/// `take`, or `drop`.
fn slice(cx: &mut Lowerer, call: Call, takes: bool) -> Typed {
    let narrowed = takes.then(|| cx.narrowed_pool(call.args[0], call.args[1])).flatten();
    let (list, item) = cx.list_expr(narrowed.as_ref().unwrap_or(call.args[0]), call.hint);
    let count = cx.expect(call.args[1], &Type::Int);
    let (start, end) = if takes { (ZERO, count) } else { (count, cx.code.length(list)) };
    Typed::new(cx.code.build(Build::Slice, &[list, start, end]), list_of(item))
}

/// The list, the type of its items, and the index of the second argument in it or -1.
fn search(cx: &mut Lowerer, call: &Call, hint: Option<&Type>) -> (Arg, Type, Arg) {
    let (list, item) = cx.list_expr(call.args[0], hint);
    let like = if item == Type::Never { Type::Never } else { optional(item.clone()) };
    let sought = cx.expect(call.args[1], &like);
    (list, item, cx.code.build(Build::Position, &[list, sought]))
}

fn position(cx: &mut Lowerer, call: Call) -> Typed {
    let (.., index) = search(cx, &call, None);
    let absent = cx.code.arith(Arith::Less, index, ZERO);
    let place = cx.code.arith(Arith::Add, index, ONE);
    Typed::new(cx.code.select(absent, NOTHING, place), optional(Type::Int))
}

fn replace(cx: &mut Lowerer, call: Call) -> Typed {
    let (list, item, index) = search(cx, &call, call.hint);
    let new = cx.expect(call.args[2], &item);
    Typed::new(cx.code.build(Build::WithItem, &[list, index, new]), list_of(item))
}
