//! Writing a procedure as a WebAssembly module.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use wasm_encoder::ValType::{I32, I64};
use wasm_encoder::{
    BlockType, CodeSection, ConstExpr, DataSection, EntityType, ExportKind, ExportSection,
    Function, FunctionSection, ImportSection, InstructionSink, MemArg, MemorySection, MemoryType,
    TypeSection,
};

use super::helpers::{self, CALL, EDITS, REMEMBERED, RUN};
use super::layout::{self, Data, at};
use super::locals::Locals;
use super::services::Service;
use super::unboxed::{self, Edit, Unboxed};
use crate::core::diagnostic::Span;
use crate::core::ir::{Build, Heap, MAX_STEPS, Op, Reason, Word};
use crate::engine::circuit::{Action, Id, Procedure, Statement, Wire};
use crate::engine::machine::World;

/// The work that one trial may do. A step of play takes about as long as ten units, so whatever
/// can be played can be simulated.
const FUEL: i64 = 10 * MAX_STEPS as i64;
/// The work of a loop's turn, besides its statements.
const A_TURN: i64 = 10;

/// The locals of the trial's function that come before those of its values.
pub(super) const STATE: u32 = 0;
const RESULT: u32 = 1;
pub(super) const SPARE_32: u32 = 2;
pub(super) const SPARE: u32 = 3;
pub(super) const WORD: u32 = 4;
/// Its top bit is set once something may have overflowed.
pub(super) const OVERFLOW: u32 = 5;
const ENDING: u32 = 6;
/// What small dice have left of a random word, as a fraction.
pub(super) const FRACTION: u32 = 7;
const OPERAND: u32 = 8;
const FIRST_VALUE: u32 = 9;

/// How a trial can end. Its result is an ending's number and a word.
#[derive(Debug)]
pub enum Ending {
    /// The word is the answer.
    Answer,
    Overflow,
    TooDeep,
    /// The word is a pack of the values in the message.
    Stop(Arc<Reason>),
    /// This loop ran out of fuel.
    Endless(Span),
}

pub struct Module {
    pub bytes: Vec<u8>,
    /// Each with its operands, of which the code supplies those that are `None`.
    pub services: Vec<(Service, Vec<Option<Word>>)>,
    pub endings: Vec<Ending>,
    /// Whether overflow is left to the procedure's own checks.
    pub careful: bool,
    pub memo_bits: u32,
    /// The slots that a trial may write, in order.
    pub written: Vec<usize>,
    /// The addresses of each of those with its first value, of the procedure's inputs, of a
    /// service's operands and of the trials' results, and the first address that is free.
    pub first_values: u32,
    pub inputs: u32,
    pub operands: u32,
    pub results: u32,
    pub end: u32,
}

pub(super) struct Emitter<'a> {
    pub procedure: &'a Procedure,
    pub heap: &'a mut Heap,
    pub careful: bool,
    pub data: Data,
    pub unboxed: Unboxed,
    /// The address of each known pack that is read, and of each table of known dice.
    packs: FxHashMap<Word, u32>,
    pub tables: FxHashMap<Word, Option<(u32, Word)>>,
    /// The address and length of each list that is only ever indexed, and so is never packed.
    arrays: FxHashMap<Id, (u32, usize)>,
    /// The same for those of which some items may not be there. They are unboxed.
    thinned: FxHashMap<Id, (u32, usize)>,
    /// How many more ways of falling [`FRACTION`] can decide among.
    pub ways_left: u64,
    /// How many random words the code so far is sure to have used, not counting loops.
    pub words: i64,
    locals: Locals,
    bytes: Vec<u8>,
    /// How many blocks are open inside the one that ends the trial.
    depth: u32,
    operands: u32,
    services: Vec<(Service, Vec<Option<Word>>)>,
    endings: Vec<Ending>,
    written: BTreeSet<usize>,
}

