//! The outcomes of a factor, worked out once for each key.

use super::engine::Engine;
use super::index::Index;
use super::mass::{Mass, ROUNDING};
use super::plan::{Factor, FactorKind, Stage};
use super::rows::{Rows, batches};
use super::states::{CUT_OFF, Cache, States};
use crate::core::dice::Spread;
use crate::core::ir::Word;
use crate::engine::circuit::{Chance, Column, Interrupt, Operand};

/// How many keys of a region are worked out to see how much it merges.
const SAMPLE: usize = 4;

/// How a stage gets its outcomes.
pub struct Route<'p, W> {
    /// The stage, and then those of the regions that are run in place, each the factor of the one
    /// before. Each comes with the states' column for each of its own.
    pub layers: Vec<(&'p Stage, Vec<usize>)>,
    /// The cache of the last layer's factor, which the caller puts back.
    pub cache: Option<(usize, Cache<W>)>,
    /// The number of each row's key in that cache.
    pub keys: Vec<u32>,
}

impl<W: Mass> Engine<'_, W> {
    /// Looks up the outcomes for each row. A region whose keys seldom repeat, and that merges
    /// little, saves nothing, so it is run in place on the outcomes of its own factor.
    pub(super) fn route<'p>(
        &mut self,
        stage: &'p Stage,
        rows: &Rows,
    ) -> Result<Route<'p, W>, Interrupt> {
        let mut layers = vec![(stage, Vec::from_iter(0..rows.width()))];
        while let Some((Stage { factor: Some(factor), .. }, columns)) = layers.last() {
            self.caches.resize_with(self.caches.len().max(factor.cache + 1), || None);
            let new =
                self.caches[factor.cache].is_none() && matches!(factor.kind, FactorKind::Region(_));
            self.regions.extend(new.then_some(factor.cache));
            let mut cache = self.caches[factor.cache].take().unwrap_or_else(|| Cache {
                keys: Index::default(),
                outcomes: States::new(factor.width),
                uses: 0,
                pairs: 0,
            });
            let before = cache.bytes();
            let column = |key: &Operand| match *key {
                Operand::At(column) => Column::Each(rows.column(columns[column])),
                Operand::Word(word) => Column::Same(word),
            };
            let key_columns: Vec<_> = factor.keys.iter().map(column).collect();
            self.run.spend((8 + factor.keys.len() as u64) * rows.len() as u64)?;
            let mut keys = Vec::with_capacity(rows.len());
            for lanes in batches(0..rows.len()) {
                cache.keys.intern(&key_columns, lanes, |_, number| keys.push(number as u32));
            }
            cache.uses += rows.len();
            let inner = factor
                .only_stage()
                .filter(|_| cache.keys.len() > 2 * SAMPLE && cache.uses < 3 * cache.keys.len());
            if inner.is_some() {
                self.fill(factor, &mut cache, SAMPLE)?;
            }
            let inner = inner.filter(|_| cache.pairs < 2 * cache.outcomes.rows.len());
            if inner.is_none() {
                self.fill(factor, &mut cache, usize::MAX)?;
            }
            self.held = (self.held + cache.bytes()).saturating_sub(before);
            let Some(inner) = inner else {
                return Ok(Route { cache: Some((factor.cache, cache)), layers, keys });
            };
            self.caches[factor.cache] = Some(cache);
            let column = |key: &Operand| {
                if let Operand::At(column) = *key { Some(columns[column]) } else { None }
            };
            layers.push((inner, factor.keys.iter().filter_map(column).collect()));
        }
        Ok(Route { layers, cache: None, keys: vec![0; rows.len()] })
    }

    /// Works out the outcomes of the keys that lack them, among the first `count`.
    fn fill(
        &mut self,
        factor: &Factor,
        cache: &mut Cache<W>,
        count: usize,
    ) -> Result<(), Interrupt> {
        let new = cache.outcomes.groups.len()..cache.keys.len().min(count);
        let missing = new.clone().map(|n| Vec::from_iter(cache.keys.row(n)));
        match &factor.kind {
            _ if new.is_empty() => {}
            FactorKind::Region(plan) => {
                cache.outcomes.append(self.plan(
                    plan,
                    States::of_each(cache.keys.rows(new)),
                    factor.keys.is_empty(),
                )?);
                cache.pairs += self.pairs;
            }
            FactorKind::Rank(rank) => {
                self.ranks(rank, &cache.keys.rows(new), &mut cache.outcomes)?
            }
            FactorKind::Chance { chance, idle } => {
                for key in missing {
                    self.chance(*chance, *idle, &key, &mut cache.outcomes)?;
                    self.fit(cache.outcomes.bytes())?;
                }
            }
            FactorKind::Choice(_) => {
                missing.for_each(|key| self.options(&key, &mut cache.outcomes))
            }
        }
        Ok(())
    }

    fn options(&self, key: &[Word], out: &mut States<W>) {
        let (options, default) =
            (if key[0] != 0 { self.run.heap.items(key[1]) } else { &[] }, key[2]);
        let others = options.iter().filter(|&&option| option != default);
        [&default].into_iter().chain(others).for_each(|&option| out.push([option], W::one()));
        out.end_group(W::one(), Vec::new());
    }

    fn chance(
        &mut self,
        chance: Chance,
        idle: Word,
        key: &[Word],
        out: &mut States<W>,
    ) -> Result<(), Interrupt> {
        let spread: Spread<Word, W> = match key {
            [0, ..] => Spread::evenly(&[idle]),
            _ => chance.odds(&key[1..], &mut self.run.heap, &mut self.run.budget)?,
        };
        self.run.spend(200 + 20 * spread.outcomes.len() as u64)?;
        if !W::EXACT {
            let even = spread.outcomes.windows(2).all(|pair| pair[0].1 == pair[1].1);
            let roundings = if even { 2 } else { spread.outcomes.len().min(4_000) + 1 };
            out.error = out.error.max(roundings as f64 * ROUNDING);
        }
        spread.outcomes.into_iter().for_each(|(word, weight)| out.push([word], weight));
        out.end_group(
            spread.total,
            Vec::from_iter(W::cut_off(spread.cut_off).map(|weight| (CUT_OFF, weight))),
        );
        Ok(())
    }
}
