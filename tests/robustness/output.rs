//! Output that cannot be written, and output before a failure.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::run::{Script, cases, run};

fn ends_quietly_when_the_pipe_closes(source: &str) {
    let mut script = Script::new(source);
    script.command.stdout(Stdio::piped());
    let outcome = script.run_while(|child| {
        let mut reader = BufReader::new(child.stdout.take().unwrap());
        reader.read_line(&mut String::new()).unwrap();
    });
    assert_eq!((outcome.status, &*outcome.stderr), (Some(0), ""));
}

cases! { ends_quietly_when_the_pipe_closes;
    a_printing_loop: "while true do println 1 end",
    a_loop_that_catches_errors: "while true do try println 1 catch end end",
    a_native_that_prints: "while true do console::writeln(1) end",
    a_task: "spawn(do () while true do println 1 end end)",
    an_event_handler: r#"on "e" do println 1 end while true do try emit "e" end end"#,
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_gives_one_line() {
    for source in [
        "println 1",
        "while true do try println 1 end end",
        "println 1 exit 0",
    ] {
        let mut script = Script::new(source);
        let full = std::fs::OpenOptions::new().write(true).open("/dev/full");
        script.command.stdout(full.unwrap());
        let outcome = script.run();
        outcome.failed_with("cannot write the output");
        assert_eq!(outcome.stderr.lines().count(), 1, "{outcome:?}");
    }
}

#[test]
fn what_was_printed_before_a_failure_is_kept() {
    for (ending, status) in [("throw 1", 1), ("exit 3", 3), ("fn f() f() end f()", 1)] {
        let outcome = run(format!("print 'kept'\n{ending}"));
        assert_eq!((outcome.status, &*outcome.stdout), (Some(status), "kept"));
    }
}