/// The module for a procedure. What its words name is added to the world's heap.
pub fn module(procedure: &Procedure, world: &mut World, varied: &[usize], careful: bool) -> Module {
    let mut data = Data { start: layout::SLOTS, bytes: Vec::new() };
    data.add(world.slots.iter().copied());
    data.reserve(2 * world.widest_sheet());
    let mut unboxed =
        if careful { Unboxed::default() } else { Unboxed::new(procedure, varied, &world.heap) };
    let locals = Locals::new(procedure, &|id| unboxed.edits.get(&id).map(|edit| edit.1));
    let (mut widest, mut packed) =
        (layout::MEMO_OPERANDS, FxHashSet::from_iter([procedure.result]));
    let (mut lists, mut thinned) = (Vec::new(), Vec::new());
    procedure.visit(&mut |statement| match statement {
        Statement::Do { id, action, args } => {
            widest = widest.max(args.len() + 1);
            match (action, unboxed.edits.get(id)) {
                (Action::Op(Op::Item), _) => packed.extend(&args[1..]),
                (_, Some((edit, _))) if edit.takes_list() => packed.extend(&args[..1]),
                (_, Some(&(_, item))) => packed.extend([args[0], item]),
                _ => packed.extend(args),
            }
            let is_list = matches!(action, Action::Op(Op::Build(Build::List | Build::Record)));
            lists.extend(is_list.then_some((*id, args.len())));
            thinned.extend(procedure.is_thinned(action, args).then_some((*id, args.len() / 2)));
        }
        Statement::Set(pairs) => packed.extend(pairs.iter().map(|pair| pair.1)),
        _ => {}
    });
    let [arrays, thinned] = [lists, thinned].map(|lists| {
        let loose = lists.into_iter().filter(|list| !packed.contains(&Wire::Node(list.0)));
        FxHashMap::from_iter(loose.map(|(id, length)| (id, (data.reserve(length), length))))
    });
    thinned.keys().for_each(|&id| unboxed.add(id));
    let [inputs, operands, results] =
        [procedure.inputs.len(), widest, 2 * layout::BATCH].map(|words| data.reserve(words));

    let mut emitter = Emitter {
        unboxed,
        procedure,
        heap: &mut world.heap,
        careful,
        data,
        packs: FxHashMap::default(),
        tables: FxHashMap::default(),
        arrays,
        thinned,
        ways_left: 0,
        words: 0,
        locals,
        bytes: Vec::new(),
        depth: 0,
        operands,
        services: Vec::new(),
        endings: vec![Ending::Answer, Ending::Overflow],
        written: BTreeSet::new(),
    };
    let trial = emitter.trial(inputs);
    let mut slots = world.slots.clone();
    for (_, word) in slots
        .iter_mut()
        .enumerate()
        .filter(|(slot, _)| emitter.unboxed.holds_slot(*slot))
        .collect::<Vec<_>>()
    {
        *word = emitter.known_list(*word);
    }
    let Emitter { mut data, services, endings, written, .. } = emitter;
    (0..)
        .step_by(8)
        .zip(&slots)
        .for_each(|(address, &word)| layout::write(&mut data.bytes[..], address, word));
    let first_value = |&slot: &usize| [Word::from(layout::SLOTS) + 8 * slot as Word, slots[slot]];
    let first_values = data.add(written.iter().flat_map(first_value));
    let run = helpers::run(first_values, written.len(), results, data.end(), FUEL);
    let (end, written) = (data.end() + layout::ROOM_BYTES, Vec::from_iter(written));
    let hooks = services.iter().any(|it| matches!(it.0, Service::Op(Op::Build(Build::Extern(_)))));
    let memo_bits = if hooks { layout::MEMO_BITS_WITH_HOOKS } else { layout::MEMO_BITS };
    let functions = [helpers::remembered(operands, memo_bits), trial, run]
        .into_iter()
        .chain(unboxed::functions(end));
    let bytes = assemble(functions, data, end);
    Module {
        bytes,
        services,
        endings,
        careful,
        memo_bits,
        written,
        first_values,
        inputs,
        operands,
        results,
        end,
    }
}

fn assemble(functions: impl Iterator<Item = Function>, data: Data, end: u32) -> Vec<u8> {
    let (mut types, mut imports, mut declared, mut code) =
        (TypeSection::new(), ImportSection::new(), FunctionSection::new(), CodeSection::new());
    types.ty().function([I32], [I64]);
    types.ty().function([I64; layout::MEMO_OPERANDS + 1], [I64]);
    types.ty().function([I64, I32], [I64]);
    types.ty().function([I64, I64, I32], [I32]);
    types.ty().function([I64, I64], [I64]);
    imports.import("services", "call", EntityType::Function(CALL));
    for (number, function) in (CALL + 1..).zip(functions) {
        declared.function(number.min(EDITS));
        code.function(&function);
    }
    let (mut memories, mut exports, mut contents) =
        (MemorySection::new(), ExportSection::new(), DataSection::new());
    let minimum = (end as usize).div_ceil(layout::PAGE) as u64;
    memories.memory(MemoryType {
        minimum,
        maximum: None,
        memory64: false,
        shared: false,
        page_size_log2: None,
    });
    exports.export("memory", ExportKind::Memory, 0).export("run", ExportKind::Func, RUN);
    contents.active(0, &ConstExpr::i32_const(data.start as i32), data.bytes);
    let mut module = wasm_encoder::Module::new();
    module.section(&types).section(&imports).section(&declared).section(&memories);
    module.section(&exports).section(&code).section(&contents);
    module.finish()
}

