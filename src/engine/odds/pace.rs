//! Telling from the steps so far that a long plan won't be finished. Trials get only a little way into
//! such a plan, and so can't forecast it.

use super::plan::{FactorKind, Plan, Step};

/// The least work that shows a pace.
const LEAST_WORK: u64 = 100_000_000;
/// States are here to stay once so many have lasted through steps of this size.
const LASTING: (usize, u64) = (1_000, 1_500);

pub struct Pace<'p> {
    plan: &'p Plan,
    /// What was left of the budget before each step so far.
    left: Vec<u64>,
    /// The size of the steps before each, and of them all, once that is wanted.
    sizes: Vec<u64>,
    /// The first step since which there have been many states.
    crowded: usize,
}

impl<'p> Pace<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        Pace { plan, left: Vec::new(), sizes: Vec::new(), crowded: 0 }
    }

    /// Hears of the budget and the states before a step. Says whether steps cost more and more, and
    /// those to come would use up the budget even if they cost no more than the latest have.
    pub fn falls_short(&mut self, left: u64, states: usize) -> bool {
        let (now, middle) = (self.left.len(), self.left.len() / 2);
        self.left.push(left);
        self.crowded = if states < LASTING.0 { now } else { self.crowded };
        let (earlier, later) = (self.left[0] - self.left[middle], self.left[middle] - left);
        if later <= earlier.max(LEAST_WORK) {
            return false;
        } else if self.sizes.is_empty() {
            self.sizes.push(0);
            self.plan
                .0
                .iter()
                .for_each(|it| self.sizes.push(self.sizes[self.sizes.len() - 1] + size(it)));
        }
        let since = |step: usize| self.sizes[now].abs_diff(self.sizes[step]);
        since(self.crowded) > LASTING.1
            && later as f64 * since(self.plan.0.len()) as f64 > left as f64 * since(middle) as f64
    }
}

/// The work of taking one row through each stage once.
fn size(step: &Step) -> u64 {
    let (own, inner) = match step {
        Step::Loop(cycle) => (0, Some(&cycle.body)),
        Step::Stage(stage) => match stage.factor.as_ref().map(|factor| &factor.kind) {
            Some(FactorKind::Region(plan)) => (stage.code.cost(), Some(plan)),
            _ => (stage.code.cost(), None),
        },
    };
    own + inner.iter().flat_map(|plan| &plan.0).map(size).sum::<u64>()
}
