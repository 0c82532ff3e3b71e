//! What generated code calls on: lists, text, hooks, and rolls that have no table.
//!
//! The heap stays here. Each new pack is copied into the code's memory, so that reading one needs
//! no call.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use rustc_hash::FxHashMap;

use super::Shared;
use super::alias::{Limits, table};
use super::layout::{self, Data, Memory, read, write};
use crate::core::diagnostic::Diagnostic;
use crate::core::dice::{Dice, Generator};
use crate::core::ir::{Build, Heap, MAX_HEAP_BYTES, Op, Reason, Type, Value, Word};
use crate::engine::circuit::{Chance, Interrupt};

/// How much the heap may grow before it starts afresh. A small one stays in the processor's cache.
const ROOM: usize = 1 << 20;
/// The same where hooks have run, since what they gave is forgotten too.
const ROOM_WITH_HOOKS: usize = 16 << 20;
/// The most memory for the tables of dice that are kept when it does.
const ROOM_FOR_TABLES: usize = 16 << 20;
/// Plain dice that are worked out in a trial get no table if they have more faces between them.
/// They are quick to roll, and too various for each table to be used again.
const MOST_FACES: u64 = 256;

#[derive(Debug)]
pub enum Service {
    Op(Op),
    /// Whether the operation overflows.
    Overflows(Op),
    /// The word for an unboxed list.
    Box,
    /// The address of a roll's table, or 0 if it has none.
    Alias(Chance),
    /// A roll, from its operands and then a random word.
    Draw(Chance),
}

pub struct Services {
    shared: Arc<Shared>,
    heap: Heap,
    args: Vec<Word>,
    /// What hooks and tables came to: by the service, and a pack of its operands.
    remembered: FxHashMap<(u32, Word), Word>,
    /// The tables of dice, by their words. They outlast the heap, since they take long to make.
    tables: FxHashMap<Vec<Word>, Option<Vec<Word>>>,
    table_bytes: usize,
    /// What is yet to be copied to the code's memory.
    pending: Data,
    /// The address of the packs' index, how many it holds, and how many it has room for.
    index: (u32, usize, usize),
}

