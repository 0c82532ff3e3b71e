//! Lists that change an item at a time, such as decks, hands and what a loop gathers, kept out of the heap.
//!
//! Such a list is nearly always new, so looking it up in the heap is time lost. An *unboxed* list is
//! a length and an address in one word, and each change copies it to room that lasts for one trial.
//! Values that can become one another are all unboxed or none are, and one that is put to any other
//! use is boxed first.
//!
//! Two changes need no copy. The list that ends where the free room starts can grow into it. And
//! where order doesn't show, a card that is drawn changes places with the last, and the list is one
//! shorter. That shuffles the older lists at that address, so it is done only to the shortest of
//! them, which the word before the first item names.

use rustc_hash::{FxHashMap, FxHashSet};
use wasm_encoder::{BlockType, Function, InstructionSink, ValType};

use super::helpers::EDITS;
use super::layout::{self, at};
use crate::core::ir::{Build, EMPTY, Heap, Op};
use crate::engine::circuit::{Action, Holder, Id, Procedure, Statement, Wire};

/// The longest list that is changed in this way. Past it, the trial is run again with care.
const LONGEST: i32 = 1_000;

/// What is done to an unboxed list with one item or another list. Each is a function of the module, in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edit {
    Position,
    Without,
    Join,
    JoinAndSort,
    /// `Without`, given the item's index, in a list whose order doesn't show.
    Take,
    /// `Link`. An unboxed chain is just the list of its items.
    Append,
    /// `Without`, for each item of another list.
    WithoutAll,
}

impl Edit {
    /// Whether its operand is a list, and not an item.
    pub fn takes_list(self) -> bool {
        matches!(self, Edit::Join | Edit::WithoutAll)
    }
}

#[derive(Default)]
pub struct Unboxed {
    holders: FxHashSet<Holder>,
    /// For each value that is an edit of an unboxed list, the edit and its item.
    pub edits: FxHashMap<Id, (Edit, Wire)>,
}

