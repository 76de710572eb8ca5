//! Why a case has changed: the table of its causes, and a differential flame graph.

use maud::{Markup, html};

use super::sortable;
use crate::record::{CallPath, Cause};

/// As high as the profile's frames, with their gap.
const ROW_HEIGHT: usize = 24;

fn signed(before: u64, after: u64) -> String {
    format!("{:+}", i128::from(after) - i128::from(before))
}

pub(super) fn table(causes: &[Cause]) -> Markup {
    html! {
        div.scroll.tall { table.causes {
            thead { tr {
                @for title in ["line", "function", "source"] { (sortable(title, true)) }
                @for title in ["steps before", "after", "change"] { (sortable(title, false)) }
            } }
            tbody {
                @for Cause { location, function, source, before, after } in causes {
                    tr {
                        td.text { (location) }
                        td.text { (function) }
                        td.text { code { (source) } }
                        td data-value=(before) { (before) }
                        td data-value=(after) { (after) }
                        td.bad[after > before].good[after < before] data-value=(signed(*before, *after)) { (signed(*before, *after)) }
                    }
                }
            }
        } }
    }
}

/// Where a frame is drawn, in steps from the left.
#[derive(Clone, Copy, Default)]
struct Slot {
    row: usize,
    left: f64,
    width: f64,
}

/// A frame's own part is as wide as on the side where it is larger, so that what has gone shows too.
fn lay_out(paths: &[CallPath]) -> Vec<Slot> {
    let parent_of = |index: usize| paths[index].parent.filter(|&parent| parent < index);
    let mut own: Vec<_> = paths.iter().map(|path| [path.before, path.after]).collect();
    let mut slots = vec![Slot::default(); paths.len()];
    for (index, path) in paths.iter().enumerate().rev() {
        slots[index].width += own[index][0].max(own[index][1]) as f64;
        if let Some(parent) = parent_of(index) {
            let [before, after] = own[parent];
            own[parent] = [
                before.saturating_sub(path.before),
                after.saturating_sub(path.after),
            ];
            slots[parent].width += slots[index].width;
        }
    }
    let (mut used, mut used_at_top) = (vec![0.0; paths.len()], 0.0);
    for index in 0..paths.len() {
        let (row, start, used) = match parent_of(index) {
            Some(parent) => (slots[parent].row + 1, slots[parent].left, &mut used[parent]),
            None => (0, 0.0, &mut used_at_top),
        };
        (slots[index].row, slots[index].left) = (row, start + *used);
        *used += slots[index].width;
    }
    slots
}

pub(super) fn flame_graph(paths: &[CallPath]) -> Option<Markup> {
    let slots = lay_out(paths);
    let rows = slots.iter().map(|slot| slot.row + 1).max()?;
    let whole = slots
        .iter()
        .map(|slot| slot.left + slot.width)
        .fold(1.0, f64::max);
    let size_of_change = |path: &CallPath| path.after.abs_diff(path.before) as f64;
    let largest = paths.iter().map(size_of_change).fold(1.0, f64::max);
    let style = |path: &CallPath, slot: &Slot| {
        format!(
            "top:{}px;left:{:.2}%;width:{:.2}%;--tint:var(--{});--strength:{:.0}%",
            slot.row * ROW_HEIGHT,
            100.0 * slot.left / whole,
            100.0 * slot.width / whole,
            if path.after > path.before {
                "bad"
            } else {
                "good"
            },
            55.0 * (size_of_change(path) / largest).sqrt(),
        )
    };
    Some(html! {
        div.difference style={ "height:" (rows * ROW_HEIGHT) "px" } {
            @for (path @ CallPath { function, location, before, after, .. }, slot) in paths.iter().zip(&slots) {
                span.frame style=(style(path, slot)) title={ (function) " (" (location) ")\n" (before) " → " (after) " steps" } {
                    (function) @if before != after { " " (signed(*before, *after)) }
                }
            }
        }
        p.note { "Width is steps; callees hang below their caller. Red calls do more than before, and green ones less." }
    })
}
