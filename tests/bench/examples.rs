//! Every example runs, and prints what it is there to show.

use std::path::Path;

use crate::project::*;

#[test]
fn every_example_runs() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let project = Project::with(&[]);
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        let (flags, expected) = match path.file_name().unwrap().to_str().unwrap() {
            "suite.kiwi" => ("", "\n200 string appends                        50 "),
            "one_off.kiwi" => ("", "200 calls took "),
            "own_timings.kiwi" => ("", "\nstddev: "),
            "compare.kiwi" => ("", "baseline"),
            "lists.bench.kiwi" => ("--bench --quick ", "6 measured"),
            "word_count.kiwi" => ("", " different words"),
            // A Rust program, which `cargo run --example embed` runs.
            "embed.rs" => continue,
            other => panic!("say here what {other} should print"),
        };
        project.write("example.kiwi", &std::fs::read_to_string(&path).unwrap());
        project
            .kiwi(&format!("{flags}example.kiwi"))
            .exits(0)
            .prints(expected);
    }
}

#[test]
fn the_starter_suite_runs() {
    let project = Project::with(&[]);
    project.kiwi("-n first.bench.kiwi").exits(0);
    project
        .kiwi("--bench --quick")
        .exits(0)
        .prints("sort grows as")
        .prints("5 measured");
}
