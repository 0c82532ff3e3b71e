//! Making a loop of the circuit.
//!
//! It carries only the cells that it really changes. They are found by hoping for the best: trace
//! the body as if nothing changed, carry whatever did, and trace it again, until nothing new
//! changes. So a field that only some card would set stays a constant.

use std::collections::BTreeMap;

use super::deferred::Root;
use super::loops::Turns;
use super::{Flow, Machine, Symbolic};
use crate::core::ir::{Arith, Bounds, Build, NONE, Op, Type, Word};
use crate::engine::circuit::{Checks, Domain, Entry, Form, Loop, Weights, Wire};

/// The most entries of a list that is carried entry by entry.
const MOST_ENTRIES: usize = 24;

/// How each cell that a loop changes is carried.
pub type Carries = BTreeMap<usize, Carry>;

#[derive(Clone, PartialEq)]
pub struct Carry {
    shape: Shape,
    /// Of a list that is carried whole. Their parts come after its own.
    totals: Vec<Weights>,
    parts: Vec<Domain>,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Whole,
    /// As this many fields.
    Record(u32),
    /// As this many entries, each a count and an item.
    List(usize),
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn cycle(&mut self, turns: Turns) -> Flow {
        // A loop inside another is traced again and again, and starts where it left off.
        let key = (turns.id(), turns.again, self.path);
        let mut carries = self.carries.remove(&key).unwrap_or_default();
        carries.retain(|&cell, _| cell < self.cells.len());
        for (&cell, carry) in &mut carries {
            *carry = self.widen((turns.id(), cell), Some(carry), Wire::Unset);
        }
        self.open_loops += 1;
        let mut done = Ok(false);
        while let Ok(false) = done {
            done = self.try_cycle(turns, &mut carries);
        }
        self.open_loops -= 1;
        self.spares.in_loop.take_if(|_| self.open_loops == 0);
        done?;
        self.carries.insert(key, carries);
        Ok(())
    }

    /// Traces a turn, and adds the loop if `carries` was enough. Otherwise it widens that.
    fn try_cycle(&mut self, turns: Turns, carries: &mut Carries) -> Flow<bool> {
        self.keep_within_limits(turns.span)?;
        let (again, known) = (turns.again, carries.clone());
        let (mark, guards) = (self.watch(), std::mem::take(&mut self.guards));
        self.circuit.open_scope();
        let mut carried = vec![self.circuit.carried(0, &Domain::TRUTH, false)];
        let mut to_come = Vec::new();
        for (&cell, carry) in &known {
            let (start, writes) = (carried.len(), self.is_in_memory(cell));
            carried.extend(
                (start..).zip(&carry.parts).map(|(n, part)| self.circuit.carried(n, part, writes)),
            );
            to_come.push(self.circuit.checks_to_come());
            self.fill(
                (turns.id(), cell),
                carry,
                &Vec::from_iter(carried[start..].iter().map(|&id| Wire::Node(id))),
                to_come[to_come.len() - 1],
            );
        }
        self.set_cell(again, 1.into());
        let flow = (turns.turn)(self);
        self.guards = guards;
        let writes =
            self.take_back(mark, flow, &[turns.body])?.unwrap_or_else(|| vec![(again, 0.into())]);
        let after = |machine: &Self, cell: usize| {
            writes
                .binary_search_by_key(&cell, |write| write.0)
                .map_or(machine.cell(cell), |n| writes[n].1)
        };
        // A loop that never takes a second turn is only a branch.
        if known.is_empty() && after(self, again).wire == Wire::FALSE {
            self.circuit.close_scope();
            self.drop_effects(mark);
            self.only_if(self.cell(again), turns.turn)?;
            self.set_cell(again, 0.into());
            return Ok(true);
        }
        for &(cell, content) in writes.iter().filter(|write| write.0 != again) {
            let first = self.cell(cell).wire;
            if known.contains_key(&cell) || self.facts.narrow(content.wire, &self.circuit) != first
            {
                carries
                    .insert(cell, self.widen((turns.id(), cell), known.get(&cell), content.wire));
            }
        }
        if *carries != known {
            self.circuit.close_scope();
            self.drop_effects(mark);
            return Ok(false);
        }

        let (start, end) = (self.cell(again), after(self, again));
        let mut next = vec![end.wire];
        known.iter().for_each(|(&cell, carry)| {
            next.extend(self.parts(after(self, cell).wire, carry.shape, &carry.totals))
        });
        let scope = self.circuit.close_scope();
        let mut first = vec![self.circuit.and(self.guards.path, start.wire)];
        for ((&cell, carry), &set) in known.iter().zip(&to_come) {
            first.extend(self.parts(self.cell(cell).wire, carry.shape, &carry.totals));
            self.circuit.fill_checks(set, self.cell(cell).checks, after(self, cell).checks);
        }
        let Turns { counted, span, .. } = turns;
        let (id, exits) =
            self.circuit.close_loop(Loop { scope, carried, next, counted, span }, &first);
        let ending = self.circuit.both(start.checks, end.checks);
        if !counted || self.roots.len() > mark.roots {
            self.roots.push((Root::Node(id), self.circuit.both(ending, self.control)));
        }
        // What is not carried keeps its value, but may rest on more checks.
        for &(cell, content) in &writes {
            let checks = self.circuit.both(content.checks, self.cells[cell].checks);
            self.set_cell(cell, Symbolic { checks, ..self.cells[cell] });
        }
        let mut exits = &exits[1..];
        for ((&cell, carry), set) in known.iter().zip(to_come) {
            let (parts, checks) =
                (exits.split_off(..carry.parts.len()), self.circuit.both(set, ending));
            self.fill((turns.id(), cell), carry, parts.unwrap_or_default(), checks);
        }
        self.set_cell(again, 0.into());
        Ok(true)
    }

