//! Starts a program as a shell would, and waits so that the scheduler's account of it can be read.

use std::process::Child;

/// Starting and ending a process may take this long off the books (ns), and this share of its time.
const UNACCOUNTED_TIME: f64 = 300_000.0;
const UNACCOUNTED_SHARE: f64 = 0.01;

/// How long a thread has run, and how long it has waited for a processor (ns). Only Linux tells.
#[derive(Clone, Copy)]
pub struct Schedule {
    running: f64,
    waiting: f64,
}

impl Schedule {
    fn read(thread: &str) -> Option<Self> {
        let text = std::fs::read_to_string(format!("/proc/{thread}/schedstat")).ok()?;
        let mut figures = text.split(' ').map_while(|figure| figure.parse().ok());
        Some(Self {
            running: figures.next()?,
            waiting: figures.next()?,
        })
    }

    pub fn own() -> Option<Self> {
        Self::read("thread-self")
    }

    /// Of its first thread.
    pub fn of(child: &Child) -> Option<Self> {
        Self::read(&child.id().to_string())
    }

    pub fn waiting(self) -> f64 {
        self.waiting
    }

    pub fn busy(self) -> f64 {
        self.running + self.waiting
    }

    /// Whether this thread used all of a program's `cpu` time, and slept for none of its `wall` time.
    pub fn only_computed(self, wall: f64, cpu: f64, launcher_busy: f64) -> bool {
        let allowance = UNACCOUNTED_TIME + UNACCOUNTED_SHARE * cpu;
        cpu - self.running < allowance && wall - launcher_busy - self.busy() < allowance
    }
}

/// Starts a program with huge pages allowed. The allocator may have turned them off for this process,
/// which the program would inherit, and be slower for it.
pub fn with_huge_pages<T>(start: impl FnOnce() -> T) -> T {
    #[cfg(target_os = "linux")]
    if rustix::thread::transparent_huge_pages_are_disabled() == Ok(true) {
        rustix::thread::disable_transparent_huge_pages(false).ok();
        let started = start();
        rustix::thread::disable_transparent_huge_pages(true).ok();
        return started;
    }
    start()
}

#[cfg(unix)]
pub fn await_end(child: &mut Child, is_interrupted: fn() -> bool) {
    use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

    let (id, options) = (
        Pid::from_child(child),
        WaitIdOptions::EXITED | WaitIdOptions::NOWAIT,
    );
    loop {
        if is_interrupted() {
            child.kill().ok();
        }
        if !matches!(
            waitid(WaitId::Pid(id), options),
            Err(rustix::io::Errno::INTR)
        ) {
            return;
        }
    }
}

/// Ctrl-C reaches the program too, and its figures outlast the wait.
#[cfg(not(unix))]
pub fn await_end(child: &mut Child, _: fn() -> bool) {
    child.wait().ok();
}
