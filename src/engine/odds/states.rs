//! Weighted states. A state is a short run of words.

use std::ops::Range;

use super::index::Index;
use super::mass::Mass;
use super::rows::Rows;
use crate::core::ir::Word;

/// Marks probability that was cut off. Any other number is a refusal's.
pub const CUT_OFF: u32 = 0;

/// Several distributions, or *groups*, that go through the same stages together: one for each
/// point of a sweep, or each key of a region.
#[derive(Debug)]
pub struct States<W> {
    pub rows: Rows,
    pub weights: Vec<W>,
    pub groups: Vec<Group<W>>,
    /// A bound on the error from rounding, summed over the rows of any one group.
    pub error: f64,
}

#[derive(Debug)]
pub struct Group<W> {
    pub rows: Range<usize>,
    /// What its weights are out of.
    pub total: W,
    /// The weight that was refused or cut off, in the order of the reasons' numbers.
    pub stopped: Vec<(u32, W)>,
}

impl<W: Mass> Group<W> {
    pub fn stop(&mut self, why: u32, weight: W) {
        match self.stopped.binary_search_by_key(&why, |stopped| stopped.0) {
            Ok(n) => self.stopped[n].1.add_to(&weight),
            Err(n) => self.stopped.insert(n, (why, weight)),
        }
    }

    /// Puts what has stopped out of a total that is `multiplier` times as great.
    pub fn scale(&mut self, multiplier: &W) {
        if W::EXACT {
            self.total = self.total.times(multiplier);
            self.stopped.iter_mut().for_each(|stopped| stopped.1 = stopped.1.times(multiplier));
        }
    }
}

impl<W: Mass> States<W> {
    pub fn new(width: usize) -> Self {
        States { rows: Rows::new(width), weights: Vec::new(), groups: Vec::new(), error: 0.0 }
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = Word>, weight: W) {
        self.rows.push(row);
        self.weights.push(weight);
    }

    /// Makes a group of the rows pushed since the last one.
    pub fn end_group(&mut self, total: W, stopped: Vec<(u32, W)>) {
        let start = self.groups.last().map_or(0, |group| group.rows.end);
        self.groups.push(Group { rows: start..self.rows.len(), total, stopped });
    }

    /// Adds a group that is sure to be this row.
    pub fn push_certain(&mut self, row: impl IntoIterator<Item = Word>) {
        self.push(row, W::one());
        self.end_group(W::one(), Vec::new());
    }

    /// States in which each of these rows is a group that is sure to be it.
    pub fn of_each(rows: Rows) -> Self {
        let group = |n| Group { rows: n..n + 1, total: W::one(), stopped: Vec::new() };
        let (weights, groups) = (vec![W::one(); rows.len()], (0..rows.len()).map(group).collect());
        States { rows, weights, groups, error: 0.0 }
    }

    pub fn append(&mut self, other: States<W>) {
        if self.groups.is_empty() {
            return *self = other;
        }
        let offset = self.rows.len();
        self.rows.extend(&other.rows.columns(), 0..other.rows.len());
        self.weights.extend(other.weights);
        let moved = |group: Group<W>| Group {
            rows: group.rows.start + offset..group.rows.end + offset,
            ..group
        };
        self.groups.extend(other.groups.into_iter().map(moved));
        self.error = self.error.max(other.error);
    }

    pub fn bytes(&self) -> usize {
        let digits = self.weights.last().map_or(0, |weight| weight.words() as usize);
        self.rows.bytes()
            + self.weights.len() * (size_of::<W>() + 8 * digits)
            + self.groups.len() * size_of::<Group<W>>()
    }
}

/// What a factor has given so far. The outcomes for key `n` are group `n`.
pub struct Cache<W> {
    pub keys: Index,
    pub outcomes: States<W>,
    /// How many rows have been looked up.
    pub uses: usize,
    /// How many pairs were merged into the outcomes.
    pub pairs: usize,
}

impl<W: Mass> Cache<W> {
    pub fn bytes(&self) -> usize {
        self.keys.bytes() + self.outcomes.bytes()
    }
}
