//! The `Channel` struct.

use kiwi_lang::value::Object;
use kiwi_lang::{Result, Value, natives};

use crate::support::errors::invalid;
use crate::support::fields::Fields;

natives!(
    /// An open, empty channel. It holds any number of values, whatever `cap` is.
    fn new(#[heap] heap: &mut Heap, this: &Object, #[default(0)] cap: i64) {
        this.write(heap, "items", Vec::new());
        this.write(heap, "closed", false);
        this.write(heap, "cap", cap);
    }

    /// Queues a value. It never waits.
    fn send(#[heap] heap: &mut Heap, this: &Object, data: Value) -> Result<()> {
        if closed(this) {
            return Err(invalid("cannot send on a closed channel"));
        }
        this.list("items")?.push(heap, data)
    }

    /// Waits for the oldest value and gives it. Gives null once the channel is empty and closed.
    fn recv(#[interp] interp: &mut Interp, this: &Object) -> Result<Option<Value>> {
        let items = this.list("items")?;
        super::run_until(interp, "a value on the channel", |_| {
            Ok(!items.is_empty() || closed(this))
        })?;
        Ok(items.remove(&mut interp.heap, 0))
    }

    /// `[true, value]` if a value is waiting, and else `[false, null]`.
    fn try_recv(#[heap] heap: &mut Heap, this: &Object) -> Result<Vec<Value>> {
        let oldest = this.list("items")?.remove(heap, 0);
        Ok(vec![oldest.is_some().into(), oldest.into()])
    }

    /// Closes the channel. What was sent can still be received.
    fn close(#[heap] heap: &mut Heap, this: &Object) {
        this.write(heap, "closed", true);
    }

    /// Whether the channel is closed.
    fn closed(this: &Object) -> bool {
        this.read("closed").is_truthy()
    }
);
