//! A branching circuit as statements, for running one trial at a time.

use rustc_hash::FxHashMap;

use super::{Action, Checks, Circuit, Form, Id, Kind, Owner, Runnable, Scope, Wire};
use crate::core::diagnostic::Span;
use crate::core::ir::{Arith, Bounds, Build, Heap, Op};

/// The most plain operations in the sides of a branch for both to be worked out, which costs less
/// than a processor's wrong guess.
const MOST_UNBRANCHED: usize = 16;

/// What the answer depends on. A statement may read a value that a side of a branch didn't work
/// out, but only to throw it away.
#[derive(Debug)]
pub struct Procedure {
    pub inputs: Vec<Id>,
    pub body: Vec<Statement>,
    pub result: Wire,
    /// The range of each node.
    ranges: Vec<Bounds>,
}

#[derive(Debug)]
pub enum Statement {
    /// Gives a node its value, or does what it does. A place in memory is two operands that add up
    /// to it, of which the second is known, and the writes that it may see are left out.
    Do {
        id: Id,
        action: Action,
        args: Vec<Wire>,
    },
    /// Gives some nodes new values, all at once.
    Set(Vec<(Id, Wire)>),
    If {
        when: Wire,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    /// Runs the body for as long as the node is true.
    While {
        again: Id,
        body: Vec<Statement>,
        span: Span,
    },
}

impl Statement {
    /// The sides of a branch, or the body of a loop.
    pub(super) fn blocks(&self) -> impl Iterator<Item = &Vec<Statement>> {
        let blocks = match self {
            Statement::If { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Statement::While { body, .. } => [Some(body), None],
            Statement::Do { .. } | Statement::Set(_) => [None, None],
        };
        blocks.into_iter().flatten()
    }

    pub(super) fn blocks_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Vec<Statement>> {
        let blocks = match self {
            Statement::If { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Statement::While { body, .. } => [Some(body), None],
            Statement::Do { .. } | Statement::Set(_) => [None, None],
        };
        blocks.into_iter().flatten()
    }

    /// What it reads, leaving out its blocks.
    pub(super) fn reads(&self) -> Vec<Wire> {
        match self {
            Statement::Do { args, .. } => args.clone(),
            Statement::Set(pairs) => pairs.iter().map(|pair| pair.1).collect(),
            Statement::If { when, .. } => vec![*when],
            Statement::While { .. } => Vec::new(),
        }
    }
}

impl Procedure {
    /// Rewrites it to run faster. The tables that it then reads are added to the heap.
    pub fn optimise(&mut self, heap: &mut Heap) {
        self.skip_idle_sorts();
        self.fuse_dice(heap);
        self.tabulate(heap);
        self.unbranch();
    }

    /// Visits every statement, at any depth.
    pub fn visit<'p>(&'p self, visit: &mut impl FnMut(&'p Statement)) {
        let mut work = vec![&self.body];
        while let Some(statements) = work.pop() {
            for statement in statements {
                visit(statement);
                work.extend(statement.blocks());
            }
        }
    }

    /// How many times each wire is read.
    pub(super) fn reads(&self) -> FxHashMap<Wire, usize> {
        let mut reads = FxHashMap::from_iter([(self.result, 1)]);
        self.visit(&mut |statement| {
            statement.reads().into_iter().for_each(|wire| *reads.entry(wire).or_default() += 1);
        });
        reads
    }

    /// Adds a statement that gives a new value.
    pub(super) fn add(
        &mut self,
        action: Action,
        args: &[Wire],
        range: Bounds,
        out: &mut Vec<Statement>,
    ) -> Wire {
        let id = self.ranges.len() as Id;
        self.ranges.push(range);
        out.push(Statement::Do { id, action, args: args.to_vec() });
        Wire::Node(id)
    }

    /// Whether this makes a list of items that are each there once or not at all.
    pub fn is_thinned(&self, action: &Action, args: &[Wire]) -> bool {
        matches!(action, Action::Op(Op::Build(Build::Runs)))
            && args.iter().step_by(2).all(|&count| self.range(count).within(Bounds::TRUTH))
    }

    pub fn range(&self, wire: Wire) -> Bounds {
        wire.node().map_or_else(|| Bounds::around(wire.known()), |id| self.ranges[id as usize])
    }
}

/// What stands directly in a scope.
#[derive(Clone, Copy)]
enum Member {
    Node(Id),
    Side(Scope, Wire, bool),
}

struct Writer<'a> {
    circuit: &'a Circuit,
    live: Vec<bool>,
    members: Vec<Vec<Member>>,
}

impl Runnable for Procedure {
    const FORM: Form = Form::Branching;

