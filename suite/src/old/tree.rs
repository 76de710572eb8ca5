//! The old version of a suite's files under `--against`, and which of them goes with each new one.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::checkout::Checkout;
use super::{git, links, renames};
use crate::Observer;
use crate::discovery::{self, Suite, portable_name};
use crate::protocol::{Side, Version};

pub struct OldTree {
    pub label: String,
    pub commit: Option<String>,
    /// Two folders that hold two versions of the same files.
    new: PathBuf,
    old: PathBuf,
    /// The old file that each renamed one was.
    renames: HashMap<PathBuf, PathBuf>,
    /// What stands in the old folder for the new one's git-ignored files and folders.
    ignored: Vec<links::Shared>,
    temporary: PathBuf,
}

impl OldTree {
    /// `target` is a revision or a folder. What has to be written goes into `temporary`.
    pub fn open(
        target: &str,
        suite: &mut Suite,
        temporary: &Path,
        observer: &dyn Observer,
    ) -> Result<Self, String> {
        let inside = &suite.paths[0];
        let mut checkout = None;
        let (label, commit, new, old) = if !suite.here.join(target).is_dir() {
            let (commit, label) = git::fork_point(target, inside)?;
            let checkout = checkout.insert(Checkout::new(&suite.root, temporary)?);
            checkout.switch_to(&commit, observer)?;
            (
                label,
                Some(commit),
                suite.root.clone(),
                checkout.tree.clone(),
            )
        } else if git::is_revision(target, inside) {
            return Err(format!(
                "`{target}` is both a folder and a revision: write ./{target} or {target}~0"
            ));
        } else {
            let old = discovery::locate(&suite.here, Path::new(target))?;
            // An old copy that lies inside the suite's folder is no part of the suite.
            if !suite.paths.iter().any(|path| path.starts_with(&old)) {
                suite.files.retain(|file| !file.starts_with(&old));
            }
            (target.into(), None, counterpart(&old, suite), old)
        };
        let mut tree = Self {
            label,
            commit,
            new,
            old,
            renames: HashMap::new(),
            ignored: Vec::new(),
            temporary: temporary.into(),
        };
        tree.renames = tree.find_renames(suite);
        if tree.is_identical() {
            observer.warn(&format!(
                "the old side, {}, is identical to the new, so this run can show no change",
                tree.label
            ));
        }
        if let Some(checkout) = &checkout {
            tree.ignored = checkout.share_ignored()?;
        }
        Ok(tree)
    }

    /// The name of a path that a script has used, if it stands for a git-ignored one.
    pub fn ignored_name(&self, path: &Path) -> Option<String> {
        let is_shared = self.ignored.iter().any(|shared| shared.holds(path));
        (is_shared && self.to_new(path)?.exists()).then(|| portable_name(path, &self.old))
    }

    fn to_old(&self, path: &Path) -> Option<PathBuf> {
        Some(self.old.join(path.strip_prefix(&self.new).ok()?))
    }

    fn to_new(&self, path: &Path) -> Option<PathBuf> {
        Some(self.new.join(path.strip_prefix(&self.old).ok()?))
    }

    fn find_renames(&self, suite: &Suite) -> HashMap<PathBuf, PathBuf> {
        let mut come = suite.files.clone();
        come.retain(|file| self.to_old(file).is_some_and(|old| !old.exists()));
        if come.is_empty() {
            return HashMap::new();
        }
        let mut gone = suite
            .files_in(std::slice::from_ref(&self.old))
            .unwrap_or_default();
        gone.retain(|file| self.to_new(file).is_some_and(|new| !new.exists()));
        renames::find(&gone, &come)
    }

    /// Whether every old file is unchanged, and there is no new source.
    fn is_identical(&self) -> bool {
        let is_unchanged = |old: PathBuf| {
            self.to_new(&old)
                .is_some_and(|new| have_same_contents(&old, &new))
        };
        let is_new_source = |new: PathBuf| {
            discovery::is_source(&new)
                && !new.starts_with(&self.old)
                && self.to_old(&new).is_none_or(|old| !old.exists())
        };
        discovery::walk(&self.old).flatten().all(is_unchanged)
            && !discovery::walk(&self.new).flatten().any(is_new_source)
    }

