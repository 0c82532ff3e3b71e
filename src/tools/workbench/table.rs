//! The table. The page holds the saved game and sends it with each request; what is kept here only
//! saves compiling the rules and reading the game again.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::archive::Bytes;
use super::problem::Problem;
use super::{Draft, Workbench, locked};
use crate::core::diagnostic::{Diagnostic, Source};
use crate::session::game::{Game, Saved};
use crate::session::{Control, Error, Location, Memory, Ruleset, Setup};
use crate::tools::tabletop::{
    self, Chances, Deed, Move, Outlook, Pending, Role, Rules, Sitting, View,
};

/// How many tables are remembered.
const REMEMBERED: usize = 4;

/// The most recently used come first.
#[derive(Default)]
pub struct Tables(Mutex<VecDeque<Remembered>>);

#[derive(Clone)]
struct Remembered {
    edition: String,
    rules: Arc<Rules>,
    /// The last game, and its text.
    game: Option<Arc<(String, Game)>>,
}

/// A game, and the rules to play it under.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Situation {
    draft: Draft,
    /// The page makes up another whenever the draft or its files may have changed.
    edition: String,
    /// The saved game. With none, it is a new one from the `seed`.
    game: Option<String>,
    seed: u64,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PlayRequest {
    at: Situation,
    /// A file to open in place of that game, and its name.
    file: Option<(String, Bytes)>,
    pending: Option<Pending>,
    change: Option<Move>,
    outlook: Outlook,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TableReply {
    /// The saved game, unless it is as it was sent.
    game: Option<String>,
    pending: Option<Pending>,
    view: View,
    notices: Vec<Problem>,
}

pub fn play(bench: &Workbench, request: PlayRequest, _: &Control) -> Result<TableReply, Error> {
    let PlayRequest { at, file, pending, change, outlook } = request;
    let known = at.recall(bench)?;
    let is_new = file.is_some() || at.game.is_none();
    let mut game = match file {
        Some((name, content)) => opened(&known.rules.ruleset, &name, content)?,
        None => at.game(&known)?,
    };
    let mut notices = game.take_notices();
    game.set_rules(at.place());
    let mut sitting = Sitting::after(game, pending, change)?;
    let view = View::of(&known.rules, &sitting, &outlook);
    notices.append(&mut sitting.notices);
    let text = (is_new || sitting.has_moved).then(|| sitting.game.saved().to_text()).transpose()?;
    let game = text.clone().or(at.game).map(|text| Arc::new((text, sitting.game)));
    bench.tables.keep(Remembered { game, ..known });
    Ok(TableReply {
        game: text,
        pending: sitting.waiting.map(|it| it.0),
        view,
        notices: notices.into_iter().map(Problem::notice).collect(),
    })
}

/// The odds of what a player is about to do.
pub fn chances(
    bench: &Workbench,
    (at, deed): (Situation, Deed),
    control: &Control,
) -> Result<Chances, Error> {
    let known = at.recall(bench)?;
    let game = at.game(&known)?;
    bench.tables.keep(known);
    Chances::of(game.session(), &deed.entry(game.session())?, control)
}

/// The sheets that a game starts with.
pub fn roster(bench: &Workbench, draft: Draft, _: &Control) -> Result<Vec<Role>, Error> {
    Ok(tabletop::roster(&draft.load(bench)?.start(&Setup::default())?))
}

/// The game in a file, which must be one of these rules or of those that they extend.
fn opened(ruleset: &Ruleset, name: &str, content: Bytes) -> Result<Game, Error> {
    let source = Location::path(name).read(&Memory::default().with(name, content.0))?;
    let saved = Saved::parse(&source)?;
    if !saved.ruleset().split('+').all(|own| ruleset.includes(own)) {
        let (own, other) = (saved.ruleset(), ruleset.name());
        let problem = Diagnostic::check(format!("`{name}` is a game of `{own}`, not `{other}`"));
        return Err(problem.help("open it at the table of its own rules").into());
    }
    Game::resume(ruleset, saved)
}

impl Situation {
    fn recall(&self, bench: &Workbench) -> Result<Remembered, Error> {
        let found = locked(&bench.tables.0).iter().find(|it| it.edition == self.edition).cloned();
        if let Some(found) = found {
            return Ok(found);
        }
        let place = self.draft.ruleset.rules();
        let ruleset = Ruleset::without_tests(&self.draft.files(bench), place.as_slice())?;
        let rules = Arc::new(Rules::of(ruleset));
        Ok(Remembered { edition: self.edition.clone(), rules, game: None })
    }

    fn game(&self, Remembered { rules, game, .. }: &Remembered) -> Result<Game, Error> {
        match (&self.game, game.as_deref()) {
            (Some(text), Some((known, game))) if text == known => Ok(game.clone()),
            (Some(text), _) => {
                let source = Source { name: "this table's game".into(), text: (**text).into() };
                Game::resume(&rules.ruleset, Saved::parse(&source)?)
            }
            (None, _) => Game::start(&rules.ruleset.start(&Setup::default())?, self.seed),
        }
    }

    /// Where `astragal play` finds the rules, if the game is put at the top of the store.
    fn place(&self) -> Vec<String> {
        let written = |rules: Location| match rules.to_string().replace('\\', "/") {
            path if rules.bundled || path == "." => path,
            path => format!("./{path}"),
        };
        self.draft.ruleset.rules().map(written).into_iter().collect()
    }
}

impl Tables {
    fn keep(&self, table: Remembered) {
        let mut all = locked(&self.0);
        all.retain(|it| it.edition != table.edition);
        all.push_front(table);
        all.truncate(REMEMBERED);
    }
}
