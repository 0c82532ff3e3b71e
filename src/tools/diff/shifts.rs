//! Compares two answers, point by point.

use std::collections::BTreeMap;

use itertools::{Itertools, izip};
use rustc_hash::FxHashMap;

use crate::core::ir::Value;
use crate::session::{Answer, Chance, Distribution, Method, Stride, Weights};
use crate::tools::report::number::fine_percent;
use crate::tools::report::{change_in, joined, settings, share};

/// What floating point may add to the error that a distribution owns up to.
const SLACK: f64 = 1e-13;

/// How the odds differ at one point of the sweeps.
#[derive(Debug, Clone)]
pub struct Shift {
    /// The point's place in the old answer and in the new.
    pub points: [usize; 2],
    /// The chance that has moved from some outcomes to others: half the sum of all the changes.
    pub size: f64,
    /// The outcomes whose chances have changed, in their own order.
    pub moved: Vec<Moved>,
}

/// An outcome, or a refusal, with its old chance and its new.
#[derive(Debug, Clone, Default)]
pub struct Moved {
    /// None for a refusal.
    pub value: Option<Value>,
    /// The value as it shows, or why the rules refuse.
    pub label: String,
    pub chances: [Chance; 2],
    /// The new chance less the old.
    pub change: f64,
}

impl Shift {
    /// The old distribution and the new.
    pub fn sides<'a>(&self, answers: &'a [Answer; 2]) -> [&'a Distribution; 2] {
        [0, 1].map(|side| &answers[side].points[self.points[side]])
    }
}

impl Moved {
    /// Its old probability and its new, as a report would give them.
    pub fn shares(&self, sides: [&Distribution; 2]) -> [f64; 2] {
        [0, 1].map(|side| share(sides[side], [&self.chances[side]]))
    }
}

/// The points that both answers have and at which they differ, the largest shift first.
pub fn between([old, new]: &[Answer; 2]) -> Vec<Shift> {
    let places: FxHashMap<_, _> =
        (0..old.points.len()).map(|point| (settings(old.given(point)), point)).collect();
    let shift = |point: usize| {
        // A sweep between two constants may go through other values now, and then goes by place.
        let same_place =
            (old.points.len() == new.points.len() && new.places.is_none()).then_some(point);
        let before = places.get(&settings(new.given(point))).copied().or(same_place)?;
        let moved = moved([&old.points[before], &new.points[point]]);
        let size = moved.iter().map(|moved| moved.change.abs()).sum::<f64>() / 2.0;
        (!moved.is_empty()).then_some(Shift { points: [before, point], size, moved })
    };
    let mut shifts: Vec<_> = (0..new.points.len()).filter_map(shift).collect();
    // Shifts that are equal but for rounding stay in the sweep's order.
    shifts.sort_by_key(|shift| std::cmp::Reverse((shift.size / SLACK / 10.0).round() as u64));
    shifts
}

/// Sentences on what else differs: the chance of a condition, the points that a search or a filter
/// gives, and the steps that were weighed.
pub fn other_changes([old, new]: &[Answer; 2]) -> Vec<String> {
    let points = |answer: &Answer| {
        Vec::from_iter((0..answer.points.len()).map(|it| settings(answer.given(it))))
    };
    let (before, after, mut sentences) = (points(old), points(new), Vec::new());
    if before != after && new.searched.is_some() {
        let (before, after) = (before.join("; "), after.join("; "));
        sentences.push(format!("The search found {before}, and now finds {after}."));
    } else if before != after && new.places.is_some() {
        let (before, after) = (before.len(), after.len());
        sentences.push(format!("The filter leaves other points: {after} where it left {before}."));
    }
    let condition = |(old, new, at): (&Distribution, &Distribution, &String)| {
        let both = [old.condition.as_ref()?, new.condition.as_ref()?];
        let margin: f64 =
            both.iter().filter_map(|it| it.interval()).map(|(low, high)| (high - low) / 2.0).sum();
        let [from, to] = both.map(|it| fine_percent(it.chance.probability()));
        let sentence = format!("The condition held {from} of the time, and now holds {to}");
        (both[1].chance.above(&both[0].chance).abs() > margin + SLACK)
            .then(|| joined(&[&sentence, at], ", where ") + ".")
    };
    if before == after {
        sentences.extend(izip!(&old.points, &new.points, &after).find_map(condition));
    }
    if let Some(weights) = old.weights.as_ref().zip(new.weights.as_ref()) {
        sentences.extend(weights_moved(weights.into(), &new.points[0]));
    }
    sentences
}

/// For each input, the step whose worth has changed most, if any has.
fn weights_moved(sides: [&Weights; 2], base: &Distribution) -> Vec<String> {
    // An input that a side doesn't list changes nothing there.
    let mut steps = BTreeMap::<_, BTreeMap<_, [(f64, f64); 2]>>::new();
    for (side, weights) in sides.iter().enumerate() {
        for input in &weights.inputs {
            let theirs = sides[1 - side].inputs.iter().find(|it| it.name == input.name);
            let is_shared = |step: &&Stride| {
                theirs.is_none_or(|it| it.steps.iter().any(|it| it.from == step.from))
            };
            for step in input.steps.iter().filter(is_shared) {
                steps.entry(&input.name).or_default().entry((&step.from, &step.to)).or_default()
                    [side] = (step.change, step.error);
            }
        }
    }
    let size = |[old, new]: &[(f64, f64); 2]| (new.0 - old.0).abs() - old.1 - new.1 - SLACK;
    let moved = steps.iter().filter_map(|(name, steps)| {
        let ((from, to), both) = steps.iter().max_by(|a, b| size(a.1).total_cmp(&size(b.1)))?;
        let [old, new] = both.map(|(change, _)| change_in(base, change));
        let sentence = format!(
            "A step in {name} from {from} to {to} was worth {old}, and is now worth {new}."
        );
        (size(both) > 0.0).then(|| (size(both), sentence))
    });
    moved.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, sentence)| sentence).collect()
}

/// Outcomes are matched by how they show, since an enum's values may have changed places.
fn moved(sides: [&Distribution; 2]) -> Vec<Moved> {
    let (mut all, mut places) = (Vec::<Moved>::new(), FxHashMap::default());
    for (side, Distribution { outcomes, refused, .. }) in sides.into_iter().enumerate() {
        let outcomes =
            outcomes.iter().map(|it| (Some(&it.value), it.value.to_string(), &it.chance));
        let refusals =
            refused.iter().map(|it| (None, format!("refused: {}", it.message), &it.chance));
        for (value, label, chance) in outcomes.chain(refusals) {
            let place = *places.entry((value.is_some(), label.clone())).or_insert(all.len());
            if place == all.len() {
                all.push(Moved { value: value.cloned(), label, ..Moved::default() });
            }
            all[place].chances[side] = chance.clone();
        }
    }
    let error = sides[0].error + sides[1].error;
    let exact = sides.iter().all(|side| side.method == Method::Exact);
    all.retain_mut(|moved| {
        moved.change = moved.chances[1].above(&moved.chances[0]);
        moved.change.abs() > if exact { 0.0 } else { error + SLACK }
    });
    all.sort_by(|a, b| (a.value.is_none(), &a.value).cmp(&(b.value.is_none(), &b.value)));
    all
}
