//! The harness's records as Kiwi hashmaps, and back. Both go through their JSON form.

use kiwi_harness::record::CaseResult;
use kiwi_harness::report;
use kiwi_lang::value::Table;
use kiwi_lang::{Result, Value, View};
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::{invalid, wrong_type};

/// Any record as hashmaps and lists.
pub fn to_value(record: impl Serialize) -> Value {
    from_json(&json!(record))
}

fn from_json(json: &Json) -> Value {
    match json {
        Json::Null => Value::NULL,
        Json::Bool(truth) => (*truth).into(),
        Json::Number(number) => number
            .as_i64()
            .map_or_else(|| number.as_f64().into(), Value::from),
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => items.iter().map(from_json).collect(),
        Json::Object(fields) => {
            let entries = fields
                .iter()
                .map(|(key, value)| (key.as_str(), from_json(value)));
            entries.collect::<Table>().into()
        }
    }
}

/// A result holds nothing deeper than the terms of its growth curve.
fn to_json(value: &Value, depth: usize) -> Json {
    match value.view() {
        View::Bool(truth) => json!(truth),
        View::Int(number) => json!(number),
        View::Float(number) => json!(number),
        View::Str(text) => json!(text),
        View::List(list) if depth > 0 => {
            list.iter().map(|item| to_json(&item, depth - 1)).collect()
        }
        View::Map(map) if depth > 0 => {
            let field = |(key, value): (Value, Value)| {
                Some((key.as_str()?.to_owned(), to_json(&value, depth - 1)))
            };
            map.iter().filter_map(field).collect()
        }
        _ => Json::Null,
    }
}

pub fn to_hashmap(result: &CaseResult) -> Value {
    let mut json = json!(result);
    // A hashmap starts with the eight keys of a counted run, so `file` goes last.
    if let Some(fields) = json.as_object_mut()
        && let Some(file @ Json::String(_)) = fields.shift_remove("file")
    {
        fields.insert("file".into(), file);
    }
    from_json(&json)
}

pub fn to_list(results: &[CaseResult]) -> Value {
    results.iter().map(to_hashmap).collect()
}

/// Reads a full result, or one of a counted run. `what` names it in an error.
pub fn from_hashmap(value: &Value, what: &str) -> Result<CaseResult> {
    if value.as_map().is_none() {
        return Err(wrong_type(format!(
            "{what} must be a result, but is {}",
            value.describe()
        )));
    }
    let mut json = to_json(value, 4);
    if json["name"].is_null() {
        json["name"] = json!("-");
    }
    let result: CaseResult = serde_json::from_value(json)
        .map_err(|cause| invalid(format!("{what} is not a result: {cause}")))?;
    if result.median.is_none() && result.error.is_none() {
        return Err(invalid(format!(
            "{what} is not a result: it has no `median`"
        )));
    }
    Ok(result)
}

/// A result, a list of results or the outcome of `stats` in a line each. For the REPL.
pub fn echo(value: &Value) -> Option<String> {
    const MAX_LINES: usize = 100;
    const FIGURES: [&str; 6] = ["total", "mean", "median", "min", "max", "stddev"];
    if let Some(list) = value
        .as_list()
        .filter(|list| (1..=MAX_LINES).contains(&list.len()))
    {
        let lines = list
            .iter()
            .map(|item| item.as_map().and_then(|_| echo(&item)));
        return Some(format!(
            "[{}]",
            lines.collect::<Option<Vec<_>>>()?.join("\n    ")
        ));
    }
    let map = value.as_map()?;
    let figures = FIGURES.map(|key| map.field(key)?.as_float().map(report::human));
    let [
        Some(total),
        Some(mean),
        Some(median),
        Some(min),
        Some(max),
        Some(stddev),
    ] = figures
    else {
        return None;
    };
    let spread = format!("median {median}, mean {mean} ± {stddev}, from {min} to {max}");
    if map.len() == FIGURES.len() {
        return Some(format!("{spread}, total {total}"));
    }
    let result = from_hashmap(value, "").ok()?;
    let name = report::printable(&result.name);
    match result.batch {
        Some(_) => Some(format!("{name}: {}", report::one_line(&result))),
        None if map.len() == FIGURES.len() + 2 => {
            Some(format!("{name}: {spread}, {} calls", result.iterations))
        }
        None => None,
    }
}
