//! Finding a seed whose play comes out a certain way.

use super::player::generators;
use crate::core::diagnostic::{Diagnostic, Kind};
use crate::core::dice::{Faces, Fault, Generator, Source};
use crate::core::ir::{UNMET, Value};
use crate::engine::machine::{Host, Job};

/// The work of one step of a play, in units of about a nanosecond.
const A_STEP: u64 = 15;
/// The stream of a seed that gives the seeds to try after it.
const SEEDS: u64 = 2;

/// No play came out as was wanted.
pub struct Missed {
    pub plays: u64,
    /// Whether any gave an answer.
    pub answered: bool,
    /// The first refusal that was not a `given`.
    pub refusal: Option<Diagnostic>,
}

/// Plays as a `Player` with the same seed would, and records nothing.
struct Rehearsal {
    dice: Generator,
    picks: Generator,
    steps: u64,
}

impl Source for Rehearsal {
    fn face(&mut self, faces: &Faces) -> Result<i64, Fault> {
        self.dice.face(faces)
    }
}

impl Host for Rehearsal {
    fn pick(&mut self, count: usize) -> usize {
        self.picks.pick(count)
    }

    fn spent(&mut self, steps: u64) {
        self.steps += steps;
    }
}

/// The first seed, of `seed` and those that it leads to, whose play gives a `wanted` value or meets
/// an error. The dice are fair, so it is a typical play of its kind.
pub fn find_seed(
    job: &Job,
    seed: u64,
    budget: u64,
    wanted: &dyn Fn(&Value) -> bool,
) -> Result<u64, Missed> {
    let (mut seeds, mut seed, mut work) = (Generator::new(seed, SEEDS), seed, 0);
    let mut missed = Missed { plays: 0, answered: false, refusal: None };
    while work < budget {
        let (dice, picks) = generators(seed);
        let mut host = Rehearsal { dice, picks, steps: 0 };
        match job.play(0, &mut host) {
            Ok(value) if !wanted(&value) => missed.answered = true,
            Err(stop) if stop.message == UNMET => {}
            Err(stop) if stop.kind == Kind::Refused => _ = missed.refusal.get_or_insert(stop),
            _ => return Ok(seed),
        }
        work += job.setting_up() + A_STEP * host.steps;
        (seed, missed.plays) = (seeds.word(), missed.plays + 1);
    }
    Err(missed)
}
