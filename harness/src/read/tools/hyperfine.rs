//! hyperfine's `--export-json`, in the layouts of its versions 1 and 2. Times are in seconds.

use serde::Deserialize;

use crate::read::{Cases, Measured, Outcome, Unit};
use crate::record::Digest;

#[derive(Deserialize)]
struct Export {
    schema_version: Option<u64>,
    results: Vec<Command>,
}

#[derive(Deserialize)]
struct Command {
    command: String,
    name: Option<String>,
    #[serde(default)]
    times: Vec<f64>,
    /// Null after a signal.
    #[serde(default)]
    exit_codes: Vec<Option<i64>>,
    #[serde(default)]
    measurements: Vec<Measurement>,
    #[serde(flatten)]
    digest: Digest,
}

#[derive(Deserialize)]
struct Measurement {
    time_wall_clock: Quantity,
    #[serde(default = "success")]
    exit_code: Option<i64>,
}

fn success() -> Option<i64> {
    Some(0)
}

#[derive(Deserialize)]
struct Quantity {
    value: f64,
    unit: Unit,
}

pub(super) fn read(json: &str) -> Outcome<Cases> {
    let export: Export = super::parse(json, "that of hyperfine's --export-json")?;
    if let Some(version @ 3..) = export.schema_version {
        return Err(format!(
            "hyperfine's schema {version} is newer than this version reads"
        ));
    }
    let case = |command: Command| {
        let measured = command.measured();
        (command.name.unwrap_or(command.command), measured)
    };
    Ok(Cases::rivals(export.results.into_iter().map(case)))
}

impl Command {
    fn measured(&self) -> Measured {
        let runs = self.measurements.iter();
        let mut codes = runs
            .clone()
            .map(|run| &run.exit_code)
            .chain(&self.exit_codes);
        match codes.find(|&&code| code != Some(0)) {
            Some(Some(code)) => return Measured::Failed(format!("it exited with status {code}")),
            Some(None) => return Measured::Failed("a signal ended it".into()),
            None => {}
        }
        let first_layout = self.times.iter().map(|&time| Unit::Seconds.to_ms(time));
        let second_layout =
            runs.map(|run| run.time_wall_clock.unit.to_ms(run.time_wall_clock.value));
        match Vec::from_iter(first_layout.chain(second_layout)) {
            timings if timings.is_empty() => {
                Measured::Summary(self.digest.map(|time| Unit::Seconds.to_ms(time)))
            }
            timings => Measured::Timings(timings),
        }
    }
}
