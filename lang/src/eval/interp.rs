//! One interpreter, and what natives and programs can ask of it.

use std::any::{Any, TypeId};
use std::rc::Rc;
use std::{io, mem};

use foldhash::HashMap;

use super::code::{Built, Code};
use super::events::Events;
use super::globals::Globals;
use super::methods::Selectors;
use super::node::{Flow, Unwind};
use super::profile::{self, Counter, Sampler, Tracked};
use super::scripts::Scripts;
use super::{Arguments, Process, call};
use crate::error::{Error, Kind, Result};
use crate::host::{Host, Stream};
use crate::source::Span;
use crate::syntax::ast::Name;
use crate::value::{Fault, Library, Native, Value, collect_cycles};
use crate::{interrupt, stack};

/// A larger text buffer is freed after use.
const MAX_KEPT_BUFFER: usize = 1 << 16;

/// Use it inside [`stack::run`] or a [`Fiber`](stack::Fiber).
pub struct Interp {
    pub process: Process,
    library: &'static Library,
    host: Rc<dyn Host>,
    states: HashMap<TypeId, Box<dyn Any>>,
    pub(super) buffer: String,
    stack_limit: usize,
    /// The error that is on its way out.
    pub(super) error: Option<Error>,
    /// The outcome of a `return`, `break` or `next` that is on its way out of an operand.
    pub(super) jump: Option<Value>,
    pub(super) is_profiling: bool,
    /// While profiling, by the address of the native.
    pub(super) native_counters: HashMap<usize, Rc<Counter>>,
    pub(super) is_specialising: bool,
    pub(super) globals: Globals,
    pub(super) selectors: Selectors,
    /// One value for each name used as a key or field, so that a match is usually the same address.
    pub(super) names: HashMap<Name, Value>,
    pub(super) library_structs: HashMap<&'static str, Value>,
    pub(super) built: Built,
    pub(super) events: Events,
    pub(super) scripts: Scripts,
}

/// Calls one function many times, as cheaply as a call written in Kiwi. It outlives `drop_trees`.
pub struct Caller(Value);

impl Caller {
    pub fn new(function: &Value) -> Caller {
        Caller(function.clone())
    }

    #[inline(always)]
    pub fn call<const N: usize>(
        &mut self,
        interp: &mut Interp,
        arguments: [Value; N],
    ) -> Result<Value> {
        interp.enter(
            #[inline(always)]
            |vm| call::invoke(&self.0, arguments, vm, &Span { start: 0, end: 0 }),
        )
    }
}

impl Interp {
    pub fn new(library: &'static Library, host: Rc<dyn Host>) -> Interp {
        Interp {
            process: Process::default(),
            library,
            host,
            states: HashMap::default(),
            buffer: String::new(),
            stack_limit: 0,
            error: None,
            jump: None,
            is_profiling: false,
            native_counters: HashMap::default(),
            is_specialising: true,
            globals: Globals::default(),
            selectors: Selectors::default(),
            names: HashMap::default(),
            library_structs: HashMap::default(),
            built: Built::default(),
            events: Events::default(),
            scripts: Scripts::default(),
        }
    }

    /// Builds trees from general nodes alone. They define what the specialised ones must do.
    pub fn without_specialised_nodes(mut self) -> Interp {
        self.is_specialising = false;
        self
    }

