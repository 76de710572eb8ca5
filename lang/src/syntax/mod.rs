//! From text to a syntax tree.

pub mod ast;
mod lexer;
mod literal;
mod operands;
mod parser;
mod token;

use std::rc::Rc;

use crate::diagnostic::Diagnostic;
use crate::source::Source;

pub use lexer::tokenize;
pub use token::{RESERVED_WORDS, Token, TokenKind};

/// Keeps every offset well inside the 32 bits of a span.
pub const MAX_SOURCE_BYTES: usize = 256 << 20;
/// How deep brackets, blocks and right-associative operators may nest. The parser recurses on them.
pub const MAX_NESTING: u32 = 1_000;
/// How deep chains of operators and calls may make the tree. Later passes recurse on them.
pub const MAX_TREE_DEPTH: u32 = 10_000;

#[derive(Debug)]
pub struct Parsed {
    pub body: ast::Block,
    pub warnings: Vec<Diagnostic>,
}

/// Parses a whole source. The deepest nesting allowed needs several megabytes of stack.
pub fn parse(source: &Rc<Source>) -> Result<Parsed, Box<Diagnostic>> {
    if source.text.len() > MAX_SOURCE_BYTES {
        return Err(Box::new(Diagnostic {
            kind: "SyntaxError".into(),
            message: format!(
                "{} is larger than {} MB",
                source.name,
                MAX_SOURCE_BYTES >> 20
            ),
            ..Diagnostic::default()
        }));
    }
    parser::parse(source).map_err(|fault| fault.diagnostic)
}

/// Whether the text stops inside a block, bracket, string or expression, so that more could
/// complete it.
pub fn is_unfinished(text: &str) -> bool {
    text.len() <= MAX_SOURCE_BYTES
        && parser::parse(&Source::new("", None, text)).is_err_and(|fault| fault.ran_out)
}
