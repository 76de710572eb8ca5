//! The report's charts: distributions, samples over time, and growth.

use maud::{Markup, html};

use super::plot::{Axis, Plot, Quantity, extent};
use crate::record::{CaseResult, Growth, Metric, Spread};
use crate::report::sentences;
use crate::report::units::{self, human, plural};
use crate::stats::{Bins, Interval, Shape};

/// More dots than this in one chart only slow the page down.
const MAX_DOTS: usize = 400;

pub(super) fn whole(value: f64) -> String {
    if value.fract() == 0.0 {
        units::amount(value)
    } else {
        String::new()
    }
}

/// One side's times in a chart of distributions.
pub(super) struct Side<'r> {
    pub name: &'r str,
    pub spread: Spread,
}

/// The case's own times, on one axis with those that it was compared with.
pub(super) fn distribution(own: &Side, other: Option<&Side>) -> Option<Markup> {
    let sides = other
        .map(|side| (side, "other"))
        .into_iter()
        .chain([(own, "own")]);
    let shapes = || sides.clone().map(|(side, _)| &side.spread.distribution);
    let bulks = shapes().map(Shape::bulk).collect::<Option<Vec<_>>>()?;
    let range = extent(bulks.into_iter().flatten());
    let bin_count = (2 * shapes().map(Shape::count).max()?.isqrt()).clamp(5, 40) as usize;
    let sides: Vec<_> = sides
        .clone()
        .map(|(side, class)| {
            let shape = &side.spread.distribution;
            (
                side,
                class,
                Bins::over(range, shape, bin_count),
                shape.count(),
            )
        })
        .collect();
    let tallest = sides
        .iter()
        .map(|(_, _, bins, count)| bins.tallest() / *count as f64);
    let plot = Plot {
        across: Axis::linear("time per call", range[0], range[1], human),
        up: Axis::linear(
            "share of samples",
            0.0,
            extent(tallest)[1] * 1.05,
            units::percent,
        ),
    };
    let marks = html! {
        @for (side, class, bins, count) in &sides {
            g class=(class) {
                path.bars d=(bars(&plot, bins, *count)) {}
                path.guide d=(plot.line([(side.spread.median, 0.0), (side.spread.median, f64::MAX)])) {}
                (outlier_marks(&plot, bins, if *class == "own" { 0.0 } else { 16.0 }))
            }
        }
    };
    let legend = html! {
        @for (Side { name, spread }, class, bins, count) in &sides {
            p.note.legend.(class) {
                b { (name) } ": " (plural(count, "sample")) ", mean " (human(spread.mean)) ", p99 " (human(spread.p99))
                @for outliers in sentences::outliers(bins) { "; " b { (outliers) } }
            }
        }
    };
    Some(plot.draw_with_legend("Distribution. A dashed line is a median.", &marks, &legend))
}

fn bars(plot: &Plot, bins: &Bins, total: u64) -> String {
    let bar = |(index, count): (usize, &f64)| {
        let (left, right) = (plot.x(bins.edge(index)), plot.x(bins.edge(index + 1)));
        let (width, floor) = ((right - left - 1.0).max(3.0), plot.y(0.0));
        let top = plot.y(count / total as f64).min(floor - 2.0);
        format!("M{left} {floor}V{top}h{width}V{floor}z")
    };
    let filled = bins
        .counts
        .iter()
        .enumerate()
        .filter(|(_, count)| **count > 0.0);
    filled.map(bar).collect()
}

/// The count of outliers beyond each end of the axis, `lift` above it.
fn outlier_marks(plot: &Plot, bins: &Bins, lift: f64) -> Markup {
    let y = plot.y(0.0) - 6.0 - lift;
    html! {
        @if let Some(below) = bins.below {
            text.outliers x=(plot.x(f64::MIN) + 2.0) y=(plot.y(f64::MAX) + 10.0 + lift) { "◂" (below.count) }
        }
        @if let Some(above) = bins.above {
            text.outliers x=(plot.x(f64::MAX) + 4.0) y=(y) { (above.count) "▸" }
        }
    }
}

