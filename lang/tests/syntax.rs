//! The parser's errors and limits, and that no text makes it panic.

use std::fs;
use std::path::Path;

use kiwi_lang::source::Source;
use kiwi_lang::syntax::{is_unfinished, parse};

/// The rendered error, if there is one.
fn error(text: &str) -> Option<String> {
    Some(
        parse(&Source::new("test.kiwi", None, text))
            .err()?
            .render(false),
    )
}

fn on_large_stack(test: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(256 << 20);
    thread.spawn(test).unwrap().join().unwrap();
}

#[test]
fn errors_name_the_cause() {
    let cases = [
        ("x = 1;", "need no `;`"),
        ("if x then\n  y\nend", "Kiwi has no `then`"),
        ("if x\n  1\nelif y\n  2\nend", "write `elsif`"),
        ("if x\n  1\nelse if y\n  2\nend", "line 3: `else if`"),
        ("if x do\n  1\nend", "`if` takes no `do`"),
        ("for i in 1..3 do end", "[1 to 3]"),
        ("fn f()\n  if x\n    1\nend", "line 2: by its indentation"),
        (
            "fn f()\n  do (x) => x\nend",
            "an arrow lambda took this `end`",
        ),
        (
            "\nwhile true do",
            "UnexpectedEndOfFileError: this block has no `end`",
        ),
        ("x = [1,\n2", "this `[` is never closed"),
        ("x = \"a${b", "this `${` is never closed"),
        ("x = 'é", "test.kiwi:1:5"),
        ("x = if y 1 end", "test ? a : b"),
        ("println()", "for an empty line"),
        ("list = 1", "a type word cannot name a variable"),
        ("var end = 1", "`end` is reserved"),
        ("f() = 1", "cannot be assigned"),
        ("xs[1:2] += [1]", "only be assigned with `=`"),
        ("fn f(a, *a) end", "`a` is declared twice"),
        ("const Max = 1", "`MAX`"),
        ("f(*a, b = 1)", "cannot mix"),
        ("9223372036854775808", "64 bits"),
        ("enum E A, B end", "no commas"),
        ("case x end", "expected `when`"),
        ("fn f() x = a && yield 1 end", "inside an operand"),
        ("x = 1_000", "no `_`"),
        ("0b102", "`2` cannot follow"),
        ("end", "no open block"),
    ];
    for (text, wanted) in cases {
        let shown = error(text).unwrap_or_default();
        assert!(shown.contains(wanted), "{text:?} gave:\n{shown}");
    }
}

#[test]
fn only_a_source_that_stops_early_is_unfinished() {
    for text in [
        "fn f()",
        "[1,",
        "f(",
        "'a",
        "\"${",
        "1 +",
        "/# a",
        "b'",
        "if x\n1\nelse",
    ] {
        assert!(is_unfinished(text), "{text}");
    }
    for text in ["", "1", "fn f() end", "1 + * 2", "end", "[1)", "x = ; ["] {
        assert!(!is_unfinished(text), "{text}");
    }
}

#[test]
fn nesting_is_limited() {
    on_large_stack(|| {
        let shapes = [
            ("(", ")"),
            ("[", "]"),
            ("f(", ")"),
            ("{a: ", "}"),
            ("-", ""),
            ("2 ** ", ""),
            ("a = ", ""),
            ("a ? 1 : ", ""),
            ("if a ", " end"),
            ("do () => ", ""),
            ("fn f() ", " end"),
            ("\"${", "}\""),
        ];
        for (open, close) in shapes {
            let nest = |depth| format!("{}1{}", open.repeat(depth), close.repeat(depth));
            assert_eq!(error(&nest(1_000)), None, "{open}");
            let shown = error(&nest(20_000)).unwrap();
            assert!(
                shown.contains("nested more than") && shown.len() < 2_000,
                "{shown}"
            );
            assert!(
                error(&format!("{};", open.repeat(500)))
                    .unwrap()
                    .contains("`;`")
            );
        }
    });
}

#[test]
fn chains_are_limited() {
    on_large_stack(|| {
        for link in [" + 1", ".f()", "[0]", " && a.b"] {
            assert_eq!(error(&format!("a{}", link.repeat(9_900))), None);
            assert!(
                error(&format!("a{}", link.repeat(100_000)))
                    .unwrap()
                    .contains("chained")
            );
        }
        let stacked = format!(
            "{}1{}",
            "(".repeat(20),
            format!("{})", "+1".repeat(900)).repeat(20)
        );
        assert!(error(&stacked).unwrap().contains("chained"));
        assert_eq!(error(&"a = b + c.d\n".repeat(20_000)), None);
    });
}

#[test]
fn every_prefix_and_gap_of_real_scripts_parses_or_is_refused() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/scripts/language");
    let mut random = fastrand::Rng::with_seed(1);
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_none_or(|extension| extension != "kiwi") {
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        assert_eq!(error(&text), None);
        for _ in 0..20 {
            let cut = text.floor_char_boundary(random.usize(..text.len()));
            let resume = text.floor_char_boundary(cut + random.usize(..30));
            for damaged in [
                text[..cut].to_owned(),
                format!("{}{}", &text[..cut], &text[resume..]),
            ] {
                let shown = error(&damaged).unwrap_or_default();
                assert!(!shown.contains("expected a program"), "{damaged}");
            }
        }
    }
}
