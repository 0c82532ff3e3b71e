//! Making new sheets.
//!
//! Play adds them to the world as it goes. A trace needs all its sheets from the start, so it takes
//! them from *batches* of spares, and starts again with more whenever it runs short. A copy is then
//! a sheet like any other, and costs the odds no more than one that the cast gave.
//!
//! Spares are named as play would name them, and each path takes them in the order of their
//! numbers, so that they sort as they would in play too. A loop that copies from two crowds has no
//! such order: see `births`.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Flow, Job, Machine, Symbolic, World};
use crate::core::diagnostic::{Diagnostic, Kind, Span};
use crate::core::ir::{
    Arg, Arith, Bounds, EMPTY, MAX_SHEETS, Op, Place, Program, Reg, TRAITS_SLOT, Type, Value, Word,
    crowd_name, key, member_name, membership,
};
use crate::engine::circuit::{Checks, Entry, Form, Wire};

/// The most batches of one trace, each of which costs it a fresh start.
const MOST_BATCHES: usize = 256;
/// How far the number of a crowd's copies may be in doubt, for all of them to get spares at once.
const FEW_IN_DOUBT: Word = 32;
/// Where it is more in doubt than that, this many get spares, times the depth that is allowed: in a
/// flat circuit, and in a branching one, where they cost less than starting again does.
const IN_DOUBT_A_DEPTH: (Word, Word) = (4, 32);
const MOST_IN_DOUBT: Word = 256;
/// In generated code, what is known of the spares of a batch this large is kept once for them all.
const LARGE_BATCH: Word = 24;

/// How many operations may stand between a swept value and a number of copies that follows it.
const SWEPT_DEPTH: u32 = 4;

/// The highest number in each crowd, by the crowd's key.
type Highest = FxHashMap<String, Word>;

fn highest(world: &World) -> Highest {
    let mut highest = Highest::default();
    for sheet in 1..world.sheets() {
        if let Some((crowd, number)) = membership(&key(world.name(sheet))) {
            let known = highest.entry(crowd.to_owned()).or_default();
            *known = number.max(*known);
        }
    }
    highest
}

/// Spares for a run of one crowd's members.
#[derive(Debug)]
struct Batch {
    /// The crowd's name, and the kind of its members.
    crowd: (String, usize),
    /// The sheet that they start as, so that a slot which is the same costs nothing to copy.
    model: Word,
    /// The numbers in their names.
    numbers: Bounds,
    /// The number of its first sheet in the world.
    first: Word,
}

/// What a run knows of the sheets that it makes.
#[derive(Debug, Default)]
pub struct Spares {
    /// In play, as it stands. In a trace, before any copy was made.
    highest: Option<Highest>,
    /// In the order of their sheets.
    batches: Vec<Batch>,
    /// By key, the place of each crowd that has any among the trace's counters.
    crowds: BTreeMap<String, usize>,
    /// The step, if any, for which the spares no longer stand in the order that they are made in.
    out_of_order: Option<Span>,
    /// Whether the order that they are made in is kept apart, as it must be if they are compared.
    keeps_births: bool,
    /// The crowd that the open loops have copied from.
    pub in_loop: Option<(String, usize)>,
    /// Whether the trace has stopped in order to start again with more.
    pub ran_short: bool,
    /// Whether a copy has been made after a rolled number of others.
    pub are_in_doubt: bool,
}

impl Spares {
    /// The first sheet of the large batch that this one is in, if it is in one.
    pub fn leader(&self, sheet: Word) -> Option<Word> {
        let Batch { first, numbers, .. } = self.batches.iter().rfind(|it| it.first <= sheet)?;
        (numbers.high - numbers.low >= LARGE_BATCH).then_some(*first)
    }

    /// The first of them.
    pub fn first(&self) -> Word {
        self.batches.first().map_or(0, |batch| batch.first)
    }

    /// The cell that lists the copies so far, if they are kept.
    pub fn births(&self, world: &World) -> Option<usize> {
        self.keeps_births.then_some(world.slots.len() + 1 + self.crowds.len())
    }

    /// Keeps births from the next trace on, and says whether that is new and may help.
    pub fn keep_births(&mut self) -> bool {
        self.out_of_order.is_some() && !std::mem::replace(&mut self.keeps_births, true)
    }

