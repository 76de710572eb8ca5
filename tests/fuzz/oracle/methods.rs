//! The few natives that generated programs call.

use std::cell::RefCell;
use std::rc::Rc;

use super::calls::Arguments;
use super::calls::Walker;
use super::value::Value::{self, Bool, Float, Int, List, Null, Text};
use super::value::{Map, check_size, list, text};
use super::{Flow, Jump, fail};

const UNKNOWN_CALL: Jump = Jump::Unjudged("the oracle lacks one of its calls");

pub fn call_native(name: &str, arguments: &[Value]) -> Flow {
    match (name, arguments) {
        ("typeof", [value]) => Ok(text(value.type_name())),
        ("math::abs", [Int(number)]) => Ok(Int(number.wrapping_abs())),
        ("math::abs", [Float(number)]) => Ok(Float(number.abs())),
        ("math::sqrt", [number @ (Int(_) | Float(_))]) => {
            Ok(Float(number.number().unwrap().sqrt()))
        }
        ("math::abs" | "math::sqrt", [_]) => fail("ParameterTypeMismatch"),
        ("Set", []) => Ok(Value::Set(Rc::default())),
        _ => Err(UNKNOWN_CALL),
    }
}

impl Walker<'_> {
    pub fn call_method(&self, receiver: &Value, name: &str, arguments: Arguments) -> Flow {
        match receiver {
            Value::Struct(_) if name == "new" => return self.call(receiver, arguments),
            Value::Object(object) if object.class.method(name).is_some() => {
                return self
                    .call_own_method(object, &object.class, name, arguments)
                    .unwrap();
            }
            _ => {}
        }
        match (receiver, name, &arguments.positional[..]) {
            (_, "to_string", []) => self.display(receiver).map(text),
            (List(items), "last", []) => Ok(items.borrow().last().cloned().unwrap_or_default()),
            (
                List(_) | Text(_) | Int(_) | Float(_) | Bool(_) | Null | Value::Map(_),
                "empty",
                [],
            ) => Ok(Bool(!receiver.is_truthy())),
            (_, "last" | "empty", []) => Err(Jump::Unjudged("it has an odd receiver")),
            (List(items), _, arguments) => self.list_method(items, name, arguments),
            (Value::Map(map), _, arguments) => map_method(map, name, arguments),
            (Text(whole), "size", []) => Ok(Int(whole.chars().count() as i64)),
            (Text(_), "concat", more) => {
                let parts = [receiver]
                    .into_iter()
                    .chain(more)
                    .map(|part| self.display(part));
                Ok(text(parts.collect::<Flow<String>>()?))
            }
            (Value::Set(members), "add", [item]) => members.set(item, Null).map(|()| Null),
            (Value::Set(members), "contains", [item]) => Ok(Bool(members.get(item)?.is_some())),
            (Value::Set(members), "size", []) => Ok(Int(members.len() as i64)),
            (Value::Object(object), "has_key", [key @ Text(_)]) => {
                Ok(Bool(object.fields.get(key)?.is_some()))
            }
            (Value::Object(_), "has_key", _) => fail("ParameterTypeMismatch"),
            (Value::Object(_), ..) => fail("UnimplementedMethod"),
            _ => wrong_receiver(name),
        }
    }

    fn list_method(
        &self,
        items: &Rc<RefCell<Vec<Value>>>,
        name: &str,
        arguments: &[Value],
    ) -> Flow {
        let size = items.borrow().len();
        check_size(size)?;
        let mut live_items = (0..).map_while(|index| items.borrow().get(index).cloned());
        match (name, arguments) {
            ("size", []) => return Ok(Int(size as i64)),
            ("get", [Int(index)]) => {
                return items
                    .borrow()
                    .get(*index as usize)
                    .cloned()
                    .map_or(fail("Index"), Ok);
            }
            ("get", [_]) => return fail("ParameterTypeMismatch"),
            ("pop", []) => return items.borrow_mut().pop().unwrap_or_default().copy(),
            ("shift", []) if size == 0 => return Ok(Null),
            ("shift", []) => return items.borrow_mut().remove(0).copy(),
            ("map", [f]) => {
                return live_items
                    .map(|item| self.call(f, [item].into()))
                    .collect::<Flow<Vec<_>>>()
                    .map(list);
            }
            ("filter", [f]) => {
                let mut kept = Vec::new();
                for item in live_items {
                    if self.call(f, [item.clone()].into())?.is_truthy() {
                        kept.push(item);
                    }
                }
                return Ok(list(kept));
            }
            ("reduce", [start, f]) => {
                return live_items.try_fold(start.clone(), |total, item| {
                    match self.call(f, [total.clone(), item].into())? {
                        Null => Ok(total),
                        next => Ok(next),
                    }
                });
            }
            ("push", [value]) => {
                let copy = value.copy()?;
                items.borrow_mut().push(copy);
            }
            ("concat", [value]) => match value.copy()? {
                List(more) => items.borrow_mut().extend(more.take()),
                single => items.borrow_mut().push(single),
            },
            _ => return wrong_receiver(name),
        }
        Ok(List(items.clone()))
    }
}

fn map_method(map: &Rc<Map>, name: &str, arguments: &[Value]) -> Flow {
    match (name, arguments) {
        ("size", []) => Ok(Int(map.len() as i64)),
        ("has_key", [key]) => Ok(Bool(map.get(key)?.is_some())),
        ("get", [key]) => Ok(map.get(key)?.unwrap_or_default()),
        ("get", [key, fallback]) => Ok(map.get(key)?.unwrap_or(fallback.clone())),
        ("keys", []) => list(map.entries().into_iter().map(|(key, _)| key)).copy(),
        ("values", []) => Ok(list(map.entries().into_iter().map(|(_, value)| value))),
        ("set", [key, value]) => map
            .set(key, value.copy()?)
            .map(|()| Value::Map(map.clone())),
        ("remove", [key]) => map.remove(key).map(|()| Value::Map(map.clone())),
        _ => wrong_receiver(name),
    }
}

fn wrong_receiver(name: &str) -> Flow {
    match name {
        "has_key" | "shift" => fail("Type"),
        "size" | "get" | "push" | "pop" | "concat" | "map" | "filter" | "reduce" => {
            fail("InvalidOperation")
        }
        _ => Err(UNKNOWN_CALL),
    }
}
