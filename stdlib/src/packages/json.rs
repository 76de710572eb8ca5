//! The `json` package.

use std::fmt::{self, Write};

use jsonc_parser::ParseOptions;
use kiwi_lang::value::{Depth, Table};
use kiwi_lang::{Error, Interp, Kind, Result, Value, View, interrupt, limits, natives};
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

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
    /// The value that JSON text stands for. Comments and trailing commas are allowed.
    fn parse(input: &str) -> Result<Value> {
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
        interp.build_text(|interp, out| {
            Writer {
                interp,
                out,
                pretty,
                level: 0,
            }
            .value(value, Depth::default())
        })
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
            table.insert(key, value).map_err(de::Error::custom)?;
        }
        Ok(table.into())
    }
}

/// Kiwi's numbers and escapes are not serde_json's, so this writes its own.
struct Writer<'a> {
    interp: &'a mut Interp,
    out: &'a mut String,
    pretty: bool,
    level: usize,
}

impl Writer<'_> {
    fn value(&mut self, value: &Value, depth: Depth) -> Result<()> {
        match value.view() {
            View::Float(number) if !number.is_finite() => Err(Error::new(
                Kind::Json,
                format!("JSON cannot hold {}", value.describe()),
            )),
            View::Null | View::Bool(_) | View::Int(_) | View::Float(_) => {
                self.interp.write_display(self.out, value)
            }
            View::List(list) => self.entries(
                ['[', ']'],
                list.iter().map(|item| (None, item)),
                depth.enter(value)?,
            ),
            View::Map(map) => self.entries(
                ['{', '}'],
                map.iter().map(|(key, item)| (Some(key), item)),
                depth.enter(value)?,
            ),
            View::Object(object) => {
                let fields = object
                    .names()
                    .iter()
                    .cloned()
                    .map(Some)
                    .zip(object.values());
                self.entries(['{', '}'], fields, depth.enter(value)?)
            }
            _ => self.quoted(value),
        }
    }

    fn entries(
        &mut self,
        [open, close]: [char; 2],
        entries: impl Iterator<Item = (Option<Value>, Value)>,
        depth: Depth,
    ) -> Result<()> {
        self.out.push(open);
        self.level += 1;
        let mut is_empty = true;
        for (key, item) in entries {
            if !is_empty {
                self.out.push(',');
            }
            is_empty = false;
            self.new_line()?;
            if let Some(key) = key {
                self.quoted(&key)?;
                self.out.push_str(if self.pretty { ": " } else { ":" });
            }
            self.value(&item, depth)?;
        }
        self.level -= 1;
        if !is_empty {
            self.new_line()?;
        }
        self.out.push(close);
        Ok(())
    }

    fn new_line(&mut self) -> Result<()> {
        if self.pretty {
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n("  ", self.level));
        }
        limits::check_bytes(self.out.len()).map(drop)
    }

    /// Writes the text of any value as a JSON string.
    fn quoted(&mut self, value: &Value) -> Result<()> {
        let is_plain = |byte: &u8| {
            matches!(byte, b' '..=b'~')
                && !matches!(
                    byte,
                    b'\\' | b'"' | b'&' | b'\'' | b'+' | b'<' | b'>' | b'`'
                )
        };
        let text = self.interp.to_text(value)?;
        let mut rest = text.as_str().unwrap_or_default();
        self.out.push('"');
        loop {
            let (plain, after) = rest.split_at(rest.bytes().take_while(is_plain).count());
            self.out.push_str(plain);
            let Some(character) = after.chars().next() else {
                break;
            };
            write_escape(self.out, character);
            limits::check_bytes(self.out.len())?;
            rest = &after[character.len_utf8()..];
        }
        self.out.push('"');
        Ok(())
    }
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
