//! Hooks: rhai functions that are called like rules.
//!
//! The machine can't pause a script, and the odds can't fork one. So a hook is a pure function,
//! from its arguments and a *tape* of the answers that it has had so far, to its next *request*:
//! read this field, roll these dice, call that rule, or finish with this value. It runs the script
//! from the start, replaying the tape, until the script asks for something that has no answer yet.
//! The compiler wraps it in a loop that serves the request with ordinary instructions and adds the
//! answer to the tape. Play, odds, simulation and best play therefore need to know nothing of it.
//!
//! A [`Script`] is parsed once, and [analysed](Script::analyse) for all that one hook in it could
//! request. The compiler makes an [`Offer`] for each of those things, and a [`Hook`] of the lot.

mod analysis;
mod checkpoint;
mod compare;
mod compared;
mod convert;
mod fuel;
mod halt;
mod hook;
mod library;
mod ordering;
mod replay;
mod request;
mod sandbox;
mod script;
mod switches;
mod tree;
mod unused;

pub use analysis::{Declaration, Uses};
pub use hook::Hook;
pub use request::{Boundary, Ending, Offer, Part, Service};
pub use sandbox::is_built_in;
pub use script::Script;

/// The most bytes in a `.rhai` file.
pub const LONGEST_SCRIPT: usize = 60_000;
/// How deeply a script's expressions and blocks may nest.
pub const DEEPEST_CODE: usize = 48;
/// The most reads, writes, rolls, choices and calls in one call of a hook.
pub const MOST_REQUESTS: usize = 200;
/// The most operations in one call of a hook, counting every replay.
pub const MOST_OPERATIONS: u64 = 400_000;
/// The most functions of a script that may be running at once.
pub const DEEPEST_CALLS: usize = 16;
/// The most variables in one function.
pub const MOST_VARIABLES: usize = 256;
/// The most items in one value, counting those of the lists and records inside it.
pub const MOST_ITEMS: usize = 2_000;
/// The most bytes of text in one value.
pub const MOST_TEXT: usize = 5_000;
/// How deeply lists and records may nest.
pub const DEEPEST_VALUE: usize = 12;
/// The most lines that one call of a hook may add to an explanation.
pub const MOST_NOTES: usize = 200;
