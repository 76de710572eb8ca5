//! The forms that timings come in, and the ones that must be refused.

use super::*;

fn cases(text: &str, options: &Options) -> Outcome<Vec<Case>> {
    match read(text, options)? {
        Contents::Cases(cases) => Ok(cases.list),
        Contents::Run(_) => Err("a saved run".into()),
    }
}

fn timings(text: &str, column: Option<&str>, unit: Option<Unit>) -> Outcome<Vec<f64>> {
    let options = Options {
        column: column.map(Into::into),
        unit,
        by: Vec::new(),
    };
    match &cases(text, &options)?[..] {
        [
            Case {
                measured: Measured::Timings(timings),
                ..
            },
        ] => Ok(timings.clone()),
        other => Err(format!("not one list: {other:?}")),
    }
}

/// Each case as its name and its timings, its one figure or its fate.
fn outline(text: &str, by: &[&str]) -> String {
    let options = Options {
        by: by.iter().map(|&column| column.into()).collect(),
        ..Options::default()
    };
    let shown = |Case { name, measured }| match measured {
        Measured::Timings(timings) => format!("{name} {timings:?}"),
        Measured::Summary(digest) => format!("{name} about {}", digest.typical().unwrap()),
        Measured::Failed(_) => format!("{name} failed"),
        Measured::Skipped(_) => format!("{name} skipped"),
    };
    match cases(text, &options) {
        Ok(cases) => Vec::from_iter(cases.into_iter().map(shown)).join("; "),
        Err(message) => message,
    }
}

#[test]
fn reads_the_same_timings_in_every_form() {
    let forms = [
        "1.5\n2\n1250\n",
        "\u{feff}1.5\r\n\r\n# a note\r\n2 # warm\r\n1.25e3",
        "1.5\r2\r1250",
        "[1.5, 2, 1250]",
        "[\n  1.5,\n  2,\n  1250\n]\n",
        "1.5, 2,\n1250",
        "1.5 2 1250",
        "1500 us  2ms  1.25 s",
        "1500µs\n2 ms\n1.25s",
        "1,5 ms\n2 ms\n1,25 s",
        "time\n1,5\n2,0\n1250,0",
        "# time_us\n1500\n2000\n1250000",
        "run,time_ns\n1,1500000\n2,2000000\n3,1.25E+09",
        "Results of 4 May,,\n,,\nrun,Time (s),note\n1,0.0015,\"a, b\"\n2,0.002,\n,,\n3,1.25,x",
        "Lauf;Dauer [ms]\n1;1,5\n2;2\n3;1.250,0",
        "run\tlatencyMs\n1\t1.5\n2\t2\n3\t1,250.0",
        "id,elapsed\n1,1.5\n2,2\nid,elapsed\n3,\"1,250\"",
        "#,calls/s,duration\n1,7,1.5\n2,8,2\n3,9,1 250",
        "| run | ms |\n|---|---:|\n| 1 | 1.5 |\n| 2 | 2 |\n| 3 | 1250 |",
        "run  time (ms)\n1  1.5\n2  2\n3  1250",
        "a,1.5\nb,2\nc,1250",
        "time,unit\n1500,us\n2,ms\n1.25,s",
        "run  ms\n---  ---\n1  1.5\n2  2\n3  1250",
        "latency,region\n1.5,us\n2,us\n1250,us",
        "1500,us\n2,ms\n1.25,s",
        "test,duration,avg\na,1.5,7\nb,2,8\nc,1250,9",
        "900,1.5 ms/op,16 B/op\n800,2 ms/op,16 B/op\n700,1.25 s/op,16 B/op",
        "time ms\n1.5\n2\n1 250",
        "time,note\n1.5,warm\n2\n1250,x",
        "run,time_ms,error\n1,1.5,\n2,2,\n3,1250,",
        "id,sql,duration\n1,\"a;\n1,2\n\n# 3\",1.5\n2,b,2\n3,c,1250",
        "name,time,unit\nload,1500,us\nload,2,ms\nload,1.25,s",
        "day,status,ms\nMon,ok,1.5\nMon,slow,2\nTue,ok,1250",
        "Runs of 4 May\n\n| ms |\n|-|\n| 1.5 |\n| 2 |\n| 1250 |\n\nAll 3 passed.",
        "```\nrun,time\n,(s)\n1,0.0015\n2,0.002\n3,1.25\n```",
        r#"{"results": [{"command": "x", "times": [0.0015, 0.002, 1.25]}]}"#,
    ];
    for form in forms {
        assert_eq!(
            timings(form, None, None),
            Ok(vec![1.5, 2.0, 1250.0]),
            "{form:?}"
        );
    }
}

