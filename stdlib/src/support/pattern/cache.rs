//! The compiled patterns of one interpreter.

use indexmap::IndexMap;
use kiwi_lang::{Interp, Result};

use super::Pattern;

/// Room for about 6,000 everyday patterns.
const MAX_BYTES: usize = 96 << 20;

struct Cache {
    /// Each pattern, and its size when it was last measured.
    patterns: IndexMap<Box<str>, (Box<Pattern>, usize), foldhash::fast::RandomState>,
    bytes: usize,
    random: fastrand::Rng,
}

impl Default for Cache {
    fn default() -> Cache {
        Cache {
            patterns: IndexMap::default(),
            bytes: 0,
            random: fastrand::Rng::with_seed(0),
        }
    }
}

impl Cache {
    /// Drops patterns at random. Dropping the oldest would make every use a miss in a loop over one
    /// pattern too many; this way misses grow with the excess.
    fn make_room(&mut self, mut kept: usize) {
        while self.bytes > MAX_BYTES && self.patterns.len() > 1 {
            let last = self.patterns.len() - 1;
            let victim = (kept + self.random.usize(1..=last)) % self.patterns.len();
            if let Some((_, (_, bytes))) = self.patterns.swap_remove_index(victim) {
                self.bytes -= bytes;
            }
            if kept == last {
                kept = victim;
            }
        }
    }
}

/// Runs `work` on the compiled pattern.
#[inline]
pub fn with<T>(
    interp: &mut Interp,
    source: &str,
    work: impl FnOnce(&mut Pattern) -> Result<T>,
) -> Result<T> {
    let cache = interp.state::<Cache>();
    let index = match cache.patterns.get_index_of(source) {
        Some(index) => index,
        None => {
            cache
                .patterns
                .insert_full(source.into(), (Pattern::new(source)?.into(), 0))
                .0
        }
    };
    let (pattern, bytes) = &mut cache.patterns[index];
    let outcome = work(pattern);
    if let Some(measured) = pattern.measure_if_grown() {
        cache.bytes = cache.bytes - *bytes + measured;
        *bytes = measured;
        cache.make_room(index);
    }
    outcome
}
