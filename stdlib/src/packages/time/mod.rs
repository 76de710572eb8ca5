//! The `time` package.

pub mod date;
pub mod stopwatch;

use kiwi_lang::value::Date;
use kiwi_lang::{Interp, Result, Value, natives};

use crate::methods::any;
use crate::support::calendar;

natives!(
    /// Nanoseconds on a clock that never goes back, as a float. Only differences mean anything.
    pub fn ticks(#[interp] interp: &mut Interp) -> f64 {
        let elapsed = interp.process.clock.elapsed();
        elapsed.as_secs() as f64 * 1e9 + f64::from(elapsed.subsec_nanos() + 1)
    }

    /// A number of ticks in milliseconds.
    pub fn ticksms(_ticks: f64) -> f64 {
        _ticks / 1e6
    }

    /// The local date and time.
    fn now(#[interp] interp: &mut Interp) -> Result<Date> {
        calendar::now(interp)
    }

    /// The local date and time as text.
    fn timestamp(#[interp] interp: &mut Interp, #[default("u")] format: &str) -> Result<Value> {
        let now = now(interp)?.into();
        any::to_string(interp, &now, Some(format))
    }

    /// Midnight on 1 January of this year.
    fn first_day(#[interp] interp: &mut Interp) -> Result<Date> {
        calendar::in_range(Some(now(interp)?.to_civil().first_of_year().start_of_day()))
    }

    /// Midnight on 31 December of this year.
    fn last_day(#[interp] interp: &mut Interp) -> Result<Date> {
        calendar::in_range(Some(now(interp)?.to_civil().last_of_year().start_of_day()))
    }

    /// The year, from 1 to 9999.
    fn year(#[interp] interp: &mut Interp, dt: Option<Date>) -> Result<i64> {
        or_now(interp, dt).map(date::year)
    }

    /// The month, from 1 to 12.
    fn month(#[interp] interp: &mut Interp, dt: Option<Date>) -> Result<i64> {
        or_now(interp, dt).map(date::month)
    }

    /// The day of the month.
    fn day(#[interp] interp: &mut Interp, dt: Option<Date>) -> Result<i64> {
        or_now(interp, dt).map(date::day)
    }

    /// The hour, from 0 to 23.
    fn hour(#[interp] interp: &mut Interp, dt: Option<Date>) -> Result<i64> {
        or_now(interp, dt).map(date::hour)
    }

    /// The minute.
    fn minute(#[interp] interp: &mut Interp, dt: Option<Date>) -> Result<i64> {
        or_now(interp, dt).map(date::minute)
    }

    /// The second.
    fn second(#[interp] interp: &mut Interp, dt: Option<Date>) -> Result<i64> {
        or_now(interp, dt).map(date::second)
    }

    /// The millisecond.
    fn millisecond(#[interp] interp: &mut Interp, dt: Option<Date>) -> Result<i64> {
        or_now(interp, dt).map(date::millisecond)
    }

    /// The day of the week, from 0 for Sunday to 6 for Saturday.
    fn weekday(#[interp] interp: &mut Interp, dt: Option<Date>) -> Result<i64> {
        or_now(interp, dt).map(date::weekday)
    }

    /// The day of the year, from 1.
    fn yearday(#[interp] interp: &mut Interp, dt: Option<Date>) -> Result<i64> {
        or_now(interp, dt).map(date::yearday)
    }

    /// `"AM"` before noon, and else `"PM"`.
    fn ampm(#[interp] interp: &mut Interp, dt: Option<Date>) -> Result<&'static str> {
        or_now(interp, dt).map(date::ampm)
    }

    /// Whether local daylight saving time applies.
    fn isdst(#[interp] interp: &mut Interp, dt: Option<Date>) -> Result<bool> {
        or_now(interp, dt).map(date::isdst)
    }

    /// The date `n` years later. The day is lowered if the month is shorter.
    fn add_years(#[interp] interp: &mut Interp, dt: Option<Date>, n: f64) -> Result<Date> {
        date::add_years(or_now(interp, dt)?, n)
    }

    /// The date `n` months later. The day is lowered if the month is shorter.
    fn add_months(#[interp] interp: &mut Interp, dt: Option<Date>, n: f64) -> Result<Date> {
        date::add_months(or_now(interp, dt)?, n)
    }

    /// The date `n` days later.
    fn add_days(#[interp] interp: &mut Interp, dt: Option<Date>, n: f64) -> Result<Date> {
        date::add_days(or_now(interp, dt)?, n)
    }

    /// The date `n` hours later.
    fn add_hours(#[interp] interp: &mut Interp, dt: Option<Date>, n: f64) -> Result<Date> {
        date::add_hours(or_now(interp, dt)?, n)
    }

    /// The date `n` minutes later.
    fn add_minutes(#[interp] interp: &mut Interp, dt: Option<Date>, n: f64) -> Result<Date> {
        date::add_minutes(or_now(interp, dt)?, n)
    }

    /// The date `n` seconds later.
    fn add_seconds(#[interp] interp: &mut Interp, dt: Option<Date>, n: f64) -> Result<Date> {
        date::add_seconds(or_now(interp, dt)?, n)
    }

    /// The date `n` milliseconds later.
    fn add_milliseconds(#[interp] interp: &mut Interp, dt: Option<Date>, n: f64) -> Result<Date> {
        date::add_milliseconds(or_now(interp, dt)?, n)
    }

    /// Whether the year has a 29 February.
    fn leapyear(_year: i64) -> bool {
        monthdays(_year, 2) == 29
    }

    /// The number of days in a month. A month outside 1 to 12 gives 31.
    fn monthdays(_year: i64, _month: i64) -> i64 {
        // The calendar repeats every 400 years, so any year has a twin that dates can hold.
        let first = calendar::from_parts([_year.rem_euclid(400), _month, 1, 0, 0, 0, 0]);
        first.map_or(31, |first| first.days_in_month().into())
    }

    /// Whether the month has this day.
    fn valid_day(_year: i64, _month: i64, _day: i64) -> bool {
        (1..=monthdays(_year, _month)).contains(&_day)
    }
);

fn or_now(interp: &Interp, date: Option<Date>) -> Result<Date> {
    date.map_or_else(|| calendar::now(interp), Ok)
}
