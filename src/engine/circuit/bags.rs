//! Lists as how many they hold of each of a few known items, whatever their order.

use super::{Circuit, Entry, Form, Wire};
use crate::core::ir::{Arith, Heap, Op, Word};

/// The most different items that are counted, and the most comparisons that doing so may take.
const MOST_KINDS: usize = 64;
const MOST_COMPARISONS: usize = 2_000;

impl Circuit {
    /// The words that the items of these entries can be, in order, if they are few.
    pub(super) fn kinds(&self, entries: &[Entry], heap: &Heap) -> Option<Vec<Word>> {
        let mut kinds = Vec::new();
        for entry in entries.iter().filter(|entry| entry.count != Wire::FALSE) {
            let range = self.range(entry.item);
            let is_narrow = range.high.abs_diff(range.low) < MOST_KINDS as u64;
            let all = || is_narrow.then(|| Vec::from_iter(range.low..=range.high));
            kinds.extend(self.values(entry.item, heap).or_else(all)?);
        }
        kinds.sort_unstable();
        kinds.dedup();
        let unknown = entries.iter().filter(|entry| entry.item.node().is_some()).count();
        (self.form == Form::Flat
            && kinds.len() <= MOST_KINDS
            && unknown * kinds.len() <= MOST_COMPARISONS)
            .then_some(kinds)
    }

    /// An entry for each kind, with the counts of those that are it put together by `combine`.
    pub(super) fn by_value(
        &mut self,
        entries: &[Entry],
        kinds: &[Word],
        combine: Arith,
        heap: &mut Heap,
    ) -> Vec<Entry> {
        let entry = |&kind: &Word| {
            let count = entries.iter().fold(Wire::FALSE, |so_far, entry| {
                let is_it =
                    self.op(&Op::Arith(Arith::Equal), &[entry.item, Wire::Known(kind)], heap);
                let own = self.select(is_it, entry.count, Wire::FALSE);
                self.arith(combine, so_far, own)
            });
            Entry { count, item: Wire::Known(kind) }
        };
        kinds.iter().map(entry).collect()
    }

    /// One entry for each different item, if there are several entries and few items that they can be.
    pub(super) fn as_set(&mut self, entries: &[Entry], heap: &mut Heap) -> Option<Vec<Entry>> {
        let kinds = self.kinds(entries, heap).filter(|_| entries.len() > 2)?;
        let there = |entry: &Entry| Entry {
            count: self.arith(Arith::Less, Wire::FALSE, entry.count),
            ..*entry
        };
        let entries = Vec::from_iter(entries.iter().map(there));
        Some(self.by_value(&entries, &kinds, Arith::Or, heap))
    }
}
