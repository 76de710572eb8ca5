//! Reads a date without a format: a day, a time or both in either order, and then perhaps a zone.

use jiff::tz::Offset;
use kiwi_lang::value::Date;
use kiwi_lang::{Interp, Result};

use super::pieces::{HALVES, MONTHS, WEEKDAYS};
use super::reading::{Reader, full_year};
use super::unreadable;

/// One of the two or three parts of a day.
#[derive(Clone, Copy)]
enum Part {
    /// One or two digits.
    Short(i64),
    /// Four digits.
    Year(i64),
    Month(i64),
}

pub fn parse(interp: &Interp, text: &str) -> Result<Date> {
    let mut reader = Reader {
        rest: text.trim(),
        ..Reader::default()
    };
    let date = reader.any_layout().and_then(|()| reader.finish(interp));
    date.ok_or_else(|| {
        unreadable(text, "a date").with_help(
            "the month comes before the day, as in 2024-03-25 or 3/25/2024; for another layout, pass `to_date` a format",
        )
    })
}

impl Reader<'_> {
    /// Takes what `read` takes if it succeeds, and else nothing.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    fn skip_gap(&mut self) {
        self.rest = self
            .rest
            .trim_start_matches(|c: char| c.is_whitespace() || c == ',');
    }

    fn any_layout(&mut self) -> Option<()> {
        self.weekday = self.whole_or_short_name(WEEKDAYS);
        if self.attempt(Self::time_of_day).is_some() {
            self.attempt(Self::calendar_day);
        } else if self.calendar_day()? && self.take("T") {
            self.time_of_day()?;
        } else {
            self.attempt(Self::time_of_day);
        }
        self.skip_gap();
        if self.name(["Z", "GMT"]).is_some() {
            self.offset = Some(Offset::UTC);
        } else if !self.rest.is_empty() {
            self.signed_offset(None)?;
        }
        Some(())
    }

    fn whole_or_short_name<const N: usize>(&mut self, names: [&str; N]) -> Option<i64> {
        self.attempt(|ahead| {
            let index = ahead
                .name(names)
                .or_else(|| ahead.name(names.map(|name| &name[..3])))?;
            (!ahead.rest.starts_with(char::is_alphabetic)).then_some(index)
        })
    }

    fn time_of_day(&mut self) -> Option<()> {
        self.skip_gap();
        self.time[0] = self.number(1, 2)?;
        let has_minutes = self.take(":");
        if has_minutes {
            self.time[1] = self.number(1, 2)?;
            if self.take(":") {
                self.time[2] = self.number(1, 2)?;
                self.attempt(|ahead| {
                    ahead
                        .name([".", ","])
                        .and_then(|_| ahead.fraction(1, usize::MAX))
                });
            }
        }
        self.is_afternoon = self.attempt(|ahead| {
            ahead.skip_gap();
            Some(ahead.name(HALVES)? == 1)
        });
        let is_whole = !self.rest.starts_with(|c: char| c.is_ascii_digit());
        (is_whole && (has_minutes || self.is_afternoon.is_some())).then_some(())
    }

    /// Tells whether the day starts with its year.
    fn calendar_day(&mut self) -> Option<bool> {
        use Part::{Month, Short, Year};
        self.skip_gap();
        let first = self.part()?;
        let second = self.later_part()?;
        let (year, month, day) = match (first, second, self.attempt(Self::later_part)) {
            (Year(year), Short(month) | Month(month), Some(Short(day))) => (Some(year), month, day),
            (Year(year), Short(month) | Month(month), None)
            | (Short(month) | Month(month), Year(year), None) => (Some(year), month, 1),
            (Short(month) | Month(month), Short(day), last) | (Short(day), Month(month), last) => {
                match last {
                    None => (None, month, day),
                    Some(Year(year)) => (Some(year), month, day),
                    Some(Short(year)) => (Some(full_year(year)), month, day),
                    Some(Month(_)) => return None,
                }
            }
            _ => return None,
        };
        (self.year, self.month, self.day) = (year, Some(month), Some(day));
        Some(matches!(first, Year(_)))
    }

    fn later_part(&mut self) -> Option<Part> {
        let is_spaced = self.rest.starts_with(char::is_whitespace);
        self.skip_gap();
        let divider = self.name(["-", "/", "."]);
        let starts_zone =
            is_spaced && divider == Some(0) && !self.rest.starts_with(char::is_whitespace);
        self.skip_gap();
        let starts_time = { *self }.time_of_day().is_some();
        if starts_zone || starts_time {
            None
        } else {
            self.part()
        }
    }

    fn part(&mut self) -> Option<Part> {
        if let Some(index) = self.whole_or_short_name(MONTHS) {
            return Some(Part::Month(index + 1));
        }
        let digits = self.digits(1, usize::MAX)?;
        match digits.len() {
            1 | 2 => digits.parse().ok().map(Part::Short),
            4 => digits.parse().ok().map(Part::Year),
            _ => None,
        }
    }
}
