//! The commonest built-in methods, done without an argument list when the receiver has the usual
//! type. Like operators, they then have no row of their own in a profile.

use super::Interp;
use super::call::Operands;
use super::control::Action;
use super::node::{Flow, Frame, Kept, Link, Node};
use super::operand::{AnyOperand, Operand, Slot};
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
    fn look<const FAR: bool>(&self, frame: Frame) -> Raw {
        // SAFETY: it was just looked at.
        unsafe { size_of(self.receiver.look::<FAR>(frame)) }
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
pub(crate) struct Push<Receiver, Item> {
    pub receiver: Receiver,
    pub item: Item,
    /// The item again, for a receiver that is not a list.
    pub argument: AnyOperand,
    pub site: Kept<MethodSite>,
}

impl<Receiver: Operand, Item: Operand> Action for Push<Receiver, Item> {
    const CAN_ATTEMPT: bool = Receiver::CAN_PEEK && Item::CAN_PEEK;

    #[inline(always)]
    fn attempt<const FAR: bool>(&self, frame: Frame) -> bool {
        let (receiver, item) = (
            self.receiver.look::<FAR>(frame),
            self.item.look::<FAR>(frame),
        );
        // SAFETY: both were just looked at.
        unsafe {
            !item.is_unset()
                && receiver
                    .downcast()
                    .is_some_and(|list: &List| list.push_in_place(&item.lend()))
        }
    }

    #[inline(always)]
    fn perform(&self, frame: Frame, vm: &mut Interp) -> Flow<()> {
        let receiver = self.receiver.get(frame, vm)?;
        let Some(list) = receiver.as_list() else {
            return call_as_usual(
                &self.site,
                receiver,
                std::slice::from_ref(&self.argument),
                frame,
                vm,
            )
            .map(drop);
        };
        let item = self.item.get(frame, vm)?;
        if list.push_in_place(&item) {
            return Ok(());
        }
        push_copy(list, item, &self.site, vm)
    }
}

#[inline(never)]
fn push_copy(list: &List, item: Value, site: &MethodSite, vm: &mut Interp) -> Flow<()> {
    vm.check(item.into_copy().and_then(|copy| list.push(copy)), site.span)
}

/// `receiver.pop()` and, with `FROM_FRONT`, `receiver.shift()`.
pub(crate) struct TakeEnd<const FROM_FRONT: bool> {
    pub receiver: AnyOperand,
    pub site: Kept<MethodSite>,
}

impl<const FROM_FRONT: bool> TakeEnd<FROM_FRONT> {
    #[inline(always)]
    fn take(receiver: &Value) -> Option<Value> {
        let list = receiver.as_list()?;
        Some(
            if FROM_FRONT {
                list.remove(0)
            } else {
                list.pop()
            }
            .into(),
        )
    }

    #[inline(never)]
    fn copy(&self, item: Value, vm: &mut Interp) -> Flow {
        vm.check(item.into_copy(), self.site.span)
    }

    #[inline(never)]
    fn eval_slowly(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let receiver = self.receiver.get(frame, vm)?;
        match Self::take(&receiver) {
            Some(item) => self.copy(item, vm),
            None => call_as_usual(&self.site, receiver, &[], frame, vm),
        }
    }
}

impl<const FROM_FRONT: bool> Node for TakeEnd<FROM_FRONT> {
    #[inline(always)]
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        // SAFETY: its variable keeps it alive meanwhile.
        let receiver = unsafe { self.receiver.peek(frame).lend() };
        match Self::take(&receiver) {
            Some(item) if item.raw().is_counted() => self.copy(item, vm),
            Some(item) => Ok(item),
            None => self.eval_slowly(frame, vm),
        }
    }
}

/// `receiver.has_key(key)` and `receiver.get(key, fallback)` on a hashmap, with variables or
/// literals all round.
pub(crate) struct Lookup<const GIVES_VALUE: bool> {
    pub receiver: Slot,
    pub key: Slot,
    pub fallback: Slot,
    /// The same call, made as usual.
    pub general: Link,
}

impl<const GIVES_VALUE: bool> Lookup<GIVES_VALUE> {
    #[inline(always)]
    fn look_up(&self, frame: Frame) -> Option<Value> {
        // SAFETY: their slots keep all three alive meanwhile.
        unsafe {
            let map = self.receiver.peek(frame).downcast::<Map>()?;
            let key = self.key.peek(frame).known()?.lend();
            if !GIVES_VALUE {
                return map.contains(&key).ok().map(Value::from);
            }
            let fallback = self.fallback.peek(frame).known()?;
            Some(map.get(&key).ok()?.unwrap_or_else(|| fallback.to_owned()))
        }
    }
}

impl<const GIVES_VALUE: bool> Node for Lookup<GIVES_VALUE> {
    #[inline(always)]
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        self.look_up(frame)
            .map_or_else(|| self.general.eval(frame, vm), Ok)
    }
}
