//! What each operation or load has come to, after simplifying. The latest can be forgotten.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::{Circuit, Wire};
use crate::core::ir::Op;

#[derive(Debug, Default)]
pub(super) struct Folded {
    /// Places in `entries`.
    table: HashTable<u32>,
    entries: Vec<Entry>,
    args: Vec<Wire>,
}

#[derive(Debug)]
struct Entry {
    hash: u64,
    /// `None` for a load.
    op: Option<Op>,
    args: Range<u32>,
    result: Wire,
}

impl Folded {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn truncate(&mut self, len: usize) {
        for (place, entry) in (len as u32..).zip(&self.entries[len..]) {
            if let Ok(found) = self.table.find_entry(entry.hash, |&own| own == place) {
                found.remove();
            }
        }
        self.args.truncate(self.entries.get(len).map_or(usize::MAX, |it| it.args.start as usize));
        self.entries.truncate(len);
    }

    fn find(&self, hash: u64, op: &Option<Op>, args: &[Wire]) -> Option<usize> {
        let same = |&place: &u32| {
            let entry = &self.entries[place as usize];
            entry.hash == hash
                && entry.op == *op
                && self.args[entry.args.start as usize..entry.args.end as usize] == *args
        };
        self.table.find(hash, same).map(|&place| place as usize)
    }

    fn insert(&mut self, hash: u64, op: Option<Op>, args: &[Wire], result: Wire) {
        if let Some(place) = self.find(hash, &op, args) {
            self.entries[place].result = result;
            return;
        }
        let (place, start) = (self.entries.len() as u32, self.args.len() as u32);
        self.args.extend(args);
        self.entries.push(Entry { hash, op, args: start..self.args.len() as u32, result });
        self.table.insert_unique(hash, place, |&place| self.entries[place as usize].hash);
    }
}

impl Circuit {
    /// What an operation, or with `None` a load, came to before, or else what `make` gives.
    pub(super) fn once(
        &mut self,
        op: Option<Op>,
        args: &[Wire],
        make: impl FnOnce(&mut Self) -> Wire,
    ) -> Wire {
        let hash = FxBuildHasher.hash_one((&op, args));
        if let Some(place) = self.folded.find(hash, &op, args) {
            return self.folded.entries[place].result;
        }
        let wire = make(self);
        self.folded.insert(hash, op, args, wire);
        wire
    }
}
