//! Any text is split into tokens, and is either parsed or refused with a message that can be shown.

use kiwi_lang::source::Source;
use kiwi_lang::stack;
use kiwi_lang::syntax::{self, RESERVED_WORDS};

use crate::campaign::{Campaign, texts_under};
use crate::mutation::Mutator;

const PIECES: &str = r#"( ) [ ] { } , . .. ... : :: @ @@ ? => =< = += ** - ! ~ && ?? < >>>= * " ' b" ${ \${ "${
    \u \ud83e \U0011ffff \x # /# #/ 0x 0b2 1e 1e999 2. 9223372036854775808 list none x X"#;

fn damaged_scripts() -> Mutator {
    let pieces = PIECES.split_whitespace();
    Mutator {
        samples: texts_under("tests/scripts", Some("kiwi")),
        words: pieces.chain(RESERVED_WORDS.iter().copied()).collect(),
    }
}

#[test]
fn the_lexer_takes_any_text() {
    let campaign = Campaign {
        name: "lexer",
        kept: "source",
        quick_count: 2000,
    };
    let scripts = damaged_scripts();
    campaign.run(|random| scripts.make(random), check_tokens);
}

fn check_tokens(text: &str) {
    let mut previous_end = 0;
    for token in syntax::tokenize(text) {
        let (start, end) = (token.span.start as usize, token.span.end as usize);
        assert!(previous_end <= start, "{token:?} overlaps the one before");
        assert!(
            text.get(start..end).is_some(),
            "{token:?} splits a character"
        );
        previous_end = end;
    }
}

#[test]
fn the_parser_takes_or_explains_any_text() {
    let campaign = Campaign {
        name: "parser",
        kept: "source",
        quick_count: 500,
    };
    let scripts = damaged_scripts();
    stack::run(|| campaign.run(|random| scripts.make(random), check_parse));
}

fn check_parse(text: &str) {
    let diagnostics = match syntax::parse(&Source::new("damaged.kiwi", None, text)) {
        Ok(parsed) => parsed.warnings,
        Err(diagnostic) => vec![*diagnostic],
    };
    for diagnostic in diagnostics {
        for has_colour in [false, true] {
            let shown = diagnostic.render(has_colour);
            assert!(shown.contains("damaged.kiwi:"), "no place in:\n{shown}");
        }
    }
}
