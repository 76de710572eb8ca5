//! A run over a range of commits, in words, as text and as Markdown.

use super::cells::{self, Tone};
use super::markdown::{Comment, cause_list, escape};
use super::table::{Cell, Table};
use super::text::{BOLD, DIM, paragraph, push_causes, style};
use super::units::{self, plural};
use super::{Colour, sentences};
use crate::record::{CommitChange, History, Run};

pub(super) struct Story<'r> {
    pub run: &'r Run,
    pub history: &'r History,
    pub changes: &'r [CommitChange],
}

/// `+12.0% steps, +10.4% time`.
pub(super) fn size(change: &CommitChange) -> String {
    let time = change
        .time_ratio
        .map(|ratio| format!(", {} time", units::change(ratio)));
    format!(
        "{} steps{}",
        units::change(change.ratio),
        time.unwrap_or_default()
    )
}

pub(super) fn outcome(change: &CommitChange) -> (String, Tone) {
    let (word, tone) = match (change.confirmed, change.ratio > 1.0) {
        (true, true) => ("slower", Tone::Bad),
        (true, false) => ("faster", Tone::Good),
        (false, _) => ("not confirmed by time", Tone::Doubtful),
    };
    match change.gap {
        0 => (word.into(), tone),
        gap => (
            format!(
                "{word}; here or in the gap of {} before",
                plural(gap, "commit")
            ),
            tone,
        ),
    }
}

impl<'r> Story<'r> {
    pub fn of(run: &'r Run) -> Option<Self> {
        Some(Self {
            run,
            history: run.history.as_ref()?,
            changes: run.changes.as_ref()?,
        })
    }

    /// `2 changes in 40 commits of v1..main, over 20 cases`.
    pub fn totals(&self) -> String {
        let line = format!(
            "{} in {} of {}, over {}",
            plural(self.changes.len(), "change"),
            plural(self.history.commits.len().saturating_sub(1), "commit"),
            self.history.range,
            plural(self.history.cases.len(), "case"),
        );
        sentences::marked_if_partial(self.run, line)
    }

    /// A sentence for each case that has gaps.
    pub fn gaps(&self) -> impl Iterator<Item = String> {
        self.history.cases.iter().filter_map(|case| {
            let gaps = case.steps.iter().filter(|steps| steps.is_none()).count();
            let cause = case.error.as_ref()?;
            Some(format!(
                "{}/{} cannot run on {}: {cause}",
                case.file,
                case.name,
                plural(gaps, "commit")
            ))
        })
    }

    pub fn by_commit(&self) -> impl Iterator<Item = &'r [CommitChange]> {
        self.changes.chunk_by(|a, b| a.at == b.at)
    }

    pub fn text(&self, colour: Colour) -> String {
        let line = |style, text: &str| paragraph(style, text, colour);
        let mut text = line(DIM, &sentences::heading(self.run));
        for changes in self.by_commit() {
            let at = &changes[0].at;
            let mut table = Table::new(["case", "change", "verdict"]);
            for change in changes {
                let (outcome, tone) = outcome(change);
                let id = format!("{}/{}", change.file, change.name);
                table.push(vec![
                    id.into(),
                    size(change).into(),
                    Cell::styled(&outcome, style(tone)),
                ]);
                push_causes(&mut table, cells::top(&change.causes));
            }
            text += &format!(
                "\n{}",
                line(BOLD, &format!("{} {}", at.short(), at.subject))
            );
            text += &table.render(colour);
        }
        text.push('\n');
        text.extend(self.gaps().map(|gap| line(DIM, &gap)));
        text + &line(BOLD, &self.totals())
    }

    pub fn markdown(&self) -> String {
        let mut comment = Comment::default();
        comment.push(
            "heading",
            &format!("### Benchmarks: {}\n", escape(&self.totals())),
        );
        for changes in self.by_commit() {
            let at = &changes[0].at;
            let mut title = format!("\n#### {} {}\n", escape(&at.short()), escape(&at.subject));
            for change in changes {
                let id = escape(&format!("{}/{}", change.file, change.name));
                let mut text = std::mem::take(&mut title);
                text += &format!("\n{id}: {}, **{}**\n\n", size(change), outcome(change).0);
                comment.push("change", &(text + &cause_list(cells::top(&change.causes))));
            }
        }
        for gap in self.gaps() {
            comment.push("note", &format!("\n{}\n", escape(&gap)));
        }
        comment.finish(self.run)
    }
}
