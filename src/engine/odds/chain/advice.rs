//! What best play does, and where it departs from the default strategy, told by as few values as
//! will do.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::index::Index;
use super::super::mass::{Mass, Ratio};
use super::{Chain, Flow};
use crate::core::ir::{Choice, Type, Value, Word};
use crate::engine::circuit::{OpenChoice, Operand, Run};

/// Who plays best, and for what. The answer is a number or a truth value.
#[derive(Debug, Clone, Copy)]
pub struct Aim {
    pub chooser: Word,
    /// Whether the least mean is best.
    pub least: bool,
    /// Whether the answer is instead a record, whose first field is what counts.
    pub first_field: bool,
    /// Whether the whole plan is wanted even where it depends on the dice.
    pub plan: bool,
}

impl Aim {
    pub(super) fn sign(self) -> f64 {
        if self.least { -1.0 } else { 1.0 }
    }
}

/// How best play differs from the default strategy.
#[derive(Debug)]
pub struct Advice {
    /// Whether it comes to a choice that has more than one option.
    pub chooses: bool,
    /// What the default strategy comes to, or `None` if it may never end.
    pub default: Option<Prospect>,
    /// The most important first.
    pub decisions: Vec<Decision>,
    /// Every decision, in the order in which they first come up, if that was asked for or if each
    /// is sure to come up.
    pub plan: Vec<Decision>,
}

/// What a way of playing comes to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Prospect {
    /// The chance of a refusal.
    pub refused: f64,
    /// The mean of the answers, unless it is always refused.
    pub mean: Option<f64>,
}

/// Two figures are taken as equal if they differ by no more than this share of the greater.
const MARGIN: f64 = 1e-11;

/// How much `a` is above `b`, or 0 if they differ only by rounding.
pub(super) fn excess(a: f64, b: f64) -> f64 {
    if (a - b).abs() > MARGIN * a.abs().max(b.abs()) { a - b } else { 0.0 }
}

/// A situation, and what best play does in it.
#[derive(Debug, Clone)]
pub struct Decision {
    /// The choice, as a policy names it.
    pub choice: Arc<str>,
    /// The values that tell this situation from the choice's others.
    pub sees: Vec<(Arc<str>, Value)>,
    /// The option that the default strategy takes.
    pub default: Value,
    /// The option that best play takes.
    pub best: Value,
    /// How often it is expected to come up.
    pub times: f64,
    /// How much better the best option makes the mean, when it does. `None` if the default option
    /// is sure to be refused.
    pub gain: Option<f64>,
    /// What the best option takes from the chance of a refusal, when it does.
    pub safer: f64,
}

/// A node at which best play has a choice to make.
struct Situation<'a> {
    /// Its place in [`Situations::sites`].
    site: usize,
    rows: &'a Index,
    row: usize,
    times: f64,
    /// Nodes are numbered outwards from the start.
    node: usize,
    /// The default option and the best.
    options: [Word; 2],
    /// What each comes to.
    prospects: [Prospect; 2],
}

/// Which situations are told of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Told {
    /// Those in which best play departs from the default, with all that their gain depends on.
    Departures,
    /// Every one, with just what the advice depends on.
    All,
}

impl Situation<'_> {
    /// Its options, if it is told of.
    fn advice(&self, told: Told) -> Option<[Word; 2]> {
        Some(self.options).filter(|[default, best]| told == Told::All || default != best)
    }

    fn word(&self, operand: Operand) -> Word {
        match operand {
            Operand::At(column) => self.rows.get(self.row, column),
            Operand::Word(word) => word,
        }
    }
}

/// A value in the view of one choice.
struct Column<'a> {
    name: &'a Arc<str>,
    ty: &'a Type,
    matters: bool,
    /// Where it is at each site that has it.
    operands: FxHashMap<usize, Operand>,
}

impl Column<'_> {
    fn at(&self, situation: &Situation) -> Option<Word> {
        self.operands.get(&situation.site).map(|&operand| situation.word(operand))
    }
}

/// All the situations of one choice.
struct Situations<'a> {
    choice: &'a Choice,
    /// The points of the chain at which it is made.
    sites: FxHashMap<u32, usize>,
    columns: Vec<Column<'a>>,
    all: Vec<Situation<'a>>,
}

