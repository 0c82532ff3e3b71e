//! Telling whether the turns of a loop could be taken in any order.

use super::{Circuit, Id, Kind, Wire};
use crate::core::ir::{Arith, Build, Op, Word};

/// How a turn changes a value, in a way that doesn't depend on the order of the turns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Update {
    Unchanged,
    /// It adds something.
    Sum,
    /// It adds to a chain, whose order can be put right afterwards.
    Chain,
    /// It takes the lesser, the greater, both or either, which a second time changes nothing.
    Extreme(Arith),
    /// It takes the lesser, or the new value in the place of `none`.
    Least,
    /// The same with the greater, of values that don't order by their words.
    Greatest,
    /// It sets it to this word.
    Flag(Word),
}

impl Update {
    fn then(self, next: Update) -> Option<Update> {
        match (self, next) {
            (Update::Unchanged, only) | (only, Update::Unchanged) => Some(only),
            _ => (self == next).then_some(self),
        }
    }
}

impl Circuit {
    /// How a turn has changed each value, unless the order of turns could matter. The values were
    /// inputs at its start, the first of them being the oldest node that the turn reads. Nothing
    /// that is `apart` may depend on them.
    pub fn updates(&self, before: &[Id], after: &[Wire], apart: &[Wire]) -> Option<Vec<Update>> {
        let Some(&oldest) = before.first() else { return Some(Vec::new()) };
        // For each node since: `None` if it reads none of them, or else which it updates and how,
        // if that is all that it does.
        let mut found: Vec<Option<Option<(Id, Update)>>> = Vec::new();
        let of = |found: &[_], wire: Wire| *found.get(wire.node()?.checked_sub(oldest)? as usize)?;
        for (id, node) in (oldest..).zip(&self.nodes[oldest as usize..]) {
            let next: &[Wire] = if let Kind::Loop(body) = &node.kind { &body.next } else { &[] };
            let reads = Vec::from_iter(node.args.iter().chain(next).map(|&arg| of(&found, arg)));
            found.push(match self.operation(Wire::Node(id)) {
                _ if before.contains(&id) => Some(Some((id, Update::Unchanged))),
                _ if reads.iter().all(Option::is_none) => None,
                Some((op, args)) => Some(self.update(op, args, &reads)),
                None => Some(None),
            });
        }
        let update = |(&start, &end): (&Id, &Wire)| match of(&found, end) {
            Some(Some((own, update)))
                if own == start && update != Update::Extreme(Arith::OrElse) =>
            {
                Some(update)
            }
            None => end.known().map(Update::Flag),
            _ => None,
        };
        apart.iter().all(|&wire| of(&found, wire).is_none()).then_some(())?;
        before.iter().zip(after).map(update).collect()
    }

    fn update(
        &self,
        op: &Op,
        args: &[Wire],
        reads: &[Option<Option<(Id, Update)>>],
    ) -> Option<(Id, Update)> {
        let (value, so_far, now) = match (op, reads) {
            (Op::Select, &[None, Some(a), Some(b)]) => {
                let ((value, a), (_, b)) = a.zip(b).filter(|(a, b)| a.0 == b.0)?;
                (value, a, b)
            }
            (Op::Select, &[None, Some(Some((value, so_far))), None]) => {
                (value, so_far, Update::Flag(args[2].known()?))
            }
            (Op::Select, &[None, None, Some(Some((value, so_far)))]) => {
                (value, so_far, Update::Flag(args[1].known()?))
            }
            (Op::Select, &[Some(None), None, Some(Some((value, _)))])
                if self.starts_as(args[2], value, args[1]) =>
            {
                match self.compared(args[0])? {
                    pair if pair == [args[1], args[2]] => (value, Update::Unchanged, Update::Least),
                    pair if pair == [args[2], args[1]] => {
                        (value, Update::Unchanged, Update::Greatest)
                    }
                    _ => return None,
                }
            }
            (Op::Build(Build::Link | Build::LinkAll), &[Some(Some((value, so_far))), None]) => {
                (value, so_far, Update::Chain)
            }
            (
                &Op::Arith(arith),
                &[Some(Some((value, so_far))), None] | &[None, Some(Some((value, so_far)))],
            ) => {
                let first = reads[0].is_some();
                let (own, other) = if first { (args[0], args[1]) } else { (args[1], args[0]) };
                match arith {
                    Arith::Add => (value, so_far, Update::Sum),
                    Arith::Subtract if first => (value, so_far, Update::Sum),
                    Arith::Min if self.starts_as(own, value, other) => {
                        (value, Update::Unchanged, Update::Least)
                    }
                    Arith::Min | Arith::Max | Arith::And | Arith::Or | Arith::OrElse => {
                        (value, so_far, Update::Extreme(arith))
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some((value, so_far.then(now)?))
    }

    /// Whether this is a value, or an item if that is `none`, as the extreme of a list starts out.
    fn starts_as(&self, wire: Wire, value: Id, item: Wire) -> bool {
        self.operation(wire) == Some((&Op::Arith(Arith::OrElse), &[Wire::Node(value), item]))
    }

    /// The two values of which this says whether the first is the lesser.
    fn compared(&self, truth: Wire) -> Option<[Wire; 2]> {
        let (Op::Arith(Arith::AtMost), &[order, Wire::Known(-1)]) = self.operation(truth)? else {
            return None;
        };
        let (Op::Build(Build::Compare(_)), &[a, b]) = self.operation(order)? else { return None };
        Some([a, b])
    }
}
