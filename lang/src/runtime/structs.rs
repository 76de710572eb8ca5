//! What `struct` and `enum` statements make, and the library's structs.

use super::Interp;
use crate::error::{Error, Kind, Result};
use crate::syntax::ast::{BinaryOp, Name};
use crate::value::{Class, Definition, Table, Value};

impl Interp {
    pub(crate) fn define_struct(
        &mut self,
        definition: Definition,
        methods: Vec<(Name, Value)>,
    ) -> Result<Value> {
        if let Some(base) = definition
            .base
            .as_class()
            .filter(|_| !definition.is_abstract)
        {
            let is_missing = |required: &&Name| methods.iter().all(|(name, _)| name != *required);
            if let Some(missing) = base.definition.abstract_methods.iter().find(is_missing) {
                let (name, base) = (&definition.name, base.name());
                let message =
                    format!("`{name}` must define `{missing}`, which is abstract in `{base}`");
                return Err(Error::new(Kind::AbstractMethod, message));
            }
        }
        let by_selector = |(name, method): (Name, Value)| (self.selectors.get(&name), method);
        let methods = methods.into_iter().map(by_selector).collect();
        Ok(Class::define(definition, methods, self.empty_shape.clone()))
    }

    /// The value of an enum's member that is given none.
    pub(crate) fn successor(&mut self, previous: Option<&Value>) -> Result<Value> {
        previous.map_or(Ok(0.into()), |previous| {
            self.binary(BinaryOp::Add, previous, &1.into())
        })
    }

    /// The library's struct of this name, even if a script hides it; null if there is none.
    pub fn library_struct(&mut self, name: &str) -> Value {
        let Some(module) = self
            .library()
            .structs
            .iter()
            .find(|module| module.name == name)
        else {
            return Value::NULL;
        };
        let class = self.library_structs.entry(module.name).or_insert_with(|| {
            let definition = Definition {
                name: name.into(),
                statics: Table::new().into(),
                ..Definition::default()
            };
            let methods = module
                .functions()
                .map(|native| (self.selectors.get(native.name), native.into()));
            Class::define(definition, methods.collect(), self.empty_shape.clone())
        });
        class.clone()
    }
}
