//! The commands that only look: at a sheet, the party, the log, the odds or the whole game.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde_json::json;

use super::command::Look;
use super::{Reply, Screen, help};
use crate::core::diagnostic::{Diagnostic, counted};
use crate::core::ir::Value;
use crate::session::game::Game;
use crate::session::sheets::Sheet;
use crate::session::words::key;
use crate::session::{Control, Error, Session};
use crate::tools::report::{self, Column, Document, Format, Report, Style, Summary, Table, json};

/// What answers those commands, between entries or in the middle of one.
pub struct Onlooker<'a> {
    pub screen: &'a dyn Screen,
    pub format: Format,
    /// Set by Ctrl-C.
    pub interrupted: Arc<AtomicBool>,
}

impl Onlooker<'_> {
    /// `session` is that of `game`, or of an entry that it is in the middle of.
    pub fn look(&self, game: &Game, session: &Session, look: Look<'_>) -> Result<String, Error> {
        let style = self.screen.style();
        let reply = match look {
            Look::Odds(question) => {
                let control = Control { cancel: self.interrupted.clone(), ..self.screen.control() };
                let answers = session.ask(&question, &control)?;
                return Ok(Report::new(&question.title(), &answers).render(self.format, &style));
            }
            Look::Sheet(None) => overview(game, session, &style),
            Look::Sheet(Some(name)) => sheet(session, name, &style)?,
            Look::Party => {
                let (party, elapsed) = (session.party(), game.elapsed());
                let text = report::party(&party, &elapsed, &style);
                Reply {
                    text,
                    json: json!({"party": party, "elapsed": serde_json::Value::from_iter(elapsed)}),
                }
            }
            Look::Log(most) => {
                let log = Vec::from_iter(game.log().skip(game.log().len().saturating_sub(most)));
                Reply { text: report::log(&log, &style), json: json!({"log": log}) }
            }
            Look::Help(topic) => help::on(session, topic, &style)?,
        };
        Ok(reply.written(self.format))
    }
}

fn find<'a>(session: &'a Session, name: &str) -> Result<Sheet<'a>, Diagnostic> {
    session.sheet(name).ok_or_else(|| {
        Diagnostic::check(format!("The game has no sheet called `{name}`"))
            .help("`sheet` alone lists them")
            .suggest(&key(name), session.sheets().map(|sheet| key(sheet.name())))
    })
}

/// One field, as `correct` would take it.
pub fn field(session: &Session, sheet: &str, field: &str) -> Result<Reply, Diagnostic> {
    let own = find(session, sheet)?;
    let value = own.written(field).ok_or_else(|| {
        Diagnostic::check(format!("`{sheet}` stores no `{field}`"))
            .suggest(field, own.fields().iter().map(|it| it.name))
    })?;
    Ok(Reply::said(&[format!("{sheet}.{field} = {value}")]))
}

/// One sheet. As JSON, it has every field.
fn sheet(session: &Session, name: &str, style: &Style) -> Result<Reply, Diagnostic> {
    let sheet = find(session, name)?;
    let (summary, mut document) = (Summary::of(&sheet), Document::default());
    document.heading(format!("{} ({})", summary.name, summary.kind));
    document.table(summary.table());
    let fields = json::object(sheet.fields().iter().map(|field| (field.name, &field.value)));
    let json = json!({"name": sheet.name(), "kind": key(sheet.kind()), "fields": fields});
    Ok(Reply { text: document.text(style), json })
}

/// Who and what is in the game.
fn overview(game: &Game, session: &Session, style: &Style) -> Reply {
    let of_kind = |kind| {
        let own = session.sheets().filter(|sheet| sheet.kind() == kind);
        (kind, own.map(|sheet| sheet.name().to_owned()).collect())
    };
    let mut rows: Vec<(&str, Vec<String>)> = session.kinds().map(of_kind).collect();
    let options = session.settings().filter(|it| game.is_set(it.name));
    let policies = session.settings().filter(|it| it.is_policy && it.value == Value::Bool(true));
    let decks = session.decks().flat_map(|deck| {
        [("pile", deck.pile), ("discards", deck.discards)].map(|(part, cards)| {
            format!("{}.{part}: {}", deck.name, counted(cards.len() as u64, "card"))
        })
    });
    let clocks = session.clocks().filter(|(_, ticks)| *ticks > 0);
    rows.extend([
        ("options", options.map(|it| format!("{} = {}", it.name, it.value)).collect()),
        ("policies", policies.map(|it| it.name.to_owned()).collect()),
        ("decks", decks.collect()),
        ("clocks", clocks.map(|(name, ticks)| format!("{name}.phase = {ticks}")).collect()),
        ("names", session.variables().map(|(name, _)| name.to_owned()).collect()),
    ]);
    rows.retain(|(_, items)| !items.is_empty());

    let mut table = Table::new(["", ""].map(Column::left));
    rows.iter().for_each(|(label, items)| table.row([label.to_string(), items.join(", ")]));
    let text =
        if rows.is_empty() { "No one is at the table\n".into() } else { table.text(style.colour) };
    Reply { text, json: rows.into_iter().collect() }
}
