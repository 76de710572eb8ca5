//! Source that is very deep, very long or oddly encoded.

use crate::run::{Script, cases, run};

fn nesting_is_refused((open, close): (&str, &str)) {
    let source = format!("{}1{}", open.repeat(20_000), close.repeat(20_000));
    let outcome = run(source);
    outcome.failed_with("SyntaxError").failed_with("deep");
    assert!(outcome.stderr.len() < 4000, "the whole line is shown");
}

cases! { nesting_is_refused;
    groups: ("(", ")"),
    lists: ("[", "]"),
    hashmaps: ("{a: ", "}"),
    unclosed_brackets: ("([{", ""),
    calls: ("f(", ")"),
    indexes: ("a[", "]"),
    interpolations: ("\"${", "}\""),
    blocks: ("if true\n", "\nend"),
    functions: ("fn f()\n", "\nend"),
    lambdas: ("do () => ", ""),
    cases: ("case 1 when 1: ", " end"),
    prefix_operators: ("!", ""),
    powers: ("1 ** ", ""),
    assignments: ("a = ", ""),
    conditionals: ("false ? 0 : ", ""),
    keywords: ("println ", ""),
}

fn runs_or_is_refused((start, link, end): (&str, &str, &str)) {
    let chain = |length| run(format!("{start}{}{end}\nprintln 1", link.repeat(length)));
    chain(900).printed("1\n");
    let long = chain(100_000);
    match long.status {
        Some(0) => long.printed("1\n"),
        _ => long.failed_with("SyntaxError"),
    };
}

cases! { runs_or_is_refused;
    sums: ("x = 1", " + 1", ""),
    conjunctions: ("x = 1", " && 1", ""),
    joined_strings: ("x = ''", " + 'a'", ""),
    method_chains: ("x = 'a'", ".trim()", ""),
    index_chains: ("x = 'a'", "[0]", ""),
    call_chains: ("fn f() f end x = f", "()", ""),
    branches: ("if false\n", "elsif false\n", "end"),
    case_arms: ("case 1\n", "when 2: 0\n", "end"),
    elements: ("x = [", "1, ", "]"),
    arguments: ("fn f() end f(", "1, ", ")"),
    statements: ("x = 0\n", "x += 1\n", ""),
    decorators: ("fn same(f) f end\n", "@same\n", "fn g() end"),
}

#[test]
fn marks_line_endings_and_shebangs_are_taken() {
    run("\u{feff}println 1").printed("1\n");
    run("println 'a\r\nb'.size()\r\nprintln 2\r\n").printed("3\n2\n");
    run("#!/usr/bin/env kiwi\nprintln 1").printed("1\n");
    run("\u{feff}").printed("");
    run("").printed("");
}

#[test]
fn invalid_text_names_its_file() {
    let invalid = b"println '\xff'";
    run(invalid).failed_with("main.kiwi").failed_with("UTF-8");
    let including = Script::new("include 'other'").with_file("other.kiwi", invalid);
    including
        .run()
        .failed_with("other.kiwi")
        .failed_with("UTF-8");
}

#[test]
fn a_byte_order_mark_may_say_utf_16() {
    let units = || "\u{feff}println 'é🥝'".encode_utf16();
    run(Vec::from_iter(units().flat_map(u16::to_le_bytes))).printed("é🥝\n");
    run(Vec::from_iter(units().flat_map(u16::to_be_bytes))).printed("é🥝\n");
}
