//! Loops over lists.
//!
//! Where a list's entries are in sight, the loop is unrolled over them and the list is never built.
//! Where the order of the turns makes no difference, they are taken as the entries were before any
//! sorting, and a run of equal items is taken in one turn.

use super::loops::Turns;
use super::{Flow, Machine, Pools, Symbolic};
use crate::core::diagnostic::Span;
use crate::core::ir::{Arith, Bounds, Build, EMPTY, Op, Over, Reg, Step, Word};
use crate::engine::circuit::{Columns, Entry, Form, Order, Segment, Update, Wire};

/// How many selections between lists are made branches around a loop.
const MOST_SPLITS: u32 = 3;
/// The most known lists that a loop is written out for, and the most items in them all.
const MOST_LISTS: (usize, usize) = (4, 48);
/// How many times a turn is traced to find all that it writes.
const MOST_PROBES: u32 = 4;

#[derive(Clone, Copy)]
struct Each<'w> {
    again: Reg,
    item: Reg,
    body: &'w [Step],
    span: Span,
    /// The list as it was read, for its checks.
    list: Symbolic,
}

/// A loop whose turns can be taken in any order.
struct Fold {
    updates: Vec<(usize, Update)>,
    rolls: bool,
}

impl Fold {
    fn cells(&self, kind: Update) -> impl Iterator<Item = usize> {
        self.updates.iter().filter(move |(_, update)| *update == kind).map(|(cell, _)| *cell)
    }
}

