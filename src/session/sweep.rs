//! Sweeps: asking one question at many points.

use std::sync::Arc;

use super::points::{Editor, Points, Start};
use super::subject::Subject;
use super::values::{MAX_POINTS, Values, add_setting, too_many_points};
use super::{Question, Session, Sweep};
use crate::core::diagnostic::{Diagnostic, Kind, Sources, Span, count};
use crate::core::ir::{Function, GLOBALS, Role, Type, Value, Word, single_spaced};
use crate::engine::machine::World;
use crate::lang::compile::key;
use crate::lang::syntax::is_name;
use crate::session::cast::{Schema, Target};

type Checked<T> = Result<T, Vec<Diagnostic>>;

/// The most combinations that a filter may be tried on.
const MAX_FILTERED: usize = 5_000_000;

/// A sweep, with its values worked out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Axis {
    /// What varies.
    pub name: String,
    /// Its values, in the order asked for.
    pub values: Vec<Value>,
}

/// One sweep's values.
struct Varied {
    words: Vec<Word>,
    /// What they are for, unless it is a free name.
    target: Option<Target>,
}

/// Compiled queries, and the points from which they are to be run.
pub struct Prepared {
    /// The session's texts, and the question's.
    pub(super) sources: Sources,
    pub(super) subjects: Vec<Subject>,
    pub axes: Vec<Axis>,
    pub(super) points: Points,
    /// Which combination of the axes' values each point is, if some are left out.
    pub(super) places: Option<Vec<usize>>,
    /// The name and type of each local: those that are the same at every point, then free names.
    free: Vec<(Arc<str>, Type)>,
}

impl Prepared {
    /// With no sweeps.
    pub(super) fn single(subject: Subject, points: Points) -> Self {
        let (sources, axes, places, free) = Default::default();
        Self { sources, subjects: vec![subject], axes, points, places, free }
    }

    /// Which combination of the axes' values a point is.
    pub(super) fn place(&self, point: usize) -> usize {
        self.places.as_ref().map_or(point, |places| places[point])
    }

    /// Just these of its points, and none of its queries.
    pub(super) fn only(&self, points: &[usize]) -> Self {
        Self {
            sources: self.sources.clone(),
            subjects: Vec::new(),
            axes: self.axes.clone(),
            points: self.points.only(points),
            places: Some(points.iter().map(|&point| self.place(point)).collect()),
            free: self.free.clone(),
        }
    }
}

impl Session {
    /// Compiles each of a question's queries once, for every point of its sweeps.
    pub(super) fn sweep(&self, sources: &mut Sources, question: &Question) -> Checked<Prepared> {
        let Question { queries, sweeps, filter, joint, .. } = question;
        let (schema, mut world) = (Schema::new(self.ruleset.compiled()), self.world.clone());
        let (mut axes, mut varied, mut points) =
            (Vec::<Axis>::new(), Vec::<Varied>::new(), 1_usize);
        let ((mut free, locals), mut free_places) = (self.lets_but(sweeps), Vec::new());
        let written = Vec::from_iter(queries.iter().map(|query| query.place_in(sources)));
        for Sweep { name, values } in sweeps {
            let (name, (name_at, values_at)) =
                (name.trim(), add_setting(sources, "sweep", name, values));
            let target = match Target::find(&schema, &world, &self.names, name, name_at) {
                Err(_) if is_name(name) => None,
                found => Some(found?),
            };
            let same_target = |other: &Varied| {
                target.as_ref().zip(other.target.as_ref()).is_some_and(|(a, b)| a.is(b))
            };
            if axes.iter().any(|axis| axis.name == name) || varied.iter().any(same_target) {
                let problem =
                    Diagnostic::check(format!("`{name}` is varied twice")).at(name_at, "");
                let help = "list all its values in one sweep, with commas between";
                return Err(vec![problem.help(help)]);
            }
            let mut reader =
                Values { schema: &schema, names: &self.names, sources, world: &mut world };
            let (words, ty) = reader.many(target.as_ref(), values_at)?;
            points = points.saturating_mul(words.len());
            if points > if filter.is_some() { MAX_FILTERED } else { MAX_POINTS } {
                let problem =
                    if filter.is_some() { too_many_to_filter() } else { too_many_points() };
                return Err(vec![problem.at(values_at, format!("this makes {points}"))]);
            }
            axes.push(Axis {
                name: name.to_owned(),
                values: words.iter().map(|&word| world.value(word, &ty)).collect(),
            });
            if target.is_none() {
                free.push((name.into(), ty));
                free_places.push(name_at);
            }
            varied.push(Varied { words, target });
        }
        let compiled = written.iter().map(|&query| self.compile(sources, query, &free));
        let compiled = compiled.collect::<Checked<Vec<_>>>()?;
        let filter = filter.as_ref().map(|filter| {
            let at = filter.place_in(sources);
            let reader = Values { schema: &schema, names: &self.names, sources, world: &mut world };
            Checked::Ok((schema.compiled.filter(&reader.expression(at)?, &self.names, &free)?, at))
        });
        let filter = filter.transpose()?;
        let all = || compiled.iter().chain(filter.iter().map(|(test, _)| test));
        if let Some(n) = (locals.len()..free.len()).find(|&n| all().all(|it| !it.mentions[n])) {
            return Err(vec![self.unused(&free[n].0, free_places[n - locals.len()])]);
        }
        let filter = filter.as_ref().map(|(test, at)| (&test.function, *at));
        let (points, places) = self.points(world, &locals, &varied, filter)?;
        let subject = |((compiled, text), place): ((_, &super::Query), _)| Subject {
            place,
            query: (queries.len() > 1).then(|| single_spaced(text)),
            ..Subject::new(compiled, *joint)
        };
        let subjects = Vec::from_iter(compiled.into_iter().zip(queries).zip(written).map(subject));
        if subjects.iter().any(|subject| subject.steps() * places.len() > MAX_POINTS) {
            return Err(vec![too_many_points().help("each step of the `over` counts as a point")]);
        }
        let places = filter.map(|_| places);
        Ok(Prepared { sources: sources.clone(), subjects, axes, points, places, free })
    }

