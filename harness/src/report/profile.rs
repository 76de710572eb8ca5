//! A profile as a table for a terminal, and as collapsed stacks for other tools.

use std::collections::HashMap;

use super::sentences::shortened;
use super::table::{Cell, Cut, Table, wrapped};
use super::text::WIDTH;
use super::units::{self, human, percent, plural};
use super::{Colour, printable};
use crate::profile::{Function, Line, Profile};

const TOP: usize = 20;
const TOP_LINES: usize = 8;
/// A share that may be off by more than this gets a caution.
const WIDEST_MARGIN: f64 = 0.1;
/// How many characters of a line of source are shown.
const SOURCE_WIDTH: usize = 72;
/// In a table that is too wide, places and then names give way as far as this.
const PLACE_WIDTH: usize = 22;
const NAME_WIDTH: usize = 12;

/// The time and the number of samples, with a caution if the shares are unsure.
pub(super) fn extent(profile: &Profile) -> String {
    let mut text = human(profile.duration());
    if profile.runs > 1 {
        text += &format!(" in {}", plural(profile.runs, "run"));
    }
    text += &format!(", {}", plural(profile.samples, "sample"));
    if profile.margin() > WIDEST_MARGIN {
        let points = profile.margin() * 100.0;
        text += &format!(" (too few: shares may be off by {points:.0} points)");
    }
    text
}

/// What tells a function from the others.
pub(super) struct Name {
    /// `file:line`, with the column if a namesake is on that line. None if it is built in.
    pub place: Option<String>,
    /// The name, and as much of the place as namesakes call for. It is told apart by its start.
    pub label: String,
}

pub(super) fn names(profile: &Profile) -> Vec<Name> {
    let short = |file: usize| {
        let name = profile.files[file].name.as_str();
        name.rsplit(['/', '\\']).next().unwrap_or(name)
    };
    let mut files_named = HashMap::<&str, usize>::new();
    for file in 0..profile.files.len() {
        *files_named.entry(short(file)).or_default() += 1;
    }
    let mut uses = HashMap::<_, usize>::new();
    for function in &profile.functions {
        for place in [None, profile.location(function)] {
            *uses.entry((&function.name, place)).or_default() += 1;
        }
    }
    let name_of = |function: &Function| {
        let (name, source) = (&function.name, function.source.as_ref()?);
        let mut position = source.lines.start().to_string();
        if uses[&(name, profile.location(function))] > 1 {
            position += &format!(":{}", source.column);
        }
        let path = &profile.files[source.file].name;
        let file = Some(short(source.file)).filter(|it| files_named[it] == 1);
        let label = match uses[&(name, None)] {
            1 => name.clone(),
            _ => format!(
                "{}:{position} {}",
                name.replace("<lambda>", "λ"),
                file.unwrap_or(path)
            ),
        };
        let place = Some(format!("{path}:{position}"));
        Some(Name { place, label })
    };
    let built_in = |function: &Function| Name {
        place: None,
        label: function.name.clone(),
    };
    let all = profile.functions.iter();
    all.map(|it| name_of(it).unwrap_or_else(|| built_in(it)))
        .collect()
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
    let names = names(profile);
    for &(index, function) in ranked.iter().take(TOP) {
        table.push(vec![
            percent(function.self_time / duration).into(),
            percent(function.total_time / duration).into(),
            function.calls.to_string().into(),
            units::bytes(function.allocated as f64).into(),
            Cell::styled(&function.name, anstyle::Style::new().bold()),
            names[index].place.as_deref().unwrap_or("built in").into(),
        ]);
    }
    table.narrow(5, Cut::Start, PLACE_WIDTH, WIDTH);
    table.narrow(4, Cut::End, NAME_WIDTH, WIDTH);
    let heading = format!(
        "Profile of {}: {}",
        printable(&profile.title),
        extent(profile)
    );
    let mut text = wrapped(&heading, WIDTH).join("\n") + "\n";
    text += &table.render(colour);
    if ranked.len() > TOP {
        text += &format!("  and {} more\n", ranked.len() - TOP);
    }
    let share = |line: &Line| percent(line.time / duration);
    text += &lines_table(
        profile,
        "Hottest lines",
        ">time",
        profile.hottest_lines(),
        share,
        colour,
    );
    let title = format!(
        "Held at the peak: {}",
        units::bytes(profile.held_at_peak() as f64)
    );
    let held = |line: &Line| units::bytes(line.held_at_peak as f64);
    text + &lines_table(
        profile,
        &title,
        ">held",
        profile.largest_lines(),
        held,
        colour,
    )
}

fn lines_table(
    profile: &Profile,
    title: &str,
    column: &str,
    lines: Vec<Line>,
    figure: impl Fn(&Line) -> String,
    colour: Colour,
) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let mut table = Table::new([column, "where", "source"]);
    for line in lines.iter().take(TOP_LINES) {
        let (place, text) = profile.show(line);
        table.push(vec![
            figure(line).into(),
            place.into(),
            excerpt(text).into(),
        ]);
    }
    table.narrow(1, Cut::Start, PLACE_WIDTH, WIDTH);
    table.narrow(2, Cut::End, NAME_WIDTH, WIDTH);
    format!("\n{title}\n{}", table.render(colour))
}

pub(super) fn excerpt(source: &str) -> String {
    shortened(source, SOURCE_WIDTH)
}

/// One line for each stack: its frames joined by `;`, then its self time in microseconds.
pub fn collapsed_stacks(profile: &Profile) -> String {
    let labels: Vec<String> = profile
        .functions
        .iter()
        .zip(names(profile))
        .map(|(function, name)| {
            let place = name.place.map(|location| format!(" ({location})"));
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
