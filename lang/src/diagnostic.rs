//! The one form in which every error is shown to people.

use std::ops::Range;
use std::rc::Rc;

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};

use crate::source::{Source, Span};

/// A place in a source.
#[derive(Clone, Debug)]
pub struct Location {
    pub source: Rc<Source>,
    pub span: Span,
}

/// One line of a call trace: where `function` was when the error passed through it.
#[derive(Clone, Debug)]
pub struct TraceLine {
    pub function: Rc<str>,
    pub location: Location,
}

#[derive(Clone, Debug, Default)]
pub struct Diagnostic {
    /// The error's type, such as `SyntaxError`.
    pub kind: String,
    pub message: String,
    pub location: Option<Location>,
    /// A few words shown under the offending code.
    pub label: Option<String>,
    pub help: Option<String>,
    /// Innermost first. The first line is at `location`.
    pub trace: Vec<TraceLine>,
    /// How many outer calls were left out of `trace`.
    pub omitted_calls: usize,
}

/// How many bytes of a long line are shown on each side of the offending code, and of that code.
const CONTEXT_BYTES: usize = 100;
/// How many lines of a call trace are shown, once repeats are folded.
const MAX_TRACE_LINES: usize = 20;

impl Location {
    /// `path:line:column`
    pub fn describe(&self) -> String {
        let before = &self.source.text[..self.start()];
        let column = before[line_start(before)..].chars().count() + 1;
        format!(
            "{}:{}:{column}",
            self.source.name,
            self.source.line(self.span)
        )
    }

    fn start(&self) -> usize {
        self.source
            .text
            .floor_char_boundary(self.span.start as usize)
    }

    /// The line on which the span starts, cut short if it is long, and the span's place in it.
    /// Empty lines stand for those before it, so that it keeps its number.
    fn excerpt(&self) -> (String, Range<usize>) {
        let (before, rest) = self.source.text.split_at(self.start());
        let before = &before[line_start(before)..];
        let rest = rest.lines().next().unwrap_or_default();
        let kept_before =
            &before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT_BYTES))..];
        let length = self.span.end.saturating_sub(self.span.start) as usize;
        let marked = rest.floor_char_boundary(length.min(CONTEXT_BYTES));
        let kept_rest = &rest[..rest.floor_char_boundary(marked + CONTEXT_BYTES)];

        let ellipsis = |kept: &str, whole: &str| if kept.len() < whole.len() { "…" } else { "" };
        let earlier_lines = "\n".repeat(self.source.line(self.span) - 1);
        let lead = format!(
            "{earlier_lines}{}{kept_before}",
            ellipsis(kept_before, before)
        );
        let line = format!("{lead}{kept_rest}{}\n", ellipsis(kept_rest, rest));
        (line, lead.len()..lead.len() + marked)
    }
}

fn line_start(before: &str) -> usize {
    before.rfind('\n').map_or(0, |newline| newline + 1)
}

impl Diagnostic {
    /// The text to show, ending in a newline.
    pub fn render(&self, color: bool) -> String {
        let accent = if self.kind == "Warning" {
            Color::Yellow
        } else {
            Color::Red
        };
        let mut text = match color {
            true => format!(
                "{}: {}\n",
                ariadne::Fmt::fg(&self.kind, accent),
                self.message
            ),
            false => format!("{}: {}\n", self.kind, self.message),
        };
        if let Some(location) = &self.location {
            text += &self.snippet(location, color.then_some(accent));
        }
        if let Some(help) = &self.help {
            text += &format!("help: {help}\n");
        }
        text + &self.call_trace()
    }

    fn snippet(&self, location: &Location, accent: Option<Color>) -> String {
        let (line, marked) = location.excerpt();
        let config = Config::default()
            .with_index_type(IndexType::Byte)
            .with_color(accent.is_some());
        let label = Label::new((PLACEHOLDER, marked.clone()))
            .with_message(self.label.as_deref().unwrap_or("here"))
            .with_color(accent.unwrap_or_default());
        let source = ariadne::Source::from(line);
        let mut drawn = Vec::new();
        let report = Report::build(ReportKind::Error, (PLACEHOLDER, marked)).with_config(config);
        if report
            .with_label(label)
            .finish()
            .write((PLACEHOLDER, source), &mut drawn)
            .is_err()
        {
            return format!("  at {}\n", location.describe());
        }

        // ariadne saw only an excerpt, so its heading is dropped and its position is replaced.
        let drawn = String::from_utf8_lossy(&drawn);
        let mut snippet = String::new();
        for row in drawn.lines().skip(1) {
            match row.split_once(PLACEHOLDER).filter(|_| snippet.is_empty()) {
                Some((frame, position)) => {
                    let closing =
                        position.trim_start_matches(|c: char| c == ':' || c.is_ascii_digit());
                    snippet += &format!("{frame}{}{closing}", location.describe());
                }
                None => snippet += row.trim_end(),
            }
            snippet.push('\n');
        }
        snippet
    }

    fn call_trace(&self) -> String {
        if self.trace.len() < 2 && self.omitted_calls == 0 {
            return String::new();
        }
        let mut text = String::from("call trace, innermost first:\n");
        let mut rest = &self.trace[..];
        let mut shown = 0;
        while !rest.is_empty() && shown < MAX_TRACE_LINES {
            let (period, repeats) = leading_cycle(rest);
            for line in &rest[..period] {
                text += &format!("  in {} at {}\n", line.function, line.location.describe());
            }
            match (period, repeats) {
                (_, 0) => {}
                (1, _) => text += &format!("  ... the same call {repeats} more times\n"),
                _ => text += &format!("  ... the same {period} calls {repeats} more times\n"),
            }
            rest = &rest[period * (repeats + 1)..];
            shown += period;
        }
        match rest.len() + self.omitted_calls {
            0 => text,
            more => text + &format!("  ... and {more} more calls\n"),
        }
    }
}

/// The file name that ariadne is given.
const PLACEHOLDER: &str = "<source>";

/// The length of the short run of calls that the trace starts by repeating, and how often it
/// recurs.
fn leading_cycle(trace: &[TraceLine]) -> (usize, usize) {
    let same = |(a, b): (&TraceLine, &TraceLine)| {
        a.location.span == b.location.span && Rc::ptr_eq(&a.location.source, &b.location.source)
    };
    let repeats = |period: usize| {
        let later = trace.iter().skip(period);
        trace
            .iter()
            .zip(later)
            .take_while(|&pair| same(pair))
            .count()
            / period
    };
    let mut cycles = (1..=4).map(|period| (period, repeats(period)));
    cycles.find(|&(_, repeats)| repeats >= 2).unwrap_or((1, 0))
}
