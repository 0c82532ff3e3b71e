//! The functions and operators that the engine gives to scripts.

use std::any::TypeId;
use std::cmp::Ordering;
use std::ops::RangeInclusive;

use rhai::plugin::RhaiFunc;
use rhai::{
    Array, Dynamic, EvalAltResult, FuncRegistration, ImmutableString, Map, Module,
    NativeCallContext, Position, Shared,
};
use rustc_hash::FxHashSet;

use super::Service;
use super::compare::Relation;
use super::convert::Sheet;
use super::halt::Halt;
use super::replay::{Replay, serve};
use crate::core::ir::{Arith, Type, phrase};

type Answer = Result<Dynamic, Halt>;

const ANY: TypeId = TypeId::of::<Dynamic>();
const NONE: TypeId = TypeId::of::<()>();
const TEXT: TypeId = TypeId::of::<ImmutableString>();
const LIST: TypeId = TypeId::of::<Array>();
const RECORD: TypeId = TypeId::of::<Map>();

/// These stand in front of rhai's own. rhai looks for a function of the arguments' very types before
/// one that takes any, so each is defined for all the types that rhai has one for.
pub fn module() -> Module {
    let mut module = Module::new();
    numbers(&mut module);
    sheets(&mut module);
    comparisons(&mut module);
    lists(&mut module);
    texts(&mut module);
    let mut add = |name, counts: RangeInclusive<usize>, work: fn(&mut _, &[&Dynamic]) -> Answer| {
        for count in counts {
            define(&mut module, name, &vec![ANY; count], work);
        }
    };
    add("roll", 1..=1, |replay, args| replay.ask(&Service::Roll, args));
    add("pool", 1..=1, pool);
    add("pick", 1..=1, pick);
    add("choose", 4..=5, choose);
    add("refuse", 1..=1, |replay, args| Err(Halt::Refuse(replay.values.label(args[0]))));
    add("note", 1..=3, |replay, args| replay.note(args).map(Dynamic::from));
    add("has_trait", 2..=2, has_trait);
    add("Trait", 1..=2, |replay, args| {
        replay.ask(&Service::Trait, &[args[0], args.get(1).unwrap_or(&&Dynamic::UNIT)])
    });
    module
}

/// The rules and tables that a hook calls.
pub fn rules<'a>(services: impl Iterator<Item = &'a Service>) -> Module {
    let mut module = Module::new();
    for service in services {
        if let Service::Call(name, count) = service {
            let service = service.clone();
            define(&mut module, name, &vec![ANY; *count], move |replay, args| {
                replay.ask(&service, args)
            });
        }
    }
    module
}

/// Adds a function that sees its arguments as they are, and changes none of them.
fn define(
    module: &mut Module,
    name: &str,
    types: &[TypeId],
    work: impl Fn(&mut Replay, &[&Dynamic]) -> Answer + Send + Sync + 'static,
) {
    let call = move |context: Option<NativeCallContext>, args: &mut [&mut Dynamic]| {
        let args: Vec<_> = args.iter().map(|arg| &**arg).collect();
        let Some(context) = context else { return Ok(Dynamic::UNIT) };
        within_limits(&context, serve(&context, |replay| work(replay, &args))?)
    };
    let (func, has_context, is_pure, is_volatile) = (Shared::new(call), true, true, true);
    let function = RhaiFunc::Pure { func, has_context, is_pure, is_volatile };
    FuncRegistration::new(name).set_into_module_raw(module, types, function);
}

/// rhai checks the size of a function's result too, but in places goes on as if it had none.
fn within_limits(
    context: &NativeCallContext,
    value: Dynamic,
) -> Result<Dynamic, Box<EvalAltResult>> {
    match context.engine().ensure_data_size_within_limits(&value) {
        Ok(()) => Ok(value),
        Err(_) => Err(Halt::too_large().raised_at(context.call_position())),
    }
}

/// Arithmetic as the language does it.
fn numbers(module: &mut Module) {
    fn apply(arith: Arith, a: i64, b: i64) -> Result<i64, Box<EvalAltResult>> {
        let problem = match arith.apply(a, b) {
            _ if b == 0 && arith != Arith::Add => "division by zero",
            (_, true) => "the number is too large",
            (number, false) => return Ok(number),
        };
        Err(EvalAltResult::ErrorArithmetic(problem.into(), Position::NONE).into())
    }
    for (sign, arith) in [("/", Arith::Divide), ("%", Arith::Remainder)] {
        module.set_native_fn(sign, move |a: i64, b: i64| apply(arith, a, b));
        module.set_native_fn(format!("{sign}="), move |a: &mut i64, b: i64| {
            apply(arith, *a, b).map(|number| *a = number)
        });
    }
    module.set_native_fn("divide_up", |a: i64, b: i64| {
        Ok(apply(Arith::Divide, a, b)? + i64::from(apply(Arith::Remainder, a, b)? != 0))
    });
    module.set_native_fn("clamp", |n: i64, low: i64, high: i64| Ok(n.max(low).min(high)));
    module.set_native_fn("sum", |list: Array| {
        list.iter().try_fold(0, |total, item| {
            let number = item.as_int().map_err(|found| {
                EvalAltResult::ErrorMismatchDataType("i64".into(), found.into(), Position::NONE)
            })?;
            apply(Arith::Add, total, number)
        })
    });
}

