//! The forms that timings come in, and the ones that must be refused.

use super::*;

fn timings(text: &str, column: Option<&str>, unit: Option<Unit>) -> Result<Vec<f64>, String> {
    match read(
        text,
        &Options {
            column: column.map(Into::into),
            unit,
        },
    )? {
        Contents::Timings(timings) => Ok(timings),
        Contents::Commands(mut commands) => Ok(commands.remove(0).1),
        Contents::Run(_) => Err("a saved run".into()),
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
