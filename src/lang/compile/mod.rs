//! Checks rulesets and lowers them to the core.
//!
//! `amend` makes the changes that settings ask for in their parents.
//! `declare` gives every name its meaning and lists the *items* to compile. `schedule` takes them
//! in an order that suits them, and `items` and `lower` check and lower each in one pass. They ask
//! `names` what a name means and `typing` whether a value fits, and write instructions with `emit`.

mod amend;
mod api;
mod call_graph;
mod declare;
mod definitions;
mod emit;
mod exhaustive;
mod graded;
mod grid;
mod guards;
mod hook;
mod items;
mod listing;
mod lower;
mod names;
mod prelude;
mod purity;
mod queries;
mod reads;
mod replaced;
mod report;
mod schedule;
mod scope;
mod types;
mod typing;
mod usage;
mod value;

pub use amend::Amendment;
pub use api::*;
pub use lower::built_ins;
pub use scope::CHARACTER;

use self::report::Report;
use crate::core::diagnostic::Diagnostic;
use crate::core::ir::Program;
pub use crate::core::ir::key;

/// A checked stack of rulesets. Its program may be run only if there were no errors.
#[derive(Debug)]
pub struct Compiled {
    pub program: Program,
    /// The rules in force: those that are written, with the amendments made.
    pub layers: Vec<Layer>,
    /// The rules as their files have them.
    pub written: Vec<Layer>,
    pub amendments: Vec<Amendment>,
    /// Empty unless it was asked for.
    pub index: Index,
    scope: scope::Scope,
    listing: Vec<listing::Listed>,
}

/// Checks and lowers a stack of rulesets, parents first. With no layers, it gives plain dice.
/// Tests, snapshots and conversions are left for later, since they need a cast or other rules.
pub fn compile(written: Vec<Layer>, with_index: bool) -> (Compiled, Vec<Diagnostic>) {
    let report = Report::default();
    let changes = amend::resolve(&written, &report);
    let with_first = |count: usize, with_index| {
        let layers = amend::apply(&written, &changes.amendments[..count]);
        compile_in_force(layers, &changes, with_index)
    };
    let (compiled, found) = with_first(changes.amendments.len(), with_index);
    let mut all = report.finish();
    all.extend(amend::blame(found, &written, &changes.amendments, |n| with_first(n, false).1));
    (Compiled { written, amendments: changes.amendments, ..compiled }, all)
}

fn compile_in_force(
    layers: Vec<Layer>,
    changes: &amend::Resolved,
    with_index: bool,
) -> (Compiled, amend::Problems) {
    let report = Report::default();
    let declared = declare::declare(&layers, changes, &report);
    let rivals = declared.rival_games().filter(|_| report.count() > 0);
    let declare::Declarer { mut scope, mut program, defs, listing, .. } = declared;
    scope.built_ins = built_ins().map(|(name, _)| name).collect();
    let index = schedule::compile_items(&mut scope, &mut program, &defs, &report, with_index);
    let suspected = report.suspicions.take();
    let certain = rivals.map_or(report.finish(), |rivals| vec![rivals]);
    let (written, amendments) = Default::default();
    (
        Compiled { program, layers, written, amendments, index, scope, listing },
        amend::Problems { certain, suspected },
    )
}
