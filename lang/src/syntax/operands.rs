//! What each piece of syntax evaluates.

use super::ast::{Argument, AssignOp, Block, Expr, ExprKind};

fn values(arguments: &[Argument]) -> impl Iterator<Item = &Expr> {
    arguments.iter().map(|argument| &argument.value)
}

impl Expr {
    /// What it always evaluates first, in that order.
    pub fn operands(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Interpolation(parts) | ExprKind::List(parts) | ExprKind::Unpack(_, parts) => {
                parts.iter().collect()
            }
            ExprKind::Map(entries) => entries
                .iter()
                .flat_map(|(key, value)| [key, value])
                .collect(),
            ExprKind::Member(operand, _)
            | ExprKind::Unary(_, operand)
            | ExprKind::Logical(_, operand, _)
            | ExprKind::Print(_, operand)
            | ExprKind::Load(_, operand)
            | ExprKind::Const(_, operand) => vec![operand],
            ExprKind::Range(left, right)
            | ExprKind::Index(left, right)
            | ExprKind::Binary(_, left, right) => vec![left, right],
            ExprKind::Slice(slice) => {
                let parts = slice.parts.iter().flatten();
                [&slice.target].into_iter().chain(parts).collect()
            }
            ExprKind::Assign(op, target, value) => match (op, &target.kind) {
                (AssignOp::Logical(_), _) => target.operands(),
                (AssignOp::Binary(_), _) => [target.operands(), vec![target, value]].concat(),
                (_, ExprKind::Member(owner, _)) => vec![value, owner],
                _ => [target.operands(), vec![value]].concat(),
            },
            ExprKind::Call(callee, arguments) | ExprKind::Emit(callee, arguments) => {
                [&**callee].into_iter().chain(values(arguments)).collect()
            }
            ExprKind::MethodCall(call) => {
                let arguments = values(&call.arguments);
                [&call.receiver].into_iter().chain(arguments).collect()
            }
            ExprKind::SuperCall(_, arguments) => values(arguments).collect(),
            ExprKind::For(each) => vec![&each.iterable],
            ExprKind::Repeat(repeat) => vec![&repeat.count],
            ExprKind::Return(operand)
            | ExprKind::Yield(operand)
            | ExprKind::Throw(operand)
            | ExprKind::Exit(operand) => operand.as_deref().into_iter().collect(),
            ExprKind::Function(function) => {
                let decorators = function.decorators.iter().rev();
                decorators.flat_map(|it| values(&it.arguments)).collect()
            }
            ExprKind::Struct(definition) => definition.statics.iter().map(|it| &it.1).collect(),
            ExprKind::Enum(definition) => definition.members.iter().flat_map(|it| &it.1).collect(),
            ExprKind::PrintAt(parts) => parts.iter().collect(),
            ExprKind::On(on) => vec![&on.handler],
            ExprKind::Off(event, handler) => {
                [&**event].into_iter().chain(handler.as_deref()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// All else in it that runs in the same function: tests, arms and the statements of its blocks.
    fn steered_parts(&self) -> Vec<&Expr> {
        fn flat<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> Vec<&'a Expr> {
            blocks.into_iter().flatten().collect()
        }
        match &self.kind {
            ExprKind::Logical(_, _, right) | ExprKind::Assign(AssignOp::Logical(_), _, right) => {
                vec![right]
            }
            ExprKind::Ternary(test, yes, no) => vec![test, yes, no],
            ExprKind::If(branches, otherwise) => {
                let branches = branches
                    .iter()
                    .flat_map(|(test, body)| body.iter().chain([test]));
                branches.chain(otherwise).collect()
            }
            ExprKind::Case(case) => {
                let arms = case
                    .arms
                    .iter()
                    .flat_map(|(tests, body)| tests.iter().chain(body));
                arms.chain(&case.subject).chain(&case.otherwise).collect()
            }
            ExprKind::While(test, body) => body.iter().chain([&**test]).collect(),
            ExprKind::For(each) => flat([&each.body]),
            ExprKind::Repeat(repeat) => flat([&repeat.body]),
            ExprKind::Do(body) => flat([body]),
            ExprKind::Try(attempt) => flat([&attempt.body, &attempt.catch, &attempt.finally]),
            ExprKind::Package(package) => flat([&package.body]),
            ExprKind::Var(declarations) => declarations.iter().flat_map(|it| &it.value).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it is or holds a `return`, `yield`, `break` or `next` of its own function.
    pub fn has_jump(&self) -> bool {
        use ExprKind::{Break, Next, Return, Yield};
        // A compound assignment lists the parts of its target twice.
        let parts = match &self.kind {
            Return(_) | Yield(_) | Break | Next => return true,
            ExprKind::Assign(_, target, value) => vec![&**target, value],
            _ => [self.operands(), self.steered_parts()].concat(),
        };
        parts.into_iter().any(Expr::has_jump)
    }
}