#[test]
fn takes_a_column_and_a_unit() {
    let table = "Old (s),new\n1,2\n3,4";
    assert_eq!(timings(table, Some("old"), None), Ok(vec![1e3, 3e3]));
    assert_eq!(
        timings(table, Some("2"), Some(Unit::Micros)),
        Ok(vec![0.002, 0.004])
    );
    assert!(
        timings(table, Some("old"), Some(Unit::Millis))
            .unwrap_err()
            .contains("says s")
    );
    assert!(
        timings(table, Some("x"), None)
            .unwrap_err()
            .contains("Old (s), new")
    );
}

#[test]
fn names_the_line_and_the_cause() {
    let refusals = [
        ("", "no timings"),
        ("1\n\n2\noops\n3", "line 4: `oops`"),
        ("NaN\n1\n2", "line 1: `NaN`"),
        ("12x\n1\n2", "line 1: `12x`"),
        ("time\noops\n1\n2", "line 2: `oops`"),
        ("1\n1e999", "line 2: `1e999`"),
        ("time\n#DIV/0!\n1", "line 2: `#DIV/0!`"),
        ("1,5\n2,5", "one number or two"),
        ("time\n1,234\n2,345", "line 2: `1,234` may have"),
        ("time;x\n1,5;a\n2.5;b", "one decimal mark"),
        (
            "run,time\n1,2\n\n\n2,\n3,4",
            "line 5: the timing is missing",
        ),
        ("run,time\n1,\n2,3\n3,4", "line 2: the timing is missing"),
        ("run,time\n1,2,5\n2,3,5", "line 2 has more cells"),
        ("run,time\n1,0:02\n2,0:03", "line 2: `0:02`"),
        ("run,time\n1,2\n2,3\nTotal,5", "line 4: `Total`"),
        ("a,b\n1,2\n3,4", "`column:`): a, b"),
        ("time,note\n1,\"open\n2,b\n3,c", "line 2: a quote"),
        ("{\"results\": [", "damaged"),
        ("1,12.5,200\n2,13.1,200\n3,12", "line 3 is cut short"),
        ("run,ms,size\n1,12.5,200\n2,1", "line 3 is cut short"),
        ("1 250\n2 300\n3 280", "several values"),
        ("size time\n10 250\n20 500", "one number or two"),
        ("name,time,unit\na,NaN,ns\na,1,us", "line 2: `NaN`"),
        ("case,ms\na,1\na,2\nTotal,3", "line 4: `Total`"),
        ("ops/s\noops\n5", "line 2: `oops`"),
        ("ops/s\n5\n0", "line 3: a rate of `0`"),
        ("time,unit\n5,bytes", "line 2: `bytes` is not a unit"),
        (
            "BenchmarkA 5 1 ns/op\nBenchmarkA 5 1 n",
            "line 2: the result is cut short",
        ),
        (
            "Benchmark 1: a\n  Time (mean ± σ): 3.2 ms ± 0.6 ms [User: 1 ms]",
            "--export-json",
        ),
        ("fib  time:   [1.0 us 1.1 us 1.2 us]", "sample.json"),
        ("{\"iters\": [0], \"times\": [5]}", "no usable times"),
    ];
    for (text, expected) in refusals {
        let error = timings(text, None, None).expect_err(text);
        assert!(error.contains(expected), "{text:?}: {error}");
    }
}

