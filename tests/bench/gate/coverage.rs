//! The gate passes nothing that it has not checked.

use crate::project::*;

fn sleeper(ms: u32) -> String {
    format!("bench::register(\"nap\", with do task::sleep({ms}) end)")
}

#[test]
fn a_call_that_grows_past_a_second_fails() {
    let project = Project::with(&[
        ("old/a.bench.kiwi", &sleeper(1)),
        ("new/a.bench.kiwi", &sleeper(1_050)),
    ]);
    project
        .kiwi("--bench new --against old --fail-above 2%")
        .exits(1)
        .prints("slower: REGRESSION");
}

#[test]
fn a_few_samples_show_a_large_change() {
    let project = Project::with(&[
        ("old/a.bench.kiwi", &case("work", "100")),
        ("new/a.bench.kiwi", &case("work", "20000")),
    ]);
    project
        .kiwi("--bench new --against old --fail-above 2% --time 1 --samples 5")
        .exits(1);
}

#[test]
fn a_new_case_runs_on_the_old_code() {
    let project = committed(&[
        ("lib.kiwi", &library(10)),
        ("a.bench.kiwi", &case("kept", "1")),
    ]);
    project.write("lib.kiwi", &(library(30) + "fn fresh() 1 end"));
    let fresh = "bench::register(\"fresh\", with do fresh() end)\n";
    project.write(
        "a.bench.kiwi",
        &(case("kept", "1") + &caller("in_old_file", "lib") + fresh),
    );
    project.write("b.bench.kiwi", &caller("in_new_file", "lib"));
    project.write(
        "perf/deep/c.bench.kiwi",
        &caller("in_new_folder", "../../lib"),
    );
    project.write("other.kiwi", &library(1));
    project.write("d.bench.kiwi", &caller("of_new_library", "other"));
    let expected = [
        "kept same",
        "in_old_file slower",
        "fresh added",
        "in_new_file slower",
        "of_new_library added",
        "in_new_folder slower",
    ];
    let ran = project
        .kiwi(&format!("{BY_ALLOCS} HEAD"))
        .exits(1)
        .prints("cannot run on the old code");
    assert_eq!(ran.outcomes(), expected);

    git(&project, "clone -q . .old");
    assert_eq!(
        project
            .kiwi(&format!("{BY_ALLOCS} .old"))
            .exits(1)
            .outcomes(),
        expected
    );
    assert_eq!(git(&project, "-C .old status --porcelain"), "");
    assert!(!project.path(".old/perf").exists());
}

#[test]
fn a_first_suite_is_run_on_the_old_folder() {
    let project = Project::with(&[
        ("old/lib.kiwi", &library(10)),
        ("new/lib.kiwi", &library(20)),
        ("new/perf/a.bench.kiwi", &caller("work", "../lib")),
    ]);
    let ran = project.kiwi(&format!("{BY_ALLOCS} old new/perf")).exits(1);
    assert_eq!(ratios(&ran), [Some(2.0)]);
}

#[test]
fn a_renamed_file_is_followed() {
    let project = committed(&[(
        "perf/a.bench.kiwi",
        &(case("work", "10") + &case("lost", "1")),
    )]);
    project
        .kiwi("--bench --time 1 --output .base.json")
        .exits(0);
    std::fs::remove_dir_all(project.path("perf")).unwrap();
    project.write("benches/b.bench.kiwi", &case("work", "100"));
    let saved = BY_ALLOCS.replace("--against", "--baseline .base.json");
    for gate in [format!("{BY_ALLOCS} HEAD"), saved] {
        let ran = project
            .kiwi(&gate)
            .exits(1)
            .prints("renamed from perf/a.bench.kiwi");
        assert_eq!(ratios(&ran), [Some(10.0)]);
        assert_eq!(
            ran.run().comparison.unwrap().removed,
            ["perf/a.bench.kiwi/lost"]
        );
    }
    project
        .kiwi(&format!("{BY_ALLOCS} HEAD benches"))
        .exits(1)
        .prints("renamed from");
}

#[test]
fn timing_outside_the_gate_is_warned_of() {
    let suite = "fn f() 1 end\nbench::run(\"a\", f, 1, 0)\nbench::measure(\"b\", with do f() end, time: 1)\nbench::compare({\"a\": with do f() end, \"b\": f}, time: 1)\n";
    let project = committed(&[("a.bench.kiwi", &(suite.to_owned() + &case("work", "1")))]);
    let ran = project.kiwi(&format!("{BY_ALLOCS} HEAD")).exits(0);
    let ran = ran
        .warns("a.bench.kiwi:2: what `bench::run`")
        .warns("a.bench.kiwi:3: what `bench::measure`")
        .warns("a.bench.kiwi:4: what `bench::compare`");
    assert_eq!(ran.err.matches("use `bench::register`").count(), 3);
}

