//! Solving a Markov chain.
//!
//! The graph is condensed into its strongly connected parts (Tarjan's algorithm), and probability
//! is passed from part to part in order. Most parts are one node. In any other, nodes are
//! eliminated one at a time. A node's chance of moving on is the sum of its ways out, and never 1
//! less its chance of staying, so nothing is subtracted and floats keep their precision (the
//! method of Grassmann, Taksar and Heyman). Where that is slow, it takes turns with `sweeps`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::super::mass::Ratio;
use super::sweeps::Sweeps;
use crate::core::diagnostic::Diagnostic;
use crate::engine::circuit::{Interrupt, Run};

/// The most work to spend on fractions before turning to floats.
const EXACT_WORK: u64 = 150_000_000;
/// The most entries that eliminating one part may fill in.
const MAX_FILL: usize = 20_000_000;
/// The most nodes of a part whose order hardly matters.
const FEW_NODES: usize = 16;
/// The most nodes of a part that is never swept, and the sweeps of each turn.
const NEVER_SWEPT: usize = 100;
const SWEEPS_A_TURN: u64 = 64;
const NOWHERE: u32 = u32::MAX;

/// Node 0 is the start.
#[derive(Debug, Default)]
pub struct Graph<R> {
    /// Each node's run of `targets` and `chances`.
    pub edges: Vec<Range<u32>>,
    pub targets: Vec<u32>,
    pub chances: Vec<R>,
}

/// The strongly connected parts that the start reaches, each after all those that it leads to.
pub struct Parts {
    nodes: Vec<u32>,
    ends: Vec<usize>,
    /// Whether each is a cycle.
    cycles: Vec<bool>,
}

impl Parts {
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[u32]> {
        (1..self.ends.len()).map(|n| &self.nodes[self.ends[n - 1]..self.ends[n]])
    }
}

/// Gives the error for a part that nothing leads out of.
pub type Endless<'a> = &'a dyn Fn(&[u32]) -> Diagnostic;

impl<R: Ratio> Graph<R> {
    #[inline]
    pub fn from(&self, node: u32) -> impl Iterator<Item = (u32, &R)> {
        let run = self.edges[node as usize].start as usize..self.edges[node as usize].end as usize;
        self.targets[run.clone()].iter().copied().zip(&self.chances[run])
    }

    pub fn parts(&self) -> Parts {
        // 0 for a node not yet seen, and `NOWHERE` for one whose part is done.
        let mut low = vec![0; self.edges.len()];
        let mut parts =
            Parts { nodes: Vec::with_capacity(low.len()), ends: vec![0], cycles: Vec::new() };
        let (mut open, mut path) = (vec![0], vec![(0, 1, self.edges[0].clone())]);
        low[0] = 1;
        while let Some((node, place, edges)) = path.last_mut() {
            let mut least = low[*node];
            let unseen = edges.map(|edge| self.targets[edge as usize] as usize).find(|&next| {
                least = if low[next] == 0 { least } else { least.min(low[next]) };
                low[next] == 0
            });
            low[*node] = least;
            if let Some(next) = unseen {
                // The edge is looked at again once its target is done.
                edges.start -= 1;
                open.push(next as u32);
                low[next] = open.len() as u32;
                path.push((next, open.len(), self.edges[next].clone()));
                continue;
            }
            if least as usize == *place {
                let part = &mut open[*place - 1..];
                part.sort_unstable();
                // With the nodes that edges lead back to eliminated last, the others fill nothing in.
                if part.len() > FEW_NODES {
                    let back =
                        |&node: &u32| self.from(node).map(|it| it.0).filter(move |&to| to <= node);
                    let heads = FxHashSet::from_iter(part.iter().flat_map(back));
                    part.sort_by_key(|node| heads.contains(node));
                }
                parts.cycles.push(self.is_cycle(part));
                parts
                    .nodes
                    .extend(open.drain(*place - 1..).inspect(|&node| low[node as usize] = NOWHERE));
                parts.ends.push(parts.nodes.len());
            }
            path.pop();
        }
        parts
    }

    /// Whether probability can come back to a node of this part.
    pub fn is_cycle(&self, part: &[u32]) -> bool {
        part.len() > 1 || self.from(part[0]).any(|(to, _)| to == part[0])
    }

