//! Solving a part of a chain by passing its probability on, node after node, until next to none is left
//! (the method of Gauss and Seidel). That suits a large part in which elimination would join every node
//! to every other, as where pools grow and shrink during a fight.

use super::super::mass::{ROUNDING, Ratio};
use crate::engine::circuit::{Interrupt, Run};

/// The share of what entered that may be left. It counts as an error from rounding.
const LEFT: f64 = 1e-22;

pub struct Sweeps<R> {
    /// For each node, what it has yet to pass on, and its visits so far. Each sum has its carry.
    waiting: Vec<(R, f64)>,
    visits: Vec<(R, f64)>,
    entered: f64,
}

impl<R: Ratio> Sweeps<R> {
    pub fn new(entering: &[R]) -> Self {
        Sweeps {
            waiting: entering.iter().map(|flow| (flow.clone(), 0.0)).collect(),
            visits: vec![(R::default(), 0.0); entering.len()],
            entered: entering.iter().map(R::float).sum(),
        }
    }

    /// Goes on for up to so many sweeps of so much work. Gives the visits and their roundings, if that is enough.
    /// `places` has each node's place in the part, or else a number past its end.
    pub fn go_on<'g, E: Iterator<Item = (u32, &'g R)>>(
        &mut self,
        (part, places): (&[u32], &[u32]),
        edges: impl Fn(u32) -> E,
        (sweeps, work): (u64, u64),
        run: &mut Run,
    ) -> Result<Option<(Vec<R>, f64)>, Interrupt>
    where
        R: 'g,
    {
        let one = R::one();
        for _ in 0..sweeps {
            run.spend(work)?;
            for (place, &node) in part.iter().enumerate() {
                let (here, _) = std::mem::take(&mut self.waiting[place]);
                let (visits, carry) = &mut self.visits[place];
                visits.add_product(carry, &here, &one);
                for (to, chance) in edges(node) {
                    if let Some((sum, carry)) = self.waiting.get_mut(places[to as usize] as usize) {
                        sum.add_product(carry, &here, chance);
                    }
                }
            }
            let left = self.waiting.iter().map(|it| it.0.float()).sum::<f64>();
            if left <= LEFT * self.entered {
                let visits = Vec::from_iter(self.visits.drain(..).map(|it| it.0));
                let roundings = 5.0 * visits.iter().map(R::float).sum::<f64>() + left / ROUNDING;
                return Ok(Some((visits, roundings)));
            }
        }
        Ok(None)
    }
}
