//! Compares two sides roll by roll.
//!
//! Every way that the dice can fall is played under the old rules, and then again under the new.
//! The sides roll the same dice if they ask for the same kind of die at each turn. One may go on
//! for longer in some rolls, as when a miss that has become a hit now rolls for damage.

use std::collections::BTreeMap;

use super::subject::Subject;
use super::{Chance, Question, Session, Total};
use crate::core::diagnostic::Kind;
use crate::core::dice::{Faces, Fault, Source};
use crate::engine::machine::{Host, Job};
use crate::engine::play::{Play, Player, Step, Tape};

/// A roll is not followed once it is rarer than one in this many, as explosions come to be.
const MAX_ROLLS: u64 = 2_000_000;
/// If more of the chance than this goes unfollowed, rolls are not compared.
const MOST_UNRESOLVED: f64 = 0.001;
/// What a play is charged before its first step.
const SETTING_UP: u64 = 20;

/// What becomes of single rolls.
#[derive(Debug, Clone)]
pub enum Rolls {
    /// Every roll, or nearly, was played on both sides.
    Compared {
        /// The chance of a roll whose outcome changes.
        share: Chance,
        /// The chance of the rolls that were too rare to follow.
        unresolved: f64,
        /// One of the commonest kind of change, if there is any change.
        example: Option<Example>,
    },
    /// The two sides don't roll the same dice.
    OtherDice,
    /// There are too many to go through.
    TooMany,
}

#[derive(Debug, Clone)]
pub struct Example {
    pub dice: Vec<i64>,
    /// The dice in the rules' own words, if they have any: "high 5, low 8".
    pub words: String,
    /// What they gave, and what they give now.
    pub outcomes: [String; 2],
}

#[derive(Default)]
struct Replay {
    tape: Tape,
    /// The die of each answer on the tape, or none for a pick, with how many ways it can fall.
    asked: Vec<(Option<Faces>, u64)>,
    /// The ways that they can fall together.
    ways: u64,
    read: usize,
    /// Whether this roll has become too rare to follow.
    cut_off: bool,
    dice: Vec<i64>,
    /// The steps that are left.
    budget: u64,
    /// Why the comparison can't go on.
    verdict: Option<Rolls>,
}

impl Replay {
    fn answer(&mut self, faces: Option<&Faces>, size: u64) -> u64 {
        let fresh = self.read == self.asked.len();
        self.cut_off |= fresh && self.ways.saturating_mul(size) > MAX_ROLLS;
        if self.cut_off {
            return 0;
        } else if fresh {
            self.asked.push((faces.cloned(), size));
            self.ways *= size;
        }
        let (asked, asked_size) = &self.asked[self.read];
        if (asked.as_ref(), *asked_size) != (faces, size) {
            self.verdict.get_or_insert(Rolls::OtherDice);
        }
        self.read += 1;
        let digit = self.tape.digit(size);
        self.dice.extend(faces.filter(|_| fresh).map(|faces| faces.get(digit)));
        digit
    }

    fn has_stopped(&self) -> bool {
        self.cut_off || self.verdict.is_some()
    }

    /// How one side ends on this tape, and how many answers it takes.
    fn play(&mut self, job: &Job<'_>, point: usize) -> (String, usize) {
        self.tape.rewind();
        self.read = 0;
        let outcome = match job.play(point, self) {
            Ok(value) => value.to_string(),
            Err(why) if why.kind == Kind::Refused => "refused".to_owned(),
            Err(_) => "an error".to_owned(),
        };
        (outcome, self.read)
    }
}

impl Source for Replay {
    fn face(&mut self, faces: &Faces) -> Result<i64, Fault> {
        let digit = self.answer(Some(faces), faces.len());
        if self.has_stopped() { Err(Fault::new(Kind::Limit, "")) } else { Ok(faces.get(digit)) }
    }
}

impl Host for Replay {
    fn pick(&mut self, count: usize) -> usize {
        self.answer(None, count as u64) as usize
    }

    fn steps_allowed(&self) -> u64 {
        if self.has_stopped() { 0 } else { self.budget }
    }