    fn version(&self, side: Side, text: &Path, path: &Path, suite: &Suite) -> Version {
        let name = self
            .to_new(text)
            .filter(|_| side == Side::Old)
            .unwrap_or_else(|| text.into());
        Version {
            side,
            name: portable_name(&name, &suite.root),
            text: text.into(),
            path: path.into(),
            working_directory: self
                .folder(&suite.here)
                .unwrap_or_else(|| suite.here.clone())
                .into(),
            tree: self.old.clone().into(),
            tree_name: portable_name(&self.new, &suite.root),
            ignored: self.ignored.clone(),
            fatal: None,
        }
    }

    /// Where to look for the old self of each case of `file`: in its old version, and then in its
    /// new text among the old files.
    pub fn versions_of(&self, file: &Path, suite: &Suite) -> Vec<Version> {
        let own = self
            .renames
            .get(file)
            .cloned()
            .or_else(|| self.to_old(file))
            .filter(|old| old.is_file());
        let place = file
            .parent()
            .and_then(|folder| Some(self.folder(folder)?.join(file.file_name()?)));
        let own = own.map(|old| self.version(Side::Old, &old, &old, suite));
        own.into_iter()
            .chain(place.map(|place| self.version(Side::Grafted, file, &place, suite)))
            .collect()
    }

    /// The old files in the suite's folders that no new file goes with.
    pub fn deleted(&self, suite: &Suite) -> Vec<Version> {
        let folders = suite
            .paths
            .iter()
            .filter_map(|path| self.to_old(path))
            .filter(|path| path.is_dir());
        let found = suite
            .files_in(&folders.collect::<Vec<_>>())
            .unwrap_or_default();
        let has_successor = |old: &PathBuf| {
            self.renames.values().any(|renamed| renamed == old)
                || self
                    .to_new(old)
                    .is_some_and(|new| suite.files.contains(&new))
        };
        let deleted = found
            .iter()
            .filter(|old| !has_successor(old) && self.ignored_name(old).is_none());
        deleted
            .map(|old| self.version(Side::Old, old, old, suite))
            .collect()
    }

    /// The old side's folder for a new one. A folder of the user's own is left as it is: if it has
    /// none, this is a stand-in from which `..` leads to its files.
    fn folder(&self, new: &Path) -> Option<PathBuf> {
        let (old, relative) = (self.to_old(new)?, new.strip_prefix(&self.new).ok()?);
        if old.is_dir() || (self.commit.is_some() && fs::create_dir_all(&old).is_ok()) {
            return Some(old);
        }
        let mirror = tempfile::tempdir_in(&self.temporary).ok()?.keep();
        links::mirror_along(&self.old, &mirror, relative).ok()?;
        Some(mirror.join(relative))
    }
}

fn have_same_contents(first: &Path, second: &Path) -> bool {
    let size = |path: &Path| path.metadata().ok().map(|found| found.len());
    size(first) == size(second) && fs::read(first).ok() == fs::read(second).ok()
}

/// What `old` is a copy of: the repository, the working directory or a folder of the suite. It is the
/// one that has the most source files in common with it.
fn counterpart(old: &Path, suite: &Suite) -> PathBuf {
    let folders = suite.paths.iter().filter_map(|path| {
        if path.is_dir() {
            Some(&**path)
        } else {
            path.parent()
        }
    });
    let folders: Vec<&Path> = folders
        .flat_map(Path::ancestors)
        .filter(|folder| !old.starts_with(folder))
        .collect();
    let sources: Vec<PathBuf> = discovery::walk(old)
        .flatten()
        .filter(|file| discovery::is_source(file))
        .collect();
    let in_common = |new: &&Path| {
        let has = |folder: &Path, relative: Option<&Path>| {
            relative.is_some_and(|path| folder.join(path).exists())
        };
        let suites = suite
            .files
            .iter()
            .filter(|file| has(old, file.strip_prefix(new).ok()));
        let others = sources
            .iter()
            .filter(|file| has(new, file.strip_prefix(old).ok()));
        (suites.count(), others.count())
    };
    // Of equals the last one wins. With nothing in common, a folder beside the old one is the likeliest.
    let beside = folders
        .iter()
        .copied()
        .filter(|folder| folder.parent() == old.parent());
    let candidates = folders
        .iter()
        .rev()
        .copied()
        .chain([&*suite.here, &*suite.root])
        .chain(beside);
    candidates
        .max_by_key(in_common)
        .unwrap_or(&suite.root)
        .into()
}
