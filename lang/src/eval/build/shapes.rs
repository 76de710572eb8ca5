//! Picks the specialised node for an operator and the kinds of its operands.

use super::Builder;
use crate::eval::binary::{
    self, Binary, Element, Offset, Operator, Product, Residue, Sign, Subscript, Sum,
};
use crate::eval::control::Branch;
use crate::eval::globals::GlobalUse;
use crate::eval::intrinsics::Size;
use crate::eval::members::{Member, MemberSite};
use crate::eval::node::Link;
use crate::eval::operand::{AnyOperand, Evaluate, IntLiteral, Operand, Shared, Slot};
use crate::eval::stores::Assign;
use crate::source::Span;
use crate::syntax::ast::{BinaryOp, Binding, Expr, ExprKind, Name, UnaryOp, Variable};
use crate::value::{FieldCache, Value};

/// An expression, as the kind of operand that it can be.
pub(super) enum Shape {
    Slot(Slot),
    Int(IntLiteral),
    Shared(Shared),
    Member(Member<Slot>),
    Element(Element),
    Offset(Offset),
    Sum(Sum),
    Product(Product),
    Residue(Residue),
    Size(Size<Slot>),
    Node(Link),
}

impl From<AnyOperand> for Shape {
    fn from(operand: AnyOperand) -> Shape {
        match operand {
            AnyOperand::Slot(slot) => Shape::Slot(slot),
            AnyOperand::Node(node) => Shape::Node(node),
        }
    }
}

/// Runs `$body` with the operand in its own type if that is one of those listed, and else as a
/// link. The compiler writes one copy of the body for each.
macro_rules! with_operand {
    ($builder:expr, $shape:expr, [$($kind:ident)*], |$operand:ident| $body:expr) => {
        match $builder.narrow($shape, [$(stringify!($kind)),*].contains(&"Int")) {
            $(Shape::$kind($operand) => $body,)*
            other => {
                let $operand = $builder.link_of(other);
                $body
            }
        }
    };
}
pub(super) use with_operand;

/// What a specialised operand is put into.
pub(super) trait Sink: Copy {
    fn accept(self, builder: &mut Builder, operand: impl Operand) -> Link;
}

/// A node that gives the operand's value.
#[derive(Clone, Copy)]
pub(super) struct AsNode;

impl Sink for AsNode {
    fn accept(self, builder: &mut Builder, operand: impl Operand) -> Link {
        builder.link(Evaluate(operand))
    }
}

#[derive(Clone, Copy)]
pub(super) struct IntoSlot {
    pub place: Slot,
    pub next: Link,
}

impl Sink for IntoSlot {
    fn accept(self, builder: &mut Builder, source: impl Operand) -> Link {
        let IntoSlot { place, next } = self;
        builder.then(Assign { place, source }, next)
    }
}

#[derive(Clone, Copy)]
pub(super) struct AsCondition {
    pub yes: Link,
    pub no: Link,
}

impl Sink for AsCondition {
    fn accept(self, builder: &mut Builder, condition: impl Operand) -> Link {
        let AsCondition { yes, no } = self;
        builder.link(Branch { condition, yes, no })
    }
}

/// The operands of a binary node.
pub(super) struct Pair {
    pub left: Shape,
    pub right: Shape,
    pub span: Span,
}

/// Declares a method that builds a binary node, specialised for the listed kinds on each side.
macro_rules! pairing {
    ($name:ident, $left:tt, $right:tt) => {
        #[inline(never)]
        pub(super) fn $name(&mut self, op: impl Operator, pair: Pair, sink: impl Sink) -> Link {
            let span = pair.span;
            with_operand!(self, pair.left, $left, |left| {
                with_operand!(self, pair.right, $right, |right| {
                    sink.accept(
                        self,
                        Binary {
                            op,
                            left,
                            right,
                            span,
                        },
                    )
                })
            })
        }
    };
}

/// Calls `$pairing` with the operator as a type, if it is a comparison.
macro_rules! comparing {
    ($builder:expr, $pairing:ident, $op:expr, $pair:expr, $sink:expr) => {
        match $op {
            BinaryOp::Equal => $builder.$pairing(binary::Equal, $pair, $sink),
            BinaryOp::NotEqual => $builder.$pairing(binary::NotEqual, $pair, $sink),
            BinaryOp::Less => $builder.$pairing(binary::Less, $pair, $sink),
            BinaryOp::LessEqual => $builder.$pairing(binary::LessEqual, $pair, $sink),
            BinaryOp::Greater => $builder.$pairing(binary::Greater, $pair, $sink),
            BinaryOp::GreaterEqual => $builder.$pairing(binary::GreaterEqual, $pair, $sink),
            other => $builder.pair_plainly(other, $pair, $sink),
        }
    };
}
pub(super) use comparing;

