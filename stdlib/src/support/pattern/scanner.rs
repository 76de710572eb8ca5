//! Reads the small parts of a pattern: quantifiers, escapes and classes.

use std::fmt::Write;

/// The error says what is wrong with the pattern.
pub type Outcome<T> = Result<T, String>;

const NOTHING: &str = r"[^\x{0}-\x{10FFFF}]";
const SURROGATES: std::ops::RangeInclusive<u32> = 0xD800..=0xDFFF;
const MAX_SUBTRACTIONS: usize = 50;

/// What stands for one character of the subject.
pub enum Item {
    /// A code point, which may be a surrogate.
    Character(u32),
    /// In the engines' syntax, and valid inside a class too.
    Set(String),
}

impl Item {
    pub fn write(&self, out: &mut String) {
        match self {
            Item::Character(code) => write_character(out, *code),
            Item::Set(text) => out.push_str(text),
        }
    }
}

pub fn write_character(out: &mut String, code: u32) {
    match char::from_u32(code) {
        Some(plain) if plain.is_alphanumeric() => out.push(plain),
        Some(_) => _ = write!(out, r"\x{{{code:X}}}"),
        None => out.push_str(NOTHING),
    }
}

/// Writes a range for use inside a class. No string holds a surrogate, so those are left out.
fn write_range(out: &mut String, first: u32, last: u32) {
    let first = if SURROGATES.contains(&first) {
        SURROGATES.end() + 1
    } else {
        first
    };
    let last = if SURROGATES.contains(&last) {
        SURROGATES.start() - 1
    } else {
        last
    };
    match first <= last {
        true => _ = write!(out, r"\x{{{first:X}}}-\x{{{last:X}}}"),
        false => out.push_str(NOTHING),
    }
}

#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    pub rest: &'a str,
}

impl<'a> Scanner<'a> {
    pub fn take(&mut self, prefix: &str) -> bool {
        self.rest
            .strip_prefix(prefix)
            .inspect(|rest| self.rest = rest)
            .is_some()
    }

    pub fn character(&mut self) -> Outcome<char> {
        let first = self.rest.chars().next().ok_or("it ends too soon")?;
        self.rest = &self.rest[first.len_utf8()..];
        Ok(first)
    }

