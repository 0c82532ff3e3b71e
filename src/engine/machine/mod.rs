//! The one machine behind play, odds and simulation.
//!
//! A program is deterministic except at chance and choice. In [`run`], a [`Host`] answers those,
//! so every value is known and the machine is a plain interpreter. In [`trace`], they are left
//! unknown: whatever depends on them becomes a node of a [`Circuit`], and everything else is
//! worked out just as before. The odds solve that circuit, and simulation samples it.

mod apart;
mod births;
mod blocks;
mod branch;
mod chance;
mod copies;
mod cycle;
mod deeds;
mod deferred;
mod each;
mod facts;
mod fold;
mod host;
mod job;
mod loops;
mod place;
mod pool;
mod retry;
mod step;
mod view;
mod world;

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub use host::{Host, Offer, Seeded};
pub use job::Job;
pub use pool::Pools;
pub use retry::{Care, Keep, Tracing};
pub use world::World;

use crate::core::diagnostic::{Diagnostic, Span};
use crate::core::ir::{Arg, Function, FunctionId, Program, Reason, Reg, Word};
use crate::engine::circuit::{
    Checks, Circuit, Deal, Form, Id, Net, Runnable, Stretch, Wanted, Wire,
};

/// How many times over a reaction may set itself off.
pub const MAX_REACTION_DEPTH: u32 = 64;
/// How deep calls and blocks may stand inside one another as they run.
pub const MAX_RUN_DEPTH: u32 = 2_000;
/// A thread's stack with room for that. Pages that aren't used cost nothing.
pub const STACK_BYTES: usize = 64 << 20;

/// The most times that a trace is begun again so that its loops carry more totals.
const MOST_ROUNDS: u32 = 3;

/// Runs a function. Its first registers start as `locals`, which end up holding all of them.
/// After an error the world is part-way changed.
pub fn run(
    program: &Program,
    world: &mut World,
    function: &Function,
    locals: &mut Vec<Word>,
    host: &mut dyn Host,
) -> Result<Word, Diagnostic> {
    let mut machine =
        Machine::new(program, function, world, Some(host), Tracing::new(true), Form::Flat);
    machine.cells.extend(locals.iter().map(|&word| Symbolic::from(word)));
    machine.cells.resize(locals.len().max(function.registers as usize), Symbolic::UNSET);
    let flow = machine.block(&function.body);
    machine.host.iter_mut().for_each(|host| host.spent(machine.steps));
    if let Err(Halt::Error(error)) = flow {
        return Err(*error);
    }
    *locals = machine.cells.iter().map(|cell| cell.wire.known().unwrap_or(0)).collect();
    Ok(machine.word(function.result))
}

/// What a job's answer depends on.
#[derive(Debug)]
pub struct Trace<C> {
    pub code: C,
    /// The job's world, with all that the code's words name added to its heap.
    pub world: World,
    /// The choices that the rules can come to.
    pub choices: BTreeSet<Arc<str>>,
    /// The other ways of following pools and hands, under which it might be different.
    pub other_pools: Vec<Pools>,
    /// The nodes of each deed.
    pub deeds: Vec<Stretch>,
    /// Whether something that may be an error was sliced away.
    pub skips_checks: bool,
}

/// Runs a job with the dice unknown. Once `cancel` is set, it stops as if it were too large.
pub fn trace<C: Runnable>(
    job: &Job,
    tracing: Tracing,
    cancel: &AtomicBool,
) -> Result<Trace<C>, Diagnostic> {
    let deal = match tracing.pools {
        _ if C::FORM != Form::Flat || tracing.care == Care::Full => None,
        Pools::Apart => Some(Deal::FromLowest),
        Pools::ByField(field) => Some(Deal::ByField(field)),
        _ => None,
    };
    trace_with(job, tracing, cancel, Lessons { deal, ..Lessons::default() })
}

/// What earlier traces of a job have shown, each of which was then begun again.
#[derive(Default)]
struct Lessons {
    /// Hands of cards are dealt if there is one, and that turns out to be enough.
    deal: Option<Deal>,
    /// The dice of each `tally` here are all rolled as it begins, and not face by face.
    whole: Vec<Span>,
    spares: copies::Spares,
    wanted: Wanted,
    long_loops: FxHashSet<(usize, usize)>,
    /// How many traces have wanted more totals.
    rounds: u32,
}

