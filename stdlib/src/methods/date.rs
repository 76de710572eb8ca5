//! The methods of dates. The `date` package adds more.

use kiwi_lang::natives;
use kiwi_lang::value::Date;

use super::any::is_between;

natives!(
    /// The year, from 1 to 9999.
    pub fn year(_dt: Date) -> i64 {
        _dt.to_civil().year().into()
    }

    /// The month, from 1 to 12.
    pub fn month(_dt: Date) -> i64 {
        _dt.to_civil().month().into()
    }

    /// The day of the month.
    pub fn day(_dt: Date) -> i64 {
        _dt.to_civil().day().into()
    }

    /// The hour, from 0 to 23.
    pub fn hour(_dt: Date) -> i64 {
        _dt.to_civil().hour().into()
    }

    /// The minute.
    pub fn minute(_dt: Date) -> i64 {
        _dt.to_civil().minute().into()
    }

    /// The second.
    pub fn second(_dt: Date) -> i64 {
        _dt.to_civil().second().into()
    }

    /// The millisecond.
    pub fn millisecond(_dt: Date) -> i64 {
        _dt.to_civil().millisecond().into()
    }

    /// Whether the date lies between the bounds, ends included. They may come in either order.
    fn between(_dt: Date, a: Date, b: Date) -> bool {
        is_between(_dt, a, b)
    }
);
