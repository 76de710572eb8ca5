//! Finds what `receiver.name(…)` calls.

use std::rc::Rc;

use foldhash::HashMap;

use super::globals::Global;
use super::node::Flow;
use super::{Arguments, Interp, call};
use crate::error::{Error, Kind, Result};
use crate::source::Span;
use crate::syntax::ast::{BinaryOp, Name};
use crate::value::{Class, Fault, Native, Object, Selector, Type, Value, View};

/// Gives each method name its selector.
#[derive(Default)]
pub(crate) struct Selectors(HashMap<Name, Selector>);

impl Selectors {
    pub fn get(&mut self, name: &str) -> Selector {
        if let Some(selector) = Selector::fixed(name).or_else(|| self.0.get(name).copied()) {
            return selector;
        }
        let selector = Selector(Selector::FIRST_FREE + self.0.len() as u32);
        self.0.insert(name.into(), selector);
        selector
    }
}

/// What a method name means for a receiver.
#[derive(Clone)]
pub(crate) enum Target {
    /// A method of a struct, or a function of a standard package that extends a type.
    Method(Value),
    /// A built-in method, which ignores argument names and checks their count.
    BuiltIn(&'static Native),
    /// A script's extension of a type, which a later one may replace.
    Extension(Rc<Global>),
    /// A package's function, which does not take the receiver.
    Function(Rc<Global>),
    /// A struct's method called on the struct, which gets an empty object.
    Static(Value),
    Construct,
}

impl Interp {
    pub(crate) fn find_method(
        &mut self,
        receiver: &Value,
        name: &str,
        selector: Selector,
    ) -> Result<Target> {
        let library = self.library();
        let built_in = || library.method(receiver.kind(), name).map(Target::BuiltIn);
        let (found, kind) = match receiver.view() {
            View::Object(object) => {
                let own = object.class().method(selector).cloned().map(Target::Method);
                (own.or_else(built_in), Kind::UnimplementedMethod)
            }
            View::Class(class) => {
                let own = match selector {
                    Selector::NEW if !class.definition.is_enum => Some(Target::Construct),
                    _ => class.method(selector).cloned().map(Target::Static),
                };
                (own.or_else(built_in), Kind::UnimplementedMethod)
            }
            View::Package(package) => {
                let full_name = format!("{}::{name}", package.name);
                let function =
                    Some(self.globals.get(&full_name, library)).filter(|global| global.is_set());
                (
                    function.map(Target::Function).or_else(built_in),
                    Kind::FunctionUndefined,
                )
            }
            _ if library.has_method(name) => {
                (built_in(), (library.method_fault)(name, Fault::Receiver))
            }
            _ => (
                self.extension(receiver.kind(), name),
                Kind::FunctionUndefined,
            ),
        };
        found.ok_or_else(|| self.no_such_method(receiver, name, kind))
    }

    fn extension(&mut self, receiver: Type, name: &str) -> Option<Target> {
        let full_name = format!("{}::{name}", receiver.name());
        if let Some(native) = self.library().function(&full_name) {
            return Some(Target::Method(native.into()));
        }
        let global = self.globals.get(&full_name, self.library());
        global
            .get()
            .is_some_and(|value| value.is_function())
            .then_some(Target::Extension(global))
    }

    #[cold]
    fn no_such_method(&self, receiver: &Value, name: &str, kind: Kind) -> Error {
        let library = self.library();
        let mut known: Vec<Name> = library
            .methods_of(receiver.kind())
            .map(|native| native.name.into())
            .collect();
        let package = receiver
            .as_package()
            .map_or(receiver.kind().name(), |package| &package.name);
        let prefix = format!("{package}::");
        known.extend(
            self.global_names()
                .iter()
                .filter_map(|name| name.strip_prefix(&prefix))
                .map(Name::from),
        );
        let class = receiver
            .as_class()
            .or(receiver.as_object().map(Object::class));
        known.extend(
            class
                .into_iter()
                .flat_map(|class| self.methods_of_class(class)),
        );

        let message = format!("{} has no method `{name}`", receiver.describe());
        let error = Error::new(kind, message)
            .with_label("no such method")
            .suggesting(name, known);
        let stored = match receiver.view() {
            View::Map(map) => map.field(name),
            View::Object(object) => object.get(&name.into()),
            _ => None,
        };
        if stored.is_some_and(|stored| stored.is_function()) {
            return error.with_help(format!(
                "to call the function stored there, write `(x.{name})(…)`"
            ));
        }
        error
    }

