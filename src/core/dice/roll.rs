//! Rolling: the meaning of dice notation, which the odds must agree with.
//!
//! The whole pool is rolled, and then each modifier works on what the one before it left.
//!
//! - Dice that show the same number are alike, so it never matters which of them a keep takes.
//! - A modifier's extra dice are plain rolls, in waves. Earlier modifiers don't touch them.
//! - After `!!` a die shows its sum, and that is what later modifiers test.
//! - `cs` discards the dice that don't match, and makes the term's value the number of dice left.
//! - With `df`, failures are never discarded, and each counts as -1.

use std::ops::Range;

use super::{Dice, Faces, Fault, Modifier, Term, Test};

/// Where faces come from: a generator, or dice that someone rolled by hand.
pub trait Source {
    /// The next die, which must show one of `faces`.
    fn face(&mut self, faces: &Faces) -> Result<i64, Fault>;
}

/// A source that adds one to a count for each die, since explosions and rerolls can make them many.
pub struct Counted<'a>(pub &'a mut dyn Source, pub &'a mut u64);

impl Source for Counted<'_> {
    fn face(&mut self, faces: &Faces) -> Result<i64, Fault> {
        *self.1 += 1;
        self.0.face(faces)
    }
}

/// What sets off a modifier that rolls.
#[derive(Debug, Clone, Copy)]
pub struct Trigger {
    pub test: Test,
    pub number: i64,
    /// The most waves of dice that it rolls.
    pub waves: Option<i64>,
}

impl Trigger {
    /// Whether a die that shows `face` sets it off.
    pub fn is_met(self, face: i64) -> bool {
        self.test.passes(face, self.number)
    }
}

impl Dice {
    /// Rolls every term, left to right, and adds them up.
    pub fn roll(&self, source: &mut dyn Source) -> Result<i64, Fault> {
        self.validate()?;
        let mut total = i128::from(self.constant);
        for (factor, term) in &self.terms {
            let part = i128::from(*factor) * i128::from(term.value(source)?);
            total = total.checked_add(part).ok_or_else(Fault::overflow)?;
        }
        i64::try_from(total).map_err(|_| Fault::overflow())
    }
}

impl Term {
    /// Rolls the term and gives the dice that it keeps, highest first.
    pub fn pool(&self, source: &mut dyn Source) -> Result<Vec<i64>, Fault> {
        self.validate()?;
        let mut pool = self.kept(source)?;
        sort(&mut pool);
        Ok(pool)
    }

    /// Whether the term's value is how many dice it keeps, rather than their sum.
    pub fn counts(&self) -> bool {
        self.modifiers.iter().any(|modifier| matches!(modifier, Modifier::Count(..)))
    }

    /// How many dice it keeps, if that is the same on every roll.
    pub fn kept_count(&self) -> Option<usize> {
        let varies = self.counts() || self.modifiers.iter().any(Modifier::adds_dice);
        (!varies).then(|| self.ranks(self.count as usize).len())
    }

    /// The ranks that its keeps and drops leave of `dice` dice.
    pub(super) fn ranks(&self, dice: usize) -> Range<usize> {
        self.modifiers.iter().fold(0..dice, |ranks, it| it.narrow(ranks.clone()).unwrap_or(ranks))
    }

    /// What its `min`s and `max`es make of a face.
    pub fn clamped(&self, face: i64) -> i64 {
        self.modifiers.iter().fold(face, |face, modifier| modifier.clamp(face))
    }

    /// The test of its `df`.
    pub(super) fn failure(&self) -> Option<(Test, i64)> {
        match self.modifiers.last()? {
            Modifier::Deduct(test, number) => Some((*test, *number)),
            _ => None,
        }
    }

    fn fails(&self, face: i64) -> bool {
        self.failure().is_some_and(|(test, number)| test.passes(face, number))
    }

    /// Whether a die that shows `face` is left in the pool by `modifier`, if that is a `cs`.
    pub(super) fn survives(&self, modifier: &Modifier, face: i64) -> bool {
        match *modifier {
            Modifier::Count(test, number) => test.passes(face, number) || self.fails(face),
            _ => true,
        }
    }

    /// Applies a modifier that rolls nothing to a pool that is highest first.
    pub(super) fn select(&self, modifier: &Modifier, pool: &mut Vec<i64>) {
        if let Some(ranks) = modifier.narrow(0..pool.len()) {
            pool.truncate(ranks.end);
            pool.drain(..ranks.start);
        } else {
            pool.retain_mut(|face| {
                *face = modifier.clamp(*face);
                self.survives(modifier, *face)
            });
        }
    }

