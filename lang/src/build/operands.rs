//! Finds the form in which an expression can be another node's operand.

use std::cell::Cell;

use super::Builder;
use crate::heap::ValueCell;
use crate::nodes::binary::{Element, Offset, Product, Residue, Sum};
use crate::nodes::core::{Link, Slot};
use crate::nodes::inline_methods::Size;
use crate::nodes::members::{Member, MemberSite};
use crate::nodes::operand::{AnyOperand, Evaluate, IntLiteral, Shared};
use crate::runtime::{Global, GlobalUse};
use crate::source::Span;
use crate::syntax::ast::{Binding, Expr, ExprKind, Name, UnaryOp, Variable};
use crate::value::{FieldCache, ShapeCell, Value};

/// An expression, as the kind of operand that it can be.
pub(super) enum Form<'t> {
    Slot(Slot<'t>),
    Int(IntLiteral),
    Shared(Shared<'t>),
    Member(Member<'t, Slot<'t>>),
    Element(Element<'t>),
    Offset(Offset<'t>),
    Sum(Sum<'t>),
    Product(Product<'t>),
    Residue(Residue<'t>),
    Size(Size<'t, Slot<'t>>),
    Node(Link<'t>),
}

impl<'t> From<AnyOperand<'t>> for Form<'t> {
    fn from(operand: AnyOperand<'t>) -> Form<'t> {
        match operand {
            AnyOperand::Slot(slot) => Form::Slot(slot),
            AnyOperand::Offset(offset) => Form::Offset(*offset),
            AnyOperand::Node(node) => Form::Node(node),
        }
    }
}

/// Runs `$body` with the operand in its own type if that is one of those listed, and else as a
/// link. The compiler writes one copy of the body for each.
macro_rules! with_operand {
    ($builder:expr, $form:expr, [$($kind:ident)*], |$operand:ident| $body:expr) => {
        match $builder.narrow($form, [$(stringify!($kind)),*].contains(&"Int")) {
            $(Form::$kind($operand) => $body,)*
            other => {
                let $operand = $builder.link_of(other);
                $body
            }
        }
    };
}
pub(super) use with_operand;

impl<'t> Builder<'_, 't> {
    /// What kind of syntax it is. None if an earlier statement has evaluated it.
    pub(super) fn syntax<'e>(&self, expr: &'e Expr) -> Option<&'e ExprKind> {
        self.evaluated_into(expr).is_none().then_some(&expr.kind)
    }

    fn evaluated_into(&self, expr: &Expr) -> Option<Slot<'t>> {
        self.evaluated.get(&std::ptr::from_ref(expr)).copied()
    }

    pub(super) fn form(&mut self, expr: &Expr) -> Form<'t> {
        let span = expr.span;
        match &expr.kind {
            _ if let Some(slot) = self.evaluated_into(expr) => Form::Slot(slot),
            ExprKind::Null => self.literal(Value::NULL),
            ExprKind::Bool(truth) => self.literal((*truth).into()),
            ExprKind::Int(number) => Form::Int(IntLiteral(*number)),
            ExprKind::Float(number) => self.literal((*number).into()),
            ExprKind::Str(text) => {
                let text = self.interp.literal_text(text);
                self.literal(text)
            }
            ExprKind::Unary(UnaryOp::Negate, operand) => match operand.kind {
                ExprKind::Int(number) => Form::Int(IntLiteral(number.wrapping_neg())),
                ExprKind::Float(number) => self.literal((-number).into()),
                _ => Form::Node(self.compound(expr)),
            },
            ExprKind::Variable(variable) => self.variable(variable, false),
            ExprKind::This => self.this().map_or(Form::Node(Link::NULL), Form::Slot),
            ExprKind::Field(name) => match self.this() {
                Some(this) => self.member(Form::Slot(this), name, span),
                None => Form::Node(Link::NULL),
            },
            ExprKind::Member(owner, name) => {
                let owner = self.form(owner);
                self.member(owner, name, span)
            }
            ExprKind::Index(target, index) => self.subscript(target, index, span),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, span),
            ExprKind::MethodCall(call) => self.method_call(call, span),
            _ => Form::Node(self.compound(expr)),
        }
    }

    #[inline(never)]
    pub(super) fn member(&mut self, owner: Form<'t>, name: &Name, span: Span) -> Form<'t> {
        let site = self.member_site(name, span);
        match self.narrow(owner, false) {
            Form::Slot(owner) => Form::Member(Member { owner, site }),
            owner => Form::Node(with_operand!(self, owner, [Member Element], |owner| {
                self.adaptive(Evaluate(Member { owner, site }))
            })),
        }
    }

    pub(super) fn member_site(&mut self, name: &Name, span: Span) -> MemberSite<'t> {
        MemberSite {
            name: self.arena.keep(self.interp.literal_text(name)).borrow(),
            field: FieldCache::new(self.arena.keep(ShapeCell::default())),
            entry: Cell::new(0),
            span,
        }
    }

    pub(super) fn literal(&self, value: Value) -> Form<'t> {
        Form::Slot(self.literal_slot(value))
    }

    pub(super) fn literal_slot(&self, value: Value) -> Slot<'t> {
        Slot::at(self.arena.keep(ValueCell::new(value)))
    }

    pub(super) fn this(&self) -> Option<Slot<'t>> {
        self.scope
            .this
            .map(|index| self.arena.local(index as usize))
    }

    /// The global that a variable is, unless it is a local.
    pub(super) fn global(&mut self, variable: &Variable) -> &'t Global {
        let global = self.interp.slot_of(match &variable.binding {
            Binding::Member(full_name) => full_name,
            _ => &variable.name,
        });
        self.arena.keep::<std::rc::Rc<Global>>(global)
    }

    /// None for a local.
    pub(super) fn global_use(
        &mut self,
        variable: &Variable,
        is_called: bool,
    ) -> Option<&'t GlobalUse> {
        let global = self.interp.slot_of(match &variable.binding {
            Binding::Local(_) => return None,
            Binding::Member(full_name) => full_name,
            Binding::Global => &variable.name,
        });
        let mut in_packages = Vec::new();
        let mut package = self.package.as_deref().filter(|_| !global.is_set());
        while let Some(inner) = package {
            in_packages.push(self.interp.slot_of(&format!("{inner}::{}", variable.name)));
            package = inner.rsplit_once("::").map(|(outer, _)| outer);
        }
        Some(self.arena.keep(GlobalUse {
            global,
            in_packages,
            is_called,
            locals: self.local_names.clone(),
        }))
    }

    pub(super) fn variable(&mut self, variable: &Variable, is_called: bool) -> Form<'t> {
        let (this, span) = (self.this(), variable.span);
        if let Some(mention) = self.global_use(variable, is_called) {
            let mut slot = Slot::at(&mention.global.cell);
            slot.fallback = Some(self.inline(move |frame, interp| {
                let found = mention.read(this.map(|it| it.read(frame)).into(), interp);
                interp.check(found, span)
            }));
            return Form::Slot(slot);
        }
        let Binding::Local(index) = variable.binding else {
            unreachable!("all else is global");
        };
        let mut slot = self.arena.local(index as usize);
        if !self.scope.shared[index as usize] {
            return Form::Slot(slot);
        }
        // It may be a global that a closure keeps by the round.
        let name = self.arena.keep(variable.name.clone());
        slot.fallback = Some(self.inline(move |_, it| Err(it.fail(it.undefined(name, &[]), span))));
        Form::Shared(Shared(slot))
    }

    /// Turns an integer into a slot, for a node that is not specialised for integers.
    pub(super) fn narrow(&self, form: Form<'t>, takes_int: bool) -> Form<'t> {
        match form {
            Form::Int(IntLiteral(number)) if !takes_int => self.literal(number.into()),
            other => other,
        }
    }

    #[inline(never)]
    pub(super) fn link_of(&self, form: Form<'t>) -> Link<'t> {
        match form {
            Form::Slot(operand) => self.adaptive(Evaluate(operand)),
            Form::Int(operand) => self.adaptive(Evaluate(operand)),
            Form::Shared(operand) => self.adaptive(Evaluate(operand)),
            Form::Member(operand) => self.adaptive(Evaluate(operand)),
            Form::Element(operand) => self.adaptive(Evaluate(operand)),
            Form::Offset(Offset { slot, general, .. }) => {
                general.unwrap_or_else(|| self.adaptive(Evaluate(slot)))
            }
            Form::Sum(operand) => self.adaptive(Evaluate(operand)),
            Form::Product(operand) => self.adaptive(Evaluate(operand)),
            Form::Residue(operand) => self.adaptive(Evaluate(operand)),
            Form::Size(operand) => self.adaptive(Evaluate(operand)),
            Form::Node(link) => link,
        }
    }

    pub(super) fn any_of(&self, form: Form<'t>) -> AnyOperand<'t> {
        match self.narrow(form, false) {
            Form::Slot(slot) => AnyOperand::Slot(slot),
            other => AnyOperand::Node(self.link_of(other)),
        }
    }

    pub(super) fn operand(&mut self, expr: &Expr) -> AnyOperand<'t> {
        let form = self.form(expr);
        self.any_of(form)
    }

    pub(super) fn operands<'e>(
        &mut self,
        all: impl IntoIterator<Item = &'e Expr>,
    ) -> &'t [AnyOperand<'t>] {
        let operands: Vec<_> = all.into_iter().map(|it| self.operand(it)).collect();
        self.arena.slice(&operands)
    }

    pub(super) fn expression(&mut self, expr: &Expr) -> Link<'t> {
        let form = self.form(expr);
        self.link_of(form)
    }
}
