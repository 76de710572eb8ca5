//! The static tables through which an interpreter finds its standard library.

use super::{Native, Type, Value};
use crate::error::{Kind, Result};
use crate::seam::Interp;

pub struct Library {
    /// Searched in order: the first set that suits the receiver and has the name wins.
    pub methods: &'static [MethodSet],
    /// The functions that need no package name.
    pub functions: &'static [&'static [Native]],
    pub packages: &'static [Module],
    /// Structs whose methods take the object first, `new` included. They keep their state in its
    /// fields.
    pub structs: &'static [Module],
    /// The value of a global that the tables lack (an alias or a constant), or the error that says
    /// why a name is out of scope. A package is asked for as `name::`.
    pub other_global: fn(&str) -> Option<Result<Value>>,
    /// Is asked before a global or a package (`name::`) is called unknown, and tells whether it has
    /// run something that may define it.
    pub load_missing: fn(&mut Interp, &str) -> Result<bool>,
    /// The error type for a wrong call of the built-in method of this name.
    pub method_fault: fn(&str, Fault) -> Kind,
}

/// The built-in methods of some types.
pub struct MethodSet {
    /// What the reference calls it.
    pub title: &'static str,
    /// Empty for every type.
    pub receivers: &'static [Type],
    pub natives: &'static [Native],
}

/// A package or a struct.
pub struct Module {
    pub name: &'static str,
    pub doc: &'static str,
    pub natives: &'static [&'static [Native]],
}

/// What is wrong with a method call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Receiver,
    ArgumentCount,
    ArgumentType,
}

impl Module {
    pub fn functions(&self) -> impl Iterator<Item = &'static Native> + use<> {
        self.natives.iter().copied().flatten()
    }

    pub fn function(&self, name: &str) -> Option<&'static Native> {
        self.functions().find(|native| native.name == name)
    }
}

impl Library {
    pub fn package(&self, name: &str) -> Option<&'static Module> {
        self.packages.iter().find(|package| package.name == name)
    }

    /// A global function, or a package's by its full name.
    pub fn function(&self, name: &str) -> Option<&'static Native> {
        match name.rsplit_once("::") {
            Some((package, name)) => self.package(package)?.function(name),
            None => {
                let mut functions = self.functions.iter().copied().flatten();
                functions.find(|native| native.name == name)
            }
        }
    }

    pub fn methods_of(&self, receiver: Type) -> impl Iterator<Item = &'static Native> + use<> {
        let suits =
            move |set: &&MethodSet| set.receivers.is_empty() || set.receivers.contains(&receiver);
        self.methods
            .iter()
            .filter(suits)
            .flat_map(|set| set.natives)
    }

    pub fn method(&self, receiver: Type, name: &str) -> Option<&'static Native> {
        self.methods_of(receiver).find(|native| native.name == name)
    }

    /// What a profile calls a native.
    pub fn full_name(&self, native: &Native) -> String {
        let has_it = |module: &&Module| module.functions().any(|own| std::ptr::eq(own, native));
        if let Some(package) = self.packages.iter().find(has_it) {
            return format!("{}::{}", package.name, native.name);
        }
        let is_method = |set: &MethodSet| {
            set.natives
                .as_ptr_range()
                .contains(&std::ptr::from_ref(native))
        };
        match self.structs.iter().find(has_it) {
            Some(module) => format!("{}.{}", module.name, native.name),
            None if self.methods.iter().any(is_method) => format!(".{}", native.name),
            None => native.name.into(),
        }
    }

    /// Whether any type has a built-in method of this name, which an extension then cannot take.
    /// The methods of enums do not count.
    pub fn has_method(&self, name: &str) -> bool {
        let sets = self
            .methods
            .iter()
            .filter(|set| set.receivers != [Type::Enum]);
        let mut natives = sets.flat_map(|set| set.natives);
        natives.any(|native| native.name == name)
    }
}
