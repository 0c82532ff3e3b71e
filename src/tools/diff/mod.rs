//! What an edit did to a game: what changed in the rules, and what that does to the odds.
//!
//! `changes` pairs up the outlines of two rulesets. Each of the `questions` is then asked of both
//! sides: `shifts` compares the answers point by point, and [`Rolls`] roll by roll.

mod changes;
mod data;
mod questions;
mod shifts;
mod words;

use rayon::prelude::*;

pub use crate::session::rolls::Rolls;
pub use changes::Change;
pub use questions::Asked;
pub use shifts::{Moved, Shift};
pub use words::Words;

use crate::core::ir::Value;
use crate::session::describe::outline;
use crate::session::{Answer, Error, Question, Session, rolls};
use crate::tools::testing::on_every_core;

/// The steps that listing rolls may take, over all the questions of one diff.
const ROLLS_BUDGET: u64 = 20_000_000;

/// One of the two things that are compared.
#[derive(Debug, Clone)]
pub struct Side {
    /// What to call it.
    pub label: String,
    pub session: Session,
}

#[derive(Debug, Clone)]
pub struct Diff {
    /// The labels of the old side and the new.
    pub labels: [String; 2],
    /// What changed in the rules.
    pub changes: Vec<Change>,
    /// What became of each measure of each question, the largest shift first.
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub question: Question,
    /// The title of the snapshot that asks it, if one does.
    pub snapshot: Option<String>,
    pub effect: Effect,
}

/// How the two sides' answers to a question compare. Each pair is the old and then the new.
#[derive(Debug, Clone)]
pub enum Effect {
    Odds {
        answers: Box<[Answer; 2]>,
        /// The points at which they differ, the largest shift first.
        shifts: Vec<Shift>,
        /// What becomes of single rolls where it matters most, if that was looked into.
        rolls: Option<Rolls>,
    },
    /// A scripted play.
    Play { values: [Value; 2], same_explanation: bool },
    /// It can't be asked of one side, or of either.
    Failed([Option<Error>; 2]),
}

impl Finding {
    /// Its query, or which measure of the question's it is about.
    pub fn title(&self) -> String {
        let Effect::Odds { answers, .. } = &self.effect else { return self.question.title() };
        let query = answers[1].query.clone().unwrap_or_else(|| self.question.title());
        answers[1].name.as_ref().map_or(query.clone(), |name| format!("{name}, of {query}"))
    }

    /// Whether the two sides differ over it.
    pub fn has_changed(&self) -> bool {
        match &self.effect {
            Effect::Odds { answers, shifts, rolls } => {
                !shifts.is_empty()
                    || !shifts::other_changes(answers).is_empty()
                    || matches!(rolls, Some(Rolls::Compared { example: Some(_), .. }))
            }
            Effect::Play { values: [old, new], same_explanation } => {
                !same_explanation || old.to_string() != new.to_string()
            }
            Effect::Failed(_) => true,
        }
    }

    /// How much chance moves at the point where most does.
    fn size(&self) -> f64 {
        match &self.effect {
            Effect::Odds { shifts, .. } => shifts.first().map_or(0.0, |shift| shift.size),
            _ => 0.0,
        }
    }
}

impl Diff {
    /// Compares the rules of two sides, and their answers to `questions`. A question that is not
    /// from a snapshot must be one that both can answer.
    pub fn of(sides: &[Side; 2], questions: Vec<Asked>) -> Result<Self, Error> {
        on_every_core(|| Self::compare(sides, questions))
    }

    fn compare(sides: &[Side; 2], questions: Vec<Asked>) -> Result<Self, Error> {
        let changes =
            changes::between(outline::of(&sides[0].session), outline::of(&sides[1].session));
        let findings = |asked: Asked| {
            let effects = asked.ask(sides).unwrap_or_else(|errors| vec![Effect::Failed(errors)]);
            let Asked { question, snapshot, .. } = asked;
            let finding = |effect| match effect {
                Effect::Failed([Some(error), _]) if snapshot.is_none() => {
                    Err(error.under(&sides[0].label))
                }
                Effect::Failed([_, Some(error)]) if snapshot.is_none() => {
                    Err(error.under(&sides[1].label))
                }
                effect => {
                    Ok(Finding { question: question.clone(), snapshot: snapshot.clone(), effect })
                }
            };
            Vec::from_iter(effects.into_iter().map(finding))
        };
        let mut findings =
            questions.into_par_iter().flat_map_iter(findings).collect::<Result<Vec<_>, _>>()?;
        findings.sort_by(|a, b| b.size().total_cmp(&a.size()));

        // Single rolls are played by the default strategies, and so say nothing of best play.
        let is_listed = |it: &Finding| {
            (it.size() > 0.0 || it.snapshot.is_none()) && it.question.method.best.is_none()
        };
        let listed: Vec<_> = findings.iter_mut().filter(|finding| is_listed(finding)).collect();
        let budget = ROLLS_BUDGET / listed.len().max(1) as u64;
        listed.into_par_iter().for_each(|Finding { question, effect, .. }| {
            if let Effect::Odds { answers, shifts, rolls } = effect {
                let only = (answers[0].points.len() == 1).then_some([0, 0]);
                let points = shifts.first().map(|shift| shift.points).or(only);
                let sessions = sides.each_ref().map(|side| &side.session);
                *rolls = points.and_then(|at| rolls::compare(sessions, question, at, budget));
            }
        });
        Ok(Self { labels: sides.each_ref().map(|side| side.label.clone()), changes, findings })
    }
}