    pub fn span(&mut self, fits: impl Fn(char) -> bool) -> &'a str {
        let (span, rest) = self
            .rest
            .split_at(self.rest.find(|c| !fits(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        span
    }

    pub fn until(&mut self, closer: char) -> Outcome<&'a str> {
        let (inside, rest) = self
            .rest
            .split_once(closer)
            .ok_or_else(|| format!("a `{closer}` is missing"))?;
        self.rest = rest;
        Ok(inside)
    }

    /// A quantifier as written, and the largest count in it. Any other `{` is a plain character.
    pub fn quantifier(&mut self) -> Option<(&'a str, u64)> {
        let mut ahead = *self;
        let mut count = 0;
        if !["*", "+", "?"].iter().any(|symbol| ahead.take(symbol)) {
            ahead.take("{").then_some(())?;
            count = ahead.count()?;
            if ahead.take(",") {
                count = ahead.count().unwrap_or(count);
            }
            ahead.take("}").then_some(())?;
        }
        let written = &self.rest[..self.rest.len() - ahead.rest.len()];
        *self = ahead;
        Some((written, count))
    }

    fn count(&mut self) -> Option<u64> {
        let digits = self.span(|c| c.is_ascii_digit());
        (!digits.is_empty()).then(|| digits.parse().unwrap_or(u64::MAX))
    }

    /// Reads up to `most` digits, and gives their value and how many there were.
    fn digits(&mut self, radix: u32, most: usize) -> (u32, usize) {
        let digits = self
            .rest
            .chars()
            .take(most)
            .map_while(|c| c.to_digit(radix));
        let (value, count) = digits.fold((0, 0), |(value, count), digit| {
            (value * radix + digit, count + 1)
        });
        self.rest = &self.rest[count..];
        (value, count)
    }

    fn hex(&mut self, width: usize) -> Outcome<u32> {
        let is_braced = self.take("{");
        let (code, count) = self.digits(16, if is_braced { 8 } else { width });
        let is_whole = if is_braced {
            count > 0 && self.take("}")
        } else {
            count == width
        };
        if !is_whole || code > char::MAX.into() {
            return Err(format!(
                "an escape needs {width} hex digits that name a character"
            ));
        }
        Ok(code)
    }

    /// Reads what follows a backslash, if it is not an anchor or a backreference.
    pub fn escape(&mut self) -> Outcome<Item> {
        if let (code, 1..) = self.digits(8, 3) {
            return Ok(Item::Character(code & 0xFF));
        }
        Ok(Item::Character(match self.character()? {
            letter @ ('d' | 'D' | 's' | 'S' | 'w' | 'W') => {
                return Ok(Item::Set(format!("\\{letter}")));
            }
            'h' => return Ok(Item::Set("[0-9A-Fa-f]".into())),
            'H' => return Ok(Item::Set("[^0-9A-Fa-f]".into())),
            letter @ ('p' | 'P') => return self.property(letter).map(Item::Set),
            'x' => self.hex(2)?,
            'u' => self.hex(4)?,
            'U' => self.hex(8)?,
            'c' => match self.character()?.to_ascii_uppercase() {
                letter @ '@'..='_' => u32::from(letter) - u32::from('@'),
                other => return Err(format!("`\\c{other}` is not a control character")),
            },
            'a' => 0x07,
            'b' => 0x08,
            't' => 0x09,
            'n' => 0x0A,
            'v' => 0x0B,
            'f' => 0x0C,
            'r' => 0x0D,
            'e' => 0x1B,
            other if other.is_ascii_alphanumeric() => {
                return Err(format!("`\\{other}` is not an escape"));
            }
            other => other.into(),
        }))
    }

    fn property(&mut self, letter: char) -> Outcome<String> {
        let name = match self.take("{") {
            true => self.until('}')?.to_owned(),
            false => self.character()?.to_string(),
        };
        let Some((first, last)) = name.strip_prefix("Is").and_then(block) else {
            return Ok(format!("\\{letter}{{{name}}}"));
        };
        let mut class = String::from(if letter == 'P' { "[^" } else { "[" });
        write_range(&mut class, first, last);
        Ok(class + "]")
    }

    /// Reads a class after its `[`. `depth` counts the classes that it is subtracted from.
    pub fn class(&mut self, out: &mut String, depth: usize) -> Outcome<()> {
        if depth > MAX_SUBTRACTIONS {
            return Err("its classes are nested too deeply".into());
        }
        let start = out.len();
        out.push_str(if self.take("^") { "[^" } else { "[" });
        self.class_member(out)?;
        while !self.take("]") {
            if self.take("-[") {
                out.insert(start, '[');
                out.push_str("]&&[^");
                self.class(out, depth + 1)?;
                out.push(']');
                if !self.rest.starts_with(']') {
                    return Err("a subtraction must stand last in its class".into());
                }
            } else {
                self.class_member(out)?;
            }
        }
        out.push(']');
        Ok(())
    }

    fn class_member(&mut self, out: &mut String) -> Outcome<()> {
        let item = self.class_item()?;
        let mut ahead = *self;
        if let Item::Character(first) = item
            && ahead.take("-")
            && !ahead.rest.starts_with([']', '['])
            && let Item::Character(last) = ahead.class_item()?
        {
            if last < first {
                return Err("a range in a class runs backwards".into());
            }
            *self = ahead;
            write_range(out, first, last);
        } else {
            item.write(out);
        }
        Ok(())
    }

    fn class_item(&mut self) -> Outcome<Item> {
        match self.character().map_err(|_| "a `[` is not closed")? {
            '\\' => self.escape(),
            plain => Ok(Item::Character(plain.into())),
        }
    }
}

/// The ends of the Unicode block below U+10000 that has this name, written without spaces.
fn block(name: &str) -> Option<(u32, u32)> {
    let name = match name {
        "Greek" => "GreekandCoptic",
        "CombiningMarksforSymbols" => "CombiningDiacriticalMarksforSymbols",
        "PrivateUse" => "PrivateUseArea",
        "HighSurrogates" | "HighPrivateUseSurrogates" | "LowSurrogates" => {
            return Some(SURROGATES.into_inner());
        }
        _ => name,
    };
    // Every block starts at a multiple of 16.
    let starts = (0..0x10000).step_by(16).filter_map(char::from_u32);
    let mut blocks = starts.filter_map(unicode_blocks::find_unicode_block);
    let found = blocks.find(|block| block.name().chars().filter(|&c| c != ' ').eq(name.chars()))?;
    Some((found.start(), found.end()))
}
