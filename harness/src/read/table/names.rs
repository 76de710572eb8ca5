//! Which columns say what each row of a table is a timing of.

use std::collections::HashSet;

use super::Table;
use super::number::Number;
use super::rows::Row;
use super::scales::Scales;
use crate::read::Outcome;
use crate::read::units::{has_word, words};

/// A column with more different values holds identifiers, not names.
const MAX_CASES: usize = 10_000;

/// Each value under one of these titles is a case, even if it has one row.
const CASE_WORDS: [&str; 3] = ["benchmark", "case", "command"];
const NAME_WORDS: [&str; 17] = [
    "name",
    "test",
    "function",
    "method",
    "label",
    "scenario",
    "algorithm",
    "algo",
    "implementation",
    "impl",
    "variant",
    "endpoint",
    "url",
    "path",
    "route",
    "operation",
    "query",
];
const PARAMETER_WORDS: [&str; 5] = ["size", "threads", "workers", "param", "parameter"];
/// Columns that tell of a run, and not of what was run.
const REMARK_WORDS: [&str; 18] = [
    "note",
    "notes",
    "comment",
    "comments",
    "status",
    "result",
    "error",
    "ok",
    "success",
    "id",
    "run",
    "trial",
    "date",
    "day",
    "timestamp",
    "user",
    "unit",
    "units",
];

pub(super) fn is_name_title(title: &str) -> bool {
    (has_word(title, &CASE_WORDS) || has_word(title, &NAME_WORDS)) && !is_remark_title(title)
}

pub(super) fn is_remark_title(title: &str) -> bool {
    has_word(title, &REMARK_WORDS)
}

pub(super) fn is_parameter_title(title: &str) -> bool {
    words(title)
        .first()
        .is_some_and(|first| PARAMETER_WORDS.contains(&first.as_str()))
}

pub(super) fn check_count(cases: usize) -> Outcome<()> {
    match cases > MAX_CASES {
        true => Err(
            "there are more than 10,000 cases: choose other columns with --by, or `--by none`"
                .into(),
        ),
        false => Ok(()),
    }
}

#[derive(Default)]
pub(super) struct Naming {
    /// Each column, and what goes before its value: a number says little without its title.
    parts: Vec<(usize, String)>,
    pub note: Option<String>,
}

impl Naming {
    pub fn of(table: &Table, timings: usize, by: &[String]) -> Outcome<Self> {
        match by {
            [] => Self::found_in(table, timings),
            [only] if only == "none" && table.column(only).is_none() => Ok(Self::default()),
            _ => {
                let columns = by.iter().map(|wanted| table.find(wanted));
                Ok(Self::by(table, columns.collect::<Outcome<Vec<_>>>()?))
            }
        }
    }

    pub fn by(table: &Table, columns: impl IntoIterator<Item = usize>) -> Self {
        let titles = table.titles();
        let with_prefix = |index: usize| {
            let title = titles[index];
            let is_plain = |row: &Row| Number::of(row.cell(index)).is_none();
            match title.strip_prefix("Param: ") {
                None if title.is_empty() || table.head.iter().any(is_plain) => {
                    (index, String::new())
                }
                parameter => (index, format!("{}=", parameter.unwrap_or(title))),
            }
        };
        Self {
            parts: columns.into_iter().map(with_prefix).collect(),
            note: None,
        }
    }

    fn found_in(table: &Table, timings: usize) -> Outcome<Self> {
        let (titles, units) = (table.titles(), Scales::unit_column(table));
        let may_name = |&index: &usize| {
            let is_text = |row: &Row| row.cell(index).starts_with(char::is_alphabetic);
            let is_label = index < timings
                && !is_remark_title(titles[index])
                && table.head.iter().all(is_text);
            let is_titled = is_name_title(titles[index]) || is_parameter_title(titles[index]);
            index != timings && Some(index) != units && (is_titled || is_label)
        };
        let candidates = Vec::from_iter((0..titles.len()).filter(may_name));
        if candidates.is_empty() {
            return Ok(Self::default());
        }
        let (rows, counts) = count_values(table, &candidates)?;
        let (mut columns, mut constant, mut pooled) = (Vec::new(), None, None);
        for (index, count) in candidates.into_iter().zip(counts) {
            let is_name = is_name_title(titles[index]);
            let is_case = words(titles[index])
                .iter()
                .all(|word| CASE_WORDS.contains(&word.as_str()));
            let most = match is_name {
                true if is_case => rows,
                true => rows - 1,
                false => rows * 2 / 3,
            };
            match count {
                1 if is_name && (rows > 1 || is_case || titles[index] == "name") => {
                    constant = constant.or(Some(index))
                }
                1 => {}
                _ if count <= most.min(MAX_CASES) => columns.push(index),
                _ => pooled = pooled.or(is_name.then_some(titles[index])),
            }
        }
        // The name leads even if all rows share it, so that files with more or fewer cases agree.
        columns.extend(constant);
        columns.sort_unstable();
        let note =
            |title| format!("rows with different `{title}` are taken together; --by splits them");
        Ok(Self {
            note: pooled.map(note),
            ..Self::by(table, columns)
        })
    }

    /// Replaces `name` with that of the row's case.
    pub fn write(&self, row: &Row, name: &mut String) {
        name.clear();
        for (index, prefix) in &self.parts {
            let value = row.cell(*index);
            if !value.is_empty() {
                name.extend([if name.is_empty() { "" } else { "/" }, prefix, value]);
            }
        }
    }
}

/// The number of rows, and of different values in each column. Counting stops past `MAX_CASES`.
fn count_values(table: &Table, columns: &[usize]) -> Outcome<(usize, Vec<usize>)> {
    let (mut rows, mut values) = (0, vec![HashSet::<String>::new(); columns.len()]);
    table.each_line(|row| {
        rows += 1;
        for (&index, seen) in columns.iter().zip(&mut values) {
            if seen.len() <= MAX_CASES && !seen.contains(row.cell(index)) {
                seen.insert(row.cell(index).into());
            }
        }
        Ok(())
    })?;
    Ok((rows, values.iter().map(HashSet::len).collect()))
}
