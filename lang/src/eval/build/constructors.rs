//! Builds the row of `@x = x` with which most constructors start as one node.

use foldhash::HashSet;

use super::{Builder, End};
use crate::eval::members::FirstFields;
use crate::eval::node::Link;
use crate::syntax::ast::{AssignOp, Binding, Expr, ExprKind, Name};
use crate::value::Shape;

/// The field and the value of a statement that sets a field to something that cannot fail or see
/// the object.
fn plain_field(statement: &Expr) -> Option<(&Name, &Expr)> {
    let ExprKind::Assign(AssignOp::Plain, target, value) = &statement.kind else {
        return None;
    };
    let is_plain = match &value.kind {
        ExprKind::Null
        | ExprKind::Bool(_)
        | ExprKind::Int(_)
        | ExprKind::Float(_)
        | ExprKind::Str(_) => true,
        ExprKind::Variable(variable) => matches!(variable.binding, Binding::Local(_)),
        ExprKind::List(items) => items.is_empty(),
        ExprKind::Map(entries) => entries.is_empty(),
        _ => false,
    };
    match &target.kind {
        ExprKind::Field(name) if is_plain => Some((name, value)),
        _ => None,
    }
}

impl Builder<'_> {
    pub(super) fn body(&mut self, body: &[Expr]) -> Link {
        let mut names = HashSet::default();
        let fields = body
            .iter()
            .map_while(plain_field)
            .take_while(|(name, _)| names.insert(*name));
        let fields: Vec<_> = fields.collect();
        let is_constructor =
            self.prototype.function.name.as_deref() == Some("new") && self.vm.is_specialising;
        let (Some(this), Some((last, _)), true) = (self.this(), fields.last(), is_constructor)
        else {
            return self.block(body, End::Return);
        };
        let (row, rest) = body.split_at(fields.len());
        let next = if rest.is_empty() {
            let value = self.member(super::Shape::Slot(this), last, row[0].span);
            self.link_of(value)
        } else {
            self.block(rest, End::Return)
        };
        let node = FirstFields {
            this,
            shape: fields.iter().fold(Shape::empty(), |shape, (name, _)| {
                shape.with(&self.text(name))
            }),
            values: fields
                .iter()
                .map(|(_, value)| self.operand(value))
                .collect(),
            one_by_one: self.block(row, End::Then(next)),
            next,
        };
        self.link(node)
    }
}
