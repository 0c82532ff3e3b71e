//! Finds the code in a script that has no effect, or not the one that it seems to have.

use rhai::{ASTFlags, ASTNode, Expr, FnCallExpr, Position, ScriptFuncDef, Stmt};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sandbox::{Purpose, purpose};
use super::tree::{chain, statements, variable, walk};
use super::{Script, Uses};
use crate::core::diagnostic::Diagnostic;

/// What becomes of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Used,
    Dropped,
    /// It is a function's result, which its caller may use.
    Returned,
}

struct Search<'a> {
    script: &'a Script,
    is_field: &'a dyn Fn(&str) -> bool,
    /// By each node's address. The value of any other is used.
    fates: FxHashMap<usize, Fate>,
    /// Where a variable is changed, or a part of it that is no sheet's.
    writes: Vec<(String, Position)>,
    constants: FxHashSet<String>,
    variables: Vec<(String, Position)>,
    problems: Vec<Diagnostic>,
}

fn address<T>(node: &T) -> usize {
    std::ptr::from_ref(node).addr()
}

impl Script {
    /// The problems in a hook that gives a result or not. `is_field` knows the fields of sheets.
    pub fn unused(
        &self,
        uses: &Uses,
        gives: bool,
        is_field: &dyn Fn(&str) -> bool,
    ) -> Vec<Diagnostic> {
        let search = |(n, function): (usize, &std::sync::Arc<ScriptFuncDef>)| {
            let (fates, writes, constants, variables, problems) = Default::default();
            let mut search =
                Search { script: self, is_field, fates, writes, constants, variables, problems };
            let fate = if n == 0 && !gives { Fate::Dropped } else { Fate::Returned };
            search.block(statements(function), fate);
            walk(function, |path| search.visit(path));
            search.finish()
        };
        uses.functions.iter().enumerate().flat_map(search).collect()
    }
}

