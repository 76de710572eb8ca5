//! The table of globals.

mod unset;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;

use super::Interp;
use crate::error::{Error, Kind, Result};
use crate::heap::{Handle, Heap, Scalar, ValueCell};
use crate::syntax::ast::Name;
use crate::value::{PackageRef, SharedCell, Table, Value};
pub(crate) use unset::GlobalUse;

pub(crate) struct Global {
    /// Its address never changes, so nodes read it as they read a local.
    pub cell: Handle<ValueCell>,
    pub name: Name,
    pub is_constant: Cell<bool>,
    /// The variable of this bare name in the package that last defined one.
    pub package_variable: RefCell<Option<Rc<Global>>>,
}

impl Global {
    #[inline]
    pub fn get(&self) -> Option<Value> {
        Some(self.cell.get()).filter(|value| !value.is_unset())
    }

    pub fn is_set(&self) -> bool {
        self.get().is_some()
    }

    pub fn assign(&self, heap: &mut Heap, value: Value) -> Result<()> {
        if self.is_constant.get() {
            let message = format!("`{}` is a constant, so it cannot be assigned", self.name);
            return Err(Error::new(Kind::InvalidOperation, message));
        }
        self.cell.set(heap, value);
        Ok(())
    }
}

#[derive(Default)]
pub(crate) struct Globals {
    slots: HashMap<Name, Rc<Global>>,
    /// The packages that scripts have declared or referred to.
    pub(super) packages: HashMap<Name, Value>,
}

impl Globals {
    /// A reference to the package, which exists from now on.
    pub fn declare_package(&mut self, name: &str) -> Value {
        let reference = self.packages.entry(name.into());
        let reference = reference.or_insert_with_key(|name| PackageRef::create(name.clone()));
        reference.clone()
    }

    pub(super) fn clear(&mut self, heap: &mut Heap) {
        for global in self.slots.values() {
            global.cell.set(heap, Value::NULL);
        }
    }
}

impl Interp {
    /// The global of a full name. The library's names enter the table on first mention, so start-up
    /// registers nothing.
    pub(crate) fn slot_of(&mut self, name: &str) -> Rc<Global> {
        if let Some(global) = self.globals.slots.get(name) {
            return global.clone();
        }
        let value = self.first_value(name).unwrap_or(Scalar::UNSET.to_value());
        let global = Rc::new(Global {
            cell: SharedCell::create(value),
            name: name.into(),
            is_constant: Cell::new(false),
            package_variable: RefCell::new(None),
        });
        self.globals
            .slots
            .insert(global.name.clone(), global.clone());
        global
    }

    fn first_value(&mut self, name: &str) -> Option<Value> {
        let library = self.library();
        if name == "global" {
            return Some(Table::new().into());
        }
        let function = library.function(name).map(Value::from);
        function
            .or_else(|| (library.other_global)(name)?.ok())
            .or_else(|| {
                let in_package = name
                    .rsplit_once("::")
                    .filter(|it| library.package(it.0).is_some());
                Some(self.library_struct(in_package.map_or(name, |it| it.1)))
                    .filter(|it| !it.is_null())
            })
    }

    /// The value of a global, by its full name.
    pub fn global(&mut self, name: &str) -> Option<Value> {
        self.slot_of(name).get()
    }

    /// Stores even to a constant.
    pub fn set_global(&mut self, name: &str, value: Value) {
        self.slot_of(name).cell.set(&mut self.heap, value);
    }

    /// The full names of all globals that have a value, the library's included.
    pub fn global_names(&self) -> Vec<Name> {
        let library = self.library();
        let own = self.globals.slots.values().filter(|global| global.is_set());
        let mut names: Vec<Name> = own.map(|global| global.name.clone()).collect();
        names.extend(
            library
                .functions
                .iter()
                .copied()
                .flatten()
                .map(|native| native.name.into()),
        );
        names.extend(library.structs.iter().map(|module| module.name.into()));
        for package in library.packages {
            names.extend(
                package
                    .functions()
                    .map(|native| format!("{}::{}", package.name, native.name).into()),
            );
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    /// A reference to the package of this name, if there is one.
    pub(crate) fn package(&mut self, name: &str) -> Option<Value> {
        let known = self.globals.packages.get(name).cloned();
        known.or_else(|| {
            self.library()
                .package(name)
                .map(|_| self.globals.declare_package(name))
        })
    }

    fn member_slot(&mut self, owner: &Value, name: &Value, action: &str) -> Result<Rc<Global>> {
        let name = name.as_str().unwrap_or_default();
        if let Some(package) = owner.as_package() {
            return Ok(self.slot_of(&format!("{}::{name}", package.name)));
        }
        let message = format!("cannot {action} `.{name}` of {}", owner.describe());
        let error = Error::new(Kind::InvalidOperation, message);
        match self.library().method(owner.kind(), name) {
            Some(_) => Err(error.with_help(format!("a method needs parentheses: `.{name}()`"))),
            None => Err(error),
        }
    }

    /// `owner.name`, for an owner that has neither fields nor keys.
    #[cold]
    pub(crate) fn package_member(&mut self, owner: &Value, name: &Value) -> Result<Value> {
        Ok(self.member_slot(owner, name, "read")?.get().into())
    }

    #[cold]
    pub(crate) fn set_package_member(
        &mut self,
        owner: &Value,
        name: &Value,
        value: Value,
    ) -> Result<()> {
        self.member_slot(owner, name, "set")?
            .assign(&mut self.heap, value)
    }
}
