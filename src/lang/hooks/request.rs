//! What a hook can ask for, and how a request is laid out.

use std::sync::Arc;

use crate::core::ir::{Type, Word};

/// Something that the engine does for a script. Each comment lists the operands.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Service {
    /// A field of a sheet that came in by this parameter: the sheet.
    Read(usize, Arc<str>),
    /// The same as it is stored, for a field with modifiers that is about to be changed: the sheet.
    Stored(usize, Arc<str>),
    /// The same, written: the sheet and the value. For a number that the script adds to, also whether
    /// the value is to be added, so that the replay needn't know what was there.
    Write(usize, Arc<str>),
    /// The total of some dice: the dice.
    Roll,
    /// The kept faces of one term: the dice.
    Pool,
    /// An item at random: a list of numbers.
    Pick,
    /// The choice of this name: the chooser, the prompt, the options and the default.
    Choose(Arc<str>),
    /// A new trait: its phrase and its kind, or `none`.
    Trait,
    /// A rule or table, given this many arguments: those arguments.
    Call(Arc<str>, usize),
}

/// A service that one hook may ask for.
#[derive(Debug, Clone)]
pub struct Offer {
    /// What is done.
    pub service: Service,
    /// The types of the operands.
    pub takes: Vec<Type>,
    /// The type of the answer.
    pub gives: Type,
}

/// The types of all that passes between one hook and the rules.
#[derive(Debug, Default)]
pub struct Boundary {
    pub parameters: Vec<(Arc<str>, Type)>,
    pub offers: Vec<Offer>,
    /// The enums and records in all of those, and in the result.
    pub types: Arc<[Type]>,
}

impl Boundary {
    pub fn new(parameters: Vec<(Arc<str>, Type)>, result: &Type, offers: Vec<Offer>) -> Self {
        let offered = offers.iter().flat_map(|offer| offer.takes.iter().chain([&offer.gives]));
        let mut waiting =
            Vec::from_iter(parameters.iter().map(|it| &it.1).chain(offered).chain([result]));
        let mut types = Vec::new();
        while let Some(ty) = waiting.pop() {
            match ty {
                Type::Optional(part) | Type::List(part) => waiting.push(part),
                Type::Tuple(parts) => waiting.extend(&**parts),
                Type::Enum(_) if !types.contains(ty) => types.push(ty.clone()),
                Type::Record(def) if !types.contains(ty) => {
                    types.push(ty.clone());
                    waiting.extend(def.fields.iter().map(|field| &field.ty));
                }
                _ => {}
            }
        }
        Boundary { parameters, offers, types: types.into() }
    }
}

/// The requests that get no answer. They are numbered before the offers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// The operand is the result. This is 0, so that the loop ends on any stray word.
    Finished,
    /// The operand is the reason, as text.
    Refused,
    /// The operand is the message.
    Failed,
    /// A limit was passed. The operand is the message.
    Stopped,
}

impl Offer {
    /// The number of a request for the offer at this index.
    pub fn number(index: usize) -> Word {
        Ending::Stopped as Word + 1 + index as Word
    }
}

/// The items of a request, which is a pack.
#[derive(Debug, Clone, Copy)]
pub enum Part {
    /// An [`Ending`], or an [`Offer::number`].
    Number,
    /// The lines noted since the last request, each a pack of a label, a figure and a remark.
    Notes,
    /// The byte of the script at which a refusal or an error starts.
    Start,
    /// The byte after its last.
    End,
    /// What to add the answer to: the tape so far, or one that does as well and is shared by more
    /// replays.
    Tape,
    /// The first operand. The others follow.
    Operands,
}
