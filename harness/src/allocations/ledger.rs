//! Charges allocations to functions, and follows a sample of the blocks to see which lines hold memory.

use foldhash::HashMap;

const FILTER_SLOTS: usize = 1 << 16;
/// The gap between sampled bytes grows with the total, so small programs are followed exactly.
const TOTAL_PER_GAP: u64 = 2048;
const LONGEST_GAP: u64 = 64 * 1024;

/// Where a program's memory went, in bytes.
#[derive(Default)]
pub struct Memory {
    /// By function. Exact.
    pub allocated: Vec<u64>,
    /// By line, at the end and at the peak.
    pub held: Vec<u64>,
    pub held_at_peak: Vec<u64>,
    /// What one sampled block stands for, at most.
    pub resolution: u64,
}

/// The indexes of what asks for memory during a profile.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    pub function: u32,
    pub line: u32,
}

/// The bytes that one line holds.
#[derive(Clone, Copy, Default)]
struct Holding {
    now: u64,
    after_last_collection: u64,
    /// What it held at the peak with this number. If that is not the last, it has not changed since.
    at_peak: (u64, u64),
}

pub(super) struct Ledger {
    allocated: Vec<u64>,
    /// The mean distance between sampled bytes, and the distance to the next one.
    gap: u64,
    until_sample: u64,
    /// About how much has been allocated.
    sampled_total: u64,
    random: fastrand::Rng,
    /// Address to line, and the bytes that the block stands for.
    sampled: HashMap<usize, (usize, u64)>,
    /// Sampled blocks by address hash, so that most frees skip the map.
    filter: [u8; FILTER_SLOTS],
    lines: Vec<Holding>,
    /// What all lines hold, and the most that this has been since the last collection.
    held: u64,
    most_held: u64,
    peaks: u64,
    /// By line, the highest peak before the last collection, less its dead cycles.
    highest: Vec<u64>,
}

impl Ledger {
    pub fn new() -> Self {
        Self {
            allocated: Vec::new(),
            gap: 1,
            until_sample: 0,
            sampled_total: 0,
            random: fastrand::Rng::with_seed(0),
            sampled: HashMap::default(),
            filter: [0; FILTER_SLOTS],
            lines: Vec::new(),
            held: 0,
            most_held: 0,
            peaks: 0,
            highest: Vec::new(),
        }
    }

    fn filter_slot(&mut self, address: usize) -> &mut u8 {
        &mut self.filter[((address >> 4) ^ (address >> 20)) % FILTER_SLOTS]
    }

    /// Notes a block, unless that takes `note_rare`.
    #[inline(always)]
    pub fn note_usual(&mut self, size: u64, origin: Origin) -> bool {
        match self.allocated.get_mut(origin.function as usize) {
            Some(allocated) if size < self.gap && size <= self.until_sample => {
                *allocated += size;
                self.until_sample -= size;
                true
            }
            _ => false,
        }
    }

    /// The first block of a function, or one to follow.
    pub fn note_rare(&mut self, address: usize, size: u64, origin: Origin) {
        let (function, line) = (origin.function as usize, origin.line as usize);
        if function >= self.allocated.len() {
            self.allocated.resize(function + 1, 0);
        }
        if self.note_usual(size, origin) {
            return;
        }
        self.allocated[function] += size;
        // A block as large as the gap is always followed, and stands for itself alone.
        let weight = size.max(self.gap);
        if size < self.gap {
            let overshoot = size - self.until_sample;
            self.until_sample = self.random.u64(..=2 * self.gap).saturating_sub(overshoot);
        }
        self.sampled_total += weight;
        self.gap = (self.sampled_total / TOTAL_PER_GAP).clamp(1, LONGEST_GAP);
        // The block that was there may have been freed unseen.
        self.release(address);
        self.sampled.insert(address, (line, weight));
        let slot = self.filter_slot(address);
        *slot = slot.saturating_add(1);
        self.change(line, weight as i64);
    }

    #[inline(always)]
    pub fn may_follow(&mut self, address: usize) -> bool {
        *self.filter_slot(address) != 0
    }

    pub fn release(&mut self, address: usize) {
        if let Some((line, weight)) = self.sampled.remove(&address) {
            let slot = self.filter_slot(address);
            *slot = slot.saturating_sub(1);
            self.change(line, -(weight as i64));
        }
    }

    fn change(&mut self, line: usize, bytes: i64) {
        if line >= self.lines.len() {
            self.lines.resize(line + 1, Holding::default());
        }
        let holding = &mut self.lines[line];
        holding.at_peak = (self.peaks, holding.at(self.peaks));
        holding.now = holding.now.wrapping_add_signed(bytes);
        self.held = self.held.wrapping_add_signed(bytes);
        if self.held > self.most_held {
            self.most_held = self.held;
            self.peaks += 1;
        }
    }

    pub fn held(&self) -> Vec<u64> {
        self.lines.iter().map(|line| line.now).collect()
    }

    /// Takes the cycles that a collection has freed out of the last peak. `before` is from `held`.
    pub fn note_collection(&mut self, before: &[u64]) {
        let mut peak = Vec::new();
        for (line, before) in self.lines.iter_mut().zip(before) {
            // Nobody knows when they died. A structure can grow fourfold between two collections, so
            // four times as much as has died after surviving the last one counts as alive at the peak.
            let survivors_lost = line.after_last_collection.saturating_sub(line.now);
            let dead = before.saturating_sub(line.now + 4 * survivors_lost);
            peak.push(line.at(self.peaks).saturating_sub(dead));
            line.after_last_collection = line.now;
        }
        self.keep_if_highest(peak);
        (self.most_held, self.peaks) = (self.held, self.peaks + 1);
    }

    fn keep_if_highest(&mut self, peak: Vec<u64>) {
        if peak.iter().sum::<u64>() > self.highest.iter().sum() {
            self.highest = peak;
        }
    }

    pub fn finish(&mut self) -> Memory {
        self.keep_if_highest(self.lines.iter().map(|it| it.at(self.peaks)).collect());
        Memory {
            held: self.held(),
            allocated: std::mem::take(&mut self.allocated),
            held_at_peak: std::mem::take(&mut self.highest),
            resolution: self.gap,
        }
    }
}

impl Holding {
    fn at(&self, last_peak: u64) -> u64 {
        match self.at_peak {
            (peak, bytes) if peak == last_peak => bytes,
            _ => self.now,
        }
    }
}
