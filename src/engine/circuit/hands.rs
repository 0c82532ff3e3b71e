//! Dealing a hand by going through its deck, and not draw by draw.
//!
//! A few draws from a known pile have many orders, and each leaves a different pile. A reader to
//! whom order is nothing is given the same hand another way: each card of the pile in turn is in it
//! or not, by a roll of its own. Whatever is added up from the cards is then all that a state holds.
//!
//! The two ways don't describe the same cards, and this one has no order. So a trace that turns out
//! to need both, or the order, is of no use, and is made again without dealing.

use rustc_hash::FxHashMap;

use super::lists::all_entries;
use super::{Action, Chance, Circuit, Entry, Id, Kind, Order, Segment, Wire};
use crate::core::ir::{Arith, Bounds, Heap, Word};

/// The fewest draws that are worth dealing, unless their pile has been dealt from already.
const FEWEST_DRAWS: usize = 4;
/// The most cards in a pile that is dealt from, and in a list that is made from its hands.
const MOST_CARDS: usize = 256;
/// The most fields of a card that dealing is tried by.
const MOST_FIELDS: usize = 3;

/// The order in which a pile is dealt. A reader that starts from the other end would have to keep
/// the whole hand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Deal {
    #[default]
    FromLowest,
    FromHighest,
    /// By this field of each card, so that what is added up for each suit is soon done with.
    ByField(usize),
}

#[derive(Debug, Default)]
pub(super) struct Hands {
    deal: Deal,
    /// Whether a list was made that runs against the dealing.
    is_read_backwards: bool,
    /// The most fields that a dealt card has, if it is a record.
    fields: usize,
    /// By the first draw from each.
    piles: FxHashMap<Id, Pile>,
    /// What stands for the lists that have no order, in their order.
    unknowable: Vec<Id>,
}

#[derive(Debug, Default)]
struct Pile {
    /// The draws that are known of, each from what the one before left.
    draws: Vec<Wire>,
    /// For each card, its place among those that are still to come. The hands take the first places.
    places: Vec<Wire>,
    /// For each card, how many of those places the hands so far take.
    taken: Vec<Wire>,
    /// Each hand's draws, sorted, and how many of each kind of card it holds.
    hands: Vec<(Vec<Entry>, Vec<Entry>)>,
}

impl Circuit {
    /// Lets hands be dealt from now on.
    pub fn deal_hands(&mut self, deal: Option<Deal>) {
        self.hands = deal.map(|deal| Hands { deal, ..Hands::default() });
    }

    pub fn may_deal(&self) -> bool {
        self.hands.is_some()
    }

    /// Notes which way a list of known cards goes through a hand.
    pub(super) fn note_direction(&mut self, entries: &[Entry]) {
        if let Some(hands) = self.hands.as_mut().filter(|hands| !hands.piles.is_empty())
            && let [first, _, _, .., last] = entries
            && entries.iter().all(|entry| entry.item.node().is_none())
            && let (Wire::Node(first), Wire::Node(last)) = (first.count, last.count)
        {
            hands.is_read_backwards |= first > last;
        }
    }

    /// Whether dealing from the highest card would suit the readers better.
    pub fn wants_highest_first(&self) -> bool {
        self.hands.as_ref().is_some_and(|it| it.is_read_backwards && it.deal == Deal::FromLowest)
    }

    /// Whether any hand has been dealt, or any other list has lost its order.
    pub fn has_dealt(&self) -> bool {
        self.hands.as_ref().is_some_and(|it| !it.piles.is_empty() || !it.unknowable.is_empty())
    }

    /// How many fields the cards could be dealt by.
    pub fn fields_dealt(&self) -> usize {
        self.hands.as_ref().map_or(0, |hands| hands.fields.min(MOST_FIELDS))
    }

    /// Whether these `live` nodes need more of a hand than dealing it gives.
    pub fn is_misdealt(&self, live: &[bool]) -> bool {
        let any =
            |wires: &[Wire]| wires.iter().any(|it| it.node().is_some_and(|id| live[id as usize]));
        self.hands.as_ref().is_some_and(|hands| {
            hands.unknowable.iter().any(|&id| live[id as usize])
                || hands.piles.values().any(|pile| any(&pile.draws) && any(&pile.places))
        })
    }

    /// The known pile that this is what is left of, and the draws from it, in order.
    pub fn draws_before(&self, mut rest: Wire) -> Option<(Word, Vec<Wire>)> {
        let mut draws = Vec::new();
        while rest.node().is_some() && draws.len() < MOST_CARDS {
            let card;
            (rest, card) = self.drawn_from(rest)?;
            draws.push(card);
        }
        draws.reverse();
        Some((rest.known()?, draws))
    }

    /// The known pile that these make together, if `drawn` is just what was drawn to leave `rest`.
    pub(super) fn put_back(&mut self, rest: Wire, drawn: Wire, heap: &Heap) -> Option<Word> {
        let (whole, draws) = self.draws_before(rest).filter(|it| !it.1.is_empty())?;
        let mut entries = all_entries(self.layout(drawn, heap)?);
        entries.sort_unstable_by_key(|entry| entry.item);
        let is_all =
            draws.len() <= heap.items(whole).len() && draws.into_iter().map(Entry::one).eq(entries);
        is_all.then_some(whole)
    }

