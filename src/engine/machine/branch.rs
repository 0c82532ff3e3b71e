//! `If`. When the condition is unknown, both sides are traced, and their writes are joined.

use super::{Flow, Guards, Halt, Machine, Symbolic};
use crate::core::ir::{Reg, Step};
use crate::engine::circuit::{Form, Wire};

/// Something for the machine to do, perhaps more than once.
pub type Work<'w> = &'w dyn Fn(&mut Machine) -> Flow;

/// Cells and their new values, in order of cell.
pub type Writes = Vec<(usize, Symbolic)>;

/// A moment of the trace that can be gone back to.
#[derive(Clone, Copy)]
pub struct Mark {
    journal: usize,
    facts: usize,
    pub roots: usize,
    may_fail: usize,
    deeds: usize,
}

impl Machine<'_> {
    pub(super) fn branch(&mut self, when: Symbolic, then: &[Step], otherwise: &[Step]) -> Flow {
        self.fork_in(
            when,
            &|machine| machine.block(then),
            &|machine| machine.block(otherwise),
            &[then, otherwise],
        )
    }

    /// Does something only if a condition holds.
    pub(super) fn only_if(&mut self, when: Symbolic, then: Work) -> Flow {
        self.fork(when, then, &|_| Ok(()))
    }

    pub(super) fn fork(&mut self, when: Symbolic, then: Work, otherwise: Work) -> Flow {
        self.fork_in(when, then, otherwise, &[])
    }

    /// As `fork`, where the two sides run these blocks, whose own registers need no joining.
    pub(super) fn fork_in(
        &mut self,
        when: Symbolic,
        then: Work,
        otherwise: Work,
        blocks: &[&[Step]],
    ) -> Flow {
        let control = self.control;
        self.control = self.circuit.both(control, when.checks);
        let flow = match when.wire.known() {
            Some(0) => otherwise(self),
            Some(_) => then(self),
            None => self.both_sides(when.wire, then, otherwise, blocks),
        };
        self.control = control;
        flow
    }

    #[inline(never)]
    fn both_sides(&mut self, when: Wire, then: Work, otherwise: Work, blocks: &[&[Step]]) -> Flow {
        match (self.side(when, true, then, blocks)?, self.side(when, false, otherwise, blocks)?) {
            (None, None) => return Err(Halt::Stopped),
            (Some(writes), None) | (None, Some(writes)) => {
                writes.into_iter().for_each(|(cell, content)| self.set_cell(cell, content))
            }
            (Some(then), Some(otherwise)) => {
                let mut cells: Vec<usize> =
                    then.iter().chain(&otherwise).map(|write| write.0).collect();
                cells.sort_unstable();
                cells.dedup();
                for cell in cells {
                    let [a, b] = [&then, &otherwise].map(|writes| {
                        match writes.binary_search_by_key(&cell, |write| write.0) {
                            Ok(n) => writes[n].1,
                            Err(_) => self.cells[cell],
                        }
                    });
                    let joined = Symbolic {
                        wire: match self.is_in_memory(cell) {
                            true => self.circuit.either(a.wire, b.wire),
                            false => {
                                self.circuit.joined(when, a.wire, b.wire, &mut self.world.heap)
                            }
                        },
                        checks: self.circuit.both(a.checks, b.checks),
                    };
                    self.set_cell(cell, joined);
                }
            }
        }
        Ok(())
    }

    /// Traces a side as if `when` had this truth, and takes its writes back. `None` if it is sure
    /// to stop.
    fn side(
        &mut self,
        when: Wire,
        truth: bool,
        work: Work,
        blocks: &[&[Step]],
    ) -> Flow<Option<Writes>> {
        if blocks
            .get(usize::from(!truth))
            .map_or(!truth && !blocks.is_empty(), |block| block.is_empty())
        {
            return Ok(Some(Writes::new()));
        }
        let (guards, mark, form) = (self.guards, self.watch(), self.circuit.form);
        let holds = if truth { when } else { self.circuit.not(when) };
        self.facts.learn(holds, true, &mut self.circuit);
        if form == Form::Branching {
            self.circuit.open_side(when, truth);
        } else {
            let [path, dice] =
                [guards.path, guards.dice].map(|guard| self.circuit.and(guard, holds));
            self.guards = Guards { path, dice, ..guards };
        }
        let flow = work(self);
        if form == Form::Branching {
            self.circuit.close_scope();
        }
        self.guards = guards;
        self.take_back(mark, flow, blocks)
    }

    /// Starts noting writes, until `take_back` or `let_stand`.
    pub(super) fn watch(&mut self) -> Mark {
        self.watchers += 1;
        Mark {
            journal: self.journal.len(),
            facts: self.facts.mark(),
            roots: self.roots.len(),
            may_fail: self.may_fail.len(),
            deeds: self.deeds.found.len(),
        }
    }

    pub(super) fn let_stand(&mut self) {
        self.watchers -= 1;
        if self.watchers == 0 {
            self.journal.clear();
        }
    }

    /// Drops the effects that were traced since `mark`.
    pub(super) fn drop_effects(&mut self, mark: Mark) {
        self.roots.truncate(mark.roots);
        self.may_fail.truncate(mark.may_fail);
        self.deeds.found.truncate(mark.deeds);
    }

    /// Undoes all that was traced since `mark`.
    pub(super) fn abandon(&mut self, mark: Mark) {
        self.drop_effects(mark);
        _ = self.take_back(mark, Ok(()), &[]);
    }

    /// Undoes the writes since `mark` and gives them, or `None` if their path is sure to stop.
    /// Those to the own registers of the `blocks` that ran are dropped.
    pub(super) fn take_back(
        &mut self,
        mark: Mark,
        flow: Flow,
        blocks: &[&[Step]],
    ) -> Flow<Option<Writes>> {
        self.watchers -= 1;
        self.facts.forget_since(mark.facts);
        let mut writes = Writes::new();
        for (cell, old) in self.journal.drain(mark.journal..).rev() {
            // The frames of calls that have ended are gone.
            if let Some(content) = self.cells.get_mut(cell) {
                writes.push((cell, std::mem::replace(content, old)));
            }
        }
        for block in blocks.iter().filter(|block| !block.is_empty()) {
            let own = self.blocks.own_registers(block, self.function);
            writes.retain(|write| {
                write.0.checked_sub(self.frame).is_none_or(|reg| !own.contains(&Reg(reg as u32)))
            });
        }
        writes.sort_by_key(|write| write.0);
        writes.dedup_by_key(|write| write.0);
        match flow {
            Ok(()) => Ok(Some(writes)),
            Err(Halt::Stopped) => Ok(None),
            Err(error) => Err(error),
        }
    }
}
