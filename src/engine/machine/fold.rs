//! Loops over lists in which the order of the turns makes no difference.
//!
//! The turns are taken as the entries were before any sorting, and a run of equal items is taken in
//! one turn.

use super::each::Each;
use super::{Flow, Machine, Pools, Symbolic};
use crate::core::ir::{Arith, Bounds, Build, EMPTY, Op, Word};
use crate::engine::circuit::{Entry, Order, Segment, Update, Weights, Wire};

/// How many times a turn is traced to find all that it writes.
pub(super) const MOST_PROBES: u32 = 4;
/// The most different items that a turn is traced on, to find the totals that it needs.
const MOST_ITEMS: usize = 128;

/// A loop whose turns can be taken in any order.
pub(super) struct Fold {
    updates: Vec<(usize, Update)>,
    rolls: bool,
}

impl Fold {
    pub fn makes_lists(&self) -> bool {
        self.cells(Update::Chain).next().is_some()
    }

    fn cells(&self, kind: Update) -> impl Iterator<Item = usize> {
        self.updates.iter().filter(move |(_, update)| *update == kind).map(|(cell, _)| *cell)
    }
}

impl Machine<'_> {
    /// Traces a turn on inputs that stand for all that it changes, to see whether order matters.
    pub(super) fn as_fold(&mut self, each: Each, items: Wire) -> Flow<Option<Fold>> {
        let id = each.body.as_ptr().addr();
        if self.ordered_loops.contains(&id) {
            return Ok(None);
        }
        let length = self.circuit.op(&Op::Length, &[items], &mut self.world.heap);
        let last = self.circuit.range(length).high - 1;
        let index = Wire::Node(self.circuit.input(Bounds { low: 0, high: last }));
        let item = self.circuit.op(&Op::Item, &[items, index], &mut self.world.heap);
        let mut cells: Vec<usize> = Vec::new();
        for _ in 0..MOST_PROBES {
            let (mark, rolled) = (self.watch(), self.rolls);
            let before = Vec::from_iter(cells.iter().map(|_| self.circuit.input(Bounds::ANY)));
            cells.iter().zip(&before).for_each(|(&cell, &id)| {
                self.set_cell(cell, Symbolic { wire: Wire::Node(id), ..each.list })
            });
            let flow = self.turn(each, item);
            let (stops, item_cell) =
                (self.roots.len() > mark.roots, self.frame + each.item.0 as usize);
            self.drop_effects(mark);
            let mut writes =
                self.take_back(mark, flow, &[each.body])?.filter(|_| !stops).unwrap_or_default();
            writes.retain(|write| write.0 != item_cell && write.1.wire != self.cells[write.0].wire);
            let (written, after): (Vec<_>, Vec<_>) =
                writes.into_iter().map(|(cell, content)| (cell, content.wire)).unzip();
            if stops || written.contains(&(self.frame + each.again.0 as usize)) {
                break;
            } else if written != cells {
                cells = written;
            } else if let Some(updates) = self.circuit.updates(&before, &after, &[]) {
                return Ok(Some(Fold {
                    updates: cells.into_iter().zip(updates).collect(),
                    rolls: self.rolls > rolled,
                }));
            } else {
                break;
            }
        }
        self.ordered_loops.insert(id);
        Ok(None)
    }

    /// Takes the turns of one segment, in whatever order is cheapest.
    pub(super) fn fold(&mut self, each: Each, fold: &Fold, mut segment: Segment) -> Flow {
        let chains = Vec::from_iter(fold.cells(Update::Chain));
        self.rerolls |= fold.rolls && !chains.is_empty() && self.is_worth_sorting(&segment);
        if matches!(self.tracing.pools, Pools::Together | Pools::Sorted)
            && self.is_worth_sorting(&segment)
        {
            if chains.is_empty() {
                segment = Segment {
                    entries: self.circuit.sort_words(&segment.entries, false),
                    order: None,
                };
            } else {
                let list = self.circuit.arranged(segment.clone(), &mut self.world.heap);
                let entries = list.and_then(|list| self.circuit.entries(list, &self.world.heap));
                segment = entries.map_or(segment, |entries| Segment { entries, order: None });
            }
        }
        // The dice of a turn needn't wait for whatever decides that there is a loop at all.
        let guards = self.guards;
        if self.tracing.pools == Pools::Apart {
            (self.guards.dice, self.guards.eager) = (Wire::TRUE, true);
        }
        let mark = self.watch();
        let folded = self.try_folding(each, fold, &segment, &chains);
        self.guards = guards;
        if !matches!(folded, Ok(false)) {
            self.let_stand();
            return folded.map(drop);
        }
        self.abandon(mark);
        let list = self.circuit.arranged(segment, &mut self.world.heap).unwrap_or(Wire::Unset);
        let entries = self.circuit.entries(list, &self.world.heap).unwrap_or_default();
        self.in_order(each, &entries)
    }

    /// Says whether it could be done: what a turn adds to a chain must stay in sight.
    fn try_folding(
        &mut self,
        each: Each,
        fold: &Fold,
        segment: &Segment,
        chains: &[usize],
    ) -> Flow<bool> {
        let before = Vec::from_iter(chains.iter().map(|&cell| self.cell(cell)));
        let order = segment.order.as_ref().map(|order| Order { keys: Vec::new(), ..order.clone() });
        let mut made = vec![Segment { entries: Vec::new(), order }; chains.len()];
        for (n, &entry) in segment.entries.iter().enumerate() {
            self.keep_within_limits(each.span)?;
            let at_once = !fold.rolls && !self.circuit.is_single(&entry);
            let sums = Vec::from_iter(
                fold.cells(Update::Sum).filter(|_| at_once).map(|cell| (cell, self.cell(cell))),
            );
            for cell in sums.iter().map(|sum| sum.0).chain(chains.iter().copied()) {
                self.set_cell(cell, Symbolic { wire: Wire::Known(EMPTY), ..self.cells[cell] });
            }
            let any = self.circuit.arith(Arith::Less, Wire::FALSE, entry.count);
            self.at(n, |machine| {
                machine.entry(each, if at_once { Entry { count: any, ..entry } } else { entry })
            })?;
            for (cell, old) in sums {
                let once = self.cell(cell);
                let more = self.circuit.arith(Arith::Multiply, entry.count, once.wire);
                let wire = self.circuit.arith(Arith::Add, old.wire, more);
                self.set_cell(cell, Symbolic { wire, ..once });
            }
            for (&cell, made) in chains.iter().zip(&mut made) {
                let list = self.circuit.op(
                    &Op::Build(Build::Unchain),
                    &[self.cell(cell).wire],
                    &mut self.world.heap,
                );
                let added = self
                    .circuit
                    .entries(list, &self.world.heap)
                    .filter(|it| !at_once || it.len() <= 1);
                let Some(added) = added else { return Ok(false) };
                for new in added {
                    let count = if at_once {
                        self.circuit.select(new.count, entry.count, Wire::FALSE)
                    } else {
                        new.count
                    };
                    made.entries.push(Entry { count, ..new });
                    made.order
                        .iter_mut()
                        .zip(&segment.order)
                        .for_each(|(new, old)| new.keys.push(old.keys[n]));
                }
            }
        }
        for ((&cell, old), made) in chains.iter().zip(before).zip(made) {
            let Some(list) = self.circuit.arranged(made, &mut self.world.heap) else {
                return Ok(false);
            };
            let wire = self.circuit.op(
                &Op::Build(Build::LinkAll),
                &[old.wire, list],
                &mut self.world.heap,
            );
            self.set_cell(cell, Symbolic { wire, ..self.cells[cell] });
        }
        Ok(true)
    }

    /// Takes the turns over a list that is out of sight from its totals, and says whether it could.
    /// Items that do the same are counted together, and known sums need only one total each.
    pub(super) fn fold_by_totals(&mut self, each: Each, fold: &Fold, list: Wire) -> Flow<bool> {
        let may_lose_order = !fold.makes_lists() || self.circuit.may_deal();
        let items = (self.circuit.keeps_totals() && !fold.rolls && may_lose_order)
            .then(|| self.circuit.item_values(list, &self.world.heap));
        let Some(items) = items.flatten().filter(|it| it.len() <= MOST_ITEMS) else {
            return Ok(false);
        };
        let nothing = self.effect_of(each, fold, None);
        let effects = items.iter().map(|&item| self.effect_of(each, fold, Some(item)));
        let Some(effects) = effects.collect::<Option<Vec<_>>>() else { return Ok(false) };
        let total = |machine: &mut Self, weight: &dyn Fn(&[Symbolic]) -> Word| {
            let weights = items.iter().zip(&effects).map(|(&item, effect)| (item, weight(effect)));
            let weights = Weights::Of(weights.filter(|it| it.1 != 0).collect());
            machine.circuit.weighed(list, &weights, &mut machine.world.heap)
        };

        if fold.cells(Update::Sum).count() == fold.updates.len()
            && effects.iter().flatten().all(|it| it.wire.known().is_some())
        {
            let sum = |n: usize| total(self, &|effect| effect[n].wire.known().unwrap_or(0));
            let sums = Vec::from_iter((0..fold.updates.len()).map(sum));
            let Some(sums) = sums.into_iter().collect::<Option<Vec<_>>>() else { return Ok(false) };
            for (n, (cell, sum)) in fold.cells(Update::Sum).zip(sums).enumerate() {
                let Symbolic { wire, checks } = self.cell(cell);
                let checks =
                    effects.iter().fold(checks, |all, it| self.circuit.both(all, it[n].checks));
                let wire = self.circuit.arith(Arith::Add, wire, sum);
                self.set_cell(cell, Symbolic { wire, checks });
            }
            return Ok(true);
        }
        let same = |a: &[Symbolic], b: &[Symbolic]| {
            a.iter().map(|it| it.wire).eq(b.iter().map(|it| it.wire))
        };
        let mut entries = Vec::new();
        for (n, (&item, own)) in items.iter().zip(&effects).enumerate() {
            if !effects[..n].iter().chain(&nothing).any(|earlier| same(earlier, own)) {
                let count = total(self, &|effect| same(effect, own).into());
                entries.push(count.map(|count| Entry { count, item: Wire::Known(item) }));
            }
        }
        let Some(entries) = entries.into_iter().collect::<Option<Vec<_>>>() else {
            return Ok(false);
        };
        let order = fold.makes_lists().then(|| Order::shuffled(entries.len()));
        self.fold(each, fold, Segment { entries, order }).map(|()| true)
    }

    /// What a turn on this item leaves in a fold's cells, with sums and chains starting from nothing.
    /// `None` if it may fail.
    fn effect_of(&mut self, each: Each, fold: &Fold, item: Option<Word>) -> Option<Vec<Symbolic>> {
        let (mark, may_fail) = (self.watch(), self.may_fail.len());
        for cell in fold.cells(Update::Sum).chain(fold.cells(Update::Chain)) {
            self.set_cell(cell, Symbolic { wire: Wire::Known(EMPTY), ..self.cells[cell] });
        }
        let flow = item.map_or(Ok(()), |item| self.turn(each, Wire::Known(item)));
        let is_safe =
            flow.is_ok() && self.may_fail.len() == may_fail && self.roots.len() == mark.roots;
        let effect = is_safe.then(|| fold.updates.iter().map(|it| self.cell(it.0)).collect());
        self.abandon(mark);
        effect
    }
}
