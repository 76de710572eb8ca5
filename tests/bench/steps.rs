//! Steps and peak memory: exact counts, as results, metrics and witnesses.

use kiwi_harness::record::Flag;

use crate::project::*;

fn counts(suite: &str) -> Vec<kiwi_harness::record::CaseResult> {
    let project = Project::with(&[("a.bench.kiwi", suite)]);
    project
        .kiwi("--bench --time 1 --format json")
        .exits(0)
        .run()
        .results
}

#[test]
fn ten_times_the_data_takes_about_ten_times_the_steps() {
    let bodies = [
        "xs.contains(-1)",
        "-1 in xs",
        "xs == ys",
        "xs.sum()",
        "xs.join(\",\")",
        "xs + ys",
        "table.keys()",
        "text + text",
        "text.matches(\"[0-9,]+x\")",
        "json::stringify(xs)",
        "stat::mean(xs)",
        "[].push(xs)",
        "xs.clone().reverse().sort()",
        "task::spawn(with do xs.sum() end)",
    ];
    let [small, large] = [1_000, 10_000].map(|size| {
        let cases = bodies.iter().enumerate();
        let cases = cases.map(|(index, body)| format!("bench::register(\"{index}\", with do {body} end)\n"));
        counts(&format!(
            "xs = [100001 to {}]\nys = xs.clone()\ntext = xs.join(\",\")\ntable = {{}}\nfor x in xs do table[x] = x end\n{}",
            100_000 + size,
            cases.collect::<String>()
        ))
    });
    for ((body, small), large) in bodies.iter().zip(small).zip(large) {
        let ratio = large.exact_steps().unwrap() as f64 / small.exact_steps().unwrap() as f64;
        assert!((7.0..16.0).contains(&ratio), "{body}: {ratio}");
    }
}

#[test]
fn a_count_leaves_out_hooks_and_says_when_it_is_not_exact() {
    let results = counts(
        r#"seen = []
        bench::register("bare", with (n) do n + 1 end, over: [5])
        bench::register("staged", with (n) do n + 1 end, input: with do [1 to 500].sum() end, setup: with do [1 to 500] end)
        bench::register("grows", with do repeat seen.push(1).size() % 7 + 1 as i do [i] end end)"#,
    );
    assert!(results[0].steps.is_some() && results[0].exact_steps() == results[1].exact_steps());
    assert!(results[2].has(Flag::InexactSteps));
}

#[test]
fn a_small_rise_in_work_fails_against_a_run_from_another_machine() {
    let project = Project::with(&[("a.bench.kiwi", &case("work", "1000"))]);
    project.kiwi("--bench --time 5 --output base.json").exits(0);
    let foreign = project
        .read("base.json")
        .replace("\"cpu\":\"", "\"cpu\":\"Other ");
    project.write("base.json", &foreign);
    let gate = "--bench --time 5 --baseline base.json --fail-above";
    project
        .kiwi(&format!("{gate} 0% --metric steps"))
        .exits(0)
        .prints("same");
    project.write("a.bench.kiwi", &case("work", "1021"));
    project
        .kiwi(&format!("{gate} 2%"))
        .exits(1)
        .prints("REGRESSION");
    project
        .kiwi(&format!("{gate} 0% --metric steps"))
        .exits(1)
        .prints("+2.1%");

    project.write(
        "base.json",
        &foreign.replace("\"steps_version\":", "\"steps_version\":99"),
    );
    project
        .kiwi(&format!("{gate} 900%"))
        .exits(0)
        .warns("another definition");
}

#[test]
fn equal_steps_do_not_excuse_a_longer_sleep() {
    let sleeper = |ms| format!("bench::register(\"nap\", with do task::sleep({ms}) end)");
    let project = Project::with(&[
        ("old/a.bench.kiwi", &sleeper(1)),
        ("new/a.bench.kiwi", &sleeper(200)),
    ]);
    project
        .kiwi("--bench new --against old --fail-above 2%")
        .exits(1)
        .prints("(equal)")
        .prints("the cause is memory access or waiting");
}

#[test]
fn the_peak_is_what_one_call_holds_at_once() {
    let results = counts(
        r#"held = "x" * 9000000
        bench::register("in turn", with do repeat 10 as i do ("x" * (100000 + i)).size() end end)
        bench::register("at once", with do [1 to 10].map(with (i) do "x" * (100000 + i) end) end)"#,
    );
    let peaks: Vec<_> = results
        .iter()
        .map(|result| result.peak_bytes.unwrap() / 100_000)
        .collect();
    assert!(peaks[0] <= 2 && (10..=12).contains(&peaks[1]), "{peaks:?}");
}

#[test]
fn growth_is_fitted_to_steps() {
    let results = counts(
        r#"fn fib(n) n < 2 ? n : fib(n - 1) + fib(n - 2) end
        sizes = [100, 1000, 10000, 100000]
        bench::register("fib", with (n) do fib(n) end, over: [5, 10, 15, 20])
        bench::register("size", with (xs) do xs.size() end, over: sizes, input: with (n) do [1 to n] end)
        bench::register("root", with (n) do repeat math::sqrt(n).to_integer() as i do i end end, over: sizes)
        bench::register("tail", with (n) do repeat n * 20 + (n * n / 50).to_integer() as i do i end end, over: [10, 100, 300, 1000, 3000])"#,
    );
    let mut models: Vec<_> = results
        .into_iter()
        .map(|result| result.growth.unwrap().model)
        .collect();
    models.dedup();
    assert_eq!(models, ["1.62^n", "1", "√n", "n²"]);
}

#[test]
fn a_call_of_over_a_second_is_made_three_times() {
    let script = "calls = []\nresult = bench::measure(\"nap\", with do calls.push(task::sleep(1010)) end)\nprintln [calls.size(), result.steps > 0]";
    run_script(script).exits(0).prints("[3, true]");
}

#[test]
fn a_lambda_of_a_comparison_finds_no_garbage_of_another() {
    // Collecting allocates, so a side that is made to do it has allocations that are not its own.
    let script = r#"fn nest() repeat 3000 as i do [].push([i]) end end
        fn knot() repeat 1500 as i do a = {}  a.b = {"a": a} end end
        alone = bench::measure("nest", nest, time: 1)
        beside = bench::compare({"knot": knot, "nest": nest}, time: 1, quiet: true)[1]
        println [beside.allocs - alone.allocs, beside.steps - alone.steps]"#;
    run_script(script).exits(0).prints("[0, 0]");
}
