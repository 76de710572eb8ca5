//! The lines of an entry so far, and whether they are a whole.

use kiwi_lang::syntax::{self, TokenKind, tokenize};

use super::commands::Command;

/// Up to this size an entry is parsed after each line, so that a mistake shows at once. Beyond it,
/// that would take quadratic time.
const SHORT_BYTES: usize = 2_000;

#[derive(Default)]
pub struct Entry {
    pub text: String,
    /// How much of the text `depth` covers. No string or comment is open there.
    scanned: usize,
    /// At least this many brackets and blocks are open.
    depth: usize,
}

impl Entry {
    /// Adds a line, and tells whether that ends the entry.
    pub fn push(&mut self, line: &str) -> bool {
        let continued = line.strip_suffix('\\');
        self.text.extend([continued.unwrap_or(line), "\n"]);
        let is_surely_open = self.scan() && self.text.len() > SHORT_BYTES;
        match Command::split(&self.text) {
            _ if continued.is_some() => false,
            Some(("help", _)) => true,
            _ if is_surely_open => false,
            command => !syntax::is_unfinished(command.map_or(&self.text, |(_, code)| code)),
        }
    }

    /// Enough of the text to colour the next line by.
    pub fn context(&self) -> &str {
        let start = if self.text.len() > SHORT_BYTES {
            self.scanned
        } else {
            0
        };
        &self.text[start..]
    }

    /// Takes in the new lines, and tells whether something is open.
    fn scan(&mut self) -> bool {
        use TokenKind::*;
        let tokens = tokenize(&self.text[self.scanned..]);
        let (mut depth, mut quotes, mut previous) = (self.depth, 0, Comma);
        for (token, next) in tokens.iter().zip(&tokens[1..]) {
            let is_keyword = previous != Dot && next.kind != Colon;
            match token.kind {
                Unclosed => return true,
                OpenQuote => quotes += 1,
                CloseQuote => quotes -= 1,
                OpenParen | OpenBracket | OpenBrace | OpenInterpolation => depth += 1,
                Fn | Def if previous == Abstract => {}
                Do | If | Case | Try | Fn | Def | Struct | Enum | Package if is_keyword => {
                    depth += 1
                }
                // `do (x) => y` has no `end`.
                CloseParen | CloseBracket | CloseBrace | End | Arrow => {
                    depth = depth.saturating_sub(1)
                }
                _ => {}
            }
            // `else if` shares the `end` of its chain.
            depth -= usize::from(token.kind == If && previous == Else && is_keyword);
            previous = token.kind;
        }
        if quotes == 0 {
            (self.scanned, self.depth) = (self.text.len(), depth);
        }
        quotes > 0 || depth > 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A wrong count would keep a long entry from ever ending.
    #[test]
    fn nothing_is_left_open_after_any_script_of_the_tests() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");
        let mut checked = 0;
        for file in ignore::Walk::new(folder).map(|entry| entry.unwrap().into_path()) {
            let text = std::fs::read_to_string(&file).unwrap_or_default();
            let source = kiwi_lang::source::Source::new("", None, &text);
            if file.extension().is_some_and(|it| it == "kiwi") && syntax::parse(&source).is_ok() {
                let mut entry = Entry::default();
                for line in source.text.lines() {
                    entry.text.extend([line, "\n"]);
                    entry.scan();
                }
                assert!(!entry.scan(), "{file:?}");
                checked += 1;
            }
        }
        assert!(checked > 100);
    }
}
