//! Where things are in the generated code's memory.

use wasm_encoder::MemArg;

use crate::core::ir::Word;

/// A word that is always 0.
pub const ZERO: u32 = 0;
/// The work that the running trial may still do.
pub const FUEL: u32 = 8;
/// The work that the latest batch of trials did.
pub const WORK: u32 = 16;
/// The address of the packs' index, which has an address and a length for each in one word.
pub const PACKS: u32 = 24;
/// The address of the room that is left for unboxed lists.
pub const ROOM: u32 = 32;
/// Results that the services gave: each entry is a service, its operands and its result.
pub const MEMO: u32 = 64;
/// The bits of an entry's number. Hooks have many more results that are worth keeping.
pub const MEMO_BITS: u32 = 12;
pub const MEMO_BITS_WITH_HOOKS: u32 = 16;
pub const MEMO_OPERANDS: usize = 3;
pub const MEMO_ENTRY: u32 = 8 * (MEMO_OPERANDS as u32 + 2);
/// The slots of the sheets, and then two spare sheets: one to read as 0, and one to write to.
/// After them comes what [`Data`] lays out, and then what the services add.
pub const SLOTS: u32 = MEMO + (MEMO_ENTRY << MEMO_BITS_WITH_HOOKS);

/// The most trials that one call runs, and the work after which it starts no more.
pub const BATCH: usize = 256;
pub const BATCH_WORK: i64 = 5_000_000;

/// The room that one trial has for unboxed lists.
pub const ROOM_BYTES: u32 = 8 << 20;

pub const PAGE: usize = 1 << 16;

/// Words as they stand in memory from an address on.
pub struct Data {
    pub start: u32,
    pub bytes: Vec<u8>,
}

impl Data {
    pub fn end(&self) -> u32 {
        self.start + self.bytes.len() as u32
    }

    /// Adds words, and gives the address of the first.
    pub fn add(&mut self, words: impl IntoIterator<Item = Word>) -> u32 {
        let address = self.end();
        self.bytes.extend(words.into_iter().flat_map(Word::to_le_bytes));
        address
    }

    pub fn reserve(&mut self, words: usize) -> u32 {
        self.add(std::iter::repeat_n(0, words))
    }
}

/// The operand of a load or a store of the word this far past its address.
pub fn at(offset: u32) -> MemArg {
    MemArg { offset: offset.into(), align: 3, memory_index: 0 }
}

/// The generated code's memory. In a browser it is out of this program's own, so it is only ever
/// copied from and to.
pub trait Memory {
    fn size(&self) -> usize;

    fn copy_from(&self, address: u32, bytes: &mut [u8]);

    fn copy_to(&mut self, address: u32, bytes: &[u8]);
}

impl Memory for [u8] {
    fn size(&self) -> usize {
        self.len()
    }

    #[inline]
    fn copy_from(&self, address: u32, bytes: &mut [u8]) {
        bytes.copy_from_slice(&self[address as usize..][..bytes.len()]);
    }

    #[inline]
    fn copy_to(&mut self, address: u32, bytes: &[u8]) {
        self[address as usize..][..bytes.len()].copy_from_slice(bytes);
    }
}

#[inline]
pub fn read(memory: &(impl Memory + ?Sized), address: u32) -> Word {
    let mut bytes = [0; 8];
    memory.copy_from(address, &mut bytes);
    Word::from_le_bytes(bytes)
}

#[inline]
pub fn write(memory: &mut (impl Memory + ?Sized), address: u32, word: Word) {
    memory.copy_to(address, &word.to_le_bytes());
}
