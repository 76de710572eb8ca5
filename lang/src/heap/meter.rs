//! Two tallies: the bytes that values hold, which paces the cycle collector, and the work done on
//! values, which counts as steps.
//!
//! They are kept by thread because values are made and freed where no interpreter is in reach. An
//! interpreter only asks how far they have moved.

use std::cell::Cell;

// They are changed through `with`, because the compiler does not always inline a key's `set`.
thread_local! {
    static BYTES: Cell<isize> = const { Cell::new(0) };
    static WORK: Cell<u64> = const { Cell::new(0) };
}

/// One step, in the units of `work`.
pub(crate) const STEP: u64 = 64;

#[inline]
pub(crate) fn work() -> u64 {
    WORK.get()
}

#[inline]
fn charge(count: usize, each: u64) {
    let more = (count as u64).wrapping_mul(each);
    WORK.with(|work| work.update(|work| work.wrapping_add(more)));
}

/// Charges for this many operations, each as costly as an operator in a script: reading, comparing
/// or copying a value, say.
#[inline]
pub fn charge_steps(count: usize) {
    charge(count, STEP);
}

/// Charges for reading this many bytes of text.
#[inline]
pub fn charge_bytes(count: usize) {
    charge(count, STEP / 4);
}

/// Charges for copying or comparing this many bytes as a block.
#[inline]
pub fn charge_block(bytes: usize) {
    charge(bytes, STEP / 16);
}

#[inline]
pub(super) fn bytes_in_use() -> isize {
    BYTES.get()
}

#[inline]
pub(super) fn allocated(bytes: usize) {
    BYTES.with(|total| total.update(|total| total.wrapping_add_unsigned(bytes)));
}

#[inline]
pub(super) fn freed(bytes: usize) {
    BYTES.with(|total| total.update(|total| total.wrapping_sub_unsigned(bytes)));
}

/// Memory that a value holds outside its block. It is in the tally until this is dropped.
#[derive(Default)]
pub struct Footprint(Cell<usize>);

impl Footprint {
    pub fn set(&self, bytes: usize) {
        freed(self.0.replace(bytes));
        allocated(bytes);
    }
}

impl Clone for Footprint {
    fn clone(&self) -> Footprint {
        allocated(self.0.get());
        Footprint(self.0.clone())
    }
}

impl Drop for Footprint {
    fn drop(&mut self) {
        freed(self.0.get());
    }
}