fn trace_with<C: Runnable>(
    job: &Job,
    tracing: Tracing,
    cancel: &AtomicBool,
    lessons: Lessons,
) -> Result<Trace<C>, Diagnostic> {
    let Lessons { deal, whole, mut spares, wanted, long_loops, rounds } = lessons;
    let mut world = job.world.clone();
    let counters = spares.add_to(&mut world, job.program);
    let mut machine = Machine::new(job.program, job.function, &mut world, None, tracing, C::FORM);
    if let Pools::ByField(_) = tracing.pools {
        machine.tracing.pools = Pools::Apart;
    }
    (machine.views, machine.spares) = (view::Views::new(job.function, whole.clone()), spares);
    machine.circuit.deal_hands(deal);
    machine.circuit.want_totals(wanted);
    (machine.long_loops, machine.cancel) = (long_loops, Some(cancel));
    let words = machine.world.slots.iter().chain(&counters).chain(&job.locals);
    machine.cells.extend(words.map(|&word| Symbolic::from(word)));
    machine.frame = machine.world.slots.len() + counters.len();
    machine.cells.resize(
        machine.cells.len().max(machine.frame + job.function.registers as usize),
        Symbolic::UNSET,
    );
    let mut inputs = Vec::new();
    for (cell, words) in job.varied() {
        let local = cell.checked_sub(job.world.slots.len());
        let cell = local.map_or(cell, |local| machine.frame + local);
        inputs.push(machine.circuit.input_among(words.to_vec()));
        machine.cells[cell].wire = Wire::Node(inputs[inputs.len() - 1]);
    }
    let flow = machine.block(&job.function.body);
    let (wanted, lacking) = machine.circuit.wanted_totals();
    let (spares, outgrown) = (std::mem::take(&mut machine.spares), machine.outgrown_loop());
    let is_cut_short = spares.ran_short || outgrown.is_some();
    // Whether a loop is long depends on how hands and totals are followed, but not on the spares.
    let long_loops =
        machine.long_loops.iter().copied().chain(outgrown).filter(|_| is_cut_short).collect();
    let mut lessons = Lessons { deal, whole, spares, wanted, long_loops, rounds };
    let mut result = match flow {
        Ok(()) => machine.read(job.function.result),
        Err(Halt::Stopped) => Symbolic::UNSET,
        Err(Halt::Error(_)) if is_cut_short => {
            drop(machine);
            drop(world);
            return trace_with(job, tracing, cancel, lessons);
        }
        Err(Halt::Error(_)) if machine.circuit.has_dealt() => {
            return trace_with(job, tracing, cancel, Lessons { deal: None, ..lessons });
        }
        Err(Halt::Error(error)) => return Err(*error),
    };
    if machine.orders_sheets && C::FORM == Form::Branching && lessons.spares.keep_births() {
        let long_loops = machine.long_loops;
        return trace_with(job, tracing, cancel, Lessons { long_loops, ..lessons });
    }
    lessons.spares.check_order(machine.orders_sheets)?;
    if let Some(whole) = machine.views.deals_to_roll_whole() {
        return trace_with(job, tracing, cancel, Lessons { whole, ..lessons });
    }
    let (mut roots, checks) = machine.finish_roots();
    let checks = machine.circuit.both(checks, result.checks);
    if tracing.keep == Keep::Checks {
        roots.append(&mut machine.may_fail);
        result = Symbolic::UNSET;
    }
    let has_dealt = machine.circuit.has_dealt();
    let live = (has_dealt || !machine.may_fail.is_empty() || !lacking.is_empty())
        .then(|| machine.circuit.live(result.wire, &roots, checks));
    let could_do_without = |live: &Vec<bool>| lacking.iter().any(|&list| live[list as usize]);
    if rounds < MOST_ROUNDS && live.as_ref().is_some_and(could_do_without) {
        return trace_with(job, tracing, cancel, Lessons { rounds: rounds + 1, ..lessons });
    } else if live.as_ref().is_some_and(|live| machine.circuit.is_misdealt(live)) {
        return trace_with(job, tracing, cancel, Lessons { deal: None, ..lessons });
    } else if machine.circuit.wants_highest_first() {
        return trace_with(
            job,
            tracing,
            cancel,
            Lessons { deal: Some(Deal::FromHighest), ..lessons },
        );
    }
    let skips_checks =
        live.is_some_and(|live| machine.may_fail.iter().any(|&id| !live[id as usize]));
    if tracing.chooser.is_some() {
        machine.show_views(&Net::slice(
            &machine.circuit,
            inputs.clone(),
            result.wire,
            &roots,
            checks,
        ));
    }
    let code = C::slice(&machine.circuit, inputs, result.wire, &roots, checks);
    let (other_pools, choices) = (machine.other_pools(), machine.choices);
    let deeds = machine.deeds.found.into_iter().map(|deed| deed.stretch).collect();
    Ok(Trace { code, world, choices, other_pools, deeds, skips_checks })
}

