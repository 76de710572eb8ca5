//! The kinds of token, and the families they fall into.

use logos::Logos;

use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
    /// Whether a line break stands between this token and the code before it.
    pub starts_line: bool,
}

impl Token {
    pub fn text<'a>(&self, source: &'a str) -> &'a str {
        &source[self.span.start as usize..self.span.end as usize]
    }
}

/// Declares each fixed spelling once, for the lexer, for messages and for completion.
macro_rules! token_kinds {
    (
        words { $($word:ident $word_text:literal)* }
        marks { $($mark:ident $mark_text:literal)* }
        $($others:tt)*
    ) => {
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
        #[logos(skip r"[ \t\r\n\f]+")]
        pub enum TokenKind {
            $(#[token($word_text)] $word,)*
            $(#[token($mark_text)] $mark,)*
            $($others)*
        }

        pub const RESERVED_WORDS: &[&str] = &[$($word_text),*];

        impl TokenKind {
            pub fn is_reserved(self) -> bool {
                matches!(self, $(Self::$word)|*)
            }

            /// How it is written, if that is always the same.
            pub fn spelling(self) -> Option<&'static str> {
                match self {
                    $(Self::$word => Some($word_text),)*
                    $(Self::$mark => Some($mark_text),)*
                    _ => None,
                }
            }
        }
    };
}

token_kinds! {
    words {
        Abstract "abstract"  And "and"  As "as"  Break "break"  Case "case"  Catch "catch"
        Const "const"  Def "def"  Do "do"  Else "else"  Elsif "elsif"  Emit "emit"  End "end"
        Enum "enum"  Eprint "eprint"  Eprintln "eprintln"  Eval "eval"  Exit "exit"
        Export "export"  False "false"  Finally "finally"  Fn "fn"  For "for"  If "if"
        Import "import"  In "in"  Include "include"  Interface "interface"  Next "next"  Not "not"
        Null "null"  Off "off"  On "on"  Once "once"  Or "or"  Override "override"
        Package "package"  Print "print"  Println "println"  Printxy "printxy"  Private "private"
        Repeat "repeat"  Require "require"  Return "return"  Static "static"  Struct "struct"
        Super "super"  Throw "throw"  To "to"  True "true"  Try "try"  Var "var"  When "when"
        While "while"  With "with"  Yield "yield"
    }
    marks {
        OpenParen "("  CloseParen ")"  OpenBracket "["  CloseBracket "]"  OpenBrace "{"
        CloseBrace "}"  Comma ","  Dot "."  DotDot ".."  Ellipsis "..."  Colon ":"  ColonColon "::"
        At "@"  Question "?"  Arrow "=>"
        Plus "+"  Minus "-"  Star "*"  Slash "/"  SlashSlash "//"  Percent "%"  StarStar "**"
        Bang "!"  Tilde "~"  Amp "&"  Pipe "|"  Caret "^"  Shl "<<"  Shr ">>"  Ushr ">>>"
        AmpAmp "&&"  PipePipe "||"  Coalesce "??"  Equal "=="  NotEqual "!="  Less "<"
        LessEqual "<="  Greater ">"  GreaterEqual ">="
        Assign "="  OldUnpack "=<"  PlusAssign "+="  MinusAssign "-="  StarAssign "*="
        SlashAssign "/="  SlashSlashAssign "//="  PercentAssign "%="  StarStarAssign "**="
        AmpAssign "&="  PipeAssign "|="  CaretAssign "^="  TildeAssign "~="  ShlAssign "<<="
        ShrAssign ">>="  UshrAssign ">>>="  AmpAmpAssign "&&="  PipePipeAssign "||="
    }

    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Name,
    #[regex("any|boolean|bytes|date|float|generator|hashmap|integer", priority = 5)]
    #[regex("lambda|list|none|object|pointer|string", priority = 5)]
    TypeWord,
    #[regex("@[A-Za-z_][A-Za-z0-9_]*")]
    FieldName,
    #[regex("@@[A-Za-z_][A-Za-z0-9_]*")]
    StaticName,
    #[regex("[0-9]+|0[xX][0-9a-fA-F]+|0[bB][01]+|0[oO][0-7]+")]
    Integer,
    #[regex(r"[0-9]+\.[0-9]+|[0-9]+(\.[0-9]*)?[eE][+-]?[0-9]+")]
    Float,

    // logos finds where these start, and the lexer where they end.
    #[regex("#|/#")]
    Comment,
    #[regex(r#"b["']"#)]
    Bytes,
    #[regex(r#"["']"#)]
    OpenQuote,

    /// A run of plain text in a string.
    Text,
    /// `${`, which a [`TokenKind::CloseBrace`] closes.
    OpenInterpolation,
    CloseQuote,
    /// A block comment or bytes literal that runs to the end of the source.
    Unclosed,
    /// A character that is no part of the language.
    Invalid,
    EndOfSource,
}

impl TokenKind {
    /// A name or a type word.
    pub fn is_name_like(self) -> bool {
        matches!(self, Self::Name | Self::TypeWord)
    }

    pub fn is_word(self) -> bool {
        self.is_name_like() || self.is_reserved()
    }

    pub(super) fn starts_function(self) -> bool {
        matches!(self, Self::Fn | Self::Def)
    }

    /// Whether it ends the block before it.
    pub(super) fn ends_block(self) -> bool {
        use TokenKind::*;
        matches!(
            self,
            End | Else | Elsif | When | Catch | Finally | EndOfSource
        )
    }
}
