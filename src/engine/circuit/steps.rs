//! Values that go by which stretch of a number line one other value lies in, as a table's do.
//!
//! Whatever is worked out from such a value is another of the same kind. So "the row for this total
//! is the last" comes to one comparison, however many rows the table has.

use std::rc::Rc;

use super::{Circuit, Form, Wire};
use crate::core::ir::{Arith, Bounds, Heap, Op, Word};

/// The most stretches that are kept track of.
const MOST_STRETCHES: usize = 64;
/// The longest look-up table that generated code gets in place of comparisons.
const LONGEST_TABLE: Word = 256;

#[derive(Debug)]
pub(super) struct Steps {
    subject: Wire,
    /// Where each stretch starts and the value in it, in order. The first has no start.
    stretches: Vec<(Word, Word)>,
}

impl Steps {
    fn at(&self, subject: Word) -> Word {
        self.stretches[self.stretches.partition_point(|stretch| stretch.0 <= subject) - 1].1
    }
}

impl Circuit {
    /// The result of `apply`, which `plain` adds as it stands, in a simpler form if there is one.
    pub(super) fn stepped(
        &mut self,
        args: &[Wire],
        apply: impl Fn(&[Word]) -> (Word, bool),
        plain: impl FnOnce(&mut Self) -> Wire,
    ) -> Wire {
        let Some(steps) = self.compose(args, apply) else { return plain(self) };
        let Steps { subject, stretches } = &steps;
        let truth = self.range(*subject) == Bounds::TRUTH;
        let wire = match stretches[..] {
            [(_, only)] => Wire::Known(only),
            [(_, 0), (_, 1)] if truth => *subject,
            [(_, 1), (_, 0)] if truth => self.compare(Arith::Equal, *subject, Wire::FALSE),
            [(_, 1), (start, 0)] => self.compare(Arith::Less, *subject, Wire::Known(start)),
            [(_, 0), (start, 1)] => self.compare(Arith::AtMost, Wire::Known(start), *subject),
            [(_, 0), (only, 1), (end, 0)] if only + 1 == end => {
                self.compare(Arith::Equal, *subject, Wire::Known(only))
            }
            [(_, 1), (only, 0), (end, 1)] if only + 1 == end => {
                self.compare(Arith::Unequal, *subject, Wire::Known(only))
            }
            _ => plain(self),
        };
        if let Wire::Node(id) = wire
            && wire != *subject
        {
            self.steps.entry(id).or_insert_with(|| steps.into());
        }
        wire
    }

    fn compose(&self, args: &[Wire], apply: impl Fn(&[Word]) -> (Word, bool)) -> Option<Steps> {
        let mut all: Vec<Option<&Rc<Steps>>> = Vec::new();
        for arg in args {
            all.push(match arg.node() {
                Some(id) => Some(self.steps.get(&id)?),
                None => None,
            });
        }
        let subject = all.iter().flatten().next()?.subject;
        let mut starts = Vec::new();
        for steps in all.iter().flatten() {
            starts.extend(
                Some(&steps.stretches).filter(|_| steps.subject == subject)?.iter().map(|it| it.0),
            );
        }
        starts.sort_unstable();
        let mut stretches: Vec<(Word, Word)> = Vec::new();
        for start in starts {
            let words = all
                .iter()
                .zip(args)
                .map(|(steps, arg)| steps.map_or(arg.known().unwrap_or(0), |it| it.at(start)));
            let (value, false) = apply(&Vec::from_iter(words)) else { return None };
            stretches.extend(
                stretches.last().is_none_or(|last| last.1 != value).then_some((start, value)),
            );
        }
        (stretches.len() <= MOST_STRETCHES).then_some(Steps { subject, stretches })
    }

    /// A comparison as it stands. One with a known word goes by the other operand.
    pub(super) fn compare(&mut self, arith: Arith, a: Wire, b: Wire) -> Wire {
        // Each is said in one way, so that what is known of it on a path is found.
        let (arith, a, b) = match (arith, a, b) {
            (Arith::Less, _, Wire::Known(word)) => (Arith::AtMost, a, Wire::Known(word - 1)),
            (Arith::AtMost, Wire::Known(word), _) => (Arith::Less, Wire::Known(word - 1), b),
            _ => (arith, a, b),
        };
        let wire = self.shared(Op::Arith(arith), &[a, b], |_| None, Bounds::TRUTH);

        let (subject, word) = match (a.known(), b.known()) {
            (None, Some(word)) => (a, word),
            (Some(word), None) => (b, word),
            _ => return wire,
        };
        if let Some(id) = wire.node().filter(|id| !self.steps.contains_key(id)) {
            let range = self.range(subject);
            let value = |x| arith.apply(a.known().unwrap_or(x), b.known().unwrap_or(x)).0;
            let starts = [word, word.saturating_add(1)]
                .into_iter()
                .filter(|&it| range.low < it && it <= range.high);
            let mut stretches = Vec::from_iter(
                [(Word::MIN, value(range.low))].into_iter().chain(starts.map(|it| (it, value(it)))),
            );
            stretches.dedup_by_key(|stretch| stretch.1);
            self.steps.insert(id, Steps { subject, stretches }.into());
        }
        wire
    }

    /// An item of a pack that was looked up, as a look-up of its own.
    pub(super) fn item_by_steps(
        &mut self,
        pack: Wire,
        index: Wire,
        heap: &mut Heap,
    ) -> Option<Wire> {
        self.operation(pack).filter(|(op, _)| **op == Op::Item && self.form == Form::Branching)?;
        let args = [pack, index];
        let range = Bounds::around(
            self.compose(&args, |words| (Op::item(heap, words[0], words[1]), false))?
                .stretches
                .iter()
                .map(|it| it.1),
        );
        let plain = |circuit: &mut Self| circuit.shared(Op::Item, &args, |_| None, range);
        Some(self.stepped(&args, |words| (Op::item(heap, words[0], words[1]), false), plain))
    }

    /// Has generated code look a value up, where it would take several comparisons and selections.
    pub(super) fn tabled(&mut self, wire: Wire, heap: &mut Heap) -> Wire {
        let Some(steps) = wire.node().and_then(|id| self.steps.get(&id)).cloned() else {
            return wire;
        };
        let (Form::Branching, [_, (first, _), .., (last, _)]) = (self.form, &steps.stretches[..])
        else {
            return wire;
        };
        let reads_subject =
            |wire| self.operation(wire).is_some_and(|(_, args)| args.contains(&steps.subject));
        let done = reads_subject(wire)
            || match self.operation(wire) {
                Some((Op::Item, &[Wire::Known(_), _])) => true,
                Some((Op::Select, &[when, Wire::Known(_), Wire::Known(_)])) => reads_subject(when),
                _ => false,
            };
        let low = first - 1;
        let start = if (0..LONGEST_TABLE / 2).contains(&low) { 0 } else { low };
        if done || last.saturating_sub(start) >= LONGEST_TABLE {
            return wire;
        }
        let table = heap.pack(&Vec::from_iter((start..=*last).map(|subject| steps.at(subject))));
        let clamps = [(Arith::Min, *last), (Arith::Max, start), (Arith::Subtract, start)];
        let index = clamps.into_iter().fold(steps.subject, |index, (arith, word)| {
            self.arith(arith, index, Wire::Known(word))
        });
        let range = Bounds::around(steps.stretches.iter().map(|stretch| stretch.1));
        let item = self.shared(Op::Item, &[Wire::Known(table), index], |_| None, range);
        self.steps
            .extend(item.node().filter(|id| !self.steps.contains_key(id)).map(|id| (id, steps)));
        item
    }
}
