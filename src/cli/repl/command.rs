//! What a line asks for.

use std::path::Path;

use crate::cli::asking::{Asks, Simulating, Solving, Weighing};
use crate::core::diagnostic::{Diagnostic, Kind};
use crate::session::words::{TokenKind, tokens};
use crate::session::{Query, Question, Session, faces, name_and_value};

/// Each command as it is typed, and what it does.
pub const COMMANDS: [(&str, &str); 22] = [
    ("odds QUERY, …", "the chances from here; takes `--for`, `--best` and the like"),
    ("simulate QUERY, …", "the same, from trials"),
    ("weigh QUERY", "which options and fields matter most; takes `--only`"),
    ("story QUERY --outcome X", "a play that ends so, which changes nothing"),
    ("sheet [NAME]", "a sheet, or all that is at the table"),
    ("party", "how everyone is faring"),
    ("log [N|all]", "the last entries, as they were explained"),
    ("correct NAME.FIELD = X", "set any field by hand, with nothing following from it"),
    ("undo [N]", "take back the last entry, or the last N"),
    ("dice real|auto", "type in every die from now on, or stop"),
    ("add FILE", "bring in the sheets of a cast"),
    ("new NAME[: KEYS]", "make up a sheet, as in `new priest like goon: spirit = 10, lead = no`"),
    ("copy [N] NAME", "add a copy of a sheet, or several"),
    ("dismiss NAME, …", "take sheets or crowds out of the game"),
    ("set OPTION=VALUE", "change one of the rules' options"),
    ("policy NAME|none", "put a policy in force, or drop them all"),
    ("forget NAME", "free a name that `let` gave"),
    ("reload", "read the rules again, after an edit"),
    ("carry OLD to NEW", "after a field is renamed, give it the values that it had"),
    ("take NAME [from FILE]", "give a sheet the values that its cast has now"),
    ("help [actions|rules|NAME]", "this, what players can do, every rule, or what one name means"),
    ("quit", "leave; so does Ctrl-D"),
];

/// How many entries `log` shows, unless it is told.
const USUAL_LOG: usize = 10;
const QUOTES: [char; 4] = ['"', '\'', '“', '”'];

/// The word that starts each command.
pub fn words() -> impl Iterator<Item = &'static str> {
    COMMANDS.iter().filter_map(|(usage, _)| usage.split(' ').next())
}

/// Whether a line that is typed at a question is meant as a command, and not as the answer.
pub fn is_look(typed: &str) -> bool {
    const LOOKS: [&str; 8] = ["odds", "simulate", "weigh", "sheet", "party", "log", "help", "?"];
    typed.starts_with(':') || typed.split_whitespace().next().is_some_and(|it| LOOKS.contains(&it))
}

