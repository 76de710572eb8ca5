//! JMH's `-rf json`. A score is a time or, in the mode `thrpt`, a rate.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::Deserialize;

use crate::read::units::Scale;
use crate::read::{Cases, Measured, Outcome};
use crate::record::Digest;

/// Histograms that stand for more timings than this, in all, give only their scores.
const MOST_SAMPLED: u64 = 20_000_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Benchmark {
    benchmark: String,
    #[serde(default)]
    mode: String,
    #[serde(default)]
    params: IndexMap<String, String>,
    primary_metric: Metric,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metric {
    score: f64,
    score_unit: String,
    /// For each fork, the score of each iteration.
    #[serde(default)]
    raw_data: Vec<Vec<f64>>,
    /// In the mode `sample`: for each fork and iteration, times with their counts.
    #[serde(default)]
    raw_data_histogram: Vec<Vec<Vec<(f64, u32)>>>,
}

pub(super) fn read(json: &str) -> Outcome<Cases> {
    let benchmarks: Vec<Benchmark> = super::parse(json, "that of JMH")?;
    let mut modes = HashMap::<String, usize>::new();
    for benchmark in &benchmarks {
        *modes.entry(benchmark.name()).or_default() += 1;
    }
    let bins = benchmarks
        .iter()
        .flat_map(|benchmark| benchmark.primary_metric.bins());
    let may_expand = bins.map(|&(_, count)| u64::from(count)).sum::<u64>() <= MOST_SAMPLED;
    let mut cases = Vec::new();
    for benchmark in benchmarks {
        let mut name = benchmark.name();
        if modes[&name] > 1 {
            name = format!("{name}/{}", benchmark.mode);
        }
        let measured = benchmark.primary_metric.measured(may_expand);
        cases.push((name, measured?));
    }
    Ok(Cases::suite(cases))
}

impl Benchmark {
    fn name(&self) -> String {
        let parameters = self
            .params
            .iter()
            .map(|(key, value)| format!("/{key}={value}"));
        self.benchmark.clone() + &String::from_iter(parameters)
    }
}

impl Metric {
    fn bins(&self) -> impl Iterator<Item = &(f64, u32)> {
        self.raw_data_histogram.iter().flatten().flatten()
    }

    fn measured(&self, may_expand: bool) -> Outcome<Measured> {
        let unknown = || format!("`{}` is not a unit of time or a rate", self.score_unit);
        let scale = Scale::named(&self.score_unit).ok_or_else(unknown)?;
        let bins = self.bins().filter(|_| may_expand);
        let sampled = bins.flat_map(|(time, count)| std::iter::repeat_n(time, *count as usize));
        let scores = self.raw_data.iter().flatten().chain(sampled);
        Ok(
            match Vec::from_iter(scores.map(|&score| scale.to_ms(score))) {
                timings if timings.is_empty() => Measured::Summary(Digest {
                    mean: Some(scale.to_ms(self.score)),
                    ..Digest::default()
                }),
                timings => Measured::Timings(timings),
            },
        )
    }
}