    /// These entries as a hand that is dealt, if they are all draws from one known pile.
    pub(super) fn dealt(&mut self, entries: &[Entry], heap: &Heap) -> Option<Segment> {
        let deal = self.hands.as_ref()?.deal;
        let last = entries.iter().map(|entry| entry.item).max()?;
        let (pack, mut draws) = self.draws_before(self.picked_from(last)?)?;
        draws.push(last);
        let (mut hand, mut cards) = (entries.to_vec(), heap.items(pack).to_vec());
        hand.sort_unstable_by_key(|entry| entry.item);
        let scope = self.at(last)?.scope;
        let is_hand =
            hand.iter().all(|it| self.is_single(it) && draws.binary_search(&it.item).is_ok())
                && hand.is_sorted_by(|a, b| a.item < b.item)
                && (draws.len()..=MOST_CARDS).contains(&cards.len())
                && self.at(draws[0])?.scope == scope;
        let (first, Hands { piles, fields, .. }) = (draws[0].node()?, self.hands.as_mut()?);
        if !is_hand || hand.len() < FEWEST_DRAWS && !piles.contains_key(&first) {
            return None;
        }
        match deal {
            Deal::FromLowest => {}
            Deal::FromHighest => cards.reverse(),
            Deal::ByField(field) => cards.sort_by_key(|&card| heap.items(card).get(field)),
        }
        *fields =
            (*fields).max(cards.iter().map(|&card| heap.items(card).len()).min().unwrap_or(0));
        let mut pile = piles.remove(&first).unwrap_or_default();
        let mut earlier = pile.hands.iter().flat_map(|(own, _)| own);
        let is_new = !earlier.any(|old| hand.iter().any(|new| new.item == old.item));
        // A size that rests on the cards dealt so far would be known too late to deal by.
        let oldest = pile.places.first().and_then(|place| place.node()).unwrap_or(Id::MAX);
        let is_sized = hand.iter().all(|entry| entry.count.node().is_none_or(|id| id < oldest));
        if is_new && is_sized && pile.draws.iter().zip(&draws).all(|(a, b)| a == b) {
            let size = self.total(&hand);
            pile.draws.extend(draws.into_iter().skip(pile.draws.len()));
            for left in (1..=(cards.len() - pile.places.len()) as Word).rev() {
                let roll = Action::Chance { chance: Chance::Index, idle: 0, eager: false };
                let (args, range) =
                    ([Wire::TRUE, Wire::Known(left)], Bounds::around([0, left - 1]));
                pile.places.push(Wire::Node(self.add(Kind::Action(roll), &args, range, scope)));
                pile.taken.push(Wire::FALSE);
            }
            let held = self.next_hand(&mut pile, &cards, size);
            pile.hands.push((hand.clone(), held));
        }
        let held = pile.hands.iter().find(|(own, _)| *own == hand).map(|(_, held)| held.clone());
        self.hands.as_mut()?.piles.insert(first, pile);
        held.map(|entries| Segment { order: Some(Order::shuffled(entries.len())), entries })
    }

    /// How many of each kind of card are in a hand that takes the next places.
    fn next_hand(&mut self, pile: &mut Pile, cards: &[Word], size: Wire) -> Vec<Entry> {
        let (mut wanted, mut entries) = (size, Vec::new());
        for ((&card, &place), taken) in cards.iter().zip(&pile.places).zip(&mut pile.taken) {
            let end = self.arith(Arith::Add, *taken, wanted);
            let (free, reached) =
                (self.arith(Arith::AtMost, *taken, place), self.arith(Arith::Less, place, end));
            let count = self.and(free, reached);
            let fewer = self.arith(Arith::Subtract, wanted, count);
            (*taken, wanted) = (end, self.arith(Arith::Max, fewer, Wire::FALSE));
            entries.push(Entry { count, item: Wire::Known(card) });
        }
        self.by_kind(entries)
    }

    /// Puts together the entries of each known item.
    pub(super) fn by_kind(&mut self, entries: Vec<Entry>) -> Vec<Entry> {
        let mut kinds: Vec<Entry> = Vec::new();
        for entry in entries.into_iter().filter(|entry| entry.count != Wire::FALSE) {
            match kinds.iter_mut().find(|it| it.item == entry.item && it.item.node().is_none()) {
                Some(kind) => kind.count = self.arith(Arith::Add, kind.count, entry.count),
                None => kinds.push(entry),
            }
        }
        kinds
    }

    /// Entries of which nothing is known but that they could be these, in any order.
    pub(super) fn in_unknown_order(&mut self, entries: &[Entry]) -> Vec<Entry> {
        let most = |entry: &Entry| self.range(entry.count).high.clamp(0, 1 + MOST_CARDS as Word);
        let most = entries.iter().map(most).sum::<Word>() as usize;
        // Many items stand in runs, each of any length.
        let (most, counts) = if most > MOST_CARDS {
            (entries.len(), Bounds::NATURAL)
        } else {
            (most, Bounds::TRUTH)
        };
        let items = Vec::from_iter(entries.iter().map(|entry| entry.item));
        let (words, range) =
            (items.iter().map(|it| it.known()).collect::<Option<Vec<_>>>(), self.hull(&items));
        let entry = |_| {
            let item = match &words {
                Some(words) => self.input_among(words.clone()),
                None => self.input(range),
            };
            [self.input(counts), item]
        };
        let unknown = Vec::from_iter((0..most).map(entry));
        if let Some(hands) = &mut self.hands {
            hands.unknowable.extend(unknown.iter().flatten());
        }
        let entry =
            |[count, item]: [Id; 2]| Entry { count: Wire::Node(count), item: Wire::Node(item) };
        unknown.into_iter().map(entry).collect()
    }
}
