//! The wording that the text, Markdown and HTML reports share: columns, notes and totals.

use std::collections::BTreeSet;

use super::units::{self, human, plural};
use crate::record::{CaseResult, Flag, Metric, Run, Status, Verdict};
use crate::stats::{finite, median};

/// A figure to sort by, and its text.
type Figure = Option<(f64, String)>;

pub(super) struct Column {
    pub title: &'static str,
    figure: fn(&CaseResult, Metric) -> Figure,
}

impl Column {
    pub fn cell(&self, result: &CaseResult, metric: Metric) -> String {
        (self.figure)(result, metric).map_or_else(|| "-".into(), |(_, text)| text)
    }

    pub fn sort_key(&self, result: &CaseResult, metric: Metric) -> Option<f64> {
        (self.figure)(result, metric).map(|(key, _)| key)
    }
}

const fn column(title: &'static str, figure: fn(&CaseResult, Metric) -> Figure) -> Column {
    Column { title, figure }
}

fn shown(value: Option<f64>, show: impl Fn(f64) -> String) -> Figure {
    value.map(|value| (value, show(value)))
}

static ALONE: [Column; 8] = [
    column("median", |result, _| shown(result.median, human)),
    column("95% CI", |result, _| {
        result
            .median_ci
            .map(|ends| (ends[0], units::time_range(ends)))
    }),
    column("mean", |result, _| shown(result.mean, human)),
    column("p99", |result, _| shown(result.p99, human)),
    column("ops/s", |result, _| shown(result.ops_per_sec, units::rate)),
    column("throughput", throughput),
    column("allocated", allocated),
    column("samples", |result, _| {
        let batch = result.batch?;
        shown(Some(result.sample_count() as f64), |count| {
            format!("{count} × {batch}")
        })
    }),
];

static COMPARED: [Column; 8] = [
    column("before", |result, metric| {
        shown(result.comparison.as_ref()?.before, |value| {
            units::in_metric(metric, value)
        })
    }),
    column("median", |result, metric| {
        shown(result.median.filter(|_| metric == Metric::Time), human)
    }),
    column("now", |result, metric| {
        let value = metric.of(result).filter(|_| metric != Metric::Time);
        shown(value, |value| units::in_metric(metric, value))
    }),
    column("change", |result, _| {
        shown(judged(result)?.ratio, units::change)
    }),
    column("95% CI", |result, metric| {
        let [low, high] = judged(result)?.ratio_ci.filter(|_| !metric.is_count())?;
        Some((
            low,
            format!("{} to {}", units::change(low), units::change(high)),
        ))
    }),
    column("in total", |result, _| {
        shown(judged(result)?.total_ratio, units::change)
    }),
    column("throughput", throughput),
    column("allocated", allocated),
];

fn judged(result: &CaseResult) -> Option<&crate::record::Comparison> {
    result
        .comparison
        .as_ref()
        .filter(|comparison| comparison.verdict != Verdict::Baseline)
}

pub(super) fn is_compared(results: &[CaseResult]) -> bool {
    results.iter().any(|result| result.comparison.is_some())
}

/// The columns that have something to show for `results`.
pub(super) fn columns(results: &[CaseResult], metric: Metric) -> Vec<&'static Column> {
    let all = if is_compared(results) {
        &COMPARED
    } else {
        &ALONE
    };
    let is_used = |column: &&Column| {
        results
            .iter()
            .any(|result| (column.figure)(result, metric).is_some())
    };
    all.iter().filter(is_used).collect()
}

fn allocated(result: &CaseResult, _: Metric) -> Figure {
    let count = result.allocs?;
    shown(result.alloc_bytes, |size| match count {
        0.0 => "nothing".into(),
        _ => format!("{} in {}", units::bytes(size), units::amount(count)),
    })
}

fn throughput(result: &CaseResult, _: Metric) -> Figure {
    let per_second = |amount: Option<f64>| finite(amount? * result.ops_per_sec?);
    let items = shown(per_second(result.items), |rate| {
        format!("{} items/s", units::rate(rate))
    });
    let bytes = shown(per_second(result.byte_count), |rate| {
        format!("{}/s", units::bytes(rate))
    });
    let figures = [items, bytes].into_iter().flatten();
    figures.reduce(|(key, items), (_, bytes)| (key, format!("{items}, {bytes}")))
}

/// How a row should catch the eye.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tone {
    Plain,
    Good,
    Doubtful,
    Bad,
}

/// A case's status or verdict in a word or two; empty if it has neither.
pub(super) fn outcome(result: &CaseResult, metric: Metric) -> (String, Tone) {
    let verdict = result
        .comparison
        .as_ref()
        .map(|comparison| comparison.verdict);
    let (word, tone) = match (result.status, verdict) {
        (Status::Failed, _) => ("FAIL".into(), Tone::Bad),
        (Status::Skipped, _) => ("SKIP".into(), Tone::Doubtful),
        (_, None) => (String::new(), Tone::Plain),
        (_, Some(Verdict::Slower)) if metric.is_count() => ("more".into(), Tone::Bad),
        (_, Some(Verdict::Faster)) if metric.is_count() => ("less".into(), Tone::Good),
        (_, Some(verdict @ Verdict::Slower)) => (verdict.to_string(), Tone::Bad),
        (_, Some(verdict @ Verdict::Faster)) => (verdict.to_string(), Tone::Good),
        (_, Some(verdict @ Verdict::Unclear)) => (verdict.to_string(), Tone::Doubtful),
        (_, Some(verdict)) => (verdict.to_string(), Tone::Plain),
    };
    (
        if result.is_regression() {
            format!("{word}: REGRESSION")
        } else {
            word
        },
        tone,
    )
}

