//! Runs that each released version saved open whole, and serve as baselines. Two saved runs compare.

use serde_json::Value;

use crate::project::*;

const SCHEMA_1: &str = include_str!("saved/schema-1.json");
const SCHEMA_1_AGAINST: &str = include_str!("saved/schema-1-against.json");
const SCHEMA_2: &str = include_str!("saved/schema-2.json");

#[track_caller]
fn assert_holds(whole: &Value, part: &Value) {
    match part {
        Value::Object(fields) => fields
            .iter()
            .for_each(|(key, field)| assert_holds(&whole[key], field)),
        Value::Array(items) if items.first().is_some_and(Value::is_object) => {
            items
                .iter()
                .enumerate()
                .for_each(|(index, item)| assert_holds(&whole[index], item));
        }
        _ => assert_eq!(whole, part),
    }
}

#[test]
fn every_key_is_kept() {
    for text in [SCHEMA_1, SCHEMA_1_AGAINST, SCHEMA_2] {
        let project = Project::with(&[("run.json", text)]);
        let shown = project.kiwi("--report run.json --format json").exits(1).out;
        let mut saved: Value = serde_json::from_str(text).unwrap();
        saved["schema"] = kiwi_harness::record::SCHEMA.into();
        assert_holds(&serde_json::from_str(&shown).unwrap(), &saved);
        for format in ["text", "md", "html"] {
            project
                .kiwi(&format!("--report run.json --format {format}"))
                .prints("sized grows as O(n");
        }
    }
}

#[test]
fn time_decides_against_schema_1() {
    let project = Project::with(&[
        ("base.json", SCHEMA_1),
        ("a.bench.kiwi", &case("work", "100000")),
    ]);
    let gate = "--bench --time 1 --baseline base.json --fail-above 5%";
    project.kiwi(gate).exits(1).prints("slower: REGRESSION");
    project
        .kiwi(&format!("{gate} --metric steps"))
        .exits(1)
        .prints("judged by time");
    project
        .kiwi(&format!("{gate} --metric peak_bytes"))
        .exits(2)
        .warns("has no peak_bytes");
}

#[test]
fn schema_2_is_a_baseline() {
    let project = Project::with(&[
        ("base.json", SCHEMA_2),
        ("a.bench.kiwi", &case("work", "100000")),
    ]);
    let gate = "--bench --time 1 --baseline base.json --fail-above 5% --metric";
    for metric in ["time", "steps", "allocs"] {
        project
            .kiwi(&format!("{gate} {metric}"))
            .exits(1)
            .prints("REGRESSION");
    }
}

#[test]
fn two_saved_runs_are_compared_without_running() {
    let excused = |rounds| case("excused", rounds).replace("end)", "end, fail_above: \"90%\")");
    let project = Project::with(&[]);
    for (name, suite) in [
        (
            "old",
            case("work", "100") + &case("gone", "1") + &excused("100"),
        ),
        (
            "new",
            case("work", "150") + &case("fresh", "1") + &excused("150"),
        ),
    ] {
        project.write("a.bench.kiwi", &suite);
        project
            .kiwi(&format!("--bench --time 1 --output {name}.json"))
            .exits(0);
    }
    std::fs::remove_file(project.path("a.bench.kiwi")).unwrap();
    for command in [
        "--report new.json --baseline old.json",
        "--stats old.json new.json",
    ] {
        let gate = format!("{command} --metric allocs --format json --fail-above");
        let ran = project.kiwi(&format!("{gate} 2%")).exits(1);
        assert_eq!(ratios(&ran), [Some(1.5), None, Some(1.5)]);
        let run = ran.run();
        assert_eq!(run.regressions().count(), 1);
        assert_eq!(run.comparison.unwrap().removed, ["a.bench.kiwi/gone"]);
        project.kiwi(&format!("{gate} 60%")).exits(0);
        project
            .kiwi(&format!("{gate} 60% --fail-on-missing"))
            .exits(1);
        project
            .kiwi(&format!("{command} --output old.json"))
            .exits(2)
            .warns("overwrite");
    }
    for (command, message) in [
        ("--report new.json --fail-above 2%", "add --baseline"),
        ("--report new.json --baseline none.json", "none.json"),
        ("--stats new.json", "is a saved run"),
        ("--stats old.json old.json new.json", "two of them"),
    ] {
        project.kiwi(command).exits(2).warns(message);
    }
}

#[test]
fn a_report_takes_a_unit_and_a_destination() {
    let sample = include_str!("../../harness/src/record/sample.json");
    let project = Project::with(&[("run.json", &sample.replace("n log n", "n²"))]);
    let report = |flags: &str| project.kiwi(&format!("--report run.json {flags}")).exits(1);
    for format in ["text", "md", "html"] {
        report(&format!("--unit ns --format {format}")).prints("16900 ns");
    }
    report("--unit s").prints("0.0000169 s");
    report("--output - --format json").prints("\"unit\": \"ms\"");
    assert!(!project.path("-").exists());

    let csv = report("--format csv")
        .prints(",before,metric\n")
        .prints(",0.0141,time\n")
        .out;
    assert!(csv.is_ascii() && csv.contains(",n^2,"));
    report("--output run.csv");
    assert_eq!(project.read("run.csv"), format!("\u{feff}{csv}"));
}

#[test]
fn described_timings_are_not_shown_as_this_machines() {
    let ran = run_script("print bench::report(bench::describe([1, 2, 3]), \"html\")");
    let page = ran.prints("Timings from a script").out;
    assert!(!page.contains("Processor") && !page.contains("data-seconds"));
}

#[test]
fn nor_are_the_results_of_a_saved_run() {
    let project = Project::with(&[
        (
            "run.json",
            include_str!("../../harness/src/record/sample.json"),
        ),
        (
            "show.kiwi",
            "print bench::report(bench::load(\"run.json\"), \"html\")",
        ),
    ]);
    let page = project
        .kiwi("show.kiwi")
        .prints("Timings from a script")
        .out;
    assert!(!page.contains("Processor"));
}
