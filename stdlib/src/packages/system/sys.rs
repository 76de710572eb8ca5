//! The `sys` package: other programs. No argument ever passes through a shell.

use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};

use foldhash::HashMap;
use kiwi_harness::program::with_huge_pages;
use kiwi_lang::value::{List, Table};
use kiwi_lang::{Error, Interp, Kind, Result, Value, interrupt, limits, natives};
use shared_child::SharedChild;
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use crate::support::background::Worker;
use crate::support::errors::wrong_type;
use crate::support::interruptible::NAP;

/// What `spawn` started, until it is awaited or killed.
#[derive(Default)]
struct Children(HashMap<i64, SharedChild>);

natives!(
    /// Runs a program on our streams, waits, and gives its exit status: after a signal, 128 plus its number.
    /// `PATH` is searched. Failure to start raises `SystemError`.
    fn exec(#[interp] interp: &mut Interp, _program: &str, _args: Option<&List>) -> Result<i64> {
        let child = start(&mut command(interp, _program, _args)?)?;
        await_or_kill(&child, || status_of(&child))
    }

    /// Like `exec`, but gives a hashmap of its `stdout`, `stderr` and `exit_code`.
    fn execout(
        #[interp] interp: &mut Interp,
        _program: &str,
        _args: Option<&List>,
    ) -> Result<Table> {
        let mut command = command(interp, _program, _args)?;
        let child = start(command.stdout(Stdio::piped()).stderr(Stdio::piped()))?;
        await_or_kill(&child, || {
            let (stdout, stderr) = (drain(child.take_stdout())?, drain(child.take_stderr())?);
            Ok(Table::from_iter([
                ("stdout", text_from(&stdout)?),
                ("stderr", text_from(&stderr)?),
                ("exit_code", status_of(&child)?.into()),
            ]))
        })
    }

    /// Starts a program as `exec` does, and gives its process id at once.
    fn spawn(#[interp] interp: &mut Interp, _program: &str, _args: Option<&List>) -> Result<i64> {
        let child = start(&mut command(interp, _program, _args)?)?;
        let id = child.id().into();
        interp.state::<Children>().0.insert(id, child);
        Ok(id)
    }

    /// The id of this process.
    fn pid() -> i64 {
        std::process::id().into()
    }

    /// Waits for a child that `spawn` started, gives its exit status and forgets it.
    fn wait(#[interp] interp: &mut Interp, _pid: i64) -> Result<i64> {
        interp.flush()?;
        let child = interp.state::<Children>().0.remove(&_pid);
        let child = child.ok_or_else(|| {
            failure(
                &format!("wait for process {_pid}"),
                "there is no such child",
            )
        })?;
        await_or_kill(&child, || status_of(&child))
    }

    /// Whether a process is alive. It need not be a child.
    fn running(#[interp] interp: &mut Interp, _pid: i64) -> bool {
        if let Some(child) = interp.state::<Children>().0.get(&_pid) {
            return matches!(child.try_wait(), Ok(None));
        }
        let alive = |id| {
            processes(ProcessesToUpdate::Some(&[id]))?
                .process(id)
                .map(is_alive)
        };
        process_id(_pid).and_then(alive).unwrap_or(false)
    }

    /// Kills a process and its descendants, and tells whether there was one. A child is awaited and
    /// forgotten, and counts even if it had ended.
    fn kill(#[interp] interp: &mut Interp, _pid: i64) -> Result<bool> {
        interp.flush()?;
        if let Some(child) = interp.state::<Children>().0.remove(&_pid) {
            kill_child(&child);
            return Ok(true);
        }
        match process_id(_pid).and_then(kill_tree) {
            Some(false) => Err(failure(
                &format!("kill process {_pid}"),
                "it is not allowed",
            )),
            outcome => Ok(outcome.is_some()),
        }
    }
);

#[cold]
fn failure(action: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(Kind::System, format!("cannot {action}: {cause}"))
}

