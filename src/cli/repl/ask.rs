//! Asking for choices and real dice in the middle of an entry.

use std::collections::VecDeque;
use std::sync::atomic::Ordering;

use itertools::Itertools;

use super::Keyboard;
use super::command::{self, Command};
use super::look::Onlooker;
use super::menu::{MOST_LISTED, Menu};
use crate::core::diagnostic::{Diagnostic, Kind};
use crate::core::ir::single_spaced;
use crate::session::game::{Action, Asked, Choice, Die, Game, Progress, Reply, Waiting};
use crate::session::{Error, Roll, Step, faces};
use crate::tools::report::{Format, explanation, one_line};

/// The answer that leaves the rest of an entry's choices, or its dice, to the program.
const THE_REST: &str = "!";

/// The questions of one entry.
pub struct Asker<'a> {
    onlooker: Onlooker<'a>,
    keyboard: &'a mut dyn Keyboard,
    /// The explanation as it has been shown, each line without its padding.
    shown: Vec<String>,
    /// Faces that were typed ahead of their dice.
    typed: VecDeque<i64>,
}

impl<'a> Asker<'a> {
    pub fn new(onlooker: Onlooker<'a>, keyboard: &'a mut dyn Keyboard) -> Self {
        Self { onlooker, keyboard, shown: Vec::new(), typed: VecDeque::new() }
    }

    /// Plays an action to its end. Also gives how many lines of its answer have been written.
    pub fn play(mut self, game: &mut Game, mut action: Action) -> Result<(Roll, usize), Error> {
        loop {
            let progress = game.act(&action);
            if self.onlooker.interrupted.load(Ordering::Relaxed) {
                return Err(abandoned().into());
            }
            let waiting = match progress? {
                Progress::Done(roll) => return self.finish(roll),
                Progress::Waiting(waiting) => waiting,
            };
            action.replies.push(match &waiting.asked {
                Asked::Choice(choice) => self.choice(choice, game, &waiting)?,
                Asked::Die(die) => self.die(die, game, &waiting)?,
            });
        }
    }

    fn choice(&mut self, choice: &Choice, game: &Game, now: &Waiting) -> Result<Reply, Diagnostic> {
        self.catch_up(&now.trace)?;
        if !now.dice.is_empty() {
            let last = &now.dice[now.dice.len().saturating_sub(MOST_LISTED)..];
            let earlier = if last.len() < now.dice.len() { "…, " } else { "" };
            self.note(&format!("Just rolled: {earlier}{}", last.iter().join(", ")));
        }
        let menu = Menu::of(&choice.options);
        let question = if choice.question.is_empty() { &choice.name } else { &choice.question };
        let chooser = choice.chooser.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
        let question = [one_line(&format!("{chooser}{question}")).into_owned()];
        let question = [&question[..], &menu.lines()].concat();
        let own = match (choice.is_open, menu.names.is_empty()) {
            (false, _) => "",
            (true, true) => "your own words ",
            (true, false) => "or your own words ",
        };
        let default = choice.default.map_or("none", |place| &menu.names[place]);
        let ask = format!("  {}{own}[{default}] ", menu.summary());
        question.iter().for_each(|line| self.note(line));
        loop {
            let typed = self.read(&ask)?;
            if let Some(reply) = left_to_the_program(&typed) {
                return Ok(reply);
            } else if let Some(place) = menu.find(&typed, false).filter(|_| !typed.starts_with(':'))
            {
                return Ok(Reply::Option(place));
            } else if self.looks(&typed, game, now)? {
                question.iter().for_each(|line| self.note(line));
            } else if choice.is_open && faces(&typed).is_err() && !unquoted(&typed).is_empty() {
                return Ok(Reply::Words(unquoted(&typed).to_owned()));
            } else if let Some(place) = menu.find(&typed, true) {
                return Ok(Reply::Option(place));
            } else {
                self.note(
                    "  Type an option. Enter takes the default, and `!` every default from here.",
                );
            }
        }
    }

