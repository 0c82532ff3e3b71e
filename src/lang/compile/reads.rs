//! What functions read, found from their instructions.

use super::prelude::*;
use crate::core::ir::{GLOBALS, Over, Place, TRAITS_SLOT, walk};

/// Each kind and slot that these functions may read, themselves or through those that they call.
pub fn reads<'a>(
    scope: &Scope,
    program: &'a Program,
    functions: Vec<&'a Function>,
) -> FxHashSet<(u32, u32)> {
    touched(scope, program, functions, false)
}

/// Each kind and slot that may be read or written as sheets are loaded.
pub fn touched_by_loading(scope: &Scope, program: &Program) -> FxHashSet<(u32, u32)> {
    let fields = program.kinds.iter().flat_map(|kind| &kind.fields);
    let own = fields.flat_map(|field| [field.default, field.moving.low, field.moving.high]);
    let all = own.chain(program.kinds.iter().flat_map(|kind| [kind.levels, kind.loaded]));
    let functions = all.flatten().map(|id| &program.functions[id.0 as usize]);
    touched(scope, program, functions.collect(), true)
}

fn touched<'a>(
    scope: &Scope,
    program: &'a Program,
    mut waiting: Vec<&'a Function>,
    with_writes: bool,
) -> FxHashSet<(u32, u32)> {
    let (mut slots, mut seen) = (FxHashSet::default(), FxHashSet::default());
    while let Some(function) = waiting.pop() {
        walk(&function.body, &mut |step| match step {
            Step::Store { .. } if !with_writes => {}
            &Step::Load { place, .. } | &Step::Store { place, .. } => {
                let Place { kinds, first, count, .. } = place;
                let globals = (kinds & 1 == 1).then_some(GLOBALS);
                for kind in scope.kinds_in(kinds).chain(globals) {
                    slots.extend((first..first + count).map(|slot| (kind, slot)));
                }
            }
            Step::Call { function, .. } if seen.insert(*function) => {
                waiting.push(&program.functions[function.0 as usize]);
            }
            _ => {}
        });
    }
    slots
}

/// A value that changes as traits grow older.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ageing {
    Traits,
    Trait,
    Duration,
    /// A count of ticks, or whatever has been made of any of these in some other way.
    Other,
}

/// Whether what these functions give may depend on how long a trait has left, and not only on
/// whether it is there.
///
/// This follows sheets' traits from register to register. They can be listed, counted and taken
/// apart without showing their age. Any other use of them is taken to show it.
pub fn reads_time_left(program: &Program, mut functions: Vec<FunctionId>) -> bool {
    let mut seen = FxHashSet::from_iter(functions.iter().copied());
    let mut ageing: FxHashMap<(FunctionId, Arg), Ageing> = FxHashMap::default();
    loop {
        let (before, mut shows, mut next) = (ageing.len(), false, 0);
        while let Some(&id) = functions.get(next) {
            walk(&program.functions[id.0 as usize].body, &mut |step| {
                let of = |arg: &Arg| ageing.get(&(id, *arg)).copied();
                let mut found = Vec::new();
                match step {
                    Step::Load { to, place } if place.first == TRAITS_SLOT => {
                        found.push((id, *to, Some(Ageing::Traits)));
                    }
                    Step::While { over: Some(Over { list, item }), .. } => {
                        let each = of(list).and_then(|it| it.after(&Op::Item, &[], of));
                        found.push((id, *item, each));
                    }
                    Step::Copy { to, from } | Step::Check { to, from, .. } => {
                        found.push((id, *to, of(from)));
                    }
                    Step::Op { to, op, args, .. } => {
                        let first = args.iter().find_map(of);
                        found.push((id, *to, first.and_then(|it| it.after(op, args, of))));
                    }
                    &Step::Call { to, function, ref args, .. } => {
                        functions.extend(seen.insert(function).then_some(function));
                        found.extend((0..).zip(args).map(|(n, arg)| (function, Reg(n), of(arg))));
                        let result = program.functions[function.0 as usize].result;
                        found.push((id, to, ageing.get(&(function, result)).copied()));
                    }
                    _ => {}
                }
                for (function, reg, new) in found {
                    let Some(new) = new else { continue };
                    let old = ageing.entry((function, reg.into())).or_insert(new);
                    shows |= new == Ageing::Other || new != *old;
                }
            });
            next += 1;
        }
        if shows || ageing.len() == before {
            return shows;
        }
    }
}

impl Ageing {
    /// What an operation makes of operands, of which this is the first that ages.
    fn after(self, op: &Op, args: &[Arg], of: impl Fn(&Arg) -> Option<Self>) -> Option<Self> {
        use Ageing::*;
        let adds_trait = || args.last().and_then(&of) != Some(Traits);
        match (op, self, args) {
            (Op::Select | Op::Arith(Arith::OrElse), ..) => Some(self),
            (Op::Arith(Arith::Equal | Arith::Unequal), ..) if args.contains(&NOTHING) => None,
            (Op::Length, ..) => None,
            (Op::Item, Traits, _) => Some(Trait),
            (Op::Item, Trait, &[_, Arg::Word(part)]) => {
                (part == TRAIT_LASTS as Word).then_some(Duration)
            }
            (Op::Build(Build::Link | Build::List), Trait | Traits, _) if adds_trait() => {
                Some(Traits)
            }
            (
                Op::Build(Build::Unchain | Build::Join | Build::Slice | Build::Reversed),
                Traits,
                _,
            ) => Some(Traits),
            _ => Some(Other),
        }
    }
}
