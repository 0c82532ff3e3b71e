//! What an action is waiting for, with what a player needs in order to answer.

use itertools::Itertools;
use serde::Serialize;

use super::Rules;
use crate::core::ir::{Value, spaced};
use crate::session::Step;
use crate::session::describe::capital;
use crate::session::game::{Asked, Reply, Waiting};
use crate::session::prose::or_none;

/// A die with more faces than this has no button for each.
const MOST_FACES: u64 = 20;
/// The most options that are listed.
const MOST_OPTIONS: usize = 1000;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Offer {
    label: String,
    reply: Reply,
    /// What the rules say of it.
    about: String,
    /// The sheet that it is, if it is one.
    sheet: Option<String>,
    /// Whether the rules' own strategy would take it.
    is_usual: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Prompted {
    question: String,
    chooser: Option<String>,
    is_die: bool,
    /// Whether an answer can be typed: a face, or the chooser's own words.
    is_open: bool,
    offers: Vec<Offer>,
    /// The explanation so far.
    steps: Vec<Step>,
}

impl Prompted {
    pub fn of(rules: &Rules, Waiting { asked, trace, session, dice }: &Waiting) -> Self {
        let (mut steps, mut offers) = (trace.clone(), Vec::new());
        if !dice.is_empty() {
            let (label, figure) = ("rolled".into(), dice.iter().take(MOST_OPTIONS).join(", "));
            steps.push(Step::Line { label, figure, remark: String::new() });
        }
        let offer = |label, reply| Offer {
            label,
            reply,
            about: String::new(),
            sheet: None,
            is_usual: false,
        };
        match asked {
            Asked::Die(die) => {
                let is_open = die.faces.len() > MOST_FACES;
                let listed = if is_open { 0 } else { die.faces.len() };
                let faces = (0..listed).map(|n| die.faces.get(n)).unique();
                offers.extend(faces.map(|face| offer(face.to_string(), Reply::Face(face))));
                let question = match &*die.name {
                    "" => format!("What does the {} show?", die.faces),
                    name => format!("{}: what does the {} show?", capital(name), die.faces),
                };
                Self { question, chooser: None, is_die: true, is_open, offers, steps }
            }
            Asked::Choice(choice) => {
                for (place, option) in choice.options.iter().enumerate() {
                    let mut offer = offer(or_none(option), Reply::Option(place));
                    offer.is_usual = choice.default == Some(place);
                    if let Value::Named(_, name) = option {
                        offer.sheet = session.sheet(name).map(|it| it.name().into());
                        let meaning = rules.meanings.get(&**name).filter(|_| offer.sheet.is_none());
                        offer.about = meaning.cloned().unwrap_or_default();
                    }
                    offers.extend((place < MOST_OPTIONS || offer.is_usual).then_some(offer));
                }
                let question = match &*choice.question {
                    "" => capital(&spaced(choice.name.rsplit('.').next().unwrap_or_default())),
                    question => question.into(),
                };
                let (chooser, is_open) = (choice.chooser.clone(), choice.is_open);
                Self { question, chooser, is_die: false, is_open, offers, steps }
            }
        }
    }
}
