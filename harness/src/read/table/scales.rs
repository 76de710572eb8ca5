//! What a column's bare numbers measure: by its header, by a column of units, or by assumption.

use std::cell::Cell;

use super::Table;
use super::rows::Row;
use crate::read::units::{Scale, names_a_time, words};
use crate::read::{Outcome, Unit};

pub(super) struct Scales {
    fixed: Option<Scale>,
    unit_column: Option<usize>,
    was_assumed: Cell<bool>,
    was_rate: Cell<bool>,
}

impl Scales {
    pub fn of(table: &Table, index: usize, given: Option<Unit>) -> Outcome<Self> {
        let title = table.unit_title(index);
        let named = Scale::in_header(title);
        match (named, given) {
            (Some(Scale::Time(named)), Some(given)) if named != given => Err(format!(
                "the header `{title}` says {named}, but the unit given is {given}"
            )),
            _ => Ok(Self {
                fixed: named.or(given.map(Scale::Time)),
                unit_column: Self::unit_column(table)
                    .filter(|_| !matches!(named, Some(Scale::Time(_)))),
                was_assumed: false.into(),
                was_rate: false.into(),
            }),
        }
    }

    /// Under another title, `us` or `s` may be a region or a size.
    pub fn unit_column(table: &Table) -> Option<usize> {
        let is_of_units = |(index, title): (usize, &&str)| {
            let holds_a_unit = |row: &Row| Scale::named(row.cell(index)).is_some();
            match &words(title)[..] {
                [] => table.head.iter().all(holds_a_unit),
                [.., last] if last != "unit" && last != "units" => false,
                words => words.len() == 1 || names_a_time(title),
            }
        };
        table.titles().iter().enumerate().position(is_of_units)
    }

    pub fn at(&self, row: &Row) -> Outcome<Scale> {
        let named = match self.unit_column.map_or("", |index| row.cell(index)) {
            "" => self.fixed,
            name => Some(Scale::named(name).ok_or_else(|| {
                format!(
                    "line {}: `{name:.80}` is not a unit of time or a rate",
                    row.line
                )
            })?),
        };
        match named {
            None => self.was_assumed.set(true),
            Some(Scale::Rate(_)) => self.was_rate.set(true),
            Some(Scale::Time(_)) => {}
        }
        Ok(named.unwrap_or(Scale::Time(Unit::Millis)))
    }

    /// What a reader should know of the numbers so far.
    pub fn note(&self) -> Option<String> {
        if self.was_assumed.get() {
            return Some("no unit is named, so ms is assumed; --unit gives another".into());
        }
        self.was_rate
            .get()
            .then(|| "each rate is turned into the time that one takes".into())
    }
}
