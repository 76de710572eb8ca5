//! The nodes for calls.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::call::{self, Operands, Supply, WithReceiver};
use super::methods::Target;
use super::node::{Flow, Frame, Node};
use super::operand::{AnyOperand, Operand, Slot};
use super::{Arguments, Interp, dispatch};
use crate::limits;
use crate::source::Span;
use crate::syntax::ast::{ArgumentKind, Function, Name};
use crate::value::{Closure, Native, Object, Selector, Tag, Value};

/// A few plain arguments: an array, whose length the compiler then knows, or a boxed slice.
pub(crate) trait Plain: AsRef<[AnyOperand]> + 'static {}

impl<T: AsRef<[AnyOperand]> + 'static> Plain for T {}

/// `callee(a, b)`
pub(crate) struct Call<Callee, Args> {
    pub callee: Callee,
    pub arguments: Args,
    pub span: Span,
}

impl<Callee: Operand, Args: Plain> Call<Callee, Args> {
    #[inline(never)]
    fn call_other(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let callee = self.callee.get(frame, vm)?;
        let arguments = Operands(self.arguments.as_ref(), frame);
        match callee.as_native() {
            Some(native) => call::enter_native(native, false, arguments, vm, &self.span),
            None => call::invoke(&callee, arguments, vm, &self.span),
        }
    }
}

impl<Callee: Operand, Args: Plain> Node for Call<Callee, Args> {
    #[inline(always)]
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let arguments = Operands(self.arguments.as_ref(), frame);
        // SAFETY: it was just peeked at, and `enter` is done with it before anything runs.
        let callee = unsafe { self.callee.peek(frame).lend() };
        match call::direct(&callee, arguments.count()) {
            Some((closure, code)) => call::enter::<false>(closure, code, arguments, vm, &self.span),
            None => self.call_other(frame, vm),
        }
    }
}

/// A call of a global that held a native when the tree was built.
pub(crate) struct NativeCall<Args>(pub Call<Slot, Args>);

impl<Args: Plain> Node for NativeCall<Args> {
    #[inline(always)]
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let Call {
            callee,
            arguments,
            span,
        } = &self.0;
        // SAFETY: it was just peeked at.
        match unsafe { callee.peek(frame).lend() }.as_native() {
            Some(native) => {
                call::enter_native(native, false, Operands(arguments.as_ref(), frame), vm, span)
            }
            None => self.0.call_other(frame, vm),
        }
    }
}

/// A method name in the code, and what it last meant there.
pub(crate) struct MethodSite {
    pub name: Name,
    pub selector: Selector,
    pub name_span: Span,
    pub span: Span,
    /// The native for receivers with this tag, and whether it is a built-in method.
    pub native: Cell<Option<(Tag, &'static Native, bool)>>,
    /// Another target, for this type of receiver or this very package.
    pub other: RefCell<Option<(Value, Target)>>,
}

impl MethodSite {
    /// Strings and booleans have two tags each.
    #[inline(always)]
    fn type_tag(receiver: &Value) -> Tag {
        match receiver.raw().tag {
            Tag::Short => Tag::Str,
            Tag::False => Tag::True,
            tag => tag,
        }
    }

    /// Tells apart the receivers for which a target outside any struct may differ.
    fn key(receiver: &Value) -> Value {
        match receiver.as_package() {
            Some(_) => receiver.clone(),
            None => (MethodSite::type_tag(receiver) as i64).into(),
        }
    }

    fn find(&self, receiver: &Value, count: usize, vm: &mut Interp) -> crate::Result<Target> {
        if let Some((key, target)) = &*self.other.borrow()
            && key.is(&MethodSite::key(receiver))
        {
            return Ok(target.clone());
        }
        let target = vm.find_method(receiver, &self.name, self.selector)?;
        let tag = MethodSite::type_tag(receiver);
        match &target {
            _ if tag == Tag::Class => {}
            Target::BuiltIn(native) if tag != Tag::Package && native.arity().contains(&count) => {
                self.native.set(Some((tag, native, true)));
            }
            Target::Method(method) if tag != Tag::Object => {
                self.native
                    .set(method.as_native().map(|native| (tag, native, false)));
            }
            Target::Extension(_) | Target::Function(_) => {
                self.other
                    .replace(Some((MethodSite::key(receiver), target.clone())));
            }
            _ => {}
        }
        Ok(target)
    }

