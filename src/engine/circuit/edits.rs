//! Lists that are changed again and again, kept in sight entry by entry in a flat circuit.

use super::simplify::SHORT_LIST;
use super::{Circuit, Entry, Form, Wire};
use crate::core::ir::{Arith, Bounds, Build, Heap, Op};

impl Circuit {
    /// What one place holds after a write that may be `here`, and that turns whatever `was` at its
    /// target into `new`. It is worked out from this place's `old` value, and from no other's.
    pub fn written(
        &mut self,
        here: Wire,
        old: Wire,
        (was, new): (Wire, Wire),
        heap: &mut Heap,
    ) -> Wire {
        let own = match was {
            Wire::Node(_) if was != old && here != Wire::FALSE => {
                self.substitute(new, was, old, heap)
            }
            _ => new,
        };
        self.select(here, own, old)
    }

    /// A short list with one item replaced.
    pub(super) fn with_item(
        &mut self,
        list: Wire,
        index: Wire,
        item: Wire,
        heap: &mut Heap,
    ) -> Option<Wire> {
        // A known place may be a record's field, and `build` sees to those.
        let is_list =
            index.node().is_some() || self.selection(list).is_some() && self.is_list(list);
        let entries = (self.form == Form::Flat && is_list).then(|| self.entries(list, heap))??;
        let is_fixed = entries.iter().all(|entry| entry.count == Wire::TRUE);
        (is_fixed && entries.len() <= SHORT_LIST).then_some(())?;
        let was = self.op(&Op::Item, &[list, index], heap);
        let replace = |(n, Entry { item: old, .. })| {
            let here = self.arith(Arith::Equal, index, Wire::Known(n));
            Entry::one(self.written(here, old, (was, item), heap))
        };
        let entries = Vec::from_iter((0..).zip(entries).map(replace));
        Some(self.list(&entries, heap))
    }

    /// A choice between two lists that differ only in how many they hold of each known item, as one
    /// list. Otherwise each change would nest the list one selection deeper.
    pub(super) fn select_counts(&mut self, when: Wire, a: Wire, b: Wire) -> Option<Wire> {
        let runs = |list: Wire| match self.operation(list)? {
            (Op::Build(Build::Runs), runs) if self.form == Form::Flat => {
                (!self.layouts.contains_key(&list.node()?)).then_some(runs)
            }
            _ => None,
        };
        let (a, b) = runs(a).zip(runs(b)).filter(|(a, b)| a.len() == b.len())?;
        let is_alike = |(a, b): (&[Wire], &[Wire])| a[1] == b[1] && a[1].node().is_none();
        a.chunks(2).zip(b.chunks(2)).all(is_alike).then_some(())?;
        let pairs = Vec::from_iter(a.iter().copied().zip(b.iter().copied()));
        let args = Vec::from_iter(pairs.into_iter().map(|(a, b)| self.select(when, a, b)));
        let list = self.shared(Op::Build(Build::Runs), &args, |_| None, Bounds::NATURAL);
        Some(self.describe(list, None, true))
    }
}
