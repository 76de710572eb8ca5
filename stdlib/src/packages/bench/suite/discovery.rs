//! Finds the files that hold benchmarks, and names them the same way on every machine.

use std::path::{Path, PathBuf};

/// The nearest folder from `folder` upwards that is a git work tree.
pub fn repository_root(folder: &Path) -> Option<&Path> {
    folder
        .ancestors()
        .find(|folder| folder.join(".git").exists())
}

/// `path` relative to `root` if it is inside it, with `/` between its parts.
pub(super) fn portable_name(path: &Path, root: &Path) -> String {
    let relative = path.strip_prefix(root).unwrap_or(path);
    relative
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// Each file among `paths`, and the benchmark files under each folder, in order and once each.
pub(super) fn files(paths: &[PathBuf], with_tests: bool) -> Result<Vec<PathBuf>, String> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        for entry in ignore::WalkBuilder::new(path)
            .require_git(false)
            .sort_by_file_name(Ord::cmp)
            .build()
        {
            let path = entry.map_err(|error| error.to_string())?.into_path();
            if holds_benchmarks(&path, with_tests) {
                files.push(path);
            }
        }
    }
    let mut seen = std::collections::HashSet::new();
    files.retain(|file| seen.insert(file.clone()));
    Ok(files)
}

fn holds_benchmarks(path: &Path, with_tests: bool) -> bool {
    let is_kiwi = path
        .extension()
        .is_some_and(|extension| extension == "kiwi" || extension == "🥝");
    if !is_kiwi || !path.is_file() {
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
