//! Starting a replay part of the way through a hook.
//!
//! A hook's function is cut into *passages*, before each outermost statement that may roll. Between two
//! passages, the variables that are still needed say all that the tape did. So a *checkpoint* of those
//! takes the tape's place, and replays that differ only in how they got there go on as one.

use rhai::{ASTNode, Dynamic, Expr, Position, Scope, ScriptFuncDef, Stmt, StmtBlock};
use rustc_hash::FxHashSet;

use super::convert::{Sheet, Values};
use super::tree::{statements, variable, walk_statement};
use crate::core::ir::{Kinds, Type, Word};

#[derive(Debug)]
pub struct Passage {
    pub code: Expr,
    /// The variables that it or a later one names.
    needed: FxHashSet<String>,
}

fn may_roll(statement: &Stmt, is_built_in: fn(&str) -> bool) -> bool {
    let mut rolls = false;
    walk_statement(statement, &mut |path| {
        if let Some(
            ASTNode::Expr(Expr::FnCall(call, _) | Expr::MethodCall(call, _))
            | ASTNode::Stmt(Stmt::FnCall(call, _)),
        ) = path.last()
        {
            let is_own = rhai::is_valid_identifier(&call.name) && !is_built_in(&call.name);
            rolls |= is_own || matches!(&*call.name, "roll" | "pool" | "pick");
        }
    });
    rolls
}

pub fn passages(function: &ScriptFuncDef, is_built_in: fn(&str) -> bool) -> Vec<Passage> {
    let mut needed = FxHashSet::default();
    let passage = |statements: &[Stmt]| {
        for statement in statements {
            walk_statement(statement, &mut |path| {
                if let Some(ASTNode::Expr(expr)) = path.last() {
                    needed.extend(variable(expr).map(str::to_owned));
                }
            });
        }
        let block = StmtBlock::new(statements.iter().cloned(), Position::NONE, Position::NONE);
        Passage { code: Expr::Stmt(block.into()), needed: needed.clone() }
    };
    let cut = statements(function).chunk_by(|_, next| !may_roll(next, is_built_in));
    let mut passages = Vec::from_iter(cut.rev().map(passage));
    passages.reverse();
    passages
}

/// A value is kept as a pack that starts with one of these. Text from the rules has a greater number,
/// which stands for its type.
const NOTHING: Word = 0;
const NUMBER: Word = 1;
const TRUTH: Word = 2;
const LIST: Word = 3;
const RECORD: Word = 4;
const SHEET: Word = 5;
const TEXT: Word = 6;

impl Values {
    /// The variables as a passage needs them, unless one holds a letter or a range.
    pub fn save(&mut self, scope: &Scope, passage: &Passage) -> Option<Word> {
        let mut words = Vec::new();
        for (name, is_constant, value) in scope.iter_raw() {
            let value = if passage.needed.contains(name) { value } else { &Dynamic::UNIT };
            words.extend([self.heap.intern(name), is_constant.into(), self.saved(value)?]);
        }
        Some(self.heap.pack(&words))
    }

    pub fn restore(&mut self, variables: Word) -> Scope<'static> {
        let mut scope = Scope::new();
        for variable in self.heap.items(variables).to_vec().chunks_exact(3) {
            let (value, name) = (self.restored(variable[2]), self.heap.text(variable[0]));
            match variable[1] {
                0 => scope.push_dynamic(name, value),
                _ => scope.push_constant_dynamic(name, value),
            };
        }
        scope
    }

    fn text_types(&self) -> impl Iterator<Item = &Type> {
        [&Type::Text, &Type::Name, &Type::Dice].into_iter().chain(&*self.types)
    }

    fn saved(&mut self, value: &Dynamic) -> Option<Word> {
        let mut words = Vec::new();
        if let Ok(number) = value.as_int() {
            words.extend([NUMBER, number]);
        } else if let Ok(truth) = value.as_bool() {
            words.extend([TRUTH, truth.into()]);
        } else if let Ok(list) = value.as_array_ref() {
            words.push(LIST);
            list.iter().try_for_each(|item| self.saved(item).map(|item| words.push(item)))?;
        } else if let Ok(record) = value.as_map_ref() {
            words.push(RECORD);
            for (name, field) in record.iter() {
                words.extend([self.heap.intern(name), self.saved(field)?]);
            }
        } else if let Ok(text) = value.as_immutable_string_ref() {
            let ty = self.origin(value).map(|own| self.text_types().position(|ty| ty == own));
            let number = ty.map_or(Some(0), |place| Some(1 + place? as Word))?;
            words.extend([TEXT + number, self.heap.intern(&text)]);
        } else if let Some(sheet) = value.read_lock::<Sheet>() {
            words.extend([SHEET, sheet.word, sheet.kinds as Word]);
            words.extend(sheet.parameter.map(|parameter| parameter as Word));
        } else {
            words.push(value.is_unit().then_some(NOTHING)?);
        }
        Some(self.heap.pack(&words))
    }

    fn restored(&mut self, saved: Word) -> Dynamic {
        match self.heap.items(saved).to_vec()[..] {
            [NUMBER, number] => number.into(),
            [TRUTH, truth] => (truth != 0).into(),
            [LIST, ref items @ ..] => items.iter().map(|&item| self.restored(item)).collect(),
            [RECORD, ref fields @ ..] => {
                let field =
                    |pair: &[Word]| (self.heap.text(pair[0]).into(), self.restored(pair[1]));
                Dynamic::from_map(fields.chunks_exact(2).map(field).collect())
            }
            [SHEET, word, kinds, ref parameter @ ..] => {
                let parameter = parameter.first().map(|&parameter| parameter as usize);
                Dynamic::from(Sheet { word, kinds: kinds as Kinds, parameter })
            }
            [TEXT, text] => self.heap.text(text).into(),
            [number, text] if number > TEXT => {
                let ty = self.text_types().nth((number - TEXT - 1) as usize).cloned();
                self.text_of(self.heap.text(text).into(), ty.unwrap_or(Type::Text))
            }
            _ => Dynamic::UNIT,
        }
    }
}
