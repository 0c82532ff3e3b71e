//! Drawing the order statistics of like dice, instead of rolling and sorting them.
//!
//! A *die* here is any gates that roll and give one value, such as a rule that rerolls and explodes.
//! Where several that are alike are only sorted, the first in their order is drawn, and then the next
//! given that one. A state then holds one die, where sorting would hold all that are kept.

use std::collections::BinaryHeap;
use std::mem::discriminant;

use rustc_hash::{FxHashMap, FxHashSet};

use super::slice::{Rank, Sort};
use super::{Action, Chance, Gate, GateKind, Id, Net, Wire};
use crate::core::ir::{Arith, Bounds, Op, Word};

/// Sorting is left alone if the places that are read have fewer states than this.
const FEWEST_STATES: f64 = 2_000.0;
/// How many `And`s and `Or`s deep a condition is looked for.
const DEEPEST_CONDITION: u32 = 6;

impl Net {
    pub fn draw_ranks(&mut self) {
        let (sorts, ranges) = (std::mem::take(&mut self.sorts), self.ranges.clone());
        let mut unused = self.unused;
        if !sorts.is_empty() {
            self.draw_ranks_of(&sorts, &ranges, &mut unused);
        }
        self.unused = unused;
    }

    fn draw_ranks_of(&mut self, sorts: &[Sort], ranges: &[Bounds], unused: &mut Id) {
        for gate in &mut self.gates {
            if let GateKind::Cycle(cycle) = &mut gate.kind {
                cycle.body.draw_ranks_of(sorts, ranges, unused);
            }
        }
        let (wiring, mut replaced) = (Wiring::new(self, ranges), FxHashMap::default());
        for sort in sorts.iter().rev() {
            if let Some((old, new)) = wiring.redrawn(sort, unused)
                && !old.iter().any(|n| replaced.contains_key(n))
            {
                replaced.extend(old.iter().map(|&n| (n, Vec::new())));
                replaced.extend(old.into_iter().max().map(|last| (last, new)));
            }
        }
        for (n, gate) in std::mem::take(&mut self.gates).into_iter().enumerate() {
            self.gates.extend(replaced.remove(&n).unwrap_or_else(|| vec![gate]));
        }
    }

    /// Whether two nets do the same, when each input of one stands for that of the other.
    fn is_like(&self, other: &Net) -> bool {
        let mut same = FxHashMap::from_iter(self.inputs.iter().zip(&other.inputs));
        let matches = |same: &FxHashMap<&Id, &Id>, a: &[Wire], b: &[Wire]| {
            let theirs = |wire: &Wire| match wire {
                Wire::Node(id) => same.get(id).map(|&&id| Wire::Node(id)),
                known => Some(*known),
            };
            a.iter().map(theirs).eq(b.iter().copied().map(Some))
        };
        (self.inputs.len(), self.gates.len()) == (other.inputs.len(), other.gates.len())
            && self.gates.iter().zip(&other.gates).all(|(a, b)| {
                let alike = a.kind.is_like(&b.kind) && matches(&same, &a.args, &b.args);
                same.extend(a.outs.iter().zip(&b.outs));
                alike
            })
            && matches(&same, &self.results, &other.results)
    }
}

impl GateKind {
    /// Only what can be part of a die is like anything.
    fn is_like(&self, other: &GateKind) -> bool {
        match (self, other) {
            (GateKind::Action(Action::Op(a)), GateKind::Action(Action::Op(b))) => a == b,
            (
                GateKind::Action(Action::Chance { chance: a, idle, .. }),
                GateKind::Action(Action::Chance { chance: b, idle: theirs, .. }),
            ) => {
                !matches!(a, Chance::Pick(_))
                    && discriminant(a) == discriminant(b)
                    && idle == theirs
            }
            (GateKind::Cycle(a), GateKind::Cycle(b)) => {
                (&a.exits, a.counted) == (&b.exits, b.counted) && a.body.is_like(&b.body)
            }
            _ => false,
        }
    }
}

/// Which of a net's gates makes each value, and which read it. The results are read after them all.
struct Wiring<'n> {
    gates: &'n [Gate],
    inputs: &'n [Id],
    ranges: &'n [Bounds],
    makers: FxHashMap<Id, usize>,
    readers: FxHashMap<Id, Vec<usize>>,
}

/// The gates that only one entry of a sort needs, and what they do when that entry is there.
struct Die {
    count: Wire,
    item: Id,
    gates: FxHashSet<usize>,
    net: Net,
}

/// A value of a network, with the ranks that it is no sooner and no later than.
type Placed = (Wire, Option<usize>, usize);

impl<'n> Wiring<'n> {
    fn new(net: &'n Net, ranges: &'n [Bounds]) -> Self {
        let (mut makers, mut readers) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
        for (n, gate) in net.gates.iter().enumerate() {
            makers.extend(gate.outs.iter().map(|&id| (id, n)));
            gate.reads().for_each(|id| readers.entry(id).or_default().push(n));
        }
        for id in net.results.iter().filter_map(|it| it.node()) {
            readers.entry(id).or_default().push(usize::MAX);
        }
        Wiring { gates: &net.gates, inputs: &net.inputs, ranges, makers, readers }
    }

