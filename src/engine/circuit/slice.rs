//! Cutting the graph down to what the answer depends on.

use std::sync::Arc;

use super::{
    Action, CheckSet, Checks, Circuit, Form, Id, Kind, Loop, Owner, Runnable, Scope, Wire,
};
use crate::core::diagnostic::{self, Span};
use crate::core::ir::{Bounds, Word};

/// Gates, each after those that it reads, with effects in the order in which the rules have them.
#[derive(Debug, Clone, Default)]
pub struct Net {
    pub inputs: Vec<Id>,
    pub gates: Vec<Gate>,
    pub results: Vec<Wire>,
    /// The first id that no value has.
    pub unused: Id,
    /// The range of each of the circuit's nodes. A loop's body has none.
    pub ranges: Arc<[Bounds]>,
    /// The sorting networks in it or in its loops.
    pub sorts: Vec<Sort>,
}

#[derive(Debug, Clone)]
pub struct Gate {
    pub kind: GateKind,
    pub args: Vec<Wire>,
    pub outs: Vec<Id>,
}

#[derive(Debug, Clone)]
pub enum GateKind {
    Action(Action),
    Cycle(Box<Cycle>),
    /// Gates that are solved together, once for each value of their inputs. Those follow a guard,
    /// without which the results are never read.
    Region(Box<Net>),
    Rank(Box<Rank<Net>>),
}

/// A loop. Its state starts as the gate's operands, is the body's inputs and then its results, and
/// includes what it only reads from outside. It goes on while the first value is true.
#[derive(Debug, Clone)]
pub struct Cycle {
    pub body: Net,
    /// The place in the state of each of the gate's outputs.
    pub exits: Vec<usize>,
    pub counted: bool,
    /// The place in the state of a value that `Net::with_counter` found.
    pub counter: Option<usize>,
    pub span: Span,
}

/// A network of `Min` and `Max` gates, as it was traced.
#[derive(Debug, Clone)]
pub struct Sort {
    /// Whether each entry is there, and its item or else `last`.
    pub entries: Vec<(Wire, Wire)>,
    pub places: Vec<Wire>,
    pub descending: bool,
    pub last: Word,
}

/// Draws the next of some like dice in their order. After a guard, its operands are how many are left,
/// the one before, how many ties that has yet to come (-1 if there was none before), and the die's
/// inputs. It gives a value and its ties.
#[derive(Debug, Clone)]
pub struct Rank<Die> {
    pub die: Die,
    pub descending: bool,
    /// How many are drawn, from this one on. Any more ties than that go uncounted.
    pub wanted: usize,
    /// The value once no dice are left.
    pub last: Word,
}

impl Gate {
    pub fn reads(&self) -> impl Iterator<Item = Id> {
        self.args.iter().filter_map(|arg| arg.node())
    }

    /// Whether this gate, or one inside it, passes the test.
    pub fn holds(&self, test: &impl Fn(&GateKind) -> bool) -> bool {
        test(&self.kind)
            || match &self.kind {
                GateKind::Action(_) => false,
                GateKind::Cycle(cycle) => cycle.body.gates.iter().any(|gate| gate.holds(test)),
                GateKind::Region(body) => body.gates.iter().any(|gate| gate.holds(test)),
                GateKind::Rank(rank) => rank.die.gates.iter().any(|gate| gate.holds(test)),
            }
    }

    pub fn refuses(&self) -> bool {
        self.holds(&|kind| matches!(kind, GateKind::Action(Action::Stop(why)) if why.kind == diagnostic::Kind::Refused))
    }

    /// Whether its outputs are not settled by its operands.
    pub fn branches(&self) -> bool {
        self.holds(&|kind| {
            matches!(kind, GateKind::Action(Action::Chance { .. } | Action::Choose(_)))
        })
    }
}

impl Runnable for Net {
    const FORM: Form = Form::Flat;

    fn slice(
        circuit: &Circuit,
        inputs: Vec<Id>,
        result: Wire,
        roots: &[Id],
        checks: Checks,
    ) -> Net {
        let live = circuit.live(result, roots, checks);
        let mut scopes = vec![Vec::new(); circuit.scopes.len()];
        for id in (0..circuit.nodes.len()).filter(|&id| live[id]) {
            scopes[circuit.nodes[id].scope.0 as usize].push(id as Id);
        }
        let results = vec![result.known().map_or(result, Wire::Known)];
        let is_live = |wire: &Wire| wire.node().is_some_and(|id| live[id as usize]);
        let is_read = |sort: &&Sort| sort.places.iter().any(is_live);
        Net {
            inputs,
            gates: circuit.gates(Scope::default(), &scopes, &live),
            results,
            unused: circuit.size() as Id,
            ranges: circuit.nodes.iter().map(|node| node.range).collect(),
            sorts: circuit.sorts.iter().filter(is_read).cloned().collect(),
        }
    }
}

