//! Two sides of one heap, whose collector runs in the batch of whichever fills it.

use super::*;

const CALL: f64 = 100_000.0;
/// Freeing what one call leaves, and how many calls' worth start a collection.
const FREEING: f64 = 50_000.0;
const ALLOWANCE: u64 = 400;

/// Side 1 leaves garbage. Only side 0 ever starts a collection.
struct Littering<'m> {
    machine: &'m Simulated,
    garbage: u64,
    scan: f64,
}

impl Workload for Littering<'_> {
    type Error = std::convert::Infallible;

    fn run(&mut self, side: usize, batch: Batch, meter: &mut Meter) -> Result<(), Self::Error> {
        meter.time(|| {
            self.machine.work(CALL * batch.calls as f64);
            self.garbage += batch.calls * side as u64;
            if side == 0 && self.garbage > ALLOWANCE {
                self.collect_garbage(side);
            }
        });
        Ok(())
    }

    fn run_empty(&mut self, _: usize, _: u64, meter: &mut Meter) -> Result<(), Self::Error> {
        meter.time(|| ());
        Ok(())
    }

    fn collect_garbage(&mut self, _: usize) -> bool {
        self.machine.work(self.scan + FREEING * self.garbage as f64);
        std::mem::take(&mut self.garbage) > 0
    }
}

#[test]
fn no_side_pays_for_the_garbage_of_another_or_for_scanning() {
    for (scan, expected) in [(1_000.0, 1.5), (150_000.0, 1.5), (5e6, 1.0)] {
        let machine = &Simulated::new(1);
        let mut work = Littering {
            machine,
            garbage: 0,
            scan,
        };
        let Ok(results) = compare(&mut work, 2, &Plan::default(), machine);
        let ratio = results[1].comparison.as_ref().unwrap().ratio.unwrap();
        assert!((ratio - expected).abs() < 0.02, "{scan}: {ratio}");
        assert!(results[0].max.unwrap() < 1.5 * CALL / crate::NANOS_PER_MS);
    }
}
