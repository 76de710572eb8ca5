//! Splits text into tokens. Strings are split too, so interpolation needs no second parser.

use logos::{Lexer, Logos};

use super::token::{Token, TokenKind};
use crate::source::Span;

/// Every token of the text, comments included, and then an `EndOfSource`. It never fails: what
/// makes no sense becomes an `Invalid` or `Unclosed` token.
pub fn tokenize(text: &str) -> Vec<Token> {
    let mut scanner = Scanner {
        lexer: TokenKind::lexer(text),
        tokens: Vec::with_capacity(text.len() / 4 + 1),
        interpolations: Vec::new(),
        code_end: 0,
    };
    while let Some(kind) = scanner.lexer.next() {
        scanner.scan(kind.unwrap_or(TokenKind::Invalid));
    }
    scanner.push(TokenKind::EndOfSource, text.len(), text.len());
    scanner.tokens
}

/// A `${` that is still open.
struct Interpolation {
    quote: u8,
    open_braces: usize,
}

struct Scanner<'a> {
    lexer: Lexer<'a, TokenKind>,
    tokens: Vec<Token>,
    interpolations: Vec<Interpolation>,
    /// Where the last token other than a comment ended.
    code_end: usize,
}

impl Scanner<'_> {
    fn scan(&mut self, found: TokenKind) {
        let kind = match found {
            TokenKind::Comment => self.finish_comment(),
            TokenKind::Bytes => self.finish_bytes(),
            TokenKind::Integer => self.finish_number(),
            word if word.is_word() && self.touches_dot() => TokenKind::Name,
            other => other,
        };
        let span = self.lexer.span();
        self.push(kind, span.start, span.end);

        match (kind, self.interpolations.last_mut()) {
            (TokenKind::OpenQuote, _) => self.scan_text(self.lexer.slice().as_bytes()[0]),
            (TokenKind::OpenBrace, Some(open)) => open.open_braces += 1,
            (TokenKind::CloseBrace, Some(open)) if open.open_braces > 0 => open.open_braces -= 1,
            (TokenKind::CloseBrace, Some(open)) => {
                let quote = open.quote;
                self.interpolations.pop();
                self.scan_text(quote);
            }
            _ => {}
        }
    }

    fn push(&mut self, kind: TokenKind, start: usize, end: usize) {
        let mut starts_line = false;
        if kind != TokenKind::Comment {
            starts_line = self.lexer.source().as_bytes()[self.code_end..start].contains(&b'\n');
            self.code_end = end;
        }
        let span = Span {
            start: start as u32,
            end: end as u32,
        };
        self.tokens.push(Token {
            kind,
            span,
            starts_line,
        });
    }

    fn touches_dot(&self) -> bool {
        self.tokens.last().is_some_and(|previous| {
            previous.kind == TokenKind::Dot && previous.span.end as usize == self.lexer.span().start
        })
    }

    fn finish_comment(&mut self) -> TokenKind {
        let rest = self.lexer.remainder();
        if self.lexer.slice() == "/#" {
            return self.finish_at(rest.find("#/").map(|at| at + 2), TokenKind::Comment);
        }
        let end = match self.interpolations.is_empty() {
            true => rest.find('\n'),
            false => rest.find(['\n', '}']),
        };
        self.lexer.bump(end.unwrap_or(rest.len()));
        TokenKind::Comment
    }

    fn finish_bytes(&mut self) -> TokenKind {
        let quote = self.lexer.slice().as_bytes()[1];
        let mut escaped = false;
        let closing = self.lexer.remainder().bytes().position(|byte| {
            let closes = byte == quote && !escaped;
            escaped = byte == b'\\' && !escaped;
            closes
        });
        self.finish_at(closing.map(|at| at + 1), TokenKind::Bytes)
    }

    fn finish_at(&mut self, length: Option<usize>, kind: TokenKind) -> TokenKind {
        self.lexer
            .bump(length.unwrap_or(self.lexer.remainder().len()));
        length.map_or(TokenKind::Unclosed, |_| kind)
    }

    /// `2.` is a float, but the dot is not the number's in `2..5` or `2.size()`.
    fn finish_number(&mut self) -> TokenKind {
        let takes_dot = self
            .lexer
            .remainder()
            .strip_prefix('.')
            .is_some_and(|after| {
                !after.starts_with(|next: char| {
                    next == '.' || next == '_' || next.is_ascii_alphabetic()
                })
            });
        if takes_dot && self.lexer.slice().bytes().all(|byte| byte.is_ascii_digit()) {
            self.lexer.bump(1);
            return TokenKind::Float;
        }
        TokenKind::Integer
    }

    /// Scans a string up to its closing quote or its next `${`.
    fn scan_text(&mut self, quote: u8) {
        let start = self.lexer.span().end;
        let rest = self.lexer.remainder().as_bytes();
        let mut length = 0;
        let stop = loop {
            length += match &rest[length..] {
                [] => break None,
                [byte, ..] if *byte == quote => break Some((TokenKind::CloseQuote, 1)),
                [b'$', b'{', ..] => break Some((TokenKind::OpenInterpolation, 2)),
                [b'\\', b'$', ..] => 2,
                [b'\\', _, ..] if quote == b'"' => 2,
                _ => 1,
            };
        };
        let end = start + length;
        if length > 0 {
            self.push(TokenKind::Text, start, end);
            self.lexer.bump(length);
        }
        if let Some((kind, width)) = stop {
            self.push(kind, end, end + width);
            self.lexer.bump(width);
            if kind == TokenKind::OpenInterpolation {
                self.interpolations.push(Interpolation {
                    quote,
                    open_braces: 0,
                });
            }
        }
    }
}