    /// Whether a cell holds writes to memory, and not a value.
    pub(super) fn is_in_memory(&self, cell: usize) -> bool {
        self.circuit.form == Form::Branching && cell < self.world.slots.len()
    }

    /// Puts a value that a loop carries together in its cell.
    fn fill(
        &mut self,
        origin @ (_, cell): (usize, usize),
        carry: &Carry,
        parts: &[Wire],
        checks: Checks,
    ) {
        let part = |(&wire, domain): (&Wire, &Domain)| match domain.range {
            Bounds { low, high } if low == high && carry.shape != Shape::Whole => Wire::Known(low),
            _ => wire,
        };
        let (parts, heap) =
            (Vec::from_iter(parts.iter().zip(&carry.parts).map(part)), &mut self.world.heap);
        let wire = match carry.shape {
            Shape::Whole => {
                self.circuit.carries_totals(parts[0], origin, &carry.totals, &parts[1..]);
                parts[0]
            }
            Shape::Record(_) => self.circuit.op(&Op::Build(Build::Record), &parts, heap),
            Shape::List(_) => {
                let entries = parts.chunks(2).map(|pair| Entry { count: pair[0], item: pair[1] });
                self.circuit.list(&Vec::from_iter(entries), heap)
            }
        };
        self.set_cell(cell, Symbolic { wire, checks });
    }

    fn parts(&mut self, wire: Wire, shape: Shape, totals: &[Weights]) -> Vec<Wire> {
        let heap = &mut self.world.heap;
        match shape {
            Shape::Whole => {
                let totals = totals.iter().filter_map(|it| self.circuit.weighed(wire, it, heap));
                [wire].into_iter().chain(totals).collect()
            }
            Shape::Record(fields) if wire == Wire::Unset => vec![wire; fields as usize],
            Shape::List(entries) if wire == Wire::Unset => vec![wire; 2 * entries],
            Shape::Record(fields) => (0..fields)
                .map(|n| self.circuit.op(&Op::Item, &[wire, Wire::Known(Word::from(n))], heap))
                .collect(),
            Shape::List(_) => {
                let entries = self.circuit.entries(wire, heap).unwrap_or_default();
                // An item that isn't there must not tell one state from another.
                let parts = |Entry { count, item }| match item {
                    Wire::Node(_) => {
                        let (there, blank) = (
                            self.circuit.arith(Arith::Less, Wire::FALSE, count),
                            self.circuit.range(item).low.max(0),
                        );
                        [count, self.circuit.select(there, item, Wire::Known(blank))]
                    }
                    _ => [count, item],
                };
                entries.into_iter().flat_map(parts).collect()
            }
        }
    }

    /// Whether a value can be taken apart in this way.
    fn fits(&mut self, wire: Wire, shape: Shape) -> bool {
        match shape {
            _ if wire == Wire::Unset => true,
            Shape::Whole => true,
            Shape::Record(fields) => {
                self.circuit.fields(wire) == Some(fields)
                    || !self.circuit.range(wire).contains(NONE)
            }
            Shape::List(count) => {
                let entries = self.circuit.entries(wire, &self.world.heap);
                entries.is_some_and(|entries| entries.len() == count)
                    && !self.circuit.range(wire).contains(NONE)
            }
        }
    }

    /// A way to carry a cell that covers the way so far, its first value and its next one.
    fn widen(
        &mut self,
        origin @ (_, cell): (usize, usize),
        so_far: Option<&Carry>,
        next: Wire,
    ) -> Carry {
        let first = self.cell(cell).wire;
        let (declared, may_be_list) = match cell < self.world.slots.len() {
            true => (self.declared(cell), matches!(self.field(cell).ty, Type::List(_))),
            false => (Bounds::ANY, true),
        };
        let shape = so_far
            .map(|carry| carry.shape)
            .or_else(|| self.circuit.fields(next).map(Shape::Record))
            .or_else(|| {
                let entries = self
                    .circuit
                    .is_list(next)
                    .then(|| self.circuit.entries(next, &self.world.heap))??;
                (entries.len() <= MOST_ENTRIES).then_some(Shape::List(entries.len()))
            });
        let shape = shape
            .filter(|&shape| self.fits(first, shape) && self.fits(next, shape))
            .unwrap_or(Shape::Whole);
        let (mut totals, mut parts) = match so_far.filter(|carry| carry.shape == shape) {
            Some(carry) => (carry.totals.clone(), carry.parts.clone()),
            None if shape == Shape::Whole => (self.circuit.wanted_of(origin), Vec::new()),
            None => (Vec::new(), Vec::new()),
        };
        let count = totals.len();
        totals.retain(|it| {
            let ends =
                [first, next].map(|list| self.circuit.weighed(list, it, &mut self.world.heap));
            ends.iter().all(Option::is_some)
        });
        if totals.len() < count {
            parts.truncate(1);
        }
        for wire in [first, next].into_iter().filter(|&wire| wire != Wire::Unset) {
            let new = self.parts(wire, shape, &totals);
            let wider = |(n, part)| {
                let likely = (declared, may_be_list && n == 0 && shape == Shape::Whole);
                self.circuit.widen(parts.get(n), part, likely, &self.world.heap)
            };
            parts = new.into_iter().enumerate().map(wider).collect();
        }
        if parts.is_empty() {
            parts.push(self.circuit.widen(None, Wire::FALSE, (declared, false), &self.world.heap));
            return Carry { shape: Shape::Whole, totals: Vec::new(), parts };
        }
        Carry { shape, totals, parts }
    }
}
