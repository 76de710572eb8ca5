//! Reads a date by a format.

use jiff::tz::{Offset, TimeZone};
use kiwi_lang::value::{Date, Origin};
use kiwi_lang::{Interp, Result};

use super::pieces::{ERA, HALVES, MONTHS, Piece, WEEKDAYS, name_for, pieces};
use super::{from_parts, now, unreadable};

const MAX_OFFSET_MINUTES: i64 = 14 * 60;

/// Takes the parts of a date from the front of a text.
#[derive(Clone, Copy, Default)]
pub struct Reader<'a> {
    pub rest: &'a str,
    pub year: Option<i64>,
    pub month: Option<i64>,
    pub day: Option<i64>,
    pub weekday: Option<i64>,
    /// Hour, minute, second and millisecond.
    pub time: [i64; 4],
    pub is_afternoon: Option<bool>,
    pub offset: Option<Offset>,
}

pub fn parse_with(interp: &Interp, text: &str, format: &str) -> Result<Date> {
    let is_round_trip = matches!(format, "o" | "O");
    let pieces = pieces(if is_round_trip {
        "yyyy-MM-dd'T'HH:mm:ss.fffffffK"
    } else {
        format
    })?;
    let mut reader = Reader {
        rest: text,
        ..Reader::default()
    };
    let date = reader.follow(&pieces).and_then(|()| reader.finish(interp));
    date.ok_or_else(|| unreadable(text, &format!("a date in the format `{format:.60}`")))
}

/// Two digits mean a year from 1950 to 2049.
pub fn full_year(short: i64) -> i64 {
    1950 + (short + 50) % 100
}

impl<'a> Reader<'a> {
    fn follow(&mut self, mut pieces: &[Piece]) -> Option<()> {
        loop {
            pieces = match pieces {
                [] => return Some(()),
                [Piece::Literal("."), Piece::Field('F', _), later @ ..]
                    if !self.rest.starts_with('.') =>
                {
                    later
                }
                [piece, later @ ..] => self.piece(*piece).map(|()| later)?,
            };
        }
    }

    fn piece(&mut self, piece: Piece) -> Option<()> {
        match piece {
            Piece::Literal(text) => self.rest = self.rest.strip_prefix(text)?,
            Piece::Utc(word) => self.offset = Some(self.take(word).then_some(Offset::UTC)?),
            Piece::Field('y', count @ 3..) => self.year = Some(self.number(count, count.max(4))?),
            Piece::Field('y', count) => self.year = Some(full_year(self.number(count, 2)?)),
            Piece::Field('M', count @ 3..) => {
                self.month = Some(1 + self.name(MONTHS.map(|name| name_for(name, count)))?)
            }
            Piece::Field('M', count) => self.month = Some(self.number(count, 2)?),
            Piece::Field('d', count @ 3..) => {
                self.weekday = Some(self.name(WEEKDAYS.map(|name| name_for(name, count)))?)
            }
            Piece::Field('d', count) => self.day = Some(self.number(count, 2)?),
            Piece::Field('t', count) => {
                self.is_afternoon = Some(self.name(HALVES.map(|half| &half[..count.min(2)]))? == 1)
            }
            Piece::Field('f', count) => self.fraction(count, count)?,
            Piece::Field('F', count) => self.fraction(0, count)?,
            Piece::Field('g', _) => _ = self.name([ERA, "AD"])?,
            Piece::Field('z', count) => self.signed_offset(Some(count > 2))?,
            Piece::Field('K', _) if self.take("Z") => self.offset = Some(Offset::UTC),
            Piece::Field('K', _) if self.rest.starts_with(['+', '-']) => {
                self.signed_offset(Some(true))?
            }
            Piece::Field('K', _) => {}
            Piece::Field(letter, count) => {
                let part = "Hms".find(letter).unwrap_or(0);
                self.time[part] = self.number(count.min(2), 2)?;
            }
        }
        Some(())
    }

    /// Takes a word in any case.
    pub fn take(&mut self, word: &str) -> bool {
        let split = self.rest.split_at_checked(word.len());
        let found = split.filter(|(start, _)| start.eq_ignore_ascii_case(word));
        found.inspect(|(_, rest)| self.rest = rest).is_some()
    }

    /// Takes the first of the names that is there, and gives its index.
    pub fn name<const N: usize>(&mut self, names: [&str; N]) -> Option<i64> {
        Some(names.iter().position(|name| self.take(name))? as i64)
    }

    pub fn digits(&mut self, fewest: usize, most: usize) -> Option<&'a str> {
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

    pub fn number(&mut self, fewest: usize, most: usize) -> Option<i64> {
        self.digits(fewest, most)?.parse().ok()
    }

    pub fn fraction(&mut self, fewest: usize, most: usize) -> Option<()> {
        self.time[3] = format!("{:0<3.3}", self.digits(fewest, most)?)
            .parse()
            .ok()?;
        Some(())
    }

    /// A sign and hours, and then minutes if they are wanted or, failing a wish, if they are there.
    pub fn signed_offset(&mut self, has_minutes: Option<bool>) -> Option<()> {
        let sign = [1, -1][self.name(["+", "-"])? as usize];
        let mut minutes = 60 * self.number(1, 2)?;
        if has_minutes.unwrap_or(!self.rest.is_empty()) {
            self.take(":");
            minutes += self.number(2, 2).filter(|&minutes| minutes < 60)?;
        }
        (minutes <= MAX_OFFSET_MINUTES).then_some(())?;
        self.offset = Offset::from_seconds((sign * minutes * 60) as i32).ok();
        Some(())
    }

    /// The date, if all the text was taken and the parts agree.
    pub fn finish(self, interp: &Interp) -> Option<Date> {
        self.rest.is_empty().then_some(())?;
        let [mut hour, minute, second, millisecond] = self.time;
        match (self.is_afternoon, hour) {
            (Some(false), 13..) => return None,
            (Some(is_afternoon), ..=12) => hour = hour % 12 + 12 * i64::from(is_afternoon),
            _ => {}
        }
        let [year, month, day] = self.whole_day(interp)?;
        let time = from_parts([year, month, day, hour, minute, second, millisecond])?;
        let weekday = i64::from(time.weekday().to_sunday_zero_offset());
        self.weekday
            .is_none_or(|named| named == weekday)
            .then_some(())?;
        match self.offset {
            Some(offset) => {
                let local = TimeZone::system().to_datetime(offset.to_timestamp(time).ok()?);
                Some(Date::from_civil(local)?.with_origin(Origin::Local))
            }
            None => Date::from_civil(time),
        }
    }

    fn whole_day(&self, interp: &Interp) -> Option<[i64; 3]> {
        let today = || Some(now(interp).ok()?.to_civil());
        if self.year.or(self.month).or(self.day).is_none() {
            return today().map(|today| {
                [
                    today.year().into(),
                    today.month().into(),
                    today.day().into(),
                ]
            });
        }
        let year = self.year.or_else(|| Some(today()?.year().into()))?;
        Some([year, self.month.unwrap_or(1), self.day.unwrap_or(1)])
    }
}
