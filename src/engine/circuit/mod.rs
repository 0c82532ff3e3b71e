//! A query as a graph of operations on values that depend on the dice.
//!
//! The machine builds it by running the rules with the dice unknown. There are no calls, sheets or
//! branches left in it: both sides of an `if` are there, joined by `Select`, and whatever has an
//! effect (a roll, a refusal) takes a *guard* that says whether it really happens. Equal
//! operations share a node, and most of the rules fold away into constants.

mod afresh;
mod caps;
mod cards;
mod chains;
mod chance;
mod choice;
mod columns;
mod counter;
mod deck;
mod draws;
mod edits;
mod enclose;
mod folded;
mod folds;
mod front;
mod fuse;
mod graph;
mod hands;
mod kinds;
mod lanes;
mod late;
mod lists;
mod memory;
mod orders;
mod procedure;
mod range;
mod ranks;
mod sets;
mod short;
mod shuffled;
mod simplify;
mod slice;
mod sorting;
mod steps;
mod tabulate;
mod ties;
mod totals;
mod unbranch;
mod values;
mod without;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use chance::Chance;
pub use choice::{OpenChoice, Seen};
pub use columns::Columns;
pub use enclose::Stretch;
pub use folds::Update;
pub use front::Front;
pub use fuse::plain_die;
pub use hands::Deal;
pub use lanes::{Code, Column, Interrupt, LANES, Lanes, Operand, Run, Watcher};
pub use lists::{Entry, Order, Segment};
pub use procedure::{Procedure, Statement};
pub use shuffled::Holder;
pub use slice::{Cycle, Gate, GateKind, Net, Rank};
pub use totals::{Wanted, Weights};
pub use values::Domain;

use crate::core::diagnostic::Span;
use crate::core::ir::{Arith, Bounds, Op, Reason, Word};

pub type Id = u32;

/// A value in the graph.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Wire {
    Node(Id),
    Known(Word),
    /// A register that was never written, so any value will do.
    Unset,
}

impl Wire {
    pub const FALSE: Wire = Wire::Known(0);
    pub const TRUE: Wire = Wire::Known(1);

    #[inline]
    pub fn known(self) -> Option<Word> {
        match self {
            Wire::Known(word) => Some(word),
            Wire::Unset => Some(0),
            Wire::Node(_) => None,
        }
    }

    pub fn node(self) -> Option<Id> {
        match self {
            Wire::Node(id) => Some(id),
            _ => None,
        }
    }
}

/// What a node does. An effect's first operand is its guard.
#[derive(Debug, Clone)]
pub enum Action {
    Op(Op),
    /// Whether the operation overflows.
    Overflows(Op),
    /// Gives `idle` when its guard is false. An `eager` one belongs to an item of a list, and is
    /// best drawn along with that item.
    Chance {
        chance: Chance,
        idle: Word,
        eager: bool,
    },
    /// After the guard: the options, the default, and each value in view that is not known.
    Choose(Arc<OpenChoice>),
    Stop(Arc<Reason>),
    /// After the guard: a coverage point's number.
    Reach,
    /// Reactions went deeper than they were followed.
    TooDeep,
    /// Of a slot's place in memory, and then the writes that it may see. It lists the slots
    /// that it may be.
    Load(Arc<[usize]>),
    /// Of a slot's place in memory, a value, and then the writes that it may leave standing. It
    /// lists the slots that it may be.
    Store(Arc<[usize]>),
    /// Stands for any of these writes.
    Writes,
}

#[derive(Debug)]
enum Kind {
    Action(Action),
    /// A value that differs between the points of a sweep.
    Input,
    /// Value number `n` of its scope's loop, at the start of a turn.
    Carried(usize),
    /// Its operands are the first values of what it carries. The first says whether to go on.
    Loop(Box<Loop>),
    /// Value number `n` of the loop that is its operand, at the end.
    Exit(usize),
}

#[derive(Debug)]
pub struct Loop {
    pub scope: Scope,
    pub carried: Vec<Id>,
    /// What each carried value is after a turn.
    pub next: Vec<Wire>,
    pub counted: bool,
    pub span: Span,
}

