//! What follows from sheets that are read or edited: defaults, levels and `on change` reactions.

use std::collections::BTreeSet;

use super::decks::deal;
use super::schema::{Schema, may_be_given, within};
use super::target::Target;
use crate::core::diagnostic::{Diagnostic, Kind, Span};
use crate::core::ir::{Bounds, Field, MovingBounds, Role, Type, Word};
use crate::engine::machine::World;

/// A default may read another sheet's, so they are worked out again until none changes. This is
/// the most rounds of that.
const MAX_ROUNDS: usize = 16;

/// A world's first sheets as they were read, with the rest of their fields still to work out.
#[derive(Debug, Default)]
pub struct Draft {
    /// Where each sheet is written, unless the cast leaves it out.
    pub(super) places: Vec<Option<Span>>,
    /// For each of their slots, whether it was given.
    pub given: Vec<bool>,
    /// The world's slots once the defaults are in, and before levels and reactions run.
    pub(super) slots: Vec<Word>,
}

impl Draft {
    /// Makes `world` what loading the cast with `edits` would, without reading the cast again.
    /// None of them may be to an option, since reading depends on those.
    pub fn redo(
        &self,
        schema: &Schema<'_>,
        world: &mut World,
        edits: &[(&Target, Word)],
    ) -> Result<(), Diagnostic> {
        world.slots.clone_from(&self.slots);
        self.set_defaults(schema, world, edits)?;
        self.finish(schema, world, |_| true)
    }

    /// Makes the `edits` that are to its sheets, and works out every other slot that wasn't given.
    pub(super) fn set_defaults(
        &self,
        schema: &Schema<'_>,
        world: &mut World,
        edits: &[(&Target, Word)],
    ) -> Result<(), Diagnostic> {
        let own = edits.iter().filter(|(target, _)| target.sheets[0] < self.places.len() as Word);
        own.for_each(|(target, word)| target.write(world, *word));
        for _ in 0..MAX_ROUNDS {
            let (before, mut outcome) = (world.slots.clone(), Ok(()));
            for (sheet, &at) in (0..).zip(&self.places) {
                for &slot in &schema.kind_of(world, sheet).default_order {
                    if !self.given[world.place(sheet, slot)] {
                        let set = set_default(schema, world, (sheet, slot), edits);
                        outcome = outcome.and(set.map_err(|why| while_loading(why, at)));
                    }
                }
            }
            // An error in an earlier round may have come of reading what wasn't yet set.
            if world.slots == before {
                return outcome;
            }
        }
        Err(Diagnostic::check("The defaults of these sheets keep changing one another")
            .help("give one of the fields in the cast"))
    }

    /// Sets every sheet's levels right. A sheet whose place `is_new` has its fields checked first,
    /// and its reactions run after.
    pub(super) fn finish(
        &self,
        schema: &Schema<'_>,
        world: &mut World,
        is_new: impl Fn(Option<Span>) -> bool,
    ) -> Result<(), Diagnostic> {
        let sheets = || (0..).zip(self.places.iter().copied());
        for (sheet, at) in sheets().filter(|&(_, at)| is_new(at)) {
            for slot in 0..schema.kind_of(world, sheet).fields.len() as u32 {
                check_bounds(schema, world, (sheet, slot)).map_err(|why| while_loading(why, at))?;
            }
        }
        sheets().try_for_each(|(sheet, at)| set_levels(schema, world, sheet, at, is_new(at)))
    }
}

/// Edits a world that has been played in, and so has no sheets' defaults left to work out. All
/// that follows from the rules follows: the options that were not `given`, levels, and the cards
/// that decks are `dealt`. Gives what the players should hear.
pub fn edit_in_play(
    schema: &Schema<'_>,
    world: &mut World,
    given: &[bool],
    dealt: &mut [Word],
    edits: &[(&Target, Word)],
) -> Result<Vec<Diagnostic>, Diagnostic> {
    let own = || edits.iter().filter(|(target, _)| !target.is_shared());
    own().for_each(|(target, word)| target.write(world, *word));
    let fields = schema.shared().zip(given);
    let given = fields.map(|((_, field), &given)| given || field.role != Role::Option).collect();
    Draft { places: vec![None], given, slots: Vec::new() }.set_defaults(schema, world, edits)?;
    let slots =
        || own().flat_map(|(target, _)| target.sheets.iter().map(|&sheet| (sheet, target.slot)));
    slots().try_for_each(|slot| check_bounds(schema, world, slot))?;
    let edited = BTreeSet::from_iter(slots().map(|(sheet, _)| sheet));
    edited.into_iter().try_for_each(|sheet| set_levels(schema, world, sheet, None, true))?;
    (1..world.sheets()).try_for_each(|sheet| set_levels(schema, world, sheet, None, false))?;
    deal(schema, world, dealt)
}