    fn methods_of_class(&self, class: &Class) -> Vec<Name> {
        let new = class.method(Selector::NEW).map(|_| "new".into());
        let to_string = class
            .method(Selector::TO_STRING)
            .map(|_| "to_string".into());
        let others = self
            .selectors
            .0
            .iter()
            .filter(|(_, selector)| class.method(**selector).is_some());
        others
            .map(|(name, _)| name.clone())
            .chain(new)
            .chain(to_string)
            .collect()
    }

    /// A method that a struct defines or inherits.
    pub fn struct_method(&mut self, class: &Class, name: &str) -> Option<Value> {
        class.method(self.selectors.get(name)).cloned()
    }

    /// The names of the methods of an object's struct.
    pub fn method_names(&self, object: &Object) -> Vec<Name> {
        self.methods_of_class(object.class())
    }

    pub(crate) fn call_target(
        &mut self,
        target: Target,
        receiver: Value,
        arguments: Arguments,
        span: Span,
    ) -> Flow {
        match target {
            Target::Method(method) => self.call_general(&method, arguments.after(receiver), span),
            Target::Extension(global) => {
                self.call_general(&global.get().into(), arguments.after(receiver), span)
            }
            Target::Function(global) => self.call_general(&global.get().into(), arguments, span),
            Target::Construct => self.call_general(&receiver, arguments, span),
            Target::Static(method) => {
                let object = receiver.as_class().map(Object::create).into();
                self.call_general(&method, arguments.after(object), span)
            }
            Target::BuiltIn(native) => self.call_built_in(native, arguments.after(receiver), span),
        }
    }

    fn call_built_in(&mut self, native: &'static Native, arguments: Arguments, span: Span) -> Flow {
        let count = arguments.positional.len();
        if !native.arity().contains(&count) {
            return Err(self.fail(self.wrong_count(native, count), span));
        }
        let result = self.call_native(native, &arguments.positional);
        result.map_err(|error| self.fail_in_native(native, true, error, span))
    }

    #[cold]
    fn wrong_count(&self, native: &Native, count: usize) -> Error {
        let (fewest, most) = native.arity().into_inner();
        let (fewest, given) = (fewest.saturating_sub(1), count - 1);
        let wanted = match most - 1 {
            1 if fewest == 1 => "1 argument".to_owned(),
            most if most == fewest => format!("{most} arguments"),
            _ if most == usize::MAX => format!("{fewest} or more arguments"),
            most => format!("{fewest} to {most} arguments"),
        };
        let kind = (self.library().method_fault)(native.name, Fault::ArgumentCount);
        Error::new(
            kind,
            format!("`{}` takes {wanted}, but got {given}", native.name),
        )
    }

    /// The method that overloads `op` for this left operand.
    #[inline]
    pub(crate) fn overload(&self, op: BinaryOp, left: &Value) -> Option<Value> {
        left.as_object()?
            .class()
            .method(Selector::of_operator(op))
            .cloned()
    }

    /// What an object's own `to_string` gives, if it has one.
    pub(crate) fn custom_text(&mut self, object: &Object) -> Result<Option<Value>> {
        let Some(method) = object.class().method(Selector::TO_STRING) else {
            return Ok(None);
        };
        self.enter(|vm| call::invoke(method, [object.to_value()], vm, &Span::default()))
            .map(Some)
    }
}