    /// The expected visits to each node, and how many roundings the cycles may have added.
    pub fn visits(
        &self,
        parts: &Parts,
        run: &mut Run,
        endless: Endless,
    ) -> Result<(Vec<R>, f64), Interrupt> {
        let mut visits = vec![(R::default(), 0.0); self.edges.len()];
        visits[0].0 = R::one();
        let mut solver = Eliminated::new(self.edges.len());
        let (mut roundings, began) = (0.0, run.budget.left());
        for (part, &cycle) in parts.iter().rev().zip(parts.cycles.iter().rev()) {
            if !cycle && visits[part[0] as usize].0 == R::default() {
                continue;
            }
            if cycle {
                let entering: Vec<R> =
                    part.iter().map(|&node| std::mem::take(&mut visits[node as usize].0)).collect();
                let (solved, own) = solver.solve(self, part, entering, run, endless)?;
                roundings += own;
                part.iter()
                    .zip(solved)
                    .for_each(|(&node, solved)| visits[node as usize].0 = solved);
            }
            for &node in part {
                let here = visits[node as usize].0.clone();
                run.spend(20 + here.cost() * self.edges[node as usize].len() as u64)?;
                for (to, chance) in self.from(node).filter(|&(to, _)| !cycle || solver.outside(to))
                {
                    let (sum, carry) = &mut visits[to as usize];
                    sum.add_product(carry, &here, chance);
                }
                if here.words() > 1 && began - run.budget.left() > EXACT_WORK {
                    return Err(Interrupt::Inexact);
                }
            }
        }
        Ok((visits.into_iter().map(|(sum, _)| sum).collect(), roundings))
    }
}

/// One part with its nodes eliminated in order: a sparse LU factoring.
pub struct Eliminated<R> {
    /// Each node's place in the part.
    places: Vec<u32>,
    members: Vec<u32>,
    rows: Vec<Row<R>>,
    entries: Vec<(u32, R)>,
}

struct Row<R> {
    /// How many visits to each earlier node follow a visit to this one, before any later node.
    earlier: Range<usize>,
    /// The chance of each later node being the next that is not earlier.
    later: Range<usize>,
    /// The chance of leaving the part instead.
    exit: R,
    /// `later` and `exit` together.
    onward: R,
}

impl<R: Ratio> Eliminated<R> {
    pub fn new(nodes: usize) -> Self {
        Eliminated {
            places: vec![NOWHERE; nodes],
            members: Vec::new(),
            rows: Vec::new(),
            entries: Vec::new(),
        }
    }

    pub fn outside(&self, node: u32) -> bool {
        self.places[node as usize] == NOWHERE
    }

    /// The visits to each node of a part and their roundings, by whichever method is done first.
    fn solve(
        &mut self,
        graph: &Graph<R>,
        part: &[u32],
        entering: Vec<R>,
        run: &mut Run,
        endless: Endless,
    ) -> Result<(Vec<R>, f64), Interrupt> {
        self.begin(part);
        if R::IS_EXACT || part.len() <= NEVER_SWEPT {
            self.go_on(graph, u64::MAX, run, endless)?;
        } else {
            let (mut sweeps, work) = (
                Sweeps::new(&entering),
                part.iter()
                    .map(|&node| 4 + 2 * graph.edges[node as usize].len() as u64)
                    .sum::<u64>(),
            );
            while !self.go_on(graph, SWEEPS_A_TURN * work / 2, run, endless)? {
                if let Some(solved) = sweeps.go_on(
                    (part, &self.places),
                    |node| graph.from(node),
                    (SWEEPS_A_TURN, work),
                    run,
                )? {
                    return Ok(solved);
                }
            }
        }
        let roundings = 2.0 * part.len() as f64 * entering.iter().map(R::float).sum::<f64>();
        Ok((self.visits(entering), roundings))
    }

    pub fn eliminate(
        &mut self,
        graph: &Graph<R>,
        part: &[u32],
        run: &mut Run,
        endless: Endless,
    ) -> Result<(), Interrupt> {
        self.begin(part);
        self.go_on(graph, u64::MAX, run, endless).map(drop)
    }

    fn begin(&mut self, part: &[u32]) {
        self.members.drain(..).for_each(|node| self.places[node as usize] = NOWHERE);
        self.members.extend(part);
        (0..).zip(part).for_each(|(place, &node)| self.places[node as usize] = place);
        self.rows.clear();
        self.entries.clear();
    }

