//! The structs `CsvPipeline` and `JsonPipeline`.
//!
//! The field `settings` is a hashmap for the next source. Adding a source moves that to the list
//! `sources`, with the source's `path` or `text` in it.

use kiwi_lang::value::{Map, Object, Table};
use kiwi_lang::{Error, Heap, Interp, Kind, Result, Value, View, interrupt, natives};

use crate::methods::string::parse_float;
use crate::support::calendar;
use crate::support::errors::wrong_type;
use crate::support::fields::Fields;

natives!(
    /// A pipeline with no sources.
    fn new(#[heap] heap: &mut Heap, this: &Object) {
        this.write(heap, "sources", Vec::new());
        this.write(heap, "settings", Table::new());
    }

    /// Adds a file as a source, to be read by `parse`. Gives the pipeline.
    fn from_file<'a>(#[heap] heap: &mut Heap, this: &'a Object, path: &str) -> Result<&'a Object> {
        add_source(heap, this, "path", path.into())
    }

    /// Names the latest source. Gives the pipeline.
    fn as_dataset<'a>(#[heap] heap: &mut Heap, this: &'a Object, name: &str) -> Result<&'a Object> {
        let sources = this.list("sources")?;
        let latest = sources.get(sources.len().wrapping_sub(1));
        let Some(latest) = latest.as_ref().and_then(Value::as_map) else {
            return Err(Error::new(
                Kind::Kiwi,
                "`as_dataset` names the latest source, but there is none yet",
            ));
        };
        latest.insert(heap, "name".into(), name.into())?;
        Ok(this)
    }
);

pub mod of_csv {
    use kiwi_lang::value::{List, Object};
    use kiwi_lang::{Result, Value, natives};

    use super::super::csv::{Splitter, records};
    use super::{FieldType, add_text, read_sources, set};

    natives!(
        /// Adds text as a source. Gives the pipeline.
        fn from_string<'a>(
            #[heap] heap: &mut Heap,
            this: &'a Object,
            data: &Value,
        ) -> Result<&'a Object> {
            add_text(heap, this, data)
        }

        /// Sets the delimiter of the next source. Gives the pipeline.
        fn with_delimiter<'a>(
            #[heap] heap: &mut Heap,
            this: &'a Object,
            delimiter: &str,
        ) -> Result<&'a Object> {
            set(heap, this, "delimiter", delimiter.into())
        }

        /// Sets the keys of the next source, whose first row is then data. Gives the pipeline.
        fn with_headers<'a>(
            #[heap] heap: &mut Heap,
            this: &'a Object,
            headers: &List,
        ) -> Result<&'a Object> {
            set(heap, this, "headers", headers.to_value().copy()?)
        }

        /// Sets the type of each column of the next source: `int`, `float`, `bool`, `date`, `null`, `string`
        /// or `string?`. A field that is not of its type becomes null. Gives the pipeline.
        fn with_schema<'a>(
            #[heap] heap: &mut Heap,
            this: &'a Object,
            schema: &List,
        ) -> Result<&'a Object> {
            set(heap, this, "schema", schema.to_value().copy()?)
        }

        /// Reads each source as `csv::to_maps` does. Gives a hashmap by name if all are named, and if none
        /// is, the records of the only source or a list for each source.
        fn parse(#[interp] interp: &mut Interp, this: &Object) -> Result<Value> {
            read_sources(interp, this, |interp, source, text| {
                let list = |name| source.field(name)?.as_list().map(List::to_vec);
                let schema = list("schema").unwrap_or_default();
                let types = schema
                    .iter()
                    .map(FieldType::named)
                    .collect::<Result<Vec<_>>>()?;
                let delimiter = source.field("delimiter").unwrap_or_default();
                let splitter = Splitter::new(text, delimiter.as_str().unwrap_or_default());
                let keys = list("headers").filter(|keys| !keys.is_empty());
                records(splitter, keys, |column, field| match types.get(column) {
                    Some(wanted) => wanted.convert(interp, &field),
                    None => Ok(field),
                })
            })
        }
    );
}

pub mod of_json {
    use kiwi_lang::value::{List, Map, Object};
    use kiwi_lang::{Result, Value, natives};

    use super::super::json;
    use super::{add_text, apply_schema, read_sources, select_keys, set};

    natives!(
        /// Adds text as a source. Gives the pipeline.
        fn from_string<'a>(
            #[heap] heap: &mut Heap,
            this: &'a Object,
            input: &Value,
        ) -> Result<&'a Object> {
            add_text(heap, this, input)
        }

        /// Sets the type of each key of the next source, in any case: `int`, `float`, `bool`, `null` or
        /// `string`. A value that is not of its type becomes null. Gives the pipeline.
        fn with_schema<'a>(
            #[heap] heap: &mut Heap,
            this: &'a Object,
            schema: &Map,
        ) -> Result<&'a Object> {
            set(heap, this, "schema", schema.to_value().copy()?)
        }

        /// Keeps just these keys of the next source, in this order, with null for an absent one. Gives the pipeline.
        fn select<'a>(
            #[heap] heap: &mut Heap,
            this: &'a Object,
            keys: &List,
        ) -> Result<&'a Object> {
            set(heap, this, "keys", keys.to_value().copy()?)
        }

        /// Reads each source into a list of records: the elements of an array, or else the one value. Gives a
        /// hashmap by name if all are named, and if none is, the records of the only source or a list for each source.
        fn parse(#[interp] interp: &mut Interp, this: &Object) -> Result<Value> {
            read_sources(interp, this, |interp, source, text| {
                let whole = json::parse(text)?;
                let mut records = whole
                    .as_list()
                    .map_or_else(|| vec![whole.clone()], List::to_vec);
                drop(whole);
                if let Some(schema) = source.field("schema").as_ref().and_then(Value::as_map) {
                    apply_schema(interp, &records, schema)?;
                }
                if let Some(keys) = source.field("keys").as_ref().and_then(Value::as_list) {
                    select_keys(&mut records, &keys.to_vec())?;
                }
                Ok(records)
            })
        }
    );
}

