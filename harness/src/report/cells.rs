//! The columns and cells of a table of results, as the text, Markdown and HTML reports share them.

use std::cmp::Ordering;

use super::units::{self, Units};
use crate::record::{CaseResult, Cause, Flag, Metric, Status, Verdict};
use crate::stats::finite;

/// A figure to sort by, and its text.
type Figure = Option<(f64, String)>;

pub(super) struct Column {
    pub title: &'static str,
    figure: fn(&CaseResult, Units) -> Figure,
}

impl Column {
    pub fn cell(&self, result: &CaseResult, units: Units) -> String {
        (self.figure)(result, units).map_or_else(|| "-".into(), |(_, text)| text)
    }

    pub fn sort_key(&self, result: &CaseResult, units: Units) -> Option<f64> {
        (self.figure)(result, units).map(|(key, _)| key)
    }
}

const fn column(title: &'static str, figure: fn(&CaseResult, Units) -> Figure) -> Column {
    Column { title, figure }
}

fn shown(value: Option<f64>, show: impl Fn(f64) -> String) -> Figure {
    value.map(|value| (value, show(value)))
}

fn time(ms: Option<f64>, units: Units) -> Figure {
    shown(ms, |ms| units.time(ms))
}

const USER: Column = column("user", |result, units| time(result.user, units));
const SYSTEM: Column = column("system", |result, units| time(result.system, units));

static ALONE: [Column; 12] = [
    column("median", |result, units| time(result.median, units)),
    column("95% CI", |result, units| {
        result
            .median_ci
            .map(|ends| (ends[0], units.time_range(ends)))
    }),
    column("mean", |result, units| time(result.mean, units)),
    column("p99", |result, units| time(result.p99, units)),
    USER,
    SYSTEM,
    column("ops/s", |result, _| shown(result.ops_per_sec, units::rate)),
    column("throughput", throughput),
    column("steps", steps),
    column("allocated", allocated),
    column("peak", peak),
    column("samples", |result, _| {
        let batch = result.batch?;
        shown(Some(result.sample_count() as f64), |count| {
            format!("{count} × {batch}")
        })
    }),
];

static COMPARED: [Column; 13] = [
    column("before", |result, units| {
        shown(result.comparison.as_ref()?.before, |value| {
            units.in_metric(value)
        })
    }),
    column("median", |result, units| {
        time(
            result.median.filter(|_| units.metric == Metric::Time),
            units,
        )
    }),
    column("mean", |result, units| {
        time(result.mean.filter(|_| result.median.is_none()), units)
    }),
    column("now", |result, units| {
        let value = units
            .metric
            .of(result)
            .filter(|_| units.metric != Metric::Time);
        shown(value, |value| units.in_metric(value))
    }),
    column("change", |result, _| change(result)),
    column("95% CI", |result, units| {
        let [low, high] = judged(result)?
            .ratio_ci
            .filter(|_| !units.metric.is_count())?;
        Some((
            low,
            format!("{} to {}", units::change(low), units::change(high)),
        ))
    }),
    column("in total", |result, _| {
        shown(judged(result)?.total_ratio, units::change)
    }),
    column("steps", |result, units| {
        steps(result, units).filter(|_| units.metric != Metric::Steps)
    }),
    column("throughput", throughput),
    column("allocated", allocated),
    USER,
    SYSTEM,
    column("peak", |result, units| {
        peak(result, units).filter(|_| result.user.is_some() && units.metric != Metric::PeakBytes)
    }),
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
pub(super) fn columns(results: &[CaseResult], units: Units) -> Vec<&'static Column> {
    let all: &[Column] = if is_compared(results) {
        &COMPARED
    } else {
        &ALONE
    };
    let is_used = |column: &&Column| {
        results
            .iter()
            .any(|result| (column.figure)(result, units).is_some())
    };
    all.iter().filter(is_used).collect()
}

/// The titles of the columns that a narrow report can do without, the least useful first.
const SPARE: [&str; 13] = [
    "samples",
    "ops/s",
    "in total",
    "mean",
    "peak",
    "system",
    "user",
    "p99",
    "allocated",
    "95% CI",
    "steps",
    "throughput",
    "before",
];

/// The titles of those `columns` that may be left out, the least useful first. One figure stays.
pub(super) fn spare(columns: &[&Column]) -> Vec<&'static str> {
    let has = |title: &&str| columns.iter().any(|column| column.title == *title);
    let main = ["now", "median", "mean"].into_iter().find(has);
    let spare = SPARE.into_iter().filter(has);
    spare.filter(|title| Some(*title) != main).collect()
}

/// The count, and how it has changed if it has.
fn steps(result: &CaseResult, _: Units) -> Figure {
    let about = if result.exact_steps().is_some() {
        ""
    } else {
        "~"
    };
    let change = match judged(result).and_then(|comparison| comparison.steps_ratio) {
        Some(1.0) => " (equal)".into(),
        Some(ratio) => format!(" ({})", units::change(ratio)),
        None => String::new(),
    };
    shown(Metric::Steps.of(result), |count| {
        format!("{about}{count}{change}")
    })
}

