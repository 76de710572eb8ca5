//! Finds a table's header among its first rows, past any title, and walks the rows below it.

use std::collections::HashMap;

use super::number::Number;
use super::rows::{HEAD_ROWS, Row, Separator, Sheet};
use crate::read::units::{Scale, has_word, names_a_time, words};
use crate::read::{Outcome, find};

pub(in crate::read) struct Table<'t> {
    pub(super) sheet: Sheet<'t>,
    pub(super) header: Option<Row>,
    /// Some instruments put the units in a row of their own.
    units: Option<Row>,
    /// The first rows of data. Never empty.
    pub(super) head: Vec<Row>,
}

impl<'t> Table<'t> {
    pub(super) fn of(text: &'t str) -> Outcome<Self> {
        let (sheet, mut head) = (Sheet::of(text)?, Vec::new());
        sheet.visit(HEAD_ROWS, |row| {
            head.push(row.clone());
            Ok(())
        })?;
        let header = match sheet.separator {
            Separator::Bars if head.len() > 1 && !head[0].has_number() => Some(0),
            _ => find_header(&head)?,
        };
        let header = header.and_then(|index| head.drain(..=index).next_back());
        let has_units = matches!(&head[..], [first, second, ..] if is_of_units(first, second));
        Ok(Self {
            sheet,
            header,
            units: has_units.then(|| head.remove(0)),
            head,
        })
    }

    /// Without a header, each is empty.
    pub fn titles(&self) -> Vec<&str> {
        match &self.header {
            Some(header) => header.cells.iter().collect(),
            None => vec![""; self.head[0].cells.len()],
        }
    }

    /// The column with exactly this title, in any case.
    pub fn column(&self, title: &str) -> Option<usize> {
        self.titles()
            .iter()
            .position(|it| it.eq_ignore_ascii_case(title))
    }

    /// The column that a user means by `wanted`.
    pub fn find(&self, wanted: &str) -> Outcome<usize> {
        find("column", &self.titles(), wanted).map_err(|refusal| match self.header {
            Some(_) => refusal,
            None => {
                format!("there is no column `{wanted}`: without a header, give its number from 1")
            }
        })
    }

    /// The text that may name a column's unit.
    pub(super) fn unit_title(&self, index: usize) -> &str {
        let own = self.units.as_ref().map(|units| units.cell(index));
        let title = own.filter(|unit| unit.contains(char::is_alphabetic));
        let title = title.or(self.header.as_ref().map(|header| header.cell(index)));
        let note = || {
            self.sheet
                .leading_note()
                .filter(|note| words(note).len() <= 3)
        };
        title.or_else(note).unwrap_or_default()
    }

    /// Shows `visitor` every row of data, whatever its width.
    pub(super) fn each_line(&self, mut visitor: impl FnMut(&Row) -> Outcome<()>) -> Outcome<()> {
        let first_line = self.head[0].line;
        self.sheet.visit(usize::MAX, |row| {
            // Files joined end to end repeat their header.
            let is_repeated = |above: &Row| above.cells.as_slice() == row.cells.as_slice();
            match row.line < first_line || self.header.iter().chain(&self.units).any(is_repeated) {
                true => Ok(()),
                false => visitor(row),
            }
        })
    }

    /// Shows `visitor` every row of data, and refuses those that do not fit the table.
    pub fn each_row(&self, mut visitor: impl FnMut(&Row) -> Outcome<()>) -> Outcome<()> {
        let width = self.titles().len();
        let (mut full_rows, mut short_rows, mut short_last_line) = (0, 0, None);
        self.each_line(|row| {
            let line = row.line;
            if self.header.is_some()
                && (width..row.cells.len()).any(|index| !row.cell(index).is_empty())
            {
                return Err(format!(
                    "line {line} has more cells than the header: quote any value that holds a comma"
                ));
            }
            short_last_line = (row.cells.len() < width).then_some(line);
            match short_last_line {
                Some(_) => short_rows += 1,
                None => full_rows += 1,
            }
            visitor(row)
        })?;
        // Where other rows leave out their last cells, the last row may too.
        let least_full_rows = if self.sheet.text.ends_with('\n') {
            2
        } else {
            1
        };
        match short_last_line.filter(|_| short_rows == 1 && full_rows >= least_full_rows) {
            Some(line) => Err(cut_short(line)),
            None => Ok(()),
        }
    }
}

