//! The nodes for each [`InlineForm`](crate::value::InlineForm). Any other receiver is called as usual.

use super::arguments::Operands;
use super::control::Action;
use super::core::{Frame, Node};
use super::items::skips_barrier;
use super::methods::MethodSite;
use super::operand::{AnyOperand, Operand};
use crate::error::Result;
use crate::heap::{Borrowed, Displaced, Heap, Scalar, Value};
use crate::runtime::{Flow, Interp};
use crate::semantics::mode::{ANY, INTEGERS, Mode};
use crate::semantics::sequences;
use crate::value::{List, Map};

/// `receiver.size()`
pub(crate) struct Size<'t, Receiver> {
    pub receiver: Receiver,
    pub site: &'t MethodSite<'t>,
}

impl<'t, Receiver: Operand<'t>> Operand<'t> for Size<'t, Receiver> {
    const CAN_BORROW: bool = Receiver::CAN_BORROW;
    const ADAPTS: bool = Receiver::CAN_BORROW;

    #[inline(always)]
    fn borrow<'a, const MODE: Mode>(
        &'a self,
        frame: &'a Frame<'t>,
        heap: &'a Heap,
    ) -> Borrowed<'a> {
        let receiver = self.receiver.borrow::<MODE>(frame, heap);
        let size = match MODE {
            ANY => sequences::size(&receiver),
            _ => sequences::length(&receiver),
        };
        size.map_or(Scalar::UNSET, |size| Scalar::int(size as i64))
            .into()
    }

    #[inline(always)]
    fn compute(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        let receiver = self.receiver.get(frame, interp)?;
        match sequences::length(&receiver) {
            Some(size) => Ok(size.into()),
            None => self
                .site
                .call_out_of_line(receiver, Operands(&[], frame), interp),
        }
    }
}

/// `receiver.push(item)` as a statement.
pub(crate) struct Push<'t, Receiver, Item> {
    pub receiver: Receiver,
    pub item: Item,
    /// The item again, for a receiver that is not a list.
    pub arguments: &'t [AnyOperand<'t>],
    pub site: &'t MethodSite<'t>,
}

impl<'t, Receiver: Operand<'t>, Item: Operand<'t>> Action<'t> for Push<'t, Receiver, Item> {
    const CAN_ATTEMPT: bool = Receiver::CAN_BORROW && Item::CAN_BORROW;
    /// It fails whenever the list is full.
    const FAILURE_IS_MISS: bool = false;

    #[inline(always)]
    fn attempt<const MODE: Mode>(&self, frame: &Frame<'t>, heap: &Heap) -> Option<Displaced> {
        let list = self.receiver.borrow::<MODE>(frame, heap).list()?;
        let item = self.item.borrow::<MODE>(frame, heap).known()?;
        let is_plain = !item.has_parts_to_copy() && skips_barrier(list, Receiver::IS_SLOT, &item);
        (is_plain && list.try_push(item)).then_some(Displaced::NOTHING)
    }

    #[inline(always)]
    fn perform(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow<()> {
        let receiver = self.receiver.get(frame, interp)?;
        let Some(list) = receiver.as_list() else {
            let operands = Operands(self.arguments, frame);
            return self
                .site
                .call_out_of_line(receiver, operands, interp)
                .map(drop);
        };
        let mut item = self.item.get(frame, interp)?;
        if !item.has_parts_to_copy() && !list.needs_barrier(&item) && list.try_push(&mut item) {
            return Ok(());
        }
        push_copy(list, item, self.site, interp)
    }
}

#[inline(never)]
fn push_copy(list: &List, item: Value, site: &MethodSite, interp: &mut Interp) -> Flow<()> {
    let pushed = sequences::push(&mut interp.heap, list, item);
    interp.check(pushed, site.place.span)
}

/// `receiver.pop()` and, with `FROM_FRONT`, `receiver.shift()`.
pub(crate) struct TakeEnd<'t, Receiver, const FROM_FRONT: bool> {
    pub receiver: Receiver,
    pub site: &'t MethodSite<'t>,
}

