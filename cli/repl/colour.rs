//! Colours input by the tokens of the real lexer.

use anstyle::{AnsiColor, Style};
use kiwi_lang::syntax::{TokenKind, tokenize};

pub const FAINT: Style = Style::new().dimmed();

/// The line with colour codes. The lines before it may have left a string or comment open.
pub fn paint(earlier: &str, line: &str) -> String {
    let entry = format!("{earlier}{line}");
    let mut painted = String::new();
    let mut copied = earlier.len();
    for token in tokenize(&entry) {
        let start = copied.max(token.span.start as usize);
        let end = token.span.end as usize;
        if let Some(style) = style_of(token.kind).filter(|_| start < end) {
            painted += &format!(
                "{}{style}{}{style:#}",
                &entry[copied..start],
                &entry[start..end]
            );
            copied = end;
        }
    }
    painted + &entry[copied..]
}

fn style_of(kind: TokenKind) -> Option<Style> {
    use TokenKind::*;
    let colour = match kind {
        Comment | Unclosed => return Some(FAINT),
        OpenQuote | Text | CloseQuote | Bytes => AnsiColor::Green,
        Integer | Float | True | False | Null => AnsiColor::Yellow,
        TypeWord | At | FieldName | StaticName => AnsiColor::Cyan,
        Invalid => AnsiColor::Red,
        _ if kind.is_reserved() => AnsiColor::Magenta,
        _ => return None,
    };
    Some(colour.on_default())
}
