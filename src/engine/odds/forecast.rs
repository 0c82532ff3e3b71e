//! Telling early how much solving a plan will take.
//!
//! Some trials go through the plan with real dice. Where they seldom meet in the same state, there
//! are many states: from how many states were met once and how many twice, Chao's estimator gives a
//! number that the truth is unlikely to be below. That needs counted work alone.
//!
//! A rare state costs as much to solve as a common one. So outside chains, trials that meet are
//! spread evenly again over the states that were seen. Copies then meet with no help from chance, so
//! there are two *teams*, which never copy each other, and the states that both have seen give a second
//! estimate (Lincoln and Petersen's).

use std::hash::{BuildHasher, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet, FxHasher};

use super::clearing::Clearing;
use super::engine::MAX_STATE_BYTES;
use super::plan::{FactorKind, Loop, Plan, Stage, Step};
use super::ranks::{follows, in_order, settled};
use crate::core::diagnostic::Span;
use crate::core::dice::Generator;
use crate::core::ir::{Heap, Word};
use crate::engine::circuit::{Chance, Interrupt, Lanes, Operand, Rank, Run};

/// How many times as many states a chain has as trials find likely, at the least. Solving it means
/// building those that only one trial in 10¹⁹ would come to.
const UNLIKELY_STATES: f64 = 30.0;
/// The share of the memory that a forecast sees, at the most. It counts one side of each stage.
const SEEN_SHARE: f64 = 0.6;
/// The most turns of one loop that are followed.
const MOST_TURNS: u64 = 24;

#[derive(Debug, Clone, Copy, Default)]
pub struct Forecast {
    pub work: f64,
    bytes: f64,
    /// The most states at one stage, and the loop or the dice that it belongs to.
    pub most: f64,
    pub place: Option<Span>,
    /// Whether hardly any trials met there, so that more trials could show many more states.
    pub is_open: bool,
    /// Whether no two met at some stage.
    pub is_blind: bool,
}

impl Forecast {
    /// That of the start of a plan, with what a rougher one shows of all of it.
    pub fn with_rest(self, whole: Forecast) -> Forecast {
        Forecast { work: self.work.max(whole.work), bytes: self.bytes.max(whole.bytes), ..self }
    }

    pub fn is_hopeless(&self, allowed: u64) -> bool {
        self.work > allowed as f64 || self.bytes > SEEN_SHARE * MAX_STATE_BYTES as f64
    }
}

/// Trials as they stand between stages.
#[derive(Clone, Default)]
struct Trials {
    columns: Vec<Vec<Word>>,
    /// A hash of the keys of the regions that each is in.
    contexts: Vec<u64>,
    teams: Vec<bool>,
    refused: Vec<u32>,
}

impl Trials {
    fn column(&self, operand: Operand) -> Vec<Word> {
        match operand {
            Operand::At(column) => self.columns[column].clone(),
            Operand::Word(word) => vec![word; self.contexts.len()],
        }
    }

    fn only(&self, kept: &[usize]) -> Trials {
        fn picked<T: Copy>(all: &[T], kept: &[usize]) -> Vec<T> {
            kept.iter().map(|&n| all[n]).collect()
        }
        let columns = self.columns.iter().map(|words| picked(words, kept)).collect();
        Trials {
            columns,
            contexts: picked(&self.contexts, kept),
            teams: picked(&self.teams, kept),
            refused: picked(&self.refused, kept),
        }
    }

    /// Moves each trial that is in the same state as an earlier one to another of its context and team.
    fn spread(&self, hashes: &[u64]) -> Trials {
        let (mut seen, mut states) = (FxHashSet::default(), FxHashMap::<_, (Vec<_>, _)>::default());
        let (mut from, mut spare) = (Vec::from_iter(0..hashes.len()), Vec::new());
        let group = |n: usize| (self.contexts[n], self.teams[n]);
        for n in (0..hashes.len()).filter(|&n| self.refused[n] == 0) {
            match seen.insert((hashes[n], self.teams[n])) {
                true => states.entry(group(n)).or_insert((Vec::new(), 0)).0.push(n),
                false => spare.push(n),
            }
        }
        for n in spare {
            if let Some((firsts, moved)) = states.get_mut(&group(n)) {
                // The last to be seen are the rarest.
                from[n] = firsts[firsts.len() - 1 - *moved % firsts.len()];
                *moved += 1;
            }
        }
        self.only(&from)
    }
}

/// A hash of each row, on top of one that it has.
fn hashed(start: &[u64], columns: &[Vec<Word>]) -> Vec<u64> {
    let hash = |(n, &start): (usize, &u64)| {
        let mut hasher = FxHasher::default();
        hasher.write_u64(start);
        columns.iter().for_each(|words| hasher.write_i64(words[n]));
        FxBuildHasher.hash_one(hasher.finish())
    };
    start.iter().enumerate().map(hash).collect()
}

