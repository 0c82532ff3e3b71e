//! The names that nearly every pass uses.

pub use std::sync::Arc;

pub use itertools::Itertools;
pub use rustc_hash::{FxHashMap, FxHashSet};

pub use super::purity::Acts;
pub use super::report::{Report, listed, too_many, twice};
pub use super::scope::*;
pub use super::types::{fits, is_vague, item_hint, join, list_of, optional};
pub use super::value::*;
pub use crate::core::diagnostic::{Diagnostic, Kind, Span};
pub use crate::core::ir::{
    Arg, Arith, Block, Bounds, Build, EMPTY, Function, FunctionId, Kinds, MovingBounds, NONE, Op,
    Program, Reg, Role, Step, Type, Word, content, key, spaced,
};
pub use crate::lang::syntax::ast::{self, Expr, ExprKind, Name};
