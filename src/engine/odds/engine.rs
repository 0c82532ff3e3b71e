//! Carrying states through a plan.

use rustc_hash::FxHashMap;

use super::clearing::Clearing;
use super::index::Index;
use super::mass::{Mass, ROUNDING};
use super::pace::Pace;
use super::plan::{Loop, Plan, Step};
use super::states::{Cache, States};
use crate::core::ir::{MAX_STEPS, Word, too_many_steps};
use crate::engine::circuit::{Column, Interrupt, Lanes, Run};

/// The most memory that states, caches and chains may fill at once. A growing vector briefly takes
/// up to three times its size, so this keeps the whole under 2 GB.
pub const MAX_STATE_BYTES: usize = 500 << 20;

pub struct Engine<'a, W> {
    pub run: Run<'a>,
    /// Whether large joins may be cut short. What is negligible among all plays need not be among
    /// those that get past a refusal.
    pub cuts_corners: bool,
    pub(super) caches: Vec<Option<Cache<W>>>,
    /// The caches of regions, in the order first used.
    pub(super) regions: Vec<usize>,
    /// The registers of one layer of a stage, and of the next.
    pub(super) lanes: [Lanes; 2],
    /// What each stage knows of clearing its rows, and the columns that the latest has cleared.
    pub(super) clearings: FxHashMap<usize, Clearing>,
    pub(super) cleared: Vec<Vec<Word>>,
    /// How many pairs the latest stage joined.
    pub(super) pairs: usize,
    /// The memory that caches hold.
    pub(super) held: usize,

    /// The most rows that a stage has given, and the most memory that the rows before and after one
    /// have filled without their weights.
    pub peak: usize,
    pub peak_bytes: usize,
}

impl<'a, W: Mass> Engine<'a, W> {
    pub fn new(run: Run<'a>) -> Self {
        Engine {
            run,
            cuts_corners: false,
            caches: Vec::new(),
            regions: Vec::new(),
            lanes: Default::default(),
            clearings: FxHashMap::default(),
            cleared: Vec::new(),
            pairs: 0,
            held: 0,

            peak: 0,
            peak_bytes: 0,
        }
    }

    /// Refuses to go on if this much more memory would be too much.
    pub(super) fn fit(&self, bytes: usize) -> Result<(), Interrupt> {
        if self.held + self.run.heap.bytes() + bytes > MAX_STATE_BYTES {
            Err(Interrupt::TooBig)
        } else {
            Ok(())
        }
    }

    /// A plan that is run only `once` lets go of each step's regions as soon as it is done.
    pub fn plan(
        &mut self,
        plan: &Plan,
        mut states: States<W>,
        once: bool,
    ) -> Result<States<W>, Interrupt> {
        let mut pace = Pace::new(plan);
        for step in &plan.0 {
            if once && pace.falls_short(self.run.budget.left(), states.rows.len()) {
                return Err(Interrupt::TooBig);
            }
            let before = self.regions.len();
            states = match step {
                Step::Stage(stage) if once => self.stage_once(stage, states),
                Step::Stage(stage) => self.stage(stage, states, true),
                Step::Loop(cycle) if cycle.counted => self.count_off(cycle, states),
                Step::Loop(_) => self.solve_loop(step, states),
            }?;
            if once {
                let done =
                    self.regions.drain(before..).filter_map(|cache| self.caches[cache].take());
                self.held = self.held.saturating_sub(done.map(|cache| cache.bytes()).sum());
            }
        }
        Ok(states)
    }

    /// Runs a loop that is sure to end, turn by turn, setting rows aside as they finish.
    fn count_off(&mut self, cycle: &Loop, mut states: States<W>) -> Result<States<W>, Interrupt> {
        let width = states.rows.width();
        // A finished row has its group's number in place of the flag that it starts with.
        let (mut done, mut weights, mut carries) = (Index::default(), Vec::<W>::new(), Vec::new());
        let mut groups = States::<W>::new(width);
        states.groups.iter().for_each(|_| groups.end_group(W::one(), Vec::new()));
        for _ in 0..MAX_STEPS / 10 {
            if W::EXACT {
                self.run.spend(20 * weights.len() as u64)?;
                for (n, weight) in weights.iter_mut().enumerate() {
                    *weight = weight.times(&states.groups[done.get(n, 0) as usize].total);
                }
            }
            let mut going = States { error: states.error, ..States::new(width) };
            let (mut turn, mut columns) = (states.weights.into_iter(), states.rows.columns());
            for (number, (group, whole)) in
                (0..).zip(states.groups.into_iter().zip(&mut groups.groups))
            {
                whole.scale(&group.total);
                group.stopped.into_iter().for_each(|(why, weight)| whole.stop(why, weight));
                columns[0] = Column::Same(number);
                for (n, weight) in group.rows.zip(&mut turn) {
                    if states.rows.column(0)[n] != 0 {
                        going.push(states.rows.row(n), weight);
                        continue;
                    }
                    done.intern(&columns, n..n + 1, |_, n| {
                        weights.resize(weights.len().max(n + 1), W::zero());
                        carries.resize(weights.len(), 0.0);
                        weights[n].add_product(&mut carries[n], &weight, &W::one());
                    });
                }
                going.end_group(W::one(), Vec::new());
            }
            if going.weights.is_empty() {
                return Ok(regroup(&done, weights, groups, going.error + 2.0 * ROUNDING));
            }
            self.fit(done.bytes())?;
            states = self.plan(&cycle.body, going, false)?;
        }
        Err(too_many_steps(cycle.span).into())
    }
}

/// Sorts rows that start with their group's number into those groups.
fn regroup<W: Mass>(rows: &Index, weights: Vec<W>, groups: States<W>, error: f64) -> States<W> {
    let mut order: Vec<(usize, W)> = weights.into_iter().enumerate().collect();
    order.sort_by_key(|(n, _)| rows.get(*n, 0));
    let mut order = order.into_iter().peekable();
    let mut out = States { error, ..States::new(groups.rows.width()) };
    for (number, group) in (0..).zip(groups.groups) {
        while let Some((n, weight)) = order.next_if(|(n, _)| rows.get(*n, 0) == number) {
            out.push([0].into_iter().chain(rows.row(n).skip(1)), weight);
        }
        out.end_group(group.total, group.stopped);
    }
    out
}
