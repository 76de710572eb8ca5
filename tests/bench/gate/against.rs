//! `--against` a folder or a git revision. Allocation counts show which version each side ran.

use crate::project::*;

#[test]
fn each_side_has_its_own_includes_and_data() {
    let suite = |library: &str| {
        let cases = case("included", "size()") + &case("read", "count");
        format!("include \"{library}\"\ncount = fio::read(\"count.txt\").to_integer()\n{cases}")
    };
    let project = committed(&[
        ("perf/a.bench.kiwi", &suite("../old_home.kiwi")),
        ("perf/count.txt", "10"),
        ("old_home.kiwi", "fn size() 10 end"),
        (".gitattributes", "perf export-ignore"),
    ]);
    git(&project, "tag v1");
    git(&project, "rm -q old_home.kiwi");
    project.write("lib/size.kiwi", "fn size() 20 end");
    project.write("perf/a.bench.kiwi", &suite("../lib/size.kiwi"));
    commit(&project);
    project.write("perf/count.txt", "30");

    let (status, temporary) = (git(&project, "status --porcelain"), Project::with(&[]));
    for (revision, included) in [("v1", 2.0), ("HEAD~1", 2.0), ("main", 1.0)] {
        let mut command = project.command(&format!("{BY_ALLOCS} {revision}"));
        let ran = Ran::of(
            command
                .current_dir(project.path("perf"))
                .env("TMPDIR", temporary.path("")),
        )
        .exits(1);
        assert_eq!(ratios(&ran), [Some(included), Some(3.0)]);
        assert_eq!(
            ran.run().results[0].file.as_deref(),
            Some("perf/a.bench.kiwi")
        );
    }
    assert_eq!(git(&project, "status --porcelain"), status);
    assert_eq!(temporary.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn new_broken_and_deleted_files_are_listed_not_failed() {
    let project = committed(&[
        ("broken.bench.kiwi", "fn broken("),
        ("deleted.bench.kiwi", &case("deleted", "1")),
        (
            "kept.bench.kiwi",
            &(case("kept", "1") + &case("mended", "[][1]") + &case("gone", "1")),
        ),
    ]);
    git(&project, "rm -q deleted.bench.kiwi");
    project.write("broken.bench.kiwi", &case("fixed", "1"));
    project.write(
        "kept.bench.kiwi",
        &(case("kept", "1") + &case("mended", "1")),
    );
    project.write("new.bench.kiwi", &case("new", "1"));
    let ran = project.kiwi(&format!("{BY_ALLOCS} HEAD")).exits(0);
    assert_eq!(
        ran.outcomes(),
        [
            "fixed not_compared",
            "kept same",
            "mended not_compared",
            "new same"
        ]
    );
    assert_eq!(
        ran.run().comparison.unwrap().removed,
        ["deleted.bench.kiwi/deleted", "kept.bench.kiwi/gone"]
    );
}

#[test]
fn the_sides_meet_at_run_all_even_when_reordered() {
    let group = |name: &str| {
        let case = case(name, &format!("fio::read(\"{name}\").size()"));
        format!(
            "fio::write(\"{name}\", \"xx\")\n{case}bench::run_all()[0].median\nfio::remove(\"{name}\")\nglobal.benchmarks = {{}}\n"
        )
    };
    let project = committed(&[("a.bench.kiwi", &(group("one") + &group("two")))]);
    assert_eq!(
        project
            .kiwi(&format!("{BY_ALLOCS} HEAD"))
            .exits(0)
            .outcomes(),
        ["one same", "two same"]
    );
    project.write(
        "a.bench.kiwi",
        &(group("new") + &group("one") + &group("two")),
    );
    assert_eq!(
        project
            .kiwi(&format!("{BY_ALLOCS} HEAD"))
            .exits(0)
            .outcomes(),
        ["new same", "one same", "two same"]
    );
}

#[test]
fn another_folder_is_judged_by_time() {
    let project = Project::with(&[
        ("old/a.bench.kiwi", &case("work", "10")),
        ("new/a.bench.kiwi", &case("work", "10000")),
    ]);
    let flags = "--time 20 --samples 30 --fail-above 2%";
    project
        .kiwi(&format!("--bench new --against old {flags}"))
        .exits(1)
        .prints("slower: REGRESSION");
    project
        .kiwi(&format!("--bench old --against new {flags}"))
        .exits(0)
        .prints("faster");
}

#[test]
fn a_missing_revision_says_what_to_do() {
    let suite = case("work", "1");
    let files = [("a.bench.kiwi", suite.as_str())];
    Project::with(&files)
        .kiwi("--bench --against main")
        .exits(2)
        .warns("not a git repository");
    let project = committed(&files);
    project
        .kiwi("--bench --against nothing")
        .exits(2)
        .warns("git fetch");
    commit(&project);
    git(&project, "clone -q --depth 1 --no-local . shallow");
    project
        .kiwi("--bench shallow --against HEAD~1")
        .exits(2)
        .warns("--unshallow");
}

#[test]
fn the_old_side_has_its_own_version_of_a_submodule() {
    let library = committed(&[("size.kiwi", "fn size() 10 end")]);
    let suite = format!("include \"lib/size.kiwi\"\n{}", case("work", "size()"));
    let project = committed(&[("a.bench.kiwi", &suite)]);
    let source = library.path("").display().to_string();
    git(
        &project,
        &format!("-c protocol.file.allow=always submodule -q add {source} lib"),
    );
    commit(&project);
    project.write("lib/size.kiwi", "fn size() 30 end");
    git(&project, "-C lib commit -qam grow");
    commit(&project);

    let ran = project.kiwi(&format!("{BY_ALLOCS} HEAD~1")).exits(1);
    assert_eq!(ratios(&ran), [Some(3.0)]);
    assert_eq!(git(&project, "status --porcelain"), "");
}

#[cfg(unix)]
#[test]
fn the_cpu_metric_counts_work_and_not_sleep() {
    let sleeper =
        |rest: &str| case("waits", "2000").replace(" end end)", &format!(" end\n{rest} end)"));
    let project = Project::with(&[
        ("old/a.bench.kiwi", &(sleeper("") + &case("works", "10"))),
        (
            "new/a.bench.kiwi",
            &(sleeper("task::sleep(200)") + &case("works", "10000")),
        ),
    ]);
    let gate = "--bench new --against old --time 1 --samples 8 --fail-above 2000% --metric cpu --format json";
    let run = project.kiwi(gate).exits(1).run();
    let regressed: Vec<&str> = run
        .regressions()
        .map(|result| result.name.as_str())
        .collect();
    assert_eq!(regressed, ["works"]);
    assert!(
        run.results[0].median >= Some(199.0),
        "the case did not sleep"
    );
}
