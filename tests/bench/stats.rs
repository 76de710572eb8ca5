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

fn stats(arguments: &str) -> Ran {
    let project = Project::with(&[]);
    let mut command = project.command(&format!("--stats {arguments}"));
    Ran::of(command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/timings")))
}

#[test]
fn reads_each_tool_s_file_as_its_maker_means_it() {
    let files: [(&str, &[(&str, f64)]); 20] = [
        ("criterion-raw.csv", &[("fold", 0.01)]),
        (
            "error-header.csv --column time_ms",
            &[("error-header.csv", 20.5)],
        ),
        ("go-old.txt", &[("BenchmarkEncode-2", 200.75e-6)]),
        ("google.csv", &[("BM_a/8", 1.0026e-6)]),
        ("google.json --column cpu_time", &[("BM_a/8", 0.6337e-6)]),
        ("google-aggregates.json", &[("BM_a/8", 1.015e-6)]),
        ("hyperfine-2.json", &[("sleep 1", 1005.0)]),
        ("hyperfine.csv", &[("tool-a", 80.0), ("tool-b", 400.0)]),
        ("hyperfine.md", &[("tool-a", 80.0), ("tool-b", 400.0)]),
        (
            "jmh.csv",
            &[("demo.Copy.small", 0.2), ("demo.Copy.large", 48.78)],
        ),
        (
            "jmh.json",
            &[
                ("demo.Copy.small/size=10", 12.5e-6),
                ("demo.Copy.large", 0.5),
            ],
        ),
        (
            "multiline.csv --column duration",
            &[("multiline.csv", 11.5)],
        ),
        ("named-sum.csv", &[("sum", 1.1)]),
        ("preamble.md --column Mean", &[("A", 20e-6), ("B", 10e-6)]),
        (
            "pytest.json",
            &[("test_s[10]", 201.4e-6), ("test_s[100]", 829.6e-6)],
        ),
        (
            "pytest-saved.json",
            &[("test_s[10]", 201.4e-6), ("test_s[100]", 829.6e-6)],
        ),
        (
            "pytest.csv",
            &[
                ("test_x.py::test_s[10]", 201.4e-6),
                ("test_x.py::test_s[100]", 829.6e-6),
            ],
        ),
        ("time-p.txt", &[("real", 50.0), ("user", 0.0), ("sys", 0.0)]),
        (
            "time-unit-column.csv --column real_time",
            &[("BM_a", 29.9e-6)],
        ),
        ("unit-column.csv", &[("load", 0.001)]),
    ];
    for (arguments, expected) in files {
        let run = stats(&format!("{arguments} --format json")).run();
        let mut results = run.results;
        results.retain(|result| result.error.is_none());
        assert_eq!(results.len(), expected.len(), "{arguments}");
        for (result, (name, ms)) in results.iter().zip(expected) {
            let typical = result.typical().unwrap();
            assert_eq!(result.name, *name);
            assert!((typical - ms).abs() <= ms * 1e-3, "{arguments}: {typical}");
        }
    }
}

#[test]
fn a_rate_that_doubles_is_faster_and_a_failure_wins_nothing() {
    stats("rate-old.csv rate-new.csv")
        .exits(0)
        .prints("1.99× faster");
    stats("hyperfine-failed.json")
        .exits(1)
        .prints("crashes  FAIL  it exited with status 1");
    stats("pooled.csv")
        .exits(0)
        .prints("large: 3 timings")
        .prints("ms is assumed");
    stats("pooled.csv --by none --format csv")
        .exits(0)
        .warns("ms is assumed");
}

#[test]
fn a_summary_has_no_figures_of_its_own_making() {
    let run = stats("hyperfine.csv --format json").exits(0).run();
    let second = &run.results[1];
    assert!(second.p99.is_none() && second.median_ci.is_none());
    assert_eq!(second.verdict().unwrap().to_string(), "slower");
    stats("preamble.md").prints("B against A is unclear");
    stats("hyperfine.md --column 1")
        .exits(2)
        .warns("`tool-a` is not a timing");
    stats("jmh.csv --format html").exits(0).prints("48.8 ms");
}

#[test]
fn two_files_are_compared_by_name_under_the_gate() {
    let lines = |name: &str, ns: u32| -> String {
        let line = |run| format!("Benchmark{name} 100 {} ns/op\n", ns + run);
        (0..8).map(line).collect()
    };
    let old = lines("A", 1000) + &lines("B", 5000) + &lines("Gone", 1);
    let new = lines("New", 1) + &lines("B", 5000) + &lines("A", 1100);
    let project = Project::with(&[("old", &old), ("new", &new)]);
    let ran = project.kiwi("--stats old new --format json").exits(0);
    assert_eq!(
        ran.outcomes(),
        ["BenchmarkNew added", "BenchmarkB same", "BenchmarkA slower"]
    );
    project
        .kiwi("--stats old new --fail-above 5%")
        .exits(1)
        .prints("1 regression")
        .prints("removed: BenchmarkGone");
    project.kiwi("--stats old new --fail-above 20%").exits(0);
    project.kiwi("--stats old new --fail-on-missing").exits(1);
    project
        .kiwi("--stats old --fail-above 5%")
        .exits(2)
        .warns("two files");
}
