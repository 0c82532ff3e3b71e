//! Putting sheets in order where their spares stand in none.
//!
//! Generated code then keeps a list of the copies as they are made, and compares their places in it.

use super::{Machine, Symbolic};
use crate::core::ir::{Arith, Build, Op, Type, content};
use crate::engine::circuit::{Order, Segment, Wire};

impl Machine<'_> {
    /// Notes that the sheets of this list have just been made.
    pub(super) fn note_births(&mut self, copies: Wire) {
        if let Some(cell) = self.spares.births(self.world) {
            let (births, heap) = (self.cell(cell), &mut self.world.heap);
            let wire = self.circuit.op(&Op::Build(Build::Join), &[births.wire, copies], heap);
            self.set_cell(cell, Symbolic { wire, ..births });
        }
    }

    /// What an operation that orders sheets gives, if their births are kept and it is not a hook.
    pub(super) fn by_birth(&mut self, op: &Op, args: &[Wire]) -> Option<Wire> {
        let births = self.cell(self.spares.births(self.world)?).wire;
        match (op, args) {
            (Op::Build(Build::Compare(ty)), &[a, b]) => {
                let pair = [a, b].map(|value| self.key(value, ty, births));
                Some(self.circuit.op(op, &pair, &mut self.world.heap))
            }
            (Op::Build(Build::Sorted(ty)), &[list]) => {
                self.sorted_in_sight(list, ty, births).or_else(|| {
                    let (lists, words) = (Type::List(ty.clone().into()), self.words_in_play());
                    let keys = self.exchange(list, &lists, [births, words]);
                    let sorted = self.circuit.op(op, &[keys], &mut self.world.heap);
                    Some(self.exchange(sorted, &lists, [words, births]))
                })
            }
            _ => None,
        }
    }

    fn sorted_in_sight(&mut self, list: Wire, ty: &Type, births: Wire) -> Option<Wire> {
        let entries = self.circuit.entries(list, &self.world.heap)?;
        let keys = entries.iter().map(|entry| self.key(entry.item, ty, births)).collect();
        let order = Some(Order::by(keys, ty.clone(), false));
        self.circuit.arranged(Segment { entries, order }, &mut self.world.heap)
    }

    /// The words that play would give the copies, in order.
    fn words_in_play(&mut self) -> Wire {
        let words = Vec::from_iter(self.spares.first()..self.world.sheets());
        Wire::Known(self.world.heap.pack(&words))
    }

    fn exchange(&mut self, value: Wire, ty: &Type, [old, new]: [Wire; 2]) -> Wire {
        let op = Op::Build(Build::Exchange(ty.clone()));
        self.circuit.op(&op, &[value, old, new], &mut self.world.heap)
    }

    /// A value in which each copy has the word that it would have in play.
    fn key(&mut self, value: Wire, ty: &Type, births: Wire) -> Wire {
        let (circuit, heap) = (&mut self.circuit, &mut self.world.heap);
        match (content(ty), ty.parts()) {
            _ if !ty.has_sheets() => value,
            (Type::Sheet(_), _) => {
                let place = circuit.op(&Op::Build(Build::Position), &[births, value], heap);
                let is_copy = circuit.arith(Arith::AtMost, Wire::FALSE, place);
                let word = circuit.arith(Arith::Add, place, Wire::Known(self.spares.first()));
                circuit.select(is_copy, word, value)
            }
            (_, Some(parts)) => {
                let part = |(n, ty)| {
                    let part =
                        self.circuit.op(&Op::Item, &[value, Wire::Known(n)], &mut self.world.heap);
                    self.key(part, ty, births)
                };
                let parts = Vec::from_iter((0..).zip(parts).map(part));
                self.circuit.op(&Op::Build(Build::Record), &parts, &mut self.world.heap)
            }
            _ => {
                let words = self.words_in_play();
                self.exchange(value, ty, [births, words])
            }
        }
    }
}
