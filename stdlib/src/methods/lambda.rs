//! The methods of functions and lambdas.

use kiwi_lang::value::{List, Table};
use kiwi_lang::{Result, Value, natives};

natives!(
    /// Calls the function with the elements of `args`.
    fn call(#[interp] interp: &mut Interp, function: &Value, args: &List) -> Result<Value> {
        interp.call(function, &args.to_vec())
    }

    /// The function itself.
    fn to_lambda(function: &Value) -> &Value {
        function
    }

    /// A hashmap for each parameter, with its `name`, a null `default_value` and its `position`.
    fn parameters(function: &Value) -> Value {
        let signature = function.signature().unwrap_or_default();
        let names = signature.parameters.into_iter().map(|(name, _)| name);
        let describe = |(position, name): (usize, String)| {
            Table::from_iter([
                ("name", name.into()),
                ("default_value", Value::NULL),
                ("position", position.into()),
            ])
        };
        names.enumerate().map(describe).collect()
    }

    /// Always `"any"`: type hints are not kept.
    fn returns(_function: &Value) -> &'static str {
        "any"
    }
);
