//! Dates to and from text, and the local time zone.

use std::fmt::Write;

use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use kiwi_lang::value::Date;
use kiwi_lang::{Error, Interp, Kind, Result};

use super::errors::invalid;

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] = [
    "Sunday",
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
];
const HALVES: [&str; 2] = ["AM", "PM"];

pub const UNIX_EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// The date, if the calculation worked and stayed within the years that dates have.
pub fn in_range(time: Option<DateTime>) -> Result<Date> {
    let date = time.and_then(Date::from_civil);
    date.ok_or_else(|| Error::new(Kind::Range, "a date must lie in the years 1 to 9999"))
}

pub fn add_milliseconds(time: DateTime, milliseconds: i64) -> Result<Date> {
    in_range(
        time.checked_add(SignedDuration::from_millis(milliseconds))
            .ok(),
    )
}

/// The local time on the script's clock.
pub fn now(interp: &Interp) -> Result<Date> {
    let instant = Timestamp::try_from(interp.process.clock.now()).ok();
    in_range(instant.map(|instant| TimeZone::system().to_datetime(instant)))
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

pub fn or_zero(time: Option<DateTime>) -> Date {
    time.and_then(Date::from_civil).unwrap_or(Date::ZERO)
}

/// The pattern that a format stands for: one letter names a whole pattern.
fn expand(format: &str) -> Result<&str> {
    Ok(match format {
        "d" => "MM/dd/yyyy",
        "D" => "dddd, dd MMMM yyyy",
        "t" => "HH:mm",
        "T" => "HH:mm:ss",
        "g" => "MM/dd/yyyy HH:mm",
        "G" => "MM/dd/yyyy HH:mm:ss",
        "s" => "yyyy-MM-dd'T'HH:mm:ss",
        "u" => "yyyy-MM-dd HH:mm:ss'Z'",
        "r" | "R" => "ddd, dd MMM yyyy HH:mm:ss 'GMT'",
        "m" | "M" => "MMMM dd",
        "y" | "Y" => "yyyy MMMM",
        _ if format.chars().count() == 1 => {
            return Err(invalid(format!("`{format}` is not a date format"))
                .with_help("the one-letter formats are d, D, t, T, g, G, s, u, r, m and y"));
        }
        _ => format,
    })
}

enum Piece<'a> {
    Literal(&'a str),
    /// A letter, and how many times it is written.
    Field(char, usize),
}

fn pieces(mut pattern: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let first = pattern.chars().next()?;
        let after = &pattern[first.len_utf8()..];
        let (literal, rest) = match first {
            'y' | 'M' | 'd' | 'H' | 'h' | 'm' | 's' | 'f' | 't' => {
                let count = pattern.len() - pattern.trim_start_matches(first).len();
                pattern = &pattern[count..];
                return Some(Piece::Field(first, count));
            }
            '\'' => after.split_once('\'').unwrap_or((after, "")),
            '\\' => after.split_at(after.ceil_char_boundary(1)),
            _ => pattern.split_at(first.len_utf8()),
        };
        pattern = rest;
        Some(Piece::Literal(literal))
    })
}

/// A name in full for four letters or more, and else its first three.
fn name_for(name: &str, letters: usize) -> &str {
    if letters > 3 { name } else { &name[..3] }
}

pub fn format(date: Date, format: &str) -> Result<String> {
    if format.starts_with(['f', 'F']) {
        return Err(invalid("a date format cannot start with `f` or `F`"));
    }
    let time = date.to_civil();
    let mut out = String::new();
    for piece in pieces(expand(format)?) {
        match piece {
            Piece::Literal(text) => out += text,
            Piece::Field(letter, count) => write_field(&mut out, time, letter, count),
        }
    }
    Ok(out)
}

fn write_field(out: &mut String, time: DateTime, letter: char, count: usize) {
    let weekday = time.weekday().to_sunday_zero_offset() as usize;
    let (number, width) = match (letter, count) {
        ('M', 3..) => return out.push_str(name_for(MONTHS[time.month() as usize - 1], count)),
        ('d', 3..) => return out.push_str(name_for(WEEKDAYS[weekday], count)),
        ('t', _) => return out.push_str(&HALVES[usize::from(time.hour() >= 12)][..count.min(2)]),
        ('f', _) => {
            return out.push_str(&format!("{:09}", time.subsec_nanosecond())[..count.min(9)]);
        }
        ('y', 3..) => (time.year(), count.min(9)),
        ('y', _) => (time.year() % 100, count),
        _ => {
            let number = match letter {
                'M' => time.month(),
                'd' => time.day(),
                'H' => time.hour(),
                'h' => (time.hour() + 11) % 12 + 1,
                'm' => time.minute(),
                _ => time.second(),
            };
            (number.into(), count.min(2))
        }
    };
    let _ = write!(out, "{number:0width$}");
}

