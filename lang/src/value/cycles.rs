//! Frees cycles by trial deletion.
//!
//! A cycle is closed only by storing a container into one that already exists. Such a target
//! becomes a *suspect*, so every cycle holds one, and code that makes no suspects never collects.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

use super::heap::{Counted, Header};
use super::raw::{Raw, Tag};
use super::{Class, Closure, List, Map, Object, SharedCell, Value, View, Wrapper};
use crate::eval::{Generator, profile};

/// In a header's mark: reached in this collection and not yet known to be alive.
/// The bits below it hold a suspect's position, from 1.
const CANDIDATE: u32 = 1 << 31;

/// How many new suspects usually start a collection. Small, so that garbage is still in the cache.
const USUAL_BATCH: usize = 500;

/// Smaller, because nothing is known yet of how much each cycle holds.
const FIRST_BATCH: usize = 16;

/// Heavy cycles are collected sooner, so that about this many bytes of them wait.
const GARBAGE_ALLOWANCE: usize = 8 << 20;

thread_local! {
    static SUSPECTS: RefCell<ManuallyDrop<Vec<Raw>>> =
        const { RefCell::new(ManuallyDrop::new(Vec::new())) };
    static THRESHOLD: Cell<usize> = const { Cell::new(FIRST_BATCH) };
}

/// What the collector needs from a container.
pub(crate) trait Trace {
    /// Visits each value that it holds, or none if it is in use. What it leaves out counts as
    /// alive.
    fn trace(&self, visit: &mut impl FnMut(&Value));

    /// Drops what it holds. Those that cannot change are never all there is to a cycle.
    fn sever(&self) {}
}

macro_rules! with_container {
    ($raw:expr, |$container:ident| $action:expr) => {
        with_container!($raw, $container, $action;
            List List, Map Map, Object Object, Closure Closure, Wrapper Wrapper, Class Class,
            Generator Generator, Cell SharedCell)
    };
    ($raw:expr, $container:ident, $action:expr; $($tag:ident $type:ty),*) => {
        match $raw.tag {
            $(Tag::$tag => {
                // SAFETY: the tag names the type, and nothing is freed while the collector holds
                // it.
                let $container = unsafe { &*$raw.pointer::<$type>() };
                $action
            })*
            _ => {}
        }
    };
}

/// Call before storing `value` into `target`.
#[inline(always)]
pub(crate) fn note_store<T: Counted>(target: &T, value: &Value) {
    if value.raw().is_container() {
        suspect(target.raw());
    }
}

#[inline(always)]
pub(crate) fn suspect(target: Raw) {
    if header(target).mark.get() == 0 {
        add_suspect(target);
    }
}

#[inline(never)]
fn add_suspect(target: Raw) {
    let count = SUSPECTS.with_borrow_mut(|suspects| {
        suspects.push(target);
        suspects.len()
    });
    header(target).mark.set(count as u32);
    if count > THRESHOLD.get() {
        profile::during_collection(collect);
    }
}

/// Takes a suspect that is being freed off the list.
pub(super) fn forget(freed: &Header) {
    let position = freed.mark.get();
    SUSPECTS.with_borrow_mut(|suspects| {
        suspects.swap_remove(position as usize - 1);
        if let Some(&moved) = suspects.get(position as usize - 1) {
            header(moved).mark.set(position);
        }
    });
}

#[inline(always)]
fn header<'a>(container: Raw) -> &'a Header {
    // SAFETY: this module holds only containers that are alive: `forget` is told of each that is
    // not.
    unsafe { container.header() }
}

/// Sets or clears the candidate bit, and tells whether that changed it.
fn set_candidate(container: Raw, is_candidate: bool) -> bool {
    let mark = &header(container).mark;
    let old = mark.get();
    mark.set((old & !CANDIDATE) | if is_candidate { CANDIDATE } else { 0 });
    mark.get() != old
}

fn adjust_count(container: Raw, change: i32) {
    let refs = &header(container).refs;
    refs.set(refs.get().wrapping_add_signed(change));
}

/// Visits the containers directly inside one, and returns how many values it looked at.
fn each_child(container: Raw, mut visit: impl FnMut(Raw)) -> usize {
    let mut seen = 0;
    with_container!(container, |container| container.trace(&mut |value| {
        seen += 1;
        if value.raw().is_container() {
            visit(value.raw());
        }
    }));
    seen
}

/// Frees every cycle that nothing else refers to.
pub fn collect() {
    let mut reached = SUSPECTS.with_borrow(|suspects| suspects.to_vec());
    let suspected = reached.len();
    subtract_inner_references(&mut reached);
    let live_work = restore_the_living(&reached);
    reached.retain(|&container| set_candidate(container, false));
    let freed_bytes = free_garbage(&reached);

    let survivors = SUSPECTS.with_borrow(|suspects| suspects.len());
    let bytes_each = freed_bytes / (suspected - survivors).max(1);
    let batch = USUAL_BATCH.min(GARBAGE_ALLOWANCE / bytes_each.max(1));
    // Waiting in proportion to what must be scanned again keeps the total cost linear.
    THRESHOLD.set(survivors + batch.max(live_work / 2));
}

/// Extends the list to all that it reaches. Afterwards a count above zero is a reference from
/// outside.
fn subtract_inner_references(reached: &mut Vec<Raw>) {
    for &suspect in reached.iter() {
        set_candidate(suspect, true);
    }
    let mut next = 0;
    while let Some(&container) = reached.get(next) {
        next += 1;
        each_child(container, |child| {
            adjust_count(child, -1);
            if set_candidate(child, true) {
                reached.push(child);
            }
        });
    }
}

/// Clears the mark of all that can be reached from outside, and returns how much that was.
fn restore_the_living(reached: &[Raw]) -> usize {
    let mut work = 0;
    let mut living = Vec::new();
    for &root in reached {
        if header(root).refs.get() > 0 && set_candidate(root, false) {
            living.push(root);
        }
        while let Some(container) = living.pop() {
            work += 1 + each_child(container, |child| {
                adjust_count(child, 1);
                if set_candidate(child, false) {
                    living.push(child);
                }
            });
        }
    }
    work
}

/// Roughly the memory that goes when a value is dropped, not counting containers.
fn weight(value: &Value) -> usize {
    let length = match value.view() {
        View::Str(text) if value.is_unique() => text.len(),
        View::Bytes(bytes) if value.is_unique() => bytes.data().len(),
        _ => 0,
    };
    size_of::<Value>() + length
}

/// Returns roughly how many bytes it freed.
fn free_garbage(garbage: &[Raw]) -> usize {
    let mut bytes = 0;
    for &container in garbage {
        with_container!(container, |container| container.trace(&mut |value| {
            match value.raw().is_container() {
                true => adjust_count(value.raw(), 1),
                false => bytes += weight(value),
            }
        }));
    }
    // SAFETY: all are still alive, and these references keep them so until all are severed.
    let held: Vec<Value> = garbage
        .iter()
        .map(|raw| unsafe { Raw::to_owned(*raw) })
        .collect();
    for container in &held {
        with_container!(container.raw(), |container| container.sever());
    }
    bytes
}
