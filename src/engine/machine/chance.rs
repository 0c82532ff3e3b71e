//! Chance and choice: the only steps at which play, odds and simulation differ.

use super::{Flow, Host, Machine, Offer, Symbolic, World};
use crate::core::diagnostic::{Diagnostic, Span};
use crate::core::dice::{Counted, Dice};
use crate::core::ir::{Arg, Arith, Bounds, Build, EMPTY, NONE, Op, Reason, Step, Word};
use crate::engine::circuit::{Action, Chance, Form, Wire};

impl Machine<'_> {
    pub(super) fn chance(&mut self, step: &Step) -> Flow {
        let (to, args) = match *step {
            Step::Roll { to, dice, .. } | Step::Deal { to, dice, .. } => (to, vec![dice]),
            Step::Share { to, deal, face, dice_left, faces_left } => {
                (to, vec![deal, face, dice_left, faces_left])
            }
            Step::Pick { to, list, .. } => (to, vec![list]),
            Step::Choose { to, chooser, prompt, options, default, .. } => {
                (to, vec![chooser, prompt, options, default])
            }
            _ => return Ok(()),
        };
        let words: Vec<Word> = args.iter().map(|&arg| self.word(arg)).collect();
        let content = match &mut self.host {
            Some(host) => {
                let rule = if self.calls.is_empty() { "" } else { &self.function.name };
                let word = answer(step, rule, &words, &mut **host, self.world, &mut self.steps)?;
                word.into()
            }
            None => self.leave_open(step, &args)?,
        };
        self.write(to, content);
        Ok(())
    }

    fn leave_open(&mut self, step: &Step, args: &[Arg]) -> Flow<Symbolic> {
        let (wires, checks) = self.operands(args);
        let wire = match *step {
            Step::Deal { to, span, .. } if self.views.deal(self.frame + to.0 as usize, span) => {
                self.unknown(Chance::Pool(span), &wires, Bounds::NATURAL, EMPTY)
            }
            Step::Share { deal: Arg::Reg(deal), .. }
                if self.views.share(self.frame + deal.0 as usize) =>
            {
                self.circuit.op(&Op::Build(Build::Copies), &wires[..2], &mut self.world.heap)
            }
            Step::Roll { pool: false, span, .. } => self.total(wires[0], span)?,
            Step::Roll { span, .. } => return self.pool(Symbolic { wire: wires[0], checks }, span),
            Step::Deal { span, .. } => {
                return self.valid(Symbolic { wire: wires[0], checks }, span);
            }
            Step::Share { .. } => self.share(wires[2], wires[3]),
            Step::Pick { span, .. } => self.pick(wires[0], span),
            Step::Choose { ref choice, .. } if choice.is_live => return Ok(self.read(args[3])),
            Step::Choose { to, ref choice, .. } => {
                self.choices.insert(choice.name.clone());
                let mine = self.tracing.chooser.map_or(Wire::FALSE, |who| {
                    self.circuit.arith(Arith::Equal, wires[0], Wire::Known(who))
                });
                if mine == Wire::FALSE {
                    return Ok(self.read(args[3]));
                }
                self.rolls += 1;
                let operands = [self.circuit.and(self.guards.path, mine), wires[2], wires[3]];
                self.open_choice(choice, &operands, to)
            }
            _ => Wire::FALSE,
        };
        Ok(Symbolic { wire, checks })
    }

    /// The total of some dice.
    pub(super) fn total(&mut self, dice: Wire, span: Span) -> Flow<Wire> {
        let known = self.known_dice(dice, span)?;
        let range = self.totals(dice).unwrap_or(Bounds::ANY);
        if range.low == range.high && known.is_some() {
            return Ok(Wire::Known(range.low));
        }
        let guard = if known.is_some() { self.guards.dice } else { self.guards.path };
        let idle = if range == Bounds::ANY { 0 } else { range.low };
        let total = self.draw(guard, Chance::Total(span), &[dice], range, idle);
        self.may_fail.extend(total.node().filter(|_| known.is_none() && range == Bounds::ANY));
        Ok(total)
    }

    /// The range of the totals that dice can give, if there are few that they can be.
    fn totals(&mut self, dice: Wire) -> Option<Bounds> {
        const MOST_DICE: usize = 32;
        let packs =
            self.circuit.values(dice, &self.world.heap).filter(|packs| packs.len() <= MOST_DICE)?;
        let ends = packs.into_iter().map(|pack| {
            let bounds = self
                .dice_bounds
                .entry(pack)
                .or_insert_with(|| Dice::decode(self.world.heap.items(pack)).bounds());
            bounds.map(|(low, high)| Bounds { low, high })
        });
        ends.reduce(|a, b| Some(a?.hull(b?)))?
    }

    /// An item of a list at random.
    fn pick(&mut self, list: Wire, span: Span) -> Wire {
        if self.circuit.form == Form::Branching || self.circuit.is_list(list) {
            let length = self.circuit.op(&Op::Length, &[list], &mut self.world.heap);
            let range = Bounds { low: 0, high: (self.circuit.range(length).high - 1).max(0) };
            let index = self.unknown(Chance::Index, &[length], range, 0);
            let item = self.circuit.op(&Op::Item, &[list, index], &mut self.world.heap);
            let any = self.circuit.arith(Arith::Less, Wire::FALSE, length);
            return self.circuit.select(any, item, Wire::Known(NONE));
        }
        let (cards, drawn) = match self.circuit.draws_before(list) {
            Some((pile, draws)) => (self.world.heap.items(pile), draws.len()),
            None => (&[][..], 1),
        };
        let (range, idle) = match cards.get(drawn) {
            Some(_) => (Bounds::around(cards.iter().copied()), cards[0]),
            None if drawn == 0 => return Wire::Known(NONE),
            None => (Bounds::ANY, NONE),
        };
        self.unknown(Chance::Pick(span), &[list], range, idle)
    }

    /// How many of the dice that are left show the next face.
    pub(super) fn share(&mut self, dice_left: Wire, faces_left: Wire) -> Wire {
        if faces_left == Wire::TRUE || dice_left == Wire::FALSE {
            return dice_left;
        }
        let range = Bounds { low: 0, high: self.circuit.range(dice_left).high.max(0) };
        self.unknown(Chance::Share, &[dice_left, faces_left], range, 0)
    }

    /// Nothing, but with the check that the dice can be rolled.
    pub(super) fn valid(&mut self, dice: Symbolic, span: Span) -> Flow<Symbolic> {
        if self.known_dice(dice.wire, span)?.is_some() {
            return Ok(Symbolic { wire: Wire::FALSE, ..dice });
        }
        let wire = self.unknown(Chance::Valid(span), &[dice.wire], Bounds::TRUTH, 0);
        self.may_fail.extend(wire.node());
        let own = wire.node().map(|id| self.circuit.check(id)).unwrap_or_default();
        Ok(Symbolic { wire, checks: self.circuit.both(dice.checks, own) })
    }

    pub(super) fn unknown(
        &mut self,
        chance: Chance,
        args: &[Wire],
        range: Bounds,
        idle: Word,
    ) -> Wire {
        self.draw(self.guards.path, chance, args, range, idle)
    }

    fn draw(
        &mut self,
        guard: Wire,
        chance: Chance,
        args: &[Wire],
        range: Bounds,
        idle: Word,
    ) -> Wire {
        self.rolls += 1;
        Wire::Node(self.circuit.effect(
            Action::Chance { chance, idle, eager: self.guards.eager },
            &[&[guard], args].concat(),
            range,
        ))
    }

    /// The dice, if they are known. If they can't be rolled, this path stops.
    pub(super) fn known_dice(&mut self, wire: Wire, span: Span) -> Flow<Option<Dice>> {
        let dice = wire.known().map(|word| Dice::decode(self.world.heap.items(word)));
        if let Some(Err(fault)) = dice.as_ref().map(Dice::validate) {
            let error = fault.at(span);
            self.fail(Reason::plain(error.kind, &error.message, span))?;
        }
        Ok(dice)
    }
}

