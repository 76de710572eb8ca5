//! Ctrl-C stops whatever is running, and a second one ends the process.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};
use std::thread;
use std::time::Duration;

use crate::run::{Script, cases, send};

const INTERRUPTED: Option<i32> = Some(130);

/// Lets the script get well into its work. The tests pass wherever the signal finds it.
const HEAD_START: Duration = Duration::from_millis(150);

fn announcing(code: &str) -> Script {
    let mut script = Script::new(format!("eprintln 'ready'\nprint 'kept'\n{code}"));
    script.command.stdin(Stdio::piped()).stderr(Stdio::piped());
    script
}

fn wait_until_ready(child: &mut Child) -> impl Read + use<> {
    let mut errors = BufReader::new(child.stderr.take().unwrap());
    errors.read_line(&mut String::new()).unwrap();
    thread::sleep(HEAD_START);
    errors
}

fn is_interrupted(code: &str) {
    let mut said = String::new();
    let outcome = announcing(code).run_while(|child| {
        let mut errors = wait_until_ready(child);
        send(libc::SIGINT, child.id());
        errors.read_to_string(&mut said).unwrap();
    });
    assert_eq!((outcome.status, &*said), (INTERRUPTED, "interrupted\n"));
    assert!(outcome.stdout.starts_with("kept"), "{outcome:?}");
}

cases! { is_interrupted;
    an_empty_while: "while true do end",
    a_counting_while: "fn f() i = 0 while i < 9000000000000000000 do i += 1 end end f()",
    a_repeat: "repeat 9000000000000000000 do end",
    a_range: "for i in [0 to 9000000000000000000] do end",
    a_loop_of_next: "while true do next end",
    a_list_that_keeps_up: "xs = [1] for x in xs do xs.push(xs.size() > 9000000 ? task::sleep(1000) : 1) end",
    a_loop_that_catches: "while true do try while true do end catch end end",
    a_finally_that_jumps: "while true do try while true do end finally next end end",
    a_generator: "fn g() while true do yield 1 end end for x in g() do end",
    recursion: "fn f(n) n < 2 ? n : f(n - 1) + f(n - 2) end f(200)",
    recursion_that_catches: "fn f() try f() catch e f() end end f()",
    recursion_in_finally: "fn f() try f() finally f() end end f()",
    callbacks: "xs = [1 to 10000] xs.each(do (a) => xs.each(do (b) => xs.each(math::abs)))",
    a_sleep: "task::sleep(100000000)",
    a_task: "await(spawn(do () while true do end end))",
    a_sleeping_task: "spawn(do () => task::sleep(100000000))",
    an_event_handler: r#"on "e" do while true do end end emit "e""#,
    a_wait_for_input: "input()",
    a_wait_for_all_input: "stdin::lines()",
    a_long_comparison: "a = [1], b = [1], repeat 200 do a = [a, a], b = [b, b] end, a == b",
    a_long_hash: "a = [1], repeat 200 do a = [a, a] end, h = {(a): 1}",
    sorting_numbers: "xs = math::random_set(1, 3000000, 3000000) while true do xs.clone().sort() end",
    unique: "xs = [1 to 3000000] while true do xs.unique() end",
    a_search_that_backtracks: r#"("a" * 3000000).find('(?=.*b)a')"#,
    a_linear_search: r#"math::random("ab", 5000000).matches('[ab]*a[ab]{2000}c')"#,
    a_counted_benchmark: "bench::run('a', do () => task::sleep(1000) end, 100000)",
    a_long_description: "xs = [3, 1, 2] * 2000000 while true do bench::describe(xs) end",
    a_long_density: "h = bench::histogram(digits: 5) repeat 5000 as i do h.record(i) end while true do h.density(1000) end",
    a_calibrated_benchmark: "bench::measure('a', do () => 1 end, time: 10000000)",
}

/// There is no loop or call here, only operators that take a while.
#[test]
fn no_statement_runs_afterwards() {
    let code = "xs = [1 to 1000000]\n".to_owned() + &"ys = xs - [0]\n".repeat(2000);
    is_interrupted(&(code + "eprint 'went on'"));
}

/// Nobody reads the pipe, so the script cannot get past its `print` to answer the first.
#[test]
fn a_second_one_ends_the_process() {
    let mut script = announcing("print 'x' * 10000000");
    script.command.stdout(Stdio::piped());
    let outcome = script.run_while(|child| {
        let _errors = wait_until_ready(child);
        for _ in 0..3 {
            send(libc::SIGINT, child.id());
            thread::sleep(HEAD_START);
        }
    });
    assert_eq!(outcome.status, INTERRUPTED);
}
