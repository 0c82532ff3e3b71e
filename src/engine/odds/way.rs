//! One way of solving a job: a trace of it, and the plan for that.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::chain::Chain;
use super::engine::Engine;
use super::forecast::{Forecast, forecast};
use super::mass::{Amount, Mass};
use super::plan::{Plan, Planning};
use super::states::{CUT_OFF, Group, States};
use super::{Odds, Settings};
use crate::core::dice::Budget;
use crate::engine::circuit::{Action, Gate, GateKind, Interrupt, Net, Run};
use crate::engine::machine::{Care, Job, Trace, Tracing};

/// The trials that show what one costs in a forecast, and the most work that they may take. So few
/// cost about twice as much each as many do.
const PILOT: (u64, u64) = (16, 20_000_000);
/// The fewest and the most trials of a forecast, and the most work that the fewest may take.
const TRIALS: (u64, u64) = (400, 30_000);
const MOST_FOR_FEWEST: u64 = 100_000_000;
/// How many times its usual work a forecast may spend on the start of a plan that is too long for that.
const START_TIMES: u64 = 6;
/// How much of its usual work goes to each trial there, if the fewest never meet.
const A_TRIAL_AT_THE_START: u64 = 20_000;

pub struct Way<'a> {
    job: &'a Job<'a>,
    settings: &'a Settings<'a>,
    pub trace: Trace<Net>,
    care: Care,
    plan: Plan,
    /// A plan that keeps a loop's counter out of its states. It is for floats alone.
    pub counting: Option<Plan>,
    /// The field of the answer that the counter becomes, if not all of it.
    counted_field: Option<usize>,
    /// Whether the plans keep the refusals in order.
    ordered: bool,
    /// By the point, the trials and the budget. A long plan gets the fewest trials again and again.
    forecasts: Mutex<FxHashMap<(usize, u64, u64), Made>>,
}

/// A forecast, and the work that it took.
type Made = (Forecast, u64);

impl<'a> Way<'a> {
    pub fn new(
        job: &'a Job,
        settings: &'a Settings,
        tracing: Tracing,
        mut trace: Trace<Net>,
    ) -> Self {
        let (care, best) = (tracing.care, settings.best.is_some());
        let in_order = !tracing.is_free_to_reorder();
        let exposed: fn(&Gate) -> bool = match settings.unoptimised {
            true => |_| true,
            false => |gate| {
                gate.holds(&|kind| match kind {
                    GateKind::Action(action) => matches!(action, Action::Choose(_)),
                    GateKind::Cycle(cycle) => cycle.counter.is_some(),
                    GateKind::Region(_) | GateKind::Rank(_) => false,
                })
            },
        };
        if !in_order {
            trace.code.merge_like_cards(&mut trace.world.heap);
            trace.code.forget_orders();
            trace.code.bound_draws();
            trace.code.cap_counts();
            trace.code.forget_earlier_turns();
            trace.code.draw_ranks();
        }
        let planning = Planning { in_order, exposed, deferred: care == Care::Deferring };
        let plan = |mut net: Net| {
            net.enclose(&trace.deeds);
            if !in_order {
                net.put_off_rolls();
            }
            Plan::new(&net, planning)
        };
        let counted = (!settings.unoptimised).then(|| trace.code.with_counter(!best)).flatten();
        let (counting, counted_field) = counted.map(|(net, field)| (plan(net), field)).unzip();
        let (plan, ordered) = plan(trace.code.clone());
        let ordered = ordered && counting.as_ref().is_none_or(|plan| plan.1);
        let (counting, counted_field) = (counting.map(|plan| plan.0), counted_field.flatten());

        Way {
            job,
            settings,
            trace,
            care,
            plan,
            counting,
            counted_field,
            ordered,
            forecasts: Mutex::default(),
        }
    }

    pub fn run<'r>(&self, budget: u64) -> Run<'r> {
        let (world, budget) =
            (&self.trace.world, Budget::new(budget).cancelled_by(self.settings.cancel.clone()));
        Run::new(world.heap.clone(), world.names().to_vec(), budget, self.care == Care::Full)
    }

