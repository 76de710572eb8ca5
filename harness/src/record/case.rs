//! The full result of one case. Times are in milliseconds; what does not apply is `None`.

use serde::{Deserialize, Serialize, Serializer};

use super::{Comparison, Metric, Verdict};
use crate::stats::{CurveTerm, Interval, Shape, fit_growth};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CaseResult {
    pub file: Option<String>,
    pub name: String,
    /// Timed calls.
    #[serde(default)]
    pub iterations: u64,
    pub total: Option<f64>,
    pub mean: Option<f64>,
    pub median: Option<f64>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub stddev: Option<f64>,
    pub p75: Option<f64>,
    pub p99: Option<f64>,
    pub median_ci: Option<Interval>,
    pub mean_ci: Option<Interval>,
    pub skewness: Option<f64>,
    pub kurtosis: Option<f64>,
    pub ops_per_sec: Option<f64>,
    pub cpu: Option<f64>,
    /// For a program: the means of the two parts of its CPU time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system: Option<f64>,
    /// Calls per sample.
    pub batch: Option<u64>,
    /// The time per call of each batch, in the order measured.
    #[serde(default)]
    pub samples: Vec<f64>,
    /// The harness's own cost per call, already subtracted.
    pub overhead: Option<f64>,
    #[serde(serialize_with = "integer_if_whole")]
    pub allocs: Option<f64>,
    #[serde(serialize_with = "integer_if_whole")]
    pub alloc_bytes: Option<f64>,
    /// The most memory that one call holds at once, above what it started with.
    pub peak_bytes: Option<u64>,
    /// The work in one call, as the workload counts it.
    pub steps: Option<u64>,
    #[serde(default)]
    pub flags: Vec<Flag>,
    #[serde(serialize_with = "integer_if_whole")]
    pub items: Option<f64>,
    #[serde(serialize_with = "integer_if_whole")]
    pub byte_count: Option<f64>,
    pub growth: Option<Growth>,
    #[serde(default)]
    pub status: Status,
    /// Why the case failed or was skipped.
    pub error: Option<String>,
    pub reference: Option<Reference>,
    /// The name shared by the cases whose growth is fitted together, and this one's size.
    pub series: Option<String>,
    #[serde(serialize_with = "integer_if_whole")]
    pub size: Option<f64>,
    /// The shape of all the batches' times, which merging `samples` can hide.
    #[serde(default, skip_serializing_if = "Shape::is_empty")]
    pub distribution: Shape,
    /// Its own limit under a gate, as a fraction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fail_above: Option<f64>,
    #[serde(flatten)]
    pub comparison: Option<Comparison>,
}

fn integer_if_whole<S: Serializer>(count: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    match *count {
        Some(count) if count == count as i64 as f64 => serializer.serialize_i64(count as i64),
        other => other.serialize(serializer),
    }
}

impl CaseResult {
    /// A case that failed or was skipped.
    pub fn unmeasured(name: &str, status: Status, reason: String) -> Self {
        Self {
            name: name.into(),
            status,
            error: Some(reason),
            ..Self::default()
        }
    }

    /// `file/name`, which identifies the case across runs.
    pub fn id(&self) -> String {
        match &self.file {
            Some(file) => format!("{file}/{}", self.name),
            None => self.name.clone(),
        }
    }

    /// The median, or the mean where another tool's summary has only that.
    pub fn typical(&self) -> Option<f64> {
        self.median.or(self.mean)
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.flags.contains(&flag)
    }

    /// The steps, if two counts of them agreed.
    pub fn exact_steps(&self) -> Option<u64> {
        self.steps.filter(|_| !self.has(Flag::InexactSteps))
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.comparison
            .as_ref()
            .map(|comparison| comparison.verdict)
    }

    pub fn is_regression(&self) -> bool {
        self.comparison
            .as_ref()
            .is_some_and(|comparison| comparison.regression == Some(true))
    }

    /// The saved distribution, or else that of the samples.
    pub fn shape(&self) -> Shape {
        match self.distribution.is_empty() {
            true => Shape::exact(&self.samples),
            false => self.distribution.clone(),
        }
    }

    /// Whether it describes timings that this engine did not take.
    pub fn is_from_elsewhere(&self) -> bool {
        self.cpu.or(self.overhead).is_none() && !self.samples.is_empty()
    }

    /// Its size, with the cost that growth in `metric` is fitted to.
    pub fn growth_point(&self, metric: Metric) -> Option<(f64, f64)> {
        let is_usable = metric == Metric::Steps || !self.has(Flag::AtFloor);
        self.size
            .zip(metric.of(self))
            .filter(|_| is_usable && self.median.is_some())
    }

    /// The number of batches, before neighbours were merged.
    pub fn sample_count(&self) -> u64 {
        self.iterations / self.batch.unwrap_or(1).max(1)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Ok,
    Failed,
    Skipped,
}

/// A reason to read a result with care.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flag {
    AtFloor,
    HighVariance,
    FewSamples,
    Blocking,
    FirstCallSlow,
    InexactSteps,
}

impl Flag {
    /// What the flag means, and what to try.
    pub fn advice(self) -> &'static str {
        match self {
            Self::AtFloor => "too quick to tell from the harness's own cost; give it more work",
            Self::HighVariance => "the samples vary a lot; raise the time, or quieten the machine",
            Self::FewSamples => "too few samples for a firm figure; raise the time",
            Self::Blocking => "it sleeps or waits, so its time depends on the scheduler",
            Self::FirstCallSlow => {
                "the first call was much slower; if it changes its data, make that afresh with `input`"
            }
            Self::InexactSteps => {
                "two calls took different steps, as when a body keeps state or reads the clock, so time decides alone"
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Growth {
    /// What stands inside `O(…)`.
    pub model: String,
    pub r2: Option<f64>,
    /// What was fitted: steps or time.
    #[serde(default)]
    pub metric: Metric,
    /// The terms whose sum is the fitted cost.
    #[serde(default)]
    pub curve: Vec<CurveTerm>,
}

/// The case's time in units of a fixed loop that ran beside it, which cancels the machine's speed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    /// The trimmed mean of `ln(case / loop)`.
    pub log_ratio: f64,
    /// Its standard deviation between the passes of this run.
    pub drift: f64,
}

impl Growth {
    /// Steps have no noise, so they are used unless they are not exact or miss time spent waiting.
    pub fn of<'r>(series: impl Iterator<Item = &'r CaseResult>) -> Option<Self> {
        let measured: Vec<_> = series.filter(|case| case.median.is_some()).collect();
        let is_by_steps = measured.iter().all(|case| case.exact_steps().is_some())
            && !measured.iter().all(|case| case.has(Flag::Blocking));
        let metric = if is_by_steps {
            Metric::Steps
        } else {
            Metric::Time
        };
        let points = measured.iter().filter_map(|case| case.growth_point(metric));
        let fit = fit_growth(&points.collect::<Vec<_>>(), is_by_steps)?;
        Some(Self {
            model: fit.model(),
            r2: fit.r2,
            metric,
            curve: fit.curve(),
        })
    }
}

/// Fits a growth model to each series of sizes, and notes it in the series' results.
pub fn add_growth(results: &mut [CaseResult]) {
    let mut members = std::collections::HashMap::<_, Vec<&mut CaseResult>>::new();
    for result in results.iter_mut().filter(|result| result.series.is_some()) {
        members
            .entry((result.file.clone(), result.series.clone()))
            .or_default()
            .push(result);
    }
    for series in members.into_values() {
        let growth = Growth::of(series.iter().map(|case| &**case));
        series
            .into_iter()
            .for_each(|result| result.growth = growth.clone());
    }
}
