//! Finds what `receiver.name(…)` calls.

use std::rc::{Rc, Weak};

use foldhash::HashMap;
use indexmap::IndexSet;

use super::{Flow, Global, Interp};
use crate::error::{Error, Kind, Result};
use crate::source::Span;
use crate::syntax::ast::{Function, Name};
use crate::value::{
    Arguments, Class, Fault, InlineForm, Library, Native, Object, Selector, Type, Value, View,
};

/// How many methods of one name an inlined call may tell apart.
const MOST_METHODS: usize = 4;

/// What an interpreter knows of method names.
pub(crate) struct Selectors {
    /// By selector.
    names: IndexSet<Name, foldhash::fast::FixedState>,
    inline_forms: Vec<(&'static str, InlineForm)>,
    /// The methods that scripts have declared, by their names.
    declared: HashMap<Name, Vec<Weak<Function>>>,
}

impl Selectors {
    pub(super) fn new(library: &Library) -> Selectors {
        let methods = library.methods.iter().flat_map(|set| set.natives);
        let inline_forms = methods.filter_map(|native| Some((native.name, native.inline_form?)));
        Selectors {
            names: Selector::fixed_names().map(Name::from).collect(),
            inline_forms: inline_forms.collect(),
            declared: HashMap::default(),
        }
    }

    pub fn get(&mut self, name: &str) -> Selector {
        let known = self.names.get_index_of(name);
        Selector(known.unwrap_or_else(|| self.names.insert_full(name.into()).0) as u32)
    }

    pub fn inline_form(&self, name: &str) -> Option<InlineForm> {
        Some(self.inline_forms.iter().find(|it| it.0 == name)?.1)
    }

    pub fn note_method(&mut self, method: &Rc<Function>) {
        let name = method.name.clone().unwrap_or_default();
        let methods = self.declared.entry(name).or_default();
        methods.retain(|it| it.upgrade().is_some_and(|it| !Rc::ptr_eq(&it, method)));
        if methods.len() <= MOST_METHODS {
            methods.push(Rc::downgrade(method));
        }
    }

    /// What a call of this name is likely to find in an object. Nothing if there are too many.
    pub fn methods_named(&self, name: &str) -> Vec<Rc<Function>> {
        let methods = self
            .declared
            .get(name)
            .filter(|it| it.len() <= MOST_METHODS);
        Vec::from_iter(methods.into_iter().flatten().filter_map(Weak::upgrade))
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
                let function = Some(self.slot_of(&full_name)).filter(|global| global.is_set());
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
        let global = self.slot_of(&full_name);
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
            View::Object(object) => object.field(&name.into()),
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
        let name = |(Selector(index), _): &(_, _)| self.selectors.names[*index as usize].clone();
        let mut names: Vec<Name> = class.methods().map(name).collect();
        names.retain(|name| {
            name.starts_with(|first: char| !first.is_ascii_punctuation() || first == '_')
        });
        names
    }

    /// A method that a struct defines or inherits.
    pub fn struct_method(&mut self, class: &Class, name: &str) -> Option<Value> {
        class.method(self.selectors.get(name)).cloned()
    }

    /// The names of the methods of an object's struct.
    pub fn method_names(&self, object: &Object) -> Vec<Name> {
        self.methods_of_class(object.class())
    }

    /// `receiver.name(arguments)`. The name is looked up on each call.
    pub fn call_method(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &[Value],
    ) -> Result<Value> {
        let selector = self.selectors.get(name);
        let target = self.find_method(receiver, name, selector)?;
        let arguments = arguments.to_vec().into();
        self.enter(|it| it.call_target(target, receiver.clone(), arguments, Span::default()))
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
        self.check_interrupt(&span)?;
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
}
