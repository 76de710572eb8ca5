//! The thread that samples a running program.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// The mean pause between ticks, in microseconds.
const PAUSE_MICROS: u64 = 200;

/// At each tick, the time since the last one goes to whatever is running just then. So a piece of
/// code gets its share however short it is, and whenever it next has a chance to report.
pub struct Ticker<'a> {
    line: &'a AtomicU32,
    owed: &'a AtomicU64,
    is_paused: AtomicBool,
}

#[derive(Default)]
pub struct Ticks {
    pub count: u64,
    /// By the index of a line, in milliseconds.
    pub line_times: Vec<f64>,
}

impl<'a> Ticker<'a> {
    /// `line` holds the index of the running line. Each tick adds its nanoseconds to `owed`.
    pub fn new(line: &'a AtomicU32, owed: &'a AtomicU64) -> Self {
        Self {
            line,
            owed,
            is_paused: AtomicBool::new(false),
        }
    }

    /// Ticks on a thread of its own while `work` runs.
    pub fn during<T>(&self, work: impl FnOnce() -> T) -> std::io::Result<(T, Ticks)> {
        thread::scope(|scope| {
            let (stop, stopped) = mpsc::channel();
            let thread = thread::Builder::new().spawn_scoped(scope, || self.tick_until(stopped))?;
            let outcome = work();
            drop(stop);
            Ok((outcome, thread.join().unwrap_or_default()))
        })
    }

    fn tick_until(&self, stopped: Receiver<()>) -> Ticks {
        // A fixed period could fall into step with a loop in the program.
        let pause = || Duration::from_micros(fastrand::u64(PAUSE_MICROS / 2..PAUSE_MICROS * 3 / 2));
        let (mut ticks, mut last) = (Ticks::default(), Instant::now());
        while stopped.recv_timeout(pause()) == Err(RecvTimeoutError::Timeout) {
            let now = Instant::now();
            let elapsed = now - std::mem::replace(&mut last, now);
            if !self.is_paused.load(Relaxed) {
                let line = self.line.load(Relaxed);
                self.owed.fetch_add(elapsed.as_nanos() as u64, Relaxed);
                ticks.add(line as usize, elapsed);
            }
        }
        ticks
    }

    pub fn paused<T>(&self, work: impl FnOnce() -> T) -> T {
        self.is_paused.store(true, Relaxed);
        let outcome = work();
        self.is_paused.store(false, Relaxed);
        outcome
    }
}

impl Ticks {
    fn add(&mut self, line: usize, elapsed: Duration) {
        if line >= self.line_times.len() {
            self.line_times.resize(line + 1, 0.0);
        }
        self.line_times[line] += elapsed.as_secs_f64() * 1e3;
        self.count += 1;
    }
}
