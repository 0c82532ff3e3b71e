//! Lists whose items are in sight, so that no list need be built to read them.
//!
//! Such a list is a row of *entries*, each an item and how many copies of it there are: one, one or
//! none after a filter, or any number in a pool that was dealt face by face. A list that was sorted
//! also remembers its entries as they were before, for the readers to whom order is nothing. What
//! no reader needs is sliced away, and so a sorted pool that is only counted is never sorted.

use super::{Circuit, Form, Wire};
use crate::core::ir::{Arith, Bounds, Build, EMPTY, Heap, Op, Type, Word};

/// The most entries that are compared with one another, or with one value, in a flat circuit.
pub(super) const MOST_COMPARED: usize = 64;
/// The same in a branching one, where each comparison is code to generate.
const MOST_COMPARED_IN_CODE: usize = 24;
/// The longest known list that becomes entries when something is taken out of it.
pub(super) const MOST_THINNED: usize = 16;
/// The most entries that may not be there, in a list that is written to a sheet and stays in sight.
const MOST_DOUBTFUL: usize = 2;
/// The same where it has not grown.
const MOST_KEPT: usize = 8;
/// The most selections between lists that are looked through.
const MOST_SELECTIONS: u32 = 64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Entry {
    pub count: Wire,
    pub item: Wire,
}

impl Entry {
    pub fn one(item: Wire) -> Entry {
        Entry { count: Wire::TRUE, item }
    }
}

/// A stretch of a list.
#[derive(Debug, Clone)]
pub struct Segment {
    pub entries: Vec<Entry>,
    /// How they stand in the list, if not as they come.
    pub order: Option<Order>,
}

#[derive(Debug, Clone)]
pub struct Order {
    /// One for each entry. Entries with equal keys stay as they come.
    pub keys: Vec<Wire>,
    pub ty: Type,
    pub descending: bool,
    /// Whether they stand at random, as a hand's cards do. The rest then says nothing.
    pub is_shuffled: bool,
}

impl Order {
    pub fn by(keys: Vec<Wire>, ty: Type, descending: bool) -> Order {
        Order { keys, ty, descending, is_shuffled: false }
    }

    pub fn shuffled(entries: usize) -> Order {
        Order { is_shuffled: true, ..Order::by(vec![Wire::Unset; entries], Type::Int, false) }
    }
}

impl Segment {
    fn is_shuffled(&self) -> bool {
        self.order.as_ref().is_some_and(|order| order.is_shuffled)
    }
}

#[derive(Debug)]
pub(super) struct Layout {
    segments: Vec<Segment>,
    /// Whether each entry that is there stands at its own index.
    dense: bool,
}

impl Circuit {
    /// A list's entries, in order.
    pub fn entries(&mut self, list: Wire, heap: &Heap) -> Option<Vec<Entry>> {
        self.entries_within(list, heap, &mut MOST_SELECTIONS.clone())
    }

    fn entries_within(&mut self, list: Wire, heap: &Heap, left: &mut u32) -> Option<Vec<Entry>> {
        if let Some(pack) = list.known() {
            return Some(
                heap.items(pack).iter().map(|&item| Entry::one(Wire::Known(item))).collect(),
            );
        }
        match self.operation(list)? {
            (Op::Build(Build::List), items) => {
                Some(items.iter().copied().map(Entry::one).collect())
            }
            (Op::Build(Build::Runs), runs) => {
                Some(runs.chunks(2).map(|run| Entry { count: run[0], item: run[1] }).collect())
            }
            (Op::Select, &[when, then, otherwise]) => {
                *left = left.checked_sub(1)?;
                let then = self.entries_within(then, heap, left)?;
                let otherwise = self.entries_within(otherwise, heap, left)?;
                Some(self.select_entries(when, &then, &otherwise))
            }
            _ => None,
        }
    }

