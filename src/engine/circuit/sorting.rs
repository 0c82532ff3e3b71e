//! Sorting entries by inserting them one at a time.
//!
//! After each insertion the sorted items are all that is left of those so far, so the different
//! orders of a pool merge as it is rolled. The first few places depend only on the first few places
//! before, so reading the best two of twenty dice keeps two values and no more.

use super::slice::Sort;
use super::{Circuit, Entry, Form, Order, Wire};
use crate::core::ir::{Arith, Bounds, Build, Heap, NONE, Op, Type, Word};

/// The most that a key's first part is multiplied by, to make room for the rest.
const MOST_DIGITS: Word = 1 << 24;

impl Circuit {
    /// Single entries in their order, with those that are there first.
    pub(super) fn sort(&mut self, entries: &[Entry], order: &Order, heap: &mut Heap) -> Vec<Entry> {
        if order.ty.orders_by_word() && entries.iter().map(|entry| &entry.item).eq(&order.keys) {
            return self.sort_words(entries, order.descending);
        }
        if let Some(sorted) = self.sort_by_digits(entries, order, heap) {
            return sorted;
        }
        let mut sorted: Vec<(Entry, Wire)> = Vec::new();
        for (&new, &key) in entries.iter().zip(&order.keys) {
            sorted.push((Entry { count: Wire::FALSE, item: Wire::Unset }, Wire::Unset));
            // What would move into a place if the new entry went at or before it.
            let mut moving = (new, key);
            let mut passed = Wire::FALSE;
            for place in &mut sorted {
                let (old, old_key) = *place;
                let (low, high) = if order.descending { (old_key, key) } else { (key, old_key) };
                let before = self.less(low, high, &order.ty, heap);
                let beats = self.select(old.count, before, Wire::TRUE);
                let goes_here = self.and(new.count, beats);
                let incoming = self.select_keyed(passed, moving, (new, key));
                *place = self.select_keyed(goes_here, incoming, (old, old_key));
                (moving, passed) = ((old, old_key), goes_here);
            }
        }
        let counts = self.counts(entries);
        sorted.into_iter().zip(counts).map(|((entry, _), count)| Entry { count, ..entry }).collect()
    }

    /// How many items come before those of one entry.
    pub(super) fn rank(
        &mut self,
        entries: &[Entry],
        order: &Order,
        own: usize,
        heap: &mut Heap,
    ) -> Wire {
        let mut sooner = Wire::FALSE;
        for (n, entry) in entries.iter().enumerate().filter(|(n, _)| *n != own) {
            let (first, second) = (order.keys[n.min(own)], order.keys[n.max(own)]);
            let (low, high) = if order.descending { (first, second) } else { (second, first) };
            let swapped = self.less(low, high, &order.ty, heap);
            let before = if n < own { self.not(swapped) } else { swapped };
            let more = self.select(before, entry.count, Wire::FALSE);
            sooner = self.arith(Arith::Add, sooner, more);
        }
        sooner
    }

    /// In generated code, each key is written as one number, whose digits are its parts and last its
    /// entry's place. Those numbers are sorted, and the items looked up by their last digits.
    fn sort_by_digits(
        &mut self,
        entries: &[Entry],
        order: &Order,
        heap: &mut Heap,
    ) -> Option<Vec<Entry>> {
        // The first digit may be any number. If that overflows, the trial is run again with care.
        if self.form == Form::Flat || self.careful {
            return None;
        }
        let keys = order.keys.iter().map(|&key| self.digits(key, &order.ty, heap));
        let keys = keys.collect::<Option<Vec<_>>>()?;
        let places = entries.len().next_power_of_two() as Word;
        let mut ranges = Vec::new();
        for n in 1..keys.first()?.len() {
            let range = keys.iter().map(|key| key[n].1).reduce(Bounds::hull)?;
            ranges.push((range.low, range.high.checked_sub(range.low)?.checked_add(1)?));
        }
        let room = ranges.iter().try_fold(places, |room, range| room.checked_mul(range.1))?;
        // What is known is worked out now, and nothing would tell that it had overflowed.
        let known = keys.iter().filter_map(|key| key[0].0.known());
        let mut lows = ranges.iter().map(|range| range.0).chain(known);
        if room > MOST_DIGITS || lows.any(|low| low.abs_diff(0) > MOST_DIGITS as u64) {
            return None;
        }
        let mut items = vec![entries[0].item; places as usize];
        let mut numbers = Vec::new();
        for (n, (entry, key)) in (0..).zip(entries.iter().zip(keys)) {
            let place = if order.descending { places - 1 - n } else { n };
            items[place as usize] = entry.item;
            let later = key[1..].iter().zip(&ranges).map(|(digit, range)| (digit.0, range.1));
            let mut number = self.select(entry.count, key[0].0, Wire::FALSE);
            for (digit, base) in later {
                let digit = self.select(entry.count, digit, Wire::FALSE);
                number = self.arith(Arith::Multiply, number, Wire::Known(base));
                number = self.arith(Arith::Add, number, digit);
            }
            number = self.arith(Arith::Multiply, number, Wire::Known(places));
            let item = self.arith(Arith::Add, number, Wire::Known(place));
            numbers.push(Entry { item, ..*entry });
        }
        let items = self.columns(&items, heap);
        let mut sorted = self.sort_words(&numbers, order.descending);
        for entry in &mut sorted {
            let (last, mask) = (Bounds { low: 0, high: places - 1 }, Wire::Known(places - 1));
            let place = self.shared(Op::Arith(Arith::And), &[entry.item, mask], |_| None, last);
            entry.item = self.row(&items, place, heap);
        }
        Some(sorted)
    }

