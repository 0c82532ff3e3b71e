//! The distribution of an answer that is counted along a chain's edges, outside its states.
//!
//! Counts only rise, so they are taken in order. At each count, the probability that has come to
//! it flows along the edges that add nothing, until it ends or crosses an edge that adds.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::super::engine::Engine;
use super::super::mass::{Accumulate, Mass, ROUNDING, Ratio};
use super::super::states::{CUT_OFF, States};
use super::{Chain, Ending, Flow, Graph, TOLERANCE};
use crate::core::ir::Word;
use crate::engine::circuit::Interrupt;

impl<W: Mass> Chain<'_, W> {
    /// Solves a chain with a counter, which no choice stands in, and adds its one group. The count
    /// is added to the answer, or to this field of it.
    pub fn solve_counting(
        &mut self,
        field: Option<usize>,
        engine: &mut Engine<W>,
        out: &mut States<W>,
    ) -> Result<(), Interrupt> {
        let flow = self.solve(engine)?;
        if self.amounts.iter().any(|&amount| amount < 0) {
            return Err(Interrupt::TooBig);
        }
        self.finish_counting(&flow, field, engine, out)
    }

    /// As `finish`, for a chain with a counter.
    pub(super) fn finish_counting(
        &self,
        flow: &Flow<W::Ratio>,
        field: Option<usize>,
        engine: &mut Engine<W>,
        out: &mut States<W>,
    ) -> Result<(), Interrupt> {
        // Each edge that adds leads instead to a node of its own for that target and amount.
        let (nodes, one) = (self.graph.edges.len(), W::Ratio::one());
        let mut graph = Graph {
            edges: self.graph.edges.clone(),
            targets: self.graph.targets.clone(),
            chances: self.graph.chances.clone(),
        };
        let (mut crossings, mut numbers) = (Vec::new(), FxHashMap::default());
        for (target, &amount) in
            graph.targets.iter_mut().zip(&self.amounts).filter(|(_, amount)| **amount != 0)
        {
            *target = *numbers.entry((*target, amount)).or_insert_with(|| {
                crossings.push((*target, amount));
                (nodes + crossings.len() - 1) as u32
            });
        }
        graph.edges.resize(nodes + crossings.len(), 0..0);
        let edges = graph.targets.len();
        let mut waiting: BTreeMap<Word, Vec<(u32, W::Ratio)>> = BTreeMap::new();
        for edge in self.graph.edges[0].clone().map(|edge| edge as usize) {
            waiting
                .entry(self.amounts[edge])
                .or_default()
                .push((self.graph.targets[edge], graph.chances[edge].clone()));
        }

        // One order of the nodes serves for every count.
        graph.targets.extend(crossings.iter().map(|crossing| crossing.0));
        graph.targets.extend(waiting.values().flatten().map(|entering| entering.0));
        graph.chances.resize(graph.targets.len(), one.clone());
        graph.edges[0] = edges as u32..graph.targets.len() as u32;
        let parts = graph.parts();

        let ends = Vec::from_iter((1..nodes).filter_map(|node| Some((node, self.ending(node)?))));
        // By the answer, or by the refusal's number.
        let (mut found, mut cut_off) = (BTreeMap::<Result<Word, u32>, W::Ratio>::new(), 0.0);
        let left = |waiting: &BTreeMap<_, Vec<(u32, W::Ratio)>>| {
            waiting.values().flatten().map(|(_, chance)| chance.float()).sum::<f64>()
        };
        while left(&waiting) > TOLERANCE
            && let Some((count, entering)) = waiting.pop_first()
        {
            graph.targets.truncate(edges);
            graph.chances.truncate(edges);
            graph.edges[0] = edges as u32..(edges + entering.len()) as u32;
            for (node, chance) in entering {
                graph.targets.push(node);
                graph.chances.push(chance);
            }
            engine.run.spend(10 * nodes as u64)?;
            let (visits, _) =
                graph.visits(&parts, &mut engine.run, &|nodes| self.endless(nodes))?;
            let plus = |amount| count.checked_add(amount).ok_or(Interrupt::TooBig);
            for (node, ending) in
                ends.iter().filter(|(node, _)| visits[*node] != W::Ratio::default())
            {
                let key = match (ending, field) {
                    (Ending::Stopped(CUT_OFF), _) => {
                        cut_off += visits[*node].float();
                        continue;
                    }
                    (&Ending::Stopped(why), _) => Err(why),
                    (&Ending::Row(row), None) => Ok(plus(self.last_rows().get(row, 0))?),
                    (&Ending::Row(row), Some(field)) => {
                        let mut fields =
                            engine.run.heap.items(self.last_rows().get(row, 0)).to_vec();
                        fields[field] = plus(fields[field])?;
                        engine.run.spend(100)?;
                        Ok(engine.run.heap.pack(&fields))
                    }
                };
                found.entry(key).or_default().add_product(&mut 0.0, &visits[*node], &one);
            }
            for (&(node, amount), chance) in
                crossings.iter().zip(&visits[nodes..]).filter(|(_, chance)| chance.float() > 0.0)
            {
                waiting.entry(plus(amount)?).or_default().push((node, chance.clone()));
            }
        }
        let (keys, chances): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        let (weights, total) = W::weights(chances);
        let cut_off = W::cut_off(cut_off + left(&waiting));
        let mut stopped = Vec::from_iter(cut_off.map(|weight| (CUT_OFF, weight)));
        for (key, weight) in keys.into_iter().zip(weights) {
            match key {
                Ok(answer) => out.push([answer], weight),
                Err(why) => stopped.push((why, weight)),
            }
        }
        out.end_group(total, stopped);
        out.error = flow.error + ends.len() as f64 * ROUNDING;
        Ok(())
    }
}
