//! A ruleset with a cast at the table.

use std::borrow::Cow;
use std::sync::Arc;

use super::values::{Values, add_setting, add_text, parse_at};
use super::{Error, Ruleset, Setup, Sweep};
use crate::core::diagnostic::{Diagnostic, Sources, Span};
use crate::core::ir::{Function, Heap, Reg, Role, Type, Value, Word};
use crate::engine::machine::{self, Host, World};
use crate::engine::play::{Asked, Play, Player, Roll, Step};
use crate::lang::compile::{CastNames, Query};
use crate::lang::syntax::ast;
use crate::session::cast::{self, Contents, Draft, Loaded, Misfit, Mode, Outdated, Schema, Target};

/// A ruleset and the state of its sheets. `roll` moves it on; `odds` and `simulate` only look.
#[derive(Debug, Clone)]
pub struct Session {
    pub(super) ruleset: Ruleset,
    pub(super) sources: Sources,
    pub(super) world: World,
    pub(super) names: Arc<CastNames>,
    warnings: Vec<Diagnostic>,
    /// For each deck, the list of every card that it has been dealt.
    pub(super) dealt: Vec<Word>,
    /// For each slot, whether the cast gave it, or it is an option that has been set.
    pub(super) given: Arc<[bool]>,
    /// What `edits` were made to. With none, that is the world as it stands.
    origin: Option<Arc<Origin>>,
    /// What has been set since anything last happened in play. A further edit starts from the
    /// origin again, so it makes no difference whether edits come together or one by one.
    edits: Vec<(Target, Word)>,
    /// The options and policies that were set, as they were typed.
    pub(super) adjusted: Setup,
    /// The names that earlier entries have left for queries to use.
    pub(super) lets: Vec<(Arc<str>, Type, Word)>,
}

#[derive(Debug)]
enum Origin {
    /// A cast that has not been played.
    Cast(Box<Contents>, Draft),
    /// A game under way.
    Play { slots: Vec<Word>, dealt: Vec<Word> },
}

/// An action at a question.
#[derive(Debug)]
pub struct Waiting {
    /// The question.
    pub asked: Asked,
    /// The explanation so far.
    pub trace: Vec<Step>,
    /// The faces that have been rolled since its last line.
    pub dice: Vec<i64>,
    /// The sheets as they stand just now, to look at and to ask the odds from.
    pub session: Session,
}

/// What comes of edits.
pub(super) struct Edited {
    pub world: World,
    dealt: Vec<Word>,
    notices: Vec<Diagnostic>,
}

impl Ruleset {
    /// Sets the table: loads the cast, and sets options and policies.
    pub fn start(&self, setup: &Setup) -> Result<Session, Error> {
        let (mut contents, mut sources) = (Contents::default(), self.sources().clone());
        let sample = self.sample_cast().filter(|_| setup.casts.is_empty());
        let schema = Schema::new(self.compiled());
        for cast in setup.casts.iter().chain(sample) {
            cast.add_to(&schema, &mut contents, &mut sources);
        }
        cast::write_out(&schema, &mut contents, &mut |_| None);
        if let Some(layer) = self.sample_layer()
            && setup.casts.iter().all(|cast| Some(cast) == self.sample_cast())
        {
            contents.outdated = Outdated::new(&schema, &mut contents.sheets, layer);
        }
        let (mut session, _) = self.open(&schema, contents, sources)?;
        session.adjust(&setup.options, &setup.policies)?;
        Ok(session)
    }

    /// A session of these contents, whose spans point into `sources`: the ruleset's own and then
    /// any others. For a saved game, it also gives what no longer fits.
    pub(super) fn open(
        &self,
        schema: &Schema<'_>,
        contents: Contents,
        sources: Sources,
    ) -> Result<(Session, Vec<Misfit>), Error> {
        let Loaded { world, names, problems, misfits, draft } =
            cast::load(schema, &contents, &[], None);
        let warnings = Error::check(problems, &sources)?;
        let session = Session {
            ruleset: self.clone(),
            sources,
            dealt: schema.piles(&world),
            world,
            names: names.into(),
            warnings,
            given: draft.given[..].into(),
            origin: (contents.mode == Mode::Cast)
                .then(|| Origin::Cast(Box::new(contents), draft).into()),
            edits: Vec::new(),
            adjusted: Setup::default(),
            lets: Vec::new(),
        };
        Ok((session, misfits))
    }
}

impl Session {
    /// The rules in force.
    pub fn ruleset(&self) -> &Ruleset {
        &self.ruleset
    }

    /// What reading the cast found that stops nothing.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The texts of the rules and of the cast.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Sets options and sheets' fields, and puts policies in force, as a [`Setup`] does.
    /// If that fails, nothing changes.
    pub fn adjust(
        &mut self,
        options: &[(String, String)],
        policies: &[String],
    ) -> Result<(), Error> {
        let notices = self.edit(options, policies)?;
        self.warnings.extend(notices);
        Ok(())
    }

