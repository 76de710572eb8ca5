//! Reads timings as people really have them: lists, tables, hyperfine's JSON and saved runs.
//!
//! Whatever is ambiguous or unreadable is an error that names the line. Nothing is skipped.

mod cell;
mod rows;
mod table;
#[cfg(test)]
mod tests;

pub use cell::Unit;

use crate::record::Run;

/// Where the timings are and what they count, when the text does not say.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A column's header, or its number from 1. For hyperfine's JSON, a command.
    pub column: Option<String>,
    pub unit: Option<Unit>,
}

/// What a text holds. Timings are in milliseconds, and no list is empty.
pub enum Contents {
    Timings(Vec<f64>),
    /// hyperfine's commands, each with its timings.
    Commands(Vec<(String, Vec<f64>)>),
    Run(Box<Run>),
}

pub fn read(text: &str, options: &Options) -> Result<Contents, String> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    // A fence, from pasting out of Markdown, becomes an empty line so that line numbers stay true.
    let lines = text
        .split(['\n', '\r'])
        .map(|line| if line.starts_with("```") { "" } else { line });
    let text = &lines.collect::<Vec<_>>().join("\n");
    if text.trim_start().starts_with('{') {
        return read_json(text, options);
    }
    table::read(text, options).map(Contents::Timings)
}

#[derive(serde::Deserialize)]
struct Hyperfine {
    results: Vec<HyperfineCommand>,
}

#[derive(serde::Deserialize)]
struct HyperfineCommand {
    command: String,
    /// In seconds.
    times: Vec<f64>,
}

fn read_json(text: &str, options: &Options) -> Result<Contents, String> {
    let json: serde_json::Value =
        serde_json::from_str(text).map_err(|error| format!("the JSON is damaged: {error}"))?;
    if json.get("schema").is_some() {
        return Ok(Contents::Run(Box::new(Run::from_json(text)?)));
    }
    let export: Hyperfine = serde_json::from_value(json).map_err(|error| {
        format!("the JSON is neither a saved run nor hyperfine's --export-json: {error}")
    })?;
    if let Some(unit) = options.unit.filter(|&unit| unit != Unit::Seconds) {
        return Err(format!(
            "hyperfine's times are in s, but the unit given is {unit}"
        ));
    }
    let mut commands = Vec::new();
    for HyperfineCommand { command, times } in export.results {
        let timings: Vec<f64> = times
            .iter()
            .map(|&time| Unit::Seconds.to_ms(time))
            .collect();
        if timings.is_empty() || !timings.iter().all(|time| time.is_finite()) {
            return Err(format!("the command `{command}` has no usable times"));
        }
        commands.push((command, timings));
    }
    if commands.is_empty() {
        return Err("there are no timings".into());
    }
    if let Some(column) = &options.column {
        let names: Vec<&str> = commands.iter().map(|(name, _)| name.as_str()).collect();
        let index = table::find_column(&names, column)?;
        commands = vec![commands.swap_remove(index)];
    }
    Ok(Contents::Commands(commands))
}
