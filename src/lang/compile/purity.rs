//! What functions do besides giving a value, and where that is banned.

use crate::core::diagnostic::{Diagnostic, Span};
use crate::core::ir::{Function, FunctionId, Program, Step, walk};

/// A set of the things that a default, a guard or a derived value may not do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Acts(u8);

impl Acts {
    pub const ROLL: Acts = Acts(1);
    pub const CHOOSE: Acts = Acts(2);
    pub const WRITE: Acts = Acts(4);
    pub const ROLL_OR_CHOOSE: Acts = Acts(3);
    pub const ALL: Acts = Acts(7);

    pub fn rolls(self) -> bool {
        self.0 & Self::ROLL.0 != 0
    }

    /// Whether it neither rolls, chooses nor writes.
    pub fn is_pure(self) -> bool {
        self.0 == 0
    }
}

/// A ban on some acts, and what it is on: "A guard".
#[derive(Debug, Clone, Copy)]
pub struct Ban {
    pub acts: Acts,
    pub on: &'static str,
}

impl Ban {
    pub fn forbids(self, acts: Acts) -> bool {
        self.acts.0 & acts.0 != 0
    }

    /// The error, if any, for doing `acts` at `span`, perhaps by calling a rule.
    pub fn broken_by(self, acts: Acts, span: Span, callee: Option<&str>) -> Option<Diagnostic> {
        let (act, does) = match (self.acts.0 & acts.0).trailing_zeros() {
            0 => ("roll dice or draw", "rolls or draws"),
            1 => ("make a choice", "makes a choice"),
            2 => ("change anything", "changes a sheet, a deck or a clock"),
            _ => return None,
        };
        let remark = match callee {
            Some(name) => format!("`{name}`, or something that it sets off, {does}"),
            None => format!("this {does}"),
        };
        let help = match self.acts {
            Acts::ALL if matches!(self.on, "`say`" | "`note`") => {
                "these words only explain: do this in a `let` on the line before, and show its name"
            }
            Acts::ALL => {
                "it may be worked out any number of times: do this in a rule, and keep the result"
            }
            _ => "it also runs when a sheet is loaded: react to an event instead",
        };
        Some(problem!("{} can't {act}", self.on).at(span, remark).help(help))
    }
}

/// A call under a ban, to be judged once every function is known.
#[derive(Debug)]
pub struct BannedCall {
    pub ban: Ban,
    pub function: FunctionId,
    pub span: Span,
}

impl BannedCall {
    pub fn judge(&self, acts: &[Acts], program: &Program) -> Option<Diagnostic> {
        let index = self.function.0 as usize;
        let name = &program.functions[index].name;
        self.ban.broken_by(acts[index], self.span, Some(name))
    }
}

/// What a function's own instructions may do.
pub fn own_acts(function: &Function) -> Acts {
    let mut acts = Acts::default();
    walk(&function.body, &mut |step| match step {
        Step::Roll { .. } | Step::Deal { .. } | Step::Pick { .. } => acts.0 |= Acts::ROLL.0,
        Step::Choose { .. } => acts.0 |= Acts::CHOOSE.0,
        Step::Store { .. } => acts.0 |= Acts::WRITE.0,
        _ => {}
    });
    acts
}

/// What each function may do, itself or through those that it calls.
pub fn acts(functions: &[Function]) -> Vec<Acts> {
    let mut acts = vec![Acts::default(); functions.len()];
    let mut callers = vec![Vec::new(); functions.len()];
    for (index, function) in functions.iter().enumerate() {
        acts[index] = own_acts(function);
        walk(&function.body, &mut |step| {
            if let Step::Call { function, .. } = step {
                callers[function.0 as usize].push(index);
            }
        });
    }
    let mut changed: Vec<usize> = (0..functions.len()).collect();
    while let Some(callee) = changed.pop() {
        for &caller in &callers[callee] {
            if acts[callee].0 & !acts[caller].0 != 0 {
                acts[caller].0 |= acts[callee].0;
                changed.push(caller);
            }
        }
    }
    acts
}
