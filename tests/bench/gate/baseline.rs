//! `--baseline` and the gate. Allocation counts are exact, so they test the gate without a clock.

use crate::project::*;

const GATE: &str =
    "--bench --time 1 --baseline base.json --fail-above 5% --metric allocs --format json";

fn saved(suite: &str) -> Project {
    let project = Project::with(&[("a.bench.kiwi", suite)]);
    project
        .kiwi("--bench --time 5 --samples 30 --output base.json")
        .exits(0);
    project
}

#[test]
fn only_a_rise_beyond_the_limit_fails() {
    let project = saved(&(case("kept", "100") + &case("gone", "1")));
    project.write("a.bench.kiwi", &(case("kept", "104") + &case("new", "1")));
    let within = project.kiwi(GATE).exits(0);
    assert_eq!(within.outcomes(), ["kept slower", "new added"]);
    assert_eq!(
        within.run().comparison.unwrap().removed,
        ["a.bench.kiwi/gone"]
    );

    project.write("a.bench.kiwi", &case("kept", "106"));
    project.write("failed.json", &project.kiwi(GATE).exits(1).out);
    project
        .kiwi("--report failed.json")
        .exits(1)
        .prints("REGRESSION")
        .prints("+6.0%");
}

#[test]
fn much_more_time_fails() {
    let project = saved(&case("work", "10"));
    project.write("a.bench.kiwi", &case("work", "10000"));
    let gate = "--bench --time 5 --samples 30 --baseline base.json --fail-above 50%";
    project.kiwi(gate).exits(1).prints("slower: REGRESSION");
}

#[test]
fn doubling_both_items_and_work_is_no_regression() {
    let suite = |size: &str| case("work", size).replace("end)", &format!("end, items: {size})"));
    let project = saved(&suite("100"));
    project.write("a.bench.kiwi", &suite("200"));
    assert_eq!(project.kiwi(GATE).exits(0).outcomes(), ["work same"]);
}

#[test]
fn a_gate_never_passes_on_nothing() {
    let project = saved(&case("old", "1"));
    project.write("a.bench.kiwi", &case("renamed", "1"));
    project.kiwi(GATE).exits(2).warns("no case in common");
}

#[test]
fn an_unfit_baseline_is_refused() {
    let project = saved(&case("work", "1"));
    let good = project.read("base.json");
    project
        .kiwi("--bench --baseline base.json --output ./base.json")
        .exits(2)
        .warns("overwrite");
    let damaged = [
        (good.replace("\"schema\": 2", "\"schema\": 3"), "upgrade"),
        (good[..good.len() / 2].to_owned(), "truncated"),
        (project.kiwi("--bench --quick --format json").out, "--quick"),
    ];
    for (text, message) in damaged {
        project.write("base.json", &text);
        project.kiwi(GATE).exits(2).warns(message);
    }
    project.write("base.json", &good.replace("\"cpu\":\"", "\"cpu\":\"Other "));
    project.kiwi(GATE).exits(0).warns("another machine");
}

#[test]
fn cases_take_turns_when_a_run_is_saved_or_compared_with_one() {
    let suite = r#"
        turns = []
        fn note(name)
          turns.push(name) when turns.empty() || turns.last() != name
        end
        bench::register("a", with do note("a") end)
        bench::register("b", with do note("b") end)
        bench::run_all()
        eprintln "turns: ${turns.join("")}."
    "#;
    let project = Project::with(&[("a.bench.kiwi", suite)]);
    for (flags, turns) in [
        ("--format text", "turns: ab."),
        ("--output base.json", "turns: ababababab."),
        ("--baseline base.json", "turns: ababababab."),
    ] {
        let command = format!("--bench --time 1 --samples 500 {flags}");
        project.kiwi(&command).exits(0).warns(turns);
    }
}

#[test]
fn a_case_that_fails_in_a_later_pass_does_not_stop_the_rest() {
    let suite = r#"
        state = {"spoilt": false}
        bench::register("a", with do throw "spoilt" when state.spoilt end)
        bench::register("b", with do state.spoilt = true end)
    "#;
    let project = saved(&case("b", "1"));
    project.write("a.bench.kiwi", suite);
    let ran = project.kiwi(GATE).exits(1);
    assert_eq!(ran.outcomes(), ["a failed", "b faster"]);
}
