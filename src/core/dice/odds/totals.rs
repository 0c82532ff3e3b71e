//! Which totals dice can give.

use dashu_int::UBig;

use super::term;
use crate::core::dice::{Budget, Dice, Faces, Modifier, Term};

/// The work that finding them may do.
const BUDGET: u64 = 100_000_000;
/// How many of one die's explosions are followed to find the totals that it skips.
const EXPLOSIONS_FOLLOWED: i64 = 100;

impl Dice {
    /// The least total and the greatest. There are none for dice that can't be rolled, that
    /// explode without a limit, or whose rerolls and counts are too many to follow.
    pub fn bounds(&self) -> Option<(i64, i64)> {
        self.validate().ok()?;
        let budget = &mut Budget::new(BUDGET);
        let ends = self.terms.iter().map(|(_, term)| match term.only_chooses() {
            true => Some(term.ends_without_extra_dice()),
            false => term::values::<UBig>(term, budget).ok().map(|values| values.ends()),
        });
        self.total_ends(ends.collect::<Option<Vec<_>>>()?)
    }

    /// The least and the greatest sum of the faces that are kept, if nothing explodes.
    pub fn size(&self) -> Option<(i64, i64)> {
        self.validate().ok()?;
        self.total_ends(self.terms.iter().map(|(_, term)| term.ends_without_extra_dice()))
    }

    /// Runs of numbers, in order, that hold every total. They hold nothing else, unless that is
    /// too costly to work out or several dice explode without a limit.
    pub fn totals(&self) -> Vec<(i64, i64)> {
        let is_unbroken = |(factor, term): &(i64, Term)| {
            factor.unsigned_abs() == 1
                && matches!(term.faces, Faces::Range(..))
                && term.only_chooses()
        };
        if !self.terms.iter().all(is_unbroken)
            && let Ok(odds) = self.odds::<UBig>(&mut Budget::new(BUDGET))
        {
            return odds.outcomes.into_iter().map(|(total, _)| (total, total)).collect();
        }
        self.bounds().map_or_else(|| self.endless_totals(), |bounds| vec![bounds])
    }

    fn endless_totals(&self) -> Vec<(i64, i64)> {
        if let [(1, Term { count: 1, faces: Faces::Range(1, sides), modifiers })] = &self.terms[..]
            && let [Modifier::Explode(None) | Modifier::Compound(None)] = modifiers[..]
        {
            let after = |tops: i64| (tops * sides).saturating_add(self.constant);
            let runs = (0..EXPLOSIONS_FOLLOWED)
                .map(|tops| (after(tops).saturating_add(1), after(tops + 1) - 1));
            return runs.chain([(after(EXPLOSIONS_FOLLOWED), i64::MAX)]).collect();
        }
        // Where no die takes anything away, more dice never lower the total.
        let least = self.terms.iter().try_fold(self.constant, |sum, (factor, term)| {
            let only_adds =
                *factor > 0 && term.failure().is_none() && term.clamped(term.faces.ends().0) >= 0;
            let least = if term.counts() { 0 } else { term.ends_without_extra_dice().0 };
            sum.checked_add(least.checked_mul(*factor).filter(|_| only_adds)?)
        });
        vec![(least.unwrap_or(i64::MIN), i64::MAX)]
    }
}

impl Term {
    /// Whether it does no more than keep, drop, raise and lower the dice that it starts with.
    fn only_chooses(&self) -> bool {
        self.modifiers.iter().all(|modifier| modifier.keeps() || modifier.clamps())
    }

    /// The least and the greatest sum of as many dice as it keeps when none explodes.
    fn ends_without_extra_dice(&self) -> (i64, i64) {
        let (kept, (low, high)) = (self.ranks(self.count as usize).len() as i64, self.faces.ends());
        (kept * self.clamped(low), kept * self.clamped(high))
    }
}
