//! Ordering a net's gates, and bracketing them into regions.
//!
//! **Order.** A gate runs as soon as its operands are there, so that values die early. Dice are
//! drawn only when nothing else can run, and then those that the newest values are waiting for.
//! So a group's tests are drawn one at a time as a fold reads them, and characters who never
//! affect one another are followed one after the other.
//!
//! A loop, or a roll of dice that vary, may be endless or too costly on the very values that an
//! earlier `require` or check stops. So it waits for each earlier stop that its operands are
//! connected with.
//!
//! **Regions.** Each roll opens a region that reads nothing, and takes in every gate that needs
//! nothing more. When only gates that read further values are left, the region becomes the factor
//! of a wider one, keyed by those values too. An attack thus becomes: the dice (no key), inside the
//! damage (keyed by the margin), inside the target's new state (keyed by its old one as well). Each
//! is worked out once for each key. A region that would read all that the one around it holds
//! could never be used twice, and is dissolved into it.
//!
//! Each die of a pool whose size varies has its own guard, that the size is above some number. Such
//! *rungs* wait as dice do, and open a region keyed by the size, which then holds the whole pool.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Planning;
use super::order::{effects_in_order, guarding_stops};
use super::rungs::rungs;
use crate::engine::circuit::{Action, Chance, Gate, GateKind, Id, Net};

/// The most regions that stand open inside one another, and that are wrapped around one roll.
const DEEPEST: usize = 10;

pub enum Item<'a> {
    Gate(&'a Gate),
    Region(Vec<Item<'a>>),
}

impl Item<'_> {
    pub fn draws(&self) -> bool {
        !matches!(self, Item::Gate(gate) if !gate.branches())
    }
}

/// These items as a region, unless they draw nothing.
fn region(items: Vec<Item>) -> Vec<Item> {
    if items.iter().any(Item::draws) { vec![Item::Region(items)] } else { items }
}

#[derive(Default)]
struct Frame<'a> {
    items: Vec<Item<'a>>,
    /// What it reads, all of which the frame around it holds or reads.
    keys: Vec<Id>,
    /// What it has worked out. Dead values are weeded out now and then.
    values: Vec<Id>,
    wraps: usize,
}

#[derive(Default)]
struct Value {
    /// The gate that gives it.
    gate: Option<usize>,
    /// The frame that holds it.
    level: usize,
    /// The gates that read it, the last first, less some that are done.
    readers: Vec<usize>,
    /// How many gates and results have yet to read it.
    uses: usize,
}

struct Scheduler<'a> {
    gates: &'a [Gate],
    planning: Planning,
    values: FxHashMap<Id, Value>,
    /// For each gate, how many operands and earlier effects it waits for.
    waiting: Vec<usize>,
    /// For each gate, the gates that must come before it though it doesn't read them.
    earlier: Vec<Vec<usize>>,
    /// The same, the other way round.
    later: Vec<Vec<usize>>,
    /// Whether each gate runs only once something waits for it.
    lazy: Vec<bool>,
    done: Vec<bool>,
    /// The gates that can run and draw nothing.
    ready: BinaryHeap<Reverse<usize>>,
    /// Those of them that read something that the innermost frame doesn't.
    blocked: Vec<usize>,
    frames: Vec<Frame<'a>>,
    /// The gates run so far that can refuse.
    refusals: Vec<usize>,
    /// The values since the latest draw, its own included.
    newest: Vec<Id>,
}

/// The schedule, and whether the gates that can refuse keep their order.
pub fn schedule(net: &Net, planning: Planning) -> (Vec<Item<'_>>, bool) {
    let mut scheduler = Scheduler::new(net, planning);
    let mut earliest = 0;
    loop {
        scheduler.run_ready();
        while scheduler.done.get(earliest) == Some(&true) {
            earliest += 1;
        }
        if earliest == net.gates.len() {
            break;
        }
        let awaited =
            scheduler.eager().or_else(|| scheduler.awaited()).filter(|_| !planning.in_order);
        scheduler.draw(scheduler.first_needed_by(awaited.unwrap_or(earliest)));
    }
    scheduler.close_down_to(0);
    (scheduler.frames.swap_remove(0).items, scheduler.refusals.is_sorted())
}

