//! What the text, Markdown and HTML reports say around their tables: headings, notes and totals.

use std::collections::BTreeSet;

use super::cells::is_compared;
use super::units::{self, human, plural};
use crate::record::{CaseResult, Cause, Flag, Run, Status, Verdict};
use crate::stats::{Bins, finite, median};

/// The build and the machine, in one line.
pub(super) fn heading(run: &Run) -> String {
    if !run.sources.is_empty() {
        return format!("Timings from {}", run.sources.join(", "));
    }
    let machine = &run.environment;
    let mut parts = vec![
        format!("kiwi {} ({})", machine.version, machine.build),
        format!("{}, {}", machine.cpu, plural(machine.cores, "core")),
        format!(
            "governor {}",
            machine.governor.as_deref().unwrap_or("unknown")
        ),
    ];
    // In a batch of one, the overhead is mostly the clock's.
    let batched = run.results.iter().filter(|result| result.batch > Some(16));
    let mut overheads: Vec<f64> = batched.filter_map(|result| result.overhead).collect();
    if let Some(overhead) = finite(median(&mut overheads)) {
        parts.push(format!("{} overhead per call subtracted", human(overhead)));
    }
    parts.extend(
        run.shard
            .as_ref()
            .map(|part| format!("shard {}", part.shard)),
    );
    if machine.quick {
        parts.push("quick run: a smoke test, not a measurement".into());
    }
    parts.join(" · ")
}

/// What the run was compared with, and the gate.
pub(super) fn basis(run: &Run) -> Option<String> {
    let basis = run.comparison.as_ref()?;
    let method = if basis.interleaved {
        "measured interleaved"
    } else if !run.sources.is_empty() {
        "case by case"
    } else {
        "a saved run"
    };
    let mut line = format!(
        "Compared with {} ({method}) by {}",
        basis.against, basis.gate.metric
    );
    if let Some(limit) = basis.gate.fail_above {
        line += &format!("; a rise above {} fails", units::percent(limit));
    }
    Some(line)
}

/// `2 measured, 1 failed, 0 regressions; 2 compared, 0 not compared, 1 unclear`.
pub(super) fn totals(run: &Run) -> String {
    let mut parts = vec![format!("{} measured", run.count(Status::Ok))];
    for status in [Status::Failed, Status::Skipped] {
        if run.count(status) > 0 {
            parts.push(format!("{} {status}", run.count(status)));
        }
    }
    let gate = run.comparison.as_ref().map(|basis| basis.gate);
    let regressions = run.regressions().count();
    if regressions > 0 || gate.is_some_and(|gate| gate.fail_above.is_some()) {
        parts.push(plural(regressions, "regression"));
    }
    if run.missing() > 0 {
        parts.push(format!("{} missing", run.missing()));
    }
    let mut line = parts.join(", ");
    if let Some(basis) = &run.comparison {
        let [not_compared, unclear, added] =
            [Verdict::NotCompared, Verdict::Unclear, Verdict::Added]
                .map(|verdict| run.count_verdicts(verdict));
        line += &format!(
            "; {} compared, {not_compared} not compared, {unclear} unclear",
            run.compared()
        );
        let changes = [(added, "added"), (basis.removed.len(), "removed")];
        line.extend(
            changes
                .iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, word)| format!(", {count} {word}")),
        );
    }
    marked_if_partial(run, line)
}

pub(super) fn marked_if_partial(run: &Run, line: String) -> String {
    match (run.partial, &run.running) {
        (true, Some(running)) => format!("PARTIAL RUN, interrupted in {running}: {line}"),
        (true, None) => format!("PARTIAL RUN, interrupted: {line}"),
        _ => line,
    }
}

/// `lib.kiwi:4 in tally, 120 → 4800 steps`, and the line's source, cut to fit beside that.
pub(super) fn cause(cause: &Cause) -> [String; 2] {
    const LONGEST: usize = 100;
    let Cause {
        location,
        function,
        source,
        before,
        after,
    } = cause;
    [
        format!("{location} in {function}, {before} → {after} steps"),
        shortened(source, LONGEST),
    ]
}

/// `2 outliers above, up to 5.00 s`, for each end that has any.
pub(super) fn outliers(bins: &Bins) -> impl Iterator<Item = String> {
    let ends = [(bins.below, "below, down"), (bins.above, "above, up")];
    ends.into_iter().filter_map(|(outliers, side)| {
        let (count, farthest) = (outliers?.count, outliers?.farthest);
        Some(format!(
            "{} {side} to {}",
            plural(count, "outlier"),
            human(farthest)
        ))
    })
}

pub(super) fn shortened(text: &str, letters: usize) -> String {
    match text.char_indices().nth(letters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// What each flag in `results` means.
fn flag_advice(results: &[CaseResult]) -> Vec<String> {
    let flags: BTreeSet<Flag> = results
        .iter()
        .flat_map(|result| &result.flags)
        .copied()
        .collect();
    flags
        .iter()
        .map(|flag| format!("{flag}: {}.", flag.advice()))
        .collect()
}

/// The sentences under the tables.
pub(super) fn notes(run: &Run) -> Vec<String> {
    [findings(run), advice(run)].concat()
}

/// The notes that hold users' names.
pub(super) fn findings(run: &Run) -> Vec<String> {
    let mut notes = Vec::new();
    let mut seen = BTreeSet::new();
    for result in &run.results {
        if let Some((series, growth)) = result.series.as_ref().zip(result.growth.as_ref())
            && seen.insert((&result.file, series))
        {
            let fit = growth
                .r2
                .map_or(String::new(), |r2| format!(" (r² {r2:.3})"));
            notes.push(format!("{series} grows as O({}){fit}.", growth.model));
        }
    }
    let removed = run.comparison.iter().flat_map(|basis| &basis.removed);
    notes.extend(removed.map(|id| format!("removed: {id}")));
    let shared = run.comparison.iter().flat_map(|basis| &basis.shared_files);
    notes.extend(shared.map(|path| format!("git-ignored, and used by the old side too: {path}")));
    notes
}

/// The notes that are all in our own words.
pub(super) fn advice(run: &Run) -> Vec<String> {
    let mut notes = flag_advice(&run.results);
    if run.sources.is_empty()
        && run
            .comparison
            .as_ref()
            .is_some_and(|basis| !basis.interleaved && !basis.gate.metric.is_count())
    {
        notes.push("Changes in time allow for the machine's speed and for drift between runs. Only --against can show that the time is the same to 1%.".into());
    } else if !is_compared(&run.results)
        && run.results.iter().any(|result| result.overhead.is_some())
    {
        notes.push("Percentiles are over batch means. Intervals hold for this run: only a comparison can tell a few percent apart.".into());
    }
    notes
}
