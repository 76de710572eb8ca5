//! A run as GitHub-flavoured Markdown, fit for a pull-request comment.

use super::cells::{self, Tone};
use super::{printable, sentences};
use crate::record::{CaseResult, Cause, Metric, Run, Status};

pub(super) fn report(run: &Run) -> String {
    let mut text = format!("### Benchmarks: {}\n\n", sentences::totals(run));
    text.extend(sentences::basis(run).map(|basis| format!("{}.\n\n", escape(&basis))));
    for results in cells::by_file(&run.results) {
        text.extend(
            results[0]
                .file
                .as_ref()
                .map(|file| format!("**{}**\n\n", escape(file))),
        );
        text += &table(results, run.metric());
    }
    text.extend(
        sentences::notes(run)
            .iter()
            .map(|note| format!("- {}\n", escape(note))),
    );
    text.trim_end().to_owned() + &format!("\n\n<sub>{}</sub>\n", escape(&sentences::heading(run)))
}

fn table(results: &[CaseResult], metric: Metric) -> String {
    let columns = cells::columns(results, metric);
    let line = |first: &str, figures: Vec<String>, last: &str| {
        let figures: String = figures
            .iter()
            .map(|figure| format!(" {figure} |"))
            .collect();
        format!("| {first} |{figures} {last} |\n")
    };
    let last_title = if cells::is_compared(results) {
        "verdict"
    } else {
        "notes"
    };
    let mut text = line(
        "case",
        columns.iter().map(|column| column.title.into()).collect(),
        last_title,
    );
    text += &line(":--", vec!["--:".into(); columns.len()], ":--");
    for result in results {
        let figures = columns.iter().map(|column| match result.status {
            Status::Ok => column.cell(result, metric),
            _ => String::new(),
        });
        let outcome = match cells::outcome(result, metric) {
            (word, Tone::Bad | Tone::Good) => format!("**{word}**"),
            (word, _) => word,
        };
        let last = format!("{outcome} {}", escape(&cells::remarks(result)));
        text += &line(&escape(&result.name), figures.collect(), last.trim());
    }
    for result in results
        .iter()
        .filter(|result| !cells::blamed(result).is_empty())
    {
        text += &format!("\nWhy *{}* changed:\n\n", escape(result.name.trim()));
        text += &cause_list(cells::blamed(result));
    }
    text + "\n"
}

/// Numbered, so that it does not run into a list of notes.
pub(super) fn cause_list(causes: &[Cause]) -> String {
    let item = |[place, source]: [String; 2]| {
        format!("1. {}: <code>{}</code>\n", escape(&place), escape(&source))
    };
    causes.iter().map(sentences::cause).map(item).collect()
}

/// Keeps text from becoming markup, a cell boundary or a link.
pub(super) fn escape(text: &str) -> String {
    let letters: Vec<char> = printable(text).chars().collect();
    let is_word = |index: usize| {
        letters
            .get(index)
            .is_some_and(|letter| letter.is_alphanumeric())
    };
    let mut escaped = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        match letter {
            // Inside a word, an underscore is no emphasis.
            '_' if index > 0 && is_word(index - 1) && is_word(index + 1) => escaped.push('_'),
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '@' => {
                escaped.extend(['\\', letter])
            }
            _ => escaped.push(letter),
        }
    }
    escaped
}
