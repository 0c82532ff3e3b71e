//! A hook as one pure operation of the core.

use std::sync::{Arc, OnceLock};

use rhai::{Caches, Dynamic, Engine, EvalAltResult, EvalContext, ImmutableString, Position};

use super::checkpoint::{Passage, passages};
use super::compared::Compared;
use super::halt::Halt;
use super::ordering::orders_sheets;
use super::replay::{REPLAY, Replay, Sites, Write};
use super::{Boundary, Ending, Offer, Script, Uses, fuel, library, sandbox};
use crate::core::diagnostic::Span;
use crate::core::ir::{Build, Extern, Heap, NONE, Op, Type, Word};

/// The operation from a tape, followed by the hook's arguments, to its next request.
#[derive(Debug)]
pub struct Hook {
    script: Arc<Script>,
    name: Arc<str>,
    parameters: Vec<ImmutableString>,
    passages: Vec<Passage>,
    orders_sheets: bool,
    /// Where to point when rhai gives no place.
    span: Span,
    boundary: Arc<Boundary>,
    sites: Arc<Sites>,
    result: Type,
    engine: OnceLock<Engine>,
}

impl Hook {
    /// The hook whose function has this name and place.
    pub fn new(
        script: Arc<Script>,
        name: &str,
        uses: &Uses,
        boundary: Boundary,
        result: Type,
    ) -> Self {
        let (name, boundary) = (name.into(), Arc::<Boundary>::new(boundary));
        let compared = Compared::new(if uses.recurses { &[] } else { &uses.functions });
        let sites =
            Sites { changing: uses.changing.clone(), adding: uses.adding.clone(), compared };
        Hook {
            script,
            name,
            parameters: uses.functions[0].params.to_vec(),
            passages: passages(&uses.functions[0], sandbox::is_built_in),
            orders_sheets: orders_sheets(&uses.functions, &boundary),
            span: uses.span,
            boundary,
            sites: sites.into(),
            result,
            engine: OnceLock::new(),
        }
    }

    fn engine(&self) -> Engine {
        let mut engine = sandbox::runner();
        let rules = library::rules(self.boundary.offers.iter().map(|offer| &offer.service));
        engine.register_global_module(rules.into());
        engine
    }

    /// Runs the script from the replay's checkpoint.
    fn run(&self, caches: &mut Caches) -> Result<Dynamic, Box<EvalAltResult>> {
        let engine = self.engine.get_or_init(|| self.engine());
        let mut global = engine.new_global_runtime_state();
        global.lib.push(self.script.ast.shared_lib().clone());
        global.level = 1;
        let (first, mut scope) = REPLAY.with_borrow_mut(|replay| replay.resume(&self.parameters));
        let mut context = EvalContext::new(engine, &mut global, caches, &mut scope, None);
        let mut passages = self.passages.iter().enumerate().skip(first);
        let result = passages.try_fold(Dynamic::UNIT, |_, (number, passage)| {
            REPLAY.with_borrow_mut(|replay| replay.reach(number, passage, context.scope()));
            context.eval_expression_tree_raw(&(&passage.code).into(), false)
        });
        result.or_else(|error| match *error {
            EvalAltResult::Return(value, _) => Ok(value),
            _ => Err(error),
        })
    }

    /// The first request of a replay. A write's tape is a link that no chain has, and that holds only
    /// the next request. So whatever led to a hook's last writes is forgotten.
    fn request(&self, outcome: Result<Dynamic, (Halt, Position)>, replay: &mut Replay) -> Word {
        let (halt, position) = match outcome.map(|value| replay.values.word(&value, &self.result)) {
            Ok(Ok(result)) => (Halt::Ask(Ending::Finished as Word, vec![result]), Position::NONE),
            Ok(Err(problem)) => (Halt::Fail(format!("for its result, {problem}")), Position::NONE),
            Err(halted) => halted,
        };
        let goes_on = matches!(halt, Halt::Ask(number, _) if number >= Offer::number(0));
        let tape = if goes_on { replay.shared_tape() } else { NONE };
        let heap = &mut replay.values.heap;
        let (number, span, operands) = match halt.ending(&self.name) {
            Ok((ending, message)) => {
                let span = if position.is_none() { self.span } else { self.script.span(position) };
                (ending as Word, span, vec![heap.intern(&message)])
            }
            Err((number, operands)) => (number, Span::default(), operands),
        };
        let pack = |heap: &mut Heap, (number, operands, notes): &Write, span: Span, tape| {
            let parts = [*number, heap.pack(notes), span.start.into(), span.end.into(), tape];
            heap.pack(&[&parts[..], operands].concat())
        };
        let last = pack(heap, &(number, operands, std::mem::take(&mut replay.notes.0)), span, tape);
        replay.writes.iter().rev().fold(last, |next, write| {
            let tape = heap.pack(&[NONE, next, 0]);
            pack(heap, write, Span::default(), tape)
        })
    }
}

/// About how many nanoseconds it takes to start a script, and to do one of its operations.
const START: u64 = 2_000;
const OPERATION: u64 = 80;

impl Extern for Hook {
    fn orders_sheets(&self) -> bool {
        self.orders_sheets
    }

    fn call(&self, args: &[Word], heap: &mut Heap, sheets: &[Word]) -> Word {
        let Some((&tape, arguments)) = args.split_first().filter(|it| *it.0 != NONE) else {
            return 0;
        };
        if let &[NONE, next, 0] = heap.items(Op::item(heap, tape, 0)) {
            return next;
        }
        fuel::start();
        let (tape, _) = Build::Unchain.apply(&[tape], heap, sheets);
        let mut caches = REPLAY.with_borrow_mut(|replay| {
            replay.start((&self.boundary, &self.sites), heap.items(tape), arguments, sheets);
            std::mem::swap(&mut replay.values.heap, heap);
            std::mem::take(&mut replay.caches)
        });
        let outcome = self.run(&mut caches);
        let request = REPLAY.with_borrow_mut(|replay| {
            replay.caches = caches;
            let request = self.request(Halt::outcome(outcome), replay);
            std::mem::swap(&mut replay.values.heap, heap);
            request
        });
        heap.effort += START + OPERATION * fuel::used();
        request
    }
}
