//! Where keys that are one word were last found, by their hashes. One load gives a guess that is mostly right.

use std::cell::Cell;

/// With this many places for each key, few keys share one.
const PLACES_PER_KEY: usize = 4;
/// More would not stay in a processor's nearer caches.
const MOST_PLACES: usize = 1 << 14;
/// A larger hashmap has so many, for the script that tests a key and then uses it.
const FEW_PLACES: usize = 16;

/// Its length is zero or a power of two. A position may be out of date, or another key's.
#[derive(Clone, Default)]
pub(super) struct Recent(Box<[Cell<u32>]>);

impl Recent {
    #[inline(always)]
    fn place(&self, hash: u32) -> Option<&Cell<u32>> {
        self.0.get(hash as usize & self.0.len().wrapping_sub(1))
    }

    /// A position that no hashmap has, if there is no guess.
    #[inline(always)]
    pub fn position(&self, hash: u32) -> usize {
        self.place(hash)
            .map_or(usize::MAX, |place| place.get().wrapping_sub(1) as usize)
    }

    #[inline(always)]
    pub fn note(&self, hash: u32, position: usize) {
        if let Some(place) = self.place(hash) {
            place.set(position as u32 + 1);
        }
    }

    /// Takes the size for this many keys. If that is new, it starts afresh.
    #[inline]
    pub fn fit(&mut self, keys: usize) {
        let places = match (keys * PLACES_PER_KEY).next_power_of_two() {
            places @ ..=MOST_PLACES => places.max(self.0.len()),
            _ => FEW_PLACES,
        };
        if places != self.0.len() {
            self.0 = vec![Cell::new(0); places].into();
        }
    }
}