    /// The value of the term when it keeps `pool`. The limits on faces and rolls keep it in range.
    pub(super) fn score(&self, pool: &[i64]) -> i64 {
        if !self.counts() {
            return pool.iter().sum();
        }
        pool.iter().map(|&face| if self.fails(face) { -1 } else { 1 }).sum()
    }

    fn value(&self, source: &mut dyn Source) -> Result<i64, Fault> {
        if self.modifiers.is_empty() {
            return (0..self.count).map(|_| source.face(&self.faces)).sum();
        }
        Ok(self.score(&self.kept(source)?))
    }

    fn kept(&self, source: &mut dyn Source) -> Result<Vec<i64>, Fault> {
        let mut roll = || source.face(&self.faces);
        let mut pool = (0..self.count).map(|_| roll()).collect::<Result<Vec<_>, _>>()?;
        for modifier in &self.modifiers {
            let Some(trigger) = modifier.trigger(&self.faces) else {
                sort(&mut pool);
                self.select(modifier, &mut pool);
                continue;
            };
            let mut live: Vec<_> =
                (0..pool.len()).filter(|&die| trigger.is_met(pool[die])).collect();
            for _ in 0..trigger.waves.unwrap_or(i64::MAX) {
                if live.is_empty() {
                    break;
                }
                for die in std::mem::take(&mut live) {
                    let face = roll()?;
                    match modifier {
                        Modifier::Explode(_) | Modifier::ExplodeOn(..) => pool.push(face),
                        Modifier::Compound(_) => pool[die] += face,
                        _ => pool[die] = face,
                    }
                    if trigger.is_met(face) {
                        live.push(die);
                    }
                }
            }
        }
        Ok(pool)
    }
}

/// Puts a pool highest first.
pub(super) fn sort(pool: &mut [i64]) {
    pool.sort_unstable_by(|a, b| b.cmp(a));
}

impl Modifier {
    /// Whether the modifier rolls dice, rather than choosing among them.
    pub fn rolls(&self) -> bool {
        use Modifier::{Compound, Reroll, RerollOnce};
        self.adds_dice() || matches!(self, Compound(_) | RerollOnce(..) | Reroll(..))
    }

    /// Whether it makes the pool larger.
    pub fn adds_dice(&self) -> bool {
        matches!(self, Modifier::Explode(_) | Modifier::ExplodeOn(..))
    }

    /// Whether it keeps or drops dice by their rank.
    pub fn keeps(&self) -> bool {
        self.narrow(0..0).is_some()
    }

    /// Whether it is a `min` or a `max`.
    pub fn clamps(&self) -> bool {
        matches!(self, Modifier::Minimum(_) | Modifier::Maximum(_))
    }

    fn clamp(&self, face: i64) -> i64 {
        match *self {
            Modifier::Minimum(least) => face.max(least),
            Modifier::Maximum(most) => face.min(most),
            _ => face,
        }
    }

    /// What sets it off, if it rolls.
    pub fn trigger(&self, faces: &Faces) -> Option<Trigger> {
        let (test, number, waves) = match *self {
            Modifier::Explode(most) | Modifier::Compound(most) => {
                (Test::Equal, faces.ends().1, most)
            }
            Modifier::ExplodeOn(test, number, most) => (test, number, most),
            Modifier::RerollOnce(test, number) => (test, number, Some(1)),
            Modifier::Reroll(test, number) => (test, number, None),
            _ => return None,
        };
        Some(Trigger { test, number, waves })
    }

    /// For a keep or a drop: which of `ranks` it leaves, where the highest die has the first rank.
    pub(super) fn narrow(&self, ranks: Range<usize>) -> Option<Range<usize>> {
        let some = |n: i64| n.min(ranks.len() as i64) as usize;
        match *self {
            Modifier::KeepHighest(n) => Some(ranks.start..ranks.start + some(n)),
            Modifier::KeepLowest(n) => Some(ranks.end - some(n)..ranks.end),
            Modifier::DropHighest(n) => Some(ranks.start + some(n)..ranks.end),
            Modifier::DropLowest(n) => Some(ranks.start..ranks.end - some(n)),
            _ => None,
        }
    }
}
