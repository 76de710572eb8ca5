//! The chart of each case's change with its interval, against no change and the gate's limit.

use maud::{Markup, html};

use super::plot::extent;
use super::run::{Entry, tone_class};
use crate::record::{CaseResult, Run};
use crate::report::{cells, units};
use crate::stats::Interval;

/// The axis is even up to about this change, and ever tighter beyond it.
const EVEN_WITHIN: f64 = 0.02;
/// The ratios that may get a label, the most wanted first.
const TICKS: [f64; 15] = [
    1.0, 0.1, 10.0, 0.5, 2.0, 0.9, 1.1, 0.8, 1.2, 0.95, 1.05, 0.98, 1.02, 0.99, 1.01,
];
/// Labels keep this share of the axis between them.
const TICK_GAP: f64 = 0.14;

/// Leaves room for a small change's interval beside a change of many times.
fn compressed(ratio: f64) -> f64 {
    (ratio.clamp(1e-3, 1e3).ln() / EVEN_WITHIN).asinh()
}

struct Change {
    ratio: f64,
    interval: Option<Interval>,
    label: String,
}

fn change_of(result: &CaseResult) -> Option<Change> {
    let (ratio, label) = cells::change(result)?;
    let interval = result
        .comparison
        .as_ref()?
        .ratio_ci
        .filter(|[low, high]| low < high);
    Some(Change {
        ratio,
        interval,
        label,
    })
}

pub(super) fn chart(run: &Run, entries: &[Entry]) -> Option<Markup> {
    let rows: Vec<_> = entries
        .iter()
        .filter_map(|entry| Some((entry, change_of(entry.result)?)))
        .collect();
    rows.first()?;
    let limit = run
        .comparison
        .as_ref()
        .and_then(|basis| basis.gate.fail_above);
    let ratios = rows
        .iter()
        .flat_map(|(_, change)| change.interval.into_iter().flatten().chain([change.ratio]));
    let [low, high] = extent(
        ratios
            .chain([0.99, 1.01 + limit.unwrap_or(0.0)])
            .map(compressed),
    );
    let share = |ratio: f64| 0.08 + 0.84 * (compressed(ratio) - low) / (high - low);
    let at = |ratio: f64| format!("{:.2}%", share(ratio) * 100.0);
    let mut ticks: Vec<f64> = Vec::new();
    for tick in TICKS
        .into_iter()
        .filter(|&tick| (0.07..0.93).contains(&share(tick)))
    {
        if ticks
            .iter()
            .all(|&other| (share(other) - share(tick)).abs() >= TICK_GAP)
        {
            ticks.push(tick);
        }
    }
    Some(html! {
        div.scroll.tall { div.changes {
            div.scale {
                span {}
                svg { @for tick in ticks { text x=(at(tick)) y="16" { (units::change(tick).replace(".0%", "%")) } } }
            }
            @for (Entry { result, index }, Change { ratio, interval, label }) in &rows {
                div data-cases=(index) {
                    span.name { (result.name) " " small { (result.file.as_deref().unwrap_or_default()) } }
                    svg class=(tone_class(cells::outcome(result, run.metric()).1)) {
                        line.axis x1=(at(1.0)) x2=(at(1.0)) y2="100%" {}
                        @if let Some(limit) = limit.map(|limit| 1.0 + result.fail_above.unwrap_or(limit)) {
                            line.limit x1=(at(limit)) x2=(at(limit)) y2="100%" {}
                        }
                        @if let Some([low, high]) = *interval {
                            line.interval x1=(at(low)) x2=(at(high)) y1="50%" y2="50%" {}
                        }
                        circle cx=(at(*ratio)) cy="50%" r="3" {}
                    }
                    span.figure {
                        (label)
                        @if let Some([low, high]) = *interval { small { (units::change(low)) " to " (units::change(high)) } }
                    }
                }
            }
        } }
        p.note {
            "Change in " (run.metric()) " per call, with its 95% interval. The scale tightens away from no change."
            @if let Some(limit) = limit { " The dashed line is the limit: " (units::percent(limit)) ", unless a case has its own." }
        }
    })
}
