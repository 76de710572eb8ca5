//! Values: a tag and one word, so that a result fits two registers.

mod class;
mod convert;
mod copy;
pub(crate) mod cycles;
mod depth;
mod display;
mod equality;
mod function;
mod heap;
mod indexed;
mod leaves;
mod library;
mod list;
mod map;
mod native;
mod object;
mod raw;
mod table;
mod text;

pub use class::Class;
pub(crate) use class::{Definition, Selector, Shape};
pub use convert::{FromArgument, Function, Given, IntoResult, Rest};
pub use cycles::collect as collect_cycles;
pub use depth::Depth;
pub use display::write_float;
pub use equality::key_hash;
pub(crate) use function::{Closure, SharedCell};
pub use function::{Signature, Wrapper, WrapperFn};
pub(crate) use heap::{Counted, Header, clone_all};
pub use leaves::{Bytes, Date, Opaque, PackageRef};
pub use library::{Fault, Library, MethodSet, Module};
pub use list::List;
pub use map::Map;
pub use native::{Native, NativeFn, Parameter, Presence, Reader};
pub(crate) use object::FieldCache;
pub use object::Object;
pub(crate) use raw::{Raw, Tag};
pub use table::Table;
pub use text::Text;

use crate::error::Result;

/// Any Kiwi value. Cloning shares what it refers to. Make one with `into()`, and read it with
/// [`Value::view`] or an `as_` method.
#[repr(transparent)]
pub struct Value(Raw);

const _: () = assert!(size_of::<Value>() == 16);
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
        #[inline(always)]
        pub fn $name(&self) -> Option<&$type> {
            self.downcast()
        }
    )*};
}

impl Value {
    pub const NULL: Value = Value(Raw::NULL);

    accessors!(
        as_list List, as_map Map, as_bytes Bytes, as_object Object, as_class Class,
        as_package PackageRef, as_opaque Opaque
    );

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        let Raw { tag, bits } = self.0;
        let view = match tag {
            Tag::False | Tag::True => Some(View::Bool(tag == Tag::True)),
            Tag::Int => Some(View::Int(bits as i64)),
            Tag::Float => Some(View::Float(f64::from_bits(bits))),
            Tag::Short | Tag::Str => self.as_str().map(View::Str),
            Tag::Date => self.as_date().map(View::Date),
            Tag::Bytes => self.downcast().map(View::Bytes),
            Tag::List => self.downcast().map(View::List),
            Tag::Map => self.downcast().map(View::Map),
            Tag::Object => self.downcast().map(View::Object),
            Tag::Class => self.downcast().map(View::Class),
            Tag::Package => self.downcast().map(View::Package),
            Tag::Opaque => self.downcast().map(View::Opaque),
            Tag::Native | Tag::Closure | Tag::Wrapper => Some(View::Function),
            Tag::Generator => Some(View::Generator),
            Tag::Null | Tag::Done | Tag::Break | Tag::Next | Tag::Unset | Tag::Cell => None,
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

    #[inline(always)]
    pub fn is_truthy(&self) -> bool {
        match self.0.tag {
            Tag::Null | Tag::False => false,
            Tag::True => true,
            _ => self.has_content(),
        }
    }

    #[inline]
    fn has_content(&self) -> bool {
        match self.0.tag {
            Tag::Int | Tag::Short | Tag::Date => self.0.bits != 0,
            Tag::Float => f64::from_bits(self.0.bits) != 0.0,
            Tag::List => self.as_list().is_some_and(|list| !list.is_empty()),
            Tag::Map => self.as_map().is_some_and(|map| !map.is_empty()),
            Tag::Bytes => self
                .as_bytes()
                .is_some_and(|bytes| !bytes.data().is_empty()),
            _ => true,
        }
    }

    #[inline(always)]
    pub fn is_null(&self) -> bool {
        self.0.tag == Tag::Null
    }

    #[inline(always)]
    pub fn is_function(&self) -> bool {
        matches!(self.0.tag, Tag::Native | Tag::Closure | Tag::Wrapper)
    }

    #[inline(always)]
    pub fn as_int(&self) -> Option<i64> {
        (self.0.tag == Tag::Int).then_some(self.0.bits as i64)
    }

    #[inline(always)]
    pub fn as_float(&self) -> Option<f64> {
        (self.0.tag == Tag::Float).then_some(f64::from_bits(self.0.bits))
    }

    /// A float, or an integer converted to one.
    #[inline(always)]
    pub fn as_number(&self) -> Option<f64> {
        self.as_float()
            .or(self.as_int().map(|number| number as f64))
    }

    #[inline(always)]
    pub fn as_date(&self) -> Option<Date> {
        (self.0.tag == Tag::Date).then_some(Date(self.0.bits as i64))
    }

    #[inline(always)]
    pub fn as_native(&self) -> Option<&'static Native> {
        // SAFETY: this tag is only ever given to a `&'static Native`.
        (self.0.tag == Tag::Native).then(|| unsafe { &*self.0.pointer() })
    }
}

impl Default for Value {
    #[inline(always)]
    fn default() -> Value {
        Value::NULL
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.describe())
    }
}
