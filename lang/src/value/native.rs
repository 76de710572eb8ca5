//! Functions written in Rust, and the macro that declares them.

use super::{FromArgument, Signature, Value};
use crate::error::{Error, Kind, Result};
use crate::heap::{Borrowed, Holds, Scalar, kind};
use crate::seam::Interp;

/// Takes its arguments by position. A method's first is the receiver.
pub type NativeFn = fn(&mut Interp, &[Value]) -> Result<Value>;

/// All that calls, help, completion and the reference know of a native.
pub struct Native {
    pub name: &'static str,
    /// The doc comment, each line with its leading space.
    pub doc: &'static str,
    pub parameters: &'static [Parameter],
    pub call: NativeFn,
    pub takes_interp: bool,
    pub inline_form: Option<InlineForm>,
}

impl Holds for kind::Native {
    type Content = Native;
}

/// What a built-in method does, if the evaluator can do that itself with no argument list. A call
/// of its name then takes that way for the receivers named here. In a profile only `Last` and
/// `Scalar` are called as usual, and have a row.
#[derive(Clone, Copy, Debug)]
pub enum InlineForm {
    /// Of a list, a string or a hashmap.
    Size,
    /// Onto a list.
    Push,
    /// From a list.
    Pop,
    /// From a list.
    Shift,
    /// In a hashmap.
    HasKey,
    /// From a hashmap.
    Get,
    /// Of a list.
    Last,
    /// The native itself, for one argument or just a receiver. It must be quick and have no effect,
    /// because it may run again. It is unset for an error or a result that is counted. A function
    /// may have this form too.
    Scalar(fn(Borrowed) -> Scalar),
}

pub struct Parameter {
    pub name: &'static str,
    pub type_name: &'static str,
    pub presence: Presence,
    /// As written in Rust; empty if there is none.
    pub default: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Required,
    Optional,
    Rest,
}

impl Parameter {
    pub fn is_required(&self) -> bool {
        self.presence == Presence::Required && self.default.is_empty()
    }
}

impl Native {
    /// The last of the names, without the `r#` of a raw identifier.
    #[doc(hidden)]
    pub const fn plain_name(names: &[&'static str]) -> &'static str {
        let name = names[names.len() - 1];
        match name.as_bytes() {
            [b'r', b'#', ..] => name.split_at(2).1,
            _ => name,
        }
    }

    /// The fewest and the most arguments it takes, the receiver included.
    pub fn arity(&self) -> std::ops::RangeInclusive<usize> {
        let required = self.parameters.iter().filter(|p| p.is_required()).count();
        match self.parameters.last() {
            Some(last) if last.presence == Presence::Rest => required..=usize::MAX,
            _ => required..=self.parameters.len(),
        }
    }

    pub fn signature(&self) -> Signature {
        let (rest, plain): (Vec<_>, Vec<_>) = self
            .parameters
            .iter()
            .partition(|parameter| parameter.presence == Presence::Rest);
        let describe = |parameter: &Parameter| (parameter.name.into(), !parameter.is_required());
        Signature {
            name: Some(self.name.into()),
            parameters: plain.into_iter().map(describe).collect(),
            rest: rest.first().map(|parameter| parameter.name.into()),
            location: None,
        }
    }
}

/// Hands a native its arguments one at a time.
#[doc(hidden)]
pub struct Reader<'a>(pub &'a [Value]);

impl<'a> Reader<'a> {
    #[inline(always)]
    pub fn scalar_call(argument: Borrowed, call: impl FnOnce(Reader) -> Result<Value>) -> Scalar {
        let result = call(Reader(std::slice::from_ref(&argument))).ok();
        result.and_then(|it| it.scalar()).unwrap_or(Scalar::UNSET)
    }

    #[inline(always)]
    pub fn read<T: FromArgument<'a>>(&mut self, function: &str, parameter: &str) -> Result<T> {
        let arguments = self.0;
        self.0 = arguments.get(1..).unwrap_or_default();
        T::from_arguments(arguments)
            .ok_or_else(|| mismatch(function, parameter, T::TYPE, arguments.first()))
    }
}

#[cold]
fn mismatch(function: &str, parameter: &str, expected: &str, found: Option<&Value>) -> Error {
    let parameter = parameter.trim_start_matches("r#");
    let article = match expected.chars().next() {
        _ if expected == "bytes" => "",
        Some('a' | 'e' | 'i' | 'o' | 'u') => "an ",
        _ => "a ",
    };
    let found = found.map_or("nothing".into(), Value::describe);
    let message =
        format!("`{function}` needs {article}{expected} for `{parameter}`, but got {found}");
    Error::new(Kind::ParameterTypeMismatch, message)
}

