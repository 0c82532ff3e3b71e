//! Finds and parses the files of a ruleset, and of everything that it extends.

use std::path::{Component, Path};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;

use rustc_hash::FxHashMap;

use super::{Files, Location, PathKind};
use crate::core::diagnostic::{Diagnostic, FileId, Kind, Sources, Span};
use crate::engine::machine::STACK_BYTES;
use crate::lang::compile::Layer;
use crate::lang::syntax::ast::{self, DeclarationKind};
use crate::lang::syntax::read_file;
use crate::session::cast::Cast;
use crate::session::tables::{TABLE_EXTENSIONS, TableFile, path_and_heading};

/// The most rulesets that one ruleset may be made of, itself included.
pub const MAX_LAYERS: usize = 64;

/// The least text that is worth a thread of its own to parse: a few milliseconds' work, since a
/// thread can take that long to start on another core.
const BYTES_A_THREAD: usize = 60_000;

/// What is known about a layer, beside its rules.
#[derive(Debug, Clone)]
pub(super) struct Origin {
    pub location: Location,
    pub folder: Location,
    pub doc: String,
    /// Its own sample cast, or else the first of its parents', with the layer whose it is.
    pub cast: Option<(Arc<Cast>, usize)>,
}

pub(super) struct Gatherer<'a> {
    files: &'a dyn Files,
    with_tests: bool,
    pub sources: Sources,
    /// Where each of `sources` was read from.
    pub locations: Vec<Location>,
    /// Parents first.
    pub layers: Vec<Layer>,
    /// One for each layer.
    pub origins: Vec<Origin>,
    pub problems: Vec<Diagnostic>,
    /// Whether some rules are missing, so that checking the rest would only mislead.
    pub incomplete: bool,
    /// By identity, the layer that each finished ruleset became.
    finished: FxHashMap<Location, Option<usize>>,
    /// The identities and names of the rulesets whose parents are being read.
    open: Vec<(Location, String)>,
}

/// The rules files that stand directly in `folder`. Hidden files are editors' and systems' own.
pub(crate) fn rules_files(
    files: &dyn Files,
    folder: &Location,
) -> Result<Vec<Location>, Diagnostic> {
    let mut found = folder.list(files)?;
    found.retain(|it| {
        !it.is_hidden() && it.has_extension("rules") && it.kind(files) != Some(PathKind::Folder)
    });
    Ok(found)
}

/// Parsing is most of the cost of loading, so a large ruleset's files are shared between threads.
/// Where none can be started, this one does it all.
fn parse_all(texts: &[(FileId, Arc<str>)], with_tests: bool) -> Vec<(ast::File, Vec<Diagnostic>)> {
    let (next, parsed) =
        (AtomicUsize::new(0), texts.iter().map(|_| OnceLock::new()).collect::<Vec<_>>());
    let work = || {
        let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for (place, (id, text)) in places.map_while(|place| Some((place, texts.get(place)?))) {
            parsed[place].get_or_init(|| read_file(*id, text, with_tests));
        }
    };
    let bytes: usize = texts.iter().map(|(_, text)| text.len()).sum();
    let threads = match (bytes / BYTES_A_THREAD).min(texts.len()) {
        ..=1 => 1,
        wanted => wanted.min(thread::available_parallelism().map_or(1, usize::from)),
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        }
        work();
    });
    parsed.into_iter().filter_map(OnceLock::into_inner).collect()
}

impl<'a> Gatherer<'a> {
    pub fn new(files: &'a dyn Files, with_tests: bool) -> Self {
        Self {
            files,
            with_tests,
            sources: Sources::default(),
            locations: Vec::new(),
            layers: Vec::new(),
            origins: Vec::new(),
            problems: Vec::new(),
            incomplete: false,
            finished: FxHashMap::default(),
            open: Vec::new(),
        }
    }

