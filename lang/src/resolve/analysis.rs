//! Scope analysis: one walk that notes every scope, loop and mention of a name, in the order they run.

use std::ops::Range;
use std::rc::Rc;

use crate::source::Span;
use crate::syntax::ast::{
    Argument, AssignOp, Binding, Block, Expr, ExprKind, Function, Name, Scope, Variable,
};

pub type ScopeId = usize;
pub type LoopId = usize;

/// What a mention does with its name.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Read,
    /// `name += …` and its kin.
    Update,
    /// `name = …`; `is_statement` unless it is an operand.
    Assign {
        is_statement: bool,
    },
    Unpack,
    Var,
    /// A parameter, a `catch` or `case` name, or a `fn`.
    Declare,
    LoopVariable,
    Constant,
}

pub struct Mention<'a> {
    pub name: Name,
    pub role: Role,
    pub scope: ScopeId,
    pub inner_loop: Option<LoopId>,
    /// Inside a `try`, `case` or `do`.
    pub in_block: bool,
    pub binding: &'a mut Binding,
}

#[derive(Default)]
pub enum ScopeKind<'a> {
    #[default]
    File,
    Package {
        exports: &'a mut Vec<Name>,
    },
    Function {
        layout: &'a mut Scope,
    },
}

#[derive(Default)]
pub struct ScopeInfo<'a> {
    pub kind: ScopeKind<'a>,
    pub parent: Option<ScopeId>,
    /// The function or file whose frame its code runs in.
    pub frame: ScopeId,
    /// The full name of the package that it is, or is in.
    pub package: Option<Name>,
    /// How many mentions came before it.
    pub position: usize,
    /// The innermost loop around it in the enclosing frame.
    pub outer_loop: Option<LoopId>,
    pub is_method: bool,
    pub uses_super: bool,
    pub is_generator: bool,
    pub has_jumping_operand: bool,
    /// The `for`, `as` and `catch` names of the blocks that it is written in.
    pub block_names: Vec<Name>,
    /// The structs and enums that it defines.
    pub types: Vec<Name>,
}

pub struct Loop {
    pub span: Span,
    pub outer: Option<LoopId>,
    pub mentions: Range<usize>,
}

#[derive(Default)]
pub struct Analysis<'a> {
    /// The file first, and each scope before those inside it.
    pub scopes: Vec<ScopeInfo<'a>>,
    pub mentions: Vec<Mention<'a>>,
    pub loops: Vec<Loop>,
    block_names: Vec<Name>,
}

#[derive(Clone, Copy, Default)]
struct Context {
    scope: ScopeId,
    inner_loop: Option<LoopId>,
    in_block: bool,
    in_operand: bool,
}

