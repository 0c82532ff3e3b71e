//! Numbering the different rows that are met.
//!
//! The values in a column of states lie close together. So a row is kept as a *key* of one word or a
//! few, with each value's offset in a few bits, and keys are packed a column at a time.

use std::ops::Range;

use super::rows::Rows;
use crate::core::ir::{Bounds, NONE, Word};
use crate::engine::circuit::Column;

/// An odd number with well-mixed bits (2⁶⁴ over the golden ratio).
const MIX: u64 = 0x9e37_79b9_7f4a_7c15;

/// Where a column stands in a key.
#[derive(Debug, Clone, Copy, Default)]
struct Field {
    /// How far its values are rotated first. One bit brings `none` next to 0.
    turn: u32,
    low: Word,
    bits: u32,
    word: usize,
    shift: u32,
}

impl Field {
    fn mask(self) -> u64 {
        u64::MAX.checked_shr(64 - self.bits).unwrap_or(0)
    }

    #[inline]
    fn read(self, key: &[u64]) -> Word {
        let offset = key[self.word] >> self.shift & self.mask();
        self.low.wrapping_add_unsigned(offset).rotate_right(self.turn)
    }

    /// One that also has room for these values, and then some.
    fn widened(old: Option<Field>, values: impl Iterator<Item = Word> + Clone) -> Field {
        let has_none = values.clone().any(|word| word == NONE);
        let turn = old.map_or(0, |old| old.turn).max(has_none.into());
        let mut range = Bounds::around(values.map(|word| word.rotate_left(turn)));
        if let Some(old) = old {
            let (low, high) = (old.low, old.low.saturating_add_unsigned(old.mask()));
            if old.turn == turn && range.within(Bounds { low, high }) {
                return old;
            }
            range = range.hull(match (low.checked_mul(2), high.checked_mul(2)) {
                _ if old.turn == turn => Bounds { low, high },
                (Some(low), Some(high)) => Bounds { low, high: high + 1 },
                _ => Bounds::ANY,
            });
        }
        let span = range.high.abs_diff(range.low);
        let bits = 64 - span.saturating_add(span / 2 * 2).leading_zeros();
        let field = Field { turn, bits, ..Field::default() };
        let low = range.low.saturating_sub_unsigned(span / 2);
        Field { low: low.min(Word::MAX.saturating_sub_unsigned(field.mask())), ..field }
    }
}

#[derive(Debug, Default)]
pub struct Index {
    /// Empty until a row is met.
    fields: Vec<Field>,
    /// How many words a key has.
    words: usize,
    /// Of each row from the first that is not sealed.
    keys: Vec<u64>,
    len: usize,
    /// Rows before this one are forgotten.
    sealed: usize,
    /// An open-addressed table of each key, or its hash if it is long, and its row's number, from 1. A
    /// sealed row's slot counts as free, so sealing costs nothing.
    slots: Vec<(u64, u32)>,
    /// The first word of each lane's key, then the second of each, and so on.
    packed: Vec<u64>,
}

impl Index {
    pub fn len(&self) -> usize {
        self.len
    }

    fn key(&self, row: usize) -> &[u64] {
        &self.keys[(row - self.sealed) * self.words..][..self.words]
    }

