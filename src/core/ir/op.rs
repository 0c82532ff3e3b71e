//! The pure operations, and what each means. Play, odds and simulation all call these.
//!
//! Each gives some word for any operands at all, since the odds also work out the branch that is
//! not taken before they drop it.

use std::fmt::Debug;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{DiceOp, Heap, Lookup, NONE, Template, Type, Word, phrase};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Op {
    /// Of two words.
    Arith(Arith),
    /// `(when, then, otherwise)`.
    Select,
    /// `(pack, index)`, counted from 0; 0 if there is no such item.
    Item,
    /// `(pack)`: how many items.
    Length,
    Build(Build),
}

/// Truth values are 0 and 1, so `not x` is `Equal(x, 0)`, and `-x` is `Subtract(0, x)`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Arith {
    Add,
    Subtract,
    Multiply,
    /// Rounds down. Dividing by zero gives 0.
    Divide,
    /// Has the divisor's sign. Dividing by zero gives 0.
    Remainder,
    Min,
    Max,
    /// Equal values of any type are equal words.
    Equal,
    Unequal,
    Less,
    AtMost,
    And,
    Or,
    /// The first, or the second if the first is `NONE`.
    OrElse,
}

/// The operations that search or add to the heap.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Build {
    /// A tuple, record or `Dice` of the operands.
    Record,
    /// A list of the operands.
    List,
    /// `(count, item, count, item, …)`: a list with that many copies of each item.
    Runs,
    /// `(pack, index, item)`: the pack with one item replaced, if there is such an item.
    WithItem,
    /// `(list, list)`.
    Join,
    /// `(list, list)`: the first, less its first copy of each item of the second.
    Without,
    /// `(list, item)`: the index of its first copy, or -1.
    Position,
    /// `(list, item)`: how many copies of it there are.
    Copies,
    /// `(list, start, end)`: from index `start` up to but not including `end`, both clamped.
    Slice,
    /// `(low, high)`: the numbers from one to the other, cut short after `LONGEST_LIST + 1`.
    Range,
    /// `(chain, item)`: a chain that is one item longer. The empty chain is `EMPTY`. This is how
    /// a loop builds a list without copying it at each turn.
    Link,
    /// `(chain, list)`: a chain that is longer by each item of the list.
    LinkAll,
    /// `(chain)`: its items as a list.
    Unchain,
    /// `(list, …)`: the items of all, lowest first, given the type of an item.
    Sorted(Type),
    Reversed,
    /// `(list)`: the list, for a reader to whom its order is nothing.
    AnyOrder,

    /// `(list)`: the first copy of each item.
    Unique,
    /// `(a, b)`: -1, 0 or 1, for a type that doesn't order by word.
    Compare(Type),
    /// `(value, old, new)`: a value of this type, in which each sheet of the list `old` has become the
    /// one at its place in `new`.
    Exchange(Type),
    /// `(text)`: see [`phrase`].
    Phrase,
    /// Text, filled from the operands.
    Format(Arc<Template>),
    Dice(DiceOp),
    /// `(key, …)`: the constant for these keys.
    Lookup(Arc<Lookup>),
    /// A function from outside the core.
    Extern(Arc<dyn Extern>),
}

/// A pure function that must give some word for any operands, and must end. It adds what each call
/// costs to [`Heap::effort`]. On a path that isn't taken, its first operand may be `NONE`.
pub trait Extern: Debug + Send + Sync {
    /// `sheets` holds each sheet's name, as text.
    fn call(&self, args: &[Word], heap: &mut Heap, sheets: &[Word]) -> Word;

    /// Whether it could tell which of two sheets comes first.
    fn orders_sheets(&self) -> bool;
}

impl PartialEq for dyn Extern {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::addr_eq(self, other)
    }
}

impl Eq for dyn Extern {}

impl Hash for dyn Extern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::from_ref(self).cast::<()>().hash(state);
    }
}

