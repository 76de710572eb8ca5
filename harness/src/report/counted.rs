//! The progress line and summary table of counted runs, whose layout scripts depend on.

use unicode_width::UnicodeWidthStr;

use super::table::{padded, printable};

const PROGRESS_WIDTH: usize = 52;
const TITLES: [&str; 7] = [
    "Benchmark",
    "Iters",
    "Mean",
    "Median",
    "Min",
    "Max",
    "Std Dev",
];
const WIDTHS: [usize; 7] = [42, 8, 12, 12, 12, 12, 7];
/// Three decimals of a millisecond say too little below this.
const SMALLEST_IN_MS: f64 = 0.01;

/// One benchmark's figures, in milliseconds.
pub struct CountedRow {
    pub name: String,
    pub iterations: String,
    /// Mean, median, min, max and deviation.
    pub times: [f64; 5],
}

impl CountedRow {
    fn shown(&self, in_ms: &dyn Fn(f64) -> String) -> [String; 5] {
        let [_, median, ..] = self.times;
        self.times.map(if median.abs() < SMALLEST_IN_MS {
            &super::human
        } else {
            in_ms
        })
    }
}

fn label(name: &str) -> String {
    padded(&format!("bench: {} ", printable(name)), PROGRESS_WIDTH)
}

/// `in_ms` writes a time as the language prints it.
pub fn progress_line(row: &CountedRow, in_ms: &dyn Fn(f64) -> String) -> String {
    let [mean, _, min, max, _] = row.shown(in_ms);
    format!(
        "{}  mean: {mean}  min: {min}  max: {max}\n",
        label(&row.name)
    )
}

pub fn failure_line(name: &str, message: &str) -> String {
    format!("{}  FAIL {}\n", label(name), printable(message))
}

pub fn summary_table(rows: &[CountedRow], in_ms: &dyn Fn(f64) -> String) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let cells = |row: &CountedRow| -> Vec<String> {
        let labels = [printable(&row.name), printable(&row.iterations)];
        labels.into_iter().chain(row.shown(in_ms)).collect()
    };
    let body: Vec<Vec<String>> = rows.iter().map(cells).collect();
    let mut widths = WIDTHS;
    for row in &body {
        // The last column has nothing after it to keep a gap from.
        for (width, cell) in widths.iter_mut().zip(&row[..row.len() - 1]) {
            *width = (cell.width() + 1).max(*width);
        }
    }
    let line = |row: &[String]| {
        let columns = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| padded(cell, width));
        format!("{}\n", columns.collect::<String>().trim_end())
    };
    let rule = "-".repeat(widths.iter().sum());
    let header = line(&TITLES.map(String::from));
    let body: String = body.iter().map(|row| line(row)).collect();
    format!("\nBenchmark Summary\n{rule}\n{header}{rule}\n{body}{rule}\n")
}
