//! A recorder of bounded size for any number of timings. It takes and gives milliseconds.
//!
//! Its slots are HdrHistogram's, but only the occupied ones are stored: all of them take 260 kB.

use std::collections::BTreeMap;
use std::time::Instant;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hdrhistogram::serialization::{Deserializer, Serializer, V2DeflateSerializer};

use crate::NANOS_PER_MS;
use crate::stats::{Distribution, Interval, quantile_ranks};

/// About 30 years, in milliseconds. Nanoseconds beyond it would not fit the counters' range.
const LARGEST_MAX: f64 = 1e12;
/// The most timings that one stall may be filled in with.
const MAX_CORRECTIONS: u64 = 100_000_000;
/// The weight of the newest timing in the moving average.
const EWMA_WEIGHT: f64 = 0.1;

type Dense = hdrhistogram::Histogram<u64>;

#[derive(Clone)]
pub struct Histogram {
    /// By the least value of each slot, in nanoseconds.
    counts: BTreeMap<u64, u64>,
    total: u64,
    /// The least difference that it tells, and the most that it takes, in nanoseconds.
    range: [u64; 2],
    digits: u8,
    ewma: Option<f64>,
    last_delta: Option<Instant>,
}

/// How the edges of buckets are spaced.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Spacing {
    Linear,
    Log,
    Percentile,
}

crate::record::named_as_in_json!(Spacing);

/// The timings above `low`, up to and including `high`. The first bucket includes `low` too.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Bucket {
    pub low: f64,
    pub high: f64,
    pub count: u64,
}

/// A stretch that holds an equal share of the timings; `density` is that share per millisecond.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Density {
    pub low: f64,
    pub high: f64,
    pub density: Option<f64>,
}

fn to_ms(nanos: u64) -> f64 {
    nanos as f64 / NANOS_PER_MS
}

fn to_nanos(ms: f64) -> u64 {
    (ms * NANOS_PER_MS).round() as u64
}

impl Histogram {
    /// Holds timings from 0 to `max`, to `digits` significant digits.
    pub fn new(max: f64, digits: i64) -> Result<Self, String> {
        if !(1..=5).contains(&digits) {
            return Err(format!("digits must be from 1 to 5, not {digits}"));
        }
        if !(2e-6..=LARGEST_MAX).contains(&max) {
            return Err(format!(
                "max must be from 0.000002 to {LARGEST_MAX} ms, not {max}"
            ));
        }
        Ok(Self::empty([1, to_nanos(max)], digits as u8))
    }

    fn empty(range: [u64; 2], digits: u8) -> Self {
        Self {
            counts: BTreeMap::new(),
            total: 0,
            range,
            digits,
            ewma: None,
            last_delta: None,
        }
    }

    /// The least value of the slot that holds `nanos`, and its width.
    fn slot_of(&self, nanos: u64) -> (u64, u64) {
        let kept_bits = (2 * 10_u64.pow(self.digits.into()))
            .next_power_of_two()
            .ilog2();
        let bits = u64::BITS - nanos.leading_zeros();
        let dropped_bits = bits.saturating_sub(kept_bits).max(self.range[0].ilog2());
        (nanos >> dropped_bits << dropped_bits, 1 << dropped_bits)
    }

    fn count_in(&mut self, nanos: u64, count: u64) {
        // A count that stops at the total's limit keeps every sum of counts in range.
        let count = count.min(i64::MAX as u64 - self.total);
        if count > 0 {
            *self.counts.entry(self.slot_of(nanos).0).or_default() += count;
            self.total += count;
        }
    }

    pub fn record(&mut self, ms: f64) -> Result<(), String> {
        let max = to_ms(self.range[1]);
        if !(0.0..=max).contains(&ms) {
            return Err(format!(
                "{ms} ms is outside the histogram's range of 0 to {max} ms"
            ));
        }
        self.count_in(to_nanos(ms), 1);
        self.ewma = Some(
            self.ewma
                .map_or(ms, |average| average + EWMA_WEIGHT * (ms - average)),
        );
        Ok(())
    }

    /// Records and gives the time since the last call. The first call only starts the clock.
    pub fn record_delta(&mut self, now: Instant) -> Result<Option<f64>, String> {
        let delta = self
            .last_delta
            .replace(now)
            .map(|last| (now - last).as_secs_f64() * 1e3);
        delta.map(|ms| self.record(ms)).transpose()?;
        Ok(delta)
    }

