//! Text and compound values, each stored once, so that equal values are equal words.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

pub type Word = i64;

/// `none`. It is the least word, so it orders first.
pub const NONE: Word = i64::MIN;
/// The empty pack, and the empty text.
pub const EMPTY: Word = 0;

/// A word that names nothing here reads as empty, so that operations are safe on any word.
#[derive(Debug, Clone)]
pub struct Heap {
    words: Vec<Word>,
    /// Pack `n` is `words[ends[n]..ends[n + 1]]`.
    ends: Vec<usize>,
    /// Each pack's number and hash.
    packs: HashTable<(u32, u32)>,
    texts: Vec<Arc<str>>,
    text_ids: HashTable<u32>,
    /// About how many nanoseconds `Extern`s have worked on it, in an optimised build. It is counted
    /// and not timed, so it is the same on every run.
    pub effort: u64,
}

/// A hash table reads both ends of a hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Default for Heap {
    fn default() -> Self {
        let (packs, text_ids) = (HashTable::new(), HashTable::new());
        let mut heap = Heap {
            words: Vec::new(),
            ends: vec![0, 0],
            packs,
            texts: Vec::new(),
            text_ids,
            effort: 0,
        };
        heap.intern("");
        heap
    }
}

impl Heap {
    /// The word for a list, tuple or record of these items.
    pub fn pack(&mut self, items: &[Word]) -> Word {
        // On some processors `memcmp` is very slow for an empty slice, whose address is unmapped.
        if items.is_empty() {
            return EMPTY;
        }
        let Heap { words, ends, packs, .. } = self;
        let hash = FxBuildHasher.hash_one(items) as u32;
        let same = |&(id, held): &(u32, u32)| {
            held == hash && words[ends[id as usize]..ends[id as usize + 1]] == *items
        };
        let entry = packs.entry(widen(hash), same, |pack| widen(pack.1));
        let new = || {
            words.extend_from_slice(items);
            ends.push(words.len());
            (ends.len() as u32 - 2, hash)
        };
        entry.or_insert_with(new).get().0.into()
    }

    /// A pack that is not looked for first, and so may equal one that has another word.
    pub fn add_loose(&mut self, items: &[Word]) -> Word {
        self.words.extend_from_slice(items);
        self.ends.push(self.words.len());
        self.ends.len() as Word - 2
    }

    #[inline]
    pub fn items(&self, pack: Word) -> &[Word] {
        match self.ends.get(pack as usize..) {
            Some(&[start, end, ..]) => &self.words[start..end],
            _ => &[],
        }
    }

    /// How many packs there are. They are numbered from 0 in the order made.
    pub fn packs(&self) -> usize {
        self.ends.len() - 1
    }

    /// Forgets all that was added since it was a copy of `earlier`, and keeps its memory.
    pub fn go_back_to(&mut self, earlier: &Heap) {
        self.words.truncate(earlier.words.len());
        self.ends.truncate(earlier.ends.len());
        self.packs.clear();
        earlier.packs.iter().for_each(|&pack| {
            _ = self.packs.insert_unique(widen(pack.1), pack, |pack| widen(pack.1))
        });
        self.texts.truncate(earlier.texts.len());
        self.text_ids.clone_from(&earlier.text_ids);
    }

    /// The word for this text.
    pub fn intern(&mut self, text: &str) -> Word {
        let Heap { texts, text_ids, .. } = self;
        let hash = FxBuildHasher.hash_one(text);
        if let Some(&id) = text_ids.find(hash, |&id| &*texts[id as usize] == text) {
            return id.into();
        }
        let id = texts.len() as u32;
        text_ids.insert_unique(hash, id, |&id| FxBuildHasher.hash_one(&*texts[id as usize]));
        texts.push(text.into());
        id.into()
    }

    pub fn text(&self, word: Word) -> &str {
        self.texts.get(word as usize).map_or("", |text| text)
    }

    /// About how many bytes it holds.
    pub fn bytes(&self) -> usize {
        8 * self.words.len() + 16 * self.ends.len() + 64 * self.texts.len()
    }
}
