//! Counts a script's work, so that one that runs away is stopped at the same point every time.
//!
//! rhai's own count treats copying a long list as one operation, and starts afresh at each replay.
//! Here a variable costs in proportion to what it holds, and a replay also pays for all the earlier
//! ones. It can work that out from the tape alone: each of them ended where an answer is now read.

use std::cell::Cell;

use rhai::{Dynamic, Engine, Position};

use super::halt::Halt;
use super::{DEEPEST_VALUE, MOST_ITEMS, MOST_OPERATIONS};

/// The operations allowed beyond the limit, for finding a place to point at.
const GRACE: u64 = 100;
/// The deepest code in the deepest calls could fill a thread's stack, so it may use only this.
const MOST_STACK: usize = 1 << 20;

thread_local! {
    /// Where the stack stood when this replay started.
    static STACK: Cell<usize> = const { Cell::new(0) };
    /// The operations of this replay.
    static USED: Cell<u64> = const { Cell::new(0) };
    /// The operations of the replays before it.
    static EARLIER: Cell<u64> = const { Cell::new(0) };
}

/// Makes an engine count.
pub fn meter(engine: &mut Engine) {
    // rhai drops the place from these errors, so the script runs on a little to reach a variable.
    engine.on_progress(|_| {
        if stack_top().abs_diff(STACK.get()) > MOST_STACK {
            Halt::Stop("has code and calls nested too deeply".into()).raise(Position::NONE);
        } else if charge(1) > MOST_OPERATIONS + GRACE {
            Halt::too_long().raise(Position::NONE);
        }
        Halt::is_raised().then_some(Dynamic::UNIT)
    });
    engine.on_var(|name, _, context| {
        let (mut items, mut bytes) = (0, 0);
        let value = context.scope().get(name);
        let halt = if value.is_some_and(|value| !measure(value, 0, &mut items, &mut bytes)) {
            Halt::too_large()
        } else if charge(items / 4 + bytes / 32) > MOST_OPERATIONS {
            Halt::too_long()
        } else {
            return Ok(None);
        };
        Err(halt.raised_at(Position::NONE))
    });
}

/// Counts some operations, and gives the total of this replay and the earlier ones.
pub fn charge(operations: usize) -> u64 {
    USED.set(USED.get() + operations as u64);
    USED.get() + EARLIER.get()
}

/// Adds up what a value holds. Gives false as soon as it is too large or too deep.
fn measure(value: &Dynamic, depth: usize, items: &mut usize, bytes: &mut usize) -> bool {
    let inner = |part: &Dynamic| {
        *items += 1;
        depth < DEEPEST_VALUE && *items <= MOST_ITEMS && measure(part, depth + 1, items, bytes)
    };
    if let Ok(list) = value.as_array_ref() {
        list.iter().all(inner)
    } else if let Ok(record) = value.as_map_ref() {
        record.values().all(inner)
    } else {
        *bytes += value.as_immutable_string_ref().map_or(0, |text| text.len());
        true
    }
}

/// Notes that an earlier replay ended here.
pub fn replay_ended_here() {
    EARLIER.set(EARLIER.get() + USED.get());
}

/// Starts a replay.
pub fn start() {
    USED.set(0);
    EARLIER.set(0);
    STACK.set(stack_top());
}

/// The count for a checkpoint. It is rounded down, so that checkpoints seldom differ only in that.
pub fn rounded() -> u64 {
    let step = MOST_OPERATIONS / 100;
    charge(0) / step * step
}

/// Goes on from a checkpoint's count.
pub fn resume(earlier: u64) {
    EARLIER.set(earlier);
}

/// The operations of this replay.
pub fn used() -> u64 {
    USED.get()
}

fn stack_top() -> usize {
    let local = 0u8;
    std::ptr::from_ref(std::hint::black_box(&local)).addr()
}
