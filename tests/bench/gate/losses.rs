//! Whatever befalls one case or the whole run, what has been measured is kept.

use crate::project::*;

const HANGS: &str = "bench::register(\"hangs\", with do while true do end end, timeout: 0.2)\n";

fn around(middle: &str) -> String {
    case("before", "1") + middle + &case("after", "1")
}

#[test]
fn a_case_that_never_ends_fails_and_the_rest_run() {
    let project = Project::with(&[("a.bench.kiwi", &around(HANGS))]);
    for flags in ["--format json", "--output run.json"] {
        let ran = project.kiwi(&format!("--bench --time 1 {flags}")).exits(1);
        ran.prints("timed out after 0.2 s");
    }
    let saved = project.kiwi("--report run.json --format json").exits(1);
    assert_eq!(saved.outcomes(), ["before ok", "hangs failed", "after ok"]);
}

#[test]
fn the_flag_limits_cases_and_the_loading_of_files() {
    let sleeps = "bench::register(\"sleeps\", with do task::sleep(100000000) end)";
    let project = Project::with(&[
        ("a.bench.kiwi", "while true do end"),
        ("b.bench.kiwi", sleeps),
    ]);
    let ran = project.kiwi("--bench --timeout 0.3 --format json").exits(1);
    assert_eq!(ran.out.matches("timed out after 0.3 s").count(), 2);
}

#[test]
fn a_hang_is_blamed_on_its_own_side() {
    let mended = case("hangs", "1").replace("end)", "end, timeout: 3)");
    let project = Project::with(&[
        ("old/a.bench.kiwi", &around(HANGS)),
        ("new/a.bench.kiwi", &around(&mended)),
    ]);
    let ran = project
        .kiwi(&format!("{BY_ALLOCS} old new"))
        .exits(0)
        .prints("timed out");
    assert_eq!(
        ran.outcomes(),
        ["before same", "hangs not_compared", "after same"]
    );
    let ran = project.kiwi(&format!("{BY_ALLOCS} new old")).exits(1);
    assert_eq!(
        ran.outcomes(),
        ["before same", "hangs failed", "after same"]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_case_that_runs_out_of_memory_fails_and_the_rest_run() {
    let hoards = "bench::register(\"hoards\", with do kept = [] while true do kept.push(\"x\" * 300000000) end end)\n";
    let project = Project::with(&[("a.bench.kiwi", &around(hoards))]);
    let mut capped = std::process::Command::new("sh");
    let script = "ulimit -v 2000000 && exec \"$0\" --bench --time 1 --format json";
    capped
        .args(["-c", script, env!("CARGO_BIN_EXE_kiwi")])
        .current_dir(project.path(""));
    let ran = Ran::of(&mut capped).exits(1).prints("out of memory");
    assert_eq!(ran.outcomes(), ["before ok", "hoards failed", "after ok"]);
}

#[cfg(unix)]
fn endless_suite() -> String {
    format!(
        "{ENDLESS}{}",
        around("bench::mark(endless, mute: false, scratch: true)\n")
    )
}

#[cfg(target_os = "linux")]
fn worker_of(supervisor: u32) -> u32 {
    let children =
        std::fs::read_to_string(format!("/proc/{supervisor}/task/{supervisor}/children"));
    children.unwrap().trim().parse().unwrap()
}

#[cfg(target_os = "linux")]
#[test]
fn a_case_that_is_killed_fails_and_the_rest_run() {
    let project = Project::with(&[("a.bench.kiwi", &endless_suite())]);
    let ran = when_ready(project.command("--bench --time 1 --format json"), |id| {
        send(libc::SIGKILL, worker_of(id))
    });
    assert_eq!(
        ran.exits(1).prints("killed").outcomes(),
        ["before ok", "endless failed", "after ok"]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_worker_does_not_outlive_its_supervisor() {
    let (project, mut worker) = (Project::with(&[("a.bench.kiwi", &endless_suite())]), 0);
    let mut command = project.command("--bench --time 1");
    command.env("TMPDIR", project.path(""));
    when_ready(command, |id| {
        worker = worker_of(id);
        send(libc::SIGKILL, id);
    });
    // A process that has ended has no command line, even if no one has waited for it.
    let has_ended = |_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        std::fs::read(format!("/proc/{worker}/cmdline"))
            .unwrap_or_default()
            .is_empty()
    };
    assert!((0..3_000).any(has_ended));
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_is_reported_and_leaves_nothing_behind() {
    for (signal, status, old) in [
        (libc::SIGINT, 130, ""),
        (libc::SIGTERM, 143, " --against HEAD"),
    ] {
        let project = committed(&[
            ("a.bench.kiwi", &around(&case("endless", "1"))),
            ("run.json", "old"),
        ]);
        project.write("a.bench.kiwi", &endless_suite());
        let temporary = Project::with(&[]);
        let mut command = project.command(&format!("--bench --time 1 --output run.json{old}"));
        command.env("TMPDIR", temporary.path(""));
        let ran = when_ready(command, |id| send(signal, id)).exits(status);
        ran.prints("PARTIAL RUN, interrupted in a.bench.kiwi/endless: 1 measured")
            .warns("run.partial.json");
        assert_eq!(project.read("run.json"), "old");
        assert_eq!(temporary.path("").read_dir().unwrap().count(), 0);

        project
            .kiwi("--report run.partial.json")
            .exits(2)
            .prints("before")
            .warns("partial");
        project
            .kiwi("--bench --baseline run.partial.json")
            .exits(2)
            .warns("partial");
    }
}

#[test]
fn no_report_replaces_source() {
    let suite = caller("work", "lib");
    let project = Project::with(&[("a.bench.kiwi", &suite), ("lib.kiwi", &library(1))]);
    let mut names = vec!["a.bench.kiwi", "./lib.kiwi"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("lib.kiwi", project.path("link.json")).unwrap();
        names.push("link.json");
    }
    for name in names {
        project
            .kiwi(&format!("--bench --format json --output {name}"))
            .exits(2)
            .warns("Kiwi source");
    }
    assert_eq!(
        [project.read("a.bench.kiwi"), project.read("lib.kiwi")],
        [suite, library(1)]
    );
}

#[test]
fn no_report_replaces_what_the_suite_reads() {
    let suite = "rounds = json::parse(fio::read(\"data/../rounds.json\"))[0]\n".to_owned()
        + &case("work", "rounds");
    let project = Project::with(&[
        ("a.bench.kiwi", &suite),
        ("rounds.json", "[3]"),
        ("data/x", ""),
    ]);
    project
        .kiwi("--bench --quick --output rounds.json")
        .exits(2)
        .warns("which the suite uses");
    assert_eq!(project.read("rounds.json"), "[3]");
}
