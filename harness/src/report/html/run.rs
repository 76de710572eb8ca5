//! The HTML report of a run.

use indexmap::IndexMap;
use maud::{Markup, html};

use super::charts::Side;
use super::{causes, changes, charts, page, sortable};
use crate::record::{CaseResult, Run, Spread, Status, Verdict};
use crate::report::cells::{self, Tone};
use crate::report::units::Units;
use crate::report::{one_line, sentences, units};

/// With more cases than this, their charts start folded away.
const MAX_OPEN: usize = 12;
/// The headline names this many regressions and failures. The rest top the table.
const MAX_NAMED: usize = 10;

/// A result and its position in the run, by which the page's script knows it.
pub(super) struct Entry<'r> {
    pub index: usize,
    pub result: &'r CaseResult,
}

pub fn report_page(run: &Run, units: Units) -> String {
    let results = run.results.iter().enumerate();
    let mut entries: Vec<_> = results
        .map(|(index, result)| Entry { index, result })
        .collect();
    let growth = growth(&entries);
    entries.sort_by(|a, b| cells::alarms_first(a.result, b.result));
    let explained: Vec<Markup> = entries.iter().filter_map(explanation).collect();
    let body = html! {
        (headline(run))
        div.bar.pinned {
            input #filter type="search" placeholder="Filter by name, pattern or verdict" aria-label="Filter cases";
            output #matches {}
        }
        section {
            h2 { "Results " small { (only_file(run).unwrap_or_default()) } }
            (table(run, &entries, units))
            @for note in sentences::notes(run) { p.note { (note) } }
        }
        @if let Some(chart) = changes::chart(run, &entries) { section { h2 { "Changes" } (chart) } }
        @if !explained.is_empty() { section { h2 { "Causes" } @for case in &explained { (case) } } }
        @if !growth.is_empty() {
            section { h2 { "Growth" } div.charts { @for chart in &growth { (chart) } } }
        }
        section { h2 { "Samples" } (samples(run, &entries)) }
        @if run.sources.is_empty() { section { h2 { "Environment" } (environment(run)) } }
    };
    page("Benchmarks", &body, include_str!("assets/report.js"))
}

fn headline(run: &Run) -> Markup {
    let alarms = cells::alarms(&run.results);
    html! {
        header {
            h1 { "Benchmarks" }
            p.lead.bad[!run.passed()] { (sentences::totals(run)) }
            @if !alarms.is_empty() {
                ul.alarms {
                    @for result in alarms.iter().take(MAX_NAMED) {
                        li {
                            (link(result, &result.id())) " "
                            b.bad { (cells::change(result).map_or_else(|| cells::outcome(result, run.metric()).0, |(_, change)| change)) }
                        }
                    }
                    @if alarms.len() > MAX_NAMED { li { "and " (alarms.len() - MAX_NAMED) " more" } }
                }
            }
            @if let Some(basis) = sentences::basis(run) { p { (basis) "." } }
            p.note { (sentences::heading(run)) }
        }
    }
}

fn link(result: &CaseResult, text: &str) -> Markup {
    let encoded = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._/".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let id: String = result.id().bytes().map(encoded).collect();
    html! { a href={ "#case=" (id) } { (text) } }
}