impl Circuit {
    fn add_checks(&self, checks: Checks, work: &mut Vec<Id>) {
        let mut seen = vec![false; self.check_sets.len()];
        let mut sets = vec![checks];
        while let Some(Checks(set)) = sets.pop() {
            match self.check_sets[set as usize] {
                _ if std::mem::replace(&mut seen[set as usize], true) => {}
                CheckSet::One(id) => work.push(id),
                CheckSet::Both(a, b) => sets.extend([a, b]),
            }
        }
    }

    pub(super) fn loop_at(&self, id: Option<Id>) -> Option<(&Loop, &[Wire])> {
        let node = &self.nodes[id? as usize];
        match &node.kind {
            Kind::Loop(body) => Some((body, &node.args)),
            _ => None,
        }
    }

    /// For each node, whether `result`, the effects in `roots` or their `checks` need it.
    pub fn live(&self, result: Wire, roots: &[Id], checks: Checks) -> Vec<bool> {
        let mut work: Vec<Id> = roots.iter().copied().chain(result.node()).collect();
        self.add_checks(checks, &mut work);
        let mut entered = vec![false; self.scopes.len()];
        let mut live = vec![false; self.nodes.len()];
        while let Some(id) = work.pop() {
            if std::mem::replace(&mut live[id as usize], true) {
                continue;
            }
            let node = &self.nodes[id as usize];
            let mut scope = node.scope.0 as usize;
            while !std::mem::replace(&mut entered[scope], true) {
                work.extend(match self.scopes[scope].owner {
                    Owner::None => None,
                    Owner::Loop(id) => Some(id),
                    Owner::Side(when, _) => when.node(),
                });
                scope = self.scopes[scope].parent.0 as usize;
            }
            match &node.kind {
                Kind::Input => {}
                Kind::Action(_) => work.extend(node.args.iter().filter_map(|arg| arg.node())),
                Kind::Loop(body) => work.push(body.carried[0]),
                Kind::Exit(n) => {
                    work.extend(self.loop_at(node.args[0].node()).map(|(body, _)| body.carried[*n]))
                }
                Kind::Carried(n) => {
                    let Owner::Loop(owner) = self.scopes[node.scope.0 as usize].owner else {
                        continue;
                    };
                    let ends =
                        self.loop_at(Some(owner)).map(|(body, first)| [first[*n], body.next[*n]]);
                    work.extend(ends.into_iter().flatten().filter_map(Wire::node));
                }
            }
        }
        live
    }

    fn gates(&self, scope: Scope, scopes: &[Vec<Id>], live: &[bool]) -> Vec<Gate> {
        let gate = |&id: &Id| {
            let node = &self.nodes[id as usize];
            match &node.kind {
                Kind::Action(action) => Some(Gate {
                    kind: GateKind::Action(action.clone()),
                    args: node.args.to_vec(),
                    outs: vec![id],
                }),
                Kind::Loop(body) => Some(self.cycle(id, body, scopes, live)),
                Kind::Input | Kind::Carried(_) | Kind::Exit(_) => None,
            }
        };
        scopes[scope.0 as usize].iter().filter_map(gate).collect()
    }

    fn cycle(&self, id: Id, source: &Loop, scopes: &[Vec<Id>], live: &[bool]) -> Gate {
        let mut body = Net { gates: self.gates(source.scope, scopes, live), ..Net::default() };
        let (mut args, mut outs, mut exits) = (Vec::new(), Vec::new(), Vec::new());
        for (n, &carried) in source.carried.iter().enumerate().filter(|(_, id)| live[**id as usize])
        {
            // A loop's exits are added right after it.
            let exit = id + 1 + n as Id;
            if live[exit as usize] {
                outs.push(exit);
                exits.push(args.len());
            }
            args.push(self.nodes[id as usize].args[n]);
            body.inputs.push(carried);
            body.results.push(source.next[n].known().map_or(source.next[n], Wire::Known));
        }
        let read = body
            .gates
            .iter()
            .flat_map(Gate::reads)
            .chain(body.results.iter().filter_map(|wire| wire.node()));
        let mut outer: Vec<Id> =
            read.filter(|&id| self.nodes[id as usize].scope != source.scope).collect();
        outer.sort_unstable();
        outer.dedup();
        let cycle =
            Cycle { body, exits, counted: source.counted, counter: None, span: source.span };
        let mut gate = Gate { kind: GateKind::Cycle(Box::new(cycle)), args, outs };
        outer.into_iter().for_each(|id| gate.carry(id));
        gate
    }
}

impl Gate {
    /// Makes a loop hold a value from outside in its state, unchanged.
    pub fn carry(&mut self, id: Id) {
        if let GateKind::Cycle(cycle) = &mut self.kind
            && !cycle.body.inputs.contains(&id)
        {
            self.args.push(Wire::Node(id));
            cycle.body.inputs.push(id);
            cycle.body.results.push(Wire::Node(id));
        }
    }
}
