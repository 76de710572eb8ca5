//! The clocks and counters that the engine reads, behind a trait so that tests can make them up.

use std::hint::black_box;
use std::sync::LazyLock;
use std::time::Instant;

/// Times are in nanoseconds from any fixed start.
pub trait Machine {
    fn wall(&self) -> f64;
    /// This thread's CPU time, where the system tells it finely enough.
    fn cpu(&self) -> Option<f64>;
    fn usage(&self) -> Usage;
    /// Runs a fixed loop of about 20 µs whose speed depends on the processor alone.
    fn run_reference(&self);
    /// Seeds the order of sides and the padding between layouts.
    fn seed(&self) -> u64;
}

/// Running totals of events that explain a slow batch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// Times that the thread gave up the processor of its own accord.
    pub sleeps: u64,
    pub page_faults: u64,
}

/// The real machine.
pub struct ThisMachine(Instant);

impl Default for ThisMachine {
    fn default() -> Self {
        Self(Instant::now())
    }
}

impl Machine for ThisMachine {
    fn wall(&self) -> f64 {
        self.0.elapsed().as_nanos() as f64
    }

    fn cpu(&self) -> Option<f64> {
        system::cpu_time()
    }

    fn usage(&self) -> Usage {
        system::usage()
    }

    fn run_reference(&self) {
        // Each step waits for the last, and the shift stops the compiler from folding steps.
        let mut state = black_box(1_u64);
        for _ in 0..12_000 {
            state = (state ^ (state >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        black_box(state);
    }

    fn seed(&self) -> u64 {
        fastrand::u64(..)
    }
}

/// What timing nothing with two reads of [`Instant`] shows, in milliseconds.
pub fn clock_cost() -> f64 {
    static COST: LazyLock<f64> = LazyLock::new(|| {
        let mut readings = [(); 101].map(|()| Instant::now().elapsed().as_secs_f64() * 1e3);
        crate::stats::median(&mut readings)
    });
    *COST
}

#[cfg(unix)]
mod system {
    use nix::sys::resource::{UsageWho, getrusage};
    use rustix::time::{ClockId, clock_gettime};

    use super::Usage;

    #[cfg(target_os = "linux")]
    const WHOSE_USAGE: UsageWho = UsageWho::RUSAGE_THREAD;
    #[cfg(not(target_os = "linux"))]
    const WHOSE_USAGE: UsageWho = UsageWho::RUSAGE_SELF;

    pub fn cpu_time() -> Option<f64> {
        let time = clock_gettime(ClockId::ThreadCPUTime);
        Some(time.tv_sec as f64 * 1e9 + time.tv_nsec as f64)
    }

    pub fn usage() -> Usage {
        getrusage(WHOSE_USAGE).map_or(Usage::default(), |usage| Usage {
            sleeps: usage.voluntary_context_switches() as u64,
            page_faults: usage.minor_page_faults() as u64,
        })
    }
}

/// Windows counts CPU time in ticks of 15 ms, far longer than a batch, so wall time stands alone.
#[cfg(not(unix))]
mod system {
    pub fn cpu_time() -> Option<f64> {
        None
    }

    pub fn usage() -> super::Usage {
        super::Usage::default()
    }
}