    /// The parts of a key, the weightiest first, each with its range. Each must order by its word.
    fn digits(&mut self, key: Wire, ty: &Type, heap: &mut Heap) -> Option<Vec<(Wire, Bounds)>> {
        let range = match ty {
            Type::Bool => Bounds::TRUTH,
            Type::Enum(def) => Bounds { low: 0, high: def.values.len() as Word - 1 },
            Type::Int | Type::Sheet(_) => self.range(key),
            // `none` has a first digit below any other's. If that is the least word, it overflows.
            Type::Optional(ty) => {
                let mut all = self.digits(key, ty, heap)?;
                let (digit, range) = &mut all[0];
                range.low = range.low.saturating_sub(1);
                let is_none = self.arith(Arith::Equal, key, Wire::Known(NONE));
                *digit = self.select(is_none, Wire::Known(range.low), *digit);
                return Some(all);
            }
            _ => {
                let mut all = Vec::new();
                for (n, ty) in (0..).zip(ty.parts()?) {
                    let part = self.op(&Op::Item, &[key, Wire::Known(n)], heap);
                    all.extend(self.digits(part, ty, heap)?);
                }
                return (!all.is_empty()).then_some(all);
            }
        };
        Some(vec![(key, range)])
    }

    fn select_keyed(&mut self, when: Wire, a: (Entry, Wire), b: (Entry, Wire)) -> (Entry, Wire) {
        (self.select_entries(when, &[a.0], &[b.0])[0], self.select(when, a.1, b.1))
    }

    /// Single entries in the order of their words, with those that are there first.
    pub fn sort_words(&mut self, entries: &[Entry], descending: bool) -> Vec<Entry> {
        let range = self.hull(&Vec::from_iter(entries.iter().map(|entry| entry.item)));
        let (sooner, later, last) = match descending {
            true => (Arith::Max, Arith::Min, range.low),
            false => (Arith::Min, Arith::Max, range.high),
        };
        let (mut sorted, mut inputs) = (Vec::<Wire>::new(), Vec::new());
        for entry in entries {
            let new = self.select(entry.count, entry.item, Wire::Known(last));
            let mut incoming = new;
            for place in &mut sorted {
                (*place, incoming) =
                    (self.arith(sooner, *place, incoming), self.arith(later, *place, new));
            }
            sorted.push(incoming);
            inputs.push((entry.count, new));
        }
        let is_flat = self.form == Form::Flat;
        if is_flat && entries.len() > 2 {
            self.sorts.push(Sort { entries: inputs, places: sorted.clone(), descending, last });
        }
        let counts = self.counts(entries);
        // Sums are worked out for empty places too, and must not overflow there.
        let entry = |(mut item, count)| {
            if is_flat && last.unsigned_abs() > u32::MAX.into() && count != Wire::TRUE {
                let bound = self.select(count, Wire::Known(last), Wire::FALSE);
                item = self.arith(sooner, item, bound);
            }
            Entry { count, item }
        };
        sorted.into_iter().zip(counts).map(entry).collect()
    }

    /// Whether each place is filled, when the entries that are there come first.
    fn counts(&mut self, entries: &[Entry]) -> Vec<Wire> {
        let total = self.total(entries);
        (0..entries.len() as Word)
            .map(|place| self.arith(Arith::Less, Wire::Known(place), total))
            .collect()
    }

    fn less(&mut self, a: Wire, b: Wire, ty: &Type, heap: &mut Heap) -> Wire {
        let ([a, b], ty) = self.as_numbers([a, b], ty, heap);
        if ty.orders_by_word() {
            return self.arith(Arith::Less, a, b);
        }
        let Some(parts) = ty.parts() else {
            let order = self.op(&Op::Build(Build::Compare(ty.clone())), &[a, b], heap);
            return self.arith(Arith::Less, order, Wire::FALSE);
        };
        parts.into_iter().enumerate().rev().fold(Wire::FALSE, |later, (n, ty)| {
            let pair = [a, b].map(|pack| self.op(&Op::Item, &[pack, Wire::Known(n as Word)], heap));
            let ([a, b], ty) = self.as_numbers(pair, ty, heap);
            let (less, tied) = (self.less(a, b, ty, heap), self.arith(Arith::Equal, a, b));
            let decided_later = self.and(tied, later);
            self.arith(Arith::Or, less, decided_later)
        })
    }

    /// Cards as their places in the deck, and any other values as they are.
    fn as_numbers<'t>(
        &mut self,
        pair: [Wire; 2],
        ty: &'t Type,
        heap: &mut Heap,
    ) -> ([Wire; 2], &'t Type) {
        let places = (!ty.orders_by_word()).then(|| self.places(pair, ty, heap));
        places.flatten().map_or((pair, ty), |places| (places, &Type::Int))
    }
}
