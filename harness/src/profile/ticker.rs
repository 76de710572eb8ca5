//! The thread that samples a running program.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// The mean pause between ticks, in microseconds.
const PAUSE_MICROS: u64 = 200;

/// At each tick, the time since the last one goes to whatever is running just then. So a piece of
/// code gets its share however short it is, and whenever it next has a chance to report.
pub struct Ticker {
    stop: mpsc::Sender<()>,
    is_paused: Arc<AtomicBool>,
    thread: JoinHandle<Ticks>,
}

#[derive(Default)]
pub struct Ticks {
    pub count: u64,
    /// By the index of a line, in milliseconds.
    pub line_times: Vec<f64>,
}

impl Ticker {
    /// `line` holds the index of the running line. Each tick adds its nanoseconds to `owed`.
    pub fn start(line: Arc<AtomicU32>, owed: Arc<AtomicU64>) -> std::io::Result<Self> {
        let (stop, stopped) = mpsc::channel();
        let is_paused = Arc::new(AtomicBool::new(false));
        let skips = is_paused.clone();
        // A fixed period could fall into step with a loop in the program.
        let pause = || Duration::from_micros(fastrand::u64(PAUSE_MICROS / 2..PAUSE_MICROS * 3 / 2));
        let thread = thread::Builder::new().spawn(move || {
            let (mut ticks, mut last) = (Ticks::default(), Instant::now());
            while stopped.recv_timeout(pause()) == Err(RecvTimeoutError::Timeout) {
                let now = Instant::now();
                let elapsed = now - std::mem::replace(&mut last, now);
                if !skips.load(Relaxed) {
                    let line = line.load(Relaxed);
                    owed.fetch_add(elapsed.as_nanos() as u64, Relaxed);
                    ticks.add(line as usize, elapsed);
                }
            }
            ticks
        })?;
        Ok(Self {
            stop,
            is_paused,
            thread,
        })
    }

    pub fn paused<T>(&self, work: impl FnOnce() -> T) -> T {
        self.is_paused.store(true, Relaxed);
        let outcome = work();
        self.is_paused.store(false, Relaxed);
        outcome
    }

    pub fn finish(self) -> Ticks {
        drop(self.stop);
        self.thread.join().unwrap_or_default()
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
