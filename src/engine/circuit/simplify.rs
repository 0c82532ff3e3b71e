//! Adding a pure operation to the graph, in the simplest form that gives the same value.

use super::without::MOST_CHOICES;
use super::{Action, Circuit, Form, Kind, Wire};
use crate::core::ir::{Arith, Bounds, Build, Heap, NONE, Op, Type, Word};

/// How many `Select`s deep an operation is pushed in the hope that it folds.
const DEEPEST_PUSH: u32 = 200;
/// How many `And`s deep a condition is looked for.
const DEEPEST_CONJUNCT: u32 = 32;
/// The longest list whose items are selected from, rather than packed and looked up.
pub(super) const SHORT_LIST: usize = 16;

impl Circuit {
    /// The result of an operation. One that needs sheets' names must have an unknown operand.
    pub fn op(&mut self, op: &Op, args: &[Wire], heap: &mut Heap) -> Wire {
        let wire = self.simplified(op, args, heap);
        self.tabled(wire, heap)
    }

    fn simplified(&mut self, op: &Op, args: &[Wire], heap: &mut Heap) -> Wire {
        match op {
            Op::Arith(Arith::Equal) => self.equal(args[0], args[1], heap),
            Op::Arith(Arith::Unequal) => {
                let equal = self.equal(args[0], args[1], heap);
                self.not(equal)
            }
            Op::Arith(arith) => self.arith(*arith, args[0], args[1]),
            Op::Select => self.select(args[0], args[1], args[2]),
            Op::Item => self.item(args[0], args[1], heap, 0),
            Op::Length => self.length(args[0], heap, 0),
            Op::Build(build) => {
                match args.iter().map(|arg| arg.known()).collect::<Option<Vec<_>>>() {
                    Some(words) => Wire::Known(build.apply(&words, heap, &[]).0),
                    None => self
                        .list_op(build, args, heap)
                        .unwrap_or_else(|| self.build(build, args, heap)),
                }
            }
        }
    }

    /// Packs that were built in sight are compared part by part, so that each part dies early.
    fn equal(&mut self, a: Wire, b: Wire, heap: &mut Heap) -> Wire {
        if self.is_never(a, b, heap) || self.is_never(b, a, heap) {
            return Wire::FALSE;
        } else if a.node().and(b.node()).is_some()
            && let Some(same) = self.is_same_draw(a, b, heap, &mut MOST_CHOICES.clone())
        {
            return same;
        }
        // A known word is a pack only if the other side is one.
        let built =
            a.node().or(b.node()).and_then(|_| self.items(a, heap).zip(self.items(b, heap)));
        let Some((a, b)) = built else { return self.arith(Arith::Equal, a, b) };
        let mut all = Wire::Known((a.len() == b.len()).into());
        for (a, b) in a.into_iter().zip(b) {
            let same = self.equal(a, b, heap);
            all = self.and(all, same);
        }
        all
    }

