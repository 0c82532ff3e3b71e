//! Reads chapters: their Markdown, with each insert's figure in its place.
//!
//! What comes out is safe to write as it is. HTML has become text, and a link that leads anywhere but
//! to the web or to a heading has become its words.

use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};

use super::figures::{Figure, Figures, Shown};
use super::inserts::Marked;
use crate::core::diagnostic::{Diagnostic, FileId, Kind, Span, printable};
use crate::session::describe::heading;
use crate::session::{CHAPTER_ENDING, Error};

/// The most quotations, lists and styles that may stand inside one another.
const MAX_DEPTH: usize = 64;
/// The most mistakes that are reported.
const MAX_PROBLEMS: usize = 100;
/// What a link may begin with.
const PLACES: [&str; 4] = ["#", "https://", "http://", "mailto:"];

/// A book is a run of these.
#[derive(Debug)]
pub enum Piece {
    /// The title of one ruleset's chapters among several, or of an appendix.
    Part(String),
    Markup(Event<'static>),
    Figure(Figure),
}

/// The heading of a chapter.
pub fn chapter(title: &str) -> [Piece; 3] {
    let level = HeadingLevel::H2;
    let title = Event::Text(printable(title).into_owned().into());
    [Event::Start(heading_at(level)), title, Event::End(TagEnd::Heading(level))].map(Piece::Markup)
}

fn heading_at(level: HeadingLevel) -> Tag<'static> {
    Tag::Heading { level, id: None, classes: Vec::new(), attrs: Vec::new() }
}

/// The chapters at these places among the sources, or every mistake in them. The sections that are
/// for the GM are passed over, unless `gm`.
pub fn read(figures: &Figures, chapters: &[FileId], gm: bool) -> Result<Vec<Piece>, Error> {
    let sources = figures.session.sources();
    let (mut pieces, mut problems) = (Vec::new(), Vec::new());
    for (file, source) in sources.iter().filter(|(file, _)| chapters.contains(file)) {
        let marked = match Marked::of(file, &source.text) {
            Ok(marked) => marked,
            Err(problem) => {
                problems.push(problem);
                continue;
            }
        };
        let mut events = shown(&marked.text, gm).into_iter().peekable();
        if events.peek().is_some_and(|first| !matches!(first, Event::Start(Tag::Heading { .. }))) {
            pieces.extend(chapter(&title_of(&source.name)));
        }
        let (open, pieces, problems) = (Vec::new(), &mut pieces, &mut problems);
        let mut reader = Reader { figures, marked: &marked, open, pieces, problems };
        if !events.all(|event| reader.take(event)) {
            let message =
                format!("This chapter has more than {MAX_DEPTH} things inside one another");
            problems.push(Diagnostic::new(Kind::Limit, message).at(Span::new(file, 0..0), ""));
        }
    }
    if problems.is_empty() { Ok(pieces) } else { Err(Error::new(problems, sources)) }
}

/// A chapter that has no heading goes by its file's name, less any number.
fn title_of(path: &str) -> String {
    let name = Path::new(path).file_name().and_then(|it| it.to_str()).unwrap_or(path);
    let name = name.get(..name.len().saturating_sub(CHAPTER_ENDING.len())).unwrap_or(name);
    let words = name.trim_start_matches(|it: char| it.is_ascii_digit() || "_-. ".contains(it));
    heading(&if words.is_empty() { name } else { words }.replace('-', " "))
}

/// What a reader is to see of a text. A heading with `{gm}` keeps all under it for the GM.
fn shown(text: &str, gm: bool) -> Vec<Event<'_>> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_HEADING_ATTRIBUTES;
    let (mut events, mut hidden_under, mut depth) = (Vec::new(), None, 0);
    let mut all =
        Vec::from_iter(pulldown_cmark::TextMergeStream::new(Parser::new_ext(text, options)));
    take_marks(&mut all);
    for event in all {
        if let Event::Start(Tag::Heading { level, classes, attrs, .. }) = &event
            && hidden_under.is_none_or(|(above, at)| *level <= above && depth <= at)
        {
            let mut marks = classes.iter().chain(attrs.iter().map(|(name, _)| name));
            let is_hidden = !gm && marks.any(|mark| mark.eq_ignore_ascii_case("gm"));
            hidden_under = is_hidden.then_some((*level, depth));
        }
        depth +=
            i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
        // A section in a quotation or a list ends with it.
        hidden_under = hidden_under.filter(|(_, at)| depth >= *at);
        events.extend(hidden_under.is_none().then_some(event));
    }
    events
}

/// Markdown reads `{gm}` as a mark only at the very end of a heading. This finds it anywhere in one.
fn take_marks(events: &mut [Event]) {
    const MARK: &str = "{gm}";
    let mut heading = None;
    for event in events {
        match (event, &mut heading) {
            (Event::Start(Tag::Heading { classes, .. }), _) => heading = Some(classes),
            (Event::End(TagEnd::Heading(_)), _) => heading = None,
            (Event::Text(text), Some(classes)) => {
                if let Some(at) = text.to_ascii_lowercase().find(MARK) {
                    let (before, after) = (text[..at].trim_end(), &text[at + MARK.len()..]);
                    let after = if before.is_empty() { after.trim_start() } else { after };
                    *text = [before, after].concat().into();
                    classes.push("gm".into());
                }
            }
            _ => {}
        }
    }
}