    /// Reads the ruleset at `location`, which `asked` names if another ruleset does, and gives its
    /// place in the stack.
    pub fn ruleset(&mut self, location: &Location, asked: Option<Span>) -> Option<usize> {
        let path = location.store(self.files).identity(&location.path);
        let identity = Location { path, ..location.clone() };
        if let Some(&layer) = self.finished.get(&identity) {
            return layer;
        }
        if let Some(start) = self.open.iter().position(|(open, _)| *open == identity) {
            let names = self.open[start..].iter().chain([&self.open[start]]);
            let names: Vec<_> = names.map(|(_, name)| format!("`{name}`")).collect();
            let problem = Diagnostic::check(format!("The ruleset {} extends itself", names[0]));
            return self.fail(
                problem.help(format!("break the circle: {}", names.join(" extends "))),
                asked,
            );
        }
        if self.finished.len() + self.open.len() >= MAX_LAYERS {
            let message = format!("More than {MAX_LAYERS} rulesets are stacked here");
            return self.fail(Diagnostic::new(Kind::Limit, message), asked);
        }
        let layer = match self.layer(location, &identity) {
            Ok(layer) => layer,
            Err(problem) => self.fail(problem, asked),
        };
        self.finished.insert(identity, layer);
        layer
    }

    fn fail(&mut self, problem: Diagnostic, asked: Option<Span>) -> Option<usize> {
        self.incomplete = true;
        self.problems.push(match asked {
            Some(span) => problem.at(span, "named here"),
            None => problem,
        });
        None
    }

    fn layer(
        &mut self,
        location: &Location,
        identity: &Location,
    ) -> Result<Option<usize>, Diagnostic> {
        let (folder, paths) = if location.kind(self.files) == Some(PathKind::Folder) {
            (location.clone(), rules_files(self.files, location)?)
        } else {
            (location.folder(), vec![location.clone()])
        };
        if paths.is_empty() {
            return Err(Diagnostic::new(Kind::Io, format!("`{location}` has no rules files"))
                .help("their names end in `.rules`; `astragal new NAME` starts a ruleset"));
        }
        let (first_file, earlier_problems) = (self.locations.len(), self.problems.len());
        let texts = paths.iter().map(|path| self.read(path)).collect::<Result<Vec<_>, _>>()?;
        let mut files = Vec::new();
        for (file, problems) in parse_all(&texts, self.with_tests) {
            self.problems.extend(problems);
            files.push(file);
        }
        files.sort_by_key(|file| file.header.is_none());
        let Some(header) = files[0].header.clone() else {
            if self.problems.len() > earlier_problems {
                self.incomplete = true;
                return Ok(None);
            }
            return Err(Diagnostic::check(format!("`{location}` doesn't say which ruleset it is"))
                .at(Span::new(FileId(first_file as u32), 0..0), "")
                .help(
                    "start one file with `ruleset NAME`; if this is a chapter, name its folder",
                ));
        };
        if let Some(second) = files.get(1).and_then(|file| file.header.as_ref()) {
            return Err(Diagnostic::check(format!("`{location}` holds more than one ruleset"))
                .at(second.span, "another starts here")
                .at(header.span, "one starts here")
                .help("name one file with `--rules`, or give each ruleset a folder of its own"));
        }

        self.open.push((identity.clone(), header.name.text.clone()));
        let parents = header.extends.iter().chain(&header.implements);
        let parents: Vec<_> = parents.filter_map(|parent| self.parent(parent, &folder)).collect();
        self.open.pop();

        let (mut scripts, mut tables) = Default::default();
        for file in &mut files {
            self.named_files(&mut file.declarations, &folder, &mut scripts, &mut tables);
        }
        let files = files.into_iter().map(Arc::new).collect();
        let own = self.sample_cast(&folder).map(|cast| (cast, self.layers.len()));
        let cast = own.or_else(|| self.inherited_cast(&parents));
        self.origins.push(Origin { location: location.clone(), folder, doc: header.doc, cast });
        self.layers.push(Layer { name: header.name.text.into(), parents, files, scripts });
        Ok(Some(self.layers.len() - 1))
    }

    fn read(&mut self, location: &Location) -> Result<(FileId, Arc<str>), Diagnostic> {
        let source = location.read(self.files)?;
        self.locations.push(location.clone());
        Ok((self.sources.add(source.name, source.text.clone()), source.text))
    }