#[derive(Debug)]
struct Node {
    kind: Kind,
    args: Box<[Wire]>,
    range: Bounds,
    scope: Scope,
    /// The number of fields, if this is always a record whose fields are nodes of their own.
    fields: Option<u32>,
    /// Whether taking an item of it may fold.
    packed: bool,
    /// Whether it stands for writes to memory, and has no value of its own.
    writes: bool,
}

/// How a circuit will be run, which decides how it is built.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// On many states at once. Both sides of a branch are worked out, and effects have guards.
    Flat,
    /// On one trial at a time. Each side of a branch is a scope, and sheets are kept in memory.
    Branching,
}

/// What a circuit is cut down to, to be run.
pub trait Runnable {
    const FORM: Form;

    /// The part of a circuit that `result`, the effects in `roots` and all their `checks` need.
    fn slice(
        circuit: &Circuit,
        inputs: Vec<Id>,
        result: Wire,
        roots: &[Id],
        checks: Checks,
    ) -> Self;
}

#[derive(Debug)]
struct ScopeInfo {
    parent: Scope,
    owner: Owner,
    /// How many operations had been folded when it was opened.
    folded: usize,
    /// How many nodes there were when it was opened.
    start: Id,
}

#[derive(Debug, Clone, Copy)]
enum Owner {
    /// The top level, or a loop that is not yet done.
    None,
    Loop(Id),
    /// It runs when the wire has this truth.
    Side(Wire, bool),
}

/// The top level, the body of a loop, or a side of a branch. An inner scope has a greater number than its outer ones.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scope(u32);

/// The run-time checks that a value rests on. They are kept apart from its wire so that they
/// never stand in the way of folding, and are run if the value is needed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Checks(u32);

impl Checks {
    pub const NONE: Checks = Checks(0);
}

#[derive(Debug, Clone, Copy)]
enum CheckSet {
    One(Id),
    Both(Checks, Checks),
}

#[derive(Debug)]
pub struct Circuit {
    nodes: Vec<Node>,
    folded: folded::Folded,
    /// What is known of some lists beyond their entries.
    layouts: FxHashMap<Id, lists::Layout>,
    /// `None` unless hands may be dealt.
    hands: Option<hands::Hands>,
    totals: totals::Totals,
    sorts: Vec<slice::Sort>,
    steps: FxHashMap<Id, Rc<steps::Steps>>,
    /// What some inputs and carried values can be.
    domains: FxHashMap<Id, Domain>,
    found_values: values::Found,
    check_sets: Vec<CheckSet>,
    scopes: Vec<ScopeInfo>,
    pub form: Form,
    /// Where effects are being added.
    pub scope: Scope,
    /// Whether overflow has nodes of its own. If not, any overflow spoils the whole run, so ranges
    /// may assume that there is none.
    pub careful: bool,
}

