//! Compiles the items in an order that suits them, and finds those that depend on themselves.
//!
//! This is a depth-first search on a stack of its own, so a long chain of rules is no danger. An
//! item is tried; if it needed others that aren't compiled, those go first and it is tried again.
//! A need for an item that is itself on the stack is a cycle.

use super::definitions::{Definitions, Item, Work};
use super::lower::{Context, Findings, Lowerer};
use super::prelude::*;
use super::purity::{BannedCall, acts};
use super::replaced::HeldBack;
use super::{Index, call_graph, items};

/// How many steps of a cycle its error shows.
const SHOWN_STEPS: usize = 5;

struct Waiting {
    item: ItemId,
    /// Where the item below it on the stack needs it.
    needed_at: Span,
    needs: Vec<(ItemId, Span)>,
}

struct Scheduler<'s, 'a> {
    scope: &'s mut Scope,
    program: &'s mut Program,
    defs: &'s Definitions<'a>,
    report: &'s Report,
    index: Option<Index>,
    banned_calls: Vec<BannedCall>,
    choices: FxHashSet<Arc<str>>,
    held_back: HeldBack,
    /// Each item's place on the stack.
    places: Vec<Option<usize>>,
}

pub fn compile_items(
    scope: &mut Scope,
    program: &mut Program,
    defs: &Definitions,
    report: &Report,
    with_index: bool,
) -> Index {
    let (index, places) = (with_index.then(Index::default), vec![None; defs.items.len()]);
    let (banned_calls, choices, held_back) = Default::default();
    let mut this =
        Scheduler { scope, program, defs, report, index, banned_calls, choices, held_back, places };
    // What others lean on goes first, to save second tries. `advance` looks into the reactions.
    let mut order: Vec<_> = (0..defs.items.len() as u32).map(FunctionId).collect();
    order.sort_by_key(|item| match defs.items[item.0 as usize].work {
        Work::Const(_) | Work::Option(_) | Work::Record(_) | Work::Clock(..) => 0,
        Work::Rule(..) | Work::Hook(..) | Work::CardEffect(..) => 2,
        Work::Reaction(_) | Work::Step { .. } | Work::Stepped(..) | Work::Adjusted(..) => 3,
        Work::Advance(..) => 4,
        _ => 1,
    });
    order.into_iter().for_each(|item| this.compile(item));
    std::mem::take(&mut this.held_back).settle(defs, this.program, report);
    this.scope.acts = acts(&this.program.functions);
    let judge = |call| call_graph::judge(call, &this.scope.acts, this.program, defs);
    report.extend(this.banned_calls.iter().filter_map(judge));
    if report.count() == 0 {
        call_graph::check_cycles(this.program, defs, report);
    }
    this.unknown_choices();
    this.index.unwrap_or_default()
}

impl Scheduler<'_, '_> {
    fn is_untouched(&self, item: ItemId) -> bool {
        self.scope.signature(item).is_none() && self.places[item.0 as usize].is_none()
    }

    fn compile(&mut self, first: ItemId) {
        let (mut stack, mut next) = (Vec::new(), Some((first, Span::default())));
        loop {
            if let Some((item, needed_at)) = next.filter(|&(item, _)| self.is_untouched(item)) {
                self.places[item.0 as usize] = Some(stack.len());
                stack.push(Waiting { item, needed_at, needs: Vec::new() });
            }
            let Some(top) = stack.last_mut() else { return };
            next = top.needs.pop();
            if next.is_some() {
                continue;
            }
            let (id, item) = (top.item, &self.defs.items[top.item.0 as usize]);
            let context = Context {
                owner: &item.name,
                inherited: item.inherited,
                replaced: item.replaced,
                with_index: self.index.is_some(),
                ..Context::default()
            };
            let world = (&*self.scope, &*self.program, self.report);
            let ((function, mut signature), Lowerer { found, names, earlier_errors, .. }) =
                Lowerer::run(world, context, item.span, |it| items::lower(it, self.defs, item));
            if names.needs.iter().any(|&(need, _)| self.is_untouched(need)) {
                self.report.truncate(earlier_errors);
                top.needs = names.needs.into_iter().rev().collect();
                continue;
            }
            if self.defs.amended {
                let errors = self.report.split_off(earlier_errors);
                self.report.extend(self.held_back.hold((id, item), &mut signature, errors));
            }
            if let Some(&(need, span)) = names.needs.first() {
                let start = self.places[need.0 as usize].unwrap_or(0);
                self.report.add(self.cycle(&stack[start..], span));
            }
            if let (Some(all), Some(more)) = (&mut self.index, names.index) {
                all.uses.extend(more.uses);
                all.locals.extend(more.locals);
            }
            self.accept(id, function, signature, found);
            self.places[id.0 as usize] = None;
            stack.pop();
        }
    }

