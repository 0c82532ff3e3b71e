//! What each insert shows, as the rules answer it.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::odds::{chance, for_players, side_by_side};
use super::sheets;
use crate::core::diagnostic::{Diagnostic, Span, counted};
use crate::core::ir::Value;
use crate::session::describe::{Item, Writer};
use crate::session::prose::words;
use crate::session::written::{Insert, Line, Shows};
use crate::session::{Answer, Approach, Control, Error, Question, Sampling, Session};
use crate::tools::chart::{self, Chart};
use crate::tools::report::{
    Block, Column, Document, Report, Statistic, Style, Summary, Table, explanation, mean,
};

/// The work that a value may take. It is worked out at every check, so it has to be quick.
const VALUE_BUDGET: u64 = 50_000_000;

/// What an insert comes to.
pub enum Shown {
    Words(String),
    Figure(Figure),
}

/// Something that stands between paragraphs.
#[derive(Debug)]
pub enum Figure {
    Items(Vec<Item>),
    Odds(Document),
    /// With the same odds in figures.
    Chart(Chart, Document),
    Sheets(Vec<Summary>),
    /// The explanation of a roll.
    Roll(String),
}

/// Answers the inserts of one part's chapters.
pub struct Figures<'a> {
    /// Its sources hold the chapters.
    pub session: &'a Session,
    /// With none, odds are only checked, and show as nothing.
    control: Option<&'a Control>,
    writer: OnceCell<Writer<'a>>,
}

impl<'a> Figures<'a> {
    pub fn new(session: &'a Session, control: Option<&'a Control>) -> Self {
        Self { session, control, writer: OnceCell::new() }
    }

    /// What the insert at this place shows.
    pub fn show(&self, span: Span) -> Result<Shown, Error> {
        let insert = self.session.insert(span)?;
        let Insert { shows, line, names, only, titles } = &insert;
        Ok(Shown::Figure(match (shows, names, &line.roll) {
            (Shows::Value | Shows::Chance | Shows::Mean, ..) => {
                return self.in_words(&insert).map(Shown::Words);
            }
            (.., Some(script)) => {
                let roll = script.roll_on(self.session, &line.question)?;
                let answer = match &roll.value {
                    Value::None | Value::Record(_) if !roll.trace.is_empty() => String::new(),
                    value => format!("= {}\n", words(value)),
                };
                Figure::Roll(explanation(&roll.trace) + answer.as_str())
            }
            (Shows::Table, Some(names), _) => {
                let session = self.session.with(&line.question.setup)?;
                let writer = match &session {
                    Cow::Borrowed(_) => self.writer.get_or_init(|| Writer::new(self.session)),
                    Cow::Owned(changed) => &Writer::new(changed),
                };
                let table = |(name, at): &(String, Span)| self.table(writer, name, *at, titles);
                Figure::Items(names.iter().map(table).collect::<Result<_, _>>()?)
            }
            (Shows::Table, ..) => {
                let answers = self.certain(line)?;
                let help = "give a table's name, or values and a `for`";
                let mut table = side_by_side(&answers)
                    .ok_or_else(|| self.problem("This is not a table", line.span, help))?;
                self.retitle(&mut table, titles, line.span)?;
                Figure::Items(vec![Item::Table(table)])
            }
            (Shows::Sheet, Some(names), _) => {
                let session = self.session.with(&line.question.setup)?;
                Figure::Sheets(sheets::named(&session, names, only)?)
            }
            (Shows::Sheet, ..) => {
                let help = "write their names, with commas between";
                return Err(self.problem("These are not sheets", line.span, help));
            }
            _ => self.odds(&insert)?,
        }))
    }

    fn problem(&self, message: &str, at: Span, help: &str) -> Error {
        Error::new([Diagnostic::check(message).at(at, "here").help(help)], self.session.sources())
    }

    /// The answers to an insert, unless it is only being checked.
    fn ask(&self, insert: &Insert) -> Result<Option<Vec<Answer>>, Error> {
        insert.check(self.session)?;
        self.control.map(|control| self.session.ask(&insert.line.question, control)).transpose()
    }

