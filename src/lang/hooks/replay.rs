//! One run of a script against a tape of answers.

use std::cell::RefCell;
use std::sync::Arc;

use rhai::{Caches, Dynamic, EvalAltResult, ImmutableString, NativeCallContext, Position, Scope};
use rustc_hash::FxHashSet;

use super::checkpoint::Passage;
use super::compared::{self, Compared, Rolled};
use super::convert::{Sheet, Values, hint};
use super::halt::Halt;
use super::request::Boundary;
use super::{MOST_NOTES, MOST_REQUESTS, Offer, Service, fuel};
use crate::core::ir::{EMPTY, Op, Type, Word};

/// What is known of some places in a script.
#[derive(Debug, Default)]
pub struct Sites {
    /// Where a field is read only to be changed, and where that is only by adding to it.
    pub changing: FxHashSet<Position>,
    pub adding: FxHashSet<Position>,
    pub compared: Compared,
}

/// What the engine's functions share while a script runs.
#[derive(Default)]
pub struct Replay {
    pub values: Values,
    hook: Arc<Boundary>,
    sites: Arc<Sites>,
    arguments: Vec<Word>,
    /// The checkpoint that the tape follows, which is `EMPTY` at the start of the hook.
    checkpoint: Word,
    tape: Vec<Word>,
    /// How many answers have been replayed, and how many came before the checkpoint.
    answered: usize,
    earlier: usize,
    /// Which function each of the hook's calls has come to mean.
    pub caches: Caches,
    /// The answers to reads that no write or call has followed: offer, sheet and value.
    known: Vec<(usize, Word, Word)>,
    /// Where the script has called the engine from.
    at: Position,
    /// Whether a read has given 0, so that the write which follows has what is to be added.
    is_adding: bool,
    /// The rolls so far that are only compared.
    rolls: Vec<Rolled>,
    /// The writes past the end of the tape. They have no answers, so the script has run on.
    pub writes: Vec<Write>,
    /// The lines noted since the last answer, and how many there have been in all.
    pub notes: (Vec<Word>, usize),
}

/// A request's number and operands, and the lines that were noted before it.
pub type Write = (Word, Vec<Word>, Vec<Word>);

thread_local! {
    /// rhai's functions can't borrow from their caller, so the heap is swapped in here.
    pub static REPLAY: RefCell<Replay> = RefCell::default();
}

/// Does the work of one of the engine's functions.
pub fn serve<T>(
    context: &NativeCallContext,
    work: impl FnOnce(&mut Replay) -> Result<T, Halt>,
) -> Result<T, Box<EvalAltResult>> {
    let at = context.call_position();
    let work = |replay: &mut Replay| {
        replay.at = at;
        work(replay)
    };
    REPLAY.with_borrow_mut(work).map_err(|halt| halt.raised_at(at))
}

impl Replay {
    /// A tape is a checkpoint and the answers since, or else empty.
    pub fn start(
        &mut self,
        (hook, sites): (&Arc<Boundary>, &Arc<Sites>),
        tape: &[Word],
        arguments: &[Word],
        sheets: &[Word],
    ) {
        if !Arc::ptr_eq(&self.hook, hook) {
            (self.hook, self.values.types) = (hook.clone(), hook.types.clone());
            (self.sites, self.caches) = (sites.clone(), Caches::new());
        }
        let (&checkpoint, answers) = tape.split_first().unwrap_or((&EMPTY, &[]));
        self.checkpoint = checkpoint;
        answers.clone_into(&mut self.tape);
        arguments.clone_into(&mut self.arguments);
        sheets.clone_into(&mut self.values.sheets);
        self.values.origins.clear();
        self.known.clear();
        self.rolls.clear();
        self.writes.clear();
        self.is_adding = false;
        (self.answered, self.earlier, self.notes) = (0, 0, (Vec::new(), 0));
    }

