//! Checks one hook against its declaration, and finds all that it could ask the engine for.

use std::sync::Arc;

use rhai::{ASTNode, Expr, FnCallExpr, Position, ScriptFuncDef, Stmt};
use rustc_hash::{FxHashMap, FxHashSet};

use super::convert::read_dice;
use super::sandbox::Purpose;
use super::tree::{chain, variable, walk};
use super::{Script, Service, sandbox};
use crate::core::diagnostic::{Diagnostic, Span, counted};
use crate::core::ir::Type;

/// What the rules declare about a hook.
#[derive(Debug)]
pub struct Declaration<'a> {
    /// The name of the hook and of its function.
    pub name: &'a str,
    /// Where the rules declare it.
    pub span: Span,
    /// The parameters' names.
    pub parameters: Vec<&'a str>,
    /// The names after `calls`.
    pub calls: Vec<&'a str>,
}

/// A property in the script, which may be a sheet's field.
#[derive(Debug)]
pub struct Touch {
    /// The hook's parameter that it is taken from, where that is certain.
    pub parameter: Option<usize>,
    /// The property's name.
    pub field: Arc<str>,
    /// Whether it is assigned to.
    pub written: bool,
    /// Its first place.
    pub span: Span,
}

/// What stands in the functions that a hook can reach. Each thing is listed once.
#[derive(Debug, Default)]
pub struct Uses {
    /// The name of the hook's own function.
    pub span: Span,
    /// The properties.
    pub touches: Vec<Touch>,
    /// All that it asks for besides fields, each with its first place.
    pub services: Vec<(Service, Span)>,
    /// The type of each choice's options. Text stands in for any that aren't plain to see.
    pub choices: FxHashMap<Arc<str>, Type>,
    /// Whether it has an `x[y]`, by which any text could name a field.
    pub indexes: bool,
    /// The quoted texts.
    pub texts: Vec<Arc<str>>,
    /// Whether it calls `refuse`.
    pub refuses: bool,
    /// Whether it has a loop, or functions that call each other.
    pub repeats: bool,
    /// Whether it has the latter.
    pub(super) recurses: bool,
    /// The places of the dots, brackets and properties that lead to something being changed, as in
    /// `who.harm += 1` or `who.gear.push(x)`. rhai gives one as the place of each read and write.
    pub(super) changing: FxHashSet<Position>,
    /// Those of them at which a field is only added to or taken from, and the names of such fields.
    pub(super) adding: FxHashSet<Position>,
    pub added: FxHashSet<Arc<str>>,
    /// The functions, the hook's own first.
    pub(super) functions: Vec<Arc<ScriptFuncDef>>,
}

impl Script {
    /// Checks a hook's function and those that it calls.
    pub fn analyse(&self, hook: &Declaration) -> Result<Uses, Vec<Diagnostic>> {
        let own = self.function_of(hook).map_err(|problem| vec![problem])?;
        let mut analysis = Analysis {
            script: self,
            hook,
            uses: Uses {
                span: self.name_span(own),
                functions: vec![own.clone()],
                ..Uses::default()
            },
            problems: Vec::new(),
            parameters: own.params.iter().map(|name| Some(name.to_string())).collect(),
            properties: Vec::new(),
            owners: FxHashMap::default(),
            assigned: FxHashSet::default(),
            calls: FxHashSet::default(),
        };
        let mut next = 0;
        while let Some(function) = analysis.uses.functions.get(next).cloned() {
            walk(&function, |path| match path.last() {
                Some(ASTNode::Stmt(statement)) => analysis.statement(statement, next),
                Some(ASTNode::Expr(expr)) => analysis.expression(expr, next),
                _ => {}
            });
            next += 1;
        }
        analysis.finish()
    }

    fn function_of(&self, hook: &Declaration) -> Result<&Arc<ScriptFuncDef>, Diagnostic> {
        let named = || self.ast.iter_fn_def().filter(|function| function.name == hook.name);
        let wanted = format!("fn {}({})", hook.name, hook.parameters.join(", "));
        if let Some(function) = named().find(|it| it.params.len() == hook.parameters.len()) {
            return Ok(function);
        }
        Err(match named().min_by_key(|function| function.params.len()) {
            Some(other) => problem!(
                "The function `{}` takes {}, but its hook passes {}",
                hook.name,
                counted(other.params.len() as u64, "argument"),
                hook.parameters.len()
            )
            .at(self.name_span(other), "the function")
            .at(hook.span, "the hook")
            .help(format!("write `{wanted}`")),
            None => problem!("The script has no function `{}`", hook.name)
                .at(hook.span, "this hook needs one")
                .help(format!("add `{wanted} {{ … }}` to the file"))
                .suggest(hook.name, self.function_names()),
        })
    }

    fn function_names(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.ast.iter_fn_def().map(|it| it.name.as_str()).collect();
        names.sort_unstable();
        names
    }
}

