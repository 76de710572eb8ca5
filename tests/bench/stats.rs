//! `kiwi --stats`. The forms that it reads are tested beside the reader.

use std::fs::File;

use crate::project::*;

#[test]
fn describes_standard_input() {
    let project = Project::with(&[("times", "1 ms\n2000 us\n0.006 s\n")]);
    let ran = Ran::of(
        project
            .command("--stats")
            .stdin(File::open(project.path("times")).unwrap()),
    );
    ran.exits(0)
        .prints("stdin: 3 timings")
        .prints("median   2.00 ms")
        .prints("█");
}

#[test]
fn compares_files_and_hyperfine_commands() {
    let hyperfine = r#"{"results": [{"command": "quick", "times": [1, 1.1, 1.2, 1.3, 1.4, 1.5]}]}"#;
    let project = Project::with(&[("a.txt", "[20, 21, 22, 23, 24, 25]"), ("b.json", hyperfine)]);
    let ran = project
        .kiwi("--stats a.txt b.json --unit s --format json")
        .exits(0);
    assert_eq!(ran.outcomes(), ["a.txt baseline", "quick faster"]);
    project
        .kiwi("--stats a.txt b.json --unit s")
        .prints("quick is 18.0× faster than a.txt");
}

#[test]
fn a_bad_value_is_named_with_its_file_and_line() {
    let project = Project::with(&[("t.csv", "a,b\n1,2\n3,x\n")]);
    project
        .kiwi("--stats t.csv --column b")
        .exits(2)
        .warns("t.csv: line 3: `x`");
    project
        .kiwi("--stats t.csv --column a --output t.csv")
        .exits(2)
        .warns("overwrite");
    project
        .kiwi("--stats t.csv --column a --output t.html")
        .exits(0);
    assert!(project.read("t.html").contains("Distribution"));
}