/// It also flushes our output, which must come before the program's.
fn command(interp: &mut Interp, program: &str, arguments: Option<&List>) -> Result<Command> {
    let mut command = Command::new(program);
    for argument in arguments.into_iter().flat_map(List::iter) {
        command.arg(argument.as_str().ok_or_else(|| {
            wrong_type(
                &format!("the arguments of `{program}` must be strings"),
                &argument,
            )
            .with_kind(Kind::System)
        })?);
    }
    command
        .current_dir(&interp.process.working_directory)
        .envs(&interp.process.environment);
    if interp.process.muted {
        command.stdout(Stdio::null()).stderr(Stdio::null());
    }
    interp.flush()?;
    Ok(command)
}

fn start(command: &mut Command) -> Result<SharedChild> {
    with_huge_pages(|| SharedChild::spawn(command)).map_err(|cause| {
        failure(
            &format!("start `{}`", command.get_program().display()),
            cause,
        )
    })
}

/// If the wait fails, as it does at Ctrl-C, the child is not left behind.
fn await_or_kill<T>(child: &SharedChild, wait: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = wait().and_then(|result| interrupt::check().map(|()| result));
    outcome.inspect_err(|_| kill_child(child))
}

fn status_of(child: &SharedChild) -> Result<i64> {
    loop {
        interrupt::check()?;
        let waited = child.wait_timeout(NAP);
        if let Some(status) = waited.map_err(|cause| failure("wait for the program", cause))? {
            return Ok(exit_code(status));
        }
    }
}

fn exit_code(status: ExitStatus) -> i64 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + i64::from(signal);
    }
    status.code().unwrap_or(-1).into()
}

/// Each pipe has a thread, so that the child never waits on one while we wait on the other.
fn drain(pipe: Option<impl Read + Send + 'static>) -> Result<Worker<io::Result<Vec<u8>>>> {
    let read_all = move || {
        let mut bytes = Vec::new();
        if let Some(pipe) = pipe {
            pipe.take(limits::MAX_BYTES as u64 + 1)
                .read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    };
    Worker::start(move |sender| sender.send(read_all()))
}

fn text_from(reader: &Worker<io::Result<Vec<u8>>>) -> Result<Value> {
    let outcome = (reader.receive()?).unwrap_or(Err(io::ErrorKind::BrokenPipe.into()));
    let bytes = outcome.map_err(|cause| failure("read the program's output", cause))?;
    let text = bstr::ByteSlice::to_str_lossy(&bytes[..]);
    limits::check_bytes(text.len())?;
    Ok((*text).into())
}

fn process_id(number: i64) -> Option<Pid> {
    let number = i32::try_from(number).ok().filter(|&number| number >= 1)?;
    Some(Pid::from_u32(number as u32))
}

/// None on a system that cannot list them.
fn processes(which: ProcessesToUpdate) -> Option<System> {
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(which, true, ProcessRefreshKind::nothing().without_tasks());
    Some(system)
}

fn is_alive(process: &Process) -> bool {
    !matches!(
        process.status(),
        ProcessStatus::Zombie | ProcessStatus::Dead
    )
}

fn kill_child(child: &SharedChild) {
    // Once it has been awaited, its id may belong to another process.
    if matches!(child.try_wait(), Ok(None)) {
        kill_tree(Pid::from_u32(child.id()));
        // Both fail only if it is gone already.
        let _ = child.kill().and_then(|()| child.wait());
    }
}

/// Whether the signal reached the root, or None if there is no such process.
fn kill_tree(root: Pid) -> Option<bool> {
    let system = processes(ProcessesToUpdate::All)?;
    let mut tree = vec![system.process(root).filter(|process| is_alive(process))?];
    let mut next = 0;
    // Parents go first, so that none can replace a child. This process goes last, if it is among them.
    while let Some(parent) = tree.get(next).map(|process| process.pid()) {
        let is_its_child =
            |process: &&Process| process.parent() == Some(parent) && process.pid() != root;
        tree.extend(system.processes().values().filter(is_its_child));
        next += 1;
    }
    tree.sort_by_key(|process| process.pid().as_u32() == std::process::id());
    let survivors = Vec::from_iter(tree.into_iter().filter(|process| !process.kill()));
    Some(survivors.iter().all(|process| process.pid() != root))
}