/// What a register or a slot holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Symbolic {
    wire: Wire,
    checks: Checks,
}

impl Symbolic {
    const UNSET: Symbolic = Symbolic { wire: Wire::Unset, checks: Checks::NONE };
}

impl From<Word> for Symbolic {
    fn from(word: Word) -> Self {
        Symbolic { wire: Wire::Known(word), checks: Checks::NONE }
    }
}

/// The conditions that led to the path being traced, within the innermost loop of a flat circuit.
#[derive(Clone, Copy)]
struct Guards {
    /// Whether the path is really taken.
    path: Wire,
    /// Whether dice that can do no harm are rolled, which may also be when it isn't.
    dice: Wire,
    /// Whether dice belong to an item of a list.
    eager: bool,
}

impl Default for Guards {
    fn default() -> Self {
        Guards { path: Wire::TRUE, dice: Wire::TRUE, eager: false }
    }
}

enum Halt {
    Error(Box<Diagnostic>),
    /// With the dice unknown: this path is sure to stop, and the circuit says why.
    Stopped,
}

impl From<Diagnostic> for Halt {
    fn from(error: Diagnostic) -> Self {
        Halt::Error(Box::new(error))
    }
}

type Flow<T = ()> = Result<T, Halt>;

struct Machine<'a> {
    program: &'a Program,
    /// The one that is running.
    function: &'a Function,
    world: &'a mut World,
    /// `None` when the dice are unknown.
    host: Option<&'a mut dyn Host>,
    /// The frames of registers. With the dice unknown, the world's slots come before them.
    cells: Vec<Symbolic>,
    /// Where the running function's frame starts.
    frame: usize,
    /// The functions that are running, each with its caller's register for the result.
    calls: Vec<(FunctionId, Reg)>,
    depth: u32,
    steps: u64,
    /// The refusal of a `given` that is still to come.
    condition: Option<Arc<Reason>>,

    tracing: Tracing,
    cancel: Option<&'a AtomicBool>,
    circuit: Circuit,
    guards: Guards,
    /// The checks behind the conditions that led here.
    control: Checks,
    /// The effects that must happen even if the answer doesn't read them, with their checks.
    roots: Vec<(deferred::Root, Checks)>,
    /// The checks, sums and rolls that may be errors, whether the answer needs them or not.
    may_fail: Vec<Id>,
    facts: facts::Facts,
    /// The old value of each cell written while `watchers` is above 0.
    journal: Vec<(usize, Symbolic)>,
    watchers: u32,
    /// The loops that were too long to unroll: by their body, and where they were called from.
    long_loops: FxHashSet<(usize, usize)>,
    /// The outermost loop whose first turn is being unrolled, after the size at which that is given up.
    first_turn: Option<(usize, (usize, usize))>,
    /// The loops over lists whose turns must keep their order.
    ordered_loops: FxHashSet<usize>,
    /// How many loops of the circuit are being traced.
    open_loops: u32,
    /// A hash of the calls and turns that led here.
    path: u64,
    /// What each loop carried when it was last traced: by its body, its cell and its path.
    carries: FxHashMap<(usize, usize, u64), cycle::Carries>,
    blocks: blocks::Blocks,
    deeds: deeds::Deeds,
    /// The words that a node can be, for those that have been asked about.
    candidates: FxHashMap<Id, Option<Vec<Word>>>,
    /// The least and greatest total of the dice that have been met.
    dice_bounds: FxHashMap<Word, Option<(Word, Word)>>,
    /// How many rolls, picks and open choices have been traced.
    rolls: usize,
    has_pools: bool,
    /// Whether a list of rolls is made from another, as rerolling part of a pool does.
    rerolls: bool,
    /// Whether anything has been traced that can tell which of two sheets comes first.
    orders_sheets: bool,
    choices: BTreeSet<Arc<str>>,
    views: view::Views<'a>,
    spares: copies::Spares,
}

