//! The cycle collector, which works by trial deletion.
//!
//! A cycle is closed only by storing a container into one that already exists. The write barrier
//! makes such a target a candidate root, so every cycle holds one, and code that makes no candidates
//! never collects.

use std::rc::Rc;

use super::block::{Candidate, Header};
use super::{Block, Managed, Value, meter};

/// How much memory may be taken between collections, at least. Garbage is then still in the cache.
const MIN_ALLOWANCE: usize = 128 << 10;

/// How many candidates may arrive before the dead ones are dropped, at least.
const MIN_CANDIDATES: usize = 256;

/// About what a container takes, besides its values.
const CONTAINER_BYTES: usize = 48;

/// Is given each collection to run, so that a profiler can see it.
pub type Observer = Rc<dyn Fn(&mut dyn FnMut())>;

/// One interpreter's collector, and the right to change its containers.
pub struct Heap {
    candidates: Vec<Candidate>,
    /// A new candidate starts a collection once this many bytes are in use.
    limit: isize,
    pub(crate) observer: Option<Observer>,
}

impl Default for Heap {
    fn default() -> Heap {
        Heap {
            candidates: Vec::new(),
            limit: meter::bytes_in_use() + MIN_ALLOWANCE as isize,
            observer: None,
        }
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        self.collect_cycles();
    }
}

impl<T: Managed> Block<T> {
    /// Whether storing `value` into it must pass the write barrier.
    #[inline]
    pub(crate) fn needs_barrier(&self, value: &Value) -> bool {
        value.tag().is_container() && !self.is_candidate()
    }
}

/// A container that a collection has reached.
struct Reached {
    container: Value,
    /// How many of its references come from other reached containers.
    inner_refs: u32,
}

fn header(container: &Value) -> &Header {
    container.header().expect("containers are counted")
}

impl Heap {
    /// Call before storing `value` into `target`.
    #[inline]
    pub(crate) fn write_barrier<T: Managed>(&mut self, target: &Block<T>, value: &Value) {
        if target.needs_barrier(value) {
            self.add_candidate(&target.borrow());
        }
    }

    #[inline(never)]
    pub(crate) fn add_candidate(&mut self, container: &Value) {
        if meter::bytes_in_use() > self.limit {
            match self.observer.clone() {
                Some(observer) => observer(&mut || _ = self.collect_cycles()),
                None => _ = self.collect_cycles(),
            }
        }
        if self.candidates.len() == self.candidates.capacity() {
            self.candidates.retain(Candidate::is_alive);
            let survivors = self.candidates.len();
            self.candidates.reserve(survivors.max(MIN_CANDIDATES));
        }
        self.candidates.extend(Candidate::new(container));
    }

    /// Collects, and forgets how many candidates there have been, so that the memory which the next
    /// code takes does not depend on what ran before.
    pub fn start_afresh(&mut self) {
        self.collect_cycles();
        self.candidates.shrink_to_fit();
    }

    /// Frees every cycle that nothing else refers to, and tells how many containers that was.
    pub fn collect_cycles(&mut self) -> usize {
        let (reached, mut freed) = (self.reach(), 0);
        let live_bytes = self.unmark_the_living(&reached);
        for Reached { container, .. } in &reached {
            if header(container).number() > 0 {
                header(container).set_number(0);
                container.sever(self);
                freed += 1;
            }
        }
        drop(reached);
        self.candidates.retain(Candidate::is_alive);
        // Waiting in proportion to what must be scanned again keeps the total cost linear.
        self.limit = meter::bytes_in_use() + live_bytes.max(MIN_ALLOWANCE) as isize;
        freed
    }

    /// All that the candidates lead to, each marked with its position from 1.
    fn reach(&self) -> Vec<Reached> {
        let mut reached = Vec::new();
        let add = |reached: &mut Vec<Reached>, container: Value, inner_refs| {
            header(&container).set_number(reached.len() + 1);
            reached.push(Reached {
                container,
                inner_refs,
            });
        };
        for root in self.candidates.iter().filter_map(Candidate::upgrade) {
            add(&mut reached, root, 0);
        }
        let mut next = 0;
        while let Some(container) = reached.get(next).map(|it| it.container.clone()) {
            next += 1;
            container.trace(self, &mut |child| {
                if child.tag().is_container() {
                    match header(&child).number() {
                        0 => add(&mut reached, child.to_value(), 1),
                        number => reached[number - 1].inner_refs += 1,
                    }
                }
            });
        }
        reached
    }

    /// Clears the mark of all that can be reached from outside, and tells about how much that is.
    fn unmark_the_living(&self, reached: &[Reached]) -> usize {
        let (mut bytes, mut living) = (0, Vec::new());
        let unmark = |container: &Value, living: &mut Vec<usize>| {
            let header = header(container);
            living.extend(header.number().checked_sub(1));
            header.set_number(0);
        };
        for root in reached {
            // One reference is the collection's own.
            if header(&root.container).refs.get() - 1 > root.inner_refs {
                unmark(&root.container, &mut living);
            }
            while let Some(position) = living.pop() {
                bytes += CONTAINER_BYTES;
                reached[position].container.trace(self, &mut |child| {
                    bytes += size_of::<Value>();
                    if child.tag().is_container() {
                        unmark(&child, &mut living);
                    }
                });
            }
        }
        bytes
    }
}