/// Whether a row has a unit where the next has a number, or is a line of dashes under the header.
fn is_of_units(row: &Row, next: &Row) -> bool {
    let is_unit = |cell: &str| Scale::named(cell.trim_matches(['(', ')', '[', ']'])).is_some();
    let mut pairs = row.cells.iter().zip(&next.cells);
    let has_unit = pairs.any(|(cell, below)| is_unit(cell) && Number::of(below).is_some());
    let is_rule =
        row.cells.as_slice().len() > 1 && row.cells.as_slice().chars().all(|c| "-=".contains(c));
    has_unit && !row.has_number() || is_rule
}

pub(super) fn cut_short(line: usize) -> String {
    format!("line {line} is cut short: complete it or remove it, or put a list in [brackets]")
}

/// The index of the header, if there is one. Rows above it are a title.
fn find_header(rows: &[Row]) -> Outcome<Option<usize>> {
    let width = usual_width(rows.iter().filter(|row| row.has_number()));
    let is_full = |row: &Row| row.filled().count() >= width;
    let Some(first_data) = rows.iter().position(|row| row.has_number() && is_full(row)) else {
        return Err(match rows.get(1).or(rows.first()) {
            Some(row) => {
                let cells = Vec::from_iter(row.filled()).join(" ");
                format!("there are no timings: line {} has `{cells:.200}`", row.line)
            }
            None => "there are no timings".into(),
        });
    };
    // A row that went wrong is data, to be reported, and no header.
    let is_words = |row: &Row| {
        !row.has_number()
            && !row.filled().all(|cell| cell.eq_ignore_ascii_case("error"))
            && !row.filled().any(is_failed_reading)
    };
    let names_timings = |row: &Row| {
        is_words(row)
            && is_full(row)
            && row
                .filled()
                .any(|title| is_timing_title(title) || is_rate_title(title))
    };
    let above = &rows[..first_data];
    let header = match width {
        1 => above
            .iter()
            .rposition(|row| names_timings(row) && words(row.cell(0)).len() <= 2),
        _ => above.iter().position(names_timings),
    };
    let is_wide = |row: &Row| is_words(row) && row.cells.len() >= width;
    let header = header.or_else(|| above.iter().rposition(is_wide));
    Ok(header.or_else(|| above.iter().rposition(is_words)))
}

/// The most common number of filled cells in `rows`; the larger on a tie.
fn usual_width<'r>(rows: impl Iterator<Item = &'r Row>) -> usize {
    let mut rows_by_width = HashMap::<usize, usize>::new();
    for row in rows {
        *rows_by_width.entry(row.filled().count()).or_default() += 1;
    }
    let usual = rows_by_width
        .into_iter()
        .max_by_key(|&(width, rows)| (rows, width));
    usual.map_or(0, |(width, _)| width)
}

/// Whether a cell is a reading gone wrong.
fn is_failed_reading(text: &str) -> bool {
    const MARKS: [&str; 11] = [
        "nan", "inf", "infinity", "n/a", "na", "#n/a", "null", "none", "timeout", "", "?",
    ];
    let bare = text
        .trim_start_matches(['-', '+', '<', '>', '~'])
        .to_lowercase();
    let is_word = |word: &&String| word.len() > 3 && word.chars().all(char::is_alphabetic);
    let is_prose = words(text).iter().filter(is_word).count() > 1;
    MARKS.contains(&bare.as_str()) || bare.starts_with(char::is_numeric) && !is_prose
}

pub(super) fn is_timing_title(title: &str) -> bool {
    let is_time = match Scale::in_header(title) {
        Some(scale) => matches!(scale, Scale::Time(_)),
        None => names_a_time(title),
    };
    is_time
        && !has_word(
            title,
            &[
                "timestamp",
                "stamp",
                "start",
                "end",
                "date",
                "unit",
                "units",
            ],
        )
}

pub(super) fn is_rate_title(title: &str) -> bool {
    matches!(Scale::in_header(title), Some(Scale::Rate(_)))
}
