//! Expressions, and the places that can be assigned.

use kiwi_lang::syntax::ast::{AssignOp, Expr, ExprKind, LogicalOp, Name, Slice, UnaryOp};

use super::calls::Walker;
use super::operators::unary;
use super::value::{Map, Value, check_size, deeper, float_text, list, text};
use super::{Flow, Jump, fail};

/// A target whose parts have been evaluated.
enum Place {
    Variable(Name),
    Member(Value, Name),
    Index(Value, Value),
}

/// Whether the left operand is already the result.
fn settles(op: LogicalOp, left: &Value) -> bool {
    match op {
        LogicalOp::And => !left.is_truthy(),
        LogicalOp::Or => left.is_truthy(),
        LogicalOp::Coalesce => !matches!(left, Value::Null),
    }
}

impl Walker<'_> {
    pub fn eval_all(&self, exprs: &[Expr]) -> Flow<Vec<Value>> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    pub fn eval(&self, expr: &Expr) -> Flow {
        self.world.step()?;
        match &expr.kind {
            ExprKind::Null => Ok(Value::Null),
            ExprKind::Bool(truth) => Ok(Value::Bool(*truth)),
            ExprKind::Int(number) => Ok(Value::Int(*number)),
            ExprKind::Float(number) => Ok(Value::Float(*number)),
            ExprKind::Str(written) => Ok(text(written)),
            ExprKind::Interpolation(parts) => {
                let shown = parts.iter().map(|part| self.display(&self.eval(part)?));
                Ok(text(shown.collect::<Flow<String>>()?))
            }
            ExprKind::List(items) => Ok(list(self.eval_all(items)?)),
            ExprKind::Range(first, last) => range(self.eval(first)?, self.eval(last)?),
            ExprKind::Map(entries) => {
                let map = Map::default();
                for (key, value) in entries {
                    map.set(&self.eval(key)?, self.eval(value)?)?;
                }
                Ok(Value::Map(map.into()))
            }
            ExprKind::Lambda(function) => Ok(Value::Closure(self.closure(function))),
            ExprKind::This => self.this(),
            ExprKind::Variable(_)
            | ExprKind::Field(_)
            | ExprKind::Static(_)
            | ExprKind::Member(..)
            | ExprKind::Index(..) => self.load(&self.place(expr)?),
            ExprKind::Slice(slice) => {
                let (target, parts) = self.slice_parts(slice)?;
                read_slice(&target, &parts)
            }
            ExprKind::Unary(op, operand) => unary(*op, &self.eval(operand)?),
            ExprKind::Binary(op, left, right) => {
                self.binary(*op, &self.eval(left)?, &self.eval(right)?)
            }
            ExprKind::Logical(op, left, right) => match self.eval(left)? {
                left if settles(*op, &left) => Ok(left),
                _ => self.eval(right),
            },
            ExprKind::Ternary(test, yes, no) => self.eval(if self.eval(test)?.is_truthy() {
                yes
            } else {
                no
            }),
            ExprKind::Assign(op, target, value) => self.assign(*op, target, value),
            ExprKind::Call(callee, arguments) => {
                self.call(&self.eval(callee)?, self.arguments(arguments)?)
            }
            ExprKind::MethodCall(call) => self.call_method(
                &self.eval(&call.receiver)?,
                &call.name,
                self.arguments(&call.arguments)?,
            ),
            ExprKind::SuperCall(name, arguments) => {
                let arguments = self.arguments(arguments)?;
                let called = self.receiver.as_ref().and_then(|receiver| {
                    self.call_own_method(
                        &receiver.object,
                        receiver.holder.base.as_ref()?,
                        name,
                        arguments,
                    )
                });
                called.unwrap_or_else(|| fail("Runtime"))
            }
            ExprKind::If(branches, otherwise) => {
                for (test, body) in branches {
                    if self.eval(test)?.is_truthy() {
                        return self.block(body);
                    }
                }
                self.block(otherwise)
            }
            ExprKind::Case(case) => self.choose(case),
            _ => self.execute(expr).map(|()| Value::Null),
        }
    }

    fn this(&self) -> Flow {
        let receiver = self
            .receiver
            .as_ref()
            .ok_or(Jump::Unjudged("it has `@` outside a method"))?;
        Ok(Value::Object(receiver.object.clone()))
    }

    fn place(&self, target: &Expr) -> Flow<Place> {
        Ok(match (&target.kind, &self.receiver) {
            (ExprKind::Variable(variable), _) => Place::Variable(variable.name.clone()),
            (ExprKind::Field(name), _) => Place::Member(self.this()?, name.clone()),
            (ExprKind::Static(name), Some(receiver)) => {
                Place::Member(Value::Struct(receiver.object.class.clone()), name.clone())
            }
            (ExprKind::Member(owner, name), _) => Place::Member(self.eval(owner)?, name.clone()),
            (ExprKind::Index(owner, index), _) => {
                Place::Index(self.eval(owner)?, self.eval(index)?)
            }
            _ => return Err(Jump::Unjudged("the oracle lacks one of its targets")),
        })
    }

    fn load(&self, place: &Place) -> Flow {
        match place {
            Place::Variable(name) => self.read(name),
            Place::Member(owner, name) => Ok(members(owner)?.get(&text(name))?.unwrap_or_default()),
            Place::Index(Value::Map(map), key) => Ok(map.get(key)?.unwrap_or_default()),
            Place::Index(Value::List(items), index) => {
                Ok(items.borrow()[position(index, items.borrow().len())?].clone())
            }
            Place::Index(Value::Text(whole), index) => {
                let characters = Vec::from_iter(whole.chars());
                Ok(text(
                    characters[position(index, characters.len())?].to_string(),
                ))
            }
            Place::Index(..) => fail("InvalidOperation"),
        }
    }

    fn store(&self, place: &Place, value: Value) -> Flow<()> {
        match place {
            Place::Variable(name) => self.write(name, value),
            Place::Member(owner, name) => members(owner)?.set(&text(name), value),
            Place::Index(Value::Map(map), key) => map.set(key, value),
            Place::Index(Value::List(items), index) => {
                let position = position(index, items.borrow().len())?;
                items.borrow_mut()[position] = value;
                Ok(())
            }
            Place::Index(..) => fail("InvalidOperation"),
        }
    }

    fn assign(&self, op: AssignOp, target: &Expr, value: &Expr) -> Flow {
        // `t ~= v` is `t = ~v`, which does not read its target.
        let new_value = || match op {
            AssignOp::Complement => unary(UnaryOp::Complement, &self.eval(value)?),
            _ => self.eval(value),
        };
        let (place, stored) = match (op, &target.kind) {
            (_, ExprKind::Slice(slice)) => {
                let (target, parts) = self.slice_parts(slice)?;
                return write_slice(&target, &parts, &self.eval(value)?).map(|()| Value::Null);
            }
            (AssignOp::Plain | AssignOp::Complement, ExprKind::Member(..)) => {
                let value = new_value()?;
                (self.place(target)?, value)
            }
            (AssignOp::Plain | AssignOp::Complement, _) => (self.place(target)?, new_value()?),
            (_, _) => {
                let place = self.place(target)?;
                let old = self.load(&place)?;
                let new = match op {
                    AssignOp::Logical(op) if settles(op, &old) => {
                        return Ok(value_of_assignment(&place, old));
                    }
                    AssignOp::Binary(op) => self.binary(op, &old, &self.eval(value)?)?,
                    _ => self.eval(value)?,
                };
                (place, new)
            }
        };
        self.store(&place, stored.clone())?;
        Ok(value_of_assignment(&place, stored))
    }

    fn slice_parts(&self, slice: &Slice) -> Flow<(Value, Vec<Option<Value>>)> {
        let target = self.eval(&slice.target)?;
        let parts = slice
            .parts
            .iter()
            .map(|part| part.as_ref().map(|part| self.eval(part)).transpose());
        Ok((target, parts.collect::<Flow<_>>()?))
    }

    pub fn display(&self, value: &Value) -> Flow<String> {
        match value {
            Value::Text(text) => Ok(text.to_string()),
            _ => self.display_inside(value, 0),
        }
    }

    /// The display form as a part of a list or hashmap.
    fn display_inside(&self, value: &Value, depth: u32) -> Flow<String> {
        let part = |part: &Value| self.display_inside(part, deeper(depth)?);
        let shown = match value {
            Value::Null => "null".into(),
            Value::Bool(truth) => truth.to_string(),
            Value::Int(number) => number.to_string(),
            Value::Float(number) => float_text(*number),
            Value::Text(text) => format!("\"{text}\""),
            Value::List(items) => {
                let items = items.borrow().clone();
                format!(
                    "[{}]",
                    items.iter().map(part).collect::<Flow<Vec<_>>>()?.join(", ")
                )
            }
            Value::Map(map) => {
                let entry = |(key, value)| Ok(format!("{}: {}", part(&key)?, part(&value)?));
                format!(
                    "{{{}}}",
                    map.entries()
                        .into_iter()
                        .map(entry)
                        .collect::<Flow<Vec<_>>>()?
                        .join(", ")
                )
            }
            Value::Object(object) => {
                match self.call_own_method(object, &object.class, "to_string", [].into()) {
                    Some(shown) => self.display(&shown?)?,
                    None => format!("<struct(name={0}, identifier={0}>", object.class.name),
                }
            }
            Value::Struct(_) | Value::Generator(_) => String::new(),
            Value::Closure(_) | Value::Native(_) | Value::Set(_) => {
                return Err(Jump::Unjudged("it shows a lambda or a set"));
            }
        };
        check_size(shown.len()).map(|()| shown)
    }
}

