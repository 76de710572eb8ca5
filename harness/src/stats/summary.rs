//! Sums, means, deviations and quantiles, in linear time and without overflow.

/// The six figures that describe a list of timings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    pub total: f64,
    pub mean: f64,
    pub median: f64,
    pub min: f64,
    pub max: f64,
    /// The population deviation.
    pub stddev: f64,
}

impl Summary {
    /// Summarises `values`, which it reorders. `None` if there are none.
    pub fn of(values: &mut [f64]) -> Option<Self> {
        let first = *values.first()?;
        let (min, max) = values.iter().fold((first, first), |(min, max), &value| {
            (min.min(value), max.max(value))
        });
        let total = sum(values.iter().copied());
        let mean = mean_from_total(values, total).clamp(min, max);
        let stddev = deviation_around(values, mean, min.abs().max(max.abs()));
        let median = median(values);
        Some(Self {
            total,
            mean,
            median,
            min,
            max,
            stddev,
        })
    }
}

/// A compensated sum (Neumaier's method).
pub fn sum(values: impl IntoIterator<Item = f64>) -> f64 {
    let (mut total, mut lost) = (0.0_f64, 0.0);
    for value in values {
        let next = total + value;
        lost += if total.abs() >= value.abs() {
            (total - next) + value
        } else {
            (value - next) + total
        };
        total = next;
    }
    if total.is_finite() {
        total + lost
    } else {
        total
    }
}

/// The arithmetic mean; NaN for no values.
pub fn mean(values: &[f64]) -> f64 {
    mean_from_total(values, sum(values.iter().copied()))
}

fn mean_from_total(values: &[f64], total: f64) -> f64 {
    let count = values.len() as f64;
    if total.is_finite() {
        total / count
    } else {
        sum(values.iter().map(|value| value / count))
    }
}

/// The population standard deviation; NaN for no values.
pub fn stddev(values: &[f64]) -> f64 {
    let largest = values
        .iter()
        .fold(0.0, |largest, value| value.abs().max(largest));
    deviation_around(values, mean(values), largest)
}

/// The standard deviation with `n - 1` in the divisor; NaN for fewer than two values.
pub fn sample_stddev(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    stddev(values) * (count / (count - 1.0)).sqrt()
}

fn deviation_around(values: &[f64], mean: f64, largest: f64) -> f64 {
    // Squares of huge values overflow. Scaling by a power of two loses no digits.
    let scale = if largest > 1e150 {
        2.0_f64.powi(-600)
    } else {
        1.0
    };
    let squares = values
        .iter()
        .map(|value| (value * scale - mean * scale).powi(2));
    (sum(squares) / values.len() as f64).sqrt() / scale
}

/// The middle value, or the midpoint of the middle two. Reorders `values`; NaN for none.
pub fn median(values: &mut [f64]) -> f64 {
    quantile(values, 0.5)
}

/// The quantile at `fraction` (0 to 1), interpolated linearly. Reorders `values`; NaN for none.
pub fn quantile(values: &mut [f64], fraction: f64) -> f64 {
    if values.is_empty() {
        return f64::NAN;
    }
    let position = fraction.clamp(0.0, 1.0) * (values.len() - 1) as f64;
    let (below, above) = neighbours(values, position);
    let weight = position.fract();
    if weight == 0.0 {
        return below;
    }
    (below * (1.0 - weight) + above * weight)
        .max(below)
        .min(above)
}

/// The values that sorting would put on either side of a fractional index. Reorders `values`.
pub fn neighbours(values: &mut [f64], position: f64) -> (f64, f64) {
    let (_, &mut below, rest) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    if position.fract() == 0.0 {
        return (below, below);
    }
    (below, rest.iter().copied().fold(f64::INFINITY, f64::min))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ten_tenths_have_no_spread() {
        let summary = Summary::of(&mut [0.1; 10]).unwrap();
        assert_eq!(
            (summary.total, summary.mean, summary.stddev),
            (1.0, 0.1, 0.0)
        );
    }

    #[test]
    fn a_large_offset_loses_nothing() {
        let summary = Summary::of(&mut [1e9 + 1.0, 1e9 + 3.0]).unwrap();
        assert_eq!((summary.mean, summary.stddev), (1e9 + 2.0, 1.0));
    }

    #[test]
    fn huge_values_do_not_overflow() {
        let same = Summary::of(&mut [1e308, 1e308]).unwrap();
        assert_eq!((same.mean, same.median, same.stddev), (1e308, 1e308, 0.0));
        let opposite = Summary::of(&mut [1e308, -1e308]).unwrap();
        assert_eq!((opposite.mean, opposite.stddev), (0.0, 1e308));
    }

    #[test]
    fn selection_agrees_with_sorting() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 1..200 {
            let mut values: Vec<f64> = (0..count).map(|_| f64::from(random.u8(..40))).collect();
            let found = median(&mut values);
            values.sort_by(f64::total_cmp);
            assert_eq!(found, (values[(count - 1) / 2] + values[count / 2]) / 2.0);
        }
    }
}