/// The most that are reported of one hook.
const MOST_PROBLEMS: usize = 20;

struct Analysis<'a> {
    script: &'a Script,
    hook: &'a Declaration<'a>,
    uses: Uses,
    problems: Vec<Diagnostic>,
    /// The names of its parameters, less any that it gives to another value.
    parameters: Vec<Option<String>>,
    properties: Vec<(Arc<str>, Position)>,
    /// The variable of the hook's own function that the property at each position is taken from.
    owners: FxHashMap<Position, String>,
    assigned: FxHashSet<Position>,
    /// The calls already checked: name, number of arguments, and whether it is a method's.
    calls: FxHashSet<(String, usize, bool)>,
}

impl Analysis<'_> {
    fn statement(&mut self, statement: &Stmt, within: usize) {
        let mut renamed = Vec::new();
        match statement {
            Stmt::FnCall(call, at) => self.call(call, false, *at, within),
            Stmt::While(..) | Stmt::Do(..) => self.uses.repeats = true,
            Stmt::For(parts, _) => {
                self.uses.repeats = true;
                renamed.extend(parts.1.iter().chain([&parts.0]).map(|name| name.as_str()));
            }
            // rhai's walk skips this value.
            Stmt::BreakLoop(Some(value), ..) => {
                let problem = problem!("A hook's `break` can't carry a value");
                self.report(problem.help("put the value in a variable first"), value.position());
            }
            Stmt::Var(parts, ..) => renamed.push(parts.0.as_str()),
            Stmt::Assignment(parts) => {
                self.changing(&parts.1.lhs);
                if let (Some((.., "+=" | "-=", _, _)), Expr::Dot(sides, _, dot)) =
                    (parts.0.get_op_assignment_info(), &parts.1.lhs)
                    && let (Expr::Variable(..), Expr::Property(names, at)) =
                        (&sides.lhs, &sides.rhs)
                {
                    self.uses.adding.extend([*dot, *at]);
                    self.uses.added.insert(names.2.as_str().into());
                }
                self.assigned.extend(first_property(&parts.1.lhs).map(|(_, at)| at));
                renamed.extend(variable(&parts.1.lhs));
            }
            _ => {}
        }
        for parameter in &mut self.parameters {
            parameter.take_if(|name| within == 0 && renamed.contains(&name.as_str()));
        }
    }

    fn changing(&mut self, mut place: &Expr) {
        let links = chain(place);
        let properties = links.iter().filter(|it| matches!(it, Expr::Property(..)));
        self.uses.changing.extend(properties.map(|it| it.position()));
        for _ in 1..links.len() {
            if let Expr::Dot(parts, _, at) | Expr::Index(parts, _, at) = place {
                self.uses.changing.insert(*at);
                place = &parts.rhs;
            }
        }
    }

    fn expression(&mut self, expr: &Expr, within: usize) {
        if let [_, .., Expr::MethodCall(call, _)] = chain(expr)[..]
            && matches!(sandbox::purpose(&call.name), Some(Purpose::Changes | Purpose::Takes))
        {
            self.changing(expr);
        }
        match expr {
            Expr::FnCall(call, at) => self.call(call, false, *at, within),
            Expr::MethodCall(call, at) => self.call(call, true, *at, within),
            Expr::Property(names, at) => self.properties.push((names.2.as_str().into(), *at)),
            Expr::Dot(..) if within == 0 => {
                self.owners.extend(first_property(expr).map(|(name, at)| (at, name.to_owned())));
            }
            Expr::Index(..) => self.uses.indexes = true,
            Expr::StringConstant(text, _) => self.uses.texts.push(text.as_str().into()),
            // Strict variables let through only one name that isn't a variable: a function's.
            Expr::Variable(name, None, at) if name.0.is_none() => {
                let problem = problem!("A hook can't use a function as a value");
                self.report(problem.help(format!("call it: `{}(…)`", name.1)), *at);
            }
            _ => {}
        }
    }

    fn call(&mut self, call: &FnCallExpr, method: bool, at: Position, within: usize) {
        let (name, count) = (call.name.as_str(), call.args.len() + usize::from(method));
        if !rhai::is_valid_identifier(name) {
            return;
        }
        if let Some(own) = self.script.ast.shared_lib().get_script_fn(name, call.args.len()) {
            if method || call.capture_parent_scope {
                let problem = problem!("`{name}` can't be called in this way");
                return self.report(problem.help(format!("write `{name}(…)`")), at);
            }
            match self.uses.functions.iter().position(|known| Arc::ptr_eq(known, own)) {
                // Every cycle has a call to a function that was reached no later than its caller.
                Some(index) => self.uses.recurses |= index <= within,
                None => self.uses.functions.push(own.clone()),
            }
        } else if self.hook.calls.contains(&name) {
            self.need(Service::Call(name.into(), count), at);
        } else if sandbox::functions().any(|(it, counts)| it == name && counts.contains(&count)) {
            self.built_in(call, method, at);
        } else if self.calls.insert((name.to_owned(), count, method)) {
            self.report(self.unknown(name, count), at);
        }
    }

    fn built_in(&mut self, call: &FnCallExpr, method: bool, at: Position) {
        let argument = |index: usize| call.args.get(index.checked_sub(method.into())?);
        match call.name.as_str() {
            name @ ("roll" | "pool") => {
                let service = if name == "roll" { Service::Roll } else { Service::Pool };
                if let Some(Expr::StringConstant(text, at)) = argument(0)
                    && let Err(problem) = read_dice(text, service == Service::Pool)
                {
                    self.report(problem, *at);
                }
                self.need(service, at);
            }
            "pick" => self.need(Service::Pick, at),
            "Trait" => self.need(Service::Trait, at),
            "has_trait" => self.properties.push(("traits".into(), at)),
            "refuse" => self.uses.refuses = true,
            "choose" => match (argument(0), argument(3)) {
                (Some(Expr::StringConstant(name, _)), Some(options))
                    if crate::lang::syntax::is_name(name) =>
                {
                    let (name, ty) = (Arc::<str>::from(name.as_str()), type_of_options(options));
                    let known = self.uses.choices.entry(name.clone()).or_insert(ty.clone());
                    if *known != ty {
                        *known = Type::Text;
                    }
                    self.need(Service::Choose(name), at);
                }
                _ => {
                    let problem = problem!("A choice starts with its name, in quotes");
                    let example = r#"choose("accept", "Take the deal?", who, [true, false])"#;
                    self.report(problem.help(format!("for example, `{example}`")), at);
                }
            },
            _ => {}
        }
    }

    fn unknown(&self, name: &str, count: usize) -> Diagnostic {
        let own = self.script.ast.iter_fn_def().filter(|function| function.name == name);
        let own = own.map(|function| function.params.len()).min().map(|count| count..=count);
        let counts = own.or_else(|| Some(sandbox::functions().find(|(it, _)| *it == name)?.1));
        match counts.map(|counts| counts.into_inner()) {
            Some((least, most)) if least == most && most == count => {
                problem!("`{name}` can't be called in this way").help(format!("write `{name}(…)`"))
            }
            Some((least, most)) => {
                let least = if least < most { format!("{least} to ") } else { String::new() };
                problem!("`{name}` takes {least}{}, not {count}", counted(most as u64, "argument"))
            }
            None => sandbox::forbidden(name).unwrap_or_else(|| {
                let known = self.script.function_names().into_iter();
                let known = known.chain(self.hook.calls.iter().copied());
                let help = match name {
                    "say" => "a hook adds a line to the explanation with `note(\"…\")`".into(),
                    _ => format!("to call a rule, add `calls {name}` to the hook's declaration"),
                };
                problem!("Unknown function `{name}`")
                    .help(help)
                    .suggest(name, known.chain(sandbox::functions().map(|(name, _)| name as &str)))
            }),
        }
    }

    fn need(&mut self, service: Service, at: Position) {
        if self.uses.services.iter().all(|(known, _)| *known != service) {
            self.uses.services.push((service, self.script.span(at)));
        }
    }

    fn report(&mut self, problem: Diagnostic, at: Position) {
        if self.problems.len() < MOST_PROBLEMS {
            let remark = format!("in the hook `{}`", self.hook.name);
            self.problems.push(problem.at(self.script.span(at), remark));
        }
    }

    fn finish(mut self) -> Result<Uses, Vec<Diagnostic>> {
        self.uses.repeats |= self.uses.recurses;
        let mut seen = FxHashSet::default();
        for (field, at) in self.properties {
            let owner = self.owners.get(&at);
            let parameter =
                self.parameters.iter().position(|it| it.is_some() && it.as_ref() == owner);
            let written = self.assigned.contains(&at);
            if seen.insert((parameter, field.clone(), written)) {
                let span = self.script.span(at);
                self.uses.touches.push(Touch { parameter, field, written, span });
            }
        }
        if self.problems.is_empty() { Ok(self.uses) } else { Err(self.problems) }
    }
}

/// For `x.a…`, the name `x` and the place of `a`.
fn first_property(expr: &Expr) -> Option<(&str, Position)> {
    let [root, Expr::Property(_, at), ..] = chain(expr)[..] else { return None };
    Some((variable(root)?, *at))
}

fn type_of_options(options: &Expr) -> Type {
    match options {
        Expr::Array(items, _) if items.iter().all(|it| matches!(it, Expr::BoolConstant(..))) => {
            Type::Bool
        }
        Expr::Array(items, _) if items.iter().all(|it| matches!(it, Expr::IntegerConstant(..))) => {
            Type::Int
        }
        Expr::FnCall(call, _) if call.name.starts_with("..") => Type::Int,
        _ => Type::Text,
    }
}