    /// The answers to a line in which chance must play no part.
    fn certain(&self, line: &Line) -> Result<Vec<Answer>, Error> {
        let method = Approach {
            sampling: Sampling::Never,
            budget: Some(VALUE_BUDGET),
            ..line.question.method.clone()
        };
        let control = self.control.cloned().unwrap_or_default();
        let answers = self.session.ask(&Question { method, ..line.question.clone() }, &control)?;
        if answers.iter().all(|answer| Statistic::certain(answer).is_some()) {
            return Ok(answers);
        }
        let help = "begin with `chance`, `mean`, `odds` or `roll`";
        Err(self.problem("This depends on chance, so it has no one value", line.span, help))
    }

    fn in_words(&self, insert @ Insert { shows, line, .. }: &Insert) -> Result<String, Error> {
        let answers =
            if *shows == Shows::Value { Some(self.certain(line)?) } else { self.ask(insert)? };
        let Some(answers) = answers else { return Ok(String::new()) };
        let wrong = |message, help| Err(self.problem(message, line.span, help));
        let [point] = Vec::from_iter(answers.iter().flat_map(|it| &it.points))[..] else {
            return wrong(
                "This has room for only one answer",
                "for several, begin with `table` or `odds`",
            );
        };
        match (shows, point.outcomes.first().map(|it| &it.value)) {
            (_, None) => {
                wrong("This never has an answer", "the rules refuse it, or its `given` never holds")
            }
            (Shows::Value, Some(Value::Int(number))) if line.query.starts_with('+') => {
                Ok(format!("{number:+}"))
            }
            (Shows::Value, Some(value)) => Ok(words(value)),
            (Shows::Chance, _) if point.is_sampled() => Ok(format!("about {}", chance(point))),
            (Shows::Chance, _) => Ok(chance(point)),
            _ if let Some(mean) = mean::figure(point, 1) => Ok(mean),
            _ => {
                wrong("This has no mean", "its rarest values outweigh the rest; ask for a `chance`")
            }
        }
    }

    fn table(
        &self,
        writer: &Writer,
        name: &str,
        at: Span,
        titles: &[String],
    ) -> Result<Item, Error> {
        let mut item = writer.table(name).ok_or_else(|| {
            let problem = Diagnostic::check(format!("Unknown table `{name}`"))
                .at(at, "no table, deck, enum or Characteristic has this name");
            Error::new([problem.suggest(name, writer.tables())], self.session.sources())
        })?;
        if let Item::Table(table) | Item::Random(table, _) = &mut item {
            self.retitle(table, titles, at)?;
        }
        Ok(item)
    }

    /// Gives a table's first columns these titles.
    fn retitle(&self, table: &mut Table, titles: &[String], at: Span) -> Result<(), Error> {
        if titles.len() > table.columns.len() {
            let help = format!("it has {}", counted(table.columns.len() as u64, "column"));
            let message = "There are more titles than this table has columns";
            return Err(self.problem(message, at, &help));
        }
        for (column, title) in table.columns.iter_mut().zip(titles) {
            *column = Column::new(title, column.align);
        }
        Ok(())
    }

    fn odds(&self, insert @ Insert { shows, line, titles, .. }: &Insert) -> Result<Figure, Error> {
        let Some(answers) = self.ask(insert)? else { return Ok(Figure::Items(Vec::new())) };
        let report = Report::new(&line.query, &answers);
        let mut document = match side_by_side(&answers) {
            Some(table) => Document { blocks: vec![Block::Table(table)] },
            None => for_players(report.document(&Style::default())),
        };
        if report.points().any(|it| it.is_sampled()) {
            document.remarks(vec!["These odds are estimated from trials.".into()]);
        }
        if *shows == Shows::Chart {
            let title = titles.join(", ");
            if !title.is_empty() {
                document.blocks.insert(0, Block::Heading(title.clone()));
            }
            let chart = Chart { title, notes: Vec::new(), ..chart::odds(&report) };
            return Ok(Figure::Chart(chart, document));
        }
        for block in &mut document.blocks {
            if let Block::Table(table) = block {
                self.retitle(table, titles, line.span)?;
            }
        }
        Ok(Figure::Odds(document))
    }
}