    /// What a register holds after a branch. In generated code, two lists of unknown items become
    /// one, so that their readers needn't take that branch again.
    pub fn joined(&mut self, when: Wire, a: Wire, b: Wire, heap: &mut Heap) -> Wire {
        let is_unknown = |list: Wire| match self.operation(list) {
            Some((Op::Build(Build::List), items)) => items.iter().all(|it| it.node().is_some()),
            Some((Op::Build(Build::Runs), runs)) => runs.chunks(2).all(|it| it[1].node().is_some()),
            _ => false,
        };
        if self.form == Form::Branching
            && [a, b].into_iter().all(|list| is_unknown(list) && !self.is_laid_out(list, 0))
            && let Some((a, b)) = self.entries(a, heap).zip(self.entries(b, heap))
        {
            let entries = self.select_entries(when, &a, &b);
            return self.list(&entries, heap);
        }
        self.op(&Op::Select, &[when, a, b], heap)
    }

    pub(super) fn select_entries(&mut self, when: Wire, a: &[Entry], b: &[Entry]) -> Vec<Entry> {
        let absent = Entry { count: Wire::FALSE, item: Wire::Unset };
        let entry = |n: usize| {
            let [a, b] = [a, b].map(|entries| *entries.get(n).unwrap_or(&absent));
            Entry {
                count: self.select(when, a.count, b.count),
                item: self.select(when, a.item, b.item),
            }
        };
        (0..a.len().max(b.len())).map(entry).collect()
    }

    /// A list as stretches, each with its entries as they were before any sorting.
    pub(super) fn layout(&mut self, list: Wire, heap: &Heap) -> Option<Vec<Segment>> {
        match list.node().and_then(|id| self.layouts.get(&id)) {
            Some(layout) => Some(layout.segments.clone()),
            None => Some(vec![Segment { entries: self.entries(list, heap)?, order: None }]),
        }
    }

    /// The same for a reader of its items, to whom a hand may be dealt.
    pub fn segments(&mut self, list: Wire, heap: &Heap) -> Option<Vec<Segment>> {
        let segments = self.layout(list, heap)?;
        let deal = |segment: Segment| match segment.order {
            None => self.dealt(&segment.entries, heap).unwrap_or(segment),
            Some(_) => segment,
        };
        Some(segments.into_iter().map(deal).collect())
    }

    fn in_any_order(&mut self, list: Wire, heap: &Heap) -> Option<Vec<Entry>> {
        self.segments(list, heap).map(all_entries)
    }

    /// Whether this is surely a list, and one that was built in sight on some path.
    pub fn is_list(&self, mut wire: Wire) -> bool {
        let built =
            |wire| matches!(self.operation(wire), Some((Op::Build(Build::List | Build::Runs), _)));
        while let Some((_, then, otherwise)) = self.selection(wire) {
            if built(then) || built(otherwise) {
                return true;
            }
            wire = then.node().map_or(otherwise, |_| then);
        }
        built(wire)
    }

    /// The same value, but out of sight if it is a list of many entries that may not be there. A
    /// list on a sheet can gain such an entry at every turn, and each costs every later reader.
    /// A short one that has no more entries than the `old` one, as a hand that is played from, stays.
    pub fn packed_if_long(&mut self, wire: Wire, old: Option<Wire>, heap: &mut Heap) -> Wire {
        let entries =
            self.is_list(wire).then(|| self.entries(wire, heap)).flatten().unwrap_or_default();
        let old = old.filter(|_| (1..=MOST_KEPT).contains(&entries.len()));
        let shrinks = old
            .and_then(|old| self.entries(old, heap))
            .is_some_and(|old| entries.len() <= old.len());
        let doubtful =
            |entry: &&Entry| entry.count != Wire::TRUE || self.selection(entry.item).is_some();
        let is_fixed = self.form == Form::Flat
            && (shrinks || matches!(self.operation(wire), Some((Op::Build(Build::List), _))));
        match entries.iter().filter(doubtful).count() {
            _ if is_fixed => wire,
            ..=MOST_DOUBTFUL => wire,
            _ => self.build(&Build::Join, &[wire, Wire::Known(EMPTY)], heap),
        }
    }

    pub fn list(&mut self, entries: &[Entry], heap: &mut Heap) -> Wire {
        self.note_direction(entries);
        let entries = entries.iter().filter(|entry| entry.count != Wire::FALSE);
        let (build, args): (_, Vec<_>) = match entries
            .clone()
            .all(|entry| entry.count == Wire::TRUE)
        {
            true => (Build::List, entries.map(|entry| entry.item).collect()),
            false => (Build::Runs, entries.flat_map(|entry| [entry.count, entry.item]).collect()),
        };
        self.op(&Op::Build(build), &args, heap)
    }

