//! Other programs as subjects: `--commands` and `bench::command`.

use std::process::Command;

use crate::project::*;

const QUICK: &str = "--commands --time 1 --format json";

fn with_commands(project: &Project, flags: &str, more: &[&str]) -> Command {
    let mut command = project.command(flags);
    command.args(more);
    command
}

fn commands(project: &Project, flags: &str, more: &[&str]) -> Ran {
    Ran::of(&mut with_commands(project, flags, more))
}

#[test]
fn a_slower_command_fails_the_gate() {
    let project = Project::with(&[]);
    let ran = commands(
        &project,
        &format!("{QUICK} --fail-above 5%"),
        &["true", "sleep 0.3"],
    )
    .exits(1);
    assert_eq!(ran.outcomes(), ["true baseline", "sleep 0.3 slower"]);
    let sleeper = ran.run().results.remove(1);
    assert!(sleeper.min >= Some(300.0) && sleeper.cpu < Some(200.0) && sleeper.steps.is_none());
    assert!(sleeper.user.and(sleeper.system).is_some() && sleeper.peak_bytes > Some(100_000));
    commands(&project, "--commands --time 1", &["sleep 0.3", "true"])
        .exits(0)
        .prints("× faster than sleep 0.3");
}

#[test]
#[cfg(target_os = "linux")]
fn a_command_may_have_huge_pages() {
    let is_allowed = "grep -q THP_enabled:.1 /proc/self/status";
    if Command::new("sh")
        .args(["-c", is_allowed])
        .status()
        .unwrap()
        .success()
    {
        commands(&Project::with(&[]), QUICK, &[is_allowed]).exits(0);
    }
}

#[test]
fn memory_is_a_metric() {
    let hoard = |size| {
        format!(
            "'{}' -e '(\"x\" * {size}).size()'",
            env!("CARGO_BIN_EXE_kiwi")
        )
    };
    let flags = format!("{QUICK} --samples 1 --metric peak_bytes --fail-above 50%");
    let ran = commands(
        &Project::with(&[]),
        &flags,
        &[&hoard(1), &hoard(200_000_000)],
    )
    .exits(1);
    assert!(ran.run().results[1].peak_bytes > Some(200_000_000));
}

#[test]
fn input_preparation_and_values_reach_each_call() {
    let project = Project::with(&[("in a.txt", "a"), ("in b.txt", "b")]);
    let more = [
        "--input",
        "in {x}.txt",
        "--prepare",
        "printf {x}= >> log",
        "--over",
        "x=a, b",
        "cat >> log; echo noise",
    ];
    let ran = commands(&project, &format!("{QUICK} --samples 2 --shell"), &more).exits(0);
    assert_eq!(
        ran.outcomes(),
        [
            "cat >> log; echo noise (x=a) ok",
            "cat >> log; echo noise (x=b) ok"
        ]
    );
    let log = project.read("log");
    assert!(
        log.starts_with("a=aa=aa=a") && log.ends_with("b=bb=bb=b"),
        "{log}"
    );
    commands(&project, QUICK, &["touch 'a | {b}' \"c;\"", "cat"]).exits(0);
    assert!(project.path("a | {b}").exists() && project.path("c;").exists());
}

#[test]
fn a_command_that_fails_wins_nothing() {
    let loud = "sh -c 'seq 100000 >&2; echo no such table >&2; exit 3'";
    let ran = commands(
        &Project::with(&[]),
        QUICK,
        &["./missing", "true", loud, "true"],
    )
    .exits(1);
    let results = ran.run().results;
    assert!(
        results[0]
            .error
            .as_ref()
            .unwrap()
            .contains("cannot start `./missing`")
    );
    let error = results[2].error.as_ref().unwrap();
    assert!(
        error.contains("status: 3") && error.ends_with("100000 no such table") && error.len() < 500
    );
    assert!(
        results[2].comparison.is_none()
            && results[3].name == "true #2"
            && results[3].comparison.is_some()
    );
}

