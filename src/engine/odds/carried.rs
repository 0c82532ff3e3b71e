//! Running a region on many keys together.
//!
//! A region's outcomes are usually worked out for each key, and joined with the rows that have it. But
//! where it has many keys, and the rows differ little in what they *carry* past it, the rows that carry
//! the same go through it as one group. They then merge inside it.

use super::engine::Engine;
use super::index::Index;
use super::mass::Mass;
use super::plan::{Factor, FactorKind, Plan, Stage, Step};
use super::rows::{Rows, batches};
use super::states::States;
use crate::engine::circuit::{Column, Interrupt, Operand};

/// How many times as many keys as groups there must be, and the fewest keys.
const KEYS_A_GROUP: usize = 4;
const FEWEST_KEYS: usize = 64;
/// The fewest stages of a region in which there is much to merge.
const FEWEST_STAGES: usize = 3;

impl<W: Mass> Engine<'_, W> {
    /// If that is worth it, leaves one row for each thing that is carried, and gives the outcomes for each.
    pub(super) fn by_carried(
        &mut self,
        stage: &Stage,
        states: &mut States<W>,
    ) -> Result<Option<States<W>>, Interrupt> {
        let Some(Factor { kind: FactorKind::Region(plan), keys, .. }) = &stage.factor else {
            return Ok(None);
        };
        let rows = &states.rows;
        if rows.len() < FEWEST_KEYS || stages(plan) < Some(FEWEST_STAGES) {
            return Ok(None);
        }
        self.run.spend(2 * (8 + rows.width() as u64) * rows.len() as u64)?;
        let keys = Vec::from_iter(keys.iter().map(|&key| match key {
            Operand::At(column) => Column::Each(rows.column(column)),
            Operand::Word(word) => Column::Same(word),
        }));
        let mut different = Index::default();
        batches(0..rows.len()).for_each(|lanes| different.intern(&keys, lanes, |_, _| {}));
        let read = stage.code.inputs.iter().map(|it| it.0).filter(|&input| input < rows.width());
        let carried = Vec::from_iter(read.map(|column| Column::Each(rows.column(column))));
        let (mut index, mut members, mut ends) = (Index::default(), Vec::new(), Vec::new());
        for group in &states.groups {
            for lanes in batches(group.rows.clone()) {
                index.intern(&carried, lanes, |row, number| {
                    members.resize_with(members.len().max(number + 1), Vec::new);
                    members[number].push(row);
                });
                if different.len() < FEWEST_KEYS.max(KEYS_A_GROUP * members.len()) {
                    return Ok(None);
                }
            }
            index.seal();
            ends.push(members.len());
        }

        let mut inner = States::new(keys.len());
        for own in &members {
            inner.rows.extend_with(&keys, own);
            inner.weights.extend(own.iter().map(|&row| states.weights[row].clone()));
            inner.end_group(W::one(), Vec::new());
        }
        let mut firsts = Rows::new(rows.width());
        firsts.extend_with(&rows.columns(), &Vec::from_iter(members.iter().map(|own| own[0])));
        (states.rows, states.weights) = (firsts, vec![W::one(); members.len()]);
        let mut start = 0;
        for (group, end) in states.groups.iter_mut().zip(ends) {
            group.rows = std::mem::replace(&mut start, end)..end;
        }
        self.plan(plan, inner, true).map(Some)
    }
}

/// How many stages a plan has, with those of its regions. `None` if it has a chain, whose error is
/// reckoned for a group that holds all the probability.
fn stages(plan: &Plan) -> Option<usize> {
    let own = |step: &Step| match step {
        Step::Loop(cycle) => stages(&cycle.body).filter(|_| cycle.counted),
        Step::Stage(stage) => match stage.factor.as_ref().map(|factor| &factor.kind) {
            Some(FactorKind::Region(plan)) => stages(plan),
            _ => Some(1),
        },
    };
    plan.0.iter().map(own).sum()
}
