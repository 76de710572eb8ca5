//! The profiler: exact counts, where things are charged, and a profile however the script ends.

use crate::project::*;

const PROGRAM: &str = r#"fn fib(n) n < 2 ? n : fib(n - 1) + fib(n - 2) end
struct Counter
  fn bump() 1 end
end
fn hoard() "x" * 1000000 end
fn churn() ("x" * 2000000).size() end
fn count_up() yield fib(1) end
fn work()
  fib(22)
  [1, 2, 3].map(with (n) do Counter.new().bump() end)
  for n in count_up() do churn() end
  global.kept = hoard()
end
"#;

#[test]
fn hotspots_counts_calls_and_memory_exactly() {
    let ran = run_script(&format!(
        r#"{PROGRAM}rows = bench::hotspots(work)
        fn row(name) rows.filter(with (r) do r.name.ends_with(name) end)[0] end
        println ["fib", "bump", "map", "work"].map(with (name) do row(name).calls end)
        println [row("fib").location, row("map").location, row("fib").total <= 1.000001]
        println [row("hoard").held_bytes >= 1000000, row("churn").alloc_bytes >= 2000000, row("churn").held_bytes < 100000]"#
    ));
    ran.exits(0)
        .prints("[57314, 3, 1, 1]\n[\"script.kiwi:1\", null, true]\n[true, true, true]\n");
}

#[test]
fn a_script_keeps_its_output_and_status_and_gets_its_profile() {
    for (ending, status) in [("", 0), ("exit 7", 7), ("throw \"broken\"", 1)] {
        let script = format!("{PROGRAM}work()\nprintln env::args()\n{ending}");
        let project = Project::with(&[("p.kiwi", &script)]);
        let ran = project
            .kiwi("--profile p --output p.html -- one --two")
            .exits(status);
        assert_eq!(
            ran.warns("57314").warns("p.kiwi:1").out,
            "[\"one\", \"--two\"]\n"
        );
        assert!(project.read("p.html").contains("Flame graph"));
    }
}

#[test]
fn collapsed_stacks_end_in_a_weight() {
    // Sleeping outlasts many ticks on any machine.
    let project = Project::with(&[("p.kiwi", "fn nap() task::sleep(300) end\nnap()")]);
    project.kiwi("--profile p.kiwi --output p.folded").exits(0);
    let stacks = project.read("p.folded");
    assert!(stacks.contains(";nap (p.kiwi:1);task::sleep "), "{stacks}");
    assert!(
        stacks
            .lines()
            .all(|line| line.rsplit(' ').next().unwrap().parse::<u64>().is_ok())
    );
    project
        .kiwi("--profile p.kiwi --output p.json")
        .exits(2)
        .warns(".folded");
}

#[test]
fn main_is_profiled_after_the_suite_and_its_status_counts() {
    let project = Project::with(&[
        ("a.bench.kiwi", &case("work", "1")),
        ("app.kiwi", "println env::args()\nexit 3"),
    ]);
    let ran = project
        .kiwi("--bench --quick --format json --main app.kiwi -- x")
        .exits(3);
    assert_eq!(
        ran.warns("[\"x\"]").warns("Profile of app.kiwi").outcomes(),
        ["work ok"]
    );
}

#[cfg(unix)]
#[test]
fn an_interrupted_script_gets_its_profile() {
    let project = Project::with(&[("p.kiwi", &format!("{ENDLESS}endless()"))]);
    interrupt_when_ready(project.command("--profile p.kiwi"))
        .exits(130)
        .warns("Profile of p.kiwi")
        .warns("endless");
}

#[test]
fn parsing_has_a_row_that_says_what_it_is() {
    let project = Project::with(&[("long.kiwi", &"x = [1, 2, 3]\n".repeat(2_000))]);
    project
        .kiwi("--profile long.kiwi")
        .exits(0)
        .warns("<loading>");
}
