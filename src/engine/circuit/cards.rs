//! Making cards that the question can't tell apart the same card.
//!
//! A pack of which only the ranks are read has 13 kinds of card and not 52. The search starts at a
//! draw, and follows piles and cards wherever they go. Whatever else is done with a card must be
//! worked out from that card alone, and then two cards are alike if all of that comes out the same.
//! Cards that are also compared with one another are left to `ties`.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Graph;
use super::ties::{Draws, Ties};
use super::{Action, Chance, Gate, GateKind, Id, Net, Wire};
use crate::core::ir::{Arith, Build, Heap, NONE, Op, Word};

/// The most operations that may be run to tell the cards of one deck apart.
const MOST_WORK: usize = 2_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Pile,
    Card,
    /// A list of cards on its way to being a pile.
    Chain,
}

/// The piles and cards that have to do with one draw.
#[derive(Default)]
struct Deck {
    /// One of its picks.
    pick: Option<Chance>,
    roles: FxHashMap<Id, Role>,
    cards: BTreeSet<Word>,
    /// The known piles that it starts from.
    piles: BTreeSet<Word>,
    /// Cards that the rules name, which must stay as they are.
    named: BTreeSet<Word>,
    /// The cards whose own words are compared, as numbers are: by the result of the gate that does it.
    compared: BTreeMap<Id, [Id; 2]>,
    sorts: bool,
    indexes: bool,
}

/// What is worked out from one card alone, and then read along with something else.
struct Look {
    holder: Id,
    /// The value, or `None` for whether an operation overflows.
    value: Option<Id>,
    /// What it is for each of the deck's cards.
    words: Vec<Word>,
}

/// For each card, the first that is like it.
type Kinds = FxHashMap<Word, Word>;

impl Deck {
    fn kinds<'l>(&self, looks: impl Iterator<Item = &'l Look> + Clone) -> Kinds {
        let mut firsts = FxHashMap::default();
        let kind = |(n, &card): (usize, &Word)| {
            let seen = Vec::from_iter(looks.clone().map(|look| look.words[n]));
            let is_named = self.named.contains(&card) || card == NONE;
            (card, if is_named { card } else { *firsts.entry(seen).or_insert(card) })
        };
        self.cards.iter().enumerate().map(kind).collect()
    }
}

impl Net {
    pub fn merge_like_cards(&mut self, heap: &mut Heap) {
        let graph = Graph::new(self);
        let picks = graph.makers.iter().filter(|(_, gate)| gate.is_pick()).map(|(&id, _)| id);
        let (mut done, mut changes) = (FxHashSet::<Id>::default(), Vec::new());
        for pick in BTreeSet::from_iter(picks) {
            if done.contains(&pick) {
                continue;
            }
            let mut deck = Deck::default();
            let whole =
                graph.follow(pick, &mut deck, heap).is_some() && !(deck.sorts && deck.indexes);
            done.extend(deck.roles.keys());
            let Some(looks) = whole.then(|| graph.looks(&deck, heap)).flatten() else { continue };
            let (ties, kinds) = graph.ties(self, &deck, &looks, heap).unzip();
            let plain = || deck.compared.is_empty().then(|| deck.kinds(looks.iter()));
            let Some(kinds) = kinds.or_else(plain) else { continue };
            let merged = |&pile: &Word| {
                let cards = Vec::from_iter(heap.items(pile).iter().map(|card| kinds[card]));
                (pile, heap.pack(&cards))
            };
            changes.push((FxHashMap::from_iter(deck.piles.iter().map(merged)), deck.roles, ties));
        }
        let mut unused = self.unused;
        for (piles, roles, ties) in changes {
            self.replace_piles(&roles, &piles);
            ties.iter().for_each(|ties| ties.break_in(self, &mut unused));
        }
        self.unused = unused;
    }

    fn replace_piles(&mut self, roles: &FxHashMap<Id, Role>, piles: &FxHashMap<Word, Word>) {
        let replace = |wire: &mut Wire| {
            *wire =
                wire.known().and_then(|pile| piles.get(&pile)).map_or(*wire, |&it| Wire::Known(it))
        };
        for gate in &mut self.gates {
            if let GateKind::Cycle(cycle) = &mut gate.kind {
                for (n, _) in cycle
                    .body
                    .inputs
                    .iter()
                    .enumerate()
                    .filter(|(_, id)| roles.get(id) == Some(&Role::Pile))
                {
                    replace(&mut gate.args[n]);
                    replace(&mut cycle.body.results[n]);
                }
                cycle.body.replace_piles(roles, piles);
            } else if let Some(parts) =
                roles.get(&gate.outs[0]).and_then(|&role| operands(gate, role))
            {
                gate.args
                    .iter_mut()
                    .zip(parts)
                    .filter(|(_, role)| *role == Some(Role::Pile))
                    .for_each(|(arg, _)| replace(arg));
            }
        }
    }
}

