//! The book as one HTML page, which needs no other file and has no script.

use html_escape::encode_text;
use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd};
use rustc_hash::FxHashMap;

use super::Book;
use super::figures::Figure;
use super::odds::{in_full, with_chances};
use super::prose::Piece;
use super::reference::paragraphs;
use crate::core::diagnostic::printable;
use crate::session::describe::{Entry, Item};
use crate::tools::chart::{self, Chart};
use crate::tools::report::markdown::spans;
use crate::tools::report::{Align, Block, Column, Document, Report, Statistic, Table, one_line};

const STYLE: &str = include_str!("book.css");

impl Book {
    /// As a page for the screen and for print.
    pub fn html(&self) -> String {
        let (mut events, mut contents, mut anchors) =
            (Vec::new(), String::new(), Anchors::default());
        let raw = |html: String| Event::Html(html.into());
        for (n, piece) in self.pieces.iter().enumerate() {
            match piece {
                Piece::Part(title) => {
                    contents += &element("li class=\"part\"", title);
                    events.push(raw(element("h1 class=\"part\"", title)));
                }
                Piece::Figure(own) => events.push(raw(figure(own))),
                Piece::Markup(Event::Start(Tag::Heading { level, .. })) => {
                    let title = title_of(&self.pieces[n..]);
                    let id = anchors.of(&title);
                    if *level == HeadingLevel::H2 {
                        contents +=
                            &format!("<li><a href=\"#{id}\">{}</a></li>\n", encode_text(&title));
                    }
                    events.push(raw(format!("<{level} id=\"{id}\">")));
                }
                Piece::Markup(start @ Event::Start(Tag::Table(_))) => {
                    events.extend([raw("<div class=\"table\">".into()), start.clone()]);
                }
                Piece::Markup(end @ Event::End(TagEnd::Table)) => {
                    events.extend([end.clone(), raw("</div>\n".into())]);
                }
                Piece::Markup(event) => events.push(event.clone()),
            }
        }
        let mut body = String::new();
        pulldown_cmark::html::push_html(&mut body, events.into_iter());
        let title = encode_text(&one_line(&self.title)).into_owned();
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n\
             <header>\n<h1>{title}</h1>\n</header>\n\
             <nav aria-label=\"Contents\">\n<ol>\n{contents}</ol>\n</nav>\n\
             <main>\n{body}</main>\n</body>\n</html>\n"
        )
    }
}

/// The words of the heading that these pieces begin with.
fn title_of(pieces: &[Piece]) -> String {
    let inside =
        pieces.iter().take_while(|it| !matches!(it, Piece::Markup(Event::End(TagEnd::Heading(_)))));
    let words = inside.filter_map(|piece| match piece {
        Piece::Markup(Event::Text(words) | Event::Code(words)) => Some(&**words),
        _ => None,
    });
    words.collect()
}

/// Names headings as GitHub does, so that a link to one works in either form of the book.
#[derive(Default)]
struct Anchors(FxHashMap<String, usize>);

impl Anchors {
    fn of(&mut self, title: &str) -> String {
        let name = title.to_lowercase().replace(' ', "-");
        let name = name.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "");
        match *self.0.entry(name.clone()).and_modify(|seen| *seen += 1).or_default() {
            0 => name,
            earlier => format!("{name}-{earlier}"),
        }
    }
}

fn figure(figure: &Figure) -> String {
    match figure {
        Figure::Items(own) => items(own, 3),
        Figure::Sheets(sheets) => cards(sheets.iter().map(|it| {
            format!("<article>\n{}{}</article>\n", element("h4", &it.name), table(&it.table()))
        })),
        Figure::Odds(document) => blocks(&document.blocks),
        Figure::Chart(chart, document) => charted(chart, document),
        Figure::Roll(text) => {
            format!("<pre class=\"roll\">{}</pre>\n", encode_text(&printable(text)))
        }
    }
}

