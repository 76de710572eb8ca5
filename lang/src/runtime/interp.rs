//! One interpreter's state.

use std::any::{Any, TypeId};
use std::io;
use std::rc::Rc;

use foldhash::HashMap;

use super::Process;
use super::events::Events;
use super::globals::Globals;
use super::instruments::Instrument;
use super::methods::Selectors;
use super::scripts::Scripts;
use super::trees::Trees;
use crate::diagnostic::Location;
use crate::error::{Error, Kind, Result};
use crate::heap::{Heap, meter};
use crate::host::{Host, Stream};
use crate::syntax::ast::Name;
use crate::value::{Library, Shape, Value};

/// Use it inside [`stack::run`](crate::stack::run), or through an [`Engine`](crate::Engine).
///
/// ```compile_fail,E0277
/// fn send<T: Send>() {}
/// send::<kiwi_lang::Interp>();
/// ```
pub struct Interp {
    pub process: Process,
    library: &'static Library,
    host: Rc<dyn Host>,
    states: HashMap<TypeId, Box<dyn Any>>,
    /// For building text.
    pub(super) buffer: String,
    /// The error that is on its way out.
    pub(super) error: Option<Error>,
    pub(crate) call_site: Option<Location>,
    pub(crate) instrument: Option<Instrument>,
    pub(crate) globals: Globals,
    pub(crate) selectors: Selectors,
    pub(crate) empty_shape: Rc<Shape>,
    /// One value for each name used as a key or field, so that a match is usually the same address.
    names: HashMap<Name, Value>,
    pub(super) library_structs: HashMap<&'static str, Value>,
    pub(super) trees: Trees,
    pub(crate) events: Events,
    pub(super) scripts: Scripts,
    /// Last, so that it is dropped last and frees the cycles that the rest held.
    pub heap: Heap,
}

impl Interp {
    pub fn new(library: &'static Library, host: Rc<dyn Host>) -> Interp {
        Interp {
            process: Process::default(),
            library,
            host,
            states: HashMap::default(),
            buffer: String::new(),
            error: None,
            call_site: None,
            instrument: None,
            globals: Globals::default(),
            selectors: Selectors::new(library),
            empty_shape: Rc::default(),
            names: HashMap::default(),
            library_structs: HashMap::default(),
            trees: Trees::default(),
            events: Events::default(),
            scripts: Scripts::default(),
            heap: Heap::default(),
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
        let state = self.states.entry(TypeId::of::<T>());
        let state = state.or_insert_with(|| Box::new(T::default()));
        (state.downcast_mut()).expect("states are stored by their type")
    }

    /// Where a package's function that takes the interpreter was called. Ask before running any
    /// Kiwi code.
    pub fn call_site(&self) -> Option<Location> {
        self.call_site.clone()
    }

    /// Writes the script's output, unless it is muted.
    pub fn print(&mut self, text: &str) -> Result<()> {
        self.write(Stream::Out, text)
    }

    pub fn write(&mut self, stream: Stream, text: &str) -> Result<()> {
        meter::charge_block(text.len());
        if self.process.muted {
            return Ok(());
        }
        self.host.write(stream, text).map_err(output_error)
    }

    /// Call before waiting, and after a line of progress.
    pub fn flush(&mut self) -> Result<()> {
        self.host.flush().map_err(output_error)
    }

    /// The string for a literal, a key or a field's name.
    pub(crate) fn literal_text(&mut self, text: &Name) -> Value {
        // `eval` could make other literals without end.
        let is_letter = |byte: u8| byte.is_ascii_alphabetic() || byte == b'_';
        if !(9..64).contains(&text.len()) || !text.bytes().all(is_letter) {
            return (**text).into();
        }
        let name = self.names.entry(text.clone());
        name.or_insert_with(|| (**text).into()).clone()
    }
}

impl Drop for Interp {
    /// Trees hold the globals that they use, so the globals must let go of the functions first.
    fn drop(&mut self) {
        self.globals.clear(&mut self.heap);
        self.drop_trees();
    }
}

/// A closed pipe means that the reader has seen enough, so the run ends quietly.
pub fn output_error(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::BrokenPipe => Error::new(Kind::Exit(0), ""),
        _ => Error::new(Kind::Output, format!("cannot write the output: {cause}")),
    }
}
