//! Criterion's `sample.json` and `raw.csv`. Each sample is the time of many iterations.

use serde::Deserialize;

use crate::read::case::Gathered;
use crate::read::table::Table;
use crate::read::units::Scale;
use crate::read::{Cases, Measured, Options, Outcome, Unit};

#[derive(Deserialize)]
struct Sample {
    iters: Vec<f64>,
    /// In nanoseconds.
    times: Vec<f64>,
}

pub(super) fn read(json: &str) -> Outcome<Cases> {
    let Sample { iters, times } = super::parse(json, "Criterion's sample.json")?;
    if iters.len() != times.len() {
        return Err("`iters` and `times` differ in length".into());
    }
    let timings = times
        .iter()
        .zip(iters)
        .map(|(time, count)| Unit::Nanos.to_ms(time / count));
    Ok(Cases::rivals([(
        String::new(),
        Measured::Timings(timings.collect()),
    )]))
}

/// None if the table is another.
pub(in crate::read) fn read_table(table: &Table, _: &Options) -> Outcome<Option<Cases>> {
    // Before version 0.3, the time was always in nanoseconds.
    let time = table
        .column("sample_measured_value")
        .or(table.column("sample_time_nanos"));
    let Some((time, count)) = time.zip(table.column("iteration_count")) else {
        return Ok(None);
    };
    let parts = ["group", "function", "value"].map(|title| table.column(title));
    let unit = table.column("unit");
    let gathered = table.with_numbers(|numbers| {
        let mut gathered = Gathered::default();
        table.each_row(|row| {
            let at_line = |problem| format!("line {}: {problem}", row.line);
            let unit = unit.map_or("ns", |unit| row.cell(unit));
            let total = numbers.ms(row.line, row.cell(time), || {
                unit.parse().map(Scale::Time).map_err(at_line)
            })?;
            let count = numbers.plain(row.line, row.cell(count))?;
            let parts = parts.iter().flatten().map(|&index| row.cell(index));
            let name = Vec::from_iter(parts.filter(|part| !part.is_empty())).join("/");
            gathered.push(&name, total / count);
            Ok(())
        })?;
        Ok(gathered)
    })?;
    Ok(Some(Cases::rivals(gathered.0)))
}
