//! Tables with a row of figures for each case: hyperfine's CSV and Markdown, JMH's and
//! pytest-benchmark's CSV, BenchmarkDotNet's tables, and our own CSV.

use std::collections::HashSet;

use super::Table;
use super::layout::is_timing_title;
use super::names::{self, Naming, is_name_title, is_parameter_title};
use super::number::{Number, Numbers};
use super::rows::Row;
use super::scales::Scales;
use crate::read::units::{Scale, words_without_unit};
use crate::read::{Cases, Measured, Options, Outcome, Unit};
use crate::record::Digest;

/// The titles that only a tool which writes bare seconds has.
const IN_SECONDS: [[&str; 3]; 2] = [["command", "user", "system"], ["iqr", "outliers", "rounds"]];

struct Figure {
    index: usize,
    scales: Scales,
}

pub(super) fn read(table: &Table, options: &Options) -> Outcome<Option<Cases>> {
    let titles = table.titles();
    let Some(name) = titles.iter().position(|title| is_name_title(title)) else {
        return Ok(None);
    };
    let columns = [
        &["mean", "average", "avg", "score"][..],
        &["median"],
        &["stddev", "stdev"],
        &["min"],
        &["max"],
    ]
    .map(|spellings| {
        titles
            .iter()
            .position(|title| spellings.contains(&statistic(title).as_str()))
    });
    let Some(centre) = columns[0].or(columns[1]) else {
        let has_other_metrics =
            titles[name] == "command" && titles.iter().any(|title| title.ends_with("_stddev"));
        return match has_other_metrics && options.column.is_none() {
            true => {
                Err("this summary has no wall-clock time: use hyperfine's --export-json".into())
            }
            false => Ok(None),
        };
    };
    let is_score = statistic(titles[centre]) == "score";
    let has_plain_times = titles
        .iter()
        .any(|title| is_timing_title(title) && statistic(title).is_empty());
    if is_score && table.column("mode").is_none() || has_plain_times && options.column.is_none() {
        return Ok(None);
    }
    let naming = match options.by.is_empty() {
        true => naming(table, name, centre),
        false => Naming::of(table, centre, &options.by)?,
    };
    let is_in_seconds = IN_SECONDS
        .iter()
        .any(|known| known.iter().all(|title| table.column(title).is_some()));
    let unit = if is_in_seconds {
        Some(Unit::Seconds)
    } else {
        options.unit
    };
    let chosen = options
        .column
        .as_ref()
        .map(|wanted| table.find(wanted))
        .transpose()?;
    // Another column, or several rows for a case, make a list of timings for each.
    if chosen.is_some_and(|chosen| chosen != centre) || has_repeats(table, &naming) {
        let cases = super::read_named(table, chosen.unwrap_or(centre), unit, naming)?;
        return Ok(Some(cases));
    }

    let mut figures = Vec::new();
    for index in columns {
        let figure = |index| Scales::of(table, index, unit).map(|scales| Figure { index, scales });
        figures.push(index.map(figure).transpose()?);
    }
    let cases = table.with_numbers(|numbers| {
        let mut cases = Vec::new();
        table.each_row(|row| {
            super::refuse_total(row, &["total", "totals"])?;
            let mut name = String::new();
            naming.write(row, &mut name);
            cases.push((name, read_row(table, row, centre, &figures, numbers)?));
            names::check_count(cases.len())
        })?;
        Ok(cases)
    })?;
    Ok(Some(Cases {
        notes: Vec::from_iter(
            figures
                .iter()
                .flatten()
                .find_map(|figure| figure.scales.note()),
        ),
        are_rivals: !is_score && table.column("iterations").is_none(),
        ..Cases::suite(cases)
    }))
}

/// `mean` for `Mean [ms]`, `mean_ms` or `time_wall_clock_mean`.
fn statistic(title: &str) -> String {
    let mut words = words_without_unit(title);
    words.retain(|word| !["time", "wall", "clock", "latency", "duration"].contains(&word.as_str()));
    words.concat()
}

/// JMH's parameters are always part of a name. Others are, if that tells rows apart.
fn naming(table: &Table, name: usize, centre: usize) -> Naming {
    let titles = table.titles();
    let file = table.column("file").filter(|&file| file < name);
    let parameters = (0..titles.len()).filter(|&index| titles[index].starts_with("Param: "));
    let mut columns = Vec::from_iter(file.into_iter().chain([name]).chain(parameters));
    for (index, title) in titles.iter().enumerate() {
        let varies = table
            .head
            .iter()
            .any(|row| row.cell(index) != table.head[0].cell(index));
        let is_setting = (name..centre).contains(&index) && !names::is_remark_title(title)
            || is_parameter_title(title);
        if varies
            && is_setting
            && !columns.contains(&index)
            && has_repeats(table, &Naming::by(table, columns.clone()))
        {
            columns.push(index);
        }
    }
    Naming::by(table, columns)
}

fn has_repeats(table: &Table, naming: &Naming) -> bool {
    let (mut seen, mut name) = (HashSet::new(), String::new());
    !table.head.iter().all(|row| {
        naming.write(row, &mut name);
        seen.insert(name.clone())
    })
}

fn read_row(
    table: &Table,
    row: &Row,
    centre: usize,
    figures: &[Option<Figure>],
    numbers: &mut Numbers,
) -> Outcome<Measured> {
    let under = |title| table.column(title).map_or("", |index| row.cell(index));
    match (under("status"), row.cell(centre)) {
        ("failed", _) => return Ok(Measured::Failed(under("error").into())),
        ("skipped", _) => return Ok(Measured::Skipped(under("error").into())),
        (_, "NA") => return Ok(Measured::Failed("it has no result".into())),
        _ => {}
    }
    let (mut values, mut spread) = ([None; 5], None);
    for (value, figure) in values.iter_mut().zip(figures) {
        let Some(Figure { index, scales }) = figure else {
            continue;
        };
        let mut parts = row.cell(*index).split('±').map(str::trim);
        let text = parts.next().unwrap_or_default();
        if *index == centre {
            *value = Some(numbers.ms(row.line, text, || scales.at(row))?);
            // In hyperfine's tables, the standard deviation follows the mean.
            let after = parts.next().filter(|_| table.column("command").is_some());
            spread = after
                .map(|text| numbers.ms(row.line, text, || scales.at(row)))
                .transpose()?;
        } else if Number::of(text).is_some() && !matches!(scales.at(row), Ok(Scale::Rate(_))) {
            *value = Some(numbers.ms(row.line, text, || scales.at(row))?);
        }
    }
    let [mean, median, stddev, min, max] = values;
    Ok(Measured::Summary(Digest {
        count: ["rounds", "samples", "runs"]
            .iter()
            .find_map(|title| under(title).parse().ok()),
        mean,
        median,
        stddev: stddev.or(spread),
        min,
        max,
    }))
}
