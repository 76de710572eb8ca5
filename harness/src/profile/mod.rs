//! A sampled profile: the ticker that takes samples, their sums, and the finished record.

mod stacks;
mod ticker;

use std::ops::RangeInclusive;

pub use stacks::Stacks;
pub use ticker::{Ticker, Ticks};

/// Where a program's time and memory went. Times are in milliseconds.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub title: String,
    /// A sentence, if the program did not run to its end.
    pub ending: Option<String>,
    pub samples: u64,
    /// How often the code was run to get them.
    pub runs: u64,
    pub files: Vec<File>,
    pub functions: Vec<Function>,
    /// Those that took time or held memory.
    pub lines: Vec<Line>,
    /// About how many bytes one sampled block stands for.
    pub memory_resolution: u64,
    pub calls: Vec<Call>,
    /// The call tree. A frame comes after its parent.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug)]
pub struct File {
    pub name: String,
    pub lines: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Line {
    /// The indexes of its function and its file.
    pub function: usize,
    pub file: usize,
    /// From 1.
    pub number: usize,
    /// With the built-in functions that it calls.
    pub time: f64,
    pub held_at_peak: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: String,
    /// None if it is built in.
    pub source: Option<Extent>,
    pub calls: u64,
    pub allocated: u64,
    /// By its lines, at the end and at the peak.
    pub held: u64,
    pub held_at_peak: u64,
    pub self_time: f64,
    /// Includes its callees, and counts recursion once.
    pub total_time: f64,
}

/// Where a function is written. Lines and the column count from 1.
#[derive(Clone, Debug)]
pub struct Extent {
    pub file: usize,
    pub lines: RangeInclusive<usize>,
    pub column: usize,
}

/// How often one function called another, by their indexes.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub caller: usize,
    pub callee: usize,
    pub count: u64,
}

/// A function as reached by one path of calls.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub parent: Option<usize>,
    pub function: usize,
    pub self_time: f64,
}

impl Profile {
    /// The sampled time. Never quite zero, so that shares of it are defined.
    pub fn duration(&self) -> f64 {
        self.functions
            .iter()
            .map(|function| function.self_time)
            .sum::<f64>()
            .max(f64::MIN_POSITIVE)
    }

    /// `file:line`, unless it is built in.
    pub fn location(&self, function: &Function) -> Option<String> {
        let Extent { file, lines, .. } = function.source.as_ref()?;
        Some(format!("{}:{}", self.files[*file].name, lines.start()))
    }

    /// Its `file:line` and its text.
    pub fn show(&self, line: &Line) -> (String, &str) {
        let file = &self.files[line.file];
        let text = file.lines.get(line.number - 1).map_or("", |it| it.trim());
        (format!("{}:{}", file.name, line.number), text)
    }

    /// Each line once, under the function that spent most time on it.
    fn merged_lines(&self) -> Vec<Line> {
        let mut lines = self.lines.clone();
        let place = |line: &Line| (line.file, line.number);
        lines.sort_by(|a, b| place(a).cmp(&place(b)).then(b.time.total_cmp(&a.time)));
        let merge = |parts: &[Line]| Line {
            time: parts.iter().map(|part| part.time).sum(),
            held_at_peak: parts.iter().map(|part| part.held_at_peak).sum(),
            ..parts[0]
        };
        lines
            .chunk_by(|a, b| place(a) == place(b))
            .map(merge)
            .collect()
    }

    /// The lines that took time, the most first.
    pub fn hottest_lines(&self) -> Vec<Line> {
        let mut lines = self.merged_lines();
        lines.retain(|line| line.time > 0.0);
        lines.sort_by(|a, b| b.time.total_cmp(&a.time));
        lines
    }

    /// The lines that held more at the peak than chance explains, the most first.
    pub fn largest_lines(&self) -> Vec<Line> {
        let least = (3 * self.memory_resolution)
            .max(self.held_at_peak() / 100)
            .max(4096);
        let mut lines = self.merged_lines();
        lines.retain(|line| line.held_at_peak >= least);
        lines.sort_by_key(|line| std::cmp::Reverse(line.held_at_peak));
        lines
    }

    pub fn held_at_peak(&self) -> u64 {
        self.lines.iter().map(|line| line.held_at_peak).sum()
    }

    /// How far off a function's share may be: the widest half of a 95% Wilson interval.
    pub fn margin(&self) -> f64 {
        const Z: f64 = 1.96;
        let (count, duration) = (self.samples as f64, self.duration());
        let variance = |it: &Function| it.self_time / duration * (1.0 - it.self_time / duration);
        let widest = self.functions.iter().map(variance).fold(0.0, f64::max);
        Z * (count * widest + Z * Z / 4.0).sqrt() / (count + Z * Z)
    }

    /// The functions that ran with their indexes, the most self time first.
    pub fn ranked(&self) -> Vec<(usize, &Function)> {
        let mut ranked: Vec<_> = self.functions.iter().enumerate().collect();
        ranked.retain(|(_, function)| function.calls > 0 || function.total_time > 0.0);
        ranked.sort_by(|(_, a), (_, b)| {
            b.self_time
                .total_cmp(&a.self_time)
                .then(b.calls.cmp(&a.calls))
        });
        ranked
    }
}
