//! Every format against awkward names and degenerate timings, and the saved form against a sample.

use unicode_width::UnicodeWidthStr;

use super::*;
use crate::measure::{Timings, compare_by_name, compare_timings};
use crate::record::{CaseResult, Comparison, Flag, Status, Verdict};

const SAMPLE: &str = include_str!("../record/sample.json");

fn run_of(results: Vec<CaseResult>) -> Run {
    Run {
        results,
        comparison: None,
        ..Run::from_json(SAMPLE).unwrap()
    }
}

fn named(names: &[&str]) -> Run {
    let describe = |name: &&str| {
        Timings::from_list(name, &[1.0, 2.0, 4.0])
            .unwrap()
            .into_result()
    };
    run_of(names.iter().map(describe).collect())
}

fn plain(run: &Run, format: Format) -> String {
    render(run, format, Colour::Plain)
}

#[test]
fn the_sample_reads_and_writes_back_unchanged() {
    let run = Run::from_json(SAMPLE).unwrap();
    let parse = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    assert_eq!(parse(&plain(&run, Format::Json)), parse(SAMPLE));
    assert_eq!(
        (run.regressions().count(), run.count(Status::Failed)),
        (1, 1)
    );
}

#[test]
fn other_files_are_refused_with_a_cause() {
    let refusal = |text: &str| Run::from_json(text).unwrap_err();
    assert!(refusal(&SAMPLE[..200]).contains("truncated"));
    assert!(refusal(&SAMPLE.replace("\"schema\": 2", "\"schema\": 3")).contains("schema 3"));
    assert!(refusal("[1]").contains("not a saved run"));
}

#[test]
fn columns_align_by_display_width() {
    let long = "x".repeat(50);
    let text = plain(
        &named(&[&long, "漢字", "🥝", "e\u{301}", "a\nb\u{1b}"]),
        Format::Text,
    );
    let starts = text
        .lines()
        .filter_map(|line| Some(line[..line.find("2.00 ms")?].width()));
    assert_eq!(starts.collect::<Vec<_>>(), [54; 5]);
    assert!(text.contains("a\\nb\\u{1b}"));
}

#[test]
fn names_stay_text() {
    let run = named(&["=1+1", "a|b", "</script><b>", "a\"b,c"]);
    let csv = plain(&run, Format::Csv);
    assert!(csv.contains(",'=1+1,") && csv.contains(",\"a\"\"b,c\","));
    let markdown = plain(&run, Format::Md);
    assert!(markdown.contains("| a\\|b |") && markdown.contains("&lt;/script&gt;&lt;b&gt;"));
    assert!(!plain(&run, Format::Html).contains("</script><b>"));
}

#[test]
fn degenerate_timings_give_no_nan_or_infinity() {
    let lists: [&[f64]; 6] = [
        &[0.0; 3],
        &[5.0],
        &[2.0; 20],
        &[1e308, 1e308],
        &[-1.0, 1.0],
        &[0.1; 10],
    ];
    for first in 0..lists.len() {
        let rotated = lists.iter().cycle().skip(first).take(lists.len());
        let timings: Vec<_> = rotated
            .filter_map(|list| Timings::from_list("t", list))
            .collect();
        let run = run_of(compare_timings(&timings, None));
        assert_eq!(Run::from_json(&plain(&run, Format::Json)).unwrap(), run);
        for format in [Format::Text, Format::Md, Format::Csv, Format::Html] {
            let text = plain(&run, format);
            let words: Vec<&str> = text.split(|c: char| !c.is_alphabetic()).collect();
            assert!(!text.contains("NaN") && !words.contains(&"inf"), "{text}");
        }
    }
}

#[test]
fn bencher_gets_nanoseconds() {
    let json: serde_json::Value =
        serde_json::from_str(&plain(&named(&["a"]), Format::Bmf)).unwrap();
    let expected = serde_json::json!({ "value": 2e6, "lower_value": 1e6, "upper_value": 4e6 });
    assert_eq!(json["a"]["latency"], expected);
}

#[test]
fn a_damaged_saved_run_is_refused_or_rendered() {
    let mut random = fastrand::Rng::with_seed(4);
    let digits: Vec<usize> = SAMPLE
        .match_indices(char::is_numeric)
        .map(|found| found.0)
        .collect();
    let mut rendered = 0;
    for _ in 0..300 {
        let at = digits[random.usize(..digits.len())];
        let damage = random
            .choice(["0", "-9", "1e300", "99999999999", "", "null"])
            .unwrap();
        if let Ok(run) = Run::from_json(&format!("{}{damage}{}", &SAMPLE[..at], &SAMPLE[at + 1..]))
        {
            let formats = [
                Format::Text,
                Format::Md,
                Format::Csv,
                Format::Html,
                Format::Bmf,
            ];
            assert!(
                formats
                    .iter()
                    .all(|&format| plain(&run, format).ends_with('\n'))
            );
            rendered += 1;
        }
    }
    assert!(rendered > 50);
}

