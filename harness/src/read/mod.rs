//! Reads timings as people really have them: lists, tables, other tools' results and saved runs.
//!
//! Whatever is ambiguous or unreadable is an error that names the line. No timing is skipped.

mod case;
mod table;
#[cfg(test)]
mod tests;
mod tools;
mod units;

use std::borrow::Cow;

pub use case::{Case, Cases, Measured};
pub use units::Unit;

use crate::record::Run;

type Outcome<T> = Result<T, String>;

/// Where the timings are and what they count, when the text does not say.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A column's header, or its number from 1. In a format without columns, a case.
    pub column: Option<String>,
    pub unit: Option<Unit>,
    /// The columns that name a table's cases, or `none`. Without any, they are looked for.
    pub by: Vec<String>,
}

pub enum Contents {
    Cases(Cases),
    Run(Box<Run>),
}

pub fn read(text: &str, options: &Options) -> Outcome<Contents> {
    let mut text = Cow::from(text.trim_start_matches('\u{feff}'));
    for ending in ["\r\n", "\r"] {
        if text.contains('\r') {
            text = text.replace(ending, "\n").into();
        }
    }
    match tools::read(&text, options)? {
        Some(contents) => Ok(contents),
        None => Ok(Contents::Cases(table::read(&text, options)?.checked()?)),
    }
}

/// The index of the name that `wanted` means: exactly, in other spelling, or by number. `kind` says
/// what they are the names of.
fn find(kind: &str, names: &[&str], wanted: &str) -> Outcome<usize> {
    let wanted_words = units::words(wanted);
    let tests: [&dyn Fn(&str) -> bool; 3] = [
        &|name| name == wanted,
        &|name| units::words(name) == wanted_words,
        &|name| units::words_without_unit(name) == wanted_words,
    ];
    for test in tests {
        let mut fitting = (0..names.len()).filter(|&index| test(names[index]));
        match (fitting.next(), fitting.next()) {
            (None, _) => {}
            (Some(index), None) => return Ok(index),
            _ => {
                return Err(format!(
                    "several {kind}s are named `{wanted}`: give its number"
                ));
            }
        }
    }
    match wanted.parse::<usize>() {
        Ok(number) if (1..=names.len()).contains(&number) => Ok(number - 1),
        _ => Err(format!(
            "there is no {kind} `{wanted}`; the {kind}s are: {:.1000}",
            names.join(", ")
        )),
    }
}
