//! Runs, rankings and single results as text for a terminal.

use anstyle::{AnsiColor, Style};

use super::cells::{self, Tone};
use super::table::{Cell, Table, printable};
use super::units::{self, human, plural};
use super::{Colour, sentences};
use crate::record::{CaseResult, Cause, Flag, Metric, Run, Status, Verdict};
use crate::stats::Bins;

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();

pub(super) fn style(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Good => AnsiColor::Green.on_default(),
        Tone::Doubtful => AnsiColor::Yellow.on_default(),
        Tone::Bad => AnsiColor::Red.on_default().bold(),
    }
}

pub(super) fn report(run: &Run, colour: Colour) -> String {
    let line = |style, text: &str| colour.paint(style, &printable(text)) + "\n";
    let mut text = line(DIM, &sentences::heading(run));
    text.extend(sentences::basis(run).map(|basis| line(Style::new(), &basis)));
    for results in cells::by_file(&run.results) {
        text.push('\n');
        text.extend(results[0].file.as_ref().map(|file| line(BOLD, file)));
        text += &table(results, run.metric()).render(colour);
    }
    text.push('\n');
    let groups = run
        .results
        .chunk_by(|_, next| next.verdict() != Some(Verdict::Baseline));
    for group in groups.filter(|group| group[0].user.is_some() && !run.metric().is_count()) {
        let is_first = group[0].verdict() == Some(Verdict::Baseline);
        let verdicts = group
            .iter()
            .filter(|_| is_first)
            .filter_map(|result| sentence(result, &group[0]));
        text.extend(verdicts.map(|verdict| line(Style::new(), &verdict)));
    }
    text.extend(sentences::notes(run).iter().map(|note| line(DIM, note)));
    text + &line(
        if run.passed() { BOLD } else { style(Tone::Bad) },
        &sentences::totals(run),
    )
}

fn table(results: &[CaseResult], metric: Metric) -> Table {
    let columns = cells::columns(results, metric);
    let compared = cells::is_compared(results);
    let titles: Vec<String> = columns
        .iter()
        .map(|column| format!(">{}", column.title))
        .collect();
    let last_titles = [if compared { "verdict" } else { "" }, ""];
    let mut table = Table::new(
        ["case"]
            .into_iter()
            .chain(titles.iter().map(String::as_str))
            .chain(last_titles),
    );
    for result in results {
        let (outcome, tone) = cells::outcome(result, metric);
        let remarks = cells::remarks(result);
        let mut row = vec![Cell::from(&result.name)];
        if result.status == Status::Ok {
            row.extend(
                columns
                    .iter()
                    .map(|column| column.cell(result, metric).into()),
            );
            row.push(if compared {
                Cell::styled(&outcome, style(tone))
            } else {
                sparkline(&result.samples).into()
            });
            row.push(Cell::styled(&remarks, style(Tone::Doubtful)));
        } else {
            row.push(Cell::styled(&format!("{outcome}  {remarks}"), style(tone)));
        }
        table.push(row);
        push_causes(&mut table, cells::blamed(result));
    }
    table
}

pub(super) fn push_causes(table: &mut Table, causes: &[Cause]) {
    for [place, source] in causes.iter().map(sentences::cause) {
        table.push(vec![format!("  {place}:  {source}").into()]);
    }
}

fn sparkline(samples: &[f64]) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let Some(bins) = Bins::of(samples, 8) else {
        return String::new();
    };
    bins.counts
        .iter()
        .map(|count| BARS[(count * 7).div_ceil(bins.tallest())])
        .collect()
}

/// Compared cases, quickest first, and each verdict in a sentence.
pub fn ranking(results: &[CaseResult], colour: Colour) -> String {
    let mut ranked = results.to_vec();
    let ratio = |result: &CaseResult| result.comparison.as_ref().and_then(|it| it.ratio);
    ranked.sort_by(|a, b| {
        ratio(a)
            .unwrap_or(f64::MAX)
            .total_cmp(&ratio(b).unwrap_or(f64::MAX))
    });
    let mut text = table(&ranked, Metric::Time).render(colour);
    let is_baseline = |result: &&CaseResult| result.verdict() == Some(Verdict::Baseline);
    if let Some(baseline) = results.iter().find(is_baseline).or(results.first()) {
        let sentences = results
            .iter()
            .filter_map(|result| sentence(result, baseline));
        text.extend(sentences.map(|line| printable(&line) + "\n"));
    }
    text
}

