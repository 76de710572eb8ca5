//! The commonest built-in methods, done without an argument list when the receiver has the usual type.

use super::Interp;
use super::call::Operands;
use super::control::Action;
use super::node::{Flow, Frame, Kept};
use super::operand::{AnyOperand, Operand};
use super::sites::MethodSite;
use crate::value::{List, Map, Raw, Value};

#[inline(never)]
pub(crate) fn call_as_usual(
    site: &MethodSite,
    receiver: Value,
    arguments: &[AnyOperand],
    frame: Frame,
    vm: &mut Interp,
) -> Flow {
    site.call(receiver, Operands(arguments, frame), vm)
}

/// `receiver.size()`
pub(crate) struct Size<Receiver> {
    pub receiver: Receiver,
    pub site: Kept<MethodSite>,
}

/// # Safety
/// What it points to, if anything, is alive.
#[inline(always)]
unsafe fn size_of(receiver: Raw) -> Raw {
    // SAFETY: alive by the caller's word.
    let size = unsafe {
        let of_list = receiver.downcast().map(List::len);
        of_list.or_else(|| receiver.lend().as_text().map(|text| text.char_count()))
    };
    size.map_or(Raw::UNSET, |size| Raw::int(size as i64))
}

impl<Receiver: Operand> Operand for Size<Receiver> {
    const CAN_PEEK: bool = Receiver::CAN_PEEK;

    #[inline(always)]
    fn peek(&self, frame: Frame) -> Raw {
        // SAFETY: it was just peeked at.
        unsafe { size_of(self.receiver.peek(frame)) }
    }

    #[inline(always)]
    fn compute(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let receiver = self.receiver.get(frame, vm)?;
        // SAFETY: it is held here.
        let size = unsafe { size_of(receiver.raw()) };
        if size.is_unset() {
            return call_as_usual(&self.site, receiver, &[], frame, vm);
        }
        Ok(Value::scalar(size))
    }
}

/// `receiver.push(item)` as a statement.
pub(crate) struct Push<Receiver> {
    pub receiver: Receiver,
    pub item: AnyOperand,
    pub site: Kept<MethodSite>,
}

impl<Receiver: Operand> Action for Push<Receiver> {
    const CAN_ATTEMPT: bool = false;

    fn attempt(&self, _: Frame) -> bool {
        false
    }

    #[inline(always)]
    fn perform(&self, frame: Frame, vm: &mut Interp) -> Flow<()> {
        let receiver = self.receiver.get(frame, vm)?;
        let Some(list) = receiver.as_list() else {
            return call_as_usual(
                &self.site,
                receiver,
                std::slice::from_ref(&self.item),
                frame,
                vm,
            )
            .map(drop);
        };
        let item = self.item.get(frame, vm)?;
        match list.push_in_place(item) {
            Ok(()) => Ok(()),
            Err(item) => push_copy(list, item, &self.site, vm),
        }
    }
}

#[inline(never)]
fn push_copy(list: &List, item: Value, site: &MethodSite, vm: &mut Interp) -> Flow<()> {
    vm.check(item.into_copy().and_then(|copy| list.push(copy)), site.span)
}

/// `receiver.pop()` and, with `FROM_FRONT`, `receiver.shift()`.
#[inline(always)]
pub(crate) fn take_end<const FROM_FRONT: bool>(
    receiver: Value,
    site: &MethodSite,
    frame: Frame,
    vm: &mut Interp,
) -> Flow {
    let Some(list) = receiver.as_list() else {
        return call_as_usual(site, receiver, &[], frame, vm);
    };
    let item = if FROM_FRONT {
        list.remove(0)
    } else {
        list.pop()
    };
    vm.check(Value::from(item).into_copy(), site.span)
}

/// `receiver.has_key(key)`
#[inline(always)]
pub(crate) fn has_key(
    receiver: Value,
    key: &AnyOperand,
    site: &MethodSite,
    frame: Frame,
    vm: &mut Interp,
) -> Flow {
    let Some(map) = receiver.as_map() else {
        return call_as_usual(site, receiver, std::slice::from_ref(key), frame, vm);
    };
    let found = Map::contains(map, &key.get(frame, vm)?);
    vm.check(found, site.span).map(Value::from)
}
