//! The nodes for each [`InlineForm`](crate::value::InlineForm). Any other receiver is called as usual.

use super::arguments::Operands;
use super::methods::MethodSite;
use crate::heap::{Borrowed, Displaced, FrozenHeap, Scalar, Value};
use crate::nodes::control::Action;
use crate::nodes::core::Node;
use crate::nodes::items::skips_barrier;
use crate::nodes::operand::{AnyOperand, Operand, borrow_both};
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
    fn borrow<'a, const MODE: Mode>(&'a self, heap: &'a FrozenHeap) -> Option<Borrowed<'a>> {
        let receiver = self.receiver.borrow::<MODE>(heap)?;
        let size = match MODE {
            ANY => sequences::size(&receiver),
            _ => sequences::length(&receiver),
        };
        Some(Scalar::int(size? as i64).into())
    }

    #[inline(always)]
    fn compute(&self, interp: &mut Interp) -> Flow {
        let receiver = self.receiver.get(interp)?;
        match sequences::length(&receiver) {
            Some(size) => Ok(size.into()),
            None => self.site.call_out_of_line(receiver, Operands(&[]), interp),
        }
    }
}

/// `receiver.last()`
pub(crate) struct Last<'t, Receiver> {
    pub receiver: Receiver,
    pub site: &'t MethodSite<'t>,
}

impl<'t, Receiver: Operand<'t>> Operand<'t> for Last<'t, Receiver> {
    const CAN_BORROW: bool = Receiver::CAN_BORROW;
    const ADAPTS: bool = Receiver::ADAPTS && Receiver::CAN_BORROW;

    #[inline(always)]
    fn borrow<'a, const MODE: Mode>(&'a self, heap: &'a FrozenHeap) -> Option<Borrowed<'a>> {
        let list = self.receiver.borrow::<MODE>(heap)?.list()?;
        list.borrow_at(heap, list.len().wrapping_sub(1))
    }

    #[inline(always)]
    fn compute(&self, interp: &mut Interp) -> Flow {
        (self.site).call_out_of_line(self.receiver.get(interp)?, Operands(&[]), interp)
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
    fn attempt<const MODE: Mode>(&self, heap: &FrozenHeap) -> Option<Displaced> {
        let [receiver, item] = borrow_both::<MODE, _, _>(&self.receiver, &self.item, heap)?;
        let (list, item) = (receiver.list()?, item.known()?);
        let is_plain = !item.has_parts_to_copy() && skips_barrier(list, Receiver::IS_SLOT, &item);
        (is_plain && list.try_push(item)).then_some(Displaced::NOTHING)
    }

    #[inline(always)]
    fn perform(&self, interp: &mut Interp) -> Flow<()> {
        let receiver = self.receiver.get(interp)?;
        let Some(list) = receiver.as_list() else {
            let operands = Operands(self.arguments);
            return self
                .site
                .call_out_of_line(receiver, operands, interp)
                .map(drop);
        };
        let mut item = self.item.get(interp)?;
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
    fn eval_slowly(&self, interp: &mut Interp) -> Flow {
        let receiver = self.receiver.get(interp)?;
        let Some(list) = receiver.as_list() else {
            return self.site.call_out_of_line(receiver, Operands(&[]), interp);
        };
        let taken = sequences::take_end(&mut interp.heap, list, FROM_FRONT);
        interp.check(taken, self.site.place.span)
    }
}

impl<'t, Receiver: Operand<'t>, const FROM_FRONT: bool> Node<'t>
    for TakeEnd<'t, Receiver, FROM_FRONT>
{
    #[inline(always)]
    fn eval(&self, interp: &mut Interp) -> Flow {
        let list = self
            .receiver
            .borrow::<INTEGERS>(&interp.heap)
            .and_then(Borrowed::list);
        let taken = list.and_then(|list| list.try_take_end(FROM_FRONT));
        match taken.map(|item| interp.heap.claim(item)) {
            Some(item) if item.has_parts_to_copy() => self.copy(item, interp),
            Some(item) => Ok(item),
            None => self.eval_slowly(interp),
        }
    }
}

/// `receiver.has_key(key)` and `receiver.get(key, fallback)`.
pub(crate) struct Lookup<'t, Receiver, Key, const GIVES_VALUE: bool> {
    pub receiver: Receiver,
    pub key: Key,
    pub fallback: AnyOperand<'t>,
    /// As written, for a receiver that is not a hashmap.
    pub arguments: &'t [AnyOperand<'t>],
    pub site: &'t MethodSite<'t>,
}

impl<'t, Receiver: Operand<'t>, Key: Operand<'t>, const GIVES_VALUE: bool>
    Lookup<'t, Receiver, Key, GIVES_VALUE>
{
    /// The result for a key at this position, if any.
    #[inline(always)]
    fn result<'a>(
        map: &'a Map,
        position: Option<usize>,
        fallback: Borrowed<'a>,
        heap: &'a FrozenHeap,
    ) -> Borrowed<'a> {
        match position {
            _ if !GIVES_VALUE => Scalar::bool(position.is_some()).into(),
            Some(position) => map.borrow_at(heap, position).unwrap_or(fallback),
            None => fallback,
        }
    }
}

impl<'t, Receiver: Operand<'t>, Key: Operand<'t>, const GIVES_VALUE: bool> Operand<'t>
    for Lookup<'t, Receiver, Key, GIVES_VALUE>
{
    const CAN_BORROW: bool = Receiver::CAN_BORROW && Key::CAN_BORROW;

    #[inline(always)]
    fn borrow<'a, const MODE: Mode>(&'a self, heap: &'a FrozenHeap) -> Option<Borrowed<'a>> {
        let fallback = match GIVES_VALUE {
            true => self.fallback.as_slot()?.borrow_in(heap).known()?,
            false => Scalar::NULL.into(),
        };
        let [receiver, key] = borrow_both::<ANY, _, _>(&self.receiver, &self.key, heap)?;
        let map = receiver.map()?;
        Some(Self::result(map, map.search(heap, &key)?, fallback, heap))
    }

    #[inline(never)]
    fn compute(&self, interp: &mut Interp) -> Flow {
        let receiver = self.receiver.get(interp)?;
        let Some(map) = receiver.as_map() else {
            return (self.site).call_out_of_line(receiver, Operands(self.arguments), interp);
        };
        let (key, fallback) = (self.key.get(interp)?, self.fallback.get(interp)?);
        let position = interp.check(map.position(&key), self.site.place.span)?;
        Ok(Self::result(map, position, fallback.borrow(), &interp.heap).to_value())
    }
}
