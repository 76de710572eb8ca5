//! How a value is shown after `=>`: its display form, cut short if it is huge.

use kiwi_lang::{Interp, Result, Value, View};

/// About how many bytes are shown.
const BUDGET: usize = 1_000;
/// How deep containers are shown. This also ends a value that contains itself.
const MAX_DEPTH: usize = 20;

pub fn text(interp: &mut Interp, value: &Value) -> Result<String> {
    if let Some(line) = kiwi_stdlib::packages::bench::echo(value) {
        return Ok(line);
    }
    let mut echo = Echo {
        interp,
        out: String::new(),
        depth: 0,
    };
    echo.value(value, true)?;
    Ok(echo.out)
}

struct Echo<'a> {
    interp: &'a mut Interp,
    out: String,
    depth: usize,
}

impl Echo<'_> {
    fn value(&mut self, value: &Value, quotes_dates: bool) -> Result<()> {
        match value.view() {
            View::List(list) => self.items(['[', ']'], list.len(), list.iter(), |echo, item| {
                echo.value(&item, false)
            }),
            View::Bytes(bytes) => {
                let start: Vec<u8> = bytes.data().iter().copied().take(BUDGET).collect();
                let size = bytes.len();
                self.items(['[', ']'], size, start.into_iter(), |echo, byte| {
                    echo.value(&byte.into(), false)
                })
            }
            View::Map(map) => self.items(['{', '}'], map.len(), map.iter(), |echo, (key, item)| {
                echo.value(&key, true)?;
                echo.out += ": ";
                echo.value(&item, true)
            }),
            View::Class(_) | View::Package(_) | View::Generator | View::Opaque(_) => {
                self.out += &format!("<{}>", value.describe());
                Ok(())
            }
            View::Str(_) => self.leaf(value, "\""),
            View::Date(_) if quotes_dates => self.leaf(value, "\""),
            _ => self.leaf(value, ""),
        }
    }

    fn leaf(&mut self, value: &Value, quote: &str) -> Result<()> {
        let text = self.interp.to_text(value)?;
        let (shown, hidden) = text.as_text().map_or(("", 0), |text| {
            (
                text.slice(0..BUDGET),
                text.char_count().saturating_sub(BUDGET),
            )
        });
        self.out.extend([quote, shown, quote]);
        if hidden > 0 {
            self.out += &format!("… {hidden} more characters");
        }
        Ok(())
    }

    fn items<T>(
        &mut self,
        [open, close]: [char; 2],
        size: usize,
        items: impl Iterator<Item = T>,
        show: impl Fn(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        self.out.push(open);
        self.depth += 1;
        for (index, item) in items.enumerate() {
            self.out += if index > 0 { ", " } else { "" };
            if self.out.len() > BUDGET || self.depth > MAX_DEPTH {
                self.out += &format!("… {} more", size.saturating_sub(index));
                break;
            }
            show(self, item)?;
        }
        self.depth -= 1;
        self.out.push(close);
        Ok(())
    }
}
