//! Lists as which of a few known items they hold, whatever their order and however many of each.

use super::{Circuit, Entry, Form, Wire};
use crate::core::ir::{Arith, Heap, Op, Word};

/// The most different items in a set, and the most comparisons that making it may take.
pub(super) const MOST_KINDS: usize = 64;
const MOST_COMPARISONS: usize = 2_000;

impl Circuit {
    /// One entry for each different item, if there are several entries and few items that they can be.
    pub(super) fn as_set(&mut self, entries: &[Entry], heap: &mut Heap) -> Option<Vec<Entry>> {
        (self.form == Form::Flat && entries.len() > 2).then_some(())?;
        let all = entries.iter().map(|entry| self.possible(entry.item, heap));
        let mut kinds = all.collect::<Option<Vec<_>>>()?.concat();
        kinds.sort_unstable();
        kinds.dedup();
        (kinds.len() <= MOST_KINDS && entries.len() * kinds.len() <= MOST_COMPARISONS)
            .then_some(())?;
        let entry = |kind: Word| {
            let item = Wire::Known(kind);
            Entry { count: self.is_among(entries, item, heap), item }
        };
        Some(kinds.into_iter().map(entry).collect())
    }

    /// Whether some entry that is there is this item.
    pub(super) fn is_among(&mut self, entries: &[Entry], item: Wire, heap: &mut Heap) -> Wire {
        entries.iter().fold(Wire::FALSE, |found, entry| {
            let same = self.op(&Op::Arith(Arith::Equal), &[entry.item, item], heap);
            let there = self.arith(Arith::Less, Wire::FALSE, entry.count);
            let here = self.and(there, same);
            self.arith(Arith::Or, found, here)
        })
    }
}
