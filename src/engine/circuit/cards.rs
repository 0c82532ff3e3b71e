//! Making cards that the question can't tell apart the same card.
//!
//! A pack of which only the ranks are read has 13 kinds of card and not 52. Whatever is done with
//! a card, besides passing it on, must be worked out from that card alone, and then two cards are alike
//! if all of that comes out the same. Cards that are also compared with one another are left to `ties`.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::deck::{Deck, Role, are_different, comparison, operands};
use super::draws::Draws;
use super::graph::Graph;
use super::ties::Ties;
use super::{Gate, GateKind, Id, Net, Wire};
use crate::core::ir::{Arith, Build, Heap, NONE, Op, Word};

/// The most operations that may be run to tell the cards of one deck apart.
const MOST_WORK: usize = 2_000_000;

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

impl<'n> Graph<'n> {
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
        let (places, others): (Vec<_>, Vec<_>) =
            looks.iter().partition(|it| are_different(&it.words));
        let mut order = Vec::from_iter(deck.cards.iter().copied().enumerate());
        // The cards are in the order of their words so far.
        if deck.compared.is_empty() {
            let first = places.first()?;
            order.sort_by_key(|card| first.words[card.0]);
        }
        let by_value = FxHashMap::from_iter(places.iter().filter_map(|&it| Some((it.value?, it))));
        let mut compared = Vec::from_iter(deck.compared.values().copied());
        for look in &places {
            let id = look
                .value
                .filter(|&id| self.answer != Some(id) && !self.carried.contains_key(&id))?;
            order.is_sorted_by_key(|card| look.words[card.0]).then_some(())?;
            // What is worked out from it alone is a look of its own.
            let is_look = |gate: &Gate| {
                matches!(gate.operation(), Some(Op::Arith(_))) && gate.reads().count() == 1
            };
            for gate in self.readers.get(&id)?.iter().filter(|gate| !is_look(gate)) {
                let is_choice = matches!(gate.operation()?, Op::Arith(Arith::Min | Arith::Max));
                let [a, b] = comparison(gate).filter(|_| !is_choice)?;
                let (a, b) = (by_value.get(&a)?, by_value.get(&b)?);
                (a.words == b.words).then(|| compared.push([a.holder, b.holder]))?;
            }
        }
        self.has_different_cards(deck, heap).then_some(())?;
        let groups = Draws::new(self, net).groups(&compared)?;
        let kinds = deck.kinds(others.into_iter());
        // A card that the rules name may stand between two of the deck's.
        let are_neighbours = |&(m, a): &(usize, Word), &(n, b): &(usize, Word)| {
            kinds[&a] == kinds[&b]
                && places.iter().all(|look| look.words[n].abs_diff(look.words[m]) == 1)
                && (deck.compared.is_empty() || deck.named.range(a..b).next().is_none())
        };
        let stretches =
            order.chunk_by(are_neighbours).map(|cards| cards.iter().map(|it| it.1).collect());
        Ties::new(deck.pick?, &groups, &Vec::from_iter(stretches), heap)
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