fn value_of_assignment(place: &Place, stored: Value) -> Value {
    if matches!(place, Place::Index(..)) {
        Value::Null
    } else {
        stored
    }
}

fn members(owner: &Value) -> Flow<&Map> {
    match owner {
        Value::Map(map) => Ok(map),
        Value::Object(object) => Ok(&object.fields),
        Value::Struct(class) => Ok(&class.statics),
        _ => fail("InvalidOperation"),
    }
}

fn position(index: &Value, size: usize) -> Flow<usize> {
    let whole = match index {
        Value::Int(number) => *number,
        Value::Float(number) if number.is_nan() => return fail("Index"),
        Value::Float(number) => number.round_ties_even() as i64,
        _ => return fail("Conversion"),
    };
    if (0..size as i64).contains(&whole) {
        Ok(whole as usize)
    } else {
        fail("Index")
    }
}

fn range(first: Value, last: Value) -> Flow {
    let (Value::Int(first), Value::Int(last)) = (first, last) else {
        return fail("Range");
    };
    check_size(first.abs_diff(last) as usize)?;
    Ok(match first <= last {
        true => list((first..=last).map(Value::Int)),
        false => list((last..=first).rev().map(Value::Int)),
    })
}

/// Start, stop and step, with their defaults.
fn bounds(parts: &[Option<Value>], size: i64) -> Flow<[i64; 3]> {
    let mut bounds = [0, size, 1];
    for (bound, part) in bounds.iter_mut().zip(parts) {
        match part {
            None => {}
            Some(Value::Int(number)) => *bound = *number,
            Some(_) => return fail("Index"),
        }
    }
    if bounds[2] == 0 {
        fail("Index")
    } else {
        Ok(bounds)
    }
}

