//! `--history` names the commits that change a case.

use crate::project::*;

const HISTORY: &str = "--bench --time 1 --format json --history";

fn land(project: &Project, subject: &str, files: &[(&str, &str)]) {
    files
        .iter()
        .for_each(|(name, text)| project.write(name, text));
    git(project, "add -A");
    git(project, &format!("commit -q --allow-empty -m {subject}"));
}

/// Each change as its case, its subject, its ratio and its first cause.
fn changes(ran: &Ran) -> Vec<String> {
    let changes = ran.run().changes.unwrap();
    let line = |it: &kiwi_harness::record::CommitChange| {
        format!(
            "{} {} {:.1} {}",
            it.name, it.at.subject, it.ratio, it.causes[0].location
        )
    };
    changes.iter().map(line).collect()
}

#[test]
fn each_change_is_found_at_its_own_commit() {
    let project = committed(&[
        ("lib.kiwi", &library(1000)),
        (".gitignore", "*.log\n*.json"),
    ]);
    land(&project, "notes", &[("README", "a")]);
    land(&project, "doubles", &[("lib.kiwi", &library(2000))]);
    land(
        &project,
        "moves",
        &[("lib.kiwi", &format!("# A note.\n{}", library(2004)))],
    );
    git(&project, "checkout -q -b topic");
    land(&project, "aside", &[("lib.kiwi", &library(9000))]);
    land(
        &project,
        "aside",
        &[("lib.kiwi", &format!("\n\n{}", library(1000)))],
    );
    git(&project, "checkout -q main");
    land(&project, "notes", &[("README", "b"), ("other.kiwi", "1")]);
    git(&project, "merge -q --no-ff -m <merges>|=1 topic");
    land(&project, "notes", &[("README", "c")]);

    // The suite is in no commit, and the work tree has an edit of its own.
    let log = format!("fio::append({:?}, \"x\")\n", project.path("loads.log"));
    project.write(
        "perf/a.bench.kiwi",
        &(caller("work", "../lib") + &case("steady", "5")),
    );
    project.write("perf/b.bench.kiwi", &(log + &case("apart", "5")));
    project.write("lib.kiwi", &library(1));
    let status = git(&project, "status --porcelain");
    let ran = project
        .kiwi(&format!("{HISTORY} HEAD~6.. --output run.json"))
        .exits(0);
    ran.prints("2 changes in 6 commits of HEAD~6.., over 3 cases")
        .prints("lib.kiwi:1 in work");
    assert_eq!(git(&project, "status --porcelain"), status);
    assert_eq!(project.read("loads.log"), "x");

    let saved = project.kiwi("--report run.json --format json").exits(0);
    assert_eq!(
        changes(&saved),
        [
            "work doubles 2.0 lib.kiwi:1",
            "work <merges>|=1 0.5 lib.kiwi:3"
        ]
    );
    assert_eq!(
        saved.run().changes.unwrap()[0].at.commit,
        git(&project, "rev-parse HEAD~4").trim()
    );
    for format in ["md", "html", "csv"] {
        let shown = project
            .kiwi(&format!("--report run.json --format {format}"))
            .exits(0)
            .prints("doubles");
        assert_eq!(shown.out.contains("<merges>"), format == "csv");
    }
    project
        .kiwi("--bench --baseline run.json")
        .exits(2)
        .warns("is a history");
}

#[test]
fn a_commit_on_which_a_case_cannot_run_is_a_gap() {
    let project = committed(&[("README", "")]);
    land(&project, "starts", &[("lib.kiwi", &library(100))]);
    land(&project, "breaks", &[("lib.kiwi", "fn work(")]);
    land(
        &project,
        "throws",
        &[("lib.kiwi", "fn work() throw \"not yet\" end")],
    );
    land(&project, "mends", &[("lib.kiwi", &library(300))]);
    project.write("a.bench.kiwi", &caller("work", "lib"));
    let ran = project.kiwi(&format!("{HISTORY} HEAD~4..HEAD")).exits(0);
    assert_eq!(changes(&ran), ["work mends 3.0 lib.kiwi:1"]);
    let run = ran.prints("not yet").run();
    let ran_at: Vec<_> = run.history.unwrap().cases[0]
        .steps
        .iter()
        .map(Option::is_some)
        .collect();
    assert_eq!(
        (ran_at, run.changes.unwrap()[0].gap),
        (vec![false, true, false, false, true], 2)
    );
    project
        .kiwi(&format!("{HISTORY} HEAD~2..HEAD~1"))
        .exits(2)
        .warns("no case can run on any commit");
}

#[test]
fn data_counts_and_what_a_load_writes_does_not_last() {
    let suite = r#"fio::write("cache", fio::read("data/rounds")) when !fio::exists("cache")
        rounds = fio::read("cache").to_integer() * fio::read("scale.dat").to_integer()
        "#;
    let project = committed(&[
        ("data/rounds", "100"),
        (".gitignore", "*.dat"),
        ("scale.dat", "2"),
    ]);
    land(&project, "grows", &[("data/rounds", "400")]);
    project.write(
        "a.bench.kiwi",
        &(suite.to_owned() + &case("work", "rounds")),
    );
    let ran = project.kiwi(&format!("{HISTORY} HEAD~1..")).exits(0);
    assert_eq!(changes(&ran), ["work grows 4.0 a.bench.kiwi:3"]);
    assert!(!project.path("cache").exists());
}

#[test]
fn wrong_usage_is_named() {
    let suite = case("work", "1");
    let project = committed(&[("a.bench.kiwi", &suite)]);
    commit(&project);
    for (arguments, message) in [
        ("main", "not a range"),
        ("HEAD~1...HEAD", "not a range"),
        ("HEAD..HEAD~1", "the older one first"),
        ("nothing..HEAD", "no revision `nothing`"),
        ("HEAD~1..--all", "no revision `--all`"),
        ("HEAD~1.. --filter other", "no case matches `other`"),
        ("HEAD~1.. --against main", "cannot be used with"),
        ("HEAD~1.. --fail-above 2%", "cannot be used with"),
        ("HEAD~1.. --format bmf", "cannot hold a history"),
    ] {
        project
            .kiwi(&format!("--bench --history {arguments}"))
            .exits(2)
            .warns(message);
    }
    Project::with(&[("a.bench.kiwi", &suite)])
        .kiwi("--bench --history a..b")
        .exits(2)
        .warns("git repository");
}

#[cfg(unix)]
#[test]
fn an_interrupted_history_has_its_latest_commits() {
    let project = committed(&[("lib.kiwi", "fn work() endless() end")]);
    land(&project, "ends", &[("lib.kiwi", &library(100))]);
    land(&project, "grows", &[("lib.kiwi", &library(200))]);
    let mark = project.path("hangs");
    let endless = format!("fn endless() fio::write({mark:?}, \"\") while true do end end\n");
    project.write("a.bench.kiwi", &(endless + &caller("work", "lib")));
    let mut command = project.command(&format!("{HISTORY} HEAD~2.."));
    let child = command
        .stdout(std::process::Stdio::piped())
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let has_hung = |_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        mark.exists()
    };
    let hung = (0..6_000).any(has_hung);
    send(libc::SIGINT, child.id());
    let ran = Ran::from(child.wait_with_output().unwrap()).exits(130);
    assert!(hung && ran.run().partial);
    assert_eq!(changes(&ran), ["work grows 2.0 lib.kiwi:1"]);
}
