//! The frame of a chart: scales, ticks and labelled axes, as SVG.

use maud::{Markup, html};

use crate::stats::Interval;

const WIDTH: f64 = 440.0;
const HEIGHT: f64 = 220.0;
/// The plotting area's edges.
const LEFT: f64 = 76.0;
const RIGHT: f64 = WIDTH - 28.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 42.0;

#[derive(Clone, Copy)]
pub(super) struct Axis {
    title: &'static str,
    low: f64,
    high: f64,
    logarithmic: bool,
    label: fn(f64) -> String,
}

impl Axis {
    pub fn linear(title: &'static str, low: f64, high: f64, label: fn(f64) -> String) -> Self {
        // Labels have three digits, so a narrower range would repeat them.
        let padding = ((low.abs() * 0.04 - (high - low)) / 2.0).max(0.0);
        let high = if high + padding > low {
            high + padding
        } else {
            low + 1e-6
        };
        Self {
            title,
            low: low - padding,
            high,
            logarithmic: false,
            label,
        }
    }

    /// From a power of ten to a power of ten, so that it has ticks however narrow it is.
    fn logarithmic(title: &'static str, [low, high]: Interval, label: fn(f64) -> String) -> Self {
        let (low, high) = (low.log10().floor(), high.log10().ceil());
        Self {
            title,
            low: 10.0_f64.powf(low - 0.1),
            high: 10.0_f64.powf(high.max(low + 1.0) + 0.1),
            logarithmic: true,
            label,
        }
    }

    /// How far along the axis `value` lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        let scale = |value: f64| if self.logarithmic { value.ln() } else { value };
        let share = (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low));
        if share.is_nan() {
            0.0
        } else {
            share.clamp(0.0, 1.0)
        }
    }

    pub fn value_at(&self, share: f64) -> f64 {
        match self.logarithmic {
            true => self.low * (self.high / self.low).powf(share),
            false => self.low + (self.high - self.low) * share,
        }
    }

    /// Up to about five round values, with their labels.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        let (low, high) = match self.logarithmic {
            true => (self.low.log10(), self.high.log10()),
            false => (self.low, self.high),
        };
        let rough = (high - low) / 5.0;
        let power = 10.0_f64.powf(rough.log10().floor());
        let steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * power);
        let step = steps
            .into_iter()
            .find(|&step| step >= rough)
            .unwrap_or(rough);
        let step = if self.logarithmic { step.ceil() } else { step };
        let multiples = (0..7).map(|index| ((low / step).ceil() + f64::from(index)) * step);
        let values = multiples.filter(|&tick| tick <= high + step * 1e-9);
        let values = values.map(|tick| {
            if self.logarithmic {
                10.0_f64.powf(tick)
            } else {
                tick
            }
        });
        values.map(|value| (value, (self.label)(value))).collect()
    }
}

pub(super) struct Plot {
    pub across: Axis,
    pub up: Axis,
}

/// The least and the greatest of `values`.
pub(super) fn extent(values: impl IntoIterator<Item = f64>) -> Interval {
    let widen = |[low, high]: Interval, value: f64| [low.min(value), high.max(value)];
    values.into_iter().fold([f64::MAX, f64::MIN], widen)
}

/// An axis's title, and what writes its labels.
pub(super) type Quantity = (&'static str, fn(f64) -> String);

impl Plot {
    /// Spans `points` with axes of one kind, since a mixed pair bends a curve the wrong way. They are
    /// logarithmic if all is positive and either covers a factor of twenty.
    pub fn spanning(points: &[(f64, f64)], across: Quantity, up: Quantity) -> Self {
        let (xs, ys): (Vec<f64>, Vec<f64>) = points.iter().copied().unzip();
        let extents = [extent(xs), extent(ys)];
        let is_logarithmic = extents.iter().all(|[low, _]| *low > 0.0)
            && extents.iter().any(|[low, high]| *high >= 20.0 * low);
        let axis = |(title, label): Quantity, ends @ [low, high]: Interval| match is_logarithmic {
            true => Axis::logarithmic(title, ends, label),
            false => Axis::linear(title, low.min(0.0), high * 1.05, label),
        };
        Self {
            across: axis(across, extents[0]),
            up: axis(up, extents[1]),
        }
    }

    pub fn x(&self, value: f64) -> f64 {
        (LEFT + (RIGHT - LEFT) * self.across.share(value)).round()
    }

    pub fn y(&self, value: f64) -> f64 {
        (BOTTOM - (BOTTOM - TOP) * self.up.share(value)).round()
    }

    /// Path data for a dot at each point; a round line cap gives them their size.
    pub fn dots(&self, points: impl Iterator<Item = (f64, f64)>) -> String {
        points
            .map(|(x, y)| format!("M{} {}h0", self.x(x), self.y(y)))
            .collect()
    }

    /// Path data for a line through the points.
    pub fn line(&self, points: impl IntoIterator<Item = (f64, f64)>) -> String {
        let steps: Vec<String> = points
            .into_iter()
            .map(|(x, y)| format!("{} {}", self.x(x), self.y(y)))
            .collect();
        format!("M{}", steps.join("L"))
    }

    pub fn draw(&self, caption: &str, marks: &Markup) -> Markup {
        self.draw_with_legend(caption, marks, &html! {})
    }

    pub fn draw_with_legend(&self, caption: &str, marks: &Markup, legend: &Markup) -> Markup {
        let title = |axis: &Axis| {
            format!(
                "{}{}",
                axis.title,
                if axis.logarithmic { " (log scale)" } else { "" }
            )
        };
        html! {
            figure {
                figcaption { (caption) }
                svg viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label=(caption) {
                    @for (value, label) in self.up.ticks() {
                        path.grid d={ "M" (LEFT) " " (self.y(value)) "H" (RIGHT) } {}
                        text.end x=(LEFT - 6.0) y=(self.y(value) + 4.0) { (label) }
                    }
                    @for (value, label) in self.across.ticks() {
                        path.axis d={ "M" (self.x(value)) " " (BOTTOM) "v4" } {}
                        text x=(self.x(value)) y=(BOTTOM + 17.0) { (label) }
                    }
                    (marks)
                    path.axis d={ "M" (LEFT) " " (BOTTOM) "H" (RIGHT) } {}
                    text x=(LEFT.midpoint(RIGHT)) y=(HEIGHT - 6.0) { (title(&self.across)) }
                    text transform="rotate(-90)" x=(-TOP.midpoint(BOTTOM)) y="12" { (title(&self.up)) }
                }
                (legend)
            }
        }
    }
}
