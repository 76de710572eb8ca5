//! The operators and the display form, with the Kiwi code that they may run: overloads and
//! `to_string`.

use std::mem;

use super::{Flow, Interp, calls};
use crate::error::Result;
use crate::heap::Scalar;
use crate::limits;
use crate::semantics::arithmetic::on_numbers;
use crate::semantics::mode::ANY;
use crate::semantics::{display, operators, sequences};
use crate::source::Span;
use crate::syntax::ast::BinaryOp;
use crate::value::{Object, Selector, Value};

/// A larger text buffer is freed after use.
const MAX_KEPT_BUFFER: usize = 1 << 16;

impl Interp {
    /// `left op right`, overloads included.
    #[inline]
    pub fn binary(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Result<Value> {
        match on_numbers::<ANY>(op, left, right).known() {
            Some(result) => Ok(result.to_value()),
            None => self.enter(|it| it.operate(op, left.clone(), right.clone(), Span::default())),
        }
    }

    #[inline(never)]
    pub(crate) fn operate(&mut self, op: BinaryOp, left: Value, right: Value, span: Span) -> Flow {
        self.check_interrupt(&span)?;
        let overload = |object: &Object| object.class().method(Selector::of_operator(op)).cloned();
        if let Some(overload) = left.as_object().and_then(overload) {
            return calls::invoke(&overload, [left, right], self, &span);
        }
        let joins_text = || left.is_string() || (right.is_string() && left.as_list().is_none());
        if op == BinaryOp::Add && joins_text() {
            let text = self.to_text(&left);
            let text = self.check(text, span)?;
            drop(left);
            return self.join(text, right, span);
        }
        let result = operators::apply(&mut self.heap, op, left, &right);
        self.check(result, span)
    }

    /// The string `sum`, and then the display form of `more`. If nothing else refers to `sum` it
    /// grows in place, so `a + b + c` copies once.
    #[inline(never)]
    pub(crate) fn join(&mut self, mut sum: Value, mut more: Value, span: Span) -> Flow {
        if let Some(short) = sum.join_short(&more) {
            return Ok(short.to_value());
        }
        self.check_interrupt(&span)?;
        if !more.is_string() {
            let text = self.to_text(&more);
            more = self.check(text, span)?;
        }
        let appended = sequences::append_string(&mut sum, &more);
        self.check(appended, span).map(|()| sum)
    }

    pub fn display(&mut self, value: &Value) -> Result<String> {
        let mut out = String::new();
        self.write_display(&mut out, value)?;
        Ok(out)
    }

    /// The display form as a string value.
    #[inline]
    pub fn to_text(&mut self, value: &Value) -> Result<Value> {
        if value.is_string() {
            return Ok(value.clone());
        }
        if let Some(number) = value.as_int() {
            let long = || itoa::Buffer::new().format(number).into();
            return Ok(Scalar::digits(number).map_or_else(long, Scalar::to_value));
        }
        self.build_text(|interp, out| interp.write_display(out, value))
    }

    /// Makes a string value in a buffer that is reused, so that it takes one allocation.
    #[inline]
    pub fn build_text(
        &mut self,
        write: impl FnOnce(&mut Interp, &mut String) -> Result<()>,
    ) -> Result<Value> {
        self.with_buffer(|interp, out| {
            write(interp, out)?;
            limits::check_bytes(out.len())?;
            Ok(out.as_str().into())
        })
    }

    /// The string `head`, and then what `write` writes. A long head is added to, not copied.
    #[inline]
    pub fn extend_text(
        &mut self,
        mut head: Value,
        write: impl FnOnce(&mut Interp, &mut String) -> Result<()>,
    ) -> Result<Value> {
        self.with_buffer(|interp, out| {
            write(interp, out)?;
            sequences::append_text(&mut head, out.as_str().into()).map(|()| head)
        })
    }

    /// Lends an empty string whose memory is reused.
    #[inline]
    pub(crate) fn with_buffer<T>(&mut self, work: impl FnOnce(&mut Interp, &mut String) -> T) -> T {
        let mut buffer = mem::take(&mut self.buffer);
        let result = work(self, &mut buffer);
        if buffer.capacity() <= MAX_KEPT_BUFFER {
            buffer.clear();
            self.buffer = buffer;
        }
        result
    }

    /// Appends the display form. This may run an object's `to_string`.
    #[inline]
    pub fn write_display(&mut self, out: &mut String, value: &Value) -> Result<()> {
        display::write(out, value, &mut |object| {
            let method = object.class().method(Selector::TO_STRING);
            let text = method.map(|method| self.call(method, &[object.to_value()]));
            text.transpose()
        })
    }
}
