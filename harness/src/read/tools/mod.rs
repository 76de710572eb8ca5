//! The files of other benchmarking tools: tells them apart, with a small reader for each.

pub(super) mod criterion;
mod go;
pub(super) mod google;
mod hyperfine;
mod jmh;
mod pytest;
mod shell;

use std::borrow::Cow;
use std::collections::HashMap;

use serde::de::{DeserializeOwned, IgnoredAny};

use super::{Cases, Contents, Options, Outcome, find};
use crate::record::Run;

/// Output for the screen is rounded and changes between versions. What marks each, and its remedy.
const SCREEN_OUTPUT: [(&[&str], &str); 7] = [
    (
        &["Time (", "[User: "],
        "hyperfine's screen output: use its --export-json",
    ),
    (
        &["Wall Time", "Benchmark 1"],
        "hyperfine's screen output: use its --export-json",
    ),
    (
        &["---\nBenchmark ", " CPU ", " Iterations"],
        "Google Benchmark's screen output: use its --benchmark_format=json",
    ),
    (
        &["Name (time in "],
        "pytest-benchmark's screen output: use its --benchmark-json",
    ),
    (
        &["Benchmark ", " Mode ", " Score ", " Units"],
        "JMH's screen output: use its -rf json",
    ),
    (
        &[" time:   ["],
        "Criterion's screen output: use the new/sample.json under target/criterion",
    ),
    (
        &["│", "sec/op"],
        "benchstat's summary: use the output of `go test -bench` itself",
    ),
];

/// None if the text is a list or a table.
pub(super) fn read(text: &str, options: &Options) -> Outcome<Option<Contents>> {
    let json = without_fence(text);
    let is_records = json
        .strip_prefix('[')
        .is_some_and(|rest| rest.trim_start().starts_with('{'));
    let mut wanted = options.column.as_deref();
    let mut cases = if is_records {
        jmh::read(json)?
    } else if json.starts_with('{') {
        let json = &*without_bare_words(json);
        let keys: HashMap<String, IgnoredAny> = parse(json, "an object")?;
        let has = |key| keys.contains_key(key);
        if has("schema") {
            return Ok(Some(Contents::Run(Box::new(Run::from_json(json)?))));
        } else if has("results") {
            hyperfine::read(json)?
        } else if has("benchmarks") && (has("machine_info") || json.contains("\"stats\"")) {
            pytest::read(json)?
        } else if has("benchmarks") {
            google::read(
                json,
                wanted.take_if(|name| name.ends_with("_time")) == Some("cpu_time"),
            )?
        } else if has("iters") {
            criterion::read(json)?
        } else if has("median_abs_dev") {
            return Err("these are Criterion's estimates: use the sample.json beside them".into());
        } else {
            return Err("the JSON is not a saved run, nor that of hyperfine, Google Benchmark, pytest-benchmark, JMH or Criterion".into());
        }
    } else if let Some(cases) = go::read(text)?.or_else(|| shell::read(text)) {
        cases
    } else {
        return refuse_screen_output(text).map(|()| None);
    };
    if !options.by.is_empty() {
        return Err("--by splits a table, but this format names its cases itself".into());
    }
    if let Some(wanted) = wanted {
        let names = Vec::from_iter(cases.list.iter().map(|case| case.name.as_str()));
        let index = find("case", &names, wanted)?;
        cases.list = vec![cases.list.swap_remove(index)];
    }
    Ok(Some(Contents::Cases(Cases::checked(cases)?)))
}

fn refuse_screen_output(text: &str) -> Outcome<()> {
    let start = &text[..text.floor_char_boundary(1 << 16)];
    // A table in Markdown or CSV may have the same titles.
    let lines = start
        .lines()
        .filter(|line| !line.contains(['|', '\t', ';']));
    let start = Vec::from_iter(lines).join("\n");
    match SCREEN_OUTPUT
        .iter()
        .find(|(marks, _)| marks.iter().all(|mark| start.contains(mark)))
    {
        Some((_, remedy)) => Err(format!("this is {remedy}")),
        None => Ok(()),
    }
}

/// What is inside a fence, as when it is pasted out of Markdown.
fn without_fence(text: &str) -> &str {
    let fenced = text
        .trim()
        .strip_prefix("```")
        .and_then(|rest| rest.split_once('\n'));
    fenced
        .map_or(text, |(_, inside)| inside.trim_end_matches('`'))
        .trim()
}

/// Google Benchmark and Python write these words, which JSON lacks, for a figure with no value.
fn without_bare_words(json: &str) -> Cow<'_, str> {
    let mut json = Cow::from(json);
    for word in ["\": NaN", "\": -NaN", "\": Infinity", "\": -Infinity"] {
        if json.contains(word) {
            json = json.replace(word, "\": null").into();
        }
    }
    json
}

/// `kind` ends the sentence "the JSON is not …".
fn parse<T: DeserializeOwned>(json: &str, kind: &str) -> Outcome<T> {
    serde_json::from_str(json).map_err(|cause| match cause.is_data() {
        true => format!("the JSON is not {kind}: {cause}"),
        false => format!("the JSON is damaged: {cause}"),
    })
}