pub(super) fn over_time(result: &CaseResult) -> Option<Markup> {
    let samples = &result.samples;
    let [low, high] = Shape::exact(samples).bulk()?;
    let margin = (high - low) * 0.1;
    let floor = if low >= 0.0 {
        (low - margin).max(0.0)
    } else {
        low
    };
    let plot = Plot {
        across: Axis::linear(
            "sample, in the order taken",
            0.0,
            samples.len() as f64,
            whole,
        ),
        up: Axis::linear("time per call", floor, high + margin, human),
    };
    let median = result.median?;
    let marks = html! {
        path.dots d=(plot.dots(thinned(samples, [low, high]).into_iter())) {}
        path.guide d=(plot.line([(0.0, median), (f64::MAX, median)])) {}
    };
    let caption = match result.sample_count() > samples.len() as u64 {
        true => "Means of neighbouring samples over time. Outliers sit on the edges.",
        false => "Samples over time. Outliers sit on the edges.",
    };
    Some(plot.draw(caption, &marks))
}

/// One sample of each stretch, taking each rank in turn so that no hump is favoured, and with them
/// the ends of the bulk and every outlier.
fn thinned(samples: &[f64], [low, high]: Interval) -> Vec<(f64, f64)> {
    let mut points: Vec<_> = (1..).map(f64::from).zip(samples.iter().copied()).collect();
    let ends = [low, high].map(|end| points.iter().find(|point| point.1 == end));
    let outliers = points
        .iter()
        .filter(|point| !(low..=high).contains(&point.1));
    let mut kept: Vec<_> = outliers
        .chain(ends.into_iter().flatten())
        .copied()
        .collect();
    for (turn, stretch) in points
        .chunks_mut(samples.len().div_ceil(MAX_DOTS))
        .enumerate()
    {
        stretch.sort_by(|a, b| a.1.total_cmp(&b.1));
        kept.push(stretch[turn % stretch.len()]);
    }
    kept
}

pub(super) fn growth(series: &[&CaseResult]) -> Option<Markup> {
    let saved = series.iter().find_map(|case| case.growth.as_ref())?;
    // Schema 1 saved only the model's name. A new fit is drawn if it has that name too.
    let refitted = saved
        .curve
        .is_empty()
        .then(|| Growth::of(series.iter().copied()));
    let refitted = refitted.flatten().filter(|fit| fit.model == saved.model);
    let Growth { metric, curve, .. } = refitted.as_ref().unwrap_or(saved);
    let points: Vec<_> = series
        .iter()
        .filter_map(|case| case.growth_point(*metric))
        .collect();
    points.first()?;
    let cost: Quantity = match metric {
        Metric::Steps => ("steps per call", units::rate),
        _ => ("time per call", human),
    };
    let size: Quantity = ("size n", |size| units::amount((size * 1e6).round() / 1e6));
    let plot = Plot::spanning(&points, size, cost);
    let along = (0..=80).map(|step| plot.across.value_at(f64::from(step) / 80.0));
    let line: Vec<_> = along
        .map(|size| (size, curve.iter().map(|term| term.at(size)).sum()))
        .filter(|(_, cost)| (0.001..0.999).contains(&plot.up.share(*cost)))
        .collect();
    let marks = html! {
        @if !line.is_empty() { path.guide d=(plot.line(line)) {} }
        path.dots.large d=(plot.dots(points.iter().copied())) {}
    };
    let quality = saved.r2.map_or(String::new(), |r2| format!(", r² {r2:.3}"));
    let file = series[0]
        .file
        .as_ref()
        .map_or(String::new(), |file| format!("{file}/"));
    let name = series[0].series.as_ref()?;
    Some(plot.draw(
        &format!("{file}{name}: O({}){quality}", saved.model),
        &marks,
    ))
}