    /// The list of a segment's entries in their order, unless they are too many to sort in sight.
    pub fn arranged(&mut self, segment: Segment, heap: &mut Heap) -> Option<Wire> {
        let Some(order) = &segment.order else { return Some(self.list(&segment.entries, heap)) };
        if order.is_shuffled {
            let entries = self.by_kind(segment.entries);
            let (unknown, order) =
                (self.in_unknown_order(&entries), Some(Order::shuffled(entries.len())));
            let segments = vec![Segment { entries, order }];
            return Some(self.laid_out(&unknown, Layout { segments, dense: false }, heap));
        } else if let Some(entries) = sort_known(&segment.entries, order, heap) {
            return Some(self.list(&entries, heap));
        } else if !self.can_compare(&segment.entries) {
            return None;
        }
        let entries = self.sort(&segment.entries, order, heap);
        Some(self.laid_out(&entries, Layout { segments: vec![segment], dense: true }, heap))
    }

    /// Whether entries are single items, and few enough to be compared with one another.
    pub fn can_compare(&self, entries: &[Entry]) -> bool {
        let most = if self.form == Form::Flat { MOST_COMPARED } else { MOST_COMPARED_IN_CODE };
        entries.len() <= most && entries.iter().all(|entry| self.is_single(entry))
    }

    pub fn is_single(&self, entry: &Entry) -> bool {
        self.range(entry.count).within(Bounds::TRUTH)
    }

    fn laid_out(&mut self, entries: &[Entry], layout: Layout, heap: &mut Heap) -> Wire {
        let size = self.size();
        let list = self.list(entries, heap);
        // An older node may be in use where the layout's wires are not worked out.
        if let Some(id) = list.node().filter(|&id| self.form == Form::Flat || id as usize >= size) {
            self.layouts.entry(id).or_insert(layout);
        }
        list
    }

    /// Whether a list has a layout of its own, on some side of up to so many selections.
    fn is_laid_out(&self, list: Wire, selections: u32) -> bool {
        match self.selection(list).filter(|_| selections > 0) {
            Some((_, a, b)) => [a, b].iter().any(|&it| self.is_laid_out(it, selections - 1)),
            None => list.node().is_some_and(|id| self.layouts.contains_key(&id)),
        }
    }

    fn is_dense(&self, list: Wire) -> bool {
        list.node().and_then(|id| self.layouts.get(&id)).is_some_and(|layout| layout.dense)
    }

    pub(super) fn total(&mut self, entries: &[Entry]) -> Wire {
        entries.iter().fold(Wire::FALSE, |sum, entry| self.arith(Arith::Add, sum, entry.count))
    }

    /// The length of a list whose entries are in sight.
    pub(super) fn entry_count(&mut self, list: Wire, heap: &Heap) -> Option<Wire> {
        if self.selection(list).is_some() {
            return None;
        }
        let entries = all_entries(self.layout(list, heap)?);
        Some(self.total(&entries))
    }

    /// An item of a list of which some entries may not be there.
    pub(super) fn entry_at(&mut self, list: Wire, index: Wire, heap: &mut Heap) -> Option<Wire> {
        let (Op::Build(Build::Runs), _) = self.operation(list)? else { return None };
        let entries = self.entries(list, heap)?;
        if self.is_dense(list) {
            let items = Vec::from_iter(entries.iter().map(|entry| Entry::one(entry.item)));
            let all = self.list(&items, heap);
            return Some(self.op(&Op::Item, &[all, index], heap));
        }
        let (mut found, mut before) = (Wire::Unset, Wire::FALSE);
        for entry in entries {
            let reached = self.arith(Arith::AtMost, before, index);
            found = self.select(reached, entry.item, found);
            before = self.arith(Arith::Add, before, entry.count);
        }
        Some(found)
    }

