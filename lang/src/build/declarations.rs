//! Builds `var`, `const`, functions, structs, enums and packages.

use std::rc::Rc;

use super::operands::Form;
use super::{Builder, End};
use crate::error::{Error, Kind};
use crate::nodes::core::Link;
use crate::runtime::{Flow, Global, Interp};
use crate::source::Span;
use crate::syntax::ast::{self, Binding, Declaration, Expr, ExprKind, Name};
use crate::value::{Definition, Table, Value};

/// The name of a struct or an enum, and the globals that it binds.
struct TypeName {
    name: Name,
    globals: Vec<Rc<Global>>,
    span: Span,
}

impl TypeName {
    fn define(
        &self,
        definition: Definition,
        methods: Vec<(Name, Value)>,
        interp: &mut Interp,
    ) -> Flow<()> {
        let name = self.name.clone();
        let class = interp.define_struct(Definition { name, ..definition }, methods);
        let class = interp.check(class, self.span)?;
        let bind = |global: &Rc<Global>| global.assign(&mut interp.heap, class.clone());
        let bound = self.globals.iter().try_for_each(bind);
        interp.check(bound, self.span)
    }
}

impl<'t> Builder<'_, 't> {
    pub(super) fn declaration(&mut self, statement: &Expr, next: Link<'t>) -> Link<'t> {
        match &statement.kind {
            ExprKind::Var(declarations) => declarations
                .iter()
                .rfold(next, |next, declaration| self.var(declaration, next)),
            ExprKind::Const(variable, value) => {
                let (global, value) = (self.global(variable), self.operand(value));
                self.effect(next, move |interp| {
                    let value = value.get(interp)?;
                    global.cell.set(&mut interp.heap, value);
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

    fn var(&mut self, declaration: &Declaration, next: Link<'t>) -> Link<'t> {
        let variable = &declaration.variable;
        let initial = match (&declaration.value, declaration.hint.as_deref()) {
            (Some(value), _) => return self.assign_variable(variable, value, next),
            (None, Some("integer")) => self.literal(0.into()),
            (None, Some("float")) => self.literal(0.0.into()),
            (None, Some("boolean")) => self.literal(false.into()),
            (None, Some("string")) => self.literal("".into()),
            (None, Some("list")) => Form::Node(self.inline(|_| Ok(Vec::new().into()))),
            (None, Some("hashmap")) => Form::Node(self.inline(|_| Ok(Table::new().into()))),
            (None, _) => self.literal(Value::NULL),
        };
        self.store_variable(variable, initial, next)
    }

    fn function_statement(
        &mut self,
        statement: &ast::FunctionStatement,
        mut next: Link<'t>,
    ) -> Link<'t> {
        let variable = &statement.variable;
        if !statement.decorators.is_empty() {
            let plain = self.variable(variable, false);
            let mut decorated = self.link_of(plain);
            for decorator in statement.decorators.iter().rev() {
                let (callee, span) = (self.operand(&decorator.callee), decorator.callee.span);
                let arguments = self.argument_list(&decorator.arguments);
                decorated = self.inline(move |interp| {
                    let (function, callee) = (decorated.eval(interp)?, callee.get(interp)?);
                    let arguments = arguments.evaluate(false, interp)?;
                    interp.call_general(&callee, arguments.after(function), span)
                });
            }
            next = self.store_variable(variable, Form::Node(decorated), next);
        }
        let title = match &variable.binding {
            Binding::Member(full_name) => full_name,
            _ => &variable.name,
        };
        let closure = self.closure(&statement.function, title.clone());
        self.store_variable(variable, Form::Node(closure), next)
    }

    fn type_name(&mut self, name: &Name, span: Span) -> &'t TypeName {
        let full_name = self.package.as_ref().map(|it| format!("{it}::{name}"));
        let names = full_name.as_deref().into_iter().chain([&**name]);
        let globals = names.map(|name| self.interp.slot_of(name)).collect();
        let name = name.clone();
        self.arena.keep(TypeName {
            name,
            globals,
            span,
        })
    }

    fn base_struct(&mut self, base: &ast::Variable) -> Link<'t> {
        let (name, span) = (self.arena.keep(base.name.clone()), base.span);
        let value = self.variable(base, true);
        let value = self.link_of(value);
        self.inline(move |interp| match value.eval(interp) {
            Ok(base)
                if base
                    .as_class()
                    .is_some_and(|class| !class.definition.is_enum) =>
            {
                Ok(base)
            }
            _ => {
                let error = Error::new(Kind::StructUndefined, format!("`{name}` is not a struct"));
                Err(interp.fail(
                    error.with_help("a base struct must be defined before the structs built on it"),
                    span,
                ))
            }
        })
    }

    fn structure(&mut self, structure: &ast::Struct, next: Link<'t>, span: Span) -> Link<'t> {
        let (arena, is_abstract) = (self.arena, structure.is_abstract);
        let type_name = self.type_name(&structure.name, span);
        let base = structure
            .base
            .as_ref()
            .map_or(Link::NULL, |it| self.base_struct(it));
        let statics = structure.statics.iter();
        let statics = statics.map(|(name, value)| (arena.keep(name.clone()), self.operand(value)));
        let statics = arena.slice(&statics.collect::<Vec<_>>());
        let (mut methods, mut abstract_methods) = (Vec::new(), Vec::new());
        for method in &structure.methods {
            let name = method.function.name.clone().unwrap_or_default();
            abstract_methods.extend(method.is_abstract.then(|| name.clone()));
            let maker = self.maker(
                &method.function,
                format!("{}.{name}", structure.name).into(),
            );
            methods.push((arena.keep(name), maker));
        }
        let (methods, abstract_methods) = (arena.slice(&methods), arena.keep(abstract_methods));
        self.effect(next, move |interp| {
            let base = base.eval(interp)?;
            let mut closures = Vec::new();
            for &(name, maker) in methods {
                closures.push((name.clone(), maker.make(&mut interp.heap, &base)));
            }
            let mut table = Table::new();
            for (name, value) in statics {
                table.put(name, value.get(interp)?);
            }
            let definition = Definition {
                base,
                statics: table.into(),
                is_abstract,
                abstract_methods: abstract_methods.clone(),
                ..Definition::default()
            };
            type_name.define(definition, closures, interp)
        })
    }

    fn enumeration(&mut self, enumeration: &ast::Enum, next: Link<'t>, span: Span) -> Link<'t> {
        let type_name = self.type_name(&enumeration.name, span);
        let mut members = Vec::new();
        for (name, value) in &enumeration.members {
            let value = value.as_ref().map(|value| self.operand(value));
            members.push((self.arena.keep(name.clone()), value));
        }
        let members = self.arena.slice(&members);
        self.effect(next, move |interp| {
            let (mut table, mut previous) = (Table::new(), None);
            for (name, value) in members {
                let value = match value {
                    Some(value) => Ok(value.get(interp)?),
                    None => interp.successor(previous.as_ref()),
                };
                table.put(name, &*previous.insert(interp.check(value, span)?));
            }
            let definition = Definition {
                statics: table.into(),
                is_enum: true,
                ..Definition::default()
            };
            type_name.define(definition, Vec::new(), interp)
        })
    }

    fn package_block(&mut self, package: &ast::Package, next: Link<'t>) -> Link<'t> {
        let name = self.arena.keep(package.name.clone());
        let slots = |variable: &Name| {
            let member = self.interp.slot_of(&format!("{name}::{variable}"));
            (self.interp.slot_of(variable), member)
        };
        let exports: Vec<_> = package.variables.iter().map(slots).collect();
        let exports = self.arena.keep(exports);
        let next = self.effect(next, move |_| {
            for (bare, member) in exports {
                bare.package_variable.replace(Some(member.clone()));
            }
            Ok(())
        });
        let outer = self.package.replace(name.clone());
        let body = self.block(&package.body, End::Then(next));
        self.package = outer;
        self.effect(body, move |interp| {
            interp.globals.declare_package(name);
            Ok(())
        })
    }
}
