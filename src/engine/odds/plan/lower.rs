//! Turning a schedule into stages. It works backwards, so that each stage knows what is needed
//! after it and keeps nothing else.

use std::collections::BTreeSet;
use std::mem::{Discriminant, discriminant};
use std::sync::Arc;

use super::ahead::{Ahead, Readers};
use super::schedule::{Item, schedule};
use super::{Factor, FactorKind, Loop, Plan, Planning, Stage, Step};
use crate::core::ir::{Op, Word};
use crate::engine::circuit::{
    Action, Chance, Code, Cycle, Gate, GateKind, Id, Net, Operand, Rank, Wire,
};

/// Stands for a column that nothing reads.
const UNREAD: Id = Id::MAX;

pub struct Lowering {
    planning: Planning,
    /// What each cache is for. Rolls of one kind share a cache, and a region has its own.
    caches: Vec<Option<(Discriminant<Chance>, Word)>>,
    shared: Vec<usize>,
    /// The last id given to a gate that is not the net's. They count down from the top.
    spare_id: Id,
    /// How many stages can clear what is no longer needed.
    aheads: usize,
    pub ordered: bool,
}

impl Lowering {
    pub fn new(planning: Planning) -> Self {
        Lowering {
            planning,
            caches: Vec::new(),
            shared: Vec::new(),
            spare_id: UNREAD,
            aheads: 0,
            ordered: true,
        }
    }

    pub fn net(&mut self, net: &Net) -> Plan {
        let put_off = |gate: &Gate| self.planning.deferred && gate.refuses();
        let (last, gates): (Vec<_>, Vec<_>) = net.gates.iter().cloned().partition(put_off);
        let read = last.iter().flat_map(Gate::reads).map(Wire::Node);
        let rest = Net {
            inputs: net.inputs.clone(),
            gates,
            results: read.chain(net.results.clone()).collect(),
            ..Net::default()
        };
        let mut items = self.schedule(&rest);
        items.extend(last.iter().map(Item::Gate));
        self.items(&items, Some(&net.inputs), net.results.clone()).0
    }

