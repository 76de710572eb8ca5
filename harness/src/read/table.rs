//! Finds the timings among rows of cells: past any title, under the right header.

use super::Options;
use super::cell::{Number, Unit, is_failed_reading, names_a_time, words};
use super::rows::{Row, Separator, Sheet, usual_width};

/// A cell's line number and text.
type Cell<'t> = (usize, &'t str);

pub(super) fn read(text: &str, options: &Options) -> Result<Vec<f64>, String> {
    let sheet = Sheet::of(text)?;
    let (header, body) = split_header(&sheet.rows)?;
    let (title, cells) = match header {
        Some(header) if body.len() > 1 || header.filled().count() > 1 => {
            let index = choose_column(header, body, options)?;
            // Some instruments put the units in a row of their own.
            let is_unit = body[0]
                .cell(index)
                .trim_matches(['(', ')', '[', ']'])
                .parse::<Unit>()
                .is_ok();
            let (title, body) = if is_unit && body.len() > 1 {
                (&body[0], &body[1..])
            } else {
                (header, body)
            };
            (Some(title.cell(index)), column(Some(header), body, index)?)
        }
        Some(header) => (
            header.filled().next(),
            without_header(&sheet, body, &Options::default())?,
        ),
        None => {
            let note = sheet
                .leading_note
                .as_deref()
                .filter(|note| words(note).len() <= 3);
            (note, without_header(&sheet, body, options)?)
        }
    };
    let unit = match (title.and_then(Unit::in_header), options.unit) {
        (Some(named), Some(given)) if named != given => {
            let title = title.unwrap_or_default();
            return Err(format!(
                "the header `{title}` says {named}, but the unit given is {given}"
            ));
        }
        (named, given) => named.or(given).unwrap_or(Unit::Millis),
    };
    convert(&cells, unit, sheet.separator)
}

/// Separates the header, if there is one, from the rows of data. Rows above it are a title.
fn split_header(rows: &[Row]) -> Result<(Option<&Row>, &[Row]), String> {
    let width = usual_width(rows.iter().filter(|row| row.has_number()));
    let is_full = |row: &Row| row.filled().count() >= width;
    let Some(first_data) = rows.iter().position(|row| row.has_number() && is_full(row)) else {
        return Err(match rows.get(1).or(rows.first()) {
            Some(row) => format!(
                "there are no timings: line {} has `{}`",
                row.line,
                row.cells.join(" ")
            ),
            None => "there are no timings".into(),
        });
    };
    // A row that went wrong is data, to be reported, and no header.
    let is_words = |row: &Row| !row.has_number() && !row.filled().any(is_failed_reading);
    let above = &rows[..first_data];
    let is_candidate = |row: &Row| is_words(row) && (is_full(row) || row.cells.len() >= width);
    let names_timings = |row: &Row| row.filled().any(is_timing_header);
    let header = match width {
        1 => above
            .iter()
            .rposition(|row| is_words(row) && names_timings(row) && words(row.cell(0)).len() <= 2),
        _ => above
            .iter()
            .position(|row| is_words(row) && is_full(row) && names_timings(row)),
    };
    let header = header.or_else(|| above.iter().rposition(is_candidate));
    Ok(match header.or_else(|| above.iter().rposition(is_words)) {
        Some(index) => (Some(&rows[index]), &rows[index + 1..]),
        None => (None, rows),
    })
}

fn is_timing_header(header: &str) -> bool {
    let is_moment = |word: &String| ["timestamp", "start", "end", "date"].contains(&word.as_str());
    (names_a_time(header) || Unit::in_header(header).is_some())
        && !words(header).iter().any(is_moment)
}

/// The index of the column that `wanted` names: exactly, in other spelling, or by number.
pub(super) fn find_column(names: &[&str], wanted: &str) -> Result<usize, String> {
    let without_unit = |name: &str| {
        let mut words = words(name);
        words.retain(|word| word.parse::<Unit>().is_err());
        words
    };
    let tests: [&dyn Fn(&str) -> bool; 3] = [
        &|name| name == wanted,
        &|name| words(name) == words(wanted),
        &|name| without_unit(name) == words(wanted),
    ];
    for test in tests {
        match (0..names.len())
            .filter(|&index| test(names[index]))
            .collect::<Vec<_>>()[..]
        {
            [] => {}
            [index] => return Ok(index),
            _ => {
                return Err(format!(
                    "several columns are named `{wanted}`: give its number"
                ));
            }
        }
    }
    let number = wanted
        .parse()
        .ok()
        .filter(|number| (1..=names.len()).contains(number));
    let missing = || {
        format!(
            "there is no column `{wanted}`; the columns are: {}",
            names.join(", ")
        )
    };
    number.map(|number: usize| number - 1).ok_or_else(missing)
}

fn choose_column(header: &Row, body: &[Row], options: &Options) -> Result<usize, String> {
    let names: Vec<&str> = header.cells.iter().map(String::as_str).collect();
    if let Some(wanted) = &options.column {
        return find_column(&names, wanted);
    }
    let numbers = |index: usize| {
        body.iter()
            .filter_map(move |row| Number::of(row.cell(index)))
    };
    let numeric: Vec<usize> = (0..names.len())
        .filter(|&index| numbers(index).next().is_some())
        .collect();
    let is_timings = |&index: &usize| {
        is_timing_header(names[index]) || numbers(index).any(|number| number.unit.is_some())
    };
    let likely: Vec<usize> = numeric.iter().copied().filter(is_timings).collect();
    // A column of times that cannot be read must not give way to a column of run numbers.
    let unreadable = names.iter().position(|name| is_timing_header(name));
    match (&likely[..], unreadable, &numeric[..]) {
        (&[index], ..) | (&[], Some(index), _) | (&[], None, &[index]) => Ok(index),
        _ => Err(format!(
            "line {}: cannot tell which column holds the timings; choose one with --column (in a script, `column:`): {}",
            header.line,
            names.join(", ")
        )),
    }
}