fn set<'a>(heap: &mut Heap, this: &'a Object, setting: &str, value: Value) -> Result<&'a Object> {
    this.map("settings")?.insert(heap, setting.into(), value)?;
    Ok(this)
}

fn add_source<'a>(
    heap: &mut Heap,
    this: &'a Object,
    kind: &str,
    value: Value,
) -> Result<&'a Object> {
    set(heap, this, kind, value)?;
    this.list("sources")?.push(heap, this.read("settings"))?;
    this.write(heap, "settings", Table::new());
    Ok(this)
}

fn add_text<'a>(heap: &mut Heap, this: &'a Object, text: &Value) -> Result<&'a Object> {
    match text.is_string() {
        true => add_source(heap, this, "text", text.clone()),
        false => Err(wrong_type("`from_string` needs a string", text)),
    }
}

/// `read` makes the records of one source from its settings and its text.
fn read_sources(
    interp: &mut Interp,
    this: &Object,
    read: impl Fn(&mut Interp, &Map, &str) -> Result<Vec<Value>>,
) -> Result<Value> {
    let sources = this.list("sources")?.to_vec();
    let sources = Vec::from_iter(sources.iter().filter_map(Value::as_map));
    let names = Vec::from_iter(sources.iter().filter_map(|source| source.field("name")));
    if !names.is_empty() && names.len() < sources.len() {
        return Err(Error::new(
            Kind::Kiwi,
            "name all the sources with `as_dataset`, or none",
        ));
    }
    let mut datasets = Vec::new();
    for source in sources {
        let text = match source.field("path").as_ref().and_then(Value::as_str) {
            Some(path) => super::csv::read_file(interp, path)?,
            None => source.field("text").unwrap_or_default(),
        };
        datasets.push(Value::from(read(
            interp,
            source,
            text.as_str().unwrap_or_default(),
        )?));
    }
    Ok(match datasets.len() {
        _ if !names.is_empty() => {
            Table::from_iter(names.iter().filter_map(Value::as_str).zip(datasets)).into()
        }
        1 => datasets.remove(0),
        _ => datasets.into(),
    })
}

fn apply_schema(interp: &mut Interp, records: &[Value], schema: &Map) -> Result<()> {
    let mut types = Vec::new();
    for (key, name) in schema.iter() {
        let wanted = match FieldType::named(&name)? {
            FieldType::Date | FieldType::OptionalText => FieldType::Text,
            wanted => wanted,
        };
        types.push((interp.display(&key)?.to_lowercase(), wanted));
    }
    for record in records.iter().filter_map(Value::as_map) {
        interrupt::check()?;
        for (key, value) in record.iter() {
            let written = key.as_str().unwrap_or_default();
            let is_its_own = |lowered: &str| match written.is_ascii() {
                true => lowered.eq_ignore_ascii_case(written),
                false => lowered == written.to_lowercase(),
            };
            if let Some((_, wanted)) = types.iter().rfind(|(lowered, _)| is_its_own(lowered)) {
                let converted = wanted.convert(interp, &value)?;
                record.insert(&mut interp.heap, key, converted)?;
            }
        }
    }
    Ok(())
}

fn select_keys(records: &mut [Value], keys: &[Value]) -> Result<()> {
    for record in records {
        interrupt::check()?;
        if let Some(whole) = record.as_map().filter(|_| !keys.is_empty()) {
            let mut selected = Table::new();
            for key in keys {
                selected.insert(key.clone(), whole.get(key)?.into())?;
            }
            *record = selected.into();
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum FieldType {
    Integer,
    Float,
    Boolean,
    Null,
    Date,
    OptionalText,
    Text,
}

impl FieldType {
    fn named(name: &Value) -> Result<FieldType> {
        let name = name
            .as_str()
            .ok_or_else(|| wrong_type("a schema needs the names of types", name))?;
        Ok(match &*name.to_ascii_lowercase() {
            "integer" | "int" => FieldType::Integer,
            "float" | "double" | "number" => FieldType::Float,
            "boolean" | "bool" => FieldType::Boolean,
            "null" | "none" => FieldType::Null,
            "date" => FieldType::Date,
            "string?" | "nullable_string" => FieldType::OptionalText,
            _ => FieldType::Text,
        })
    }

    fn convert(self, interp: &mut Interp, value: &Value) -> Result<Value> {
        Ok(match (self, value.view()) {
            (FieldType::Integer, View::Str(text)) => text.trim().parse::<i64>().ok().into(),
            (FieldType::Integer, View::Float(number)) => (number as i64).into(),
            (FieldType::Integer, _) => value.as_int().into(),
            (FieldType::Float, View::Str(text)) if !text.contains(',') => {
                parse_float(text.trim()).into()
            }
            (FieldType::Float, _) => value.as_number().into(),
            (FieldType::Boolean, view) => {
                matches!(view, View::Bool(true) | View::Str("true" | "1" | "yes")).into()
            }
            (FieldType::Date, View::Str(text)) => calendar::parse(interp, text).ok().into(),
            (FieldType::Null, _) | (FieldType::OptionalText, View::Str("")) => Value::NULL,
            _ => interp.to_text(value)?,
        })
    }
}