/// Reads a date from the front of a text, part by part.
#[derive(Clone)]
struct Reader<'a> {
    rest: &'a str,
    parts: Parts,
    is_afternoon: Option<bool>,
    weekday: Option<i64>,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Self {
        Reader {
            rest: text,
            parts: [1, 1, 1, 0, 0, 0, 0],
            is_afternoon: None,
            weekday: None,
        }
    }

    /// Takes what fits the pattern, or else nothing.
    fn take(&mut self, pattern: &str) -> bool {
        let mut attempt = self.clone();
        let fits = pieces(pattern).all(|piece| attempt.piece(piece).is_some());
        if fits {
            *self = attempt;
        }
        fits
    }

    fn piece(&mut self, piece: Piece) -> Option<()> {
        match piece {
            Piece::Literal(text) => self.rest = self.rest.strip_prefix(text)?,
            Piece::Field('M', count @ 3..) => {
                self.parts[1] = 1 + self.name(MONTHS.map(|name| name_for(name, count)))?;
            }
            Piece::Field('d', count @ 3..) => {
                self.weekday = Some(self.name(WEEKDAYS.map(|name| name_for(name, count)))?);
            }
            Piece::Field('t', count) => {
                self.is_afternoon = Some(self.name(HALVES.map(|half| &half[..count.min(2)]))? == 1);
            }
            Piece::Field('f', count) => self.fraction(count, count)?,
            Piece::Field('y', count @ 3..) => self.parts[0] = self.number(count, count.max(4))?,
            // Two digits mean a year from 1950 to 2049.
            Piece::Field('y', count) => self.parts[0] = 1950 + (self.number(count, 2)? + 50) % 100,
            Piece::Field(letter, count) => {
                let part = 1 + "MdHms".find(letter).unwrap_or(2);
                self.parts[part] = self.number(count.min(2), 2)?;
            }
        }
        Some(())
    }

    fn digits(&mut self, fewest: usize, most: usize) -> Option<&'a str> {
        let length = self
            .rest
            .bytes()
            .take(most)
            .take_while(u8::is_ascii_digit)
            .count();
        let (digits, rest) = self.rest.split_at(length);
        self.rest = rest;
        (length >= fewest).then_some(digits)
    }

    fn number(&mut self, fewest: usize, most: usize) -> Option<i64> {
        self.digits(fewest, most)?.parse().ok()
    }

    fn fraction(&mut self, fewest: usize, most: usize) -> Option<()> {
        self.parts[6] = format!("{:0<3.3}", self.digits(fewest, most)?)
            .parse()
            .ok()?;
        Some(())
    }

    fn name<const N: usize>(&mut self, names: [&str; N]) -> Option<i64> {
        let starts_text = |name: &&str| {
            self.rest
                .get(..name.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(name))
        };
        let index = names.iter().position(starts_text)?;
        self.rest = &self.rest[names[index].len()..];
        Some(index as i64)
    }

    /// A final `Z` or `+hh:mm`, if there is one.
    fn offset(&mut self) -> Option<Offset> {
        if self.take("Z") {
            return Some(Offset::UTC);
        }
        let mut zone = Reader::new(self.rest.trim_start());
        let sign = if zone.take("+HH:mm") {
            1
        } else {
            zone.take("-HH:mm").then_some(-1)?
        };
        let seconds = sign * (zone.parts[3] * 3600 + zone.parts[4] * 60);
        let offset = Offset::from_seconds(seconds as i32).ok()?;
        self.rest = zone.rest;
        Some(offset)
    }

    fn finish(mut self) -> Option<DateTime> {
        match (self.is_afternoon, self.parts[3]) {
            (Some(false), 13..) => return None,
            (Some(is_afternoon), hour @ ..=12) => {
                self.parts[3] = hour % 12 + 12 * i64::from(is_afternoon)
            }
            _ => {}
        }
        let time = from_parts(self.parts).filter(|_| self.rest.is_empty())?;
        let weekday = i64::from(time.weekday().to_sunday_zero_offset());
        self.weekday
            .is_none_or(|named| named == weekday)
            .then_some(time)
    }
}

pub fn parse_with(text: &str, format: &str) -> Result<Date> {
    let mut reader = Reader::new(text);
    let fits = reader.take(expand(format)?);
    Ok(or_zero(reader.finish().filter(|_| fits)))
}

/// Reads any of the common layouts.
pub fn parse(text: &str) -> Option<DateTime> {
    let mut reader = Reader::new(text.trim());
    let layouts = [
        "yyyy-M-d",
        "yyyy/M/d",
        "M/d/yyyy",
        "MMMM d, yyyy",
        "MMM d, yyyy",
    ];
    layouts.iter().find(|layout| reader.take(layout))?;
    if reader.take(" H:mm") || reader.take("TH:mm") {
        if reader.take(":ss") && reader.take(".") {
            reader.fraction(1, usize::MAX)?;
        }
        if !reader.take(" tt") {
            reader.take("tt");
        }
    }
    match reader.offset() {
        Some(offset) => {
            Some(TimeZone::system().to_datetime(offset.to_timestamp(reader.finish()?).ok()?))
        }
        None => reader.finish(),
    }
}
