//! The instructions.
//!
//! Control is only `If`, `While` and `Call`: `return`, `break` and `continue` are lowered to
//! flags. A register may be written any number of times, and must be written before it matters;
//! reading one that is not yet written gives an arbitrary value of its type. A register that is
//! named only inside one block doesn't keep its value from one run of that block to the next.

use std::sync::Arc;

use super::{Kinds, Op, Template, Type, Word};
use crate::core::diagnostic::{Kind, Span};

/// A local of the running function. Parameters come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reg(pub u32);

/// A function's place in `Program::functions`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FunctionId(pub u32);

/// An instruction's operand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Arg {
    Reg(Reg),
    Word(Word),
}

impl From<Reg> for Arg {
    fn from(reg: Reg) -> Self {
        Arg::Reg(reg)
    }
}

pub type Block = Vec<Step>;

#[derive(Debug, Clone)]
pub enum Step {
    Copy {
        to: Reg,
        from: Arg,
    },
    /// Text known at compile time.
    Text {
        to: Reg,
        text: Arc<str>,
    },
    /// A pure operation. Only overflow is caught here, at `span`: every other bad operand gives
    /// an arbitrary value, and needs a `Check`.
    Op {
        to: Reg,
        op: Op,
        args: Vec<Arg>,
        span: Span,
    },
    Load {
        to: Reg,
        place: Place,
    },
    /// A bare write: bounds and `on change` reactions are steps of their own.
    Store {
        place: Place,
        from: Arg,
    },
    /// Makes `count` new sheets, each with the slots of `original` but for its name, and gives
    /// the list of them. Adding them to the rosters takes steps of its own.
    Duplicate {
        to: Reg,
        original: Arg,
        count: Arg,
        span: Span,
    },
    Call {
        to: Reg,
        function: FunctionId,
        args: Vec<Arg>,
        span: Span,
    },
    If {
        when: Arg,
        then: Block,
        otherwise: Block,
    },
    /// Runs `body` for as long as `again` is true. It is set before the loop and by the body.
    /// A `counted` loop is sure to end (`for`, `advance`, a hook). Any other may cycle, so the
    /// odds solve it as a Markov chain and never skip it.
    While {
        again: Reg,
        over: Option<Over>,
        /// A register that rises, and what it is never above as a turn starts.
        counter: Option<(Reg, Arg)>,
        body: Block,
        counted: bool,
        span: Span,
    },
    /// Stops when `when` is true. It always runs: this is `require`, and overspending.
    Stop {
        when: Arg,
        reason: Arc<Reason>,
        args: Vec<Arg>,
    },
    /// Copies `from`, but stops when `when` is true. The odds skip it if they don't need `to`:
    /// this is division by zero, a value out of range, `none` where it can't be.
    Check {
        to: Reg,
        from: Arg,
        when: Arg,
        reason: Arc<Reason>,
        args: Vec<Arg>,
    },
    /// Rolls a `Type::Dice` value. With `pool`, it has one term, and the result is the list of
    /// kept faces, highest first.
    Roll {
        to: Reg,
        dice: Arg,
        pool: bool,
        /// What a player who is asked for these dice is told that they are.
        name: Option<Arc<str>>,
        span: Span,
    },
    /// Begins a `tally` of one plain term: `to` may be read by `Share` alone.
    Deal {
        to: Reg,
        dice: Arg,
        span: Span,
    },
    /// How many dice of a `Deal` show `face`. Faces are asked for from the highest down:
    /// `dice_left` are not yet counted, and `faces_left` includes this one.
    Share {
        to: Reg,
        deal: Arg,
        face: Arg,
        dice_left: Arg,
        faces_left: Arg,
    },
    /// An item of a list at random, or `NONE` if it is empty.
    Pick {
        to: Reg,
        list: Arg,
        span: Span,
    },
    /// Asks `chooser` (a sheet or `NONE`) for an item of the list `options`. With no options,
    /// or when the strategy decides, the result is `default`.
    Choose {
        to: Reg,
        choice: Arc<Choice>,
        chooser: Arg,
        prompt: Arg,
        options: Arg,
        default: Arg,
    },
    /// Steps that run only when an explanation is wanted. They change nothing outside the block.
    Explain(Block),
    /// Reports to whoever runs the code.
    Tell {
        what: Arc<Tell>,
        args: Vec<Arg>,
    },
    /// Marks the one of `Program::coverage_points` that has this number as reached.
    Reach(Arg),
}

