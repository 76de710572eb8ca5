//! Writes a date by a format.

use std::fmt::Write;

use jiff::civil::DateTime;
use kiwi_lang::Result;
use kiwi_lang::value::{Date, Origin};

use super::local_offset;
use super::pieces::{ERA, HALVES, MONTHS, Piece, WEEKDAYS, name_for, pieces};
use crate::support::errors::invalid;

pub fn format(date: Date, format: &str) -> Result<String> {
    if format.starts_with(['f', 'F']) {
        return Err(invalid("a date format cannot start with `f` or `F`"));
    }
    let time = date.to_civil();
    let mut out = String::with_capacity(32);
    for piece in pieces(format)? {
        match piece {
            Piece::Literal(text) | Piece::Utc(text) => out += text,
            Piece::Field(letter @ ('f' | 'F'), count) => {
                write_fraction(&mut out, time, letter, count)
            }
            Piece::Field('z', count) => write_offset(&mut out, date, count),
            Piece::Field('K', _) => match date.origin() {
                Origin::Utc => out.push('Z'),
                Origin::Local => write_offset(&mut out, date, 3),
                Origin::Unspecified => {}
            },
            Piece::Field(letter, count) => write_field(&mut out, time, letter, count),
        }
    }
    Ok(out)
}

fn write_fraction(out: &mut String, time: DateTime, letter: char, count: usize) {
    let all = format!("{:09}", time.subsec_nanosecond());
    let digits = &all[..count.min(9)];
    match (letter, digits.trim_end_matches('0')) {
        ('f', _) => out.push_str(digits),
        (_, "") if out.ends_with('.') => _ = out.pop(),
        (_, significant) => out.push_str(significant),
    }
}

fn write_offset(out: &mut String, date: Date, count: usize) {
    let seconds = match date.origin() {
        Origin::Utc => 0,
        _ => local_offset(date.to_civil()).0.seconds(),
    };
    let sign = if seconds < 0 { '-' } else { '+' };
    let (hours, minutes) = (seconds.abs() / 3600, seconds.abs() / 60 % 60);
    let _ = match count {
        1 | 2 => write!(out, "{sign}{hours:0count$}"),
        _ => write!(out, "{sign}{hours:02}:{minutes:02}"),
    };
}

fn write_field(out: &mut String, time: DateTime, letter: char, count: usize) {
    let weekday = time.weekday().to_sunday_zero_offset() as usize;
    let (number, width) = match (letter, count) {
        ('M', 3..) => return out.push_str(name_for(MONTHS[time.month() as usize - 1], count)),
        ('d', 3..) => return out.push_str(name_for(WEEKDAYS[weekday], count)),
        ('t', _) => return out.push_str(&HALVES[usize::from(time.hour() >= 12)][..count.min(2)]),
        ('g', _) => return out.push_str(ERA),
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
