//! Leaving unsorted the lists whose order no trial can tell, such as a pile that is only drawn from.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Action, Chance, Id, Procedure, Statement, Wire};
use crate::core::ir::{Arith, Build, EMPTY, Op};

/// Somewhere that a procedure keeps a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holder {
    Value(Id),
    Slot(usize),
}

impl Holder {
    pub fn of(wire: Wire) -> Option<Holder> {
        wire.node().map(Holder::Value)
    }
}

/// The statement that gives each value.
struct Makers<'p>(FxHashMap<Id, (&'p Action, &'p [Wire])>);

impl<'p> Makers<'p> {
    fn new(procedure: &'p Procedure) -> Self {
        let mut makers = FxHashMap::default();
        procedure.visit(&mut |statement| {
            if let Statement::Do { id, action, args } = statement {
                makers.insert(*id, (action, args.as_slice()));
            }
        });
        Makers(makers)
    }

    /// A value's operands, if this operation makes it.
    fn operands<const N: usize>(&self, wire: Wire, op: Op) -> Option<[Wire; N]> {
        match *self.0.get(&wire.node()?)? {
            (Action::Op(own), args) if *own == op => args.try_into().ok(),
            _ => None,
        }
    }

    /// Whether an index is one at random from the whole of a list.
    fn picks_from(&self, list: Wire, index: Wire) -> bool {
        matches!(index.node().and_then(|id| self.0.get(&id)),
            Some((Action::Chance { chance: Chance::Index, .. }, [_, count]))
                if self.operands(*count, Op::Length) == Some([list]))
    }

    /// The index of the card whose picking left this rest of a pile.
    fn drawn(&self, rest: Wire) -> Option<Wire> {
        let [pile, gone] = self.operands(rest, Op::Build(Build::Without))?;
        let [card] = self.operands(gone, Op::Build(Build::List))?;
        let [any, item, _] = self.operands(card, Op::Select)?;
        let [zero, length] = self.operands(any, Op::Arith(Arith::Less))?;
        let [list, index] = self.operands(item, Op::Item)?;
        let is_whole = zero == Wire::FALSE && self.operands(length, Op::Length) == Some([pile]);
        (is_whole && list == pile && self.picks_from(pile, index)).then_some(index)
    }
}

impl Procedure {
    pub(super) fn skip_idle_sorts(&mut self) {
        let ordered = self.ordered(false);
        let mut work = vec![&mut self.body];
        while let Some(statements) = work.pop() {
            for statement in statements {
                match statement {
                    Statement::Do {
                        id,
                        action: Action::Op(Op::Build(build @ Build::Sorted(_))),
                        args,
                    } if !ordered.contains(&Holder::Value(*id)) && args.len() <= 2 => {
                        *build = Build::Join;
                        args.resize(2, Wire::Known(EMPTY));
                    }
                    _ => work.extend(statement.blocks_mut()),
                }
            }
        }
    }

    /// The values that are a pile less a card picked from it, and whose order doesn't show. Each
    /// comes with that card's index.
    pub fn draws(&self) -> FxHashMap<Id, Wire> {
        let (makers, ordered) = (Makers::new(self), self.ordered(true));
        let rests = makers.0.keys().filter(|&&id| !ordered.contains(&Holder::Value(id)));
        rests.filter_map(|&id| Some((id, makers.drawn(Wire::Node(id))?))).collect()
    }

    /// The holders whose order may show, if they hold lists. One that `changes` as a loop goes
    /// through it shows even to a loop that takes any order.
    fn ordered(&self, changes: bool) -> FxHashSet<Holder> {
        let (makers, reads) = (Makers::new(self), self.reads());
        // Such an index picks any item as likely as any other, and tells nothing else.
        let is_random = |list, index| makers.picks_from(list, index) && reads[&index] == 1;
        // What shows its order, and where each holder gets its order from.
        let (mut work, mut from) =
            (Vec::from_iter(Holder::of(self.result)), FxHashMap::<_, Vec<_>>::default());
        self.visit(&mut |statement| {
            let mut pass = |to: Holder, wires: &[Wire]| {
                from.entry(to)
                    .or_default()
                    .extend(wires.iter().filter_map(|&wire| Holder::of(wire)))
            };
            match statement {
                Statement::Set(pairs) => {
                    pairs.iter().for_each(|&(id, wire)| pass(Holder::Value(id), &[wire]))
                }
                Statement::Do { id, action, args } => match (action, args.as_slice()) {
                    (Action::Op(Op::Length | Op::Build(Build::Sorted(_))), _) => {}
                    (Action::Op(Op::Build(Build::AnyOrder)), _) if !changes => {}
                    (Action::Op(Op::Item), &[list, index]) if is_random(list, index) => {}
                    (Action::Op(Op::Select | Op::Build(Build::Join | Build::Without)), _) => {
                        pass(Holder::Value(*id), args)
                    }
                    (Action::Store(slots), &[.., stored]) => {
                        slots.iter().for_each(|&slot| pass(Holder::Slot(slot), &[stored]))
                    }
                    (Action::Load(slots), _) => from
                        .entry(Holder::Value(*id))
                        .or_default()
                        .extend(slots.iter().map(|&slot| Holder::Slot(slot))),
                    _ => work.extend(args.iter().filter_map(|&arg| Holder::of(arg))),
                },
                Statement::If { .. } | Statement::While { .. } => {}
            }
        });
        let mut ordered = FxHashSet::default();
        while let Some(holder) = work.pop() {
            if ordered.insert(holder) {
                work.extend(from.get(&holder).into_iter().flatten());
            }
        }
        ordered
    }
}