impl Arith {
    /// Whether its operands may change places.
    pub fn commutes(self) -> bool {
        use Arith::*;
        matches!(self, Add | Multiply | Min | Max | Equal | Unequal | And | Or)
    }

    /// The result, and whether it overflowed.
    #[inline(always)]
    pub fn apply(self, a: Word, b: Word) -> (Word, bool) {
        let word = match self {
            Arith::Add => {
                let sum = a.wrapping_add(b);
                return (sum, (a ^ sum) & (b ^ sum) < 0);
            }
            Arith::Subtract => {
                let difference = a.wrapping_sub(b);
                return (difference, (a ^ b) & (a ^ difference) < 0);
            }
            Arith::Multiply => return a.overflowing_mul(b),
            Arith::Divide | Arith::Remainder if b == 0 => 0,
            Arith::Divide => {
                let (quotient, overflow) = a.overflowing_div(b);
                return (
                    quotient - Word::from(a.wrapping_rem(b) != 0 && (a < 0) != (b < 0)),
                    overflow,
                );
            }
            Arith::Remainder => match a.wrapping_rem(b) {
                rest if rest != 0 && (rest < 0) != (b < 0) => rest + b,
                rest => rest,
            },
            Arith::Min => a.min(b),
            Arith::Max => a.max(b),
            Arith::Equal => (a == b).into(),
            Arith::Unequal => (a != b).into(),
            Arith::Less => (a < b).into(),
            Arith::AtMost => (a <= b).into(),
            Arith::And => a & b,
            Arith::Or => a | b,
            Arith::OrElse => Op::select((a == NONE).into(), b, a),
        };
        (word, false)
    }
}

impl Op {
    /// The most items that a list may hold. The machine stops at a longer one.
    pub const LONGEST_LIST: usize = 100_000;
    /// The most bytes that text may hold. The machine stops at more.
    pub const LONGEST_TEXT: usize = 100_000;

    #[inline(always)]
    pub fn select(when: Word, then: Word, otherwise: Word) -> Word {
        // With no branch, so that many lanes can be done at once.
        otherwise ^ ((then ^ otherwise) & -Word::from(when != 0))
    }

    #[inline(always)]
    pub fn item(heap: &Heap, pack: Word, index: Word) -> Word {
        heap.items(pack).get(place(index)).copied().unwrap_or(0)
    }

    /// The items of a link: the chain so far, the item, and how long that makes the chain.
    #[inline]
    pub fn link(heap: &Heap, chain: Word, item: Word) -> [Word; 3] {
        [chain, item, Op::item(heap, chain, 2).saturating_add(1)]
    }

    /// The result, and whether it overflowed or outgrew its limit.
    pub fn apply(&self, args: &[Word], heap: &mut Heap, sheets: &[Word]) -> (Word, bool) {
        match self {
            Op::Arith(arith) => arith.apply(args[0], args[1]),
            Op::Select => (Op::select(args[0], args[1], args[2]), false),
            Op::Item => (Op::item(heap, args[0], args[1]), false),
            Op::Length => (heap.items(args[0]).len() as Word, false),
            Op::Build(build) => build.apply(args, heap, sheets),
        }
    }
}

impl Build {
    /// Whether it could tell which of two sheets comes first.
    pub fn orders_sheets(&self) -> bool {
        match self {
            Build::Sorted(ty) | Build::Compare(ty) => ty.has_sheets(),
            Build::Extern(function) => function.orders_sheets(),
            _ => false,
        }
    }