#[test]
fn wrong_usage_is_named() {
    let project = Project::with(&[("data.json", "[]")]);
    let refusals: [(&[&str], &str); 11] = [
        (&[], "in quotes"),
        (&[" "], "is empty"),
        (&["sort data.json | uniq"], "has a `|`"),
        (&["echo \"$HOME\""], "has a `$`"),
        (&["echo 'a"], "not closed"),
        (&["true", "--fail-above", "2%"], "a second command"),
        (&["true", "true", "--metric", "steps"], "has no steps"),
        (&["true", "--over", "n=1,2"], "no command has `{n}`"),
        (&["echo {n}", "--over", "1,2"], "size=1,2,4"),
        (&["cat", "--input", "none"], "needs a file"),
        (
            &[
                "cat <data.json data.json",
                "--shell",
                "--output",
                "data.json",
            ],
            "overwrite",
        ),
    ];
    for (more, message) in refusals {
        commands(&project, "--commands", more)
            .exits(2)
            .warns(message);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn no_child_outlives_the_run() {
    let eventually = |holds: &dyn Fn() -> bool| {
        (0..3_000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(20));
            holds()
        })
    };
    for signal in [
        None,
        Some(libc::SIGINT),
        Some(libc::SIGTERM),
        Some(libc::SIGKILL),
    ] {
        let project = Project::with(&[]);
        let flags = format!(
            "{QUICK} --shell --timeout {}",
            if signal.is_some() { 600 } else { 3 }
        );
        let mut command = with_commands(
            &project,
            &flags,
            &["sleep 600 & echo $! > new; mv new id; wait"],
        );
        command
            .env("TMPDIR", project.path(""))
            .stdout(std::process::Stdio::piped());
        let child = command.stderr(std::process::Stdio::null()).spawn().unwrap();
        assert!(eventually(&|| project.path("id").exists()));
        signal
            .into_iter()
            .for_each(|signal| send(signal, child.id()));
        let ran = Ran::from(child.wait_with_output().unwrap());
        match signal {
            None => drop(ran.exits(1).prints("timed out after 3 s")),
            Some(libc::SIGKILL) => {}
            Some(signal) => drop(ran.exits(128 + signal)),
        }
        let line = format!("/proc/{}/cmdline", project.read("id").trim());
        assert!(eventually(&|| std::fs::read(&line)
            .unwrap_or_default()
            .is_empty()));
    }
}

#[test]
fn a_script_measures_and_compares_commands() {
    let script = r#"nap = bench::command(["sleep", "{}"])
        results = bench::measure("nap", nap, over: [0.01, 0.05], time: 1)
        println [results[1].name, results[1].min >= 50, results[1].steps, results[1].peak_bytes > 0]
        ranked = bench::compare({"quick": bench::command(["true"]), "slow": bench::command(["sleep", "0.3"])}, time: 1, quiet: true)
        println ranked[1].verdict
        bench::run("counted", bench::command(["false"]), 1, 0)"#;
    run_script(script)
        .exits(1)
        .prints("[\"nap/0.05\", true, null, true]\nslower")
        .warns("`false` ended with");
}

#[test]
fn each_side_is_built_once_in_its_own_tree() {
    let project = committed(&[
        (".gitignore", "out/\n*.log"),
        ("source.sh", "cat \"$1\""),
        ("out/app", "stale"),
        ("out/data", "a fixture"),
    ]);
    let build = format!(
        "echo x >> {}; mkdir -p out; cp source.sh out/app",
        project.path("builds.log").display()
    );
    let suite = format!(
        r#"bench::register("app", bench::command(["sh", "out/app", "out/data"], build: ["sh", "-c", "{build}"]))"#
    );
    project.write("a.bench.kiwi", &suite);
    project.write("source.sh", "sleep 0.3");
    let ran = project
        .kiwi("--bench --against HEAD --fail-above 5% --time 1 --samples 4 --format json")
        .exits(1);
    assert_eq!(ran.prints("out/data").outcomes(), ["app slower"]);
    assert_eq!(
        [project.read("builds.log"), project.read("out/app")],
        ["x\nx\n", "sleep 0.3"]
    );
}

#[test]
fn two_sides_that_would_run_the_same_are_refused() {
    let suite = r#"bench::register("outside", bench::command(["true"]))
        bench::register("unbuilt", bench::command(["./out/app"]))
        bench::register("script", bench::command(["sh", "-c", ". ./run.sh"]))"#;
    let project = committed(&[
        ("a.bench.kiwi", suite),
        (".gitignore", "out/"),
        ("out/app", ""),
        ("run.sh", ""),
    ]);
    let results = project
        .kiwi("--bench --against HEAD --time 1 --format json")
        .exits(1)
        .run()
        .results;
    let errors: Vec<_> = results
        .iter()
        .map(|result| result.error.as_deref().unwrap_or("none"))
        .collect();
    assert!(
        errors[0].contains("names no file") && errors[1].contains("git ignores the program"),
        "{errors:?}"
    );
    assert!(results[2].comparison.as_ref().unwrap().ratio.is_some());
}
