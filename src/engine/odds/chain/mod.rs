//! Loops as Markov chains.
//!
//! A node is a state at the start of a stage, so a round of two attacks has the outcomes of one
//! attack as each node's edges, and never their product. The reachable nodes are built outwards
//! from the start, and then `flow` finds how much probability ends at each last node.
//!
//! A loop with a counter in it has no end of states. So a node that is very unlikely to be reached
//! is left unbuilt, and whatever flows to such nodes is reported as unresolved. If that is not
//! negligible, more is built.

mod advice;
mod best;
mod count;
mod flow;
mod sweeps;

use std::ops::Range;

pub use advice::{Advice, Aim, Decision, Prospect};
pub use flow::Graph;

use super::engine::Engine;
use super::index::Index;
use super::mass::{Mass, ROUNDING, Ratio};
use super::plan::{Factor, FactorKind, Stage, Step};
use super::rows::batches;
use super::states::{CUT_OFF, States};
use crate::core::diagnostic::{Diagnostic, Kind, Span};
use crate::core::ir::Word;
use crate::engine::circuit::{Column, Interrupt, OpenChoice, Run};

/// The message for a loop with no way out.
pub const ENDLESS_LOOP: &str = "This loop can reach a state from which it never ends";
/// Nodes that look less likely than this are built last.
const UNLIKELY: f64 = 1e-19;
/// The most probability that a loop may leave unresolved.
const TOLERANCE: f64 = 1e-14;
/// The most edges that are solved in fractions.
const EXACT_EDGES: usize = 8_000;
/// How many nodes go through a stage together.
const BATCH: usize = 512;

/// The points that have no stage.
const END: usize = 0;
const STOPPED: usize = 1;

/// Where a row goes after a stage: to a point for each truth of its first value, which differ only
/// at the test of a loop.
#[derive(Clone, Copy)]
struct Target {
    store: usize,
    points: [usize; 2],
    /// The column, if any, that is taken out of the row and put on the edge.
    counter: Option<usize>,
}

/// The states that have come to one target, and the node of each.
#[derive(Default)]
struct Store {
    rows: Index,
    nodes: Vec<u32>,
}

/// A place in the plan.
struct Point<'p> {
    stage: Option<&'p Stage>,
    next: Target,
    /// Where its states are.
    store: usize,
    /// The innermost loop around it.
    span: Span,
    /// Its nodes that have no edges yet.
    unbuilt: Vec<u32>,
    /// The greatest error from rounding in the edges of one of its nodes.
    error: f64,
}

/// What a node that has no edges stands for.
pub enum Ending {
    /// A row of [`Chain::last_rows`].
    Row(usize),
    /// A refusal's number, or `CUT_OFF`.
    Stopped(u32),
}

pub struct Chain<'p, W: Mass> {
    points: Vec<Point<'p>>,
    stores: Vec<Store>,
    /// Each node's point and row. Node 0 is the start, and has neither.
    homes: Vec<(u32, u32)>,
    pub graph: Graph<W::Ratio>,
    /// A rough figure for the chance of reaching each node.
    likelihood: Vec<f64>,
    chooses: bool,
    /// Whether it has a counter, and if so, what each edge adds to the answer.
    counts: bool,
    amounts: Vec<Word>,
}

/// How often each node is expected to be visited. For a last node, that is its probability.
pub struct Flow<R> {
    visits: Vec<R>,
    error: f64,
}

impl<W: Mass> Engine<'_, W> {
    /// Solves a loop that may go round for ever, as a Markov chain for each group.
    pub(super) fn solve_loop(
        &mut self,
        step: &Step,
        states: States<W>,
    ) -> Result<States<W>, Interrupt> {
        let mut out = States::new(states.rows.width());
        for group in 0..states.groups.len() {
            let mut chain = Chain::new(std::slice::from_ref(step), &states, group);
            let flow = chain.solve(self)?;
            chain.finish(flow, &mut out);
        }
        out.error += states.error;
        Ok(out)
    }
}

