//! The mistakes in steps and modifiers that show only once every function is known.
//!
//! Neither needs to be compiled before what it changes, so the schedule sees no cycle through them.

use super::definitions::{Definitions, Work};
use super::prelude::*;
use super::purity::{BannedCall, own_acts};
use crate::core::ir::walk;

/// For each function, those that it calls, and where.
struct Calls(Vec<Vec<(usize, Span)>>);

fn call(step: &Step) -> Option<(usize, Span)> {
    let Step::Call { function, span, .. } = step else { return None };
    Some((function.0 as usize, *span))
}

/// The functions that one calls, and where.
pub fn calls_in(function: &Function) -> Vec<(usize, Span)> {
    let mut calls = Vec::new();
    walk(&function.body, &mut |step| calls.extend(call(step)));
    calls
}

impl Calls {
    /// The calls that `of` picks out, less those from which no cycle can be reached.
    fn circular(program: &Program, of: impl Fn(&Function) -> Vec<(usize, Span)>) -> Self {
        let mut calls = Vec::from_iter(program.functions.iter().map(of));
        let (mut callers, mut open) =
            (vec![Vec::new(); calls.len()], Vec::from_iter(calls.iter().map(Vec::len)));
        for (caller, own) in calls.iter().enumerate() {
            own.iter().for_each(|&(callee, _)| callers[callee].push(caller));
        }
        let mut ended = Vec::from_iter((0..calls.len()).filter(|&it| open[it] == 0));
        while let Some(callee) = ended.pop() {
            for &caller in &callers[callee] {
                open[caller] -= 1;
                ended.extend((open[caller] == 0).then_some(caller));
            }
        }
        calls.iter_mut().for_each(|own| own.retain(|&(callee, _)| open[callee] > 0));
        Calls(calls)
    }

    /// The first call in a function that leads back to it.
    fn return_to(&self, start: usize) -> Option<(usize, Span)> {
        let mut seen = FxHashSet::default();
        self.0[start].iter().copied().find(|&(first, _)| {
            let mut waiting = vec![first];
            while let Some(function) = waiting.pop() {
                if function == start {
                    return true;
                }
                if seen.insert(function) {
                    waiting.extend(self.0[function].iter().map(|it| it.0));
                }
            }
            false
        })
    }
}

/// Reports each field whose modifiers may read it, and each step that is sure to set itself off.
pub fn check_cycles(program: &Program, defs: &Definitions, report: &Report) {
    let (mut possible, mut certain) = (None, None);
    let top_level = |function: &Function| function.body.iter().filter_map(call).collect();
    for (n, item) in defs.items.iter().enumerate() {
        let (name, through) = (&item.name, |callee: usize| &program.functions[callee].name);
        match &item.work {
            Work::Adjusted(_, modifiers) if !modifiers.is_empty() => {
                let calls = possible.get_or_insert_with(|| Calls::circular(program, calls_in));
                let Some((callee, span)) = calls.return_to(n) else { continue };
                let remark = match callee == n {
                    true => "this needs the modified value, or stands in a level that does".into(),
                    false => format!("`{}` needs the modified `{name}`", through(callee)),
                };
                problem!("A modifier of `{name}` reads `{name}`")
                    .at(span, remark)
                    .help("work it out from other fields; to limit it, write `to at least` or `to at most`")
                    .report_to(report);
            }
            Work::Step { .. } => {
                let calls = certain.get_or_insert_with(|| Calls::circular(program, top_level));
                let Some((callee, span)) = calls.return_to(n) else { continue };
                problem!("This step sets itself off again")
                    .at(span, format!("`{}` always comes back to `{name}`", through(callee)))
                    .help("give the step a `when` that will fail the next time, or use `instead of` and `inherited`")
                    .report_to(report);
            }
            _ => continue,
        };
    }
}

/// The error for a call that breaks its ban. It points first at a step, if the rules that are
/// called would keep the ban without their steps.
pub fn judge(
    call: &BannedCall,
    acts: &[Acts],
    program: &Program,
    defs: &Definitions,
) -> Option<Diagnostic> {
    let mut error = call.judge(acts, program)?;
    let (mut waiting, mut seen, mut steps) =
        (vec![call.function.0 as usize], FxHashSet::default(), Vec::new());
    while let Some(next) = waiting.pop() {
        match defs.items.get(next).map(|item| &item.work) {
            _ if !seen.insert(next) => {}
            Some(Work::Stepped(rule, own)) => {
                waiting.push(rule.0 as usize);
                steps.extend(own.iter().map(|(_, step)| step.0 as usize));
            }
            _ if call.ban.forbids(own_acts(&program.functions[next])) => return Some(error),
            _ => waiting.extend(calls_in(&program.functions[next]).into_iter().map(|it| it.0)),
        }
    }
    if let Some(step) = steps.into_iter().find(|&step| call.ban.forbids(acts[step])) {
        error.labels.insert(0, (defs.items[step].span, "this step makes its rule do so".into()));
        error.help =
            Some("leave that out of this step, or step into a rule that only play calls".into());
    }
    Some(error)
}
