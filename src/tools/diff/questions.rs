//! The questions that both sides are asked.

use rustc_hash::FxHashSet;

use super::{Effect, Side, shifts};
use crate::session::written::{Line, Script};
use crate::session::{Answer, Control, Error, Files, Question, Ruleset, Session};

/// A question, and where it comes from.
#[derive(Debug, Clone, Default)]
pub struct Asked {
    pub question: Question,
    /// The title of the snapshot that asks it, if one does.
    pub snapshot: Option<String>,
    /// How it is played, if it is one roll.
    roll: Option<Script>,
}

impl From<Question> for Asked {
    fn from(question: Question) -> Self {
        Self { question, ..Self::default() }
    }
}

impl Asked {
    /// Every line of the snapshots that these rulesets themselves declare, each line once.
    /// Each ruleset comes with the files that it was read from.
    pub fn of_snapshots(rulesets: [(&Ruleset, &dyn Files); 2]) -> Result<Vec<Self>, Error> {
        let (mut all, mut seen) = (Vec::new(), FxHashSet::default());
        for (ruleset, files) in rulesets {
            for (snapshot, _) in ruleset.snapshots().filter(|(_, inherited)| !inherited) {
                for line in snapshot.lines(files) {
                    let Line { question, roll, meaning, .. } = line?;
                    if seen.insert((snapshot.title, meaning)) {
                        all.push(Self { question, snapshot: Some(snapshot.title.into()), roll });
                    }
                }
            }
        }
        Ok(all)
    }

    /// What becomes of each measure, or why a side can't answer.
    pub(super) fn ask(&self, sides: &[Side; 2]) -> Result<Vec<Effect>, [Option<Error>; 2]> {
        if let Some(script) = &self.roll {
            let [old, new] = of_both(sides, |session| script.roll(session, &self.question))?;
            let same_explanation = old.trace == new.trace;
            return Ok(vec![Effect::Play { values: [old.value, new.value], same_explanation }]);
        }
        let odds = |answers: [Answer; 2]| Effect::Odds {
            shifts: shifts::between(&answers),
            answers: answers.into(),
            rolls: None,
        };
        let [old, new] = of_both(sides, |it| it.ask(&self.question, &Control::default()))?;
        Ok(old.into_iter().zip(new).map(|both| odds(both.into())).collect())
    }
}

fn of_both<T>(
    sides: &[Side; 2],
    ask: impl Fn(&Session) -> Result<T, Error>,
) -> Result<[T; 2], [Option<Error>; 2]> {
    match sides.each_ref().map(|side| ask(&side.session)) {
        [Ok(old), Ok(new)] => Ok([old, new]),
        answers => Err(answers.map(Result::err)),
    }
}
