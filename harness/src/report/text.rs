//! Runs, rankings and single results as text for a terminal.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::cells::{self, Column, Tone};
use super::table::{Cell, Table, printable, wrapped};
use super::units::{self, Units, human, plural};
use super::{Colour, sentences};
use crate::record::{CaseResult, Cause, Flag, Metric, Run, Status, Verdict};
use crate::stats::{Bins, Shape};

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

/// The columns of a classic terminal, and of most logs.
pub(super) const WIDTH: usize = 80;

pub(super) fn paragraph(style: Style, text: &str, colour: Colour) -> String {
    let lines = wrapped(&printable(text), WIDTH);
    lines
        .iter()
        .map(|line| colour.paint(style, line) + "\n")
        .collect()
}

pub(super) fn report(run: &Run, units: Units, colour: Colour) -> String {
    let line = |style, text: &str| paragraph(style, text, colour);
    let mut text = line(DIM, &sentences::heading(run));
    text.extend(sentences::basis(run).map(|basis| line(Style::new(), &basis)));
    let alarms = cells::alarms(&run.results);
    for group in alarms.chunk_by(|a, b| a.is_regression() == b.is_regression()) {
        let noun = if group[0].is_regression() {
            "regression"
        } else {
            "failure"
        };
        text += &format!(
            "\n{}",
            line(style(Tone::Bad), &format!("{}:", plural(group.len(), noun)))
        );
        for result in group {
            let change = cells::change(result).map(|(_, change)| format!("  {change}"));
            text += &format!(
                "  {}{}\n",
                printable(&result.id()),
                change.unwrap_or_default()
            );
        }
    }
    for results in cells::by_file(&run.results) {
        text.push('\n');
        text.extend(results[0].file.as_ref().map(|file| line(BOLD, file)));
        text += &fitted_table(results, units).render(colour);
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

/// Takes in the spare columns that fit, the most useful first.
fn fitted_table(results: &[CaseResult], units: Units) -> Table {
    let all = cells::columns(results, units);
    let without = |left_out: &[&str]| -> Vec<&Column> {
        let kept = all
            .iter()
            .filter(|column| !left_out.contains(&column.title));
        kept.copied().collect()
    };
    let width = |left_out: &[&str], name| {
        table(
            results,
            &without(left_out),
            units,
            Room { name, remarks: 0 },
        )
        .width()
    };
    let mut left_out = cells::spare(&all);
    // Names that leave no room even for the main figures get lines of their own.
    let name = match width(&left_out, usize::MAX) <= WIDTH {
        true => usize::MAX,
        false => WIDTH / 4,
    };
    for index in (0..left_out.len()).rev() {
        let title = left_out.remove(index);
        if width(&left_out, name) > WIDTH {
            left_out.insert(index, title);
        }
    }
    let remarks = WIDTH.saturating_sub(width(&left_out, name) + 2);
    table(results, &without(&left_out), units, Room { name, remarks })
}

/// The widest name and remarks that stay in the line of their figures.
struct Room {
    name: usize,
    remarks: usize,
}

fn table(results: &[CaseResult], columns: &[&Column], units: Units, room: Room) -> Table {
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
        let (outcome, tone) = cells::outcome(result, units.metric);
        let mut remarks = printable(&cells::remarks(result));
        let mut row = vec![Cell::from(&result.name)];
        if result.name.width() > room.name {
            table.push(std::mem::replace(&mut row, vec!["".into()]));
        }
        if result.status != Status::Ok {
            // An error stays in one line, where it can be searched for.
            row.push(Cell::styled(&format!("{outcome}  {remarks}"), style(tone)));
            table.push(row);
            continue;
        }
        row.extend(
            columns
                .iter()
                .map(|column| column.cell(result, units).into()),
        );
        row.push(match compared {
            true => Cell::styled(&outcome, style(tone)),
            false => sparkline(&result.shape()).into(),
        });
        let beside = match remarks.width() <= room.remarks {
            true => std::mem::take(&mut remarks),
            false => String::new(),
        };
        row.push(Cell::styled(&beside, style(Tone::Doubtful)));
        table.push(row);
        for line in wrapped(&remarks, WIDTH - 4)
            .iter()
            .filter(|line| !line.is_empty())
        {
            table.push(vec![Cell::styled(
                &format!("  {line}"),
                style(Tone::Doubtful),
            )]);
        }
        push_causes(&mut table, cells::blamed(result));
    }
    table
}

pub(super) fn push_causes(table: &mut Table, causes: &[Cause]) {
    for [place, source] in causes.iter().map(sentences::cause) {
        let line = format!("  {place}:  {source}");
        if line.width() + 2 <= WIDTH {
            table.push(vec![line.into()]);
        } else {
            table.push(vec![format!("  {place}:").into()]);
            table.push(vec![format!("    {source}").into()]);
        }
    }
}

fn sparkline(shape: &Shape) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let Some(bins) = Bins::of(shape, 8) else {
        return String::new();
    };
    bins.counts
        .iter()
        .map(|&count| BARS[bins.height(count, 7)])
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
    let mut text = fitted_table(&ranked, Units::default()).render(colour);
    let is_baseline = |result: &&CaseResult| result.verdict() == Some(Verdict::Baseline);
    if let Some(baseline) = results.iter().find(is_baseline).or(results.first()) {
        let sentences = results
            .iter()
            .filter_map(|result| sentence(result, baseline));
        text.extend(sentences.map(|line| paragraph(Style::new(), &line, Colour::Plain)));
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
    if let Some(bins) = Bins::of(&Shape::exact(timings), timings.len().isqrt().clamp(4, 16)) {
        let mut table = Table::new([">from", ">count", ""]);
        for (index, &count) in bins.counts.iter().enumerate() {
            let bar = "█".repeat(bins.height(count, BAR_WIDTH));
            let bar = Cell::styled(&bar, AnsiColor::Green.on_default());
            table.push(vec![
                human(bins.edge(index)).into(),
                count.to_string().into(),
                bar,
            ]);
        }
        text += &format!("\n{}", table.render(colour));
        text.extend(sentences::outliers(&bins).map(|outliers| format!("  and {outliers}\n")));
    }
    text
}