fn column<'r>(
    header: Option<&Row>,
    body: &'r [Row],
    index: usize,
) -> Result<Vec<Cell<'r>>, String> {
    const SUMMARIES: [&str; 7] = ["total", "totals", "sum", "mean", "average", "avg", "median"];
    let last_filled = |row: &Row| row.cells.iter().rposition(|cell| !cell.is_empty());
    let mut cells = Vec::with_capacity(body.len());
    // Files joined end to end repeat their header.
    for row in body
        .iter()
        .filter(|row| header.is_none_or(|header| header.cells != row.cells))
    {
        let line = row.line;
        if header.is_some_and(|header| last_filled(row) >= Some(header.cells.len())) {
            return Err(format!(
                "line {line} has more cells than the header: quote any value that holds a comma"
            ));
        }
        let label = row.filled().next().unwrap_or_default();
        if SUMMARIES.contains(&label.trim_end_matches(':').to_lowercase().as_str()) {
            return Err(format!(
                "line {line}: `{label}` looks like a summary, not a timing: remove it or start it with #"
            ));
        }
        cells.push((line, row.cell(index)));
    }
    Ok(cells)
}

fn without_header<'r>(
    sheet: &Sheet,
    body: &'r [Row],
    options: &Options,
) -> Result<Vec<Cell<'r>>, String> {
    let first = &body[0];
    if let Some(wanted) = &options.column {
        let number = wanted
            .parse()
            .ok()
            .filter(|number| (1..=first.cells.len()).contains(number));
        let refusal =
            format!("there is no column `{wanted}`: without a header, give its number from 1");
        return column(
            None,
            body,
            number.map(|number: usize| number - 1).ok_or(refusal)?,
        );
    }
    let widths: Vec<usize> = body.iter().map(|row| row.filled().count()).collect();
    let could_be_one_number = |row: &Row| {
        let is_split = sheet.separator == Separator::Mark(',') && row.cells.len() == 2;
        is_split && !row.cell(0).contains('.') && Number::of(&row.cells.join(",")).is_some()
    };
    let is_one_line = body.len() == 1 && (sheet.spaced_commas || !could_be_one_number(first));
    let is_wrapped = widths[0] > 2 && widths.last() < widths.first();
    if sheet.is_list || is_one_line || is_wrapped || widths.iter().all(|&width| width == 1) {
        let cells = |row: &'r Row| row.filled().map(|cell| (row.line, cell));
        return Ok(body.iter().flat_map(cells).collect());
    }
    let is_numeric = |&index: &usize| body.iter().any(|row| Number::of(row.cell(index)).is_some());
    if let [index] = (0..first.cells.len())
        .filter(is_numeric)
        .collect::<Vec<_>>()[..]
    {
        return column(None, body, index);
    }
    let row = body
        .iter()
        .find(|row| row.filled().count() > 1)
        .unwrap_or(first);
    Err(match could_be_one_number(row) {
        true => format!(
            "line {}: `{}` may be one number or two; add a header line, or choose a column with --column (in a script, `column:`)",
            row.line,
            row.cells.join(",")
        ),
        false => format!(
            "line {} has several values and there is no header; choose a column with --column (in a script, `column:`), or put a list in [brackets]",
            row.line
        ),
    })
}

fn convert(cells: &[Cell], unit: Unit, separator: Separator) -> Result<Vec<f64>, String> {
    let unreadable = |&(line, text): &Cell| match text {
        "" => format!("line {line}: the timing is missing"),
        _ => format!(
            "line {line}: `{text}` is not a timing (a number, with ns, us, ms, s or min if you like)"
        ),
    };
    let numbers = cells
        .iter()
        .map(|cell| Number::of(cell.1).ok_or_else(|| unreadable(cell)));
    let numbers = numbers.collect::<Result<Vec<_>, _>>()?;
    let decimal = decimal_mark(cells, &numbers, separator)?;
    let timings = cells.iter().zip(numbers).map(|(cell, number)| {
        let ms = number
            .value(decimal)
            .map(|value| number.unit.unwrap_or(unit).to_ms(value));
        ms.filter(|ms| ms.is_finite())
            .ok_or_else(|| unreadable(cell))
    });
    timings.collect()
}

/// One column has one decimal mark, so any value that can be read only one way settles it.
fn decimal_mark(cells: &[Cell], numbers: &[Number], separator: Separator) -> Result<char, String> {
    let with_comma = cells.iter().find(|cell| cell.1.contains(','));
    let with_dot = cells.iter().find(|cell| cell.1.contains('.'));
    if with_comma.is_none() && separator != Separator::Mark(';') {
        return Ok('.');
    }
    let needs = |mark, other| {
        let only_so =
            |number: &Number| number.value(mark).is_some() && number.value(other).is_none();
        numbers.iter().position(only_so).map(|index| cells[index])
    };
    match (needs('.', ','), needs(',', '.'), with_comma.or(with_dot)) {
        (Some(dot), Some(comma), _) => Err(format!(
            "line {} has `{}` but line {} has `{}`: use one decimal mark throughout",
            dot.0, dot.1, comma.0, comma.1
        )),
        (Some(_), None, _) | (None, None, None) => Ok('.'),
        (None, Some(_), _) => Ok(','),
        // Semicolons separate cells where commas are decimal marks.
        (None, None, Some(_)) if separator == Separator::Mark(';') && with_dot.is_none() => Ok(','),
        (None, None, Some((line, text))) => Err(format!(
            "line {line}: `{text}` may have a decimal mark or a thousands separator; write one value with more or fewer decimals"
        )),
    }
}