/// A chart for each series, whose cases need not be neighbours.
fn growth(entries: &[Entry]) -> Vec<Markup> {
    let mut members = IndexMap::<_, Vec<&Entry>>::new();
    for entry in entries.iter().filter(|entry| entry.result.series.is_some()) {
        let key = (&entry.result.file, &entry.result.series);
        members.entry(key).or_default().push(entry);
    }
    let chart = |series: Vec<&Entry>| {
        let results: Vec<_> = series.iter().map(|entry| entry.result).collect();
        let indices: Vec<_> = series.iter().map(|entry| entry.index.to_string()).collect();
        let chart = charts::growth(&results)?;
        Some(html! { div data-cases=(indices.join(" ")) { (chart) } })
    };
    members.into_values().filter_map(chart).collect()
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

/// The words that the filter finds a case by, beside its name.
fn keywords(result: &CaseResult, outcome: &str) -> String {
    let mut words = vec![result.status.to_string()];
    words.extend(result.verdict().map(|verdict| verdict.to_string()));
    words.extend(outcome.to_lowercase().split(": ").map(String::from));
    words.join(",")
}

fn table(run: &Run, entries: &[Entry], units: Units) -> Markup {
    let has_several_files = only_file(run).is_none();
    let columns = cells::columns(&run.results, units);
    let spare = cells::spare(&columns);
    html! {
        div.scroll.tall { table #results {
            thead { tr {
                (sortable("case", true))
                @for column in &columns {
                    th.spare[spare.contains(&column.title)] scope="col" { button type="button" { (column.title) } }
                }
                (sortable(if cells::is_compared(&run.results) { "verdict" } else { "notes" }, true))
            } }
            tbody {
                @for Entry { index, result } in entries {
                    @let (outcome, tone) = cells::outcome(result, units.metric);
                    tr data-cases=(index) data-id=(result.id()) data-keywords=(keywords(result, &outcome)) {
                        td.text {
                            (link(result, &result.name))
                            @if has_several_files { " " small { (result.file.as_deref().unwrap_or_default()) } }
                        }
                        @for column in &columns {
                            td.spare[spare.contains(&column.title)] data-value=[column.sort_key(result, units)] { (column.cell(result, units)) }
                        }
                        td.text { b class=(tone_class(tone)) { (outcome) } " " small { (cells::remarks(result)) } }
                    }
                }
            }
        } }
    }
}

/// It starts unfolded for a case that has become worse.
fn explanation(Entry { index, result }: &Entry) -> Option<Markup> {
    let comparison = result.comparison.as_ref()?;
    let found = comparison
        .causes
        .as_ref()
        .filter(|found| !found.is_empty())?;
    Some(html! {
        details data-cases=(index) open[!cells::blamed(result).is_empty()] {
            summary {
                b { (result.name) } " "
                small { (comparison.steps_before.unwrap_or(0)) " → " (result.steps.unwrap_or(0)) " steps" }
            }
            (causes::table(found))
            (causes::flame_graph(&comparison.call_tree).unwrap_or_default())
        }
    })
}

fn samples(run: &Run, entries: &[Entry]) -> Markup {
    let baselines = baselines(&run.results);
    html! {
        @for Entry { index, result } in entries {
            details id={ "case-" (index) } data-cases=(index) open[entries.len() <= MAX_OPEN] {
                summary { b { (result.id()) } " " small { (one_line(result)) } }
                @if result.status == Status::Ok {
                    div.charts {
                        (distribution(result, baselines[*index]).unwrap_or_default())
                        (charts::over_time(result).unwrap_or_default())
                    }
                }
            }
        }
    }
}

/// For each result, the rival before it that it was compared with.
fn baselines(results: &[CaseResult]) -> Vec<Option<&CaseResult>> {
    let mut latest = None;
    let baselines = results.iter().map(|result| match result.verdict()? {
        Verdict::Baseline => {
            latest = Some(result);
            None
        }
        _ => latest,
    });
    baselines.collect()
}

fn distribution(result: &CaseResult, baseline: Option<&CaseResult>) -> Option<Markup> {
    let side = |name, spread: Option<Spread>| spread.map(|spread| Side { name, spread });
    let before = result
        .comparison
        .as_ref()
        .and_then(|it| it.times_before.clone());
    let name = if before.is_some() {
        "now"
    } else {
        &result.name
    };
    let other = side("before", before).or_else(|| side(&baseline?.name, Spread::of(baseline?)));
    charts::distribution(&side(name, Spread::of(result))?, other.as_ref())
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
