//! The functions that need no package name, and the names that are out of scope.

use std::rc::Rc;

use kiwi_lang::source::Source;
use kiwi_lang::value::{Date, Function, List};
use kiwi_lang::{Error, Kind, Result, Value, View, natives};

use crate::packages::system::stdin;
use crate::packages::task;
use crate::support::calendar;
use crate::support::errors::{bad_value, wrong_type};
use crate::{LIBRARY, supplied};

natives!(
    /// The name of the value's type. A struct's own `type` method is not called.
    fn r#typeof(value: &Value) -> &str {
        value.type_name()
    }

    /// The text that `print` shows for the value.
    fn serialize(#[interp] interp: &mut Interp, value: &Value) -> Result<Value> {
        interp.to_text(value)
    }

    /// Runs the text as Kiwi source and gives its value. Never use it on text you do not trust.
    fn deserialize(#[interp] interp: &mut Interp, text: &str) -> Result<Value> {
        interp.eval(&Source::new("<deserialize>", None, text))
    }

    /// Prints `msg` and reads a line of input, without its ending. At the end of input it gives `""`.
    pub fn input(#[interp] interp: &mut Interp, msg: Option<&Value>) -> Result<Value> {
        let prompt = msg.map(|msg| interp.display(msg)).transpose()?;
        interp.print(&prompt.unwrap_or_default())?;
        interp.flush()?;
        stdin::readline(interp)
    }

    /// The character with this code point: an integer, or hex text such as `"41"` or `"U+0041"`.
    pub fn char(code: &Value) -> Result<char> {
        let number = match code.view() {
            View::Int(number) => u32::try_from(number).ok(),
            View::Str(text) => {
                let text = text.trim();
                let digits = ["0x", "0X", "U+", "u+"]
                    .iter()
                    .find_map(|prefix| text.strip_prefix(prefix));
                u32::from_str_radix(digits.unwrap_or(text), 16).ok()
            }
            _ => None,
        };
        let character = number.and_then(char::from_u32);
        character.ok_or_else(|| bad_value(format!("{} is not a code point", code.describe())))
    }

    /// A date from its parts, or from a string. An impossible one raises `ConversionError`.
    /// `d()` is the local time now, in whole seconds.
    #[expect(clippy::too_many_arguments)]
    fn d(
        #[interp] interp: &mut Interp,
        year: Option<&Value>,
        #[default(1)] month: i64,
        #[default(1)] day: i64,
        #[default(0)] hour: i64,
        #[default(0)] minute: i64,
        #[default(0)] second: i64,
        #[default(0)] millisecond: i64,
    ) -> Result<Date> {
        let Some(year) = year else {
            let now = calendar::now(interp)?.to_civil();
            return calendar::in_range(now.with().subsec_nanosecond(0).build().ok());
        };
        match year.view() {
            View::Str(text) => calendar::parse(interp, text),
            View::Int(year) => {
                let parts = [year, month, day, hour, minute, second, millisecond];
                let date = calendar::from_parts(parts).and_then(Date::from_civil);
                date.ok_or_else(|| {
                    let time = format!("{hour:02}:{minute:02}:{second:02}.{millisecond:03}");
                    Error::new(
                        Kind::Conversion,
                        format!("there is no date {year:04}-{month:02}-{day:02} {time}"),
                    )
                })
            }
            _ => Err(wrong_type(
                "`d` needs an integer or a string for `year`",
                year,
            )),
        }
    }

    /// The same as `task::spawn`.
    fn spawn(
        #[interp] interp: &mut Interp,
        async_task: Function,
        args: Option<&List>,
    ) -> Result<i64> {
        task::spawn(interp, async_task, args)
    }

    /// The same as `task::await`.
    fn r#await(#[interp] interp: &mut Interp, task_id: i64) -> Result<Value> {
        task::r#await(interp, task_id)
    }

    /// Whether the main script is running, rather than a file that it includes.
    fn __main__(#[interp] interp: &mut Interp) -> bool {
        interp.is_in_main_script()
    }

    /// The absolute path of the main script.
    fn __entrypath__(#[interp] interp: &mut Interp) -> String {
        path_of(interp.main_script())
    }

    /// The absolute path of the file that is running.
    fn __execpath__(#[interp] interp: &mut Interp) -> String {
        path_of(interp.current_script())
    }
);

fn path_of(source: Option<&Rc<Source>>) -> String {
    let path = source.and_then(|source| source.path.as_ref());
    path.map(|path| path.display().to_string())
        .unwrap_or_default()
}

/// The packages of Kiwi 1.4.3 that this interpreter does not have.
const ABSENT_PACKAGES: &str = "compress crypto curl http httpserver ipc protobuf reflector signal \
    smtp socket sqlite tls udp watch xml";

/// What is missing from the packages that it does have.
const ABSENT_FUNCTIONS: &str = "console::read_key console::read_secret console::readkey sys::open \
    sys::pids sys::processes task::interval task::list task::timer";

/// A global that the tables lack: a constant, a `__name__` alias, or a name that is out of scope.
pub fn other(name: &str) -> Option<Result<Value>> {
    let absent = |kind, what: &str| {
        Some(Err(Error::new(
            kind,
            format!("this interpreter does not provide {what} of Kiwi 1.4.3"),
        )))
    };
    if name == "KIWI_STDLIB_VERSION" {
        return Some(Ok("1.4.0".into()));
    }
    let internal = name
        .strip_prefix("__")
        .and_then(|name| name.strip_suffix("__"));
    if let Some(native) = internal.and_then(|name| LIBRARY.package("math")?.function(name)) {
        return Some(Ok(native.into()));
    }
    if internal.is_some() || ABSENT_FUNCTIONS.split(' ').any(|function| function == name) {
        return absent(Kind::FunctionUndefined, &format!("the function `{name}`"));
    }
    if let Some(advice) = supplied::advice(name) {
        return Some(Err(advice));
    }
    let (package, _) = name.split_once("::")?;
    ABSENT_PACKAGES
        .split(' ')
        .find(|&absent| absent == package)?;
    absent(Kind::PackageUndefined, &format!("the package `{package}`"))
}
