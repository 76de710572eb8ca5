//! The notation of `pretty`.

use kiwi_lang::value::Depth;
use kiwi_lang::{Result, Value, View};

use crate::support::outline::{Notation, Outline};

pub const NOTATION: Notation = Notation {
    key: |outline, key, depth| outline.value(key, depth),
    other: write_other,
    indents: true,
    opens_empty: true,
};

fn write_other(outline: &mut Outline, value: &Value, depth: Depth) -> Result<()> {
    let quote = match value.view() {
        View::Bytes(bytes) => {
            return outline.list(bytes.data().iter().map(|&byte| byte.into()), depth);
        }
        View::Str(_) | View::Date(_) => "\"",
        _ => "",
    };
    outline.out.push_str(quote);
    outline.interp.write_display(outline.out, value)?;
    outline.out.push_str(quote);
    Ok(())
}
