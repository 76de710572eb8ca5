//! The HTML report of a run.

use maud::{Markup, html};

use super::{causes, charts, page, sortable};
use crate::record::{CaseResult, Run, Status};
use crate::report::cells::{self, Tone};
use crate::report::units::Units;
use crate::report::{one_line, sentences, units};

/// With more cases than this, their charts start folded away.
const MAX_OPEN: usize = 12;

pub fn report_page(run: &Run, units: Units) -> String {
    let is_one_series =
        |a: &CaseResult, b: &CaseResult| (&a.file, &a.series) == (&b.file, &b.series);
    let growth: Vec<Markup> = run
        .results
        .chunk_by(is_one_series)
        .filter_map(charts::growth)
        .collect();
    let explained: Vec<Markup> = run.results.iter().filter_map(explanation).collect();
    let body = html! {
        header {
            h1 { "Benchmarks" }
            p.lead.bad[!run.passed()] { (sentences::totals(run)) }
            @if let Some(basis) = sentences::basis(run) { p { (basis) "." } }
            p.note { (sentences::heading(run)) }
        }
        section {
            div.bar {
                h2 { "Results " small { (only_file(run).unwrap_or_default()) } }
                input #filter type="search" placeholder="Filter cases" aria-label="Filter cases";
            }
            (table(run, units))
            @for note in sentences::notes(run) { p.note { (note) } }
        }
        @if let Some(changes) = charts::changes(run) { section { h2 { "Changes" } (changes) } }
        @if !explained.is_empty() { section { h2 { "Causes" } @for case in &explained { (case) } } }
        @if !growth.is_empty() {
            section { h2 { "Growth" } div.charts { @for chart in &growth { (chart) } } }
        }
        section { h2 { "Samples" } (samples(run)) }
        @if run.sources.is_empty() { section { h2 { "Environment" } (environment(run)) } }
    };
    page("Benchmarks", &body, include_str!("assets/report.js"))
}

pub(super) fn tone_class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "plain",
        Tone::Good => "good",
        Tone::Doubtful => "doubtful",
        Tone::Bad => "bad",
    }
}

/// The file that all the results come from, if there is just one; empty if they have none.
fn only_file(run: &Run) -> Option<&str> {
    let mut files = cells::by_file(&run.results);
    let first = files.next()?[0].file.as_deref().unwrap_or_default();
    files.next().is_none().then_some(first)
}

fn table(run: &Run, units: Units) -> Markup {
    let metric = run.metric();
    let has_several_files = only_file(run).is_none();
    let columns = cells::columns(&run.results, units);
    html! {
        div.scroll { table #results {
            thead { tr {
                (sortable("case", true))
                @for column in &columns { (sortable(column.title, false)) }
                (sortable(if cells::is_compared(&run.results) { "verdict" } else { "notes" }, true))
            } }
            tbody {
                @for (index, result) in run.results.iter().enumerate() {
                    @let (outcome, tone) = cells::outcome(result, metric);
                    tr data-case=(result.id()) {
                        td.text {
                            @if result.status == Status::Ok {
                                a href={ "#case-" (index) } { (result.name) }
                            } @else { (result.name) }
                            @if has_several_files { " " small { (result.file.as_deref().unwrap_or_default()) } }
                        }
                        @for column in &columns {
                            td data-value=[column.sort_key(result, units)] { (column.cell(result, units)) }
                        }
                        td.text { b class=(tone_class(tone)) { (outcome) } " " small { (cells::remarks(result)) } }
                    }
                }
            }
        } }
    }
}

/// It starts unfolded for a case that has become worse.
fn explanation(result: &CaseResult) -> Option<Markup> {
    let comparison = result.comparison.as_ref()?;
    let found = comparison
        .causes
        .as_ref()
        .filter(|found| !found.is_empty())?;
    Some(html! {
        details data-case=(result.id()) open[!cells::blamed(result).is_empty()] {
            summary {
                b { (result.name) } " "
                small { (comparison.steps_before.unwrap_or(0)) " → " (result.steps.unwrap_or(0)) " steps" }
            }
            (causes::table(found))
            (causes::flame_graph(&comparison.call_tree).unwrap_or_default())
        }
    })
}

fn samples(run: &Run) -> Markup {
    html! {
        @for (index, result) in run.results.iter().enumerate().filter(|(_, case)| case.status == Status::Ok) {
            details id={ "case-" (index) } data-case=(result.id()) open[run.results.len() <= MAX_OPEN] {
                summary { b { (result.name) } " " small { (one_line(result)) } }
                div.charts {
                    @for chart in [charts::distribution(result), charts::over_time(result)].iter().flatten() { (chart) }
                }
            }
        }
    }
}

fn environment(run: &Run) -> Markup {
    let machine = &run.environment;
    html! {
        dl {
            dt { "Kiwi" } dd { (machine.version) " (" (machine.build) ")" }
            dt { "System" } dd { (machine.os) " " (machine.arch) }
            dt { "Processor" } dd { (machine.cpu) ", " (units::plural(machine.cores, "core")) }
            dt { "Governor" } dd { (machine.governor.as_deref().unwrap_or("unknown")) }
            @if let Some(load) = machine.load { dt { "Load" } dd { (format!("{load:.2}")) } }
            dt { "Measured" } dd #measured data-seconds=(machine.timestamp) {}
        }
        @for warning in machine.warnings() { p.note.doubtful { "Warning: " (warning) "." } }
    }
}
