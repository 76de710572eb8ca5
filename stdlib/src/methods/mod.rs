//! The built-in methods, one file for each kind of receiver.

pub mod any;
pub mod bytes;
pub mod callbacks;
pub mod date;
mod enumeration;
mod hashmap;
mod lambda;
pub mod list;
pub mod number;
mod object;
mod pretty;
pub mod regex;
pub mod string;
pub mod totals;

use kiwi_lang::Kind;
use kiwi_lang::value::{Fault, MethodSet, Native, Type};

const fn set(
    title: &'static str,
    receivers: &'static [Type],
    natives: &'static [Native],
) -> MethodSet {
    MethodSet {
        title,
        receivers,
        natives,
    }
}

pub static METHODS: &[MethodSet] = &[
    set("Number", &[Type::Integer, Type::Float], number::NATIVES),
    set("String", &[Type::String], string::NATIVES),
    set(
        "String: regular expressions",
        &[Type::String],
        regex::NATIVES,
    ),
    set("List", &[Type::List], list::NATIVES),
    set("List: callbacks", &[Type::List], callbacks::NATIVES),
    set("List: totals", &[Type::List], totals::NATIVES),
    set("Hashmap", &[Type::Hashmap], hashmap::NATIVES),
    set("Bytes", &[Type::Bytes], bytes::NATIVES),
    set("Date", &[Type::Date], date::NATIVES),
    set("Object", &[Type::Object], object::NATIVES),
    set("Enum", &[Type::Enum], enumeration::NATIVES),
    set("Lambda", &[Type::Lambda], lambda::NATIVES),
    set("Every value", &[], any::NATIVES),
];

/// The error type for a wrong call. Scripts depend on these, irregular as they are.
pub fn fault_kind(name: &str, fault: Fault) -> Kind {
    let is_in = |natives: &[Native]| natives.iter().any(|native| native.name == name);
    if is_in(callbacks::NATIVES) || is_in(totals::NATIVES) || name == "to_date" {
        return Kind::InvalidOperation;
    }
    match (fault, name) {
        (Fault::ArgumentCount, _) => Kind::ParameterCountMismatch,

        (Fault::ArgumentType, "replace" | "insert") => Kind::InvalidOperation,
        (Fault::ArgumentType, _) if name == "call" || is_in(regex::NATIVES) => Kind::Type,
        (Fault::ArgumentType, _) => Kind::ParameterTypeMismatch,

        (Fault::Receiver, "to_integer" | "to_float") => Kind::Conversion,
        (Fault::Receiver, "clamp") => Kind::ParameterTypeMismatch,
        (Fault::Receiver, "swap" | "has_key") => Kind::Type,
        (Fault::Receiver, _) => {
            let owners = METHODS.iter().filter(|set| is_in(set.natives)).count();
            if owners > 1 || is_in(lambda::NATIVES) {
                Kind::InvalidOperation
            } else {
                Kind::Type
            }
        }
    }
}