    /// What an operation on lists comes to, where their entries are in sight.
    pub(super) fn list_op(
        &mut self,
        build: &Build,
        args: &[Wire],
        heap: &mut Heap,
    ) -> Option<Wire> {
        if let Some(wire) = self.on_each_side(build, args, heap) {
            return Some(wire);
        }
        match (build, args) {
            (Build::Unchain, &[chain]) => self.unchain(chain, heap),
            (Build::Join, &[a, b]) => self.join(a, b, heap),
            (Build::Sorted(ty), &[list]) => self.sorted(list, ty, heap),
            (Build::Reversed, &[list]) => self.reversed(list, heap),
            (Build::Slice, &[list, start, end]) => self.sublist(list, start, end, heap),
            (Build::Position, &[list, item]) => self
                .position(list, item, heap)
                .or_else(|| self.position_by_totals(list, item, heap)),
            (Build::Compare(ty), &[a, b]) => self.compare_by_word([a, b], ty, heap),
            (Build::Unique, &[list]) => self.unique(list, heap),
            (Build::Without, &[list, gone]) => self.without(list, gone, heap),
            (Build::WithItem, &[list, index, item]) => self.with_item(list, index, item, heap),
            _ => None,
        }
    }

    /// Keeps a choice between sorted lists as a choice, so that each stays free of its order.
    fn on_each_side(&mut self, build: &Build, args: &[Wire], heap: &mut Heap) -> Option<Wire> {
        if !matches!(
            build,
            Build::Join | Build::Sorted(_) | Build::Reversed | Build::Slice | Build::Unique
        ) {
            return None;
        }
        let mut laid_out = args.iter().filter(|&&arg| self.is_laid_out(arg, 1));
        let (when, ..) = laid_out.find_map(|&arg| self.selection(arg))?;
        let [then, otherwise] = [true, false].map(|truth| {
            let side = |&arg: &Wire| match self.selection(arg) {
                Some((own, then, _)) if own == when && truth => then,
                Some((own, _, otherwise)) if own == when => otherwise,
                _ => arg,
            };
            let args = Vec::from_iter(args.iter().map(side));
            self.op(&Op::Build(build.clone()), &args, heap)
        });
        Some(self.select(when, then, otherwise))
    }

    fn join(&mut self, a: Wire, b: Wire, heap: &mut Heap) -> Option<Wire> {
        match (a.known(), b.known()) {
            (Some(pack), _) if heap.items(pack).is_empty() => return Some(b),
            (_, Some(pack)) if heap.items(pack).is_empty() => return Some(a),
            _ => {}
        }
        let entries = [self.entries(a, heap)?, self.entries(b, heap)?].concat();
        let segments = [self.layout(a, heap)?, self.layout(b, heap)?].concat();
        if entries.len() > Op::LONGEST_LIST {
            None
        } else if segments.iter().all(|segment| segment.order.is_none()) {
            Some(self.list(&entries, heap))
        } else {
            Some(self.laid_out(&entries, Layout { segments, dense: false }, heap))
        }
    }

    fn sorted(&mut self, list: Wire, ty: &Type, heap: &mut Heap) -> Option<Wire> {
        let Some(entries) = self.in_any_order(list, heap) else {
            // Sorting a short list first lets its different orders merge before the join.
            let (Op::Build(Build::Join), &[a, b]) = self.operation(list)? else { return None };
            if let Some(whole) = self.put_back(a, b, heap).or_else(|| self.put_back(b, a, heap)) {
                return Some(self.op(
                    &Op::Build(Build::Sorted(ty.clone())),
                    &[Wire::Known(whole)],
                    heap,
                ));
            }
            let lists = [a, b].map(|list| {
                (self.form == Form::Flat)
                    .then(|| self.sorted(list, ty, heap))
                    .flatten()
                    .unwrap_or(list)
            });
            return Some(self.build(&Build::Sorted(ty.clone()), &lists, heap));
        };
        let keys = entries.iter().map(|entry| entry.item).collect();
        self.arranged(Segment { entries, order: Some(Order::by(keys, ty.clone(), false)) }, heap)
    }

