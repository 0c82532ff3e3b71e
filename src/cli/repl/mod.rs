//! The table-side prompt: entries, commands, and the questions that it asks on the way.

mod ask;
mod command;
mod complete;
mod help;
mod look;
mod menu;
mod pipe;
mod terminal;

pub use complete::Vocabulary;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use self::ask::Asker;
use self::command::{Command, RealDice};
use self::look::Onlooker;
use crate::cli::asking::story;
use crate::cli::disk::{Disk, OpenGame};
use crate::core::diagnostic::{Diagnostic, Kind, Sources};
use crate::session::game::{Action, Game};
use crate::session::{Control, Error, Location, Play, Step};
use crate::tools::report::{self, Format, Style, explanation, json, one_line};

/// Where the prompt writes.
pub trait Screen {
    /// Shows an answer.
    fn answer(&self, text: &str) -> Result<(), Diagnostic>;
    /// Whether no one is reading the answers any more.
    fn is_closed(&self) -> bool {
        false
    }
    /// Shows a line that is not an answer.
    fn note(&self, line: &str);
    /// Shows errors and warnings.
    fn problems(&self, problems: &[Diagnostic], sources: &Sources);
    /// The colour and width that suit it.
    fn style(&self) -> Style {
        Style::default()
    }
    /// A way to show how far a long piece of work has come.
    fn control(&self) -> Control {
        Control::default()
    }
}

/// A person who can be asked things in the middle of an entry.
pub trait Keyboard {
    /// What they type after `prompt`, or `None` if they give up.
    fn ask(&mut self, prompt: &str) -> Option<String>;
}

/// What came of a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    /// It was answered, or was blank.
    Done,
    /// It was refused or wrong, and changed nothing.
    Failed,
    /// It asked to leave.
    Quit,
}

/// An answer, for people and for programs.
struct Reply {
    text: String,
    json: serde_json::Value,
}

impl Reply {
    /// Sentences that say what was done.
    fn said(lines: &[String]) -> Self {
        let text = lines.iter().map(|line| format!("{}\n", one_line(line))).collect();
        Self { text, json: json!({"text": lines.join("\n")}) }
    }

    fn added(sheets: &[String]) -> Self {
        Self {
            json: json!({"added": sheets}),
            ..Self::said(&[format!("Added {}", sheets.join(", "))])
        }
    }

    /// What a change by hand did.
    fn changes(lines: &[Step]) -> Self {
        let text =
            if lines.is_empty() { "No sheet has changed\n".into() } else { explanation(lines) };
        Self { text, json: json!({"changes": lines}) }
    }

    fn written(self, format: Format) -> String {
        if format == Format::Json { json::line(&self.json) } else { self.text }
    }
}

/// A game at the prompt.
pub struct Repl<'a> {
    game: OpenGame,
    screen: &'a dyn Screen,
    format: Format,
    /// Whether every die is asked for.
    real_dice: bool,
    /// How many stories have been told.
    stories: u64,
    /// Set by Ctrl-C while the rules are at work.
    interrupted: Arc<AtomicBool>,
}

impl<'a> Repl<'a> {
    /// Shows whatever opening the game brought up.
    pub fn new(game: OpenGame, screen: &'a dyn Screen, format: Format) -> Self {
        let mut repl = Self {
            game,
            screen,
            format,
            real_dice: false,
            stories: 0,
            interrupted: Arc::default(),
        };
        repl.show_notices();
        repl
    }

    /// The game as it stands.
    pub fn game(&self) -> &Game {
        self.game.game()
    }

    /// Answers one entry or command. With no `keyboard`, choices follow the default strategies.
    pub fn line(&mut self, line: &str, keyboard: Option<&mut dyn Keyboard>) -> Turn {
        self.interrupted.store(false, Ordering::Relaxed);
        let answer = match Command::read(line, self.game().session()) {
            Ok(Command::Nothing) => return Turn::Done,
            Ok(Command::Quit) => return Turn::Quit,
            Ok(command) => self.obey(line.trim(), command, keyboard),
            Err(why) => Err(why.into()),
        };
        self.show_notices();
        match answer.and_then(|text| Ok(self.screen.answer(&text)?)) {
            Ok(()) => Turn::Done,
            Err(error) => self.fail(&error),
        }
    }

    fn fail(&self, error: &Error) -> Turn {
        self.screen.problems(&error.diagnostics, &error.sources);
        if self.format == Format::Json {
            // If this can't be written, the problem has been shown already.
            let _ = self.screen.answer(&json::line(&json::error(error)));
        }
        Turn::Failed
    }

    fn show_notices(&mut self) {
        let notices = self.game.take_notices();
        self.screen.problems(&notices, &Sources::default());
        if let Some(field) = self.game().kept_fields().first().filter(|_| !notices.is_empty()) {
            let hint = format!("If `{field}` has a new name, type `carry {field} to NAME`.");
            self.screen.note(&one_line(&hint));
        }
    }