impl Unboxed {
    /// The slots in `varied` differ between points, and stay boxed.
    pub fn new(procedure: &Procedure, varied: &[usize], heap: &Heap) -> Self {
        let (mut links, mut singles) =
            (FxHashMap::<Holder, Vec<Holder>>::default(), FxHashMap::default());
        let mut link = |a: Holder, b: Option<Holder>| {
            for (from, to) in b.into_iter().flat_map(|b| [(a, b), (b, a)]) {
                links.entry(from).or_default().push(to);
            }
        };
        let (value, mut builds, mut thinned) = (Holder::of, Vec::new(), FxHashSet::default());
        // What may be `none`, or is written before the code runs, must be the word that it is.
        let mut boxed = FxHashSet::from_iter(varied.iter().map(|&slot| Holder::Slot(slot)));
        boxed.extend(procedure.inputs.iter().map(|&id| Holder::Value(id)));
        procedure.visit(&mut |statement| match statement {
            Statement::Set(pairs) => {
                pairs.iter().for_each(|&(id, wire)| link(Holder::Value(id), value(wire)))
            }
            Statement::Do { id, action, args } => match (action, args.as_slice()) {
                (Action::Op(Op::Select), &[_, a, b]) => {
                    [a, b].into_iter().for_each(|arm| link(Holder::Value(*id), value(arm)))
                }
                (Action::Op(Op::Build(Build::AnyOrder)), &[list]) => {
                    link(Holder::Value(*id), value(list))
                }
                _ if procedure.is_thinned(action, args) => _ = thinned.insert(Wire::Node(*id)),
                (Action::Load(slots), _) => slots
                    .iter()
                    .for_each(|&slot| link(Holder::Slot(slot), Some(Holder::Value(*id)))),
                (Action::Store(slots), &[.., stored]) => {
                    slots
                        .iter()
                        .for_each(|&slot| link(Holder::Slot(slot), Some(Holder::Slot(slots[0]))));
                    link(Holder::Slot(slots[0]), value(stored));
                    boxed.extend(
                        (procedure.range(stored).low < 0).then_some(Holder::Slot(slots[0])),
                    );
                }
                (Action::Op(Op::Build(Build::List)), &[item]) => {
                    _ = singles.insert(Wire::Node(*id), item)
                }
                (Action::Op(Op::Build(build)), &[list, other]) => {
                    builds.push((*id, build, list, other))
                }
                _ => {}
            },
            _ => {}
        });
        let (mut edits, draws) = (FxHashMap::default(), procedure.draws());
        for (id, build, list, other) in builds {
            let only = match other.known().map(|pack| heap.items(pack)) {
                Some(&[item]) => Some(Wire::Known(item)),
                _ => singles.get(&other).copied(),
            };
            let found = match build {
                Build::Position => Some((Edit::Position, other)),
                Build::Without if let Some(&index) = draws.get(&id) => Some((Edit::Take, index)),
                Build::Without => {
                    Some(only.map_or((Edit::WithoutAll, other), |it| (Edit::Without, it)))
                }
                Build::Join => Some((Edit::Join, other)),
                Build::Link => Some((Edit::Append, other)),
                Build::Sorted(ty) if ty.orders_by_word() => {
                    singles.get(&other).map(|&item| (Edit::JoinAndSort, item))
                }
                _ => None,
            };
            let Some((edit, item)) = found else { continue };
            edits.insert(id, (edit, list, item));
            link(Holder::Value(id), value(list).filter(|_| edit != Edit::Position));
        }

        let (mut unboxed, mut seen) = (Unboxed::default(), FxHashSet::default());
        let changes_one = |&(edit, _, other): &(Edit, Wire, Wire)| match edit {
            Edit::Join => singles.contains_key(&other) || thinned.contains(&other),
            // The few lists that known items make are quicker to remember.
            Edit::Without => other.node().is_some(),
            _ => !matches!(edit, Edit::Position | Edit::WithoutAll),
        };
        let others = no_plain_chains(procedure);
        for (&id, &(edit, ..)) in edits.iter().filter(|(_, edit)| changes_one(edit)) {
            let mut group =
                Vec::from_iter(seen.insert(Holder::Value(id)).then_some(Holder::Value(id)));
            let mut next = 0;
            while let Some(holder) = group.get(next) {
                let new =
                    links.get(holder).into_iter().flatten().filter(|&&other| seen.insert(other));
                group.extend(Vec::from_iter(new));
                next += 1;
            }
            let may_be_none = |holder: &Holder| matches!(*holder, Holder::Value(id) if procedure.range(Wire::Node(id)).low < 0);
            let stays_boxed = |holder: &Holder| match edit {
                Edit::Append => others.contains(holder),
                _ => boxed.contains(holder) || may_be_none(holder),
            };
            if !group.iter().any(stays_boxed) {
                unboxed.holders.extend(group);
            }
        }
        let made = |id: Id, edit, list| {
            unboxed.holds(if edit == Edit::Position { list } else { Wire::Node(id) })
        };
        let edits = edits.into_iter().filter(|&(id, (edit, list, _))| made(id, edit, list));
        unboxed.edits = edits.map(|(id, (edit, _, item))| (id, (edit, item))).collect();
        unboxed
    }

    pub fn add(&mut self, id: Id) {
        self.holders.insert(Holder::Value(id));
    }

    pub fn holds(&self, wire: Wire) -> bool {
        wire.node().is_some_and(|id| self.holders.contains(&Holder::Value(id)))
    }

    pub fn holds_slot(&self, slot: usize) -> bool {
        self.holders.contains(&Holder::Slot(slot))
    }
}

/// The values that can't be taken for chains that start empty, and are only linked to and read off.
fn no_plain_chains(procedure: &Procedure) -> FxHashSet<Holder> {
    let mut others = Vec::from_iter(procedure.inputs.iter().map(|&id| Wire::Node(id)));
    others.push(procedure.result);
    let is_begun = |wire: &Wire| wire.known().is_some_and(|word| word != EMPTY);
    procedure.visit(&mut |statement| match statement {
        Statement::Set(pairs) => {
            others.extend(pairs.iter().filter(|it| is_begun(&it.1)).map(|it| Wire::Node(it.0)))
        }
        Statement::Do { id, action, args } => {
            let (is_plain, rest) = match action {
                Action::Op(Op::Build(Build::Link)) => (!is_begun(&args[0]), &args[1..]),
                Action::Op(Op::Select) => (!args[1..].iter().any(is_begun), &args[..1]),
                Action::Op(Op::Build(Build::Unchain)) => (false, &[][..]),
                _ => (false, &args[..]),
            };
            others.extend(rest.iter().copied().chain((!is_plain).then_some(Wire::Node(*id))));
        }
        _ => {}
    });
    others.into_iter().filter_map(Holder::of).collect()
}