impl Machine<'_> {
    pub(super) fn each(&mut self, again: Reg, over: Over, body: &[Step], span: Span) -> Flow {
        let each = Each { again, item: over.item, body, span, list: self.read(over.list) };
        if self.host.is_none() {
            // Whether a turn is taken at all rests on the list's checks.
            let whole = Symbolic { wire: Wire::TRUE, ..each.list };
            return self
                .only_if(whole, &|machine| machine.each_of(each, each.list.wire, MOST_SPLITS));
        }
        let list = self.word(over.list);
        for index in 0..self.world.heap.items(list).len() {
            self.keep_within_limits(span)?;
            self.write(over.item, self.world.heap.items(list)[index]);
            self.block(body)?;
            if self.word(again.into()) == 0 {
                break;
            }
        }
        Ok(())
    }

    fn each_of(&mut self, each: Each, list: Wire, splits: u32) -> Flow {
        let quiet = !self.blocks.writes(each.body, self.program);
        let Some(segments) = self.circuit.segments(list, &self.world.heap) else {
            if let Some(lists) = self.few_lists(list).filter(|_| quiet && splits > 0) {
                return self.each_among(each, list, &lists);
            }
            let fold = quiet.then(|| self.as_fold(each, list)).transpose()?.flatten();
            let list = match fold.is_some_and(|fold| fold.cells(Update::Chain).next().is_none()) {
                true => self.circuit.op(&Op::Build(Build::AnyOrder), &[list], &mut self.world.heap),
                false => list,
            };
            let length = self.circuit.op(&Op::Length, &[list], &mut self.world.heap);
            return self.by_index(each, &Columns::Whole(list), None, 0, length);
        };
        if let Some((when, a, b)) = self.circuit.selection(list).filter(|_| quiet && splits > 0) {
            let [then, otherwise] = [a, b]
                .map(|list| move |machine: &mut Machine| machine.each_of(each, list, splits - 1));
            return self.fork(Symbolic { wire: when, ..each.list }, &then, &otherwise);
        }
        let rolled = segments.iter().any(|it| it.order.is_none() && self.is_worth_sorting(it));
        self.has_pools |= rolled;
        let unordered = segments.iter().any(|it| {
            it.order.is_some() || !it.entries.iter().all(|it| self.circuit.is_single(it))
        });
        let entries = self.circuit.entries(list, &self.world.heap).unwrap_or_default();
        if quiet
            && (unordered || rolled)
            && let items = self.column(&entries, |entry| entry.item)
            && let Some(fold) = self.as_fold(each, items)?
        {
            return (0..)
                .zip(segments)
                .try_for_each(|(n, it)| self.at(n, |machine| machine.fold(each, &fold, it)));
        }
        self.in_order(each, &entries)
    }

    fn is_worth_sorting(&self, segment: &Segment) -> bool {
        self.circuit.is_worth_sorting(&segment.entries, self.tracing.pools == Pools::Sorted)
    }

    /// In generated code, the known lists that this one can be, if they are few and short.
    fn few_lists(&self, list: Wire) -> Option<Vec<Word>> {
        let heap = &self.world.heap;
        let lists = (self.circuit.form == Form::Branching).then(|| self.circuit.values(list, heap));
        lists.flatten().filter(|lists| {
            let items: usize = lists.iter().map(|&list| heap.items(list).len()).sum();
            (1..=MOST_LISTS.0).contains(&lists.len()) && items <= MOST_LISTS.1
        })
    }

    /// Branches to a loop over whichever of some known lists this one is.
    fn each_among(&mut self, each: Each, list: Wire, lists: &[Word]) -> Flow {
        let first = Wire::Known(lists[0]);
        if lists.len() == 1 {
            return self.each_of(each, first, 0);
        }
        let wire = self.circuit.arith(Arith::Equal, list, first);
        self.fork(
            Symbolic { wire, ..each.list },
            &|machine| machine.each_of(each, first, 0),
            &|machine| machine.each_among(each, list, &lists[1..]),
        )
    }

    fn turn(&mut self, each: Each, item: Wire) -> Flow {
        self.write(each.item, Symbolic { wire: item, ..each.list });
        self.block(each.body)
    }

    /// Takes a turn for each copy of an entry's item, until the loop is broken.
    fn entry(&mut self, each: Each, entry: Entry) -> Flow {
        if !self.circuit.is_single(&entry) {
            return self
                .count_off(each, entry.count, 0, &|machine, _| machine.turn(each, entry.item));
        }
        let again = self.read(each.again.into());
        let wire = self.circuit.and(again.wire, self.facts.narrow(entry.count, &self.circuit));
        self.fork_in(
            Symbolic { wire, ..again },
            &|machine| machine.turn(each, entry.item),
            &|_| Ok(()),
            &[each.body],
        )
    }

    fn in_order(&mut self, each: Each, entries: &[Entry]) -> Flow {
        let (size, most, mut growing, mut taken) =
            (self.circuit.size(), self.most_unrolled(), 0, 0);
        let going = |machine: &Machine, taken| {
            taken < entries.len() && machine.read(each.again.into()).wire != Wire::FALSE
        };
        if self.circuit.form == Form::Branching && going(self, 0) {
            let turn = |machine: &mut Machine, n: usize| {
                machine.entry(each, entries[n]).map(|()| Some(going(machine, n + 1)))
            };
            if self.unroll_in_code(each.body.as_ptr().addr(), each.span, &turn)? {
                return Ok(());
            }
        }
        while self.circuit.form == Form::Flat
            && going(self, taken)
            && growing <= most.0
            && self.circuit.size() - size <= most.1
        {
            let before = self.circuit.size();
            self.keep_within_limits(each.span)?;
            self.at(taken, |machine| machine.entry(each, entries[taken]))?;
            (taken, growing) = (taken + 1, growing + usize::from(self.circuit.size() > before));
        }
        if !going(self, taken) {
            return Ok(());
        }
        let (counts, items) =
            (self.column(entries, |it| it.count), Vec::from_iter(entries.iter().map(|it| it.item)));
        let items = self.circuit.columns(&items, &mut self.world.heap);
        self.by_index(each, &items, Some(counts), taken as i64, Wire::Known(entries.len() as Word))
    }

    /// A list of one part of each entry.
    fn column(&mut self, entries: &[Entry], part: fn(&Entry) -> Wire) -> Wire {
        let parts = Vec::from_iter(entries.iter().map(part));
        self.circuit.op(&Op::Build(Build::List), &parts, &mut self.world.heap)
    }

    /// Loops over a list as it runs, from index `first`. Each item may have a count of its copies.
    fn by_index(
        &mut self,
        each: Each,
        items: &Columns,
        counts: Option<Wire>,
        first: i64,
        length: Wire,
    ) -> Flow {
        self.long_loops.extend(counts.map(|_| (each.body.as_ptr().addr(), self.site())));
        self.count_off(each, length, first, &|machine, index| {
            let item = machine.circuit.row(items, index, &mut machine.world.heap);
            let at = |list| machine.circuit.op(&Op::Item, &[list, index], &mut machine.world.heap);
            match (item, counts.map_or(Wire::TRUE, at)) {
                (item, Wire::TRUE) => machine.turn(each, item),
                (item, count) => machine.entry(each, Entry { count, item }),
            }
        })
    }

    /// Does something for each number from `first` up to `end`, until the loop is broken.
    fn count_off(
        &mut self,
        each: Each,
        end: Wire,
        first: i64,
        work: &dyn Fn(&mut Machine, Wire) -> Flow,
    ) -> Flow {
        let (going, counter) = (self.cells.len(), self.cells.len() + 1);
        let go_on = |machine: &mut Machine, next: Wire| {
            let (again, more) =
                (machine.read(each.again.into()), machine.circuit.arith(Arith::Less, next, end));
            let wire = machine.circuit.and(again.wire, more);
            machine.set_cell(going, Symbolic { wire, ..again });
            machine.set_cell(counter, Symbolic { wire: next, ..each.list });
        };
        let last = match self.circuit.range(end).high {
            most if most >= Op::LONGEST_LIST as i64 => Wire::Known(i64::MAX),
            most => Wire::Known(most.saturating_sub(1).max(0)),
        };
        let turn = |machine: &mut Machine| {
            // It is never past the last, but its range doesn't show that.
            let number = machine.circuit.arith(Arith::Min, machine.cell(counter).wire, last);
            machine.write(each.again, 1);
            work(machine, number)?;
            let next = machine.circuit.arith(Arith::Add, number, Wire::TRUE);
            go_on(machine, next);
            Ok(())
        };
        self.cells.extend([Symbolic::UNSET; 2]);
        go_on(self, Wire::Known(first));
        let flow = self.repeat(Turns {
            again: going,
            turn: &turn,
            body: each.body,
            counted: true,
            span: each.span,
        });
        self.cells.truncate(going);
        flow
    }

    /// Traces a turn on inputs that stand for all that it changes, to see whether order matters.
    fn as_fold(&mut self, each: Each, items: Wire) -> Flow<Option<Fold>> {
        let id = each.body.as_ptr().addr();
        if self.ordered_loops.contains(&id) {
            return Ok(None);
        }
        let length = self.circuit.op(&Op::Length, &[items], &mut self.world.heap);
        let last = self.circuit.range(length).high - 1;
        let index = Wire::Node(self.circuit.input(Bounds { low: 0, high: last }));
        let item = self.circuit.op(&Op::Item, &[items, index], &mut self.world.heap);
        let mut cells: Vec<usize> = Vec::new();
        for _ in 0..MOST_PROBES {
            let (mark, rolled) = (self.watch(), self.rolls);
            let before = Vec::from_iter(cells.iter().map(|_| self.circuit.input(Bounds::ANY)));
            cells.iter().zip(&before).for_each(|(&cell, &id)| {
                self.set_cell(cell, Symbolic { wire: Wire::Node(id), ..each.list })
            });
            let flow = self.turn(each, item);
            let (stops, item_cell) =
                (self.roots.len() > mark.roots, self.frame + each.item.0 as usize);
            self.drop_effects(mark);
            let mut writes =
                self.take_back(mark, flow, &[each.body])?.filter(|_| !stops).unwrap_or_default();
            writes.retain(|write| write.0 != item_cell && write.1.wire != self.cells[write.0].wire);
            let (written, after): (Vec<_>, Vec<_>) =
                writes.into_iter().map(|(cell, content)| (cell, content.wire)).unzip();
            if stops || written.contains(&(self.frame + each.again.0 as usize)) {
                break;
            } else if written != cells {
                cells = written;
            } else if let Some(updates) = self.circuit.updates(&before, &after) {
                return Ok(Some(Fold {
                    updates: cells.into_iter().zip(updates).collect(),
                    rolls: self.rolls > rolled,
                }));
            } else {
                break;
            }
        }
        self.ordered_loops.insert(id);
        Ok(None)
    }

    /// Takes the turns of one segment, in whatever order is cheapest.
    fn fold(&mut self, each: Each, fold: &Fold, mut segment: Segment) -> Flow {
        let chains = Vec::from_iter(fold.cells(Update::Chain));
        self.rerolls |= fold.rolls && !chains.is_empty() && self.is_worth_sorting(&segment);
        if matches!(self.tracing.pools, Pools::Together | Pools::Sorted)
            && self.is_worth_sorting(&segment)
        {
            if chains.is_empty() {
                segment = Segment {
                    entries: self.circuit.sort_words(&segment.entries, false),
                    order: None,
                };
            } else {
                let list = self.circuit.arranged(segment.clone(), &mut self.world.heap);
                let entries = list.and_then(|list| self.circuit.entries(list, &self.world.heap));
                segment = entries.map_or(segment, |entries| Segment { entries, order: None });
            }
        }
        // The dice of a turn needn't wait for whatever decides that there is a loop at all.
        let guards = self.guards;
        if self.tracing.pools == Pools::Apart {
            (self.guards.dice, self.guards.eager) = (Wire::TRUE, true);
        }
        let mark = self.watch();
        let folded = self.try_folding(each, fold, &segment, &chains);
        self.guards = guards;
        if !matches!(folded, Ok(false)) {
            self.let_stand();
            return folded.map(drop);
        }
        self.abandon(mark);
        let list = self.circuit.arranged(segment, &mut self.world.heap).unwrap_or(Wire::Unset);
        let entries = self.circuit.entries(list, &self.world.heap).unwrap_or_default();
        self.in_order(each, &entries)
    }

    /// Says whether it could be done: what a turn adds to a chain must stay in sight.
    fn try_folding(
        &mut self,
        each: Each,
        fold: &Fold,
        segment: &Segment,
        chains: &[usize],
    ) -> Flow<bool> {
        let before = Vec::from_iter(chains.iter().map(|&cell| self.cell(cell)));
        let order = segment.order.as_ref().map(|order| Order { keys: Vec::new(), ..order.clone() });
        let mut made = vec![Segment { entries: Vec::new(), order }; chains.len()];
        for (n, &entry) in segment.entries.iter().enumerate() {
            self.keep_within_limits(each.span)?;
            let at_once = !fold.rolls && !self.circuit.is_single(&entry);
            let sums = Vec::from_iter(
                fold.cells(Update::Sum).filter(|_| at_once).map(|cell| (cell, self.cell(cell))),
            );
            for cell in sums.iter().map(|sum| sum.0).chain(chains.iter().copied()) {
                self.set_cell(cell, Symbolic { wire: Wire::Known(EMPTY), ..self.cells[cell] });
            }
            let any = self.circuit.arith(Arith::Less, Wire::FALSE, entry.count);
            self.at(n, |machine| {
                machine.entry(each, if at_once { Entry { count: any, ..entry } } else { entry })
            })?;
            for (cell, old) in sums {
                let once = self.cell(cell);
                let more = self.circuit.arith(Arith::Multiply, entry.count, once.wire);
                let wire = self.circuit.arith(Arith::Add, old.wire, more);
                self.set_cell(cell, Symbolic { wire, ..once });
            }
            for (&cell, made) in chains.iter().zip(&mut made) {
                let list = self.circuit.op(
                    &Op::Build(Build::Unchain),
                    &[self.cell(cell).wire],
                    &mut self.world.heap,
                );
                let added = self
                    .circuit
                    .entries(list, &self.world.heap)
                    .filter(|it| !at_once || it.len() <= 1);
                let Some(added) = added else { return Ok(false) };
                for new in added {
                    let count = if at_once {
                        self.circuit.select(new.count, entry.count, Wire::FALSE)
                    } else {
                        new.count
                    };
                    made.entries.push(Entry { count, ..new });
                    made.order
                        .iter_mut()
                        .zip(&segment.order)
                        .for_each(|(new, old)| new.keys.push(old.keys[n]));
                }
            }
        }
        for ((&cell, old), made) in chains.iter().zip(before).zip(made) {
            let Some(list) = self.circuit.arranged(made, &mut self.world.heap) else {
                return Ok(false);
            };
            let wire = self.circuit.op(
                &Op::Build(Build::LinkAll),
                &[old.wire, list],
                &mut self.world.heap,
            );
            self.set_cell(cell, Symbolic { wire, ..self.cells[cell] });
        }
        Ok(true)
    }
}
