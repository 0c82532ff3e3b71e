//! Keeping totals of a list that grows in a loop, in place of the list.
//!
//! A *total* adds up a weight for each item: its points, or 1 for an ace. It follows the list through
//! joins and selections, and a loop carries it beside the list. If nothing else reads the list, that
//! is sliced away, and all the hands with the same totals are one state.
//!
//! A loop is traced before some of its readers. So a total that it doesn't carry is noted as wanted,
//! and the trace is made again.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::sets::MOST_KINDS;
use super::{Circuit, Entry, Form, Id, Wire};
use crate::core::ir::{Arith, Build, Heap, Op, Word};

/// The most totals of one list that a loop carries.
const MOST_TOTALS: usize = 100;
/// How many joins and selections a total is followed through, one inside another.
const DEEPEST: u32 = 400;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Weights {
    /// 1 for every item, which gives the length.
    Ones,
    /// These items' weights. Any other's is 0.
    Of(Rc<[(Word, Word)]>),
}

/// The totals that readers have asked of what a loop carries: by the loop, and the cell.
pub type Wanted = FxHashMap<(usize, usize), Vec<Weights>>;

#[derive(Debug, Default)]
pub(super) struct Totals {
    found: FxHashMap<(Id, Weights), Option<Wire>>,
    /// The loop and the cell of each value that may be a list.
    origins: FxHashMap<Id, (usize, usize)>,
    wanted: Wanted,
    /// The lists that lack a total, and whether any of those is newly wanted.
    lacking: Vec<Id>,
    wants_more: bool,
}

impl Circuit {
    pub fn want_totals(&mut self, wanted: Wanted) {
        self.totals.wanted = wanted;
    }

    /// The totals that are wanted, and the lists that another trace might do without.
    pub fn wanted_totals(&mut self) -> (Wanted, Vec<Id>) {
        let Totals { wanted, lacking, wants_more, .. } = std::mem::take(&mut self.totals);
        (wanted, if wants_more { lacking } else { Vec::new() })
    }

    pub fn wanted_of(&self, origin: (usize, usize)) -> Vec<Weights> {
        self.totals.wanted.get(&origin).cloned().unwrap_or_default()
    }

    pub fn keeps_totals(&self) -> bool {
        self.form == Form::Flat && !self.careful
    }

    /// Notes where a value is carried, and the totals that are carried with it.
    pub fn carries_totals(
        &mut self,
        list: Wire,
        origin: (usize, usize),
        weights: &[Weights],
        totals: &[Wire],
    ) {
        let Some(id) = list.node().filter(|_| self.keeps_totals()) else { return };
        self.totals.origins.insert(id, origin);
        let keys = weights.iter().map(|weights| (id, weights.clone()));
        self.totals.found.extend(keys.zip(totals.iter().copied().map(Some)));
    }

    /// The total of a list, if that can be had without the list itself.
    pub fn weighed(&mut self, list: Wire, weights: &Weights, heap: &mut Heap) -> Option<Wire> {
        self.weighed_at(list, weights, heap, 0)
    }

    /// The same for the length, where some loop carries one.
    pub(super) fn length_by_totals(&mut self, list: Wire, heap: &mut Heap) -> Option<Wire> {
        (!self.totals.wanted.is_empty()).then(|| self.weighed(list, &Weights::Ones, heap))?
    }

    fn weighed_at(
        &mut self,
        list: Wire,
        weights: &Weights,
        heap: &mut Heap,
        depth: u32,
    ) -> Option<Wire> {
        let key = list.node().map(|id| (id, weights.clone()));
        if let Some(&found) = key.as_ref().and_then(|key| self.totals.found.get(key)) {
            return found;
        }
        let total =
            (depth < DEEPEST).then(|| self.worked_out(list, weights, heap, depth + 1)).flatten();
        self.totals.found.extend(key.map(|key| (key, total)));
        total
    }

