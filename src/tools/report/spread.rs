//! Several distributions, lined up by outcome.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::statistic::share_of;
use crate::core::ir::Value;
use crate::session::{Chance, Distribution};

/// The most that a tail may hold and still be set aside as negligible.
const TAIL: f64 = 0.000_05;

/// A way to add up the chances of outcomes that have an order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cumulative {
    /// Each outcome, or a later one.
    AtLeast,
    /// Each outcome, or an earlier one.
    AtMost,
}

impl Cumulative {
    /// As a column's heading.
    pub fn words(self) -> &'static str {
        if self == Self::AtLeast { "at least" } else { "at most" }
    }
}

/// Every outcome that any of some distributions has, with its chance in each.
#[derive(Debug)]
pub struct Spread<'a> {
    /// The distributions.
    pub sides: Vec<&'a Distribution>,
    /// The outcomes, in order. Those of different rulesets are one if they have one name.
    pub values: Vec<&'a Value>,
    /// For each side and outcome, its place among the side's own, and its probability.
    cells: Vec<Vec<Option<(usize, f64)>>>,
}

impl<'a> Spread<'a> {
    /// Lines up these distributions.
    pub fn new(sides: impl IntoIterator<Item = &'a Distribution>) -> Self {
        let sides: Vec<_> = sides.into_iter().collect();
        let mut values: Vec<_> =
            sides.iter().flat_map(|side| &side.outcomes).map(|outcome| &outcome.value).collect();
        // Two rulesets' own enums have no order in common, so each keeps its own.
        let mut names = FxHashMap::default();
        let mut clashes = |value: &'a Value| match value {
            Value::Named(place, name) => *names.entry(place).or_insert(name) != name,
            _ => false,
        };
        if !values.iter().any(|value| clashes(value)) {
            values.sort();
        }
        let mut places = FxHashMap::default();
        let key = |value| if sides.len() > 1 { Key::of(value) } else { Key::Plain(value) };
        values.retain(|value| {
            let next = places.len();
            *places.entry(key(*value)).or_insert(next) == next
        });
        let line_up = |side: &&'a Distribution| {
            let mut cells = vec![None; values.len()];
            for (at, outcome) in side.outcomes.iter().enumerate() {
                cells[places[&key(&outcome.value)]] = Some((at, outcome.chance.probability()));
            }
            cells
        };
        let cells = sides.iter().map(line_up).collect();
        Self { sides, values, cells }
    }

    /// The outcomes as numbers, if they all are.
    pub fn numbers(&self) -> Option<Vec<i64>> {
        let number =
            |value: &&Value| if let Value::Int(number) = value { Some(*number) } else { None };
        self.values.iter().map(number).collect()
    }

    /// One side's chance of the outcome at this place, if it can happen.
    pub fn chance(&self, side: usize, place: usize) -> Option<&'a Chance> {
        self.cells[side][place].map(|(at, _)| &self.sides[side].outcomes[at].chance)
    }

    /// One side's chance of any of the outcomes at these places.
    pub fn share(&self, side: usize, places: impl IntoIterator<Item = usize>) -> f64 {
        let cells = places.into_iter().filter_map(|place| self.cells[side][place]);
        let (count, sum) = cells.fold((0, 0.0), |(count, sum), (_, more)| (count + 1, sum + more));
        share_of(self.sides[side], count, sum)
    }

    /// One side's chance of at least, or at most, each outcome.
    pub fn cumulative(&self, side: usize, way: Cumulative) -> Vec<f64> {
        let (point, mut cells) = (self.sides[side], self.cells[side].clone());
        let mut own: Vec<_> = cells.iter().flatten().copied().collect();
        own.sort_by_key(|&(at, _)| at);
        let backwards = way == Cumulative::AtLeast;
        if backwards {
            own.reverse();
            cells.reverse();
        }
        let mut sums = vec![0.0];
        own.iter().for_each(|(_, chance)| sums.push(sums[sums.len() - 1] + chance));
        // A side's outcomes count in its own order. One that it lacks adds nothing.
        let mut count = 0;
        let sum = |cell: &Option<(usize, f64)>| {
            count = cell.map_or(count, |(at, _)| if backwards { own.len() - at } else { at + 1 });
            share_of(point, count, sums[count])
        };
        let mut chances: Vec<_> = cells.iter().map(sum).collect();
        if backwards {
            chances.reverse();
        }
        chances
    }

    /// The places that are left when a negligible tail is taken off each end.
    pub fn core(&self) -> Range<usize> {
        let tail = |places: &mut dyn Iterator<Item = usize>| {
            let mut sum = 0.0;
            let count = places
                .take_while(|&place| {
                    sum += self.weight(place);
                    sum < TAIL
                })
                .count();
            if count > 1 { count } else { 0 }
        };
        let all = 0..self.values.len();
        let core = tail(&mut all.clone())..all.end - tail(&mut all.clone().rev());
        if core.is_empty() { all } else { core }
    }

    /// The places of the `count` likeliest outcomes, and those of the others, both in order.
    pub fn likeliest(&self, count: usize) -> (Vec<usize>, Vec<usize>) {
        let mut places: Vec<_> = (0..self.values.len()).collect();
        places.sort_by(|&a, &b| self.weight(b).total_cmp(&self.weight(a)));
        let others = places.split_off(count.min(places.len()));
        places.sort_unstable();
        (places, others)
    }

    /// An outcome's greatest chance on any side.
    fn weight(&self, place: usize) -> f64 {
        let cells = self.cells.iter().filter_map(|cells| cells[place]);
        cells.map(|(_, chance)| chance).fold(0.0, f64::max)
    }
}

/// What makes two rulesets' outcomes the same.
#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Name(&'a str),
    Parts(Vec<Key<'a>>),
    Plain(&'a Value),
}

impl<'a> Key<'a> {
    fn of(value: &'a Value) -> Self {
        match value {
            Value::Named(_, name) => Key::Name(name),
            Value::List(parts) | Value::Tuple(parts) => {
                Key::Parts(parts.iter().map(Key::of).collect())
            }
            Value::Record(fields) => {
                Key::Parts(fields.iter().map(|(_, part)| Key::of(part)).collect())
            }
            _ => Key::Plain(value),
        }
    }
}
