//! A worker's ties to the outside: its job, its events, and the host of its scripts.

use std::io::{self, Write};

use kiwi_lang::host::{Host, Stream};

use crate::protocol::{Event, Order};

/// Reads the job. The supervisor then keeps standard input open for as long as it lives.
pub fn receive() -> Result<Order, String> {
    let mut line = String::new();
    io::stdin()
        .read_line(&mut line)
        .map_err(|cause| cause.to_string())?;
    let job = serde_json::from_str(&line).map_err(|cause| format!("this is no job: {cause}"))?;
    let mut lifeline = take_input().map_err(|cause| cause.to_string())?;
    let watcher = std::thread::Builder::new().spawn(move || {
        io::copy(&mut lifeline, &mut io::sink()).ok();
        abandon()
    });
    watcher.map_err(|cause| format!("cannot start a thread: {cause}"))?;
    Ok(job)
}

/// Leaves an empty input in its place, so that no program that a script starts waits on it.
#[cfg(unix)]
fn take_input() -> io::Result<std::fs::File> {
    let input = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned()?;
    rustix::stdio::dup2_stdin(std::fs::File::open("/dev/null")?)?;
    Ok(input.into())
}

#[cfg(not(unix))]
fn take_input() -> io::Result<io::Stdin> {
    Ok(io::stdin())
}

/// Ends this process and those that it started, as no one is left to report to.
fn abandon() -> ! {
    #[cfg(unix)]
    {
        use rustix::process::{Signal, getpid, kill_process_group};
        kill_process_group(getpid(), Signal::KILL).ok();
    }
    std::process::exit(1)
}

pub fn send(event: &Event) {
    // The first line break ends anything else that has been written to the pipe.
    let line = format!(
        "\n{}\n",
        serde_json::to_string(event).expect("an event has only text as keys")
    );
    if io::stdout().write_all(line.as_bytes()).is_err() {
        abandon();
    }
}

/// Passes what a script prints on to the supervisor.
pub struct Relay {
    pub is_terminal: [bool; 2],
}

impl Host for Relay {
    fn write(&self, stream: Stream, text: &str) -> io::Result<()> {
        send(&Event::Printed {
            text: text.into(),
            is_error: stream == Stream::Err,
        });
        Ok(())
    }

    fn flush(&self) -> io::Result<()> {
        Ok(())
    }

    fn is_terminal(&self, stream: Stream) -> bool {
        self.is_terminal[usize::from(stream == Stream::Err)]
    }

    /// A file is loaded many times, and input could go to only one of them.
    fn input(&self) -> Box<dyn io::BufRead + '_> {
        Box::new(io::empty())
    }
}