    fn maker(&self, wire: Wire) -> Option<usize> {
        self.makers.get(&wire.node()?).copied()
    }

    fn readers(&self, id: Id) -> impl Iterator<Item = usize> {
        self.readers.get(&id).into_iter().flatten().copied()
    }

    /// The gates that a sort's like dice and its network are, and those that can replace them.
    fn redrawn(&self, sort: &Sort, unused: &mut Id) -> Option<(Vec<usize>, Vec<Gate>)> {
        let network = self.network(sort)?;
        let inside = FxHashSet::from_iter(network.iter().copied());
        let mut dice = Vec::from_iter(sort.entries.iter().filter_map(|it| self.die(*it, &inside)));
        let usual = dice.get(dice.len() / 2)?.net.clone();
        dice.retain(|die| die.net.inputs == usual.inputs && die.net.is_like(&usual));
        // The first ranks are sure to be there, and the network may count on that.
        dice.sort_by_key(|die| die.count != Wire::TRUE);
        let old = dice.iter().flat_map(|die| &die.gates).chain(&network).copied();
        let (old, end) = (Vec::from_iter(old.clone()), old.max()?);
        let outside = |id: Id| self.readers(id).filter(|reader| !inside.contains(reader));
        let made = network.iter().map(|&n| self.gates[n].outs[0]);
        let read = Vec::from_iter(made.filter(|&id| outside(id).next().is_some()));
        let is_in_place =
            |&id: &Id| sort.places.contains(&Wire::Node(id)) && outside(id).all(|n| n > end);
        let is_at_hand = |count: Wire| {
            count.node().is_none_or(|id| self.inputs.contains(&id))
                || self.maker(count).is_some_and(|n| n < end)
        };
        let distinct = FxHashSet::from_iter(sort.entries.iter().filter_map(|it| it.1.node()));
        if !read.iter().all(is_in_place)
            || !dice.iter().all(|die| is_at_hand(die.count))
            || distinct.len() < sort.entries.iter().filter_map(|it| it.1.node()).count()
        {
            return None;
        }
        let (gates, needed) = self.on_ranks(&network, &dice, sort.descending, &read);
        let ranks = (0..dice.len()).filter(|&n| needed.contains(&dice[n].item));
        let (first, last) = (ranks.clone().min()?, ranks.max()?);
        let is_backwards =
            dice.len() - first <= last && dice.iter().all(|die| die.count == Wire::TRUE);
        let wanted = if is_backwards { dice.len() - first } else { last + 1 };
        let values = self.values(dice[0].item);
        let states = (1..=wanted).map(|n| (values + n as f64 - 1.0) / n as f64).product::<f64>();
        if wanted < 2 || states < FEWEST_STATES {
            return None;
        } else if is_backwards {
            dice.reverse();
        }
        let (descending, last) = (sort.descending != is_backwards, sort.last);
        let draws = draws(&dice, &Rank { die: usual, descending, wanted, last }, unused);
        Some((old, [draws, gates].concat()))
    }

    /// The gates between a sort's entries and those of its places that are left, in order.
    fn network(&self, sort: &Sort) -> Option<Vec<usize>> {
        let is_entry = |wire: Wire| sort.entries.iter().any(|entry| entry.1 == wire);
        let (mut work, mut found) = (sort.places.clone(), FxHashSet::default());
        while let Some(wire) = work.pop() {
            if let Some(n) = self.maker(wire).filter(|&n| !is_entry(wire) && found.insert(n)) {
                let Op::Arith(Arith::Min | Arith::Max) = self.gates[n].operation()? else {
                    return None;
                };
                work.extend(&self.gates[n].args);
            }
        }
        let mut found = Vec::from_iter(found);
        found.sort_unstable();
        (!found.is_empty()).then_some(found)
    }

    /// An entry's die, if only the network reads it.
    fn die(&self, (count, item): (Wire, Wire), network: &FxHashSet<usize>) -> Option<Die> {
        let (mut work, id) = (BinaryHeap::from([self.maker(item)?]), item.node()?);
        let (mut gates, mut own) = (FxHashSet::default(), Vec::new());
        while let Some(n) = work.pop() {
            let is_private = |&out: &Id| {
                self.readers(out)
                    .all(|it| gates.contains(&it) || out == id && network.contains(&it))
            };
            if self.gates[n].outs.iter().all(is_private) && gates.insert(n) {
                let args = self.gates[n].args.iter().copied();
                let open = args.filter(|&arg| !self.implies(count, arg, DEEPEST_CONDITION));
                work.extend(open.filter_map(|arg| self.maker(arg)));
                own.push(&self.gates[n]);
            }
        }
        let (mut net, mut values) = (Net::default(), FxHashMap::default());
        for gate in own.into_iter().rev() {
            let args = Vec::from_iter(gate.args.iter().map(|&arg| match arg {
                _ if self.implies(count, arg, DEEPEST_CONDITION) => Wire::TRUE,
                Wire::Node(id) => *values.entry(id).or_insert_with(|| {
                    net.inputs.push(id);
                    arg
                }),
                known => known,
            }));
            match (gate.operation(), &args[..]) {
                (Some(Op::Arith(Arith::And)), &([Wire::TRUE, only] | [only, Wire::TRUE]))
                | (Some(Op::Select), &[Wire::TRUE, only, _]) => {
                    values.insert(gate.outs[0], only);
                }
                _ => {
                    values.extend(gate.outs.iter().map(|&id| (id, Wire::Node(id))));
                    net.gates.push(Gate { args, ..gate.clone() });
                }
            }
        }
        net.results.push(*values.get(&id)?);
        net.gates.iter().any(Gate::branches).then_some(Die { count, item: id, gates, net })
    }

