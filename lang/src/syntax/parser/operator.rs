//! What each operator token means, and how tightly it binds.

use crate::syntax::ast::{AssignOp, BinaryOp, LogicalOp, UnaryOp};
use crate::syntax::token::TokenKind as T;

#[derive(Clone, Copy)]
pub enum Infix {
    Binary(BinaryOp),
    Logical(LogicalOp),
}

/// How many levels of left-associative operators there are.
pub const LEVELS: usize = 10;

/// A left-associative operator and its level. A higher level binds tighter.
pub fn infix(kind: T) -> Option<(Infix, usize)> {
    use Infix::{Binary, Logical};
    Some(match kind {
        T::PipePipe | T::Or => (Logical(LogicalOp::Or), 0),
        T::Coalesce => (Logical(LogicalOp::Coalesce), 0),
        T::AmpAmp | T::And => (Logical(LogicalOp::And), 1),
        T::Equal => (Binary(BinaryOp::Equal), 2),
        T::NotEqual => (Binary(BinaryOp::NotEqual), 2),
        T::Less => (Binary(BinaryOp::Less), 3),
        T::LessEqual => (Binary(BinaryOp::LessEqual), 3),
        T::Greater => (Binary(BinaryOp::Greater), 3),
        T::GreaterEqual => (Binary(BinaryOp::GreaterEqual), 3),
        T::In => (Binary(BinaryOp::In), 3),
        T::Pipe => (Binary(BinaryOp::BitOr), 4),
        T::Caret => (Binary(BinaryOp::BitXor), 5),
        T::Amp => (Binary(BinaryOp::BitAnd), 6),
        T::Shl => (Binary(BinaryOp::ShiftLeft), 7),
        T::Shr => (Binary(BinaryOp::ShiftRight), 7),
        T::Ushr => (Binary(BinaryOp::ShiftRightUnsigned), 7),
        T::Plus => (Binary(BinaryOp::Add), 8),
        T::Minus => (Binary(BinaryOp::Subtract), 8),
        T::Star => (Binary(BinaryOp::Multiply), 9),
        T::Slash => (Binary(BinaryOp::Divide), 9),
        T::SlashSlash => (Binary(BinaryOp::FloorDivide), 9),
        T::Percent => (Binary(BinaryOp::Remainder), 9),
        _ => return None,
    })
}

pub fn prefix(kind: T) -> Option<UnaryOp> {
    match kind {
        T::Minus => Some(UnaryOp::Negate),
        T::Bang | T::Not => Some(UnaryOp::Not),
        T::Tilde => Some(UnaryOp::Complement),
        _ => None,
    }
}

pub fn assignment(kind: T) -> Option<AssignOp> {
    use AssignOp::{Binary, Logical};
    Some(match kind {
        T::Assign => AssignOp::Plain,
        T::PlusAssign => Binary(BinaryOp::Add),
        T::MinusAssign => Binary(BinaryOp::Subtract),
        T::StarAssign => Binary(BinaryOp::Multiply),
        T::SlashAssign => Binary(BinaryOp::Divide),
        T::SlashSlashAssign => Binary(BinaryOp::FloorDivide),
        T::PercentAssign => Binary(BinaryOp::Remainder),
        T::StarStarAssign => Binary(BinaryOp::Power),
        T::AmpAssign => Binary(BinaryOp::BitAnd),
        T::PipeAssign => Binary(BinaryOp::BitOr),
        T::CaretAssign => Binary(BinaryOp::BitXor),
        T::ShlAssign => Binary(BinaryOp::ShiftLeft),
        T::ShrAssign => Binary(BinaryOp::ShiftRight),
        T::UshrAssign => Binary(BinaryOp::ShiftRightUnsigned),
        T::AmpAmpAssign => Logical(LogicalOp::And),
        T::PipePipeAssign => Logical(LogicalOp::Or),
        T::TildeAssign => AssignOp::Complement,
        _ => return None,
    })
}

/// Whether a struct may have a method of this name.
pub fn names_method(kind: T) -> bool {
    kind.is_word() || kind == T::StarStar || (infix(kind).is_some() && kind != T::Coalesce)
}