    /// Records `ms`, and the timings that it kept from being taken every `interval`.
    pub fn record_corrected(&mut self, ms: f64, interval: f64) -> Result<(), String> {
        let (nanos, step) = (to_nanos(ms), to_nanos(interval));
        if step == 0 || nanos / step > MAX_CORRECTIONS {
            return Err(format!(
                "an interval of {interval} ms is too short for {ms} ms"
            ));
        }
        self.record(ms)?;
        let mut missed = nanos.saturating_sub(step);
        while missed >= step {
            let in_slot = (missed - self.slot_of(missed).0.max(step)) / step + 1;
            self.count_in(missed, in_slot);
            missed -= in_slot * step;
        }
        Ok(())
    }

    pub fn count(&self) -> u64 {
        self.total
    }

    /// The middle of each occupied slot with its count; `None` if the histogram is empty.
    pub fn distribution(&self) -> Option<Distribution> {
        let middle = |least| to_ms(least + self.slot_of(least).1 / 2);
        let slots = self
            .counts
            .iter()
            .map(|(&least, &count)| (middle(least), count));
        Distribution::from_counts(slots.collect())
    }

    /// The least timing that `percent` of the timings do not exceed.
    pub fn percentile(&self, percent: f64) -> Option<f64> {
        let rank = (percent * self.count() as f64 / 100.0).ceil() as u64;
        Some(self.distribution()?.at_rank(rank))
    }

    /// The 95% interval of a percentile.
    pub fn percentile_ci(&self, percent: f64) -> Option<Interval> {
        let distribution = self.distribution()?;
        Some(quantile_ranks(self.count(), percent / 100.0).map(|rank| distribution.at_rank(rank)))
    }

    /// The share of the timings that are at most `ms`.
    pub fn cdf(&self, ms: f64) -> Option<f64> {
        let share = if ms < 0.0 {
            0.0
        } else {
            let below = self.counts.range(..=to_nanos(ms)).map(|(_, count)| count);
            below.sum::<u64>() as f64 / self.total as f64
        };
        (self.count() > 0).then_some(share)
    }

    /// A moving average that favours the latest timings.
    pub fn ewma(&self) -> Option<f64> {
        self.ewma
    }

    pub fn buckets(&self, spacing: Spacing, count: usize) -> Vec<Bucket> {
        let Some(distribution) = self.distribution() else {
            return Vec::new();
        };
        let (min, max) = (distribution.at_rank(1), distribution.at_rank(self.count()));
        let smallest = min.max(to_ms(1));
        let edge = |index: usize| {
            let share = index as f64 / count as f64;
            match spacing {
                _ if index == count => max,
                Spacing::Linear => min + (max - min) * share,
                Spacing::Log => (smallest * (max / smallest).powf(share)).min(max),
                Spacing::Percentile => distribution.quantile(share),
            }
        };
        let mut slots = distribution.steps().iter().peekable();
        let mut low = min;
        let buckets = (1..=count).map(|index| {
            let high = edge(index);
            let inside = std::iter::from_fn(|| slots.next_if(|slot| slot.0 <= high));
            let count = inside.map(|slot| slot.1).sum();
            Bucket {
                low: std::mem::replace(&mut low, high),
                high,
                count,
            }
        });
        buckets.collect()
    }

    /// A density estimate whose edges are Harrell-Davis quantiles, so it needs no bin width.
    pub fn density(&self, count: usize) -> Vec<Density> {
        let Some(distribution) = self.distribution() else {
            return Vec::new();
        };
        let edge = |index| distribution.harrell_davis(index as f64 / count as f64);
        let edges: Vec<f64> = (0..=count).map(edge).collect();
        let stretches = edges.windows(2).map(|ends| {
            let width = ends[1] - ends[0];
            let density = (width > ends[1] * 1e-12).then(|| 1.0 / (count as f64 * width));
            Density {
                low: ends[0],
                high: ends[1],
                density,
            }
        });
        stretches.collect()
    }

    pub fn add(&mut self, other: &Self) -> Result<(), String> {
        if self
            .count()
            .checked_add(other.count())
            .is_none_or(|sum| sum > i64::MAX as u64)
        {
            return Err("the histograms hold too many timings to add".into());
        }
        if other.counts.keys().next_back() > Some(&self.range[1]) {
            return Err("the other histogram holds timings beyond this one's max".into());
        }
        for (&nanos, &count) in &other.counts {
            self.count_in(nanos, count);
        }
        Ok(())
    }

    pub fn subtract(&mut self, other: &Self) -> Result<(), String> {
        let mut remaining = self.counts.clone();
        for (&nanos, &count) in &other.counts {
            let held = remaining.entry(self.slot_of(nanos).0).or_default();
            *held = held
                .checked_sub(count)
                .ok_or("the other histogram holds timings that this one does not")?;
        }
        remaining.retain(|_, count| *count > 0);
        (self.counts, self.total) = (remaining, self.total - other.total);
        Ok(())
    }