fn set_default(
    schema: &Schema<'_>,
    world: &mut World,
    (sheet, slot): (Word, u32),
    edits: &[(&Target, Word)],
) -> Result<(), Diagnostic> {
    let field = schema.field_at(world, sheet, slot);
    let edits = edits.iter().filter(|(target, _)| target.slot == slot && target.is_on(sheet));
    if let Some(default) = field.default.filter(|_| !edits.clone().any(|it| it.0.is_whole())) {
        let word = schema.call(default, world, &[sheet])?;
        if field.ty == Type::Int {
            within(&field.name, field.bounds, word, field.span)?;
        }
        world.set(sheet, slot, word);
        edits.for_each(|(target, word)| target.write_on(world, sheet, *word));
    }
    Ok(())
}

/// Checks a field against the ends of its range that depend on its sheet.
pub fn check_bounds(
    schema: &Schema<'_>,
    world: &mut World,
    (sheet, slot): (Word, u32),
) -> Result<(), Diagnostic> {
    let Field { name, moving, span, .. } = schema.field_at(world, sheet, slot);
    if *moving == MovingBounds::default() {
        return Ok(());
    }
    within(name, bounds_now(schema, world, (sheet, slot))?, world.get(sheet, slot), *span).map(drop)
}

/// Makes a sheet one that a cast could give: what only rules write starts afresh, and a field that
/// its bounds have moved away from comes within them.
pub fn settle(schema: &Schema<'_>, world: &mut World, sheet: Word) -> Result<(), Diagnostic> {
    let kind = schema.kind_of(world, sheet);
    let fields = || kind.default_order.iter().map(|&slot| (slot, &kind.fields[slot as usize]));
    for (slot, _) in fields().filter(|(_, field)| !may_be_given(field.role)) {
        set_default(schema, world, (sheet, slot), &[])?;
    }
    for (slot, _) in fields().filter(|(_, field)| field.moving != MovingBounds::default()) {
        let Bounds { low, high } = bounds_now(schema, world, (sheet, slot))?;
        world.set(sheet, slot, world.get(sheet, slot).clamp(low, high));
    }
    Ok(())
}

/// A field's range as it stands.
pub fn bounds_now(
    schema: &Schema<'_>,
    world: &mut World,
    (sheet, slot): (Word, u32),
) -> Result<Bounds, Diagnostic> {
    let Field { bounds, moving, .. } = schema.field_at(world, sheet, slot);
    let mut now =
        |end: Option<_>, fixed| end.map_or(Ok(fixed), |end| schema.call(end, world, &[sheet]));
    let low = now(moving.low, bounds.low)?.min(bounds.high);
    let high = now(moving.high, bounds.high)?.max(low);
    Ok(Bounds { low, high })
}

/// Sets a sheet's levels right, and then perhaps runs its `on change` reactions.
fn set_levels(
    schema: &Schema<'_>,
    world: &mut World,
    sheet: Word,
    at: Option<Span>,
    react: bool,
) -> Result<(), Diagnostic> {
    let kind = schema.kind_of(world, sheet);
    let mut steps = kind.levels.into_iter().chain(kind.loaded.filter(|_| react));
    steps.try_for_each(|step| {
        schema.call(step, world, &[sheet]).map(drop).map_err(|why| while_loading(why, at))
    })
}

fn while_loading(mut problem: Diagnostic, sheet: Option<Span>) -> Diagnostic {
    problem.labels.extend(sheet.map(|sheet| (sheet, "while loading this sheet".to_owned())));
    if problem.kind != Kind::Limit {
        problem.kind = Kind::Check;
    }
    problem
}