    /// As [`adjust`](Self::adjust), but gives its warnings back.
    pub(super) fn edit(
        &mut self,
        options: &[(String, String)],
        policies: &[String],
    ) -> Result<Vec<Diagnostic>, Error> {
        if options.is_empty() && policies.is_empty() {
            return Ok(Vec::new());
        }
        let (mut sources, mut world) = (self.sources.clone(), self.world.clone());
        let schema = Schema::new(self.ruleset.compiled());
        let (mut edits, mut problems) = (Vec::new(), Vec::new());
        for (name, value) in options {
            let (name_at, value_at) = add_setting(&mut sources, "setting", name, value);
            let target =
                Target::find(&schema, &world, &self.names, name, name_at).map_err(Vec::from);
            let mut values = Values {
                schema: &schema,
                names: &self.names,
                sources: &sources,
                world: &mut world,
            };
            match target.and_then(|target| Ok((values.one(&target, value_at)?, target))) {
                Ok((word, target)) => edits.push((target, word)),
                Err(why) => problems.extend(why),
            }
        }
        for name in policies {
            let at = add_text(&mut sources, "policy", name);
            match Target::shared(&schema, Role::Policy, name, at) {
                Ok(target) => edits.push((target, 1)),
                Err(why) => problems.push(why),
            }
        }
        Error::check(problems, &sources)?;
        let borrowed: Vec<_> = edits.iter().map(|(target, word)| (target, *word)).collect();
        let Edited { world, dealt, notices } =
            self.edited(&schema, world.heap, &borrowed).map_err(|why| Error::new(why, &sources))?;
        let slots = std::mem::replace(&mut self.world, world).slots;
        let dealt = std::mem::replace(&mut self.dealt, dealt);
        self.origin.get_or_insert_with(|| Origin::Play { slots, dealt }.into());
        for (target, _) in edits.iter().filter(|(target, _)| target.is_shared()) {
            Arc::make_mut(&mut self.given)[target.slot as usize] = true;
        }
        self.edits.extend(edits);
        self.adjusted.options.extend_from_slice(options);
        self.adjusted.policies.extend_from_slice(policies);
        Ok(if options.is_empty() { Vec::new() } else { notices })
    }