    fn schedule<'a>(&mut self, net: &'a Net) -> Vec<Item<'a>> {
        let (items, ordered) = schedule(net, self.planning);
        self.ordered &= ordered;
        items
    }

    /// A plan that gives `wanted`, and its input columns: `inputs`, or else just those it reads.
    fn items(
        &mut self,
        mut items: &[Item],
        inputs: Option<&[Id]>,
        mut wanted: Vec<Wire>,
    ) -> (Plan, Vec<Id>) {
        let (mut steps, mut all, mut before_loop) = (Vec::new(), Vec::new(), false);
        let clears =
            !self.planning.in_order && items.iter().filter(|item| item.draws()).count() > 1;
        if clears {
            flatten(items, &mut |gate| all.push(gate.into()));
        }
        let (mut done, readers) = (all.len(), Arc::new(Readers::new(all, &wanted)));
        loop {
            // All that goes into a loop is read.
            let ahead =
                (!std::mem::take(&mut before_loop)).then(|| Ahead::new(&readers, done, &wanted));
            let ahead = ahead.flatten().map(|ahead| (self.aheads, ahead));
            self.aheads += usize::from(ahead.is_some());
            let (before, factor, gates) = last_stage(items);
            let mut live: BTreeSet<Id> = wanted.iter().filter_map(|wire| wire.node()).collect();
            for gate in gates.iter().rev() {
                gate.outs.iter().for_each(|id| _ = live.remove(id));
                live.extend(gate.reads());
            }
            if clears {
                flatten(&items[before.len()..], &mut |_| done -= 1);
            }
            items = before;
            if let Some(Item::Gate(gate @ Gate { kind: GateKind::Cycle(_), .. })) = factor {
                let (step, columns, first) = self.cycle(gate, &live);
                steps.extend([stage(None, &columns, &[], &gates, &wanted, ahead), step]);
                wanted = first;
                before_loop = true;
                continue;
            }
            let (drawn, kind, keys) =
                factor.map(|item| self.factor(item, &live)).unwrap_or_default();
            drawn.iter().for_each(|id| _ = live.remove(id));
            live.extend(keys.iter().filter_map(|key| key.node()));
            let columns =
                inputs.filter(|_| items.is_empty()).map_or_else(|| Vec::from_iter(live), Vec::from);
            let factor = kind.map(|kind| {
                let column = |key: &Wire| columns.iter().position(|&id| *key == Wire::Node(id));
                let keys = keys.iter().map(|key| {
                    column(key).map_or(Operand::Word(key.known().unwrap_or(0)), Operand::At)
                });
                Factor { cache: self.cache(&kind), kind, keys: keys.collect(), width: drawn.len() }
            });
            steps.push(stage(factor, &columns, &drawn, &gates, &wanted, ahead));
            if items.is_empty() {
                steps.reverse();
                return (Plan(steps), columns);
            }
            wanted = columns.into_iter().map(Wire::Node).collect();
        }
    }

    /// A factor's outputs, what it is, and its keys.
    fn factor(
        &mut self,
        item: &Item,
        live: &BTreeSet<Id>,
    ) -> (Vec<Id>, Option<FactorKind>, Vec<Wire>) {
        match item {
            Item::Region(items) => {
                if let [
                    only @ Item::Gate(Gate {
                        kind: GateKind::Action(_) | GateKind::Region(_) | GateKind::Rank(_),
                        ..
                    }),
                ] = items.as_slice()
                {
                    return self.factor(only, live);
                }
                let mut outs = Vec::new();
                flatten(items, &mut |gate| {
                    outs.extend(gate.outs.iter().filter(|id| live.contains(id)))
                });
                let (plan, keys) =
                    self.items(items, None, outs.iter().map(|&id| Wire::Node(id)).collect());
                (outs, Some(FactorKind::Region(plan)), keys.into_iter().map(Wire::Node).collect())
            }
            Item::Gate(gate) => {
                let kind = match gate.kind {
                    GateKind::Action(Action::Chance { chance, idle, .. }) => {
                        Some(FactorKind::Chance { chance, idle })
                    }
                    GateKind::Action(Action::Choose(ref choice)) => {
                        Some(FactorKind::Choice(choice.clone()))
                    }
                    GateKind::Region(ref body) => {
                        let kind = FactorKind::Region(self.net(body));
                        return (gate.outs.clone(), Some(kind), gate.args[1..].to_vec());
                    }
                    GateKind::Rank(ref rank) => {
                        let Rank { ref die, descending, wanted, last } = **rank;
                        let rank = Rank { die: self.net(die), descending, wanted, last };
                        let kind = FactorKind::Rank(rank);
                        return (gate.outs.clone(), Some(kind), gate.args[1..].to_vec());
                    }
                    _ => None,
                };
                (gate.outs.clone(), kind, gate.args.clone())
            }
        }
    }

    fn cache(&mut self, kind: &FactorKind) -> usize {
        let purpose = match kind {
            FactorKind::Chance { chance, idle } => Some((discriminant(chance), *idle)),
            _ => None,
        };
        self.shared.iter().copied().find(|&cache| self.caches[cache] == purpose).unwrap_or_else(
            || {
                self.shared.extend(purpose.map(|_| self.caches.len()));
                self.caches.push(purpose);
                self.caches.len() - 1
            },
        )
    }

    /// A loop that also carries what is `live` after it, its columns at the end, and at the start.
    fn cycle(&mut self, gate: &Gate, live: &BTreeSet<Id>) -> (Step, Vec<Id>, Vec<Wire>) {
        let mut gate = gate.clone();
        for &id in live {
            if !gate.outs.contains(&id) {
                gate.carry(id);
            }
        }
        let GateKind::Cycle(cycle) = gate.kind else { unreachable!("only loops come here") };
        let Cycle { body, exits, counted, counter, span } = *cycle;
        let mut columns: Vec<Id> =
            body.inputs.iter().map(|id| live.get(id).copied().unwrap_or(UNREAD)).collect();
        exits.iter().zip(&gate.outs).for_each(|(&exit, &id)| columns[exit] = id);

        // So that rows merge, one that leaves the loop forgets what nothing reads afterwards, and
        // one that goes round again forgets what the next turn won't read.
        let read = body.gates.iter().flat_map(Gate::reads);
        let read = BTreeSet::from_iter(read.chain(body.results.iter().filter_map(|it| it.node())));
        let (mut results, mut clearing) = (body.results.clone(), Vec::new());
        for (n, result) in results.iter_mut().enumerate().skip(1) {
            let if_wanted = |wanted| if wanted { *result } else { Wire::FALSE };
            let arms = [read.contains(&body.inputs[n]), columns[n] != UNREAD].map(if_wanted);
            if arms != [*result; 2] && counter != Some(n) {
                self.spare_id -= 1;
                let (kind, args) = (
                    GateKind::Action(Action::Op(Op::Select)),
                    vec![body.results[0], arms[0], arms[1]],
                );
                clearing.push(Gate { kind, args, outs: vec![self.spare_id] });
                *result = Wire::Node(self.spare_id);
            }
        }
        let mut items = self.schedule(&body);
        items.extend(clearing.iter().map(Item::Gate));
        let (body, _) = self.items(&items, Some(&body.inputs), results);
        (Step::Loop(Loop { body, counted, counter, span }), columns, gate.args)
    }
}

