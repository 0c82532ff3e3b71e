//! Best play: a chain in which some nodes choose an edge.
//!
//! The best edge makes a refusal least likely, and of those that do, gives the greatest mean. For
//! the least mean, every answer counts as its negative.
//! Parts are solved from the last to the first. Inside a cycle, the choices start as any that lead
//! out of it, and are improved until none can be (policy iteration). A node holds only what has
//! happened, so no choice can depend on dice or cards still to come.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::super::engine::Engine;
use super::super::mass::{Mass, Ratio};
use super::super::states::{CUT_OFF, States};
use super::advice::{Advice, Aim, Prospect, excess};
use super::flow::Eliminated;
use super::{Chain, ENDLESS_LOOP, Ending, Flow, Graph};
use crate::core::diagnostic::{Diagnostic, Kind};
use crate::engine::circuit::{Interrupt, Run};

/// What is to be expected from a node on.
#[derive(Debug, Clone, Copy, Default)]
struct Worth {
    /// The chance of a refusal.
    risk: f64,
    /// The sum of each answer times its chance.
    sum: f64,
}

impl Worth {
    fn beats(self, other: Worth) -> bool {
        (excess(other.risk, self.risk), excess(self.sum, other.sum)) > (0.0, 0.0)
    }

    fn prospect(self) -> Prospect {
        let answered = excess(1.0, self.risk);
        Prospect { refused: self.risk, mean: (answered > 0.0).then(|| self.sum / answered) }
    }
}

