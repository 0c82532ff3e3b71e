//! Where each name in a ruleset and its sample cast is declared, and where it is used.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::NameKind;
use super::outline::{Symbol, symbols};
use crate::core::diagnostic::{FileId, Sources, Span};
use crate::lang::compile::{CastNames, Compiled, Index, Use, key};
use crate::lang::syntax::ast::{self, DeclarationKind};
use crate::lang::syntax::{parse_query, spelling, tokens};
use crate::session::Ruleset;
use crate::session::cast::{Contents, Data, Entry, Schema, write_out};

/// A name at its declaration.
#[derive(Debug)]
pub struct Declared {
    pub name: String,
    pub kind: NameKind,
    pub signature: String,
    pub doc: String,
    pub gives_name: bool,
}

/// Every name in a ruleset's files.
#[derive(Debug, Default)]
pub struct Names {
    pub declared: BTreeMap<Span, Declared>,
    /// In order of place, each place once.
    pub uses: Vec<Use>,
}

impl Names {
    /// `sources` are the ruleset's own, and then its sample cast's.
    pub fn of(ruleset: &Ruleset, sources: &Sources, cast: &CastNames) -> Self {
        let compiled = ruleset.compiled();
        let mut names = Self { uses: compiled.index.uses.clone(), ..Self::default() };
        for layer in &compiled.written {
            for file in &layer.files {
                let spans = file.declarations.iter().map(|it| it.span);
                let Some(first) = file.header.iter().map(|it| it.span).chain(spans).next() else {
                    continue;
                };
                names.add_symbols(first.file, symbols(file));
                let text = sources.get(first.file).map_or("", |source| &source.text);
                for declaration in &file.declarations {
                    let index = test_index(compiled, cast, declaration, text);
                    names.uses.extend(index.uses);
                    if let DeclarationKind::Table(table) = &declaration.kind
                        && let Some(file) = &table.file
                    {
                        names.link(file.span, table.rows.first().map(|row| row.key_span));
                    }
                    if let DeclarationKind::Hook(hook) = &declaration.kind {
                        let script = layer.scripts.get(&hook.file.text);
                        names.link(hook.file.span, script.map(|it| function(it, &hook.name.text)));
                    }
                }
            }
            let header = layer.files.first().and_then(|file| file.header.as_ref());
            let parents = header.into_iter().flat_map(|it| it.extends.iter().chain(&it.implements));
            for (parent, &found) in parents.zip(&layer.parents) {
                let header = compiled.layers[found].files.first().and_then(|it| it.header.as_ref());
                names.link(parent.name.span, header.map(|header| header.name.span));
            }
        }
        for amendment in &compiled.amendments {
            names.link(amendment.name.span, Some(amendment.target));
            for removed in amendment.removed() {
                names.declared.entry(removed.span).and_modify(|it| it.gives_name = false);
            }
        }
        for declared in compiled.declarations() {
            names.declared.entry(declared.span).and_modify(|it| it.signature = declared.signature);
        }
        names.add_cast(ruleset, sources);
        names.uses.sort_by_key(|it| it.span);
        names.uses.dedup_by_key(|it| it.span);
        names
    }

    fn add_symbols(&mut self, file: FileId, symbols: Vec<Symbol>) {
        for symbol in symbols {
            let gives_name = symbol.kind.gives_name();
            let Symbol { name, kind, doc, name_bytes, children, .. } = symbol;
            let declared =
                Declared { signature: format!("{kind} {name}"), name, kind, doc, gives_name };
            self.declared.insert(Span::new(file, name_bytes), declared);
            self.add_symbols(file, children);
        }
    }

    fn link(&mut self, span: Span, definition: Option<Span>) {
        self.uses.push(Use { span, definition, ty: String::new() });
    }

    /// Declares the sample cast's sheets, and points their uses at them.
    fn add_cast(&mut self, ruleset: &Ruleset, sources: &Sources) {
        let written = written_sheets(ruleset);
        let sheets: BTreeMap<_, _> = written.iter().map(|it| (key(&it.name), it.at)).collect();
        for found in self.uses.iter_mut().filter(|it| it.definition.is_none()) {
            found.definition = sheets.get(&key(sources.snippet(found.span))).copied();
        }
        for (name, at) in sheets.into_iter().map(|(key, at)| (spelling(key), at)) {
            let (signature, doc) = (format!("{name}, of the cast"), String::new());
            self.declared.insert(
                at,
                Declared { name, kind: NameKind::Cast, signature, doc, gives_name: true },
            );
        }
    }

    /// The last declaration of a name, however it is typed.
    pub fn declaration_of(&self, word: &str) -> Option<Span> {
        let (word, all) = (key(word), self.declared.iter().rev());
        all.filter(|(_, it)| it.gives_name).find(|(_, it)| key(&it.name) == word).map(|it| *it.0)
    }
}

/// Where a script defines a function, or else its start.
fn function((file, script): &(FileId, Arc<str>), name: &str) -> Span {
    let all = tokens(script);
    let found = all.windows(2).find(|pair| {
        &script[pair[0].bytes.clone()] == "fn" && &script[pair[1].bytes.clone()] == name
    });
    Span::new(*file, found.map_or(0..0, |pair| pair[1].bytes.clone()))
}

/// The names in a test or a snapshot, which are compiled apart from the rules.
pub fn test_index(
    compiled: &Compiled,
    cast: &CastNames,
    declaration: &ast::Declaration,
    text: &str,
) -> Index {
    let mut all = Index::default();
    match &declaration.kind {
        DeclarationKind::Test(test) => all = compiled.index_of(&test.body, cast),
        DeclarationKind::Snapshot(snapshot) => {
            let queries = snapshot.questions.iter().flat_map(|it| &it.queries);
            let queries = queries.map(|it| parse_query(it.span, text));
            for Index { uses, locals } in queries.flatten().map(|it| compiled.index_of(&it, cast)) {
                all.uses.extend(uses);
                all.locals.extend(locals);
            }
        }
        _ => {}
    }
    all
}

/// The sample cast's sheets as they are written. Their text comes next after the ruleset's own.
fn written_sheets(ruleset: &Ruleset) -> Vec<Entry> {
    let mut contents = Contents::default();
    if let Some(cast) = ruleset.sample_cast() {
        let schema = Schema::new(ruleset.compiled());
        cast.add_to(&schema, &mut contents, &mut ruleset.sources().clone());
        write_out(&schema, &mut contents, &mut |_| None);
    }
    contents.sheets
}

/// Each sheet's name and kind, for when the rules are too broken to load the cast.
pub fn cast_names(ruleset: &Ruleset) -> CastNames {
    let kinds = &ruleset.program().kinds;
    let kind = |sheet: &Entry| {
        let Data::Table(entries) = &sheet.node.data else { return None };
        let given = entries.iter().find(|entry| key(&entry.name) == "kind");
        let name = key(given.and_then(|entry| entry.node.words()).unwrap_or("character"));
        kinds.iter().position(|kind| key(&kind.name) == name)
    };
    let mut names = CastNames::default();
    for (number, sheet) in (1..).zip(written_sheets(ruleset)) {
        kind(&sheet).into_iter().for_each(|kind| names.add(&sheet.name, (number, kind as u32)));
    }
    names
}