impl<'a> Scheduler<'a> {
    fn new(net: &'a Net, planning: Planning) -> Self {
        let gates = net.gates.as_slice();
        let mut values: FxHashMap<Id, Value> =
            net.inputs.iter().map(|&id| (id, Value::default())).collect();
        let earlier = if planning.in_order { effects_in_order(gates) } else { guarding_stops(net) };
        let mut waiting = Vec::from_iter(earlier.iter().map(Vec::len));
        let mut later = vec![Vec::new(); gates.len()];
        for (n, gate) in gates.iter().enumerate() {
            values.extend(
                gate.outs.iter().map(|&id| (id, Value { gate: Some(n), ..Value::default() })),
            );
            earlier[n].iter().for_each(|&before| later[before].push(n));
        }
        for (n, gate) in gates.iter().enumerate().rev() {
            for id in gate.reads() {
                let value = values.entry(id).or_default();
                value.readers.push(n);
                value.uses += 1;
                waiting[n] += usize::from(value.gate.is_some());
            }
        }
        net.results
            .iter()
            .filter_map(|wire| wire.node())
            .for_each(|id| values.entry(id).or_default().uses += 1);
        let rungs = if planning.in_order { Default::default() } else { rungs(gates) };
        let is_rung = |gate: &Gate| gate.outs.first().is_some_and(|id| rungs.contains(id));
        let lazy = Vec::from_iter(gates.iter().map(|gate| gate.branches() || is_rung(gate)));
        let ready =
            (0..gates.len()).filter(|&n| waiting[n] == 0 && !lazy[n]).map(Reverse).collect();
        let frames = vec![Frame { values: net.inputs.clone(), ..Frame::default() }];
        Scheduler {
            gates,
            planning,
            values,
            waiting,
            earlier,
            later,
            lazy,
            done: vec![false; gates.len()],
            ready,
            blocked: Vec::new(),
            frames,
            refusals: Vec::new(),
            newest: Vec::new(),
        }
    }

    fn top(&self) -> usize {
        self.frames.len() - 1
    }

    fn sees(&self, level: usize, id: Id) -> bool {
        self.values[&id].level == level || self.frames[level].keys.contains(&id)
    }

    /// What a gate reads that the innermost frame doesn't.
    fn unseen(&self, gate: usize) -> impl Iterator<Item = Id> {
        self.gates[gate].reads().filter(|&id| !self.sees(self.top(), id))
    }

    fn emit(&mut self, n: usize) {
        let (gate, top) = (&self.gates[n], self.top());
        self.done[n] = true;
        self.refusals.extend(gate.refuses().then_some(n));
        self.frames[top].items.push(Item::Gate(gate));
        self.frames[top].values.extend(&gate.outs);
        self.newest.extend(&gate.outs);
        gate.reads().for_each(|id| self.values.entry(id).or_default().uses -= 1);
        gate.outs.iter().for_each(|&id| self.values.entry(id).or_default().level = top);
        for &reader in
            gate.outs.iter().flat_map(|id| &self.values[id].readers).chain(&self.later[n])
        {
            self.waiting[reader] -= 1;
            if self.waiting[reader] == 0 && !self.lazy[reader] {
                self.ready.push(Reverse(reader));
            }
        }
    }

    /// Runs every gate that can run with no more dice.
    fn run_ready(&mut self) {
        loop {
            while let Some(Reverse(gate)) = self.ready.pop() {
                if self.unseen(gate).next().is_none() {
                    self.emit(gate)
                } else {
                    self.blocked.push(gate)
                }
            }
            let reach = |&gate: &usize| {
                let outermost = self.unseen(gate).map(|id| self.values[&id].level).min();
                (Reverse(outermost), self.unseen(gate).count(), gate)
            };
            let Some((_, _, nearest)) = self.blocked.iter().map(reach).min() else { return };
            self.widen(nearest);
            self.ready.extend(self.blocked.drain(..).map(Reverse));
        }
    }

    /// Takes one step towards letting the innermost frame run this gate.
    fn widen(&mut self, gate: usize) {
        let (top, wanted) = (self.top(), Vec::from_iter(self.unseen(gate)));
        if !wanted.iter().all(|&id| self.sees(top - 1, id)) {
            // The frame around this one is dissolved with it if it only fed it, or is a roll that
            // this one follows from, as damage does from a hit. Else it is closed.
            let (own, outer) = (&self.frames[top], &self.frames[top - 1]);
            let follows =
                top > 1 && outer.keys.is_empty() && own.wraps == 0 && !own.keys.is_empty();
            return if follows || self.live_values(top - 1).is_empty() {
                self.close(top)
            } else {
                self.close(top - 1)
            };
        }
        let keys = [self.frames[top].keys.as_slice(), &wanted].concat();
        if self.frames[top].wraps == DEEPEST || !self.holds_more_than(top - 1, &keys) {
            return self.close(top);
        }
        let frame = &mut self.frames[top];
        frame.items = region(std::mem::take(&mut frame.items));
        frame.keys = keys;
        frame.wraps += 1;
    }