/// Declares Rust functions, and a `static NATIVES` that describes them to Kiwi.
///
/// A parameter may have any [`FromArgument`] type, and the result any
/// [`IntoResult`](super::IntoResult) type. A default is used for a missing or null argument.
/// After the doc comment, `#[name("…")]` gives a function another name in Kiwi, and
/// `#[inline_form(…)]` an [`InlineForm`]. One that calls Kiwi code starts with `#[interp]`, and one
/// that only changes a container with `#[heap] heap: &mut Heap`.
///
/// ```
/// use kiwi_lang::{Interp, Result, natives};
///
/// natives!(
///     /// Prints a greeting.
///     fn greet(#[interp] interp: &mut Interp, #[default("you")] name: &str) -> Result<()> {
///         interp.print(&format!("Hello, {name}\n"))
///     }
/// );
/// assert_eq!(NATIVES[0].parameters[0].name, "name");
/// ```
#[macro_export]
macro_rules! natives {
    ($(
        $(#[doc = $doc:literal])+
        $(#[name($rename:literal)])?
        $(#[inline_form($form:ident)])?
        $(#[expect($($lint:tt)*)])?
        $visibility:vis fn $name:ident $(<$lifetime:lifetime>)? (
            $(#[interp] $interp:ident: &mut Interp $(,)?)?
            $(#[heap] $heap:ident: &mut Heap $(,)?)?
            $($(#[default($default:expr)])? $parameter:ident: $type:ty),* $(,)?
        ) $(-> $result:ty)? $body:block
    )*) => {
        $(
            $(#[doc = $doc])+
            $(#[expect($($lint)*)])?
            #[inline]
            $visibility fn $name $(<$lifetime>)? (
                $($interp: &mut $crate::Interp,)? $($heap: &mut $crate::Heap,)? $($parameter: $type),*
            ) $(-> $result)? $body
        )*

        pub static NATIVES: &[$crate::value::Native] = &[$({
            const NAME: &str = $crate::value::Native::plain_name(&[stringify!($name) $(, $rename)?]);
            const fn __parameters $(<$lifetime>)? () -> &'static [$crate::value::Parameter] {
                const { &[$($crate::value::Parameter {
                    name: $crate::value::Native::plain_name(&[stringify!($parameter)]),
                    type_name: <$type as $crate::value::FromArgument>::TYPE,
                    presence: <$type as $crate::value::FromArgument>::PRESENCE,
                    default: concat!($(stringify!($default))?),
                }),*] }
            }
            $crate::value::Native {
                name: NAME,
                doc: concat!($($doc, "\n"),+),
                parameters: __parameters(),
                takes_interp: !concat!($(stringify!($interp))?).is_empty(),
                inline_form: $crate::natives!(
                    @form [$($form)?] $name NAME $(($parameter $(, $default)?))*
                ),
                call: |_interp, arguments| {
                    let mut _reader = $crate::value::Reader(arguments);
                    $crate::value::IntoResult::into_result($name(
                        $($crate::natives!(@second $interp _interp),)?
                        $(&mut $crate::natives!(@second $heap _interp).heap,)?
                        $($crate::natives!(@read _reader, NAME, $parameter $(, $default)?)),*
                    ))
                },
            }
        }),*];
    };
    (@form [] $($rest:tt)*) => { None };
    (@form [Scalar] $name:ident $function:ident $(($($parameter:tt)*))*) => {
        Some($crate::value::InlineForm::Scalar(|argument| {
            $crate::value::Reader::scalar_call(argument, |mut reader| {
                let result = $name($($crate::natives!(@read reader, $function, $($parameter)*)),*);
                $crate::value::IntoResult::into_result(result)
            })
        }))
    };
    (@form [$form:ident] $($rest:tt)*) => { Some($crate::value::InlineForm::$form) };
    (@second $first:ident $second:ident) => { $second };
    (@read $reader:ident, $function:ident, $parameter:ident) => {
        $reader.read($function, stringify!($parameter))?
    };
    (@read $reader:ident, $function:ident, $parameter:ident, $default:expr) => {
        match $reader.read($function, stringify!($parameter))? {
            Some(given) => given,
            None => $default,
        }
    };
}