impl<'p, W: Mass> Chain<'p, W> {
    /// The chain of these steps, starting from one group of states.
    pub fn new(steps: &'p [Step], states: &States<W>, group: usize) -> Self {
        let mut chain = Chain {
            points: Vec::new(),
            stores: Vec::new(),
            homes: vec![(STOPPED as u32, 0)],
            graph: Graph { edges: vec![Default::default()], ..Graph::default() },
            likelihood: vec![1.0],
            chooses: false,
            counts: false,
            amounts: Vec::new(),
        };
        let end = Target { store: END, points: [END; 2], counter: None };
        for _ in [END, STOPPED] {
            chain.add_point(None, end, Span::default());
        }
        let first = chain.lay_out(steps, end, Span::default());
        chain.link(&[0], first, states, group);
        chain
    }

    /// Adds a point with a store of its own.
    fn add_point(&mut self, stage: Option<&'p Stage>, next: Target, span: Span) -> Target {
        let factor = stage.and_then(|stage| stage.factor.as_ref());
        self.chooses |= factor.is_some_and(|factor| matches!(factor.kind, FactorKind::Choice(_)));
        let store = self.points.len();
        self.points.push(Point { stage, next, store, span, unbuilt: Vec::new(), error: 0.0 });
        self.stores.push(Store::default());
        Target { store, points: [store; 2], counter: None }
    }

    /// Adds the points of these steps, the last first, and gives the way in.
    fn lay_out(&mut self, steps: &'p [Step], mut next: Target, span: Span) -> Target {
        for step in steps.iter().rev() {
            next = match step {
                Step::Stage(stage) => self.add_point(Some(stage), next, span),
                Step::Loop(cycle) => {
                    let (after, last) = (next.points[0], self.points.len());
                    let inside = self.lay_out(&cycle.body.0, next, cycle.span);
                    self.points[after].store = inside.store;
                    self.points[last].next = Target {
                        points: [after, inside.points[0]],
                        counter: cycle.counter,
                        ..inside
                    };
                    self.counts |= cycle.counter.is_some();
                    self.points[last].next
                }
            };
        }
        next
    }

    /// Adds the node of each of these lanes to `nodes`.
    fn find(
        &mut self,
        target: Target,
        columns: &[Column],
        lanes: Range<usize>,
        nodes: &mut Vec<u32>,
    ) {
        let store = &mut self.stores[target.store];
        for lanes in batches(lanes) {
            store.rows.intern(columns, lanes, |lane, row| {
                if row == store.nodes.len() {
                    let truth = columns.first().is_some_and(|first| first.at(lane) != 0);
                    let (node, point) =
                        (self.homes.len() as u32, target.points[usize::from(truth)]);
                    store.nodes.push(node);
                    self.homes.push((point as u32, row as u32));
                    let point = &mut self.points[point];
                    point.unbuilt.extend(point.stage.map(|_| node));
                }
                nodes.push(store.nodes[row]);
            });
        }
        self.graph.edges.resize(self.homes.len(), 0..0);
        self.likelihood.resize(self.homes.len(), 0.0);
    }