    fn spent(&mut self, steps: u64) {
        self.budget = self.budget.saturating_sub(steps + SETTING_UP);
        if self.budget == 0 {
            self.verdict.get_or_insert(Rolls::TooMany);
        }
    }
}

/// Compares the rolls of `question` at one point of each side's sweep, within `budget` steps.
/// Gives nothing if no dice are rolled, or if it is more than the odds of one value.
pub fn compare(
    sides: [&Session; 2],
    question: &Question,
    points: [usize; 2],
    budget: u64,
) -> Option<Rolls> {
    let [old, new] = sides.map(|side| side.with(&question.setup).ok()?.prepare(question).ok());
    let both = [old?, new?];
    // A roll must have just one outcome, and count for as much as it is likely.
    let is_plain = |subjects: &[Subject]| matches!(subjects, [only] if only.depth() == 0 && only.function.conditions().is_empty());
    if !both.iter().all(|side| is_plain(&side.subjects))
        || question.search.is_some()
        || question.weigh.is_some()
    {
        return None;
    }
    let jobs = [0, 1].map(|side| {
        both[side].points.job(sides[side].ruleset().program(), &both[side].subjects[0].function)
    });

    let mut replay = Replay { budget, ..Replay::default() };
    // How many changed rolls there are of each rarity; and for each change, its chance and a roll.
    let mut changed = BTreeMap::<u64, u64>::new();
    let mut kinds = BTreeMap::<[String; 2], (f64, Vec<i64>, bool)>::new();
    let (mut ever_alike, mut unresolved) = (false, 0.0);
    loop {
        (replay.asked, replay.dice, replay.ways, replay.cut_off) =
            (Vec::new(), Vec::new(), 1, false);
        let [(before, old_dice), (after, new_dice)] =
            [0, 1].map(|side| replay.play(&jobs[side], points[side]));
        if replay.verdict.is_some() || (replay.asked.is_empty() && !replay.cut_off) {
            return replay.verdict;
        }
        ever_alike |= old_dice == new_dice && !replay.cut_off;
        if replay.cut_off {
            unresolved += 1.0 / replay.ways as f64;
            if unresolved > MOST_UNRESOLVED {
                return Some(Rolls::TooMany);
            }
        } else if before != after {
            *changed.entry(replay.ways).or_default() += 1;
            let picked = replay.dice.len() < replay.asked.len();
            kinds.entry([before, after]).or_insert_with(|| (0.0, replay.dice.clone(), picked)).0 +=
                1.0 / replay.ways as f64;
        }
        if !replay.tape.advance() {
            break;
        }
    }
    if !ever_alike {
        return Some(Rolls::OtherDice);
    }
    let shares: Vec<_> = changed
        .into_iter()
        .map(|(ways, count)| Chance::exact(count.into(), Total::new(ways.into())))
        .collect();
    let commonest = kinds.into_iter().rev().max_by(|(_, a), (_, b)| a.0.total_cmp(&b.0));
    let example = commonest.map(|(outcomes, (_, dice, picked))| {
        let mut player = Player::new(Play::with_dice(dice.clone()));
        // Whatever the play gives, its explanation is there to be searched.
        let _ = jobs[0].play(points[0], &mut player);
        let faces: Vec<_> = dice.iter().map(i64::to_string).collect();
        let mut words = own_words(&player.trace(), &faces).unwrap_or_else(|| match &*faces {
            [] => "a draw".to_owned(),
            _ => format!("a roll of {}", faces.join(", ")),
        });
        if picked && !faces.is_empty() {
            words += ", with certain draws,";
        }
        Example { dice, words, outcomes }
    });
    Some(Rolls::Compared { share: shares.iter().sum(), unresolved, example })
}

/// The remark of an explanation that gives each of these faces a name, and says no more.
fn own_words(trace: &[Step], faces: &[String]) -> Option<String> {
    trace.iter().find_map(|step| match step {
        Step::Heading { steps, .. } => own_words(steps, faces),
        Step::Line { remark, .. } => {
            let named = remark.split(", ").map(|part| part.rsplit_once(' ').map(|(_, face)| face));
            named.eq(faces.iter().map(|face| Some(&**face))).then(|| remark.clone())
        }
    })
}
