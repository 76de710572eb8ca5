//! The syntax tree. Statements and expressions are one type, because most statements may be
//! operands.
//!
//! The parser leaves every [`Binding`] and [`Scope`] at its default; the resolver fills them in.

use std::rc::Rc;

use foldhash::HashMap;

use crate::source::Span;

pub type Name = Rc<str>;
pub type Block = Vec<Expr>;

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

impl Expr {
    pub fn is_literal(&self) -> bool {
        use ExprKind::{Bool, Float, Int, Null, Str};
        matches!(self.kind, Null | Bool(_) | Int(_) | Float(_) | Str(_))
    }
}

#[derive(Debug)]
pub enum ExprKind {
    /// `null`, and the statement `...`.
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// Also a type word, and a bare name used as a hashmap key.
    Str(Name),
    /// A bad literal holds the message that evaluating it throws.
    Bytes(Result<Vec<u8>, String>),
    /// The display forms of the parts, joined.
    Interpolation(Vec<Expr>),
    List(Vec<Expr>),
    Range(Box<Expr>, Box<Expr>),
    Map(Vec<(Expr, Expr)>),
    Lambda(Rc<Function>),

    Variable(Variable),
    /// `@`
    This,
    /// `@name`
    Field(Name),
    /// `@@name`
    Static(Name),
    Member(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    Slice(Box<Slice>),

    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Logical(LogicalOp, Box<Expr>, Box<Expr>),
    Ternary(Box<Expr>, Box<Expr>, Box<Expr>),
    /// The target is a variable, field, static, member, index or slice.
    Assign(AssignOp, Box<Expr>, Box<Expr>),
    Unpack(Vec<Variable>, Vec<Expr>),

    Call(Box<Expr>, Vec<Argument>),
    MethodCall(Box<MethodCall>),
    SuperCall(Name, Vec<Argument>),

    /// Also a guarded statement. A guarded assignment to a name, field or static has no value, so
    /// each of its branches ends in a `Null`.
    If(Vec<(Expr, Block)>, Block),
    Case(Box<Case>),
    While(Box<Expr>, Block),
    For(Box<For>),
    Repeat(Box<Repeat>),
    Do(Block),
    Try(Box<Try>),
    Return(Option<Box<Expr>>),
    Yield(Option<Box<Expr>>),
    Throw(Option<Box<Expr>>),
    Exit(Option<Box<Expr>>),
    Break,
    Next,

    Var(Vec<Declaration>),
    Const(Variable, Box<Expr>),
    Function(Box<FunctionStatement>),
    Struct(Box<Struct>),
    Enum(Box<Enum>),
    Package(Box<Package>),

    Print(Print, Box<Expr>),
    /// Value, column, row.
    PrintAt(Box<[Expr; 3]>),
    /// `require name` holds the name as a string.
    Load(Load, Box<Expr>),
    On(Box<On>),
    /// The event, and the handler to remove.
    Off(Box<Expr>, Option<Box<Expr>>),
    Emit(Box<Expr>, Vec<Argument>),
}

/// A use or a binding of a name, which may contain `::`.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    pub span: Span,
    pub binding: Binding,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Binding {
    /// The global of the name as written.
    #[default]
    Global,
    /// The global of this full name, which belongs to an enclosing package.
    Member(Name),
    /// A slot of the running function.
    Local(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    In,
}

impl BinaryOp {
    /// All but `in`, in the same order, since an operator's number finds its method.
    pub const OVERLOADABLE: [BinaryOp; 19] = [
        BinaryOp::Add,
        BinaryOp::Subtract,
        BinaryOp::Multiply,
        BinaryOp::Divide,
        BinaryOp::FloorDivide,
        BinaryOp::Remainder,
        BinaryOp::Power,
        BinaryOp::BitAnd,
        BinaryOp::BitOr,
        BinaryOp::BitXor,
        BinaryOp::ShiftLeft,
        BinaryOp::ShiftRight,
        BinaryOp::ShiftRightUnsigned,
        BinaryOp::Equal,
        BinaryOp::NotEqual,
        BinaryOp::Less,
        BinaryOp::LessEqual,
        BinaryOp::Greater,
        BinaryOp::GreaterEqual,
    ];

    #[inline(always)]
    pub fn is_comparison(self) -> bool {
        use BinaryOp::{Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual};
        matches!(
            self,
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual
        )
    }

    /// How it is written, which is also the name of the method that overloads it.
    pub fn symbol(self) -> &'static str {
        match self {
            BinaryOp::Add => "+",
            BinaryOp::Subtract => "-",
            BinaryOp::Multiply => "*",
            BinaryOp::Divide => "/",
            BinaryOp::FloorDivide => "//",
            BinaryOp::Remainder => "%",
            BinaryOp::Power => "**",
            BinaryOp::BitAnd => "&",
            BinaryOp::BitOr => "|",
            BinaryOp::BitXor => "^",
            BinaryOp::ShiftLeft => "<<",
            BinaryOp::ShiftRight => ">>",
            BinaryOp::ShiftRightUnsigned => ">>>",
            BinaryOp::Equal => "==",
            BinaryOp::NotEqual => "!=",
            BinaryOp::Less => "<",
            BinaryOp::LessEqual => "<=",
            BinaryOp::Greater => ">",
            BinaryOp::GreaterEqual => ">=",
            BinaryOp::In => "in",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicalOp {
    And,
    Or,
    Coalesce,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssignOp {
    Plain,
    Binary(BinaryOp),
    /// `&&=` and `||=`
    Logical(LogicalOp),
    /// `~=`
    Complement,
}

#[derive(Debug)]
pub struct Slice {
    pub target: Expr,
    /// Start, stop, step.
    pub parts: [Option<Expr>; 3],
}

#[derive(Debug)]
pub struct Argument {
    pub kind: ArgumentKind,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ArgumentKind {
    Positional,
    Spread,
    Named(Name),
}

impl ArgumentKind {
    /// Its name, if any. None for a spread, which is not one argument.
    pub fn name(&self) -> Option<Option<&str>> {
        match self {
            ArgumentKind::Positional => Some(None),
            ArgumentKind::Named(name) => Some(Some(name)),
            ArgumentKind::Spread => None,
        }
    }
}

#[derive(Debug)]
pub struct MethodCall {
    pub receiver: Expr,
    pub name: Name,
    pub name_span: Span,
    pub arguments: Vec<Argument>,
}

#[derive(Debug)]
pub struct Case {
    pub subject: Option<Expr>,
    pub alias: Option<Variable>,
    /// Tests and body. The tests `a..b`, `a to b` and `[a..b]` are all an [`ExprKind::Range`].
    pub arms: Vec<(Vec<Expr>, Block)>,
    pub otherwise: Block,
}

#[derive(Debug)]
pub struct For {
    pub first: Variable,
    pub second: Option<Variable>,
    pub iterable: Expr,
    pub body: Block,
}

#[derive(Debug)]
pub struct Repeat {
    pub count: Expr,
    pub alias: Option<Variable>,
    pub body: Block,
}

#[derive(Debug)]
pub struct Try {
    pub body: Block,
    /// None, one or two.
    pub catch_names: Vec<Variable>,
    pub catch: Block,
    pub finally: Block,
}

/// A parameter, or one name of a `var`.
#[derive(Debug)]
pub struct Declaration {
    pub variable: Variable,
    /// The first type of the hint, as written.
    pub hint: Option<Name>,
    pub value: Option<Expr>,
}

#[derive(Debug)]
pub struct Function {
    /// None for a lambda.
    pub name: Option<Name>,
    /// From the opening keyword to the end of the signature.
    pub span: Span,
    pub parameters: Vec<Declaration>,
    pub rest: Option<Variable>,
    pub body: Block,
    pub scope: Scope,
}

/// The layout of a function's frame: `@` if it is a method, the parameters, `*rest`, the other
/// locals, and last what it captures.
#[derive(Debug, Default)]
pub struct Scope {
    /// For each slot, whether it holds a cell that closures share rather than the value itself.
    pub shared: Vec<bool>,
    /// The names of its locals.
    pub names: Vec<Name>,
    /// Where the last slots come from when the closure is made.
    pub captures: Vec<Capture>,
    /// How many variables its closures keep by the round.
    pub round_variables: u32,
    /// Which of those each loop owns, by the loop's span.
    pub owned_by_loop: HashMap<Span, Vec<u32>>,
    /// Whether some operand has a `return`, `yield`, `break` or `next` in it.
    pub has_jumping_operand: bool,
    /// Whether the caller passes `@` in slot 0.
    pub is_method: bool,
    /// The slot of `@`, in a method or a function nested in one.
    pub this: Option<u32>,
    /// The slot of the base struct, where `super` is used.
    pub base: Option<u32>,
    pub is_generator: bool,
    /// The full name of the package in which it is written.
    pub package: Option<Name>,
}

#[derive(Clone, Debug)]
pub enum Capture {
    /// The enclosing function's slot as it is: a cell or a value.
    Slot(u32),
    /// The variable of this round of a loop, which has this number in the enclosing scope.
    Round(u32, Variable),
    /// The base of the struct being defined.
    Base,
}

#[derive(Debug)]
pub struct FunctionStatement {
    pub variable: Variable,
    pub function: Rc<Function>,
    /// In the order written.
    pub decorators: Vec<Decorator>,
}

#[derive(Debug)]
pub struct Decorator {
    /// A variable, or a member of one.
    pub callee: Expr,
    pub arguments: Vec<Argument>,
}

#[derive(Debug)]
pub struct Struct {
    pub name: Name,
    pub is_abstract: bool,
    pub base: Option<Variable>,
    pub methods: Vec<Method>,
    pub statics: Vec<(Name, Expr)>,
}

#[derive(Debug)]
pub struct Method {
    pub is_abstract: bool,
    /// An overload is named by its operator.
    pub function: Rc<Function>,
}

#[derive(Debug)]
pub struct Enum {
    pub name: Name,
    pub members: Vec<(Name, Option<Expr>)>,
}

#[derive(Debug)]
pub struct Package {
    /// As written. The resolver puts the enclosing packages in front.
    pub name: Name,
    /// The variables and constants that it binds. The resolver fills this in.
    pub variables: Vec<Name>,
    pub body: Block,
}

#[derive(Clone, Copy, Debug)]
pub struct Print {
    pub to_stderr: bool,
    pub newline: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    Import,
    Export,
    Require,
    Include,
    Eval,
}

#[derive(Debug)]
pub struct On {
    pub pattern: Name,
    pub priority: i64,
    pub once: bool,
    /// A `do` block is a lambda with no parameters.
    pub handler: Expr,
}