impl Search<'_> {
    fn block(&mut self, statements: &[Stmt], fate: Fate) {
        self.fates.extend(statements.iter().map(|it| (address(it), Fate::Dropped)));
        self.fates.extend(statements.last().map(|it| (address(it), fate)));
    }

    fn fate<T>(&self, node: &T) -> Fate {
        self.fates.get(&address(node)).copied().unwrap_or(Fate::Used)
    }

    fn visit(&mut self, path: &[ASTNode]) {
        match path.last() {
            Some(&ASTNode::Stmt(statement)) => {
                self.statement(statement, self.fate(statement), path)
            }
            Some(&ASTNode::Expr(expr)) => self.expression(expr, self.fate(expr), path),
            _ => {}
        }
    }

    fn statement(&mut self, statement: &Stmt, fate: Fate, path: &[ASTNode]) {
        match statement {
            Stmt::If(parts, _) => {
                self.block(parts.body.statements(), fate);
                self.block(parts.branch.statements(), fate);
            }
            Stmt::Switch(parts, _) => {
                self.fates
                    .extend(parts.1.expressions.iter().map(|case| (address(&case.rhs), fate)));
            }
            Stmt::While(parts, _) | Stmt::Do(parts, ..) => {
                self.block(parts.body.statements(), Fate::Dropped);
            }
            Stmt::For(parts, _) => self.block(parts.2.body.statements(), Fate::Dropped),
            Stmt::Block(block) => self.block(block.statements(), fate),
            Stmt::Expr(expr) => self.fates.extend([(address(&**expr), fate)]),
            Stmt::FnCall(call, at) => self.call(call, None, *at, fate, path),
            Stmt::Var(parts, flags, _) if flags.contains(ASTFlags::CONSTANT) => {
                self.constants.insert(parts.0.as_str().into());
            }
            Stmt::Assignment(parts) => self.write(&chain(&parts.1.lhs), path),
            _ => {}
        }
    }

    fn expression(&mut self, expr: &Expr, fate: Fate, path: &[ASTNode]) {
        match expr {
            Expr::Stmt(block) => self.block(block.statements(), fate),
            Expr::FnCall(call, at) => self.call(call, None, *at, fate, path),
            Expr::Variable(name, _, at) => self.variables.push((name.1.to_string(), *at)),
            // The rest of a chain comes by again, as a part of this.
            Expr::Dot(..) | Expr::Index(..) if !self.is_tail(expr, path) => {
                let links = chain(expr);
                for (n, link) in links.iter().enumerate() {
                    let fate = if n + 1 == links.len() { fate } else { Fate::Used };
                    match link {
                        Expr::MethodCall(call, at) => {
                            self.call(call, Some(&links[..n]), *at, fate, path)
                        }
                        Expr::Property(_, at) if fate == Fate::Dropped => {
                            self.dropped("field", *at)
                        }
                        _ => {}
                    }
                }
            }
            Expr::IntegerConstant(..=-1 | 1.., at) | Expr::StringConstant(_, at)
                if fate == Fate::Dropped =>
            {
                self.dropped("value", *at);
            }
            _ => {}
        }
    }

    fn is_tail(&self, expr: &Expr, path: &[ASTNode]) -> bool {
        matches!(path, [.., ASTNode::Expr(whole @ (Expr::Dot(parts, ..) | Expr::Index(parts, ..))), _]
            if std::ptr::eq(&parts.rhs, expr) && chain(whole).len() > 2)
    }

    /// `object` is what stands before the dot of a method.
    fn call(
        &mut self,
        call: &FnCallExpr,
        object: Option<&[&Expr]>,
        at: Position,
        fate: Fate,
        path: &[ASTNode],
    ) {
        let name = call.name.as_str();
        let is_own = self.script.ast.shared_lib().get_script_fn(name, call.args.len()).is_some();
        let is_sign = !rhai::is_valid_identifier(name);
        let Some(purpose) = is_sign.then_some(Purpose::Gives).or(purpose(name)).filter(|_| !is_own)
        else {
            return;
        };
        let first = call.args.first().map(chain).unwrap_or_default();
        let is_place = |links: &[&Expr]| {
            variable(links[0]).is_some_and(|root| !self.constants.contains(root))
                && !links.iter().any(|it| matches!(it, Expr::MethodCall(..)))
        };
        let (message, remark, help) = match (purpose, fate, object.unwrap_or(&first)) {
            (Purpose::Gives, Fate::Dropped, _) => {
                return self.dropped(if is_sign { "sign" } else { name }, at);
            }
            (Purpose::Gives | Purpose::Acts, ..) | (_, _, []) => return,
            (Purpose::Changes, Fate::Used, _) => (
                format!("`{name}` gives no value"),
                "it changes its list in place",
                format!(
                    "keep the list in a variable, write `list.{name}(…);`, and then use `list`"
                ),
            ),
            (_, _, links @ [_, _, ..]) if object.is_none() && is_place(links) => (
                format!("`{name}` would change only a copy"),
                "written in this way, it is given a copy",
                format!("write it after a dot, as in `who.bag.{name}(…)`"),
            ),
            (Purpose::Takes, Fate::Used | Fate::Returned, _) => return,
            (_, _, links) if is_place(links) => return self.write(links, path),
            (_, _, [.., Expr::Property(field, _)]) if (self.is_field)(&field.2) => return,
            _ => (
                format!("`{name}` would change only a copy"),
                "nothing keeps this list",
                format!(
                    "keep the list in a variable, write `list.{name}(…);`, and then use `list`"
                ),
            ),
        };
        self.problems.push(Diagnostic::check(message).at(self.script.span(at), remark).help(help));
    }

    fn dropped(&mut self, what: &str, at: Position) {
        let (what, help) = match what {
            "roll" | "pool" | "pick" => {
                ("this roll".into(), "name it with `let`, even if it is only there to be shown")
            }
            "sign" => ("this answer".into(), "to change something, write `=`, `+=` or `-=`"),
            "field" | "value" => {
                (format!("this {what}"), "to make it the result, write `return` before it")
            }
            name => (
                format!("the result of `{name}`"),
                "it changes nothing, so keep what it gives, as in `name = name.trim()`",
            ),
        };
        let error = problem!("Nothing uses {what}");
        self.problems.push(error.at(self.script.span(at), "its value is lost").help(help));
    }

    fn write(&mut self, links: &[&Expr], path: &[ASTNode]) {
        let is_local = |link: &&Expr| match link {
            Expr::Property(field, _) => !(self.is_field)(&field.2),
            index => matches!(index, Expr::IntegerConstant(..)),
        };
        let Some(name) = variable(links[0]).filter(|_| links[1..].iter().all(is_local)) else {
            return;
        };
        // A loop's next turn may read it, unless that gives the variable a new value.
        let outer = path.iter().rev().find_map(|node| match node {
            ASTNode::Stmt(Stmt::For(parts, _)) => Some(parts.0.as_str() != name),
            ASTNode::Stmt(Stmt::While(..) | Stmt::Do(..)) => Some(true),
            _ => None,
        });
        self.writes.extend((outer != Some(true)).then(|| (name.into(), links[0].position())));
    }

    fn finish(mut self) -> Vec<Diagnostic> {
        let written: FxHashSet<_> = self.writes.iter().map(|(_, at)| *at).collect();
        let mut last_read = FxHashMap::default();
        for (name, at) in self.variables.iter().filter(|(_, at)| !written.contains(at)) {
            last_read
                .entry(name)
                .and_modify(|last: &mut Position| *last = *at.max(last))
                .or_insert(*at);
        }
        for (name, at) in &self.writes {
            if last_read.get(name).is_none_or(|last| last < at) {
                let error = problem!("Nothing reads `{name}` after this changes it")
                    .at(self.script.span(*at), "this is the function's own copy")
                    .help(format!("give `{name}` as the result, or write it to a sheet's field"));
                self.problems.push(error);
            }
        }
        self.problems
    }
}
