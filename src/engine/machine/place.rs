//! Reading and writing the slots of sheets. An unknown sheet stands for each one that it may be.

use std::sync::Arc;

use super::{Machine, Symbolic};
use crate::core::ir::{Arith, Bounds, Field, GLOBALS, NAME_SLOT, Op, Place, Role, Type, Word};
use crate::engine::circuit::{Checks, Form, Wire};

/// The most sheets whose known values are selected among, rather than looked up.
const MOST_SELECTED: usize = 64;

/// A place whose operands have been read.
struct Slots {
    sheet: Wire,
    index: Wire,
    checks: Checks,
    /// Each slot that it may be, with that slot's sheet and index.
    /// In generated code, a large batch of spares has only those of its first sheet, which stand for
    /// the others' too.
    all: Vec<(usize, Word, Word)>,
    /// Every slot that it may be.
    numbers: Arc<[usize]>,
    /// Whether it is surely one slot, which stands for no other.
    is_sure: bool,
}

impl Machine<'_> {
    pub(super) fn load(&mut self, place: &Place) -> Symbolic {
        if self.host.is_some() {
            return self
                .slot(place, self.word(place.sheet), self.word(place.index))
                .map_or(Symbolic::UNSET, |slot| self.world.slots[slot].into());
        }
        let slots = self.slots(place);
        let checks = slots.all.iter().fold(slots.checks, |checks, slot| {
            self.circuit.both(checks, self.cells[slot.0].checks)
        });
        let wire = match self.circuit.form {
            _ if slots.all.is_empty() => Wire::Unset,
            Form::Flat => self.selected(&slots),
            Form::Branching => {
                let at = self.in_memory(place, &slots, self.world.slots.len());
                let seen = slots.all.iter().map(|slot| self.cells[slot.0].wire).collect();
                self.circuit.load(at, slots.numbers.clone(), seen)
            }
        };
        Symbolic { wire, checks }
    }

    pub(super) fn store(&mut self, place: &Place, content: Symbolic) {
        let wire = content.wire.known().map_or(content.wire, Wire::Known);
        if self.host.is_some() {
            if let Some(slot) = self.slot(place, self.word(place.sheet), self.word(place.index)) {
                self.world.slots[slot] = wire.known().unwrap_or(0);
            }
            return;
        }
        // Loops over a roster must know which sheets they come to.
        let globals = &self.program.kinds[GLOBALS as usize].fields;
        let is_roster = place.kinds == 1 << GLOBALS
            && matches!(globals[place.first as usize].role, Role::Roster(_));
        let slots = self.slots(place);
        let checks = self.circuit.both(slots.checks, content.checks);
        let sure = slots.is_sure;
        let olds = Vec::from_iter(slots.all.iter().map(|slot| self.cell(slot.0).wire));
        let old = (sure && self.open_loops == 0).then(|| olds.first().copied()).flatten();
        let wire = if is_roster {
            wire
        } else {
            self.circuit.packed_if_long(wire, old, &mut self.world.heap)
        };
        let news: Vec<Wire> = match self.circuit.form {
            Form::Branching if olds.iter().all(|&old| old == wire) => olds,
            Form::Branching => {
                let at = self.in_memory(
                    place,
                    &slots,
                    self.world.slots.len() + self.world.widest_sheet(),
                );
                let (count, bounds) = (
                    olds.len(),
                    slots.all.iter().map(|slot| self.declared(slot.0)).reduce(Bounds::hull),
                );
                vec![
                    self.circuit.store(
                        at,
                        slots.numbers.clone(),
                        wire,
                        bounds.unwrap_or(Bounds::ANY),
                        if sure { Vec::new() } else { olds }
                    );
                    count
                ]
            }
            Form::Flat => {
                let was = self.selected(&slots);
                let new = |(&(_, sheet, index), old): (_, Wire)| {
                    let here = self.is_here(&slots, sheet, index);
                    self.circuit.written(here, old, (was, wire), &mut self.world.heap)
                };
                slots.all.iter().zip(olds).map(new).collect()
            }
        };
        for (&(slot, ..), wire) in slots.all.iter().zip(news) {
            let checks =
                if sure { checks } else { self.circuit.both(checks, self.cells[slot].checks) };
            self.set_cell(slot, Symbolic { wire, checks });
        }
    }

    /// The range that the rules keep a slot in.
    pub(super) fn declared(&self, slot: usize) -> Bounds {
        let field = self.field(slot);
        if field.ty == Type::Int { field.bounds } else { Bounds::ANY }
    }

    pub(super) fn field(&self, slot: usize) -> &Field {
        let (sheet, number) = self.world.owner(slot);
        &self.program.kinds[self.world.kind(sheet)].fields[number]
    }

    /// The slot that a place is for this sheet and index, if it is one.
    fn slot(&self, place: &Place, sheet: Word, index: Word) -> Option<usize> {
        let there = (0..self.world.sheets()).contains(&sheet)
            && (0..Word::from(place.count)).contains(&index)
            && place.kinds >> self.world.kind(sheet) & 1 == 1;
        there.then(|| self.world.place(sheet, place.first + index as u32))
    }

    fn slots(&mut self, place: &Place) -> Slots {
        let (sheet, index) = (self.read(place.sheet), self.read(place.index));
        let indexes = self.candidates(index.wire, place.count.into());
        let (mut all, mut numbers) = (Vec::new(), Vec::new());
        let mut is_sure = sheet.wire.known().and(index.wire.known()).is_some();
        let may_share = self.circuit.form == Form::Branching && place.first != NAME_SLOT;
        for sheet in self.candidates(sheet.wire, self.world.sheets()) {
            numbers.extend(indexes.iter().filter_map(|&index| self.slot(place, sheet, index)));
            let leader = may_share.then(|| self.spares.leader(sheet)).flatten();
            let sheet = leader.unwrap_or(sheet);
            is_sure &= leader.is_none();
            if all.last().is_none_or(|last: &(_, _, _)| last.1 != sheet) {
                let own = |&index: &Word| Some((self.slot(place, sheet, index)?, sheet, index));
                all.extend(indexes.iter().filter_map(own));
            }
        }
        self.steps += all.len() as u64;
        let checks = self.circuit.both(sheet.checks, index.checks);
        Slots {
            sheet: sheet.wire,
            index: index.wire,
            checks,
            all,
            numbers: numbers.into(),
            is_sure,
        }
    }

    /// The words below `end` that a wire may be.
    pub(super) fn candidates(&mut self, wire: Wire, end: Word) -> Vec<Word> {
        let Bounds { low, high } = self.circuit.range(wire);
        let range = low.max(0)..=high.min(end - 1);
        let Wire::Node(id) = wire else { return range.collect() };
        match self
            .candidates
            .entry(id)
            .or_insert_with(|| self.circuit.values(wire, &self.world.heap))
        {
            Some(values) => values.iter().copied().filter(|word| range.contains(word)).collect(),
            None => range.collect(),
        }
    }

    fn is_here(&mut self, slots: &Slots, sheet: Word, index: Word) -> Wire {
        let same_sheet = self.circuit.arith(Arith::Equal, slots.sheet, Wire::Known(sheet));
        let same_index = self.circuit.arith(Arith::Equal, slots.index, Wire::Known(index));
        let here = self.circuit.and(same_sheet, same_index);
        self.facts.narrow(here, &self.circuit)
    }

    /// Whichever slot's value it is.
    fn selected(&mut self, slots: &Slots) -> Wire {
        if slots.all.len() > MOST_SELECTED
            && slots.index.known().is_some()
            && let Some(words) = slots
                .all
                .iter()
                .map(|slot| self.cell(slot.0).wire.known())
                .collect::<Option<Vec<_>>>()
        {
            let mut by_sheet = vec![words[0]; self.world.sheets() as usize];
            slots.all.iter().zip(words).for_each(|(slot, word)| by_sheet[slot.1 as usize] = word);
            let by_sheet = Wire::Known(self.world.heap.pack(&by_sheet));
            return self.circuit.op(&Op::Item, &[by_sheet, slots.sheet], &mut self.world.heap);
        }
        slots.all.iter().fold(Wire::Unset, |others, &(slot, sheet, index)| {
            let (here, own) = (self.is_here(slots, sheet, index), self.cell(slot).wire);
            self.circuit.select(here, own, others)
        })
    }

    /// The place in memory, where the slots stand as they do in the world. For a sheet of another
    /// kind it is in the spare sheet that starts at `spare`.
    fn in_memory(&mut self, place: &Place, slots: &Slots, spare: usize) -> Wire {
        let start = match slots.sheet.known() {
            Some(sheet) => Wire::Known(self.world.place(sheet, 0) as Word),
            None => {
                let start = |sheet| {
                    if place.kinds >> self.world.kind(sheet) & 1 == 1 {
                        self.world.place(sheet, 0)
                    } else {
                        spare
                    }
                };
                let fits = self
                    .candidates
                    .get(&slots.sheet.node().unwrap_or(0))
                    .and_then(Option::as_ref)
                    .is_some_and(|all| all.iter().all(|&sheet| sheet < 0 || start(sheet) != spare));
                let starts = (0..self.world.sheets()).map(
                    |sheet| if fits { self.world.place(sheet, 0) } else { start(sheet) } as Word,
                );
                let starts = Vec::from_iter(starts);
                let starts = Wire::Known(self.world.heap.pack(&starts));
                self.circuit.op(&Op::Item, &[starts, slots.sheet], &mut self.world.heap)
            }
        };
        let index = self.circuit.arith(Arith::Max, slots.index, Wire::FALSE);
        let index = self.circuit.arith(Arith::Min, index, Wire::Known(Word::from(place.count) - 1));
        let slot = self.circuit.arith(Arith::Add, index, Wire::Known(place.first.into()));
        self.circuit.arith(Arith::Add, start, slot)
    }
}
