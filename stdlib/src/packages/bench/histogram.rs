//! The `Histogram` struct: the harness's recorder as a Kiwi object.

use std::cell::RefCell;
use std::time::Instant;

use kiwi_harness::histogram::{Histogram, Spacing};
use kiwi_harness::report::human;
use kiwi_harness::stats::Distribution;
use kiwi_lang::value::{Module, Object, Opaque};
use kiwi_lang::{Heap, Interp, Result, Value, natives};

use super::options::check_range;
use super::results::to_value;
use super::{interruptible, invalid, wrong_type};

pub const STRUCT: Module = Module {
    name: "Histogram",
    doc: "A recorder of fixed size for any number of timings, made by `bench::histogram`. It takes and gives milliseconds; a figure of an empty one is null.",
    natives: &[NATIVES],
};

const FIELD: &str = "counts";
const MAX_BUCKETS: i64 = 1_000;

/// Runs `work` on the recorder inside a `Histogram` object.
pub fn with<T>(value: &Value, work: impl FnOnce(&mut Histogram) -> T) -> Result<T> {
    let field = value
        .as_object()
        .and_then(|object| object.field(&FIELD.into()));
    let recorder = field
        .as_ref()
        .and_then(|field| field.as_opaque()?.get::<RefCell<Histogram>>());
    let refusal = || {
        wrong_type(format!(
            "a histogram is needed, but got {}",
            value.describe()
        ))
    };
    Ok(work(&mut recorder.ok_or_else(refusal)?.borrow_mut()))
}

fn attempt<T>(value: &Value, work: impl FnOnce(&mut Histogram) -> Result<T, String>) -> Result<T> {
    with(value, work)?.map_err(invalid)
}

fn figure(value: &Value, of: impl FnOnce(Distribution) -> f64) -> Result<Option<f64>> {
    with(value, |histogram| histogram.distribution().map(of))
}

fn store(heap: &mut Heap, object: &Object, histogram: Histogram) {
    object.set(heap, &FIELD.into(), Opaque::create(RefCell::new(histogram)));
}

fn create(interp: &mut Interp, histogram: Histogram) -> Value {
    let value = interp
        .library_struct(STRUCT.name)
        .as_class()
        .map(Object::create)
        .unwrap_or_default();
    if let Some(object) = value.as_object() {
        store(&mut interp.heap, object, histogram);
    }
    value
}

fn check_percent(p: f64) -> Result<()> {
    match p {
        0.0..=100.0 => Ok(()),
        _ => Err(invalid(format!("`p` must be from 0 to 100, but is {p}"))),
    }
}

pub mod constructors {
    use super::*;

    natives!(
        /// A new `Histogram` for timings up to `max` ms, kept to `digits` significant digits.
        fn histogram(
            #[interp] interp: &mut Interp,
            #[default(3600000.0)] max: f64,
            #[default(3)] digits: i64,
        ) -> Result<Value> {
            Ok(create(
                interp,
                Histogram::new(max, digits).map_err(invalid)?,
            ))
        }

        /// The `Histogram` whose `export` gave `text`.
        fn import_histogram(#[interp] interp: &mut Interp, text: &str) -> Result<Value> {
            Ok(create(interp, Histogram::import(text).map_err(invalid)?))
        }
    );
}

