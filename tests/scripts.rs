//! Runs each `NAME.kiwi` under `tests/scripts` in its own folder, and checks it against `NAME.out`.
//! Files that scripts only include go in a folder named `support`.
//!
//! With a `.err` it must fail with that message; without, it must succeed. `SNAPSHOTS=overwrite`
//! rewrites both.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use libtest_mimic::{Arguments, Trial};
use snapbox::{Data, assert_data_eq};

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scripts");
    let mut scripts = Vec::new();
    find_scripts(&root, &mut scripts);
    scripts.sort();
    let trial = |script: PathBuf| {
        let name = script.strip_prefix(&root).unwrap().with_extension("");
        Trial::test(name.to_string_lossy(), move || {
            run(&script);
            Ok(())
        })
    };
    libtest_mimic::run(
        &Arguments::from_args(),
        scripts.into_iter().map(trial).collect(),
    )
    .exit_code()
}

fn find_scripts(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() && !path.ends_with("support") {
            find_scripts(&path, found);
        } else if path.extension() == Some("kiwi".as_ref()) {
            found.push(path);
        }
    }
}

fn run(script: &Path) {
    let (out, err) = (script.with_extension("out"), script.with_extension("err"));
    assert!(
        out.exists() || err.exists(),
        "it has neither a .out nor a .err file: add one, or move it to support/"
    );
    let output = Command::new(env!("CARGO_BIN_EXE_kiwi"))
        .arg(script.file_name().unwrap())
        .current_dir(script.parent().unwrap())
        .env("TZ", "UTC")
        .env("NO_COLOR", "1")
        .stdin(Stdio::null())
        .output()
        .unwrap();
    let (stdout, stderr) = (
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr),
    );
    assert_eq!(
        output.status.code(),
        Some(err.exists().into()),
        "{stdout}{stderr}"
    );
    if out.exists() {
        assert_data_eq!(&*stdout, Data::read_from(&out, None).raw());
    } else {
        assert_eq!(stdout, "", "it prints, so it needs a .out file");
    }
    if err.exists() {
        assert_data_eq!(&*stderr, Data::read_from(&err, None).raw());
    }
}
