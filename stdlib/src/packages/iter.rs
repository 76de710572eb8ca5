//! The `ListIterator` struct.

use kiwi_lang::syntax::ast::BinaryOp;
use kiwi_lang::value::{List, Object};
use kiwi_lang::{Result, Value, interrupt, natives};

use crate::support::fields::Fields;
use crate::support::positions::at_least_zero;
use movement::{length, position};

natives!(
    /// A cursor at the start of the list. A read outside the list gives `default`.
    fn new(#[heap] heap: &mut Heap, this: &Object, list_data: &List, default: Option<&Value>) {
        this.write(heap, "items", list_data);
        this.write(heap, "length", list_data.len());
        this.write(heap, "position", 0);
        this.write(heap, "default", default);
    }

    /// The element at the position.
    fn current(this: &Object) -> Result<Value> {
        grab(this, position(this)?)
    }

    /// The element after the position.
    fn peek(this: &Object) -> Result<Value> {
        grab(this, position(this)?.saturating_add(1))
    }

    /// Gives the current element, and moves on by `1 + n`. The position may pass the end.
    fn consume(#[heap] heap: &mut Heap, this: &Object, #[default(0)] n: i64) -> Result<Value> {
        let position = position(this)?;
        this.write(
            heap,
            "position",
            position.saturating_add(n.max(0)).saturating_add(1),
        );
        grab(this, position)
    }

    /// The same as `length`.
    fn size(this: &Object) -> Result<i64> {
        length(this)
    }

    /// A new list of the elements from the position on.
    fn remaining(this: &Object) -> Result<Value> {
        let items = this.list("items")?;
        Ok(unread(this)?.map_while(|index| items.get(index)).collect())
    }

    /// The element at `index`.
    fn grab(this: &Object, index: i64) -> Result<Value> {
        let items = this.list("items")?;
        let is_inside = (0..length(this)?).contains(&index);
        let found = is_inside.then(|| items.get(at_least_zero(index))).flatten();
        Ok(found.unwrap_or_else(|| this.read("default")))
    }

    /// Like `grab`, but a negative offset counts from the end.
    fn reach(this: &Object, offset: i64) -> Result<Value> {
        grab(
            this,
            if offset < 0 {
                offset.saturating_add(length(this)?)
            } else {
                offset
            },
        )
    }

    /// Moves on while the current element equals the default.
    fn skip_defaults(#[interp] interp: &mut Interp, this: &Object) -> Result<()> {
        let run = count_ahead(interp, this)?;
        this.write(
            &mut interp.heap,
            "position",
            position(this)?.saturating_add(run),
        );
        Ok(())
    }

    /// The first element from the position on that differs from the default.
    fn look_ahead(#[interp] interp: &mut Interp, this: &Object) -> Result<Value> {
        let run = count_ahead(interp, this)?;
        grab(this, position(this)?.saturating_add(run))
    }

    /// How many elements in a row, from the position on, equal the default.
    fn count_ahead(#[interp] interp: &mut Interp, this: &Object) -> Result<i64> {
        let (items, default) = (this.list("items")?, this.read("default"));
        let mut run = 0;
        for item in unread(this)?.map_while(|index| items.get(index)) {
            if !interp.binary(BinaryOp::Equal, &item, &default)?.is_truthy() {
                break;
            }
            interrupt::check()?;
            run += 1;
        }
        Ok(run)
    }
);

/// The methods that `StringIterator` has too.
pub mod movement {
    use kiwi_lang::value::Object;
    use kiwi_lang::{Result, natives};

    use crate::support::fields::Fields;

    natives!(
        /// Moves on by `n`, but not past the end.
        fn skip(#[heap] heap: &mut Heap, this: &Object, #[default(1)] n: i64) -> Result<()> {
            this.write(
                heap,
                "position",
                position(this)?.saturating_add(n.max(0)).min(length(this)?),
            );
            Ok(())
        }

        /// Moves back by `n`, but not before the start.
        fn rewind(#[heap] heap: &mut Heap, this: &Object, #[default(1)] n: i64) -> Result<()> {
            this.write(heap, "position", position(this)?.saturating_sub(n).max(0));
            Ok(())
        }

        /// Moves to the start.
        fn reset(#[heap] heap: &mut Heap, this: &Object) {
            this.write(heap, "position", 0);
        }

        /// Whether the position is before the end.
        fn can_read(this: &Object) -> Result<bool> {
            Ok(position(this)? < length(this)?)
        }

        /// Whether the position has reached the end.
        fn eof(this: &Object) -> Result<bool> {
            Ok(!can_read(this)?)
        }

        /// The position, from 0.
        pub fn position(this: &Object) -> Result<i64> {
            this.integer("position")
        }

        /// The number of elements when the cursor was made.
        pub fn length(this: &Object) -> Result<i64> {
            this.integer("length")
        }
    );
}

fn unread(this: &Object) -> Result<std::ops::Range<usize>> {
    Ok(at_least_zero(position(this)?)..at_least_zero(length(this)?))
}
