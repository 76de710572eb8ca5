//! Formats a run or a profile. Nothing here measures or decides.

mod cells;
mod counted;
mod data;
mod history;
mod html;
mod markdown;
mod output;
mod profile;
mod sentences;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod units;

use std::path::Path;

pub use counted::{CountedRow, failure_line, progress_line, summary_table};
pub use html::profile_page;
pub use output::Output;
pub use profile::{collapsed_stacks, profile_table};
pub use table::printable;
pub use text::{describe_text, one_line, ranking};
pub use units::{human, percent};

use crate::read::Unit;
use crate::record::Run;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[default]
    Text,
    Json,
    Md,
    Csv,
    Html,
    /// Bencher's metric format.
    Bmf,
}

crate::record::named_as_in_json!(Format);

impl Format {
    /// The format that a file's extension implies.
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "txt" => Some(Self::Text),
            "markdown" => Some(Self::Md),
            "htm" => Some(Self::Html),
            name => name.parse().ok(),
        }
    }
}

/// Whether terminal text carries colour codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Plain,
    Ansi,
}

impl Colour {
    /// Colour suits a terminal. `NO_COLOR` and its kin have the last word.
    pub fn of(stream: &impl anstream::stream::RawStream) -> Self {
        match anstream::AutoStream::choice(stream) {
            anstream::ColorChoice::Never => Self::Plain,
            _ => Self::Ansi,
        }
    }

    fn paint(self, style: anstyle::Style, text: &str) -> String {
        match self {
            Self::Plain => text.into(),
            Self::Ansi => format!("{style}{text}{style:#}"),
        }
    }
}

/// The whole report, ending in a newline. Only text has colour.
pub fn render(run: &Run, format: Format, colour: Colour) -> String {
    render_in(None, run, format, colour)
}

/// As `render`, with the times of its tables in one `unit`. Formats for programs keep their own.
pub fn render_in(unit: Option<Unit>, run: &Run, format: Format, colour: Colour) -> String {
    let units = units::Units {
        metric: run.metric(),
        time: unit,
    };
    let story = history::Story::of(run);
    match format {
        Format::Text if let Some(story) = &story => story.text(colour),
        Format::Md if let Some(story) = &story => story.markdown(),
        Format::Csv if let Some(story) = &story => data::changes_csv(story.changes),
        Format::Html if let Some(story) = &story => html::history_page(story),
        Format::Text => text::report(run, units, colour),
        Format::Json => data::json(run),
        Format::Md => markdown::report(run, units),
        Format::Csv => data::csv(run),
        Format::Html => html::report_page(run, units),
        Format::Bmf => data::bencher(run),
    }
}
