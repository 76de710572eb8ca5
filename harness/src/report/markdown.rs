//! A run as GitHub-flavoured Markdown, fit for a pull-request comment.

use indexmap::IndexMap;

use super::cells::{self, Column, Concern, Tone};
use super::units::{Units, plural};
use super::{printable, sentences};
use crate::record::{CaseResult, Cause, Run, Status};

/// GitHub refuses a comment of more than 65,536 characters. The rest is for the closing lines.
const MOST_BYTES: usize = 63_000;
/// One long error must not crowd out the other cases.
const LONGEST_REMARK: usize = 500;

/// Text that takes no more once it is full, and counts what it has left out.
#[derive(Default)]
pub(super) struct Comment {
    text: String,
    left_out: IndexMap<&'static str, usize>,
}

impl Comment {
    /// `noun` says what `part` is, in case there is no room for it.
    pub fn push(&mut self, noun: &'static str, part: &str) {
        if self.left_out.is_empty() && self.text.len() + part.len() <= MOST_BYTES {
            self.text += part;
        } else {
            *self.left_out.entry(noun).or_default() += 1;
        }
    }

    pub fn finish(self, run: &Run) -> String {
        let mut text = self.text.trim_end().to_owned();
        if !self.left_out.is_empty() {
            let counts = self
                .left_out
                .iter()
                .map(|(noun, count)| plural(count, noun));
            text += &format!(
                "\n\nLeft out, to fit in a comment: {}. The other formats hold everything.",
                counts.collect::<Vec<_>>().join(", ")
            );
        }
        let heading = escape(&sentences::shortened(&sentences::heading(run), 300));
        text + &format!("\n\n<sub>{heading}</sub>\n")
    }

    /// `opening` goes in only with the first row. A row names its file if they have several.
    fn push_table(
        &mut self,
        opening: &str,
        results: &[&CaseResult],
        columns: &[&Column],
        units: Units,
    ) {
        let Some(first) = results.first() else {
            return;
        };
        let has_one_file = results.iter().all(|result| result.file == first.file);
        let name = |result: &CaseResult| match has_one_file {
            true => escape(&result.name),
            false => escape(&result.id()),
        };
        let mut head = format!("\n{opening}");
        if let Some(file) = first.file.as_ref().filter(|_| has_one_file) {
            head += &format!("**{}**\n\n", escape(file));
        }
        let is_compared = results.iter().any(|result| result.comparison.is_some());
        let titles = columns.iter().map(|column| column.title.into());
        head += &line(
            "case",
            titles,
            if is_compared { "verdict" } else { "notes" },
        );
        head += &line(":--", columns.iter().map(|_| "--:".into()), ":--");
        for result in results {
            let noun = match cells::concern(result) {
                Concern::Regression => "regression",
                Concern::Failure => "failure",
                Concern::Other => "case",
                Concern::Unchanged => "unchanged case",
            };
            let row = row(&name(result), result, columns, units);
            self.push(noun, &(std::mem::take(&mut head) + &row));
        }
        for result in results
            .iter()
            .filter(|result| !cells::blamed(result).is_empty())
        {
            let causes = cause_list(cells::blamed(result));
            self.push(
                "explanation",
                &format!("\nWhy *{}* changed:\n\n{causes}", name(result).trim()),
            );
        }
    }
}

pub(super) fn report(run: &Run, units: Units) -> String {
    let mut comment = Comment::default();
    comment.push(
        "heading",
        &format!("### Benchmarks: {}\n", escape(&sentences::totals(run))),
    );
    if let Some(basis) = sentences::basis(run) {
        comment.push("note", &format!("\n{}.\n", escape(&basis)));
    }
    let columns = cells::columns(&run.results, units);
    let alarms = cells::alarms(&run.results);
    comment.push_table(
        "#### Regressions and failures\n\n",
        &alarms,
        &columns,
        units,
    );

    // Rivals are read against each other, so only a comparison with an old side is folded.
    let is_folded = |result: &&CaseResult| {
        run.comparison.is_some() && cells::concern(result) == Concern::Unchanged
    };
    let others = run
        .results
        .iter()
        .filter(|result| cells::concern(result) >= Concern::Other);
    let (folded, shown): (Vec<_>, Vec<_>) = others.partition(is_folded);
    let mut opening = if alarms.is_empty() {
        ""
    } else {
        "#### Other cases\n\n"
    };
    for results in shown.chunk_by(|a, b| a.file == b.file) {
        comment.push_table(std::mem::take(&mut opening), results, &columns, units);
    }
    let mut gap = "\n";
    let findings = sentences::findings(run)
        .into_iter()
        .map(|note| escape(&note));
    for note in findings.chain(sentences::advice(run).iter().map(|note| prose(note))) {
        comment.push("note", &format!("{}- {note}\n", std::mem::take(&mut gap)));
    }
    let summary = format!("{} with no change shown", plural(folded.len(), "case"));
    let before = comment.text.len();
    comment.push_table(
        &format!("<details><summary>{summary}</summary>\n\n"),
        &folded,
        &columns,
        units,
    );
    if comment.text.len() > before {
        comment.text += "\n</details>\n";
    }
    comment.finish(run)
}

fn line(first: &str, figures: impl Iterator<Item = String>, last: &str) -> String {
    let figures: String = figures.map(|figure| format!(" {figure} |")).collect();
    format!("| {first} |{figures} {last} |\n")
}

fn row(name: &str, result: &CaseResult, columns: &[&Column], units: Units) -> String {
    let figures = columns.iter().map(|column| match result.status {
        Status::Ok => column.cell(result, units),
        _ => String::new(),
    });
    let outcome = match cells::outcome(result, units.metric) {
        (word, Tone::Bad | Tone::Good) => format!("**{word}**"),
        (word, _) => word,
    };
    let remarks = prose(&sentences::shortened(
        &cells::remarks(result),
        LONGEST_REMARK,
    ));
    line(name, figures, format!("{outcome} {remarks}").trim())
}

/// Escapes a message, but keeps what it quotes in backticks as code where that is safe in a table.
fn prose(message: &str) -> String {
    let parts: Vec<&str> = message.split('`').collect();
    let is_plain = |part: &&str| !part.is_empty() && !part.contains(['|', '\\', '<']);
    let is_joined = |pair: &[&str]| pair[0].is_empty();
    let inner = &parts[1..];
    if !inner.len().is_multiple_of(2)
        || !inner.iter().step_by(2).all(is_plain)
        || inner.windows(2).any(is_joined)
    {
        return escape(message);
    }
    let shown = parts
        .iter()
        .enumerate()
        .map(|(index, part)| match index % 2 {
            0 => escape(part),
            _ => format!("`{}`", printable(part)),
        });
    shown.collect()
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
