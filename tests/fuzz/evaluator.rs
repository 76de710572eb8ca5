//! The specialised nodes must do what the general ones do.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use kiwi_lang::host::{Host, Stream};
use kiwi_lang::source::Source;
use kiwi_lang::{Interp, stack};
use kiwi_stdlib::LIBRARY;

use crate::campaign::Campaign;
use crate::generator;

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

fn output_of(program: &str, configure: fn(Interp) -> Interp) -> String {
    let capture = Rc::new(Capture::default());
    stack::run(|| {
        let mut interp = configure(Interp::new(&LIBRARY, capture.clone()));
        if let Err(error) = interp.run_main(&Source::new("program", None, program)) {
            panic!("{}", error.to_diagnostic().render(false));
        }
    });
    capture.0.take()
}

#[test]
fn specialised_nodes_change_no_output() {
    let campaign = Campaign {
        name: "evaluator",
        kept: "programs",
        quick_count: 40,
    };
    let (mut lines, mut errors) = (0, 0);
    campaign.run(generator::program, |program| {
        let general = output_of(program, Interp::without_specialised_nodes);
        let specialised = output_of(program, |interp| interp);
        for (index, (expected, actual)) in general.lines().zip(specialised.lines()).enumerate() {
            assert_eq!(expected, actual, "line {} of the output", index + 1);
        }
        assert_eq!(general, specialised);
        lines += general.lines().count();
        errors += general.matches("caught ").count();
    });
    println!("evaluator: {lines} lines of output, {errors} of them errors");
    assert!(errors * 3 < lines, "too many statements fail to test much");
}
