//! pytest-benchmark's JSON. Times are in seconds for one call. `--benchmark-save` keeps only a summary.

use std::collections::HashSet;

use serde::Deserialize;

use crate::read::{Cases, Measured, Outcome, Unit};
use crate::record::Digest;

#[derive(Deserialize)]
struct Export {
    benchmarks: Vec<Benchmark>,
}

#[derive(Deserialize)]
struct Benchmark {
    name: String,
    fullname: Option<String>,
    stats: Stats,
}

#[derive(Deserialize)]
struct Stats {
    #[serde(default)]
    data: Vec<f64>,
    rounds: Option<u64>,
    #[serde(flatten)]
    digest: Digest,
}

pub(super) fn read(json: &str) -> Outcome<Cases> {
    let Export { benchmarks } = super::parse(json, "that of pytest-benchmark")?;
    let mut seen = HashSet::new();
    let names = benchmarks.iter().map(|benchmark| benchmark.name.clone());
    let shared: HashSet<String> = names.filter(|name| !seen.insert(name.clone())).collect();
    let to_ms = |time| Unit::Seconds.to_ms(time);
    let case = |Benchmark {
                    name,
                    fullname,
                    stats,
                }| {
        let measured = match stats.data.is_empty() {
            true => Measured::Summary(Digest {
                count: stats.rounds,
                ..stats.digest.map(to_ms)
            }),
            false => Measured::Timings(stats.data.into_iter().map(to_ms).collect()),
        };
        (
            fullname.filter(|_| shared.contains(&name)).unwrap_or(name),
            measured,
        )
    };
    Ok(Cases::suite(benchmarks.into_iter().map(case)))
}
