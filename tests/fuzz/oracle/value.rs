//! Values, their equality and order, and hashmaps as lists of entries.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::HashMap;
use std::rc::Rc;

use kiwi_lang::syntax::ast::Name;

use super::calls::{Closure, Generator};
use super::{Flow, Jump};

/// A deeper value probably contains itself, and which walks notice that is not specified.
const MAX_DEPTH: u32 = 12;

/// Larger strings and lists would make the test slow.
const MAX_SIZE: usize = 20_000;

#[derive(Clone, Default)]
pub enum Value {
    Int(i64),
    Float(f64),
    Bool(bool),
    Text(Rc<str>),
    List(Rc<RefCell<Vec<Value>>>),
    Map(Rc<Map>),
    Object(Rc<Object>),
    Closure(Rc<Closure>),
    Native(&'static str),
    #[default]
    Null,
    Struct(Rc<Struct>),
    Generator(Rc<Generator>),
    Set(Rc<Map>),
}

pub struct Struct {
    pub name: Name,
    pub base: Option<Rc<Struct>>,
    pub methods: HashMap<Name, Rc<Closure>>,
    pub statics: Map,
}

pub struct Object {
    pub class: Rc<Struct>,
    pub fields: Map,
}

#[derive(Default)]
pub struct Map(RefCell<Vec<Entry>>);

#[derive(Clone)]
struct Entry {
    /// A copy, unless it is an object.
    key: Value,
    /// What the key was when it was stored, with objects copied too.
    snapshot: Value,
    value: Value,
}

pub fn deeper(depth: u32) -> Flow<u32> {
    (depth < MAX_DEPTH)
        .then_some(depth + 1)
        .ok_or(Jump::Unjudged("a value is too deep"))
}

pub fn check_size(size: usize) -> Flow<()> {
    (size <= MAX_SIZE)
        .then_some(())
        .ok_or(Jump::Unjudged("a value is too large"))
}

pub fn text(text: impl AsRef<str>) -> Value {
    Value::Text(text.as_ref().into())
}

pub fn list(items: impl IntoIterator<Item = Value>) -> Value {
    Value::List(Rc::new(RefCell::new(items.into_iter().collect())))
}

impl Struct {
    /// The method, and the struct that holds it.
    pub fn method(self: &Rc<Self>, name: &str) -> Option<(Rc<Closure>, Rc<Struct>)> {
        match self.methods.get(name) {
            Some(method) => Some((method.clone(), self.clone())),
            None => self.base.as_ref()?.method(name),
        }
    }
}

impl Map {
    fn position(&self, key: &Value) -> Flow<Option<usize>> {
        let entries = self.0.borrow();
        if let Value::Object(wanted) = key {
            let is_itself = |entry: &Entry| matches!(&entry.key, Value::Object(stored) if Rc::ptr_eq(stored, wanted));
            if let Some(position) = entries.iter().position(is_itself) {
                return Ok(Some(position));
            }
        }
        for (position, entry) in entries.iter().enumerate() {
            if entry.snapshot.matches(key, 0)? {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    pub fn get(&self, key: &Value) -> Flow<Option<Value>> {
        Ok(self
            .position(key)?
            .map(|position| self.0.borrow()[position].value.clone()))
    }

    pub fn set(&self, key: &Value, value: Value) -> Flow<()> {
        match self.position(key)? {
            Some(position) => self.0.borrow_mut()[position].value = value,
            None => {
                let entry = Entry {
                    key: key.copy()?,
                    snapshot: key.copy_at(true, 0)?,
                    value,
                };
                self.0.borrow_mut().push(entry);
            }
        }
        Ok(())
    }

    pub fn remove(&self, key: &Value) -> Flow<()> {
        if let Some(position) = self.position(key)? {
            self.0.borrow_mut().remove(position);
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.0.borrow().len()
    }

    pub fn entries(&self) -> Vec<(Value, Value)> {
        self.0
            .borrow()
            .iter()
            .map(|entry| (entry.key.clone(), entry.value.clone()))
            .collect()
    }

    fn copy_at(&self, copies_objects: bool, depth: u32) -> Flow<Map> {
        let mut entries = self.0.borrow().clone();
        for entry in &mut entries {
            entry.value = entry.value.copy_at(copies_objects, deeper(depth)?)?;
        }
        Ok(Map(RefCell::new(entries)))
    }

    fn matches(&self, other: &Map, depth: u32) -> Flow<bool> {
        if self.len() != other.len() {
            return Ok(false);
        }
        for (key, value) in self.entries() {
            match other.get(&key)? {
                Some(counterpart) if value.matches(&counterpart, deeper(depth)?)? => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }
}

impl Value {
    pub fn type_name(&self) -> &str {
        match self {
            Value::Int(_) => "integer",
            Value::Float(_) => "float",
            Value::Bool(_) => "boolean",
            Value::Text(_) => "string",
            Value::List(_) => "list",
            Value::Map(_) => "hashmap",
            Value::Object(object) => &object.class.name,
            Value::Closure(_) | Value::Native(_) => "lambda",
            Value::Null => "null",
            Value::Struct(_) => "",
            Value::Generator(_) => "generator",
            Value::Set(_) => "Set",
        }
    }

    fn rank(&self) -> u8 {
        match self {
            Value::Int(_) => 0,
            Value::Float(_) => 1,
            Value::Bool(_) => 2,
            Value::Text(_) => 3,
            Value::List(_) => 4,
            Value::Map(_) => 5,
            Value::Object(_) | Value::Set(_) => 6,
            Value::Closure(_) | Value::Native(_) => 7,
            Value::Null => 8,
            Value::Struct(_) => 9,
            Value::Generator(_) => 13,
        }
    }

    pub fn is_truthy(&self) -> bool {
        match self {
            Value::Int(number) => *number != 0,
            Value::Float(number) => *number != 0.0,
            Value::Bool(truth) => *truth,
            Value::Text(text) => !text.is_empty(),
            Value::List(items) => !items.borrow().is_empty(),
            Value::Map(map) => map.len() > 0,
            Value::Null => false,
            _ => true,
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Value::Int(number) => Some(*number as f64),
            Value::Float(number) => Some(*number),
            _ => None,
        }
    }

    /// Lists and hashmaps are copied all the way down, and all else is shared.
    pub fn copy(&self) -> Flow {
        self.copy_at(false, 0)
    }

    fn copy_at(&self, copies_objects: bool, depth: u32) -> Flow {
        Ok(match self {
            Value::List(items) => {
                let copy = |item: &Value| item.copy_at(copies_objects, deeper(depth)?);
                list(items.borrow().iter().map(copy).collect::<Flow<Vec<_>>>()?)
            }
            Value::Map(map) => Value::Map(map.copy_at(copies_objects, depth)?.into()),
            Value::Object(object) if copies_objects => {
                let fields = object.fields.copy_at(true, depth)?;
                Value::Object(
                    Object {
                        class: object.class.clone(),
                        fields,
                    }
                    .into(),
                )
            }
            other => other.clone(),
        })
    }

    /// `==` without overloads.
    pub fn equals(&self, other: &Value) -> Flow<bool> {
        match (self, other) {
            (Value::Float(_), _) | (_, Value::Float(_)) => Ok(self.number() == other.number()),
            _ => self.matches(other, 0),
        }
    }

    /// Strict equality.
    pub fn matches(&self, other: &Value, depth: u32) -> Flow<bool> {
        Ok(match (self, other) {
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a == b || (a.is_nan() && b.is_nan()),
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Text(a), Value::Text(b)) => a == b,
            (Value::Null, Value::Null) => true,
            (Value::List(a), Value::List(b)) if a.borrow().len() == b.borrow().len() => {
                for (a, b) in a.borrow().iter().zip(b.borrow().iter()) {
                    if !a.matches(b, deeper(depth)?)? {
                        return Ok(false);
                    }
                }
                true
            }
            (Value::Map(a), Value::Map(b)) => a.matches(b, depth)?,
            (Value::Object(a), Value::Object(b)) => {
                Rc::ptr_eq(&a.class, &b.class) && a.fields.matches(&b.fields, depth)?
            }
            (Value::Closure(a), Value::Closure(b)) => Rc::ptr_eq(a, b),
            (Value::Struct(a), Value::Struct(b)) => Rc::ptr_eq(a, b),
            (Value::Generator(a), Value::Generator(b)) => Rc::ptr_eq(a, b),
            _ => false,
        })
    }

    /// None where `<`, `<=`, `>` and `>=` all give false.
    pub fn order(&self, other: &Value) -> Option<Ordering> {
        match (self, other) {
            (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
            (Value::Int(_) | Value::Float(_), Value::Int(_) | Value::Float(_)) => {
                self.number().partial_cmp(&other.number())
            }
            (Value::Text(a), Value::Text(b)) => Some(a.chars().cmp(b.chars())),
            (Value::Bool(a), Value::Bool(b)) => Some(a.cmp(b)),
            (Value::List(a), Value::List(b)) => Some(a.borrow().len().cmp(&b.borrow().len())),
            (Value::Map(a), Value::Map(b)) => Some(a.len().cmp(&b.len())),
            (Value::Null, Value::Null) => Some(Ordering::Equal),
            _ if self.rank() == other.rank() => None,
            _ => Some(self.rank().cmp(&other.rank())),
        }
    }
}

pub fn float_text(number: f64) -> String {
    if number.is_nan() {
        return "NaN".into();
    }
    if number.is_infinite() {
        return if number > 0.0 {
            "Infinity"
        } else {
            "-Infinity"
        }
        .into();
    }
    let shortest = format!("{number:e}");
    // Of two shortest forms that are equally near, this one ends in an even digit.
    let decimals = shortest
        .split('e')
        .next()
        .unwrap()
        .split('.')
        .nth(1)
        .map_or(0, str::len);
    let rounded = format!("{number:.decimals$e}");
    let scientific = if rounded.parse() == Ok(number) {
        rounded
    } else {
        shortest
    };
    let (mantissa, exponent) = scientific.split_once('e').unwrap();
    let (sign, digits) = (
        if number.is_sign_negative() { "-" } else { "" },
        mantissa.replace(['-', '.'], ""),
    );
    match exponent.parse::<i32>().unwrap() {
        exponent @ -4..0 => format!("{sign}0.{}{digits}", "0".repeat((-1 - exponent) as usize)),
        exponent @ 0..=16 => match exponent as usize + 1 {
            whole if digits.len() <= whole => format!("{sign}{digits:0<whole$}"),
            whole => format!("{sign}{}.{}", &digits[..whole], &digits[whole..]),
        },
        exponent => format!("{mantissa}E{exponent:+03}"),
    }
}
