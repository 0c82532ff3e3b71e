//! A roll as one look-up, however many dice and modifiers it has (Walker's alias method).
//!
//! A table is a word that gives the bits of its length, and then its columns. The top bits of a
//! random word pick a column, and the others pick one of the two results in it.

use crate::core::dice::{Budget, Dice};
use crate::core::ir::{Heap, Word};
use crate::engine::circuit::Chance;

/// The bytes of a column: a threshold, the result below it, and the result otherwise.
pub const COLUMN: i32 = 24;

/// The work that a handful of small dice may have, as keeping the best of exploding ones needs.
/// A game has few such rolls.
const HANDFUL_WORK: u64 = 20_000_000;

/// The most work that may go into the odds of a table, and the most results that it may have.
#[derive(Clone, Copy)]
pub struct Limits(u64, usize);

impl Limits {
    /// For dice that are written in the rules, of which there are few.
    pub const WRITTEN: Limits = Limits(2_000_000, 4_096);
    /// For dice that are worked out in a trial, of which there may be any number.
    pub const WORKED_OUT: Limits = Limits(400_000, 1_024);
}

/// The table of a roll, and the work that it took to make or to give up on. What its odds cut off
/// is less likely than any one random word.
pub fn table(
    chance: Chance,
    args: &[Word],
    heap: &mut Heap,
    limits: Limits,
) -> (Option<Vec<Word>>, u64) {
    let most = match chance {
        Chance::Total(_) if is_handful(&Dice::decode(heap.items(args[0]))) => HANDFUL_WORK,
        _ => limits.0,
    };
    let mut budget = Budget::new(most);
    let odds =
        chance.odds::<f64>(args, heap, &mut budget).ok().filter(|it| it.outcomes.len() <= limits.1);
    (odds.map(|odds| columns(odds.outcomes)), most - budget.left())
}

fn is_handful(dice: &Dice) -> bool {
    let mut modified = dice.terms.iter().filter(|(_, term)| !term.modifiers.is_empty()).peekable();
    modified.peek().is_some()
        && modified.all(|(_, term)| term.count <= 10 && term.faces.len() <= 12)
}

fn columns(mut shares: Vec<(Word, f64)>) -> Vec<Word> {
    let length = shares.len().next_power_of_two().max(2);
    shares.resize(length, (shares[0].0, 0.0));
    shares.iter_mut().for_each(|share| share.1 *= length as f64);
    let (mut small, mut large): (Vec<_>, Vec<_>) =
        shares.into_iter().partition(|share| share.1 < 1.0);
    let mut words = vec![length.ilog2().into()];
    while let Some((result, share)) = small.pop().or_else(|| large.pop()) {
        let mut other = result;
        if let Some(giver) = large.last_mut().filter(|_| share < 1.0) {
            (other, giver.1) = (giver.0, giver.1 - (1.0 - share));
            small.extend(large.pop_if(|giver| giver.1 < 1.0));
        }
        words.extend([(share * 2f64.powi(64)) as u64 as Word, result, other]);
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_columns_share_out_each_chance() {
        let chances = [(3, 0.5), (-1, 0.125), (9, 0.3), (4, 0.07), (5, 0.005)];
        let words = columns(chances.to_vec());
        assert_eq!(words[0], 3);
        for (result, chance) in chances {
            let share = |column: &[Word]| {
                let below = column[0] as u64 as f64 / 2f64.powi(64);
                below * f64::from(column[1] == result)
                    + (1.0 - below) * f64::from(column[2] == result)
            };
            assert!((words[1..].chunks(3).map(share).sum::<f64>() / 8.0 - chance).abs() < 1e-15);
        }
    }
}
