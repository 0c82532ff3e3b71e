//! Loops over lists.
//!
//! Where a list's entries are in sight, the loop is unrolled over them and the list is never built.

use super::loops::Turns;
use super::{Flow, Machine, Pools, Symbolic};
use crate::core::diagnostic::Span;
use crate::core::ir::{Arith, Bounds, Build, Op, Over, Reg, Step, Word};
use crate::engine::circuit::{Columns, Entry, Form, Front, Segment, Wire};

/// How many selections between lists are made branches around a loop.
const MOST_SPLITS: u32 = 3;
/// The most known lists that a loop is written out for, and the most items in them all.
const MOST_LISTS: (usize, usize) = (4, 48);

#[derive(Clone, Copy)]
pub(super) struct Each<'w> {
    pub again: Reg,
    pub item: Reg,
    pub body: &'w [Step],
    pub span: Span,
    /// The list as it was read, for its checks.
    pub list: Symbolic,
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
            if self.circuit.form == Form::Branching
                && quiet
                && let Some(entries) = self.circuit.by_places(list, &mut self.world.heap)
            {
                return self.in_order(each, &entries);
            }
            let fold = quiet.then(|| self.as_fold(each, list)).transpose()?.flatten();
            if fold.as_ref().map_or(Ok(false), |fold| self.fold_by_totals(each, fold, list))? {
                return Ok(());
            }
            if !quiet && self.each_apart(each, list)? {
                return Ok(());
            }
            if let Some(front) = self.circuit.front(list, &self.world.heap) {
                return self.each_from_front(each, list, front);
            }
            let list = match fold.is_some_and(|fold| !fold.makes_lists()) {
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

    fn each_from_front(&mut self, each: Each, list: Wire, Front { items, rest }: Front) -> Flow {
        let entries = Vec::from_iter(items.into_iter().map(|item| Entry::one(Wire::Known(item))));
        self.in_order(each, &entries)?;
        let Some(Bounds { low, high }) = rest else { return Ok(()) };
        let length = self.circuit.op(&Op::Length, &[list], &mut self.world.heap);
        self.at(entries.len(), |machine| {
            machine.count_off(each, length, entries.len() as i64, &|machine, index| {
                let item = machine.circuit.op(&Op::Item, &[list, index], &mut machine.world.heap);
                let item = machine.circuit.arith(Arith::Max, item, Wire::Known(low));
                let item = machine.circuit.arith(Arith::Min, item, Wire::Known(high));
                machine.turn(each, item)
            })
        })
    }

    pub(super) fn is_worth_sorting(&self, segment: &Segment) -> bool {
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

    pub(super) fn turn(&mut self, each: Each, item: Wire) -> Flow {
        self.write(each.item, Symbolic { wire: item, ..each.list });
        self.block(each.body)
    }

    /// Takes a turn for each copy of an entry's item, until the loop is broken.
    pub(super) fn entry(&mut self, each: Each, entry: Entry) -> Flow {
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

    pub(super) fn in_order(&mut self, each: Each, entries: &[Entry]) -> Flow {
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
            repeats: false,
            span: each.span,
        });
        self.cells.truncate(going);
        flow
    }
}
