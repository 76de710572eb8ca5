//! The page of a run over a range of commits: each case's steps, with its changes marked.

use maud::{Markup, html};

use super::plot::{Axis, Plot};
use super::run::tone_class;
use super::{causes, charts, page};
use crate::record::{CommitChange, Timeline};
use crate::report::history::{Story, outcome, size};
use crate::report::{sentences, units};

pub(in crate::report) fn history_page(story: &Story) -> String {
    let is_steady = |case: &&Timeline| changes_of(story, case).next().is_none();
    let (steady, changed): (Vec<_>, Vec<_>) = story.history.cases.iter().partition(is_steady);
    let body = html! {
        header {
            h1 { "History" }
            p.lead { (story.totals()) }
            p.note { (sentences::heading(story.run)) }
        }
        @if !changed.is_empty() { (chart_section("Cases that changed", story, &changed)) }
        @for changes in story.by_commit() {
            section id=(changes[0].at.commit) {
                h2 { code { (changes[0].at.short()) } " " (changes[0].at.subject) }
                @for change in changes {
                    @let (outcome, tone) = outcome(change);
                    details open[changes.len() <= 3] {
                        summary {
                            b { (change.name) } " " small { (change.file) } " " (size(change)) ": "
                            b class=(tone_class(tone)) { (outcome) }
                        }
                        @if !change.causes.is_empty() { (causes::table(&change.causes)) }
                    }
                }
            }
        }
        @if !steady.is_empty() { (chart_section("Cases with no change", story, &steady)) }
        @if story.gaps().next().is_some() {
            section { h2 { "Gaps" } @for gap in story.gaps() { p.note { (gap) } } }
        }
    };
    page("History", &body, "")
}

fn changes_of<'r>(story: &Story<'r>, case: &Timeline) -> impl Iterator<Item = &'r CommitChange> {
    let changes = story.changes.iter();
    changes.filter(|change| change.file == case.file && change.name == case.name)
}

fn chart_section(title: &str, story: &Story, cases: &[&Timeline]) -> Markup {
    html! {
        section {
            h2 { (title) }
            div.charts { @for chart in cases.iter().filter_map(|case| chart(story, case)) { (chart) } }
        }
    }
}

fn chart(story: &Story, case: &Timeline) -> Option<Markup> {
    let counts = || case.steps.iter().flatten();
    let (low, high) = (*counts().min()? as f64, *counts().max()? as f64);
    let margin = ((high - low) * 0.15).max(high * 0.02);
    let plot = Plot {
        across: Axis::linear(
            "commit, from the oldest",
            -0.5,
            case.steps.len() as f64 - 0.5,
            |at| charts::whole(at + 0.0),
        ),
        up: Axis::linear(
            "steps per call",
            (low - margin).max(0.0),
            high + margin,
            units::rate,
        ),
    };
    // Each commit is a level stretch, and the line breaks at a gap.
    let numbered: Vec<_> = case.steps.iter().enumerate().collect();
    let stretches = numbered
        .split(|(_, steps)| steps.is_none())
        .filter(|stretch| !stretch.is_empty());
    let level = |&(at, steps): &(usize, &Option<u64>)| {
        [-0.5, 0.5].map(|end| (at as f64 + end, steps.unwrap_or(0) as f64))
    };
    let line: String = stretches
        .map(|stretch| plot.line(stretch.iter().flat_map(level)))
        .collect();
    let point = |change: &CommitChange| {
        let at = story
            .history
            .commits
            .iter()
            .position(|commit| *commit == change.at)?;
        Some((plot.x(at as f64), plot.y((*case.steps.get(at)?)? as f64)))
    };
    let marks = html! {
        path.timeline d=(line) {}
        @for (change, (x, y)) in changes_of(story, case).filter_map(|change| Some((change, point(change)?))) {
            a href={ "#" (change.at.commit) } class=(tone_class(outcome(change).1)) {
                title { (change.at.short()) " " (change.at.subject) "\n" (size(change)) }
                circle.mark cx=(x) cy=(y) r="5" {}
                text x=(x) y=(y - 9.0) { (change.at.short()) }
            }
        }
    };
    Some(plot.draw(&format!("{}/{}", case.file, case.name), &marks))
}
