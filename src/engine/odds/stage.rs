//! One stage: join each row with its factor's outcomes, run the gates, and merge.
//!
//! The join is never stored. Its pairs go through the lanes a batch at a time, straight into the
//! next states.

use super::engine::{Engine, MAX_STATE_BYTES};
use super::factor::Route;
use super::index::Index;
use super::mass::{Mass, ROUNDING};
use super::plan::Stage;
use super::states::{Group, States};
use super::tails::joined;
use crate::core::ir::Word;
use crate::engine::circuit::{Column, Interrupt, LANES};

/// Past this size, states fill memory that is new to the process, at about a unit of work a byte.
const CACHED_BYTES: usize = 2 << 20;
/// Past this size, states that hardly merge are taken to go on growing as they have.
const TELLING_BYTES: usize = 64 << 20;

/// Pairs of a row and an outcome, waiting for the lanes.
#[derive(Default)]
struct Batch {
    rows: Vec<u32>,
    outcomes: Vec<u32>,
}

/// The next states, as they come.
struct Sink<W> {
    out: States<W>,
    index: Index,
    /// The lanes of the latest batch whose rows are new.
    new: Vec<usize>,
    carries: Vec<f64>,
    /// The groups still to come, the next last, with the rows that they have among the old states.
    groups: Vec<Group<W>>,
    merges: bool,
    /// How many pairs have come.
    pairs: usize,
}

impl<W: Mass> Sink<W> {
    /// Closes the groups whose old rows all come before this one.
    #[inline]
    fn advance(&mut self, row: usize) {
        while let Some(group) = self.groups.pop_if(|group| group.rows.end <= row) {
            self.out.end_group(group.total, group.stopped);
            self.index.seal();
        }
    }

    fn bytes(&self) -> usize {
        self.out.bytes() + self.index.bytes()
    }
}

