//! The indented text that `pretty` gives.

use kiwi_lang::value::Depth;
use kiwi_lang::{Interp, Result, Value, View, limits};

pub fn text(interp: &mut Interp, value: &Value) -> Result<String> {
    let mut printer = Printer {
        interp,
        out: String::new(),
        indent: 0,
    };
    printer.value(value, Depth::default())?;
    Ok(printer.out)
}

struct Printer<'a> {
    interp: &'a mut Interp,
    out: String,
    indent: usize,
}

impl Printer<'_> {
    fn value(&mut self, value: &Value, depth: Depth) -> Result<()> {
        match value.view() {
            View::List(list) => {
                self.entries(['[', ']'], list.iter().map(unkeyed), depth.enter(value)?)
            }
            View::Map(map) => {
                let entries = map.iter().map(|(key, item)| (Some(key), item));
                self.entries(['{', '}'], entries, depth.enter(value)?)
            }
            View::Bytes(bytes) => {
                let bytes = bytes.data().clone().into_iter().map(Value::from);
                self.entries(['[', ']'], bytes.map(unkeyed), depth)
            }
            View::Str(_) | View::Date(_) => {
                self.out.push('"');
                self.interp.write_display(&mut self.out, value)?;
                self.out.push('"');
                Ok(())
            }
            _ => self.interp.write_display(&mut self.out, value),
        }
    }

    fn entries(
        &mut self,
        [open, close]: [char; 2],
        entries: impl Iterator<Item = (Option<Value>, Value)>,
        depth: Depth,
    ) -> Result<()> {
        self.out.extend([open, '\n']);
        self.indent += 2;
        for (index, (key, item)) in entries.enumerate() {
            self.margin(if index > 0 { ",\n" } else { "" })?;
            if let Some(key) = key {
                self.value(&key, depth)?;
                self.out += ": ";
            }
            self.value(&item, depth)?;
        }
        self.indent -= 2;
        self.margin("\n")?;
        self.out.push(close);
        Ok(())
    }

    fn margin(&mut self, line_end: &str) -> Result<()> {
        limits::check_bytes(self.out.len() + self.indent)?;
        self.out += line_end;
        self.out.extend(std::iter::repeat_n(' ', self.indent));
        Ok(())
    }
}

fn unkeyed(item: Value) -> (Option<Value>, Value) {
    (None, item)
}
