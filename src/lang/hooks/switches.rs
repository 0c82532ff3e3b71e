//! Finds the cases of a `switch` on an enum value that name none of its values.
//!
//! rhai matches a case by its hash, and gives no one a chance to compare the two. So this is checked
//! before anything runs, wherever it is plain which enum is meant: for a parameter, a field, a call,
//! an item of any of those, or a variable that is given one of those once.

use rhai::{ASTNode, Expr, Stmt};
use rustc_hash::{FxHashMap, FxHashSet};

use super::tree::{chain, variable, walk};
use super::{Boundary, Script, Service, Uses, sandbox};
use crate::core::diagnostic::Diagnostic;
use crate::core::ir::{EnumType, Type};

impl Script {
    pub fn stray_cases(&self, uses: &Uses, hook: &Boundary) -> Vec<Diagnostic> {
        let mut problems = Vec::new();
        for (n, function) in uses.functions.iter().enumerate() {
            let (mut given, mut changing) =
                (FxHashSet::from_iter(function.params.clone()), FxHashSet::default());
            walk(function, |path| match path.last() {
                Some(ASTNode::Stmt(Stmt::Assignment(parts))) => {
                    changing.extend(variable(&parts.1.lhs).map(String::from));
                }
                Some(ASTNode::Stmt(statement)) if let Some(name) = declared(statement) => {
                    changing.extend((!given.insert(name.into())).then(|| name.to_owned()));
                }
                _ => {}
            });
            let typed = function.params.iter().zip(&hook.parameters).filter(|_| n == 0);
            let variables = typed.map(|(name, (_, ty))| (name.to_string(), ty.clone())).collect();
            let mut types = Types { hook, variables, changing };
            walk(function, |path| {
                let Some(&ASTNode::Stmt(statement)) = path.last() else { return };
                let ty = match statement {
                    Stmt::Var(parts, ..) => types.of(&parts.1),
                    Stmt::For(parts, _) => types.of(&parts.2.expr).as_ref().and_then(item),
                    Stmt::Switch(parts, _) if let Some(Type::Enum(def)) = types.of(&parts.0) => {
                        let known = hashes(&def);
                        let strays = parts.1.cases.iter().filter(|(hash, _)| !known.contains(hash));
                        let first = strays.map(|(_, case)| case.blocks[0]).min();
                        let at = first.map(|n| parts.1.expressions[n].rhs.start_position());
                        return problems.extend(at.map(|at| self.stray_case(&def, at)));
                    }
                    _ => None,
                };
                types.variables.extend(declared(statement).map(String::from).zip(ty));
            });
        }
        problems
    }

    fn stray_case(&self, def: &EnumType, at: rhai::Position) -> Diagnostic {
        problem!("This `switch` has a case that is no value of `{}`", def.name)
            .at(self.span(at), "this can't be reached by that case")
            .help(format!("its values are \"{}\"", def.values.join("\", \"")))
    }
}

/// The variable that a `let` or a `for` declares.
fn declared(statement: &Stmt) -> Option<&str> {
    match statement {
        Stmt::Var(parts, ..) => Some(parts.0.as_str()),
        Stmt::For(parts, _) => Some(parts.0.as_str()),
        _ => None,
    }
}

/// The hashes of the cases for `none` and for each value, which only rhai's parser can work out.
fn hashes(def: &EnumType) -> FxHashSet<u64> {
    let cases: String = def.values.iter().map(|name| format!("| \"{name}\"")).collect();
    let parsed = sandbox::engine().compile(format!("switch 0 {{ () {cases} => 0 }}"));
    match parsed.as_ref().map(|ast| ast.statements()) {
        Ok([Stmt::Switch(parts, _)]) => parts.1.cases.keys().copied().collect(),
        _ => FxHashSet::default(),
    }
}

struct Types<'a> {
    hook: &'a Boundary,
    variables: FxHashMap<String, Type>,
    /// The variables that are declared or assigned more than once.
    changing: FxHashSet<String>,
}

impl Types<'_> {
    /// The type of an expression, without its `?`, if that is plain to see.
    fn of(&self, expr: &Expr) -> Option<Type> {
        let given = |fits: &dyn Fn(&Service) -> bool| {
            let mut types =
                self.hook.offers.iter().filter(|it| fits(&it.service)).map(|it| &it.gives);
            types.next().filter(|first| types.all(|other| other == *first)).cloned()
        };
        let links = chain(expr);
        let root = match links[0] {
            Expr::Variable(name, ..) if !self.changing.contains(&*name.1) => {
                self.variables.get(&*name.1).cloned()
            }
            Expr::FnCall(call, _) => {
                given(&|it| matches!(it, Service::Call(rule, _) if **rule == *call.name))
            }
            _ => None,
        };
        links[1..].iter().try_fold(present(&root?), |whole, link| {
            let part = match (link, &whole) {
                (Expr::Property(name, _), Type::Sheet(_)) => {
                    given(&|it| matches!(it, Service::Read(_, field) if **field == *name.2))
                }
                (Expr::Property(name, _), Type::Record(def)) => {
                    def.fields.iter().find(|it| *it.name == *name.2).map(|it| it.ty.clone())
                }
                (Expr::Property(..) | Expr::MethodCall(..), _) => None,
                _ => item(&whole),
            };
            Some(present(&part?))
        })
    }
}

fn item(list: &Type) -> Option<Type> {
    if let Type::List(item) = list { Some(Type::clone(item)) } else { None }
}

fn present(ty: &Type) -> Type {
    if let Type::Optional(content) = ty { Type::clone(content) } else { ty.clone() }
}