/// An operand, as it is pushed.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Local(u32),
    Word(Word),
}

impl Operand {
    pub fn push<'c, 's>(self, code: &'c mut InstructionSink<'s>) -> &'c mut InstructionSink<'s> {
        match self {
            Operand::Local(local) => code.local_get(local),
            Operand::Word(word) => code.i64_const(word),
        }
    }
}

impl Emitter<'_> {
    pub fn code(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.bytes)
    }

    fn local(&self, id: Id) -> u32 {
        FIRST_VALUE + self.locals.of[&id]
    }

    pub fn operand(&self, wire: Wire) -> Operand {
        match wire {
            Wire::Node(id) => Operand::Local(self.local(id)),
            _ => Operand::Word(wire.known().unwrap_or(0)),
        }
    }

    /// Pushes a value as it is held by something that is or isn't `unboxed`.
    pub fn push_as(&mut self, wire: Wire, unboxed: bool) -> InstructionSink<'_> {
        match (wire.known(), self.unboxed.holds(wire)) {
            (Some(pack), _) if unboxed => {
                let list = self.known_list(pack);
                self.code().i64_const(list);
            }
            (None, false) if let Some(list) = self.array(wire).filter(|_| unboxed) => {
                self.code().i64_const(list);
            }
            (None, false) if unboxed => unbox(self.operand(wire).push(&mut self.code())),
            (None, true) if !unboxed => {
                self.services.push((Service::Box, vec![None]));
                let (number, address, list) =
                    (self.services.len(), self.operands, self.operand(wire));
                list.push(self.code().i32_const(0))
                    .i64_store(at(address))
                    .i32_const(number as i32)
                    .call(CALL);
            }
            _ => _ = self.operand(wire).push(&mut self.code()),
        }
        self.code()
    }

    /// A list that is never packed, as an unboxed one.
    pub fn array(&self, wire: Wire) -> Option<Word> {
        let &(address, length) = self.arrays.get(&wire.node()?)?;
        Some((length as Word) << 32 | Word::from(address))
    }

    /// A known list as an unboxed one.
    pub fn known_list(&mut self, pack: Word) -> Word {
        let items = self.heap.items(pack);
        let address =
            *self.packs.entry(pack).or_insert_with(|| self.data.add(items.iter().copied()));
        (items.len() as Word) << 32 | Word::from(address)
    }

    pub fn push(&mut self, wire: Wire) -> InstructionSink<'_> {
        self.push_as(wire, false)
    }

    /// Pushes a truth value as a condition.
    pub fn test(&mut self, wire: Wire) -> InstructionSink<'_> {
        let mut code = self.push(wire);
        code.i64_const(0).i64_ne();
        code
    }

    fn trial(&mut self, inputs: u32) -> Function {
        let procedure = self.procedure;
        for (&id, address) in procedure.inputs.iter().zip((inputs..).step_by(8)) {
            let local = self.local(id);
            self.code().i32_const(0).i64_load(at(address)).local_set(local);
        }
        self.spend(work(&procedure.body));
        self.code().drop().local_get(RESULT).block(BlockType::Result(I64));
        self.statements(&procedure.body);
        self.push(procedure.result).end().i64_store(at(8));
        self.code()
            .i64_const(1)
            .local_get(ENDING)
            .local_get(OVERFLOW)
            .i64_const(0)
            .i64_lt_s()
            .select()
            .end();
        let mut function =
            Function::new([(1, I32), (FIRST_VALUE - SPARE + self.locals.count, I64)]);
        function.raw(self.bytes.drain(..));
        function
    }

    /// Takes work off the fuel, and pushes what is left.
    fn spend(&mut self, work: i64) {
        let mut code = self.code();
        code.i32_const(0).i32_const(0).i64_load(at(layout::FUEL)).i64_const(work).i64_sub();
        code.local_tee(SPARE).i64_store(at(layout::FUEL)).local_get(SPARE);
    }

    fn statements(&mut self, statements: &[Statement]) {
        self.ways_left = 0;
        statements.iter().for_each(|statement| self.statement(statement));
        self.ways_left = 0;
    }

    /// Writes some statements, and then moves the generator back over the words that they are sure to
    /// use. Gives how many those are.
    fn rewound(&mut self, statements: &[Statement]) -> i64 {
        let before = self.words;
        self.statements(statements);
        let used = std::mem::replace(&mut self.words, before) - before;
        helpers::skip(&mut self.code(), STATE, -used);
        used
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Do { id, action, args } => self.action(*id, action, args),
            Statement::Set(pairs) => {
                for &(id, wire) in pairs {
                    self.push_as(wire, self.unboxed.holds(Wire::Node(id)));
                }
                pairs.iter().rev().for_each(|pair| self.set(pair.0));
            }
            Statement::If { when, then, otherwise } => {
                for id in self
                    .locals
                    .cleared
                    .remove(&std::ptr::from_ref(statement).addr())
                    .unwrap_or_default()
                {
                    self.code().i64_const(0);
                    self.set(id);
                }
                self.test(*when).if_(BlockType::Empty);
                self.depth += 1;
                let mut most = self.rewound(then);
                if !otherwise.is_empty() {
                    self.code().else_();
                    most = most.max(self.rewound(otherwise));
                }
                self.depth -= 1;
                // Both sides use up as many words, so two points that differ here go on to roll the same
                // dice, and can be compared in fewer trials.
                helpers::skip(self.code().end(), STATE, most);
                self.words += most;
            }
            Statement::While { again, body, span } => {
                self.test(Wire::Node(*again)).if_(BlockType::Empty).loop_(BlockType::Empty);
                self.depth += 2;
                self.spend(A_TURN + work(body));
                self.code().i64_const(0).i64_lt_s();
                self.end_if(Ending::Endless(*span), &[]);
                let before = self.words;
                self.statements(body);
                self.words = before;
                self.depth -= 2;
                self.test(Wire::Node(*again)).br_if(0).end().end();
            }
        }
    }

    fn set(&mut self, id: Id) {
        let local = self.local(id);
        self.code().local_set(local);
    }

    /// Ends the trial if the condition that was pushed holds.
    fn end_if(&mut self, ending: Ending, values: &[Wire]) {
        let (number, depth) = (self.endings.len() as i64, self.depth + 1);
        self.endings.push(ending);
        self.code().if_(BlockType::Empty).i64_const(number).local_set(ENDING);
        match values.iter().map(|value| value.known()).collect::<Option<Vec<_>>>() {
            Some(words) => {
                let pack = self.heap.pack(&words);
                self.code().i64_const(pack);
            }
            None => self.call(Service::Op(Op::Build(Build::Record)), values),
        }
        self.code().br(depth).end();
    }

    fn action(&mut self, id: Id, action: &Action, args: &[Wire]) {
        match action {
            Action::Stop(reason) => {
                self.test(args[0]);
                return self.end_if(Ending::Stop(reason.clone()), &args[1..]);
            }
            Action::TooDeep => {
                self.test(args[0]);
                return self.end_if(Ending::TooDeep, &[]);
            }
            Action::Store(slots) => {
                self.written.extend(slots.iter());
                self.push(args[0]).i32_wrap_i64().i32_const(3).i32_shl();
                self.push_as(args[2], self.unboxed.holds_slot(slots[0])).i64_store(slot(args[1]));
                return;
            }
            Action::Op(_) if let Some(&(address, _)) = self.arrays.get(&id) => {
                for (&item, address) in args.iter().zip((address..).step_by(8)) {
                    self.code().i32_const(0);
                    self.push(item).i64_store(at(address));
                }
                return;
            }
            Action::Op(_) if let Some(&(address, _)) = self.thinned.get(&id) => {
                self.code().i64_const(0);
                for run in args.chunks(2) {
                    self.code()
                        .local_tee(SPARE)
                        .local_get(SPARE)
                        .i32_wrap_i64()
                        .i32_const(3)
                        .i32_shl();
                    self.push(run[1]).i64_store(at(address));
                    self.test(run[0]).i64_extend_i32_u().i64_add();
                }
                self.code().i64_const(32).i64_shl().i64_const(address.into()).i64_or();
                return self.set(id);
            }
            Action::Op(Op::Build(Build::AnyOrder)) => {
                self.push_as(args[0], self.unboxed.holds(Wire::Node(id)));
                return self.set(id);
            }
            Action::Reach | Action::Writes => return,
            Action::Load(_) => {
                _ = self.push(args[0]).i32_wrap_i64().i32_const(3).i32_shl().i64_load(slot(args[1]))
            }
            Action::Choose(_) => _ = self.push(args[2]),
            Action::Op(_) if let Some(&(edit, item)) = self.unboxed.edits.get(&id) => {
                // Lists of conditions and the like are mostly empty, and a call costs more than a look.
                let searches = matches!(edit, Edit::Position | Edit::Without);
                if searches {
                    self.push_as(args[0], true)
                        .i64_const(1 << 32)
                        .i64_lt_u()
                        .if_(BlockType::Result(I64));
                    match edit {
                        Edit::Position => _ = self.code().i64_const(-1).else_(),
                        _ => _ = self.push_as(args[0], true).else_(),
                    }
                }
                self.push_as(args[0], true);
                self.push_as(item, edit.takes_list()).call(EDITS + edit as u32);
                if searches {
                    self.code().end();
                }
                if edit != Edit::Position {
                    self.code().local_tee(SPARE).i64_const(0).i64_lt_s();
                    self.end_if(Ending::Overflow, &[]);
                    self.code().local_get(SPARE);
                }
            }
            Action::Op(Op::Select) => {
                let unboxed = self.unboxed.holds(Wire::Node(id));
                args[1..].iter().for_each(|&arm| _ = self.push_as(arm, unboxed));
                self.test(args[0]).select();
            }
            Action::Op(op) => self.op(op, args),
            Action::Overflows(op) => self.call(Service::Overflows(op.clone()), args),
            Action::Chance { chance, .. } => self.chance(*chance, &args[1..]),
        }
        let passed_on = matches!(action, Action::Load(_) | Action::Op(Op::Select))
            || self.unboxed.edits.contains_key(&id);
        if self.unboxed.holds(Wire::Node(id)) && !passed_on {
            unbox(&mut self.code());
        }
        self.set(id);
    }

    /// Pushes the result of a service. One with few operands is remembered, unless it is a roll.
    pub fn call(&mut self, service: Service, args: &[Wire]) {
        let (draws, unknown) =
            (matches!(service, Service::Draw(_)), args.iter().filter(|arg| arg.node().is_some()));
        let count = unknown.clone().count() + usize::from(draws);
        self.services.push((
            service,
            args.iter().map(|arg| arg.known()).chain(draws.then_some(None)).collect(),
        ));
        let (number, address) = (self.services.len(), self.operands);
        let remembered = !draws && count <= layout::MEMO_OPERANDS;
        if remembered {
            self.code().i64_const(number as i64);
        }
        // Boxing an operand is a call of its own, so none is stored until all are pushed.
        unknown.for_each(|&arg| _ = self.push(arg));
        let mut code = self.code();
        if remembered {
            (count..layout::MEMO_OPERANDS).for_each(|_| _ = code.i64_const(0));
            code.call(REMEMBERED);
            return;
        } else if draws {
            code.local_get(WORD);
        }
        for n in (0..count as u32).rev() {
            code.local_set(OPERAND).i32_const(0).local_get(OPERAND).i64_store(at(address + 8 * n));
        }
        code.i32_const(number as i32).call(CALL);
    }
}

/// Turns the pack that was pushed into an unboxed list. `none` reads as the empty pack.
fn unbox(code: &mut InstructionSink) {
    code.i32_wrap_i64().i32_const(3).i32_shl().i32_const(0).i64_load(at(layout::PACKS));
    code.i32_wrap_i64().i32_add().i64_load(at(0));
}

/// The operand for the slot that is this many past the one whose address was pushed.
fn slot(offset: Wire) -> MemArg {
    at(layout::SLOTS + 8 * offset.known().unwrap_or(0) as u32)
}

/// About how many nanoseconds statements take, leaving out the turns of loops and the services.
fn work(statements: &[Statement]) -> i64 {
    let work = |statement: &Statement| match statement {
        Statement::If { then, otherwise, .. } => 8 + (work(then) + work(otherwise)) / 2 * 4,
        Statement::Do { action: Action::Chance { .. } | Action::Op(Op::Build(_)), .. } => 12,
        _ => 1,
    };
    statements.iter().map(work).sum::<i64>() / 4
}
