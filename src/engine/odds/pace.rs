//! Telling from the steps so far that a long plan won't be finished. Trials get only a little way into
//! such a plan, and so can't forecast it.

/// The least work that shows a pace.
const LEAST_WORK: u64 = 100_000_000;
/// States are here to stay once there have been so many for so many steps.
const LASTING: (usize, usize) = (1_000, 30);

#[derive(Default)]
pub struct Pace {
    /// What was left of the budget before each step.
    left: Vec<u64>,
    /// For how many steps there have been many states.
    crowded: usize,
}

impl Pace {
    /// Hears of the budget and the states before a step. Says whether steps cost more and more, and
    /// those `to_come` would use up the budget even if they cost no more than the latest have.
    pub fn falls_short(&mut self, left: u64, states: usize, to_come: usize) -> bool {
        self.left.push(left);
        self.crowded = if states < LASTING.0 { 0 } else { self.crowded + 1 };
        let middle = self.left.len() / 2;
        let (earlier, later) = (self.left[0] - self.left[middle], self.left[middle] - left);
        self.crowded > LASTING.1
            && later > earlier.max(LEAST_WORK)
            && later as f64 * to_come as f64 > left as f64 * middle as f64
    }
}