fn peak(result: &CaseResult, _: Units) -> Figure {
    shown(Metric::PeakBytes.of(result), units::bytes)
}

fn allocated(result: &CaseResult, _: Units) -> Figure {
    let count = result.allocs?;
    shown(result.alloc_bytes, |size| match count {
        0.0 => "nothing".into(),
        _ => format!("{} in {}", units::bytes(size), units::amount(count)),
    })
}

fn throughput(result: &CaseResult, _: Units) -> Figure {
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
    let (word, tone) = match (result.status, result.verdict()) {
        (Status::Failed, _) => ("FAIL".into(), Tone::Bad),
        (Status::Skipped, _) => ("SKIP".into(), Tone::Doubtful),
        (_, None) => (String::new(), Tone::Plain),
        (_, Some(Verdict::Slower)) if metric.is_count() => ("more".into(), Tone::Doubtful),
        (_, Some(Verdict::Faster)) if metric.is_count() => ("less".into(), Tone::Good),
        (_, Some(verdict @ Verdict::Slower)) => (verdict.to_string(), Tone::Doubtful),
        (_, Some(verdict @ Verdict::Faster)) => (verdict.to_string(), Tone::Good),
        (_, Some(verdict @ Verdict::Unclear)) => (verdict.to_string(), Tone::Doubtful),
        (_, Some(Verdict::NotCompared)) => ("not compared".into(), Tone::Doubtful),
        (_, Some(verdict)) => (verdict.to_string(), Tone::Plain),
    };
    match result.is_regression() {
        true => (format!("{word}: REGRESSION"), Tone::Bad),
        false => (word, tone),
    }
}

/// How much a case asks for a reader's attention, the most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Concern {
    Regression,
    Failure,
    Other,
    Unchanged,
}

pub(super) fn concern(result: &CaseResult) -> Concern {
    match result.verdict() {
        _ if result.is_regression() => Concern::Regression,
        _ if result.status == Status::Failed => Concern::Failure,
        Some(Verdict::Same | Verdict::Unclear) => Concern::Unchanged,
        _ => Concern::Other,
    }
}

/// Puts regressions first, from the largest, and then failures. All other cases are equal.
pub(super) fn alarms_first(a: &CaseResult, b: &CaseResult) -> Ordering {
    let rank = |result| concern(result).min(Concern::Other);
    let rise = |result: &CaseResult| match result.is_regression() {
        true => judged(result).and_then(|it| it.ratio).unwrap_or(f64::MAX),
        false => 0.0,
    };
    rank(a).cmp(&rank(b)).then(rise(b).total_cmp(&rise(a)))
}

/// The regressions and failures.
pub(super) fn alarms(results: &[CaseResult]) -> Vec<&CaseResult> {
    let mut alarms: Vec<_> = results
        .iter()
        .filter(|result| concern(result) < Concern::Other)
        .collect();
    alarms.sort_by(|a, b| alarms_first(a, b));
    alarms
}

/// The size of a case's change. A rise from nothing has no ratio.
pub(super) fn change(result: &CaseResult) -> Figure {
    let comparison = judged(result)?;
    let Some(ratio) = comparison.ratio else {
        let is_from_zero = comparison.before == Some(0.0) && comparison.verdict == Verdict::Slower;
        return is_from_zero.then(|| (f64::MAX, "from 0".into()));
    };
    let unit = comparison.unit.map(|unit| format!(" {unit}"));
    Some((ratio, units::change(ratio) + &unit.unwrap_or_default()))
}

/// The error, or else the notes on the verdict and the flags.
pub(super) fn remarks(result: &CaseResult) -> String {
    let notes = result
        .comparison
        .iter()
        .flat_map(|comparison| comparison.notes.clone());
    let flags: Vec<_> = result.flags.iter().map(Flag::to_string).collect();
    let parts = notes.chain((!flags.is_empty()).then(|| flags.join(", ")));
    result
        .error
        .clone()
        .unwrap_or_else(|| parts.collect::<Vec<_>>().join("; "))
}

/// The first few of `causes`, which is all that text and Markdown show.
pub(super) fn top(causes: &[Cause]) -> &[Cause] {
    &causes[..causes.len().min(3)]
}

/// The main causes of a case that has become worse.
pub(super) fn blamed(result: &CaseResult) -> &[Cause] {
    let is_worse = result.is_regression() || result.verdict() == Some(Verdict::Slower);
    let causes = result
        .comparison
        .as_ref()
        .and_then(|it| it.causes.as_deref());
    top(causes.filter(|_| is_worse).unwrap_or_default())
}

/// Consecutive results of one file.
pub(super) fn by_file(results: &[CaseResult]) -> impl Iterator<Item = &[CaseResult]> {
    results.chunk_by(|a, b| a.file == b.file)
}
