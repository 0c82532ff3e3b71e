//! Going through rhai's syntax tree.

use rhai::{ASTFlags, ASTNode, Expr, ScriptFuncDef, ScriptFuncPayload, Stmt};

pub fn statements(function: &ScriptFuncDef) -> &[Stmt] {
    let ScriptFuncPayload::Statements(body) = &function.body;
    body.statements()
}

/// Visits each statement and expression of a function, before its parts. `visit` is given the way
/// down to it.
pub fn walk(function: &ScriptFuncDef, mut visit: impl FnMut(&[ASTNode])) {
    statements(function).iter().for_each(|statement| walk_statement(statement, &mut visit));
}

pub fn walk_statement(statement: &Stmt, visit: &mut impl FnMut(&[ASTNode])) {
    statement.walk(&mut Vec::new(), &mut |path: &[ASTNode]| {
        visit(path);
        true
    });
}

/// `a.b[c].d()` as `a`, then the links `b`, `c` and `d()`. Anything else has no links.
pub fn chain(mut expr: &Expr) -> Vec<&Expr> {
    let mut links = Vec::new();
    while let Expr::Dot(parts, flags, _) | Expr::Index(parts, flags, _) = expr {
        links.push(&parts.lhs);
        expr = &parts.rhs;
        // The last index may be a chain of its own.
        if flags.contains(ASTFlags::BREAK) {
            break;
        }
    }
    links.push(expr);
    links
}

pub fn variable(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Variable(name, ..) => Some(&name.1),
        _ => None,
    }
}