/// The roles of a gate's operands, if it can make something of this role without looking at cards.
fn operands(gate: &Gate, made: Role) -> Option<Vec<Option<Role>>> {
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

/// Whether a gate is arithmetic on one value.
fn is_plain_look(gate: &Gate) -> bool {
    matches!(gate.operation(), Some(Op::Arith(_))) && gate.reads().count() == 1
}

/// The two values that a gate compares, or takes the greater or less of.
fn comparison(gate: &Gate) -> Option<[Id; 2]> {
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

impl<'n> Graph<'n> {
    /// Finds all of a deck, unless some of it comes from or goes where it can't be followed.
    fn follow(&self, pick: Id, deck: &mut Deck, heap: &Heap) -> Option<()> {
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

    fn looks(&self, deck: &Deck, heap: &mut Heap) -> Option<Vec<Look>> {
        let holders = deck.roles.iter().filter(|(_, role)| **role == Role::Card).map(|(&id, _)| id);
        let (mut looks, mut work) = (Vec::new(), 0);
        for holder in BTreeSet::from_iter(holders) {
            let (gates, shown) = self.looks_at(holder, deck);
            work += gates.len() * deck.cards.len();
            (work <= MOST_WORK).then_some(())?;
            let mut columns =
                FxHashMap::from_iter([(holder, Vec::from_iter(deck.cards.iter().copied()))]);
            for (op, gate) in gates {
                let apply = |n: usize| {
                    let word = |arg: &Wire| {
                        arg.known().unwrap_or_else(|| columns[&arg.node().unwrap_or(holder)][n])
                    };
                    let (word, overflow) =
                        op.apply(&Vec::from_iter(gate.args.iter().map(word)), heap, &[]);
                    (word, Word::from(overflow))
                };
                let (results, words): (_, Vec<_>) = (0..deck.cards.len()).map(apply).unzip();
                looks.extend(words.contains(&1).then_some(Look { holder, value: None, words }));
                columns.insert(gate.outs[0], results);
            }
            let look = |id| Some(Look { holder, value: Some(id), words: columns.remove(&id)? });
            looks.extend(shown.into_iter().filter_map(look));
        }
        Some(looks)
    }

    /// If some looks are only for putting cards in order: how they are to be, and the deck's kinds.
    fn ties(
        &self,
        net: &Net,
        deck: &Deck,
        looks: &[Look],
        heap: &mut Heap,
    ) -> Option<(Ties, Kinds)> {
        let is_different = |words: &[Word]| FxHashSet::from_iter(words).len() == words.len();
        let (places, others): (Vec<_>, Vec<_>) =
            looks.iter().partition(|it| is_different(&it.words));
        let mut order = Vec::from_iter(deck.cards.iter().copied().enumerate());
        // The cards are in the order of their words so far.
        if deck.compared.is_empty() {
            let first = places.first()?;
            order.sort_by_key(|card| first.words[card.0]);
        }
        let by_value = FxHashMap::from_iter(places.iter().filter_map(|&it| Some((it.value?, it))));
        let mut compared = Vec::from_iter(deck.compared.values().copied());
        for look in places {
            let id = look
                .value
                .filter(|&id| self.answer != Some(id) && !self.carried.contains_key(&id))?;
            order.is_sorted_by_key(|card| look.words[card.0]).then_some(())?;
            for gate in self.readers.get(&id)?.iter().filter(|gate| !is_plain_look(gate)) {
                let is_choice = matches!(gate.operation()?, Op::Arith(Arith::Min | Arith::Max));
                let [a, b] = comparison(gate).filter(|_| !is_choice)?;
                let (a, b) = (by_value.get(&a)?, by_value.get(&b)?);
                (a.words == b.words).then(|| compared.push([a.holder, b.holder]))?;
            }
        }
        // No card may be in a pile twice, as it could be if any were ever put back.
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
        (deck.roles.iter().all(only_loses)
            && deck.piles.iter().all(|&it| is_different(heap.items(it))))
        .then_some(())?;
        let (groups, kinds) =
            (Draws::new(self, net).groups(&compared)?, deck.kinds(others.into_iter()));
        let cards = Vec::from_iter(order.into_iter().map(|card| card.1));
        Ties::new((deck.pick?, &groups), cards.chunk_by(|a, b| kinds[a] == kinds[b]), heap)
    }

    /// The gates that read nothing but one card, in order, and those of their results that are read
    /// along with something else. That is the card itself, if it is written out or given to a hook.
    fn looks_at(&self, holder: Id, deck: &Deck) -> (Vec<(&'n Op, &'n Gate)>, BTreeSet<Id>) {
        let (mut gates, mut inside, mut waiting) =
            (Vec::new(), BTreeSet::from([holder]), BTreeSet::from([holder]));
        let readers = |id: Id| {
            self.readers.get(&id).into_iter().flatten().filter(|gate| {
                !deck.roles.contains_key(&gate.outs[0])
                    && !deck.compared.contains_key(&gate.outs[0])
            })
        };
        while let Some(id) = waiting.pop_first() {
            for &gate in readers(id)
                .filter(|gate| gate.reads().all(|id| inside.contains(&id)))
                .collect::<Vec<_>>()
            {
                let op = gate
                    .operation()
                    .filter(|op| !matches!(op, Op::Build(Build::Format(_) | Build::Extern(_))));
                if let Some(op) = op.filter(|_| inside.insert(gate.outs[0])) {
                    gates.push((op, gate));
                    waiting.insert(gate.outs[0]);
                }
            }
        }
        let leaves = |&id: &Id| {
            let passed = self.carried.contains_key(&id) || self.answer == Some(id);
            let mut all = self.readers.get(&id).into_iter().flatten();
            match id == holder {
                true => readers(id).any(|gate| !inside.contains(&gate.outs[0])),
                false => passed || all.any(|gate| !inside.contains(&gate.outs[0])),
            }
        };
        (gates, inside.iter().copied().filter(leaves).collect())
    }
}