impl<W: Mass> Chain<'_, W> {
    /// The advice to take these edges, which lead to this flow. `prospect` is of an edge.
    pub(super) fn advice(
        &self,
        aim: Aim,
        default: Option<Prospect>,
        taken: &[Range<u32>],
        flow: &Flow<W::Ratio>,
        prospect: impl Fn(u32) -> Prospect,
        run: &Run,
    ) -> Advice {
        let mut choices: FxHashMap<_, Situations> = FxHashMap::default();
        for (node, (options, taken)) in self.graph.edges.iter().zip(taken).enumerate() {
            let Some((factor, open)) = self.choice_at(node as u32) else { continue };
            let (times, (point, row)) = (flow.visits[node].float(), self.homes[node]);
            if options.len() < 2 || times == 0.0 {
                continue;
            }
            let choice = &*open.choice;
            let situations = choices.entry((&choice.name, &choice.ty)).or_insert_with(|| {
                Situations { choice, sites: Default::default(), columns: vec![], all: vec![] }
            });
            let mut situation = Situation {
                site: situations.site(point, open, &factor.keys),
                rows: self.rows_at(point as usize),
                row: row as usize,
                times,
                node,
                options: [0; 2],
                prospects: [options.start, taken.start].map(&prospect),
            };
            let [list, default] = [1, 2].map(|n| situation.word(factor.keys[n]));
            let others = run.heap.items(list).iter().filter(|&&option| option != default);
            let best =
                [&default].into_iter().chain(others).nth((taken.start - options.start) as usize);
            situation.options = [default, best.copied().unwrap_or(default)];
            situations.all.push(situation);
        }
        let tell =
            |told: Told| Vec::from_iter(choices.values().flat_map(|it| it.decisions(told, run)));
        let is_fixed =
            choices.values().flat_map(|it| &it.all).all(|it| excess(1.0, it.times) == 0.0);
        let mut plan = if aim.plan || is_fixed { tell(Told::All) } else { Vec::new() };
        // Where the dice decide what comes up, each choice's situations stay together.
        let mut firsts = FxHashMap::default();
        for (node, decision) in &plan {
            firsts
                .entry(decision.choice.clone())
                .and_modify(|first| *first = *node.min(first))
                .or_insert(*node);
        }
        plan.sort_by_key(
            |(node, decision)| if is_fixed { *node } else { firsts[&decision.choice] },
        );
        let departures = tell(Told::Departures);
        let mut decisions = Vec::from_iter(departures.into_iter().map(|(_, it)| it));
        let importance = |it: &Decision| [it.safer, it.gain.unwrap_or(0.0)].map(|by| by * it.times);
        decisions.sort_by(|a, b| {
            let (x, y) = (importance(a), importance(b));
            y[0].total_cmp(&x[0]).then(y[1].total_cmp(&x[1])).then(a.choice.cmp(&b.choice))
        });
        let plan = plan.into_iter().map(|(_, it)| it).collect();
        Advice { chooses: !choices.is_empty(), default, decisions, plan }
    }
}

impl<'a> Situations<'a> {
    /// The number of a point of the chain, whose choice has these operands.
    fn site(&mut self, point: u32, open: &'a OpenChoice, operands: &[Operand]) -> usize {
        if let Some(&site) = self.sites.get(&point) {
            return site;
        }
        let (site, mut operands) = (self.sites.len(), operands[OpenChoice::OPERANDS..].iter());
        self.sites.insert(point, site);
        for seen in &open.view {
            let found =
                self.columns.iter().position(|it| (it.name, it.ty) == (&seen.name, &seen.ty));
            let n = found.unwrap_or(self.columns.len());
            if found.is_none() {
                let (name, ty, operands) = (&seen.name, &seen.ty, FxHashMap::default());
                self.columns.push(Column { name, ty, matters: false, operands });
            }
            let operand = seen.known.map(Operand::Word).or_else(|| operands.next().copied());
            self.columns[n].matters |= seen.matters;
            self.columns[n].operands.extend(operand.map(|operand| (site, operand)));
        }
        site
    }

