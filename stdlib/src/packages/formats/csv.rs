//! The `csv` package. Kiwi's rules on blank lines and quotes are not those of the `csv` crate.

use kiwi_lang::value::Table;
use kiwi_lang::{Error, Interp, Kind, Result, Value, interrupt, limits, natives};

use crate::packages::fio::{files, folders};
use crate::support::decoding::after_line_ending;
use crate::support::fields::construct;

natives!(
    /// The rows, each a list of strings. Only the first character of `delimiter` counts.
    /// A blank line is the row `[""]`.
    fn parse(input: &str, #[default(",")] delimiter: &str) -> Result<Vec<Value>> {
        let (mut splitter, mut rows) = (Splitter::new(input, delimiter), Vec::new());
        let mut row = Vec::new();
        while splitter.read_row(&mut row)? {
            limits::check_items(rows.len() + 1)?;
            let next = Vec::with_capacity(row.len());
            rows.push(std::mem::replace(&mut row, next).into());
        }
        Ok(rows)
    }

    /// A hashmap for each row after the first, which gives the keys. Spare fields are dropped, and
    /// missing ones are `""`.
    fn to_maps(input: &str, #[default(",")] delimiter: &str) -> Result<Vec<Value>> {
        records(Splitter::new(input, delimiter), None, |_, field| Ok(field))
    }

    /// `parse` on the text of a file.
    fn parse_file(
        #[interp] interp: &mut Interp,
        file_path: &str,
        #[default(",")] delimiter: &str,
    ) -> Result<Vec<Value>> {
        parse(
            read_file(interp, file_path)?.as_str().unwrap_or_default(),
            delimiter,
        )
    }

    /// `to_maps` on the text of a file.
    fn file_to_maps(
        #[interp] interp: &mut Interp,
        file_path: &str,
        #[default(",")] delimiter: &str,
    ) -> Result<Vec<Value>> {
        to_maps(
            read_file(interp, file_path)?.as_str().unwrap_or_default(),
            delimiter,
        )
    }

    /// A new `CsvPipeline`.
    fn pipeline(#[interp] interp: &mut Interp) -> Result<Value> {
        construct(interp, "CsvPipeline", &[])
    }
);

pub fn read_file(interp: &mut Interp, path: &str) -> Result<Value> {
    if !folders::exists(interp, path) {
        return Err(Error::new(
            Kind::Kiwi,
            format!("File does not exist: {path}"),
        ));
    }
    files::read(interp, path)
}

/// A hashmap for each row. Without `keys`, the first row gives them. `convert` gets each field's column.
pub fn records(
    mut splitter: Splitter,
    keys: Option<Vec<Value>>,
    mut convert: impl FnMut(usize, Value) -> Result<Value>,
) -> Result<Vec<Value>> {
    let mut header = Vec::new();
    if keys.is_none() {
        splitter.read_row(&mut header)?;
    }
    // Each record starts as a copy of this, which spares hashing the keys again.
    let mut columns = Table::new();
    for (column, key) in keys.unwrap_or(header).into_iter().enumerate() {
        columns.insert(key, column.into())?;
    }
    let (mut row, mut records) = (Vec::new(), Vec::new());
    while splitter.read_row(&mut row)? {
        let mut record = columns.clone();
        record.update_values(|value| {
            let column = value.as_int().unwrap_or_default() as usize;
            *value = convert(
                column,
                row.get_mut(column).map_or("".into(), std::mem::take),
            )?;
            Ok(())
        })?;
        limits::check_items(records.len() + 1)?;
        records.push(record.into());
    }
    Ok(records)
}

pub struct Splitter<'a> {
    rest: &'a str,
    delimiter: &'a str,
    /// Where a quoted field is put together.
    buffer: String,
}

impl<'a> Splitter<'a> {
    pub fn new(text: &'a str, delimiter: &'a str) -> Splitter<'a> {
        let first = &delimiter[..delimiter.ceil_char_boundary(1)];
        Splitter {
            rest: text.strip_prefix('\u{feff}').unwrap_or(text),
            delimiter: if first.is_empty() { "," } else { first },
            buffer: String::new(),
        }
    }

    /// Replaces the contents of `row` with the next row, if there is one.
    fn read_row(&mut self, row: &mut Vec<Value>) -> Result<bool> {
        row.clear();
        if self.rest.is_empty() {
            return Ok(false);
        }
        loop {
            interrupt::check()?;
            limits::check_items(row.len() + 1)?;
            row.push(self.field());
            match self.rest.as_bytes() {
                [] | [b'\n' | b'\r', ..] => break,
                _ => self.rest = &self.rest[self.delimiter.len()..],
            }
        }
        self.rest = after_line_ending(self.rest);
        Ok(true)
    }

    #[inline]
    fn field(&mut self) -> Value {
        let is_indent = |byte: &u8| *byte == b' ' && self.delimiter != " ";
        let indent = self.rest.bytes().take_while(is_indent).count();
        if self.rest.as_bytes().get(indent) != Some(&b'"') || self.delimiter == "\"" {
            return self.plain().into();
        }
        self.buffer.clear();
        self.buffer.push_str(&self.rest[..indent]);
        self.rest = &self.rest[indent + 1..];
        loop {
            let (quoted, after) = self.rest.split_once('"').unwrap_or((self.rest, ""));
            self.buffer.push_str(quoted);
            self.rest = after;
            let Some(after_pair) = after.strip_prefix('"') else {
                break;
            };
            self.buffer.push('"');
            self.rest = after_pair;
        }
        let tail = self.plain();
        self.buffer.push_str(tail);
        self.buffer.as_str().into()
    }

    /// Takes the text up to the next delimiter or line ending.
    #[inline]
    fn plain(&mut self) -> &'a str {
        let (bytes, delimiter) = (self.rest.as_bytes(), self.delimiter.as_bytes());
        let mut stops = memchr::memchr3_iter(delimiter[0], b'\n', b'\r', bytes);
        // A delimiter of several bytes shares its first with other characters.
        let end = stops.find(|&at| bytes[at].is_ascii() || bytes[at..].starts_with(delimiter));
        let (field, rest) = self.rest.split_at(end.unwrap_or(bytes.len()));
        self.rest = rest;
        field
    }
}
