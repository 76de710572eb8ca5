//! Counts allocations, and charges them to functions while profiling.
//!
//! The program's allocator reports to [`note_allocation`] and [`note_release`] while
//! [`is_watched`]. Without that, every count is zero.

use std::cell::Cell;
use std::collections::HashMap;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

/// How many counts and ledgers are open. While it is zero, the allocator pays a load and a branch.
static WATCHERS: AtomicUsize = AtomicUsize::new(0);

// None has a destructor, so the allocator may use them at any point in a thread's life.
thread_local! {
    static TOTALS: Cell<Allocations> = const { Cell::new(Allocations { count: 0, bytes: 0, peak: 0 }) };
    /// The bytes taken less those freed, and the most that this has been.
    static HELD: Cell<(i64, i64)> = const { Cell::new((0, 0)) };
    static LEDGER: Cell<Option<ManuallyDrop<Box<Ledger>>>> = const { Cell::new(None) };
}

#[inline(always)]
pub fn is_watched() -> bool {
    WATCHERS.load(Relaxed) != 0
}

#[inline(never)]
pub fn note_allocation(address: usize, size: usize) {
    let mut totals = TOTALS.get();
    totals.count = totals.count.wrapping_add(1);
    totals.bytes = totals.bytes.wrapping_add(size as u64);
    TOTALS.set(totals);
    let (held, peak) = HELD.get();
    let held = held.wrapping_add(size as i64);
    HELD.set((held, peak.max(held)));
    with_ledger(|ledger| ledger.allocated(address, size as u64));
}

#[inline(never)]
pub fn note_release(address: usize, size: usize) {
    let (held, peak) = HELD.get();
    HELD.set((held.wrapping_sub(size as i64), peak));
    with_ledger(|ledger| ledger.released(address));
}

/// The ledger is out of its cell meanwhile, so its own allocations do not come back to it.
#[inline(always)]
fn with_ledger(update: impl FnOnce(&mut Ledger)) {
    if let Some(mut ledger) = LEDGER.take() {
        update(&mut ledger);
        LEDGER.set(Some(ledger));
    }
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
    let outcome = work();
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

/// The bytes that one function asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Memory {
    /// Exact.
    pub allocated: u64,
    /// Not yet freed at the end; estimated from a sample of the blocks.
    pub held: u64,
}

/// Charges this thread's allocations to functions, until it is finished or dropped.
pub struct Attribution(());

impl Attribution {
    /// `running` holds the index of the running function. `None` if one is already under way.
    pub fn start(running: Arc<AtomicU32>) -> Option<Self> {
        let mut busy = false;
        with_ledger(|_| busy = true);
        if busy {
            return None;
        }
        LEDGER.set(Some(ManuallyDrop::new(Box::new(Ledger::new(running)))));
        WATCHERS.fetch_add(1, Relaxed);
        Some(Self(()))
    }

    /// The memory of each function, by index.
    pub fn finish(self) -> Vec<Memory> {
        let mut functions = Vec::new();
        with_ledger(|ledger| functions = std::mem::take(&mut ledger.functions));
        functions
    }
}

impl Drop for Attribution {
    fn drop(&mut self) {
        WATCHERS.fetch_sub(1, Relaxed);
        drop(LEDGER.take().map(ManuallyDrop::into_inner));
    }
}

const FILTER_SLOTS: usize = 1 << 14;
/// The gap between sampled bytes grows with the total, so small programs are followed exactly.
const TOTAL_PER_GAP: u64 = 4096;
const LONGEST_GAP: u64 = 64 * 1024;

struct Ledger {
    running: Arc<AtomicU32>,
    functions: Vec<Memory>,
    total: u64,
    /// The mean distance between sampled bytes, and the distance to the next one.
    gap: u64,
    until_sample: u64,
    random: fastrand::Rng,
    /// Address to owner and the bytes that the block stands for.
    sampled: HashMap<usize, (usize, u64)>,
    /// Sampled blocks by address hash, so that most frees skip the map.
    filter: Box<[u16; FILTER_SLOTS]>,
}

impl Ledger {
    fn new(running: Arc<AtomicU32>) -> Self {
        Self {
            running,
            functions: Vec::new(),
            total: 0,
            gap: 1,
            until_sample: 0,
            random: fastrand::Rng::with_seed(0),
            sampled: HashMap::new(),
            filter: Box::new([0; FILTER_SLOTS]),
        }
    }

    fn filter_slot(&mut self, address: usize) -> &mut u16 {
        &mut self.filter[((address >> 4) ^ (address >> 18)) % FILTER_SLOTS]
    }

    #[inline(always)]
    fn allocated(&mut self, address: usize, size: u64) {
        let owner = self.running.load(Relaxed) as usize;
        self.total += size;
        match self.functions.get_mut(owner) {
            Some(memory) if size < self.gap && size <= self.until_sample => {
                memory.allocated += size;
                self.until_sample -= size;
            }
            _ => self.allocated_rarely(owner, address, size),
        }
    }

    /// The first block of a function, or one to follow.
    #[cold]
    fn allocated_rarely(&mut self, owner: usize, address: usize, size: u64) {
        if owner >= self.functions.len() {
            self.functions.resize(owner + 1, Memory::default());
        }
        self.functions[owner].allocated += size;
        // A block as large as the gap is always followed, and stands for itself alone.
        let weight = size.max(self.gap);
        if size < self.gap {
            if size <= self.until_sample {
                self.until_sample -= size;
                return;
            }
            let overshoot = size - self.until_sample;
            self.until_sample = self.random.u64(..=2 * self.gap).saturating_sub(overshoot);
        }
        self.gap = (self.total / TOTAL_PER_GAP).clamp(1, LONGEST_GAP);
        self.functions[owner].held += weight;
        self.sampled.insert(address, (owner, weight));
        let slot = self.filter_slot(address);
        *slot = slot.saturating_add(1);
    }

    #[inline(always)]
    fn released(&mut self, address: usize) {
        if *self.filter_slot(address) != 0 {
            self.maybe_sampled(address);
        }
    }

    #[cold]
    fn maybe_sampled(&mut self, address: usize) {
        if let Some((owner, weight)) = self.sampled.remove(&address) {
            *self.filter_slot(address) -= 1;
            if let Some(memory) = self.functions.get_mut(owner) {
                memory.held -= weight;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_exactly() {
        let ((), made) = count(|| {
            note_release(8, 30);
            note_allocation(16, 100);
            note_release(16, 100);
            count(|| note_allocation(16, 8));
        });
        assert_eq!((made.count, made.bytes, made.peak), (2, 108, 70));
        assert_eq!(count(|| ()).1, Allocations::default());
    }

    #[test]
    fn tells_memory_held_from_memory_freed() {
        let running = Arc::new(AtomicU32::new(0));
        let attribution = Attribution::start(running.clone()).unwrap();
        assert!(Attribution::start(running.clone()).is_none());
        for block in 1..=100_000 {
            running.store(1, Relaxed);
            note_allocation(block * 64, 64);
            running.store(2, Relaxed);
            note_allocation(32, 32);
            note_release(32, 32);
        }
        let memory = attribution.finish();
        assert_eq!(memory[1].allocated, 6_400_000);
        assert!(memory[1].held.abs_diff(6_400_000) < 320_000, "{memory:?}");
        assert_eq!(
            memory[2],
            Memory {
                allocated: 3_200_000,
                held: 0
            }
        );
    }
}
