//! The few words that a wire can be, such as the sheets that may be next to act.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::front::Front;
use super::{Action, Chance, Circuit, Id, Kind, Wire};
use crate::core::ir::{Arith, Bounds, Build, Heap, NONE, Op, Word};

/// The most nodes that are looked at to find a wire's values.
const MOST_VISITED: usize = 4_000;
/// The most values that a loop keeps track of for one thing that it carries.
const MOST_CARRIED: usize = 256;
/// The most times that the items of a list which a loop carries may grow.
const MOST_GROWTHS: u8 = 4;
/// The most numbers of a range that are taken one by one.
const NARROW: u64 = 100;
/// The most nodes that are built afresh when one wire is put in the place of another.
const MOST_REBUILT: usize = 64;

/// What has been found of each wire: by how deep its items are taken, and how narrow a range is.
pub(super) type Found = RefCell<FxHashMap<(Wire, usize, u64), Option<Vec<Word>>>>;

/// What a value that a loop carries can be.
#[derive(Debug, Clone, PartialEq)]
pub struct Domain {
    pub range: Bounds,
    /// In order, if there are few.
    pub values: Option<Vec<Word>>,
    /// If there are many, and they are lists of a few different items: those, in order.
    pub items: Option<Vec<Word>>,
    /// How many more times the items may grow. Those that go on growing are given up.
    growths: u8,
    pub(super) front: Option<Front>,
}

impl Domain {
    pub const TRUTH: Domain =
        Domain { range: Bounds::TRUTH, values: None, items: None, growths: 0, front: None };

    fn all_items(&self, heap: &Heap) -> Option<Vec<Word>> {
        let of_values =
            |packs: &Vec<Word>| packs.iter().flat_map(|&it| heap.items(it)).copied().collect();
        self.values.as_ref().map(of_values).or_else(|| self.items.clone())
    }
}

/// The words of both, in order, if they are few.
fn union(a: Option<Vec<Word>>, b: Option<Vec<Word>>) -> Option<Vec<Word>> {
    let mut words = [a?, b?].concat();
    // This sort merges two runs that are in order.
    words.sort();
    words.dedup();
    (words.len() <= MOST_CARRIED).then_some(words)
}

impl Circuit {
    /// The words that a wire can be on a path that is taken, in order, if it only ever picks
    /// among known ones.
    pub fn values(&self, wire: Wire, heap: &Heap) -> Option<Vec<Word>> {
        self.values_at(wire, Vec::new(), 0, heap)
    }

    /// The same, where it may also be any number of a narrow range.
    pub(super) fn possible(&self, wire: Wire, heap: &Heap) -> Option<Vec<Word>> {
        self.values_at(wire, Vec::new(), NARROW, heap)
    }

    /// That for the items of a list.
    pub fn item_values(&self, list: Wire, heap: &Heap) -> Option<Vec<Word>> {
        self.values_at(list, vec![Bounds::ANY], NARROW, heap)
    }

    /// A wire that comes with a path stands for those of its items that the path's last index can
    /// reach, for their items that the index before can, and so on.
    fn values_at(
        &self,
        wire: Wire,
        path: Vec<Bounds>,
        narrow: u64,
        heap: &Heap,
    ) -> Option<Vec<Word>> {
        let mut found = self.found_values.borrow_mut();
        let key = (wire, path.len(), narrow);
        found.entry(key).or_insert_with(|| self.find_values(wire, path, narrow, heap)).clone()
    }

