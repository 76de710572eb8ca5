//! Damaged timings and saved runs are refused with a message, or read as something that can be
//! reported.

use fastrand::Rng;
use kiwi_harness::measure::{Timings, compare_timings};
use kiwi_harness::read::{self, Contents, Options, Unit};
use kiwi_harness::record::{Run, Status};
use kiwi_harness::report::{self, Colour, Format};
use serde_json::{Value, json};

use crate::campaign::{Campaign, texts_under};
use crate::mutation::Mutator;

const PIECES: &str = r#", ; | " : { } [ ] # - . e ms µs ns s m NaN inf 1e308 1e-320 -0 0 1,5 1,000.5 0m1.5s
    1:02.5 real time (ms) null 18446744073709551616"#;

fn mutator(samples: Vec<String>) -> Mutator {
    let words = PIECES.split_whitespace().collect();
    Mutator { samples, words }
}

#[test]
fn any_text_is_read_as_timings_or_refused() {
    let campaign = Campaign {
        name: "timings",
        kept: "timings",
        quick_count: 3000,
    };
    let folders = ["tests/fuzz/kept/timings", "tests/timings"];
    let tables = mutator(
        folders
            .iter()
            .flat_map(|folder| texts_under(folder, None))
            .collect(),
    );
    campaign.run(|random| tables.make(random), check_timings);
}

fn check_timings(text: &str) {
    let choices = [
        (None, None),
        (Some("2"), Some(Unit::Seconds)),
        (Some("time"), None),
    ];
    for (column, unit) in choices {
        let column = column.map(String::from);
        let by = Vec::new();
        match read::read(text, &Options { column, unit, by }) {
            Ok(Contents::Cases(cases)) => {
                let all = Vec::from_iter(
                    cases
                        .list
                        .iter()
                        .map(|case| Timings::from_case(case).unwrap()),
                );
                let results = compare_timings(&all, Some(0.05));
                for result in results.iter().filter(|result| result.status == Status::Ok) {
                    assert!(result.typical().unwrap().is_finite(), "{result:?}");
                }
                report::ranking(&results, Colour::Plain);
            }
            Ok(Contents::Run(_)) => {}
            Err(message) => assert!(!message.is_empty()),
        }
    }
}

#[test]
fn any_saved_run_is_reported_or_refused() {
    let campaign = Campaign {
        name: "runs",
        kept: "runs",
        quick_count: 300,
    };
    let samples = texts_under("tests/fuzz/kept/runs", None);
    let runs = mutator(samples);
    let make = |random: &mut Rng| {
        if random.u8(..5) == 0 {
            return runs.make(random);
        }
        let mut run = serde_json::from_str(random.choice(&runs.samples).unwrap()).unwrap();
        let rarity = random.choice([5, 30, 100]).unwrap();
        distort(&mut run, rarity, random);
        run.to_string()
    };
    campaign.run(make, check_run);
}

/// Changes about one value in `rarity` to an awkward one of the same type, so that most results
/// still load.
fn distort(value: &mut Value, rarity: u32, random: &mut Rng) {
    let is_chosen = random.u32(..rarity) == 0;
    match value {
        Value::Object(fields) => {
            for (_, field) in fields.iter_mut().filter(|(name, _)| *name != "schema") {
                distort(field, rarity, random);
            }
        }
        Value::Array(items) if is_chosen => items.truncate(random.usize(..3)),
        Value::Array(items) => {
            for item in items {
                distort(item, rarity, random);
            }
        }
        _ if !is_chosen => {}
        Value::Number(number) if number.is_f64() => {
            let floats = [0.0, -1.0, 5e-324, 1e-300, 1e18, f64::MAX, f64::MIN];
            *value = json!(random.choice(floats));
        }
        Value::Number(_) => *value = json!(random.choice([0, 1, u32::MAX.into(), u64::MAX])),
        Value::Bool(flag) => *flag = !*flag,
        Value::String(_) if random.bool() => {
            *value = json!(random.choice(["", "/", "é🥝\n|\u{1b}", "</script>\"", "failed"]));
        }
        Value::String(_) | Value::Null => {}
    }
}

fn check_run(text: &str) {
    use Format::*;
    let run = match Run::from_json(text) {
        Ok(run) => run,
        Err(message) => return assert!(!message.is_empty()),
    };
    for format in [Text, Json, Md, Csv, Html, Bmf] {
        let shown = report::render(&run, format, Colour::Ansi);
        assert!(shown.ends_with('\n'), "{format:?}");
        if format == Json {
            Run::from_json(&shown).expect("what is saved can be loaded");
        }
    }
}
