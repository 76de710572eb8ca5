//! Keeps the cycles that one lambda of a comparison leaves from being collected in another's time.

use std::time::{Duration, Instant};

use kiwi_harness::measure::Meter;
use kiwi_lang::Heap;

/// A collection also scans what is alive. Up to this long, that is a small part of any batch.
const QUICK_SCAN: Duration = Duration::from_micros(3);

/// What one side is known to leave.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Garbage {
    #[default]
    None,
    /// Cycles, whose collection is added to the batch that left them.
    Charged,
    /// Cycles beside much live data. A program would scan that seldom, so no batch pays for it.
    Waived,
}

impl Garbage {
    pub fn after_batch(&mut self, heap: &mut Heap, meter: &mut Meter) {
        // A batch that is run for its memory starts with no garbage, so what is found is its own.
        if meter.counts_allocations() {
            if heap.collect_cycles() > 0 {
                let is_quick = (0..3).any(|_| {
                    let started = Instant::now();
                    heap.collect_cycles();
                    started.elapsed() < QUICK_SCAN
                });
                *self = if is_quick {
                    Self::Charged
                } else {
                    Self::Waived
                };
            }
        } else if *self == Self::Charged {
            meter.time(|| heap.collect_cycles());
        } else {
            self.clear(heap);
        }
    }

    pub fn clear(self, heap: &mut Heap) {
        if self != Self::None {
            heap.collect_cycles();
        }
    }
}