/// How many different ones were seen, and how many there probably are at the least.
fn kinds(mut hashes: Vec<u64>) -> (f64, f64) {
    hashes.sort_unstable();
    let mut met = [0.0; 3];
    hashes.chunk_by(|a, b| a == b).for_each(|alike| met[alike.len().min(3) - 1] += 1.0);
    let ([once, twice, _], seen) = (met, met.iter().sum::<f64>());
    // A few more pairs than were seen leave room for chance.
    (seen, seen + once * (once - 1.0).max(0.0) / (2.0 * (twice + 1.0 + twice.sqrt())))
}

/// How many different ones there are, by how many both teams have seen.
fn recaptured(hashes: &[u64], teams: &[bool]) -> f64 {
    let [a, b] = [false, true].map(|team| {
        FxHashSet::from_iter(hashes.iter().zip(teams).filter(|it| *it.1 == team).map(|it| it.0))
    });
    let both = a.intersection(&b).count() as f64;
    (a.len() * b.len()) as f64 / (both + 1.0 + both.sqrt())
}

/// How many states a chain has, given those seen and those likely. Only states that trials haven't
/// met speak of others that they never would.
fn with_unlikely((seen, likely): (f64, f64)) -> f64 {
    likely + (likely - seen) * UNLIKELY_STATES
}

/// The ways to put together the values that were seen, which a chain's states hardly outnumber.
/// Columns with few values, such as flags and turn orders, tend to go together, and count as one.
fn combinations(trials: &Trials) -> f64 {
    const FEW: f64 = 5.0;
    let (mut many, mut few, mut narrow) = (1.0, 1.0, Vec::new());
    for words in &trials.columns {
        match kinds(words.iter().map(|&word| word as u64).collect()).1 {
            values if values > FEW => many *= values,
            values => {
                few *= values;
                narrow.push(words.clone());
            }
        }
    }
    many * with_unlikely(kinds(hashed(&trials.contexts, &narrow))).min(few)
}

/// For a pick, how many different cards it has to choose from, and the memory that one pile and its
/// odds take. Trials don't show those, since few of them pick from the same pile.
fn piles(factor: &FactorKind, keys: &[Vec<Word>], heap: &Heap) -> (f64, f64) {
    const LOOKED_AT: usize = 32;
    let (FactorKind::Chance { chance: Chance::Pick(_), .. }, [guards, piles]) = (factor, keys)
    else {
        return (1.0, 0.0);
    };
    let mean = |measure: fn(&[Word]) -> usize| {
        let each = guards.iter().zip(piles).take(LOOKED_AT).filter(|(guard, _)| **guard != 0);
        let all: usize = each.map(|(_, &pile)| measure(heap.items(pile))).sum();
        all as f64 / guards.len().clamp(1, LOOKED_AT) as f64
    };
    let cards = mean(|pile| FxHashSet::from_iter(pile).len());
    (cards, 8.0 * mean(<[Word]>::len) + 32.0 * cards)
}

struct Forecaster<'r, 'a> {
    run: &'r mut Run<'a>,
    generator: Generator,
    lanes: Lanes,
    clearings: FxHashMap<usize, Clearing>,
    /// For each stage, by its address, the most that any one visit shows it to take.
    stages: FxHashMap<usize, (Forecast, bool)>,
    /// The outermost open loop that the trials are in.
    chain: Option<Span>,
    latest_dice: Option<Span>,
    /// Whether pools are shared out between faces. That spreads the trials evenly by itself.
    shares: bool,
    /// How many regions they are in, inside that.
    depth: usize,
}

/// What solving a plan takes at the least, as far as `count` trials show within the run's budget.
pub fn forecast(
    plan: &Plan,
    inputs: impl Iterator<Item = Word>,
    count: usize,
    run: &mut Run,
) -> Forecast {
    let columns = inputs.map(|word| vec![word; count]).collect();
    let teams = (0..count).map(|n| n % 2 == 0).collect();
    let trials = Trials { columns, teams, contexts: vec![0; count], refused: vec![0; count] };
    let mut forecaster = Forecaster {
        run,
        generator: Generator::new(0, 0),
        lanes: Lanes::default(),
        clearings: FxHashMap::default(),
        stages: FxHashMap::default(),
        chain: None,
        latest_dice: None,
        shares: false,
        depth: 0,
    };
    // Whatever stops the trials, what they have shown so far stands.
    _ = forecaster.plan(plan, trials);
    let mut stages = Vec::from_iter(forecaster.stages.into_values());
    stages.sort_by(|a, b| {
        a.0.most
            .total_cmp(&b.0.most)
            .then(a.0.place.cmp(&b.0.place))
            .then(a.0.work.total_cmp(&b.0.work))
    });
    let (mut whole, mut passing) = (Forecast::default(), 0.0_f64);
    for (stage, kept) in stages {
        whole = Forecast {
            work: whole.work + stage.work,
            bytes: whole.bytes + if kept { stage.bytes } else { 0.0 },
            is_blind: whole.is_blind || stage.is_blind,
            ..stage
        };
        passing = passing.max(if kept { 0.0 } else { stage.bytes });
    }
    Forecast { bytes: whole.bytes + passing, ..whole }
}

