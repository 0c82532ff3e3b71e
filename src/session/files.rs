//! Where rules and casts come from, and how their bytes become text.

use std::collections::BTreeMap;
use std::fmt;
use std::io;
use std::path::{Component, Path, PathBuf};

use include_dir::{Dir, DirEntry, include_dir};
use itertools::Itertools;

use super::Error;
use crate::core::diagnostic::{Diagnostic, Kind, Source};
use crate::session::cast::Cast;

/// The largest file that is read: rules, a hook, a cast or a snapshot.
pub const MAX_FILE_BYTES: usize = 16 << 20;

static BUNDLE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/rulesets");

/// What stands at a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PathKind {
    /// A file.
    File,
    /// A folder.
    Folder,
}

/// A store of files: the disk, an editor's unsaved texts, a git revision.
pub trait Files {
    /// What stands at `path`, if anything does.
    fn kind(&self, path: &Path) -> Option<PathKind>;

    /// A file's bytes. There is no need to read beyond [`MAX_FILE_BYTES`] and one more.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// What stands directly in a folder, each as `folder` joined with its name, in any order.
    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>>;

    /// A path that is equal for every way of naming one file or folder.
    fn identity(&self, path: &Path) -> PathBuf {
        tidy(path)
    }
}

/// `path` without `.`, and with each `..` taken against the name before it.
fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() => drop(tidied.pop()),
            _ => tidied.push(part),
        }
    }
    tidied
}

/// Files held in memory. The default is no files at all.
#[derive(Debug, Clone, Default)]
pub struct Memory(BTreeMap<PathBuf, Vec<u8>>);

impl Memory {
    /// Adds a file, or replaces it.
    #[must_use]
    pub fn with(mut self, path: impl AsRef<Path>, content: impl Into<Vec<u8>>) -> Self {
        self.0.insert(tidy(path.as_ref()), content.into());
        self
    }

    /// The files at or under `folder`, each by its path from there.
    pub(crate) fn inside(&self, folder: &Path) -> impl Iterator<Item = (&Path, &[u8])> {
        let folder = tidy(folder);
        let from_there = self.0.range(folder.clone()..);
        from_there.map_while(move |(path, it)| Some((path.strip_prefix(&folder).ok()?, &**it)))
    }
}

impl<P: AsRef<Path>, C: Into<Vec<u8>>> FromIterator<(P, C)> for Memory {
    fn from_iter<I: IntoIterator<Item = (P, C)>>(files: I) -> Self {
        files.into_iter().fold(Self::default(), |all, (path, content)| all.with(path, content))
    }
}

impl Files for Memory {
    fn kind(&self, path: &Path) -> Option<PathKind> {
        let (rest, _) = self.inside(path).next()?;
        Some(if rest.as_os_str().is_empty() { PathKind::File } else { PathKind::Folder })
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(&tidy(path)).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let names = self.inside(folder).filter_map(|(rest, _)| rest.components().next());
        Ok(names.map(|name| folder.join(name)).dedup().collect())
    }
}

/// The rulesets that are built into the program.
struct Bundle;

impl Bundle {
    /// This looks in one folder for each name, where `Dir::get_entry` would search them all.
    fn entry(path: &Path) -> Option<&'static DirEntry<'static>> {
        let inside = |entries: &'static [DirEntry], name| {
            entries.iter().find(|entry| entry.path().file_name() == Some(name))
        };
        let path = tidy(path);
        let mut names = path.iter();
        let first = inside(BUNDLE.entries(), names.next()?)?;
        names.try_fold(first, |folder, name| inside(folder.children(), name))
    }
}

impl Files for Bundle {
    fn kind(&self, path: &Path) -> Option<PathKind> {
        Self::entry(path).map(|entry| match entry {
            DirEntry::Dir(_) => PathKind::Folder,
            DirEntry::File(_) => PathKind::File,
        })
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = Self::entry(path).and_then(DirEntry::as_file);
        Ok(file.ok_or(io::ErrorKind::NotFound)?.contents().to_vec())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let folder =
            Self::entry(folder).and_then(DirEntry::as_dir).ok_or(io::ErrorKind::NotFound)?;
        Ok(folder.entries().iter().map(|entry| entry.path().to_owned()).collect())
    }
}

/// A file or folder, either in the bundle or among the caller's [`Files`].
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    /// Whether it is built into the program. Such a path begins with the ruleset's name.
    pub bundled: bool,
    /// The path.
    pub path: PathBuf,
}

