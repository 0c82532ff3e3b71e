//! Clocks, and durations counted in them.

use super::*;

/// The most ticks of its base that a clock, or a whole family's cycle, may take.
const LONGEST_CYCLE: i64 = 1 << 61;

fn too_long(cx: &mut Lowerer, span: Span) {
    Diagnostic::new(Kind::Limit, "These clocks are too long to count")
        .at(span, format!("they come round together only after more than {LONGEST_CYCLE} ticks"))
        .report_to(cx.report);
}

pub fn clock(cx: &mut Lowerer, rank: Word, multiple: Option<&(Expr, Name)>) -> Built {
    let params = vec![Param::new("count", Type::Int, cx.code.span)];
    let detail = multiple.and_then(|(count, unit)| {
        let times = cx.known(count, &Type::Int);
        let finer = cx.names.value_named("Clock", unit)?;
        let (size, base) = cx.names.clock_size(finer as usize, unit.span)?;
        match times?.saturating_mul(size) {
            ..=0 => {
                let message = "A clock must last at least one tick of another";
                cx.report.fail(message, count.span, "this is less than 1");
            }
            size @ ..=LONGEST_CYCLE => return Some(Detail::Clock { size, base }),
            _ => too_long(cx, count.span),
        }
        None
    });
    let detail = detail.unwrap_or(Detail::Clock { size: 1, base: rank });
    Built { params, detail, ..Typed::new(ZERO, cx.scope.built_in("Duration")).into() }
}

pub fn make_duration(cx: &mut Lowerer, defs: &Definitions) -> Typed {
    let (count, clock) = (cx.code.param(), cx.code.param());
    let result = cx.code.variable(ZERO);
    cx.switch(clock.into(), cx.scope.clocks.len(), |cx, n| {
        cx.code.span = defs.item(cx.scope.clocks[n].item).span;
        if let Some((size, base)) = cx.names.clock_size(n, cx.code.span) {
            let duration = cx.duration(count.into(), size, base);
            cx.code.set(result, duration);
        }
    });
    Typed::new(result, cx.scope.built_in("Duration"))
}

/// How many ticks of their base pass before clocks of these sizes all tick together.
pub fn cycle(cx: &mut Lowerer, sizes: impl IntoIterator<Item = i64>) -> Option<i64> {
    let cycle = sizes.into_iter().try_fold(1, |cycle: i64, size| {
        let common = dashu_base::Gcd::gcd(cycle as u64, size as u64) as i64;
        Some((cycle / common).saturating_mul(size)).filter(|it| *it <= LONGEST_CYCLE)
    });
    if cycle.is_none() {
        too_long(cx, cx.code.span);
    }
    cycle
}
