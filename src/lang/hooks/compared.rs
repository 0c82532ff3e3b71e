//! Rolls that a script only compares, as in `roll("d100") <= who.luck`.
//!
//! Once it is known what such a roll is compared with, any number on the same side of each of those
//! does as well. The tape gets one number for them all, so a hundred replays go on as two.

use std::sync::Arc;

use rhai::{ASTNode, Expr, Position, ScriptFuncDef, Stmt};
use rustc_hash::FxHashMap;

use super::tree::{variable, walk};
use crate::core::ir::Word;

/// What can be told from the script.
#[derive(Debug, Default)]
pub struct Compared {
    /// The comparisons of each such roll.
    rolls: FxHashMap<Position, Vec<Test>>,
}

#[derive(Debug, Clone, PartialEq)]
struct Test {
    at: Position,
    /// Which operand the roll is.
    side: usize,
    /// Whether it tells the other operand from the number below, and from the number above.
    tells: [bool; 2],
    /// The other operand, once that is known.
    other: Option<Word>,
}

/// A roll on the tape of one replay.
pub struct Rolled {
    place: usize,
    tests: Vec<Test>,
}

/// The comparison that the last node of a path is an operand of.
fn test_of(path: &[ASTNode]) -> Option<Test> {
    let [.., parent, ASTNode::Expr(own)] = path else { return None };
    let (ASTNode::Expr(Expr::FnCall(call, at)) | ASTNode::Stmt(Stmt::FnCall(call, at))) = parent
    else {
        return None;
    };
    let side = call.args.iter().position(|arg| std::ptr::eq(arg, *own))?;
    let tells = match (call.name.as_str(), side) {
        ("==" | "!=", _) => [true, true],
        ("<" | ">=", 0) | (">" | "<=", 1) => [true, false],
        ("<" | ">=" | ">" | "<=", _) => [false, true],
        _ => return None,
    };
    let other = call.args.get(1 - side)?;
    let other = if let Expr::IntegerConstant(number, _) = other { Some(*number) } else { None };
    Some(Test { at: *at, side, tells, other })
}

fn loops_around(path: &[ASTNode]) -> usize {
    let is_loop = |node: &&ASTNode| {
        matches!(node, ASTNode::Stmt(Stmt::While(..) | Stmt::Do(..) | Stmt::For(..)))
    };
    path.iter().filter(is_loop).count()
}

/// The comparisons of the variable that is declared `at` some place inside so many `loops`, unless
/// it has any other use, or one of them can be made twice with different numbers.
fn tests_of(function: &ScriptFuncDef, name: &str, at: Position, loops: usize) -> Option<Vec<Test>> {
    let mut uses = Vec::from_iter(function.params.iter().any(|it| it == name).then_some(None));
    walk(function, |path| match path.last() {
        Some(ASTNode::Expr(expr)) if variable(expr) == Some(name) => {
            uses.push(test_of(path).filter(|it| it.other.is_some() || loops_around(path) == loops));
        }
        Some(ASTNode::Stmt(Stmt::Var(parts, _, own))) if parts.0.name == name && *own != at => {
            uses.push(None)
        }
        Some(ASTNode::Stmt(Stmt::For(parts, _)))
            if parts.1.iter().chain([&parts.0]).any(|it| it.name == name) =>
        {
            uses.push(None);
        }
        _ => {}
    });
    uses.into_iter().collect()
}

impl Compared {
    /// No function may call itself, even through others.
    pub fn new(functions: &[Arc<ScriptFuncDef>]) -> Self {
        let mut rolls = FxHashMap::<Position, Vec<Test>>::default();
        for function in functions {
            walk(function, |path| {
                let [.., parent, ASTNode::Expr(Expr::FnCall(call, at))] = path else { return };
                let tests = match parent {
                    _ if call.name != "roll" || rolls.len() == super::MOST_REQUESTS => None,
                    ASTNode::Stmt(Stmt::Var(parts, _, own)) => {
                        tests_of(function, &parts.0.name, *own, loops_around(path))
                    }
                    _ => test_of(path).map(|test| vec![test]),
                };
                // Of two rolls that are compared with each other, one must stay as it is.
                let is_taken = |test: &Test| {
                    let all = rolls.values().chain(&tests).flatten();
                    all.into_iter().any(|other| other.at == test.at && other.side != test.side)
                };
                let tests = tests.clone().filter(|tests| !tests.iter().any(is_taken));
                rolls.extend(tests.map(|tests| (*at, tests)));
            });
        }
        Compared { rolls }
    }

    /// The roll that is made `at` a place in the script and has this `place` on the tape.
    pub fn rolled(&self, at: Position, place: usize) -> Option<Rolled> {
        self.rolls.get(&at).map(|tests| Rolled { place, tests: tests.clone() })
    }
}

/// Notes a comparison of two numbers, which is of the latest roll that it can be of.
pub fn note(rolls: &mut [Rolled], at: Position, operands: [Word; 2]) {
    let Some(rolled) = rolls.iter_mut().rfind(|it| it.tests.iter().any(|test| test.at == at))
    else {
        return;
    };
    let tests = rolled.tests.iter_mut().filter(|test| test.at == at);
    tests.for_each(|test| test.other = Some(operands[1 - test.side]));
}

impl Rolled {
    pub fn is_settled(&self) -> bool {
        self.tests.iter().all(|test| test.other.is_some())
    }
}

/// Changes each roll whose comparisons are all known to the number that stands for it.
pub fn settle(rolls: &[Rolled], tape: &mut [Word]) {
    for Rolled { place, tests } in rolls.iter().filter(|it| it.is_settled()) {
        // Where each stretch of numbers starts, but for the lowest.
        let starts = tests.iter().flat_map(|test| {
            let start = |step| test.other.filter(|_| test.tells[step])?.checked_add(step as Word);
            [0, 1].map(start).into_iter().flatten()
        });
        let own = starts.clone().filter(|&start| start <= tape[*place]).max();
        tape[*place] = own.or_else(|| starts.min().map(|start| start - 1)).unwrap_or(0);
    }
}