struct Reader<'a, 's> {
    figures: &'a Figures<'s>,
    marked: &'a Marked,
    /// What ends each tag that is open, unless it has been left out.
    open: Vec<Option<TagEnd>>,
    pieces: &'a mut Vec<Piece>,
    problems: &'a mut Vec<Diagnostic>,
}

impl Reader<'_, '_> {
    /// Gives whether there was room for it.
    fn take(&mut self, event: Event) -> bool {
        match event {
            Event::Start(tag) => {
                let tag = harmless(tag);
                self.open.push(tag.as_ref().map(Tag::to_end));
                self.pieces.extend(tag.map(Event::Start).map(Piece::Markup));
            }
            Event::End(_) => match self.open.pop().flatten() {
                Some(TagEnd::Paragraph) => self.end_paragraph(),
                end => self.pieces.extend(end.map(Event::End).map(Piece::Markup)),
            },
            Event::Text(text) if self.open.last() == Some(&Some(TagEnd::CodeBlock)) => {
                self.words(&text)
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                for (words, insert) in self.marked.runs(&text.replace(['\r', '\n'], " ")) {
                    self.words(words);
                    insert.into_iter().for_each(|span| self.insert(span));
                }
            }
            Event::Code(code) => self.push(Event::Code(printable(&code).into_owned().into())),
            Event::SoftBreak | Event::HardBreak if self.is_at_a_start() => {}
            other => self.push(other.into_static()),
        }
        self.open.len() <= MAX_DEPTH
    }

    fn push(&mut self, event: Event<'static>) {
        self.pieces.push(Piece::Markup(event));
    }

    fn is_at_a_start(&self) -> bool {
        matches!(
            self.pieces.last(),
            Some(Piece::Markup(Event::Start(Tag::Paragraph)) | Piece::Figure(_))
        )
    }

    fn words(&mut self, words: &str) {
        let words = if self.is_at_a_start() { words.trim_start() } else { words };
        if !words.is_empty() {
            self.push(Event::Text(printable(words).into_owned().into()));
        }
    }

    /// One that is empty is taken back.
    fn end_paragraph(&mut self) {
        match self.pieces.last() {
            Some(Piece::Markup(Event::Start(Tag::Paragraph))) => drop(self.pieces.pop()),
            _ => self.push(Event::End(TagEnd::Paragraph)),
        }
    }

    fn insert(&mut self, span: Span) {
        if self.problems.len() >= MAX_PROBLEMS {
            return;
        }
        match (self.figures.show(span), self.open.last()) {
            (Ok(Shown::Words(words)), _) => self.words(&words),
            (Ok(Shown::Figure(figure)), Some(Some(TagEnd::Item))) => {
                self.pieces.push(Piece::Figure(figure))
            }
            (Ok(Shown::Figure(figure)), Some(Some(TagEnd::Paragraph))) => {
                self.end_paragraph();
                self.pieces.push(Piece::Figure(figure));
                self.push(Event::Start(Tag::Paragraph));
            }
            (Ok(Shown::Figure(_)), _) => self.problems.push(
                Diagnostic::check("There is no room for this in a heading, a cell or styled text")
                    .at(span, "this is more than a few words")
                    .help("put it on a line of its own, after a blank line"),
            ),
            (Err(error), _) => self.report(error, span),
        }
    }

    /// Adds an error's problems, so that each points first at the chapter.
    fn report(&mut self, error: Error, insert: Span) {
        let shared = self.figures.session.sources();
        for mut problem in error.diagnostics {
            // A place in a text that was made for the question alone is nowhere that the author knows.
            let is_known = |at: &Span| {
                shared.get(at.file).is_some_and(|it| Some(it) == error.sources.get(at.file))
            };
            problem.labels.retain(|(at, _)| is_known(at));
            if problem.labels.first().is_none_or(|(at, _)| at.file != insert.file) {
                problem.labels.insert(0, (insert, "asked here".into()));
            }
            self.problems.push(problem);
        }
    }
}

/// A tag as the book has it, if it does. Headings move down a level, under the book's title.
fn harmless(tag: Tag) -> Option<Tag<'static>> {
    Some(match tag {
        Tag::Heading { level, .. } => {
            heading_at(HeadingLevel::try_from(level as usize + 1).unwrap_or(HeadingLevel::H6))
        }
        Tag::HtmlBlock => Tag::Paragraph,
        Tag::CodeBlock(_) => Tag::CodeBlock(CodeBlockKind::Indented),
        // The page needs no other file, so a picture is a link to it.
        Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. } => {
            let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
            let address = format!("{scheme}{}", printable(&dest_url));
            PLACES.iter().find(|it| address.to_lowercase().starts_with(**it))?;
            let (title, id) = ("".into(), "".into());
            Tag::Link { link_type: LinkType::Inline, dest_url: address.into(), title, id }
        }
        other => other.into_static(),
    })
}