    fn find_values(
        &self,
        wire: Wire,
        path: Vec<Bounds>,
        narrow: u64,
        heap: &Heap,
    ) -> Option<Vec<Word>> {
        let (mut words, mut seen) = (FxHashSet::default(), FxHashSet::default());
        let mut work = vec![(wire, path)];
        while let Some((wire, path)) = work.pop() {
            if seen.len() > MOST_VISITED {
                return None;
            } else if !seen.insert((wire, path.clone())) {
                continue;
            }
            let outer = &path[..path.len().saturating_sub(1)];
            let known = match wire {
                Wire::Unset => Some((&[][..], &path[..])),
                Wire::Known(ref word) => Some((std::slice::from_ref(word), &path[..])),
                Wire::Node(id) => match self.domains.get(&id) {
                    Some(Domain { values: Some(values), .. }) => Some((&values[..], &path[..])),
                    Some(Domain { items: Some(items), .. }) if !path.is_empty() => {
                        Some((&items[..], outer))
                    }
                    _ => None,
                },
            };
            if let Some((known, path)) = known {
                words.extend(path.iter().rev().fold(known.to_vec(), |packs, &index| {
                    packs.into_iter().flat_map(|pack| reached(heap.items(pack), index)).collect()
                }));
                continue;
            }
            let node = self.at(wire)?;
            let (Bounds { low, high }, args) = (node.range, &*node.args);
            let picks = matches!(
                node.kind,
                Kind::Action(
                    Action::Op(Op::Select | Op::Item)
                        | Action::Chance { chance: Chance::Pick(_), .. }
                )
            );
            // A choice between 1 and 0, as of the first sheet or none, is written as its condition.
            if path.is_empty()
                && !picks
                && (high.abs_diff(low) < narrow || node.range == Bounds::TRUTH)
            {
                words.extend(low..=high);
                continue;
            }
            let Kind::Action(action) = &node.kind else { return None };
            let mut follow = |wires: &[Wire], path: &[Bounds], index: Option<Bounds>| {
                work.extend(wires.iter().map(|&wire| (wire, [path, index.as_slice()].concat())))
            };
            let any = Some(Bounds::ANY);
            match (action, path.last()) {
                (Action::Op(Op::Select) | Action::Load(_) | Action::Store(_), _) => {
                    follow(&args[1..], &path, None)
                }
                (
                    Action::Op(Op::Arith(Arith::OrElse | Arith::Min | Arith::Max)) | Action::Writes,
                    _,
                ) => follow(args, &path, None),
                (Action::Op(Op::Item), _) => follow(&args[..1], &path, Some(self.range(args[1]))),
                (Action::Chance { chance: Chance::Pick(_), .. }, _) => {
                    follow(&args[1..2], &path, any);
                    follow(
                        node.range.contains(NONE).then_some(Wire::Known(NONE)).as_slice(),
                        &path,
                        None,
                    );
                }
                (Action::Choose(_), _) => {
                    follow(&args[1..2], &path, any);
                    follow(&args[2..3], &path, None);
                }
                (Action::Op(Op::Build(build)), Some(&index)) => match build {
                    Build::Record | Build::List => {
                        follow(&Vec::from_iter(reached(args, index)), outer, None)
                    }
                    Build::Runs => args.chunks(2).for_each(|run| follow(&run[1..], outer, None)),
                    Build::Join | Build::Sorted(_) => follow(args, outer, any),
                    Build::Without
                    | Build::Slice
                    | Build::Reversed
                    | Build::Unique
                    | Build::AnyOrder => follow(&args[..1], outer, any),
                    _ => return None,
                },
                _ => return None,
            }
        }
        let mut words = Vec::from_iter(words);
        words.sort_unstable();
        Some(words)
    }

    /// Whether `other` is a known word in a gap between the few that a wire can be, such as a
    /// variant that nothing sets.
    pub(super) fn is_never(&self, wire: Wire, other: Wire, heap: &Heap) -> bool {
        let (Some(word), Bounds { low, high }) = (other.known(), self.range(wire)) else {
            return false;
        };
        low < word
            && word < high
            && high.abs_diff(low) < MOST_CARRIED as u64
            && self.values(wire, heap).is_some_and(|values| !values.contains(&word))
    }