/// The error, or else the flags.
pub(super) fn remarks(result: &CaseResult) -> String {
    let flags = || {
        result
            .flags
            .iter()
            .map(Flag::to_string)
            .collect::<Vec<_>>()
            .join(", ")
    };
    result.error.clone().unwrap_or_else(flags)
}

/// Consecutive results of one file.
pub(super) fn by_file(results: &[CaseResult]) -> impl Iterator<Item = &[CaseResult]> {
    results.chunk_by(|a, b| a.file == b.file)
}

/// The build and the machine, in one line.
pub(super) fn heading(run: &Run) -> String {
    let machine = &run.environment;
    let mut parts = vec![
        format!("kiwi {} ({})", machine.version, machine.build),
        format!("{}, {}", machine.cpu, plural(machine.cores, "core")),
        format!(
            "governor {}",
            machine.governor.as_deref().unwrap_or("unknown")
        ),
    ];
    // In a batch of one, the overhead is mostly the clock's.
    let batched = run.results.iter().filter(|result| result.batch > Some(16));
    let mut overheads: Vec<f64> = batched.filter_map(|result| result.overhead).collect();
    if let Some(overhead) = finite(median(&mut overheads)) {
        parts.push(format!("{} overhead per call subtracted", human(overhead)));
    }
    if machine.quick {
        parts.push("quick run: a smoke test, not a measurement".into());
    }
    parts.join(" · ")
}

/// What the run was compared with, and the gate.
pub(super) fn basis(run: &Run) -> Option<String> {
    let basis = run.comparison.as_ref()?;
    let method = if basis.interleaved {
        "measured interleaved"
    } else {
        "a saved run"
    };
    let mut line = format!(
        "Compared with {} ({method}) by {}",
        basis.against, basis.gate.metric
    );
    if let Some(limit) = basis.gate.fail_above {
        line += &format!("; a rise above {} fails", units::percent(limit));
    }
    Some(line)
}

/// `2 measured, 1 failed, 1 skipped`.
pub(super) fn totals(run: &Run) -> String {
    let mut parts = vec![format!("{} measured", run.count(Status::Ok))];
    for status in [Status::Failed, Status::Skipped] {
        if run.count(status) > 0 {
            parts.push(format!("{} {status}", run.count(status)));
        }
    }
    if run
        .comparison
        .as_ref()
        .is_some_and(|basis| basis.gate.fail_above.is_some())
    {
        parts.push(plural(run.regressions().count(), "regression"));
    }
    parts.join(", ")
}

/// What each flag in `results` means.
fn advice(results: &[CaseResult]) -> Vec<String> {
    let flags: BTreeSet<Flag> = results
        .iter()
        .flat_map(|result| &result.flags)
        .copied()
        .collect();
    flags
        .iter()
        .map(|flag| format!("{flag}: {}.", flag.advice()))
        .collect()
}

/// The sentences under the tables.
pub(super) fn notes(run: &Run) -> Vec<String> {
    let mut notes = Vec::new();
    let mut seen = BTreeSet::new();
    for result in &run.results {
        if let Some((series, growth)) = result.series.as_ref().zip(result.growth)
            && seen.insert((&result.file, series))
        {
            let fit = growth
                .r2
                .map_or(String::new(), |r2| format!(" (r² {r2:.3})"));
            notes.push(format!("{series} grows as O({}){fit}.", growth.model));
        }
    }
    let removed = run.comparison.iter().flat_map(|basis| &basis.removed);
    notes.extend(removed.map(|id| format!("removed: {id}")));
    notes.extend(advice(&run.results));
    if run
        .comparison
        .as_ref()
        .is_some_and(|basis| !basis.interleaved && !basis.gate.metric.is_count())
    {
        notes.push("Changes allow for the machine's speed and for drift between runs. Only --against can show that code is the same to 1%.".into());
    } else if !is_compared(&run.results)
        && run.results.iter().any(|result| result.overhead.is_some())
    {
        notes.push("Percentiles are over batch means. Intervals hold for this run: only a comparison can tell a few percent apart.".into());
    }
    notes
}

/// Samples counted into equal bins. Those beyond the 99th percentile go in the last one.
pub(super) struct Bins {
    pub low: f64,
    pub high: f64,
    pub counts: Vec<usize>,
}

impl Bins {
    pub fn of(samples: &[f64], count: usize) -> Option<Self> {
        let low = samples.iter().copied().reduce(f64::min)?;
        let top = if samples.len() < 100 { 1.0 } else { 0.99 };
        let high = crate::stats::quantile(&mut samples.to_vec(), top);
        let mut counts = vec![0; if high > low { count } else { 1 }];
        let last = counts.len() - 1;
        for sample in samples {
            let index = (sample - low) / (high - low) * count as f64;
            counts[(index as usize).min(last)] += 1;
        }
        Some(Self { low, high, counts })
    }

    pub fn edge(&self, index: usize) -> f64 {
        self.low + (self.high - self.low) * index as f64 / self.counts.len() as f64
    }

    pub fn tallest(&self) -> usize {
        self.counts.iter().copied().max().unwrap_or(1)
    }
}
