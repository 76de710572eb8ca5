//! Cuts text into rows of cells, finding out what separates them.

use std::collections::HashMap;

use super::cell::Number;

/// How many lines, from the end, decide the separator. Titles are at the start.
const LINES_TO_SNIFF: usize = 200;

pub(super) struct Row {
    /// From 1.
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    pub fn cell(&self, index: usize) -> &str {
        self.cells.get(index).map_or("", String::as_str)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells
            .iter()
            .map(String::as_str)
            .filter(|cell| !cell.is_empty())
    }

    pub fn has_number(&self) -> bool {
        self.filled().any(|cell| Number::of(cell).is_some())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Separator {
    /// Each line is one cell.
    None,
    Mark(char),
    Spaces,
}

pub(super) struct Sheet {
    pub rows: Vec<Row>,
    pub separator: Separator,
    /// Brackets, or commas that end lines, show a pasted list rather than a table.
    pub is_list: bool,
    /// A space after a comma shows that it is no decimal mark.
    pub spaced_commas: bool,
    /// The `#` note just above the first row. NumPy writes headers so.
    pub leading_note: Option<String>,
}

impl Sheet {
    pub fn of(text: &str) -> Result<Self, String> {
        let lines = || text.lines().filter(|line| !line.trim().is_empty());
        let leading_note = lines().take_while(|line| is_note(line)).last();
        let leading_note = leading_note.map(|note| note.trim_matches(['#', ' ']).to_owned());

        // Notes become empty lines, so that line numbers stay true.
        let without_note = |line| {
            if is_note(line) {
                ""
            } else {
                strip_trailing_note(line)
            }
        };
        let mut text = text
            .lines()
            .map(without_note)
            .collect::<Vec<_>>()
            .join("\n");
        let trimmed = text.trim();
        let bracketed = trimmed.starts_with('[') && trimmed.ends_with(']');
        if bracketed {
            text = text.trim_end().replacen('[', "", 1);
            text.pop();
        }

        let content = text.lines().rev().filter(|line| !line.trim().is_empty());
        let last_lines: Vec<&str> = content.take(LINES_TO_SNIFF).collect();
        let separator = if bracketed && text.contains(',') {
            Separator::Mark(',')
        } else {
            sniff(&last_lines)
        };
        let runs_on = last_lines.len() > 1
            && last_lines[1..]
                .iter()
                .all(|line| line.trim_end().ends_with(','))
            && !last_lines[0].trim_end().ends_with(',');
        let mut rows = split(&text, separator)?;
        rows.retain(|row| row.filled().next().is_some());
        let spaced_commas = text.contains(", ");
        Ok(Self {
            rows,
            separator,
            is_list: bracketed || runs_on,
            spaced_commas,
            leading_note,
        })
    }
}

fn is_note(line: &str) -> bool {
    let Some(rest) = line.trim_start().strip_prefix('#') else {
        return line.starts_with("sep=");
    };
    // `#,time` is a header, and `#N/A` or `#DIV/0!` a spreadsheet's error value.
    let first_cell = rest.split([',', ';', '\t']).next().unwrap_or_default();
    let is_header = first_cell.is_empty() && !rest.is_empty();
    let is_error = first_cell.ends_with(['!', '?'])
        && !first_cell.contains(char::is_lowercase)
        && !first_cell.contains(' ');
    !(is_header || is_error || first_cell.trim_end() == "N/A")
}

/// Drops ` # note` from the end of a line that starts with a number.
fn strip_trailing_note(line: &str) -> &str {
    match line.split_once(" # ") {
        Some((data, _))
            if data.starts_with(|c: char| c.is_ascii_digit()) && !data.contains('"') =>
        {
            data
        }
        _ => line,
    }
}

fn sniff(lines: &[&str]) -> Separator {
    let unquoted = |line: &&str| line.split('"').step_by(2).collect::<Vec<_>>().join("x");
    let data: Vec<String> = lines.iter().map(unquoted).collect();
    let numeric = || {
        let pairs = lines.iter().zip(&data);
        pairs
            .filter(|(line, _)| line.contains(|c: char| c.is_ascii_digit()))
            .map(|pair| pair.1)
    };
    let is_common = |test: &dyn Fn(&str) -> bool| {
        2 * numeric().filter(|line| test(line)).count() >= numeric().count().max(1)
    };
    for mark in ['\t', ';', '|', ','] {
        if !is_common(&|line| line.contains(mark)) {
            continue;
        }
        // Under a header without commas, or beside a unit, a comma belongs to the number.
        let is_one_number = |line: &str| Number::of(line.trim()).is_some();
        let has_unit = |line: &str| Number::of(line.trim()).is_some_and(|it| it.unit.is_some());
        let header = data.iter().find(|line| !is_one_number(line));
        let all_numbers = is_common(&is_one_number);
        let is_decimal = mark == ','
            && all_numbers
            && (header.is_some_and(|header| !header.contains(',')) || is_common(&has_unit));
        return if is_decimal {
            Separator::None
        } else {
            Separator::Mark(mark)
        };
    }
    let is_spaced = |line: &str| {
        let looks_grouped = Number::of(line.trim()).is_some();
        split_at_spaces(line).len() > 1 && (lines.len() == 1 || !looks_grouped)
    };
    if is_common(&is_spaced) {
        Separator::Spaces
    } else {
        Separator::None
    }
}

/// A unit, or a bracketed word such as `(ms)`, stays with the cell before it.
fn split_at_spaces(line: &str) -> Vec<String> {
    let mut cells: Vec<String> = Vec::new();
    for word in line.split_ascii_whitespace() {
        let joined = cells
            .last()
            .map(|last| format!("{last} {word}"))
            .filter(|joined| {
                let is_unit = word.chars().all(char::is_alphabetic) && Number::of(joined).is_some();
                is_unit || word.starts_with(['(', '['])
            });
        if joined.is_some() {
            cells.pop();
        }
        cells.push(joined.unwrap_or_else(|| word.to_owned()));
    }
    cells
}

fn split(text: &str, separator: Separator) -> Result<Vec<Row>, String> {
    let Separator::Mark(mark) = separator else {
        let rows = text.lines().enumerate().map(|(index, line)| {
            let cells = match separator {
                Separator::Spaces => split_at_spaces(line),
                _ => vec![tidy(line)],
            };
            Row {
                line: index + 1,
                cells,
            }
        });
        return Ok(rows.collect());
    };
    let mut builder = csv::ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .delimiter(mark as u8);
    let mut rows = Vec::new();
    for record in builder.from_reader(text.as_bytes()).into_records() {
        let record = record.map_err(|error| error.to_string())?;
        let Some(start) = record.position() else {
            continue;
        };
        // The reader's position is from before the blank lines that it skipped.
        let from_start = &text.as_bytes()[start.byte() as usize..];
        let line =
            start.line() as usize + from_start.iter().take_while(|&&byte| byte == b'\n').count();
        let swallows_rows = |cell: &str| {
            let mut later_lines = cell.lines().skip(1);
            later_lines.any(|rest| {
                rest.contains(mark) && rest.split(mark).any(|part| Number::of(part).is_some())
            })
        };
        if record.iter().any(swallows_rows) {
            return Err(format!("line {line}: a quote is opened and never closed"));
        }
        let is_rule = |cell: &str| cell.trim().chars().all(|c| "-:".contains(c));
        if mark != '|' || !record.iter().all(is_rule) {
            rows.push(Row {
                line,
                cells: record.iter().map(tidy).collect(),
            });
        }
    }
    Ok(rows)
}

fn tidy(cell: &str) -> String {
    cell.trim().trim_matches(['"', '\'']).trim().to_owned()
}

/// The most common number of filled cells in `rows`; the larger on a tie.
pub(super) fn usual_width<'r>(rows: impl Iterator<Item = &'r Row>) -> usize {
    let mut rows_by_width = HashMap::<usize, usize>::new();
    for row in rows {
        *rows_by_width.entry(row.filled().count()).or_default() += 1;
    }
    let usual = rows_by_width
        .into_iter()
        .max_by_key(|&(width, rows)| (rows, width));
    usual.map_or(0, |(width, _)| width)
}
