//! Bringing a list into sight that is sure to be short, such as the dice on whichever sheet is acting.

use super::{Circuit, Entry, Wire};
use crate::core::ir::{Arith, Build, Heap, Op, Word};

/// The most items of such a list, and how many operations deep its length is followed.
const MOST_ITEMS: usize = 10;
const DEEPEST: u32 = 4;

impl Circuit {
    /// An entry for each place that it may have.
    pub fn by_places(&mut self, list: Wire, heap: &mut Heap) -> Option<Vec<Entry>> {
        if let Some(entries) = self.entries(list, heap) {
            return entries.iter().all(|entry| self.is_single(entry)).then_some(entries);
        }
        let longest = self.longest(list, heap, DEEPEST).filter(|&most| most <= MOST_ITEMS)?;
        if let Some((Op::Build(Build::Join), &[a, b])) = self.operation(list) {
            return Some([self.by_places(a, heap)?, self.by_places(b, heap)?].concat());
        }
        let length = self.op(&Op::Length, &[list], heap);
        let entry = |place: Word| Entry {
            count: self.arith(Arith::Less, Wire::Known(place), length),
            item: self.op(&Op::Item, &[list, Wire::Known(place)], heap),
        };
        Some((0..longest as Word).map(entry).collect())
    }

    fn longest(&mut self, list: Wire, heap: &Heap, depth: u32) -> Option<usize> {
        if let Some(packs) = self.values(list, heap) {
            return packs.into_iter().map(|pack| heap.items(pack).len()).max();
        } else if let Some(entries) = self.entries(list, heap) {
            return entries.iter().all(|entry| self.is_single(entry)).then_some(entries.len());
        }
        let depth = depth.checked_sub(1)?;
        match self.operation(list)? {
            (Op::Build(Build::Join), &[a, b]) => {
                Some(self.longest(a, heap, depth)? + self.longest(b, heap, depth)?)
            }
            (Op::Select, &[_, a, b]) => {
                Some(self.longest(a, heap, depth)?.max(self.longest(b, heap, depth)?))
            }
            _ => None,
        }
    }
}
