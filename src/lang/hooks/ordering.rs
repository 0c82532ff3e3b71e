//! Whether a hook could tell which of two sheets comes first.

use std::sync::Arc;

use rhai::{ASTNode, Expr, ScriptFuncDef, Stmt};

use super::tree::{chain, variable, walk};
use super::{Boundary, Service};
use crate::core::ir::Type;

/// The hook's own function is the first.
pub fn orders_sheets(functions: &[Arc<ScriptFuncDef>], boundary: &Boundary) -> bool {
    let given = Vec::from_iter(boundary.parameters.iter().filter(|(_, ty)| ty.has_sheets()));
    boundary.offers.iter().any(|offer| offer.gives.has_sheets())
        || given.iter().any(|(_, ty)| !matches!(ty, Type::Sheet(_)))
        || given.len() > 1 && keeps_sheets(functions, boundary)
}

/// Whether it does anything with a sheet that it is given, but use its fields or hand it to the engine.
fn keeps_sheets(
    functions: &[Arc<ScriptFuncDef>],
    Boundary { parameters, offers, .. }: &Boundary,
) -> bool {
    let function = &functions[0];
    let is_sheet = |name: &str| {
        function.params.iter().zip(parameters).any(|(own, (_, ty))| own == name && ty.has_sheets())
    };
    let hands_over = |name: &str| {
        matches!(name, "==" | "!=" | "has_trait" | "note" | "choose")
            || offers
                .iter()
                .any(|it| matches!(&it.service, Service::Call(rule, _) if **rule == *name))
    };
    let mut keeps = false;
    walk(function, |path| {
        let [.., parent, ASTNode::Expr(own)] = path else { return };
        let is_shown = matches!(path, [.., ASTNode::Expr(Expr::InterpolatedString(..)), _, _, _]);
        keeps |= variable(own).is_some_and(is_sheet)
            && match parent {
                ASTNode::Stmt(Stmt::Expr(_)) => !is_shown,
                ASTNode::Expr(whole @ Expr::Dot(..)) => {
                    !matches!(chain(whole)[1], Expr::Property(..))
                }
                ASTNode::Expr(Expr::FnCall(call, _)) | ASTNode::Stmt(Stmt::FnCall(call, _)) => {
                    !hands_over(&call.name) || functions.iter().any(|it| it.name == call.name)
                }
                _ => true,
            };
    });
    keeps
}
