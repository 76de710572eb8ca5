//! A changed case names the lines behind the change.

use kiwi_harness::record::Cause;

use crate::project::*;

const SHOP: [(&str, &str); 3] = [
    ("lib/parse.kiwi", include_str!("shop/parse.kiwi")),
    ("lib/money.kiwi", include_str!("shop/money.kiwi")),
    ("report.kiwi", include_str!("shop/report.kiwi")),
];

const SUITE: &str = r#"include "../lib/parse"
include "../lib/money"
include "../report"
lines = [1 to 90].map(with (n) do "${n}, Item ${n % 9} ,${n * 37 % 500}" end)
bench::register("summarise", with do summarise(lines) end)
"#;

const BY_STEPS: &str = "--bench --time 1 --metric steps --fail-above 0% --against HEAD --format";

fn shop() -> Project {
    committed(&[&SHOP[..], &[("perf/shop.bench.kiwi", SUITE)]].concat())
}

fn causes(ran: &Ran) -> Vec<Cause> {
    let comparison = ran.run().results.remove(0).comparison.unwrap();
    comparison.causes.unwrap_or_default()
}

/// Each replaces some text, and `N` in it stands for a number. The line that `@@` marks is to blame.
const EDITS: [(&str, &str); 20] = [
    ("cell.trim()", "@@cell.trim() + (\" \" * N00).trim()"),
    (
        "  cell.lowercase()",
        "  @@[1 to N0].sum()\n  cell.lowercase()",
    ),
    (
        "cells.push(clean(cell))",
        "@@cells.push(clean(clean(clean(cell))))",
    ),
    ("line.split(\",\")", "@@(line + \",x\" * N).split(\",\")"),
    ("lines.take(30)", "@@lines.take(30 + N0)"),
    ("  rows = []\n", "  rows = []\n  @@parse_row(lines[N])\n"),
    (
        "  rows\nend",
        "  @@rows.map(with (row) do row.id * N end).sort()\n  rows\nend",
    ),
    ("rounds = 3", "@@rounds = N0"),
    ("repeat rounds as", "@@repeat rounds * N as"),
    ("price * i % 7", "@@price * i % 7 + digits(N)"),
    ("    return 0 when @known.has_key(row.name)\n", "    @@"),
    ("digits(row.id)", "@@digits(row.id << N0)"),
    ("  count = 0\n", "  count = 0\n  @@number = number << N\n"),
    ("n when n < 2", "@@n when n < 2 - N"),
    ("fib(6)", "@@fib(6 + N)"),
    ("rows.take(10)", "@@rows.take(10 * N)"),
    ("row.name + \":\"", "@@json::stringify([row] * N) + \":\""),
    ("row.id % 10 == 0", "@@row.id % 10 <= N"),
    (
        "  rows = parse_all(lines)\n",
        "  repeat N do\n    @@rows = parse_all(lines)\n  end\n  rows = parse_all(lines)\n",
    ),
    ("  width = 0\n", "  width = 0\n  @@rows = rows * N\n"),
];

/// Moves the functions of a file about, and adds comments between them.
fn shuffled(text: &str, random: &mut fastrand::Rng) -> String {
    let mut parts: Vec<_> = text.split_inclusive("\nend\n").collect();
    random.shuffle(&mut parts);
    let parts = parts
        .iter()
        .map(|part| "# A note.\n".repeat(random.usize(..4)) + part);
    parts.collect()
}

#[test]
fn the_first_cause_is_the_edited_line_in_40_seeded_edits() {
    let (project, mut random) = (shop(), fastrand::Rng::with_seed(15));
    let mut misses = Vec::new();
    for (round, (old, new)) in EDITS.iter().cycle().take(40).enumerate() {
        let new = new.replace('N', &random.u8(2..6).to_string());
        let mut edited = None;
        for (name, text) in SHOP {
            let mut text = text.replacen(old, &new, 1);
            if round >= EDITS.len() {
                text = shuffled(&text, &mut random);
            }
            let line = text.lines().position(|line| line.contains("@@"));
            edited = edited.or(line.map(|index| format!("{name}:{}", index + 1)));
            project.write(name, &text.replace("@@", ""));
        }
        let found = causes(&project.kiwi(&format!("{BY_STEPS} json")).exits(1));
        if Some(&found[0].location) != edited.as_ref() {
            misses.push(format!(
                "{round}, {edited:?}: {:?}",
                &found[..found.len().min(3)]
            ));
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn code_that_only_moved_is_no_cause() {
    let project = shop();
    let (digits, rest) = SHOP[1].1.split_once("\n\n").unwrap();
    project.write(
        "lib/money.kiwi",
        &format!("\u{feff}{rest}").replace('\n', "\r\n"),
    );
    let report = SHOP[2]
        .1
        .replace("text = \"\"", "text = \"\" * [1 to 500].sum()");
    project.write(
        "report.kiwi",
        &format!("{digits}\n{}", report.replace("  ", "\t")),
    );
    git(&project, "mv perf/shop.bench.kiwi perf/store.bench.kiwi");

    let mut command = project.command(&format!("{BY_STEPS} json"));
    let ran = Ran::of(command.current_dir(project.path("perf"))).exits(1);
    let [cause] = &causes(&ran)[..] else {
        panic!("{:?}", causes(&ran));
    };
    assert_eq!(
        [&cause.location, &cause.function, &cause.source],
        ["report.kiwi:15", "render", "text = \"\" * [1 to 500].sum()"]
    );
    let result = ran.run().results.remove(0);
    let rise = result.steps.unwrap() - result.comparison.unwrap().steps_before.unwrap();
    assert!(cause.before > 0 && cause.after - cause.before == rise);
}

#[test]
fn every_report_shows_the_cause_as_text() {
    let project = shop();
    project.write(
        "report.kiwi",
        &SHOP[2].1.replace("fib(6)", "fib(12) # <b>|"),
    );
    for format in ["text", "md", "html"] {
        let ran = project.kiwi(&format!("{BY_STEPS} {format}")).exits(1);
        let ran = ran.prints("report.kiwi:24").prints("width += fib(12)");
        assert_eq!(ran.out.contains("# <b>"), format == "text");
    }
    project
        .kiwi(&format!("{BY_STEPS} json --output run.json"))
        .exits(1);
    project.write(
        "show.kiwi",
        "print bench::report(bench::load(\"run.json\"))",
    );
    project
        .kiwi("show.kiwi")
        .exits(0)
        .prints("report.kiwi:24 in summarise");
}

#[test]
fn another_folder_has_causes_too() {
    let project = Project::with(&[
        ("old/lib.kiwi", &library(10)),
        ("new/lib.kiwi", &format!("\n{}", library(20))),
        ("old/a.bench.kiwi", &caller("work", "lib")),
        ("new/a.bench.kiwi", &caller("work", "lib")),
    ]);
    let found = causes(&project.kiwi(&format!("{BY_ALLOCS} old new")).exits(1));
    assert!(
        matches!(&found[..], [cause] if cause.location == "new/lib.kiwi:2" && cause.before > 0),
        "{found:?}"
    );
}
