//! The `json` package.

use std::fmt::{self, Write};

use jsonc_parser::ParseOptions;
use kiwi_lang::value::{Depth, Table};
use kiwi_lang::{Error, Kind, Result, Value, View, interrupt, limits, natives};
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::support::fields::construct;
use crate::support::outline::{self, Notation, Outline};

const DIALECT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

natives!(
    /// The value that JSON text stands for, nested at most 512 deep. Comments and trailing commas are allowed.
    pub fn parse(input: &str) -> Result<Value> {
        let parsed = jsonc_parser::parse_to_serde_value(input, &DIALECT);
        interrupt::check()?;
        let Parsed(value) =
            parsed.map_err(|cause| Error::new(Kind::Json, format!("invalid JSON: {cause}")))?;
        // The parser reads no value at all as null.
        if value.is_null() && matches!(jsonc_parser::parse_to_value(input, &DIALECT), Ok(None)) {
            return Err(Error::new(
                Kind::Json,
                "invalid JSON: the text holds no value",
            ));
        }
        Ok(value)
    }

    /// The value as JSON, on one line or indented. An object is written as its fields.
    fn stringify(
        #[interp] interp: &mut Interp,
        value: &Value,
        #[default(false)] pretty: bool,
    ) -> Result<Value> {
        let notation = Notation {
            key: |outline, key, _| write_string(outline, key),
            other: write_other,
            indents: pretty,
            opens_empty: false,
        };
        outline::text(interp, value, notation)
    }

    /// A new `JsonPipeline`.
    fn pipeline(#[interp] interp: &mut Interp) -> Result<Value> {
        construct(interp, "JsonPipeline", &[])
    }
);

struct Parsed(Value);

impl<'de> Deserialize<'de> for Parsed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Parsed, D::Error> {
        deserializer.deserialize_any(Builder).map(Parsed)
    }
}

struct Builder;

impl<'de> Visitor<'de> for Builder {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::NULL)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Value, E> {
        Ok(truth.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(i64::try_from(number).map_or((number as f64).into(), Value::from))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(Parsed(item)) = elements.next_element()? {
            limits::check_items(items.len() + 1)
                .and(interrupt::check())
                .map_err(de::Error::custom)?;
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut table = Table::new();
        while let Some((Parsed(key), Parsed(value))) = entries.next_entry()? {
            table
                .insert(key, value)
                .and(interrupt::check())
                .map_err(de::Error::custom)?;
        }
        Ok(table.into())
    }
}

/// Kiwi's numbers and escapes are not those of any JSON crate, so it writes its own.
fn write_other(outline: &mut Outline, value: &Value, depth: Depth) -> Result<()> {
    match value.view() {
        View::Float(number) if !number.is_finite() => Err(Error::new(
            Kind::Json,
            format!("JSON cannot hold {}", value.describe()),
        )),
        View::Null | View::Bool(_) | View::Int(_) | View::Float(_) => {
            outline.interp.write_display(outline.out, value)
        }
        View::Object(object) => outline.map(
            object.names().iter().cloned().zip(object.values()),
            depth.enter(value)?,
        ),
        _ => write_string(outline, value),
    }
}

/// Writes the text of any value as a JSON string.
fn write_string(outline: &mut Outline, value: &Value) -> Result<()> {
    let is_plain = |byte: &u8| {
        matches!(byte, b' '..=b'~')
            && !matches!(
                byte,
                b'\\' | b'"' | b'&' | b'\'' | b'+' | b'<' | b'>' | b'`'
            )
    };
    let text = outline.interp.to_text(value)?;
    let mut rest = text.as_str().unwrap_or_default();
    outline.out.push('"');
    loop {
        let (plain, after) = rest.split_at(rest.bytes().take_while(is_plain).count());
        outline.out.push_str(plain);
        let Some(character) = after.chars().next() else {
            break;
        };
        write_escape(outline.out, character);
        limits::check_bytes(outline.out.len())?;
        interrupt::check()?;
        rest = &after[character.len_utf8()..];
    }
    outline.out.push('"');
    Ok(())
}

fn write_escape(out: &mut String, character: char) {
    match character {
        '\\' => out.push_str("\\\\"),
        '\n' => out.push_str("\\n"),
        '\r' => out.push_str("\\r"),
        '\t' => out.push_str("\\t"),
        '\u{8}' => out.push_str("\\b"),
        '\u{c}' => out.push_str("\\f"),
        _ => {
            for unit in character.encode_utf16(&mut [0; 2]) {
                let _ = write!(out, "\\u{unit:04X}");
            }
        }
    }
}
