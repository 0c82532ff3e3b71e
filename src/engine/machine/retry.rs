//! Tracing hopefully at first, and again with more care if that turns out to matter.

use super::Pools;
use crate::core::diagnostic::Kind;
use crate::core::ir::Word;
use crate::engine::circuit::Interrupt;

/// What a trace takes for granted. When that turns out false, the run says so.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Care {
    /// Nothing overflows or fails, and there is at most one reason for refusing.
    Hopeful,
    /// Nothing overflows or fails, even when the rules carry on after a refusal.
    Deferring,
    /// Nothing: each overflow is checked on its own path, and effects must keep their order.
    Full,
}

/// What a trace keeps, besides the refusals and the loops that may never end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Answer,
    /// Whatever may be an error, and no answer.
    Checks,
    /// The answer and the coverage points.
    Coverage,
}

/// How to run the rules with the dice unknown.
#[derive(Debug, Clone, Copy)]
pub struct Tracing {
    pub care: Care,
    pub pools: Pools,
    /// How many times over to follow a reaction that may set itself off. Any deeper is an error.
    /// It also sets how many copies to follow, where nothing bounds their number.
    pub reaction_depth: u32,
    /// The sheet whose choices are left open.
    pub chooser: Option<Word>,
    pub keep: Keep,
}

impl Tracing {
    /// The first attempt, or with `careful` the last.
    pub fn new(careful: bool) -> Self {
        let care = if careful { Care::Full } else { Care::Hopeful };
        Tracing { care, pools: Pools::Apart, reaction_depth: 2, chooser: None, keep: Keep::Answer }
    }

    /// Whether effects needn't keep the order that they have in the rules.
    pub fn is_free_to_reorder(&self) -> bool {
        self.care != Care::Full && self.chooser.is_none() && self.keep != Keep::Coverage
    }

    /// The next way to try, after a run that was interrupted for a reason that may not be real.
    pub fn after(self, interrupt: &Interrupt) -> Option<Self> {
        let care = match (interrupt, self.care) {
            (Interrupt::TooDeep, _) => {
                return Some(Tracing { reaction_depth: 2 * self.reaction_depth, ..self });
            }
            (_, Care::Full) => return None,
            (Interrupt::Unordered, Care::Hopeful) => Care::Deferring,
            (Interrupt::Overflow, _) | (_, Care::Deferring) => Care::Full,
            (Interrupt::Error(error), _) if error.kind != Kind::Limit => Care::Full,
            _ => return None,
        };
        Some(Tracing { care, ..self })
    }
}
