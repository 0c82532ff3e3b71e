//! Attaches modifiers to points, derived values and fields.

use super::Declarer;
use crate::lang::compile::definitions::{Listener, Site, Work};
use crate::lang::compile::prelude::*;

impl<'a> Declarer<'a> {
    pub(super) fn modify(&mut self, site: Site<'a>, what: &'a ast::Modify) {
        let (name, kind) = (&what.point, self.listening_kind(site, what.any));
        self.list(site, name, None);
        let holder = self.scope.holder(self.owner(site), what.any, &name.text);
        let callable = self.scope.callables.get(&name.text).map(|entry| entry.item);
        let point = callable.filter(|&it| matches!(self.item_mut(it).work, Work::Point(..)));
        let Some(item) = point.or_else(|| self.reader(holder, name)) else {
            return self.nothing_to_modify(holder, name);
        };
        if let Work::Point(_, all) | Work::Derived(_, _, all) | Work::Adjusted(_, all) =
            &mut self.item_mut(item).work
        {
            all.push(Listener { site, kind, what });
        }
    }

    /// The item that works out a derived value or a field as it is read. A field has none until
    /// it is asked for here, so one with no modifiers is read straight from its slot.
    fn reader(&mut self, kind: u32, name: &Name) -> Option<ItemId> {
        let member = *self.scope.member(kind, &name.text)?;
        match (member.slot, member.adjusted) {
            (None, _) if self.scope.has_deck(kind, &name.text) => None,
            (None, _) => Some(member.entry.item),
            (Some((_, Role::Identity)), _) => None,
            (_, Some(item)) => Some(item),
            (Some((slot, _)), None) => {
                let item = self.item(&name.text, name.span, Work::Adjusted(kind, Vec::new()));
                self.scope.kinds[kind as usize].members.get_mut(&name.text)?.adjusted = Some(item);
                self.field_mut(kind, slot).adjusted = Some(item);
                Some(item)
            }
        }
    }

    /// Granted traits are set right when a rating is written, but a modifier can move it into a
    /// level with no write. Where that can happen, they are also set right as they are read.
    pub(super) fn follow_adjusted_levels(&mut self) {
        let mut moving = Vec::new();
        for item in &self.defs.items {
            let Work::Levels(kind, all) = &item.work else { continue };
            let granting = all.iter().filter(|it| it.levels.iter().any(|it| !it.traits.is_empty()));
            let adjusted = granting.filter(|it| self.scope.is_adjusted(1 << kind, &it.name.text));
            moving.extend(adjusted.map(|it| (*kind, it.name.span)));
        }
        for (kind, span) in moving {
            self.reader(kind, &Name::new("traits", span));
        }
    }

    fn nothing_to_modify(&self, holder: u32, name: &Name) {
        let error = problem!("`{name}` can't be modified");
        let error = if self.scope.has_deck(holder, &name.text) {
            error.at(name.span, "this is a deck").help("a `field` that holds a deck can be")
        } else if self.scope.member(holder, &name.text).is_some() {
            error.at(name.span, "a sheet keeps its name")
        } else if let Some((other, _)) = self.scope.holders(Kinds::MAX, &name.text).first() {
            let [own, other] =
                [holder, *other].map(|it| self.scope.describe(&Type::Sheet(1 << it)));
            problem!("There is no `{name}` on {own}")
                .at(name.span, format!("{other} has one"))
                .help(format!("to modify everyone's, write `modify any {name}`"))
        } else if self.scope.callables.contains_key(&name.text) {
            let points = Vec::from_iter(self.items_named(|work| matches!(work, Work::Point(..))));
            let mut help = format!(
                "to change what a rule or a table gives, write `after {name} {{ result = … }}`"
            );
            if !points.is_empty() {
                help += &format!("; or modify {}", listed(points, "or"));
            }
            error.at(name.span, "this is not a `modifier`, a field or a derived value").help(help)
        } else {
            use Work::{Characteristic, Derived, Field, Point};
            let wanted =
                |it: &Work| matches!(it, Point(..) | Derived(..) | Field(..) | Characteristic(..));
            return self.unknown("modifier", name, wanted);
        };
        self.report.add(error);
    }
}
