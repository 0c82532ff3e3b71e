//! Attaches `before`, `instead of` and `after` to their rules.
//!
//! A rule with steps gives its name to a new item, which runs them around it. So they surround
//! whichever override is in force, and the calls of a rule with none are as they were.

use ast::Stage;

use super::Declarer;
use crate::lang::compile::definitions::{Listener, Site, Work};
use crate::lang::compile::prelude::*;

impl<'a> Declarer<'a> {
    pub(super) fn steps(&mut self, sites: &[Site<'a>]) {
        for &site in sites {
            if let ast::DeclarationKind::Step(step) = &site.declaration.kind {
                self.step(site, step);
            }
        }
    }

    fn step(&mut self, site: Site<'a>, what: &'a ast::Step) {
        let name = &what.rule;
        let Some(stepped) = self.stepped(name) else { return self.nothing_to_step_into(name) };
        let Work::Stepped(rule, steps) = &self.item_mut(stepped).work else { return };
        let next = steps.iter().rfind(|(stage, _)| *stage == Stage::Instead).map(|it| it.1);
        let rule = *rule;
        let listener = Listener { site, kind: self.listening_kind(site, what.any), what };
        let title = format!("{} {name}", what.stage.words());
        let own = FunctionId(self.defs.items.len() as u32);
        let item = self.item(&title, name.span, Work::Step { listener, own, rule, next });
        self.list(site, name, None);
        if let Work::Stepped(_, steps) = &mut self.item_mut(stepped).work {
            steps.push((what.stage, item));
        }
    }

    /// The item that runs the steps of the rule, hook or table of this name.
    fn stepped(&mut self, name: &Name) -> Option<ItemId> {
        let rule = self.scope.callables.get(&name.text)?.item;
        let span = self.item_mut(rule).span;
        match &self.item_mut(rule).work {
            Work::Stepped(..) => Some(rule),
            work if takes_steps(work) => {
                let item = self.item(&name.text, span, Work::Stepped(rule, Vec::new()));
                self.scope.callables.get_mut(&name.text)?.item = item;
                Some(item)
            }
            _ => None,
        }
    }

    fn nothing_to_step_into(&self, name: &Name) {
        let (scope, text) = (&self.scope, &name.text);
        let work = scope.callables.get(text).map(|it| &self.defs.item(it.item).work);
        let (what, instead) = match work {
            Some(Work::Point(..)) => ("a modifier", format!("modify {name} by …")),
            Some(Work::Clock(..)) => ("a clock", format!("every {name} {{ … }}")),
            _ if scope.events.contains_key(text) => ("an event", format!("on {name} {{ … }}")),
            _ if scope.has_member(Kinds::MAX, text) => {
                ("a field or a derived value", format!("modify {name} to …"))
            }
            Some(_) => ("a record", "after rule_name { result.part = … }".into()),
            None => return self.unknown("rule", name, takes_steps),
        };
        problem!("Only a rule, a hook or a table can be stepped into")
            .at(name.span, format!("this is {what}"))
            .help(format!("write `{instead}`"))
            .report_to(self.report);
    }
}

fn takes_steps(work: &Work) -> bool {
    matches!(work, Work::Rule(..) | Work::Hook(..) | Work::Table(..))
}