fn sheets(module: &mut Module) {
    type Context<'a> = NativeCallContext<'a>;
    module.set_custom_type::<Sheet>("sheet");
    // rhai falls back on these for `who.field`.
    module.set_indexer_get_fn(|context: Context, sheet: &mut Sheet, field: ImmutableString| {
        let value = serve(&context, |replay| replay.read(*sheet, &field, context.call_position()))?;
        within_limits(&context, value)
    });
    module.set_indexer_set_fn(
        |context: Context, sheet: &mut Sheet, field: ImmutableString, value: Dynamic| {
            serve(&context, |replay| replay.write(*sheet, &field, &value, context.call_position()))
        },
    );
}

fn comparisons(module: &mut Module) {
    fn compare(replay: &mut Replay, args: &[&Dynamic], by: Relation) -> Result<Ordering, Halt> {
        let keys = replay.values.keys(args, by)?;
        Ok(keys[0].cmp(&keys[1]))
    }
    let tests = [
        ("==", Relation::Equality, Ordering::is_eq as fn(Ordering) -> bool),
        ("!=", Relation::Equality, Ordering::is_ne),
        ("<", Relation::Order, Ordering::is_lt),
        ("<=", Relation::Order, Ordering::is_le),
        (">", Relation::Order, Ordering::is_gt),
        (">=", Relation::Order, Ordering::is_ge),
    ];
    for ty in [ANY, TEXT, LIST, RECORD] {
        for (sign, by, test) in tests {
            define(module, sign, &[ty, ty], move |replay, args| {
                Ok(test(compare(replay, args, by)?).into())
            });
        }
        for (name, second_if) in [("min", Ordering::Greater), ("max", Ordering::Less)] {
            define(module, name, &[ty, ty], move |replay, args| {
                Ok(args[usize::from(compare(replay, args, Relation::Order)? == second_if)].clone())
            });
        }
    }
    for (sign, _, test) in tests {
        module.set_native_fn(sign, move |context: NativeCallContext, a: i64, b: i64| {
            serve(&context, |replay| {
                replay.comparing([a, b]);
                Ok(test(a.cmp(&b)))
            })
        });
    }
}

fn lists(module: &mut Module) {
    /// The items of the first argument, and where the second first stands among them.
    fn find(replay: &mut Replay, args: &[&Dynamic]) -> Result<(Array, Option<usize>), Halt> {
        let list = replay.values.items(args[0])?;
        let all = Vec::from_iter([args[1]].into_iter().chain(&list));
        let keys = replay.values.keys(&all, Relation::Equality)?;
        let place = keys[1..].iter().position(|key| *key == keys[0]);
        Ok((list, place))
    }
    for item in [ANY, TEXT] {
        define(module, "contains", &[LIST, item], |replay, args| {
            Ok(find(replay, args)?.1.is_some().into())
        });
        define(module, "index_of", &[LIST, item], |replay, args| {
            Ok(find(replay, args)?.1.map_or(-1, |place| place as i64).into())
        });
    }
    define(module, "replace", &[LIST, ANY, ANY], |replay, args| {
        let (mut list, place) = find(replay, args)?;
        place.inspect(|&place| list[place] = args[2].clone());
        Ok(list.into())
    });
    define(module, "split", &[LIST, TypeId::of::<i64>()], |_, _| {
        Err("`split` is for text: take part of a list with `extract`".to_owned().into())
    });
    for (name, relation) in [("sort", Relation::Order), ("dedup", Relation::Equality)] {
        let arrange = move |context: NativeCallContext, list: &mut Array| {
            let keys = serve(&context, |it| it.values.keys(&Vec::from_iter(&*list), relation))?;
            let (mut keyed, mut seen) =
                (Vec::from_iter(keys.iter().zip(list.drain(..))), FxHashSet::default());
            match relation {
                Relation::Order => keyed.sort_by_key(|(key, _)| *key),
                Relation::Equality => keyed.retain(|(key, _)| seen.insert(*key)),
            }
            list.extend(keyed.into_iter().map(|(_, item)| item));
            Ok::<_, Box<EvalAltResult>>(())
        };
        FuncRegistration::new(name).with_purity(false).set_into_module(module, arrange);
    }
    let remove = |list: &mut Array, index: i64| {
        let length = list.len();
        match usize::try_from(if index < 0 { index + length as i64 } else { index }) {
            Ok(place) if place < length => Ok(list.remove(place)),
            _ => Err(Box::new(EvalAltResult::ErrorArrayBounds(length, index, Position::NONE))),
        }
    };
    FuncRegistration::new("remove").with_purity(false).set_into_module(module, remove);
    for name in ["keys", "values"] {
        define(module, name, &[RECORD], move |replay, args| {
            let record: Map = args[0].clone_cast();
            let fields = replay.values.fields(&[&record]).unwrap_or_else(|names| names);
            let part =
                |field: &str| if name == "keys" { field.into() } else { record[field].clone() };
            Ok(fields.into_iter().map(part).collect::<Array>().into())
        });
    }
}

