//! A run for other programs: the saved JSON form, CSV, and Bencher's metric format.

use serde_json::{Map, Value, json};

use crate::NANOS_PER_MS;
use crate::record::{CaseResult, CommitChange, Run};

/// One result a line: a saved run stays short, and a change to it makes a readable diff.
pub(super) fn json(run: &Run) -> String {
    let mut fields = json!(run).as_object().cloned().unwrap_or_default();
    fields.shift_insert(1, "unit".into(), json!("ms"));
    let lines = fields.iter().map(|(key, value)| match value.as_array() {
        Some(results) if !results.is_empty() => {
            let rows: Vec<String> = results
                .iter()
                .map(|result| format!("    {result}"))
                .collect();
            format!("  \"{key}\": [\n{}\n  ]", rows.join(",\n"))
        }
        _ => format!("  \"{key}\": {value}"),
    });
    format!("{{\n{}\n}}\n", lines.collect::<Vec<_>>().join(",\n"))
}

/// Each column's title, and where its value is in a result's JSON.
const CSV_COLUMNS: [(&str, &str); 38] = [
    ("file", "/file"),
    ("name", "/name"),
    ("status", "/status"),
    ("iterations", "/iterations"),
    ("median_ms", "/median"),
    ("median_low_ms", "/median_ci/0"),
    ("median_high_ms", "/median_ci/1"),
    ("mean_ms", "/mean"),
    ("min_ms", "/min"),
    ("max_ms", "/max"),
    ("stddev_ms", "/stddev"),
    ("p75_ms", "/p75"),
    ("p99_ms", "/p99"),
    ("total_ms", "/total"),
    ("cpu_ms", "/cpu"),
    ("ops_per_sec", "/ops_per_sec"),
    ("batch", "/batch"),
    ("allocs", "/allocs"),
    ("alloc_bytes", "/alloc_bytes"),
    ("items", "/items"),
    ("byte_count", "/byte_count"),
    ("growth", "/growth"),
    ("ratio", "/ratio"),
    ("ratio_low", "/ratio_ci/0"),
    ("ratio_high", "/ratio_ci/1"),
    ("verdict", "/verdict"),
    ("regression", "/regression"),
    ("flags", "/flags"),
    ("error", "/error"),
    ("steps", "/steps"),
    ("steps_ratio", "/steps_ratio"),
    ("peak_bytes", "/peak_bytes"),
    ("unit", "/unit"),
    ("notes", "/notes"),
    ("user_ms", "/user"),
    ("system_ms", "/system"),
    ("before", "/before"),
    ("metric", "/metric"),
];

pub(super) fn csv(run: &Run) -> String {
    let row = |result: &CaseResult| {
        let notes = result
            .comparison
            .as_ref()
            .map(|comparison| comparison.notes.join("; "));
        let metric = result.comparison.as_ref().map(|_| run.metric());
        let model = result.growth.as_ref().map(|growth| in_ascii(&growth.model));
        let mut result = json!(result);
        result["metric"] = json!(metric);
        result["growth"] = json!(model);
        result["notes"] = json!(notes);
        result
    };
    table(&CSV_COLUMNS, run.results.iter().map(row))
}

fn in_ascii(model: &str) -> String {
    model
        .replace("√n", "sqrt(n)")
        .replace('²', "^2")
        .replace('³', "^3")
}

pub(super) fn changes_csv(changes: &[CommitChange]) -> String {
    let columns = [
        ("file", "/file"),
        ("name", "/name"),
        ("commit", "/commit"),
        ("subject", "/subject"),
        ("gap", "/gap"),
        ("ratio", "/ratio"),
        ("time_ratio", "/time_ratio"),
        ("confirmed", "/confirmed"),
        ("first_cause", "/causes/0/location"),
    ];
    table(&columns, changes.iter().map(|change| json!(change)))
}

fn table(columns: &[(&str, &str)], rows: impl Iterator<Item = Value>) -> String {
    let titles = columns.iter().map(|(title, _)| title.to_string()).collect();
    let cells = |row: Value| -> Vec<String> {
        let values = columns.iter().map(|(_, pointer)| row.pointer(pointer));
        values
            .map(|value| value.map(csv_cell).unwrap_or_default())
            .collect()
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    for record in [titles].into_iter().chain(rows.map(cells)) {
        writer
            .write_record(record)
            .expect("rows of one length can be written to memory");
    }
    let bytes = writer.into_inner().expect("memory can be flushed");
    String::from_utf8_lossy(&bytes).into_owned()
}

fn csv_cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        // A spreadsheet would run such text as a formula; the apostrophe marks it as text.
        Value::String(text)
            if text.starts_with(['\t', '\r'])
                || text.trim_start().starts_with(['=', '+', '-', '@']) =>
        {
            format!("'{text}")
        }
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(csv_cell).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

pub(super) fn bencher(run: &Run) -> String {
    let mut cases = Map::new();
    for result in &run.results {
        let Some(median) = result.typical() else {
            continue;
        };
        let [low, high] = result
            .median_ci
            .unwrap_or([median; 2])
            .map(|ms| ms * NANOS_PER_MS);
        let latency =
            json!({ "value": median * NANOS_PER_MS, "lower_value": low, "upper_value": high });
        let mut measures = json!({ "latency": latency });
        if let Some(steps) = result.steps {
            measures["steps"] = json!({ "value": steps });
        }
        cases.insert(result.id(), measures);
    }
    format!("{:#}\n", Value::Object(cases))
}