    /// Eliminates more nodes with about this much `work`, and says whether that was all of them. With
    /// a limit on work, it does no more once it has filled its memory.
    fn go_on(
        &mut self,
        graph: &Graph<R>,
        work: u64,
        run: &mut Run,
        endless: Endless,
    ) -> Result<bool, Interrupt> {
        let (one, began, part) = (R::one(), run.budget.left(), &self.members);
        let (mut sums, mut filled) = (vec![None::<R>; part.len()], BinaryHeap::new());
        for (place, &node) in (0..).zip(part).skip(self.rows.len()) {
            if began - run.budget.left() > work
                || work < u64::MAX && self.entries.len() > MAX_FILL / 2
            {
                return Ok(false);
            }
            let mut exit = R::default();
            let add =
                |sums: &mut [Option<R>], filled: &mut BinaryHeap<_>, to: u32, a: &R, b: &R| {
                    filled.extend(sums[to as usize].is_none().then_some(Reverse(to)));
                    sums[to as usize].get_or_insert_default().add_product(&mut 0.0, a, b);
                };
            for (to, chance) in graph.from(node) {
                match self.places[to as usize] {
                    NOWHERE => exit.add_product(&mut 0.0, chance, &one),
                    to => add(&mut sums, &mut filled, to, chance, &one),
                }
            }
            let (start, mut middle, mut onward) =
                (self.entries.len(), self.entries.len(), R::default());
            while let Some(Reverse(to)) = filled.pop() {
                let chance = sums[to as usize].take().unwrap_or_default();
                if to > place {
                    onward.add_product(&mut 0.0, &chance, &one);
                    self.entries.push((to, chance));
                } else if let Some(row) = self.rows.get(to as usize) {
                    let visits = chance.divided_by(&row.onward);
                    run.spend(30 + visits.cost() * (row.later.len() as u64 + 2))?;
                    exit.add_product(&mut 0.0, &visits, &row.exit);
                    self.entries[row.later.clone()].iter().for_each(|(next, chance)| {
                        add(&mut sums, &mut filled, *next, &visits, chance)
                    });
                    self.entries.push((to, visits));
                    middle += 1;
                }
            }
            onward.add_product(&mut 0.0, &exit, &one);
            if onward == R::default() {
                return Err(endless(part).into());
            } else if self.entries.len() > MAX_FILL {
                return Err(Interrupt::TooBig);
            } else if onward.words() > 1 && began - run.budget.left() > EXACT_WORK {
                return Err(Interrupt::Inexact);
            }
            self.rows.push(Row {
                earlier: start..middle,
                later: middle..self.entries.len(),
                exit,
                onward,
            });
        }
        Ok(true)
    }

    /// The expected visits to each node, from the probability that enters at each.
    fn visits(&self, mut flows: Vec<R>) -> Vec<R> {
        for (n, row) in self.rows.iter().enumerate() {
            flows[n] = flows[n].divided_by(&row.onward);
            self.pass_on(n, row.later.clone(), &mut flows);
        }
        self.rows
            .iter()
            .enumerate()
            .rev()
            .for_each(|(n, row)| self.pass_on(n, row.earlier.clone(), &mut flows));
        flows
    }

    fn pass_on(&self, from: usize, entries: Range<usize>, flows: &mut [R]) {
        let flow = flows[from].clone();
        self.entries[entries]
            .iter()
            .for_each(|(to, share)| flows[*to as usize].add_product(&mut 0.0, &flow, share));
    }
}

impl Eliminated<f64> {
    /// Each node's expected worth, from what it gets by leaving the part at once.
    pub fn worths(&self, mut worths: Vec<f64>) -> Vec<f64> {
        let sum = |entries: &Range<usize>, worths: &[f64]| {
            self.entries[entries.clone()]
                .iter()
                .map(|&(to, share)| share * worths[to as usize])
                .sum::<f64>()
        };
        for (n, row) in self.rows.iter().enumerate() {
            worths[n] += sum(&row.earlier, &worths);
        }
        for (n, row) in self.rows.iter().enumerate().rev() {
            worths[n] = (worths[n] + sum(&row.later, &worths)) / row.onward;
        }
        worths
    }
}
