//! Child processes, standard input and links in folders.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::run::{Script, run, send};

fn fed(code: &str, input: &[u8]) -> crate::run::Outcome {
    let mut script = Script::new(code);
    script.command.stdin(Stdio::piped());
    script.run_while(|child| child.stdin.take().unwrap().write_all(input).unwrap())
}

#[test]
fn every_reader_of_the_input_shares_one_buffer() {
    let code = "println [stdin::readline(), input(), stdin::empty(), stdin::readline(), stdin::lines(), stdin::empty()]";
    fed(code, b"\xEF\xBB\xBFa\r\nb\nc\rd\xFF\n\ne")
        .printed("[\"a\", \"b\", false, \"c\", [\"d\u{fffd}\", \"\", \"e\"], true]\n");
    fed("println stdin::lines()", b"\xFF\xFEa\0\n\0\xAC\x20").printed("[\"a\", \"€\"]\n");
}

#[test]
fn large_output_on_both_pipes_does_not_hang() {
    run(r#"done = sys::execout("sh", ["-c", "yes | head -c 3000000 >&2; yes | head -c 2000000; kill -9 $$"])
        println [done.stderr.size(), done.stdout.size(), done.exit_code]"#)
    .printed("[3000000, 2000000, 137]\n");
}

#[test]
fn a_child_gets_the_scripts_folder_and_path() {
    run(r##"fio::mkdir("tools")
        fio::write("tools/hello", "#!/bin/sh\necho hello\n")
        sys::exec("chmod", ["+x", "tools/hello"])
        fio::chdir("tools")
        sys::exec("./hello")
        env::set("PATH", fio::cwd())
        sys::exec("hello")"##)
    .printed("hello\nhello\n");
}

/// Waits for the process to end, which it does soon after it is killed.
fn has_ended(id: &str) {
    let code = format!(
        "repeat 3000 do break when !sys::running({id}) task::sleep(10) end println sys::running({id})"
    );
    run(code).printed("false\n");
}

#[test]
fn killing_reaches_descendants() {
    let outcome = run(
        r#"id = sys::spawn("sh", ["-c", "sleep 100 & echo $! > new; mv new id; wait"])
        while !fio::exists("id") do task::sleep(5) end
        print fio::read("id").trim() when sys::kill(id) && !sys::kill(0)"#,
    );
    has_ended(&outcome.stdout);
}

#[test]
fn ctrl_c_leaves_no_awaited_child() {
    let arguments = r#"("sh", ["-c", "trap '' INT; sleep 100 & echo $! > /dev/fd/2; wait"])"#;
    let to_our_errors = arguments.replace("/dev/fd/2", "/proc/$PPID/fd/2");
    let mut waits = vec![
        format!("sys::exec{arguments}"),
        format!("sys::wait(sys::spawn{arguments})"),
    ];
    waits.extend(cfg!(target_os = "linux").then(|| format!("sys::execout{to_our_errors}")));
    for wait in waits {
        let mut script = Script::new(format!("{wait}\nprintln 'went on'"));
        script.command.stderr(Stdio::piped());
        let mut grandchild = String::new();
        let outcome = script.run_while(|child| {
            BufReader::new(child.stderr.as_mut().unwrap())
                .read_line(&mut grandchild)
                .unwrap();
            // Between `spawn` and `wait` the child is not yet awaited.
            std::thread::sleep(std::time::Duration::from_millis(500));
            send(libc::SIGINT, child.id());
        });
        assert_eq!((outcome.status, &*outcome.stdout), (Some(130), ""));
        has_ended(grandchild.trim());
    }
}

#[test]
fn a_glob_follows_links_but_not_circles() {
    run(r#"fio::mkdir("real/Ünter")
        fio::touch("real/Ünter/a.txt")
        for link in [["real", "alias"], ["..", "real/up"], ["nowhere", "broken.txt"], ["self", "self"]] do
          sys::exec("ln", ["-s"] + link)
        end
        fn found(from, wanted, unwanted) fio::glob(from, wanted, unwanted).map(do (f) => f.replace(fio::cwd(), "")).sort() end
        println found(".", ["**.txt", '*\ünter\*'], [])
        println found("real/Ünter", ["*", "../../alias/*/*", "../*/a*"], ["../../alias"])
        println fio::fileinfo("alias").attributes.ReparsePoint"#)
    .printed("[\"/alias/Ünter/a.txt\", \"/real/Ünter/a.txt\"]\n[\"/real/Ünter/a.txt\"]\ntrue\n");
}
