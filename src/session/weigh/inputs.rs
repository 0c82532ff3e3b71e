//! The options and fields that an answer can depend on, and the values to try each at.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::core::diagnostic::{Diagnostic, Span};
use crate::core::ir::{Bounds, Function, GLOBALS, NONE, Role, Type, Value, Word, key};
use crate::engine::machine::World;
use crate::engine::odds::cells_that_matter;
use crate::session::Session;
use crate::session::cast::{Schema, Target};
use crate::session::points::{Changes, Editor, Points, Start};
use crate::session::sweep::Prepared;

/// How many steps each way an open range is walked.
const OPEN_STEPS: i64 = 3;
/// A range of up to so many values is always walked whole, and one of over so many never.
const RANGES: (u64, u64) = (21, 101);
/// One between those is if it was named, or if that takes no more than this much work.
const LONG_WALK: u64 = 300_000_000;

/// An input, at each of a run of values that holds its own.
pub struct Walk {
    pub name: String,
    pub value: Value,
    pub values: Vec<(Value, Changes)>,
    /// Whether it was asked for by its own name.
    pub is_named: bool,
    /// Whether it would have gone further if it had been.
    pub is_cut_short: bool,
}

/// A walk for each input that matters.
pub struct Walks {
    pub all: Vec<Walk>,
    /// What their changes are to.
    pub world: World,
    /// The slots that the answer may depend on.
    pub matter: BTreeSet<usize>,
}

impl Session {
    /// The range that a target can be stepped through, if it has one.
    fn range_of(&self, target: &Target) -> Option<Bounds> {
        match &target.ty {
            Type::Int => Some(target.bounds),
            Type::Optional(content) if **content == Type::Int => {
                Some(target.bounds).filter(|_| target.read(&self.world) != NONE)
            }
            Type::Bool => Some(Bounds { low: 0, high: 1 }),
            Type::Enum(def)
                if self.ruleset.program().is_graded(&target.ty) || target.is_shared() =>
            {
                Some(Bounds { low: 0, high: def.values.len() as i64 - 1 })
            }
            _ => None,
        }
    }

    /// Every option, or everything on a sheet, that can be stepped.
    fn inputs_of(&self, schema: &Schema, owner: Option<&str>, sheet: Word) -> Vec<Target> {
        let mut paths = Vec::new();
        let mut add = |name: &str, ty: &Type, skipped| {
            let path = owner.map_or(name.to_owned(), |owner| format!("{owner}.{name}"));
            let fields = if let Type::Record(def) = ty { &*def.fields } else { &[] };
            paths.push(path.clone());
            paths.extend(fields.iter().skip(skipped).map(|it| format!("{path}.{}", it.name)));
        };
        for (slot, field) in (0..).zip(&schema.kind_of(&self.world, sheet).fields) {
            match (field.role, &field.ty) {
                (Role::MadeUpSkills, Type::List(training)) => {
                    let heap = &self.world.heap;
                    for &skill in heap.items(self.world.get(sheet, slot)) {
                        // A skill's name stands for its first field.
                        add(heap.text(heap.items(skill)[0]), training, 2);
                    }
                }
                (_, ty) => add(&field.name, ty, 0),
            }
        }
        let find = |path: &String| {
            Target::find(schema, &self.world, &self.names, path, Span::default()).ok()
        };
        paths.iter().filter_map(find).filter(|target| self.range_of(target).is_some()).collect()
    }

    /// The names of the options and policies that can change a question's answer, through the rules
    /// or through the sheets' defaults. One that has no steps counts if the rules read it.
    pub(crate) fn settings_that_matter(&self, question: &Prepared) -> Vec<String> {
        let options = self.inputs_of(&Schema::new(self.ruleset.compiled()), None, GLOBALS.into());
        let inputs = Vec::from_iter(options.into_iter().map(|target| (target, false)));
        let mut names =
            Vec::from_iter(self.ruleset.settings_read_by(question).into_iter().map(str::to_owned));
        // What the sweeps change on sheets and among options is not in the walks.
        if question.points.starts.iter().all(|start| start.changes.is_empty()) {
            names.retain(|name| inputs.iter().all(|(target, _)| target.name != *name));
        }
        let starts = &question.points.starts;
        let mut tried =
            Vec::from_iter([0, starts.len() / 2, starts.len() - 1].map(|n| &*starts[n].locals));
        tried.dedup();
        for (subject, &locals) in
            question.subjects.iter().flat_map(|it| tried.iter().map(move |at| (it, at)))
        {
            let walks = self.walks(&inputs, (&subject.function, locals), None, u64::MAX).all;
            names.extend(walks.iter().filter_map(|walk| Some(walk.name.split('.').next()?.into())));
        }
        names
    }

