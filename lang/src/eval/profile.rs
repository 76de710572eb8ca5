//! What the profiler needs from a running script: its call stack and call counts.
//!
//! While a [`Tracker`] is installed, trees are built with nodes that report to it. Others pay nothing.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use foldhash::HashMap;

use crate::diagnostic::Location;
use crate::value::Native;

/// A ticker sets this. The next call or return then samples the stack as it was when the tick came.
pub static TICK: AtomicBool = AtomicBool::new(false);

/// The index of the running function, for an allocator to read.
pub static CURRENT: AtomicU32 = AtomicU32::new(0);

/// The index that stands for whatever was running when tracking began.
pub const ROOT: u32 = 0;
const COLLECTOR: u32 = 1;

thread_local! {
    /// Null unless tracking. It owns the tracker.
    static ACTIVE: Cell<*mut Tracker> = const { Cell::new(std::ptr::null_mut()) };
}

/// Is given the stack of function indexes, outermost first.
pub type Sampler = Box<dyn FnMut(&[u32])>;

/// A function, a native, a file's top level or the cycle collector.
#[derive(Clone, Debug)]
pub struct Tracked {
    pub name: Rc<str>,
    /// None for what is not written in Kiwi.
    pub location: Option<Location>,
    /// Each caller's index, and how often it called.
    pub callers: Vec<(u32, u64)>,
}

pub(crate) struct Tracker {
    functions: Vec<Tracked>,
    /// Indexes by name and the address of the place, so that a rebuilt tree keeps its row.
    indexes: HashMap<(Rc<str>, usize), u32>,
    natives: HashMap<usize, u32>,
    stack: Vec<u32>,
    sampler: Sampler,
}

#[inline(always)]
fn with_tracker<T>(action: impl FnOnce(&mut Tracker) -> T) -> Option<T> {
    // SAFETY: the pointer is null or owns a tracker, and no action calls back into this function.
    unsafe { ACTIVE.get().as_mut() }.map(action)
}

pub(crate) fn is_active() -> bool {
    !ACTIVE.get().is_null()
}

/// Returns false if tracking is already on.
pub(crate) fn start(sampler: Sampler) -> bool {
    if is_active() {
        return false;
    }
    ACTIVE.set(Box::into_raw(Box::new(Tracker {
        functions: Vec::new(),
        indexes: HashMap::default(),
        natives: HashMap::default(),
        stack: vec![ROOT],
        sampler,
    })));
    register(&"<root>".into(), None);
    register(&"<cycle collection>".into(), None);
    CURRENT.store(ROOT, Relaxed);
    true
}

pub(crate) fn stop() -> Vec<Tracked> {
    let tracker = ACTIVE.replace(std::ptr::null_mut());
    if tracker.is_null() {
        return Vec::new();
    }
    // SAFETY: it came from `start`, and no longer is where others could find it.
    unsafe { Box::from_raw(tracker) }.functions
}

/// The index of a native. It is asked for on each call, so it goes by address.
#[inline]
pub(crate) fn native_index(native: &Native, name: impl FnOnce() -> String) -> u32 {
    let address = std::ptr::from_ref(native).addr();
    let known = with_tracker(|tracker| tracker.natives.get(&address).copied());
    known.flatten().unwrap_or_else(|| {
        let index = register(&name().into(), None);
        with_tracker(|tracker| tracker.natives.insert(address, index));
        index
    })
}

/// The index of a function.
pub(crate) fn register(name: &Rc<str>, location: Option<Location>) -> u32 {
    let address = location.as_ref().map_or(0, |location| {
        location.source.text.as_ptr().addr() + location.span.start as usize
    });
    with_tracker(|tracker| {
        let index = tracker.indexes.entry((name.clone(), address));
        *index.or_insert_with(|| {
            tracker.functions.push(Tracked {
                name: name.clone(),
                location,
                callers: Vec::new(),
            });
            tracker.functions.len() as u32 - 1
        })
    })
    .unwrap_or(ROOT)
}

impl Tracker {
    #[inline(always)]
    fn sample_if_due(&mut self) {
        if TICK.load(Relaxed) {
            self.sample();
        }
    }

    #[cold]
    fn sample(&mut self) {
        (self.sampler)(&self.stack);
        TICK.store(false, Relaxed);
    }

    #[inline(always)]
    fn count_call(&mut self, caller: u32, callee: u32) {
        let Some(function) = self.functions.get_mut(callee as usize) else {
            return;
        };
        match function.callers.first_mut() {
            Some((latest, count)) if *latest == caller => *count += 1,
            _ => count_other_caller(&mut function.callers, caller),
        }
    }
}

/// Moves the caller to the front, where the next call will most likely find it.
#[inline(never)]
fn count_other_caller(callers: &mut Vec<(u32, u64)>, caller: u32) {
    let known = callers.iter().position(|&(index, _)| index == caller);
    let position = known.unwrap_or_else(|| {
        callers.push((caller, 0));
        callers.len() - 1
    });
    callers.swap(0, position);
    callers[0].1 += 1;
}

/// Runs `work` as function `index`. Resuming a generator is not a call.
#[inline(always)]
pub(crate) fn within<T>(index: u32, is_call: bool, work: impl FnOnce() -> T) -> T {
    let caller = CURRENT.load(Relaxed);
    with_tracker(|tracker| {
        tracker.sample_if_due();
        if is_call {
            tracker.count_call(caller, index);
        }
        tracker.stack.push(index);
    });
    CURRENT.store(index, Relaxed);
    let result = work();
    with_tracker(|tracker| {
        tracker.sample_if_due();
        tracker.stack.pop();
    });
    CURRENT.store(caller, Relaxed);
    result
}

pub(crate) fn during_collection(collect: fn()) {
    within(COLLECTOR, true, collect);
}
