//! Finds the form in which an expression can be another node's operand.

use std::cell::Cell;

use super::Builder;
use super::calls::LookupCall;
use super::operators::Pair;
use super::sinks::{AsNested, AsNode, Sink};
use crate::heap::ValueCell;
use crate::nodes::binary::{Element, Grid, Offset, Product, Residue, Sum};
use crate::nodes::calls::inline_methods::{Last, Size};
use crate::nodes::calls::methods::MethodSite;
use crate::nodes::calls::scalar::{Callee, ScalarCall};
use crate::nodes::coalesce::Coalesce;
use crate::nodes::core::{Link, Nested, Slot};
use crate::nodes::members::{Member, MemberSite};
use crate::nodes::negation::Negation;
use crate::nodes::operand::{AnyOperand, IntLiteral, Shared};
use crate::runtime::{Global, GlobalUse};
use crate::source::Span;
use crate::syntax::ast::{BinaryOp, Binding, Expr, ExprKind, LogicalOp, Name, UnaryOp, Variable};
use crate::value::{FieldCache, ShapeCell, Value};

/// Where a nested operand fails, all those around it try again. This bounds that work.
const MOST_NESTED: u8 = 8;

/// An expression, as the kind of operand that it can be.
pub(super) enum Form<'t> {
    Slot(Slot<'t>),
    Int(IntLiteral),
    Shared(Shared<'t>),
    Member(Member<'t, Slot<'t>>),
    Element(Element<'t>),
    Grid(Grid<'t>),
    Offset(Offset<'t>),
    Sum(Sum<'t>),
    Product(Product<'t>),
    Residue(Residue<'t>),
    Size(Size<'t, Slot<'t>>),
    /// An inlined call, or a part of one.
    Nested(Nested<'t>),
    /// With its depth, if it has no effect.
    Compound(Box<Compound<'t>>, Option<u8>),
    Node(Link<'t>),
}

/// An expression that needs a node of its own, which is built when its use is known.
pub(super) enum Compound<'t> {
    Arithmetic(BinaryOp, Pair<'t>),
    Item(Pair<'t>),
    Coalesce(Form<'t>, Slot<'t>),
    Member(Form<'t>, MemberSite<'t>),
    Negation(Form<'t>, Span),
    Size(Form<'t>, &'t MethodSite<'t>),
    Last(Form<'t>, &'t MethodSite<'t>),
    Lookup(LookupCall<'t>),
    ScalarCall(Form<'t>, Callee<'t>),
}

impl<'t> Form<'t> {
    /// Whether it can be borrowed, as an operand of another node.
    pub fn is_pure(&self) -> bool {
        self.depth().is_some()
    }

    pub fn as_slot(&self) -> Option<Slot<'t>> {
        match self {
            Form::Slot(slot) => Some(*slot),
            _ => None,
        }
    }

    fn depth(&self) -> Option<u8> {
        match self {
            Form::Compound(_, depth) => *depth,
            Form::Node(_) => None,
            _ => Some(0),
        }
    }
}

impl<'t> From<Compound<'t>> for Form<'t> {
    fn from(compound: Compound<'t>) -> Form<'t> {
        let deeper = |a: &Form, b: &Form| Some(a.depth()?.max(b.depth()?));
        let below = match &compound {
            Compound::Arithmetic(_, pair) | Compound::Item(pair) => deeper(&pair.left, &pair.right),
            Compound::Member(only, _)
            | Compound::Coalesce(only, _)
            | Compound::Negation(only, _)
            | Compound::Size(only, _)
            | Compound::Last(only, _)
            | Compound::ScalarCall(only, _) => only.depth(),
            Compound::Lookup(call) => deeper(&call.receiver, &call.key),
        };
        let depth = below.filter(|&depth| depth < MOST_NESTED);
        Form::Compound(compound.into(), depth.map(|depth| depth + 1))
    }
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

/// Runs `$body` with the operand in its own type if that is one of those listed, and else as what
/// the builder's method `$other` makes of it. The compiler writes one copy of the body for each.
macro_rules! with_operand {
    ($builder:expr, $form:expr, [$($kind:ident)*], |$operand:ident| $body:expr) => {
        with_operand!($builder, $form, [$($kind)*] else link_of, |$operand| $body)
    };
    ($builder:expr, $form:expr, [$($kind:ident)*] else $other:ident, |$operand:ident| $body:expr) => {
        match $builder.narrow($form, [$(stringify!($kind)),*].contains(&"Int")) {
            $(Form::$kind($operand) => $body,)*
            other => {
                let $operand = $builder.$other(other);
                $body
            }
        }
    };
}
pub(super) use with_operand;

/// The same, where any other operand is nested if it is pure, and else a link.
macro_rules! with_any_operand {
    ($builder:expr, $form:expr, $kinds:tt, |$operand:ident| $body:expr) => {
        match $form {
            pure if pure.is_pure() => with_operand!($builder, pure, $kinds else nested, |$operand| $body),
            other => {
                let $operand = $builder.link_of(other);
                $body
            }
        }
    };
}
pub(super) use with_any_operand;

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
            _ if let Some(form) = self.inlined_form(expr) => form,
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
                _ => Compound::Negation(self.form(operand), span).into(),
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
            ExprKind::Logical(LogicalOp::Coalesce, left, right)
                if right.is_literal()
                    && !self.is_instrumented()
                    && let Some(right) = self.operand(right).as_slot() =>
            {
                Compound::Coalesce(self.form(left), right).into()
            }
            ExprKind::MethodCall(call) => self.method_call(call, span),
            ExprKind::Call(callee, arguments) => self
                .scalar_call(callee, arguments, span)
                .unwrap_or_else(|| {
                    let general = self.call(callee, arguments, span);
                    let inlined = self.inline_call(callee, arguments, general);
                    inlined.map_or(Form::Node(general), Form::Nested)
                }),
            _ => Form::Node(self.own_node(expr)),
        }
    }

    #[inline(never)]
    pub(super) fn member(&mut self, owner: Form<'t>, name: &Name, span: Span) -> Form<'t> {
        let site = self.member_site(name, span);
        self.member_at(owner, site)
    }

    pub(super) fn member_at(&self, owner: Form<'t>, site: MemberSite<'t>) -> Form<'t> {
        match self.narrow(owner, false) {
            Form::Slot(owner) => Form::Member(Member { owner, site }),
            owner => Compound::Member(owner, site).into(),
        }
    }

    pub(super) fn member_site(&mut self, name: &Name, span: Span) -> MemberSite<'t> {
        MemberSite {
            name: self.arena.keep(self.interp.literal_text(name)).borrow(),
            field: FieldCache::new(self.arena.keep(ShapeCell::default())),
            entry: Cell::new(0),
            is_subscript: false,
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
        if let Some(frame) = self.inlined_frame() {
            return frame.this;
        }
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
            slot.fallback = Some(self.inline(move |interp| {
                let found = mention.read(this.map(|it| it.read()).into(), interp);
                interp.check(found, span)
            }));
            return Form::Slot(slot);
        }
        let Binding::Local(index) = variable.binding else {
            unreachable!("all else is global");
        };
        if let Some(frame) = self.inlined_frame() {
            return Form::Slot(frame.locals[index as usize]);
        }
        let mut slot = self.arena.local(index as usize);
        if !self.scope.shared[index as usize] {
            return Form::Slot(slot);
        }
        // It may be a global that a closure keeps by the round.
        let name = self.arena.keep(variable.name.clone());
        slot.fallback = Some(self.inline(move |it| Err(it.fail(it.undefined(name, &[]), span))));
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
            Form::Node(link) => link,
            Form::Offset(Offset {
                general: Some(link),
                ..
            }) => link,
            other => self.put(other, AsNode),
        }
    }

    /// For a form that is pure.
    #[inline(never)]
    pub(super) fn nested(&self, form: Form<'t>) -> Nested<'t> {
        match form {
            Form::Nested(nested) => nested,
            other => self.put(other, AsNested),
        }
    }

    /// Gives the sink the operand in its own type.
    pub(super) fn put<S: Sink<'t>>(&self, form: Form<'t>, sink: S) -> S::Built {
        match form {
            Form::Slot(operand) => sink.accept(self, operand),
            Form::Int(operand) => sink.accept(self, operand),
            Form::Shared(operand) => sink.accept(self, operand),
            Form::Member(operand) => sink.accept(self, operand),
            Form::Element(operand) => sink.accept(self, operand),
            Form::Grid(operand) => sink.accept(self, operand),
            Form::Offset(operand) => sink.accept(self, operand),
            Form::Sum(operand) => sink.accept(self, operand),
            Form::Product(operand) => sink.accept(self, operand),
            Form::Residue(operand) => sink.accept(self, operand),
            Form::Size(operand) => sink.accept(self, operand),
            Form::Nested(operand) => sink.accept(self, operand),
            Form::Compound(compound, _) => self.put_compound(*compound, sink),
            Form::Node(operand) => sink.accept(self, operand),
        }
    }

    fn put_compound<S: Sink<'t>>(&self, compound: Compound<'t>, sink: S) -> S::Built {
        match compound {
            Compound::Arithmetic(op, pair) => self.arithmetic(op, pair, sink),
            Compound::Item(pair) => self.item(pair, sink),
            Compound::Coalesce(left, right) => {
                with_any_operand!(self, left, [Element], |left| {
                    sink.accept(self, Coalesce { left, right })
                })
            }
            Compound::Member(owner, site) => {
                with_any_operand!(self, owner, [Member Element], |owner| {
                    sink.accept(self, Member { owner, site })
                })
            }
            Compound::Negation(operand, span) => {
                with_any_operand!(self, operand, [Slot], |operand| {
                    sink.accept(self, Negation { operand, span })
                })
            }
            Compound::Size(receiver, site) => {
                with_any_operand!(self, receiver, [Member Element], |receiver| {
                    sink.accept(self, Size { receiver, site })
                })
            }
            Compound::Last(receiver, site) => {
                with_any_operand!(self, receiver, [Slot Member], |receiver| {
                    sink.accept(self, Last { receiver, site })
                })
            }
            Compound::Lookup(call) => self.lookup(call, sink),
            Compound::ScalarCall(argument, callee) => {
                with_any_operand!(self, argument, [Slot], |argument| {
                    sink.accept(self, ScalarCall { callee, argument })
                })
            }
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
}
