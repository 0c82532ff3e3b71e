//! Following a deck's piles and cards wherever they go in a net.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Graph;
use super::{Action, Chance, Gate, GateKind, Id, Wire};
use crate::core::ir::{Arith, Build, Heap, Op, Word};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Pile,
    Card,
    /// A list of cards on its way to being a pile.
    Chain,
}

/// The piles and cards that have to do with one draw.
#[derive(Default)]
pub struct Deck {
    /// One of its picks.
    pub pick: Option<Chance>,
    pub roles: FxHashMap<Id, Role>,
    pub cards: BTreeSet<Word>,
    /// The known piles that it starts from.
    pub piles: BTreeSet<Word>,
    /// Cards that the rules name, which must stay as they are.
    pub named: BTreeSet<Word>,
    /// The cards whose own words are compared, as numbers are: by the result of the gate that does it.
    pub compared: BTreeMap<Id, [Id; 2]>,
    pub sorts: bool,
    pub indexes: bool,
}

/// The roles of a gate's operands, if it can make something of this role without looking at cards.
pub fn operands(gate: &Gate, made: Role) -> Option<Vec<Option<Role>>> {
    let ([pile, card, chain], count) =
        ([Role::Pile, Role::Card, Role::Chain].map(Some), gate.args.len());
    Some(match (gate.operation(), made) {
        (None, Role::Card) if gate.is_pick() => vec![None, pile],
        (Some(Op::Select), _) => vec![None, Some(made), Some(made)],
        (Some(Op::Arith(Arith::OrElse)), Role::Card) => vec![card; 2],
        (Some(Op::Arith(Arith::Min | Arith::Max)), Role::Card) if gate.reads().count() == 2 => {
            vec![card; 2]
        }
        (Some(Op::Item), Role::Card) => vec![pile, None],
        (Some(Op::Build(Build::List)), Role::Pile) => vec![card; count],
        (Some(Op::Build(Build::Runs)), Role::Pile) => [None, card].repeat(count / 2),
        (
            Some(Op::Build(Build::Join | Build::Sorted(_) | Build::Without | Build::AnyOrder)),
            Role::Pile,
        ) => {
            vec![pile; count]
        }
        (Some(Op::Build(Build::Unchain)), Role::Pile) => vec![chain],
        (Some(Op::Build(Build::Link)), Role::Chain) => vec![chain, card],
        _ => return None,
    })
}

/// The two values that a gate compares, or takes the greater or less of.
pub fn comparison(gate: &Gate) -> Option<[Id; 2]> {
    use Arith::{AtMost, Equal, Less, Max, Min, Unequal};
    match (gate.operation()?, &gate.args[..]) {
        (
            Op::Arith(Less | AtMost | Equal | Unequal | Min | Max),
            &[Wire::Node(a), Wire::Node(b)],
        ) => Some([a, b]),
        _ => None,
    }
}

/// The role of what a gate makes of a pile, a card or a chain, if it only passes that on.
fn passed_on(gate: &Gate, id: Id, role: Role) -> Option<Role> {
    [role, Role::Pile, Role::Card, Role::Chain].into_iter().find(|&made| {
        let fits = |roles: Vec<_>| {
            gate.args
                .iter()
                .zip(roles)
                .all(|(arg, own)| *arg != Wire::Node(id) || own == Some(role))
        };
        operands(gate, made).is_some_and(fits)
    })
}

impl Graph<'_> {
    /// Finds all of a deck, unless some of it comes from or goes where it can't be followed.
    pub fn follow(&self, pick: Id, deck: &mut Deck, heap: &Heap) -> Option<()> {
        let mut work = vec![(Wire::Node(pick), Role::Card)];
        while let Some((wire, role)) = work.pop() {
            let Wire::Node(id) = wire else {
                let word = wire.known()?;
                match role {
                    Role::Pile => deck.cards.extend(
                        deck.piles.insert(word).then(|| heap.items(word)).into_iter().flatten(),
                    ),
                    Role::Card => _ = deck.named.insert(word),
                    Role::Chain => heap.items(word).is_empty().then_some(())?,
                }
                continue;
            };
            if let Some(old) = deck.roles.insert(id, role) {
                (old == role).then_some(())?;
                continue;
            }
            let carried = self.carried.get(&id).map_or(&[][..], Vec::as_slice);
            work.extend(carried.iter().map(|&wire| (wire, role)));
            match self.makers.get(&id) {
                Some(gate) if self.is_sound(gate) => {
                    if let GateKind::Action(Action::Chance { chance, .. }) = gate.kind {
                        deck.pick.get_or_insert(chance);
                    }
                    deck.sorts |= matches!(gate.operation(), Some(Op::Build(Build::Sorted(_))));
                    deck.indexes |= gate.operation() == Some(&Op::Item)
                        && self.maker(gate.args[0]).and_then(Gate::operation)
                            != Some(&Op::Build(Build::AnyOrder));
                    work.extend(
                        gate.args
                            .iter()
                            .zip(operands(gate, role)?)
                            .filter_map(|(&arg, role)| Some((arg, role?))),
                    );
                }
                // A value that no gate makes is a loop's, unless it differs between a sweep's points.
                None if !self.inputs.contains(&id) => {}
                _ => return None,
            }
            (self.answer != Some(id)).then_some(())?;
            for gate in self.readers.get(&id).into_iter().flatten() {
                let pair = comparison(gate).filter(|_| role == Role::Card);
                deck.compared.extend(pair.map(|pair| (gate.outs[0], pair)));
                match passed_on(gate, id, role) {
                    None if let Some(pair) = pair => {
                        work.extend(pair.map(|id| (Wire::Node(id), role)))
                    }
                    Some(made) => work.push((Wire::Node(gate.outs[0]), made)),
                    None if role == Role::Pile && gate.operation() == Some(&Op::Length) => {}
                    None if role == Role::Card
                        && gate.operation().is_some()
                        && gate.reads().all(|read| read == id) => {}
                    None => return None,
                }
            }
        }
        Some(())
    }

    /// A card may be taken out only of the pile that it was just drawn from.
    fn is_sound(&self, gate: &Gate) -> bool {
        gate.operation() != Some(&Op::Build(Build::Without)) || self.drawn(gate).is_some()
    }

    /// Whether no card can be in a pile twice, as one could if any were ever put back.
    pub fn has_different_cards(&self, deck: &Deck, heap: &Heap) -> bool {
        let only_loses = |(&id, &role): (&Id, &Role)| match (role, self.operation(Wire::Node(id))) {
            (Role::Card, _)
            | (Role::Pile, None | Some((Op::Select | Op::Build(Build::Without), _))) => true,
            (Role::Pile, Some((Op::Build(Build::List), [_])))
                if !self.carried.contains_key(&id) =>
            {
                let takes_out =
                    |gate: &&Gate| self.drawn(gate).is_some() && gate.args[0] != Wire::Node(id);
                self.readers.get(&id).into_iter().flatten().all(takes_out)
            }
            _ => false,
        };
        deck.roles.iter().all(only_loses)
            && deck.piles.iter().all(|&it| are_different(heap.items(it)))
    }
}

pub fn are_different(words: &[Word]) -> bool {
    FxHashSet::from_iter(words).len() == words.len()
}
