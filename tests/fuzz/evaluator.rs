//! The interpreter must print what the oracle prints.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use kiwi_lang::host::{Host, Stream};
use kiwi_lang::source::Source;
use kiwi_lang::{Interp, stack, syntax};
use kiwi_stdlib::LIBRARY;

use crate::campaign::Campaign;
use crate::{generator, oracle};

/// What a program prints, and the type of the error that ends it if one does.
type Outcome = (String, Option<String>);

#[derive(Default)]
struct Capture(RefCell<String>);

impl Host for Capture {
    fn write(&self, _: Stream, text: &str) -> io::Result<()> {
        self.0.borrow_mut().push_str(text);
        Ok(())
    }

    fn flush(&self) -> io::Result<()> {
        Ok(())
    }

    fn is_terminal(&self, _: Stream) -> bool {
        false
    }
}

/// The outcomes by the oracle and by the interpreter, or why the program cannot be judged.
fn outcomes(program: &str) -> Result<[Outcome; 2], String> {
    let source = Source::new("program", None, program);
    let parsed = syntax::parse(&source).map_err(|diagnostic| diagnostic.render(false))?;
    let expected = oracle::run(&parsed.body)?;
    let capture = Rc::new(Capture::default());
    let error = Interp::new(&LIBRARY, capture.clone())
        .run_main(&source)
        .err();
    Ok([
        expected,
        (
            capture.0.take(),
            error.map(|error| error.kind().name().into()),
        ),
    ])
}

/// Drops each statement, or else the block around it, for as long as the two still disagree.
fn shrink(program: &str) -> String {
    let disagree = |lines: &[&str]| {
        outcomes(&lines.join("\n")).is_ok_and(|[expected, actual]| expected != actual)
    };
    let mut lines = Vec::from_iter(program.lines());
    let mut size_before = usize::MAX;
    while lines.len() < size_before {
        size_before = lines.len();
        for start in (0..lines.len()).rev() {
            let is_whole = |&end: &usize| !syntax::is_unfinished(&lines[start..end].join("\n"));
            let end = (start + 1..=lines.len())
                .find(is_whole)
                .unwrap_or(start + 1);
            // Nothing, the body of a block, and the body of a `try` with a short `catch`.
            let remainders =
                [end - start, 1, 3].map(|cut| lines.get(start + 1..end.saturating_sub(cut)));
            let candidates = remainders
                .map(|kept| [&lines[..start], kept.unwrap_or_default(), &lines[end..]].concat());
            let tried = if end - start > 2 { candidates.len() } else { 1 };
            lines = candidates
                .into_iter()
                .take(tried)
                .find(|lines| disagree(lines))
                .unwrap_or(lines);
        }
    }
    lines.join("\n")
}

#[test]
fn the_interpreter_agrees_with_the_oracle() {
    let campaign = Campaign {
        name: "evaluator",
        kept: "programs",
        quick_count: 40,
    };
    let (mut programs, mut unjudged, mut lines, mut errors) = (0, 0, 0, 0);
    let check = |program: &str| {
        programs += 1;
        match outcomes(program) {
            Err(reason) if reason.contains("SyntaxError") || reason.contains("lacks") => {
                panic!("{reason}")
            }
            Err(_) => unjudged += 1,
            Ok([expected, actual]) if expected == actual => {
                lines += expected.0.lines().count();
                errors += expected.0.matches("caught ").count();
            }
            Ok(_) => {
                let small = shrink(program);
                let [expected, actual] = outcomes(&small).unwrap();
                panic!("shrunk to:\n{small}\n\n     oracle: {expected:?}\ninterpreter: {actual:?}");
            }
        }
    };
    stack::run(|| campaign.run(generator::program, check));
    println!(
        "evaluator: {unjudged} programs not judged; {lines} lines of output, {errors} of them errors"
    );
    assert!(errors * 3 < lines, "too many statements fail to test much");
    assert!(
        unjudged * 5 < programs,
        "too many programs cannot be judged"
    );
}