natives!(
    /// The same as `bench::histogram`.
    fn new(
        #[heap] heap: &mut Heap,
        this: &Object,
        #[default(3600000.0)] max: f64,
        #[default(3)] digits: i64,
    ) -> Result<()> {
        store(heap, this, Histogram::new(max, digits).map_err(invalid)?);
        Ok(())
    }

    /// Records one timing. One out of range is an error.
    fn record(this: &Value, ms: f64) -> Result<()> {
        attempt(this, |histogram| histogram.record(ms))
    }

    /// Records and gives the time since its last call. The first call only starts the clock.
    fn record_delta(this: &Value) -> Result<Option<f64>> {
        attempt(this, |histogram| histogram.record_delta(Instant::now()))
    }

    /// Records `ms`, and the timings that this stall kept from being taken every `interval` ms.
    fn record_corrected(this: &Value, ms: f64, interval: f64) -> Result<()> {
        attempt(this, |histogram| histogram.record_corrected(ms, interval))
    }

    /// How many timings it holds.
    fn count(this: &Value) -> Result<i64> {
        with(this, |histogram| histogram.count() as i64)
    }

    /// The shortest timing.
    fn min(this: &Value) -> Result<Option<f64>> {
        percentile(this, 0.0)
    }

    /// The longest timing.
    fn max(this: &Value) -> Result<Option<f64>> {
        percentile(this, 100.0)
    }

    /// The mean timing.
    fn mean(this: &Value) -> Result<Option<f64>> {
        figure(this, |timings| timings.mean())
    }

    /// The population standard deviation.
    fn stddev(this: &Value) -> Result<Option<f64>> {
        figure(this, |timings| timings.moment(2).sqrt())
    }

    /// The least timing that `p` percent of the timings do not exceed.
    fn percentile(this: &Value, p: f64) -> Result<Option<f64>> {
        check_percent(p)?;
        with(this, |histogram| histogram.percentile(p))
    }

    /// The 95% interval of a percentile, as `[low, high]`.
    fn percentile_ci(this: &Value, p: f64) -> Result<Value> {
        check_percent(p)?;
        with(this, |histogram| to_value(histogram.percentile_ci(p)))
    }

    /// The share of the timings, from 0 to 1, that are at most `ms`.
    fn cdf(this: &Value, ms: f64) -> Result<Option<f64>> {
        with(this, |histogram| histogram.cdf(ms))
    }

    /// `count` hashmaps of `low`, `high` and `count`, spaced by `linear`, `log` or `percentile`.
    fn buckets(
        this: &Value,
        #[default("linear")] kind: &str,
        #[default(10)] count: i64,
    ) -> Result<Value> {
        let spacing: Spacing = kind
            .parse()
            .map_err(|cause| invalid(format!("`kind` has an {cause}")))?;
        let count = check_range("count", count, 1, MAX_BUCKETS)? as usize;
        with(this, |histogram| {
            to_value(histogram.buckets(spacing, count))
        })
    }

    /// `count` hashmaps of `low`, `high` and `density`, between Harrell-Davis quantiles.
    fn density(this: &Value, #[default(20)] count: i64) -> Result<Value> {
        let count = check_range("count", count, 1, MAX_BUCKETS)? as usize;
        let histogram = with(this, |histogram| histogram.clone())?;
        // Each edge weighs every timing, and a weight costs as much as sorting a few numbers.
        let size = (histogram.count() as usize).saturating_mul(count * 8);
        interruptible(size, move || histogram.density(count)).map(to_value)
    }

    /// A moving average in which each new timing counts for a tenth.
    fn ewma(this: &Value) -> Result<Option<f64>> {
        with(this, |histogram| histogram.ewma())
    }

    /// Adds the timings of another histogram.
    fn add(this: &Value, other: &Value) -> Result<()> {
        let other = with(other, |other| other.clone())?;
        attempt(this, |histogram| histogram.add(&other))
    }

    /// Takes away the timings of another histogram, such as an earlier snapshot.
    fn subtract(this: &Value, other: &Value) -> Result<()> {
        let other = with(other, |other| other.clone())?;
        attempt(this, |histogram| histogram.subtract(&other))
    }

    /// An independent copy.
    fn snapshot(#[interp] interp: &mut Interp, this: &Value) -> Result<Value> {
        Ok(create(interp, with(this, |histogram| histogram.clone())?))
    }

    /// The count and the median, as it is printed.
    fn to_string(this: &Value) -> Result<String> {
        let median = percentile(this, 50.0)?.map_or("none".into(), human);
        Ok(format!(
            "Histogram(count: {}, median: {median})",
            count(this)?
        ))
    }

    /// Forgets every timing.
    fn reset(this: &Value) -> Result<()> {
        with(this, Histogram::reset)
    }

    /// Text for `bench::import_histogram`: HdrHistogram's compressed form, in Base64.
    fn export(this: &Value) -> Result<String> {
        attempt(this, |histogram| histogram.export())
    }
);
