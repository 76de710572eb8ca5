//! Columns for a terminal, aligned by display width.

use anstyle::Style;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::Colour;

/// `text` with control characters escaped, so that a name cannot break a line or steer a terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter.is_control() {
            true => shown.extend(letter.escape_default()),
            false => shown.push(letter),
        }
    }
    shown
}

/// `text` followed by spaces up to `width` columns.
pub(super) fn padded(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// Breaks `text` into lines of at most `width` columns, between clauses where it can. A longer
/// word stays whole.
pub(super) fn wrapped(text: &str, width: usize) -> Vec<String> {
    let words: Vec<&str> = text.split(' ').collect();
    let clauses = words.split_inclusive(|word| word.ends_with([',', ';', '·']));
    let pieces = clauses.flat_map(|clause| match clause.join(" ") {
        whole if whole.width() <= width / 2 => vec![whole],
        _ => clause.iter().map(ToString::to_string).collect(),
    });
    let mut lines: Vec<String> = Vec::new();
    for piece in pieces {
        match lines.last_mut() {
            Some(line) if line.width() + 1 + piece.width() <= width => line.extend([" ", &piece]),
            _ => lines.push(piece),
        }
    }
    lines
}

pub(super) struct Cell {
    text: String,
    style: Style,
}

impl Cell {
    pub fn styled(text: &str, style: Style) -> Self {
        Self {
            text: printable(text),
            style,
        }
    }
}

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::styled(text.as_ref(), Style::new())
    }
}

/// Which end of a text gives way.
#[derive(Clone, Copy)]
pub(super) enum Cut {
    Start,
    End,
}

impl Cut {
    fn apply(self, text: &str, width: usize) -> String {
        let mut used = "…".width();
        let fits = |letter: &char| {
            used += letter.width().unwrap_or(0);
            used <= width
        };
        match self {
            Cut::End => String::from_iter(text.chars().take_while(fits)) + "…",
            Cut::Start => {
                let kept = String::from_iter(text.chars().rev().take_while(fits));
                format!("…{}", &text[text.len() - kept.len()..])
            }
        }
    }
}

/// A row with fewer cells than the header lets its last cell run on across the columns.
pub(super) struct Table {
    rows: Vec<Vec<Cell>>,
    right_aligned: Vec<bool>,
}

impl Table {
    /// A title that starts with `>` makes its column right-aligned.
    pub fn new<'t>(titles: impl IntoIterator<Item = &'t str>) -> Self {
        let title = |title: &str| {
            let cell = Cell::styled(title.trim_start_matches('>'), Style::new().dimmed());
            (cell, title.starts_with('>'))
        };
        let (header, right_aligned) = titles.into_iter().map(title).unzip();
        Self {
            rows: vec![header],
            right_aligned,
        }
    }

    pub fn push(&mut self, row: Vec<Cell>) {
        self.rows.push(row);
    }

    /// Shortens the cells of a column by as much as the table is wider than `width`, but not below
    /// `least`.
    pub fn narrow(&mut self, column: usize, cut: Cut, least: usize, width: usize) {
        let excess = self.width().saturating_sub(width);
        let room = self.widths()[column].saturating_sub(excess).max(least);
        for text in self.rows.iter_mut().map(|row| &mut row[column].text) {
            if text.width() > room {
                *text = cut.apply(text, room);
            }
        }
    }

    fn runs_on(&self, row: &[Cell], index: usize) -> bool {
        row.len() < self.right_aligned.len() && index + 1 == row.len()
    }

    /// The width of the columns with their gaps. Cells that run on do not count.
    pub fn width(&self) -> usize {
        let widths = self.widths().into_iter().filter(|&width| width > 0);
        widths.map(|width| width + 2).sum()
    }

    fn widths(&self) -> Vec<usize> {
        let mut widths = vec![0; self.right_aligned.len()];
        for row in &self.rows {
            for (index, cell) in row
                .iter()
                .enumerate()
                .filter(|(index, _)| !self.runs_on(row, *index))
            {
                widths[index] = widths[index].max(cell.text.width());
            }
        }
        widths
    }

    pub fn render(&self, colour: Colour) -> String {
        let widths = self.widths();
        let mut lines = String::new();
        for row in &self.rows {
            let mut line = String::new();
            for (index, cell) in row.iter().enumerate() {
                let gap = " ".repeat(widths[index].saturating_sub(cell.text.width()));
                let text = if cell.text.is_empty() {
                    String::new()
                } else {
                    colour.paint(cell.style, &cell.text)
                };
                line += &match self.right_aligned[index] && !self.runs_on(row, index) {
                    true => format!("  {gap}{text}"),
                    false => format!("  {text}{gap}"),
                };
            }
            lines += line.trim_end();
            lines.push('\n');
        }
        lines
    }
}
