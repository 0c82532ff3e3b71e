//! The control that suits each type, and the form of each action.

use serde::Serialize;

use super::Rules;
use super::given::Given;
use crate::core::ir::{Bounds, Type, Value, content, key, spaced};
use crate::session::Session;
use crate::session::describe::capital;
use crate::session::forms::{Blank, Callable};
use crate::session::sheets::{Field, Sheet};

/// One thing that can be picked.
#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Pick {
    pub value: Given,
    pub label: String,
    /// What the rules say of it.
    pub about: String,
    /// Whether the sheet that acts has it.
    pub own: bool,
}

impl Pick {
    pub fn new(value: Given, label: impl Into<String>) -> Self {
        Self { value, label: label.into(), about: String::new(), own: false }
    }
}

/// How one value is given, or each item of a list.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Manner {
    Number,
    Truth,
    Pick,
    /// Any words. The picks are suggestions.
    Words,
    /// It is typed as the rules or a cast would write it.
    Code,
}

/// The control for a parameter or a field.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Input {
    name: String,
    label: String,
    about: String,
    pub widget: Manner,
    pub is_list: bool,
    low: Option<i64>,
    high: Option<i64>,
    pub picks: Vec<Pick>,
    /// What it holds at first.
    pub start: Vec<Pick>,
    /// If it can be left empty, what it then is.
    default: Option<String>,
    /// What is given if it is left empty, and has no default.
    empty: Option<Given>,
    /// The name of its type.
    hint: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ActionForm {
    name: String,
    label: String,
    about: String,
    /// The parameter that takes the sheet that acts. It comes before the others.
    actor: Option<(String, Given)>,
    inputs: Vec<Input>,
    /// Those that roll come first among many.
    rolls: bool,
}

/// Makes the controls for one sheet's sake, or for no one's.
pub struct Forms<'a> {
    rules: &'a Rules,
    session: &'a Session,
    /// The fields that may show in the picks.
    fields: Vec<Field<'a>>,
    traits: Vec<&'a str>,
}

impl<'a> Forms<'a> {
    pub fn new(rules: &'a Rules, session: &'a Session, known: Option<&Sheet<'a>>) -> Self {
        let (fields, traits) =
            known.map(|it| (it.fields(), it.traits().collect())).unwrap_or_default();
        Self { rules, session, fields, traits }
    }

    /// The actions that take this sheet first, or with none, those that take no sheet first.
    pub fn actions(&self, actor: Option<&Sheet<'_>>) -> Vec<ActionForm> {
        let is_own = |action: &&Callable| match (action.parameters.first().map(|it| &it.ty), actor)
        {
            (Some(&Type::Sheet(kinds)), _) => actor.is_some_and(|it| is_among(it, kinds)),
            (_, actor) => actor.is_none(),
        };
        self.rules.actions.iter().filter(is_own).map(|it| self.form(it, actor)).collect()
    }

    fn form(&self, action: &Callable, actor: Option<&Sheet<'_>>) -> ActionForm {
        let (first, rest) = action.parameters.split_at(usize::from(actor.is_some()));
        let own = actor.map(|it| Given::Name(it.name().into()));
        let input = |blank: &Blank| {
            let mut input = self.input(blank);
            if input.default.is_none() && !input.is_list {
                // A field of the parameter's name is what the sheet would bring to it.
                let held = actor.map(Sheet::fields).unwrap_or_default();
                let held = held.iter().find(|it| it.name == blank.name);
                let held = held.map(|it| it.value.to_string());
                let find = |fits: &dyn Fn(&Pick) -> bool| input.picks.iter().find(|it| fits(it));
                let usual = find(&|it| Some(it.value.cell()) == held)
                    .or_else(|| find(&|it| Some(&it.value) != own.as_ref()));
                if matches!(input.widget, Manner::Pick) {
                    input.start.extend(usual.cloned());
                }
            }
            input
        };
        ActionForm {
            name: action.name.clone(),
            label: capital(&spaced(&action.name)),
            about: action.doc.clone(),
            rolls: action.rolls,
            inputs: rest.iter().map(input).collect(),
            actor: first.first().map(|it| it.name.clone()).zip(own),
        }
    }

