//! Lays out nested containers as text, for `pretty` and for JSON.

use kiwi_lang::value::Depth;
use kiwi_lang::{Interp, Result, Value, View, interrupt, limits};

pub type Write = fn(&mut Outline, &Value, Depth) -> Result<()>;

#[derive(Clone, Copy)]
pub struct Notation {
    pub key: Write,
    /// Writes what is neither a list nor a hashmap.
    pub other: Write,
    /// Whether each element gets an indented line.
    pub indents: bool,
    /// Whether an empty container holds an empty line.
    pub opens_empty: bool,
}

pub struct Outline<'a> {
    pub interp: &'a mut Interp,
    pub out: &'a mut String,
    notation: Notation,
    level: usize,
}

pub fn text(interp: &mut Interp, value: &Value, notation: Notation) -> Result<Value> {
    interp.build_text(|interp, out| {
        Outline {
            interp,
            out,
            notation,
            level: 0,
        }
        .value(value, Depth::default())
    })
}

impl Outline<'_> {
    pub fn value(&mut self, value: &Value, depth: Depth) -> Result<()> {
        match value.view() {
            View::List(list) => self.list(list.iter(), depth.enter(value)?),
            View::Map(map) => self.map(map.iter(), depth.enter(value)?),
            _ => (self.notation.other)(self, value, depth),
        }
    }

    pub fn list(&mut self, items: impl Iterator<Item = Value>, depth: Depth) -> Result<()> {
        self.enclose(['[', ']'], items, |outline, item| {
            outline.value(&item, depth)
        })
    }

    pub fn map(
        &mut self,
        entries: impl Iterator<Item = (Value, Value)>,
        depth: Depth,
    ) -> Result<()> {
        self.enclose(['{', '}'], entries, |outline, (key, item)| {
            (outline.notation.key)(outline, &key, depth)?;
            outline
                .out
                .push_str(if outline.notation.indents { ": " } else { ":" });
            outline.value(&item, depth)
        })
    }

    fn enclose<T>(
        &mut self,
        [open, close]: [char; 2],
        elements: impl Iterator<Item = T>,
        write: impl Fn(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        self.out.push(open);
        self.level += 1;
        let mut is_empty = true;
        for element in elements {
            interrupt::check()?;
            if !is_empty {
                self.out.push(',');
            }
            is_empty = false;
            self.new_line()?;
            write(self, element)?;
        }
        self.level -= 1;
        if is_empty && self.notation.opens_empty {
            self.out.push('\n');
        }
        if !is_empty || self.notation.opens_empty {
            self.new_line()?;
        }
        self.out.push(close);
        Ok(())
    }

    fn new_line(&mut self) -> Result<()> {
        if self.notation.indents {
            self.out.push('\n');
            self.out.push_str(&"  ".repeat(self.level));
        }
        limits::check_bytes(self.out.len()).map(drop)
    }
}