/// Splits off the last factor and the gates after it. A loop that draws nothing is slow, and a list
/// is often the same for many rolls, so a loop that follows the building of one starts a stage.
fn last_stage<'a, 'b>(
    items: &'a [Item<'b>],
) -> (&'a [Item<'b>], Option<&'a Item<'b>>, Vec<&'b Gate>) {
    let mut gates = Vec::new();
    let (mut before, mut factor) = (items, None);
    while let [earlier @ .., item] = before {
        // A stage puts its refusals together, and each option must keep an outcome of its own.
        if matches!(item, Item::Gate(Gate { kind: GateKind::Action(Action::Choose(_)), .. }))
            && gates.iter().any(|gate: &&Gate| gate.refuses())
        {
            break;
        }
        before = earlier;
        match item {
            Item::Gate(gate) if !gate.branches() => gates.push(*gate),
            _ => factor = Some(item),
        }
        let builds = |item: &Item| matches!(item, Item::Gate(gate) if matches!(gate.kind, GateKind::Action(Action::Op(Op::Build(_)))));
        let mut same_stage = before
            .iter()
            .rev()
            .take_while(|item| matches!(item, Item::Gate(gate) if !gate.branches()));
        if factor.is_some()
            || (matches!(item, Item::Gate(Gate { kind: GateKind::Cycle(_), .. }))
                && same_stage.any(builds))
        {
            break;
        }
    }
    gates.reverse();
    (before, factor, gates)
}

fn flatten(items: &[Item], visit: &mut impl FnMut(&Gate)) {
    for item in items {
        match item {
            Item::Gate(gate) => visit(gate),
            Item::Region(items) => flatten(items, visit),
        }
    }
}

fn stage(
    factor: Option<Factor>,
    columns: &[Id],
    drawn: &[Id],
    gates: &[&Gate],
    wanted: &[Wire],
    ahead: Option<(usize, Ahead)>,
) -> Step {
    let inputs = [columns, drawn].concat();
    let kept: BTreeSet<Id> = wanted.iter().filter_map(|wire| wire.node()).collect();
    let merges = ahead.is_some() || !inputs.iter().all(|id| kept.contains(id));
    Step::Stage(Stage { factor, code: Code::new(&inputs, gates, wanted), merges, ahead })
}