impl Builder<'_> {
    pairing!(pair_fully, [Slot Member Element], [Slot Int Member Element]);
    pairing!(pair_simply, [Slot], [Slot Int]);
    pairing!(pair_for_loop, [Slot], [Slot Int Size]);
    pairing!(pair_after_sum, [Sum], [Slot Int]);
    pairing!(pair_for_sum, [Slot Member Element Product], [Slot Int Member Element Product]);
    pairing!(pair_for_residue, [Residue], [Int]);
    pairing!(pair_for_index, [Slot Member Element], [Offset]);
    pairing!(pair_for_membership, [Slot], [Slot Member]);
    pairing!(pair_plainly, [], []);

    pub(super) fn pair(&mut self, left: &Expr, right: &Expr, span: Span) -> Pair {
        let (left, right) = (self.shape(left), self.shape(right));
        Pair { left, right, span }
    }

    /// Like `pair`, but for an operator that can take `a + b` or `a - b` on its left as part of its
    /// own node.
    pub(super) fn pair_for(&mut self, op: BinaryOp, left: &Expr, right: &Expr, span: Span) -> Pair {
        use BinaryOp::{Add, Divide, FloorDivide, Multiply, Remainder, Subtract};
        let takes_sum = matches!(
            op,
            Add | Subtract | Multiply | Divide | FloorDivide | Remainder
        );
        if let ExprKind::Binary(sign @ (Add | Subtract), first, second) = &left.kind
            && takes_sum
            && self.vm.is_specialising
            && let (Some(first), Some(second)) = (self.leaf(first), self.leaf(second))
        {
            let op = Sign {
                is_minus: *sign == Subtract,
            };
            let left = Shape::Sum(Binary {
                op,
                left: first,
                right: second,
                span: left.span,
            });
            return Pair {
                left,
                right: self.shape(right),
                span,
            };
        }
        self.pair(left, right, span)
    }

    /// The slot of a variable or a number.
    fn leaf(&mut self, expr: &Expr) -> Option<Slot> {
        let is_leaf = matches!(
            expr.kind,
            ExprKind::Variable(_) | ExprKind::Int(_) | ExprKind::Float(_)
        );
        is_leaf.then(|| self.operand(expr))?.as_slot()
    }

    pub(super) fn arithmetic(&mut self, op: BinaryOp, pair: Pair, sink: impl Sink) -> Link {
        let is_after_sum = matches!(pair.left, Shape::Sum(_));
        match op {
            _ if !self.vm.is_specialising => self.general(op, pair, sink),
            BinaryOp::Add if is_after_sum => self.pair_after_sum(binary::Add, pair, sink),
            BinaryOp::Subtract if is_after_sum => self.pair_after_sum(binary::Subtract, pair, sink),
            BinaryOp::Multiply if is_after_sum => self.pair_after_sum(binary::Multiply, pair, sink),
            BinaryOp::Divide if is_after_sum => self.pair_after_sum(binary::Divide, pair, sink),
            BinaryOp::FloorDivide if is_after_sum => {
                self.pair_after_sum(binary::FloorDivide, pair, sink)
            }
            BinaryOp::Remainder if is_after_sum => {
                self.pair_after_sum(binary::Remainder, pair, sink)
            }

            BinaryOp::Add => self.pair_for_sum(binary::Add, pair, sink),
            BinaryOp::Subtract => self.pair_for_sum(binary::Subtract, pair, sink),
            BinaryOp::Multiply => self.pair_fully(binary::Multiply, pair, sink),
            BinaryOp::Divide => self.pair_simply(binary::Divide, pair, sink),
            BinaryOp::FloorDivide => self.pair_simply(binary::FloorDivide, pair, sink),
            BinaryOp::Remainder => self.pair_simply(binary::Remainder, pair, sink),
            BinaryOp::BitAnd => self.pair_simply(binary::BitAnd, pair, sink),
            BinaryOp::BitOr => self.pair_simply(binary::BitOr, pair, sink),
            BinaryOp::BitXor => self.pair_simply(binary::BitXor, pair, sink),
            BinaryOp::ShiftLeft => self.pair_simply(binary::ShiftLeft, pair, sink),
            BinaryOp::ShiftRight => self.pair_simply(binary::ShiftRight, pair, sink),
            BinaryOp::In => self.pair_for_membership(binary::In, pair, sink),
            other => self.pair_plainly(other, pair, sink),
        }
    }

    pub(super) fn binary_value(&mut self, op: BinaryOp, pair: Pair) -> Link {
        if self.vm.is_specialising && op.is_comparison() {
            return comparing!(self, pair_simply, op, pair, AsNode);
        }
        self.arithmetic(op, pair, AsNode)
    }

    pub(super) fn comparison(&mut self, op: BinaryOp, pair: Pair, sink: AsCondition) -> Link {
        if !self.vm.is_specialising {
            return self.general(op, pair, sink);
        }
        match (&pair.left, op) {
            (Shape::Residue(_), BinaryOp::Equal) => {
                self.pair_for_residue(binary::Equal, pair, sink)
            }
            (Shape::Residue(_), BinaryOp::NotEqual) => {
                self.pair_for_residue(binary::NotEqual, pair, sink)
            }
            (_, BinaryOp::In) => self.pair_for_membership(binary::In, pair, sink),
            _ => comparing!(self, pair_fully, op, pair, sink),
        }
    }

    /// The definition that every specialised binary node must agree with.
    fn general(&mut self, op: BinaryOp, pair: Pair, sink: impl Sink) -> Link {
        let (left, right, span) = (self.link_of(pair.left), self.link_of(pair.right), pair.span);
        let node = self.inline(move |frame, vm| {
            let (left, right) = (left.eval(frame, vm)?, right.eval(frame, vm)?);
            let result = vm.binary(op, &left, &right);
            vm.check(result, span)
        });
        sink.accept(self, node)
    }

    pub(super) fn shape(&mut self, expr: &Expr) -> Shape {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Null => self.literal(Value::NULL),
            ExprKind::Bool(truth) => self.literal((*truth).into()),
            ExprKind::Int(number) => Shape::Int(IntLiteral(*number)),
            ExprKind::Float(number) => self.literal((*number).into()),
            ExprKind::Str(text) => {
                let text = self.text(text);
                self.literal(text)
            }
            ExprKind::Unary(UnaryOp::Negate, operand) => match operand.kind {
                ExprKind::Int(number) => Shape::Int(IntLiteral(number.wrapping_neg())),
                ExprKind::Float(number) => self.literal((-number).into()),
                _ => Shape::Node(self.compound(expr)),
            },
            ExprKind::Variable(variable) => self.variable(variable, false),
            ExprKind::This => self.this().map_or(Shape::Node(Link::NULL), Shape::Slot),
            ExprKind::Field(name) => match self.this() {
                Some(this) => self.member(Shape::Slot(this), name, span),
                None => Shape::Node(Link::NULL),
            },
            ExprKind::Member(owner, name) => {
                let owner = self.shape(owner);
                self.member(owner, name, span)
            }
            ExprKind::Index(target, index) => self.subscript(target, index, span),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, span),
            ExprKind::MethodCall(call) => self.method_call(call, span),
            _ => Shape::Node(self.compound(expr)),
        }
    }

    #[inline(never)]
    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr, span: Span) -> Shape {
        let pair = self.pair_for(op, left, right, span);
        match (
            op,
            self.narrow(pair.left, op != BinaryOp::Multiply),
            self.narrow(pair.right, op != BinaryOp::Multiply),
        ) {
            (BinaryOp::Multiply, Shape::Slot(left), Shape::Slot(right)) => Shape::Product(Binary {
                op: binary::Multiply,
                left,
                right,
                span,
            }),
            (BinaryOp::Remainder, Shape::Slot(left), Shape::Int(right)) => Shape::Residue(Binary {
                op: binary::Remainder,
                left,
                right,
                span,
            }),
            (_, left, right) => Shape::Node(self.binary_value(op, Pair { left, right, span })),
        }
    }

    #[inline(never)]
    fn subscript(&mut self, target: &Expr, index: &Expr, span: Span) -> Shape {
        let (target, index) = (self.shape(target), self.index(index));
        match (self.narrow(target, false), self.narrow(index, false)) {
            (Shape::Slot(left), Shape::Offset(right)) => Shape::Element(Binary {
                op: Subscript,
                left,
                right,
                span,
            }),
            (left, right) => {
                Shape::Node(self.pair_for_index(Subscript, Pair { left, right, span }, AsNode))
            }
        }
    }

    /// Like `shape`, with an offset wherever there can be one.
    pub(super) fn index(&mut self, index: &Expr) -> Shape {
        let whole = self.shape(index);
        let whole = self.narrow(whole, false);
        if let Shape::Slot(slot) = whole {
            return Shape::Offset(Offset {
                slot,
                amount: 0,
                general: None,
            });
        }
        if let ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), base, amount) =
            &index.kind
            && let (ExprKind::Variable(base), ExprKind::Int(amount)) = (&base.kind, &amount.kind)
            && let Shape::Slot(slot) = self.variable(base, false)
        {
            let amount = if *op == BinaryOp::Add {
                *amount
            } else {
                amount.wrapping_neg()
            };
            return Shape::Offset(Offset {
                slot,
                amount,
                general: Some(self.link_of(whole)),
            });
        }
        whole
    }

    #[inline(never)]
    pub(super) fn member(&mut self, owner: Shape, name: &Name, span: Span) -> Shape {
        let site = self.member_site(name, span);
        match self.narrow(owner, false) {
            Shape::Slot(owner) => Shape::Member(Member { owner, site }),
            owner => Shape::Node(with_operand!(self, owner, [Member Element], |owner| {
                self.link(Evaluate(Member { owner, site }))
            })),
        }
    }

    pub(super) fn member_site(&mut self, name: &Name, span: Span) -> MemberSite {
        MemberSite {
            name: self.text(name),
            cache: FieldCache::default(),
            span,
        }
    }

    pub(super) fn literal(&mut self, value: Value) -> Shape {
        Shape::Slot(Slot::literal(self.arena.keep(value)))
    }

    pub(super) fn this(&self) -> Option<Slot> {
        self.scope.this.map(|index| Slot::local(index as usize))
    }

    pub(super) fn variable(&mut self, variable: &Variable, is_called: bool) -> Shape {
        let name = match &variable.binding {
            Binding::Local(index) if self.scope.shared[*index as usize] => {
                return Shape::Shared(Shared(*index as usize));
            }
            Binding::Local(index) => return Shape::Slot(Slot::local(*index as usize)),
            Binding::Member(full_name) => full_name,
            Binding::Global => &variable.name,
        };
        let global = self.vm.slot_of(name);
        let mut in_packages = Vec::new();
        let mut package = self.package.as_deref().filter(|_| !global.is_set());
        while let Some(inner) = package {
            in_packages.push(self.vm.slot_of(&format!("{inner}::{}", variable.name)));
            package = inner.rsplit_once("::").map(|(outer, _)| outer);
        }
        let global = GlobalUse {
            global,
            in_packages,
            this: self.this(),
            is_called,
            locals: self.local_names.clone(),
            span: variable.span,
        };
        Shape::Slot(Slot::global(self.arena.keep(global)))
    }

    /// Leaves only the kinds that a node may be specialised for.
    pub(super) fn narrow(&mut self, shape: Shape, takes_int: bool) -> Shape {
        match shape {
            _ if !self.vm.is_specialising => Shape::Node(self.link_of(shape)),
            Shape::Int(IntLiteral(number)) if !takes_int => self.literal(number.into()),
            other => other,
        }
    }

    #[inline(never)]
    pub(super) fn link_of(&mut self, shape: Shape) -> Link {
        match shape {
            Shape::Slot(operand) => self.link(Evaluate(operand)),
            Shape::Int(operand) => self.link(Evaluate(operand)),
            Shape::Shared(operand) => self.link(Evaluate(operand)),
            Shape::Member(operand) => self.link(Evaluate(operand)),
            Shape::Element(operand) => self.link(Evaluate(operand)),
            Shape::Offset(Offset { slot, general, .. }) => {
                general.unwrap_or_else(|| self.link(Evaluate(slot)))
            }
            Shape::Sum(operand) => self.link(Evaluate(operand)),
            Shape::Product(operand) => self.link(Evaluate(operand)),
            Shape::Residue(operand) => self.link(Evaluate(operand)),
            Shape::Size(operand) => self.link(Evaluate(operand)),
            Shape::Node(link) => link,
        }
    }

    pub(super) fn any_of(&mut self, shape: Shape) -> AnyOperand {
        match self.narrow(shape, false) {
            Shape::Slot(slot) => AnyOperand::Slot(slot),
            other => AnyOperand::Node(self.link_of(other)),
        }
    }

    pub(super) fn operand(&mut self, expr: &Expr) -> AnyOperand {
        let shape = self.shape(expr);
        self.any_of(shape)
    }

    pub(super) fn expression(&mut self, expr: &Expr) -> Link {
        let shape = self.shape(expr);
        self.link_of(shape)
    }
}