    /// Gives each node one group of states as its edges, from the `first` group on.
    fn link(&mut self, nodes: &[u32], target: Target, states: &States<W>, first: usize) {
        let groups = &states.groups[first..][..nodes.len()];
        let rows = groups[0].rows.start..groups[nodes.len() - 1].rows.end;
        let mut found = Vec::with_capacity(rows.len());
        let mut columns = states.rows.columns();
        let amounts =
            target.counter.map(|column| std::mem::replace(&mut columns[column], Column::Same(0)));
        self.find(target, &columns, rows.clone(), &mut found);
        for (&from, group) in nodes.iter().zip(groups) {
            let (from, start) = (from as usize, self.graph.targets.len());
            let mut targets = std::mem::take(&mut self.graph.targets);
            targets.extend(&found[group.rows.start - rows.start..][..group.rows.len()]);
            for (why, _) in &group.stopped {
                let stopped = Target { store: STOPPED, points: [STOPPED; 2], counter: None };
                self.find(stopped, &[Column::Same((*why).into())], 0..1, &mut targets);
            }
            let weights = states.weights[group.rows.clone()]
                .iter()
                .chain(group.stopped.iter().map(|stopped| &stopped.1));
            self.graph.chances.extend(weights.map(|weight| weight.clone().over(&group.total)));
            self.graph.edges[from] = start as u32..targets.len() as u32;
            if self.counts {
                self.amounts.extend(
                    amounts
                        .iter()
                        .flat_map(|amounts| group.rows.clone().map(|row| amounts.at(row))),
                );
                self.amounts.resize(targets.len(), 0);
            }
            self.graph.targets = targets;
            let here = self.likelihood[from];
            for (to, chance) in self.graph.from(from as u32).filter(|_| !W::EXACT) {
                let (more, so_far) = (here * chance.float(), &mut self.likelihood[to as usize]);
                *so_far = if self.chooses { so_far.max(more) } else { *so_far + more };
            }
        }
    }

    fn rows_at(&self, point: usize) -> &Index {
        &self.stores[self.points[point].store].rows
    }

    /// The states that hold the rows at the end, and perhaps others.
    pub fn last_rows(&self) -> &Index {
        self.rows_at(END)
    }

    /// Builds every likely node, and then up to `extra` others.
    fn build(
        &mut self,
        engine: &mut Engine<W>,
        extra: impl FnOnce(usize) -> usize,
    ) -> Result<(), Interrupt> {
        let (mut put_off, all) = (Vec::new(), W::EXACT || self.counts && self.chooses);
        while self.wave(engine, |node, likelihood| {
            let likely = all || likelihood >= UNLIKELY;
            put_off.extend((!likely).then_some(node));
            likely
        })? {}
        put_off
            .into_iter()
            .for_each(|node| self.points[self.homes[node as usize].0 as usize].unbuilt.push(node));
        let most = self.homes.len() + extra(self.homes.len());
        while self.homes.len() < most && self.wave(engine, |_, _| true)? {}
        Ok(())
    }

    /// Takes each point's waiting nodes, and builds those that pass. False if there were none.
    fn wave(
        &mut self,
        engine: &mut Engine<W>,
        mut passes: impl FnMut(u32, f64) -> bool,
    ) -> Result<bool, Interrupt> {
        let mut any = false;
        for point in (0..self.points.len()).rev() {
            let Some(stage) =
                self.points[point].stage.filter(|_| !self.points[point].unbuilt.is_empty())
            else {
                continue;
            };
            any = true;
            let waiting = self.points[point]
                .unbuilt
                .drain(..)
                .filter(|&node| passes(node, self.likelihood[node as usize]));
            for nodes in Vec::from_iter(waiting).chunks(BATCH) {
                let rows = nodes.iter().map(|&node| self.homes[node as usize].1 as usize);
                let states =
                    engine.stage(stage, States::of_each(self.rows_at(point).rows(rows)), false)?;
                self.points[point].error = self.points[point].error.max(states.error);
                self.link(nodes, self.points[point].next, &states, 0);
                engine
                    .run
                    .spend(1_000 + 100 * nodes.len() as u64 + 20 * states.rows.len() as u64)?;
                let stores = self.stores.iter().map(|store| store.rows.bytes()).sum::<usize>();
                engine.fit(self.graph.targets.len() * 12 + self.homes.len() * 60 + stores)?;
                if W::EXACT && self.graph.targets.len() > EXACT_EDGES {
                    return Err(Interrupt::Inexact);
                }
            }
        }
        Ok(any)
    }

    pub fn solve(&mut self, engine: &mut Engine<W>) -> Result<Flow<W::Ratio>, Interrupt> {
        self.build_likely(engine)?;
        self.build_until_resolved(engine, |chain, run| chain.flow(run))
    }

    /// A little extra usually finishes a chain that has an end, so that nothing is unresolved.
    fn build_likely(&mut self, engine: &mut Engine<W>) -> Result<(), Interrupt> {
        self.build(engine, |nodes| nodes / 8 + 16)
    }