    /// The inputs that are named, or else all of them, each with whether it was named by itself.
    pub(super) fn inputs(&self, only: &[String]) -> Result<Vec<(Target, bool)>, Diagnostic> {
        let (schema, mut inputs) =
            (Schema::new(self.ruleset.compiled()), Vec::<(Target, bool)>::new());
        let sheets =
            BTreeMap::from_iter(self.names.sheets.iter().map(|(name, &(sheet, _))| (sheet, name)));
        if only.is_empty() {
            let owners = [(GLOBALS, None)]
                .into_iter()
                .chain(sheets.iter().map(|(&n, name)| (n, Some(name.as_str()))));
            let all =
                owners.flat_map(|(sheet, owner)| self.inputs_of(&schema, owner, sheet.into()));
            return Ok(all.map(|target| (target, false)).collect());
        }
        for name in only {
            let found =
                Target::find(&schema, &self.world, &self.names, name.trim(), Span::default());
            let mut own = match (found, self.names.sheets_named(&key(name))) {
                (Ok(target), _) if self.range_of(&target).is_some() => vec![(target, true)],
                (Ok(_), _) => {
                    return Err(Diagnostic::check(format!("`{name}` has no steps to weigh")).help(
                        "only numbers, truth values and grades do: compare its values with a sweep",
                    ));
                }
                (_, Some(&[(sheet, _), ..])) => self
                    .inputs_of(&schema, Some(&key(name)), sheet.into())
                    .into_iter()
                    .map(|it| (it, false))
                    .collect(),
                (Err(why), _) => return Err(Diagnostic { labels: Vec::new(), ..why }),
            };
            own.retain(|(it, _)| inputs.iter().all(|(old, _)| !old.is(it)));
            inputs.extend(own);
        }
        Ok(inputs)
    }

    /// A walk for each input that was named or that the function may depend on. `work` is about what
    /// one value takes.
    pub(super) fn walks(
        &self,
        inputs: &[(Target, bool)],
        (function, locals): (&Function, &[Word]),
        chooser: Option<Word>,
        work: u64,
    ) -> Walks {
        let mut editor = Editor::new(self, self.world.clone());
        let mut all =
            Vec::from_iter(inputs.iter().map(|input| self.walk(input, work, &mut editor)));
        let world = editor.finish();

        // One trace, in which each slot is any word that any walk gives it, shows which matter.
        let mut words = BTreeMap::<usize, BTreeSet<Word>>::new();
        for &(slot, word) in
            all.iter().flat_map(|walk| &walk.values).flat_map(|(_, changes)| &**changes)
        {
            words.entry(slot).or_default().insert(word);
        }
        let nth = |n: usize| {
            let changes =
                words.iter().filter_map(|(&slot, words)| Some((slot, *words.iter().nth(n)?)));
            Start { locals: locals.to_vec(), changes: changes.collect() }
        };
        let most = words.values().map(BTreeSet::len).max().unwrap_or(0);
        let points = Points::new(world.clone(), (0..=most).rev().map(nth).collect());
        let matter = cells_that_matter(&points.job(self.ruleset.program(), function), chooser);
        let matters = |(_, changes): &(_, Changes)| changes.iter().any(|it| matter.contains(&it.0));
        all.retain(|walk| walk.is_named || walk.values.iter().any(matters));
        Walks { all, world, matter }
    }

    /// It goes each way for as long as the rules allow the value.
    fn walk(
        &self,
        &(ref target, is_named): &(Target, bool),
        work: u64,
        editor: &mut Editor,
    ) -> Walk {
        let (own, Bounds { mut low, mut high }) =
            (target.read(&self.world), self.range_of(target).unwrap_or(Bounds::ANY));
        let length = high.abs_diff(low).saturating_add(1);
        let is_cut_short = (RANGES.0 + 1..=RANGES.1).contains(&length)
            && !is_named
            && work.saturating_mul(length) > LONG_WALK;
        if length > RANGES.1 || is_cut_short {
            (low, high) =
                (low.max(own.saturating_sub(OPEN_STEPS)), high.min(own.saturating_add(OPEN_STEPS)));
        }
        let value = |word| self.world.value(word, &target.ty);
        let mut at =
            |word| editor.edit(&[(target, word)]).ok().map(|()| (value(word), editor.changes()));
        let mut values = Vec::from_iter((low..own).rev().map_while(&mut at));
        values.reverse();
        values.extend((own..=high).map_while(at));
        Walk { name: target.name.clone(), value: value(own), values, is_named, is_cut_short }
    }
}

/// The points that some walks come to.
pub struct Layout {
    /// The session's own is the first. Values that differ only in what doesn't matter are one.
    pub starts: Vec<Start>,
    /// For each walk, the point of each of its values.
    pub places: Vec<Vec<usize>>,
    /// The runs of points, after the first, that are solved together.
    pub jobs: Vec<Range<usize>>,
}

impl Session {
    pub(super) fn lay_out(&self, Walks { all, world, matter }: &Walks, locals: &[Word]) -> Layout {
        let start = |changes| Start { locals: locals.to_vec(), changes };
        let (mut starts, mut places, mut jobs) =
            (vec![start(Default::default())], Vec::new(), Vec::new());
        let mut known = FxHashMap::from_iter([(Vec::new(), 0)]);
        let is_number = |&(slot, _): &(usize, Word)| {
            let (sheet, slot) = world.owner(slot);
            self.ruleset.program().kinds[world.kind(sheet)].fields[slot].ty.orders_by_word()
        };
        for walk in all {
            let (first, mut only_numbers, mut own) = (starts.len(), true, Vec::new());
            for (_, changes) in &walk.values {
                let key =
                    Vec::from_iter(changes.iter().copied().filter(|it| matter.contains(&it.0)));
                only_numbers &= key.iter().all(is_number);
                own.push(*known.entry(key).or_insert_with(|| {
                    starts.push(start(changes.clone()));
                    starts.len() - 1
                }));
            }
            // A list that differs between a job's points can't be seen through, so each is a job.
            let size = if only_numbers { walk.values.len().max(1) } else { 1 };
            jobs.extend((first..starts.len()).step_by(size).map(|n| n..starts.len().min(n + size)));
            places.push(own);
        }
        Layout { starts, places, jobs }
    }
}