    pub fn input(&self, Blank { name, doc, ty, bounds, default }: &Blank) -> Input {
        let inner = content(ty);
        let item = if let Type::List(item) = inner { item } else { inner };
        let (mut is_list, is_optional) = (inner != item, ty != inner);
        let (mut widget, mut picks) = self.widget(item);
        let (default, none) = (default.as_deref().map(spaced), Given::code("none"));
        let is_plain = matches!(default.as_deref(), None | Some("true" | "false")) && ty == item;
        match widget {
            Manner::Truth if !is_plain => widget = Manner::Pick,
            Manner::Code => is_list = false,
            _ => {}
        }
        let is_offered = is_list || default.as_deref() == Some("none");
        if matches!(widget, Manner::Pick) && is_optional && !is_offered {
            picks.push(Pick::new(none.clone(), "none"));
        }
        let empty = match ty {
            _ if default.is_some() => None,
            Type::Optional(_) => Some(none),
            Type::List(_) => Some(Given::List(Vec::new())),
            Type::Text => Some(Given::Words(String::new())),
            _ => None,
        };
        Input {
            name: name.clone(),
            label: capital(&spaced(name)),
            about: doc.clone(),
            widget,
            is_list,
            low: Some(bounds.low).filter(|&low| low != Bounds::ANY.low),
            high: Some(bounds.high).filter(|&high| high != Bounds::ANY.high),
            picks,
            start: Vec::new(),
            default,
            empty,
            hint: self.rules.ruleset.type_name(ty),
        }
    }

    fn widget(&self, ty: &Type) -> (Manner, Vec<Pick>) {
        let (widget, mut picks) = match ty {
            Type::Int => (Manner::Number, Vec::new()),
            Type::Bool => {
                let pick = |truth, label| Pick::new(Given::code(truth), label);
                (Manner::Truth, vec![pick(true, "yes"), pick(false, "no")])
            }
            Type::Text => {
                let picks = self.traits.iter().map(|&it| Pick::new(Given::Words(it.into()), it));
                (Manner::Words, picks.collect())
            }
            Type::Enum(def) => {
                (Manner::Pick, def.values.iter().map(|it| self.pick(it, Given::Member)).collect())
            }
            Type::Name => {
                let skills = self.session.made_up_skills();
                (Manner::Pick, skills.map(|it| self.pick(it, Given::Name)).collect())
            }
            &Type::Sheet(kinds) => {
                let sheets = self.session.sheets().filter(|it| is_among(it, kinds));
                (Manner::Pick, sheets.map(|it| named(it.name())).collect())
            }
            _ => {
                let names = self.session.variables().filter(|it| it.1 == ty);
                (Manner::Code, names.map(|(name, _)| Pick::new(Given::code(name), name)).collect())
            }
        };
        picks.sort_by_key(|it| !it.own);
        (widget, picks)
    }

    /// An enum's value or a skill, with the sheet's rating if it has one of that name.
    fn pick(&self, name: &str, given: fn(String) -> Given) -> Pick {
        let about = self.rules.meanings.get(name).cloned().unwrap_or_default();
        let mut pick = Pick { about, value: given(name.into()), ..named(name) };
        let is_it = |item: &Value| match item {
            Value::Named(_, own) => **own == *name,
            Value::Record(parts) => parts.first().is_some_and(|it| key(&it.1.to_string()) == name),
            _ => false,
        };
        for field in self.fields.iter().filter(|it| !it.is_hidden) {
            match &field.value {
                &Value::Int(rating) if field.name == name && rating != 0 => {
                    (pick.label, pick.own) = (format!("{} ({rating})", spaced(name)), true);
                }
                Value::List(items) => pick.own |= items.iter().any(is_it),
                _ => {}
            }
        }
        pick
    }
}

fn named(name: &str) -> Pick {
    Pick::new(Given::Name(name.into()), spaced(name))
}

fn is_among(sheet: &Sheet<'_>, kinds: u64) -> bool {
    matches!(sheet.ty(), Type::Sheet(own) if own & kinds != 0)
}
