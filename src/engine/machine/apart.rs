//! Loops over a list that is out of sight, whose turns on different items don't touch one another, as
//! when each skill that was used may improve.
//!
//! The turns are taken item by item, as often as the list holds each. Only its totals are then read,
//! and what one item's turns do can be sliced away from another's.

use std::collections::{BTreeMap, BTreeSet};

use super::each::Each;
use super::fold::MOST_PROBES;
use super::{Flow, Machine, Symbolic};
use crate::core::ir::{Bounds, Word};
use crate::engine::circuit::{Entry, Id, Update, Weights, Wire};

/// The most different items that the loop is traced for.
const MOST_ITEMS: usize = 24;

/// For each cell that a turn writes, the items whose turns do.
type Writers = BTreeMap<usize, BTreeSet<Word>>;

impl Machine<'_> {
    /// Says whether it could.
    pub(super) fn each_apart(&mut self, each: Each, list: Wire) -> Flow<bool> {
        let id = each.body.as_ptr().addr();
        let may = self.circuit.keeps_totals()
            && self.tracing.is_free_to_reorder()
            && !self.ordered_loops.contains(&id);
        let items = may.then(|| self.circuit.item_values(list, &self.world.heap)).flatten();
        let Some(items) = items.filter(|items| items.len() <= MOST_ITEMS) else { return Ok(false) };
        if !self.at(usize::MAX, |machine| machine.are_apart(each, &items))? {
            self.ordered_loops.insert(id);
            return Ok(false);
        }
        let entry = |&item: &Word| {
            let weights = Weights::Of([(item, 1)].into());
            let count = self.circuit.weighed(list, &weights, &mut self.world.heap)?;
            Some(Entry { count, item: Wire::Known(item) })
        };
        let entries = Vec::from_iter(items.iter().map(entry));
        let Some(entries) = entries.into_iter().collect::<Option<Vec<_>>>() else {
            return Ok(false);
        };
        self.in_order(each, &entries).map(|()| true)
    }

    /// Whether no item's turn reads or writes what another's writes, but for adding to a variable.
    fn are_apart(&mut self, each: Each, items: &[Word]) -> Flow<bool> {
        let mut writers = Writers::new();
        for _ in 0..MOST_PROBES {
            let known = writers.clone();
            for &item in items {
                let Some(written) = self.probe(each, item, &known)? else { return Ok(false) };
                for cell in written {
                    let all = writers.entry(cell).or_default();
                    all.insert(item);
                    if all.len() > 1 && cell < self.frame {
                        return Ok(false);
                    }
                }
            }
            if writers == known {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The cells that a turn writes, when those that any is known to write may hold anything. `None` if
    /// it touches another's, or may end the loop.
    fn probe(&mut self, each: Each, item: Word, writers: &Writers) -> Flow<Option<Vec<usize>>> {
        let (mark, mut inputs) = (self.watch(), BTreeMap::new());
        for &cell in writers.keys() {
            let range =
                if cell < self.world.slots.len() { self.declared(cell) } else { Bounds::ANY };
            inputs.insert(cell, self.circuit.input(range));
            self.set_cell(cell, Symbolic { wire: Wire::Node(inputs[&cell]), ..each.list });
        }
        let start = self.circuit.size() as Id;
        let flow = self.turn(each, Wire::Known(item));
        let stops = self.roots.len() > mark.roots;
        self.drop_effects(mark);
        let Some(writes) = self.take_back(mark, flow, &[each.body])?.filter(|_| !stops) else {
            return Ok(None);
        };
        let was = |cell| inputs.get(&cell).map_or(self.cells[cell].wire, |&id| Wire::Node(id));
        let mut writes = BTreeMap::from_iter(writes.into_iter().map(|it| (it.0, it.1.wire)));
        writes
            .retain(|&cell, wire| *wire != was(cell) && cell != self.frame + each.item.0 as usize);

        let is_own = |cell: &usize| writers.get(cell).is_none_or(|all| all.iter().eq([&item]));
        let others = inputs.iter().filter(|(cell, _)| !is_own(cell));
        let (before, after): (Vec<_>, Vec<_>) =
            others.map(|(&cell, &id)| (id, *writes.get(&cell).unwrap_or(&was(cell)))).unzip();
        let effects = (start..self.circuit.size() as Id).map(Wire::Node);
        let effects = effects.filter(|&node| self.circuit.operation(node).is_none());
        let own = writes.iter().filter(|(cell, _)| is_own(cell)).map(|(_, &wire)| wire);
        let updates = self.circuit.updates(&before, &after, &Vec::from_iter(own.chain(effects)));
        let only_adds = updates
            .is_some_and(|all| all.iter().all(|it| matches!(it, Update::Unchanged | Update::Sum)));
        let breaks = writes.contains_key(&(self.frame + each.again.0 as usize));
        Ok((only_adds && !breaks).then(|| writes.into_keys().collect()))
    }
}
