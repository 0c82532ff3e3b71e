//! The errors in what a setting has overridden, which count only if `inherited` still runs it.
//!
//! A setting that removes a skill overrides the rules that name it. Their old bodies are compiled
//! all the same, since an override keeps their signatures.

use super::call_graph::calls_in;
use super::definitions::{Definitions, Item, Work};
use super::prelude::*;

#[derive(Default)]
pub struct HeldBack(FxHashMap<ItemId, Vec<Diagnostic>>);

impl HeldBack {
    /// Holds back an item's errors if it is overridden, and otherwise gives them back.
    pub fn hold(
        &mut self,
        (id, item): (ItemId, &Item),
        signature: &mut Signature,
        errors: Vec<Diagnostic>,
    ) -> Vec<Diagnostic> {
        let parameters = match item.work {
            _ if errors.is_empty() || !item.replaced => return errors,
            Work::Rule(ast::Rule { parameters, .. }, _)
            | Work::Hook(ast::Hook { parameters, .. }, _)
            | Work::Table(ast::Table { keys: ast::Keys::Named(parameters), .. }, _) => {
                &parameters[..]
            }
            Work::Table(..) | Work::Derived(..) => &[],
            _ => return errors,
        };
        // An override takes over the defaults that it leaves out.
        let mut defaults = parameters.iter().filter_map(|it| it.default.as_ref());
        let places = || errors.iter().filter_map(|error| error.labels.first());
        if defaults.any(|default| places().any(|(span, _)| default.span.holds(*span))) {
            return errors;
        }
        if signature.result.has_part(&|part| *part == Type::Never) {
            signature.result = Type::Never;
        }
        signature.has_effect = true;
        self.0.insert(id, errors);
        Vec::new()
    }

    /// Reports the errors of those that can still run, and empties the rest.
    pub fn settle(mut self, defs: &Definitions, program: &mut Program, report: &Report) {
        if self.0.is_empty() {
            return;
        }
        for mut running in defs.items.iter().positions(|item| !item.replaced) {
            while let Some(old) = defs.items[running].inherited
                && calls_in(&program.functions[running]).iter().any(|it| it.0 == old.0 as usize)
            {
                report.extend(self.0.remove(&old).unwrap_or_default());
                running = old.0 as usize;
            }
        }
        for id in self.0.keys() {
            let function = &mut program.functions[id.0 as usize];
            (function.body, function.result) = (Vec::new(), ZERO);
        }
    }
}