    fn reversed(&mut self, list: Wire, heap: &mut Heap) -> Option<Wire> {
        let mut whole = Wire::Known(EMPTY);
        for mut segment in self.layout(list, heap)?.into_iter().rev() {
            // The entries keep the order in which they are rolled, unless ties could tell.
            let items = segment.entries.iter().map(|entry| &entry.item);
            let ties_tell = segment.order.as_ref().is_none_or(|order| !items.eq(&order.keys));
            if ties_tell {
                segment.entries.reverse();
                segment.order.iter_mut().for_each(|order| order.keys.reverse());
            }
            segment.order.iter_mut().for_each(|order| order.descending ^= true);
            let part = self.arranged(segment, heap)?;
            whole = self.op(&Op::Build(Build::Join), &[whole, part], heap);
        }
        Some(whole)
    }

    fn sublist(&mut self, list: Wire, start: Wire, end: Wire, heap: &mut Heap) -> Option<Wire> {
        let (mut entries, dense) = (self.entries(list, heap)?, self.is_dense(list));
        if list.node().is_none() && entries.len() > MOST_THINNED {
            return None;
        }
        let mut before = Wire::FALSE;
        for entry in &mut entries {
            let after =
                self.arith(Arith::Add, before, if dense { Wire::TRUE } else { entry.count });
            entry.count = if self.is_single(entry) {
                let begun = self.arith(Arith::AtMost, start, before);
                let unfinished = self.arith(Arith::Less, before, end);
                let inside = self.and(begun, unfinished);
                self.and(entry.count, inside)
            } else {
                let (from, to) =
                    (self.arith(Arith::Max, before, start), self.arith(Arith::Min, after, end));
                let to = self.arith(Arith::Max, from, to);
                let length = self.arith(Arith::Subtract, to, from);
                self.arith(Arith::Max, length, Wire::FALSE)
            };
            before = after;
        }
        Some(self.list(&entries, heap))
    }

    fn position(&mut self, list: Wire, item: Wire, heap: &mut Heap) -> Option<Wire> {
        let by_sides = |it: &(_, Wire, Wire)| {
            it.1.node().or(it.2.node()).is_none() || self.is_laid_out(list, 3)
        };
        if let Some((when, then, otherwise)) = self.selection(list).filter(by_sides) {
            let op = Op::Build(Build::Position);
            return Some(self.once(Some(op.clone()), &[list, item], |circuit| {
                let [then, otherwise] =
                    [then, otherwise].map(|list| circuit.op(&op, &[list, item], heap));
                circuit.select(when, then, otherwise)
            }));
        }
        let entries = self.entries(list, heap).filter(|entries| entries.len() <= MOST_COMPARED)?;
        let possible = self.values(item, heap);
        let is_it = |circuit: &mut Self, entry: &Entry, heap: &mut Heap| {
            let ruled_out = possible
                .as_ref()
                .zip(entry.item.known())
                .is_some_and(|(all, word)| !all.contains(&word));
            let same = circuit.op(&Op::Arith(Arith::Equal), &[entry.item, item], heap);
            let there = circuit.arith(Arith::Less, Wire::FALSE, entry.count);
            if ruled_out { Wire::FALSE } else { circuit.and(there, same) }
        };
        // Whether it is there at all, which is all that `in` reads, needs no order.
        let (segments, mut found, mut places) =
            (self.segments(list, heap)?, Wire::FALSE, Vec::new());
        for (stretch, segment) in segments.iter().enumerate() {
            for (n, entry) in segment.entries.iter().enumerate() {
                let here = is_it(self, entry, heap);
                found = self.arith(Arith::Or, found, here);
                places.extend((here != Wire::FALSE).then_some((stretch, n)));
            }
        }
        // Entries that must wait for the item are kept only as which items there are.
        let all = all_entries(segments.clone());
        let waiting = all.iter().filter(|entry| entry.item.node().is_some() && entry.item < item);
        if item.node().is_some()
            && waiting.count() > 2
            && let Some(set) = self.as_set(&all, heap)
        {
            found = self.is_among(&set, item, heap);
        }
        // If only one entry can be it, those that come sooner are counted, and nothing is sorted.
        if let &[(stretch, n)] = places.as_slice()
            && let Segment { entries, order: Some(order) } = &segments[stretch]
            && !order.is_shuffled
        {
            let earlier = self.total(&all_entries(segments[..stretch].to_vec()));
            let sooner = self.rank(entries, order, n, heap);
            let index = self.arith(Arith::Add, earlier, sooner);
            return Some(self.select(found, index, Wire::Known(-1)));
        }
        let (mut index, mut passed) = (Wire::FALSE, Wire::FALSE);
        for entry in entries {
            let here = is_it(self, &entry, heap);
            passed = self.arith(Arith::Or, passed, here);
            let skipped = self.select(passed, Wire::FALSE, entry.count);
            index = self.arith(Arith::Add, index, skipped);
        }
        Some(self.select(found, index, Wire::Known(-1)))
    }