/// The sentences after the last table stay in view, and are printed.
fn charted(chart: &Chart, figures: &Document) -> String {
    let last = figures.blocks.iter().rposition(|block| matches!(block, Block::Table(_)));
    let (tables, words) = figures.blocks.split_at(last.map_or(0, |last| last + 1));
    let (chart, words, tables) =
        (chart.inline(), blocks(words), details("The figures", &blocks(tables)));
    format!("<figure>\n{chart}<figcaption>{words}</figcaption>\n</figure>\n{tables}")
}

/// A sentence, with what stands between backticks as code.
fn inline(text: &str) -> String {
    let span = |(is_code, part)| {
        let part = encode_text(&one_line(part)).into_owned();
        if is_code { format!("<code>{part}</code>") } else { part }
    };
    spans(text).map(span).collect()
}

/// An element that holds a sentence, or nothing if the sentence is empty. `tag` may have attributes.
fn element(tag: &str, text: &str) -> String {
    let name = tag.split(' ').next().unwrap_or(tag);
    if text.is_empty() { String::new() } else { format!("<{tag}>{}</{name}>\n", inline(text)) }
}

fn text(text: &str) -> String {
    paragraphs(text).iter().map(|paragraph| element("p", paragraph)).collect()
}

fn items(items: &[Item], level: usize) -> String {
    let item = |item: &Item| match item {
        Item::Text(own) => text(own),
        Item::Entry(own) => entry(own, level),
        Item::Cards(own) => cards(own.iter().map(|card| entry(card, level))),
        Item::Table(own) => table(own),
        Item::Random(own, odds) => table(&with_chances(own, odds)),
        Item::Odds(query, answers)
            if answers
                .iter()
                .all(|it| Statistic::certain(it).is_some() && it.weights.is_none()) =>
        {
            [source(query), blocks(&in_full(query, answers).blocks)].concat()
        }
        Item::Odds(query, answers) => {
            charted(&chart::odds(&Report::new(query, answers)), &in_full(query, answers))
        }
        Item::Source(text) => details("As the rules have it", &source(text)),
        Item::Code(text) => source(text),
    };
    items.iter().map(item).collect()
}

fn cards(cards: impl Iterator<Item = String>) -> String {
    format!("<div class=\"cards\">\n{}</div>\n", String::from_iter(cards))
}

fn details(summary: &str, content: &str) -> String {
    format!("<details><summary>{summary}</summary>{content}</details>\n")
}

fn entry(entry: &Entry, level: usize) -> String {
    let (name, detail) = (inline(&entry.name), element("small", &entry.detail));
    format!(
        "<article>\n<h{level}>{name} {detail}</h{level}>\n{}</article>\n",
        items(&entry.items, level + 1)
    )
}

fn source(text: &str) -> String {
    format!("<pre>{}</pre>\n", encode_text(&printable(text)))
}

fn blocks(blocks: &[Block]) -> String {
    let block = |block: &Block| match block {
        Block::Heading(heading) => element("h4", heading),
        Block::Table(own) => table(own),
        Block::Lines(lines) | Block::Remarks(lines) => {
            element("p class=\"remark\"", &lines.join(" "))
        }
    };
    blocks.iter().map(block).collect()
}

/// Bars are left out, since the chart has them.
fn table(table: &Table) -> String {
    let row = |tag: &str, cells: &[String]| {
        let cell = |(column, text): (&Column, &String)| match column.align {
            Align::Left => format!("<{tag}>{}</{tag}>", inline(text)),
            Align::Right => format!("<{tag} class=\"figure\">{}</{tag}>", inline(text)),
            Align::Bar => String::new(),
        };
        format!("<tr>{}</tr>\n", table.columns.iter().zip(cells).map(cell).collect::<String>())
    };
    let titles: Vec<_> = table.columns.iter().map(Column::full_title).collect();
    let head = if titles.concat().is_empty() {
        String::new()
    } else {
        format!("<thead>{}</thead>\n", row("th", &titles))
    };
    let rows: String = table.rows.iter().map(|cells| row("td", cells)).collect();
    format!("<div class=\"table\"><table>\n{head}<tbody>\n{rows}</tbody></table></div>\n")
}