    /// The result, and whether it outgrew its limit.
    pub fn apply(&self, args: &[Word], heap: &mut Heap, sheets: &[Word]) -> (Word, bool) {
        let text = match self {
            Build::Record | Build::List => return (heap.pack(args), false),
            Build::AnyOrder => return (args[0], false),
            Build::Link => return (heap.pack(&Op::link(heap, args[0], args[1])), false),
            Build::LinkAll => {
                let items = heap.items(args[1]).to_vec();
                return (
                    items
                        .into_iter()
                        .fold(args[0], |chain, item| heap.pack(&Op::link(heap, chain, item))),
                    false,
                );
            }
            Build::Position => {
                let index = heap.items(args[0]).iter().position(|&item| item == args[1]);
                return (index.map_or(-1, |index| index as Word), false);
            }
            Build::Copies => {
                let copies = heap.items(args[0]).iter().filter(|&&item| item == args[1]);
                return (copies.count() as Word, false);
            }
            Build::Compare(ty) => return (heap.compare(args[0], args[1], ty) as Word, false),
            Build::Exchange(ty) => return (heap.exchanged(args[0], ty, [args[1], args[2]]), false),
            Build::Dice(op) => return op.apply(args, heap).map_or((0, true), |word| (word, false)),
            Build::Lookup(table) => return (table.find(args, heap), false),
            Build::Extern(function) => return (function.call(args, heap, sheets), false),
            Build::Phrase => phrase(heap.text(args[0])),
            Build::Format(template) => template.fill(args, heap, sheets),
            _ => {
                let items = self.list(args, heap);
                return if items.len() > Op::LONGEST_LIST {
                    (0, true)
                } else {
                    (heap.pack(&items), false)
                };
            }
        };
        if text.len() > Op::LONGEST_TEXT { (0, true) } else { (heap.intern(&text), false) }
    }

    fn list(&self, args: &[Word], heap: &Heap) -> Vec<Word> {
        let mut items = match self {
            Build::Range => return (args[0]..=args[1]).take(Op::LONGEST_LIST + 1).collect(),
            Build::Unchain => return unchain(args[0], heap),
            Build::Runs => {
                let copies = |run: &[Word]| {
                    std::iter::repeat_n(run[1], usize::try_from(run[0]).unwrap_or(0))
                };
                return args.chunks_exact(2).flat_map(copies).take(Op::LONGEST_LIST + 1).collect();
            }
            Build::Join | Build::Sorted(_) => {
                let mut items =
                    Vec::with_capacity(args.iter().map(|&list| heap.items(list).len()).sum());
                args.iter().for_each(|&list| items.extend(heap.items(list)));
                items
            }
            _ => heap.items(args[0]).to_vec(),
        };
        match self {
            Build::WithItem => {
                items.iter_mut().skip(place(args[1])).take(1).for_each(|item| *item = args[2])
            }
            Build::Without => {
                for gone in heap.items(args[1]) {
                    if let Some(index) = items.iter().position(|item| item == gone) {
                        items.remove(index);
                    }
                }
            }
            Build::Slice => {
                items.truncate(place(args[2].max(0)));
                items.drain(..place(args[1].max(0)).min(items.len()));
            }
            Build::Sorted(ty) if ty.orders_by_word() => items.sort_unstable(),
            Build::Sorted(ty) => items.sort_by(|&a, &b| heap.compare(a, b, ty)),
            Build::Reversed => items.reverse(),
            Build::Unique if items.is_sorted() => items.dedup(),
            Build::Unique => {
                let mut seen = FxHashSet::default();
                items.retain(|&item| seen.insert(item));
            }
            _ => {}
        }
        items
    }
}

fn unchain(mut chain: Word, heap: &Heap) -> Vec<Word> {
    let (mut items, mut longest) = (Vec::new(), Word::MAX);
    // Each link is shorter than the last, so this ends on any word.
    while let &[earlier, item, length] = heap.items(chain)
        && length < longest
    {
        items.push(item);
        (chain, longest) = (earlier, length);
    }
    items.reverse();
    items
}

/// A word as a place in a list. What doesn't fit, as on a 32-bit machine, is past every list's end.
#[inline]
fn place(word: Word) -> usize {
    usize::try_from(word).unwrap_or(usize::MAX)
}