    /// Whether a few operations make it of a sweep's values, and of no roll.
    pub fn is_swept(&self, wire: Wire, depth: u32) -> bool {
        match (self.at(wire).map(|node| &node.kind), self.operation(wire)) {
            (None | Some(Kind::Input), _) => true,
            (_, Some((_, args))) => {
                depth > 0 && args.iter().all(|&arg| self.is_swept(arg, depth - 1))
            }
            _ => false,
        }
    }

    /// An input that is one of these words.
    pub fn input_among(&mut self, words: Vec<Word>) -> Id {
        let range = Bounds::around(words.iter().copied());
        let (id, values) = (self.input(range), union(Some(words), Some(Vec::new())));
        self.domains.insert(id, Domain { range, values, ..Domain::TRUTH });
        id
    }

    /// A domain that holds `old` and the wire. A range that has to grow does so in a few large
    /// steps, so that a loop is traced only a few times. One of them is to the `likely` range.
    /// Items are kept track of only if it `may_be_list`.
    pub fn widen(
        &self,
        old: Option<&Domain>,
        wire: Wire,
        (likely, may_be_list): (Bounds, bool),
        heap: &Heap,
    ) -> Domain {
        let (range, values) = (self.range(wire), self.values(wire, heap));
        let front = may_be_list.then(|| self.front(wire, heap)).flatten();
        let Some(old) = old else {
            let items = (values.is_none() && may_be_list).then(|| self.item_values(wire, heap));
            let items = union(items.flatten(), Some(Vec::new()));
            return Domain { range, values, items, growths: MOST_GROWTHS, front };
        };
        let (values, mut range) = (union(values, old.values.clone()), old.range.hull(range));
        let items = (values.is_none() && may_be_list).then(|| old.all_items(heap)).flatten();
        let items = items.and_then(|old| union(self.item_values(wire, heap), Some(old)));
        let (items, growths) = match old.growths.checked_sub((items != old.items).into()) {
            Some(growths) => (items, growths),
            None => (None, 0),
        };
        if values.is_none() && range.low < old.range.low {
            range.low = [0, likely.low]
                .into_iter()
                .filter(|&low| low <= range.low)
                .max()
                .unwrap_or(Word::MIN);
        }
        if values.is_none() && range.high > old.range.high && range.high > 1 {
            range.high = if range.high <= likely.high { likely.high } else { Word::MAX };
        }
        let front = front.zip(old.front.as_ref()).and_then(|(new, old)| new.shared(old));
        Domain { range, values, items, growths, front }
    }

    /// `wire` as it would be with `new` in the place of `old`, given that those two are equal.
    pub fn substitute(&mut self, wire: Wire, old: Wire, new: Wire, heap: &mut Heap) -> Wire {
        self.rebuild(
            wire,
            old,
            &mut FxHashMap::from_iter([(old, new)]),
            &mut MOST_REBUILT.clone(),
            heap,
        )
    }

    fn rebuild(
        &mut self,
        wire: Wire,
        oldest: Wire,
        done: &mut FxHashMap<Wire, Wire>,
        left: &mut usize,
        heap: &mut Heap,
    ) -> Wire {
        let (op, args) = match (done.get(&wire), self.operation(wire)) {
            (Some(&new), _) => return new,
            (_, Some((Op::Build(build), _)))
                if !matches!(build, Build::Record | Build::List | Build::Join) =>
            {
                return wire;
            }
            (_, Some((op, args))) if wire > oldest && *left > 0 => (op.clone(), args.to_vec()),
            _ => return wire,
        };
        *left -= 1;
        let new =
            Vec::from_iter(args.iter().map(|&arg| self.rebuild(arg, oldest, done, left, heap)));
        let rebuilt = if new == args { wire } else { self.op(&op, &new, heap) };
        done.insert(wire, rebuilt);
        rebuilt
    }
}

fn reached<T: Copy>(items: &[T], index: Bounds) -> impl Iterator<Item = T> {
    let clamped = |index: Word| index.clamp(0, items.len() as Word) as usize;
    items[clamped(index.low)..clamped(index.high.saturating_add(1))].iter().copied()
}