    /// Refuses a trace that `orders_sheets` which stand in no order.
    pub fn check_order(&self, orders_sheets: bool) -> Result<(), Diagnostic> {
        self.out_of_order
            .filter(|_| orders_sheets)
            .map_or(Ok(()), |span| Err(too_many_to_follow(span)))
    }

    /// Adds the spares to a world. Gives what the counters start as, whose cells follow its slots:
    /// the batch that was last taken from, each crowd's highest number, and the births.
    pub fn add_to(&mut self, world: &mut World, program: &Program) -> Vec<Word> {
        (self.ran_short, self.in_loop) = (false, None);
        let Some(highest) = &self.highest else { return Vec::new() };
        for batch in &mut self.batches {
            batch.first = world.sheets();
            for number in batch.numbers.low..=batch.numbers.high {
                world.add_copy(program, batch.model, &member_name(&batch.crowd.0, number));
            }
        }
        let mut counters = vec![0; 2 + self.crowds.len()];
        for (crowd, &place) in &self.crowds {
            counters[place] = highest.get(crowd).copied().unwrap_or(0);
        }
        counters
    }
}

impl Job<'_> {
    /// An answer as it is compared with those of other plays. Where a copy stands in the world depends
    /// on what else was copied, so it goes by the number in its name.
    pub fn outcome(&self, mut answer: Value) -> Value {
        renumber(&mut answer, &self.function.ty, self.world.sheets());
        answer
    }
}

/// Gives each sheet past the first `cast` a place that follows from its name.
fn renumber(value: &mut Value, ty: &Type, cast: Word) {
    match (value, ty) {
        (value, Type::Optional(content)) => renumber(value, content, cast),
        (Value::Named(place, name), Type::Sheet(_)) if *place >= cast => {
            *place = cast.saturating_add(membership(&key(name)).map_or(0, |(_, number)| number));
        }
        (Value::List(items), Type::List(ty)) => {
            items.iter_mut().for_each(|it| renumber(it, ty, cast))
        }
        (Value::Tuple(parts), Type::Tuple(types)) => {
            parts.iter_mut().zip(&**types).for_each(|(part, ty)| renumber(part, ty, cast));
        }
        (Value::Record(fields), Type::Record(def)) => {
            let fields = fields.iter_mut().zip(&def.fields);
            fields.for_each(|((_, part), field)| renumber(part, &field.ty, cast));
        }
        _ => {}
    }
}

fn too_many_sheets(span: Span) -> Diagnostic {
    Diagnostic::new(Kind::Limit, format!("There can't be more than {MAX_SHEETS} sheets"))
        .at(span, "this makes too many")
}

