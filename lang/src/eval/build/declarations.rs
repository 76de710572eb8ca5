//! Builds `var`, `const`, functions, structs, enums and packages.

use std::rc::Rc;

use smallvec::SmallVec;

use super::shapes::Shape;
use super::{Builder, End};
use crate::error::{Error, Kind, Result};
use crate::eval::code::Prototype;
use crate::eval::globals::Global;
use crate::eval::node::{Frame, Link};
use crate::eval::operand::{Shared, Slot};
use crate::source::Span;
use crate::syntax::ast::{
    self, AssignOp, Binding, Capture, Declaration, Expr, ExprKind, Function, Name,
};
use crate::value::{Class, Closure, Definition, Table, Value};

/// Where a closure gets one of its captures.
enum Origin {
    Slot(Slot),
    Snapshot(Shared),
    Global(Rc<Global>),
    Base,
}

/// Makes the closures of one function.
struct Maker {
    prototype: Rc<Prototype>,
    origins: Box<[Origin]>,
}

impl Maker {
    #[inline]
    fn make(&self, frame: Frame, base: &Value) -> Value {
        let capture = |origin: &Origin| match origin {
            Origin::Slot(slot) => slot.read(frame),
            Origin::Snapshot(shared) => shared.cell(frame).get(),
            Origin::Global(global) => global.get().into(),
            Origin::Base => base.clone(),
        };
        Closure::create(
            self.prototype.clone(),
            match &*self.origins {
                [] => SmallVec::new(),
                [only] => SmallVec::from_buf_and_len([capture(only), Value::NULL], 1),
                [first, second] => SmallVec::from_buf([capture(first), capture(second)]),
                origins => SmallVec::from_vec(origins.iter().map(capture).collect()),
            },
        )
    }
}

fn bind_all(globals: &[Rc<Global>], class: Result<Value>) -> Result<()> {
    let class = class?;
    globals
        .iter()
        .try_for_each(|global| global.assign(class.clone()))
}