/// The locals of an edit: its list and item, and then addresses.
const LIST: u32 = 0;
const ITEM: u32 = 1;
const FROM: u32 = 2;
const END: u32 = 3;
const TO: u32 = 4;
const START: u32 = 5;

/// The functions of the edits. Those that make a list give -1 if they can't: when there is no room
/// before `limit`, or the list to sort was not sorted.
pub fn functions(limit: u32) -> [Function; 7] {
    let function = |body: &dyn Fn(&mut InstructionSink)| {
        let mut function = Function::new([(4, ValType::I32)]);
        let mut code = function.instructions();
        find_end(code.local_get(LIST).i32_wrap_i64().local_set(FROM), LIST);
        body(&mut code);
        code.end();
        function
    };
    let make = |code: &mut InstructionSink, body: &dyn Fn(&mut InstructionSink)| {
        code.i32_const(0).i64_load(at(layout::ROOM)).i32_wrap_i64().local_tee(TO);
        code.i32_const(limit as i32 - 16 * LONGEST - 8).i32_gt_u();
        code.if_(BlockType::Empty).i64_const(-1).return_().end();
        give_up_if_long(code);
        body(code);
        code.i32_const(0).local_get(TO).i64_extend_i32_u().i64_store(at(layout::ROOM));
        code.local_get(TO)
            .local_get(START)
            .i32_sub()
            .i64_extend_i32_u()
            .i64_const(32 - 3)
            .i64_shl();
        code.local_get(START).i64_extend_i32_u().i64_or();
    };
    let copying = |body: &dyn Fn(&mut InstructionSink)| {
        function(&|code| {
            make(code, &|code| {
                begin_list(code);
                body(code);
            })
        })
    };
    let position = function(&|code| {
        each_item(code, |code| {
            code.local_get(FROM).i64_load(at(0)).local_get(ITEM).i64_eq().if_(BlockType::Empty);
            code.local_get(FROM).local_get(LIST).i32_wrap_i64().i32_sub().i32_const(3).i32_shr_u();
            code.i64_extend_i32_u().return_().end();
        });
        code.i64_const(-1);
    });
    let without = copying(&|code| {
        code.local_get(LIST).local_get(ITEM).call(EDITS + Edit::Position as u32).local_tee(ITEM);
        code.i64_const(0).i64_lt_s().if_(BlockType::Empty).local_get(LIST).return_().end();
        code.local_get(ITEM)
            .i32_wrap_i64()
            .i32_const(3)
            .i32_shl()
            .local_get(FROM)
            .i32_add()
            .local_set(END);
        copy_items(code);
        find_end(code.local_get(END).i32_const(8).i32_add().local_set(FROM), LIST);
        copy_items(code);
    });
    let growing = |body: &dyn Fn(&mut InstructionSink)| {
        function(&|code| {
            make(code, &|code| {
                code.local_get(END).local_get(TO).i32_eq().if_(BlockType::Empty);
                begin_list(code.local_get(FROM).local_set(START).else_());
                copy_items(code);
                body(code.end());
            })
        })
    };
    let join = growing(&|code| {
        find_end(code.local_get(ITEM).i32_wrap_i64().local_set(FROM), ITEM);
        give_up_if_long(code);
        each_item(code, |code| put(code, |code| _ = code.local_get(FROM).i64_load(at(0))));
    });
    let append = growing(&|code| put(code, |code| _ = code.local_get(ITEM)));
    let take = function(&|code| {
        code.local_get(FROM).local_get(END).i32_eq().if_(BlockType::Empty);
        code.local_get(LIST).return_().end();
        // Only in the room is the word before a list sure not to be an item of another.
        let room = (limit - layout::ROOM_BYTES) as i32;
        code.local_get(FROM).i32_const(room + 8).i32_sub().i32_const(layout::ROOM_BYTES as i32 - 8);
        code.i32_ge_u().local_get(FROM).i32_const(8).i32_sub().i64_load(at(0));
        code.local_get(LIST).i64_ne().i32_or().if_(BlockType::Empty);
        make(code, &|code| {
            begin_list(code);
            copy_items(code);
        });
        find_end(code.local_tee(LIST).i32_wrap_i64().local_set(FROM), LIST);
        code.end().local_get(ITEM).i32_wrap_i64().i32_const(3).i32_shl().local_get(FROM).i32_add();
        code.local_tee(TO).local_get(END).i32_const(8).i32_sub().local_tee(END).i64_load(at(0));
        code.local_get(END).local_get(TO).i64_load(at(0)).i64_store(at(0)).i64_store(at(0));
        code.local_get(FROM).i32_const(8).i32_sub().local_get(LIST).i64_const(1 << 32).i64_sub();
        code.local_tee(LIST).i64_store(at(0)).local_get(LIST);
    });
    // It passes along the list with the new item in hand, which sorts a list that was sorted before.
    let join_and_sort = copying(&|code| {
        code.i64_const(i64::MIN).local_set(LIST);
        each_item(code, |code| {
            code.local_get(FROM).i64_load(at(0)).local_get(LIST).i64_lt_s();
            code.if_(BlockType::Empty).i64_const(-1).return_().end();
            code.local_get(FROM).i64_load(at(0)).local_set(LIST);
            put(code, |code| {
                _ = code
                    .local_get(LIST)
                    .local_get(ITEM)
                    .local_get(LIST)
                    .local_get(ITEM)
                    .i64_lt_s()
                    .select()
            });
            code.local_get(ITEM)
                .local_get(LIST)
                .local_get(LIST)
                .local_get(ITEM)
                .i64_lt_s()
                .select()
                .local_set(ITEM);
        });
        put(code, |code| _ = code.local_get(ITEM));
    });
    let without_all = function(&|code| {
        find_end(code.local_get(ITEM).i32_wrap_i64().local_set(FROM), ITEM);
        each_item(code, |code| {
            code.local_get(LIST).local_get(FROM).i64_load(at(0)).call(EDITS + Edit::Without as u32);
            code.local_tee(LIST).i64_const(0).i64_lt_s();
            code.if_(BlockType::Empty).i64_const(-1).return_().end();
        });
        code.local_get(LIST);
    });
    [position, without, join, join_and_sort, take, append, without_all]
}

