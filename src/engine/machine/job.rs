//! A question for the odds or a simulation.

use std::collections::BTreeMap;

use super::{Host, World};
use crate::core::diagnostic::Diagnostic;
use crate::core::ir::{Function, Program, Value, Word};

/// One function, run from one or more starting points.
#[derive(Debug, Clone)]
pub struct Job<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
    pub(super) world: &'a World,
    pub(super) locals: Vec<Word>,
    /// Each point's word, for every slot or local in which points differ. Locals are numbered on
    /// from the last slot.
    differences: BTreeMap<usize, Vec<Word>>,
    points: usize,
}

impl<'a> Job<'a> {
    /// A job with one point: this world, with `locals` in the function's first registers.
    pub fn new(
        program: &'a Program,
        function: &'a Function,
        world: &'a World,
        locals: &[Word],
    ) -> Self {
        Job {
            program,
            function,
            world,
            locals: locals.to_vec(),
            differences: BTreeMap::new(),
            points: 1,
        }
    }

    /// Adds a point, with as many locals as the first. Its `slots`, if they are not the first
    /// point's, are those of the same sheets, and their words name things in the same heap.
    pub fn add_point(&mut self, slots: Option<&[Word]>, locals: &[Word]) {
        let first = |cell: usize| {
            self.world
                .slots
                .get(cell)
                .copied()
                .unwrap_or_else(|| self.locals[cell - self.world.slots.len()])
        };
        let cells = slots
            .unwrap_or_default()
            .iter()
            .enumerate()
            .chain((self.world.slots.len()..).zip(locals));
        for (cell, &word) in cells.filter(|&(cell, &word)| word != first(cell)) {
            let words = self.differences.entry(cell).or_default();
            words.resize(self.points, first(cell));
            words.push(word);
        }
        self.points += 1;
        for (&cell, words) in &mut self.differences {
            words.resize(self.points, first(cell));
        }
    }

    pub fn points(&self) -> usize {
        self.points
    }

    /// How many of its cells are slots.
    pub fn slots(&self) -> usize {
        self.world.slots.len()
    }

    /// The inputs of the job's circuit at one point.
    pub fn inputs(&self, point: usize) -> impl Iterator<Item = Word> {
        self.differences.values().map(move |words| words[point])
    }

    /// The work that a play takes before its first step, in units of about a nanosecond.
    pub fn setting_up(&self) -> u64 {
        500 + (self.world.heap.bytes() / 8 + self.world.slots.len()) as u64
    }

    /// A copy of the world and the locals that one point starts with.
    pub fn start(&self, point: usize) -> (World, Vec<Word>) {
        let (mut world, mut locals) = (self.world.clone(), self.locals.clone());
        for (&cell, words) in &self.differences {
            match cell.checked_sub(world.slots.len()) {
                Some(local) => locals[local] = words[point],
                None => world.slots[cell] = words[point],
            }
        }
        (world, locals)
    }

    /// Plays one point with real dice.
    pub fn play(&self, point: usize, host: &mut dyn Host) -> Result<Value, Diagnostic> {
        let (mut world, mut locals) = self.start(point);
        let word = super::run(self.program, &mut world, self.function, &mut locals, host)?;
        Ok(self.outcome(world.value(word, &self.function.ty)))
    }

    /// Each cell in which points differ, with its word at each point.
    pub fn varied(&self) -> impl Iterator<Item = (usize, &[Word])> {
        self.differences.iter().map(|(&cell, words)| (cell, words.as_slice()))
    }
}
