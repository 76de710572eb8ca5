//! The HTML pages in a real browser. Run with `cargo test --test browser -- --ignored`.
//!
//! Each page is opened in headless Chromium with a script added that uses it as a person would,
//! and writes what it saw to the console.

use std::process::Command;

use kiwi_harness::measure::{Timings, compare_timings};
use kiwi_harness::profile::{Call, Extent, File, Function, Line, Profile, Stacks};
use kiwi_harness::record::Run;
use kiwi_harness::report::{Colour, Format, profile_page, render};

const HOSTILE: &str = "</script><b>a\"b";

/// Opens `page` wide and narrow. The only console message must be the script's `passed`.
fn visit(page: &str, script: &str) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("page.html");
    let script = format!(
        "<script>{}{script}</script></body>",
        include_str!("visitor.js")
    );
    std::fs::write(&path, page.replace("</body>", &script)).unwrap();
    for size in ["1280,900", "500,900"] {
        let mut chromium = Command::new("chromium");
        chromium.args([
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
        ]);
        chromium.args([
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
        ]);
        chromium.args(is_root(folder.path()).then_some("--no-sandbox"));
        chromium.arg(format!(
            "--user-data-dir={}",
            folder.path().join("profile").display()
        ));
        chromium.args([
            "--enable-logging=stderr",
            "--dump-dom",
            // Lets a visit go on after the page has loaded.
            "--virtual-time-budget=5000",
            &format!("--window-size={size}"),
        ]);
        let output = chromium
            .arg(&path)
            .output()
            .expect("`chromium` must be on the PATH");
        let log = String::from_utf8_lossy(&output.stderr);
        let console: Vec<&str> = log
            .lines()
            .filter(|line| line.contains(":CONSOLE"))
            .collect();
        assert!(
            matches!(console[..], [line] if line.contains("\"passed\"")),
            "at {size}:\n{log}"
        );
    }
}

/// Chromium's sandbox refuses to start as root. A folder that we made has our user as its owner.
#[cfg(unix)]
fn is_root(own_folder: &std::path::Path) -> bool {
    std::os::unix::fs::MetadataExt::uid(&own_folder.metadata().unwrap()) == 0
}

#[cfg(not(unix))]
fn is_root(_: &std::path::Path) -> bool {
    false
}

#[test]
#[ignore = "needs Chromium"]
fn a_report_of_500_cases_sorts_filters_and_unfolds() {
    let timings = (0..500).filter_map(|case| {
        let name = if case == 7 {
            HOSTILE.into()
        } else {
            format!("case {case}")
        };
        let times: Vec<f64> = (0..200).map(|n| f64::from(500 + case + n % 13)).collect();
        Timings::from_list(&name, &times)
    });
    let mut run = Run::new(compare_timings(&timings.collect::<Vec<_>>(), None));
    run.sources = vec!["timings.csv".into()];
    visit(
        &render(&run, Format::Html, Colour::Plain),
        include_str!("report.js"),
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_profile_of_5000_functions_zooms_searches_and_sorts() {
    let named = ["main", "parse", HOSTILE, "render"].map(String::from);
    let names = named
        .into_iter()
        .chain((4..5_000).map(|index| format!("helper{index}")));
    let function = |(calls, name)| Function {
        name,
        calls,
        source: Some(Extent {
            file: 0,
            lines: 1..=3,
            column: 1,
        }),
        ..Function::default()
    };
    let mut stacks = Stacks::default();
    stacks.add([0, 1], 1_004.0);
    stacks.add([0, 1, 2], 4_000.0);
    (4..5_000).for_each(|helper| stacks.add([0, 3, helper], 1.0));
    let calls = [(0, 1, 1), (1, 2, 1_234), (0, 3, 1)].map(|(caller, callee, count)| Call {
        caller,
        callee,
        count,
    });
    let mut functions = (1..).zip(names).map(function).collect();
    let profile = Profile {
        title: HOSTILE.into(),
        frames: stacks.finish(&mut functions),
        functions,
        calls: calls.into(),
        files: vec![File {
            name: "app.kiwi".into(),
            lines: ["fn parse()", HOSTILE, "end"].map(String::from).into(),
        }],
        lines: vec![Line {
            function: 1,
            number: 2,
            time: 1_000.0,
            held_at_peak: 1 << 20,
            ..Line::default()
        }],
        ..Profile::default()
    };
    visit(&profile_page(&profile), include_str!("profile.js"));
}