    /// All but an object's own methods and the natives that the site remembers.
    #[inline(never)]
    fn call_other(&self, receiver: Value, arguments: Operands, vm: &mut Interp) -> Flow {
        let span = self.span;
        if let Some(class) = receiver
            .as_class()
            .filter(|class| !class.definition.is_enum)
        {
            if self.selector == Selector::NEW {
                return call::construct(class, arguments, vm, &span);
            }
            if let Some(method) = class.method(self.selector) {
                return call::invoke(
                    method,
                    WithReceiver(Object::create(class), arguments),
                    vm,
                    &span,
                );
            }
        }
        match self.find(&receiver, 1 + arguments.count(), vm) {
            Ok(Target::Function(global)) => {
                call::invoke(&global.get().into(), arguments, vm, &span)
            }
            Ok(Target::Extension(global)) => call::invoke(
                &global.get().into(),
                WithReceiver(receiver, arguments),
                vm,
                &span,
            ),
            target => {
                let arguments = arguments.collect(vm)?;
                let target = vm.check(target, self.name_span)?;
                vm.call_target(target, receiver, arguments, span)
            }
        }
    }

    #[inline(always)]
    pub fn call(&self, receiver: Value, arguments: Operands, vm: &mut Interp) -> Flow {
        // SAFETY: the receiver keeps its methods alive, and the call keeps the receiver alive.
        let object = unsafe { receiver.raw().downcast::<Object>() };
        if let Some(method) = object.and_then(|object| object.class().method(self.selector)) {
            return call::invoke(method, WithReceiver(receiver, arguments), vm, &self.span);
        }
        self.call_outside_struct(receiver, arguments, vm)
    }

    #[inline(always)]
    fn call_outside_struct(&self, receiver: Value, arguments: Operands, vm: &mut Interp) -> Flow {
        match self.native.get() {
            Some((tag, native, is_built_in)) if tag == MethodSite::type_tag(&receiver) => {
                call::enter_native(
                    native,
                    is_built_in,
                    WithReceiver(receiver, arguments),
                    vm,
                    &self.span,
                )
            }
            _ => self.call_other(receiver, arguments, vm),
        }
    }

    /// For any arguments.
    pub fn call_general(
        &self,
        receiver: Value,
        arguments: &ArgumentList,
        frame: Frame,
        vm: &mut Interp,
    ) -> Flow {
        if let Some(method) = receiver
            .as_object()
            .and_then(|object| object.class().method(self.selector))
        {
            return arguments.call(method, Some(receiver.clone()), frame, vm, self.span);
        }
        let target = vm.find_method(&receiver, &self.name, self.selector);
        let ignores_names = matches!(target, Ok(Target::BuiltIn(_)));
        let arguments = arguments.evaluate(ignores_names, frame, vm)?;
        let target = vm.check(target, self.name_span)?;
        vm.call_target(target, receiver, arguments, self.span)
    }
}

/// `receiver.name(a, b)`
pub(crate) struct MethodCall<Args> {
    pub receiver: AnyOperand,
    pub arguments: Args,
    pub site: super::node::Kept<MethodSite>,
}

impl<Args: Plain> Node for MethodCall<Args> {
    #[inline(always)]
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        let receiver = self.receiver.get(frame, vm)?;
        self.site
            .call(receiver, Operands(self.arguments.as_ref(), frame), vm)
    }
}

/// Arguments of any kind.
pub(crate) struct ArgumentList {
    pub items: Vec<(ArgumentKind, AnyOperand)>,
    /// The function that was last called with these names, and where each argument went in its
    /// frame.
    pub placement: RefCell<Option<Rc<Placement>>>,
}

pub(crate) struct Placement {
    function: Rc<Function>,
    positions: Vec<usize>,
    count: usize,
}

