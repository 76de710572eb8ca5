//! Samples counted into bins, for drawing their distribution.

/// Samples counted into equal bins. Those beyond the 99th percentile go in the last one.
pub struct Bins {
    pub low: f64,
    pub high: f64,
    pub counts: Vec<usize>,
}

impl Bins {
    pub fn of(samples: &[f64], count: usize) -> Option<Self> {
        let low = samples.iter().copied().reduce(f64::min)?;
        let top = if samples.len() < 100 { 1.0 } else { 0.99 };
        let high = super::quantile(&mut samples.to_vec(), top);
        let mut counts = vec![0; if high > low { count } else { 1 }];
        let last = counts.len() - 1;
        for sample in samples {
            let index = (sample - low) / (high - low) * count as f64;
            counts[(index as usize).min(last)] += 1;
        }
        Some(Self { low, high, counts })
    }

    pub fn edge(&self, index: usize) -> f64 {
        self.low + (self.high - self.low) * index as f64 / self.counts.len() as f64
    }

    pub fn tallest(&self) -> usize {
        self.counts.iter().copied().max().unwrap_or(1)
    }
}
