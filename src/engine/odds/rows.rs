//! States, stored column by column, and the merging of equal ones.
//!
//! The values in a column of states lie close together. So a row is looked up by packing each
//! value's offset into a few bits of one word, a column at a time, and that word alone identifies
//! the row. When the columns need more than a word, the key is a hash and rows are compared.

use std::ops::Range;

use crate::core::ir::{Bounds, Word};
use crate::engine::circuit::{Column, LANES};

/// An odd number with well-mixed bits (2⁶⁴ over the golden ratio).
const MIX: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Debug, Default)]
pub struct Rows {
    columns: Vec<Vec<Word>>,
    len: usize,
    /// Rows before this one are no longer looked up.
    sealed: usize,
    /// Each column's least value and number of bits, unless the keys are hashes.
    packing: Option<Vec<(Word, u32)>>,
    /// An open-addressed table of each key and its row's number, from 1. A sealed row's slot
    /// counts as free, so sealing costs nothing.
    slots: Vec<(u64, u32)>,
    keys: Vec<u64>,
}

impl Rows {
    pub fn new(width: usize) -> Rows {
        Rows { columns: vec![Vec::new(); width], ..Rows::default() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    #[inline]
    pub fn column(&self, column: usize) -> &[Word] {
        &self.columns[column]
    }

    pub fn columns(&self) -> Vec<Column<'_>> {
        self.columns.iter().map(|words| Column::Each(words)).collect()
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = Word> {
        self.columns.iter().map(move |words| words[row])
    }

    /// Adds a row. Rows are either all added, or all interned.
    #[inline]
    pub fn push(&mut self, row: impl IntoIterator<Item = Word>) {
        self.columns.iter_mut().zip(row).for_each(|(words, word)| words.push(word));
        self.len += 1;
    }

    pub fn extend(&mut self, columns: &[Column], lanes: Range<usize>) {
        self.len += lanes.len();
        for (words, column) in self.columns.iter_mut().zip(columns) {
            match *column {
                Column::Each(more) => words.extend_from_slice(&more[lanes.clone()]),
                Column::Same(word) => words.resize(self.len, word),
            }
        }
    }

    /// Adds these rows of another.
    pub fn extend_with(&mut self, other: &Rows, rows: impl Iterator<Item = usize> + Clone) {
        for (words, from) in self.columns.iter_mut().zip(&other.columns) {
            words.extend(rows.clone().map(|row| from[row]));
        }
        self.len += rows.count();
    }

    /// Keeps `intern` from finding the rows so far.
    pub fn seal(&mut self) {
        self.sealed = self.len;
    }

    /// Frees what looking rows up takes.
    pub fn close(&mut self) {
        (self.sealed, self.slots, self.keys) = (self.len, Vec::new(), Vec::new());
    }

    /// Tells `found` the number of the row that each lane holds. New rows are added in order.
    #[inline]
    pub fn intern(
        &mut self,
        columns: &[Column],
        lanes: Range<usize>,
        mut found: impl FnMut(usize, usize),
    ) {
        let mut keys = std::mem::take(&mut self.keys);
        if self.slots.is_empty()
            || !pack(self.packing.as_deref(), columns, lanes.clone(), &mut keys)
        {
            self.repack(columns, lanes.clone());
            pack(self.packing.as_deref(), columns, lanes.clone(), &mut keys);
        }
        self.make_room(lanes.len());
        let exact = self.packing.is_some();
        for (lane, &key) in lanes.zip(&keys) {
            let same = |row: usize| {
                exact
                    || self
                        .columns
                        .iter()
                        .zip(columns)
                        .all(|(own, column)| own[row] == column.at(lane))
            };
            let slot = self.probe(key, same);
            if self.slots[slot].1 as usize <= self.sealed {
                self.push(columns.iter().map(|column| column.at(lane)));
                self.slots[slot] = (key, self.len as u32);
            }
            found(lane, self.slots[slot].1 as usize - 1);
        }
        self.keys = keys;
    }

    /// The slot that holds the key and a row that is the `same`, or else a free one.
    #[inline(always)]
    fn probe(&self, key: u64, same: impl Fn(usize) -> bool) -> usize {
        let mask = self.slots.len() - 1;
        let mixed = key.wrapping_mul(MIX);
        let mut slot = ((mixed ^ mixed >> 32).wrapping_mul(MIX) >> 32) as usize & mask;
        loop {
            let (held, number) = self.slots[slot];
            if number as usize <= self.sealed || (held == key && same(number as usize - 1)) {
                return slot;
            }
            slot = (slot + 1) & mask;
        }
    }

    fn place(&mut self, key: u64, number: u32) {
        let slot = self.probe(key, |_| false);
        self.slots[slot] = (key, number);
    }

    fn make_room(&mut self, more: usize) {
        let needed = 2 * (self.len - self.sealed + more) + 1;
        if needed > self.slots.len() {
            let old = std::mem::replace(&mut self.slots, vec![(0, 0); needed.next_power_of_two()]);
            let sealed = self.sealed;
            old.into_iter()
                .filter(|slot| slot.1 as usize > sealed)
                .for_each(|(key, number)| self.place(key, number));
        }
    }

    /// Finds a packing that covers the rows so far and these lanes, with room to spare.
    #[cold]
    fn repack(&mut self, columns: &[Column], lanes: Range<usize>) {
        let old = self.packing.take();
        let field = |(n, column): (usize, &Column)| {
            let mut range = Bounds::around(lanes.clone().map(|lane| column.at(lane)));
            if let Some(&(low, bits)) = old.as_ref().map(|old| &old[n]) {
                let held = Bounds { low, high: low.saturating_add_unsigned((1 << bits) - 1) };
                if range.within(held) {
                    return (low, bits);
                }
                range = range.hull(held);
            }
            let span = range.high.abs_diff(range.low);
            (
                range.low.saturating_sub_unsigned(span / 2),
                64 - span.saturating_mul(2).leading_zeros(),
            )
        };
        let packing: Vec<_> = columns.iter().enumerate().map(field).collect();
        self.packing = (packing.iter().map(|field| field.1).sum::<u32>() < 64).then_some(packing);
        let mut keys = Vec::new();
        pack(self.packing.as_deref(), &self.columns(), self.sealed..self.len, &mut keys);
        self.slots.clear();
        self.make_room(lanes.len());
        (self.sealed as u32 + 1..).zip(keys).for_each(|(number, key)| self.place(key, number));
    }

    pub fn bytes(&self) -> usize {
        8 * self.len * self.width() + 16 * self.slots.len()
    }
}

/// Cuts a run of rows into pieces that stay in the cache.
pub fn batches(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(LANES).map(move |start| start..rows.end.min(start + LANES))
}

/// Works out the lanes' keys, and says whether the packing had room for every value.
fn pack(
    packing: Option<&[(Word, u32)]>,
    columns: &[Column],
    lanes: Range<usize>,
    keys: &mut Vec<u64>,
) -> bool {
    keys.clear();
    keys.resize(lanes.len(), 0);
    let Some(packing) = packing else {
        for column in columns {
            keys.iter_mut().zip(lanes.clone()).for_each(|(key, lane)| {
                *key = (key.rotate_left(23) ^ column.at(lane) as u64).wrapping_mul(MIX)
            });
        }
        return true;
    };
    let (mut shift, mut spill) = (0, 0);
    for (column, &(low, bits)) in columns.iter().zip(packing) {
        let mut seen = 0;
        let mut add = |key: &mut u64, word: Word| {
            let offset = word.wrapping_sub(low) as u64;
            seen |= offset;
            *key |= offset << shift;
        };
        match *column {
            Column::Each(words) => {
                keys.iter_mut().zip(&words[lanes.clone()]).for_each(|(key, &word)| add(key, word))
            }
            Column::Same(word) => keys.iter_mut().for_each(|key| add(key, word)),
        }
        spill |= seen >> bits;
        shift += bits;
    }
    spill == 0
}
