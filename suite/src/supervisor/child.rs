//! Runs one worker process to its end, or ends it when it takes too long or the user interrupts.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, PipeReader, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use kiwi_lang::interrupt;

use crate::WORKER_FLAG;
use crate::protocol::{Activity, Event, Limit, Order, Side};

/// How long an interrupt or a timeout may go unnoticed.
const PATIENCE: Duration = Duration::from_millis(50);

pub enum End {
    Finished,
    /// It was killed, ran out of memory or timed out, for this cause.
    Died(Activity, String),
    Interrupted(Activity),
}

/// Dropping it ends the worker, and whatever that has started.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.stop().ok();
    }
}

impl Running {
    fn start(order: &Order, temporary: &Path) -> io::Result<(Self, PipeReader)> {
        let (output, writer) = io::pipe()?;
        let mut command = Command::new(std::env::current_exe()?);
        command
            .arg(WORKER_FLAG)
            .stdin(Stdio::piped())
            .stdout(writer.try_clone()?)
            .stderr(writer);
        // A worker that is killed cannot delete its scratch folders.
        command.env(if cfg!(windows) { "TMP" } else { "TMPDIR" }, temporary);
        // In a group of its own, it does not get the terminal's Ctrl-C, and its children can be found.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut running = Self(command.spawn()?);
        let line = serde_json::to_string(order)? + "\n";
        // If it has died already, the end of its output will show that.
        if let Some(input) = &mut running.0.stdin {
            input.write_all(line.as_bytes()).ok();
        }
        Ok((running, output))
    }

    fn stop(&mut self) -> io::Result<ExitStatus> {
        // Waiting takes the input, so this is done once.
        if self.0.stdin.is_some() {
            #[cfg(unix)]
            {
                use rustix::process::{Pid, Signal, kill_process_group};
                kill_process_group(Pid::from_child(&self.0), Signal::KILL).ok();
            }
            self.0.kill().ok();
        }
        self.0.wait()
    }
}

fn lines_of(output: PipeReader) -> io::Result<Receiver<Vec<u8>>> {
    let (sender, lines) = mpsc::sync_channel(64);
    std::thread::Builder::new().spawn(move || {
        let lines = BufReader::new(output).split(b'\n').map_while(Result::ok);
        lines
            .filter(|line| !line.is_empty())
            .try_for_each(|line| sender.send(line))
    })?;
    Ok(lines)
}

/// The time that each activity of a worker has taken.
struct Timesheet {
    current: (Activity, Limit),
    since: Instant,
    spent: HashMap<Activity, Duration>,
}

impl Timesheet {
    fn switch(&mut self, activity: Activity, limit: Limit) {
        let (ended, _) = std::mem::replace(&mut self.current, (activity, limit));
        *self.spent.entry(ended).or_default() += self.since.elapsed();
        self.since = Instant::now();
    }

    fn is_overdue(&self) -> bool {
        let (activity, limit) = &self.current;
        let earlier = self.spent.get(activity).filter(|_| !limit.is_per_turn);
        let earlier = earlier.copied().unwrap_or_default();
        earlier + self.since.elapsed() > limit.timeout + limit.extra
    }

    fn loading(&self) -> Duration {
        let own_code = self
            .spent
            .iter()
            .filter(|(activity, _)| activity.case.is_none());
        own_code.map(|(_, time)| time).sum()
    }
}

/// Passes the worker's events to `listen`. Gives how it ended, and the time that it spent outside cases.
pub fn supervise(
    order: &Order,
    temporary: &Path,
    mut listen: impl FnMut(Event),
) -> io::Result<(End, Duration)> {
    let temporary = tempfile::tempdir_in(temporary)?;
    let (mut worker, output) = Running::start(order, temporary.path())?;
    let lines = lines_of(output)?;
    let (side, method) = match order {
        Order::Load(job) => (job.file.side, &job.method),
        Order::Programs(_, method) => (Side::New, method),
    };
    let activity = Activity { side, case: None };
    let mut sheet = Timesheet {
        current: (activity, Limit::new(method.timeout, &method.plan)),
        since: Instant::now(),
        spent: HashMap::new(),
    };
    let (mut last_words, mut had_ended) = (String::new(), false);
    let end = loop {
        let activity = || sheet.current.0.clone();
        if interrupt::is_requested() {
            break End::Interrupted(activity());
        }
        if sheet.is_overdue() {
            let seconds = sheet.current.1.timeout.as_secs_f64();
            let own = if sheet.current.1.is_per_turn {
                ""
            } else {
                ", or the case's `timeout`"
            };
            break End::Died(
                activity(),
                format!("it timed out after {seconds} s: raise --timeout{own}"),
            );
        }
        match lines
            .recv_timeout(PATIENCE)
            .map(|line| serde_json::from_slice(&line).map_err(|_| line))
        {
            Ok(Ok(Event::Finished)) => break End::Finished,
            Ok(Ok(event)) => {
                if let Event::Started(activity, limit) = &event {
                    sheet.switch(activity.clone(), *limit);
                }
                last_words.clear();
                listen(event);
            }
            Ok(Err(line)) => {
                last_words = String::from_utf8_lossy(&line).into();
                listen(Event::Printed {
                    text: format!("{last_words}\n"),
                    is_error: true,
                });
            }
            // A process that the worker started may hold the pipe open after its death.
            Err(RecvTimeoutError::Timeout) if !had_ended => {
                had_ended = worker.0.try_wait()?.is_some()
            }
            Err(_) => {
                break End::Died(activity(), explain_death(worker.stop()?, &last_words));
            }
        }
    };
    Ok((end, sheet.loading()))
}

fn explain_death(status: ExitStatus, last_words: &str) -> String {
    match (last_words.trim_start_matches("error: "), status.code()) {
        ("", None) => {
            format!("its process was killed ({status}), as when the system runs out of memory")
        }
        ("", Some(_)) => format!("its process ended ({status})"),
        (words, _) => format!("its process ended: {words}"),
    }
}