fn read_slice(target: &Value, parts: &[Option<Value>]) -> Flow {
    match target {
        Value::List(items) => Ok(list(sliced(&items.borrow(), parts)?)),
        Value::Text(whole) => Ok(text(String::from_iter(sliced(
            &Vec::from_iter(whole.chars()),
            parts,
        )?))),
        _ => fail("InvalidOperation"),
    }
}

fn sliced<T: Clone>(items: &[T], parts: &[Option<Value>]) -> Flow<Vec<T>> {
    let size = items.len() as i64;
    let [start, stop, step] = bounds(parts, size)?;
    let mut index = if start < 0 {
        (start + size).max(0)
    } else {
        start
    };
    let mut stop = if stop < 0 {
        stop + size
    } else {
        stop.min(size)
    };
    if step < 0 {
        stop = if stop == size { -1 } else { stop };
        index = if index == 0 { size - 1 } else { index };
    }
    let mut taken = Vec::new();
    while (0..size).contains(&index)
        && (if step > 0 {
            index < stop
        } else {
            index >= stop
        })
    {
        taken.push(items[index as usize].clone());
        index = index.saturating_add(step);
    }
    Ok(taken)
}

fn write_slice(target: &Value, parts: &[Option<Value>], source: &Value) -> Flow<()> {
    let (Value::List(items), Value::List(source)) = (target, source) else {
        return Ok(());
    };
    let source = source.borrow().clone();
    let mut items = items.borrow_mut();
    let size = items.len() as i64;
    let [start, stop, 1] = bounds(parts, size)? else {
        return Err(Jump::Unjudged("it assigns to a slice with a step"));
    };
    let from_end = |bound: i64| if bound < 0 { bound + size } else { bound };
    let start = from_end(start).clamp(0, size);
    if start >= from_end(stop).min(size) {
        items.splice(start as usize..start as usize, source);
    } else {
        items[start as usize..]
            .iter_mut()
            .zip(source)
            .for_each(|(item, new)| *item = new);
    }
    Ok(())
}