#[test]
fn output_replaces_a_file_whole_and_leaves_nothing_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.json");
    std::fs::write(&path, "old").unwrap();
    let output = Output::prepare(&path).unwrap();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "old");
    output.write("new").unwrap();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "new");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    assert!(
        Output::prepare(&path.join("below")).is_err() && Output::prepare(folder.path()).is_err()
    );
}

/// `count` unchanged cases, and then the sample's regression and failure.
fn crowded(count: usize) -> Run {
    let mut run = Run::from_json(SAMPLE).unwrap();
    let unchanged = |index| CaseResult {
        name: format!("{} {index}", "steady".repeat(1 + index % 11)),
        comparison: Some(Comparison::exact(Verdict::Same, 1.0)),
        flags: vec![Flag::FirstCallSlow],
        ..run.results[0].clone()
    };
    let unchanged: Vec<_> = (0..count).map(unchanged).collect();
    run.results.splice(0..0, unchanged);
    run
}

#[test]
fn regressions_come_first() {
    for format in [Format::Text, Format::Md] {
        let text = plain(&crowded(3), format);
        let places = ["sort/1000", "lookup", "steady"].map(|name| text.find(name).unwrap());
        assert!(places.is_sorted(), "{text}");
    }
}

#[test]
fn text_fits_80_columns() {
    for count in 0..12 {
        let mut run = crowded(count);
        run.results.pop();
        let alone = run.results.iter().map(|result| CaseResult {
            comparison: None,
            ..result.clone()
        });
        for run in [run_of(alone.collect()), run] {
            let text = plain(&run, Format::Text);
            assert!(text.lines().all(|line| line.width() <= 80), "{text}");
            assert!(text.contains("16.9 µs"), "{text}");
        }
    }
}

#[test]
fn markdown_folds_unchanged_rows_and_fits_a_comment() {
    let text = plain(&crowded(3_000), Format::Md);
    assert!(text.len() < 65_536 && text.contains("with `input`"));
    let folded = &text[text.find("<details>").unwrap()..text.find("</details>").unwrap()];
    let left_out = 3_000 - folded.matches("| steady").count();
    assert!(text.contains(&format!("comment: {left_out} unchanged cases.")));
    assert!(!plain(&crowded(3), Format::Md).contains("Left out"));
}

#[test]
fn the_page_draws_both_sides_and_names_their_outliers() {
    let side = |time: f64| {
        let mut times: Vec<f64> = (0..4_000)
            .map(|index| time + f64::from(index % 7) / 10.0)
            .collect();
        times.push(time * 500.0);
        [Timings::from_list("load", &times).unwrap()]
    };
    let (results, _) = compare_by_name(&side(10.0), &side(12.0), Some(0.05));
    let saved = plain(&run_of(results), Format::Json);
    let page = plain(&Run::from_json(&saved).unwrap(), Format::Html);
    for text in [
        "<b>before</b>: 4001 samples",
        "1 outlier above, up to 5.00 s",
        "1 outlier above, up to 6.00 s",
        "<li><a href=\"#case=load\">",
    ] {
        assert!(page.contains(text), "no {text}");
    }
}

#[test]
fn a_series_with_a_gap_gets_its_saved_curve() {
    let sized = |size: u64| CaseResult {
        series: Some("pairs".into()),
        size: Some(size as f64),
        steps: Some(size * size),
        ..named(&[&format!("pairs/{size}")]).results.remove(0)
    };
    let mut results = Vec::from([100, 200, 400, 800].map(sized));
    results.insert(
        2,
        CaseResult::unmeasured("pairs/300", Status::Failed, "no".into()),
    );
    crate::record::add_growth(&mut results);
    let curve = &results[0].growth.as_ref().unwrap().curve;
    assert!((curve.iter().map(|term| term.at(300.0)).sum::<f64>() - 9e4).abs() < 1.0);
    let page = plain(&run_of(results), Format::Html);
    assert_eq!(page.matches("<figcaption>pairs: O(n²)").count(), 1);
    assert_eq!(page.matches("(log scale)").count(), 2);
}

#[test]
fn a_rise_from_nothing_is_charted() {
    let mut run = named(&["grew"]);
    run.results[0].comparison = Some(Comparison {
        before: Some(0.0),
        ..Comparison::bare(Verdict::Slower)
    });
    assert!(plain(&run, Format::Html).contains("<span class=\"figure\">from 0"));
}