#[test]
fn the_old_side_has_its_own_copy_of_ignored_files() {
    let suite = r#"include "deps/helper"
        count = fio::read("count.dat").to_integer() + fio::glob("data", ["**/*.txt"]).size()
        bench::register("work", with do repeat count as i do helper() end end)
        "#;
    let project = committed(&[
        (".gitignore", "*.dat\ndata/\ndeps/\nunused/"),
        (
            "a.bench.kiwi",
            &(suite.to_owned() + "fio::write(\"data/deep/a.txt\", \"spoilt\")"),
        ),
        ("b.bench.kiwi", &caller("untracked", "extra")),
        ("lib.kiwi", &library(10)),
        (
            "deps/helper.kiwi",
            "include \"../lib\"\nfn helper() work() end",
        ),
        ("count.dat", "3"),
        ("data/deep/a.txt", "kept"),
        ("unused/b.bench.kiwi", &case("unused", "1")),
    ]);
    project.write("a.bench.kiwi", suite);
    project.write("lib.kiwi", &library(20));
    project.write("extra.kiwi", &library(1));
    let ran = project.kiwi(&format!("{BY_ALLOCS} HEAD")).exits(1);
    assert_eq!(ran.outcomes(), ["work slower", "untracked not_compared"]);
    assert_eq!(ratios(&ran)[0], Some(2.0));
    let basis = ran.run().comparison.unwrap();
    assert_eq!(
        basis.shared_files,
        ["count.dat", "data", "data/deep/a.txt", "deps/helper.kiwi"]
    );
    assert!(basis.removed.is_empty());
    assert_eq!(project.read("data/deep/a.txt"), "kept");
}

#[test]
fn a_case_that_fails_on_the_old_side_is_shown_and_passes() {
    let project = committed(&[(
        "a.bench.kiwi",
        "bench::register(\"mended\", with do throw \"out of order\" end)",
    )]);
    project
        .kiwi("--bench --time 1 --output .base.json")
        .exits(1);
    project.write("a.bench.kiwi", &case("mended", "1"));
    for old in ["--against HEAD", "--baseline .base.json"] {
        let gate = format!("--bench --time 1 {old} --fail-above 2%");
        for (format, word) in [
            ("text", "not compared"),
            ("md", "not compared"),
            ("html", "not compared"),
            ("json", "not_compared"),
            ("csv", "not_compared"),
        ] {
            project
                .kiwi(&format!("{gate} --format {format}"))
                .exits(0)
                .prints(word)
                .prints("out of order");
        }
        let ran = project.kiwi(&format!("{gate} --fail-on-missing")).exits(1);
        assert!(
            ran.out
                .ends_with("1 missing; 0 compared, 1 not compared, 0 unclear\n"),
            "{}",
            ran.out
        );
    }
}

#[test]
fn a_removed_case_fails_only_if_asked() {
    let project = committed(&[
        ("a.bench.kiwi", &case("kept", "1")),
        ("b.bench.kiwi", &case("gone", "1")),
    ]);
    git(&project, "rm -q b.bench.kiwi");
    project.kiwi(&format!("{BY_ALLOCS} HEAD")).exits(0);
    project.write(
        "run.json",
        &project
            .kiwi(&format!("{BY_ALLOCS} HEAD --fail-on-missing"))
            .exits(1)
            .out,
    );
    project
        .kiwi("--report run.json")
        .exits(1)
        .prints("removed: b.bench.kiwi/gone");
}

#[test]
fn a_report_needs_each_shard_once_and_of_one_revision() {
    let project = committed(&[
        ("a.bench.kiwi", &(case("a", "1") + &case("b", "1"))),
        (".gitignore", "*.json"),
    ]);
    let save = |shard: &str, name: &str| {
        project
            .kiwi(&format!(
                "--bench --time 1 --shard {shard} --output {name}.json"
            ))
            .exits(0)
    };
    save("1/2", "1");
    save("2/2", "2");
    save("2/3", "third");
    commit(&project);
    save("2/2", "later");
    project.write("a.bench.kiwi", &(case("a", "2") + &case("b", "1")));
    save("1/2", "edited");
    project.kiwi("--report 2.json 1.json").exits(0);
    let refusals = [
        ("1.json", "shard 2/2 is missing"),
        ("third.json", "shards 1/3, 3/3 are missing"),
        ("1.json 2.json 1.json", "shard 1/2 is given twice"),
        ("1.json third.json", "different numbers"),
        ("1.json later.json", "different revisions"),
        ("edited.json later.json", "different revisions"),
    ];
    for (files, message) in refusals {
        project
            .kiwi(&format!("--report {files}"))
            .exits(2)
            .warns(message);
    }
}

#[test]
fn a_case_has_its_own_limit() {
    let limited = |rounds, limit: &str| {
        case("dear", rounds).replace("end)", &format!("end, fail_above: {limit})"))
    };
    let project = committed(&[("a.bench.kiwi", &case("dear", "100"))]);
    let gate = format!("{BY_ALLOCS} HEAD");
    project.write("a.bench.kiwi", &limited("140", "\"50%\""));
    project
        .kiwi(&gate)
        .exits(0)
        .prints("its own limit is 50.0%");
    project.write("a.bench.kiwi", &limited("101", "\"0%\""));
    project.kiwi(&gate).exits(1).prints("\"regression\":true");
    project.write("a.bench.kiwi", &limited("100", "50"));
    project
        .kiwi(&gate)
        .exits(1)
        .prints("a percentage with its sign");
}

#[test]
fn a_file_that_can_be_loaded_only_once_is_judged_on_that_load() {
    let once = |rounds| {
        format!(
            "throw \"loaded twice\" when fio::exists(\"mark\")\nfio::write(\"mark\", \"\")\n{}",
            case("work", rounds)
        )
    };
    let project = committed(&[("a.bench.kiwi", &once("10"))]);
    project.write("a.bench.kiwi", &once("10000"));
    let ran = project.kiwi("--bench --against HEAD --fail-above 2% --time 1 --samples 30");
    ran.exits(1)
        .prints("REGRESSION")
        .prints("a further load failed: loaded twice");
}
