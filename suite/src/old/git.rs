//! Writes a git revision's files to a temporary folder, leaving the repository as it is.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::Observer;
use crate::discovery::repository_root;

const UNSHALLOW: &str =
    "run `git fetch --unshallow`, or in GitHub Actions check out with `fetch-depth: 0`";

/// A copy of the commit at which the work tree left a revision.
pub struct Checkout {
    pub tree: PathBuf,
    pub commit: String,
    /// Says which commit that is.
    pub label: String,
}

impl Checkout {
    /// `inside` is any path in the repository. The copy goes into `folder`.
    pub fn of(
        revision: &str,
        inside: &Path,
        folder: &Path,
        observer: &dyn Observer,
    ) -> Result<Self, String> {
        let root = repository_root(inside).ok_or_else(|| {
            format!("`{revision}` is not a folder, and this is not a git repository: give --against a folder, or use --baseline")
        })?;
        git(root, None, &["rev-parse", "--git-dir"])?;
        let tip = commit_id(root, revision).ok_or_else(|| explain_missing(root, revision))?;
        let commit = merge_base(root, revision, &tip)?;
        let short: String = commit.chars().take(7).collect();
        let label = match commit == tip {
            true => format!("{revision} at {short}"),
            false => format!("{short}, the merge base of {revision} and HEAD"),
        };
        let checkout = Self {
            tree: folder.join("tree"),
            commit,
            label,
        };
        extract(root, &checkout.commit, &checkout.tree, folder, observer)?;
        Ok(checkout)
    }
}

/// What has landed on a revision since this branch left it is not this branch's doing.
fn merge_base(repository: &Path, revision: &str, tip: &str) -> Result<String, String> {
    match git(repository, None, &["merge-base", tip, "HEAD"]) {
        Ok(commit) => Ok(commit.trim().into()),
        Err(_) if is_shallow(repository) => Err(format!(
            "this shallow clone lacks the merge base of `{revision}` and HEAD: {UNSHALLOW}"
        )),
        Err(_) => Err(format!(
            "`{revision}` and HEAD have no commit in common: check it out in another folder, and give --against that"
        )),
    }
}

/// Goes through an index of its own in `folder`. `git archive` would leave out `export-ignore` files.
fn extract(
    repository: &Path,
    id: &str,
    target: &Path,
    folder: &Path,
    observer: &dyn Observer,
) -> Result<(), String> {
    std::fs::create_dir_all(target).map_err(|cause| cause.to_string())?;
    let index = folder.join(format!("index-{id}"));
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
            true => extract(&submodule, id, &target.join(path), folder, observer)?,
            false => observer.warn(&format!(
                "the old side lacks the submodule {path}: fetch its commit {id}"
            )),
        }
    }
    Ok(())
}

/// The commit that the repository around `inside` is at.
pub fn head(inside: &Path) -> Option<String> {
    commit_id(repository_root(inside)?, "HEAD")
}

fn is_shallow(repository: &Path) -> bool {
    git(repository, None, &["rev-parse", "--is-shallow-repository"])
        .is_ok_and(|answer| answer.trim() == "true")
}

/// Whether the repository around `inside` knows `revision`.
pub fn is_revision(revision: &str, inside: &Path) -> bool {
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
    if commit_id(repository, &remote).is_some() {
        format!("git knows no revision `{revision}` here: use --against {remote}")
    } else if is_shallow(repository) {
        format!("this shallow clone lacks `{revision}`: {UNSHALLOW}")
    } else {
        format!(
            "`{revision}` is neither a folder nor a revision that git knows: check its spelling, or run `git fetch`"
        )
    }
}

/// The variables that tie git to one repository. A hook has them set, and they would override the
/// folder that a command runs in. Settings from the command line are kept, as git keeps them.
static LOCAL_VARIABLES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let output = Command::new("git")
        .args(["rev-parse", "--local-env-vars"])
        .output();
    let names = output.map(|output| output.stdout).unwrap_or_default();
    let names = String::from_utf8_lossy(&names);
    names
        .lines()
        .filter(|name| !name.starts_with("GIT_CONFIG_"))
        .map(String::from)
        .collect()
});

fn git(repository: &Path, index: Option<&Path>, arguments: &[&str]) -> Result<String, String> {
    let mut command = Command::new("git");
    command.current_dir(repository);
    for name in &*LOCAL_VARIABLES {
        command.env_remove(name);
    }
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