/// Odds and simulation then play each trial.
fn too_many_to_follow(span: Span) -> Diagnostic {
    Diagnostic::new(Kind::Limit, "There are too many copies to follow").at(span, "made here")
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn duplicate(&mut self, to: Reg, original: Arg, count: Arg, span: Span) -> Flow {
        self.spares.highest.get_or_insert_with(|| highest(self.world));
        if self.host.is_some() {
            let list = self.add_copies(self.word(original), self.word(count), span)?;
            self.write(to, list);
            return Ok(());
        }
        let (wires, checks) = self.operands(&[original, count]);
        let mut crowds = BTreeMap::<_, Vec<Word>>::new();
        for sheet in self.candidates(wires[0], self.world.sheets()) {
            let kind = self.world.kind(sheet);
            if kind > 0 && !self.program.kinds[kind].single {
                crowds.entry((crowd_name(self.world.name(sheet)), kind)).or_default().push(sheet);
            }
        }
        self.write(to, Symbolic { wire: Wire::Known(EMPTY), checks });
        for (crowd, members) in &crowds {
            let wire =
                if crowds.len() == 1 { Wire::TRUE } else { self.is_among(wires[0], members) };
            self.only_if(Symbolic { wire, checks }, &|machine| {
                let wire = machine.take_spares(crowd, members[0], (to, original, count), span)?;
                machine.write(to, Symbolic { wire, checks });
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Makes copies with the dice real, and gives their list.
    fn add_copies(&mut self, original: Word, count: Word, span: Span) -> Flow<Word> {
        let crowd = crowd_name(self.world.name(original));
        let last = self.spares.highest.get_or_insert_default().entry(key(&crowd)).or_default();
        let room = MAX_SHEETS as Word + 1 - self.world.sheets();
        let end = last.checked_add(count).filter(|_| count <= room);
        let end = end.ok_or_else(|| too_many_sheets(span))?;
        let copy =
            |before| self.world.add_copy(self.program, original, &member_name(&crowd, before + 1));
        let copies = Vec::from_iter((std::mem::replace(last, end)..end).map(copy));
        self.steps += copies.len() as u64;
        Ok(self.world.heap.pack(&copies))
    }

    fn is_among(&mut self, sheet: Wire, sheets: &[Word]) -> Wire {
        sheets.iter().fold(Wire::FALSE, |any, &one| {
            let is_it = self.circuit.arith(Arith::Equal, sheet, Wire::Known(one));
            self.circuit.arith(Arith::Or, any, is_it)
        })
    }

    /// Makes copies of a member of one crowd, such as `model`, and gives their list. The step's
    /// register for that is free until then.
    fn take_spares(
        &mut self,
        crowd: &(String, usize),
        model: Word,
        (scratch, original, count): (Reg, Arg, Arg),
        span: Span,
    ) -> Flow<Wire> {
        let count = self.read(count).wire;
        let count = self.circuit.arith(Arith::Max, count, Wire::FALSE);
        if count == Wire::FALSE {
            return Ok(Wire::Known(EMPTY));
        }
        let Some(&place) = self.spares.crowds.get(&key(&crowd.0)) else {
            self.spares.crowds.insert(key(&crowd.0), 1 + self.spares.crowds.len());
            return self.start_again(span);
        };
        let (last_batch, counter) = (self.world.slots.len(), self.world.slots.len() + place);
        let mut before = self.cell(counter);
        self.spares.are_in_doubt |= !self.circuit.is_swept(before.wire, SWEPT_DEPTH);
        // A loop will come to carry the number. Tracing its first turn with known copies is work lost.
        if self.circuit.form == Form::Branching && self.open_loops > 0 {
            before.wire = self.circuit.at_least(before.wire);
        }
        let (lowest, top) = self.numbers_wanted(before.wire, count, span)?;
        let earliest = self.circuit.range(self.cell(last_batch).wire).high as usize;
        let numbers = Bounds { low: lowest + 1, high: top };
        let (batch, sheets) = self.batch(crowd, model, numbers, earliest, span)?;

        // Neither is ever past these on a path that goes on, but their ranges don't show that.
        let earlier = self.circuit.arith(Arith::Min, before.wire, Wire::Known(top));
        let count = self.circuit.arith(Arith::Min, count, Wire::Known(top - lowest));
        let skipped = self.circuit.arith(Arith::Subtract, earlier, Wire::Known(lowest));
        let mut entries = Vec::new();
        for n in 0..self.circuit.range(count).high {
            self.keep_within_limits(span)?;
            let made = self.circuit.arith(Arith::Less, Wire::Known(n), count);
            let index = self.circuit.arith(Arith::Add, skipped, Wire::Known(n));
            let index = self.circuit.arith(Arith::Min, index, Wire::Known(top - lowest - 1));
            let copy = self.circuit.op(&Op::Item, &[sheets, index], &mut self.world.heap);
            self.write(scratch, Symbolic { wire: copy, ..before });
            // A spare that is sure not to be in use can be written even if it isn't made.
            let wire = if skipped == Wire::FALSE { Wire::TRUE } else { made };
            self.only_if(Symbolic { wire, ..before }, &|machine| {
                machine.copy_slots(crowd.1, original, scratch.into());
                Ok(())
            })?;
            entries.push(Entry { count: made, item: copy });
        }
        let after = self.circuit.arith(Arith::Add, earlier, count);
        let wire = self.circuit.arith(Arith::Min, after, Wire::Known(top));
        self.set_cell(counter, Symbolic { wire, ..before });
        if self.spares.out_of_order.is_none() {
            self.set_cell(last_batch, (batch as Word).into());
        }
        let copies = self.circuit.list(&entries, &mut self.world.heap);
        self.note_births(copies);
        Ok(copies)
    }

    /// The least that a crowd's highest number can be now, and the most to have spares for once
    /// `count` more are made. A path that goes past that has the run begun again with more.
    fn numbers_wanted(&mut self, before: Wire, count: Wire, span: Span) -> Flow<(Word, Word)> {
        let (from, more) = (self.circuit.range(before), self.circuit.range(count));
        let least = from.low.saturating_add(more.low);
        let most = from.high.saturating_add(more.high);
        let each =
            if self.circuit.form == Form::Flat { IN_DOUBT_A_DEPTH.0 } else { IN_DOUBT_A_DEPTH.1 };
        let allowed = each * Word::from(self.tracing.reaction_depth);
        // Some point of a sweep is sure to come to its greatest number.
        let is_asked_for = before.known().is_some()
            && self.circuit.is_swept(count, SWEPT_DEPTH)
            && most < Word::MAX;
        if least == Word::MAX || allowed > MOST_IN_DOUBT {
            return Err(too_many_to_follow(span).into());
        } else if most - least <= allowed.max(FEW_IN_DOUBT) || is_asked_for {
            return Ok((from.low, most));
        }
        let left = self.circuit.arith(Arith::Subtract, Wire::Known(least + allowed), before);
        let wire = self.circuit.arith(Arith::Less, left, count);
        self.only_if(Symbolic { wire, checks: Checks::NONE }, &|machine| machine.too_deep())?;
        Ok((from.low, least + allowed))
    }

    /// The first batch from the `earliest` on that has these numbers, and the list of their sheets.
    fn batch(
        &mut self,
        crowd: &(String, usize),
        model: Word,
        numbers: Bounds,
        earliest: usize,
        span: Span,
    ) -> Flow<(usize, Wire)> {
        let Spares { batches, in_loop, out_of_order, .. } = &mut self.spares;
        if self.open_loops > 0
            && out_of_order.is_none()
            && in_loop.get_or_insert_with(|| crowd.clone()) != crowd
        {
            *out_of_order = Some(span);
            batches.clear();
            return self.start_again(span);
        }
        let fits = |batch: &Batch| batch.crowd == *crowd && batch.numbers.low <= numbers.low;
        let found = (earliest..batches.len()).find(|&n| fits(&batches[n]));
        match found {
            Some(n) if numbers.within(batches[n].numbers) => {
                let sheet = |number| batches[n].first + (number - batches[n].numbers.low);
                let sheets = Vec::from_iter((numbers.low..=numbers.high).map(sheet));
                return Ok((n, Wire::Known(self.world.heap.pack(&sheets))));
            }
            Some(n) => {
                let own = &mut batches[n].numbers;
                own.high = numbers.high.max(own.high.saturating_add(own.high - own.low + 1));
            }
            None => {
                // A spare can't be a model, since batches are made in order and may grow.
                let spare = batches.iter().rfind(|batch| batch.first <= model);
                let model = spare.map_or(model, |batch| batch.model);
                batches.push(Batch { crowd: crowd.clone(), model, numbers, first: 0 });
            }
        }
        self.start_again(span)
    }

    /// Ends the trace, to begin it again with the spares that are now wanted, if they aren't too many.
    fn start_again<T>(&mut self, span: Span) -> Flow<T> {
        let Spares { batches, ran_short, .. } = &mut self.spares;
        let cast = batches.first().map(|batch| batch.first).filter(|&first| first > 0);
        let add = |sheets: Word, Batch { numbers, .. }: &Batch| {
            sheets.saturating_add(numbers.high - numbers.low + 1)
        };
        let sheets = batches.iter().fold(cast.unwrap_or(self.world.sheets()), add);
        *ran_short = batches.len() <= MOST_BATCHES && sheets <= MAX_SHEETS as Word + 1;
        Err(too_many_to_follow(span).into())
    }

    fn copy_slots(&mut self, kind: usize, from: Arg, to: Arg) {
        for first in TRAITS_SLOT..self.program.kinds[kind].fields.len() as u32 {
            let place =
                Place { sheet: from, kinds: 1 << kind, first, index: Arg::Word(0), count: 1 };
            let content = self.load(&place);
            self.store(&Place { sheet: to, ..place }, content);
        }
    }
}
