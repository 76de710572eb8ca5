//! One cell: a number in any common spelling with its unit, or a header that names a unit.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Nanos,
    Micros,
    Millis,
    Seconds,
    Minutes,
}

impl Unit {
    pub fn to_ms(self, value: f64) -> f64 {
        match self {
            Self::Nanos => value / 1e6,
            Self::Micros => value / 1e3,
            Self::Millis => value,
            Self::Seconds => value * 1e3,
            Self::Minutes => value * 60e3,
        }
    }

    /// The unit that a header such as `time_ns`, `Time (s)`, `latencyMs` or `ns/op` names.
    pub(super) fn in_header(header: &str) -> Option<Self> {
        let words = words(header);
        // In `calls/s` and `calls per sec` the unit belongs to a rate.
        let before_rate = words.iter().take_while(|word| *word != "per");
        let units = before_rate
            .filter(|word| *word != "min")
            .filter_map(|word| word.parse().ok());
        let is_rate = header.to_lowercase().contains("/s") && !header.contains(" /s");
        let last = units.last();
        if is_rate && last == Some(Self::Seconds) && !names_a_time(header) {
            return None;
        }
        // Unbracketed, `min` more likely means the minimum.
        let in_minutes = header.contains("(min)") || header.contains("[min]");
        last.or(in_minutes.then_some(Self::Minutes))
    }
}

impl std::str::FromStr for Unit {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let lower = name.to_lowercase().replace(['µ', 'μ'], "u");
        Ok(match lower.as_str() {
            "ns" | "nsec" | "nsecs" | "nanos" | "nanosecond" | "nanoseconds" => Self::Nanos,
            "us" | "usec" | "usecs" | "micros" | "microsecond" | "microseconds" => Self::Micros,
            "ms" | "msec" | "msecs" | "millis" | "millisecond" | "milliseconds" => Self::Millis,
            "s" | "sec" | "secs" | "second" | "seconds" => Self::Seconds,
            "min" | "mins" | "minute" | "minutes" => Self::Minutes,
            _ => {
                return Err(format!(
                    "`{name}` is not a unit of time: use ns, us, ms, s or min"
                ));
            }
        })
    }
}

impl std::fmt::Display for Unit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Nanos => "ns",
            Self::Micros => "µs",
            Self::Millis => "ms",
            Self::Seconds => "s",
            Self::Minutes => "min",
        })
    }
}

/// The lower-case words of a header, split at punctuation and at humps.
pub(super) fn words(header: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut lower_run = 0;
    for letter in header.chars() {
        // One lower-case letter is no word: `mS` and `µS` stay whole.
        if letter.is_uppercase() && lower_run > 1 {
            spaced.push(' ');
        }
        lower_run = if letter.is_lowercase() {
            lower_run + 1
        } else {
            0
        };
        spaced.push(if letter.is_alphanumeric() {
            letter
        } else {
            ' '
        });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether a header has a word for a length of time.
pub(super) fn names_a_time(header: &str) -> bool {
    const TIME_WORDS: [&str; 8] = [
        "time", "times", "timing", "timings", "duration", "elapsed", "latency", "runtime",
    ];
    words(header)
        .iter()
        .any(|word| TIME_WORDS.contains(&word.as_str()))
}

/// Whether a cell is a reading gone wrong, which must not pass for a header.
pub(super) fn is_failed_reading(text: &str) -> bool {
    const MARKS: [&str; 12] = [
        "nan", "inf", "infinity", "n/a", "na", "#n/a", "null", "none", "error", "timeout", "", "?",
    ];
    let bare = text
        .trim_start_matches(['-', '+', '<', '>', '~'])
        .to_lowercase();
    let is_numeric = bare.starts_with(|first: char| first.is_ascii_digit());
    let is_prose = words(text)
        .iter()
        .filter(|word| word.len() > 3 && word.chars().all(char::is_alphabetic))
        .count()
        > 1;
    !text.is_empty() && (MARKS.contains(&bare.as_str()) || is_numeric && !is_prose)
}

/// Spaces and apostrophes that group digits.
const GROUPERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// A cell that has the shape of a timing. What its dots and commas mean depends on its column.
#[derive(Clone, Copy)]
pub(super) struct Number<'t> {
    negative: bool,
    digits: &'t str,
    exponent: &'t str,
    pub unit: Option<Unit>,
}

impl<'t> Number<'t> {
    pub fn of(text: &'t str) -> Option<Self> {
        let numeral = text.trim_end_matches(char::is_alphabetic);
        let unit = match &text[numeral.len()..] {
            "" => None,
            name => Some(name.parse().ok()?),
        };
        let numeral = numeral.trim_end();
        let unsigned = numeral.strip_prefix(['+', '-', '−']).unwrap_or(numeral);
        let (digits, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        exponent.parse::<i32>().ok()?;
        let mut groups = digits.split(GROUPERS);
        let grouped_in_threes = groups.next().is_some_and(|first| {
            let mut later = groups.map(|group| group.split(['.', ',']).next().unwrap_or(""));
            let is_short = first.len() <= 3 && !first.contains(['.', ',']);
            first == digits || is_short && later.all(|group| group.len() == 3)
        });
        let is_allowed = |c: char| c.is_ascii_digit() || ".,".contains(c) || GROUPERS.contains(&c);
        let is_number = grouped_in_threes
            && digits.chars().all(is_allowed)
            && digits.contains(|c: char| c.is_ascii_digit());
        let negative = numeral.starts_with(['-', '−']);
        is_number.then_some(Self {
            negative,
            digits,
            exponent,
            unit,
        })
    }

    /// The value if `decimal` is the decimal mark, and the other mark groups thousands.
    pub fn value(&self, decimal: char) -> Option<f64> {
        let grouper = if decimal == '.' { ',' } else { '.' };
        let (whole, fraction) = self.digits.split_once(decimal).unwrap_or((self.digits, ""));
        if let Some((first, rest)) = whole.split_once(grouper) {
            let leads = (1..=3).contains(&first.len()) && !first.starts_with('0');
            if !leads || rest.split(grouper).any(|group| group.len() != 3) {
                return None;
            }
        }
        let whole: String = whole.chars().filter(char::is_ascii_digit).collect();
        let sign = if self.negative { "-" } else { "" };
        format!("{sign}0{whole}.{fraction}e{}", self.exponent)
            .parse()
            .ok()
    }
}
