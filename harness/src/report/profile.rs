//! A profile as a table for a terminal, and as collapsed stacks for other tools.

use super::table::{Cell, Table};
use super::units::{self, human, percent, plural};
use super::{Colour, printable};
use crate::profile::Profile;

const TOP: usize = 20;
/// With fewer samples than this, shares can be off by ten points.
const FEW_SAMPLES: u64 = 100;

/// The time and the number of samples, with a caution if they are few.
pub(super) fn extent(profile: &Profile) -> String {
    let caution = if profile.samples < FEW_SAMPLES {
        " (too few for exact shares)"
    } else {
        ""
    };
    format!(
        "{}, {}{caution}",
        human(profile.duration()),
        plural(profile.samples, "sample")
    )
}

pub fn profile_table(profile: &Profile, colour: Colour) -> String {
    let (ranked, duration) = (profile.ranked(), profile.duration());
    let mut table = Table::new([
        ">self",
        ">total",
        ">calls",
        ">allocated",
        "function",
        "where",
    ]);
    for (_, function) in ranked.iter().take(TOP) {
        table.push(vec![
            percent(function.self_time / duration).into(),
            percent(function.total_time / duration).into(),
            function.calls.to_string().into(),
            units::bytes(function.memory.allocated as f64).into(),
            Cell::styled(&function.name, anstyle::Style::new().bold()),
            function.location.as_deref().unwrap_or("built in").into(),
        ]);
    }
    let mut text = format!(
        "Profile of {}: {}\n",
        printable(&profile.title),
        extent(profile)
    );
    text += &table.render(colour);
    if ranked.len() > TOP {
        text += &format!("  and {} more\n", ranked.len() - TOP);
    }
    text
}

/// One line for each stack: its frames joined by `;`, then its self time in microseconds.
pub fn collapsed_stacks(profile: &Profile) -> String {
    let labels: Vec<String> = profile
        .functions
        .iter()
        .map(|function| {
            let place = function
                .location
                .as_ref()
                .map(|location| format!(" ({location})"));
            printable(&format!("{}{}", function.name, place.unwrap_or_default())).replace(';', ",")
        })
        .collect();
    let mut lines = Vec::new();
    for frame in profile.frames.iter().filter(|frame| frame.self_time > 0.0) {
        let outwards =
            std::iter::successors(Some(frame), |frame| Some(&profile.frames[frame.parent?]));
        let mut path: Vec<&str> = outwards
            .map(|frame| labels[frame.function].as_str())
            .collect();
        path.reverse();
        lines.push(format!(
            "{} {}\n",
            path.join(";"),
            (frame.self_time * 1e3).round().max(1.0)
        ));
    }
    lines.sort();
    lines.concat()
}
