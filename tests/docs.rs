//! Runs the Kiwi examples in the README and the docs, and keeps the reference up to date.
//!
//! A block fenced as `kiwi` must run without error. If it has comments that start with `# =>`, they
//! must be exactly what it prints. A block fenced as `kiwi no_run` only has to parse.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use kiwi_stdlib::manual::{self, Section};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(root().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.chain([root().join("README.md")]).collect()
}

/// What is wrong with an example, if anything.
fn check_example(code: &str, runs: bool) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("example.kiwi"), code).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_kiwi"))
        .args((!runs).then_some("--check"))
        .arg("example.kiwi")
        .current_dir(folder.path())
        .output()
        .unwrap();
    if !output.status.success() {
        return Some(String::from_utf8_lossy(&output.stderr).into());
    }
    let promised: Vec<_> = code
        .lines()
        .filter_map(|line| Some(line.split_once("# => ")?.1))
        .collect();
    let printed = String::from_utf8_lossy(&output.stdout);
    let agrees = !runs || promised.is_empty() || printed.lines().eq(promised);
    (!agrees).then(|| format!("It printed:\n{printed}"))
}

#[test]
fn examples_do_what_they_say() {
    let (mut checked, mut failures) = (0, String::new());
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        for block in text.split("\n```kiwi").skip(1) {
            let (options, rest) = block.split_once('\n').unwrap();
            let (code, _) = rest.split_once("\n```").unwrap();
            checked += 1;
            if let Some(fault) = check_example(code, options.trim() != "no_run") {
                failures += &format!("{}:\n{code}\n\n{fault}\n", page.display());
            }
        }
    }
    assert!(checked > 0 && failures.is_empty(), "{failures}");
}

fn reference_page(
    title: &str,
    introduction: &str,
    sections: impl Iterator<Item = Section>,
) -> String {
    let sections: Vec<_> = sections.collect();
    let link = |section: &Section| {
        let anchor = section
            .title
            .to_lowercase()
            .replace(':', "")
            .replace(' ', "-");
        format!("[{}](#{anchor})", section.title)
    };
    let contents: Vec<_> = sections.iter().map(link).collect();
    let mut page = format!(
        "<!-- Generated from the declarations in stdlib/ by `UPDATE_DOCS=1 cargo test --test docs`. -->\n\n\
         # {title}\n\n{introduction} See [how to read these tables](README.md).\n\n{}\n",
        contents.join(" · ")
    );
    for section in &sections {
        page += &format!("\n## {}\n", section.title);
        if !section.introduction.is_empty() {
            page += &format!("\n{}\n", section.introduction);
        }
        if !section.entries.is_empty() {
            page += "\n| Call | Description |\n|---|---|\n";
        }
        for entry in &section.entries {
            let [call, description] =
                [entry.signature(), entry.description()].map(|cell| cell.replace('|', "\\|"));
            page += &format!("| `{call}` | {description} |\n");
        }
    }
    page
}

#[test]
fn the_reference_is_current() {
    let packages = [manual::functions()]
        .into_iter()
        .chain(manual::packages(&kiwi_suite::LIBRARY));
    let pages = [
        (
            "methods.md",
            reference_page(
                "Methods",
                "The methods of built-in values.",
                manual::methods(),
            ),
        ),
        (
            "packages.md",
            reference_page(
                "Functions and packages",
                "None needs an `import`.",
                packages,
            ),
        ),
        (
            "structs.md",
            reference_page("Structs", "None needs a package name.", manual::structs()),
        ),
    ];
    for (name, page) in pages {
        let path = root().join("docs/reference").join(name);
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&path, &page).unwrap();
        }
        let saved = fs::read_to_string(&path).unwrap_or_default();
        assert!(
            saved.lines().eq(page.lines()),
            "{name} is stale: run `UPDATE_DOCS=1 cargo test --test docs`"
        );
    }
}