    /// The number of the passage to run first, and its variables.
    pub fn resume(&mut self, parameters: &[ImmutableString]) -> (usize, Scope<'static>) {
        if let &[passage, variables, answers, notes, fuel] = self.values.heap.items(self.checkpoint)
        {
            (self.earlier, self.notes.1) = (answers as usize, notes as usize);
            fuel::resume(fuel as u64);
            return (passage as usize, self.values.restore(variables));
        }
        let mut scope = Scope::new();
        for (n, (name, (_, ty))) in parameters.iter().zip(&self.hook.parameters).enumerate() {
            scope.push_dynamic(name.as_str(), self.values.show(self.arguments[n], ty, Some(n)));
        }
        (0, scope)
    }

    /// Hears that the script has come to a passage, and makes that its checkpoint if it can.
    pub fn reach(&mut self, number: usize, passage: &Passage, scope: &Scope) {
        if self.answered > 0
            && self.answered == self.tape.len()
            && self.rolls.iter().all(Rolled::is_settled)
            && let Some(variables) = self.values.save(scope, passage)
        {
            self.earlier += std::mem::take(&mut self.answered);
            let (answers, notes, fuel) =
                (self.earlier as Word, self.notes.1 as Word, fuel::rounded() as Word);
            self.checkpoint =
                self.values.heap.pack(&[number as Word, variables, answers, notes, fuel]);
            self.tape.clear();
            self.known.clear();
            self.rolls.clear();
        }
    }

    /// The answer from the tape, or else the request that ends this replay.
    pub fn ask(&mut self, service: &Service, operands: &[&Dynamic]) -> Result<Dynamic, Halt> {
        let index = self.offer(service);
        let index = index.ok_or_else(|| "the engine can't do this here".to_owned())?;
        let answer = self.answer(index, operands)?;
        match service {
            Service::Call(..) => self.known.clear(),
            Service::Roll => {
                self.rolls.extend(self.sites.compared.rolled(self.at, self.answered - 1))
            }
            _ => {}
        }
        Ok(self.values.show(answer, &self.hook.offers[index].gives, None))
    }

    /// Hears that two numbers are being compared.
    pub fn comparing(&mut self, operands: [Word; 2]) {
        compared::note(&mut self.rolls, self.at, operands);
    }

    /// See [`Part::Tape`](super::Part::Tape).
    pub fn shared_tape(&mut self) -> Word {
        compared::settle(&self.rolls, &mut self.tape);
        let heap = &mut self.values.heap;
        [self.checkpoint]
            .iter()
            .chain(&self.tape)
            .fold(EMPTY, |chain, &answer| heap.pack(&Op::link(heap, chain, answer)))
    }

    /// The type of the answer to a service.
    pub fn gives(&self, service: &Service) -> Option<&Type> {
        self.offer(service).map(|index| &self.hook.offers[index].gives)
    }

    fn offer(&self, service: &Service) -> Option<usize> {
        self.hook.offers.iter().position(|offer| offer.service == *service)
    }

    fn answer(&mut self, index: usize, operands: &[&Dynamic]) -> Result<Word, Halt> {
        if self.earlier + self.answered == MOST_REQUESTS {
            return Err(Halt::Stop(format!(
                "reads, writes, rolls, chooses or calls over {MOST_REQUESTS} times, and may never end"
            )));
        }
        if let Some(&answer) = self.tape.get(self.answered) {
            self.answered += 1;
            fuel::replay_ended_here();
            return Ok(answer);
        }
        let Offer { service, takes, .. } = &self.hook.offers[index];
        let words = operands.iter().zip(takes).enumerate().map(|(n, (value, ty))| {
            self.values.word(value, ty).map_err(|problem| match service {
                Service::Write(_, field) => format!("for `{field}`, {problem}"),
                Service::Call(rule, _) => format!("for argument {} of `{rule}`, {problem}", n + 1),
                _ => problem,
            })
        });
        Err(Halt::Ask(Offer::number(index), words.collect::<Result<_, _>>()?))
    }

    /// The parameter that a sheet came in by, or failing that one which is the same sheet.
    fn parameter_of(&self, sheet: Sheet) -> Result<usize, String> {
        let mut typed = self.hook.parameters.iter().zip(&self.arguments);
        let same =
            typed.position(|((_, ty), &it)| matches!(ty, Type::Sheet(_)) && it == sheet.word);
        sheet.parameter.or(same).ok_or_else(|| {
            let name = self.values.name_of(sheet);
            format!(
                "{name} wasn't passed to it, and it can use only the fields of sheets that were"
            )
        })
    }

