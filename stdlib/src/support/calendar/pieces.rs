//! The pieces of a date format, and the names that dates are written with.

use kiwi_lang::Result;

use crate::support::errors::invalid;

pub const MONTHS: [&str; 12] = [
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
pub const WEEKDAYS: [&str; 7] = [
    "Sunday",
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
];
pub const HALVES: [&str; 2] = ["AM", "PM"];
pub const ERA: &str = "A.D.";

/// A name in full for four letters or more, and else its first three.
pub fn name_for(name: &str, letters: usize) -> &str {
    if letters > 3 { name } else { &name[..3] }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Piece<'a> {
    Literal(&'a str),
    /// `Z` or `GMT` outside quotes.
    Utc(&'a str),
    /// A letter, and how many times it is written.
    Field(char, usize),
}

pub fn pieces(format: &str) -> Result<Vec<Piece<'_>>> {
    let mut rest = expand(format)?;
    let mut pieces = Vec::with_capacity(rest.len().min(32));
    let mut quote = None;
    let unfinished = || {
        invalid(format!(
            "the date format `{format:.60}` ends inside a quote, or with `%` or `\\`"
        ))
    };
    while let Some(first) = rest.chars().next() {
        let (written, after) = rest.split_at(first.len_utf8());
        let whole = std::mem::replace(&mut rest, after);
        match (first, quote) {
            ('\\', _) | ('%', None) => {
                let next = after.chars().next().ok_or_else(unfinished)?;
                let (alone, after) = after.split_at(next.len_utf8());
                rest = after;
                pieces.push(match first == '%' && is_field(next) {
                    true => Piece::Field(next, 1),
                    false => Piece::Literal(alone),
                });
            }
            ('\'' | '"', None) => quote = Some(first),
            _ if quote == Some(first) => quote = None,
            (_, None) if is_field(first) => {
                rest = after.trim_start_matches(first);
                pieces.push(Piece::Field(first, whole.len() - rest.len()));
            }
            ('Z', None) => pieces.push(Piece::Utc(written)),
            ('G', None) if after.starts_with("MT") => {
                rest = &after[2..];
                pieces.push(Piece::Utc("GMT"));
            }
            _ => pieces.push(Piece::Literal(written)),
        }
    }
    quote.map_or(Ok(pieces), |_| Err(unfinished()))
}

fn is_field(letter: char) -> bool {
    matches!(
        letter,
        'y' | 'M' | 'd' | 'H' | 'h' | 'm' | 's' | 'f' | 'F' | 't' | 'g' | 'z' | 'K'
    )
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
