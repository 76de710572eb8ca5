//! Figures to three significant digits, in the unit that suits them.

use crate::read::Unit;
use crate::record::Metric;
use crate::stats::Interval;

/// Scales `value` down by `step` until, *after* rounding, it has three digits or fewer.
fn scaled(value: f64, step: f64, units: &[&'static str]) -> (f64, &'static str) {
    let (mut value, mut index) = (value, 0);
    while value.abs() >= 999.5 && index + 1 < units.len() {
        value /= step;
        index += 1;
    }
    (value, units[index])
}

pub(super) fn three_digits(value: f64) -> String {
    match value.abs() {
        0.0..0.0005 => "0".into(),
        0.0005..0.9995 => format!("{value:.3}"),
        0.9995..9.995 => format!("{value:.2}"),
        9.995..99.95 => format!("{value:.1}"),
        99.95..1e9 => format!("{value:.0}"),
        _ => format!("{value:.2e}"),
    }
}

/// Milliseconds as `41.2 ns`, `1.00 µs`, `250 ms` or `3.50 s`.
pub fn human(ms: f64) -> String {
    let (value, unit) = match ms.abs() {
        1e3.. => (ms / 1e3, "s"),
        _ => scaled(ms * crate::NANOS_PER_MS, 1e3, &["ns", "µs", "ms", "s"]),
    };
    format!("{} {unit}", three_digits(value))
}

/// What a report's figures are in.
#[derive(Clone, Copy, Default)]
pub(super) struct Units {
    pub metric: Metric,
    /// Without one, each time gets the unit that suits it.
    pub time: Option<Unit>,
}

impl Units {
    pub fn time(self, ms: f64) -> String {
        let Some(unit) = self.time else {
            return human(ms);
        };
        let value = ms / unit.to_ms(1.0);
        match value.abs() {
            f64::MIN_POSITIVE..0.1 => {
                let decimals = (2.0 - value.abs().log10().floor()).min(15.0) as usize;
                format!("{value:.decimals$} {unit}")
            }
            _ => format!("{} {unit}", three_digits(value)),
        }
    }

    /// `16.7 - 17.2 µs`, naming the unit once if the ends share it.
    pub fn time_range(self, ends: Interval) -> String {
        let [low, high] = ends.map(|ms| self.time(ms));
        match (low.split_once(' '), high.split_once(' ')) {
            (Some((number, unit)), Some((_, other))) if unit == other => {
                format!("{number} - {high}")
            }
            _ => format!("{low} - {high}"),
        }
    }

    pub fn in_metric(self, value: f64) -> String {
        match self.metric {
            Metric::Time | Metric::Cpu => self.time(value),
            Metric::Allocs | Metric::Steps => amount(value),
            Metric::AllocBytes | Metric::PeakBytes => bytes(value),
        }
    }
}

pub(super) fn time_range(ends: Interval) -> String {
    Units::default().time_range(ends)
}

/// `58.6K`, `4.72M`.
pub(super) fn rate(per_second: f64) -> String {
    let (value, prefix) = scaled(per_second, 1e3, &["", "K", "M", "G", "T"]);
    format!("{}{prefix}", three_digits(value))
}

pub(super) fn bytes(count: f64) -> String {
    match scaled(count, 1024.0, &["B", "KiB", "MiB", "GiB", "TiB"]) {
        (value, "B") => format!("{} B", amount(value)),
        (value, unit) => format!("{} {unit}", three_digits(value)),
    }
}

/// A whole number in full, any other to three digits.
pub(super) fn amount(value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < 1e15 {
        value.to_string()
    } else {
        three_digits(value)
    }
}

/// A ratio as `+4.2%`, or as `3.10×` when it is large.
pub(super) fn change(ratio: f64) -> String {
    match (ratio - 1.0) * 100.0 {
        100.0.. => format!("{}×", three_digits(ratio)),
        -0.05..0.05 => "0.0%".into(),
        percent => format!("{percent:+.1}%"),
    }
}

pub fn percent(fraction: f64) -> String {
    format!("{:.1}%", fraction * 100.0)
}

/// `1 case`, `2 cases`.
pub(super) fn plural(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_unit_is_chosen_after_rounding() {
        let cases = [
            (0.0, "0 ns"),
            (4.12e-5, "41.2 ns"),
            (9.996e-4, "1.00 µs"),
            (9.994e-4, "999 ns"),
            (9.996e-3, "10.0 µs"),
            (999.6, "1.00 s"),
            (-1.5, "-1.50 ms"),
            (1e308, "1.00e305 s"),
        ];
        for (ms, expected) in cases {
            assert_eq!(human(ms), expected);
        }
        assert_eq!(bytes(1600.0), "1.56 KiB");
        assert_eq!(time_range([0.0009, 0.0011]), "900 ns - 1.10 µs");
    }
}
