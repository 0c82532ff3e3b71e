//! Putting sheets in order where their spares stand in none.
//!
//! Generated code then keeps a list of the copies as they are made, and compares their places in it.

use super::{Machine, Symbolic};
use crate::core::ir::{Arith, Build, NONE, Op, Type};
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

    /// What an operation that orders sheets gives, if their births are kept and they are in sight.
    pub(super) fn by_birth(&mut self, op: &Op, args: &[Wire]) -> Option<Wire> {
        let births = self.cell(self.spares.births(self.world)?).wire;
        match (op, args) {
            (Op::Build(Build::Compare(ty)), &[a, b]) => {
                let pair = [self.key(a, ty, births)?, self.key(b, ty, births)?];
                Some(self.circuit.op(op, &pair, &mut self.world.heap))
            }
            (Op::Build(Build::Sorted(ty)), &[list]) => {
                let entries = self.circuit.entries(list, &self.world.heap)?;
                let keys = entries.iter().map(|entry| self.key(entry.item, ty, births));
                let order = Some(Order::by(keys.collect::<Option<_>>()?, ty.clone(), false));
                self.circuit.arranged(Segment { entries, order }, &mut self.world.heap)
            }
            _ => None,
        }
    }

    /// A value in which each copy has the word that it would have in play.
    fn key(&mut self, value: Wire, ty: &Type, births: Wire) -> Option<Wire> {
        let (circuit, heap) = (&mut self.circuit, &mut self.world.heap);
        match ty {
            _ if !ty.has_sheets() => Some(value),
            Type::Sheet(_) => {
                let place = circuit.op(&Op::Build(Build::Position), &[births, value], heap);
                let is_copy = circuit.arith(Arith::AtMost, Wire::FALSE, place);
                let word = circuit.arith(Arith::Add, place, Wire::Known(self.spares.first()));
                Some(circuit.select(is_copy, word, value))
            }
            Type::Optional(ty) => {
                let is_none = circuit.arith(Arith::Equal, value, Wire::Known(NONE));
                let key = self.key(value, ty, births)?;
                Some(self.circuit.select(is_none, Wire::Known(NONE), key))
            }
            _ => {
                let part = |(n, ty)| {
                    let part =
                        self.circuit.op(&Op::Item, &[value, Wire::Known(n)], &mut self.world.heap);
                    self.key(part, ty, births)
                };
                let parts = (0..).zip(ty.parts()?).map(part).collect::<Option<Vec<_>>>()?;
                Some(self.circuit.op(&Op::Build(Build::Record), &parts, &mut self.world.heap))
            }
        }
    }
}
