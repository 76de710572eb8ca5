//! Writes the files of a commit to a temporary folder, leaving the repository as it is.

use std::path::{Path, PathBuf};

use super::{git, links};
use crate::Observer;

pub struct Checkout {
    pub tree: PathBuf,
    repository: PathBuf,
    /// The repository itself and the submodules that have been written, relative to it.
    parts: Vec<PathBuf>,
    commit: String,
}

impl Checkout {
    /// An empty one, in a new folder inside `temporary`.
    pub fn new(repository: &Path, temporary: &Path) -> Result<Self, String> {
        let folder = tempfile::tempdir_in(temporary).map_err(unwritable)?;
        Ok(Self {
            tree: folder.keep().join("tree"),
            repository: repository.into(),
            parts: Vec::new(),
            commit: String::new(),
        })
    }

    /// Writes only the files that differ from those that are there.
    pub fn switch_to(&mut self, commit: &str, observer: &dyn Observer) -> Result<(), String> {
        if self.commit != commit {
            self.extract(Path::new(""), commit, observer)?;
            self.commit = commit.into();
        }
        Ok(())
    }

    /// Goes through an index of its own. `git archive` would leave out `export-ignore` files.
    fn extract(
        &mut self,
        part: &Path,
        commit: &str,
        observer: &dyn Observer,
    ) -> Result<(), String> {
        let (repository, tree) = (self.repository.join(part), self.tree.join(part));
        std::fs::create_dir_all(&tree).map_err(unwritable)?;
        let number = self
            .parts
            .iter()
            .position(|known| known == part)
            .unwrap_or_else(|| {
                self.parts.push(part.into());
                self.parts.len() - 1
            });
        let index = self.tree.with_file_name(format!("index-{number}"));
        let in_copy = |arguments: &[&str]| git::run_in_copy(&repository, &tree, &index, arguments);
        in_copy(&[
            "read-tree",
            "--reset",
            "-u",
            "--no-recurse-submodules",
            commit,
        ])?;

        let entries = in_copy(&["ls-files", "--stage", "-z"])?;
        // A submodule is listed as `160000 ID 0<tab>PATH`.
        let submodules = entries
            .split('\0')
            .filter_map(|entry| entry.strip_prefix("160000 ")?.split_once(" 0\t"));
        for (id, path) in submodules {
            let submodule = repository.join(path);
            match submodule.join(".git").exists() && git::commit_id(&submodule, id).is_some() {
                true => self.extract(&part.join(path), id, observer)?,
                false => observer.warn(&format!(
                    "the old side lacks the submodule {path}: fetch its commit {id}"
                )),
            }
        }
        Ok(())
    }

    /// Makes the work tree's git-ignored files appear here too, and gives their places.
    pub fn share_ignored(&self) -> Result<Vec<links::Shared>, String> {
        let mut places = Vec::new();
        for part in &self.parts {
            let repository = self.repository.join(part);
            for path in git::ignored(&repository)? {
                let place = self.tree.join(part).join(&path);
                // If something is in its way, the old side reports the file as missing.
                links::share(&repository.join(&path), &place, &mut places).ok();
            }
        }
        Ok(places)
    }
}

fn unwritable(cause: std::io::Error) -> String {
    format!("cannot make a temporary folder: {cause}")
}
