//! The methods of enums.

use kiwi_lang::value::{Class, FromArgument, Given, Table};
use kiwi_lang::{Error, Kind, Result, Value, natives};

struct Enum<'a>(&'a Class);

impl<'a> FromArgument<'a> for Enum<'a> {
    const TYPE: &'static str = "enum";

    fn from_value(value: &'a Value) -> Option<Self> {
        value.as_class().map(Enum)
    }
}

natives!(
    /// The number of members.
    fn size(this: Enum) -> usize {
        this.0.statics().len()
    }

    /// The names of the members, in order.
    fn keys(this: Enum) -> Vec<Value> {
        this.0.statics().keys()
    }

    /// The values of the members, in order.
    fn values(this: Enum) -> Vec<Value> {
        this.0.statics().values()
    }

    /// A hashmap from each member's name to its value.
    fn to_hashmap(this: Enum) -> Table {
        this.0.statics().table().clone()
    }

    /// The value of a member. For an unknown name, gives `fallback` or else raises `HashKeyError`.
    fn get(this: Enum, name: &Value, fallback: Given) -> Result<Value> {
        let found = this.0.statics().get(name)?.or_else(|| fallback.0.cloned());
        found.ok_or_else(|| {
            Error::new(
                Kind::HashKey,
                format!("{} names no member of `{}`", name.describe(), this.0.name()),
            )
        })
    }
);
