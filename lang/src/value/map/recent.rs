//! Where keys that are one word were last found, by their hashes. One load gives a guess that is
//! mostly right.

use std::cell::{Cell, OnceCell};

/// With this many places for each key, few keys share one.
const PLACES_PER_KEY: usize = 4;
/// More would not stay in a processor's nearer caches.
const MOST_PLACES: usize = 1 << 14;
/// A larger hashmap has so many, for the script that tests a key and then uses it.
const FEW_PLACES: usize = 16;

/// Each place holds a position plus one, which may be out of date or another key's. Their number is
/// a power of two. They are made when a search first succeeds, so a mere record has none.
#[derive(Default)]
pub(super) struct Recent(OnceCell<Box<[Cell<u32>]>>);

/// A copy starts afresh.
impl Clone for Recent {
    fn clone(&self) -> Recent {
        Recent::default()
    }
}

#[inline(always)]
fn place(places: &[Cell<u32>], hash: u32) -> Option<&Cell<u32>> {
    places.get(hash as usize & places.len().wrapping_sub(1))
}

impl Recent {
    /// A position that no hashmap has, if there is no guess.
    #[inline(always)]
    pub fn position(&self, hash: u32) -> usize {
        let place = self.0.get().and_then(|places| place(places, hash));
        place.map_or(0, Cell::get).wrapping_sub(1) as usize
    }

    #[inline(always)]
    pub fn note(&self, hash: u32, position: usize, keys: usize) {
        let places = self.0.get_or_init(|| {
            let count = match (keys * PLACES_PER_KEY).next_power_of_two() {
                count @ ..=MOST_PLACES => count.max(2 * FEW_PLACES),
                _ => FEW_PLACES,
            };
            vec![Cell::new(0); count].into()
        });
        if let Some(place) = place(places, hash) {
            place.set(position as u32 + 1);
        }
    }

    /// Gives up places that are too few for this many keys, unless there could be no more.
    #[inline]
    pub fn outgrow(&mut self, keys: usize) {
        let count = self.0.get().map_or(0, |places| places.len());
        if count > FEW_PLACES && count < keys * PLACES_PER_KEY {
            self.0.take();
        }
    }
}
