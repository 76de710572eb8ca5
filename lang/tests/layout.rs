//! The rules of the layout: which folder may import which, and where `unsafe` may stand.

use std::fs;
use std::path::{Path, PathBuf};

/// Each imports only those before it. The files beside them come first, and `engine` last.
const FOLDERS: [&str; 8] = [
    "syntax",
    "resolve",
    "heap",
    "value",
    "semantics",
    "runtime",
    "nodes",
    "build",
];

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let (folders, mut files): (Vec<_>, Vec<_>) = entries.partition(|path| path.is_dir());
    assert!(files.len() <= 15, "{folder:?} has {} files", files.len());
    files.extend(folders.iter().flat_map(|folder| files_in(folder)));
    files
}

/// Each file's path below `src`, and its code without the comments.
fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let read = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let code = text
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        let name = path
            .strip_prefix(&root)
            .unwrap()
            .to_string_lossy()
            .replace('\\', "/");
        (name, code.collect::<Vec<_>>().join("\n"))
    };
    files_in(&root).into_iter().map(read).collect()
}

fn rank(module: &str) -> usize {
    match module {
        "engine" | "lib" | "seam" => FOLDERS.len() + 1,
        _ => FOLDERS
            .iter()
            .position(|it| *it == module)
            .map_or(0, |it| it + 1),
    }
}

/// The first name of each path that starts at the crate. A macro's paths belong to its callers.
fn imports(code: &str) -> Vec<&str> {
    let is_name = |character: char| character.is_alphanumeric() || character == '_';
    let paths = code
        .match_indices("crate::")
        .filter(|(at, _)| !code[..*at].ends_with('$'));
    let rests = paths.map(|(at, start)| &code[at + start.len()..]);
    let groups = rests.flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group[..group.find('}').unwrap()].split(',').collect(),
        None => vec![rest],
    });
    groups
        .filter_map(|path| path.trim().split(|it| !is_name(it)).next())
        .collect()
}

#[test]
fn imports_run_one_way() {
    for (file, code) in sources() {
        let own = file.split(['/', '.']).next().unwrap();
        let to_root =
            "super::".repeat(file.matches('/').count() + usize::from(!file.ends_with("mod.rs")));
        assert!(
            !code.contains(&to_root),
            "{file} leaves its folder by `super`"
        );
        for import in imports(&code).into_iter().filter(|it| *it != "seam") {
            assert!(rank(import) <= rank(own), "{file} imports `{import}`");
            // The crate's root passes on names from every folder.
            assert!(
                !import.starts_with(char::is_uppercase),
                "{file} imports `{import}`"
            );
        }
    }
}

#[test]
fn the_seam_stays_small() {
    let sources = sources();
    let (_, seam) = sources.iter().find(|(file, _)| file == "seam.rs").unwrap();
    assert_eq!(imports(seam), ["build", "nodes", "runtime"]);
}

#[test]
fn unsafe_code_stays_in_its_two_homes() {
    let sources = sources();
    let files: Vec<_> = sources
        .iter()
        .filter(|(_, code)| code.contains("unsafe "))
        .collect();
    for (file, _) in &files {
        assert!(
            file.starts_with("heap/") || file.starts_with("nodes/core/"),
            "{file}"
        );
    }
    assert!((1..=10).contains(&files.len()), "{} files", files.len());
}