/// Runs `body` with `FROM` at each item.
fn each_item(code: &mut InstructionSink, body: impl Fn(&mut InstructionSink)) {
    code.local_get(FROM).local_get(END).i32_lt_u().if_(BlockType::Empty).loop_(BlockType::Empty);
    body(code);
    code.local_get(FROM)
        .i32_const(8)
        .i32_add()
        .local_tee(FROM)
        .local_get(END)
        .i32_lt_u()
        .br_if(0)
        .end()
        .end();
}

/// Starts a new list, after a word that names no list.
fn begin_list(code: &mut InstructionSink) {
    put(code, |code| _ = code.i64_const(0));
    code.local_get(TO).local_set(START);
}

/// Adds what `item` pushes to the new list.
fn put(code: &mut InstructionSink, item: impl Fn(&mut InstructionSink)) {
    item(code.local_get(TO));
    code.i64_store(at(0)).local_get(TO).i32_const(8).i32_add().local_set(TO);
}

/// Puts `END` after the last item of the list in a local.
fn find_end(code: &mut InstructionSink, list: u32) {
    code.local_get(list).i32_wrap_i64().local_get(list).i64_const(32).i64_shr_u();
    code.i32_wrap_i64().i32_const(3).i32_shl().i32_add().local_set(END);
}

/// Gives -1 if there are too many items from `FROM` to `END`.
fn give_up_if_long(code: &mut InstructionSink) {
    code.local_get(END).local_get(FROM).i32_sub().i32_const(8 * LONGEST).i32_gt_u();
    code.if_(BlockType::Empty).i64_const(-1).return_().end();
}

/// Adds the items from `FROM` to `END` to the new list.
fn copy_items(code: &mut InstructionSink) {
    code.local_get(TO).local_get(FROM).local_get(END).local_get(FROM).i32_sub().memory_copy(0, 0);
    code.local_get(TO).local_get(END).i32_add().local_get(FROM).i32_sub().local_set(TO);
}