    /// What solving a point takes at the least, as far as this much work can show.
    pub fn forecast(&self, point: usize, work: u64) -> Forecast {
        let (pilot, spent) = self.forecast_with(point, PILOT.0, PILOT.1);
        let (each, most) = (spent / PILOT.0 / 2 + 1, PILOT.1 + work.max(MOST_FOR_FEWEST));
        let trials = (work / each).clamp(TRIALS.0, TRIALS.1);
        if each * trials <= most {
            return self.forecast_with(point, trials, 2 * most).0;
        } else if !pilot.is_blind {
            return pilot;
        }
        // More trials get only part of the way, but solving has to get through that part too.
        let budget = (START_TIMES * work).min(MOST_FOR_FEWEST * 2);
        let mut start = self.forecast_with(point, trials, budget).0;
        if start.is_blind {
            let more = (work / A_TRIAL_AT_THE_START).clamp(TRIALS.0, TRIALS.1);
            let nearer = self.forecast_with(point, more, budget).0;
            start = if nearer.most > start.most { nearer.with_rest(start) } else { start };
        }
        if start.most > pilot.most { start.with_rest(pilot) } else { pilot }
    }

    /// The forecast from so many trials within a budget.
    fn forecast_with(&self, point: usize, trials: u64, budget: u64) -> Made {
        let made = || self.forecasts.lock().unwrap_or_else(PoisonError::into_inner);
        let known = made().get(&(point, trials, budget)).copied();
        known.unwrap_or_else(|| {
            let (plan, mut run) = (self.counting.as_ref().unwrap_or(&self.plan), self.run(budget));
            let found = forecast(plan, self.job.inputs(point), trials as usize, &mut run);
            *made().entry((point, trials, budget)).or_insert((found, budget - run.budget.left()))
        })
    }

    /// The odds of some points, of which there is one for best play or for `counting`.
    pub fn solve<W: Mass>(
        &self,
        engine: &mut Engine<W>,
        points: Range<usize>,
        counting: bool,
    ) -> Result<Vec<Odds>, Interrupt> {
        let plan = self.counting.as_ref().filter(|_| counting).unwrap_or(&self.plan);
        engine.cuts_corners = !W::EXACT && !self.trace.code.gates.iter().any(Gate::refuses);
        let (mut states, mut out, mut advice) =
            (States::new(self.trace.code.inputs.len()), States::new(1), None);
        points.for_each(|point| states.push_certain(self.job.inputs(point)));
        if let Some(aim) = self.settings.best {
            advice = Some(Chain::new(&plan.0, &states, 0).solve_best(aim, engine, &mut out)?);
        } else if counting {
            Chain::new(&plan.0, &states, 0).solve_counting(self.counted_field, engine, &mut out)?;
        } else {
            out = engine.plan(plan, states, self.job.points() == 1)?;
        }
        if self.care == Care::Hopeful && !self.ordered && !engine.run.refusals.is_empty() {
            // The total refused is right in any order, but not its share between reasons.
            return Err(Interrupt::Unordered);
        }
        let (run, ty) = (&engine.run, &self.job.function.ty);
        let mut weights = out.weights.into_iter();
        let odds = |group: Group<W>| {
            let rows = group.rows.zip(&mut weights).filter(|(_, weight)| !weight.is_zero());
            let mut outcomes: Vec<_> = rows
                .map(|(n, weight)| {
                    let value = run.heap.value(out.rows.column(0)[n], ty, &run.sheets);
                    (self.job.outcome(value), weight.amount())
                })
                .collect();
            outcomes.sort_unstable_by(|a, b| a.0.cmp(&b.0));
            // Different spares can stand for one copy.
            outcomes.dedup_by(|(value, more), (kept, amount)| {
                let same = value == kept;
                match (amount, &*more) {
                    (Amount::Count(count), Amount::Count(more)) if same => *count += more,
                    (Amount::Float(chance), Amount::Float(more)) if same => *chance += more,
                    _ => {}
                }
                same
            });
            let (mut refused, mut unresolved) = (Vec::new(), 0.0);
            for (why, weight) in group.stopped.into_iter().filter(|(_, weight)| !weight.is_zero()) {
                match (why, weight.amount()) {
                    (CUT_OFF, Amount::Float(cut_off)) => unresolved += cut_off,
                    (why, amount) => refused.push((run.refusals[why as usize - 1].clone(), amount)),
                }
            }
            refused.sort_by(|a, b| a.0.message.cmp(&b.0.message));
            let (total, advice) = (group.total.amount(), advice.take());
            Odds {
                outcomes,
                refused,
                total,
                unresolved,
                error: if W::EXACT { 0.0 } else { out.error + unresolved },
                advice,
            }
        };
        Ok(out.groups.into_iter().map(odds).collect())
    }
}