/// `rule` is the one that the step stands in, unless that is the query.
fn answer(
    step: &Step,
    rule: &str,
    args: &[Word],
    host: &mut dyn Host,
    world: &mut World,
    steps: &mut u64,
) -> Result<Word, Diagnostic> {
    Ok(match *step {
        Step::Roll { span, .. } | Step::Deal { span, .. } => {
            let dice = Dice::decode(world.heap.items(args[0]));
            let name = if let Step::Roll { name: Some(name), .. } = step { name } else { rule };
            host.begin_roll(name, &dice);
            let source = &mut Counted(host, steps);
            match (step, dice.terms.as_slice()) {
                (Step::Roll { pool: true, .. } | Step::Deal { .. }, [(_, term)]) => {
                    term.pool(source).map(|faces| world.heap.pack(&faces))
                }
                _ => dice.roll(source),
            }
            .map_err(|fault| fault.at(span))?
        }
        Step::Share { .. } => {
            let faces = world.heap.items(args[0]);
            (faces.partition_point(|&face| face >= args[1])
                - faces.partition_point(|&face| face > args[1])) as Word
        }
        Step::Choose { ref choice, .. } => match &world.heap.items(args[2]).to_vec()[..] {
            [] if !choice.is_open => args[3],
            options => {
                let (chooser, prompt, default) = (args[0], args[1], args[3]);
                host.choose(&Offer { choice, chooser, prompt, options, default }, world)?
            }
        },
        _ => match world.heap.items(args[0]) {
            [] => NONE,
            items => items[host.pick(items.len())],
        },
    })
}
