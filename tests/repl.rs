//! The REPL, through a pipe and through a real terminal.

use std::io::Write;
use std::process::{Command, Output, Stdio};

fn piped(input: impl AsRef<[u8]>) -> Output {
    let mut child = Command::new(env!("CARGO_BIN_EXE_kiwi"))
        .arg("-i")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_ref())
        .unwrap();
    child.wait_with_output().unwrap()
}

/// What a session printed, without the greeting and the prompts, and its errors.
fn transcript(input: impl AsRef<[u8]>) -> (String, String) {
    let output = piped(input);
    assert!(output.status.success());
    let printed = String::from_utf8(output.stdout).unwrap();
    let printed = printed
        .split_once('\n')
        .unwrap()
        .1
        .replace(">> ", "")
        .replace(".. ", "");
    (
        printed.trim_end().into(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn values_are_echoed_and_kept() {
    let (printed, errors) =
        transcript("x = 2\n\nnull\n_ * 3\n'a'\nd(2024)\nprint 1\n[x, 'b', {k: 1.5}]\n");
    assert_eq!(
        printed,
        "=> 2\n=> 6\n=> \"a\"\n=> \"01/01/2024 00:00:00\"\n1\n=> [2, \"b\", {\"k\": 1.5}]"
    );
    assert_eq!(errors, "");
}

#[test]
fn open_entries_continue() {
    let (printed, _) =
        transcript("fn f(n)\n\n  n +\n 1\nend\nf(\n1)\n'a\nb'.size()\n[3, 4] \\\n.sum()\n");
    assert_eq!(printed, "=> 2\n=> 3\n=> 7");
}

#[test]
fn errors_point_into_their_entry_and_the_session_goes_on() {
    let (printed, errors) = transcript("fn f()\n  1 / 0\nend\nf()\n1 + * 2\n.hlep\n7\nif true\n");
    assert_eq!(printed, "=> 7");
    for wanted in [
        "<entry 1>:2:3",
        "<entry 3>:1:5",
        "did you mean `help`",
        "UnexpectedEndOfFileError",
    ] {
        assert!(errors.contains(wanted), "{errors}");
    }
}

#[test]
fn a_line_that_is_not_utf8_is_refused_alone() {
    let (printed, errors) = transcript(b"\xff\n1\n");
    assert_eq!(printed, "=> 1");
    assert!(errors.contains("UTF-8"), "{errors}");
}

#[test]
fn huge_and_cyclic_values_are_cut_short() {
    let (printed, errors) =
        transcript("[1 to 100000]\n'ab' * 100000\nring = [1] ring.insert(0, ring)\n");
    assert!(
        printed.len() < 4_000 && printed.contains("… 199000 more characters"),
        "{printed}"
    );
    assert_eq!((printed.lines().count(), &*errors), (3, ""));
}

#[test]
fn leaving_sets_the_status() {
    for (input, status) in [
        ("exit\nexit 9\n", 0),
        (".exit\nexit 9\n", 0),
        ("exit 3\n", 3),
        ("1 / 0\n", 0),
    ] {
        assert_eq!(piped(input).status.code(), Some(status), "{input}");
    }
}

#[test]
fn queued_tasks_run_before_leaving() {
    for ending in ["", "exit\n", ".exit\n"] {
        let (printed, _) = transcript(format!("spawn(do () => println 'late')\n{ending}"));
        assert!(printed.ends_with("late"), "{printed}");
    }
}

#[test]
fn help_describes_library_and_own_functions() {
    let (printed, errors) = transcript(
        ".help\n.help math::round\n.help rotate\n.help Heap\nfn f(a, b = 1) end\n.help f\n.help rotat\n",
    );
    for wanted in [
        ".exit",
        "math::round(_value: number, _digits: integer = 0)",
        "list.rotate(n: integer)",
        "extract_root",
        "f(a, b?)",
    ] {
        assert!(printed.contains(wanted), "{printed}");
    }
    assert!(errors.contains("did you mean `rotate`"), "{errors}");
}

#[test]
fn code_can_be_measured() {
    let (printed, errors) = transcript(
        "xs = [1 to 50]\nfn work() xs.map(do (x) => x * x) end\n.time xs.sum()\n\
         .compare 'a vs b'.size() vs work()\n.profile work()\nbench::stats([1.0, 3.0])\n_.mean\n",
    );
    assert!(
        errors.lines().all(|line| line.starts_with("warning:")),
        "{errors}"
    );
    for wanted in ["a call", "'a vs b'.size()", "work", "=> 2"] {
        assert!(printed.contains(wanted), "{printed}");
    }
    assert!(!printed.contains("\"mean\""), "{printed}");
}

#[test]
fn measuring_needs_sound_code() {
    let (_, errors) = transcript(".time\n.compare 1\n.time 1 + * 2\n.time missing()\n");
    for wanted in [
        ".time EXPR",
        ".compare A vs B",
        "1 │ 1 + * 2",
        "VariableUndefinedError",
    ] {
        assert!(errors.contains(wanted), "{errors}");
    }
}

#[cfg(unix)]
mod terminal {
    use std::path::Path;

    use rexpect::session::{PtySession, spawn_command};

    use super::Command;

    /// The line editor writes this when it is ready for a line.
    const READY: &str = "\x1b[?2004h";

    struct Terminal(PtySession);

    impl Terminal {
        fn open(data_folder: &Path, colour: bool) -> Terminal {
            let mut command = Command::new(env!("CARGO_BIN_EXE_kiwi"));
            command
                .env_clear()
                .env("TERM", "xterm")
                .env("HOME", data_folder)
                .env("XDG_DATA_HOME", data_folder);
            command.envs((!colour).then_some(("NO_COLOR", "1")));
            let mut terminal = Terminal(spawn_command(command, Some(60_000)).unwrap());
            terminal.expect(READY);
            terminal
        }

        fn expect(&mut self, text: &str) {
            self.0.exp_string(text).unwrap();
        }

        fn press(&mut self, keys: &str, then_shows: &str) {
            self.0.send(keys).unwrap();
            self.0.flush().unwrap();
            self.expect(then_shows);
        }

        /// Types keys that end a line, and waits for some output and then for the next prompt.
        fn enter(&mut self, keys: &str, then_shows: &str) {
            self.press(keys, then_shows);
            self.expect(READY);
        }
    }

    fn with_terminal(test: impl FnOnce(&mut Terminal)) {
        let folder = tempfile::tempdir().unwrap();
        test(&mut Terminal::open(folder.path(), false));
    }

    #[test]
    fn tab_completes() {
        with_terminal(|terminal| {
            terminal.enter("quantities = {apples: [3, 4]}\r", "=> {");
            terminal.enter("quant\t.app\t.leng\t()\r", "=> 2");
            terminal.enter("mat\tsqr\t(81)\r", "=> 9");
            terminal.enter("'ab'.padst\t(3)\r", "=> \" ab\"");
            terminal.enter(".hel\t math::hyp\t\r", "The length of the vector");
        });
    }

    #[test]
    fn the_signature_is_hinted() {
        with_terminal(|terminal| {
            terminal.press(
                "math::round(",
                "round(_value: number, _digits: integer = 0)",
            );
            terminal.press("[1].rotate(", "rotate(n: integer)");
            terminal.press("\x03", READY);
            terminal.enter("struct Point fn new(x, y) end end 1\r", "=> 1");
            terminal.press("Point.new(", "new(x, y)");
        });
    }

    #[test]
    fn a_long_line_of_plain_keys_arrives_whole_and_in_order() {
        with_terminal(|terminal| {
            let numbers = Vec::from_iter((1..=3_000).map(|n| n.to_string())).join(",");
            // With more keys behind it, the line ends while some are still held back.
            let later = " ".repeat(3_000);
            terminal.enter(&format!("[{numbers}] == [1 to 3000]\r{later}"), "=> true");
            terminal.enter("6 * 7\r", "=> 42");
        });
    }

    #[test]
    fn pasted_lines_run() {
        with_terminal(|terminal| {
            terminal.enter("\x1b[200~fn f(n)\r\tn * 6\rend\rf(7)\x1b[201~\r", "=> 42");
            // Without the terminal's paste markers, the lines just arrive at once.
            terminal.enter("fn g(n)\r  n * 7\rend\rg(8)\r", "=> 56");
        });
    }

    #[test]
    fn ctrl_c_stops_an_entry_and_keeps_variables() {
        with_terminal(|terminal| {
            terminal.enter("kept = 41\r", "=> 41");
            let endless = [
                "while true do try while true do end catch end end",
                "task::sleep(1000000000)",
                "bench::run('spin', do () while true do end end)",
            ];
            for code in endless {
                terminal.press(&format!("println 'go' * 2 {code}\r"), "gogo");
                terminal.enter("\x03", "Interrupted");
            }
            terminal.press("if unfinished\r", ".. ");
            terminal.press("\x03", READY);
            terminal.enter("kept + 1\r", "=> 42");
        });
    }

    #[test]
    fn history_outlives_the_session() {
        let folder = tempfile::tempdir().unwrap();
        let mut first = Terminal::open(folder.path(), false);
        first.press("[20,\r", ".. ");
        first.enter("22].sum()\r", "=> 42");
        first.0.send_control('d').unwrap();
        first.0.exp_eof().unwrap();
        Terminal::open(folder.path(), false).enter("\x1b[A\r", "=> 42");
    }

    #[test]
    fn input_is_coloured() {
        let folder = tempfile::tempdir().unwrap();
        let mut terminal = Terminal::open(folder.path(), true);
        terminal.press("while 12", "\x1b[35mwhile\x1b[0m \x1b[33m12");
    }
}

#[test]
fn timed_code_reads_the_variables_and_leaves_them_alone() {
    let (printed, errors) = transcript(
        "n = 20, text = 'a'\n.time n = n + 1\n.time n += 1, throw 'grew' when n > 21\n\
         .compare text += 'x' vs text = text + 'x'\n.time n, text = text, n\n[n, text]\n",
    );
    assert!(
        errors.lines().all(|line| line.starts_with("warning:")),
        "{errors}"
    );
    assert_eq!(printed.matches(" a call").count(), 3);
    assert!(printed.ends_with("=> [20, \"a\"]"), "{printed}");
}

#[test]
fn slips_at_the_prompt_are_named() {
    let slips = [
        (".time with do 1 end", "creation of a lambda"),
        ("fn g() yield 1 end\n.time g()", "creation of a generator"),
        (".compare 1, 2", "not a comma"),
        (".time nosuch(3)", "│ nosuch(3)"),
        (".help .time", ".time EXPR\n  Measure"),
        (
            "package geo fn area(r) r end end\n.help geo",
            "geo\n  geo::area(r)",
        ),
        ("bench::register('a', do () => 1, 50, 3)", "go to `run_all`"),
        ("bench::run_all()", "nothing to run"),
        (
            "bench::register('a', do () => 1)\nbench::run_all(2, 0)",
            "=> [a: median",
        ),
    ];
    for (input, expected) in slips {
        let (printed, errors) = transcript(format!("{input}\n"));
        assert!(
            printed.contains(expected) || errors.contains(expected),
            "{input}: {printed}{errors}"
        );
    }
}

#[test]
fn a_long_entry_ends_at_its_last_line() {
    let items = "[1, \"]\"],\n".repeat(2_500);
    let statements = "if n > 0 n += [1].map(do (x) => x)[0] end\n".repeat(1_000);
    let input = format!("xs = [\n{items}0].size()\nfn f(n)\n{statements}n\nend\nf(1)\n");
    assert_eq!(transcript(input), ("=> 2501\n=> 1001".into(), "".into()));
}
