//! Kiwi's types, their conversions, and the declaration of natives.

mod class;
mod convert;
mod copy;
mod depth;
mod function;
mod leaves;
mod library;
mod list;
mod map;
mod matching;
mod native;
mod object;

pub use class::Class;
pub(crate) use class::{Definition, Selector};
pub use convert::{FromArgument, Function, Given, IntoResult, Rest, write_float};
pub use depth::Depth;
pub use function::{Arguments, Signature, Wrapper, WrapperFn};
pub(crate) use function::{Closure, Prototype, SharedCell};
pub use leaves::{Bytes, Date, Opaque, Origin, PackageRef};
pub use library::{Fault, Library, MethodSet, Module};
pub use list::List;
pub(crate) use map::KeyWalk;
pub use map::{Map, Table};
pub use native::{InlineForm, Native, NativeFn, Parameter, Presence, Reader};
pub use object::Object;
pub(crate) use object::{FieldCache, Shape, ShapeCell};

use crate::error::Result;
use crate::heap::{Borrowed, Tag};
pub use crate::heap::{Text, Value};

const _: () = assert!(size_of::<Result<Value>>() == 16);

/// A value taken apart, for matching.
#[derive(Clone, Copy)]
pub enum View<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(&'a str),
    Date(Date),
    Bytes(&'a Bytes),
    List(&'a List),
    Map(&'a Map),
    Object(&'a Object),
    Function,
    Class(&'a Class),
    Package(&'a PackageRef),
    Generator,
    Opaque(&'a Opaque),
}

/// The types, in the order in which `<` ranks them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Integer,
    Float,
    Boolean,
    String,
    List,
    Hashmap,
    Object,
    Lambda,
    Null,
    Struct,
    Enum,
    Pointer,
    Date,
    Bytes,
    Generator,
    Package,
}

impl Type {
    pub fn name(self) -> &'static str {
        match self {
            Type::Integer => "integer",
            Type::Float => "float",
            Type::Boolean => "boolean",
            Type::String => "string",
            Type::List => "list",
            Type::Hashmap => "hashmap",
            Type::Object => "object",
            Type::Lambda => "lambda",
            Type::Null => "null",
            Type::Struct => "struct",
            Type::Enum => "enum",
            Type::Pointer => "pointer",
            Type::Date => "date",
            Type::Bytes => "bytes",
            Type::Generator => "generator",
            Type::Package => "package",
        }
    }

    pub fn rank(self) -> u8 {
        match self {
            Type::Enum => Type::Struct as u8,
            other => other as u8,
        }
    }
}

macro_rules! accessors {
    ($($name:ident $type:ty),*) => {$(
        #[inline]
        pub fn $name(&self) -> Option<&$type> {
            self.downcast()
        }
    )*};
}

impl Value {
    accessors!(as_list List, as_map Map, as_bytes Bytes, as_object Object, as_class Class);

    pub fn as_package(&self) -> Option<&PackageRef> {
        self.downcast().map(|block| &**block)
    }

    pub fn as_opaque(&self) -> Option<&Opaque> {
        self.downcast().map(|block| &**block)
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        let view = match self.tag() {
            Tag::False | Tag::True => Some(View::Bool(self.tag() == Tag::True)),
            Tag::Int => self.as_int().map(View::Int),
            Tag::Float => self.as_float().map(View::Float),
            Tag::Short | Tag::Str => self.as_str().map(View::Str),
            Tag::Date => self.as_date().map(View::Date),
            Tag::Bytes => self.as_bytes().map(View::Bytes),
            Tag::List => self.as_list().map(View::List),
            Tag::Map => self.as_map().map(View::Map),
            Tag::Object => self.as_object().map(View::Object),
            Tag::Class => self.as_class().map(View::Class),
            Tag::Package => self.as_package().map(View::Package),
            Tag::Opaque => self.as_opaque().map(View::Opaque),
            Tag::Native | Tag::Closure | Tag::Wrapper => Some(View::Function),
            Tag::Generator => Some(View::Generator),
            Tag::Null | Tag::Done | Tag::Break | Tag::Next | Tag::Unset => None,
            Tag::Cell | Tag::Cursor => None,
        };
        view.unwrap_or(View::Null)
    }

    pub fn kind(&self) -> Type {
        match self.view() {
            View::Null => Type::Null,
            View::Bool(_) => Type::Boolean,
            View::Int(_) => Type::Integer,
            View::Float(_) => Type::Float,
            View::Str(_) => Type::String,
            View::Date(_) => Type::Date,
            View::Bytes(_) => Type::Bytes,
            View::List(_) => Type::List,
            View::Map(_) => Type::Hashmap,
            View::Object(_) => Type::Object,
            View::Function => Type::Lambda,
            View::Class(class) if class.definition.is_enum => Type::Enum,
            View::Class(_) => Type::Struct,
            View::Package(_) => Type::Package,
            View::Generator => Type::Generator,
            View::Opaque(_) => Type::Pointer,
        }
    }

    /// What `typeof` gives.
    pub fn type_name(&self) -> &str {
        match self.view() {
            View::Object(object) => object.class().name(),
            View::Class(_) | View::Package(_) => "",
            _ => self.kind().name(),
        }
    }

    #[inline]
    pub fn is_null(&self) -> bool {
        self.tag() == Tag::Null
    }

    #[inline]
    pub fn is_function(&self) -> bool {
        matches!(self.tag(), Tag::Native | Tag::Closure | Tag::Wrapper)
    }

    #[inline]
    pub fn as_int(&self) -> Option<i64> {
        (self.tag() == Tag::Int).then_some(self.bits() as i64)
    }

    #[inline]
    pub fn as_float(&self) -> Option<f64> {
        (self.tag() == Tag::Float).then_some(f64::from_bits(self.bits()))
    }

    /// A float, or an integer converted to one.
    #[inline]
    pub fn as_number(&self) -> Option<f64> {
        self.as_float()
            .or(self.as_int().map(|number| number as f64))
    }

    /// A few words that name the value in an error message, such as `the string "abc"`. Runs no
    /// Kiwi code.
    pub fn describe(&self) -> String {
        const SHOWN_CHARS: usize = 40;
        match self.view() {
            View::Null => "null".into(),
            View::Bool(truth) => format!("the boolean {truth}"),
            View::Int(number) => format!("the integer {number}"),
            View::Float(number) => {
                let mut out = String::from("the float ");
                write_float(&mut out, number);
                out
            }
            View::Str(text) => {
                let shown: String = text.chars().take(SHOWN_CHARS).collect();
                let more = if shown.len() < text.len() { "…" } else { "" };
                format!("the string {shown:?}{more}")
            }
            View::Bytes(_) => "bytes".into(),
            View::Object(object) => format!("an object of `{}`", object.class().name()),
            View::Class(class) => format!("the {} `{}`", self.kind().name(), class.name()),
            View::Package(package) => format!("the package `{}`", package.name),
            _ => format!("a {}", self.kind().name()),
        }
    }
}

impl<'a> Borrowed<'a> {
    #[inline]
    pub(crate) fn list(self) -> Option<&'a List> {
        self.downcast()
    }

    #[inline]
    pub(crate) fn map(self) -> Option<&'a Map> {
        self.downcast()
    }

    #[inline]
    pub(crate) fn object(self) -> Option<&'a Object> {
        self.downcast()
    }
}

impl Default for Value {
    #[inline]
    fn default() -> Value {
        Value::NULL
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.describe())
    }
}