impl Step {
    /// The blocks that stand directly inside it, but for those that only explain.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        match self {
            Step::If { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Step::While { body, .. } => [Some(body), None],
            _ => [None, None],
        }
        .into_iter()
        .flatten()
    }

    /// The registers that it reads or writes itself, outside its blocks.
    pub fn registers(&self) -> impl Iterator<Item = Reg> {
        let (to, named, listed): (_, &[Arg], &[Arg]) = match self {
            Step::Copy { to, from } => (Some(*to), &[*from], &[]),
            Step::Text { to, .. } => (Some(*to), &[], &[]),
            Step::Op { to, args, .. } | Step::Call { to, args, .. } => (Some(*to), &[], args),
            Step::Load { to, place } => (Some(*to), &[place.sheet, place.index], &[]),
            Step::Store { place, from } => (None, &[place.sheet, place.index, *from], &[]),
            Step::Duplicate { to, original, count, .. } => (Some(*to), &[*original, *count], &[]),
            Step::If { when, .. } => (None, &[*when], &[]),
            Step::While { again, over: None, .. } => (Some(*again), &[], &[]),
            Step::While { again, over: Some(over), .. } => {
                (Some(*again), &[over.list, over.item.into()], &[])
            }
            Step::Stop { when, args, .. } => (None, &[*when], args),
            Step::Check { to, from, when, args, .. } => (Some(*to), &[*from, *when], args),
            Step::Roll { to, dice: from, .. }
            | Step::Deal { to, dice: from, .. }
            | Step::Pick { to, list: from, .. } => (Some(*to), &[*from], &[]),
            Step::Share { to, deal, face, dice_left, faces_left } => {
                (Some(*to), &[*deal, *face, *dice_left, *faces_left], &[])
            }
            Step::Choose { to, chooser, prompt, options, default, .. } => {
                (Some(*to), &[*chooser, *prompt, *options, *default], &[])
            }
            Step::Tell { args, .. } => (None, &[], args),
            Step::Reach(point) => (None, &[*point], &[]),
            Step::Explain(_) => (None, &[], &[]),
        };
        let read = named.iter().chain(listed).filter_map(|arg| match arg {
            Arg::Reg(reg) => Some(*reg),
            Arg::Word(_) => None,
        });
        Vec::from_iter(read.chain(to)).into_iter()
    }
}

/// Makes a loop take one turn for each item of a list, unless it ends sooner.
#[derive(Debug, Clone, Copy)]
pub struct Over {
    /// Read once, before the first turn.
    pub list: Arg,
    /// Written before each turn.
    pub item: Reg,
}

/// Slot number `first + index` of a sheet.
#[derive(Debug, Clone, Copy)]
pub struct Place {
    pub sheet: Arg,
    /// The kinds that `sheet` may be. A sheet of another kind reads as 0 and ignores writes.
    pub kinds: Kinds,
    pub first: u32,
    /// From 0 to `count - 1`, for `who[attribute]`; otherwise `Arg::Word(0)`, with a count of 1.
    pub index: Arg,
    pub count: u32,
}

/// Why the rules stop.
#[derive(Debug)]
pub struct Reason {
    /// `Refused`, `Runtime` or `Limit`.
    pub kind: Kind,
    /// Filled from the step's `args`.
    pub message: Template,
    /// Where to point. With `None`, the last three `args` are a file, a start and an end.
    pub span: Option<Span>,
}

#[derive(Debug)]
pub struct Choice {
    /// As a policy names it: `spend_luck.points`.
    pub name: Arc<str>,
    /// The type of one option.
    pub ty: Type,
    /// Whether the options are only samples, so that a player may give any text.
    pub is_open: bool,
    /// Whether only a player at the table has a say in it. The odds take its default for a fact.
    pub is_live: bool,
    pub span: Span,
}

/// A line whose label starts with this has the faces of the latest roll as its remark.
pub const FACES: &str = "\0";

#[derive(Debug)]
pub enum Tell {
    /// Opens a heading of the explanation.
    Open(Template),
    /// Closes the latest open heading. One with `true` goes if nothing stands under it.
    Close(bool),
    /// Nothing is listed between one with `true` and its match with `false`.
    Hush(bool),
    /// A line of the explanation. All three are filled from the step's `args`.
    Line { label: Template, figure: Template, remark: Template },
    /// Time passes: `args` are a family's finest clock, and how many of its ticks.
    Advance,
    /// A key of a converted cast entry: `args` are the parts of its path, then its value.
    Give { path: Vec<Type>, value: Type },
}

/// Visits every step that isn't only for the explanation.
pub fn walk(block: &[Step], visit: &mut impl FnMut(&Step)) {
    for step in block {
        visit(step);
        match step {
            Step::If { then, otherwise, .. } => {
                walk(then, visit);
                walk(otherwise, visit);
            }
            Step::While { body, .. } => walk(body, visit),
            _ => {}
        }
    }
}
