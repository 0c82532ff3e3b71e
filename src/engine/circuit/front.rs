//! The known items that a changing list always starts with, as a roster does with the cast when
//! copies come and go. A loop over the list is written out for those, so bystanders cost nothing.

use rustc_hash::FxHashSet;

use super::{Action, Circuit, Entry, Form, Kind, Wire};
use crate::core::ir::{Bounds, Build, Heap, Op, Word};

/// The most nodes that are looked at to find one.
const MOST_VISITED: usize = 400;

#[derive(Debug, Clone, PartialEq)]
pub struct Front {
    pub items: Vec<Word>,
    /// The range of any items that follow.
    pub rest: Option<Bounds>,
}

impl Front {
    /// Keeps only so many items, and allows for these others after them.
    fn cut(mut self, length: usize, others: impl IntoIterator<Item = Bounds>) -> Option<Front> {
        let dropped = self.items.drain(length..).map(|item| Bounds::around([item]));
        self.rest = dropped.chain(others).chain(self.rest).reduce(Bounds::hull);
        (length > 0).then_some(self)
    }

    /// That of a list which may be either.
    pub(super) fn shared(self, other: &Front) -> Option<Front> {
        let length = self.items.iter().zip(&other.items).take_while(|(a, b)| a == b).count();
        self.cut(length, other.clone().cut(length, [])?.rest)
    }
}

impl Circuit {
    /// A list's front, in generated code.
    pub fn front(&self, list: Wire, heap: &Heap) -> Option<Front> {
        (self.form == Form::Branching).then_some(())?;
        let (mut seen, mut work) = (FxHashSet::default(), vec![list]);
        let (mut starts, mut added, mut gone) = (Vec::new(), Vec::new(), Vec::new());
        while let Some(wire) = work.pop() {
            if !seen.insert(wire) {
                continue;
            }
            let Some(node) = self.at(wire) else {
                starts.push(Front { items: heap.items(wire.known()?).to_vec(), rest: None });
                continue;
            };
            match (&node.kind, &*node.args) {
                _ if seen.len() > MOST_VISITED => return None,
                (
                    Kind::Action(Action::Load(_) | Action::Store(_) | Action::Op(Op::Select)),
                    [_, any @ ..],
                )
                | (Kind::Action(Action::Writes), any) => work.extend(any),
                (Kind::Action(Action::Op(Op::Build(Build::Join))), &[list, more]) => {
                    work.push(list);
                    added.push(more);
                }
                (Kind::Action(Action::Op(Op::Build(Build::Without))), &[list, fewer]) => {
                    work.push(list);
                    gone.push(fewer);
                }
                (Kind::Action(Action::Op(Op::Build(Build::List))), items) => {
                    starts.push(self.front_of(items.iter().copied().map(Entry::one)))
                }
                (Kind::Action(Action::Op(Op::Build(Build::Runs))), runs) => starts.push(
                    self.front_of(runs.chunks(2).map(|run| Entry { count: run[0], item: run[1] })),
                ),
                _ => starts.push(self.domains.get(&wire.node()?)?.front.clone()?),
            }
        }
        let front = starts.iter().try_fold(starts.first()?.clone(), Front::shared)?;
        let [added, gone] = [added, gone].map(|lists| {
            let range = |list| self.item_values(list, heap).map_or(Bounds::ANY, Bounds::around);
            Vec::from_iter(lists.into_iter().map(range))
        });
        let stays = |item: &&Word| !gone.iter().any(|range| range.contains(**item));
        let length = front.items.iter().take_while(stays).count();
        front.cut(length, added)
    }

    fn front_of(&self, entries: impl Iterator<Item = Entry> + Clone) -> Front {
        let sure =
            entries.clone().map_while(|it| it.item.known().filter(|_| it.count == Wire::TRUE));
        let items = Vec::from_iter(sure);
        Front {
            rest: entries.skip(items.len()).map(|it| self.range(it.item)).reduce(Bounds::hull),
            items,
        }
    }
}
