//! What reading an unset global means.

use std::rc::Rc;

use super::{Global, Interp};
use crate::error::{Error, Kind, Result};
use crate::heap::FrozenHeap;
use crate::syntax::ast::Name;
use crate::value::{Arguments, Value, Wrapper};

/// A mention of a global, with all that reading it may need if it is unset.
pub(crate) struct GlobalUse {
    pub global: Rc<Global>,
    /// The slots of the same name in the packages around it, innermost first.
    pub in_packages: Vec<Rc<Global>>,
    pub is_called: bool,
    /// The locals in reach, for suggestions.
    pub locals: Rc<[Name]>,
}

impl GlobalUse {
    /// Its value, or that of a package's variable that stands in for it.
    #[inline]
    pub fn find(&self) -> Option<Value> {
        let in_package = || self.in_packages.iter().find_map(|member| member.get());
        let exported = || self.global.package_variable.borrow().as_ref()?.get();
        self.global.get().or_else(in_package).or_else(exported)
    }

    /// A quick test that `find` would give nothing. It may fail although that is so.
    #[inline]
    pub fn is_surely_unset(&self, heap: &FrozenHeap) -> bool {
        let exported = self.global.package_variable.try_borrow();
        exported.is_ok_and(|variable| variable.is_none())
            && self.in_packages.is_empty()
            && self.global.cell.borrow_in(heap).is_unset()
    }

    /// `this` is null outside a method.
    pub fn read(&self, this: Value, interp: &mut Interp) -> Result<Value> {
        let name = &self.global.name;
        let as_variable_or_package = |interp: &mut Interp| {
            let nested = self.in_packages.iter().map(|member| &member.name);
            let mut packages = nested.chain([name]).filter(|_| !self.is_called);
            self.find()
                .or_else(|| packages.find_map(|name| interp.package(name)))
        };
        let mut found = as_variable_or_package(interp).or_else(|| bind(this, name, interp));
        if found.is_none() && (interp.library().load_missing)(interp, name)? {
            found = as_variable_or_package(interp);
        }
        found.ok_or_else(|| interp.undefined(name, &self.locals))
    }
}

/// The method of this name as a function that remembers its object.
fn bind(this: Value, name: &str, interp: &mut Interp) -> Option<Value> {
    let method = interp.struct_method(this.as_object()?.class(), name)?;
    let call = |interp: &mut Interp, held: &[Value], arguments: Arguments| {
        interp.call_with(&held[0], arguments.after(held[1].clone()))
    };
    Some(Wrapper::create(vec![method, this], call))
}

impl Interp {
    #[cold]
    pub(crate) fn undefined(&self, name: &str, locals: &[Name]) -> Error {
        let (package, bare) = name.rsplit_once("::").unwrap_or(("", name));
        let is_declared = self.globals.packages.contains_key(package)
            && self.library().package(package).is_none();
        if let Some(Err(out_of_scope)) =
            (self.library().other_global)(name).filter(|_| !is_declared)
        {
            return out_of_scope;
        }
        let error = Error::new(Kind::VariableUndefined, format!("`{name}` is not defined"))
            .with_label("unknown name");
        let names = self.global_names();
        if let Some(elsewhere) = names
            .iter()
            .find(|known| known.rsplit("::").next() == Some(bare))
        {
            return error.with_help(format!("did you mean `{elsewhere}`?"));
        }
        let prefix = format!("{package}::");
        let siblings: Vec<&str> = names
            .iter()
            .filter_map(|known| known.strip_prefix(&prefix))
            .collect();
        if !siblings.is_empty() {
            return error.suggesting(bare, siblings);
        }
        error.suggesting(name, names.iter().chain(locals))
    }
}
