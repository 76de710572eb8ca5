//! The wording of syntax errors, with hints for habits from other languages.

use super::Grammar;
use crate::diagnostic::{Diagnostic, Location};
use crate::source::Span;
use crate::syntax::token::TokenKind as T;
use crate::syntax::{MAX_NESTING, MAX_TREE_DEPTH};

#[derive(Clone)]
pub struct ParseError {
    pub diagnostic: Box<Diagnostic>,
    /// Whether the source merely stopped too soon.
    pub ran_out: bool,
}

impl ParseError {
    pub(super) fn with_help(mut self, help: impl Into<String>) -> ParseError {
        self.diagnostic.help = Some(help.into());
        self
    }

    fn with_label(mut self, label: impl Into<String>) -> ParseError {
        self.diagnostic.label = Some(label.into());
        self
    }
}

impl Grammar {
    pub(super) fn fault_at(&self, span: Span, message: impl Into<String>) -> ParseError {
        let diagnostic = Box::new(Diagnostic {
            kind: "SyntaxError".into(),
            message: message.into(),
            location: Some(Location {
                source: self.source.clone(),
                span,
            }),
            ..Diagnostic::default()
        });
        ParseError {
            diagnostic,
            ran_out: false,
        }
    }

    pub(super) fn warn(&self, span: Span, message: &str) {
        let warning = *self.fault_at(span, message).diagnostic;
        self.warnings.borrow_mut().push(Diagnostic {
            kind: "Warning".into(),
            ..warning
        });
    }

    pub(super) fn too_deep(&self, next: usize) -> ParseError {
        self.fault_at(
            self.at(next).span,
            format!("code is nested more than {MAX_NESTING} deep"),
        )
        .with_help("move the inner parts into variables or functions")
    }

    pub(super) fn too_long(&self, chain: Span) -> ParseError {
        let message = format!("more than {MAX_TREE_DEPTH} operators or calls are chained");
        self.fault_at(chain, message)
            .with_help("split the expression into several statements")
    }

    pub(super) fn unexpected(&self, next: usize, expected: &str) -> ParseError {
        let token = self.at(next);
        let text = self.text(token);
        let mut fault = match token.kind {
            T::EndOfSource => {
                return ParseError {
                    ran_out: true,
                    ..self.ended_early(next, expected)
                };
            }
            T::Unclosed => {
                let what = if text.starts_with('/') {
                    "comment"
                } else {
                    "bytes literal"
                };
                let opener = Span {
                    end: token.span.start + 2,
                    ..token.span
                };
                return ParseError {
                    ran_out: true,
                    ..self.never_closed(opener, what)
                };
            }
            T::Invalid => {
                let message = format!("`{}` is not part of the language", text.escape_debug());
                self.fault_at(token.span, message)
                    .with_label("unexpected character")
            }
            T::OpenQuote | T::Bytes => self
                .fault_at(token.span, format!("expected {expected}, found a string"))
                .with_label(format!("expected {expected}")),
            _ => self
                .fault_at(
                    token.span,
                    format!("expected {expected}, found `{text:.40}`"),
                )
                .with_label(format!("expected {expected}")),
        };
        fault.diagnostic.help = self.hint_for(next, expected);
        fault
    }

    fn never_closed(&self, opener: Span, what: &str) -> ParseError {
        self.fault_at(opener, format!("this {what} is never closed"))
            .with_label("opened here")
    }

    fn ended_early(&self, end: usize, expected: &str) -> ParseError {
        let around = self.around.get();
        let opener = around.opener.map(|opener| (opener, self.at(opener)));
        let mut fault = match opener {
            Some((_, quote)) if quote.kind == T::OpenQuote => {
                return self.never_closed(quote.span, "string");
            }
            Some((opener, _)) if expected == "`end`" => self.missing_end(opener),
            Some((_, bracket)) if !bracket.kind.is_word() && bracket.kind != T::CloseParen => {
                self.never_closed(bracket.span, &format!("`{}`", self.text(bracket)))
            }
            _ => {
                let message = format!("expected {expected}, but the source ends");
                self.fault_at(self.at(end.saturating_sub(1)).span, message)
                    .with_label(format!("expected {expected} after this"))
            }
        };
        if around.in_block {
            fault.diagnostic.kind = "UnexpectedEndOfFileError".into();
        }
        fault
    }

    fn missing_end(&self, opener: usize) -> ParseError {
        let fault = self
            .fault_at(self.at(opener).span, "this block has no `end`")
            .with_label("opened here");
        match self.thief_of_end(opener) {
            Some(help) => fault.with_help(help),
            None => fault,
        }
    }