    /// Builds more and more, until `flow` leaves next to nothing unresolved.
    fn build_until_resolved<R: Ratio>(
        &mut self,
        engine: &mut Engine<W>,
        mut flow: impl FnMut(&mut Self, &mut Run) -> Result<Flow<R>, Interrupt>,
    ) -> Result<Flow<R>, Interrupt> {
        loop {
            let flow = flow(self, &mut engine.run)?;
            let unbuilt = self.points.iter().flat_map(|point| &point.unbuilt);
            if unbuilt.map(|&node| flow.visits[node as usize].float()).sum::<f64>() <= TOLERANCE {
                return Ok(flow);
            }
            self.build(engine, |nodes| nodes)?;
        }
    }

    fn flow(&self, run: &mut Run) -> Result<Flow<W::Ratio>, Interrupt> {
        let (visits, roundings) =
            self.graph.visits(&self.graph.parts(), run, &|node| self.endless(node))?;
        let error = if W::EXACT { 0.0 } else { self.rounding(&visits) + roundings * ROUNDING };
        Ok(Flow { visits, error })
    }

    /// A bound on the error from rounding in the edges, when the nodes are visited so often.
    fn rounding(&self, visits: &[impl Ratio]) -> f64 {
        let error = |(point, _): &(u32, u32)| self.points[*point as usize].error + 3.0 * ROUNDING;
        visits.iter().zip(&self.homes).map(|(visits, home)| visits.float() * error(home)).sum()
    }

    fn endless(&self, nodes: &[u32]) -> Diagnostic {
        Diagnostic::new(Kind::Runtime, ENDLESS_LOOP)
            .at(self.loop_around(nodes), "no roll leads out of it")
    }

    /// The outermost loop that these nodes go round.
    fn loop_around(&self, nodes: &[u32]) -> Span {
        let spans =
            nodes.iter().map(|&node| self.points[self.homes[node as usize].0 as usize].span);
        spans.max_by_key(|span| span.bytes().len()).unwrap_or_default()
    }

    /// The choice that a node makes, and the factor that lists its options.
    fn choice_at(&self, node: u32) -> Option<(&'p Factor, &'p OpenChoice)> {
        let factor = self.points[self.homes[node as usize].0 as usize].stage?.factor.as_ref()?;
        if let FactorKind::Choice(choice) = &factor.kind { Some((factor, choice)) } else { None }
    }

    /// What a node stands for, if it has no edges.
    pub fn ending(&self, node: usize) -> Option<Ending> {
        let (point, row) = (self.homes[node].0 as usize, self.homes[node].1 as usize);
        self.graph.edges[node].is_empty().then(|| match point {
            END => Ending::Row(row),
            STOPPED if node != 0 => Ending::Stopped(self.rows_at(STOPPED).get(row, 0) as u32),
            _ => Ending::Stopped(CUT_OFF),
        })
    }

    /// Adds where the probability ends up to some states, as one group.
    pub fn finish(&self, flow: Flow<W::Ratio>, out: &mut States<W>) {
        let reached = flow
            .visits
            .into_iter()
            .enumerate()
            .filter(|(node, chance)| *node != 0 && *chance != W::Ratio::default());
        let (endings, chances): (Vec<_>, Vec<_>) =
            reached.filter_map(|(node, chance)| Some((self.ending(node)?, chance))).unzip();
        let (weights, total) = W::weights(chances);
        let mut stopped = Vec::new();
        for (ending, weight) in endings.into_iter().zip(weights) {
            match ending {
                Ending::Row(row) => out.push(self.last_rows().row(row), weight),
                Ending::Stopped(why) => stopped.push((why, weight)),
            }
        }
        out.end_group(total, Vec::new());
        stopped.into_iter().for_each(|(why, weight)| {
            out.groups
                .iter_mut()
                .next_back()
                .into_iter()
                .for_each(|group| group.stop(why, weight.clone()))
        });
        out.error = out.error.max(flow.error);
    }
}
