//! Functions, methods and generators. A generator runs on a stack of its own.

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::Rc;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use kiwi_lang::syntax::ast::{Argument, ArgumentKind, Function, Name};

use super::scopes::{Frame, Surroundings, survey_of};
use super::survey::Survey;
use super::value::{Map, Object, Struct, Value, list};
use super::{Flow, Jump, fail};

/// Generated programs stay well below this, and the stacks have room for it.
const MAX_CALL_DEPTH: u32 = 60;
const GENERATOR_STACK: usize = 16 << 20;

pub struct Closure {
    function: Rc<Function>,
    survey: Rc<Survey>,
    around: Surroundings,
}

/// `@`, and the struct that holds the method.
#[derive(Clone)]
pub struct Receiver {
    pub object: Rc<Object>,
    pub holder: Rc<Struct>,
}

#[derive(Default)]
pub struct Arguments {
    pub positional: Vec<Value>,
    named: Vec<(Name, Value)>,
}

impl<const N: usize> From<[Value; N]> for Arguments {
    fn from(values: [Value; N]) -> Arguments {
        Arguments {
            positional: values.into(),
            named: Vec::new(),
        }
    }
}

/// Evaluates code in a frame.
pub struct Walker<'a> {
    pub frame: Rc<Frame>,
    /// Only a generator's own code has one.
    pub yielder: Option<&'a Yielder<(), Value>>,
}

impl Deref for Walker<'_> {
    type Target = Rc<Frame>;

    fn deref(&self) -> &Rc<Frame> {
        &self.frame
    }
}

/// Empty once it has finished, and borrowed while it runs.
pub struct Generator(RefCell<Option<Coroutine<(), Value, Flow>>>);

impl Generator {
    pub fn resume(&self) -> Flow<Option<Value>> {
        let Ok(mut state) = self.0.try_borrow_mut() else {
            return fail("Runtime");
        };
        match state.as_mut().map(|coroutine| coroutine.resume(())) {
            None => Ok(None),
            Some(CoroutineResult::Yield(value)) => Ok(Some(value)),
            Some(CoroutineResult::Return(outcome)) => {
                *state = None;
                outcome.map(|_| None)
            }
        }
    }

    pub fn abandon(&self) {
        self.0.take();
    }
}

impl Walker<'_> {
    pub fn closure(&self, function: &Rc<Function>) -> Rc<Closure> {
        Rc::new(Closure {
            function: function.clone(),
            survey: survey_of(function).into(),
            around: self.surroundings(),
        })
    }

    pub fn arguments(&self, written: &[Argument]) -> Flow<Arguments> {
        let mut arguments = Arguments::default();
        for argument in written {
            match (&argument.kind, self.eval(&argument.value)?) {
                (ArgumentKind::Named(name), value) => arguments.named.push((name.clone(), value)),
                (ArgumentKind::Spread, Value::List(items)) => {
                    arguments.positional.extend(items.borrow().clone())
                }
                (_, value) => arguments.positional.push(value),
            }
        }
        Ok(arguments)
    }

    pub fn call(&self, callee: &Value, arguments: Arguments) -> Flow {
        match callee {
            Value::Closure(closure) => self.enter(closure, closure.around.receiver(), arguments),
            Value::Native(name) => super::methods::call_native(name, &arguments.positional),
            Value::Struct(class) => {
                let object = Rc::new(Object {
                    class: class.clone(),
                    fields: Map::default(),
                });
                self.call_own_method(&object, class, "new", arguments)
                    .transpose()?;
                Ok(Value::Object(object))
            }
            Value::Null => fail("FunctionUndefined"),
            _ => fail("InvalidOperation"),
        }
    }

    /// None if neither `class` nor a base of it has the method.
    pub fn call_own_method(
        &self,
        object: &Rc<Object>,
        class: &Rc<Struct>,
        name: &str,
        arguments: Arguments,
    ) -> Option<Flow> {
        let (method, holder) = class.method(name)?;
        Some(self.enter(
            &method,
            Some(Receiver {
                object: object.clone(),
                holder,
            }),
            arguments,
        ))
    }

    fn enter(&self, closure: &Closure, receiver: Option<Receiver>, arguments: Arguments) -> Flow {
        let walker = Walker {
            frame: Frame::of_call(&closure.survey, &closure.around, receiver),
            yielder: None,
        };
        let function = closure.function.clone();
        walker.bind_arguments(&function, arguments)?;
        if closure.survey.has_yield {
            let stack = DefaultStack::new(GENERATOR_STACK).unwrap();
            let coroutine = Coroutine::with_stack(stack, move |yielder, ()| {
                let (frame, yielder) = (walker.frame, Some(yielder));
                Walker { frame, yielder }.run_body(&function)
            });
            let generator = Rc::new(Generator(RefCell::new(Some(coroutine))));
            self.world.generators.borrow_mut().push(generator.clone());
            return Ok(Value::Generator(generator));
        }
        let depth = self.world.depth.replace(self.world.depth.get() + 1);
        if depth > MAX_CALL_DEPTH {
            return Err(Jump::Unjudged("its calls nest too deeply"));
        }
        let outcome = walker.run_body(&function);
        self.world.depth.set(depth);
        outcome
    }

    fn bind_arguments(
        &self,
        function: &Function,
        Arguments { positional, named }: Arguments,
    ) -> Flow<()> {
        let is_parameter = |name: &Name| {
            function
                .parameters
                .iter()
                .any(|parameter| parameter.variable.name == *name)
        };
        if !named.iter().all(|(name, _)| is_parameter(name)) {
            return fail("Runtime");
        }
        let mut positional = positional.into_iter();
        for parameter in &function.parameters {
            let by_name = named
                .iter()
                .find(|(name, _)| *name == parameter.variable.name);
            let value = by_name
                .map(|(_, value)| value.clone())
                .or_else(|| positional.next());
            if value.is_none() && parameter.value.is_none() && !named.is_empty() {
                return fail("ParameterCountMismatch");
            }
            self.write(&parameter.variable.name, value.unwrap_or_default())?;
        }
        function
            .rest
            .as_ref()
            .map_or(Ok(()), |rest| self.write(&rest.name, list(positional)))
    }

    fn run_body(&self, function: &Function) -> Flow {
        for parameter in &function.parameters {
            if let (Some(default), Value::Null) =
                (&parameter.value, self.read(&parameter.variable.name)?)
            {
                self.write(&parameter.variable.name, self.eval(default)?)?;
            }
        }
        match self.block(&function.body) {
            Err(Jump::Return(value)) => Ok(value),
            outcome => outcome,
        }
    }
}
