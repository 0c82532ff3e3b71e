//! A net with its loops opened out, for following a value wherever it goes.

use rustc_hash::FxHashMap;

use super::{Action, Chance, Gate, GateKind, Id, Net, Wire};
use crate::core::ir::{Build, Op};

#[derive(Default)]
pub(super) struct Graph<'n> {
    pub makers: FxHashMap<Id, &'n Gate>,
    pub readers: FxHashMap<Id, Vec<&'n Gate>>,
    /// The values that a loop passes on as one another.
    pub carried: FxHashMap<Id, Vec<Wire>>,
    pub answer: Option<Id>,
    pub inputs: &'n [Id],
}

impl<'n> Graph<'n> {
    pub fn new(net: &'n Net) -> Self {
        let mut graph =
            Graph { answer: net.results[0].node(), inputs: &net.inputs, ..Graph::default() };
        graph.add(net);
        graph
    }

    fn add(&mut self, net: &'n Net) {
        for gate in &net.gates {
            let GateKind::Cycle(cycle) = &gate.kind else {
                self.makers.insert(gate.outs[0], gate);
                gate.reads().for_each(|id| self.readers.entry(id).or_default().push(gate));
                continue;
            };
            let (body, exits) = (
                &cycle.body,
                cycle.exits.iter().copied().zip(gate.outs.iter().map(|&id| Wire::Node(id))),
            );
            for (n, wire) in gate
                .args
                .iter()
                .copied()
                .enumerate()
                .chain(body.results.iter().copied().enumerate())
                .chain(exits)
            {
                self.carried.entry(body.inputs[n]).or_default().push(wire);
                wire.node().into_iter().for_each(|id| {
                    self.carried.entry(id).or_default().push(Wire::Node(body.inputs[n]))
                });
            }
            self.add(body);
        }
    }

    pub fn maker(&self, wire: Wire) -> Option<&'n Gate> {
        self.makers.get(&wire.node()?).copied()
    }

    pub fn operation(&self, wire: Wire) -> Option<(&'n Op, &'n [Wire])> {
        self.maker(wire).and_then(|gate| Some((gate.operation()?, &gate.args[..])))
    }

    /// The columns of a loop's state that are piles which lose just one card at each turn, and the
    /// pick of each.
    pub fn drawn_each_turn(&self, body: &Net) -> Vec<(usize, Id)> {
        let drawn = |(n, (&pile, &next)): (usize, (&Id, &Wire))| {
            let pick = self.drawn(self.maker(next)?)?;
            (pick.args == [Wire::TRUE, Wire::Node(pile)]).then(|| (n, pick.outs[0]))
        };
        body.inputs.iter().zip(&body.results).enumerate().filter_map(drawn).collect()
    }

    /// The pick whose card this gate takes out of the pile that it was picked from.
    pub fn drawn(&self, gate: &Gate) -> Option<&'n Gate> {
        let (Op::Build(Build::Without), &[pile, gone]) = (gate.operation()?, &gate.args[..]) else {
            return None;
        };
        let gone = self.maker(gone)?;
        let (Op::Build(Build::List), &[card]) = (gone.operation()?, &gone.args[..]) else {
            return None;
        };
        self.maker(card).filter(|pick| pick.is_pick() && pick.args[1] == pile)
    }
}

impl Gate {
    pub fn operation(&self) -> Option<&Op> {
        if let GateKind::Action(Action::Op(op)) = &self.kind { Some(op) } else { None }
    }

    pub(super) fn is_pick(&self) -> bool {
        matches!(self.kind, GateKind::Action(Action::Chance { chance: Chance::Pick(_), .. }))
    }
}
