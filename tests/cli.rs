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

/// A folder whose `lib` holds packages written in Kiwi, among files that must not run.
fn with_library() -> Folder {
    let folder = Folder::new();
    let files = [
        (
            "table.kiwi",
            "println 'loading'\nlimit = 1\npackage table\nstruct Table fn new() @n = path::depth() end end\nfn make() Table.new() end end\nexport 'table'",
        ),
        (
            "paths.kiwi",
            "package path\nfn depth() 7 end\nstruct Path fn new(text) @text = text end end end",
        ),
        (
            "math.kiwi",
            "throw 'never'\npackage math fn abs(n) __abs__(n) end struct Vector end end",
        ),
        ("yaml.kiwi", "package yaml fn parse( end"),
    ];
    fs::create_dir(folder.0.path().join("lib")).unwrap();
    for (name, source) in files {
        fs::write(folder.0.path().join("lib").join(name), source).unwrap();
    }
    folder
}

#[test]
fn a_supplied_package_loads_once_when_it_is_first_used() {
    let folder = with_library();
    let uses = [
        ("println math::abs(-1)", "1\n"),
        (
            "println 0\nprintln table::make().n + Table.new().n",
            "0\nloading\n14\n",
        ),
        (
            "struct Mine < Table end println Mine.new().n",
            "loading\n7\n",
        ),
        (
            "import 'table'\nrequire 'path'\nprintln limit",
            "loading\n1\n",
        ),
        (
            "limit = 5\nfio::chdir('lib')\nimport 'table'\nprintln limit",
            "loading\n5\n",
        ),
        ("println 'a/b'.to_path().text", "a/b\n"),
    ];
    for (code, expected) in uses {
        let by_flag = folder.kiwi(&["-p", "nowhere", "-p", "lib", "-e", code, "-x"]);
        let by_variable = folder
            .kiwi(&[])
            .stdin(code)
            .env("KIWI_STDLIB_PATH", "~/lib");
        for command in [by_flag, by_variable.env("HOME", folder.0.path())] {
            command.assert().success().stdout_eq(expected);
        }
    }
    let one_file = folder.kiwi(&[
        "--stdlib-path",
        "lib/paths.kiwi",
        "-e",
        "print path::depth()",
    ]);
    one_file.assert().stdout_eq("7");
    let suite = "bench::register('a', do () => path::depth())";
    fs::write(folder.0.path().join("a.bench.kiwi"), suite).unwrap();
    folder
        .kiwi(&["--bench", "--quick", "-p", "lib"])
        .assert()
        .success();
}

#[test]
fn a_package_that_cannot_be_supplied_says_why() {
    for code in [
        "cli::parse()",
        "import 'yaml'",
        "Table.new()",
        "'a'.to_path()",
    ] {
        fails(
            &["-e", code],
            1,
            "[..]give --stdlib-path or KIWI_STDLIB_PATH[..]\n...",
        );
    }
    fails(
        &["-p", "nowhere", "-e", "1"],
        2,
        "error: --stdlib-path names `nowhere`[..]\n",
    );
    let folder = with_library();
    let refusals = [
        ("yaml::parse()", "SyntaxError[..]\n[..]yaml.kiwi[..]\n..."),
        ("Vector.new()", "[..]is not defined\n..."),
    ];
    for (code, message) in refusals {
        folder
            .kiwi(&["-p", "lib", "-e", code])
            .assert()
            .code(1)
            .stderr_eq(message);
    }
}