    fn live_values(&mut self, level: usize) -> &[Id] {
        self.frames[level].values.retain(|id| self.values[id].uses > 0);
        &self.frames[level].values
    }

    /// Whether the frame holds a live value besides these.
    fn holds_more_than(&mut self, level: usize, keys: &[Id]) -> bool {
        self.live_values(level);
        let frame = &self.frames[level];
        frame
            .values
            .iter()
            .chain(&frame.keys)
            .any(|id| self.values[id].uses > 0 && !keys.contains(id))
    }

    /// Makes a frame a region of the one around it.
    fn close(&mut self, level: usize) {
        self.live_values(level);
        let frame = self.frames.remove(level);
        self.frames[level - 1].items.extend(region(frame.items));
        let moved =
            frame.values.iter().chain(self.frames[level..].iter().flat_map(|frame| &frame.values));
        moved.for_each(|&id| self.values.entry(id).or_default().level -= 1);
        self.frames[level - 1].values.extend(frame.values);
    }

    fn close_down_to(&mut self, level: usize) {
        while self.top() > level {
            self.close(self.top());
        }
    }

    /// An eager roll that can be made now, and that goes with a value from the latest draw.
    fn eager(&self) -> Option<usize> {
        let is_eager = |&n: &usize| {
            let eager =
                matches!(self.gates[n].kind, GateKind::Action(Action::Chance { eager: true, .. }));
            eager && !self.done[n] && self.waiting[n] == 0
        };
        let readers =
            self.newest.iter().flat_map(|id| &self.values[id].readers).filter(|&&n| !self.done[n]);
        let partners =
            |&n: &usize| self.gates[n].reads().filter_map(|id| self.values[&id].gate).chain([n]);
        // A long list reads many of them, and is looked through once.
        FxHashSet::from_iter(readers).into_iter().flat_map(partners).filter(is_eager).min()
    }

    /// The earliest gate that waits to read one of the newest values. The dice that a pool has yet
    /// to share out can wait, so that pools which are compared go through their faces in step.
    fn awaited(&mut self) -> Option<usize> {
        let shares = |gate: &Gate| {
            matches!(gate.kind, GateKind::Action(Action::Chance { chance: Chance::Share, .. }))
        };
        self.earliest_reader(|gate| !shares(gate)).or_else(|| self.earliest_reader(shares))
    }

    fn earliest_reader(&mut self, counts: impl Fn(&Gate) -> bool) -> Option<usize> {
        (1..self.frames.len()).rev().chain([0]).find_map(|level| {
            self.live_values(level);
            let first_reader = |id: &Id| {
                let value = self.values.get_mut(id).filter(|value| value.gate.is_some())?;
                while value.readers.pop_if(|reader| self.done[*reader]).is_some() {}
                value.readers.last().copied().filter(|&reader| counts(&self.gates[reader]))
            };
            self.frames[level].values.iter().filter_map(first_reader).min()
        })
    }

    /// The gate that can run now, and that the oldest missing operands of this one go back to.
    fn first_needed_by(&self, mut gate: usize) -> usize {
        let missing = |gate: usize| {
            self.gates[gate]
                .reads()
                .filter_map(|id| self.values[&id].gate)
                .chain(self.earlier[gate].iter().copied())
                .filter(|&n| !self.done[n])
                .min()
        };
        while let Some(earlier) = missing(gate) {
            gate = earlier;
        }
        gate
    }

    /// Runs a gate that draws something, in a new frame where that may pay.
    fn draw(&mut self, n: usize) {
        let gate = &self.gates[n];
        if !gate.branches() && self.top() > 0 && self.unseen(n).next().is_none() {
            return self.emit(n);
        }
        self.newest.clear();
        if (self.planning.exposed)(gate) {
            self.close_down_to(0);
            return self.emit(n);
        }
        // A chain is solved once for all the states that enter it together, and never for each key.
        let roll = !matches!(gate.kind, GateKind::Cycle(_));
        let chain = !roll && gate.holds(&|kind| matches!(kind, GateKind::Cycle(cycle) if !cycle.counted && !cycle.only_retries()));
        let keyed = self.frames.iter().position(|frame| !frame.keys.is_empty());
        self.close_down_to(keyed.filter(|_| chain).map_or(DEEPEST - 1, |level| level - 1));
        while self.unseen(n).next().is_some() {
            self.close(self.top());
        }
        let keys = Vec::from_iter(gate.reads());
        if roll || keys.is_empty() || (!chain && self.holds_more_than(self.top(), &keys)) {
            self.frames.push(Frame { keys, ..Frame::default() });
        }
        self.emit(n);
    }
}