fn sentence(result: &CaseResult, first: &CaseResult) -> Option<String> {
    let comparison = result.comparison.as_ref()?;
    let (name, baseline) = (&result.name, &first.name);
    // A side at the floor may be quicker than the harness can see.
    let bound = if result.has(Flag::AtFloor) || first.has(Flag::AtFloor) {
        "at least "
    } else {
        ""
    };
    let amount = match comparison.ratio {
        Some(ratio @ 0.67..1.5) => format!("{} ", units::percent((ratio - 1.0).abs())),
        Some(ratio) if ratio > 0.0 => {
            format!("{bound}{}× ", units::three_digits(ratio.max(1.0 / ratio)))
        }
        _ => String::new(),
    };
    let mut line = match comparison.verdict {
        verdict @ (Verdict::Faster | Verdict::Slower) => {
            format!("{name} is {amount}{verdict} than {baseline}")
        }
        Verdict::Same => {
            let ends = comparison.ratio_ci.into_iter().flatten();
            let percent = ends
                .map(|end| end.ln().abs() * 100.0)
                .fold(1.0, f64::max)
                .ceil();
            format!("{name} is the same as {baseline}, within {percent}%")
        }
        Verdict::Unclear => {
            format!("{name} against {baseline} is unclear: no difference shown, and none ruled out")
        }
        Verdict::Baseline | Verdict::Added | Verdict::NotCompared => return None,
    };
    if let Some(tests) = comparison.tests {
        let shown = |p: f64| {
            if p < 0.001 {
                "< 0.001".into()
            } else {
                format!("= {p:.3}")
            }
        };
        line += &match tests.welch_p.filter(|_| comparison.total_ratio.is_some()) {
            Some(p) => format!(
                " in the mean, which the median does not show (Welch p {})",
                shown(p)
            ),
            None => format!(
                " (Mann-Whitney p {}, Cliff's delta {:.2})",
                shown(tests.mann_whitney_p),
                tests.cliffs_delta
            ),
        };
    }
    Some(line + ".")
}

/// `212 ns a call (209 - 218 ns), 4.72M ops/s, 104 steps, 1.56 KiB in 1 allocation`.
pub fn one_line(result: &CaseResult) -> String {
    let Some(median) = result.typical() else {
        return printable(&format!("{}: {}", result.status, cells::remarks(result)));
    };
    let interval = result
        .median_ci
        .map(|ends| format!(" ({})", units::time_range(ends)));
    let mut parts = vec![format!(
        "{} a call{}",
        human(median),
        interval.unwrap_or_default()
    )];
    parts.extend(
        result
            .ops_per_sec
            .map(|rate| format!("{} ops/s", units::rate(rate))),
    );
    parts.extend(result.steps.map(|steps| plural(steps, "step")));
    parts.extend(
        result
            .allocs
            .zip(result.alloc_bytes)
            .map(|(count, size)| match count {
                0.0 => "no allocations".into(),
                _ => format!(
                    "{} in {}",
                    units::bytes(size),
                    plural(units::amount(count), "allocation")
                ),
            }),
    );
    parts.extend(
        result
            .verdict()
            .map(|_| cells::outcome(result, Metric::Time).0),
    );
    parts.extend(result.flags.iter().map(ToString::to_string));
    parts.join(", ")
}

/// One set of timings in full, with a histogram of `timings`.
pub fn describe_text(result: &CaseResult, timings: &[f64], colour: Colour) -> String {
    const BAR_WIDTH: usize = 40;
    let name = colour.paint(BOLD, &printable(&result.name));
    let mut text = match (timings, result.iterations) {
        ([], 0) => format!("{name}: a summary\n"),
        ([], count) => format!("{name}: a summary of {}\n", plural(count, "timing")),
        (_, count) => format!("{name}: {}\n", plural(count, "timing")),
    };
    let figures = [
        ("median", result.median, result.median_ci),
        ("mean", result.mean, result.mean_ci),
        ("std dev", result.stddev, None),
        ("min", result.min, None),
        ("p75", result.p75, None),
        ("p99", result.p99, None),
        ("max", result.max, None),
        ("total", result.total, None),
    ];
    for (label, time, interval) in figures {
        let time = time.map_or("-".into(), human);
        let interval = interval.map(|ends| format!("  (95% CI {})", units::time_range(ends)));
        text += &format!("  {label:<8}{time:>8}{}\n", interval.unwrap_or_default());
    }
    if let Some(bins) = Bins::of(timings, timings.len().isqrt().clamp(4, 16)) {
        let mut table = Table::new([">from", ">count", ""]);
        for (index, &count) in bins.counts.iter().enumerate() {
            let bar = "█".repeat((count * BAR_WIDTH).div_ceil(bins.tallest()));
            let bar = Cell::styled(&bar, AnsiColor::Green.on_default());
            table.push(vec![
                human(bins.edge(index)).into(),
                count.to_string().into(),
                bar,
            ]);
        }
        text += &format!("\n{}", table.render(colour));
    }
    text
}