impl<'t, Receiver: Operand<'t>, const FROM_FRONT: bool> TakeEnd<'t, Receiver, FROM_FRONT> {
    #[inline(never)]
    fn copy(&self, item: Value, interp: &mut Interp) -> Flow {
        interp.check(item.into_copy(), self.site.place.span)
    }

    #[inline(never)]
    fn eval_slowly(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        let receiver = self.receiver.get(frame, interp)?;
        let Some(list) = receiver.as_list() else {
            return self
                .site
                .call_out_of_line(receiver, Operands(&[], frame), interp);
        };
        let taken = sequences::take_end(&mut interp.heap, list, FROM_FRONT);
        interp.check(taken, self.site.place.span)
    }
}

impl<'t, Receiver: Operand<'t>, const FROM_FRONT: bool> Node<'t>
    for TakeEnd<'t, Receiver, FROM_FRONT>
{
    #[inline(always)]
    fn eval(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        let list = self.receiver.borrow::<INTEGERS>(frame, &interp.heap).list();
        let taken = list.and_then(|list| list.try_take_end(FROM_FRONT));
        match taken.map(|item| interp.heap.claim(item)) {
            Some(item) if item.has_parts_to_copy() => self.copy(item, interp),
            Some(item) => Ok(item),
            None => self.eval_slowly(frame, interp),
        }
    }
}

/// `receiver.has_key(key)` and `receiver.get(key, fallback)`.
pub(crate) struct Lookup<'t, Receiver, const GIVES_VALUE: bool> {
    pub receiver: Receiver,
    pub key: AnyOperand<'t>,
    pub fallback: AnyOperand<'t>,
    /// As written, for a receiver that is not a hashmap.
    pub arguments: &'t [AnyOperand<'t>],
    pub site: &'t MethodSite<'t>,
}

impl<'t, Receiver: Operand<'t>, const GIVES_VALUE: bool> Lookup<'t, Receiver, GIVES_VALUE> {
    #[inline(always)]
    fn look_up(map: &Map, key: &Value, fallback: &Value, heap: &Heap) -> Result<Value> {
        let position = match map.search(heap, key) {
            Some(position) => position,
            None => map.position(key)?,
        };
        Ok(match position {
            position if !GIVES_VALUE => position.is_some().into(),
            Some(position) => map.borrow_at(heap, position).to_value(),
            None => fallback.clone(),
        })
    }

    #[inline(always)]
    fn borrowing(&self, frame: &Frame<'t>, heap: &Heap) -> Option<Value> {
        let map = self.receiver.borrow::<INTEGERS>(frame, heap).map()?;
        let key = self.key.as_slot()?.borrow_in(frame, heap).known()?;
        let fallback = self.fallback.as_slot()?.borrow_in(frame, heap).known()?;
        Self::look_up(map, &key, &fallback, heap).ok()
    }

    #[inline(never)]
    fn eval_slowly(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        let receiver = self.receiver.get(frame, interp)?;
        let Some(map) = receiver.as_map() else {
            return self
                .site
                .call_out_of_line(receiver, Operands(self.arguments, frame), interp);
        };
        let (key, fallback) = (
            self.key.get(frame, interp)?,
            self.fallback.get(frame, interp)?,
        );
        let found = Self::look_up(map, &key, &fallback, &interp.heap);
        interp.check(found, self.site.place.span)
    }
}

impl<'t, Receiver: Operand<'t>, const GIVES_VALUE: bool> Node<'t>
    for Lookup<'t, Receiver, GIVES_VALUE>
{
    #[inline(always)]
    fn eval(&self, frame: &Frame<'t>, interp: &mut Interp) -> Flow {
        let found = self.borrowing(frame, &interp.heap);
        found.map_or_else(|| self.eval_slowly(frame, interp), Ok)
    }
}
