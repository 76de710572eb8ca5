//! Finds the files that hold benchmarks, and names them the same way on every machine.

use std::path::{Path, PathBuf};

/// The nearest folder from `folder` upwards that is a git work tree.
pub fn repository_root(folder: &Path) -> Option<&Path> {
    folder
        .ancestors()
        .find(|folder| folder.join(".git").exists())
}

/// `path` relative to `root` if it is inside it, with `/` between its parts.
pub fn portable_name(path: &Path, root: &Path) -> String {
    let relative = path.strip_prefix(root).unwrap_or(path);
    relative
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// Each file among `paths`, and the benchmark files under each folder, in order and once each.
fn files(paths: &[PathBuf], with_tests: bool) -> Result<Vec<PathBuf>, String> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        for path in walk(path) {
            let path = path?;
            if holds_benchmarks(&path, with_tests) {
                files.push(path);
            }
        }
    }
    let mut seen = std::collections::HashSet::new();
    files.retain(|file| seen.insert(file.clone()));
    Ok(files)
}

/// Whether a file is Kiwi source, by its name.
pub fn is_source(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("kiwi") || extension == "🥝")
}

/// The files under a folder that are neither hidden nor git-ignored, in order.
pub fn walk(folder: &Path) -> impl Iterator<Item = Result<PathBuf, String>> + use<> {
    let entries = ignore::WalkBuilder::new(folder)
        .require_git(false)
        .sort_by_file_name(Ord::cmp)
        .build();
    let paths = entries.map(|entry| {
        entry
            .map(ignore::DirEntry::into_path)
            .map_err(|error| error.to_string())
    });
    paths.filter(|path| path.as_ref().map_or(true, |path| path.is_file()))
}

fn holds_benchmarks(path: &Path, with_tests: bool) -> bool {
    if !is_source(path) {
        return false;
    }
    if path
        .with_extension("")
        .extension()
        .is_some_and(|extension| extension == "bench")
    {
        return true;
    }
    let marks = ["@bench::mark", "@tester::test", "tester::register_test"];
    let marks = &marks[..if with_tests { marks.len() } else { 1 }];
    // Only a line that starts so counts: a mention in a comment must not get a program run.
    let is_marked = |line: &str| {
        let code = line.trim_start_matches(['\u{feff}', ' ', '\t']);
        marks
            .iter()
            .any(|mark| code.starts_with(mark) || code.starts_with('@') && code.contains(mark))
    };
    std::fs::read_to_string(path).is_ok_and(|text| text.lines().any(is_marked))
}

/// The files of a run. Its paths are absolute.
pub struct Suite {
    /// The working directory.
    pub here: PathBuf,
    /// Files are named relative to this.
    pub root: PathBuf,
    /// As given; never empty.
    pub paths: Vec<PathBuf>,
    pub files: Vec<PathBuf>,
    with_tests: bool,
}

impl Suite {
    pub fn find(here: &Path, paths: &[PathBuf], with_tests: bool) -> Result<Self, String> {
        let here = locate(here, Path::new("."))?;
        let mut paths = paths
            .iter()
            .map(|path| locate(&here, path))
            .collect::<Result<Vec<_>, _>>()?;
        if paths.is_empty() {
            paths.push(here.clone());
        }
        Ok(Self {
            root: repository_root(&paths[0]).unwrap_or(&here).into(),
            files: files(&paths, with_tests)?,
            here,
            paths,
            with_tests,
        })
    }

    /// The benchmark files in other folders, by this suite's rule.
    pub fn files_in(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
        files(paths, self.with_tests)
    }
}

pub fn locate(here: &Path, path: &Path) -> Result<PathBuf, String> {
    dunce::canonicalize(here.join(path))
        .map_err(|cause| format!("cannot open {}: {cause}", path.display()))
}