    /// Whether the second is plainly true whenever the first is.
    fn implies(&self, truth: Wire, other: Wire, depth: u32) -> bool {
        let gate = self.maker(truth).filter(|_| depth > 0).map(|n| &self.gates[n]);
        let mut parts = gate.iter().flat_map(|it| &it.args);
        let implies = |&part: &Wire| self.implies(part, other, depth - 1);
        truth == other
            || match gate.and_then(Gate::operation) {
                Some(Op::Arith(Arith::And)) => parts.any(implies),
                Some(Op::Arith(Arith::Or)) => parts.all(implies),
                _ => false,
            }
    }

    /// How many values a die may have.
    fn values(&self, item: Id) -> f64 {
        let Bounds { low, high } = self.ranges.get(item as usize).copied().unwrap_or(Bounds::ANY);
        let gate = &self.gates[self.makers[&item]];
        match (gate.operation(), &gate.args[..]) {
            (Some(Op::Arith(Arith::Min)), &[_, Wire::Known(cap)]) => cap as f64 - low.max(0) as f64,
            _ => high as f64 - low as f64,
        }
        .max(0.0)
            + 1.0
    }

    /// What is left of a network once these dice come in its order, and the values that it needs.
    fn on_ranks(
        &self,
        network: &[usize],
        dice: &[Die],
        descending: bool,
        read: &[Id],
    ) -> (Vec<Gate>, FxHashSet<Id>) {
        let ranks = dice.iter().enumerate().map(|(n, die)| (Wire::Node(die.item), Some(n), n));
        let mut placed = FxHashMap::<Wire, Placed>::from_iter(ranks.map(|it| (it.0, it)));
        let mut gates = Vec::new();
        for gate in network.iter().map(|&n| &self.gates[n]) {
            let [a, b] = [gate.args[0], gate.args[1]]
                .map(|arg| placed.get(&arg).copied().unwrap_or((arg, None, usize::MAX)));
            let is_sooner = (gate.operation() == Some(&Op::Arith(Arith::Max))) == descending;
            let out = Wire::Node(gate.outs[0]);
            let (result, args) = match [(a, b), (b, a)].into_iter().find(|(a, b)| Some(a.2) <= b.1)
            {
                Some((sooner, _)) if is_sooner => (sooner, [sooner.0; 2]),
                Some((_, later)) => (later, [later.0; 2]),
                None if is_sooner => ((out, a.1.min(b.1), a.2.min(b.2)), [a.0, b.0]),
                None => ((out, a.1.max(b.1), a.2.max(b.2)), [a.0, b.0]),
            };
            placed.insert(out, result);
            gates.push(Gate { args: args.to_vec(), ..gate.clone() });
        }
        let mut needed = FxHashSet::from_iter(read.iter().copied());
        gates.reverse();
        gates.retain(|gate| {
            let stays = needed.contains(&gate.outs[0]);
            needed.extend(gate.reads().filter(|_| stays));
            stays
        });
        gates.reverse();
        (gates, needed)
    }
}

/// Gates that give the first of these dice the value of the first rank, and so on.
fn draws(dice: &[Die], first: &Rank<Net>, unused: &mut Id) -> Vec<Gate> {
    let mut gates = Vec::new();
    let mut add = |kind, args, value: Option<Id>| {
        gates.push(Gate { kind, args, outs: value.into_iter().chain([*unused]).collect() });
        *unused += 1;
        Wire::Node(*unused - 1)
    };
    let sum = || GateKind::Action(Action::Op(Op::Arith(Arith::Add)));
    let sure = dice.iter().filter_map(|die| die.count.known()).sum::<Word>();
    let doubtful = dice.iter().map(|die| die.count).filter(|count| count.node().is_some());
    let more = doubtful.reduce(|a, b| add(sum(), vec![a, b], None));
    let (mut before, mut ties) = (Wire::FALSE, Wire::Known(-1));
    for (n, die) in dice[..first.wanted].iter().enumerate() {
        let left = Wire::Known(sure - n as Word);
        let left = more.map_or(left, |more| add(sum(), vec![more, left], None));
        let inputs = first.die.inputs.iter().map(|&id| Wire::Node(id));
        let args = [Wire::TRUE, left, before, ties].into_iter().chain(inputs).collect();
        let rank = Rank { wanted: first.wanted - n, ..first.clone() };
        ties = add(GateKind::Rank(Box::new(rank)), args, Some(die.item));
        before = Wire::Node(die.item);
    }
    gates
}
