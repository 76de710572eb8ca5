//! The `fmt` package.

use std::fmt::Write;
use std::iter::repeat_n;

use kiwi_lang::value::List;
use kiwi_lang::{Interp, Kind, Result, Value, View, interrupt, limits, natives};

use crate::globals;
use crate::methods::{any, number, string};
use crate::support::errors::wrong_type;

natives!(
    /// The format with each field replaced by the next element of the list `args`.
    /// A field is `%`, optional `-` or `+`, a width, a `.precision`, and one of `s d i f e x X o b c`.
    fn sprintf(
        #[interp] interp: &mut Interp,
        format_str: &str,
        args: Option<&List>,
    ) -> Result<Value> {
        interp.build_text(|interp, out| write_all(interp, out, format_str, args))
    }

    /// Prints what `sprintf` gives.
    fn printf(#[interp] interp: &mut Interp, format_str: &str, args: Option<&List>) -> Result<()> {
        let text = sprintf(interp, format_str, args)?;
        interp.print(text.as_str().unwrap_or_default())
    }

    /// Prints what `sprintf` gives, and a newline.
    fn printlnf(
        #[interp] interp: &mut Interp,
        format_str: &str,
        args: Option<&List>,
    ) -> Result<()> {
        printf(interp, format_str, args)?;
        interp.print("\n")
    }
);

fn write_all(
    interp: &mut Interp,
    out: &mut String,
    mut rest: &str,
    args: Option<&List>,
) -> Result<()> {
    let mut used = 0;
    while let Some((literal, after)) = rest.split_once('%') {
        interrupt::check()?;
        out.push_str(literal);
        let flags_end = after
            .bytes()
            .take_while(|byte| b"0123456789.-+# ".contains(byte))
            .count();
        let Some(letter) = after[flags_end..].chars().next() else {
            out.push_str(if after.is_empty() { "%" } else { "" });
            return Ok(());
        };
        let (written, later) = after.split_at(flags_end + letter.len_utf8());
        rest = later;
        match args.and_then(|args| args.get(used)) {
            _ if letter == '%' => out.push('%'),
            Some(argument) if "sdifexXobc".contains(letter) => {
                used += 1;
                Field::parse(&after[..flags_end], letter).write(interp, out, &argument)?;
            }
            _ => out.extend(["%", written]),
        }
    }
    out.push_str(rest);
    Ok(())
}

#[derive(Default)]
struct Field {
    letter: char,
    aligns_left: bool,
    shows_plus: bool,
    pads_with_zeros: bool,
    width: usize,
    precision: Option<usize>,
}

impl Field {
    fn parse(flags: &str, letter: char) -> Field {
        let mut field = Field {
            letter,
            ..Field::default()
        };
        for flag in flags.bytes() {
            match flag {
                b'-' => field.aligns_left = true,
                b'+' => field.shows_plus = true,
                b'.' => field.precision = Some(0),
                b'0' if field.width == 0 && field.precision.is_none() => {
                    field.pads_with_zeros = true
                }
                b'0'..=b'9' => {
                    let number = field.precision.as_mut().unwrap_or(&mut field.width);
                    *number = number
                        .saturating_mul(10)
                        .saturating_add(usize::from(flag - b'0'));
                }
                _ => {}
            }
        }
        field
    }

    fn write(&self, interp: &mut Interp, out: &mut String, argument: &Value) -> Result<()> {
        let start = out.len();
        let decimals = self.precision.unwrap_or(6);
        match self.letter {
            's' => {
                let text = any::to_string(interp, argument, None)?;
                let shown = text
                    .as_text()
                    .map(|text| text.slice(0..self.precision.unwrap_or(usize::MAX)));
                out.extend(shown);
            }
            'c' => out.push(globals::char(&integer(argument)?.into())?),
            'f' => write_fixed(out, float(argument)?, decimals)?,
            'e' => write_scientific(out, float(argument)?, decimals)?,
            letter => write_integer(out, integer(argument)?, letter),
        }
        if self.shows_plus && "dif".contains(self.letter) && !out[start..].starts_with('-') {
            out.insert(start, '+');
        }
        self.pad(out, start)
    }

    /// Widens what was written from `start` on.
    fn pad(&self, out: &mut String, start: usize) -> Result<()> {
        let spare = self.width.saturating_sub(out[start..].chars().count());
        limits::check_bytes(out.len().saturating_add(spare))?;
        let (position, fill) = match self {
            Field {
                aligns_left: true, ..
            } => (out.len(), " "),
            Field {
                pads_with_zeros: true,
                ..
            } if !"sce".contains(self.letter) => (
                start + usize::from(out[start..].starts_with(['+', '-'])),
                "0",
            ),
            _ => (start, " "),
        };
        out.insert_str(position, &fill.repeat(spare));
        Ok(())
    }
}

fn integer(argument: &Value) -> Result<i64> {
    match argument.view() {
        View::Int(number) => Ok(number),
        View::Str(text) => string::to_integer(text, 10),
        _ => Ok(float(argument)? as i64),
    }
}

fn float(argument: &Value) -> Result<f64> {
    match (argument.as_number(), argument.as_str()) {
        (Some(number), _) => Ok(number),
        (_, Some(text)) => string::to_float(text),
        _ => Err(wrong_type("this field needs a number", argument).with_kind(Kind::Conversion)),
    }
}

fn write_integer(out: &mut String, number: i64, letter: char) {
    let (sign, size) = (if number < 0 { "-" } else { "" }, number.unsigned_abs());
    let _ = match letter {
        'x' => write!(out, "{sign}{size:x}"),
        'X' => write!(out, "{sign}{size:X}"),
        'o' => write!(out, "{sign}{size:o}"),
        'b' => write!(out, "{sign}{size:b}"),
        _ => out.write_str(itoa::Buffer::new().format(number)),
    };
}

/// Rounds the scaled float, as Kiwi 1.4.3 does, and not its exact value.
fn write_fixed(out: &mut String, number: f64, decimals: usize) -> Result<()> {
    let scaled = (number * 10f64.powi(number::check_decimals(decimals)? as i32)).round_ties_even();
    if scaled.is_nan() || scaled.abs() >= i64::MAX as f64 {
        out.push_str(&number::fixed(&number.into(), decimals)?);
        return Ok(());
    }
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(scaled.abs() as u64);
    out.push_str(if scaled < 0.0 { "-" } else { "" });
    out.extend(repeat_n('0', (decimals + 1).saturating_sub(digits.len())));
    out.push_str(digits);
    if decimals > 0 {
        out.insert(out.len() - decimals, '.');
    }
    Ok(())
}

fn write_scientific(out: &mut String, number: f64, decimals: usize) -> Result<()> {
    number::check_decimals(decimals)?;
    match format!("{number:.decimals$e}").split_once('e') {
        Some((digits, exponent)) => {
            let _ = write!(
                out,
                "{digits}e{:+03}",
                exponent.parse::<i32>().unwrap_or_default()
            );
        }
        None => out.push_str(&number::float_text(number)),
    }
    Ok(())
}
