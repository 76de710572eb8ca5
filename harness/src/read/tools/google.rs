//! Google Benchmark's JSON and CSV: a row for each repetition, then rows that aggregate them.

use serde::Deserialize;

use crate::read::case::Gathered;
use crate::read::table::Table;
use crate::read::{Cases, Measured, Options, Outcome, Unit};
use crate::record::Digest;

/// The CSV, and old JSON, mark an aggregate only by the end of its name.
const AGGREGATES: [&str; 6] = ["mean", "median", "stddev", "cv", "BigO", "RMS"];

#[derive(Deserialize)]
struct Export {
    benchmarks: Vec<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    name: String,
    run_type: Option<String>,
    aggregate_name: Option<String>,
    repetitions: Option<u64>,
    real_time: Option<f64>,
    cpu_time: Option<f64>,
    time_unit: Option<String>,
    error_occurred: bool,
    error_message: String,
    skipped: bool,
    skip_message: String,
}

pub(super) fn read(json: &str, by_cpu: bool) -> Outcome<Cases> {
    let Export { benchmarks } = super::parse(json, "that of Google Benchmark")?;
    let mut gathered = Gathered::default();
    for entry in benchmarks {
        entry.add_to(&mut gathered, by_cpu)?;
    }
    Ok(Cases::suite(gathered.0))
}

/// None if the table is another, or another of its columns is wanted.
pub(in crate::read) fn read_table(table: &Table, options: &Options) -> Outcome<Option<Cases>> {
    let titles = ["name", "iterations", "real_time", "cpu_time", "time_unit"];
    let [
        Some(name),
        Some(iterations),
        Some(real),
        Some(cpu),
        Some(unit),
    ] = titles.map(|title| table.column(title))
    else {
        return Ok(None);
    };
    let time = options
        .column
        .as_ref()
        .map_or(Ok(real), |wanted| table.find(wanted))?;
    if ![real, cpu].contains(&time) || !options.by.is_empty() {
        return Ok(None);
    }
    let [error, message] = ["error_occurred", "error_message"].map(|title| table.column(title));
    let gathered = table.with_numbers(|numbers| {
        let mut gathered = Gathered::default();
        table.each_row(|row| {
            let optional = |index: Option<usize>| index.map_or("", |index| row.cell(index));
            let time = Some(row.cell(time)).filter(|cell| !["", "nan", "-nan"].contains(cell));
            let entry = Entry {
                name: row.cell(name).into(),
                // An aggregate's iterations are the repetitions that it covers.
                repetitions: row.cell(iterations).parse().ok(),
                real_time: time.map(|cell| numbers.plain(row.line, cell)).transpose()?,
                time_unit: Some(row.cell(unit).into()),
                error_occurred: optional(error).eq_ignore_ascii_case("true"),
                error_message: optional(message).into(),
                skipped: optional(error).eq_ignore_ascii_case("false") && time.is_none(),
                skip_message: optional(message).into(),
                ..Entry::default()
            };
            let added = entry.add_to(&mut gathered, false);
            added.map_err(|problem| format!("line {}: {problem}", row.line))
        })?;
        Ok(gathered)
    })?;
    Ok(Some(Cases::suite(gathered.0)))
}

impl Entry {
    /// The case's name, and the statistic if this is an aggregate.
    fn split_name(&self) -> (&str, Option<&str>) {
        let is_its_aggregate = |suffix: &str| match (self.run_type.as_deref(), &self.aggregate_name)
        {
            (Some("iteration"), _) => false,
            (_, Some(aggregate)) => suffix == aggregate,
            (_, None) => AGGREGATES.contains(&suffix),
        };
        let mut splits = self
            .name
            .rmatch_indices('_')
            .map(|(at, _)| (&self.name[..at], &self.name[at + 1..]));
        let found = splits.find(|(_, suffix)| is_its_aggregate(suffix));
        found.map_or((&self.name, None), |(name, suffix)| (name, Some(suffix)))
    }

    fn add_to(&self, gathered: &mut Gathered, by_cpu: bool) -> Outcome<()> {
        let (name, aggregate) = self.split_name();
        let ms = || {
            let time = if by_cpu {
                self.cpu_time
            } else {
                self.real_time
            };
            let time = time.ok_or_else(|| format!("`{}` has no time", self.name))?;
            let unit: Unit = self.time_unit.as_deref().unwrap_or("ns").parse()?;
            Outcome::Ok(unit.to_ms(time))
        };
        match aggregate {
            _ if self.error_occurred => {
                gathered.set(name, Measured::Failed(self.error_message.clone()))
            }
            _ if self.skipped => gathered.set(name, Measured::Skipped(self.skip_message.clone())),
            None => gathered.push(name, ms()?),
            Some(statistic @ ("mean" | "median" | "stddev" | "min" | "max")) => {
                let known = gathered.0.entry(name.into());
                // The repetitions themselves say more, where the file has them.
                if let Measured::Summary(digest) =
                    known.or_insert(Measured::Summary(Digest::default()))
                {
                    digest.count = self.repetitions.filter(|&count| count > 0);
                    *match statistic {
                        "mean" => &mut digest.mean,
                        "median" => &mut digest.median,
                        "stddev" => &mut digest.stddev,
                        "min" => &mut digest.min,
                        _ => &mut digest.max,
                    } = Some(ms()?);
                }
            }
            Some(_) => {}
        }
        Ok(())
    }
}