    /// The offer to read a field at a place in the script, and its value if that is known.
    fn reading(
        &self,
        sheet: Sheet,
        field: &str,
        at: Position,
    ) -> Result<(usize, Option<Word>), String> {
        let parameter = self.parameter_of(sheet)?;
        let fields =
            self.hook.offers.iter().enumerate().filter_map(|(n, offer)| match &offer.service {
                Service::Read(from, field) if *from == parameter => Some((n, &**field)),
                _ => None,
            });
        let (index, _) = fields.clone().find(|(_, name)| *name == field).ok_or_else(|| {
            let hint = hint(field, fields.map(|(_, name)| name));
            format!("{} has no field `{field}` that it can read{hint}", self.values.name_of(sheet))
        })?;
        let stored =
            self.sites.changing.contains(&at).then(|| Service::Stored(parameter, field.into()));
        let index = stored.and_then(|it| self.offer(&it)).unwrap_or(index);
        let known = self.known.iter().find(|known| (known.0, known.1) == (index, sheet.word));
        Ok((index, known.map(|known| known.2)))
    }

    pub fn read(&mut self, sheet: Sheet, field: &str, at: Position) -> Result<Dynamic, Halt> {
        if field == "name" {
            let name = self.values.sheets.get(sheet.word as usize).copied().unwrap_or(0);
            return Ok(self.values.show(name, &Type::Text, None));
        }
        let (index, known) = self.reading(sheet, field, at)?;
        if self.sites.adding.contains(&at)
            && let Some(write) =
                self.offer(&Service::Write(self.parameter_of(sheet)?, field.into()))
            && self.hook.offers[write].takes.len() > 2
        {
            self.is_adding = true;
            return Ok(Dynamic::from_int(0));
        }
        let word = known.map_or_else(|| self.answer(index, &[&Dynamic::from(sheet)]), Ok)?;
        self.known.extend(known.is_none().then_some((index, sheet.word, word)));
        Ok(self.values.show(word, &self.hook.offers[index].gives, None))
    }

    pub fn write(
        &mut self,
        sheet: Sheet,
        field: &str,
        value: &Dynamic,
        at: Position,
    ) -> Result<(), Halt> {
        // After `who.traits.len()`, rhai writes the list back in case the method changed it. No
        // method changes a number or a truth value, so a write of one is always meant.
        if field == "name" && self.values.label(value) == self.values.name_of(sheet) {
            return Ok(());
        }
        if let Ok((index, Some(known))) = self.reading(sheet, field, at)
            && !(value.is_int() || value.is_bool())
            && self.values.word(value, &self.hook.offers[index].gives) == Ok(known)
        {
            return Ok(());
        }
        let parameter = self.parameter_of(sheet)?;
        let service = Service::Write(parameter, field.into());
        let index = self.offer(&service).ok_or_else(|| {
            let (name, _) = &self.hook.parameters[parameter];
            format!("it changes `{name}.{field}`, which isn't listed after `changes`")
        })?;
        let adds = std::mem::take(&mut self.is_adding).into();
        match self.answer(index, &[&Dynamic::from(sheet), value, &adds]) {
            Err(Halt::Ask(number, operands)) => {
                self.writes.push((number, operands, std::mem::take(&mut self.notes.0)));
                self.tape.push(0);
                self.answer(index, &[])?
            }
            answer => answer?,
        };
        self.known.clear();
        Ok(())
    }

    /// Adds a line to the explanation, unless an earlier replay has.
    pub fn note(&mut self, parts: &[&Dynamic]) -> Result<(), Halt> {
        self.notes.1 += 1;
        if self.notes.1 > MOST_NOTES {
            return Err(Halt::Stop(format!("makes over {MOST_NOTES} notes, and may never end")));
        }
        if self.answered == self.tape.len() {
            let labels: Vec<_> = parts.iter().map(|part| self.values.label(part)).collect();
            let texts: Vec<_> = labels.iter().map(|text| self.values.heap.intern(text)).collect();
            self.notes.0.push(self.values.heap.pack(&texts));
        }
        Ok(())
    }
}