    fn worked_out(
        &mut self,
        list: Wire,
        weights: &Weights,
        heap: &mut Heap,
        depth: u32,
    ) -> Option<Wire> {
        if let Some(&origin) = list.node().and_then(|id| self.totals.origins.get(&id)) {
            self.want(list, origin, weights);
            return None;
        }
        let (op, args) = self.operation(list).map(|(op, args)| (op.clone(), args.to_vec())).unzip();
        let args = args.unwrap_or_default();
        // Each part is looked at even if another fails, so that all that is wanted is noted at once.
        let mut parts = |lists: &[Wire]| {
            let totals =
                Vec::from_iter(lists.iter().map(|&it| self.weighed_at(it, weights, heap, depth)));
            totals.into_iter().collect::<Option<Vec<_>>>()
        };
        let totals = match op {
            Some(Op::Select) => {
                return parts(&args[1..]).map(|it| self.select(args[0], it[0], it[1]));
            }
            Some(Op::Build(Build::Join | Build::Sorted(_) | Build::Reversed | Build::AnyOrder)) => {
                parts(&args)?
            }
            Some(Op::Build(Build::Without)) => {
                let (all, gone) =
                    (parts(&args[..1]), self.taken_out(list, args[0], args[1], heap)?);
                let gone = self.weight(gone, weights, heap);
                let left = self.arith(Arith::Subtract, all?[0], gone);
                let is_natural = match weights {
                    Weights::Ones => true,
                    Weights::Of(weights) => weights.iter().all(|it| it.1 >= 0),
                };
                return Some(if is_natural {
                    self.arith(Arith::Max, left, Wire::FALSE)
                } else {
                    left
                });
            }
            _ => {
                let entries = self.layout(list, heap)?.into_iter().flat_map(|it| it.entries);
                entries.map(|entry| self.weight(entry, weights, heap)).collect()
            }
        };
        Some(totals.into_iter().fold(Wire::FALSE, |sum, total| self.arith(Arith::Add, sum, total)))
    }

    /// The length alone is not worth a trace of its own, but comes with any other total.
    fn want(&mut self, list: Wire, origin: (usize, usize), weights: &Weights) {
        if *weights != Weights::Ones {
            let wanted = self.totals.wanted.entry(origin).or_insert_with(|| vec![Weights::Ones]);
            let is_new = wanted.len() < MOST_TOTALS && !wanted.contains(weights);
            wanted.extend(is_new.then(|| weights.clone()));
            self.totals.wants_more |= is_new;
            self.totals.lacking.extend(list.node());
        }
    }

    /// The one item that is `gone` from a list to leave the `rest`, and whether it was there.
    fn taken_out(&mut self, rest: Wire, list: Wire, gone: Wire, heap: &mut Heap) -> Option<Entry> {
        let &[entry @ Entry { count, item }] = self.entries(gone, heap)?.as_slice() else {
            return None;
        };
        let was_there = match self.drawn_from(rest) {
            Some(_) => {
                let length = self.op(&Op::Length, &[list], heap);
                self.arith(Arith::Less, Wire::FALSE, length)
            }
            None => self.holds(list, item, heap)?,
        };
        self.is_single(&entry).then(|| Entry { count: self.and(count, was_there), item })
    }

    fn weight(&mut self, Entry { count, item }: Entry, weights: &Weights, heap: &mut Heap) -> Wire {
        let Weights::Of(weights) = weights else { return count };
        let weight = |word: Word| weights.iter().find(|it| it.0 == word).map_or(0, |it| it.1);
        let words = self.possible(item, heap).filter(|_| weights.len() > 1);
        let table = words.map(|words| Vec::from_iter(words.into_iter().map(|it| (it, weight(it)))));
        let each = table.and_then(|table| self.by_word(item, &table, heap)).unwrap_or_else(|| {
            weights.iter().fold(Wire::FALSE, |others, &(word, weight)| {
                let is_it = self.arith(Arith::Equal, item, Wire::Known(word));
                self.select(is_it, Wire::Known(weight), others)
            })
        });
        self.arith(Arith::Multiply, count, each)
    }

    /// Whether a list holds an item, by how many it has of each that it could be.
    fn holds(&mut self, list: Wire, item: Wire, heap: &mut Heap) -> Option<Wire> {
        let kinds = match item.known() {
            Some(word) => vec![word],
            None => self.item_values(list, heap).filter(|kinds| kinds.len() <= MOST_KINDS)?,
        };
        let entry = |kind: Word| {
            let count = self.weighed(list, &Weights::Of([(kind, 1)].into()), heap)?;
            Some(Entry { count, item: Wire::Known(kind) })
        };
        let entries = Vec::from_iter(kinds.into_iter().map(entry));
        Some(self.is_among(&entries.into_iter().collect::<Option<Vec<_>>>()?, item, heap))
    }

    /// `Position`, in a form of which `in` reads only totals.
    pub(super) fn position_by_totals(
        &mut self,
        list: Wire,
        item: Wire,
        heap: &mut Heap,
    ) -> Option<Wire> {
        let is_wanted =
            !self.totals.origins.is_empty() || self.keeps_totals() && item.node().is_none();
        let found = is_wanted.then(|| self.holds(list, item, heap))??;
        let place = self.build(&Build::Position, &[list, item], heap);
        let place = self.arith(Arith::Max, place, Wire::FALSE);
        Some(self.select(found, place, Wire::Known(-1)))
    }
}
