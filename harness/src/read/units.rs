//! Units of time and of rates, and the words of a header that name them.

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "String")]
pub enum Unit {
    Nanos,
    Micros,
    Millis,
    Seconds,
    Minutes,
    Hours,
}

/// The spellings of each unit. The first is the one that is shown.
const SPELLINGS: [(Unit, &[&str]); 6] = [
    (
        Unit::Nanos,
        &["ns", "nsec", "nsecs", "nanos", "nanosecond", "nanoseconds"],
    ),
    (
        Unit::Micros,
        &[
            "µs",
            "μs",
            "us",
            "µsec",
            "μsec",
            "usec",
            "usecs",
            "micros",
            "microsecond",
            "microseconds",
        ],
    ),
    (
        Unit::Millis,
        &[
            "ms",
            "msec",
            "msecs",
            "millis",
            "millisecond",
            "milliseconds",
        ],
    ),
    (Unit::Seconds, &["s", "sec", "secs", "second", "seconds"]),
    (Unit::Minutes, &["min", "mins", "minute", "minutes"]),
    (Unit::Hours, &["h", "hr", "hrs", "hour", "hours"]),
];

impl Unit {
    pub fn to_ms(self, value: f64) -> f64 {
        match self {
            Self::Nanos => value / 1e6,
            Self::Micros => value / 1e3,
            Self::Millis => value,
            Self::Seconds => value * 1e3,
            Self::Minutes => value * 60e3,
            Self::Hours => value * 3600e3,
        }
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        let is_it = |spelling: &&str| spelling.eq_ignore_ascii_case(name);
        let found = SPELLINGS.iter().find(|(_, all)| all.iter().any(is_it));
        found.map(|&(unit, _)| unit)
    }
}

impl std::str::FromStr for Unit {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::named(name)
            .ok_or_else(|| format!("`{name}` is not a unit of time: use ns, us, ms, s, min or h"))
    }
}

impl TryFrom<String> for Unit {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl std::fmt::Display for Unit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(SPELLINGS[*self as usize].1[0])
    }
}

/// What a number measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scale {
    Time(Unit),
    /// How many are done in one of the unit.
    Rate(Unit),
}

impl Scale {
    /// For a rate, the time that one takes.
    pub fn to_ms(self, value: f64) -> f64 {
        match self {
            Self::Time(unit) => unit.to_ms(value),
            Self::Rate(unit) => unit.to_ms(1.0) / value,
        }
    }

    /// A unit that stands alone: `ms`, `us/op` or `ops/s`.
    pub fn named(name: &str) -> Option<Self> {
        let (amount, per) = name.split_once('/').unwrap_or((name, ""));
        let time = Unit::named(amount).map(Self::Time);
        time.or_else(|| Unit::named(per).map(Self::Rate))
    }

    /// What a header such as `time_ns`, `Time (s)`, `latencyMs`, `ns/op` or `calls per sec` names.
    pub fn in_header(header: &str) -> Option<Self> {
        let mut bracketed = header.split(['(', '[']).skip(1);
        let in_brackets = |rest: &str| Self::named(rest.split([')', ']']).next()?.trim());
        if let Some(scale) = bracketed.find_map(in_brackets) {
            return Some(scale);
        }
        let words = words(&header.replace('/', " per "));
        let mut halves = words.splitn(2, |word| word == "per");
        let amount = halves.next().unwrap_or_default();
        if let Some(unit) = unit_among(amount) {
            return Some(Self::Time(unit));
        }
        let is_rate = |word: &String| RATE_WORDS.contains(&word.as_str());
        match halves.next().and_then(|per| Unit::named(per.first()?)) {
            // Scientists write `time/s` for a time in seconds.
            Some(unit) if names_a_time(header) || amount == ["t"] => Some(Self::Time(unit)),
            Some(unit) => Some(Self::Rate(unit)),
            None if names_a_time(header) => None,
            None => words
                .iter()
                .any(is_rate)
                .then_some(Self::Rate(Unit::Seconds)),
        }
    }
}

const RATE_WORDS: [&str; 8] = [
    "throughput",
    "ops",
    "rps",
    "qps",
    "tps",
    "fps",
    "iops",
    "hz",
];
const TIME_WORDS: [&str; 8] = [
    "time", "times", "timing", "timings", "duration", "elapsed", "latency", "runtime",
];

/// The unit right after a word for time, or else the last. Some units are everyday words too.
fn unit_among(words: &[String]) -> Option<Unit> {
    let mut found = None;
    for (index, word) in words.iter().enumerate() {
        let follows_time = index > 0 && TIME_WORDS.contains(&words[index - 1].as_str());
        let next = words.get(index + 1).map(String::as_str);
        let unit = match (word.as_str(), next) {
            ("min", _) | ("us", Some("east" | "west" | "central")) => None,
            ("s" | "h" | "second", Some(_)) | ("h" | "hr" | "hour" | "minute", None)
                if !follows_time =>
            {
                None
            }
            _ => Unit::named(word),
        };
        if follows_time && unit.is_some() {
            return unit;
        }
        found = unit.or(found);
    }
    found
}

/// The lower-case words of a header, split at punctuation and at humps.
pub(super) fn words(header: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut lower_run = 0;
    for letter in header.chars().filter(|letter| !"'’".contains(*letter)) {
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

pub(super) fn words_without_unit(header: &str) -> Vec<String> {
    let mut words = words(header);
    if let Some(Scale::Time(unit)) = Scale::in_header(header) {
        words.retain(|word| Unit::named(word) != Some(unit));
    }
    words
}

pub(super) fn has_word(header: &str, wanted: &[&str]) -> bool {
    words(header)
        .iter()
        .any(|word| wanted.contains(&word.as_str()))
}

/// Whether a header has a word for a length of time.
pub(super) fn names_a_time(header: &str) -> bool {
    has_word(header, &TIME_WORDS)
}