fn texts(module: &mut Module) {
    for ty in [NONE, LIST, RECORD, TypeId::of::<Sheet>()] {
        define(module, "to_string", &[ty], |replay, args| Ok(replay.values.label(args[0]).into()));
    }
    define(module, "trim", &[TEXT], |_, args| Ok(args[0].to_string().trim().into()));
    let letters = [TEXT, TypeId::of::<char>()];
    for (old, new) in letters.into_iter().flat_map(|old| letters.map(|new| (old, new))) {
        define(module, "replace", &[TEXT, old, new], |_, args| {
            let [text, old, new] = [0, 1, 2].map(|n| args[n].to_string());
            Ok(text.replace(&old, &new).into())
        });
    }
    for (sign, types) in [("+", [TEXT, NONE]), ("+", [NONE, TEXT]), ("+=", [TEXT, NONE])] {
        define(module, sign, &types, |_, _| Err("text is needed, not nothing".to_owned().into()));
    }
    for (sign, part) in ["-", "-="].into_iter().flat_map(|sign| letters.map(|it| (sign, it))) {
        define(module, sign, &[TEXT, part], move |_, _| {
            Err(format!("`{sign}` doesn't work on text: use `replace`").into())
        });
    }
}

fn pool(replay: &mut Replay, args: &[&Dynamic]) -> Answer {
    if let Ok(text) = args[0].as_immutable_string_ref() {
        replay.values.dice(&text, true)?;
    }
    replay.ask(&Service::Pool, args)
}

fn pick(replay: &mut Replay, args: &[&Dynamic]) -> Answer {
    let list = replay.values.items(args[0])?;
    let index = replay.ask(&Service::Pick, &[&(0..list.len() as i64).collect()])?;
    let item = index.as_int().ok().and_then(|index| list.get(index as usize));
    let item = item.cloned().unwrap_or_default();
    replay.note(&[&"pick".into(), &item])?;
    Ok(item)
}

fn choose(replay: &mut Replay, args: &[&Dynamic]) -> Answer {
    let options = replay.values.items(args[3])?;
    let default = args.get(4).copied().or(options.first());
    let default = default.ok_or_else(|| "there is nothing to choose from".to_owned())?;
    if options.is_empty() {
        return Ok(default.clone());
    }
    let labels: Vec<_> = options.iter().map(|option| replay.values.label(option)).collect();
    let place = |replay: &Replay, value: &Dynamic| {
        let label = replay.values.label(value);
        let place = labels.iter().position(|known| *known == label);
        place.ok_or_else(|| format!("{label} isn't one of the options"))
    };
    let default = place(replay, default)?;
    let service = Service::Choose(args[0].to_string().into());
    let shown = match replay.gives(&service) {
        Some(Type::Text) => labels.iter().cloned().map(Dynamic::from).collect(),
        _ => options.clone(),
    };
    let answer =
        replay.ask(&service, &[args[2], args[1], &shown.clone().into(), &shown[default]])?;
    Ok(options[place(replay, &answer)?].clone())
}

fn has_trait(replay: &mut Replay, args: &[&Dynamic]) -> Answer {
    let sheet = args[0].clone().try_cast::<Sheet>();
    let sheet = sheet.ok_or_else(|| format!("{} has no traits", replay.values.quoted(args[0])))?;
    let wanted = replay.values.word(args[1], &Type::Text)?;
    let wanted = phrase(replay.values.heap.text(wanted));
    let traits =
        replay.read(sheet, "traits", rhai::Position::NONE)?.into_array().unwrap_or_default();
    let name = |it: &Dynamic| Some(phrase(&it.as_map_ref().ok()?.get("name")?.to_string()));
    Ok(traits.iter().filter_map(name).any(|name| name == wanted).into())
}