/// Arguments that go to other positions than those written.
struct Placed<'a> {
    list: &'a ArgumentList,
    placement: &'a Placement,
    receiver: Option<Value>,
    frame: Frame,
}

/// It counts as none, so `enter` fills the whole frame with null first, and releases it on an
/// error.
impl Supply for Placed<'_> {
    #[inline(always)]
    fn count(&self) -> usize {
        0
    }

    #[inline(always)]
    unsafe fn write(self, target: Frame, vm: &mut Interp) -> Flow<()> {
        let positions = &self.placement.positions[usize::from(self.receiver.is_some())..];
        // SAFETY: the code takes `placement.count` arguments directly, so every position is a slot
        // of the frame.
        unsafe {
            if let Some(receiver) = self.receiver {
                *target.slot(0) = receiver;
            }
            for ((_, operand), &position) in self.list.items.iter().zip(positions) {
                *target.slot(position) = operand.get(self.frame, vm)?;
            }
        }
        Ok(())
    }
}

impl ArgumentList {
    pub fn evaluate(&self, ignores_names: bool, frame: Frame, vm: &mut Interp) -> Flow<Arguments> {
        let mut arguments = Arguments::from(Vec::with_capacity(self.items.len() + 1));
        for (kind, operand) in &self.items {
            let value = operand.get(frame, vm)?;
            match (kind, value.as_list()) {
                (ArgumentKind::Named(name), _) if !ignores_names => {
                    arguments.named.push((name.clone(), value))
                }
                (ArgumentKind::Spread, Some(list)) => {
                    vm.check(
                        limits::check_items(arguments.positional.len() + list.len()),
                        Span::default(),
                    )?;
                    arguments.positional.extend_from_slice(&list.items());
                }
                _ => arguments.positional.push(value),
            }
        }
        Ok(arguments)
    }

    /// None if some argument is spread or has no place.
    #[inline(always)]
    fn placement(&self, closure: &Closure, has_receiver: bool) -> Option<Rc<Placement>> {
        let known = self.placement.borrow().clone();
        let known = known.filter(|known| Rc::ptr_eq(&known.function, &closure.prototype.function));
        known.or_else(|| self.place(closure, has_receiver))
    }

    #[inline(never)]
    fn place(&self, closure: &Closure, has_receiver: bool) -> Option<Rc<Placement>> {
        let function = &closure.prototype.function;
        let mut names = Vec::from_iter(has_receiver.then_some(None));
        for (kind, _) in &self.items {
            names.push(match kind {
                ArgumentKind::Positional => None,
                ArgumentKind::Named(name) => Some(&**name),
                ArgumentKind::Spread => return None,
            });
        }
        let positions = dispatch::positions("", &dispatch::parameters_of(closure), &names).ok()?;
        let placement = Rc::new(Placement {
            function: function.clone(),
            count: positions.iter().max()? + 1,
            positions,
        });
        self.placement.replace(Some(placement.clone()));
        Some(placement)
    }

    #[inline(always)]
    pub fn call(
        &self,
        callee: &Value,
        receiver: Option<Value>,
        frame: Frame,
        vm: &mut Interp,
        span: Span,
    ) -> Flow {
        if let Some(closure) = callee.downcast::<Closure>()
            && let Some(placement) = self.placement(closure, receiver.is_some())
            && let Some(code) = closure.prototype.direct_code(placement.count)
        {
            let arguments = Placed {
                list: self,
                placement: &placement,
                receiver,
                frame,
            };
            return call::enter::<false>(closure, code, arguments, vm, &span);
        }
        self.call_generally(callee, receiver, frame, vm, span)
    }

    #[inline(never)]
    fn call_generally(
        &self,
        callee: &Value,
        receiver: Option<Value>,
        frame: Frame,
        vm: &mut Interp,
        span: Span,
    ) -> Flow {
        let mut arguments = self.evaluate(false, frame, vm)?;
        arguments.positional.splice(..0, receiver);
        vm.call_general(callee, arguments, span)
    }
}