impl<'a> Machine<'a> {
    fn new(
        program: &'a Program,
        function: &'a Function,
        world: &'a mut World,
        host: Option<&'a mut (dyn Host + '_)>,
        tracing: Tracing,
        form: Form,
    ) -> Self {
        Machine {
            program,
            function,
            world,
            host: host.map(|host| host as &mut dyn Host),
            cells: Vec::new(),
            frame: 0,
            calls: Vec::new(),
            depth: 0,
            steps: 0,
            condition: function.last_condition(),
            circuit: Circuit::new(form, tracing.care == Care::Full),
            tracing,
            cancel: None,
            guards: Guards::default(),
            control: Checks::NONE,
            roots: Vec::new(),
            may_fail: Vec::new(),
            facts: facts::Facts::default(),
            journal: Vec::new(),
            watchers: 0,
            long_loops: FxHashSet::default(),
            first_turn: None,
            ordered_loops: FxHashSet::default(),
            open_loops: 0,
            path: 0,
            carries: FxHashMap::default(),
            blocks: blocks::Blocks::default(),
            deeds: deeds::Deeds::default(),
            dice_bounds: FxHashMap::default(),
            candidates: FxHashMap::default(),
            rolls: 0,
            has_pools: false,
            rerolls: false,
            orders_sheets: false,
            choices: BTreeSet::new(),
            views: view::Views::default(),
            spares: copies::Spares::default(),
        }
    }

    /// Does something at one more step along the path: a call, or a turn of an unrolled loop.
    fn at<T>(&mut self, step: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let path = self.path;
        self.path = FxBuildHasher.hash_one((path, step));
        let result = work(self);
        self.path = path;
        result
    }

    #[inline]
    fn read(&self, arg: Arg) -> Symbolic {
        match arg {
            Arg::Word(word) => word.into(),
            Arg::Reg(reg) => self.cell(self.frame + reg.0 as usize),
        }
    }

    /// An operand, when the dice are real.
    fn word(&self, arg: Arg) -> Word {
        self.read(arg).wire.known().unwrap_or(0)
    }

    #[inline]
    fn cell(&self, cell: usize) -> Symbolic {
        let content = self.cells[cell];
        match content.wire {
            Wire::Node(_) => {
                Symbolic { wire: self.facts.narrow(content.wire, &self.circuit), ..content }
            }
            _ => content,
        }
    }

    #[inline]
    fn write(&mut self, reg: Reg, content: impl Into<Symbolic>) {
        self.set_cell(self.frame + reg.0 as usize, content.into());
    }

    #[inline]
    fn set_cell(&mut self, cell: usize, content: Symbolic) {
        let content =
            Symbolic { checks: self.circuit.both(content.checks, self.control), ..content };
        let old = std::mem::replace(&mut self.cells[cell], content);
        if self.watchers > 0 && old != content {
            self.journal.push((cell, old));
        }
    }

    /// Reads operands, and gathers their checks.
    fn operands(&mut self, args: &[Arg]) -> (Vec<Wire>, Checks) {
        let mut checks = Checks::NONE;
        let wire = |&arg: &Arg| {
            let content = self.read(arg);
            checks = self.circuit.both(checks, content.checks);
            content.wire
        };
        (args.iter().map(wire).collect(), checks)
    }
}
