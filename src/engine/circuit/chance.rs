//! The kinds of chance in a circuit: the odds of each, and one draw of each.

use super::Interrupt;
use crate::core::diagnostic::Span;
use crate::core::dice::{Budget, Counted, Dice, Generator, Spread, Unsolved, Weight, share_odds};
use crate::core::ir::{Heap, NONE, Word};

/// The work of rolling one die, in a budget's units.
const A_DIE: u64 = 4;

#[derive(Debug, Clone, Copy)]
pub enum Chance {
    /// Of dice: their total.
    Total(Span),
    /// Of dice: the faces kept.
    Pool(Span),
    /// Of dice: 0, if they can be rolled.
    Valid(Span),
    /// Of the dice left and the faces left: how many dice show the next face.
    Share,
    /// Of a list: an item.
    Pick(Span),
    /// Of a count: a number below it, or 0 if there is none.
    Index,
}

impl Chance {
    /// Where its dice are written.
    pub fn span(self) -> Option<Span> {
        match self {
            Chance::Total(span) | Chance::Pool(span) | Chance::Valid(span) | Chance::Pick(span) => {
                Some(span)
            }
            Chance::Share | Chance::Index => None,
        }
    }

    /// How likely each result is.
    pub fn odds<W: Weight>(
        self,
        args: &[Word],
        heap: &mut Heap,
        budget: &mut Budget,
    ) -> Result<Spread<Word, W>, Interrupt> {
        let dice = |heap: &Heap| Dice::decode(heap.items(args[0]));
        let spread = match self {
            Chance::Total(_) => dice(heap).odds(budget),
            Chance::Valid(_) => {
                dice(heap).validate().map(|()| Spread::evenly(&[0])).map_err(Unsolved::Fault)
            }
            Chance::Share => share_odds(args[0], args[1], budget),
            Chance::Index => Ok(Spread::evenly(&Vec::from_iter(0..args[0].max(1)))),
            Chance::Pick(_) if heap.items(args[0]).is_empty() => Ok(Spread::evenly(&[NONE])),
            Chance::Pick(_) => Ok(Spread::evenly(heap.items(args[0]))),
            Chance::Pool(_) => match dice(heap).terms.first() {
                Some((_, term)) => {
                    term.pool_odds(budget).map(|Spread { outcomes, total, cut_off }| {
                        let outcomes =
                            outcomes.into_iter().map(|(faces, weight)| (heap.pack(&faces), weight));
                        Spread { outcomes: outcomes.collect(), total, cut_off }
                    })
                }
                None => Ok(Spread::evenly(&[heap.pack(&[])])),
            },
        };
        spread.map_err(|unsolved| Interrupt::from_dice(unsolved, self.span().unwrap_or_default()))
    }

    /// One result, and the work that it took.
    pub fn draw(
        self,
        args: &[Word],
        heap: &mut Heap,
        generator: &mut Generator,
    ) -> Result<(Word, u64), Interrupt> {
        let mut below = |count: usize| generator.below(count as u64) as usize;
        let dice = match self {
            Chance::Total(_) | Chance::Pool(_) | Chance::Valid(_) => {
                Dice::decode(heap.items(args[0]))
            }
            Chance::Share => {
                let shown = (0..args[0]).filter(|_| below(args[1].max(1) as usize) == 0).count();
                return Ok((shown as Word, A_DIE * args[0].max(1) as u64));
            }
            Chance::Index => return Ok((below(args[0].max(0) as usize) as Word, A_DIE)),
            Chance::Pick(_) => {
                let items = heap.items(args[0]);
                return Ok((items.get(below(items.len())).copied().unwrap_or(NONE), A_DIE));
            }
        };
        let mut rolled = 0;
        let source = &mut Counted(generator, &mut rolled);
        let word = match (self, dice.terms.as_slice()) {
            (Chance::Valid(_), _) => dice.validate().map(|()| 0),
            (Chance::Pool(_), [(_, term)]) => term.pool(source).map(|faces| heap.pack(&faces)),
            _ => dice.roll(source),
        };
        let word = word.map_err(|fault| fault.at(self.span().unwrap_or_default()))?;
        // Each modifier may sort the pool.
        let modifiers = dice.terms.iter().map(|(_, term)| term.modifiers.len()).max().unwrap_or(0);
        Ok((word, 60 + rolled * (A_DIE + 16 * modifiers as u64)))
    }
}