    /// The combinations of the sweeps' values that pass the filter, and the number of each.
    fn points(
        &self,
        mut world: World,
        locals: &[Word],
        varied: &[Varied],
        filter: Option<(&Function, Span)>,
    ) -> Checked<(Points, Vec<usize>)> {
        let combinations: usize = varied.iter().map(|varied| varied.words.len()).product();
        let has_targets = varied.iter().any(|varied| varied.target.is_some());
        let mut editor = has_targets.then(|| Editor::new(self, world.clone()));
        let (mut starts, mut places, mut own) = (Vec::new(), Vec::new(), Vec::new());
        let schema = Schema::new(self.ruleset.compiled());
        for place in 0..combinations {
            let (mut stride, mut edits) = (combinations, Vec::new());
            locals.clone_into(&mut own);
            for Varied { words, target } in varied {
                stride /= words.len();
                let word = words[place / stride % words.len()];
                match target {
                    Some(target) => edits.push((target, word)),
                    None => own.push(word),
                }
            }
            let edited = editor.as_mut().map_or(Ok(()), |editor| editor.edit(&edits));
            if let Some((test, _)) = filter {
                let world = editor.as_mut().map_or(&mut world, |editor| &mut editor.world);
                // A filter is the way to leave out sheets that the rules don't allow.
                if edited.is_err() {
                    edits.iter().for_each(|(target, word)| target.write(world, *word));
                }
                if schema.run(test, world, &own)? == 0 {
                    continue;
                } else if starts.len() == MAX_POINTS {
                    return Err(vec![too_many_points().help("make the filter leave fewer")]);
                }
            }
            edited?;
            let changes = editor.as_ref().map(Editor::changes).unwrap_or_default();
            starts.push(Start { locals: own.clone(), changes });
            places.push(place);
        }
        if let (Some((_, at)), []) = (filter, &*starts) {
            let problem = Diagnostic::check("The filter leaves nothing to ask about");
            let remark = format!("this is false at all {} points", count(combinations as u64));
            return Err(vec![problem.at(at, remark)]);
        }
        Ok((Points::new(editor.map_or(world, Editor::finish), starts), places))
    }

    /// This session at one point of a question, with the free names as `let` names.
    pub(crate) fn at_point(&self, prepared: &Prepared, point: usize) -> Session {
        let (mut session, Points { first, starts, .. }) =
            (self.clone(), prepared.points.only(&[point]));
        session.move_to(first);
        let named = prepared.free.iter().cloned().zip(&starts[0].locals);
        session.lets = named.map(|((name, ty), &word)| (name, ty, word)).collect();
        session
    }

    fn unused(&self, name: &str, at: Span) -> Diagnostic {
        let kinds = &self.ruleset.program().kinds;
        let problem = Diagnostic::check(format!("Varying `{name}` would change nothing"))
            .at(at, "the query doesn't use this name, and no option has it");
        let has_it = |&sheet: &Word| {
            kinds[self.world.kind(sheet)].fields.iter().any(|field| *field.name == key(name))
        };
        let options =
            kinds[GLOBALS as usize].fields.iter().filter(|field| field.role == Role::Option);
        match (1..self.world.sheets()).find(has_it) {
            Some(sheet) => {
                problem.help(format!("say whose it is: `{}.{name}`", key(self.world.name(sheet))))
            }
            None => problem.suggest(name, options.map(|field| &field.name)),
        }
    }
}

fn too_many_to_filter() -> Diagnostic {
    let message =
        format!("A filter can't be tried on more than {} points", count(MAX_FILTERED as u64));
    Diagnostic::new(Kind::Limit, message).help("go through fewer values, or ask several times")
}
