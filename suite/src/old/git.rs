//! Asks git about a repository's revisions.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use kiwi_harness::record::Commit;

use crate::discovery::repository_root;

const UNSHALLOW: &str =
    "run `git fetch --unshallow`, or in GitHub Actions check out with `fetch-depth: 0`";

/// The commit at which the work tree around `inside` left a revision, and words that say which it is.
pub fn fork_point(revision: &str, inside: &Path) -> Result<(String, String), String> {
    let root = repository_root(inside).ok_or_else(|| {
        format!("`{revision}` is not a folder, and this is not a git repository: give --against a folder, or use --baseline")
    })?;
    git(root, &["rev-parse", "--git-dir"])?;
    let tip = commit_id(root, revision).ok_or_else(|| explain_missing(root, revision))?;
    let commit = merge_base(root, revision, &tip)?;
    let short: String = commit.chars().take(7).collect();
    let label = match commit == tip {
        true => format!("{revision} at {short}"),
        false => format!("{short}, the merge base of {revision} and HEAD"),
    };
    Ok((commit, label))
}

/// The commits of a range `A..B` along first parents, the oldest first, after the one that they start from.
pub fn commits(range: &str, repository: &Path) -> Result<Vec<Commit>, String> {
    let ends = range
        .split_once("..")
        .filter(|(_, end)| !end.starts_with('.') && !end.contains(".."));
    let ends = ends.ok_or_else(|| {
        format!("`{range}` is not a range of commits: write A..B, such as v1.0..main or HEAD~20..")
    })?;
    git(repository, &["rev-parse", "--git-dir"])?;
    let resolve = |revision: &str| {
        let revision = if revision.is_empty() {
            "HEAD"
        } else {
            revision
        };
        commit_id(repository, revision).ok_or_else(|| explain_missing(repository, revision))
    };
    let (start, end) = (resolve(ends.0)?, resolve(ends.1)?);
    let count = git(
        repository,
        &[
            "rev-list",
            "--first-parent",
            "--count",
            &format!("{start}..{end}"),
        ],
    )?;
    let count: usize = count.trim().parse().unwrap_or(0);
    if count == 0 {
        return Err(format!(
            "the range `{range}` holds no commits: write the older one first"
        ));
    }
    let most = format!("--max-count={}", count + 1);
    let listing = git(
        repository,
        &[
            "rev-list",
            "--first-parent",
            "--encoding=UTF-8",
            "--format=%H %s",
            &most,
            &end,
        ],
    )?;
    // Each commit's line comes after one that says `commit ID`.
    let lines = listing.lines().filter(|line| !line.starts_with("commit "));
    let commits = lines
        .filter_map(|line| line.split_once(' '))
        .map(|(commit, subject)| Commit {
            commit: commit.into(),
            subject: subject.into(),
        });
    Ok(commits.rev().collect())
}

/// The paths that differ between two commits, each with whether only one of them has it.
pub fn differences(repository: &Path, commits: [&str; 2]) -> Result<Vec<(PathBuf, bool)>, String> {
    let flags = [
        "diff-tree",
        "-r",
        "-z",
        "--name-status",
        "--no-renames",
        "--ignore-submodules=none",
    ];
    let listing = git(repository, &[&flags[..], &commits].concat())?;
    let fields: Vec<_> = listing.split('\0').collect();
    let entries = fields.as_chunks().0.iter();
    Ok(entries
        .map(|[status, path]| (path.into(), *status != "M"))
        .collect())
}

/// What has landed on a revision since this branch left it is not this branch's doing.
fn merge_base(repository: &Path, revision: &str, tip: &str) -> Result<String, String> {
    match git(repository, &["merge-base", tip, "HEAD"]) {
        Ok(commit) => Ok(commit.trim().into()),
        Err(_) if is_shallow(repository) => Err(format!(
            "this shallow clone lacks the merge base of `{revision}` and HEAD: {UNSHALLOW}"
        )),
        Err(_) => Err(format!(
            "`{revision}` and HEAD have no commit in common: check it out in another folder, and give --against that"
        )),
    }
}

/// The files and folders that an ignore rule names.
pub fn ignored(repository: &Path) -> Result<Vec<String>, String> {
    let listing = [
        "--porcelain",
        "-z",
        "--ignored=matching",
        "--untracked-files=all",
    ];
    let quick = ["--no-renames", "--ignore-submodules"];
    let entries = git(repository, &[&["status"][..], &listing, &quick].concat())?;
    let paths = entries
        .split('\0')
        .filter_map(|entry| entry.strip_prefix("!! "));
    Ok(paths
        .map(|path| path.trim_end_matches('/').into())
        .collect())
}

/// The commit that the repository around `inside` is at.
pub fn head(inside: &Path) -> Option<String> {
    commit_id(repository_root(inside)?, "HEAD")
}

fn is_shallow(repository: &Path) -> bool {
    git(repository, &["rev-parse", "--is-shallow-repository"])
        .is_ok_and(|answer| answer.trim() == "true")
}

/// Whether the repository around `inside` knows `revision`.
pub fn is_revision(revision: &str, inside: &Path) -> bool {
    repository_root(inside).is_some_and(|root| commit_id(root, revision).is_some())
}

pub fn commit_id(repository: &Path, revision: &str) -> Option<String> {
    let commit = format!("{revision}^{{commit}}");
    let id = git(
        repository,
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
        format!("git knows no revision `{revision}` here: use {remote}")
    } else if is_shallow(repository) {
        format!("this shallow clone lacks `{revision}`: {UNSHALLOW}")
    } else {
        format!("git knows no revision `{revision}`: check its spelling, or run `git fetch`")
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

fn git(repository: &Path, arguments: &[&str]) -> Result<String, String> {
    output_of(command(repository), arguments)
}

/// Runs git on the repository's objects, but with another work tree and index.
pub fn run_in_copy(
    repository: &Path,
    tree: &Path,
    index: &Path,
    arguments: &[&str],
) -> Result<String, String> {
    let mut command = command(repository);
    // Each of these would make the copy partial, or leave something in the repository.
    for setting in ["sparseCheckout", "splitIndex", "fsmonitor"] {
        command.args(["-c", &format!("core.{setting}=false")]);
    }
    // A hook on the index is meant for the user's own.
    command.args(["-c", "core.hooksPath=/dev/null"]);
    command
        .env("GIT_INDEX_FILE", index)
        .env("GIT_WORK_TREE", tree);
    output_of(command, arguments)
}

fn command(repository: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(repository).arg("--no-optional-locks");
    for name in &*LOCAL_VARIABLES {
        command.env_remove(name);
    }
    command
}

fn output_of(mut command: Command, arguments: &[&str]) -> Result<String, String> {
    let output = command.args(arguments).output();
    let output = output.map_err(|cause| format!("revisions need the git program: {cause}"))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr).replace('\n', " ");
        return Err(format!("git {} failed: {}", arguments[0], complaint.trim()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
