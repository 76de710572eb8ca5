//! Counted runs, whose output holds real times and so cannot be compared whole.

use crate::project::*;

#[test]
fn run_makes_exactly_the_calls_asked_for() {
    let ran = run_script(
        r#"calls = []
        result = bench::run("count", with do calls.push(1) end, warmup: 2, iterations: 7)
        println [calls.size(), result.iterations, result.keys()]"#,
    );
    let keys = r#"["name", "iterations", "total", "mean", "median", "min", "max", "stddev"]"#;
    ran.exits(0)
        .prints(&format!("{:52}  mean: ", "bench: count"))
        .prints(&format!("[9, 7, {keys}]"));
}

#[test]
fn the_registry_is_an_ordinary_hashmap() {
    let ran = run_script(
        r#"bench::register("a", with do throw "replaced" end)
        @bench::mark
        fn b() bench::register("late", with do end) end
        bench::register("a", with do end)
        bench::register("gone", with do throw "removed" end)
        bench::register("staged", with do end, stages: "e2e")
        bench::register("skipped", with do throw "skipped" end, skip: "why")
        global.benchmarks.remove("gone")
        fn names(results) results.map(with (r) do r.name end) end
        println names(bench::run_all(1, 0))
        println names(bench::run_all(1, 0, stage: "e2e"))
        global.benchmarks = {}
        println bench::run_all()"#,
    );
    ran.exits(0)
        .prints("[\"a\", \"b\"]\n")
        .prints("[\"a\", \"b\", \"staged\", \"late\"]\n[]\n");
}

#[test]
fn run_all_wraps_a_case_in_its_setup_and_teardown() {
    let ran = run_script(
        r#"log = []
        bench::register("a", with (x) do log.push(x) end, over: [1, 2], input: with (n) do n * 10 end,
          setup: with do log.push("(") end, teardown: with do log.push(")") end)
        bench::run_all(2, 1)
        println log.join(" ")"#,
    );
    ran.exits(0)
        .prints("bench: a/2 ")
        .prints("( 10 10 10 ) ( 20 20 20 )");
}

#[test]
fn a_failure_is_rethrown_after_the_summary() {
    let ran = run_script(
        r#"bench::register("bad", with do throw "first" end)
        bench::register("worse", with do throw "second" end)
        bench::register("good", with do print "x" end)
        try bench::run_all(2, 0) catch (kind, message) println "caught ${message}" end"#,
    );
    let ran = ran
        .exits(0)
        .prints("FAIL first\n")
        .prints("\nxxbench: good ")
        .prints("\ngood  ");
    ran.prints("---\ncaught first\n");
}

#[test]
fn endless_re_entry_is_a_catchable_error() {
    let ran = run_script(
        r#"for name in ["a", "b", "c"] do bench::register(name, with do bench::run_all() end) end
        try bench::run_all() catch (kind, message) println "caught ${message}" end
        println bench::run("outer", with do bench::run("inner", with do end, 1, 0) end, 1, 0).name"#,
    );
    ran.exits(0)
        .prints("caught benchmarks are nested")
        .prints("\nouter\n");
}

#[test]
fn decorators_pass_the_function_through() {
    let ran = run_script(
        r#"@bench::timed
        fn add(a, b = 1) a + b end
        println add(2, b: 5)
        @bench::profile("once", 3, 0)
        fn work() 42 end
        println work()"#,
    );
    ran.exits(0)
        .prints("elapsed: ")
        .prints("ms\n7\nbench: once ")
        .prints("\n42\n");
}

#[test]
fn compare_warns_when_the_lambdas_disagree() {
    let script = r#"bench::compare({"a": with do 1 end, "b": with do 2 end}, time: 1"#;
    run_script(&format!("{script})"))
        .exits(0)
        .prints("baseline")
        .warns("return different values");
    let quiet = run_script(&format!("{script}, quiet: true)"));
    assert_eq!(quiet.out + &quiet.err, "");
}

#[test]
fn sorting_a_captured_list_in_place_is_flagged() {
    let ran = run_script(
        r#"numbers = math::random_set(0, 100000, 5000)
        println bench::report(bench::measure("sort", with do numbers.sort() end, time: 5))"#,
    );
    ran.exits(0).prints("first_call_slow").prints("`input`");
}

#[cfg(unix)]
#[test]
fn ctrl_c_prints_what_has_finished() {
    let script = format!(
        "{ENDLESS}{}bench::mark(endless)\nbench::run_all(1, 0)",
        case("done", "1")
    );
    let project = Project::with(&[("script.kiwi", &script)]);
    interrupt_when_ready(project.command("script.kiwi"))
        .exits(130)
        .prints("Summary")
        .prints("\ndone  ");
}

#[test]
fn a_body_that_uses_up_its_list_is_told_of_input() {
    let script = |options: &str| {
        run_script(&format!(
            "fn suite()\n  calls = 0\n  xs = math::random_set(0, 1000000, 100000)\n  \
             bench::register('sort', do (list_to_sort = xs) calls += 1, list_to_sort.sort() end{options})\n  \
             bench::run_all(5, 3)\n  println \"${{calls}} calls\"\nend\nsuite()"
        ))
    };
    script("")
        .exits(0)
        .prints("8 calls")
        .warns("afresh with `input`");
    assert_eq!(script(", input: do () => xs.clone()").exits(0).err, "");
}

#[test]
fn cases_that_never_run_and_unknown_stages_are_mentioned() {
    let project = Project::with(&[(
        "a.bench.kiwi",
        "bench::register('a', do () => 1, stages: 'e2e')",
    )]);
    project
        .kiwi("a.bench.kiwi")
        .exits(0)
        .warns("kiwi --bench a.bench.kiwi");
    project
        .kiwi("--bench --quick --stage nosuch")
        .warns("no case has the stage `nosuch`; the stages are: e2e");
}