impl Location {
    /// A path among the caller's files.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self { bundled: false, path: path.into() }
    }

    /// The folder of the bundled ruleset of this name, if there is one.
    pub fn bundled(name: &str) -> Option<Self> {
        let name = name.to_lowercase().replace(['-', ' '], "_");
        Self::bundled_names()
            .any(|known| known == name)
            .then(|| Self { bundled: true, path: name.into() })
    }

    /// The names of the bundled rulesets, in order.
    pub fn bundled_names() -> impl Iterator<Item = &'static str> {
        BUNDLE.dirs().filter_map(|folder| folder.path().to_str())
    }

    /// What stands at `relative`, from this folder.
    #[must_use]
    pub fn join(&self, relative: impl AsRef<Path>) -> Self {
        Self { bundled: self.bundled, path: self.path.join(relative) }
    }

    /// The folder that it stands in.
    #[must_use]
    pub fn folder(&self) -> Self {
        Self { bundled: self.bundled, path: self.path.parent().unwrap_or(Path::new("")).to_owned() }
    }

    /// The store that holds it.
    pub fn store<'a>(&self, files: &'a dyn Files) -> &'a dyn Files {
        if self.bundled { &Bundle } else { files }
    }

    /// What stands there, if anything does.
    pub fn kind(&self, files: &dyn Files) -> Option<PathKind> {
        self.store(files).kind(&self.path)
    }

    /// What stands directly in this folder, in order of name.
    pub fn list(&self, files: &dyn Files) -> Result<Vec<Location>, Diagnostic> {
        let paths = self.store(files).list(&self.path).map_err(|why| self.unreadable(&why))?;
        Ok(paths.into_iter().sorted().map(|path| Self { bundled: self.bundled, path }).collect())
    }

    /// The file as text: UTF-8, or UTF-16 with a byte order mark. The mark is dropped.
    pub fn read(&self, files: &dyn Files) -> Result<Source, Diagnostic> {
        let bytes = self.store(files).read(&self.path).map_err(|why| self.unreadable(&why))?;
        if bytes.len() > MAX_FILE_BYTES {
            let message = format!("`{self}` is larger than {} MiB", MAX_FILE_BYTES >> 20);
            return Err(Diagnostic::new(Kind::Limit, message).help("split it into smaller files"));
        }
        let (text, encoding, garbled) = encoding_rs::UTF_8.decode(&bytes);
        if garbled || text.contains('\0') {
            let line =
                text.lines().take_while(|line| !line.contains(['\0', '\u{fffd}'])).count() + 1;
            let message = format!("`{self}` is not {} text, from line {line} on", encoding.name());
            return Err(Diagnostic::new(Kind::Io, message).help(
                "save it again with the encoding UTF-8 (in a spreadsheet, as \"CSV UTF-8\")",
            ));
        }
        // Some spreadsheets end their lines with a carriage return alone.
        let text = if text.contains('\n') { text } else { text.replace('\r', "\n").into() };
        Ok(Source { name: self.to_string().into(), text: text.into() })
    }

    /// The file as a cast: CSV if its name ends in `.csv` or `.tsv`, and otherwise TOML.
    pub fn read_cast(&self, files: &dyn Files) -> Result<Cast, Error> {
        let Source { name, text } = self.read(files)?;
        let spreadsheet = self.has_extension("csv") || self.has_extension("tsv");
        Ok(if spreadsheet { Cast::csv(name, text) } else { Cast::toml(name, text) })
    }

    /// Whether its name starts with a dot.
    pub(crate) fn is_hidden(&self) -> bool {
        self.path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    }

    pub(crate) fn has_extension(&self, extension: &str) -> bool {
        self.path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
    }

    fn unreadable(&self, why: &io::Error) -> Diagnostic {
        let message = match why.kind() {
            io::ErrorKind::NotFound => format!("There is no file `{self}`"),
            _ => format!("Can't read `{self}`: {why}"),
        };
        Diagnostic::new(Kind::Io, message)
    }
}

/// As diagnostics name it.
impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match tidy(&self.path) {
            path if path.as_os_str().is_empty() => out.write_str("."),
            path if self.bundled => out.write_str(&path.to_string_lossy().replace('\\', "/")),
            path => path.display().fmt(out),
        }
    }
}