impl Forecaster<'_, '_> {
    fn plan(&mut self, plan: &Plan, trials: Trials) -> Result<Trials, Interrupt> {
        plan.0.iter().try_fold(trials, |trials, step| match step {
            Step::Stage(stage) => self.stage(stage, trials),
            Step::Loop(cycle) => self.cycle(cycle, trials),
        })
    }

    fn cycle(&mut self, cycle: &Loop, mut all: Trials) -> Result<Trials, Interrupt> {
        let outer = (self.chain, self.depth);
        if !cycle.counted && self.chain.is_none() {
            (self.chain, self.depth) = (Some(cycle.span), 0);
        }
        for turn in 0.. {
            if self.chain.is_none() {
                all = all.spread(&hashed(&all.contexts, &all.columns));
            }
            let going = Vec::from_iter(
                (0..all.refused.len()).filter(|&n| all.columns[0][n] != 0 && all.refused[n] == 0),
            );
            if going.is_empty() || (turn >= MOST_TURNS && !cycle.counted) {
                going.iter().for_each(|&n| all.refused[n] = u32::MAX);
                break;
            }
            let after = self.plan(&cycle.body, all.only(&going))?;
            for (words, new) in all.columns.iter_mut().zip(after.columns) {
                going.iter().zip(new).for_each(|(&n, word)| words[n] = word);
            }
            going.iter().zip(after.refused).for_each(|(&n, refused)| all.refused[n] = refused);
        }
        (self.chain, self.depth) = outer;
        Ok(all)
    }

    fn stage(&mut self, stage: &Stage, mut trials: Trials) -> Result<Trials, Interrupt> {
        let (count, width) = (trials.refused.len(), trials.columns.len());
        let spreads = self.chain.is_none() && !self.shares;
        self.run.spend(count as u64 * (if spreads { 100 } else { 60 } + 4 * width as u64))?;
        let hashes = hashed(&trials.contexts, &trials.columns);
        let mut least = 0.0;
        if spreads {
            (least, trials) = (recaptured(&hashes, &trials.teams), trials.spread(&hashes));
        }
        let (seen, states) = kinds(hashes);
        let (states, is_blind) = (states.max(least), seen == count as f64 && count > 4);
        let (mut drawn, mut ways, mut cached) = (Vec::new(), 1.0, 0.0);
        if let Some(factor) = &stage.factor {
            let columns = Vec::from_iter(factor.keys.iter().map(|&key| trials.column(key)));
            let keys = hashed(&vec![0; count], &columns);
            let (cards, bytes) = piles(&factor.kind, &columns, &self.run.heap);

            drawn = self.draw(
                &factor.kind,
                Trials {
                    columns,
                    contexts: keys.clone(),
                    teams: trials.teams.clone(),
                    refused: Vec::new(),
                },
                &mut trials.refused,
            )?;
            let (pairs, keys) = (kinds(hashed(&keys, &drawn)), kinds(keys));
            (ways, cached) = (cards.max(pairs.0 / keys.0).max(pairs.1 / keys.1), keys.1 * bytes);
        }
        // The states of a chain's own stages are all kept.
        let is_node = self.chain.is_some() && self.depth == 0;
        let states = if is_node { with_unlikely((seen, states)) } else { states };
        let is_open = states > (count * count) as f64 / 16.0;
        let states = if is_node { states.min(combinations(&trials).max(seen)) } else { states };
        let (each, bytes, a_column) =
            if is_node { (100.0, 100.0 + 12.0 * ways, 1.0) } else { (0.0, 24.0, 8.0) };
        let own = Forecast {
            work: states
                * (each + ways * (10 + stage.code.results.len() as u64 + stage.code.cost()) as f64),
            bytes: cached + states * (bytes + a_column * width as f64),
            most: states,
            place: self.chain.or(self.latest_dice),
            is_open: is_open && !is_node,
            is_blind,
        };
        let (known, _) =
            self.stages.entry(std::ptr::from_ref(stage).addr()).or_insert((own, is_node));
        *known = if own.work > known.work { own } else { *known };

        self.lanes.reset(&stage.code, count);
        self.lanes.refused.copy_from_slice(&trials.refused);
        for &(input, register) in &stage.code.inputs {
            let words = trials.columns.get(input).unwrap_or_else(|| &drawn[input - width]);
            self.lanes.register(register).copy_from_slice(words);
        }
        self.run.code(&stage.code, &mut self.lanes)?;
        let results =
            Vec::from_iter(stage.code.results.iter().map(|&result| self.lanes.column(result)));
        let mut cleared = Vec::new();
        if let Some((number, ahead)) = &stage.ahead {
            self.clearings.entry(*number).or_default().apply(
                ahead,
                &results,
                count,
                &mut cleared,
                self.run,
            )?;
        }
        cleared.resize(results.len(), Vec::new());
        for (words, column) in cleared.iter_mut().zip(results).filter(|(words, _)| words.is_empty())
        {
            words.resize(count, 0);
            column.copy_to(words);
        }
        Ok(Trials { columns: cleared, refused: self.lanes.refused.clone(), ..trials })
    }

