//! Running one instruction.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::deferred::Root;
use super::loops::Turns;
use super::{Care, Flow, Halt, Keep, MAX_REACTION_DEPTH, MAX_RUN_DEPTH, Machine, Symbolic};
use crate::core::diagnostic::{Diagnostic, Kind, Span};
use crate::core::ir::{
    Arg, Bounds, Build, DiceOp, FunctionId, MAX_HEAP_BYTES, MAX_STEPS, NONE, Op, Reason, Reg, Step,
    UNMET, Word, too_many_steps,
};
use crate::engine::circuit::{Action, Checks, Form, Wire};

/// The most nodes that a query's circuit may have.
const MAX_NODES: usize = 3_000_000;
/// The same for the odds, once it depends on the dice which spares are in use. Each read and write of a
/// copy is then a choice among them all, and what takes more than this is hopeless.
const MAX_NODES_IN_DOUBT: usize = 250_000;

impl Machine<'_> {
    pub(super) fn block(&mut self, block: &[Step]) -> Flow {
        self.steps += block.len() as u64 + 1;
        self.depth += 1;
        let flow = match self.deeds.chains {
            0 => block.iter().try_for_each(|step| self.step(step)),
            _ => self.block_in_chain(block),
        };
        self.depth -= 1;
        flow
    }

    /// Stops a run that has outgrown a limit.
    pub(super) fn keep_within_limits(&self, span: Span) -> Flow {
        let too_much = |what: &str| {
            Err(Diagnostic::new(Kind::Limit, what).at(span, "while running this").into())
        };
        let is_in_doubt = self.spares.are_in_doubt && self.circuit.form == Form::Flat;
        let most_nodes = if is_in_doubt { MAX_NODES_IN_DOUBT } else { MAX_NODES };
        if self.steps > self.host.as_ref().map_or(MAX_STEPS, |host| host.steps_allowed()) {
            Err(too_many_steps(span).into())
        } else if self.world.heap.bytes() > MAX_HEAP_BYTES {
            too_much(&format!(
                "The rules built more than {} MB of lists and text",
                MAX_HEAP_BYTES >> 20
            ))
        } else if self.circuit.size() > most_nodes || self.outgrown_loop().is_some() {
            too_much(&format!("The answer depends on more than {most_nodes} separate operations"))
        } else if self.cancel.is_some_and(|it| it.load(Ordering::Relaxed)) {
            too_much("The work was stopped")
        } else if self.depth > MAX_RUN_DEPTH {
            too_much(&format!(
                "Rules and blocks stand more than {MAX_RUN_DEPTH} deep inside one another"
            ))
        } else {
            Ok(())
        }
    }

    pub(super) fn step(&mut self, step: &Step) -> Flow {
        match step {
            Step::Op { to, op, args, span } => self.op(*to, op, args, *span),
            Step::Call { to, function, args, span } => self.call(*to, *function, args, *span),
            Step::Duplicate { to, original, count, span } => {
                self.duplicate(*to, *original, *count, *span)
            }
            Step::If { when, then, otherwise } => self.branch(self.read(*when), then, otherwise),
            Step::While { again, over: Some(over), body, span, .. } => {
                self.each(*again, *over, body, *span)
            }
            Step::While { again, over: None, counter, body, counted, span } => {
                let again = self.frame + again.0 as usize;
                let turn = &|machine: &mut Machine| machine.counted_turn(*counter, body);
                let known = |arg| self.read(arg).wire.known();
                let repeats = counter.is_some_and(|(next, high)| {
                    known(next.into()).zip(known(high)).is_some_and(|(next, high)| next < high)
                });
                self.repeat(Turns { again, turn, body, counted: *counted, repeats, span: *span })
            }
            Step::Explain(block) if self.host.as_ref().is_some_and(|host| host.explains()) => {
                self.block(block)
            }
            _ => self.simple_step(step),
        }
    }

    /// The steps that hold no others. They are kept apart to keep the stack shallow.
    #[inline(never)]
    fn simple_step(&mut self, step: &Step) -> Flow {
        match step {
            Step::Copy { to, from } => self.write(*to, self.read(*from)),
            Step::Text { to, text } => {
                let word = self.world.heap.intern(text);
                self.write(*to, word);
            }
            Step::Load { to, place } => {
                let content = self.load(place);
                self.write(*to, content);
            }
            Step::Store { place, from } => self.store(place, self.read(*from)),
            Step::Stop { when, reason, args } => {
                self.condition.take_if(|condition| Arc::ptr_eq(condition, reason));
                _ = self.stop(self.read(*when), reason, args, true)?
            }
            Step::Check { to, from, when, reason, args } => {
                let (content, checks) =
                    (self.read(*from), self.stop(self.read(*when), reason, args, false)?);
                let checks = self.circuit.both(content.checks, checks);
                self.write(*to, Symbolic { checks, ..content });
            }
            Step::Tell { what, args } => {
                let args: Vec<Word> = args.iter().map(|&arg| self.word(arg)).collect();
                self.host.iter_mut().for_each(|host| host.tell(what, &args, self.world));
            }
            Step::Reach(point) => match (self.read(*point).wire, &mut self.host) {
                (point, Some(host)) => host.reach(point.known().unwrap_or(0) as u32),
                (point, None) if self.tracing.keep == Keep::Coverage => {
                    let id =
                        self.circuit.effect(Action::Reach, &[self.guards.path, point], Bounds::ANY);
                    self.roots.push((Root::Node(id), Checks::NONE));
                }
                _ => {}
            },
            _ => self.chance(step)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn op(&mut self, to: Reg, op: &Op, args: &[Arg], span: Span) -> Flow {
        if let (Op::Arith(arith), &[a, b]) = (op, args)
            && let (a, b) = (self.read(a), self.read(b))
            && let (Some(x), Some(y)) = (a.wire.known(), b.wire.known())
            && let (word, false) = arith.apply(x, y)
        {
            let checks = self.circuit.both(a.checks, b.checks);
            self.write(to, Symbolic { wire: Wire::Known(word), checks });
            return Ok(());
        }
        let (mut wires, mut checks) = self.operands(args);
        if self.host.is_none() && matches!(op, Op::Build(it) if it.orders_sheets()) {
            if let Some(wire) = self.by_birth(op, &wires) {
                self.write(to, Symbolic { wire, checks });
                return Ok(());
            }
            self.orders_sheets = true;
        }
        let (wire, overflow) = if let Some(words) =
            wires.iter().map(|wire| wire.known()).collect::<Option<Vec<_>>>()
        {
            let (heap, names) = self.world.heap_and_names();
            let effort = heap.effort;
            let (word, overflow) = op.apply(&words, heap, names);
            self.steps += match op {
                Op::Build(Build::Extern(_)) => (heap.effort - effort) / 30,
                Op::Build(_) => words
                    .iter()
                    .chain([&word])
                    .map(|&pack| heap.items(pack).len() as u64 / 16)
                    .sum(),
                _ => 0,
            };
            (Wire::Known(word), Wire::Known(overflow.into()))
        } else {
            // A path that isn't taken may have wild bounds or a wild tape, and must not pay for them.
            if let (Op::Build(Build::Range), [_, wild])
            | (Op::Build(Build::Extern(_)), [wild, ..]) = (op, &mut wires[..])
            {
                *wild = self.circuit.select(self.guards.path, *wild, Wire::Known(NONE));
            }
            let overflow =
                if self.circuit.careful { self.circuit.overflows(op, &wires) } else { Wire::FALSE };
            let wire = self.circuit.op(op, &wires, &mut self.world.heap);
            self.may_fail.extend(wire.node().filter(|_| self.circuit.is_near_overflow(op, &wires)));

            (wire, overflow)
        };
        if overflow != Wire::FALSE {
            checks = self.stop(
                Symbolic { wire: overflow, checks },
                &Arc::new(overflow_reason(op, span)),
                &[],
                false,
            )?;
        }
        self.write(to, Symbolic { wire, checks });
        Ok(())
    }

    fn call(&mut self, to: Reg, id: FunctionId, args: &[Arg], span: Span) -> Flow {
        self.keep_within_limits(span)?;
        let sure = self.guards.path == Wire::TRUE && self.circuit.scope == Default::default();
        let allowed = if sure { MAX_REACTION_DEPTH } else { self.tracing.reaction_depth };
        if self.calls.len() >= allowed as usize
            && self.calls.iter().filter(|call| call.0 == id).count() >= allowed as usize
        {
            if allowed >= MAX_REACTION_DEPTH {
                return self.fail(Reason::plain(
                    Kind::Runtime,
                    "Reactions keep setting each other off",
                    span,
                ));
            }
            return self.too_deep();
        }
        let function = &self.program.functions[id.0 as usize];
        let frame = self.cells.len();
        for &arg in args {
            self.cells.push(self.read(arg));
        }
        self.cells.resize(frame + function.registers as usize, Symbolic::UNSET);
        let caller = (
            std::mem::replace(&mut self.frame, frame),
            std::mem::replace(&mut self.function, function),
        );
        self.calls.push((id, to));
        let result = self
            .at(args.as_ptr().addr() ^ id.0 as usize, |machine| machine.perform())
            .map(|()| self.read(function.result));
        self.calls.pop();
        (self.frame, self.function) = caller;
        self.cells.truncate(frame);
        self.write(to, result?);
        Ok(())
    }

    /// Stops a path that goes further than this trace follows. If it is taken, there is another.
    pub(super) fn too_deep(&mut self) -> Flow {
        let id = self.circuit.effect(Action::TooDeep, &[self.guards.path], Bounds::ANY);
        self.roots.push((Root::Node(id), Checks::NONE));
        Err(Halt::Stopped)
    }

    /// Stops this path.
    pub(super) fn fail(&mut self, reason: Reason) -> Flow {
        self.stop(1.into(), &Arc::new(reason), &[], true).map(|_| ())
    }

    /// Stops if `when` is true. Unless it is `always` run, it is among the checks that it gives.
    fn stop(
        &mut self,
        when: Symbolic,
        reason: &Arc<Reason>,
        args: &[Arg],
        always: bool,
    ) -> Flow<Checks> {
        let passes = when.wire.known() == Some(0);
        if passes && (!always || when.checks == Checks::NONE) {
            return Ok(when.checks);
        }
        // A play that is refused before it gets to a `given` doesn't meet it.
        let unmet = self.condition.clone().filter(|_| reason.kind == Kind::Refused);
        if self.host.is_some() {
            let args: Vec<Word> = args.iter().map(|&arg| self.word(arg)).collect();
            let stop = reason.diagnostic(&args, &self.world.heap, self.world.names());
            return Err(if unmet.is_some() && stop.message != UNMET {
                stop.help(UNMET)
            } else {
                stop
            }
            .into());
        }
        let (reason, args) = unmet.as_ref().map_or((reason, args), |unmet| (unmet, &[]));
        let (mut wires, _) = self.operands(if passes { &[] } else { args });
        wires.insert(0, self.circuit.and(self.guards.path, when.wire));
        let checks = self.circuit.both(when.checks, self.control);
        let certain = !passes && when.wire.known().is_some();
        if always || certain {
            let root = if self.tracing.care == Care::Deferring && reason.kind == Kind::Refused {
                self.defer(reason, wires)
            } else {
                Root::Node(self.circuit.effect(Action::Stop(reason.clone()), &wires, Bounds::ANY))
            };
            self.roots.push((root, checks));
            self.facts.learn(when.wire, false, &mut self.circuit);
            return if certain { Err(Halt::Stopped) } else { Ok(Checks::NONE) };
        }
        let id = self.circuit.effect(Action::Stop(reason.clone()), &wires, Bounds::ANY);
        self.may_fail
            .extend((self.circuit.and(self.guards.path, when.wire) != Wire::FALSE).then_some(id));
        let own = self.circuit.check(id);
        Ok(self.circuit.both(checks, own))
    }
}

fn overflow_reason(op: &Op, span: Span) -> Reason {
    match op {
        Op::Arith(_) => {
            Reason::plain(Kind::Runtime, "This number is too large to hold in 64 bits", span)
        }
        Op::Build(Build::Dice(_)) => Reason::plain(
            Kind::Limit,
            &format!(
                "These dice have a number past 64 bits, or more than {} terms",
                DiceOp::MOST_TERMS
            ),
            span,
        ),
        Op::Build(Build::Format(_) | Build::Phrase) => Reason::plain(
            Kind::Limit,
            &format!("This text is longer than {} bytes", Op::LONGEST_TEXT),
            span,
        ),
        _ => Reason::plain(
            Kind::Limit,
            &format!("This list is longer than {} items", Op::LONGEST_LIST),
            span,
        ),
    }
}