    fn unique(&mut self, list: Wire, heap: &mut Heap) -> Option<Wire> {
        let segments = self.segments(list, heap)?;
        let is_shuffled = segments.iter().any(Segment::is_shuffled);
        let mut entries =
            if is_shuffled { all_entries(segments) } else { self.entries(list, heap)? };
        (entries.len() <= MOST_COMPARED).then_some(())?;
        entries
            .iter_mut()
            .for_each(|entry| entry.count = self.arith(Arith::Less, Wire::FALSE, entry.count));
        let firsts = self.first_copies(&entries, entries.len(), heap);
        if is_shuffled {
            let order = Some(Order::shuffled(firsts.len()));
            return self.arranged(Segment { entries: firsts, order }, heap);
        }
        // In any order it is a set, or else equal items are brought together and neighbours compared.
        let unsorted = self.in_any_order(list, heap)?;
        let entries = match self.as_set(&unsorted, heap) {
            Some(set) => set,
            None if self.is_worth_sorting(&unsorted, false) => {
                let sorted = self.sort_words(&unsorted, false);
                self.first_copies(&sorted, 1, heap)
            }
            None => return Some(self.list(&firsts, heap)),
        };
        let keys =
            Vec::from_iter(entries.iter().map(|entry| self.position(list, entry.item, heap)));
        let order = Order::by(keys.into_iter().collect::<Option<_>>()?, Type::Int, false);
        let segments = vec![Segment { entries, order: Some(order) }];
        Some(self.laid_out(&firsts, Layout { segments, dense: false }, heap))
    }

    /// Takes out each entry that equals one of the `reach` before it.
    fn first_copies(&mut self, entries: &[Entry], reach: usize, heap: &mut Heap) -> Vec<Entry> {
        let first = |(n, entry): (usize, &Entry)| {
            let count =
                entries[n.saturating_sub(reach)..n].iter().fold(entry.count, |count, earlier| {
                    let same = self.op(&Op::Arith(Arith::Equal), &[earlier.item, entry.item], heap);
                    let repeated = self.and(earlier.count, same);
                    let new = self.not(repeated);
                    self.and(count, new)
                });
            Entry { count, ..*entry }
        };
        entries.iter().enumerate().map(first).collect()
    }

    /// Whether these are a few rolled numbers, whose orders would merge if they were sorted. Only
    /// if they are `rerolled` may they be choices between numbers.
    pub fn is_worth_sorting(&self, entries: &[Entry], rerolled: bool) -> bool {
        const FEW: std::ops::RangeInclusive<usize> = 3..=20;
        let plain = |entry: &Entry| {
            self.at(entry.item).is_some_and(|node| !node.packed)
                && (rerolled || self.selection(entry.item).is_none())
        };
        self.form == Form::Flat
            && FEW.contains(&entries.len())
            && self.can_compare(entries)
            && entries.iter().all(plain)
    }
}

pub(super) fn all_entries(segments: Vec<Segment>) -> Vec<Entry> {
    segments.into_iter().flat_map(|segment| segment.entries).collect()
}

/// The entries in their order, if every key is known.
fn sort_known(entries: &[Entry], order: &Order, heap: &Heap) -> Option<Vec<Entry>> {
    let keys: Vec<Word> = order.keys.iter().map(|key| key.known()).collect::<Option<_>>()?;
    let mut keyed = Vec::from_iter(keys.into_iter().zip(entries.iter().copied()));
    keyed.sort_by(|a, b| {
        let (low, high) = if order.descending { (b, a) } else { (a, b) };
        heap.compare(low.0, high.0, &order.ty)
    });
    Some(keyed.into_iter().map(|(_, entry)| entry).collect())
}
