//! The gate blames a change only for what it did.

use crate::project::*;

#[test]
fn a_branch_is_compared_with_where_it_left_main() {
    let project = committed(&[
        ("lib.kiwi", &library(100)),
        ("a.bench.kiwi", &caller("work", "lib")),
    ]);
    let base = git(&project, "rev-parse --short=7 HEAD");
    git(&project, "branch topic");
    project.write("lib.kiwi", &library(10));
    commit(&project);
    git(&project, "checkout -q topic");
    let ran = project
        .kiwi(&format!("{BY_ALLOCS} main"))
        .exits(0)
        .warns("identical to the new");
    assert_eq!(
        ran.prints(&format!("{}, the merge base of main", base.trim()))
            .outcomes(),
        ["work same"]
    );

    project.write("lib.kiwi", &library(200));
    commit(&project);
    let ran = project.kiwi(&format!("{BY_ALLOCS} main")).exits(1);
    assert!(ratios(&ran) == [Some(2.0)] && !ran.err.contains("identical"));

    git(
        &project,
        "clone -q --depth 1 --no-single-branch --no-local . shallow",
    );
    project
        .kiwi("--bench shallow --against origin/main")
        .exits(2)
        .warns("merge base")
        .warns("--unshallow");
    git(&project, "checkout -q --orphan apart");
    git(&project, "commit -q -m apart");
    project
        .kiwi("--bench --against main")
        .exits(2)
        .warns("no commit in common");
}

#[test]
fn a_name_follows_from_the_whole_value() {
    let kinds = [
        ("\"x\" * 100 + \"y\" * N", "value.size()"),
        ("[0] * 100 + [1] * N", "value.size()"),
        ("Box.new(N)", "value.count"),
    ];
    for (value, rounds) in kinds {
        let suite = |sizes: &[&str]| {
            let values: Vec<_> = sizes.iter().map(|size| value.replace('N', size)).collect();
            let body = format!("with (value) do repeat {rounds} as i do [i] end end");
            format!(
                "struct Box fn new(count) @count = count end end\nbench::register(\"a\", {body}, over: [{}])",
                values.join(", ")
            )
        };
        let project = committed(&[("a.bench.kiwi", &suite(&["10", "50"]))]);
        project.write("a.bench.kiwi", &suite(&["90", "10", "50"]));
        let ran = project
            .kiwi(&format!("{BY_ALLOCS} HEAD --fail-on-missing"))
            .exits(0);
        assert_eq!(ratios(&ran), [Some(1.0); 3], "{value}");
    }
}

#[test]
fn more_work_for_more_units_is_compared_per_unit() {
    for (option, unit) in [("items", "per item"), ("byte_count", "per byte")] {
        let suite =
            |size: &str| case("work", size).replace("end)", &format!("end, {option}: {size})"));
        let project = committed(&[("a.bench.kiwi", &suite("100"))]);
        project.write("a.bench.kiwi", &suite("1000"));
        for format in ["text", "json", "md", "csv", "html"] {
            let gate = BY_ALLOCS.replace("json", format);
            project.kiwi(&format!("{gate} HEAD")).exits(0).prints(unit);
        }
        project
            .kiwi("--bench --against HEAD --fail-above 200% --time 1 --samples 30")
            .exits(0)
            .prints(unit);
    }
}

#[test]
fn it_works_in_a_hook_of_a_linked_worktree_with_a_submodule() {
    let source = committed(&[("lib.kiwi", &library(10))]);
    let project = committed(&[("a.bench.kiwi", &caller("work", "sub/lib"))]);
    let allow = "-c protocol.file.allow=always";
    git(
        &project,
        &format!("{allow} submodule -q add {} sub", source.path("").display()),
    );
    commit(&project);
    git(&project, "worktree add -q linked");
    git(
        &project,
        &format!("-C linked {allow} submodule -q update --init"),
    );
    project.write("linked/sub/lib.kiwi", &library(30));

    let own = project.path(".git/worktrees/linked");
    let mut hook = project.command(&format!("{BY_ALLOCS} HEAD"));
    hook.current_dir(project.path("linked"))
        .env("GIT_DIR", &own)
        .env("GIT_INDEX_FILE", own.join("index"));
    assert_eq!(ratios(&Ran::of(&mut hook).exits(1)), [Some(3.0)]);
}

#[test]
fn two_cases_of_one_name_fail_their_file() {
    let twice = case("a", "1") + "\n" + &case("a", "2");
    let project = Project::with(&[("a.bench.kiwi", &twice)]);
    project
        .kiwi("--bench --quick")
        .exits(1)
        .prints("`a`, at a.bench.kiwi:1 and at a.bench.kiwi:3");
    project.write(
        "a.bench.kiwi",
        &(case("a/1", "1") + "bench::register(\"a\", with (n) do end, over: [1])"),
    );
    project
        .kiwi("--bench --quick")
        .exits(1)
        .prints("`a/1`, at a.bench.kiwi:1 and at a.bench.kiwi:2");
    for between in ["bench::run_all()\n", "global.benchmarks.remove(\"a\")\n"] {
        project.write(
            "a.bench.kiwi",
            &(case("a", "1") + between + &case("a", "2")),
        );
        project.kiwi("--bench --quick").exits(0);
    }
}

#[test]
fn both_sides_and_every_run_get_the_same_random_data() {
    let suite = r#"rounds = math::random(1, 2000)
        bench::register("loaded", with do repeat rounds as i do [i] end end)
        bench::register("input", with (n) do repeat n as i do [i] end end, input: with do math::random(1, 2000) end)
        bench::register("drawn", with do repeat math::random(1, 2000) as i do [i] end end)"#;
    let project = committed(&[("a.bench.kiwi", suite)]);
    assert_eq!(
        ratios(&project.kiwi(&format!("{BY_ALLOCS} HEAD")).exits(0)),
        [Some(1.0); 3]
    );
    let counts = |flags: &str| {
        let run = project
            .kiwi(&format!("--bench --time 1 --format json{flags}"))
            .exits(0)
            .run();
        (
            run.environment.seed,
            run.results
                .iter()
                .map(|result| result.allocs)
                .collect::<Vec<_>>(),
        )
    };
    let (usual, other) = (counts(""), counts(" --seed 7"));
    assert_eq!((usual.0, other.0, &usual), (Some(0), Some(7), &counts("")));
    assert!(
        usual.1.iter().zip(&other.1).all(|(a, b)| a != b),
        "{usual:?} {other:?}"
    );

    project
        .kiwi("--bench --time 1 --seed 7 --output base.json")
        .exits(0);
    let gate = BY_ALLOCS.replace("--against", "--baseline base.json");
    assert_eq!(ratios(&project.kiwi(&gate).exits(0)), [Some(1.0); 3]);
}

#[test]
fn the_lambdas_of_a_comparison_get_equal_inputs_that_are_still_random() {
    let script = r#"seen = []
        bench::compare({"a": with (n) do n end, "b": with (n) do n + 0 end}, time: 1,
          input: with do seen.push(math::random(0, 1000000000000)).last() end)
        eprintln seen[0]"#;
    let [first, second] = [(); 2].map(|()| run_script(script).exits(0).err);
    assert!(
        !first.contains("different values") && first.lines().last() != second.lines().last(),
        "{first}"
    );
}
