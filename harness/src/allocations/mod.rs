//! Counts allocations, and charges them to functions and lines while profiling.
//!
//! The program's allocator reports to [`note_allocation`] and [`note_release`] while
//! [`is_watched`]. Without that, every count is zero.

mod ledger;

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ledger::Ledger;
pub use ledger::{Memory, Origin};

/// How many counts and ledgers are open. While it is zero, the allocator pays a load and a branch.
static WATCHERS: AtomicUsize = AtomicUsize::new(0);

// None has a destructor, so the allocator may use them at any point in a thread's life.
thread_local! {
    static IS_COUNTING: Cell<bool> = const { Cell::new(false) };
    static TOTALS: Cell<Allocations> = const { Cell::new(Allocations { count: 0, bytes: 0, peak: 0 }) };
    /// The bytes taken less those freed, and the most that this has been.
    static HELD: Cell<(i64, i64)> = const { Cell::new((0, 0)) };
    static LEDGER: Cell<Option<ManuallyDrop<Box<Ledger>>>> = const { Cell::new(None) };
}

#[inline(always)]
pub fn is_watched() -> bool {
    WATCHERS.load(Relaxed) != 0
}

#[inline]
pub fn note_allocation(address: usize, size: usize, origin: Origin) {
    if IS_COUNTING.get() {
        let mut totals = TOTALS.get();
        totals.count = totals.count.wrapping_add(1);
        totals.bytes = totals.bytes.wrapping_add(size as u64);
        TOTALS.set(totals);
        let (held, peak) = HELD.get();
        let held = held.wrapping_add(size as i64);
        HELD.set((held, peak.max(held)));
    }
    if with_ledger(|ledger| ledger.note_usual(size as u64, origin)) == Some(false) {
        rarely(move |ledger| ledger.note_rare(address, size as u64, origin));
    }
}

#[inline(never)]
pub fn note_release(address: usize, size: usize) {
    if IS_COUNTING.get() {
        let (held, peak) = HELD.get();
        HELD.set((held.wrapping_sub(size as i64), peak));
    }
    if with_ledger(|ledger| ledger.may_follow(address)) == Some(true) {
        rarely(move |ledger| ledger.release(address));
    }
}

/// The ledger is out of its cell meanwhile, so its own allocations do not come back to it.
#[inline(always)]
fn with_ledger<T>(update: impl FnOnce(&mut Ledger) -> T) -> Option<T> {
    let mut ledger = LEDGER.take()?;
    let result = update(&mut ledger);
    LEDGER.set(Some(ledger));
    Some(result)
}

/// Out of line, so that the usual way needs no stack frame.
#[cold]
#[inline(never)]
fn rarely(update: impl FnOnce(&mut Ledger)) {
    with_ledger(update);
}

/// Requests for memory. Growing a block counts as one request of the new size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Allocations {
    pub count: u64,
    pub bytes: u64,
    /// The most bytes held at once, above what was held at the start.
    pub peak: u64,
}

/// Runs `work` and counts exactly what it allocates on this thread.
pub fn count<T>(work: impl FnOnce() -> T) -> (T, Allocations) {
    let before = TOTALS.get();
    let (start, outer_peak) = HELD.get();
    HELD.set((start, start));
    WATCHERS.fetch_add(1, Relaxed);
    let was_counting = IS_COUNTING.replace(true);
    let outcome = work();
    IS_COUNTING.set(was_counting);
    WATCHERS.fetch_sub(1, Relaxed);
    let after = TOTALS.get();
    let (held, peak) = HELD.get();
    HELD.set((held, peak.max(outer_peak)));
    let made = Allocations {
        count: after.count.wrapping_sub(before.count),
        bytes: after.bytes.wrapping_sub(before.bytes),
        peak: peak.abs_diff(start),
    };
    (outcome, made)
}

/// Runs the profiler's own `work` without charging its memory to any function.
pub fn unattributed<T>(work: impl FnOnce() -> T) -> T {
    let ledger = LEDGER.take();
    let outcome = work();
    LEDGER.set(ledger);
    outcome
}

/// Runs a collection of cycles, so that what it frees is left out of the peak.
pub fn collecting(collect: &mut dyn FnMut()) {
    let before = with_ledger(|ledger| ledger.held());
    collect();
    with_ledger(|ledger| ledger.note_collection(&before.unwrap_or_default()));
}

/// Charges this thread's allocations to functions and lines, until it is finished or dropped.
pub struct Attribution(());

impl Attribution {
    /// `None` if one is already under way.
    pub fn start() -> Option<Self> {
        if with_ledger(|_| ()).is_some() {
            return None;
        }
        LEDGER.set(Some(ManuallyDrop::new(Box::new(Ledger::new()))));
        WATCHERS.fetch_add(1, Relaxed);
        Some(Self(()))
    }

    pub fn finish(self) -> Memory {
        with_ledger(Ledger::finish).unwrap_or_default()
    }
}

impl Drop for Attribution {
    fn drop(&mut self) {
        WATCHERS.fetch_sub(1, Relaxed);
        drop(LEDGER.take().map(ManuallyDrop::into_inner));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_exactly() {
        let ((), made) = count(|| {
            note_release(8, 30);
            note_allocation(16, 100, Origin::default());
            note_release(16, 100);
            count(|| note_allocation(16, 8, Origin::default()));
        });
        assert_eq!((made.count, made.bytes, made.peak), (2, 108, 70));
        assert_eq!(count(|| ()).1, Allocations::default());
    }

    #[test]
    fn tells_memory_held_from_memory_freed_and_from_dead_cycles() {
        let from = |line| Origin {
            function: line,
            line,
        };
        let attribution = Attribution::start().unwrap();
        assert!(Attribution::start().is_none());
        let blocks = (1..=100_000).map(|block| block * 256);
        for block in blocks.clone() {
            note_allocation(block, 64, from(1));
            note_allocation(32, 32, from(2));
            note_release(32, 32);
            note_allocation(block + 64, 16, from(3));
        }
        collecting(&mut || {
            blocks
                .clone()
                .for_each(|block| note_release(block + 64, 16))
        });
        blocks.for_each(|block| note_release(block, 64));
        let memory = attribution.finish();
        assert_eq!(memory.allocated[1..], [6_400_000, 3_200_000, 1_600_000]);
        assert!(memory.held_at_peak[1].abs_diff(6_400_000) < 320_000);
        assert!(memory.held_at_peak[2] <= memory.resolution);
        assert_eq!((memory.held_at_peak[3], memory.held[1]), (0, 0));
    }
}
