//! The parts of a module that are the same for every query: random words, look-ups, the memo of
//! services, and the loop over trials.

use wasm_encoder::{BlockType, Function, InstructionSink, ValType};

use super::alias::COLUMN;
use super::layout::{self, at};

/// The functions, in order. The first is the one import: a service's number to its result.
pub const CALL: u32 = 0;
/// A service's number and operands to its result, from the memo if it is there.
pub const REMEMBERED: u32 = 1;
/// A trial's random state and the address of its result to the number of its ending.
pub const TRIAL: u32 = 2;
/// A key, the number of a first trial and a count to how many trials were run.
pub const RUN: u32 = 3;
/// The first of the edits of an unboxed list.
pub const EDITS: u32 = 4;

/// SplitMix64's step and multipliers. Its one word of state leaves the registers to the rules.
const GAMMA: i64 = 0x9e37_79b9_7f4a_7c15_u64 as i64;
const MIXERS: [(i64, i64); 2] =
    [(30, 0xbf58_476d_1ce4_e5b9_u64 as i64), (27, 0x94d0_49bb_1331_11eb_u64 as i64)];

/// Moves the generator in `state` on, and leaves its next word in `word`.
pub fn random(code: &mut InstructionSink, state: u32, word: u32) {
    code.local_get(state).i64_const(GAMMA).i64_add().local_tee(state).local_set(word);
    for (shift, multiplier) in MIXERS {
        code.local_get(word).local_get(word).i64_const(shift).i64_shr_u().i64_xor();
        code.i64_const(multiplier).i64_mul().local_set(word);
    }
    code.local_get(word).local_get(word).i64_const(31).i64_shr_u().i64_xor().local_set(word);
}

/// Moves the generator in `state` on by so many words, or back.
pub fn skip(code: &mut InstructionSink, state: u32, words: i64) {
    if words != 0 {
        code.local_get(state).i64_const(GAMMA.wrapping_mul(words)).i64_add().local_set(state);
    }
}

/// Pushes a number below a count that is under 2³², from a random word. No number is favoured by
/// more than one word in 2⁶⁴.
pub fn below(code: &mut InstructionSink, word: u32, count: impl Fn(&mut InstructionSink)) {
    code.local_get(word).i64_const(32).i64_shr_u();
    count(code);
    code.i64_mul().local_get(word).i64_const(u32::MAX.into()).i64_and();
    count(code);
    code.i64_mul().i64_const(32).i64_shr_u().i64_add().i64_const(32).i64_shr_u();
}

/// Pushes a table's result for a random word. `table` pushes its address and `bits` its first
/// word, and `column` is a spare 32-bit local.
pub fn look_up(
    code: &mut InstructionSink,
    (word, column): (u32, u32),
    table: impl Fn(&mut InstructionSink),
    bits: impl Fn(&mut InstructionSink),
) {
    code.local_get(word).i64_const(64);
    bits(code);
    code.i64_sub().i64_shr_u().i32_wrap_i64().i32_const(COLUMN).i32_mul();
    table(code);
    code.i32_add().local_tee(column).local_get(word);
    bits(code);
    code.i64_shl().local_get(column).i64_load(at(8)).i64_ge_u();
    code.i32_const(3).i32_shl().i32_add().i64_load(at(16));
}

/// The function [`REMEMBERED`]. Services take their operands at the address `operands`.
pub fn remembered(operands: u32, bits: u32) -> Function {
    let mut function = Function::new([(1, ValType::I32), (1, ValType::I64)]);
    let (keys, mut code) = (0..=layout::MEMO_OPERANDS as u32, function.instructions());
    let (entry, result) = (keys.end() + 1, keys.end() + 2);
    let field = |n: u32| at(layout::MEMO + 8 * n);
    code.i64_const(0);
    for key in keys.clone() {
        code.local_get(key).i64_const(GAMMA.wrapping_pow(key + 1)).i64_mul().i64_add();
    }
    code.i64_const(64 - i64::from(bits)).i64_shr_u().i32_wrap_i64();
    code.i32_const(layout::MEMO_ENTRY as i32).i32_mul().local_set(entry).i64_const(0);
    keys.clone().for_each(|key| {
        _ = code.local_get(entry).i64_load(field(key)).local_get(key).i64_xor().i64_or()
    });
    code.i64_eqz().if_(BlockType::Empty).local_get(entry).i64_load(field(entry)).return_().end();
    keys.clone().skip(1).for_each(|key| {
        _ = code.i32_const(0).local_get(key).i64_store(at(operands + 8 * (key - 1)))
    });
    code.local_get(0).i32_wrap_i64().call(CALL).local_set(result);
    keys.for_each(|key| _ = code.local_get(entry).local_get(key).i64_store(field(key)));
    code.local_get(entry).local_get(result).i64_store(field(entry)).local_get(result).end();
    function
}

/// The function [`RUN`]. Before each trial it puts back `written` slots, from a table at
/// `first_values` of each one's address and value. Each trial leaves two words at `results`,
/// and has the memory from `room` on for its unboxed lists.
pub fn run(first_values: u32, written: usize, results: u32, room: u32, fuel: i64) -> Function {
    let mut function = Function::new([(2, ValType::I32), (3, ValType::I64)]);
    let [key, first, count, done, pair, state, word, work] = [0, 1, 2, 3, 4, 5, 6, 7];
    let mut code = function.instructions();
    code.loop_(BlockType::Empty);
    if written > 0 {
        code.i32_const(16 * written as i32).local_set(pair).loop_(BlockType::Empty);
        code.local_get(pair)
            .i32_const(16)
            .i32_sub()
            .local_tee(pair)
            .i64_load(at(first_values))
            .i32_wrap_i64();
        code.local_get(pair)
            .i64_load(at(first_values + 8))
            .i64_store(at(0))
            .local_get(pair)
            .br_if(0)
            .end();
    }
    code.i32_const(0).i64_const(fuel).i64_store(at(layout::FUEL));
    code.i32_const(0).i64_const(room.into()).i64_store(at(layout::ROOM));
    // Each trial has dice of its own, which depend on nothing but the key and its number.
    code.local_get(done).i64_extend_i32_u().local_get(first).i64_add().i64_const(GAMMA).i64_mul();
    code.local_get(key).i64_add().local_set(state);
    random(&mut code, state, word);
    code.local_get(done)
        .i32_const(16)
        .i32_mul()
        .i32_const(results as i32)
        .i32_add()
        .local_tee(pair);
    code.local_get(word).local_get(pair).call(TRIAL).i64_store(at(0));
    code.local_get(work)
        .i64_const(fuel + written as i64 + 10)
        .i64_add()
        .i32_const(0)
        .i64_load(at(layout::FUEL));
    code.i64_sub().local_tee(work).i64_const(layout::BATCH_WORK).i64_lt_s();
    code.local_get(done).i32_const(1).i32_add().local_tee(done).local_get(count).i32_lt_u();
    code.i32_and().br_if(0).end();
    code.i32_const(0).local_get(work).i64_store(at(layout::WORK)).local_get(done).end();
    function
}
