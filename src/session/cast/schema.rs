//! What a ruleset lets a cast say.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::core::diagnostic::{Diagnostic, Span};
use crate::core::dice::Generator;
use crate::core::ir::{
    Arg, Bounds, Field, Function, FunctionId, GLOBALS, Kinds, NONE, Program, Role, SheetKind, Type,
    Word,
};
use crate::engine::machine::{self, World};
use crate::lang::compile::{Compiled, Layer, key};
use crate::lang::syntax::ast::{self, DeclarationKind};

/// The kind of a sheet that names none.
pub const CHARACTER: usize = 1;
/// The places of a trait's phrase and kind, and how many fields every trait has.
pub const TRAIT_NAME: usize = 0;
pub(super) const TRAIT_KIND: usize = 1;
pub(super) const COMMON_TRAIT_FIELDS: usize = 4;

/// What a document is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    /// A cast: whatever doesn't fit is an error, and `on change` reactions run once.
    #[default]
    Cast,
    /// A saved game: it may hold what only rules write, whatever doesn't fit is handed back as
    /// a misfit, and no reaction runs.
    Saved,
    /// A cast from other rules: as for a saved game, but without what only rules write.
    Converted,
}

/// For each clock that others are multiples of, how many of its ticks each of those takes.
pub type Lengths = BTreeMap<String, BTreeMap<String, u64>>;

/// A ruleset's kinds of sheet, ready for looking keys up in.
pub struct Schema<'a> {
    pub compiled: &'a Compiled,
    pub program: &'a Program,
    /// The clocks that a saved game has known, for durations in one that has gone since.
    pub former_clocks: Lengths,
    /// For each kind, the slot that each key names.
    slots: Vec<FxHashMap<String, u32>>,
    pub(super) trait_type: Option<Type>,
    pub(super) duration_type: Option<Type>,
}

impl<'a> Schema<'a> {
    pub fn new(compiled: &'a Compiled) -> Self {
        let program = &compiled.program;
        let slots = |kind: &SheetKind| {
            let fields = (0..).zip(&kind.fields);
            let named =
                fields.filter(|(_, field)| !matches!(field.role, Role::Identity | Role::Roster(_)));
            named.map(|(slot, field)| (key(&field.name), slot)).collect()
        };
        let (trait_type, duration_type) =
            (compiled.named_type("Trait"), compiled.named_type("Duration"));
        Self {
            compiled,
            program,
            former_clocks: Lengths::new(),
            slots: program.kinds.iter().map(slots).collect(),
            trait_type,
            duration_type,
        }
    }

    /// The field of this kind that `name` stands for, and its slot.
    pub fn field(&self, kind: usize, name: &str) -> Option<(u32, &'a Field)> {
        let slot = *self.slots[kind].get(&key(name))?;
        Some((slot, &self.program.kinds[kind].fields[slot as usize]))
    }

