//! What stands between `{{` and `}}` in a chapter, as the question that it asks.

use super::snapshot::Line;
use crate::core::diagnostic::{Diagnostic, Span};
use crate::core::ir::Type;
use crate::lang::syntax::ast::{self, Command, ExprKind};
use crate::lang::syntax::parse_insert;
use crate::session::{Error, Memory, Session};

/// What an insert puts in the book.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shows {
    Value,
    Chance,
    Mean,
    Table,
    Odds,
    Chart,
    Roll,
    Sheet,
}

/// The word that each begins with. A value has none.
const WORDS: [(&str, Shows); 7] = [
    ("chance", Shows::Chance),
    ("mean", Shows::Mean),
    ("table", Shows::Table),
    ("odds", Shows::Odds),
    ("chart", Shows::Chart),
    ("roll", Shows::Roll),
    ("sheet", Shows::Sheet),
];

impl Shows {
    /// Whether it is a few words, for a sentence.
    pub fn is_inline(self) -> bool {
        matches!(self, Shows::Value | Shows::Chance | Shows::Mean)
    }
}

/// An insert, which has been read but not checked against the rules.
#[derive(Debug, Clone)]
pub struct Insert {
    pub shows: Shows,
    pub line: Line,
    /// If it is nothing but names, each with its place.
    pub names: Option<Vec<(String, Span)>>,
    /// For a sheet, the names after `only`.
    pub only: Vec<(String, Span)>,
    /// What follows `as`.
    pub titles: Vec<String>,
}

impl Insert {
    /// Checks its question without answering it.
    pub fn check(&self, session: &Session) -> Result<(), Error> {
        let prepared = session.with(&self.line.question.setup)?.prepare(&self.line.question)?;
        let mut measures = prepared.subjects.iter().flat_map(|subject| &subject.measures);
        let (wanted, needs) = match self.shows {
            Shows::Chance => (Type::Bool, "A chance needs a truth value"),
            Shows::Mean => (Type::Int, "A mean needs a number"),
            _ => return Ok(()),
        };
        let problem = measures.find(|(_, ty)| *ty != wanted).map(|(_, ty)| {
            Diagnostic::check(needs)
                .at(self.line.span, format!("this is `{}`", session.ruleset().type_name(ty)))
                .help("begin with `odds` for the chance of each answer")
        });
        Error::check(Vec::from_iter(problem), session.sources()).map(drop)
    }
}

impl Session {
    /// Reads the insert at `span`, which is among this session's sources and leaves out the braces.
    pub(crate) fn insert(&self, span: Span) -> Result<Insert, Error> {
        let sources = self.sources();
        let fail = |problem| Error::new([problem], sources);
        let (shows, rest) = first_word(sources.snippet(span));
        if rest.trim().is_empty() {
            let problem =
                Diagnostic::check("There is nothing between these braces").at(span, "here");
            return Err(fail(problem.help("to show the braces themselves, write `\\{{`")));
        }
        let asked = Span { start: span.end - rest.len() as u32, ..span };
        let command = if shows == Shows::Roll { Command::Roll } else { Command::Odds };
        let text = sources.get(span.file).map_or("", |source| &source.text);
        let (mut question, titles) = parse_insert(command, asked, text).map_err(|problem| {
            let needs_braces = rest.contains(';') && !rest.contains('{');
            let help = "put several statements in braces of their own: `{ a; b }`";
            fail(if needs_braces { problem.help(help) } else { problem })
        })?;
        if let Some(problem) = out_of_place(shows, &question, &titles) {
            return Err(fail(problem));
        }
        let only = std::mem::take(&mut question.only);
        let only = only.iter().map(|it| (sources.snippet(it.span).to_owned(), it.span)).collect();
        let header = ast::Setup::default();
        let line = Line::new(self.ruleset(), sources, &header, &question, &Memory::default())?;
        let name = |query: &ast::Expr| match &query.kind {
            ExprKind::Name(name) if question.sweeps.is_empty() => Some((name.clone(), query.span)),
            ExprKind::Text(parts)
                if shows == Shows::Sheet
                    && let [ast::TextPart::Plain(name)] = &parts[..] =>
            {
                Some((name.clone(), query.span))
            }
            _ => None,
        };
        let names = question.queries.iter().map(name).collect();
        let titles = titles.into_iter().map(|it| it.text).collect();
        Ok(Insert { shows, line, names, only, titles })
    }
}

/// One of the [`WORDS`] is a name like any other if it stands alone, or before an operator.
fn first_word(text: &str) -> (Shows, &str) {
    let worded = text.trim_start().split_once(char::is_whitespace).and_then(|(word, rest)| {
        let (_, shows) = WORDS.iter().find(|it| it.0 == word)?;
        let next = rest.split_whitespace().next()?;
        next.contains(|letter| !"+-*/%<>=!?".contains(letter)).then_some((*shows, rest))
    });
    worded.unwrap_or((Shows::Value, text))
}

/// A clause that would have no effect in this kind of insert.
fn out_of_place(
    shows: Shows,
    question: &ast::Question,
    titles: &[ast::Name],
) -> Option<Diagnostic> {
    let is_one = shows.is_inline() || shows == Shows::Roll;
    let (message, place, help) = if let Some(cast) = &question.setup.cast {
        (
            "A chapter can't name a cast",
            cast.span,
            "it has the sample cast; change a sheet with `set`",
        )
    } else if let Some(script) = question.script.as_ref().filter(|_| shows != Shows::Roll) {
        ("Only `roll` takes dice and choices", script.span, "begin with `roll`")
    } else if let Some((name, _)) = question.sweeps.first().filter(|_| is_one) {
        (
            "This has room for only one answer",
            name.span,
            "for several, begin with `table` or `odds`",
        )
    } else if let Some(second) = question.queries.get(1).filter(|_| is_one) {
        ("This has room for only one answer", second.span, "give each query braces of its own")
    } else if let Some(first) = question.only.first().filter(|_| shows != Shows::Sheet) {
        ("Only `sheet` takes `only`", first.span, "take it out")
    } else if let Some(title) = titles.first().filter(|_| is_one || shows == Shows::Sheet) {
        ("Only `table`, `odds` and `chart` take titles", title.span, "take them out")
    } else {
        return None;
    };
    Some(Diagnostic::check(message).at(place, "here").help(help))
}