impl Builder<'_> {
    pub(super) fn declaration(&mut self, statement: &Expr, next: Link) -> Link {
        match &statement.kind {
            ExprKind::Var(declarations) => declarations
                .iter()
                .rfold(next, |next, declaration| self.var(declaration, next)),
            ExprKind::Const(variable, value) => {
                let global = self.vm.slot_of(match &variable.binding {
                    Binding::Member(full_name) => full_name,
                    _ => &variable.name,
                });
                let value = self.operand(value);
                self.effect(next, move |frame, vm| {
                    global.set(value.get(frame, vm)?);
                    global.is_constant.set(true);
                    Ok(())
                })
            }
            ExprKind::Function(function) => self.function_statement(function, next),
            ExprKind::Struct(definition) => self.structure(definition, next, statement.span),
            ExprKind::Enum(definition) => self.enumeration(definition, next, statement.span),
            ExprKind::Package(package) => self.package_block(package, next),
            other => unreachable!("{other:?} declares nothing"),
        }
    }

    fn var(&mut self, declaration: &Declaration, next: Link) -> Link {
        let variable = &declaration.variable;
        let initial = match (&declaration.value, declaration.hint.as_deref()) {
            (Some(value), _) => {
                return self.assign_variable(
                    AssignOp::Plain,
                    variable,
                    value,
                    Some(next),
                    value.span,
                );
            }
            (None, Some("integer")) => self.literal(0.into()),
            (None, Some("float")) => self.literal(0.0.into()),
            (None, Some("boolean")) => self.literal(false.into()),
            (None, Some("string")) => self.literal("".into()),
            (None, Some("list")) => Shape::Node(self.inline(|_, _| Ok(Vec::new().into()))),
            (None, Some("hashmap")) => Shape::Node(self.inline(|_, _| Ok(Table::new().into()))),
            (None, _) => self.literal(Value::NULL),
        };
        self.store_variable(variable, initial, next)
    }

    fn maker(&mut self, function: &Rc<Function>, title: Name) -> Maker {
        let origin = |capture: &Capture| match capture {
            Capture::Slot(index) => Origin::Slot(Slot::local(*index as usize)),
            Capture::Snapshot(index) => Origin::Snapshot(Shared(*index as usize)),
            Capture::Global(name) => Origin::Global(self.vm.slot_of(name)),
            Capture::Base => Origin::Base,
        };
        Maker {
            origins: function.scope.captures.iter().map(origin).collect(),
            prototype: Prototype::new(function.clone(), self.prototype.source.clone(), title),
        }
    }

    fn titled_closure(&mut self, function: &Rc<Function>, title: Name) -> Link {
        let maker = self.maker(function, title);
        self.inline(move |frame, _| Ok(maker.make(frame, &Value::NULL)))
    }

    pub(super) fn closure(&mut self, lambda: &Rc<Function>) -> Link {
        self.titled_closure(lambda, "<lambda>".into())
    }

    fn function_statement(&mut self, statement: &ast::FunctionStatement, mut next: Link) -> Link {
        let variable = &statement.variable;
        if !statement.decorators.is_empty() {
            let plain = self.variable(variable, false);
            let mut decorated = self.link_of(plain);
            for decorator in statement.decorators.iter().rev() {
                let (callee, span) = (self.operand(&decorator.callee), decorator.callee.span);
                let arguments = self.argument_list(&decorator.arguments);
                decorated = self.inline(move |frame, vm| {
                    let (function, callee) = (decorated.eval(frame, vm)?, callee.get(frame, vm)?);
                    let arguments = arguments.evaluate(false, frame, vm)?;
                    vm.call_general(&callee, arguments.after(function), span)
                });
            }
            next = self.store_variable(variable, Shape::Node(decorated), next);
        }
        let title = match &variable.binding {
            Binding::Member(full_name) => full_name,
            _ => &variable.name,
        };
        let closure = self.titled_closure(&statement.function, title.clone());
        self.store_variable(variable, Shape::Node(closure), next)
    }

    /// The globals that a struct or enum of this name binds.
    fn type_slots(&mut self, name: &Name) -> Vec<Rc<Global>> {
        let full_name = self
            .package
            .as_ref()
            .map(|package| format!("{package}::{name}"));
        full_name
            .as_deref()
            .into_iter()
            .chain([&**name])
            .map(|name| self.vm.slot_of(name))
            .collect()
    }

    fn base_struct(&mut self, base: &ast::Variable) -> Link {
        let (name, span) = (base.name.clone(), base.span);
        let value = self.variable(base, true);
        let value = self.link_of(value);
        self.inline(move |frame, vm| match value.eval(frame, vm) {
            Ok(base)
                if base
                    .as_class()
                    .is_some_and(|class| !class.definition.is_enum) =>
            {
                Ok(base)
            }
            _ => {
                let error = Error::new(Kind::StructUndefined, format!("`{name}` is not a struct"));
                Err(vm.fail(
                    error.with_help("a base struct must be defined before the structs built on it"),
                    span,
                ))
            }
        })
    }

    fn structure(&mut self, structure: &ast::Struct, next: Link, span: Span) -> Link {
        let (name, is_abstract) = (structure.name.clone(), structure.is_abstract);
        let globals = self.type_slots(&name);
        let base = structure
            .base
            .as_ref()
            .map_or(Link::NULL, |base| self.base_struct(base));
        let statics: Vec<_> = structure
            .statics
            .iter()
            .map(|(name, value)| (name.clone(), self.operand(value)))
            .collect();
        let (mut methods, mut abstract_methods) = (Vec::new(), Vec::new());
        for method in &structure.methods {
            let method_name = method.function.name.clone().unwrap_or_default();
            abstract_methods.extend(method.is_abstract.then(|| method_name.clone()));
            let maker = self.maker(&method.function, format!("{name}.{method_name}").into());
            methods.push((method_name, maker));
        }
        self.effect(next, move |frame, vm| {
            let base = base.eval(frame, vm)?;
            let methods = methods
                .iter()
                .map(|(name, maker)| (name.clone(), maker.make(frame, &base)))
                .collect();
            let mut table = Table::new();
            for (name, value) in &statics {
                table.put(name, value.get(frame, vm)?);
            }
            let definition = Definition {
                name: name.clone(),
                base,
                statics: table.into(),
                is_abstract,
                abstract_methods: abstract_methods.clone(),
                ..Definition::default()
            };
            let bound = bind_all(&globals, vm.define_struct(definition, methods));
            vm.check(bound, span)
        })
    }

    fn enumeration(&mut self, enumeration: &ast::Enum, next: Link, span: Span) -> Link {
        let name = enumeration.name.clone();
        let globals = self.type_slots(&name);
        let mut members = Vec::new();
        for (name, value) in &enumeration.members {
            members.push((
                name.clone(),
                value.as_ref().map(|value| self.operand(value)),
            ));
        }
        self.effect(next, move |frame, vm| {
            let (mut table, mut previous) = (Table::new(), None);
            for (name, value) in &members {
                let value = match value {
                    Some(value) => Ok(value.get(frame, vm)?),
                    None => vm.successor(previous.as_ref()),
                };
                table.put(name, &*previous.insert(vm.check(value, span)?));
            }
            let definition = Definition {
                name: name.clone(),
                statics: table.into(),
                is_enum: true,
                ..Definition::default()
            };
            vm.check(
                bind_all(&globals, Ok(Class::define(definition, Vec::new()))),
                span,
            )
        })
    }

    fn package_block(&mut self, package: &ast::Package, next: Link) -> Link {
        let name = package.name.clone();
        let mut slots = |variable: &Name| {
            (
                self.vm.slot_of(variable),
                self.vm.slot_of(&format!("{name}::{variable}")),
            )
        };
        let exports: Vec<_> = package.variables.iter().map(&mut slots).collect();
        let next = self.effect(next, move |_, _| {
            for (bare, member) in &exports {
                bare.package_variable.replace(Some(member.clone()));
            }
            Ok(())
        });
        let outer = self.package.replace(name.clone());
        let body = self.block(&package.body, End::Then(next));
        self.package = outer;
        self.effect(body, move |_, vm| {
            vm.globals.declare_package(&name);
            Ok(())
        })
    }
}
