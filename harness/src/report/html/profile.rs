//! The profile page. The script draws the flame graph and the calls from embedded data.

use maud::{Markup, PreEscaped, html};
use serde_json::json;

use super::{page, sortable};
use crate::profile::{Line, Profile};
use crate::report::profile::{Name, excerpt, extent, names};
use crate::report::units::{self, human, percent};

const MOST_LINES: usize = 12;

pub fn profile_page(profile: &Profile) -> String {
    let names = names(profile);
    let body = html! {
        header {
            h1 { "Profile of " (profile.title) }
            @if let Some(ending) = &profile.ending { p.lead.bad #ending { (ending) } }
            p.note { (extent(profile)) }
        }
        section {
            div.bar {
                h2 { "Flame graph" }
                output #matches {}
                input #search type="search" placeholder="Search functions" aria-label="Search functions";
                button #reset type="button" { "Reset zoom" }
            }
            div #flame tabindex="-1" {}
            div.ruler aria-hidden="true" { @for mark in ["0%", "25%", "50%", "75%", "100%"] { span { (mark) } } }
            p.note { "Width is the share of the time in view; callees hang below their caller. Click a frame to zoom, and press Escape to start over." }
        }
        section {
            h2 { "Hottest lines" }
            (lines(profile, &names, "hottest", "time", profile.hottest_lines(), |line| share(profile, line.time)))
            p.note { "A line includes the built-in functions that it calls." }
        }
        @if !profile.largest_lines().is_empty() {
            section {
                h2 { "Held at the peak: " (units::bytes(profile.held_at_peak() as f64)) }
                (lines(profile, &names, "largest", "held", profile.largest_lines(), |line| memory(line.held_at_peak)))
                p.note { "By the line that asked for the memory, less dead cycles." }
            }
        }
        section #calls {
            h2 #selected tabindex="-1" {}
            div.charts {
                div { h3 { "Called by" } div.scroll { table #callers {} } }
                div { h3 { "Calls" } div.scroll { table #callees {} } }
            }
            div.scroll.tall { table #source {} }
        }
        section {
            h2 { "Functions" }
            (table(profile, &names))
            p.note { "Total includes callees and counts recursion once. Calls and memory allocated are exact; memory held, at the peak and at the end, is sampled." }
        }
        // No `<` is left in the JSON, so no name can end the element.
        script #data type="application/json" { (PreEscaped(data(profile, &names).replace('<', "\\u003c"))) }
    };
    let script = concat!(
        include_str!("assets/flame.js"),
        include_str!("assets/profile.js")
    );
    page(&format!("Profile of {}", profile.title), &body, script)
}

fn data(profile: &Profile, names: &[Name]) -> String {
    let functions = profile.functions.iter().zip(names).map(|(function, name)| {
        let source = function.source.as_ref();
        json!({
            "name": function.name,
            "label": name.label,
            "location": name.place,
            "source": source.map(|it| [it.file, *it.lines.start(), *it.lines.end()]),
        })
    });
    let frames = profile.frames.iter().map(|frame| {
        json!([
            frame.parent,
            frame.function,
            (frame.self_time * 1e3).round()
        ])
    });
    let calls = profile
        .calls
        .iter()
        .map(|call| json!([call.caller, call.callee, call.count]));
    let lines = profile.lines.iter();
    let lines =
        lines.map(|line| json!([line.function, line.number, line.time / profile.duration()]));
    let data = json!({
        "files": profile.files.iter().map(|file| &file.lines).collect::<Vec<_>>(),
        "lines": lines.collect::<Vec<_>>(),
        "functions": functions.collect::<Vec<_>>(),
        "frames": frames.collect::<Vec<_>>(),
        "calls": calls.collect::<Vec<_>>(),
    });
    data.to_string()
}

fn share(profile: &Profile, time: f64) -> Markup {
    let share = percent(time / profile.duration());
    html! { td.share data-value=(time) style={ "--share:" (share) } { (share) } }
}

fn memory(size: u64) -> Markup {
    html! { td data-value=(size) { (units::bytes(size as f64)) } }
}

fn lines(
    profile: &Profile,
    names: &[Name],
    id: &str,
    column: &str,
    lines: Vec<Line>,
    figure: impl Fn(&Line) -> Markup,
) -> Markup {
    html! {
        div.scroll { table.lines id=(id) {
            thead { tr {
                (sortable(column, false))
                @for title in ["source", "function", "where"] { (sortable(title, true)) }
            } }
            tbody {
                @for line in lines.iter().take(MOST_LINES) {
                    @let (place, text) = profile.show(line);
                    tr data-function=(line.function) {
                        (figure(line))
                        td.text { code { (excerpt(text)) } }
                        td.text { a href="#calls" { (names[line.function].label) } }
                        td.text { small { (place) } }
                    }
                }
            }
        } }
    }
}

fn table(profile: &Profile, names: &[Name]) -> Markup {
    html! {
        div.scroll.tall { table #functions {
            thead { tr {
                (sortable("function", true))
                th scope="col" aria-sort="descending" { button type="button" { "self" } }
                @for title in ["total", "self time", "calls", "allocated", "at peak", "still held"] { (sortable(title, false)) }
                (sortable("where", true))
            } }
            tbody {
                @for (index, function) in profile.ranked() {
                    tr data-function=(index) {
                        td.text { a href="#calls" { (names[index].label) } }
                        (share(profile, function.self_time))
                        (share(profile, function.total_time))
                        td data-value=(function.self_time) { (human(function.self_time)) }
                        td data-value=(function.calls) { (function.calls) }
                        (memory(function.allocated))
                        (memory(function.held_at_peak))
                        (memory(function.held))
                        td.text { small { (names[index].place.as_deref().unwrap_or("built in")) } }
                    }
                }
            }
        } }
    }
}
