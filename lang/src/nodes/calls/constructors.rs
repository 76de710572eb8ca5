//! The nodes that make objects.

use std::rc::Rc;

use super::arguments::{Operands, Plain};
use crate::nodes::core::{Adapting, Adaptive, Guess, Link, Node, Slot};
use crate::nodes::operand::AnyOperand;
use crate::runtime::{Flow, Interp, calls};
use crate::semantics::mode::{ANY, Mode};
use crate::source::Span;
use crate::syntax::ast::Function;
use crate::value::{Class, Object, Shape, Value};

/// `Name(…)` or `Name.new(…)`, where the name is a variable.
pub(crate) struct Construct<'t, Args> {
    pub class: Slot<'t>,
    pub arguments: Args,
    /// The same call, for a value that is not a struct.
    pub general: Link<'t>,
    pub guess: Guess,
    pub span: Span,
}

impl<'t, Args: Plain<'t>> Adaptive<'t> for Construct<'t, Args> {
    const ADAPTS: bool = true;
    const HAS_SCALAR_MODE: bool = false;

    #[inline(always)]
    fn eval<const MODE: Mode>(this: &Adapting<'t, Self>, interp: &mut Interp) -> Flow {
        let class: Option<&Class> = this.class.borrow_in(&interp.heap).downcast();
        let class = class.filter(|it| !it.definition.is_enum);
        let Some(class) = &class.map(Class::to_handle) else {
            return this.general.eval(interp);
        };
        let (guess, span) = (Some(&this.guess), &this.span);
        let operands = Operands(this.arguments.as_ref());
        let other = |operands, interp: &mut Interp| {
            this.note_miss();
            calls::construct(class, operands, interp, span)
        };
        match MODE {
            ANY => calls::construct_or::<true, _>(class, guess, operands, interp, span, other),
            _ => calls::construct_or::<false, _>(class, guess, operands, interp, span, other),
        }
    }
}

/// The fields that a constructor starts by setting.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'t> {
    pub shape: &'t Rc<Shape>,
    /// One for each name of the shape. None can see the object.
    pub values: &'t [AnyOperand<'t>],
}

impl Fields<'_> {
    /// Tells whether the object was new and had room. Nothing else may refer to it, so that no value
    /// leads back to it.
    #[inline(always)]
    fn fill(&self, object: &Value, interp: &mut Interp) -> Flow<bool> {
        let Some(object) = object.as_object().filter(|it| it.can_take(self.shape)) else {
            return Ok(false);
        };
        let values = self.values.iter().map(
            #[inline(always)]
            |value| value.get(interp),
        );
        object.fill(self.shape, values).map(|()| true)
    }
}

/// The first statements of a constructor, as one node.
pub(crate) struct FirstFields<'t> {
    pub this: Slot<'t>,
    pub fields: Fields<'t>,
    /// The same statements, for an object that is not new.
    pub one_by_one: Link<'t>,
    pub next: Link<'t>,
}

impl<'t> Node<'t> for FirstFields<'t> {
    #[inline(always)]
    fn eval(&self, interp: &mut Interp) -> Flow {
        let is_unshared = self.this.borrow_in(&interp.heap).is_unique();
        let is_done = is_unshared && self.fields.fill(&self.this.read(), interp)?;
        if is_done { self.next } else { self.one_by_one }.eval(interp)
    }
}

/// [`Construct`], where the constructor only sets fields. The arguments go straight into the object.
pub(crate) struct Record<'t> {
    pub class: Slot<'t>,
    pub constructor: &'t Rc<Function>,
    pub fields: Fields<'t>,
    /// The same call, for any other struct or value.
    pub general: Link<'t>,
}

impl<'t> Node<'t> for Record<'t> {
    #[inline(always)]
    fn eval(&self, interp: &mut Interp) -> Flow {
        let is_expected = |class: &&Class| {
            (class.constructor()).is_some_and(|found| Rc::ptr_eq(found, self.constructor))
        };
        let class = self.class.borrow_in(&interp.heap).downcast();
        if let Some(object) = class.filter(is_expected).map(Object::create)
            && self.fields.fill(&object, interp)?
        {
            return Ok(object);
        }
        self.general.eval(interp)
    }
}