    /// Each with the first node at which it is made.
    fn decisions(&self, told: Told, run: &Run) -> Vec<(usize, Decision)> {
        if self.all.iter().all(|situation| situation.advice(told).is_none()) {
            return Vec::new();
        }
        let shown = self.columns_to_show(told);
        let mut alike: FxHashMap<_, Vec<&Situation>> = FxHashMap::default();
        for situation in &self.all {
            let Some(options) = situation.advice(told) else { continue };
            let words = Vec::from_iter(shown.iter().map(|column| column.at(situation)));
            alike.entry((words, options)).or_default().push(situation);
        }
        let value = |word, ty| run.heap.value(word, ty, &run.sheets);
        let decision = |((words, [default, best]), all): ((Vec<_>, [Word; 2]), Vec<&Situation>)| {
            let sees = shown.iter().zip(words).filter_map(|(column, word): (_, Option<Word>)| {
                Some((column.name.clone(), value(word?, column.ty)))
            });
            let times: f64 = all.iter().map(|it| it.times).sum();
            let average = |of: fn([Prospect; 2]) -> Option<f64>| {
                all.iter().map(|it| Some(of(it.prospects)? * it.times / times)).sum::<Option<f64>>()
            };
            let safer = average(|[default, best]| Some(excess(default.refused, best.refused)));
            let decision = Decision {
                choice: self.choice.name.clone(),
                sees: sees.collect(),
                default: value(default, &self.choice.ty),
                best: value(best, &self.choice.ty),
                times,
                gain: average(|[default, best]| Some(excess(best.mean?, default.mean?))),
                safer: safer.unwrap_or(0.0),
            };
            (all[0].node, decision)
        };
        let mut decisions = Vec::from_iter(alike.into_iter().map(decision));
        decisions.sort_by(|(_, a), (_, b)| (&a.sees, &a.default).cmp(&(&b.sees, &b.default)));
        decisions
    }

    /// Those that matter and vary, and as few others as will tell different advice apart.
    fn columns_to_show(&self, told: Told) -> Vec<&Column<'a>> {
        let (mut shown, mut spare) = (Vec::<&Column>::new(), Vec::new());
        for column in self.columns.iter().filter(|column| self.varies(column)) {
            if !column.matters || told == Told::All {
                spare.push(column);
            } else if !shown.iter().any(|earlier| self.repeats(earlier, column)) {
                shown.push(column);
            }
        }
        // Names in the rules come before those in brackets, and the place is the last resort.
        spare.sort_by_key(|column| {
            (!column.matters, column.name.starts_with('('), &**column.name == "(place)")
        });
        let alike = unclear(Vec::from_iter(self.all.iter().map(|it| (0, it))), &shown, told);
        for n in (0..spare.len()).rev() {
            let column = spare.remove(n);
            if !unclear(alike.clone(), &spare, told).is_empty() {
                spare.insert(n, column);
            }
        }
        [shown, spare].concat()
    }

    fn varies(&self, column: &Column) -> bool {
        let mut words = self.all.iter().filter_map(|situation| column.at(situation));
        words.next().is_some_and(|first| words.any(|word| word != first))
    }

    /// Whether a column is an earlier one under another name, or one of its fields.
    fn repeats(&self, earlier: &Column, column: &Column) -> bool {
        let field = column.name.strip_prefix(&**earlier.name).is_some_and(|it| it.starts_with('.'));
        let mut words = self.all.iter().map(|it| (earlier.at(it), column.at(it)));
        match earlier.ty {
            Type::Record(_) if field => {
                words.all(|(whole, part)| whole.is_some() || part.is_none())
            }
            ty => ty == column.ty && words.all(|(a, b)| a == b),
        }
    }
}

/// Situations, each with the number of a group of those that look alike.
type Groups<'s, 'a> = Vec<(usize, &'s Situation<'a>)>;

/// Splits the groups by these columns, and keeps those in which the advice still differs.
fn unclear<'s, 'a>(mut groups: Groups<'s, 'a>, columns: &[&Column], told: Told) -> Groups<'s, 'a> {
    let mut columns = columns.iter();
    loop {
        let (mut advice, mut mixed) = (FxHashMap::default(), FxHashSet::default());
        for (group, situation) in &groups {
            if *advice.entry(*group).or_insert(situation.advice(told)) != situation.advice(told) {
                mixed.insert(*group);
            }
        }
        groups.retain(|(group, _)| mixed.contains(group));
        let Some(column) = columns.next() else { return groups };
        let mut numbers = FxHashMap::default();
        for (group, situation) in &mut groups {
            let next = numbers.len();
            *group = *numbers.entry((*group, column.at(situation))).or_insert(next);
        }
    }
}