impl<'a> Analysis<'a> {
    pub fn of(file: &'a mut Block) -> Analysis<'a> {
        let mut analysis = Analysis::default();
        analysis.scopes.push(ScopeInfo::default());
        analysis.block(file, Context::default());
        analysis
    }

    fn open(&mut self, kind: ScopeKind<'a>, at: Context) -> &mut ScopeInfo<'a> {
        let parent = &self.scopes[at.scope];
        let is_function = matches!(kind, ScopeKind::Function { .. });
        let scope = ScopeInfo {
            kind,
            parent: Some(at.scope),
            frame: if is_function {
                self.scopes.len()
            } else {
                parent.frame
            },
            package: parent.package.clone(),
            position: self.mentions.len(),
            outer_loop: at.inner_loop,
            block_names: self.block_names.clone(),
            ..ScopeInfo::default()
        };
        self.scopes.push_mut(scope)
    }

    fn mention(&mut self, variable: &'a mut Variable, role: Role, at: Context) {
        self.mentions.push(Mention {
            name: variable.name.clone(),
            role,
            scope: at.scope,
            inner_loop: at.inner_loop,
            in_block: at.in_block,
            binding: &mut variable.binding,
        });
    }

    /// Notes the names that a block starts by binding, and walks the block.
    fn binding(
        &mut self,
        variables: impl IntoIterator<Item = &'a mut Variable>,
        role: Role,
        at: Context,
        walk: impl FnOnce(&mut Self),
    ) {
        let outer_names = self.block_names.len();
        for variable in variables {
            self.block_names.push(variable.name.clone());
            self.mention(variable, role, at);
        }
        walk(self);
        self.block_names.truncate(outer_names);
    }

    fn block(&mut self, block: &'a mut Block, at: Context) {
        for statement in block {
            self.visit(statement, true, at);
        }
    }

    fn operands(&mut self, operands: impl IntoIterator<Item = &'a mut Expr>, at: Context) {
        for operand in operands {
            self.visit(operand, false, at);
        }
    }

    fn arguments(&mut self, arguments: &'a mut [Argument], at: Context) {
        self.operands(arguments.iter_mut().map(|argument| &mut argument.value), at);
    }

    fn function(&mut self, function: &'a mut Rc<Function>, is_method: bool, outer: Context) {
        let function = Rc::get_mut(function).expect("the parser shares no function");
        let at = Context {
            scope: self.scopes.len(),
            ..Context::default()
        };
        let layout = &mut function.scope;
        self.open(ScopeKind::Function { layout }, outer).is_method = is_method;

        let mut defaults = Vec::new();
        for parameter in &mut function.parameters {
            defaults.extend(&mut parameter.value);
            self.mention(&mut parameter.variable, Role::Declare, at);
        }
        if let Some(rest) = &mut function.rest {
            self.mention(rest, Role::Declare, at);
        }
        self.operands(defaults, at);
        self.block(&mut function.body, at);
    }

    fn looping(&mut self, span: Span, outer: Context, walk: impl FnOnce(&mut Self, Context)) {
        let id = self.loops.len();
        self.loops.push(Loop {
            span,
            outer: outer.inner_loop,
            mentions: self.mentions.len()..0,
        });
        let inner_loop = Some(id);
        walk(
            self,
            Context {
                inner_loop,
                ..outer
            },
        );
        self.loops[id].mentions.end = self.mentions.len();
    }

    fn assignment(&mut self, role: Role, target: &'a mut Expr, value: &'a mut Expr, at: Context) {
        // In `a = b = 0`, each name counts as the statement's own.
        let at = Context {
            in_operand: true,
            ..at
        };
        let is_chain = role == Role::Assign { is_statement: true }
            && matches!(value.kind, ExprKind::Assign(..));
        if matches!(target.kind, ExprKind::Index(..) | ExprKind::Slice(_)) {
            self.visit(target, false, at);
            return self.visit(value, is_chain, at);
        }
        self.visit(value, is_chain, at);
        match &mut target.kind {
            ExprKind::Variable(variable) => self.mention(variable, role, at),
            ExprKind::Member(owner, _) => self.visit(owner, false, at),
            _ => {}
        }
    }

    fn visit(&mut self, expr: &'a mut Expr, is_statement: bool, mut at: Context) {
        use ExprKind::{Break, Next, Return, Yield};
        let frame = self.scopes[at.scope].frame;
        at.in_operand |= !is_statement;
        if at.in_operand && matches!(expr.kind, Return(_) | Yield(_) | Break | Next) {
            self.scopes[frame].has_jumping_operand = true;
        }
        let in_block = Context {
            in_block: true,
            ..at
        };
        match &mut expr.kind {
            ExprKind::Null
            | ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Float(_)
            | ExprKind::Str(_)
            | ExprKind::Bytes(_)
            | ExprKind::This
            | ExprKind::Field(_)
            | ExprKind::Static(_)
            | ExprKind::Break
            | ExprKind::Next => {}
            ExprKind::Variable(variable) => self.mention(variable, Role::Read, at),
            ExprKind::Interpolation(parts) | ExprKind::List(parts) => self.operands(parts, at),
            ExprKind::Member(operand, _)
            | ExprKind::Unary(_, operand)
            | ExprKind::Print(_, operand)
            | ExprKind::Load(_, operand) => self.visit(operand, false, at),
            ExprKind::Range(left, right)
            | ExprKind::Index(left, right)
            | ExprKind::Binary(_, left, right)
            | ExprKind::Logical(_, left, right) => self.operands([&mut **left, right], at),
            ExprKind::Ternary(test, yes, no) => self.operands([&mut **test, yes, no], at),
            ExprKind::Return(operand) | ExprKind::Throw(operand) | ExprKind::Exit(operand) => {
                self.operands(operand.as_deref_mut(), at);
            }
            ExprKind::Yield(operand) => {
                self.scopes[frame].is_generator = true;
                self.operands(operand.as_deref_mut(), at);
            }
            ExprKind::Map(entries) => {
                self.operands(entries.iter_mut().flat_map(|(key, value)| [key, value]), at);
            }
            ExprKind::Slice(slice) => {
                self.visit(&mut slice.target, false, at);
                self.operands(slice.parts.iter_mut().flatten(), at);
            }
            ExprKind::PrintAt(parts) => self.operands(parts.iter_mut(), at),
            ExprKind::Lambda(function) => self.function(function, false, at),
            ExprKind::Assign(op, target, value) => {
                let role = match op {
                    AssignOp::Plain => Role::Assign { is_statement },
                    _ => Role::Update,
                };
                self.assignment(role, target, value, at);
            }
            ExprKind::Unpack(targets, values) => {
                self.operands(values, at);
                for target in targets {
                    self.mention(target, Role::Unpack, at);
                }
            }
            ExprKind::Call(callee, arguments) | ExprKind::Emit(callee, arguments) => {
                self.visit(callee, false, at);
                self.arguments(arguments, at);
            }
            ExprKind::MethodCall(call) => {
                self.visit(&mut call.receiver, false, at);
                self.arguments(&mut call.arguments, at);
            }
            ExprKind::SuperCall(_, arguments) => {
                self.scopes[frame].uses_super = true;
                self.arguments(arguments, at);
            }
            ExprKind::If(branches, otherwise) => {
                for (test, body) in branches {
                    self.visit(test, false, at);
                    self.block(body, at);
                }
                self.block(otherwise, at);
            }
            ExprKind::Case(case) => {
                self.operands(&mut case.subject, in_block);
                self.binding(&mut case.alias, Role::Declare, in_block, |analysis| {
                    for (tests, body) in &mut case.arms {
                        analysis.operands(tests, in_block);
                        analysis.block(body, in_block);
                    }
                    analysis.block(&mut case.otherwise, in_block);
                });
            }
            ExprKind::While(test, body) => self.looping(expr.span, at, |analysis, at| {
                analysis.visit(test, false, at);
                analysis.block(body, at);
            }),
            ExprKind::For(each) => {
                self.visit(&mut each.iterable, false, at);
                let variables = [Some(&mut each.first), each.second.as_mut()];
                self.counted_loop(variables, &mut each.body, expr.span, at);
            }
            ExprKind::Repeat(repeat) => {
                self.visit(&mut repeat.count, false, at);
                self.counted_loop(
                    [repeat.alias.as_mut(), None],
                    &mut repeat.body,
                    expr.span,
                    at,
                );
            }
            ExprKind::Do(body) => self.block(body, in_block),
            ExprKind::Try(attempt) => {
                self.block(&mut attempt.body, in_block);
                self.binding(
                    &mut attempt.catch_names,
                    Role::Declare,
                    in_block,
                    |analysis| {
                        analysis.block(&mut attempt.catch, in_block);
                    },
                );
                self.block(&mut attempt.finally, in_block);
            }
            ExprKind::On(on) => self.visit(&mut on.handler, false, at),
            ExprKind::Off(event, handler) => {
                self.visit(event, false, at);
                self.operands(handler.as_deref_mut(), at);
            }
            declaration => self.declaration(declaration, at),
        }
    }

    fn counted_loop(
        &mut self,
        variables: [Option<&'a mut Variable>; 2],
        body: &'a mut Block,
        span: Span,
        outer: Context,
    ) {
        self.looping(span, outer, |analysis, at| {
            let variables = variables.into_iter().flatten();
            analysis.binding(variables, Role::LoopVariable, at, |it| it.block(body, at));
        });
    }

    fn declaration(&mut self, declaration: &'a mut ExprKind, at: Context) {
        match declaration {
            ExprKind::Var(declarations) => {
                for declaration in declarations {
                    self.operands(&mut declaration.value, at);
                    self.mention(&mut declaration.variable, Role::Var, at);
                }
            }
            ExprKind::Const(variable, value) => {
                self.visit(value, false, at);
                self.mention(variable, Role::Constant, at);
            }
            ExprKind::Function(statement) => {
                self.function(&mut statement.function, false, at);
                for decorator in &mut statement.decorators {
                    self.visit(&mut decorator.callee, false, at);
                    self.arguments(&mut decorator.arguments, at);
                }
                self.mention(&mut statement.variable, Role::Declare, at);
            }
            ExprKind::Struct(definition) => {
                self.scopes[at.scope].types.push(definition.name.clone());
                if let Some(base) = &mut definition.base {
                    self.mention(base, Role::Read, at);
                }
                for method in &mut definition.methods {
                    self.function(&mut method.function, true, at);
                }
                self.operands(definition.statics.iter_mut().map(|(_, value)| value), at);
            }
            ExprKind::Enum(definition) => {
                self.scopes[at.scope].types.push(definition.name.clone());
                self.operands(
                    definition.members.iter_mut().flat_map(|(_, value)| value),
                    at,
                );
            }
            ExprKind::Package(package) => {
                let scope = self.scopes.len();
                let exports = &mut package.variables;
                let info = self.open(ScopeKind::Package { exports }, at);
                if let Some(outer) = &info.package {
                    package.name = format!("{outer}::{}", package.name).into();
                }
                info.package = Some(package.name.clone());
                self.block(&mut package.body, Context { scope, ..at });
            }
            other => unreachable!("{other:?} is visited elsewhere"),
        }
    }
}
