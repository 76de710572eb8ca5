//! The table of globals, and what reading an unset one means.

use std::cell::{Cell, RefCell, UnsafeCell};
use std::rc::Rc;

use foldhash::HashMap;

use super::node::{Flow, Frame};
use super::operand::Slot;
use super::{Arguments, Interp};
use crate::error::{Error, Kind, Result};
use crate::source::Span;
use crate::syntax::ast::Name;
use crate::value::{Library, PackageRef, Raw, Table, Value, Wrapper};

/// One slot. Its address never changes, so nodes read it as they read a local.
pub(crate) struct Global {
    value: UnsafeCell<Value>,
    pub name: Name,
    pub is_constant: Cell<bool>,
    /// The variable of this bare name in the package that last defined one.
    pub package_variable: RefCell<Option<Rc<Global>>>,
}

impl Global {
    pub fn address(&self) -> *mut Value {
        self.value.get()
    }

    #[inline]
    pub fn is_set(&self) -> bool {
        // SAFETY: no reference to the contents is ever kept.
        !unsafe { &*self.address() }.raw().is_unset()
    }

    #[inline]
    pub fn get(&self) -> Option<Value> {
        // SAFETY: as above.
        self.is_set().then(|| unsafe { &*self.address() }.clone())
    }

    /// Stores even to a constant.
    pub fn set(&self, value: Value) {
        // SAFETY: as above.
        drop(unsafe { self.address().replace(value) });
    }

    pub fn assign(&self, value: Value) -> Result<()> {
        if self.is_constant.get() {
            let message = format!("`{}` is a constant, so it cannot be assigned", self.name);
            return Err(Error::new(Kind::InvalidOperation, message));
        }
        self.set(value);
        Ok(())
    }
}

#[derive(Default)]
pub(crate) struct Globals {
    slots: HashMap<Name, Rc<Global>>,
    /// The packages that scripts have declared or referred to.
    packages: HashMap<Name, Value>,
}

impl Globals {
    /// The slot of a full name. The library's functions enter the table on first mention, so
    /// start-up registers nothing.
    pub fn get(&mut self, name: &str, library: &'static Library) -> Rc<Global> {
        if let Some(global) = self.slots.get(name) {
            return global.clone();
        }
        let value = match name {
            "global" => Some(Table::new().into()),
            _ => library
                .function(name)
                .map(Value::from)
                .or_else(|| (library.other_global)(name)?.ok()),
        };
        let global = Rc::new(Global {
            value: UnsafeCell::new(value.unwrap_or(Value::scalar(Raw::UNSET))),
            name: name.into(),
            is_constant: Cell::new(false),
            package_variable: RefCell::new(None),
        });
        self.slots.insert(global.name.clone(), global.clone());
        global
    }

    /// A reference to the package, which exists from now on.
    pub fn declare_package(&mut self, name: &str) -> Value {
        let reference = self.packages.entry(name.into());
        reference
            .or_insert_with_key(|name| PackageRef::create(name.clone()))
            .clone()
    }

    /// Functions hold the slots that they use, so the slots must let go of the functions first.
    pub fn clear(&mut self) {
        self.slots
            .values()
            .for_each(|global| global.set(Value::NULL));
    }
}

/// A mention of a global, with all that reading it may need if it is unset.
pub(crate) struct GlobalUse {
    pub global: Rc<Global>,
    /// The slots of the same name in the packages around it, innermost first.
    pub in_packages: Vec<Rc<Global>>,
    pub this: Option<Slot>,
    pub is_called: bool,
    /// The locals in reach, for suggestions.
    pub locals: Rc<[Name]>,
    pub span: Span,
}

impl GlobalUse {
    /// Its value, or that of a package's variable that stands in for it.
    #[inline]
    pub fn find(&self) -> Option<Value> {
        let in_package = || self.in_packages.iter().find_map(|member| member.get());
        let exported = || self.global.package_variable.borrow().as_ref()?.get();
        self.global.get().or_else(in_package).or_else(exported)
    }

    #[inline(never)]
    pub fn read(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let name = &self.global.name;
        let found = self.find().or_else(|| {
            let nested = self.in_packages.iter().map(|member| &member.name);
            nested
                .chain([name])
                .filter(|_| !self.is_called)
                .find_map(|name| vm.package(name))
        });
        let found = found.or_else(|| bind(self.this?.read(frame), name, vm));
        found.ok_or_else(|| vm.fail(vm.undefined(name, &self.locals), self.span))
    }
}

/// The method of this name as a function that remembers its object.
fn bind(this: Value, name: &str, vm: &mut Interp) -> Option<Value> {
    let method = this
        .as_object()?
        .class()
        .method(vm.selectors.get(name))?
        .clone();
    let call = |vm: &mut Interp, held: &[Value], arguments: Arguments| {
        vm.call_with(&held[0], arguments.after(held[1].clone()))
    };
    Some(Wrapper::create(vec![method, this], call))
}

impl Interp {
    /// The slot of a full name, with a library struct in it if that is what the name starts as.
    pub(crate) fn slot_of(&mut self, name: &str) -> Rc<Global> {
        let global = self.globals.get(name, self.library());
        if !global.is_set() {
            let bare = name
                .rsplit_once("::")
                .filter(|(package, _)| self.library().package(package).is_some());
            let class = self.library_struct(bare.map_or(name, |(_, bare)| bare));
            if !class.is_null() {
                global.set(class);
            }
        }
        global
    }

    /// The value of a global, by its full name.
    pub fn global(&mut self, name: &str) -> Option<Value> {
        self.slot_of(name).get()
    }

    pub fn set_global(&mut self, name: &str, value: Value) {
        self.slot_of(name).set(value);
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
        self.member_slot(owner, name, "set")?.assign(value)
    }

    #[cold]
    fn undefined(&self, name: &str, locals: &[Name]) -> Error {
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