    pub fn not(&mut self, truth: Wire) -> Wire {
        self.arith(Arith::Equal, truth, Wire::FALSE)
    }

    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        self.arith(Arith::And, a, b)
    }

    /// Whether the operation overflows, or outgrows a limit.
    pub fn overflows(&mut self, op: &Op, args: &[Wire]) -> Wire {
        let may = match op {
            Op::Arith(arith) => arith.range(self.range(args[0]), self.range(args[1])).is_none(),
            Op::Build(build) => {
                matches!(
                    build,
                    Build::Join
                        | Build::Runs
                        | Build::Range
                        | Build::Unchain
                        | Build::Format(_)
                        | Build::Dice(_)
                )
            }
            _ => false,
        };
        if may {
            Wire::Node(self.effect(Action::Overflows(op.clone()), args, Bounds::TRUTH))
        } else {
            Wire::FALSE
        }
    }

    /// Whether it may overflow in the usual run of things, and not only after more turns of a loop
    /// than are allowed.
    pub fn is_near_overflow(&self, op: &Op, args: &[Wire]) -> bool {
        let (Op::Arith(arith), &[a, b]) = (op, args) else { return false };
        let [a, b] = [a, b].map(|wire| self.range(wire));
        arith.range(a, b).is_none() && (*arith == Arith::Multiply || !a.is_open() && !b.is_open())
    }

    pub fn arith(&mut self, arith: Arith, a: Wire, b: Wire) -> Wire {
        self.arith_at(arith, a, b, 0)
    }

    fn arith_at(&mut self, arith: Arith, a: Wire, b: Wire, depth: u32) -> Wire {
        use Arith::*;
        let [mut a, mut b] = [a, b].map(|wire| wire.known().map_or(wire, Wire::Known));
        if b < a && arith.commutes() {
            (a, b) = (b, a);
        }
        let (of_a, of_b) = (self.range(a), self.range(b));
        let range = match arith.range(of_a, of_b) {
            _ if a.node().or(b.node()).is_none() => {
                return Wire::Known(arith.apply(of_a.low, of_b.low).0);
            }
            Some(range) if range.low == range.high => return Wire::Known(range.low),
            Some(range) => range,
            None if self.careful => Bounds::ANY,
            None => arith.range_unless_overflow(of_a, of_b),
        };
        match (arith, b) {
            (Add | Subtract | Or, Wire::FALSE) | (Multiply | Divide | And, Wire::TRUE) => return a,
            (And, Wire::FALSE) | (Or, Wire::TRUE) => return b,
            (Min | Max | And | Or, _) if a == b => return a,
            (Subtract | Unequal | Less, _) if a == b => return Wire::FALSE,
            (Equal | AtMost, _) if a == b => return Wire::TRUE,
            (Min | Max, _) if of_a.high <= of_b.low => return if arith == Min { a } else { b },
            (Min | Max, _) if of_b.high <= of_a.low => return if arith == Min { b } else { a },
            (Or, _) if self.is_conjunct(a, b) => return a,
            (OrElse, _) if !of_a.contains(NONE) => return a,
            (OrElse, _) if a == Wire::Known(NONE) => return b,
            (Equal, Wire::TRUE) | (Unequal, Wire::FALSE) if of_a.within(Bounds::TRUTH) => return a,
            (Less | AtMost, Wire::Known(_)) if of_a == Bounds::TRUTH => return self.not(a),
            (Less | AtMost, _) if a.node().is_none() && of_b == Bounds::TRUTH => return b,
            _ => {}
        }
        // Adding something changes a number, and adding nothing doesn't.
        for (sum, part) in [(a, b), (b, a)].into_iter().filter(|_| matches!(arith, Equal | Unequal))
        {
            match self.operation(sum) {
                Some(
                    (Op::Arith(Add | Subtract), &[own, change]) | (Op::Arith(Add), &[change, own]),
                ) if own == part => {
                    return self.arith(arith, change, Wire::FALSE);
                }
                _ => {}
            }
        }
        // A list has some different items just when it has some items.
        if let (Less, Wire::FALSE, Some((Op::Length, &[unique]))) = (arith, a, self.operation(b))
            && let Some((Op::Build(Build::Unique), &[list])) = self.operation(unique)
        {
            let length = self.shared(Op::Length, &[list], |_| None, of_b);
            return self.arith(Less, a, length);
        }
        if let (Equal, Wire::FALSE, Some((&Op::Arith(inner), &[x, y]))) =
            (arith, b, self.operation(a))
        {
            match inner {
                Equal => return self.arith(Unequal, x, y),
                Unequal => return self.arith(Equal, x, y),
                Less => return self.arith(AtMost, y, x),
                AtMost => return self.arith(Less, y, x),
                _ => {}
            }
        }
        let pushed = |circuit: &mut Self| {
            let selection_first = b.node().is_none();
            let (selected, constant) = if selection_first { (a, b) } else { (b, a) };
            let (when, then, otherwise) = circuit.selection(selected)?;
            let arms = [then, otherwise];
            let ordered = |arm| if selection_first { (arm, constant) } else { (constant, arm) };
            let decided = |&arm: &Wire| {
                let (a, b) = ordered(arm);
                arith.range(circuit.range(a), circuit.range(b)).is_some_and(|it| it.low == it.high)
            };
            // Comparing a die before it is selected lets the die itself be forgotten.
            let rolled = |&arm: &Wire| circuit.form == Form::Flat && circuit.is_drawn(arm);
            // `in` asks of a place in a list only whether it is -1.
            let is_place = |&arm: &Wire| {
                circuit.range(arm).low == -1
                    && (arm.node().is_none() || circuit.selection(arm).is_some())
            };
            let pushed = match arith {
                Equal | Unequal if b == Wire::Known(NONE) => true,
                Equal | Unequal | Less | AtMost => {
                    arms.iter().all(decided) || arms.iter().all(rolled) || arms.iter().all(is_place)
                }
                OrElse => selection_first,
                _ => false,
            };
            (pushed && constant.node().is_none() && depth < DEEPEST_PUSH).then(|| {
                let [then, otherwise] =
                    arms.map(ordered).map(|(a, b)| circuit.arith_at(arith, a, b, depth + 1));
                circuit.select(when, then, otherwise)
            })
        };
        let plain = |circuit: &mut Self| match (pushed(circuit), arith) {
            (Some(wire), _) => wire,
            (None, Equal | Unequal | Less | AtMost) => circuit.compare(arith, a, b),
            (None, _) => circuit.node(Op::Arith(arith), &[a, b], range),
        };
        self.once(Some(Op::Arith(arith)), &[a, b], |circuit| {
            circuit.stepped(&[a, b], |words| arith.apply(words[0], words[1]), plain)
        })
    }

    /// Whether the `whole` is this truth and some later ones, as the condition of a later turn is.
    fn is_conjunct(&self, truth: Wire, mut whole: Wire) -> bool {
        for _ in 0..DEEPEST_CONJUNCT {
            let Some((Op::Arith(Arith::And), &[first, _])) = self.operation(whole) else { break };
            if first == truth {
                return true;
            }
            whole = first;
        }
        false
    }

    /// Whether it comes straight from a roll or a pick.
    pub(super) fn is_drawn(&self, wire: Wire) -> bool {
        matches!(self.at(wire).map(|node| &node.kind), Some(Kind::Action(Action::Chance { .. })))
    }

    pub fn selection(&self, wire: Wire) -> Option<(Wire, Wire, Wire)> {
        match self.operation(wire)? {
            (Op::Select, &[when, then, otherwise]) => Some((when, then, otherwise)),
            _ => None,
        }
    }

    pub fn select(&mut self, when: Wire, then: Wire, otherwise: Wire) -> Wire {
        if let Some(truth) = when.known() {
            return if truth != 0 { then } else { otherwise };
        }
        if then == otherwise || otherwise == Wire::Unset {
            return then;
        } else if then == Wire::Unset {
            return otherwise;
        }
        let narrowed = |arm: Wire, truth: bool| match self.selection(arm) {
            Some((inner, then, otherwise)) if inner == when => {
                if truth {
                    then
                } else {
                    otherwise
                }
            }
            _ if arm == when => Wire::Known(truth.into()),
            _ => arm,
        };
        let (then, otherwise) = (narrowed(then, true), narrowed(otherwise, false));
        if then == otherwise {
            return then;
        } else if let Some(runs) = self.select_counts(when, then, otherwise) {
            return runs;
        }
        let range = self.range(then).hull(self.range(otherwise));
        if range.hull(self.range(when)).within(Bounds::TRUTH) {
            match (then, otherwise) {
                (_, Wire::FALSE) => return self.and(when, then),
                (Wire::TRUE, _) => return self.arith(Arith::Or, when, otherwise),
                (Wire::FALSE, Wire::TRUE) => return self.not(when),
                _ => {}
            }
        }
        let fields = match (self.fields(then), self.fields(otherwise)) {
            (Some(a), Some(b)) if a == b => Some(a),
            (Some(a), None) | (None, Some(a))
                if then.known().or(otherwise.known()).is_some_and(|word| word != NONE) =>
            {
                Some(a)
            }
            _ => None,
        };
        let packed =
            [then, otherwise].iter().any(|&arm| self.at(arm).is_none_or(|node| node.packed));
        let args = [when, then, otherwise];
        self.stepped(
            &args,
            |words| (Op::select(words[0], words[1], words[2]), false),
            |circuit| {
                let wire = circuit.shared(Op::Select, &args, |_| None, range);
                circuit.describe(wire, fields, packed)
            },
        )
    }

    fn item(&mut self, pack: Wire, index: Wire, heap: &mut Heap, depth: u32) -> Wire {
        if let (Some(pack), Some(index)) = (pack.known(), index.known()) {
            return Wire::Known(Op::item(heap, pack, index));
        } else if let Some(item) = self.entry_at(pack, index, heap) {
            return item;
        } else if let Some(item) = self.item_by_steps(pack, index, heap) {
            return item;
        } else if let (Some((Op::Build(Build::Unique), &[list])), Wire::FALSE) =
            (self.operation(pack), index)
        {
            return self.item(list, index, heap, depth);
        }
        let short = if self.form == Form::Flat { SHORT_LIST } else { 2 };
        self.once(Some(Op::Item), &[pack, index], |circuit| {
            let long = pack.known().is_some_and(|pack| heap.items(pack).len() > short);
            let folded = match (if long { None } else { circuit.items(pack, heap) }, index.known())
            {
                (Some(items), Some(index)) => {
                    Some(items.get(index as usize).copied().unwrap_or(Wire::FALSE))
                }
                (Some(items), None) if items.len() <= short => items
                    .into_iter()
                    .enumerate()
                    .rev()
                    .reduce(|(_, rest), (n, item)| {
                        let here = circuit.arith(Arith::Equal, index, Wire::Known(n as Word));
                        (n, circuit.select(here, item, rest))
                    })
                    .map(|(_, wire)| wire),
                (None, Some(field)) => circuit
                    .push(pack, depth, |circuit, arm| circuit.item(arm, index, heap, depth + 1))
                    .or_else(|| circuit.field_by_word(pack, field, heap)),
                _ => None,
            };
            folded.unwrap_or_else(|| match circuit.item_range(pack, index, heap) {
                Bounds { low, high } if low == high => Wire::Known(low),
                range => circuit.node(Op::Item, &[pack, index], range),
            })
        })
    }

    /// The range of the items that an index can reach, where the packs are in sight.
    fn item_range(&self, pack: Wire, index: Wire, heap: &Heap) -> Bounds {
        let indexes = self.range(index);
        let reached = |items: &mut dyn ExactSizeIterator<Item = Bounds>| {
            let beyond = indexes.low < 0 || indexes.high >= items.len() as Word;
            let inside =
                (0..).zip(items).filter(|(n, _)| indexes.contains(*n)).map(|(_, item)| item);
            inside.chain(beyond.then_some(Bounds::around([0]))).reduce(Bounds::hull)
        };
        let range = match (self.operation(pack), self.values(pack, heap)) {
            (Some((Op::Build(Build::Record | Build::List), items)), _) => {
                reached(&mut items.iter().map(|&item| self.range(item)))
            }
            (_, Some(packs)) => packs
                .into_iter()
                .filter_map(|pack| {
                    reached(&mut heap.items(pack).iter().map(|&item| Bounds::around([item])))
                })
                .reduce(Bounds::hull),
            _ => self
                .item_values(pack, heap)
                .map(|items| Bounds::around(items.into_iter().chain([0]))),
        };
        range.unwrap_or(Bounds::ANY)
    }

    fn length(&mut self, pack: Wire, heap: &mut Heap, depth: u32) -> Wire {
        if let Some(pack) = pack.known() {
            return Wire::Known(heap.items(pack).len() as Word);
        } else if let Some(length) = self.entry_count(pack, heap) {
            return length;
        } else if let Some(length) = self.length_by_totals(pack, heap) {
            return length;
        } else if let Some((pile, _)) = self.drawn_from(pack).filter(|_| depth < DEEPEST_PUSH) {
            let before = self.length(pile, heap, depth + 1);
            let after = self.arith(Arith::Subtract, before, Wire::TRUE);
            return self.arith(Arith::Max, after, Wire::FALSE);
        }
        let range = Bounds { low: 0, high: Op::LONGEST_LIST as Word };
        let fold = |circuit: &mut Self| {
            circuit.push(pack, depth, |circuit, arm| circuit.length(arm, heap, depth + 1))
        };
        self.shared(Op::Length, &[pack], fold, range)
    }

    /// Applies `each` to both arms of a selection between packs.
    fn push(
        &mut self,
        pack: Wire,
        depth: u32,
        mut each: impl FnMut(&mut Self, Wire) -> Wire,
    ) -> Option<Wire> {
        let (when, then, otherwise) = self.selection(pack).filter(|_| depth < DEEPEST_PUSH)?;
        self.at(pack)?.packed.then(|| {
            let (then, otherwise) = (each(self, then), each(self, otherwise));
            self.select(when, then, otherwise)
        })
    }

    /// The items of a pack that was built in sight.
    fn items(&self, pack: Wire, heap: &Heap) -> Option<Vec<Wire>> {
        match (pack.known(), self.operation(pack)) {
            (Some(pack), _) => {
                Some(heap.items(pack).iter().map(|&item| Wire::Known(item)).collect())
            }
            (_, Some((Op::Build(Build::Record | Build::List), items))) => Some(items.to_vec()),
            _ => None,
        }
    }

    /// The operation as it stands, unless it only replaces a part that is in sight.
    pub(super) fn build(&mut self, build: &Build, args: &[Wire], heap: &mut Heap) -> Wire {
        if *build == Build::WithItem
            && let Some(mut items) = self.items(args[0], heap)
            && let Some(item) = args[1].known().and_then(|index| items.get_mut(index as usize))
        {
            *item = args[2];
            let whole = if self.fields(args[0]).is_some() { Build::Record } else { Build::List };
            return self.op(&Op::Build(whole), &items, heap);
        }
        let range = match build {
            Build::Position => Bounds { low: -1, high: Op::LONGEST_LIST as Word },
            Build::Compare(_) => Bounds { low: -1, high: 1 },
            Build::Extern(_) | Build::Exchange(Type::Optional(_)) => Bounds::ANY,
            Build::Lookup(table) => table.bounds(),
            _ => Bounds::NATURAL,
        };
        let wire = self.shared(Op::Build(build.clone()), args, |_| None, range);
        let fields = (*build == Build::Record).then_some(args.len() as u32);
        self.describe(wire, fields, matches!(build, Build::Record | Build::List | Build::Runs))
    }

    pub(super) fn describe(&mut self, wire: Wire, fields: Option<u32>, packed: bool) -> Wire {
        if let Wire::Node(id) = wire {
            let node = &mut self.nodes[id as usize];
            (node.fields, node.packed) = (fields, packed);
        }
        wire
    }

    /// What this operation came to before, or else what `fold` makes of it, or else a new node.
    /// In a flat circuit, the node belongs to the innermost loop that an operand belongs to.
    pub(super) fn shared(
        &mut self,
        op: Op,
        args: &[Wire],
        fold: impl FnOnce(&mut Self) -> Option<Wire>,
        range: Bounds,
    ) -> Wire {
        self.once(Some(op.clone()), args, |circuit| {
            fold(circuit).unwrap_or_else(|| circuit.node(op, args, range))
        })
    }

    fn node(&mut self, op: Op, args: &[Wire], range: Bounds) -> Wire {
        let innermost = args.iter().filter_map(|&arg| self.at(arg)).map(|node| node.scope).max();
        let scope =
            if self.form == Form::Flat { innermost.unwrap_or_default() } else { self.scope };
        Wire::Node(self.add(Kind::Action(Action::Op(op)), args, range, scope))
    }
}
