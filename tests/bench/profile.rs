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
        let page = project.read("p.html");
        assert!(page.contains("Flame graph"));
        assert_eq!(page.contains("id=\"ending\""), status != 0);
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
fn tables_fit_80_columns_and_can_go_to_standard_output() {
    let (path, name) = (
        "a_folder_with_a_long_name/and_another/pause.kiwi",
        "nap".repeat(20),
    );
    let script = format!("fn {name}() task::sleep(20) end\n{name}()");
    let project = Project::with(&[(path, &script)]);
    let ran = project
        .kiwi(&format!("--profile {path} --output -"))
        .exits(0);
    let tables = ran.prints("/pause.kiwi:1").prints("napnap").out;
    assert!(
        tables.lines().all(|line| line.chars().count() <= 80),
        "{tables}"
    );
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

/// The rows of the table under a heading.
fn rows_under<'a>(report: &'a str, heading: &str) -> Vec<&'a str> {
    let lines = report.lines().skip_while(|line| !line.starts_with(heading));
    lines.skip(2).take_while(|line| !line.is_empty()).collect()
}

#[test]
fn the_line_that_waits_is_the_hottest() {
    let script =
        "fn quick() 1 end\nfn nap()\n  x = 1\n  task::sleep(quick() + 500)\n  x\nend\nnap()";
    let project = Project::with(&[("p.kiwi", script)]);
    let ran = project.kiwi("--profile p.kiwi").exits(0);
    let hottest = rows_under(&ran.err, "Hottest lines")[0];
    assert!(
        hottest.ends_with("p.kiwi:4  task::sleep(quick() + 500)"),
        "{}",
        ran.err
    );
}

#[test]
fn the_peak_names_the_line_of_a_local_leak_and_not_that_of_dead_cycles() {
    let script = r#"fn serve()
  cache = []
  repeat 20000 as n do
    line = "request ${n} " * 8
    cache.push(line.uppercase())
    knot = {payload: [0] * 40}
    knot.me = knot
  end
end
serve()"#;
    let project = Project::with(&[("p.kiwi", script)]);
    let ran = project.kiwi("--profile p.kiwi").exits(0);
    let rows = rows_under(&ran.err, "Held at the peak");
    assert!(
        rows[0].ends_with("MiB  p.kiwi:5  cache.push(line.uppercase())"),
        "{}",
        ran.err
    );
    assert!(rows.iter().all(|row| !row.contains("knot")), "{}", ran.err);
}

#[test]
fn a_live_structure_of_cycles_counts_at_the_peak() {
    let ran = run_script(
        r#"fn grow()
          node = {}
          repeat 30000 do
            node.child = {parent: node}
            node = node.child
          end
        end
        row = bench::hotspots(grow).filter(do (r) => r.name == "grow")[0]
        println [row.peak_bytes > row.alloc_bytes / 2, row.held_bytes < row.peak_bytes / 10]"#,
    );
    ran.exits(0).prints("[true, true]\n");
}

#[test]
fn recursion_is_folded_and_a_cut_is_marked() {
    let chain: String = (0..250)
        .map(|n| format!("fn f{n}() f{}() end\n", n + 1))
        .collect();
    let script = format!(
        "fn ping(n) n == 0 ? task::sleep(200) : pong(n) end\nfn pong(n) ping(n - 1) end\n\
        {chain}fn f250() task::sleep(200) end\nping(1000)\nf0()"
    );
    let project = Project::with(&[("p.kiwi", &script)]);
    project.kiwi("--profile p.kiwi --output p.folded").exits(0);
    let stacks = project.read("p.folded");
    let folded = ";ping (p.kiwi:1);pong (p.kiwi:2);ping (p.kiwi:1);task::sleep ";
    assert!(stacks.contains(folded), "{stacks}");
    assert!(
        stacks.contains(";f198 (p.kiwi:201);<frames cut>;task::sleep "),
        "{stacks}"
    );
}

const SUITE: &str = r#"fn prepare() [1 to 20] end
fn add_up(xs) xs.sum() end
data = prepare()
bench::register("tally", with (xs) do add_up(xs) end, input: prepare, setup: prepare)
bench::register("tally twice", with do data.sum() * 2 end)
bench::register("broken", with do 1 / 0 end)
"#;

#[test]
fn a_filter_profiles_the_body_of_one_case_alone() {
    for ending in ["", "println bench::run_all()[2]"] {
        let project = Project::with(&[("a.bench.kiwi", &format!("{SUITE}{ending}"))]);
        let ran = project
            .kiwi("--profile a.bench.kiwi --filter tally")
            .exits(0);
        let ran = ran.warns("Profile of tally: ").warns("add_up");
        assert!(!ran.err.contains("a.bench.kiwi:1"), "{}", ran.err);
    }
}

#[test]
fn a_filter_must_fit_one_case_that_runs() {
    let project = Project::with(&[("a.bench.kiwi", SUITE)]);
    let filtered = |filter| project.kiwi(&format!("--profile a.bench.kiwi --filter {filter}"));
    filtered("nosuch")
        .exits(2)
        .warns("no case of a.bench.kiwi matches `nosuch`")
        .warns("`broken`");
    filtered("tal").exits(2).warns("`tally`, `tally twice`");
    filtered("broken").exits(1).warns("DivideByZero");
}

#[test]
fn lambdas_on_one_line_are_told_apart() {
    let project = Project::with(&[("p.kiwi", "[1].map(do (x) => x).map(do (x) => x)")]);
    let ran = project.kiwi("--profile p.kiwi").exits(0);
    ran.warns("p.kiwi:1:9").warns("p.kiwi:1:26");
}
