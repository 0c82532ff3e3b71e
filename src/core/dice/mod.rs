//! Dice notation: what a term means when it is rolled, and the odds of its results.

mod algebra;
mod arithmetic;
mod budget;
mod disputed;
mod faces;
mod fault;
mod generator;
mod odds;
mod roll;
mod term;
#[cfg(test)]
mod tests;
mod validate;

mod words;

pub use budget::{Budget, Unsolved};
pub use fault::Fault;
pub use generator::Generator;
pub use odds::{Spread, Weight, share_odds};
pub use roll::{Counted, Source};
pub use term::{Dice, Faces, Modifier, Term, Test};
pub use validate::MAX_MODIFIERS;