impl Services {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        let (heap, pending) =
            (shared.world.heap.clone(), Data { start: shared.module.end, bytes: Vec::new() });
        Services {
            shared,
            heap,
            args: Vec::new(),
            remembered: FxHashMap::default(),
            tables: FxHashMap::default(),
            table_bytes: 0,
            pending,
            index: (0, 0, 0),
        }
    }

    pub fn is_full(&self) -> bool {
        let first = &self.shared.world.heap;
        let room = if self.heap.effort > first.effort { ROOM_WITH_HOOKS } else { ROOM };
        let added = (self.pending.end() - self.shared.module.end) as usize;
        self.heap.bytes().max(added.saturating_sub(self.table_bytes)) > room + 4 * first.bytes()
    }

    /// Forgets all that trials have built.
    pub fn start_afresh(&mut self, memory: &mut (impl Memory + ?Sized)) {
        self.heap.go_back_to(&self.shared.world.heap);
        self.remembered.clear();
        (self.pending.start, self.index.1) = (self.shared.module.end, 0);
        self.index.0 = self.pending.reserve(self.index.2);
        write(memory, layout::PACKS, self.index.0.into());
        memory.copy_to(
            layout::MEMO,
            &vec![0; (layout::MEMO_ENTRY << self.shared.module.memo_bits) as usize],
        );
    }

    /// Runs a service on the operands that the code has left for it. Services count from 1.
    pub fn call(
        &mut self,
        number: u32,
        memory: &mut (impl Memory + ?Sized),
    ) -> Result<Word, Interrupt> {
        let Services { shared, heap, args, remembered, tables, table_bytes, pending, .. } = self;
        let (module, sheets) = (&shared.module, shared.world.names());
        let (service, operands) = &module.services[number as usize - 1];
        args.clear();
        let mut supplied = (module.operands..).step_by(8).map(|address| read(memory, address));
        args.extend(operands.iter().filter_map(|known| known.or_else(|| supplied.next())));
        let lasting =
            matches!(service, Service::Alias(_) | Service::Op(Op::Build(Build::Extern(_))));
        let key = lasting.then(|| (number, heap.pack(args)));
        if let Some(&word) = key.and_then(|key| remembered.get(&key)) {
            return Ok(word);
        }
        let (word, work) = match service {
            Service::Op(op) | Service::Overflows(op) => {
                let effort = heap.effort;
                let (word, overflow) = op.apply(args, heap, sheets);
                let lists = args.iter().chain([&word]).filter(|_| matches!(op, Op::Build(_)));
                let work = heap.effort - effort
                    + lists.map(|&list| heap.items(list).len() as u64 / 4).sum::<u64>();
                match service {
                    Service::Overflows(_) => (overflow.into(), work),
                    _ if overflow && !module.careful => return Err(Interrupt::Overflow),
                    _ => (word, work),
                }
            }
            Service::Box => {
                let items = (args[0] as u32..).step_by(8).take((args[0] >> 32) as usize);
                let items = Vec::from_iter(items.map(|address| read(memory, address)));
                (heap.pack(&items), items.len() as u64)
            }
            Service::Alias(Chance::Total(_)) if is_plain_and_wide(heap.items(args[0])) => (0, 0),
            // A table that is kept is no one trial's work.
            Service::Alias(chance @ Chance::Total(_))
                if *table_bytes < ROOM_FOR_TABLES || tables.contains_key(heap.items(args[0])) =>
            {
                let words = tables.entry(heap.items(args[0]).to_vec()).or_insert_with(|| {
                    let words = table(*chance, args, heap, Limits::WORKED_OUT).0;
                    *table_bytes += 200 + 8 * words.as_ref().map_or(0, Vec::len);
                    words
                });
                (words.as_ref().map_or(0, |words| pending.add(words.iter().copied()).into()), 0)
            }
            Service::Alias(chance) => {
                let (words, work) = table(*chance, args, heap, Limits::WORKED_OUT);
                (words.map_or(0, |words| pending.add(words).into()), work)
            }
            Service::Draw(chance) => {
                let random = args.pop().unwrap_or(0);
                chance.draw(args, heap, &mut Generator::new(random as u64, 0))?
            }
        };
        remembered.extend(key.map(|key| (key, word)));
        let fuel = read(memory, layout::FUEL) - (work + 40) as Word;
        write(memory, layout::FUEL, fuel);
        let stop = shared.cancel.load(Ordering::Relaxed) || heap.bytes() > MAX_HEAP_BYTES;
        if stop { Err(Interrupt::TooBig) } else { Ok(word) }
    }

    /// Copies what is new to the code's memory. If that is too small, it gives the size needed, and
    /// must be called again.
    pub fn publish(&mut self, memory: &mut (impl Memory + ?Sized)) -> Result<(), usize> {
        let (packs, (address, held, room)) = (self.heap.packs(), self.index);
        if packs > room {
            let moved = self.pending.reserve(2 * packs);
            let place = &mut self.pending.bytes[(moved - self.pending.start) as usize..];
            memory.copy_from(address, &mut place[..8 * held]);
            self.index = (moved, held, 2 * packs);
            write(memory, layout::PACKS, moved.into());
        }
        let new = (held..packs).map(|pack| self.heap.items(pack as Word));
        let mut address = self.pending.end();
        let end = address as usize + 8 * new.clone().map(<[Word]>::len).sum::<usize>();
        if end > memory.size() {
            return Err(end);
        }
        for word in new.clone().flatten() {
            self.pending.bytes.extend_from_slice(&word.to_le_bytes());
        }
        if !self.pending.bytes.is_empty() {
            memory.copy_to(self.pending.start, &self.pending.bytes);
        }
        for (entry, items) in (self.index.0 + 8 * held as u32..).step_by(8).zip(new) {
            write(memory, entry, (items.len() as Word) << 32 | Word::from(address));
            address += 8 * items.len() as u32;
        }
        self.pending.bytes.clear();
        (self.pending.start, self.index.1) = (end as u32, packs);
        Ok(())
    }

    pub fn value(&self, word: Word, ty: &Type) -> Value {
        self.heap.value(word, ty, self.shared.world.names())
    }

    /// Why a trial stopped, from a pack of the values in the message.
    pub fn stopped(&self, reason: &Reason, values: Word) -> Diagnostic {
        reason.diagnostic(self.heap.items(values), &self.heap, self.shared.world.names())
    }
}

fn is_plain_and_wide(dice: &[Word]) -> bool {
    Dice::decode(dice).terms.iter().any(|(_, term)| {
        term.modifiers.is_empty() && term.faces.len().saturating_mul(term.count as u64) > MOST_FACES
    })
}
