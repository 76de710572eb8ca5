//! The report's charts: distributions, samples over time, growth, and changes against the gate.

use maud::{Markup, html};

use super::plot::{Axis, Plot};
use super::run::tone_class;
use crate::record::{CaseResult, GrowthCurve, Run};
use crate::report::cells;
use crate::report::units::{self, human};
use crate::stats::Bins;

/// More dots than this in one chart only slow the page down.
const MAX_DOTS: usize = 400;

pub(super) fn whole(value: f64) -> String {
    if value.fract() == 0.0 {
        units::amount(value)
    } else {
        String::new()
    }
}

pub(super) fn distribution(result: &CaseResult) -> Option<Markup> {
    let bins = Bins::of(
        &result.samples,
        (2 * result.samples.len().isqrt()).clamp(5, 40),
    )?;
    let tallest = bins.tallest() as f64;
    let plot = Plot {
        across: Axis::linear("time per call", bins.low, bins.high, human),
        up: Axis::linear("samples", 0.0, tallest * 1.05, whole),
    };
    let bars = bins
        .counts
        .iter()
        .enumerate()
        .filter(|(_, count)| **count > 0)
        .map(|(index, &count)| {
            let (left, right) = (plot.x(bins.edge(index)), plot.x(bins.edge(index + 1)));
            let (width, floor) = ((right - left - 1.0).max(3.0), plot.y(0.0));
            format!(
                "M{left} {floor}V{}h{width}V{floor}z",
                plot.y(count as f64).min(floor - 1.0)
            )
        });
    let median = result.median?;
    let marks = html! {
        path.bars d=(bars.collect::<String>()) {}
        path.guide d=(plot.line([(median, 0.0), (median, f64::MAX)])) {}
    };
    Some(plot.draw(
        "Distribution. The last bar holds any outliers; the line is the median.",
        &marks,
    ))
}

pub(super) fn over_time(result: &CaseResult) -> Option<Markup> {
    let samples = &result.samples;
    let bins = Bins::of(samples, 1)?;
    let margin = (bins.high - bins.low) * 0.1;
    let low = if bins.low >= 0.0 {
        (bins.low - margin).max(0.0)
    } else {
        bins.low
    };
    let plot = Plot {
        across: Axis::linear(
            "sample, in the order taken",
            0.0,
            samples.len() as f64,
            whole,
        ),
        up: Axis::linear("time per call", low, bins.high + margin, human),
    };
    let shown = samples
        .iter()
        .enumerate()
        .step_by(samples.len().div_ceil(MAX_DOTS));
    let median = result.median?;
    let marks = html! {
        path.dots d=(plot.dots(shown.map(|(index, &time)| (index as f64 + 1.0, time)))) {}
        path.guide d=(plot.line([(0.0, median), (f64::MAX, median)])) {}
    };
    Some(plot.draw("Samples over time. Outliers sit on the top edge.", &marks))
}

pub(super) fn growth(series: &[CaseResult]) -> Option<Markup> {
    let GrowthCurve {
        points,
        is_by_steps,
        fit,
    } = GrowthCurve::of(series.iter())?;
    let (sizes, costs): (Vec<f64>, Vec<f64>) = points.iter().copied().unzip();
    let plot = Plot {
        across: Axis::spanning("size n", &sizes, |size| {
            units::amount((size * 1e6).round() / 1e6)
        }),
        up: match is_by_steps {
            true => Axis::spanning("steps per call", &costs, units::rate),
            false => Axis::spanning("time per call", &costs, human),
        },
    };
    let along = (0..=40).map(|step| plot.across.value_at(f64::from(step) / 40.0));
    let curve = along.map(|size| (size, fit.cost_at(size)));
    let marks = html! {
        path.guide d=(plot.line(curve.filter(|(_, cost)| (0.001..0.999).contains(&plot.up.share(*cost))))) {}
        path.dots.large d=(plot.dots(points.iter().copied())) {}
    };
    let quality = fit.r2.map_or(String::new(), |r2| format!(", r² {r2:.3}"));
    Some(plot.draw(
        &format!(
            "{}: O({}){quality}",
            series[0].series.as_ref()?,
            fit.model()
        ),
        &marks,
    ))
}

/// Each case's change with its interval, against no change and the gate's limit.
pub(super) fn changes(run: &Run) -> Option<Markup> {
    let change_of = |result: &CaseResult| {
        let comparison = result.comparison.as_ref()?;
        let ratio = comparison.ratio?;
        let [low, high] = comparison.ratio_ci.unwrap_or([ratio; 2]);
        Some([low, ratio, high].map(|ratio| ratio - 1.0))
    };
    let rows: Vec<_> = run
        .results
        .iter()
        .filter_map(|result| Some((result, change_of(result)?)))
        .collect();
    rows.first()?;
    let limit = run
        .comparison
        .as_ref()
        .and_then(|basis| basis.gate.fail_above);
    let ends = || rows.iter().flat_map(|(_, change)| *change).chain(limit);
    let (low, high) = (ends().fold(-0.01, f64::min), ends().fold(0.01, f64::max));
    let margin = (high - low) * 0.08;
    let axis = Axis::linear("", low - margin, high + margin, |change| {
        units::change(1.0 + change)
    });
    let at = |change: f64| format!("{:.2}%", axis.share(change) * 100.0);
    Some(html! {
        div.changes {
            @for (result, [low, centre, high]) in &rows {
                span.name title=(result.id()) { (result.name) }
                svg class=(tone_class(cells::outcome(result, run.metric()).1)) {
                    line.axis x1=(at(0.0)) x2=(at(0.0)) y2="100%" {}
                    @if let Some(limit) = limit { line.limit x1=(at(limit)) x2=(at(limit)) y2="100%" {} }
                    line.interval x1=(at(*low)) x2=(at(*high)) y1="50%" y2="50%" {}
                    circle cx=(at(*centre)) cy="50%" r="4" {}
                }
                span.figure { (units::change(1.0 + centre)) }
            }
            span {}
            svg { @for (value, label) in axis.ticks() { text x=(at(value)) y="16" { (label) } } }
        }
        p.note {
            "Change in " (run.metric()) " per call, with its 95% interval."
            @if let Some(limit) = limit { " The dashed line is the limit of " (units::percent(limit)) "." }
        }
    })
}
