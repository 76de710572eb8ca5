//! The command line: what runs, what it is given, and the exit status.

use std::fs;

use snapbox::cmd::Command;
use tempfile::TempDir;

const SHOW_ARGUMENTS: &str = "println env::args()";

/// A folder with a few scripts in it.
struct Folder(TempDir);

impl Folder {
    fn new() -> Folder {
        let folder = tempfile::tempdir().unwrap();
        let scripts = [
            ("hello.kiwi", "println 'hello'"),
            ("arguments.kiwi", SHOW_ARGUMENTS),
            ("broken.kiwi", "println 'early'\nx = (1 +"),
        ];
        for (name, source) in scripts {
            fs::write(folder.path().join(name), source).unwrap();
        }
        Folder(folder)
    }

    fn kiwi(&self, arguments: &[&str]) -> Command {
        Command::new(env!("CARGO_BIN_EXE_kiwi"))
            .args(arguments)
            .current_dir(self.0.path())
            .env("NO_COLOR", "1")
            .stdin("")
    }
}

#[track_caller]
fn prints(arguments: &[&str], expected: &str) {
    let ran = Folder::new().kiwi(arguments).assert();
    ran.success().stdout_eq(expected).stderr_eq("");
}

/// In `message`, `[..]` stands for any text and a line of `...` for any lines.
#[track_caller]
fn fails(arguments: &[&str], status: i32, message: &str) {
    let ran = Folder::new().kiwi(arguments).assert();
    ran.code(status).stdout_eq("").stderr_eq(message);
}

#[test]
fn a_script_runs_with_or_without_its_extension() {
    prints(&["hello.kiwi"], "hello\n");
    prints(&["hello"], "hello\n");
}

#[test]
fn what_follows_the_script_goes_to_it_untouched() {
    let words = ["arguments", "a b", "-e", "--help", "--", "-k=v", ""];
    let expected = r#"["a b", "-e", "--help", "--", "-k=v", ""]"#;
    prints(&words, &format!("{expected}\n"));
}

#[test]
fn a_setting_before_the_script_goes_to_it() {
    prints(&["-k=v", "arguments", "a"], "[\"-k=v\", \"a\"]\n");
    prints(&["-size=3", "-e", "println env::opt('size')"], "3\n");
}

#[test]
fn code_runs_from_an_option() {
    prints(&["--execute", "println 1 + 1"], "2\n");
    prints(&["-e", SHOW_ARGUMENTS, "a", "-v"], "[\"a\", \"-v\"]\n");
    prints(&["-e", "-1 println 2"], "2\n");
}

#[test]
fn code_runs_from_standard_input() {
    let ran = Folder::new().kiwi(&[]).stdin("x = 2\nprintln x").assert();
    ran.success().stdout_eq("2\n");
}

#[test]
fn a_script_reads_lines_of_input() {
    let code = "println [input('? '), input(), input()]";
    let ran = Folder::new().kiwi(&["-e", code]).stdin("é\r\nb").assert();
    ran.success().stdout_eq("? [\"é\", \"b\", \"\"]\n");
}

#[test]
fn checking_runs_nothing() {
    let verdict = "No syntax errors found in: hello.kiwi\n";
    prints(&["-c", "hello.kiwi"], verdict);
    fails(
        &["--check", "broken"],
        1,
        "...\n[..]broken.kiwi:2:[..]\n...\n",
    );
}

#[test]
fn a_starter_script_runs_and_is_never_overwritten() {
    let folder = Folder::new();
    folder.kiwi(&["-n", "app"]).assert().success();
    let ran = folder.kiwi(&["app", "you"]).assert();
    ran.success().stdout_eq("Hello, you!\n");
    folder.kiwi(&["--new", "hello.kiwi"]).assert().code(1);
    folder.kiwi(&["hello"]).assert().stdout_eq("hello\n");
}

#[test]
fn exit_gives_its_status_modulo_256() {
    for (code, status) in [
        ("exit 0", 0),
        ("exit 259", 3),
        ("exit -1", 255),
        ("exit", 1),
    ] {
        fails(&["-e", code], status, "");
    }
}

#[test]
fn queued_tasks_run_before_the_end() {
    prints(&["-e", "spawn(do () => println 2) println 1"], "1\n2\n");
}

#[test]
fn errors_give_status_1() {
    fails(&["-e", "throw 'lost'"], 1, "KiwiError: lost\n...\n");
    fails(&["broken"], 1, "[..]Error: [..]\n...\n");
    fails(&["missing"], 1, "error: [..]missing.kiwi[..]\n");
    fails(&["."], 1, "error: [..]\n");
}

#[test]
fn wrong_usage_gives_status_2() {
    let usages: [&[&str]; 5] = [
        &["--no-such-option"],
        &["-sm", "hello"],
        &["-e"],
        &["-c", "hello", "-n", "other"],
        &["--completions", "no-such-shell"],
    ];
    for arguments in usages {
        fails(arguments, 2, "error: [..]\n...\n");
    }
}

#[test]
fn it_describes_itself() {
    prints(&["-v"], concat!("kiwi ", env!("CARGO_PKG_VERSION"), "\n"));
    prints(&["-h"], "...\nUsage: kiwi [..]\n...\nExamples:\n...\n");
    for shell in ["bash", "zsh", "fish"] {
        prints(&["--completions", shell], "...\n[..]execute[..]\n...\n");
    }
}