#[test]
fn scrambled_text_gives_finite_timings_or_an_error() {
    let pieces = [
        "1", "23", "456", ".", ",", ";", "\t", " ", "\n", "\n", "\"", "e", "-", "ms", "µs", "time",
        "#", "[", "]", "|", "{", "\u{a0}",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..20_000 {
        let text: String = (0..random.usize(..14))
            .filter_map(|_| random.choice(pieces))
            .collect();
        if let Ok(found) = timings(&text, random.choice([None, Some("1")]).flatten(), None) {
            assert!(
                !found.is_empty() && found.iter().all(|ms| ms.is_finite()),
                "{text:?}"
            );
        }
    }
}

#[test]
fn a_header_tells_what_its_numbers_measure() {
    let two_of = [
        ("user's latency", 2.0),
        ("latency_ms_us_east", 2.0),
        ("us_east_latency", 2.0),
        ("second try", 2.0),
        ("min_time", 2.0),
        ("latency_us", 0.002),
        ("ns/op", 0.000_002),
        ("time/s", 2e3),
        ("Time (min)", 120e3),
        ("Time (h)", 7200e3),
        ("ops/s", 500.0),
        ("requests per second", 500.0),
        ("Throughput (ops/ms)", 0.5),
        ("qps", 500.0),
    ];
    for (header, ms) in two_of {
        assert_eq!(
            timings(&format!("{header}\n2\n2"), None, None),
            Ok(vec![ms; 2]),
            "{header}"
        );
    }
    assert_eq!(timings("run ms\n1 250", None, None), Ok(vec![250.0]));
    assert_eq!(
        timings("run time\n1 250\n2 300", None, None),
        Ok(vec![250.0, 300.0])
    );
}

#[test]
fn a_table_is_split_by_the_names_that_repeat() {
    let grid = "lang,algo,ms\nc,sort,1\nc,hash,2\ngo,sort,3\nc,sort,4";
    let tables: [(&str, &[&str], &str); 8] = [
        (grid, &[], "c/sort [1.0, 4.0]; c/hash [2.0]; go/sort [3.0]"),
        (grid, &["lang"], "c [1.0, 2.0, 4.0]; go [3.0]"),
        (grid, &["none"], " [1.0, 2.0, 3.0, 4.0]"),
        ("a 1\nb 5\na 2\nb 6", &[], "a [1.0, 2.0]; b [5.0, 6.0]"),
        (
            "size,ms\n10,1\n10,2\n99,5\n99,6",
            &[],
            "size=10 [1.0, 2.0]; size=99 [5.0, 6.0]",
        ),
        (
            "request,endpoint,ms\nr1,/a,1\nr2,/b,5\nr3,/a,2",
            &[],
            "/a [1.0, 2.0]; /b [5.0]",
        ),
        ("name,ms\nsum,1\nsum,2", &[], "sum [1.0, 2.0]"),
        (
            "benchmark,ms\nsort,1\nhash,200",
            &[],
            "sort [1.0]; hash [200.0]",
        ),
    ];
    for (text, by, expected) in tables {
        assert_eq!(outline(text, by), expected);
    }
}

#[test]
fn other_tools_keep_their_units_counts_and_failures() {
    let files = [
        (
            "pkg: a\nBenchmarkX-2 10 2000000 ns/op 5 MB/s\nBenchmarkY-2 \tnoise\n  10 3000000 ns/op\n\
             BenchmarkZ-2 \t--- FAIL: BenchmarkZ\nBenchmarkW-2 4 7 hits/op\npkg: b\nBenchmarkX-2 10 4000000 ns/op\nPASS",
            "a/BenchmarkX-2 [2.0]; BenchmarkY-2 [3.0]; BenchmarkZ-2 failed; BenchmarkW-2 skipped; b/BenchmarkX-2 [4.0]",
        ),
        (
            "hello\nreal\t1m0.5s\nuser\t0m0,25s\nsys\t0m0.000s",
            "real [60500.0]; user [250.0]; sys [0.0]",
        ),
        (r#"{"iters": [10, 20], "times": [1e7, 4e7]}"#, " [1.0, 2.0]"),
        (
            r#"{"results": [{"command": "a", "times": [1]}, {"command": "a", "mean": 2}, {"command": "b", "exit_codes": [null]}]}"#,
            "a [1000.0]; a #2 about 2000; b failed",
        ),
        (
            "command,time_wall_clock_unit,time_wall_clock_mean,time_wall_clock_stddev,memory_peak_resident_unit,memory_peak_resident_mean\n\
             grep 'a b',s,2,,B,9\nb,s,3,1,B,9",
            "grep 'a b' about 2000; b about 3000",
        ),
        (
            r#"[{"benchmark": "s", "primaryMetric": {"score": 1, "scoreUnit": "s/op", "rawDataHistogram": [[[[1, 2], [3, 1]]]]}}]"#,
            "s [1000.0, 1000.0, 3000.0]",
        ),
        (
            r#"{"benchmarks": [{"name": "a_mean", "run_type": "iteration", "real_time": 2, "time_unit": "s", "x": NaN}]}"#,
            "a_mean [2000.0]",
        ),
        (
            "| Method | N | Mean |\n|-|-|-|\n| **A** | 1 | 1,500.0 us |\n| A | 2 | NA |",
            "A/N=1 about 1.5; A/N=2 failed",
        ),
    ];
    for (text, expected) in files {
        assert_eq!(outline(text, &[]), expected);
    }
}
