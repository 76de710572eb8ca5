//! The general way to call: any callee, with any number of arguments, some of them named.

use std::rc::Rc;

use super::{Flow, Generator, Interp};
use crate::error::{Error, Kind, Result};
use crate::seam::Code;
use crate::source::Span;
use crate::syntax::ast::Function;
use crate::value::{Arguments, Class, Closure, Native, Object, Presence, Selector, Value, Wrapper};

impl Arguments {
    fn arranged(self, function: &str, parameters: &[(&str, bool)]) -> Result<Vec<Value>> {
        let unnamed = std::iter::repeat_n(None, self.positional.len());
        let names: Vec<_> = unnamed
            .chain(self.named.iter().map(|(name, _)| Some(&**name)))
            .collect();
        let positions = positions(function, parameters, &names)?;
        let mut arranged = vec![Value::NULL; positions.iter().max().map_or(0, |last| last + 1)];
        let values = self
            .positional
            .into_iter()
            .chain(self.named.into_iter().map(|(_, value)| value));
        for (position, value) in positions.into_iter().zip(values) {
            arranged[position] = value;
        }
        Ok(arranged)
    }
}

/// Where each argument goes. Named ones are placed first; the others fill the free parameters from
/// the left. A parameter is its name and whether it may be left out.
pub(crate) fn positions(
    function: &str,
    parameters: &[(&str, bool)],
    names: &[Option<&str>],
) -> Result<Vec<usize>> {
    let mut free = (0..).filter(|&position| {
        parameters
            .get(position)
            .is_none_or(|(name, _)| !names.contains(&Some(name)))
    });
    let mut place = |name: Option<&str>| match name {
        None => Ok(free.next().unwrap_or_default()),
        Some(name) => parameters
            .iter()
            .position(|known| known.0 == name)
            .ok_or_else(|| {
                let error = Error::new(
                    Kind::Runtime,
                    format!("`{function}` has no parameter `{name}`"),
                );
                error.suggesting(name, parameters.iter().map(|known| known.0))
            }),
    };
    let positions = names
        .iter()
        .map(|&name| place(name))
        .collect::<Result<Vec<_>>>()?;
    for (position, (name, is_optional)) in parameters.iter().enumerate() {
        if !is_optional && !positions.contains(&position) {
            let message = format!("`{function}` needs a value for `{name}`");
            return Err(Error::new(Kind::ParameterCountMismatch, message));
        }
    }
    Ok(positions)
}

/// The parameters of a function as `positions` takes them, a method's `@` first.
pub(crate) fn parameters_of(function: &Function) -> Vec<(&str, bool)> {
    let declared = function.parameters.iter();
    let declared = declared.map(|parameter| (&*parameter.variable.name, parameter.value.is_some()));
    function
        .scope
        .is_method
        .then_some(("@", true))
        .into_iter()
        .chain(declared)
        .collect()
}

impl Interp {
    pub(crate) fn call_general(
        &mut self,
        callee: &Value,
        arguments: Arguments,
        span: Span,
    ) -> Flow {
        self.check_depth(&span)?;
        if let Some(closure) = callee.downcast::<Closure>() {
            return self.call_closure(closure, arguments, span);
        }
        if let Some(class) = callee.as_class() {
            return self.construct_general(class, arguments, span);
        }
        let result = if let Some(native) = callee.as_native() {
            self.call_native_by_name(native, arguments)
        } else if let Some(wrapper) = callee.downcast::<Wrapper>() {
            (wrapper.call)(self, &wrapper.held, arguments)
        } else {
            Err(not_callable(callee))
        };
        self.check(result, span)
    }

    fn call_closure(&mut self, closure: &Closure, arguments: Arguments, span: Span) -> Flow {
        let code = self.code_of(closure.prototype());
        let function = &closure.prototype().function;
        let mut slots = if arguments.named.is_empty() {
            arguments.positional
        } else {
            let prototype = closure.prototype();
            let parameters = parameters_of(&prototype.function);
            self.check(arguments.arranged(&prototype.title, &parameters), span)?
        };
        let declared = usize::from(function.scope.is_method) + function.parameters.len();
        let extra = slots.split_off(declared.min(slots.len()));
        slots.reserve_exact(code.frame_size() - slots.len());
        slots.resize(code.frame_size(), Value::NULL);
        if function.rest.is_some() {
            slots[declared] = extra.into();
        }
        slots[code.layout().first_capture..][..closure.len()]
            .clone_from_slice(&closure.items_uncharged());
        self.run(code, slots, span)
    }

    /// Runs code with a value for each slot, or makes a generator of the two.
    pub(crate) fn run(&mut self, code: Rc<Code>, mut slots: Vec<Value>, span: Span) -> Flow {
        if code.layout().resume_slot.is_some() {
            return Ok(Generator::create(&mut self.heap, code, slots.into()));
        }
        code.run(0, &mut slots, self, &span)
    }

    fn call_native_by_name(
        &mut self,
        native: &'static Native,
        arguments: Arguments,
    ) -> Result<Value> {
        if arguments.named.is_empty() {
            return self.call_native(native, &arguments.positional);
        }
        let parameters = native
            .parameters
            .iter()
            .filter(|parameter| parameter.presence != Presence::Rest);
        let parameters: Vec<_> = parameters
            .map(|parameter| (parameter.name, !parameter.is_required()))
            .collect();
        self.call_native(native, &arguments.arranged(native.name, &parameters)?)
    }

    pub(crate) fn construct_general(
        &mut self,
        class: &Class,
        arguments: Arguments,
        span: Span,
    ) -> Flow {
        if class.definition.is_abstract {
            let message = format!(
                "`{}` is abstract, so it has no objects of its own",
                class.name()
            );
            return Err(self.fail(Error::new(Kind::AbstractInstantiation, message), span));
        }
        let object = Object::create(class);
        if let Some(constructor) = class.method(Selector::NEW) {
            self.call_general(constructor, arguments.after(object.clone()), span)?;
        }
        Ok(object)
    }
}

#[cold]
fn not_callable(callee: &Value) -> Error {
    let kind = if callee.is_null() {
        Kind::FunctionUndefined
    } else {
        Kind::InvalidOperation
    };
    Error::new(kind, format!("cannot call {}", callee.describe())).with_label("not a function")
}