pub enum Command<'a> {
    Nothing,
    Entry(&'a str, Option<RealDice>),
    Look(Look<'a>),
    Story(&'a str, &'a str),
    /// A sheet, its field, and perhaps the new value.
    Correct(&'a str, &'a str, Option<&'a str>),
    Copy(&'a str, usize),
    Carry(&'a str, &'a str),
    Take(&'a str, Option<&'a Path>),
    Undo(usize),
    Dice(bool),
    Add(&'a Path),
    New(&'a str),
    Dismiss(&'a str),
    Set((String, String)),
    Policy(Option<&'a str>),
    Forget(&'a str),
    Reload,
    Quit,
}

/// A command that only looks, and so can be given in the middle of an entry.
pub enum Look<'a> {
    Odds(Box<Question>),
    Sheet(Option<&'a str>),
    Party,
    Log(usize),
    Help(&'a str),
}

pub enum RealDice {
    Typed(Vec<i64>),
    Asked,
}

impl<'a> Command<'a> {
    /// A line that the rules can read is an entry, so no command hides a name of theirs. A line
    /// that starts with `:` is a command, so no name of theirs hides one.
    pub fn read(line: &'a str, session: &Session) -> Result<Self, Diagnostic> {
        let line = line.trim();
        if line.starts_with('#') || tokens(line).iter().all(|token| token.is_layout()) {
            return Ok(Command::Nothing);
        }
        let marked = line.strip_prefix(':').map(str::trim_start);
        let typed = marked.unwrap_or(line);
        let (word, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
        let word = match &*word.to_lowercase() {
            "exit" => "quit".to_owned(),
            "?" => "help".to_owned(),
            word => word.to_owned(),
        };
        let usage = words().zip(COMMANDS).find(|(known, _)| *known == word).map(|(_, it)| it.0);
        let (query, options) = split_options(line, &["dice"]);
        match usage {
            Some(usage) if marked.is_some() || session.check(query).is_err() => {
                Self::of(&word, rest.trim())?
                    .ok_or_else(|| Diagnostic::check(format!("Write it as `{usage}`")))
            }
            None if marked.is_some() => {
                Err(Diagnostic::check(format!("There is no command `{word}`"))
                    .help("`help` lists them")
                    .suggest(&word, words()))
            }
            _ => Self::entry(query, &options),
        }
    }

    fn entry(query: &'a str, options: &[(&str, &str)]) -> Result<Self, Diagnostic> {
        let dice = match options {
            [] => None,
            [(_, "")] => Some(RealDice::Asked),
            [(_, typed)] => {
                Some(RealDice::Typed(faces(typed).map_err(|why| Diagnostic::new(Kind::Dice, why))?))
            }
            _ => return Err(Diagnostic::check("`--dice` is given twice")),
        };
        Ok(Command::Entry(query, dice))
    }

    /// Gives `None` if `rest` is not what the command takes.
    fn of(word: &str, rest: &'a str) -> Result<Option<Self>, Diagnostic> {
        let unquoted = rest.trim_matches(QUOTES);
        let count = |typed: &str| typed.parse().ok().filter(|&count: &usize| count > 0);
        Ok(match (word, rest) {
            ("sheet", "") => Some(Command::Look(Look::Sheet(None))),
            ("party", "") => Some(Command::Look(Look::Party)),
            ("log", "") => Some(Command::Look(Look::Log(USUAL_LOG))),
            ("log", "all") => Some(Command::Look(Look::Log(usize::MAX))),
            ("log", entries) => count(entries).map(Look::Log).map(Command::Look),
            ("undo", "") => Some(Command::Undo(1)),
            ("reload", "") => Some(Command::Reload),
            ("quit", "") => Some(Command::Quit),
            ("help", topic) => Some(Command::Look(Look::Help(topic))),
            (_, "") => None,
            ("odds", _) => Some(Self::ask::<Solving>(word, rest)?),
            ("simulate", _) => Some(Self::ask::<Simulating>(word, rest)?),
            ("weigh", _) => Some(Self::ask::<Weighing>(word, rest)?),
            ("story", _) => match split_options(rest, &["outcome"]) {
                (query, given) if given.len() == 1 => Some(Command::Story(query, given[0].1)),
                _ => None,
            },
            ("sheet", _) => Some(Command::Look(Look::Sheet(Some(unquoted)))),
            ("correct", _) => {
                let (path, value) =
                    rest.split_once('=').map_or((rest, None), |it| (it.0, Some(it.1)));
                let names = path.split_once('.');
                names.map(|(sheet, field)| Command::Correct(sheet.trim(), field.trim(), value))
            }
            // The count comes first, since a copy's own name ends in a number.
            ("copy", _) => match rest.split_once(' ') {
                Some((number, name)) if number.parse::<i128>().is_ok() => {
                    count(number).map(|number| Command::Copy(name.trim(), number))
                }
                _ => Some(Command::Copy(unquoted, 1)),
            },
            ("carry", _) => rest.split_once(" to ").map(|(old, new)| Command::Carry(old, new)),
            ("take", _) => Some(match rest.split_once(" from ") {
                Some((names, file)) => {
                    Command::Take(names, Some(Path::new(file.trim().trim_matches(QUOTES))))
                }
                None => Command::Take(rest, None),
            }),
            ("undo", steps) => count(steps).map(Command::Undo),
            ("dice", "real" | "auto") => Some(Command::Dice(rest == "real")),
            ("add", _) => Some(Command::Add(Path::new(unquoted))),
            ("new", _) => Some(Command::New(rest)),
            ("dismiss", _) => Some(Command::Dismiss(rest)),
            ("set", _) => name_and_value(rest).map(Command::Set),
            ("policy", name) => Some(Command::Policy((name != "none").then_some(name))),
            ("forget", name) => Some(Command::Forget(name)),
            _ => None,
        })
    }

    fn ask<How: Asks>(word: &str, text: &'a str) -> Result<Self, Diagnostic> {
        let options = How::options().no_binary_name(true);
        let names = options.get_arguments().flat_map(|it| {
            it.get_long().into_iter().chain(it.get_all_aliases().unwrap_or_default())
        });
        let names = Vec::from_iter(names);
        let (query, given) = split_options(text, &names);
        let words = given.iter().map(|(name, value)| match *value {
            "" => format!("--{name}"),
            // A shell would take the quotes off.
            _ => match value.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
                Some(inside) if *name == "where" && !inside.contains('"') => {
                    format!("--{name}={inside}")
                }
                _ => format!("--{name}={value}"),
            },
        });
        let read =
            options.clone().try_get_matches_from(words).and_then(|it| How::from_arg_matches(&it));
        let how = read.map_err(|wrong| {
            let said = wrong.to_string();
            let help = said.lines().next().unwrap_or_default().trim_start_matches("error: ");
            Diagnostic::check(format!("`{word}` can't take these options")).help(help)
        })?;
        Ok(Command::Look(Look::Odds(how.question(Query::several(query), 0).into())))
    }
}

/// The query that a line starts with, and each `--name value` after it that has one of `names`.
fn split_options<'a>(line: &'a str, names: &[&str]) -> (&'a str, Vec<(&'a str, &'a str)>) {
    let words = tokens(line).into_iter().filter(|token| token.kind != TokenKind::Text);
    let starts: Vec<_> = words
        .filter(|word| names.contains(&&line[word.bytes.clone()]))
        .filter(|word| line[..word.bytes.start].ends_with(" --"))
        .map(|word| word.bytes)
        .collect();
    let end = |next: usize| starts.get(next).map_or(line.len(), |name| name.start - "--".len());
    let option = |(n, name): (usize, &std::ops::Range<usize>)| {
        (&line[name.clone()], line[name.end..end(n + 1)].trim().trim_start_matches('='))
    };
    (line[..end(0)].trim(), starts.iter().enumerate().map(option).collect())
}

/// Whether more lines belong to this entry: its first ends with `{`, which is not yet closed.
pub fn is_unfinished(entry: &str) -> bool {
    let tokens = tokens(entry);
    let first_line = tokens.iter().take_while(|token| !token.is_layout());
    let count =
        |sign: &str| tokens.iter().filter(|token| entry[token.bytes.clone()] == *sign).count();
    first_line.last().is_some_and(|token| &entry[token.bytes.clone()] == "{")
        && count("{") > count("}")
}