impl<W: Mass> Chain<'_, W> {
    /// Adds to `out` the group that comes of best play. The answer is its one column.
    pub fn solve_best(
        &mut self,
        aim: Aim,
        engine: &mut Engine<W>,
        out: &mut States<W>,
    ) -> Result<Advice, Interrupt> {
        if self.counts && W::EXACT {
            return Err(Interrupt::Inexact);
        }
        self.build_likely(engine)?;
        let default = match self.build_until_resolved(engine, Self::default_flow) {
            Ok(flow) => Some(self.outlook(&flow, aim, &engine.run)),
            Err(Interrupt::Error(error)) if error.message == ENDLESS_LOOP => None,
            Err(interrupt) => return Err(interrupt),
        };
        let (mut taken, mut worths) = (Vec::new(), Vec::new());
        let flow = self.build_until_resolved(engine, |chain, run| {
            // A refusal forfeits the count so far, so a choice that risks one depends on the count.
            if chain.counts
                && (!run.refusals.is_empty() || chain.amounts.iter().any(|&amount| amount < 0))
            {
                return Err(Interrupt::TooBig);
            }
            (taken, worths) = chain.choose(aim, run)?;
            std::mem::swap(&mut chain.graph.edges, &mut taken);
            let flow = chain.flow(run);
            std::mem::swap(&mut chain.graph.edges, &mut taken);
            flow
        })?;
        let prospect = |edge| self.worth_of(edge, aim, &worths).prospect();
        let advice = self.advice(aim, default, &taken, &flow, prospect, &engine.run);
        self.graph.edges = taken;
        if self.counts {
            self.finish_counting(&flow, None, engine, out)?
        } else {
            self.finish(flow, out)
        }
        Ok(advice)
    }

    /// The graph in floats, with every choice made by the default strategy.
    fn default_graph(&self) -> Graph<f64> {
        let edges = (0..self.graph.edges.len() as u32).map(|node| self.default_edges(node));
        let chances = self.graph.chances.iter().map(Ratio::float).collect();
        Graph { edges: edges.collect(), targets: self.graph.targets.clone(), chances }
    }

    fn default_edges(&self, node: u32) -> Range<u32> {
        let Range { start, end } = self.graph.edges[node as usize];
        start..if self.choice_at(node).is_some() { end.min(start + 1) } else { end }
    }

    fn default_flow(&mut self, run: &mut Run) -> Result<Flow<f64>, Interrupt> {
        let graph = self.default_graph();
        let (visits, _) = graph.visits(&graph.parts(), run, &|nodes| self.endless(nodes))?;
        Ok(Flow { visits, error: 0.0 })
    }

    /// What the default strategy's flow comes to.
    fn outlook(&self, flow: &Flow<f64>, aim: Aim, run: &Run) -> Prospect {
        let (mut refused, mut answered, mut sum) = (0.0, 0.0, 0.0);
        for (node, &visits) in flow.visits.iter().enumerate() {
            match self.ending(node) {
                Some(Ending::Row(row)) => {
                    sum += visits * self.answer(row, aim, run);
                    answered += visits;
                }
                Some(Ending::Stopped(CUT_OFF)) => {}
                Some(Ending::Stopped(_)) => refused += visits,
                None => {
                    let counted =
                        |edge| self.graph.chances[edge as usize].float() * self.amount(edge);
                    sum += visits * self.default_edges(node as u32).map(counted).sum::<f64>();
                }
            }
        }
        Prospect { refused, mean: (answered > 0.0).then(|| sum / answered) }
    }

    fn answer(&self, row: usize, aim: Aim, run: &Run) -> f64 {
        let word = self.last_rows().get(row, 0);
        (if aim.first_field { run.heap.items(word)[0] } else { word }) as f64
    }

    /// What an edge adds to the answer.
    fn amount(&self, edge: u32) -> f64 {
        self.amounts.get(edge as usize).map_or(0.0, |&amount| amount as f64)
    }

    /// The worth of taking an edge.
    fn worth_of(&self, edge: u32, aim: Aim, worths: &[Worth]) -> Worth {
        let worth = worths[self.graph.targets[edge as usize] as usize];
        Worth { sum: worth.sum + aim.sign() * self.amount(edge), ..worth }
    }

    /// Each node's edges under best play, and its worth.
    fn choose(&self, aim: Aim, run: &mut Run) -> Result<(Vec<Range<u32>>, Vec<Worth>), Interrupt> {
        let (options, mut graph) = (&self.graph.edges, self.default_graph());
        // What is not built is worth the most, so best play heads for it and shows if it matters.
        let answers =
            (0..self.last_rows().len()).map(|row| aim.sign() * self.answer(row, aim, run));
        let answers = Vec::from_iter(answers);
        let most = answers.iter().copied().reduce(f64::max).unwrap_or(0.0);
        let worth = |node| match self.ending(node) {
            Some(Ending::Row(row)) => Worth { risk: 0.0, sum: answers[row] },
            Some(Ending::Stopped(CUT_OFF)) => Worth { risk: 0.0, sum: most },
            Some(Ending::Stopped(_)) => Worth { risk: 1.0, sum: 0.0 },
            None => Worth::default(),
        };
        let mut worths: Vec<Worth> = (0..options.len()).map(worth).collect();
        let mut solver = Eliminated::new(options.len());
        for part in self.graph.parts().iter().filter(|part| !options[part[0] as usize].is_empty()) {
            run.spend(200 * part.len() as u64)?;
            if !self.graph.is_cycle(part) {
                self.improve(part[0], aim, &mut graph, &worths);
                worths[part[0] as usize] = self.expected(&graph, part[0], aim, &worths);
                continue;
            }
            let chooses = part.iter().any(|&node| self.choice_at(node).is_some());
            if chooses {
                self.lead_out(part, &mut graph, |_, _| true);
            }
            for round in 0.. {
                // Only a cycle that adds to the answer can be better than a way out of it.
                let endless = |nodes: &[u32]| match round {
                    0 => self.endless(nodes),
                    _ => Diagnostic::new(Kind::Limit, "Best play has no greatest mean").at(
                        self.loop_around(nodes),
                        "one more turn of this loop always adds to it",
                    ),
                };
                solver.eliminate(&graph, part, run, &endless)?;
                part.iter().for_each(|&node| worths[node as usize] = Worth::default());
                let leaving = part.iter().map(|&node| self.expected(&graph, node, aim, &worths));
                let (risks, sums) = leaving.map(|worth| (worth.risk, worth.sum)).unzip();
                let solved = solver.worths(risks).into_iter().zip(solver.worths(sums));
                for (&node, (risk, sum)) in part.iter().zip(solved) {
                    worths[node as usize] = Worth { risk, sum };
                }
                if part.iter().filter(|&&node| self.improve(node, aim, &mut graph, &worths)).count()
                    == 0
                {
                    break;
                }
                run.spend(200 * part.len() as u64)?;
            }
            if chooses {
                // Where the default is as good as what was found, it stays.
                self.lead_out(part, &mut graph, |taken, edge| {
                    !self.worth_of(taken, aim, &worths).beats(self.worth_of(edge, aim, &worths))
                });
            }
        }
        Ok((graph.edges, worths))
    }

    /// The worth of a node's edges in `graph`, from that of their targets.
    fn expected(&self, graph: &Graph<f64>, node: u32, aim: Aim, worths: &[Worth]) -> Worth {
        graph.edges[node as usize].clone().fold(Worth::default(), |all, edge| {
            let (chance, worth) = (graph.chances[edge as usize], self.worth_of(edge, aim, worths));
            Worth { risk: all.risk + chance * worth.risk, sum: all.sum + chance * worth.sum }
        })
    }

    /// Gives a node that chooses its best edge in `graph`, and says whether that is a new one.
    fn improve(&self, node: u32, aim: Aim, graph: &mut Graph<f64>, worths: &[Worth]) -> bool {
        if self.choice_at(node).is_none() {
            return false;
        }
        let old = graph.edges[node as usize].start;
        let best = self.graph.edges[node as usize].clone().fold(old, |best, edge| {
            if self.worth_of(edge, aim, worths).beats(self.worth_of(best, aim, worths)) {
                edge
            } else {
                best
            }
        });
        graph.edges[node as usize] = best..best + 1;
        best != old
    }

    /// Makes the part's choices so that each node has a way out of it, by the default strategy
    /// wherever that has one. `allowed` says whether an edge may replace the one now taken.
    fn lead_out(&self, part: &[u32], graph: &mut Graph<f64>, allowed: impl Fn(u32, u32) -> bool) {
        let places: FxHashMap<u32, usize> = part.iter().copied().zip(0..).collect();
        // The edges that come to each place, with the place that they come from. The last place
        // stands for all that is outside.
        let mut coming = vec![Vec::new(); part.len() + 1];
        for (from, &node) in part.iter().enumerate() {
            let (chooses, taken) =
                (self.choice_at(node).is_some(), graph.edges[node as usize].start);
            for edge in self.graph.edges[node as usize].clone() {
                if !chooses || allowed(taken, edge) {
                    let to = places.get(&graph.targets[edge as usize]).copied();
                    coming[to.unwrap_or(part.len())].push((from, edge));
                }
            }
        }
        let (mut led, mut ways) = (vec![false; part.len()], VecDeque::new());
        let mut reached = Some(part.len());
        while let Some(place) = reached {
            for &(from, edge) in &coming[place] {
                if self.default_edges(part[from]).contains(&edge) {
                    ways.push_front((from, edge));
                } else {
                    ways.push_back((from, edge));
                }
            }
            let way = std::iter::from_fn(|| ways.pop_front()).find(|&(from, _)| !led[from]);
            if let Some((from, edge)) = way {
                led[from] = true;
                if self.choice_at(part[from]).is_some() {
                    graph.edges[part[from] as usize] = edge..edge + 1;
                }
            }
            reached = way.map(|(from, _)| from);
        }
    }
}
