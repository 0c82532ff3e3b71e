//! The odds of the next of some like dice in their order, given the one before.

use super::engine::Engine;
use super::index::Index;
use super::mass::{Mass, ROUNDING};
use super::plan::Plan;
use super::rows::Rows;
use super::states::{Group, States};
use super::tails::shorten;
use crate::core::ir::Word;
use crate::engine::circuit::{Interrupt, Rank};

/// What comes of one die, in the order of drawing: each face or each reason for stopping, its weight,
/// and the weight of all that come after it.
type Faces<W> = Vec<(Result<Word, u32>, W, W)>;

/// The value and the ties that a key leaves no doubt of.
pub fn settled(rank: &Rank<Plan>, left: Word, before: Word, ties: Word) -> Option<[Word; 2]> {
    match (left, ties) {
        (..=0, _) => Some([rank.last, 0]),
        (_, 1..) => Some([before, ties - 1]),
        _ => None,
    }
}

/// Whether a face is still to come after this one.
pub fn follows(rank: &Rank<Plan>, face: Word, before: Word, ties: Word) -> bool {
    ties < 0 || in_order(face, rank.descending) > in_order(before, rank.descending)
}

/// A key that rises in the order of drawing.
pub fn in_order(face: Word, descending: bool) -> Word {
    if descending { !face } else { face }
}

impl<W: Mass> Engine<'_, W> {
    /// Adds a group for each key.
    pub(super) fn ranks(
        &mut self,
        rank: &Rank<Plan>,
        keys: &Rows,
        out: &mut States<W>,
    ) -> Result<(), Interrupt> {
        let own = |n: usize| [0, 1, 2].map(|column| keys.column(column)[n]);
        let (mut inputs, mut numbers) = (Index::default(), vec![0; keys.len()]);
        let columns = &keys.columns()[3..];
        for (n, [left, before, ties]) in (0..keys.len()).map(own).enumerate() {
            if settled(rank, left, before, ties).is_none() {
                inputs.intern(columns, n..n + 1, |_, number| numbers[n] = number);
            }
        }
        let mut dice = States::new(1);
        if inputs.len() > 0 {
            dice = self.plan(&rank.die, States::of_each(inputs.rows(0..inputs.len())), false)?;
        }
        if self.cuts_corners {
            shorten(&mut dice);
        }
        let dice_faces = faces(&dice, rank.descending);
        for (n, [left, before, ties]) in (0..keys.len()).map(own).enumerate() {
            if let Some(row) = settled(rank, left, before, ties) {
                out.push_certain(row);
                continue;
            }
            let all = &dice_faces[numbers[n]];
            let passed = all.partition_point(|(face, ..)| {
                ties >= 0 && !face.is_ok_and(|face| follows(rank, face, before, ties))
            });
            self.next_rank(rank, &all[passed..], left as usize, out)?;
            let roundings = (all.len() + 4 * rank.wanted) as f64 * ROUNDING;
            let error = roundings + if ties < 0 { dice.error } else { 0.0 };
            out.error = out.error.max(if W::EXACT { 0.0 } else { left as f64 * error });
            self.fit(out.bytes())?;
        }
        Ok(())
    }

    /// Adds the group for `left` dice that all show one of these faces.
    fn next_rank(
        &mut self,
        rank: &Rank<Plan>,
        faces: &[(Result<Word, u32>, W, W)],
        left: usize,
        out: &mut States<W>,
    ) -> Result<(), Interrupt> {
        let Some((_, first, rest)) = faces.first() else {
            out.push_certain([rank.last, 0]);
            return Ok(());
        };
        let (mut all, mut reached) = (first.clone(), W::one());
        all.add_to(rest);
        let (mut rows, mut stopped) = (Vec::new(), Vec::new());
        for (face, these, others) in faces {
            let enough = if face.is_ok() { rank.wanted.min(left) } else { 1 };
            let ways = W::split(left, enough, these, others, &mut self.run.budget)
                .map_err(|_| Interrupt::TooBig)?;
            for (shown, ways) in ways.iter().enumerate().skip(1) {
                let unread = W::unread(others, if shown < enough { left - shown } else { 0 });
                match (*face, reached.times(ways).times(&unread)) {
                    (_, weight) if weight.is_zero() => {}
                    (Ok(face), weight) => rows.push(([face, shown as Word - 1], weight)),
                    (Err(why), weight) => stopped.push((why, weight)),
                }
            }
            reached = reached.times(&ways[0]);
        }
        // Tails are cut from the end.
        if rank.descending {
            rows.reverse();
        }
        rows.into_iter().for_each(|(row, weight)| out.push(row, weight));
        out.end_group(W::unread(&all, left), stopped);
        Ok(())
    }
}

fn faces<W: Mass>(dice: &States<W>, descending: bool) -> Vec<Faces<W>> {
    let of_die = |group: &Group<W>| {
        let mut rows = Vec::from_iter(group.rows.clone());
        rows.sort_unstable_by_key(|&n| in_order(dice.rows.column(0)[n], descending));
        let shown = rows.into_iter().map(|n| (Ok(dice.rows.column(0)[n]), &dice.weights[n]));
        let stopped = group.stopped.iter().map(|(why, weight)| (Err(*why), weight));
        let (mut faces, mut after) = (Vec::new(), W::zero());
        for (face, weight) in stopped.chain(shown).rev().filter(|it| !it.1.is_zero()) {
            faces.push((face, weight.clone(), after.clone()));
            after.add_to(weight);
        }
        faces.reverse();
        faces
    };
    dice.groups.iter().map(of_die).collect()
}