    /// This table with `setup` on top. Its casts, if it has any, take the place of the sheets.
    pub(crate) fn with(&self, setup: &Setup) -> Result<Cow<'_, Session>, Error> {
        let mut table = match &setup.casts[..] {
            [] if *setup == Setup::default() => return Ok(Cow::Borrowed(self)),
            [] => self.clone(),
            casts => {
                self.ruleset.start(&Setup { casts: casts.to_vec(), ..self.adjusted.clone() })?
            }
        };
        table.adjust(&setup.options, &setup.policies)?;
        Ok(Cow::Owned(table))
    }

    /// Whether it stands as its cast was loaded, but for what has been set.
    pub(super) fn is_unplayed(&self) -> bool {
        matches!(self.origin.as_deref(), Some(Origin::Cast(..)))
    }

    /// The world as it would be after `edits`, whose words name things in `heap`.
    pub(super) fn edited(
        &self,
        schema: &Schema<'_>,
        heap: Heap,
        edits: &[(&Target, Word)],
    ) -> Result<Edited, Vec<Diagnostic>> {
        let (mut world, mut dealt) = (self.world.with_heap(heap), self.dealt.clone());
        let earlier = self.edits.iter().map(|(target, word)| (target, *word));
        let edits: Vec<_> = earlier.chain(edits.iter().copied()).collect();
        match self.origin.as_deref() {
            Some(Origin::Cast(contents, draft)) => {
                if edits.iter().any(|(target, _)| target.is_shared()) {
                    let loaded = cast::load(schema, contents, &edits, Some(world.heap));
                    Error::check(loaded.problems, &self.sources).map_err(|it| it.diagnostics)?;
                    world = loaded.world;
                } else {
                    draft.redo(schema, &mut world, &edits)?;
                }
                return Ok(Edited { dealt: schema.piles(&world), world, notices: Vec::new() });
            }
            Some(Origin::Play { slots, dealt: before }) => {
                (world.slots, dealt) = (slots.clone(), before.clone());
            }
            None => {}
        }
        let notices = cast::edit_in_play(schema, &mut world, &self.given, &mut dealt, &edits)?;
        Ok(Edited { notices, world, dealt })
    }

    /// Resolves `query` once and explains it. What it changes stays changed, unless it fails.
    /// With a `given`, it looks for a play that meets it, unless the dice or the choices are scripted.
    pub fn roll(&mut self, query: &str, play: Play<'_>) -> Result<Roll, Error> {
        self.roll_or_wait(self.with_query(query), play, false, &mut None)
    }

    /// As [`roll`](Self::roll), but the query's `let` names stay for later queries to use.
    pub fn enter(&mut self, query: &str, play: Play<'_>) -> Result<Roll, Error> {
        self.roll_or_wait(self.with_query(query), play, true, &mut None)
    }

    /// Plays a query. If it fails for want of a reply, it fills in `waiting`.
    pub(super) fn roll_or_wait(
        &mut self,
        (sources, at): (Sources, Span),
        play: Play<'_>,
        keep_lets: bool,
        waiting: &mut Option<Box<Waiting>>,
    ) -> Result<Roll, Error> {
        let (free, mut locals) = self.lets_but(&[]);
        let Query { function, lets, .. } =
            self.compile(&sources, at, &free).map_err(|why| Error::new(why, &sources))?;
        let seed = play.seed;
        let play = self
            .meeting_conditions(&function, &locals, play)
            .map_err(|why| Error::new([why], &sources))?;
        let (mut world, mut player) = (self.world.clone(), Player::new(play));
        let word =
            machine::run(self.ruleset.program(), &mut world, &function, &mut locals, &mut player);
        *waiting = player.take_question().map(|(asked, trace, dice)| {
            let mut session = self.clone();
            session.move_to(world.clone());
            Box::new(Waiting { asked, trace, dice, session })
        });
        let roll = word.and_then(|word| player.finish(world.value(word, &function.ty)));
        let roll = Roll { seed, ..roll.map_err(|why| Error::new([why], &sources))? };
        if keep_lets {
            let named = |(name, ty, reg): (_, _, Reg)| (name, ty, locals[reg.0 as usize]);
            self.lets = lets.into_iter().map(named).collect();
        }
        self.move_to(world);
        Ok(roll)
    }

    /// The `let` names other than those that are swept, as a query's free names and their words.
    pub(super) fn lets_but(&self, swept: &[Sweep]) -> (Vec<(Arc<str>, Type)>, Vec<Word>) {
        let is_swept = |name: &str| swept.iter().any(|sweep| sweep.name.trim() == name);
        let kept = self.lets.iter().filter(|(name, ..)| !is_swept(name));
        kept.map(|(name, ty, word)| ((name.clone(), ty.clone()), *word)).unzip()
    }

    pub(super) fn move_to(&mut self, world: World) {
        if world.slots != self.world.slots {
            (self.origin, self.edits) = (None, Vec::new());
        }
        let earlier = std::mem::replace(&mut self.world, world);
        self.follow_roster(&earlier);
    }

    /// Checks `query` without running it.
    pub fn check(&self, query: &str) -> Result<(), Error> {
        let (sources, at) = self.with_query(query);
        self.compile(&sources, at, &self.lets_but(&[]).0)
            .map(drop)
            .map_err(|why| Error::new(why, &sources))
    }

    /// The session's sources with a query added, and that query's place.
    pub(crate) fn with_query(&self, query: &str) -> (Sources, Span) {
        let mut sources = self.sources.clone();
        let at = add_text(&mut sources, "query", query);
        (sources, at)
    }

    /// Compiles the query at `at`. The `free` names take its first registers.
    pub(crate) fn compile(
        &self,
        sources: &Sources,
        at: Span,
        free: &[(Arc<str>, Type)],
    ) -> Result<Query, Vec<Diagnostic>> {
        let block = parse_at(sources, at)?;
        self.ruleset.compiled().query(&block, &self.names, free)
    }

    /// Runs a compiled function. If it fails, nothing changes.
    pub(crate) fn run(
        &mut self,
        function: &Function,
        locals: &mut Vec<Word>,
        host: &mut dyn Host,
    ) -> Result<Word, Diagnostic> {
        let mut world = self.world.clone();
        let word = machine::run(self.ruleset.program(), &mut world, function, locals, host)?;
        self.move_to(world);
        Ok(word)
    }

    /// The value of an expression that neither rolls, chooses nor writes.
    pub(crate) fn constant(&self, value: &ast::Expr, ty: Option<&Type>) -> Result<Value, Error> {
        let (schema, mut world) = (Schema::new(self.ruleset.compiled()), self.world.clone());
        let mut values = Values {
            schema: &schema,
            names: &self.names,
            sources: &self.sources,
            world: &mut world,
        };
        let (word, ty) =
            values.constant(value, ty).map_err(|why| Error::new(why, &self.sources))?;
        Ok(world.value(word, &ty))
    }

    pub(crate) fn world(&self) -> &World {
        &self.world
    }

    pub(crate) fn cast_names(&self) -> &CastNames {
        &self.names
    }
}
