//! The `Hashable` struct.

use kiwi_lang::value::{Object, Table};
use kiwi_lang::{Value, natives};

natives!(
    /// A hashmap of the object's fields, in the order they were first set.
    fn to_hash(this: &Object) -> Table {
        this.names()
            .iter()
            .filter_map(Value::as_str)
            .zip(this.values())
            .collect()
    }
);