    fn die(&mut self, die: &Die, game: &Game, now: &Waiting) -> Result<Reply, Diagnostic> {
        let Die { faces: sort, name } = die;
        let ask = if name.is_empty() { format!("{sort}") } else { format!("{sort} ({name})") };
        loop {
            match self.typed.pop_front() {
                Some(face)
                    if sort.meant_by(face).is_some() || sort.digits_after(face).is_some() =>
                {
                    return Ok(Reply::Face(face));
                }
                Some(face) => {
                    self.note(&format!("  A {sort} can't show {face}."));
                    self.typed.clear();
                }
                None => {}
            }
            self.catch_up(&now.trace)?;
            let typed = self.read(&format!("  {}? ", one_line(&ask)))?;
            if let Some(reply) = left_to_the_program(&typed) {
                return Ok(reply);
            } else if let Ok(faces) = faces(&typed) {
                self.typed = faces.into();
            } else if !self.looks(&typed, game, now)? {
                self.note(
                    "  Type the face, or the next few. Enter rolls this die, and `!` the rest.",
                );
            }
        }
    }

    /// Answers `typed` from the sheets as they stand just now, if it is a command.
    fn looks(&self, typed: &str, game: &Game, now: &Waiting) -> Result<bool, Diagnostic> {
        if !command::is_look(typed) {
            return Ok(false);
        }
        let marked = format!(":{}", typed.trim_start_matches(':'));
        let answer = match Command::read(&marked, &now.session) {
            Ok(Command::Look(look)) => self.onlooker.look(game, &now.session, look),
            Ok(_) => Err(Diagnostic::check("That must wait until this entry has ended").into()),
            Err(why) => Err(why.into()),
        };
        // Ctrl-C has then stopped the question, and not the entry.
        self.onlooker.interrupted.store(false, Ordering::Relaxed);
        match answer {
            Ok(text) => self.onlooker.screen.answer(&text)?,
            Err(error) => self.onlooker.screen.problems(&error.diagnostics, &error.sources),
        }
        Ok(true)
    }

    /// Fails if more faces were typed than there were dice.
    fn finish(self, roll: Roll) -> Result<(Roll, usize), Error> {
        if !self.typed.is_empty() {
            let problem = Diagnostic::new(Kind::Dice, "Too many dice: nothing has changed");
            let help = format!("left over: {}", self.typed.iter().join(", "));
            return Err(problem.help(help).into());
        }
        let is_text = self.onlooker.format == Format::Text;
        let written = if is_text { self.seen(&explanation(&roll.trace)) } else { 0 };
        Ok((roll, written))
    }

    fn read(&mut self, prompt: &str) -> Result<String, Diagnostic> {
        Ok(self.keyboard.ask(prompt).ok_or_else(abandoned)?.trim().to_owned())
    }

    fn note(&self, line: &str) {
        self.onlooker.screen.note(line);
    }

    /// Shows what has happened since the last question. As text, that is the start of the answer.
    fn catch_up(&mut self, trace: &[Step]) -> Result<(), Diagnostic> {
        let text = explanation(trace);
        for line in text.lines().skip(self.seen(&text)) {
            match self.onlooker.format {
                Format::Text => self.onlooker.screen.answer(&format!("{line}\n"))?,
                _ => self.note(line),
            }
        }
        self.shown = text.lines().map(single_spaced).collect();
        Ok(())
    }

    /// How many of the first lines of an explanation have been shown.
    fn seen(&self, text: &str) -> usize {
        text.lines()
            .zip(&self.shown)
            .take_while(|(now, shown)| single_spaced(now) == **shown)
            .count()
    }
}

fn left_to_the_program(typed: &str) -> Option<Reply> {
    match typed {
        "" => Some(Reply::Default),
        THE_REST => Some(Reply::Rest),
        _ => None,
    }
}

fn abandoned() -> Diagnostic {
    Diagnostic::new(Kind::Refused, "Abandoned: nothing has changed")
}

fn unquoted(typed: &str) -> &str {
    typed.trim_matches(['"', '“', '”']).trim()
}