    fn obey(
        &mut self,
        line: &str,
        command: Command<'_>,
        keyboard: Option<&mut dyn Keyboard>,
    ) -> Result<String, Error> {
        self.game.refresh()?;
        let said = |words: &str| Reply::said(&[words.to_owned()]);
        let (style, session) = (self.screen.style(), self.game().session());
        let reply = match command {
            Command::Nothing | Command::Quit => return Ok(String::new()),
            Command::Entry(query, dice) => return self.enter(query, dice, keyboard),
            Command::Look(look) => return self.onlooker().look(self.game(), session, look),
            Command::Story(query, outcome) => {
                // Asking again tells another.
                self.stories += 1;
                let session = self.game.game().session();
                let roll = session.story(&query.into(), &story(outcome, self.stories))?;
                let rules = session.ruleset().name();
                return Ok(report::rolls(&[(rules, &roll)], self.format, &style));
            }
            Command::Correct(sheet, field, None) => look::field(session, sheet, field)?,
            Command::Correct(sheet, field, Some(value)) => {
                Reply::changes(&self.game.change(|game| game.correct(line, sheet, field, value))?)
            }
            Command::Copy(sheet, count) => {
                Reply::added(&self.game.change(|game| game.copy(line, sheet, count))?)
            }
            Command::Carry(old, new) => {
                Reply::changes(&self.game.change(|game| game.carry(line, old, new))?)
            }
            Command::Take(names, file) => {
                let cast = file.map(|path| Location::path(path).read_cast(&Disk)).transpose()?;
                let take = |game: &mut Game| game.take(line, cast.as_slice(), &listed(names));
                Reply::changes(&self.game.change(take)?)
            }
            Command::Undo(steps) => {
                let undone = self.game.undo(steps)?;
                let lines: Vec<_> = undone.iter().map(|entry| format!("Undid {entry}")).collect();
                Reply { json: json!({"undone": undone}), ..Reply::said(&lines) }
            }
            Command::Dice(true) if keyboard.is_none() => return Err(no_one_to_ask().into()),
            Command::Dice(real) => {
                self.real_dice = real;
                said(if real {
                    "You roll the dice from now on"
                } else {
                    "The dice roll themselves"
                })
            }
            Command::Add(path) => self.add(line, path)?,
            Command::New(sheet) => {
                Reply::added(&self.game.change(|game| game.improvise(line, sheet))?)
            }
            Command::Dismiss(names) => {
                let gone = self.game.change(|game| game.dismiss(line, &listed(names)))?;
                Reply {
                    json: json!({"dismissed": gone}),
                    ..said(&format!("Dismissed {}", gone.join(", ")))
                }
            }
            Command::Set(setting) => {
                self.game.change(|game| game.adjust(line, std::slice::from_ref(&setting), &[]))?;
                said(&format!("Set {} to {}", setting.0, setting.1))
            }
            Command::Policy(Some(name)) => {
                self.game.change(|game| game.adjust(line, &[], &[name.to_owned()]))?;
                said(&format!("The policy {name} is in force"))
            }
            Command::Policy(None) => {
                self.game.change(|game| game.drop_policies(line))?;
                said("No policy is in force")
            }
            Command::Forget(name) => {
                self.game.change(|game| game.forget(line, name))?;
                said(&format!("Forgot {name}"))
            }
            Command::Reload => {
                self.game.reload()?;
                let rules = self.game.game().session().ruleset();
                self.screen.problems(rules.warnings(), rules.sources());
                said("Read the rules again")
            }
        };
        Ok(reply.written(self.format))
    }

    fn onlooker(&self) -> Onlooker<'a> {
        Onlooker { screen: self.screen, format: self.format, interrupted: self.interrupted.clone() }
    }

    /// Makes an entry, and gives what has not yet been shown of it.
    fn enter(
        &mut self,
        query: &str,
        dice: Option<RealDice>,
        keyboard: Option<&mut dyn Keyboard>,
    ) -> Result<String, Error> {
        let (dice, asks_dice) = match dice {
            Some(RealDice::Typed(faces)) => (Some(faces), self.real_dice),
            Some(RealDice::Asked) => (None, true),
            None => (None, self.real_dice),
        };
        let (mut roll, shown) = match keyboard {
            None if asks_dice => return Err(no_one_to_ask().into()),
            None => {
                let play = Play { dice, ..Play::default() };
                (self.game.change(|game| game.enter(query, play))?, 0)
            }
            Some(keyboard) => {
                let action = Action { entry: query.into(), dice, asks_dice, replies: Vec::new() };
                let asker = Asker::new(self.onlooker(), keyboard);
                self.game.change_slowly(|game| asker.play(game, action))?
            }
        };
        let session = self.game().session();
        if self.format != Format::Json {
            roll.value = session.named_by(query).unwrap_or(roll.value);
        }
        let (rules, style) = (session.ruleset().name(), self.screen.style());
        let text = report::rolls(&[(rules, &roll)], self.format, &style);
        Ok(text.split_inclusive('\n').skip(shown).collect())
    }

    fn add(&mut self, line: &str, path: &Path) -> Result<Reply, Error> {
        let cast = Location::path(path).read_cast(&Disk)?;
        let joined = self.game.change(|game| game.add(line, std::slice::from_ref(&cast)))?;
        let mut lines = vec![match &joined.added[..] {
            [] => "Added no sheet".to_owned(),
            added => format!("Added {}", added.join(", ")),
        }];
        if !joined.present.is_empty() {
            lines.push(format!("Already here, and left alone: {}", joined.present.join(", ")));
        }
        let json = json!({"added": joined.added, "present": joined.present});
        Ok(Reply { json, ..Reply::said(&lines) })
    }
}

fn no_one_to_ask() -> Diagnostic {
    Diagnostic::new(Kind::Dice, "Dice can only be asked for at a terminal")
        .help("put the faces after the entry, as in `2d6 --dice 5,1`")
}

/// The names between commas.
fn listed(names: &str) -> Vec<&str> {
    names.split(',').map(str::trim).filter(|name| !name.is_empty()).collect()
}
