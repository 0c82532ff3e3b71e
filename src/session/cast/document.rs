//! What a cast says, whatever format it was written in.

use rustc_hash::FxHashMap;

use crate::core::diagnostic::{Diagnostic, FileId, Span};
use crate::lang::compile::key;

/// A key and its value.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    /// The key as it was written.
    pub name: String,
    /// Where the key stands.
    pub at: Span,
    pub node: Node,
}

/// A value and its place.
#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    pub data: Data,
    pub at: Span,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Data {
    Int(i64),
    Bool(bool),
    Text(String),
    /// `none`, as it is written out. TOML has no such value, and the word is a fine text.
    None {
        of_text: bool,
    },
    /// Words from a spreadsheet or a command line, whose meaning depends on the type wanted.
    Cell(String),
    List(Vec<Node>),
    Table(Vec<Entry>),
    /// What no field can hold, such as a date. It is kept so that it can be written back.
    Foreign(toml::Value),
    /// What couldn't be read, and has been reported.
    Broken,
}

impl Data {
    /// This value, standing at `at`.
    pub fn at(self, at: Span) -> Node {
        Node { data: self, at }
    }
}

impl Entry {
    /// An entry whose key stands where its value does.
    pub fn new(name: impl Into<String>, node: Node) -> Self {
        Self { name: name.into(), at: node.at, node }
    }

    /// Says which text its places are in.
    pub(super) fn move_to(&mut self, file: FileId) {
        self.at.file = file;
        self.node.visit_spans(&mut |span| span.file = file);
    }
}

impl Node {
    /// Its words, if it is text or a cell.
    pub fn words(&self) -> Option<&str> {
        match &self.data {
            Data::Text(words) | Data::Cell(words) => Some(words),
            _ => None,
        }
    }

    /// The value of a key, if it is a table that has it.
    pub fn get(&self, name: &str) -> Option<&Node> {
        Some(&self.entries()?.iter().find(|entry| entry.name == name)?.node)
    }

    /// The same, however the key is spelt. `name` is a [`key`].
    pub fn find(&self, name: &str) -> Option<&Node> {
        Some(&self.entries()?.iter().find(|entry| key(&entry.name) == name)?.node)
    }

    /// Its keys and values, if it is a table.
    pub fn entries(&self) -> Option<&[Entry]> {
        if let Data::Table(entries) = &self.data { Some(entries) } else { None }
    }

    pub(super) fn visit_spans(&mut self, visit: &mut dyn FnMut(&mut Span)) {
        visit(&mut self.at);
        match &mut self.data {
            Data::List(items) => items.iter_mut().for_each(|item| item.visit_spans(visit)),
            Data::Table(entries) => entries.iter_mut().for_each(|entry| {
                visit(&mut entry.at);
                entry.node.visit_spans(visit);
            }),
            _ => {}
        }
    }
}

/// A value at the end of a path of keys, with the place where the path is written.
pub type Leaf<'a> = (&'a [String], Span, Node);

/// Gathers paths that begin alike into tables: `a.b` and `a.c` make one table `a`.
pub fn nest(leaves: Vec<Leaf<'_>>) -> Vec<Entry> {
    let mut entries: Vec<(Entry, Vec<Leaf<'_>>)> = Vec::new();
    let mut tables = FxHashMap::default();
    for (path, at, node) in leaves {
        let Some((name, rest)) = path.split_first() else { continue };
        if rest.is_empty() {
            entries.push((Entry { name: name.clone(), at, node }, Vec::new()));
            continue;
        }
        let table = *tables.entry(key(name)).or_insert_with(|| {
            let node = Data::Broken.at(node.at);
            entries.push((Entry { name: name.clone(), at, node }, Vec::new()));
            entries.len() - 1
        });
        entries[table].1.push((rest, at, node));
    }
    let finish = |(mut entry, inside): (Entry, Vec<Leaf<'_>>)| {
        if !inside.is_empty() {
            entry.node.data = Data::Table(nest(inside));
        }
        entry
    };
    entries.into_iter().map(finish).collect()
}

/// Tells when one key comes twice, perhaps spelt in two ways.
#[derive(Default)]
pub(super) struct Seen(FxHashMap<String, Span>);

impl Seen {
    pub fn add(&mut self, entry: &Entry) -> Result<(), Diagnostic> {
        match self.0.insert(key(&entry.name), entry.at) {
            None => Ok(()),
            Some(first) => Err(Diagnostic::check(format!("`{}` is given twice", entry.name))
                .at(entry.at, "again here")
                .at(first, "first here")
                .help("letter case, spaces, `-` and `_` make no difference to a name")),
        }
    }
}