    /// Looks inside an unclosed block for the code that probably took its `end`.
    fn thief_of_end(&self, opener: usize) -> Option<String> {
        let line = |index: usize| self.source.line(self.at(index).span);
        let mut blocks = self.closed_blocks.take();
        blocks.retain(|&(inner, _)| inner > opener);
        let habit = blocks
            .iter()
            .find_map(|&(inner, _)| match self.kind(inner) {
                _ if self.at(inner).starts_line => None,
                T::If if self.kind(inner - 1) == T::Else => {
                    Some((inner, "`else if` opens a second block; write `elsif`"))
                }
                T::Do if self.kind(opener) == T::If => Some((inner, "`if` takes no `do`")),
                _ => None,
            });
        let arrow = || {
            (opener..self.tokens.len())
                .filter(|&index| self.kind(index) == T::End && self.at(index).starts_line)
                .find(|end| blocks.binary_search_by_key(end, |block| block.1).is_err())
                .map(|end| {
                    (
                        end,
                        "an arrow lambda took this `end`; put the lambda in parentheses",
                    )
                })
        };
        let outdented = || {
            let is_outdented = |&&(inner, end): &&(usize, usize)| {
                self.at(end).starts_line && self.indentation(end) < self.indentation(inner)
            };
            let (inner, _) = blocks.iter().find(is_outdented)?;
            Some((
                *inner,
                "by its indentation, the block that starts here lacks the `end`",
            ))
        };
        let (index, advice) = habit.or_else(arrow).or_else(outdented)?;
        Some(format!("line {}: {advice}", line(index)))
    }

    /// The indentation of the line on which a token stands.
    fn indentation(&self, index: usize) -> usize {
        let first = self.tokens[..=index]
            .iter()
            .rfind(|token| token.starts_line);
        let before = &self.source.text[..first.map_or(0, |token| token.span.start as usize)];
        before.len() - before.trim_end_matches([' ', '\t']).len()
    }

    fn hint_for(&self, next: usize, expected: &str) -> Option<String> {
        let found = self.at(next);
        let text = self.text(found);
        let previous = self.kind(next.saturating_sub(1));
        let opener = self.around.get().opener.map(|opener| self.at(opener));
        let hint = match (found.kind, expected) {
            (T::Invalid, _) if text == ";" => "statements need no `;`: remove it",
            (T::Invalid, _) if text == "\\" => "a line continues by itself after an operator",
            (T::Invalid, _) if "`“”‘’".contains(text) => {
                "strings are quoted with `\"` or `'`"
            }
            (T::Invalid, _) => return None,
            (T::DotDot | T::To, _) => "a range goes in brackets: `[1 to 3]`",
            (T::SlashSlash, "an expression") => "comments start with `#`",
            (T::Plus, "an expression") if previous == T::Plus => "to count up, write `+= 1`",
            (T::Assign, _) if matches!(previous, T::Equal | T::NotEqual) => {
                "compare with `==` or `!=`"
            }
            (T::If, "an expression") => "`if` is a statement; for a value, write `test ? a : b`",
            (T::In, "an expression") if previous == T::Not => "write `!(x in xs)`",
            (T::Dot, "an expression") => "a float starts with a digit: `0.5`",
            (T::CloseParen, "an expression") if self.follows_print(next) => {
                "for an empty line, write `println \"\"`"
            }
            (T::Colon | T::OpenBrace, "`do`") => "a loop's body goes between `do` and `end`",
            (T::Colon, "an expression") if self.around.get().in_block => {
                "a block needs no `:`, and is closed by `end`"
            }
            (T::Arrow, _) => "a lambda is written `do (x) => x + 1`",
            (T::OpenParen, _) if previous.starts_function() => {
                "a lambda is written `do (x) ... end`"
            }
            (T::End, "a statement") => "there is no open block for this `end` to close",
            (T::Comma, _) if opener.is_some_and(|word| word.kind == T::Enum) => {
                "an enum's members have no commas between them"
            }
            (kind, "a name") if kind.is_word() => {
                return Some(format!("`{text}` is reserved: choose another name"));
            }
            (_, "`)`" | "`]`" | "`}`") => {
                let line = self.source.line(opener?.span);
                return Some(format!(
                    "a `,` is missing, or the bracket on line {line} is not closed"
                ));
            }
            _ => return None,
        };
        Some(hint.into())
    }

    fn follows_print(&self, closer: usize) -> bool {
        matches!(
            self.kind(closer.saturating_sub(2)),
            T::Println | T::Eprintln | T::Print
        )
    }

    /// Refuses another language's keyword, which would pass for a variable whose value is dropped.
    pub(super) fn check_foreign_word(&self, start: usize, next: usize) {
        if next != start + 1 || self.kind(start) != T::Name {
            return;
        }
        let (word, follower) = (self.at(start), self.at(next));
        if follower.kind.ends_block() || self.around.get().place == super::Place::Brackets {
            return;
        }
        let help = match self.text(word) {
            "then" if self.around.get().place == super::Place::IfBranch => "remove it",
            _ if follower.starts_line || follower.kind == T::Comma => return,
            "elif" | "elseif" => "write `elsif`",
            "let" | "local" => "write `var`",
            "function" | "func" => "write `fn`",
            "class" => "write `struct`",
            _ => return,
        };
        let message = format!("Kiwi has no `{}`", self.text(word));
        self.fail(|| self.fault_at(word.span, message).with_help(help));
    }
}