    pub fn reset(&mut self) {
        (self.counts, self.total) = (BTreeMap::new(), 0);
        (self.ewma, self.last_delta) = (None, None);
    }

    /// HdrHistogram's compressed V2 form in Base64, with values in nanoseconds.
    pub fn export(&self) -> Result<String, String> {
        let whole = Dense::new_with_bounds(self.range[0], self.range[1], self.digits);
        let mut whole = whole.map_err(|error| error.to_string())?;
        for (&nanos, &count) in &self.counts {
            whole.saturating_record_n(nanos, count);
        }
        let mut bytes = Vec::new();
        let written = V2DeflateSerializer::new().serialize(&whole, &mut bytes);
        written.map_err(|error| error.to_string())?;
        Ok(BASE64_STANDARD.encode(bytes))
    }

    pub fn import(text: &str) -> Result<Self, String> {
        let refusal = |cause: String| format!("this is not an exported histogram ({cause})");
        let bytes = BASE64_STANDARD
            .decode(text.trim())
            .map_err(|error| refusal(error.to_string()))?;
        let whole = Deserializer::new().deserialize(&mut bytes.as_slice());
        let whole: Dense = whole.map_err(|error| refusal(error.to_string()))?;
        let mut histogram = Self::empty([whole.low(), whole.high()], whole.sigfig());
        for slot in whole.iter_recorded() {
            histogram.count_in(slot.value_iterated_to(), slot.count_at_value());
        }
        Ok(histogram)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one_to_hundred() -> Histogram {
        let mut histogram = Histogram::new(1_000.0, 3).unwrap();
        (1..=100).for_each(|ms| histogram.record(f64::from(ms)).unwrap());
        histogram
    }

    #[test]
    fn percentiles_keep_three_digits() {
        let histogram = one_to_hundred();
        for percent in [1.0, 7.0, 50.0, 99.0, 100.0] {
            assert!((histogram.percentile(percent).unwrap() / percent - 1.0).abs() < 1e-3);
        }
        assert_eq!(histogram.cdf(25.0), Some(0.25));
    }

    #[test]
    fn every_spacing_keeps_every_timing() {
        for spacing in [Spacing::Linear, Spacing::Log, Spacing::Percentile] {
            let buckets = one_to_hundred().buckets(spacing, 7);
            assert_eq!(buckets.iter().map(|bucket| bucket.count).sum::<u64>(), 100);
        }
    }

    #[test]
    fn slots_and_corrections_are_those_of_hdr_histogram() {
        let mut random = fastrand::Rng::with_seed(1);
        for (low, digits) in [(1, 1), (1, 3), (1, 5), (1000, 2)] {
            let mut ours = Histogram::empty([low, 1 << 40], digits);
            let mut theirs = Dense::new_with_bounds(low, 1 << 40, digits).unwrap();
            for _ in 0..200 {
                let nanos = random.u64(1..1 << 40) >> random.u32(..40);
                let step = nanos / random.u64(1..300) + 1;
                ours.record_corrected(to_ms(nanos), to_ms(step)).unwrap();
                theirs.record_correct(nanos, step).unwrap();
            }
            let slots = theirs.iter_recorded().map(|slot| {
                let middle = theirs.median_equivalent(slot.value_iterated_to());
                (to_ms(middle), slot.count_at_value())
            });
            assert_eq!(ours.distribution().unwrap().steps(), Vec::from_iter(slots));
        }
    }

    #[test]
    fn a_stall_is_filled_in() {
        let mut histogram = Histogram::new(1_000.0, 3).unwrap();
        histogram.record_corrected(100.0, 10.0).unwrap();
        assert_eq!(histogram.count(), 10);
        assert!(histogram.record_corrected(100.0, 0.0).is_err());
    }

    #[test]
    fn refusals_change_nothing() {
        let mut histogram = one_to_hundred();
        let mut other = one_to_hundred();
        other.record(500.0).unwrap();
        assert!(histogram.record(1_001.0).is_err() && histogram.record(f64::NAN).is_err());
        assert!(histogram.subtract(&other).is_err());
        assert_eq!(histogram.count(), 100);
    }

    #[test]
    fn export_reads_back() {
        let histogram = one_to_hundred();
        let copy = Histogram::import(&histogram.export().unwrap()).unwrap();
        assert_eq!(copy.counts, histogram.counts);
        assert!(Histogram::import("aGVsbG8=").is_err());
    }
}
