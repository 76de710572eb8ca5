//! Has each side of a comparison pay for its own garbage, and evenly.
//!
//! Left alone, a collector runs when the garbage of all sides has piled up, in whichever batch that
//! is. A collection also scans the live data, which a program does only seldom.

use serde::{Deserialize, Serialize};

use super::series::{Bench, Series};
use super::{Meter, Workload};

/// The noise of a scan that takes more than this many batches would drown them.
const LONGEST_SCAN: f64 = 2.0;

/// What is done about the garbage of one side.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) enum Garbage {
    #[default]
    Left,
    /// It is collected at the end of each batch, which pays for that less the scan.
    Charged,
    /// It is collected untimed, whenever the batches have taken as long as the scan (ns).
    Waived { scan: f64, since: f64 },
}

impl Garbage {
    pub fn after_batch(&mut self, meter: &mut Meter, mut collect: impl FnMut() -> bool) {
        match self {
            Self::Left => {}
            Self::Charged => {
                meter.time(&mut collect);
                meter.refund(collect);
            }
            Self::Waived { scan, since } => {
                *since += meter.reading.time;
                if since >= scan {
                    *since = 0.0;
                    collect();
                }
            }
        }
    }
}

/// Chooses one treatment for all the sides that leave garbage, so that none is favoured.
pub(super) fn arrange<W: Workload>(bench: &mut Bench<W>, all: &mut [Series]) {
    let (mut scan, mut batch_time) = (0.0_f64, 0.0_f64);
    for series in all.iter().filter(|series| series.leaves_garbage) {
        let times = [(); 3].map(|()| bench.time_collection(series.side));
        scan = scan.max(times.into_iter().fold(f64::MAX, f64::min));
        batch_time = batch_time.max(series.call_time * series.batch as f64);
    }
    for series in all.iter_mut().filter(|series| series.leaves_garbage) {
        series.garbage = match scan <= LONGEST_SCAN * batch_time {
            true => Garbage::Charged,
            false => Garbage::Waived { scan, since: 0.0 },
        };
    }
}

/// Collects what untimed calls have left, for which the next batch would otherwise pay.
pub(super) fn clear<W: Workload>(bench: &mut Bench<W>, all: &[Series]) {
    for series in all
        .iter()
        .filter(|series| matches!(series.garbage, Garbage::Charged))
    {
        bench.time_collection(series.side);
    }
}
