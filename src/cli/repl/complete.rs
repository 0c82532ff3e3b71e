//! The words that can come next.

use std::collections::{BTreeMap, BTreeSet};

use super::command;
use crate::core::diagnostic::printable;
use crate::core::ir::phrase;
use crate::session::Session;
use crate::session::describe::Role;
use crate::session::words::{Token, TokenKind, built_ins, key, spelling, tokens};
use crate::tools::report::one_line;

type Words = BTreeSet<String>;

/// The names of a game as it stands.
#[derive(Debug, Clone, Default)]
pub struct Vocabulary {
    /// The parameters of each thing that can be called.
    calls: BTreeMap<String, Vec<String>>,
    /// Everything else that can stand in a query, but for sheets and `let` names.
    values: Words,
    sheets: Words,
    lets: Words,
    /// The type of each sheet and `let` name, as it would be written.
    types: BTreeMap<String, String>,
    /// What can follow a `.` after each of those types.
    members: BTreeMap<String, Words>,
    traits: Words,
    options: Words,
    policies: Words,
    declared: Words,
}

impl Vocabulary {
    /// The names that an entry in `session` can use.
    pub fn of(session: &Session) -> Self {
        let ruleset = session.ruleset();
        let mut all = Self::default();
        all.calls.extend(built_ins().map(|(name, usage)| (name.into(), bracketed(usage))));
        for declared in ruleset.names() {
            let name = declared.name.to_owned();
            all.declared.insert(name.clone());
            all.values.extend(declared.values);
            match declared.role {
                // A table's keys are only in its first line.
                Role::Called if declared.parameters.is_empty() => {
                    _ = all.calls.insert(name, bracketed(&declared.signature))
                }
                Role::Called => {
                    let parameters = declared.parameters.iter().map(|it| one_line(&it.text).into());
                    all.calls.insert(name, parameters.collect());
                }
                Role::Value => _ = all.values.insert(name),
                Role::Policy => _ = all.policies.insert(name),
                Role::Other => {}
            }
        }
        all.options.extend(session.settings().filter(|it| !it.is_policy).map(|it| it.name.into()));
        all.values.extend(session.made_up_skills().map(String::from));
        all.traits.extend(session.sheets().flat_map(|sheet| sheet.traits()).map(String::from));
        all.sheets.extend(session.sheets().map(|sheet| spelling(key(sheet.name()))));
        all.values.extend(session.crowds().map(String::from));
        all.lets.extend(session.variables().map(|(name, _)| name.into()));
        let sheets = session.sheets().map(|sheet| (spelling(key(sheet.name())), sheet.ty()));
        let lets = session.variables().map(|(name, ty)| (name.into(), ty.clone()));
        for (name, ty) in sheets.chain(lets) {
            let members = || ruleset.members(&ty).collect();
            all.members.entry(ruleset.type_name(&ty)).or_insert_with(members);
            all.types.insert(name, ruleset.type_name(&ty));
        }
        all
    }

    /// Where the last word of `typed` starts, and what could stand in its place.
    pub fn complete(&self, typed: &str) -> (usize, Vec<String>) {
        let mut tokens = tokens(typed);
        let is_word = |it: &mut Token| {
            let kinds = [TokenKind::Word, TokenKind::Keyword, TokenKind::Dice, TokenKind::Text];
            it.bytes.end == typed.len() && kinds.contains(&it.kind)
        };
        let start = tokens.pop_if(is_word).map_or(typed.len(), |last| last.bytes.start);
        if let Some(begun) = typed[start..].strip_prefix('"') {
            let fitting = self.traits.iter().filter(|own| phrase(own).starts_with(&phrase(begun)));
            return (start, fitting.map(|own| quoted(own)).collect());
        }
        let before: Vec<_> = tokens.iter().map(|token| &typed[token.bytes.clone()]).collect();
        let commands = || command::words().map(String::from);
        let words: Words = match before.strip_prefix(&[":"]).unwrap_or(&before) {
            [] if before.is_empty() => self.anything().chain(commands()).collect(),
            [] => commands().collect(),
            ["sheet" | "dismiss" | "correct" | "copy" | "take"]
            | ["copy", _]
            | ["dismiss" | "take", .., ","]
            | ["new", .., "like"] => self.sheets.clone(),
            ["forget"] => self.lets.clone(),
            ["set"] => self.options.clone(),
            ["policy"] => self.policies.iter().cloned().chain(["none".into()]).collect(),
            ["dice"] => ["auto".into(), "real".into()].into(),
            ["help"] => {
                self.declared.iter().cloned().chain(["actions".into(), "rules".into()]).collect()
            }
            [.., owner, "."] => match self.types.get(&key(owner)) {
                Some(ty) => self.members[ty].clone(),
                None => self.members.values().flatten().cloned().collect(),
            },
            _ => self.anything().collect(),
        };
        let begun = typed[start..].to_lowercase();
        let fits =
            |word: &String| word.to_lowercase().starts_with(&begun) && printable(word) == *word;
        (start, words.into_iter().filter(fits).collect())
    }

    fn anything(&self) -> impl Iterator<Item = String> {
        let calls = self.calls.keys().map(|name| format!("{name}("));
        calls.chain(self.values.iter().chain(&self.sheets).chain(&self.lets).cloned())
    }

    /// The parameters that are still to come, if `typed` ends where an argument would start.
    pub fn parameters(&self, typed: &str) -> Option<String> {
        let words: Vec<_> = tokens(typed).into_iter().map(|token| &typed[token.bytes]).collect();
        words.last().filter(|last| matches!(**last, "(" | ","))?;
        // Each open bracket's name before it, and how many commas have followed it.
        let mut open = Vec::new();
        for (n, &word) in words.iter().enumerate() {
            match word {
                "(" | "[" => open.push((n.checked_sub(1).filter(|_| word == "("), 0)),
                ")" | "]" => drop(open.pop()),
                "," => open.last_mut().into_iter().for_each(|(_, commas)| *commas += 1),
                _ => {}
            }
        }
        let (name, given) = open.pop()?;
        let rest = self.calls.get(words[name?])?.get(given..).filter(|rest| !rest.is_empty())?;
        Some(rest.join(", "))
    }
}

/// What stands between the first brackets of `usage`, parted at its commas.
fn bracketed(usage: &str) -> Vec<String> {
    let inside = usage.split(['(', ')']).nth(1).unwrap_or_default();
    inside.split_terminator(", ").map(String::from).collect()
}

/// A phrase as the language would write it.
fn quoted(phrase: &str) -> String {
    let plain = phrase.replace('\\', "\\\\").replace('"', "\\\"").replace('{', "\\{");
    format!("\"{}\"", printable(&plain.replace('\n', "\\n")))
}