    fn accept(&mut self, id: ItemId, function: Function, signature: Signature, found: Findings) {
        let (item, program) = (&self.defs.items[id.0 as usize], &mut *self.program);
        program.functions[id.0 as usize] = function;
        program.functions.extend(found.functions);
        program.graded.extend(found.graded);
        program.coverage_points.extend(found.coverage_points);
        if let Some((kind, slot)) = item.slot {
            let kind = &mut program.kinds[kind as usize];
            let field = &mut kind.fields[slot as usize];
            (field.ty, field.bounds) = (signature.result.clone(), signature.bounds);
            field.moving = signature.moving_bounds();
            if field.role != Role::Identity {
                field.default = (signature.detail != Detail::Required).then_some(id);
                kind.default_order.push(slot);
            }
        }
        if let Work::Training(_) = item.work {
            program.training_defaults.extend(signature.params.iter().filter_map(|param| {
                match param.default? {
                    Fallback::Call(function, _) => Some((param.name.clone(), function)),
                    Fallback::Word(_) => None,
                }
            }));
        }
        self.scope.signatures[id.0 as usize] = Some(signature);
        self.banned_calls.extend(found.banned_calls);
        self.choices.extend(found.choices);
        self.report.suspicions.borrow_mut().extend(found.suspicions);
    }

    /// The error for items that each need the next. The last needs the first, at `closing`.
    fn cycle(&self, ring: &[Waiting], closing: Span) -> Diagnostic {
        let item = |n: usize| &self.defs.items[ring[n % ring.len()].item.0 as usize];
        let name = &item(0).name;
        let (message, help) = match item(0).work {
            Work::Rule(..) | Work::Hook(..) | Work::CardEffect(..) | Work::Stepped(..) => (
                format!("The rule `{name}` calls itself"),
                "rules can't recurse: repeat with `while` or `for`",
            ),
            Work::Record(_) => (
                format!("The record `{name}` contains itself"),
                "hold a list of records outside it, or a sheet",
            ),
            Work::Clock(..) => (
                format!("The clock `{name}` is a multiple of itself"),
                "declare the finest clock with no `=`",
            ),
            _ => (
                format!("`{name}` depends on itself"),
                "one of these must be worked out without the others",
            ),
        };
        let mut error = Diagnostic::check(message).help(help);
        for Item { name, work, .. } in (0..ring.len()).map(item) {
            let meaning = self.scope.values.get(&**name).and_then(|all| all.first());
            if let (Work::Derived(..), Some((Global::Word(_, Type::Enum(def)), _))) =
                (work, meaning)
            {
                error =
                    error.help(format!("if the enum value is meant, write `{}.{name}`", def.name));
            }
        }
        for n in (0..ring.len()).filter(|n| n + 1 < SHOWN_STEPS || n + 1 == ring.len()) {
            let span = ring.get(n + 1).map_or(closing, |next| next.needed_at);
            if span != Span::default() {
                error =
                    error.at(span, format!("`{}` needs `{}` here", item(n).name, item(n + 1).name));
            }
        }
        error
    }

    fn unknown_choices(&mut self) {
        for ast::Preference { owner, choice, .. } in &self.defs.preferences {
            let name = format!("{owner}.{choice}");
            if !self.choices.contains(&*name) && !self.scope.broken.contains(&owner.text) {
                let error = problem!("Unknown choice `{name}`")
                    .at(owner.span.to(choice.span), "no `choose` has this name")
                    .help("name the rule, then a dot, then the word after `choose`");
                self.report.unknown(self.scope, error, &name, &self.choices);
            }
        }
    }
}