    pub fn library(&self) -> &'static Library {
        self.library
    }

    pub fn host(&self) -> &Rc<dyn Host> {
        &self.host
    }

    /// A package's own state in this interpreter, made on first use.
    pub fn state<T: Any + Default>(&mut self) -> &mut T {
        let state = self.states.entry(TypeId::of::<T>());
        let state = state.or_insert_with(|| Box::new(T::default()));
        state
            .downcast_mut()
            .expect("states are stored by their type")
    }

    /// Writes the script's output, unless it is muted.
    pub fn print(&mut self, text: &str) -> Result<()> {
        self.write(Stream::Out, text)
    }

    pub fn write(&mut self, stream: Stream, text: &str) -> Result<()> {
        if self.process.muted {
            return Ok(());
        }
        self.host.write(stream, text).map_err(output_error)
    }

    /// Call before waiting, and after a line of progress.
    pub fn flush(&mut self) -> Result<()> {
        self.host.flush().map_err(output_error)
    }

    /// Calls a function, or a struct to make an object.
    pub fn call(&mut self, function: &Value, arguments: &[Value]) -> Result<Value> {
        let mut caller = Caller::new(function);
        match arguments {
            [] => caller.call(self, []),
            [first] => caller.call(self, [first.clone()]),
            [first, second] => caller.call(self, [first.clone(), second.clone()]),
            _ => self.call_with(function, arguments.to_vec().into()),
        }
    }

    pub fn call_with(&mut self, function: &Value, arguments: Arguments) -> Result<Value> {
        self.enter(|vm| vm.call_general(function, arguments, Span::default()))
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
        self.enter(|vm| vm.call_target(target, receiver.clone(), arguments, Span::default()))
    }

    /// Starts tracking calls, in code that is entered from now on. Returns false if tracking is
    /// already on.
    pub fn start_profile(&mut self, sampler: Sampler) -> bool {
        let has_started = profile::start(sampler);
        if has_started {
            self.is_profiling = true;
            self.drop_trees();
        }
        has_started
    }

    /// Stops tracking, and gives the functions by index.
    pub fn stop_profile(&mut self) -> Vec<Tracked> {
        self.is_profiling = false;
        self.native_counters.clear();
        self.drop_trees();
        profile::stop()
    }

    /// Lends an empty string whose memory is reused.
    #[inline]
    pub(crate) fn with_buffer<T>(&mut self, work: impl FnOnce(&mut Interp, &mut String) -> T) -> T {
        let mut buffer = mem::take(&mut self.buffer);
        let result = work(self, &mut buffer);
        if buffer.capacity() <= MAX_KEPT_BUFFER {
            buffer.clear();
            self.buffer = buffer;
        }
        result
    }
}

/// How errors pass between Rust's results and the evaluator's.
impl Interp {
    /// Goes from Rust into the evaluator, on whichever stack this is.
    #[inline(always)]
    pub(super) fn enter<T>(&mut self, work: impl FnOnce(&mut Interp) -> Flow<T>) -> Result<T> {
        let outer_limit = mem::replace(&mut self.stack_limit, stack::limit());
        let outcome = work(self);
        self.stack_limit = outer_limit;
        outcome.map_err(|Unwind| {
            self.error
                .take()
                .expect("an unwinding call has parked its error")
        })
    }

    #[inline(always)]
    pub(super) fn check<T>(&mut self, result: Result<T>, span: Span) -> Flow<T> {
        result.map_err(|error| self.fail(error, span))
    }

    pub(super) fn park(&mut self, error: Error) -> Unwind {
        self.error = Some(error);
        Unwind
    }

    /// The default span stands for a call from Rust, which has no place in the source.
    #[cold]
    #[inline(never)]
    pub(super) fn fail(&mut self, error: Error, span: Span) -> Unwind {
        self.park(if span == Span::default() {
            error
        } else {
            error.at(span)
        })
    }

    #[cold]
    #[inline(never)]
    pub(super) fn fail_in_native(
        &mut self,
        native: &Native,
        is_method: bool,
        error: Error,
        span: Span,
    ) -> Unwind {
        if is_method && *error.kind() == Kind::ParameterTypeMismatch && error.location().is_none() {
            let kind = (self.library.method_fault)(native.name, Fault::ArgumentType);
            return self.fail(error.with_kind(kind), span);
        }
        self.fail(error, span)
    }

    /// Notes that the parked error has left `code`, which was called at `span`.
    #[cold]
    #[inline(never)]
    pub(super) fn leave(&mut self, code: &Code, span: Span) -> Unwind {
        let mut error = self
            .error
            .take()
            .expect("an unwinding body has parked its error");
        error.leave(&code.title, &code.source, code.span);
        self.fail(error, span)
    }

    #[inline(always)]
    pub(super) fn check_depth(&mut self, span: Span) -> Flow<()> {
        let marker = mem::MaybeUninit::<u8>::uninit();
        self.check_depth_at(marker.as_ptr().addr(), &span)
    }

    /// `address` is that of something on the stack. It also notices Ctrl-C.
    #[inline(always)]
    pub(super) fn check_depth_at(&mut self, address: usize, span: &Span) -> Flow<()> {
        if address < self.stack_limit || interrupt::is_requested() {
            return Err(self.refuse_to_go_on(*span));
        }
        Ok(())
    }

    #[cold]
    #[inline(never)]
    pub(super) fn refuse_to_go_on(&mut self, span: Span) -> Unwind {
        let error = interrupt::check().err().unwrap_or_else(Error::too_deep);
        self.fail(error, span)
    }
}

impl Drop for Interp {
    fn drop(&mut self) {
        self.globals.clear();
        self.states.clear();
        self.events = Events::default();
        collect_cycles();
    }
}

/// A closed pipe means that the reader has seen enough, so the run ends quietly.
pub fn output_error(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::BrokenPipe => Error::new(Kind::Exit(0), ""),
        _ => Error::new(Kind::Output, format!("cannot write the output: {cause}")),
    }
}