    /// For each trial, the next of some dice in their order. Each way of sharing those that are left
    /// between the faces that any trial rolled is as likely as any other.
    fn rank(&mut self, rank: &Rank<Plan>, mut keys: Trials) -> Result<Vec<Vec<Word>>, Interrupt> {
        let own = Vec::from_iter(keys.columns.drain(..3));
        let (count, [left, before, ties]) = (own[0].len(), [&own[0], &own[1], &own[2]]);
        let (contexts, refused) = (hashed(&vec![0; count], &keys.columns), vec![0; count]);
        self.depth += 1;
        let mut faces =
            self.plan(&rank.die, Trials { contexts, refused, ..keys })?.column(Operand::At(0));
        self.depth -= 1;
        faces.sort_unstable_by_key(|&face| in_order(face, rank.descending));
        faces.dedup();
        self.run.spend(2 * (count * faces.len()) as u64)?;
        let next = |n: usize| {
            settled(rank, left[n], before[n], ties[n]).unwrap_or_else(|| {
                let passed =
                    faces.partition_point(|&face| !follows(rank, face, before[n], ties[n]));
                let mut later =
                    faces[passed..].iter().zip((0..(faces.len() - passed) as Word).rev());
                let shown = later.find_map(|(&face, others)| {
                    let dice = (1..=left[n]).rev().take(rank.wanted);
                    let shows = |&dice: &Word| {
                        (self.generator.below((dice + others) as u64) as Word) < dice
                    };
                    let shown = dice.take_while(shows).count() as Word;
                    (shown > 0).then_some([face, shown - 1])
                });
                shown.unwrap_or([before[n], 0])
            })
        };
        let (values, ties) = (0..count).map(next).map(|[value, ties]| (value, ties)).unzip();
        Ok(vec![values, ties])
    }

    /// One outcome of a factor for each trial's key.
    fn draw(
        &mut self,
        factor: &FactorKind,
        keys: Trials,
        refused: &mut Vec<u32>,
    ) -> Result<Vec<Vec<Word>>, Interrupt> {
        match factor {
            FactorKind::Region(plan) => {
                self.depth += 1;
                let after = self.plan(plan, Trials { refused: std::mem::take(refused), ..keys })?;
                (self.depth, *refused) = (self.depth - 1, after.refused);
                Ok(after.columns)
            }
            FactorKind::Rank(rank) => self.rank(rank, keys),
            FactorKind::Choice(_) => Ok(vec![keys.columns[2].clone()]),
            // Each way of sharing a pool between its faces is as likely as any other (Pólya's urn).
            FactorKind::Chance { chance: Chance::Share, idle } => {
                self.shares = true;
                let [guards, dice, faces] = &keys.columns[..] else {
                    return Err(Interrupt::TooBig);
                };
                self.run.spend(
                    guards
                        .iter()
                        .zip(dice)
                        .map(|(&guard, &dice)| 4 * (guard * dice).clamp(1, 1 << 32) as u64)
                        .sum(),
                )?;
                let share = |n: usize| {
                    let show = |shown: Word, die: Word| {
                        let ball = self.generator.below((faces[n] + die).max(1) as u64);
                        shown + Word::from(ball as Word <= shown)
                    };
                    if guards[n] == 0 { *idle } else { (0..dice[n]).fold(0, show) }
                };
                Ok(vec![(0..refused.len()).map(share).collect()])
            }
            FactorKind::Chance { chance, idle } => {
                self.latest_dice = chance.span().or(self.latest_dice);
                let (mut words, mut args) = (vec![*idle; refused.len()], Vec::new());
                for n in (0..words.len()).filter(|&n| keys.columns[0][n] != 0 && refused[n] == 0) {
                    args.clear();
                    args.extend(keys.columns[1..].iter().map(|words| words[n]));
                    let work;
                    (words[n], work) =
                        chance.draw(&args, &mut self.run.heap, &mut self.generator)?;
                    self.run.spend(work)?;
                }
                Ok(vec![words])
            }
        }
    }
}