    /// A bare name is a ruleset that is already in the stack, so that a setting can be tried on
    /// an edited copy of its game, or else a bundled one.
    fn parent(&mut self, parent: &ast::Parent, folder: &Location) -> Option<usize> {
        let ast::Name { text: name, span } = &parent.name;
        if parent.quoted {
            let location = folder.join(name.replace('\\', "/"));
            let problem = match location.kind(self.files) {
                Some(kind) if kind == PathKind::Folder || location.has_extension("rules") => {
                    return self.ruleset(&location, Some(*span));
                }
                Some(_) => Diagnostic::check(format!("`{location}` is not a rules file")),
                None => Diagnostic::check(format!("There is no ruleset at `{location}`")),
            };
            let help = "give a folder or a `.rules` file, as a path from this ruleset's folder";
            return self.fail(problem.help(help), Some(*span));
        }
        if let Some(stacked) = self.layers.iter().rposition(|layer| *layer.name == **name) {
            return Some(stacked);
        }
        match Location::bundled(name) {
            Some(location) => self.ruleset(&location, Some(*span)),
            None => {
                let problem = Diagnostic::check(format!("No bundled ruleset is called `{name}`"))
                    .help(format!("a ruleset of your own is a path in quotes: \"../{name}\""))
                    .suggest(name, Location::bundled_names());
                self.fail(problem, Some(*span))
            }
        }
    }

    /// Reads the files that hooks and tables name.
    fn named_files(
        &mut self,
        declarations: &mut [ast::Declaration],
        folder: &Location,
        scripts: &mut FxHashMap<String, (FileId, Arc<str>)>,
        tables: &mut FxHashMap<String, Option<TableFile>>,
    ) {
        for ast::Declaration { kind, overrides, .. } in declarations {
            match kind {
                DeclarationKind::Hook(ast::Hook { file, .. })
                    if !scripts.contains_key(&file.text) =>
                {
                    let rule = "A hook must be in a `.rhai` file in its ruleset's folder";
                    let script = self.named_file(folder, (&file.text, file.span), &["rhai"], rule);
                    scripts.extend(script.map(|script| (file.text.clone(), script)));
                }
                DeclarationKind::Table(table) if let Some(written) = table.file.clone() => {
                    let (path, _) = path_and_heading(&written.text);
                    let file = tables
                        .entry(path.into())
                        .or_insert_with(|| self.table_file(folder, path, written.span));
                    let problems = file.as_ref().map(|file| file.fill(table, &written, *overrides));
                    self.incomplete |= problems
                        .as_ref()
                        .is_none_or(|all| all.iter().any(|it| it.kind != Kind::Warning));
                    self.problems.extend(problems.into_iter().flatten());
                }
                DeclarationKind::Sheet { members, .. }
                | DeclarationKind::Characteristic(ast::Characteristic { members, .. })
                | DeclarationKind::Change(ast::Change::Extend(
                    _,
                    ast::Extension::Characteristic(_, members),
                )) => {
                    self.named_files(members, folder, scripts, tables);
                }
                _ => {}
            }
        }
    }

    fn table_file(&mut self, folder: &Location, path: &str, named: Span) -> Option<TableFile> {
        let rule =
            "A table must be in a `.md`, `.csv`, `.tsv` or `.json` file in its ruleset's folder";
        let path = &path.replace('\\', "/");
        let (file, text) = self.named_file(folder, (path, named), &TABLE_EXTENSIONS, rule)?;
        TableFile::parse(&folder.join(path), file, text).map_err(|why| self.problems.push(why)).ok()
    }

    /// Rulesets get passed around, so they can't name a file outside their own folder, or one of
    /// another kind. `rule` says so.
    fn named_file(
        &mut self,
        folder: &Location,
        (path, named): (&str, Span),
        extensions: &[&str],
        rule: &str,
    ) -> Option<(FileId, Arc<str>)> {
        let location = folder.join(path);
        let inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        let allowed = Path::new(path).components().all(inside)
            && extensions.iter().any(|end| location.has_extension(end));
        let read = if allowed { self.read(&location) } else { Err(Diagnostic::check(rule)) };
        read.map_err(|why| {
            self.problems.push(Diagnostic { kind: Kind::Check, ..why }.at(named, "named here"))
        })
        .ok()
    }

    /// One that can't be read is an error only when it is used.
    fn sample_cast(&self, folder: &Location) -> Option<Arc<Cast>> {
        let candidates = ["cast.toml", "cast.csv"].map(|name| folder.join(name));
        let found = candidates.iter().find(|cast| cast.kind(self.files).is_some())?;
        Some(Arc::new(
            found.read_cast(self.files).unwrap_or_else(|why| Cast::unreadable(why.diagnostics)),
        ))
    }

    pub fn inherited_cast(&self, parents: &[usize]) -> Option<(Arc<Cast>, usize)> {
        parents.iter().find_map(|&parent| self.origins[parent].cast.clone())
    }
}
