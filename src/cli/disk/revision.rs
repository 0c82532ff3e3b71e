//! Files as they stood at a git revision.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Disk;
use crate::core::diagnostic::{Diagnostic, Kind};
use crate::session::{Files, Memory, PathKind};

/// One revision of a repository. Its files go by the paths that they have in the working tree.
#[derive(Debug)]
pub struct Revision {
    root: PathBuf,
    /// By its path from the root, each file holds the name of its blob.
    blobs: Memory,
}

/// What git prints, or the first line of its complaint.
fn git(folder: &Path, args: &[&str]) -> io::Result<Vec<u8>> {
    let run = Command::new("git").current_dir(folder).args(args).output();
    let output = run.map_err(|why| io::Error::other(format!("git can't be run: {why}")))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    Err(io::Error::other(complaint.lines().next().unwrap_or_default().replace("fatal: ", "")))
}

impl Revision {
    /// The revision called `name`, of the repository that `path` is in or once was.
    pub fn open(path: &Path, name: &str) -> Result<Self, Diagnostic> {
        Self::list_files(&Disk.identity(path), name).map_err(|why| {
            let message = format!("Can't read the git revision `{name}` of `{}`", path.display());
            Diagnostic::new(Kind::Io, message).help(why.to_string())
        })
    }

    fn list_files(path: &Path, name: &str) -> io::Result<Self> {
        let folder = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
        let up = git(folder, &["rev-parse", "--show-cdup"])?;
        let root = Disk.identity(&folder.join(String::from_utf8_lossy(&up).trim()));
        let listing = git(&root, &["ls-tree", "-r", "-z", "--end-of-options", name])?;
        let mut blobs = Memory::default();
        for entry in String::from_utf8_lossy(&listing).split_terminator('\0') {
            if let Some((blob, path)) =
                entry.split_once(" blob ").and_then(|(_, rest)| rest.split_once('\t'))
            {
                blobs = blobs.with(path, blob);
            }
        }
        Ok(Self { root, blobs })
    }

    fn inside(&self, path: &Path) -> io::Result<PathBuf> {
        let path = self.identity(path);
        Ok(path.strip_prefix(&self.root).or(Err(io::ErrorKind::NotFound))?.to_owned())
    }
}

impl Files for Revision {
    fn kind(&self, path: &Path) -> Option<PathKind> {
        self.blobs.kind(&self.inside(path).ok()?)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let blob = self.blobs.read(&self.inside(path)?)?;
        git(&self.root, &["cat-file", "blob", &String::from_utf8_lossy(&blob)])
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let paths = self.blobs.list(&self.inside(folder)?)?;
        Ok(paths.iter().filter_map(|path| Some(folder.join(path.file_name()?))).collect())
    }

    fn identity(&self, path: &Path) -> PathBuf {
        Disk.identity(&self.blobs.identity(path))
    }
}
