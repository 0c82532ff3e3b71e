//! A snapshot's lines, as the questions that they ask.

use super::script::{Script, setup_of, texts};
use crate::core::diagnostic::{Diagnostic, Sources, Span};
use crate::lang::syntax::ast::{self, Command, ExprKind};
use crate::lang::syntax::{TokenKind, canonical, tokens};
use crate::session::{Approach, Error, Files, Query, Question, Ruleset, Sampling, Search, Sweep};

/// A `snapshot` block.
#[derive(Debug, Clone, Copy)]
pub struct Snapshot<'a> {
    pub title: &'a str,
    /// Where the title stands.
    pub span: Span,
    ruleset: &'a Ruleset,
    block: &'a ast::Snapshot,
}

/// A line of a snapshot.
#[derive(Debug, Clone)]
pub struct Line {
    pub span: Span,
    /// All of it as it is written, with `;` between the statements of its query.
    pub text: String,
    /// The same for its query alone.
    pub query: String,
    /// Equal for lines that differ only in layout.
    pub meaning: String,
    pub question: Question,
    /// How it is played, if it is a `roll`.
    pub roll: Option<Script>,
}

impl<'a> Snapshot<'a> {
    pub(super) fn new(ruleset: &'a Ruleset, block: &'a ast::Snapshot) -> Self {
        Self { title: &block.title.text, span: block.title.span, ruleset, block }
    }

    /// Its lines, with any casts that they name read from `files`.
    pub fn lines(self, files: &dyn Files) -> impl Iterator<Item = Result<Line, Error>> {
        let (ruleset, header) = (self.ruleset, &self.block.setup);
        let read = move |line| Line::new(ruleset, ruleset.sources(), header, line, files);
        self.block.questions.iter().map(read)
    }
}

impl Line {
    /// A line that stands in `sources`, under a `header`.
    pub(super) fn new(
        ruleset: &Ruleset,
        sources: &Sources,
        header: &ast::Setup,
        line: &ast::Question,
        files: &dyn Files,
    ) -> Result<Self, Error> {
        let seed = line.setup.seed.or(header.seed);
        let problem = match &line.best {
            None if seed.is_none() && line.command == Command::Simulate => Some(
                Diagnostic::check("A snapshot can be sampled only with a seed")
                    .at(line.span, "this has none")
                    .help("add `seed 1`"),
            ),
            Some((who, _)) if !matches!(line.command, Command::Odds | Command::Weigh) => Some(
                Diagnostic::check("Only `odds` can find best play")
                    .at(who.span, "this would have no effect"),
            ),
            _ if line.command != Command::Weigh && !line.only.is_empty() => Some(
                Diagnostic::check("Only `weigh` takes `only`")
                    .at(line.only[0].span, "this would have no effect"),
            ),
            _ if line.command == Command::Roll
                && (line.queries.len() > 1 || line.filter.is_some() || line.search.is_some()) =>
            {
                Some(
                    Diagnostic::check("`roll` plays one query once")
                        .at(line.span, "this asks for more")
                        .help("write `odds`"),
                )
            }
            _ => None,
        };
        Error::check(Vec::from_iter(problem), sources)?;
        let (seed, text) = (seed.unwrap_or(0), |at: Span| sources.snippet(at).to_owned());
        let query = |query: &ast::Expr| {
            let written = text(query.span);
            let written = if written.starts_with('{') { inside(&written) } else { written };
            Query::written(written, sources, query.span)
        };
        let is_sampled = line.command == Command::Simulate
            || line.command == Command::Weigh && line.trials.is_some();
        let question = Question {
            queries: line.queries.iter().map(query).collect(),
            filter: line.filter.as_ref().map(query),
            search: line.search.map(|search| match search {
                ast::Search::Top(count) => Search::Top(count as usize),
                ast::Search::Bottom(count) => Search::Bottom(count as usize),
                ast::Search::Target(figure) => Search::Target(text(figure)),
            }),
            weigh: (line.command == Command::Weigh)
                .then(|| line.only.iter().map(|it| text(it.span)).collect()),
            joint: false,
            sweeps: texts(sources, &line.sweeps)
                .map(|(name, values)| Sweep { name, values })
                .collect(),
            setup: setup_of(ruleset, sources, files, &[header, &line.setup])?,
            method: Approach {
                sampling: if is_sampled { Sampling::Always } else { Sampling::IfNeeded },
                best: line.best.as_ref().map(|(who, _)| who.text.clone()),
                minimise: line.best.as_ref().is_some_and(|(_, least)| *least),
                trials: line.trials,
                seed,
                ..Approach::default()
            },
        };
        let queries = line.queries[0].span.to(line.queries[line.queries.len() - 1].span);
        Ok(Line {
            span: line.span,
            text: Self::on_one_line(sources, line, line.span),
            query: Self::on_one_line(sources, line, queries),
            meaning: canonical(sources.snippet(line.span)),
            question,
            roll: (line.command == Command::Roll)
                .then(|| Script::new(sources, line.script.as_ref(), seed)),
        })
    }

    fn on_one_line(sources: &Sources, line: &ast::Question, part: Span) -> String {
        let (mut text, mut start) = (String::new(), part.start);
        for query in &line.queries {
            let ExprKind::Block(block) = &query.kind else { continue };
            for pair in block.statements.windows(2) {
                text.extend([sources.snippet(Span { start, end: pair[0].span.end, ..part }), "; "]);
                start = pair[1].span.start;
            }
        }
        text + sources.snippet(Span { start, ..part })
    }
}

/// What stands between a block's braces, moved to the left margin.
fn inside(block: &str) -> String {
    let all = tokens(block);
    let code = all.iter().skip(1).find(|token| token.kind != TokenKind::Newline);
    let (start, end) =
        (code.map_or(0, |it| it.bytes.start), all.last().map_or(0, |it| it.bytes.start));
    let margin = block[..start].rsplit_once('\n').map_or("", |(_, margin)| margin);
    let lines = block[start..end].trim_end().lines();
    lines.map(|line| line.strip_prefix(margin).unwrap_or(line)).collect::<Vec<_>>().join("\n")
}
