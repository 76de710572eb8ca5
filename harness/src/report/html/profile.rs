//! The profile page. The script draws the flame graph and the calls from embedded data.

use std::collections::HashMap;

use maud::{Markup, PreEscaped, html};
use serde_json::json;

use super::{page, sortable};
use crate::profile::Profile;
use crate::report::profile::extent;
use crate::report::units::{self, human, percent};

pub fn profile_page(profile: &Profile) -> String {
    let body = html! {
        header {
            h1 { "Profile of " (profile.title) }
            p.note { (extent(profile)) }
        }
        section {
            div.bar {
                h2 { "Flame graph" }
                output #matches {}
                input #search type="search" placeholder="Search functions" aria-label="Search functions";
                button #reset type="button" disabled { "Reset zoom" }
            }
            div #flame {}
            div.ruler aria-hidden="true" { @for mark in ["0%", "25%", "50%", "75%", "100%"] { span { (mark) } } }
            p.note { "Width is the share of the time in view; callees hang below their caller. Click a frame to zoom." }
        }
        section #calls {
            h2 #selected {}
            div.charts {
                div { h3 { "Called by" } table #callers {} }
                div { h3 { "Calls" } table #callees {} }
            }
        }
        section {
            h2 { "Functions" }
            (table(profile))
            p.note { "Total includes callees and counts recursion once. Calls and memory allocated are exact; memory still held at the end is sampled." }
        }
        // No `<` is left in the JSON, so no name can end the element.
        script #data type="application/json" { (PreEscaped(data(profile).replace('<', "\\u003c"))) }
    };
    let script = concat!(
        include_str!("assets/flame.js"),
        include_str!("assets/profile.js")
    );
    page(&format!("Profile of {}", profile.title), &body, script)
}

fn data(profile: &Profile) -> String {
    let mut uses = HashMap::<&str, usize>::new();
    for function in &profile.functions {
        *uses.entry(&function.name).or_default() += 1;
    }
    let functions = profile.functions.iter().map(|function| {
        // Functions that share a name, as lambdas do, are told apart by their place.
        let place = function
            .location
            .as_deref()
            .filter(|_| uses[function.name.as_str()] > 1);
        let name = match place.and_then(|place| place.rsplit(['/', '\\']).next()) {
            Some(place) => format!("{} {place}", function.name),
            None => function.name.clone(),
        };
        json!({ "name": name, "location": function.location })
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
    let data = json!({
        "functions": functions.collect::<Vec<_>>(),
        "frames": frames.collect::<Vec<_>>(),
        "calls": calls.collect::<Vec<_>>(),
    });
    data.to_string()
}

fn table(profile: &Profile) -> Markup {
    let duration = profile.duration();
    let share = |time: f64| {
        html! {
            td.share data-value=(time) style={ "--share:" (percent(time / duration)) } { (percent(time / duration)) }
        }
    };
    let memory = |size: u64| html! { td data-value=(size) { (units::bytes(size as f64)) } };
    html! {
        div.scroll.tall { table #functions {
            thead { tr {
                (sortable("function", true))
                @for title in ["self", "total", "self time", "calls", "allocated", "still held"] { (sortable(title, false)) }
                (sortable("where", true))
            } }
            tbody {
                @for (index, function) in profile.ranked() {
                    tr data-function=(index) {
                        td.text { a href="#calls" { (function.name) } }
                        (share(function.self_time))
                        (share(function.total_time))
                        td data-value=(function.self_time) { (human(function.self_time)) }
                        td data-value=(function.calls) { (function.calls) }
                        (memory(function.memory.allocated))
                        (memory(function.memory.held))
                        td.text { small { (function.location.as_deref().unwrap_or("built in")) } }
                    }
                }
            }
        } }
    }
}
