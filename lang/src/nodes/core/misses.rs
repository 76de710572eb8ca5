//! How a node learns which [`Mode`] it needs.

use std::cell::Cell;

use crate::semantics::mode::{ANY, Mode, SCALARS};

/// How often a mode may miss. The first run often does, since no member has been found yet.
const PATIENCE: u8 = 8;

/// After this many rounds of patience, even the widest mode is not worth trying.
const MOST_ROUNDS: u8 = 8;

/// How often a node's modes have missed.
#[derive(Default)]
pub(super) struct Misses(Cell<u8>);

impl Misses {
    /// Counts one, and gives the mode to move on to, if it is time.
    pub fn note(&self, has_scalar_mode: bool) -> Option<Mode> {
        self.0.update(|misses| misses.saturating_add(1));
        match self.0.get() {
            PATIENCE if has_scalar_mode => Some(SCALARS),
            misses => misses.is_multiple_of(PATIENCE).then_some(ANY),
        }
    }

    /// Counts a time that no mode would do, and tells whether that is usual.
    pub fn note_failure(&self) -> bool {
        self.0.update(|misses| misses.saturating_add(1));
        self.0.get() >= MOST_ROUNDS * PATIENCE
    }
}

/// What the nodes of a tree have learnt, in the order that they were made.
pub struct Lessons(Box<[u8]>);

impl Lessons {
    pub(super) fn of<'a>(nodes: impl Iterator<Item = &'a Misses>) -> Lessons {
        // Too few misses are forgotten, or those of many trees would add up.
        let modes_left =
            |misses: &Misses| (misses.0.get().saturating_add(1) / PATIENCE).min(MOST_ROUNDS);
        Lessons(nodes.map(modes_left).collect())
    }

    /// Has each node go to its former mode at its first miss, unless the tree has other nodes.
    pub(super) fn teach<'a>(&self, nodes: impl ExactSizeIterator<Item = &'a Misses>) {
        if nodes.len() == self.0.len() {
            for (misses, modes_left) in nodes.zip(&self.0) {
                misses.0.set((modes_left * PATIENCE).saturating_sub(1));
            }
        }
    }
}
