//! The `date` package.

use jiff::{SignedDuration, Span};
use kiwi_lang::value::Date;
use kiwi_lang::{Result, natives};

use crate::methods::date;
use crate::support::calendar;

natives!(
    /// The year, from 1 to 9999.
    pub fn year(_dt: Date) -> i64 {
        date::year(_dt)
    }

    /// The month, from 1 to 12.
    pub fn month(_dt: Date) -> i64 {
        date::month(_dt)
    }

    /// The day of the month.
    pub fn day(_dt: Date) -> i64 {
        date::day(_dt)
    }

    /// The hour, from 0 to 23.
    pub fn hour(_dt: Date) -> i64 {
        date::hour(_dt)
    }

    /// The minute.
    pub fn minute(_dt: Date) -> i64 {
        date::minute(_dt)
    }

    /// The second.
    pub fn second(_dt: Date) -> i64 {
        date::second(_dt)
    }

    /// The millisecond.
    pub fn millisecond(_dt: Date) -> i64 {
        date::millisecond(_dt)
    }

    /// The day of the week, from 0 for Sunday to 6 for Saturday.
    pub fn weekday(_dt: Date) -> i64 {
        _dt.to_civil().weekday().to_sunday_zero_offset().into()
    }

    /// The day of the year, from 1.
    pub fn yearday(_dt: Date) -> i64 {
        _dt.to_civil().day_of_year().into()
    }

    /// `"AM"` before noon, and else `"PM"`.
    pub fn ampm(_dt: Date) -> &'static str {
        if _dt.to_civil().hour() < 12 {
            "AM"
        } else {
            "PM"
        }
    }

    /// Whether local daylight saving time applies.
    pub fn isdst(_dt: Date) -> bool {
        calendar::local_offset(_dt.to_civil()).1
    }

    /// The date `n` years later. The day is lowered if the month is shorter.
    pub fn add_years(_dt: Date, n: f64) -> Result<Date> {
        add_calendar_months(_dt, (n as i64).saturating_mul(12))
    }

    /// The date `n` months later. The day is lowered if the month is shorter.
    pub fn add_months(_dt: Date, n: f64) -> Result<Date> {
        add_calendar_months(_dt, n as i64)
    }

    /// The date `n` days later.
    pub fn add_days(_dt: Date, n: f64) -> Result<Date> {
        add_duration(_dt, n * 86_400_000.0)
    }

    /// The date `n` hours later.
    pub fn add_hours(_dt: Date, n: f64) -> Result<Date> {
        add_duration(_dt, n * 3_600_000.0)
    }

    /// The date `n` minutes later.
    pub fn add_minutes(_dt: Date, n: f64) -> Result<Date> {
        add_duration(_dt, n * 60_000.0)
    }

    /// The date `n` seconds later.
    pub fn add_seconds(_dt: Date, n: f64) -> Result<Date> {
        add_duration(_dt, n * 1_000.0)
    }

    /// The date `n` milliseconds later.
    pub fn add_milliseconds(_dt: Date, n: f64) -> Result<Date> {
        add_duration(_dt, n)
    }
);

fn add_duration(date: Date, milliseconds: f64) -> Result<Date> {
    let whole = if milliseconds.is_nan() {
        i64::MAX
    } else {
        milliseconds.round() as i64
    };
    calendar::add(date, SignedDuration::from_millis(whole))
}

fn add_calendar_months(date: Date, months: i64) -> Result<Date> {
    match Span::new().try_months(months) {
        Ok(span) => calendar::add(date, span),
        Err(_) => calendar::in_range(None),
    }
}