    fn slice(
        circuit: &Circuit,
        inputs: Vec<Id>,
        result: Wire,
        roots: &[Id],
        checks: Checks,
    ) -> Procedure {
        let live = circuit.live(result, roots, checks);
        let (mut members, mut entered) =
            (vec![Vec::new(); circuit.scopes.len()], vec![false; circuit.scopes.len()]);
        for (id, node) in (0..).zip(&circuit.nodes).filter(|(id, _)| live[*id as usize]) {
            members[node.scope.0 as usize].push(Member::Node(id));
            let mut scope = node.scope;
            while !std::mem::replace(&mut entered[scope.0 as usize], true) {
                let info = &circuit.scopes[scope.0 as usize];
                if let Owner::Side(when, truth) = info.owner {
                    members[info.parent.0 as usize].push(Member::Side(scope, when, truth));
                }
                scope = info.parent;
            }
        }
        let body = Writer { circuit, live, members }.scope(Scope::default());
        let ranges = circuit.nodes.iter().map(|node| node.range).collect();
        Procedure { inputs, body, result, ranges }
    }
}

impl Writer<'_> {
    fn scope(&self, scope: Scope) -> Vec<Statement> {
        let mut statements = Vec::new();
        let mut members = self.members[scope.0 as usize].iter().copied().peekable();
        // The latest branches, each with its place and the first node after it.
        let mut branches: Vec<(usize, Id)> = Vec::new();
        while let Some(member) = members.next() {
            match member {
                Member::Side(inner, when, truth) => {
                    let (mut then, mut otherwise) = (self.scope(inner), Vec::new());
                    let is_other =
                        |next: &Member| matches!(*next, Member::Side(_, own, false) if own == when);
                    if !truth {
                        std::mem::swap(&mut then, &mut otherwise);
                    } else if let Some(Member::Side(other, ..)) = members.next_if(is_other) {
                        otherwise = self.scope(other);
                    }
                    if then.len() + otherwise.len() <= MOST_UNBRANCHED
                        && then.iter().chain(&otherwise).all(is_plain)
                    {
                        statements.extend(then.into_iter().chain(otherwise));
                        continue;
                    }
                    let after = members.peek().map_or(0, |next| self.start(*next));
                    branches.push((statements.len(), after));
                    statements.push(Statement::If { when, then, otherwise });
                }
                Member::Node(id) if self.join_in_branch(id, &branches, &mut statements) => {}
                Member::Node(id) => self.node(id, &mut statements),
            }
        }
        statements
    }

    fn start(&self, member: Member) -> Id {
        match member {
            Member::Node(id) => id,
            Member::Side(scope, ..) => self.circuit.scopes[scope.0 as usize].start,
        }
    }

    /// Makes a selection the last step of each side of an earlier branch on its condition, if its
    /// operands are there by then.
    fn join_in_branch(
        &self,
        id: Id,
        branches: &[(usize, Id)],
        statements: &mut [Statement],
    ) -> bool {
        const MOST_LOOKED_BACK: usize = 8;
        let (condition, a, b) = match self.circuit.operation(Wire::Node(id)) {
            Some((Op::Select, &[when, a, b])) => (when, a, b),
            _ => return false,
        };
        for &(place, after) in branches.iter().rev().take(MOST_LOOKED_BACK) {
            if let Statement::If { when, then, otherwise } = &mut statements[place]
                && *when == condition
                && a.node().max(b.node()).is_none_or(|newest| newest < after)
            {
                then.push(Statement::Set(vec![(id, a)]));
                otherwise.push(Statement::Set(vec![(id, b)]));
                return true;
            }
        }
        false
    }

    fn node(&self, id: Id, statements: &mut Vec<Statement>) {
        let node = &self.circuit.nodes[id as usize];
        let has_value = |id: Id| self.live[id as usize] && !self.circuit.nodes[id as usize].writes;
        match &node.kind {
            Kind::Input | Kind::Carried(_) | Kind::Exit(_) | Kind::Action(Action::Writes) => {}
            Kind::Action(Action::Stop(_)) if node.args[0] == Wire::FALSE => {}
            Kind::Action(action) => {
                let place = || match self.circuit.operation(node.args[0]) {
                    Some((Op::Arith(Arith::Add), &[start, slot @ Wire::Known(0..)])) => {
                        [start, slot]
                    }
                    _ => [node.args[0], Wire::FALSE],
                };
                let args = match action {
                    Action::Load(_) => place().into(),
                    Action::Store(_) => [&place(), &node.args[1..2]].concat(),
                    _ => node.args.to_vec(),
                };
                statements.push(Statement::Do { id, action: action.clone(), args });
            }
            Kind::Loop(source) => {
                let set = |values: &[Wire]| {
                    let pairs = source.carried.iter().copied().zip(values.iter().copied());
                    Statement::Set(pairs.filter(|pair| has_value(pair.0)).collect())
                };
                let mut body = self.scope(source.scope);
                body.push(set(&source.next));
                // A loop's exits are added right after it.
                let exits = (id + 1..).zip(source.carried.iter().map(|&id| Wire::Node(id)));
                statements.extend([
                    set(&node.args),
                    Statement::While { again: source.carried[0], body, span: source.span },
                    Statement::Set(exits.filter(|exit| has_value(exit.0)).collect()),
                ]);
            }
        }
    }
}

/// Whether a statement is quick, and does no harm on a path that isn't taken.
pub(super) fn is_plain(statement: &Statement) -> bool {
    let Statement::Do { action, args, .. } = statement else { return false };
    match action {
        Action::Op(Op::Arith(arith)) => !matches!(arith, Arith::Divide | Arith::Remainder),
        Action::Op(Op::Select) | Action::Load(_) => true,
        Action::Op(Op::Item) => args[0].node().is_none(),
        _ => false,
    }
}
