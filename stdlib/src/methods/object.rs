//! The methods that an object has when its struct has none of the same name.

use kiwi_lang::value::Object;
use kiwi_lang::{Error, Kind, Result, Value, natives};

natives!(
    /// The names of the fields, in the order they were first set.
    fn keys(object: &Object) -> Vec<Value> {
        object.names()
    }

    /// The values of the fields.
    fn values(object: &Object) -> Vec<Value> {
        object.values()
    }

    /// Whether the field exists.
    fn has_key(object: &Object, name: &str) -> bool {
        object.field(&field_name(name)).is_some()
    }

    /// The field, or `fallback` if there is none.
    fn get(object: &Object, name: &str, fallback: Option<&Value>) -> Option<Value> {
        object
            .field(&field_name(name))
            .or_else(|| fallback.cloned())
    }

    /// Writes a field that already exists.
    fn set(#[heap] heap: &mut Heap, object: &Object, name: &str, value: Value) -> Result<()> {
        if !has_key(object, name) {
            let message = format!("`{}` has no field `{name:.40}`", object.class().name());
            let names = object.names();
            let names = names.iter().filter_map(Value::as_str);
            return Err(Error::new(Kind::VariableUndefined, message).suggesting(name, names));
        }
        object.set(heap, &field_name(name), value);
        Ok(())
    }
);

fn field_name(name: &str) -> Value {
    name.strip_prefix('@').unwrap_or(name).into()
}
