//! The names of what can be called or emitted, and of their parameters.

use ast::Argument;

use super::Names;
use crate::lang::compile::prelude::*;

impl<'a> Names<'a> {
    /// The rule, table or record of this name, if there is one and it has been compiled.
    pub fn signature(&mut self, name: &Name) -> Option<(FunctionId, &'a Signature)> {
        let entry = self.scope.callables.get(&name.text).copied();
        if entry.is_none() {
            self.unknown_rule(name);
        }
        self.entry(entry?, name)
    }

    /// The signature of what `name` has been found to mean.
    pub fn entry(&mut self, entry: Entry, name: &Name) -> Option<(FunctionId, &'a Signature)> {
        let signature = self.need(entry.item, name.span)?;
        self.mention(name.span, entry.span, |scope| scope.signature_text(&name.text, signature));
        Some((entry.item, signature))
    }

    fn unknown_rule(&mut self, name: &Name) {
        let (scope, text) = (self.scope, &name.text);
        let error = problem!("Unknown rule `{text}`");
        let (remark, help) = if scope.events.contains_key(text) {
            ("this is an event", format!("write `emit {text}(…)`"))
        } else if self.locals.find(text).is_some() || scope.values.contains_key(text) {
            ("this is a value, and can't be called", "to multiply, write `*`".into())
        } else {
            let known =
                scope.callables.keys().map(|it| &**it).chain(scope.built_ins.iter().copied());
            let error = error.at(name.span, "no rule, table or record has this name");
            self.unknown(error, text, known);
            return;
        };
        self.report.add(error.at(name.span, remark).help(help));
    }

    pub fn event(&mut self, name: &Name) -> Option<(FunctionId, &'a Signature)> {
        let events = &self.scope.events;
        let Some(&entry) = events.get(&name.text) else {
            let mut error =
                problem!("Unknown event `{name}`").at(name.span, "no event has this name");
            if self.scope.has_member(Kinds::MAX, &name.text) {
                error = error.help(format!("to react to a field, write `on change {name}`"));
            } else if self.scope.rank(&self.scope.built_in("Clock"), &name.text).is_some() {
                error = error.help(format!("to react to a clock, write `every {name}`"));
            } else if !events.is_empty() {
                error = error.help(format!("it can be {}", listed(events.keys().sorted(), "or")));
            }
            self.unknown(error, &name.text, events.keys());
            return None;
        };
        self.entry(entry, name)
    }

    /// A field or an effect of a card.
    pub fn card_entry(&mut self, cards: &str, name: &Name) -> Option<(FunctionId, &'a Signature)> {
        let members = self.scope.cards.get(cards)?;
        let Some(&entry) = members.get(&name.text) else {
            let error = problem!("A `{cards}` has no `{name}`")
                .at(name.span, "its deck declares no such field or effect");
            self.unknown(error, &name.text, members.keys());
            return None;
        };
        self.entry(entry, name)
    }

    /// Which parameter an argument is for, if it stands at `position`.
    pub fn parameter_for<T>(
        &mut self,
        callee: &Name,
        params: &[Param],
        given: &[Option<T>],
        position: usize,
        arg: &Argument,
    ) -> Option<usize> {
        let names = || params.iter().map(|param| &*param.name);
        let takes = || match params.len() {
            0 => "it takes none".into(),
            _ => format!("it takes {}", listed(names(), "and")),
        };
        let Some(name) = &arg.name else {
            if position >= params.len() {
                problem!("Too many arguments for `{callee}`")
                    .at(arg.value.span, "this is one too many")
                    .help(takes())
                    .report_to(self.report);
            }
            return (position < params.len()).then_some(position);
        };
        let Some(place) = params.iter().position(|param| *param.name == name.text) else {
            problem!("`{callee}` has no parameter `{name}`")
                .at(name.span, "unknown parameter")
                .help(takes())
                .suggest(&name.text, names())
                .report_to(self.report);
            return None;
        };
        let Param { ty, span, .. } = &params[place];
        if *ty != Type::Never {
            self.mention(name.span, Some(*span), |scope| scope.type_name(ty));
        }
        if given[place].is_some() {
            let message = format!("`{name}` is given twice");
            self.report.fail(message, name.span, "an earlier argument is for it too");
            return None;
        }
        Some(place)
    }
}
