//! Builds constructors, and the calls that make objects.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::calls::with_arguments;
use super::operands::Form;
use super::{Builder, End};
use crate::nodes::calls::arguments::ArgumentList;
use crate::nodes::calls::constructors::{Construct, Fields, FirstFields, Record};
use crate::nodes::core::{Guess, Link, Slot};
use crate::nodes::operand::AnyOperand;
use crate::source::Span;
use crate::syntax::ast::{AssignOp, Binding, Expr, ExprKind, Function, Name, Variable};

/// The field and the value of a statement that sets a field to something that cannot fail or see
/// the object.
fn plain_field<'e>(statement: &'e Expr, shared: &[bool]) -> Option<(&'e Name, &'e Expr)> {
    let ExprKind::Assign(AssignOp::Plain, target, value) = &statement.kind else {
        return None;
    };
    let is_plain = match &value.kind {
        ExprKind::Variable(it) => matches!(it.binding, Binding::Local(at) if !shared[at as usize]),
        ExprKind::List(items) => items.is_empty(),
        ExprKind::Map(entries) => entries.is_empty(),
        _ => value.is_literal(),
    };
    match &target.kind {
        ExprKind::Field(name) if is_plain => Some((name, value)),
        _ => None,
    }
}

/// The row of `@x = x` with which most constructors start.
fn first_fields(function: &Function) -> Vec<(&Name, &Expr)> {
    let mut names = HashSet::default();
    let statements = function.body.iter();
    let fields = statements.map_while(|it| plain_field(it, &function.scope.shared));
    fields.take_while(|(name, _)| names.insert(*name)).collect()
}

fn is_constructor(function: &Function) -> bool {
    function.name.as_deref() == Some("new")
}

/// The constructors of the structs that a block declares, by their names.
pub(super) fn declared_in(block: &[Expr]) -> HashMap<Name, Rc<Function>> {
    let constructor = |statement: &Expr| match &statement.kind {
        ExprKind::Struct(structure) => {
            let mut methods = structure.methods.iter().map(|method| &method.function);
            let new = methods.find(|method| is_constructor(method))?;
            Some((structure.name.clone(), new.clone()))
        }
        _ => None,
    };
    block.iter().filter_map(constructor).collect()
}

impl<'t> Builder<'_, 't> {
    fn fields(&mut self, fields: &[(&Name, &Expr)], values: &'t [AnyOperand<'t>]) -> Fields<'t> {
        let mut shape = self.interp.empty_shape.clone();
        for (name, _) in fields {
            shape = shape.with(&self.interp.literal_text(name));
        }
        let shape = self.arena.keep(shape);
        Fields { shape, values }
    }

    /// A function's body. A constructor's first fields become one node.
    pub(super) fn body(&mut self, function: &Function) -> Link<'t> {
        let (body, fields) = (&function.body, first_fields(function));
        let is_constructor = is_constructor(function) && !self.marks_lines();
        let (Some(this), Some((last, _)), true) = (self.this(), fields.last(), is_constructor)
        else {
            return self.block(body, End::Return);
        };
        let (row, rest) = body.split_at(fields.len());
        let next = if rest.is_empty() {
            let value = self.member(Form::Slot(this), last, row[0].span);
            self.link_of(value)
        } else {
            self.block(rest, End::Return)
        };
        let values = self.operands(fields.iter().map(|field| field.1));
        let node = FirstFields {
            this,
            fields: self.fields(&fields, values),
            one_by_one: self.block(row, End::Then(next)),
            next,
        };
        self.link(node)
    }

    /// The constructor that a variable is likely to lead to when the code runs.
    pub(super) fn likely_constructor(&self, class: &Expr, form: &Form) -> Option<Rc<Function>> {
        let ExprKind::Variable(variable) = &class.kind else {
            return None;
        };
        let present = || form.as_slot()?.read().as_class()?.constructor().cloned();
        let declared = self.constructors.get(&variable.name).cloned();
        declared.or_else(present)
    }

    /// A quicker way than `general`, if there is a variable that may hold a struct.
    pub(super) fn construct(
        &mut self,
        class: Option<Slot<'t>>,
        constructor: Option<Rc<Function>>,
        list: ArgumentList<'t>,
        general: Link<'t>,
        span: Span,
    ) -> Link<'t> {
        let Some((class, operands)) = class.zip(list.plain()) else {
            return general;
        };
        let general = with_arguments!(operands, |arguments| self.adaptive(Construct {
            class,
            arguments,
            general,
            guess: Guess::default(),
            span
        }));
        let record = constructor.and_then(|it| self.record(class, it, operands, general));
        record.map_or(general, |record| self.link(record))
    }

    /// None unless the constructor only sets fields, and takes its parameters for them in order.
    fn record(
        &mut self,
        class: Slot<'t>,
        constructor: Rc<Function>,
        arguments: &[AnyOperand<'t>],
        general: Link<'t>,
    ) -> Option<Record<'t>> {
        let fields = first_fields(&constructor);
        let only_sets_fields = fields.len() == constructor.body.len() && constructor.rest.is_none();
        if !only_sets_fields || self.is_instrumented() {
            return None;
        }
        let (mut parameters, mut arguments) = (constructor.parameters.iter(), arguments.iter());
        let mut values = Vec::new();
        for (_, value) in &fields {
            let ExprKind::Variable(Variable { name, .. }) = &value.kind else {
                values.push(self.operand(value));
                continue;
            };
            let parameter = parameters.next().filter(|it| it.variable.name == *name)?;
            let default = parameter.value.as_ref();
            let default = default.filter(|it| !matches!(it.kind, ExprKind::Null));
            values.push(match (arguments.next(), default) {
                (Some(argument), None) => *argument,
                (None, None) => AnyOperand::Node(Link::NULL),
                (None, Some(default)) if default.is_literal() => self.operand(default),
                _ => return None,
            });
        }
        let has_used_all = parameters.len() == 0 && arguments.len() == 0;
        has_used_all.then(|| Record {
            class,
            constructor: self.arena.keep(constructor.clone()),
            fields: self.fields(&fields, self.arena.slice(&values)),
            general,
        })
    }
}
