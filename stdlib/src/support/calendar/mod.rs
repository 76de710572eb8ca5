//! Dates: their range, the local time zone, and their text.

mod layouts;
mod pieces;
mod reading;
mod writing;

use std::time::SystemTime;

use jiff::civil::{DateTime, DateTimeArithmetic};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use kiwi_lang::value::{Date, Origin};
use kiwi_lang::{Error, Interp, Kind, Result};

pub use layouts::parse;
pub use reading::parse_with;
pub use writing::format;

use super::errors::unreadable;

const UNIX_EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// The date, if the calculation worked and stayed within the years that dates have.
pub fn in_range(time: Option<DateTime>) -> Result<Date> {
    let date = time.and_then(Date::from_civil);
    date.ok_or_else(|| Error::new(Kind::Range, "a date must lie in the years 1 to 9999"))
}

/// The result keeps the date's origin.
pub fn add(date: Date, amount: impl Into<DateTimeArithmetic>) -> Result<Date> {
    let sum = in_range(date.to_civil().checked_add(amount).ok())?;
    Ok(sum.with_origin(date.origin()))
}

pub fn from_unix_milliseconds(milliseconds: i64) -> Result<Date> {
    let epoch = in_range(Some(UNIX_EPOCH))?.with_origin(Origin::Utc);
    add(epoch, SignedDuration::from_millis(milliseconds))
}

/// The local time on the script's clock.
pub fn now(interp: &Interp) -> Result<Date> {
    Ok(local(interp.process.clock.now())?.with_origin(Origin::Local))
}

pub fn local(instant: SystemTime) -> Result<Date> {
    let instant = Timestamp::try_from(instant).ok();
    in_range(instant.map(|instant| TimeZone::system().to_datetime(instant)))
}

/// The offset of a local time, and whether that is daylight saving time. A time that the clock
/// skips or passes twice counts as standard time.
pub fn local_offset(time: DateTime) -> (Offset, bool) {
    let zone = TimeZone::system();
    match zone.to_ambiguous_timestamp(time).offset() {
        AmbiguousOffset::Unambiguous { offset } => {
            let is_dst = |instant| zone.to_offset_info(instant).dst().is_dst();
            (offset, offset.to_timestamp(time).is_ok_and(is_dst))
        }
        AmbiguousOffset::Gap { before, after } | AmbiguousOffset::Fold { before, after } => {
            (before.min(after), false)
        }
    }
}

/// Year, month, day, hour, minute, second and millisecond.
pub type Parts = [i64; 7];

/// None for an impossible date.
pub fn from_parts(
    [year, month, day, hour, minute, second, millisecond]: Parts,
) -> Option<DateTime> {
    let small = |part: i64| i8::try_from(part).ok();
    let nanoseconds = i32::try_from(millisecond).ok()?.checked_mul(1_000_000)?;
    let (year, month, day) = (year.try_into().ok()?, small(month)?, small(day)?);
    DateTime::new(
        year,
        month,
        day,
        small(hour)?,
        small(minute)?,
        small(second)?,
        nanoseconds,
    )
    .ok()
}