    pub fn get(&self, row: usize, column: usize) -> Word {
        self.fields[column].read(self.key(row))
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = Word> {
        self.fields.iter().map(move |field| field.read(self.key(row)))
    }

    pub fn rows(&self, rows: impl Iterator<Item = usize> + Clone) -> Rows {
        let column = |field: &Field| rows.clone().map(|row| field.read(self.key(row))).collect();
        Rows::of(self.fields.iter().map(column).collect(), rows.clone().count())
    }

    /// Forgets the rows so far, but goes on counting from them.
    pub fn seal(&mut self) {
        self.sealed = self.len;
        self.keys.clear();
    }

    /// Tells `found` the number of the row that each lane holds. New rows are numbered in order.
    #[inline]
    pub fn intern(
        &mut self,
        columns: &[Column],
        lanes: Range<usize>,
        mut found: impl FnMut(usize, usize),
    ) {
        if self.slots.is_empty() || !self.pack(columns, lanes.clone()) {
            self.repack(columns, lanes.clone());
            self.pack(columns, lanes.clone());
        }
        self.make_room(lanes.len());
        let (packed, count) = (std::mem::take(&mut self.packed), lanes.len());
        for (n, lane) in lanes.enumerate() {
            let key = || (0..self.words).map(|word| packed[word * count + n]);
            let hash = if self.words == 1 { packed[n] } else { hash(key()) };
            let same = |row| self.words == 1 || self.key(row).iter().copied().eq(key());
            let slot = self.probe(hash, same);
            if self.slots[slot].1 as usize <= self.sealed {
                self.keys.extend((0..self.words).map(|word| packed[word * count + n]));
                self.len += 1;
                self.slots[slot] = (hash, self.len as u32);
            }
            found(lane, self.slots[slot].1 as usize - 1);
        }
        self.packed = packed;
    }

    /// The slot that holds the hash and a row that is the `same`, or else a free one.
    #[inline(always)]
    fn probe(&self, hash: u64, same: impl Fn(usize) -> bool) -> usize {
        let mask = self.slots.len() - 1;
        let mixed = hash.wrapping_mul(MIX);
        let mut slot = ((mixed ^ mixed >> 32).wrapping_mul(MIX) >> 32) as usize & mask;
        loop {
            let (held, number) = self.slots[slot];
            if number as usize <= self.sealed || (held == hash && same(number as usize - 1)) {
                return slot;
            }
            slot = (slot + 1) & mask;
        }
    }

    fn make_room(&mut self, more: usize) {
        let needed = 2 * (self.len - self.sealed + more) + 1;
        if needed <= self.slots.len() {
            return;
        }
        self.slots.clear();
        self.slots.resize(needed.next_power_of_two(), (0, 0));
        for row in self.sealed..self.len {
            let hash = hash(self.key(row).iter().copied());
            let slot = self.probe(hash, |_| false);
            self.slots[slot] = (hash, row as u32 + 1);
        }
    }

    /// Works out the lanes' keys, and says whether the fields had room for every value.
    fn pack(&mut self, columns: &[Column], lanes: Range<usize>) -> bool {
        self.packed.clear();
        self.packed.resize(self.words * lanes.len(), 0);
        let mut spill = 0;
        for (column, &field @ Field { turn, low, word, shift, .. }) in
            columns.iter().zip(&self.fields)
        {
            let (keys, mut seen) = (self.packed[word * lanes.len()..][..lanes.len()].iter_mut(), 0);
            let mut add = |key: &mut u64, word: Word| {
                let offset = word.wrapping_sub(low) as u64;
                seen |= offset;
                *key |= offset << shift;
            };
            match (*column, turn) {
                (Column::Each(words), 0) => {
                    keys.zip(&words[lanes.clone()]).for_each(|(key, &word)| add(key, word))
                }
                (Column::Each(words), _) => keys
                    .zip(&words[lanes.clone()])
                    .for_each(|(key, word)| add(key, word.rotate_left(1))),
                (Column::Same(word), _) => keys.for_each(|key| add(key, word.rotate_left(turn))),
            }
            spill |= seen & !field.mask();
        }
        spill == 0
    }

    /// Finds fields that hold the rows so far and these lanes.
    #[cold]
    fn repack(&mut self, columns: &[Column], lanes: Range<usize>) {
        let (mut word, mut used) = (0, 0);
        let field = |(n, column): (usize, &Column)| {
            let field = Field::widened(
                self.fields.get(n).copied(),
                lanes.clone().map(|lane| column.at(lane)),
            );
            if used + field.bits > 64 {
                (word, used) = (word + 1, 0);
            }
            used += field.bits;
            Field { word, shift: (used - field.bits) % 64, ..field }
        };
        let fields = Vec::from_iter(columns.iter().enumerate().map(field));
        // Neighbours that stay as they are move together, as one field.
        let mut moves = Vec::<(Field, Field)>::new();
        for (&old, &new) in self.fields.iter().zip(&fields) {
            let is_same =
                |(a, b): (Field, Field)| (a.turn, a.low, a.bits) == (b.turn, b.low, b.bits);
            let [from, to] = [old, new].map(|it| Field { turn: 0, low: 0, ..it });
            match moves.last_mut() {
                _ if !is_same((old, new)) => moves.push((old, new)),
                _ if old.bits == 0 => {}
                Some((a, b)) if is_same((*a, *b)) && (a.word, b.word) == (old.word, new.word) => {
                    a.bits += old.bits;
                    b.bits += old.bits;
                }
                _ => moves.push((from, to)),
            }
        }
        let mut keys = vec![0; (self.len - self.sealed) * (word + 1)];
        for (key, row) in keys.chunks_exact_mut(word + 1).zip(self.sealed..) {
            let old = self.key(row);
            for (from, Field { turn, low, word, shift, .. }) in &moves {
                key[*word] |=
                    (from.read(old).rotate_left(*turn).wrapping_sub(*low) as u64) << shift;
            }
        }
        (self.fields, self.words, self.keys) = (fields, word + 1, keys);
        self.slots.clear();
    }

    pub fn bytes(&self) -> usize {
        8 * self.keys.len() + 16 * self.slots.len()
    }
}

/// A key of one word is its own.
#[inline]
fn hash(key: impl Iterator<Item = u64>) -> u64 {
    key.fold(0, |hash: u64, word| (hash ^ hash >> 29).wrapping_mul(MIX) ^ word)
}
