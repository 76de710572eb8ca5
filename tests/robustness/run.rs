//! Runs the binary under caps on memory and time.

use std::fs::{self, File};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use tempfile::TempDir;
use wait4::Wait4;

/// Far more than any test needs, so that only a hang reaches it.
const TIME_LIMIT: Duration = Duration::from_secs(180);

const KIWI: &str = env!("CARGO_BIN_EXE_kiwi");

pub const MEGABYTE: u64 = 1 << 20;

/// A script called `main.kiwi`, in a folder of its own.
pub struct Script {
    folder: TempDir,
    pub command: Command,
}

#[derive(Debug)]
pub struct Outcome {
    /// `None` after a signal.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub peak_bytes: u64,
}

impl Script {
    pub fn new(source: impl AsRef<[u8]>) -> Script {
        let folder = tempfile::tempdir().unwrap();
        let capture = |name| File::create(folder.path().join(name)).unwrap();
        // The cap is on address space, of which the stacks take much and use little.
        let mut command = if cfg!(target_os = "linux") {
            let mut shell = Command::new("sh");
            shell.args(["-c", r#"ulimit -v "$CAP" && exec "$0" "$@""#, KIWI]);
            shell
        } else {
            Command::new(KIWI)
        };
        command
            .arg("main.kiwi")
            .current_dir(folder.path())
            .env("NO_COLOR", "1")
            .stdin(Stdio::null())
            .stdout(capture("stdout"))
            .stderr(capture("stderr"));
        let script = Script { folder, command }.with_file("main.kiwi", source);
        script.with_memory_cap(6000 * MEGABYTE)
    }

    pub fn with_file(self, name: &str, contents: impl AsRef<[u8]>) -> Script {
        fs::write(self.folder.path().join(name), contents).unwrap();
        self
    }

    /// It holds on Linux alone.
    pub fn with_memory_cap(mut self, bytes: u64) -> Script {
        self.command.env("CAP", (bytes >> 10).to_string());
        self
    }

    pub fn run(self) -> Outcome {
        self.run_while(|_| {})
    }

    /// Starts it, lets `interact` work with it, and waits for its end.
    pub fn run_while(mut self, interact: impl FnOnce(&mut Child)) -> Outcome {
        let mut child = self.command.spawn().unwrap();
        let (finished, watched) = mpsc::channel::<()>();
        let process = child.id();
        thread::spawn(move || {
            if watched.recv_timeout(TIME_LIMIT) == Err(RecvTimeoutError::Timeout) {
                kill(process);
            }
        });
        interact(&mut child);
        let ended = child.wait4().unwrap();
        drop(finished);
        let captured = |name| fs::read_to_string(self.folder.path().join(name)).unwrap();
        Outcome {
            status: ended.status.code(),
            stdout: captured("stdout"),
            stderr: captured("stderr"),
            peak_bytes: ended.rusage.maxrss,
        }
    }
}

#[cfg(unix)]
pub fn send(signal: libc::c_int, process: u32) {
    let command = format!("kill -{signal} {process}");
    Command::new("sh").args(["-c", &command]).status().unwrap();
}

fn kill(process: u32) {
    #[cfg(unix)]
    send(libc::SIGKILL, process);
    #[cfg(windows)]
    let _ = Command::new("taskkill")
        .args(["/F", "/PID", &process.to_string()])
        .status();
}

impl Outcome {
    #[track_caller]
    pub fn printed(&self, expected: &str) -> &Outcome {
        assert_eq!(
            (self.status, &*self.stdout),
            (Some(0), expected),
            "{self:?}"
        );
        self
    }

    #[track_caller]
    pub fn failed_with(&self, message: &str) -> &Outcome {
        assert_eq!(self.status, Some(1), "{self:?}");
        assert!(self.stderr.contains(message), "{self:?}");
        self
    }

    #[track_caller]
    pub fn stayed_under(&self, megabytes: u64) {
        let peak = self.peak_bytes / MEGABYTE;
        assert!(peak < megabytes, "it took {peak} MB: {self:?}");
    }
}

pub fn run(source: impl AsRef<[u8]>) -> Outcome {
    Script::new(source).run()
}

/// Requires that `code` throws an error which mentions `message`, and that the script can go on.
#[track_caller]
pub fn raises(code: &str, message: &str) -> Outcome {
    let outcome = run(format!(
        "try\n{code}\ncatch e\neprintln e\nend\nprintln \"went on\""
    ));
    outcome.printed("went on\n");
    assert!(outcome.stderr.contains(message), "{code}\n{outcome:?}");
    outcome
}

/// Makes a test of each `name: input`, which calls `check(input)`.
macro_rules! cases {
    ($check:expr; $($name:ident: $input:expr,)*) => {$(
        #[test]
        fn $name() {
            $check($input);
        }
    )*};
}
pub(crate) use cases;
