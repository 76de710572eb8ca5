//! `kiwi --bench`: finding, choosing and running cases, and delivering the report.

use crate::project::*;

const JSON: &str = "--bench --time 1 --format json";

fn three_cases() -> Project {
    let first = case("parse", "1") + &case("print", "1");
    Project::with(&[
        ("a.bench.kiwi", &first),
        ("sub/b.bench.kiwi", &case("sort", "1")),
    ])
}

#[test]
fn finds_suites_and_marked_files_only() {
    let project = three_cases();
    project.write("marked.kiwi", "@bench::mark\nfn work() 1 end");
    project.write("program.kiwi", "# could use @bench::mark\nthrow \"ran\"");
    project.write(".hidden/c.bench.kiwi", &case("hidden", "1"));
    project.write("build/d.bench.kiwi", &case("ignored", "1"));
    project.write(".gitignore", "build/\n");
    let listed = project.kiwi("--bench --list").exits(0).out;
    assert_eq!(
        listed,
        "a.bench.kiwi/parse\na.bench.kiwi/print\nmarked.kiwi/work\nsub/b.bench.kiwi/sort\n"
    );
}

#[test]
fn filters_by_substring_or_glob() {
    let project = three_cases();
    assert_eq!(
        project.kiwi("--bench --list --filter sub/").out,
        "sub/b.bench.kiwi/sort\n"
    );
    assert_eq!(
        project.kiwi("--bench --filter p*t . --list").out,
        "a.bench.kiwi/print\n"
    );
    project
        .kiwi("--bench --filter nothing")
        .exits(2)
        .warns("no case matches `nothing`");
}

#[test]
fn wrong_usage_exits_with_2() {
    Project::with(&[])
        .kiwi("--bench")
        .exits(2)
        .warns("no benchmarks found");
    let refusals = [
        ("--bench missing", "cannot open missing"),
        ("--bench --shard 3/2", "K from 1 to N"),
        ("--bench --timeout 0", "seconds"),
        ("--bench --fail-on-missing", "--against"),
        ("--bench --time 0", "milliseconds"),
        ("--bench --fail-above 5%", "--against"),
        ("--bench --against sub --fail-above 0.05", "5%"),
        ("--bench --output report.pdf", "add --format"),
        ("--bench --output nowhere/run.json", "cannot write"),
        ("--bench --stats", "cannot be used"),
        ("--stats --quick", "cannot be used"),
    ];
    let project = three_cases();
    for (arguments, message) in refusals {
        assert_eq!(project.kiwi(arguments).exits(2).warns(message).out, "");
    }
}

#[test]
fn a_failure_does_not_stop_the_rest() {
    let cases = format!(
        "bench::register(\"bad\", with do [][3] end)\n{}",
        case("good", "1")
    );
    let project = Project::with(&[
        ("a.bench.kiwi", "fn broken("),
        ("b.bench.kiwi", &cases),
        (
            "c.bench.kiwi",
            "bench::register(\"quits\", with do exit 0 end)",
        ),
    ]);
    let outcomes = project.kiwi(JSON).exits(1).outcomes();
    assert_eq!(
        outcomes,
        ["(file) failed", "bad failed", "good ok", "quits failed"]
    );
    project
        .kiwi("--bench --quick")
        .prints("(b.bench.kiwi:1)")
        .prints("1 measured, 3 failed");
}

#[test]
fn run_all_hands_its_cases_over_where_it_stands() {
    let script = r#"fio::write("fixture", "x")
        bench::register("read", with do println fio::read("fixture") + "muted" end)
        bench::register("other", with do end)
        results = bench::run_all(1, 0)
        bench::run_all(1, 0)
        fio::remove("fixture")
        bench::register("late", with do end)
        println ["main", __main__(), results[1].batch > 0]"#;
    let project = Project::with(&[("old.bench.kiwi", script)]);
    let ran = project.kiwi(JSON).exits(0).warns(r#"["main", true, true]"#);
    assert_eq!(ran.outcomes(), ["read ok", "other ok", "late ok"]);
    assert!(!ran.err.contains("muted"));
    project.kiwi("--bench --list").exits(0).prints("/read\n");
    project
        .kiwi("--bench --quick --filter read")
        .exits(0)
        .warns("fewer results");
}

#[test]
fn stages_and_tests_are_opt_in() {
    let script = r#"bench::register("plain", with do end)
        bench::register("slow", with do end, stages: ["e2e"])
        tester::register_test("test", with do end)"#;
    let project = Project::with(&[("a.bench.kiwi", script)]);
    assert_eq!(
        project.kiwi(JSON).exits(0).outcomes(),
        ["plain ok", "slow skipped"]
    );
    let all = project.kiwi(&format!("{JSON} --stage e2e --tests"));
    assert_eq!(all.outcomes(), ["plain ok", "slow ok", "test ok"]);
}

#[test]
fn shards_merge_into_the_whole() {
    let project = three_cases();
    for shard in 1..=4 {
        project
            .kiwi(&format!(
                "--bench --time 1 --shard {shard}/4 --output {shard}.json"
            ))
            .exits(0);
    }
    let merged = project
        .kiwi("--report 1.json 2.json 3.json 4.json --format json")
        .exits(0);
    assert_eq!(merged.outcomes(), ["parse ok", "print ok", "sort ok"]);
    project.kiwi("--bench --time 1 --output all.json").exits(0);
    project
        .kiwi("--report all.json all.json")
        .exits(2)
        .warns("more than one");
}

#[test]
fn the_extension_implies_the_format() {
    let project = three_cases();
    let formats = [
        ("r.md", "### Bench"),
        ("r.csv", "\u{feff}file,name,"),
        ("r.html", "<!DOCTYPE"),
        ("r.bmf", "{\n  \"a.bench"),
    ];
    for (file, start) in formats {
        project
            .kiwi(&format!("--bench --quick --output {file}"))
            .exits(0)
            .prints("3 measured");
        assert!(project.read(file).starts_with(start), "{file}");
    }
}

#[test]
fn colour_honours_no_color() {
    let project = three_cases();
    let mut command = project.command("--bench --quick");
    command.env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR");
    assert!(Ran::of(&mut command).out.contains('\u{1b}'));
    assert!(!Ran::of(command.env("NO_COLOR", "1")).out.contains('\u{1b}'));
}

#[test]
fn a_script_can_run_a_suite_that_includes_itself() {
    let project = three_cases();
    let script = "@bench::mark(time: 1)\nfn own() 1 end\nprintln bench::suite(filter: \"own\").map(with (r) do r.file end)";
    project.write("script.kiwi", script);
    project
        .kiwi("script.kiwi")
        .exits(0)
        .prints("1 measured\n[\"script.kiwi\"]\n");
}
