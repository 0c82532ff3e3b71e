//! Cutting off the far corners where endless tails meet.
//!
//! Each exploding die is cut off where it is negligible. Several together still have many states
//! in which all are far out at once, and those are nearly all the work of a large join.

use super::mass::{Mass, Ratio};
use super::states::{CUT_OFF, Group, States};

/// A group's join is left whole unless it has more pairs than this.
const FEWEST_PAIRS: usize = 50_000;
/// The most probability that one join cuts off a group.
const NEGLIGIBLE: f64 = 1e-15;
/// How many times less is cut off one die of a pool.
const FOR_ONE_DIE: usize = 4;

/// How many of its outcomes each row is joined with. The chance of the rest is added to what its
/// group has cut off. A group with no endless tail, on either side, keeps every pair.
pub fn joined<W: Mass>(
    states: &mut States<W>,
    factor: &States<W>,
    keys: &[u32],
    may_cut: bool,
) -> Vec<u32> {
    let drawn = |row: usize| &factor.groups[keys[row] as usize];
    let mut counts = Vec::from_iter((0..keys.len()).map(|row| drawn(row).rows.len() as u32));
    let mut tails = None;
    for group in states.groups.iter_mut().filter(|_| may_cut) {
        let pairs: usize = counts[group.rows.clone()].iter().map(|&count| count as usize).sum();
        if pairs <= FEWEST_PAIRS || !(is_cut(group) || group.rows.clone().map(drawn).any(is_cut)) {
            continue;
        }
        let tails = tails.get_or_insert_with(|| tails_of(factor));
        let (most, mut lost) = (NEGLIGIBLE / group.rows.len() as f64, 0.0);
        for row in group.rows.clone() {
            let (weight, tails) = (float(&states.weights[row]), &tails[drawn(row).rows.clone()]);
            let count = tails.partition_point(|tail| weight * tail > most);
            lost += tails.get(count).map_or(0.0, |tail| weight * tail);
            counts[row] = count as u32;
        }
        W::cut_off(lost).into_iter().for_each(|weight| group.stop(CUT_OFF, weight));
    }
    counts
}

/// Cuts off the least likely outcomes of dice that have an endless tail. They keep a weight of zero.
pub fn shorten<W: Mass>(dice: &mut States<W>) {
    for group in dice.groups.iter_mut().filter(|group| is_cut(group)) {
        let (weights, mut lost) = (&mut dice.weights[group.rows.clone()], 0.0);
        let most = NEGLIGIBLE / (FOR_ONE_DIE * weights.len()) as f64;
        for weight in weights.iter_mut().filter(|weight| float(&**weight) < most) {
            lost += float(&std::mem::replace(weight, W::zero()));
        }
        W::cut_off(lost).into_iter().for_each(|weight| group.stop(CUT_OFF, weight));
    }
}

fn is_cut<W>(group: &Group<W>) -> bool {
    group.stopped.iter().any(|stopped| stopped.0 == CUT_OFF)
}

fn float<W: Mass>(weight: &W) -> f64 {
    weight.clone().over(&W::one()).float()
}

/// For each outcome, the chance of it or a later one of its group.
fn tails_of<W: Mass>(factor: &States<W>) -> Vec<f64> {
    let mut tails = Vec::from_iter(factor.weights.iter().map(float));
    for group in &factor.groups {
        group.rows.clone().skip(1).rev().for_each(|row| tails[row - 1] += tails[row]);
    }
    tails
}
