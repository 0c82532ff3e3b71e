//! The order in which to draw dice and merge states.
//!
//! A plan turns one set of weighted states into another, stage by stage. A stage joins each row
//! with the outcomes of one *factor*, runs some gates, keeps only the values that are still
//! needed, and merges the rows that are then equal. A factor is a roll, or a *region*: a plan of
//! its own whose outcomes are cached by the few values that it reads.

mod ahead;
mod lower;
mod order;
mod rungs;
mod schedule;

use std::sync::Arc;

pub use ahead::Ahead;

use crate::core::diagnostic::Span;
use crate::core::ir::Word;
use crate::engine::circuit::{Chance, Code, Gate, Net, OpenChoice, Operand, Rank};

/// Stages, with a stage before and after each loop.
#[derive(Debug)]
pub struct Plan(pub Vec<Step>);

#[derive(Debug)]
pub enum Step {
    Stage(Stage),
    Loop(Loop),
}

#[derive(Debug)]
pub struct Stage {
    pub factor: Option<Factor>,
    /// Its inputs are the states' columns and then the factor's. Its results are the next stage's.
    pub code: Code,
    /// Whether two rows can come out equal.
    pub merges: bool,
    /// For clearing what a row no longer needs, with its number among the plan's stages that can.
    pub ahead: Option<(usize, Ahead)>,
}

#[derive(Debug)]
pub struct Factor {
    pub kind: FactorKind,
    /// What it reads from a row.
    pub keys: Vec<Operand>,
    /// How many values an outcome has.
    pub width: usize,
    /// Which of the engine's caches holds its outcomes.
    pub cache: usize,
}

#[derive(Debug)]
pub enum FactorKind {
    Chance {
        chance: Chance,
        idle: Word,
    },
    /// Its outcomes are the options, the default first, each with a weight of one.
    Choice(Arc<OpenChoice>),
    Region(Plan),
    Rank(Rank<Plan>),
}

/// Runs the body on each row for as long as its first column is true.
#[derive(Debug)]
pub struct Loop {
    pub body: Plan,
    pub counted: bool,
    /// The column, if any, that is only added to and then becomes the answer.
    pub counter: Option<usize>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct Planning {
    /// Whether effects keep the order that they have in the rules.
    pub in_order: bool,
    /// Whether the net's refusals were put off, and so must wait for every other gate.
    pub deferred: bool,
    /// The gates that stay outside all regions.
    pub exposed: fn(&Gate) -> bool,
}

impl Plan {
    /// A plan from the net's inputs to its results, and whether its refusals keep their order.
    pub fn new(net: &Net, planning: Planning) -> (Plan, bool) {
        let mut lowering = lower::Lowering::new(planning);
        (lowering.net(net), lowering.ordered)
    }
}

impl Factor {
    /// The one stage of a region that has no other.
    pub fn only_stage(&self) -> Option<&Stage> {
        let FactorKind::Region(Plan(steps)) = &self.kind else { return None };
        if let [Step::Stage(stage)] = steps.as_slice() { Some(stage) } else { None }
    }
}
