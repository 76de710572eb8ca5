//! The `StringIterator` struct. It moves as a `ListIterator` does.

use kiwi_lang::value::Object;
use kiwi_lang::{Result, Value, natives};

use super::iter::movement::{length, position};
use crate::support::errors::wrong_type;
use crate::support::fields::Fields;
use crate::support::positions::at_least_zero;

natives!(
    /// A cursor at the start of the string. A read outside it gives `""`.
    fn new(#[heap] heap: &mut Heap, this: &Object, s: &Value) -> Result<()> {
        let text = s
            .as_text()
            .ok_or_else(|| wrong_type("`StringIterator` needs a string", s))?;
        this.write(heap, "text", s);
        this.write(heap, "length", text.char_count());
        this.write(heap, "position", 0);
        Ok(())
    }

    /// The character at the position.
    fn current(this: &Object) -> Result<Value> {
        Ok(grab(this, position(this)?))
    }

    /// The character after the position.
    fn peek(this: &Object) -> Result<Value> {
        Ok(grab(this, position(this)?.saturating_add(1)))
    }

    /// Moves on by one, and gives the new position.
    fn consume(#[heap] heap: &mut Heap, this: &Object) -> Result<i64> {
        let next = position(this)?.saturating_add(1);
        this.write(heap, "position", next);
        Ok(next)
    }

    /// The character at index `n`.
    fn grab(this: &Object, n: i64) -> Value {
        let text = this.read("text");
        let found = usize::try_from(n)
            .ok()
            .and_then(|index| text.as_text()?.char_at(index));
        found.map_or("".into(), Value::from)
    }

    /// The character `-n` places from the end. An `n` of 0 or more gives `""`.
    fn reach(this: &Object, n: i64) -> Result<Value> {
        Ok(grab(this, length(this)?.saturating_add(n)))
    }

    /// Moves past spaces, but not tabs or newlines.
    fn skip_whitespace(#[heap] heap: &mut Heap, this: &Object) -> Result<()> {
        this.write(
            heap,
            "position",
            position(this)?.saturating_add(count_ahead(this)?),
        );
        Ok(())
    }

    /// How many spaces in a row there are from the position on.
    fn count_ahead(this: &Object) -> Result<i64> {
        let (text, start) = (this.read("text"), at_least_zero(position(this)?));
        let unread = text
            .as_text()
            .map_or("", |text| text.slice(start..usize::MAX));
        Ok(unread.bytes().take_while(|&byte| byte == b' ').count() as i64)
    }

    /// The character after those spaces.
    fn look_ahead(this: &Object) -> Result<Value> {
        Ok(grab(
            this,
            position(this)?.saturating_add(count_ahead(this)?),
        ))
    }
);