impl<W: Mass> Engine<'_, W> {
    /// A stage that is run only once, and so has no use for a cache.
    pub(super) fn stage_once(
        &mut self,
        stage: &Stage,
        mut states: States<W>,
    ) -> Result<States<W>, Interrupt> {
        let Some(outcomes) = self.by_carried(stage, &mut states)? else {
            return self.stage(stage, states, true);
        };
        let layers = [(stage, Vec::from_iter(0..states.rows.width()))];
        let keys = Vec::from_iter(0..states.rows.len() as u32);
        self.join(&layers, states, (&outcomes, &keys), true)
    }

    /// Equal rows are left apart unless it `merges`.
    pub(super) fn stage(
        &mut self,
        stage: &Stage,
        states: States<W>,
        merges: bool,
    ) -> Result<States<W>, Interrupt> {
        let Route { layers, cache, keys } = self.route(stage, &states.rows)?;
        let mut nothing = States::new(0);
        if cache.is_none() {
            nothing.push_certain([]);
        }
        let factor = cache.as_ref().map_or(&nothing, |(_, cache)| &cache.outcomes);
        let out = self.join(&layers, states, (factor, &keys), merges)?;
        if let Some((number, cache)) = cache {
            self.caches[number] = Some(cache);
        }
        Ok(out)
    }

    /// Joins each row with the group of outcomes that its key names.
    fn join(
        &mut self,
        layers: &[(&Stage, Vec<usize>)],
        mut states: States<W>,
        (factor, keys): (&States<W>, &[u32]),
        merges: bool,
    ) -> Result<States<W>, Interrupt> {
        let merges = merges && layers.iter().any(|(stage, _)| stage.merges);
        let width = layers[0].0.code.results.len();
        let counts = joined(&mut states, factor, keys, self.cuts_corners);
        self.prepare(&mut states, factor, keys, &counts, width)?;

        let error = if W::EXACT {
            0.0
        } else {
            states.error + factor.error + if merges { 3.0 } else { 1.0 } * ROUNDING
        };
        let groups = states.groups.drain(..).rev().collect();
        let mut sink = Sink {
            out: States { error, ..States::new(width) },
            index: Index::default(),
            new: Vec::new(),
            carries: Vec::new(),
            groups,
            merges,
            pairs: 0,
        };
        let mut batch = Batch::default();
        for (row, (&key, &count)) in keys.iter().zip(&counts).enumerate() {
            let first = factor.groups[key as usize].rows.start;
            let mut outcomes = first..first + count as usize;
            while !outcomes.is_empty() {
                let taken = outcomes.len().min(LANES - batch.rows.len());
                batch.rows.extend(std::iter::repeat_n(row as u32, taken));
                batch.outcomes.extend(outcomes.start as u32..(outcomes.start + taken) as u32);
                outcomes.start += taken;
                if batch.rows.len() == LANES {
                    self.flush(layers, &states, factor, &mut batch, &mut sink)?;
                }
            }
        }
        self.flush(layers, &states, factor, &mut batch, &mut sink)?;
        sink.advance(usize::MAX);
        Ok(sink.out)
    }

    /// Pays for the join, puts each group over one total, and adds what its factor stops.
    fn prepare(
        &mut self,
        states: &mut States<W>,
        factor: &States<W>,
        keys: &[u32],
        counts: &[u32],
        width: usize,
    ) -> Result<(), Interrupt> {
        let mut work = 300;
        self.pairs = 0;
        for group in &mut states.groups {
            let drawn = keys[group.rows.clone()].iter().map(|&key| &factor.groups[key as usize]);
            let weights = &mut states.weights[group.rows.clone()];
            let multiplier = W::align(weights, drawn.clone().map(|drawn| &drawn.total));
            group.scale(&multiplier);
            for ((weight, drawn), &count) in
                weights.iter().zip(drawn).zip(&counts[group.rows.clone()])
            {
                drawn
                    .stopped
                    .iter()
                    .for_each(|(why, stopped)| group.stop(*why, weight.times(stopped)));
                self.pairs += count as usize;
                let digits = weight.words() * drawn.total.words();
                work += u64::from(count)
                    * (10 + width as u64 + if digits > 2 { 40 + 2 * digits } else { 0 });
            }
        }
        self.run.spend(work)
    }

    fn flush(
        &mut self,
        layers: &[(&Stage, Vec<usize>)],
        states: &States<W>,
        factor: &States<W>,
        batch: &mut Batch,
        sink: &mut Sink<W>,
    ) -> Result<(), Interrupt> {
        let (count, before) = (batch.rows.len(), sink.bytes());
        if count == 0 {
            return Ok(());
        }
        for (n, (stage, columns)) in layers.iter().rev().enumerate() {
            self.lanes.swap(0, 1);
            let [lanes, inner] = &mut self.lanes;
            lanes.reset(&stage.code, count);
            for &(input, register) in &stage.code.inputs {
                let out = lanes.register(register);
                match input.checked_sub(columns.len()) {
                    None => gather(states.rows.column(columns[input]), &batch.rows, out),
                    Some(column) if n == 0 => {
                        gather(factor.rows.column(column), &batch.outcomes, out)
                    }
                    Some(column) => {
                        inner.column(layers[layers.len() - n].0.code.results[column]).copy_to(out)
                    }
                }
            }
            if n > 0 {
                lanes.refused.copy_from_slice(&inner.refused);
            }
            self.run.code(&stage.code, lanes)?;
        }
        let (stage, [lanes, _]) = (layers[0].0, &self.lanes);
        let mut columns =
            Vec::from_iter(stage.code.results.iter().map(|&result| lanes.column(result)));
        self.cleared.iter_mut().for_each(Vec::clear);
        if let Some((number, ahead)) = &stage.ahead {
            let clearing = self.clearings.entry(*number).or_default();
            clearing.apply(ahead, &columns, count, &mut self.cleared, &mut self.run)?;
            let changed =
                columns.iter_mut().zip(&self.cleared).filter(|(_, words)| !words.is_empty());
            changed.for_each(|(column, words)| *column = Column::Each(words));
        }
        let weights = |lane: usize| {
            (
                &states.weights[batch.rows[lane] as usize],
                &factor.weights[batch.outcomes[lane] as usize],
            )
        };
        let refused = &lanes.refused;
        let any_refused = refused.iter().fold(0, |any, refused| any | refused) != 0;
        let mut start = 0;
        while start < count {
            sink.advance(batch.rows[start] as usize);
            let Some(group) = sink.groups.last_mut() else { break };
            let mut end = batch.rows.partition_point(|&row| (row as usize) < group.rows.end);
            if any_refused {
                end = (start..end).find(|&lane| refused[lane] != 0).unwrap_or(end);
            }
            let States { rows, weights: sums, .. } = &mut sink.out;
            if end == start {
                group.stop(refused[start], weights(start).0.times(weights(start).1));
            } else if sink.merges {
                sink.index.intern(&columns, start..end, |lane, number| {
                    let (a, b) = weights(lane);
                    if number < sums.len() {
                        sums[number].add_product(&mut sink.carries[number], a, b);
                    } else {
                        sums.push(product(a, b));
                        sink.carries.push(0.0);
                        sink.new.push(lane);
                    }
                });
                rows.extend_with(&columns, &sink.new);
                sink.new.clear();
            } else {
                rows.extend(&columns, start..end);
                sums.extend((start..end).map(weights).map(|(a, b)| product(a, b)));
            }
            start = end.max(start + 1);
        }
        batch.rows.clear();
        batch.outcomes.clear();
        self.peak = self.peak.max(sink.out.rows.len());
        self.peak_bytes = self.peak_bytes.max(sink.out.rows.bytes() + states.rows.bytes());
        let bytes = sink.bytes();
        if bytes > CACHED_BYTES {
            self.run.spend(bytes.saturating_sub(before) as u64)?;
        }
        sink.pairs += count;
        let is_telling = bytes > TELLING_BYTES && 2 * sink.out.rows.len() > sink.pairs;
        if is_telling && (bytes / sink.pairs).saturating_mul(self.pairs) > 2 * MAX_STATE_BYTES {
            self.peak = self.peak.max(self.pairs / 2);
            return Err(Interrupt::TooBig);
        }
        self.fit(bytes + states.bytes())
    }
}

#[inline(always)]
fn product<W: Mass>(a: &W, b: &W) -> W {
    let mut product = W::zero();
    product.add_product(&mut 0.0, a, b);
    product
}

#[inline]
fn gather(words: &[Word], rows: &[u32], out: &mut [Word]) {
    out.iter_mut().zip(rows).for_each(|(out, &row)| *out = words[row as usize]);
}