    /// What the rules declare of a sheet.
    pub fn kind_of(&self, world: &World, sheet: Word) -> &'a SheetKind {
        &self.program.kinds[world.kind(sheet)]
    }

    /// What they declare of one of its slots.
    pub fn field_at(&self, world: &World, sheet: Word, slot: u32) -> &'a Field {
        &self.kind_of(world, sheet).fields[slot as usize]
    }

    /// The fields of the sheet that belongs to no one, which holds options, policies and decks.
    pub fn shared(&self) -> impl Iterator<Item = (u32, &'a Field)> + Clone + use<'a> {
        (0..).zip(&self.program.kinds[GLOBALS as usize].fields)
    }

    /// Says why `name` is not a field of this kind.
    pub(super) fn no_field(&self, kind: usize, name: &str, at: Span) -> Diagnostic {
        let (wanted, SheetKind { name: kind_name, derived, fields, .. }) =
            (key(name), &self.program.kinds[kind]);
        if derived.iter().any(|(derived, _)| key(derived) == wanted) {
            return Diagnostic::check(format!("`{name}` is worked out by the rules"))
                .at(at, "so it can't be given")
                .help("give the fields that it is worked out from");
        }
        let mut decks = fields.iter().filter_map(|field| field.name.strip_suffix(".pile"));
        if decks.any(|deck| key(deck) == wanted) {
            return Diagnostic::check(format!("`{name}` is a deck, which the rules fill")).at(at, "so it can't be given").help(format!("let them fill it from a field that lists its cards, as in `deck {wanted} = {wanted}_cards`"));
        }
        if kind < CHARACTER {
            return Diagnostic::check(format!("The rules have no `{name}`")).at(at, "");
        }
        let problem = Diagnostic::check(format!("A `{kind_name}` sheet has no `{name}`"))
            .at(at, "unknown key");
        let open = fields.iter().filter(|field| may_be_given(field.role)).map(|field| &*field.name);
        let known = open.chain(["kind", "skills"]).filter(|known| *known != wanted);
        let other =
            (CHARACTER..self.slots.len()).find(|&other| self.slots[other].contains_key(&wanted));
        match other.map(|other| &self.program.kinds[other].name) {
            Some(other) => problem.help(format!("a sheet with `kind = \"{other}\"` has one")),
            None => problem.suggest(&wanted, known),
        }
    }

    /// The names of some kinds, as prose.
    pub(super) fn kind_names(&self, kinds: Kinds) -> String {
        let all = self.program.kinds.iter().enumerate().skip(CHARACTER);
        all.filter(|(kind, _)| kinds >> kind & 1 == 1).map(|(_, kind)| &kind.name).join(" or ")
    }

    /// The fields that the record or kind of trait called `name` declares.
    pub(super) fn declared_fields(&self, name: &str, of_trait: bool) -> &'a [ast::Parameter] {
        let fields = |declaration: &'a ast::Declaration| match &declaration.kind {
            DeclarationKind::Record(own, fields) if !of_trait && own.text == name => {
                Some(&**fields)
            }
            DeclarationKind::Trait(kind) if of_trait && kind.name.text == name => {
                Some(&*kind.fields)
            }
            _ => None,
        };
        let mut declarations = self.compiled.layers.iter().flat_map(Layer::declarations);
        declarations.find_map(fields).unwrap_or_default()
    }

    /// Calls a function that neither rolls nor chooses.
    pub fn call(
        &self,
        id: FunctionId,
        world: &mut World,
        args: &[Word],
    ) -> Result<Word, Diagnostic> {
        self.run(&self.program.functions[id.0 as usize], world, args)
    }

    /// Runs a function that neither rolls nor chooses.
    pub fn run(
        &self,
        function: &Function,
        world: &mut World,
        args: &[Word],
    ) -> Result<Word, Diagnostic> {
        if let (Arg::Word(word), []) = (function.result, &function.body[..]) {
            return Ok(word);
        }
        machine::run(self.program, world, function, &mut args.to_vec(), &mut Generator::new(0, 0))
    }
}

/// Whether a cast must give this field.
pub(super) fn is_required(field: &Field) -> bool {
    field.default.is_none()
        && may_be_given(field.role)
        && !matches!(field.ty, Type::List(_) | Type::Optional(_))
}

/// Whether a cast may give a field of this role. A saved game may give the others too.
pub(super) fn may_be_given(role: Role) -> bool {
    !matches!(role, Role::Identity | Role::State | Role::Timer | Role::Shared | Role::Roster(_))
}

/// Fails if `number` is outside `bounds`. `none` is never outside.
pub(super) fn within(
    name: &str,
    bounds: Bounds,
    number: Word,
    at: Span,
) -> Result<Word, Diagnostic> {
    let allowed = match (bounds.low, bounds.high) {
        _ if bounds.contains(number) || number == NONE => return Ok(number),
        (low, i64::MAX) => format!("{low} or more"),
        (i64::MIN, high) => format!("{high} or less"),
        (low, high) => format!("from {low} to {high}"),
    };
    Err(Diagnostic::check(format!("`{name}` can't be {number}"))
        .at(at, format!("it must be {allowed}")))
}
