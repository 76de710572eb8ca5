//! The `Channel` struct.

use kiwi_lang::value::Object;
use kiwi_lang::{Result, Value, natives};

use crate::support::errors::invalid;
use crate::support::fields::Fields;

natives!(
    /// An open, empty channel. It holds any number of values, whatever `cap` is.
    fn new(this: &Object, #[default(0)] cap: i64) {
        this.write("items", Vec::new());
        this.write("closed", false);
        this.write("cap", cap);
    }

    /// Queues a value. It never waits.
    fn send(this: &Object, data: Value) -> Result<()> {
        if closed(this) {
            return Err(invalid("cannot send on a closed channel"));
        }
        this.list("items")?.push(data)
    }

    /// Waits for the oldest value and gives it. Gives null once the channel is empty and closed.
    fn recv(#[interp] interp: &mut Interp, this: &Object) -> Result<Option<Value>> {
        let items = this.list("items")?;
        super::run_until(interp, "a value on the channel", |_| {
            Ok(!items.is_empty() || closed(this))
        })?;
        Ok(items.remove(0))
    }

    /// `[true, value]` if a value is waiting, and else `[false, null]`.
    fn try_recv(this: &Object) -> Result<Vec<Value>> {
        let oldest = this.list("items")?.remove(0);
        Ok(vec![oldest.is_some().into(), oldest.into()])
    }

    /// Closes the channel. What was sent can still be received.
    fn close(this: &Object) {
        this.write("closed", true);
    }

    /// Whether the channel is closed.
    fn closed(this: &Object) -> bool {
        this.read("closed").is_truthy()
    }
);
