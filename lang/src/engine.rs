//! What a Rust program embeds.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use crate::error::{Error, Kind, Result};
use crate::host::{Host, Stream, SystemHost};
use crate::runtime::Interp;
use crate::source::Source;
use crate::stack::Stack;
use crate::value::{Arguments, Library, Opaque, Value, Wrapper};

type RustFunction = Box<dyn Fn(&[Value]) -> Result<Value>>;

/// An interpreter with a stack of its own, on which deep recursion is an error like any other.
///
/// Engines share nothing but the allocator and Ctrl-C. [`Error::render`] shows an error as `kiwi`
/// does.
pub struct Engine {
    interp: Interp,
    stack: Stack,
    host: Rc<CapturingHost>,
}

/// The process's streams, until output is captured.
#[derive(Default)]
struct CapturingHost(RefCell<Option<String>>);

impl Host for CapturingHost {
    fn write(&self, stream: Stream, text: &str) -> io::Result<()> {
        match &mut *self.0.borrow_mut() {
            Some(captured) if stream == Stream::Out => captured.push_str(text),
            _ => SystemHost.write(stream, text)?,
        }
        Ok(())
    }

    fn flush(&self) -> io::Result<()> {
        SystemHost.flush()
    }

    fn is_terminal(&self, stream: Stream) -> bool {
        self.0.borrow().is_none() && SystemHost.is_terminal(stream)
    }
}

impl Engine {
    pub fn new(library: &'static Library) -> Engine {
        let host = Rc::new(CapturingHost::default());
        Engine {
            interp: Interp::new(library, host.clone()),
            stack: Stack::default(),
            host,
        }
    }

    /// Makes a Rust function a global. Missing arguments are not filled in.
    pub fn add_function(
        &mut self,
        name: &str,
        function: impl Fn(&[Value]) -> Result<Value> + 'static,
    ) {
        let held = vec![Opaque::create(Box::new(function) as RustFunction)];
        let call = |_: &mut Interp, held: &[Value], arguments: Arguments| {
            if let Some((name, _)) = arguments.named.first() {
                return Err(Error::new(
                    Kind::Runtime,
                    format!("the function has no parameter `{name}`"),
                ));
            }
            let function = held[0].as_opaque().and_then(Opaque::get::<RustFunction>);
            function.expect("it holds its function")(&arguments.positional)
        };
        self.interp.set_global(name, Wrapper::create(held, call));
    }

    /// Runs a script, and gives the value of its last statement. `name` is what errors call it.
    pub fn run(&mut self, name: &str, text: &str) -> Result<Value> {
        self.with_interp(|interp| interp.run_main(&Source::new(name, None, text)))
    }

    /// Calls the global function of this name.
    pub fn call(&mut self, name: &str, arguments: &[Value]) -> Result<Value> {
        self.with_interp(|interp| {
            let function = interp
                .global(name)
                .ok_or_else(|| interp.undefined(name, &[]))?;
            interp.call(&function, arguments)
        })
    }

    /// Runs `work`, and also gives what scripts printed to standard output meanwhile.
    pub fn capture<T>(&mut self, work: impl FnOnce(&mut Engine) -> T) -> (T, String) {
        let outer = self.host.0.replace(Some(String::new()));
        let result = work(self);
        (result, self.host.0.replace(outer).unwrap_or_default())
    }

    /// Lends the interpreter, for all that the other methods do not do.
    pub fn with_interp<T>(&mut self, work: impl FnOnce(&mut Interp) -> Result<T>) -> Result<T> {
        let result = self.stack.run(|| work(&mut self.interp));
        let flushed = self.interp.flush();
        result.and_then(|value| flushed.map(|()| value))
    }
}
