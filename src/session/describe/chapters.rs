//! A chapter for each file of rules, in an order that suits a reader.

use std::cmp::Reverse;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::entries::Writer;
use super::entry::{Chapter, Entry, Item};
use super::wording::heading;
use crate::core::diagnostic::{FileId, Source};
use crate::lang::compile::Declared;
use crate::lang::syntax::ast::{DeclarationKind, FieldKind, File};
use crate::lang::syntax::tokens;
use crate::session::{Part, Session};

/// A longer first comment opens its chapter, and doesn't name it.
const LONGEST_TITLE: usize = 45;

/// A file that declares something.
struct Text<'a> {
    id: FileId,
    file: &'a File,
    source: &'a Source,
}

/// The reference to what one ruleset of a stack declares, and then its options.
pub fn chapters(session: &Session, part: &Part) -> Vec<Chapter> {
    let compiled = session.ruleset().compiled();
    let (mut writer, layer) = (Writer::new(session), &compiled.layers[part.layer]);
    let (mut chapters, mut options) = (Vec::new(), Vec::new());
    let texts = layer.files.iter().filter_map(|file| {
        let id = file.declarations.first()?.span.file;
        Some(Text { id, file, source: session.sources().get(id)? })
    });
    for text in in_reading_order(texts.collect(), &compiled.declarations()) {
        let (title, opening) = text.title_and_opening(&layer.name);
        let mut items = writer.items(&text.file.declarations);
        if !items.is_empty() && !opening.is_empty() {
            items.insert(0, Item::Text(opening));
        }
        let own = |table| Item::Entry(Entry::new(&title, "", "").with([Item::Table(table)]));
        options.extend(writer.take_options().map(own));
        chapters.push(Chapter { title, items });
    }
    chapters.push(Chapter { title: "Options".into(), items: options });
    chapters
}

impl Text<'_> {
    fn stem(&self) -> &str {
        Path::new(&*self.source.name).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    /// A short comment on the first line names the chapter, and otherwise the file's name does.
    /// The rest of the comment opens it.
    fn title_and_opening(&self, ruleset: &str) -> (String, String) {
        let comments = self.source.text.lines().map_while(|line| line.strip_prefix("//"));
        let lines = comments.take_while(|rest| !rest.starts_with('/'));
        let lines: Vec<_> = lines.map(str::trim).collect();
        match &lines[..] {
            [only] | [only, "", ..]
                if (1..=LONGEST_TITLE).contains(&only.chars().count()) && !only.contains(". ") =>
            {
                (only.trim_end_matches('.').into(), lines[1..].join("\n"))
            }
            _ if self.stem() == ruleset => ("Basics".into(), lines.join("\n")),
            _ => {
                let is_numbering = |letter: char| letter.is_ascii_digit() || "_- ".contains(letter);
                (heading(self.stem().trim_start_matches(is_numbering)), lines.join("\n"))
            }
        }
    }
}

/// The file with the header, the one with the attributes, and then first those that the others
/// rely on most. Files whose names begin with numbers keep their order.
fn in_reading_order<'a>(mut texts: Vec<Text<'a>>, declarations: &[Declared]) -> Vec<Text<'a>> {
    if texts.iter().any(|text| text.stem().starts_with(|letter: char| letter.is_ascii_digit())) {
        return texts;
    }
    let is_definition = |declared: &&Declared| {
        !matches!(
            declared.ast.kind,
            DeclarationKind::Reaction(_) | DeclarationKind::Step(_) | DeclarationKind::Modify(_)
        )
    };
    let homes: FxHashMap<_, _> = declarations
        .iter()
        .filter(is_definition)
        .map(|declared| (declared.name, declared.span.file))
        .collect();
    let mut standing = FxHashMap::<FileId, i32>::default();
    for Text { id, source, .. } in &texts {
        let words = tokens(&source.text).into_iter().map(|token| &source.text[token.bytes]);
        for home in words.filter_map(|word| homes.get(word)).collect::<FxHashSet<_>>() {
            *standing.entry(*home).or_default() += 1;
            *standing.entry(*id).or_default() -= 1;
        }
    }
    texts.sort_by_cached_key(|Text { id, file, .. }| {
        let mut kinds = file.declarations.iter().map(|declaration| &declaration.kind);
        let has_attributes = kinds.any(|kind| matches!(kind, DeclarationKind::Field(field) if field.kind == FieldKind::Attribute));
        Reverse((file.header.is_some(), has_attributes, standing.get(id).copied()))
    });
    texts
}
