//! Numbers in any common spelling, each perhaps with a unit.

use crate::read::units::Scale;
use crate::read::{Outcome, Unit};

/// Spaces and apostrophes that group digits.
const GROUPERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// A cell that has the shape of a timing. What its dots and commas mean depends on its table.
#[derive(Clone, Copy)]
pub(super) struct Number<'t> {
    is_negative: bool,
    digits: &'t str,
    exponent: i32,
    pub unit: Option<Unit>,
}

impl<'t> Number<'t> {
    pub fn of(text: &'t str) -> Option<Self> {
        let text = text.strip_suffix("/op").unwrap_or(text);
        let numeral = text.trim_end_matches(char::is_alphabetic);
        let unit = match &text[numeral.len()..] {
            "" => None,
            name => Some(Unit::named(name)?),
        };
        let numeral = numeral.trim_end();
        let unsigned = numeral.strip_prefix(['+', '-', '−']).unwrap_or(numeral);
        let is_plain = |byte: u8| byte.is_ascii_digit() || byte == b'.' || byte == b',';
        let (mut digits, mut exponent) = (unsigned, 0);
        if !unsigned.bytes().all(is_plain) {
            if let Some((before, after)) = unsigned.split_once(['e', 'E']) {
                (digits, exponent) = (before, after.parse().ok()?);
            }
            let mut groups = digits.split(GROUPERS);
            let first = groups.next()?;
            let leads = first == digits || first.len() <= 3 && !first.contains(['.', ',']);
            let is_triple = |group: &str| group.find(['.', ',']).unwrap_or(group.len()) == 3;
            let follows = |group: &str| is_triple(group) && group.bytes().all(is_plain);
            (leads && first.bytes().all(is_plain) && groups.all(follows)).then_some(())?;
        }
        let has_digit = digits.bytes().any(|byte| byte.is_ascii_digit());
        (has_digit && !digits.ends_with(',')).then_some(Self {
            is_negative: numeral.starts_with(['-', '−']),
            digits,
            exponent,
            unit,
        })
    }

    /// Whether it has a value under either decimal mark. `1,2.5,3` has the shape alone.
    pub fn is_readable(&self) -> bool {
        self.fits(b'.') || self.fits(b',')
    }

    /// Whether `decimal` can be its decimal mark, with the other mark grouping thousands.
    fn fits(&self, decimal: u8) -> bool {
        let grouper = if decimal == b'.' { b',' } else { b'.' };
        let mut halves = self.digits.as_bytes().splitn(2, |&byte| byte == decimal);
        let whole = halves.next().unwrap_or_default();
        let mut groups = whole.split(|&byte| byte == grouper);
        let first = groups.next().unwrap_or_default();
        let leads = (1..=3).contains(&first.len()) && first[0] != b'0';
        halves.flatten().all(u8::is_ascii_digit) && groups.all(|group| leads && group.len() == 3)
    }

    fn value(&self, decimal: u8) -> f64 {
        let as_written = (decimal == b'.' && self.exponent == 0).then(|| self.digits.parse());
        let size = as_written.and_then(Result::ok).unwrap_or_else(|| {
            let keep = |byte: u8| match byte == decimal {
                true => Some('.'),
                false => byte.is_ascii_digit().then_some(byte.into()),
            };
            let mut text: String = self.digits.bytes().filter_map(keep).collect();
            if self.exponent != 0 {
                text = format!("{text}e{}", self.exponent);
            }
            text.parse().unwrap_or(f64::NAN)
        });
        if self.is_negative { -size } else { size }
    }
}

/// A cell's line and text.
type Witness = Option<(usize, String)>;

/// Reads a table's numbers. It has one decimal mark, so any that can be read only one way settles that.
#[derive(Default)]
pub(in crate::read) struct Numbers {
    decimal: u8,
    needs_dot: Witness,
    needs_comma: Witness,
    doubtful_dot: Witness,
    doubtful_comma: Witness,
}

impl Numbers {
    /// Runs `pass` with the likelier mark, and again if the numbers that it met need the other.
    /// Semicolons separate cells where commas are decimal marks.
    pub(super) fn with<T>(
        has_semicolons: bool,
        pass: impl Fn(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        let mut numbers = Self {
            decimal: if has_semicolons { b',' } else { b'.' },
            ..Self::default()
        };
        let outcome = pass(&mut numbers)?;
        let decimal = numbers.settled(has_semicolons)?;
        if decimal == numbers.decimal {
            return Ok(outcome);
        }
        drop(outcome);
        numbers.decimal = decimal;
        pass(&mut numbers)
    }

    fn settled(&self, has_semicolons: bool) -> Outcome<u8> {
        let doubtful = match has_semicolons {
            true => &self.doubtful_dot,
            false => &self.doubtful_comma,
        };
        match (&self.needs_dot, &self.needs_comma, doubtful) {
            (Some(dot), Some(comma), _) => Err(format!(
                "line {} has `{}` but line {} has `{}`: use one decimal mark throughout",
                dot.0, dot.1, comma.0, comma.1
            )),
            (Some(_), None, _) => Ok(b'.'),
            (None, Some(_), _) => Ok(b','),
            (None, None, None) => Ok(self.decimal),
            (None, None, Some((line, text))) => Err(format!(
                "line {line}: `{text}` may have a decimal mark or a thousands separator; write one value with more or fewer decimals"
            )),
        }
    }

    /// A number that has no unit of its own.
    pub fn plain(&mut self, line: usize, text: &str) -> Outcome<f64> {
        self.ms(line, text, || Ok(Scale::Time(Unit::Millis)))
    }

    /// A cell in milliseconds. `scale` is asked for if the cell names no unit.
    pub fn ms(
        &mut self,
        line: usize,
        text: &str,
        scale: impl FnOnce() -> Outcome<Scale>,
    ) -> Outcome<f64> {
        let unreadable = || match text {
            "" => format!("line {line}: the timing is missing"),
            _ => format!(
                "line {line}: `{text:.80}` is not a timing (a number, with ns, us, ms, s, min or h if you like)"
            ),
        };
        let number = Number::of(text).ok_or_else(unreadable)?;
        let fits = [b'.', b','].map(|decimal| number.fits(decimal));
        let witness = match fits {
            [false, false] => return Err(unreadable()),
            [true, false] => Some(&mut self.needs_dot),
            [false, true] => Some(&mut self.needs_comma),
            [true, true] if text.contains('.') => Some(&mut self.doubtful_dot),
            [true, true] => text.contains(',').then_some(&mut self.doubtful_comma),
        };
        if let Some(witness) = witness {
            witness.get_or_insert_with(|| (line, text.into()));
        }
        let decimal = match fits {
            [true, true] => self.decimal,
            [true, _] => b'.',
            _ => b',',
        };
        let scale = number
            .unit
            .map_or_else(scale, |unit| Ok(Scale::Time(unit)))?;
        match scale.to_ms(number.value(decimal)) {
            ms if ms.is_finite() => Ok(ms),
            _ if matches!(scale, Scale::Rate(_)) => {
                Err(format!("line {line}: a rate of `{text}` gives no time"))
            }
            _ => Err(unreadable()),
        }
    }
}
