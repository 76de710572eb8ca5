//! One interpreter, and what natives and programs can ask of it.

use std::any::{Any, TypeId};
use std::io;
use std::path::Path;
use std::rc::Rc;

use foldhash::HashMap;

use super::Process;
use super::profile::{self, Sampler, Tracked};
use crate::error::{Error, Kind, Result};
use crate::host::{Host, Stream};
use crate::source::Source;
use crate::syntax::ast::{BinaryOp, Name};
use crate::value::{Library, Object, Value};

/// Use it inside [`stack::run`](crate::stack::run) or a [`Fiber`](crate::stack::Fiber).
pub struct Interp {
    pub process: Process,
    library: &'static Library,
    host: Rc<dyn Host>,
    states: HashMap<TypeId, Box<dyn Any>>,
    buffer: String,
}

/// The arguments of a call that may name some.
#[derive(Default)]
pub struct Arguments {
    pub positional: Vec<Value>,
    pub named: Vec<(Name, Value)>,
}

/// Calls one function many times, as cheaply as a call written in Kiwi. It outlives `drop_trees`.
pub struct Caller(Value);

impl Caller {
    pub fn new(function: &Value) -> Caller {
        Caller(function.clone())
    }

    pub fn call<const N: usize>(
        &mut self,
        interp: &mut Interp,
        arguments: [Value; N],
    ) -> Result<Value> {
        interp.call(&self.0, &arguments)
    }
}

#[expect(unused_variables)]
impl Interp {
    pub fn new(library: &'static Library, host: Rc<dyn Host>) -> Interp {
        Interp {
            process: Process::default(),
            library,
            host,
            states: HashMap::default(),
            buffer: String::new(),
        }
    }

    pub fn library(&self) -> &'static Library {
        self.library
    }
    pub fn host(&self) -> &Rc<dyn Host> {
        &self.host
    }

    /// A package's own state in this interpreter, made on first use.
    pub fn state<T: Any + Default>(&mut self) -> &mut T {
        let state = self
            .states
            .entry(TypeId::of::<T>())
            .or_insert_with(|| Box::new(T::default()));
        state
            .downcast_mut()
            .expect("states are stored by their type")
    }

    /// Writes the script's output, unless it is muted.
    pub fn print(&mut self, text: &str) -> Result<()> {
        self.write(Stream::Out, text)
    }
    pub fn write(&mut self, stream: Stream, text: &str) -> Result<()> {
        self.host.write(stream, text).map_err(output_error)
    }
    /// Call before waiting, and after a line of progress.
    pub fn flush(&mut self) -> Result<()> {
        self.host.flush().map_err(output_error)
    }

    /// Reads a script file. `name` is what messages call it.
    pub fn read_script(&self, path: &Path, name: &str) -> Result<Rc<Source>> {
        todo!()
    }
    /// Runs the main script.
    pub fn run_main(&mut self, source: &Rc<Source>) -> Result<Value> {
        todo!()
    }
    /// Runs text as `eval` does, and gives the value of its last statement.
    pub fn eval(&mut self, source: &Rc<Source>) -> Result<Value> {
        todo!()
    }
    /// The main script, once it runs.
    pub fn main_script(&self) -> Option<&Rc<Source>> {
        todo!()
    }
    /// The innermost `include` or `import` still running, or else the main script.
    pub fn current_script(&self) -> Option<&Rc<Source>> {
        todo!()
    }
    /// Whether no `include` or `import` is running.
    pub fn is_in_main_script(&self) -> bool {
        todo!()
    }

    /// Calls a function, or a struct to make an object.
    pub fn call(&mut self, function: &Value, arguments: &[Value]) -> Result<Value> {
        todo!()
    }
    pub fn call_with(&mut self, function: &Value, arguments: Arguments) -> Result<Value> {
        todo!()
    }
    /// `receiver.name(arguments)`. The name is looked up on each call.
    pub fn call_method(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &[Value],
    ) -> Result<Value> {
        todo!()
    }
    /// `left op right`, overloads included.
    pub fn binary(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Result<Value> {
        todo!()
    }
    /// The library's struct of this name, even if a script hides it.
    pub fn library_struct(&mut self, name: &str) -> Value {
        todo!()
    }
    /// The names of the methods of an object's struct.
    pub fn method_names(&self, object: &Object) -> Vec<Name> {
        todo!()
    }

    /// The value of a global, by its full name.
    pub fn global(&mut self, name: &str) -> Option<Value> {
        todo!()
    }
    pub fn set_global(&mut self, name: &str, value: Value) {
        todo!()
    }
    /// The full names of all globals that have a value, the library's included.
    pub fn global_names(&self) -> Vec<Name> {
        todo!()
    }

    /// Frees the tree of every function that is not running. Each is built again on its next call.
    pub fn drop_trees(&mut self) {
        todo!()
    }
    /// Builds a function's tree now rather than on its next call.
    pub fn build_tree(&mut self, function: &Value) {
        todo!()
    }

    /// Starts tracking calls, in code that is entered from now on. Returns false if tracking is already on.
    pub fn start_profile(&mut self, sampler: Sampler) -> bool {
        profile::start(sampler)
    }
    /// Stops tracking, and gives the functions by index.
    pub fn stop_profile(&mut self) -> Vec<Tracked> {
        profile::stop()
    }

    pub(crate) fn custom_text(&mut self, object: &Object) -> Result<Option<Value>> {
        todo!()
    }
    pub(crate) fn with_buffer<T>(&mut self, work: impl FnOnce(&mut Interp, &mut String) -> T) -> T {
        let mut buffer = std::mem::take(&mut self.buffer);
        work(self, &mut buffer)
    }
}

/// A closed pipe means that the reader has seen enough, so the run ends quietly.
pub fn output_error(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::BrokenPipe => Error::new(Kind::Exit(0), ""),
        _ => Error::new(Kind::Output, format!("cannot write the output: {cause}")),
    }
}
