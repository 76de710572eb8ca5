//! At ten times the size, the programs in `growth/` ask for no more memory than their job needs.
//!
//! The first line of each gives a size and a promise. Copying too much shows in the bytes allocated,
//! which do not depend on the machine; `cargo bench --bench speed -- growth` takes the times.

use std::fs;
use std::path::Path;

use crate::run::{MEGABYTE, Outcome, Script};

/// Ends a script by printing to standard error how many bytes its program allocated.
const COUNTING: &str = r#"
rows = bench::hotspots(with do include "program.kiwi" end)
eprint rows.map(do (row) => row.alloc_bytes).sum()"#;

fn run_at(size: u64, mut script: Script) -> Outcome {
    script.command.arg(size.to_string());
    let outcome = script.run();
    assert_eq!(outcome.status, Some(0), "{outcome:?}");
    outcome
}

fn keeps_its_promise(path: &Path) {
    let program = fs::read_to_string(path).unwrap();
    let (size, promise) = program["# size: ".len()..].split_once(", ").unwrap();
    let size: u64 = size.parse().unwrap();
    // An unoptimised build is ten times slower.
    let sizes = [size, 10 * size].map(|it| if cfg!(debug_assertions) { it / 4 } else { it });
    if promise.starts_with("memory: flat") {
        let [small, large] = sizes.map(|size| run_at(size, Script::new(&program)).peak_bytes);
        assert!(large < small + 8 * MEGABYTE, "{path:?}: {small}, {large}");
    } else {
        let script = || Script::new(COUNTING).with_file("program.kiwi", &program);
        let bytes = sizes.map(|size| run_at(size, script()).stderr);
        let [small, large] = bytes.map(|it| it.parse::<u64>().unwrap());
        assert!(large < 20 * small, "{path:?}: {small}, {large}");
    }
}

fn check_folder(name: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/robustness/growth");
    for entry in folder.join(name).read_dir().unwrap() {
        keeps_its_promise(&entry.unwrap().path());
    }
}

#[test]
fn appending_is_linear_however_it_is_written() {
    check_folder("appending");
}

#[test]
fn containers_stay_in_proportion() {
    check_folder("containers");
}
