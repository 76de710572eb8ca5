//! Writes a git revision's files to a temporary folder, leaving the repository as it is.

use std::path::{Path, PathBuf};
use std::process::Command;

use kiwi_stdlib::packages::bench::suite::repository_root;
use tempfile::TempDir;

/// A copy of a revision, which is deleted when this is dropped.
pub(super) struct Checkout {
    folder: TempDir,
    pub short_id: String,
}

impl Checkout {
    /// `inside` is any path in the repository.
    pub fn of(revision: &str, inside: &Path) -> Result<Self, String> {
        let root = repository_root(inside).ok_or_else(|| {
            format!("`{revision}` is not a folder, and this is not a git repository: give --against a folder, or use --baseline")
        })?;
        git(root, None, &["rev-parse", "--git-dir"])?;
        let id = commit_id(root, revision).ok_or_else(|| explain_missing(root, revision))?;
        let folder = TempDir::with_prefix("kiwi-against-");
        let folder = folder.map_err(|cause| format!("cannot make a temporary folder: {cause}"))?;
        let checkout = Self {
            folder,
            short_id: id.chars().take(7).collect(),
        };
        checkout.extract(root, &id, &checkout.tree())?;
        Ok(checkout)
    }

    pub fn tree(&self) -> PathBuf {
        self.folder.path().join("tree")
    }

    /// Goes through an index of its own. `git archive` would leave out `export-ignore` files.
    fn extract(&self, repository: &Path, id: &str, target: &Path) -> Result<(), String> {
        std::fs::create_dir_all(target).map_err(|cause| cause.to_string())?;
        let index = self.folder.path().join(format!("index-{id}"));
        git(repository, Some(&index), &["read-tree", id])?;
        let prefix = format!("--prefix={}/", target.display());
        git(
            repository,
            Some(&index),
            &["checkout-index", "--all", "--force", &prefix],
        )?;

        let entries = git(repository, Some(&index), &["ls-files", "--stage", "-z"])?;
        // A submodule is listed as `160000 ID 0<tab>PATH`.
        let submodules = entries
            .split('\0')
            .filter_map(|entry| entry.strip_prefix("160000 ")?.split_once(" 0\t"));
        for (id, path) in submodules {
            let submodule = repository.join(path);
            match submodule.join(".git").exists() && commit_id(&submodule, id).is_some() {
                true => self.extract(&submodule, id, &target.join(path))?,
                false => super::warn(&format!(
                    "the old side lacks the submodule {path}: fetch its commit {id}"
                )),
            }
        }
        Ok(())
    }
}

/// Whether the repository around `inside` knows `revision`.
pub(super) fn is_revision(revision: &str, inside: &Path) -> bool {
    repository_root(inside).is_some_and(|root| commit_id(root, revision).is_some())
}

fn commit_id(repository: &Path, revision: &str) -> Option<String> {
    let commit = format!("{revision}^{{commit}}");
    let id = git(
        repository,
        None,
        &[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &commit,
        ],
    );
    Some(id.ok()?.trim().to_owned())
}

fn explain_missing(repository: &Path, revision: &str) -> String {
    let remote = format!("origin/{revision}");
    let shallow = git(repository, None, &["rev-parse", "--is-shallow-repository"]);
    if commit_id(repository, &remote).is_some() {
        format!("git knows no revision `{revision}` here: use --against {remote}")
    } else if shallow.is_ok_and(|answer| answer.trim() == "true") {
        format!(
            "this shallow clone lacks `{revision}`: run `git fetch --unshallow`, or in GitHub Actions check out with `fetch-depth: 0`"
        )
    } else {
        format!(
            "`{revision}` is neither a folder nor a revision that git knows: check its spelling, or run `git fetch`"
        )
    }
}

fn git(repository: &Path, index: Option<&Path>, arguments: &[&str]) -> Result<String, String> {
    let mut command = Command::new("git");
    command.current_dir(repository);
    if let Some(index) = index {
        // Each of these would make the copy partial, or leave something in the repository.
        for setting in ["sparseCheckout", "splitIndex", "fsmonitor"] {
            command.args(["-c", &format!("core.{setting}=false")]);
        }
        command.env("GIT_INDEX_FILE", index);
    }
    let output = command.args(arguments).output();
    let output =
        output.map_err(|cause| format!("--against a revision needs the git program: {cause}"))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr).replace('\n', " ");
        return Err(format!("git {} failed: {}", arguments[0], complaint.trim()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