impl Circuit {
    pub fn new(form: Form, careful: bool) -> Self {
        Circuit {
            nodes: Vec::new(),
            folded: folded::Folded::default(),
            check_sets: vec![CheckSet::Both(Checks::NONE, Checks::NONE)],
            layouts: FxHashMap::default(),
            hands: None,
            found_values: values::Found::default(),
            totals: totals::Totals::default(),
            sorts: Vec::new(),
            domains: FxHashMap::default(),
            steps: FxHashMap::default(),
            scopes: vec![ScopeInfo {
                parent: Scope::default(),
                owner: Owner::None,
                folded: 0,
                start: 0,
            }],
            form,
            scope: Scope::default(),
            careful,
        }
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    fn add(&mut self, kind: Kind, args: &[Wire], range: Bounds, scope: Scope) -> Id {
        let args = args.iter().map(|&arg| arg.known().map_or(arg, Wire::Known)).collect();
        self.nodes.push(Node {
            kind,
            args,
            range,
            scope,
            fields: None,
            packed: false,
            writes: false,
        });
        self.nodes.len() as Id - 1
    }

    fn at(&self, wire: Wire) -> Option<&Node> {
        wire.node().map(|id| &self.nodes[id as usize])
    }

    /// The operation that gives this wire, and its operands.
    pub fn operation(&self, wire: Wire) -> Option<(&Op, &[Wire])> {
        match self.at(wire)? {
            Node { kind: Kind::Action(Action::Op(op)), args, .. } => Some((op, args)),
            _ => None,
        }
    }

    pub fn range(&self, wire: Wire) -> Bounds {
        match wire {
            Wire::Node(id) => self.nodes[id as usize].range,
            Wire::Known(word) => Bounds { low: word, high: word },
            Wire::Unset => Bounds { low: 0, high: 0 },
        }
    }

    /// The number of fields, if this is always a record that was built in sight.
    pub fn fields(&self, wire: Wire) -> Option<u32> {
        self.at(wire)?.fields
    }

    pub fn input(&mut self, range: Bounds) -> Id {
        self.add(Kind::Input, &[], range, Scope::default())
    }

    /// Adds an action that is never shared or moved out of its loop.
    pub fn effect(&mut self, action: Action, args: &[Wire], range: Bounds) -> Id {
        self.add(Kind::Action(action), args, range, self.scope)
    }

    /// The same number, of which nothing is known but its least value.
    pub fn at_least(&mut self, number: Wire) -> Wire {
        let range = Bounds { high: Word::MAX, ..self.range(number) };
        Wire::Node(self.effect(Action::Op(Op::Arith(Arith::Add)), &[number, Wire::FALSE], range))
    }

    /// Begins the body of a loop.
    pub fn open_scope(&mut self) {
        let (parent, start) = (self.scope, self.nodes.len() as Id);
        self.scope = Scope(self.scopes.len() as u32);
        self.scopes.push(ScopeInfo {
            parent,
            owner: Owner::None,
            folded: self.folded.len(),
            start,
        });
    }

    /// Begins the side of a branch that is taken when the wire has this truth.
    pub fn open_side(&mut self, when: Wire, truth: bool) {
        self.open_scope();
        self.scopes[self.scope.0 as usize].owner = Owner::Side(when, truth);
    }

    /// Ends the innermost scope, and gives it.
    pub fn close_scope(&mut self) -> Scope {
        let info = &mut self.scopes[self.scope.0 as usize];
        // A flat circuit puts each node in the outermost scope that it can be in.
        if self.form == Form::Branching {
            self.folded.truncate(info.folded);
        }
        std::mem::replace(&mut self.scope, info.parent)
    }

    /// Value number `number` of the loop whose body is open. It may stand for `writes`.
    pub fn carried(&mut self, number: usize, domain: &Domain, writes: bool) -> Id {
        let id = self.add(Kind::Carried(number), &[], domain.range, self.scope);
        self.nodes[id as usize].writes = writes;
        self.domains.insert(id, domain.clone());
        id
    }

    /// Adds a loop whose body is done, and gives it and each carried value at its end.
    pub fn close_loop(&mut self, body: Loop, first: &[Wire]) -> (Id, Vec<Wire>) {
        let (carried, inner) = (body.carried.clone(), body.scope);
        let id = self.add(Kind::Loop(Box::new(body)), first, Bounds::ANY, self.scope);
        self.scopes[inner.0 as usize].owner = Owner::Loop(id);
        let exit = |(n, carried): (usize, Id)| {
            let Node { range, writes, .. } = self.nodes[carried as usize];
            let exit = self.add(Kind::Exit(n), &[Wire::Node(id)], range, self.scope);
            self.nodes[exit as usize].writes = writes;
            self.domains.insert(exit, self.domains[&carried].clone());
            Wire::Node(exit)
        };
        (id, carried.into_iter().enumerate().map(exit).collect())
    }

    /// The set of this one check.
    pub fn check(&mut self, id: Id) -> Checks {
        self.check_set(CheckSet::One(id))
    }

    #[inline]
    pub fn both(&mut self, a: Checks, b: Checks) -> Checks {
        match (a, b) {
            (only, Checks::NONE) | (Checks::NONE, only) => only,
            _ if a == b => a,
            _ => self.check_set(CheckSet::Both(a, b)),
        }
    }

    /// A set that `fill_checks` fills in later, for a value that a loop carries.
    pub fn checks_to_come(&mut self) -> Checks {
        self.check_set(CheckSet::Both(Checks::NONE, Checks::NONE))
    }

    pub fn fill_checks(&mut self, set: Checks, a: Checks, b: Checks) {
        self.check_sets[set.0 as usize] = CheckSet::Both(a, b);
    }

    fn check_set(&mut self, set: CheckSet) -> Checks {
        self.check_sets.push(set);
        Checks(self.check_sets.len() as u32 - 1)
    }
}
