//! What the profiler needs from a running script: its call stack and call counts.
//!
//! While a tracker is installed, trees are built with nodes that report to it. Others pay nothing.
//!
//! Invariant: `TOP` points to the root, or to an entry on the native stack, inside a call of
//! `within`.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::HashMap;

use super::Interp;
use super::node::{Flow, Frame, Link, Node};
use crate::diagnostic::Location;

/// A ticker sets this. The next call or return then samples the stack as it was when the tick came.
pub static TICK: AtomicBool = AtomicBool::new(false);

/// The index that stands for whatever was running when tracking began.
pub const ROOT: u32 = 0;

/// How many callers of a function are counted without a search.
const RECENT_CALLERS: usize = 4;

const ROOT_ENTRY: Entry = Entry {
    index: ROOT,
    caller: std::ptr::null(),
};

thread_local! {
    static TRACKER: RefCell<Option<Tracker>> = const { RefCell::new(None) };
    static TOP: Cell<*const Entry> = const { Cell::new(&ROOT_ENTRY) };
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

/// Counts the calls of one function. Its nodes share it with the tracker.
#[derive(Default)]
pub(crate) struct Counter {
    /// Back to `ROOT` once tracking has stopped, for a tree that is still running.
    index: Cell<u32>,
    recent: [(Cell<u32>, Cell<u64>); RECENT_CALLERS],
    earlier: RefCell<HashMap<u32, u64>>,
}

struct Entry {
    index: u32,
    caller: *const Entry,
}

struct Tracker {
    functions: Vec<(Tracked, Rc<Counter>)>,
    /// Indexes by name and the address of the place, so that a rebuilt tree keeps its row.
    indexes: HashMap<(Rc<str>, usize), usize>,
    sampler: Sampler,
    stack: Vec<u32>,
}

/// Returns false if tracking is already on.
pub(crate) fn start(sampler: Sampler) -> bool {
    if is_active() {
        return false;
    }
    TRACKER.set(Some(Tracker {
        functions: Vec::new(),
        indexes: HashMap::default(),
        sampler,
        stack: Vec::new(),
    }));
    register(&"<root>".into(), None);
    true
}

fn is_active() -> bool {
    // It is borrowed while the sampler runs.
    TRACKER.with(|tracker| tracker.try_borrow().is_ok_and(|tracker| tracker.is_some()))
}

pub(crate) fn stop() -> Vec<Tracked> {
    let functions = TRACKER.take().map(|tracker| tracker.functions);
    let finish = |(function, counter): (Tracked, Rc<Counter>)| {
        counter.index.set(ROOT);
        (0..RECENT_CALLERS).for_each(|slot| counter.replace_recent(slot, ROOT));
        let callers = counter.earlier.take().into_iter().collect();
        Tracked {
            callers,
            ..function
        }
    };
    functions.into_iter().flatten().map(finish).collect()
}

pub(crate) fn register(name: &Rc<str>, location: Option<Location>) -> Rc<Counter> {
    let address = location.as_ref().map_or(0, |location| {
        location.source.text.as_ptr().addr() + location.span.start as usize
    });
    TRACKER.with_borrow_mut(|tracker| {
        let Some(Tracker {
            functions, indexes, ..
        }) = tracker
        else {
            return Rc::default();
        };
        let index = *indexes
            .entry((name.clone(), address))
            .or_insert(functions.len());
        if index == functions.len() {
            let function = Tracked {
                name: name.clone(),
                location,
                callers: Vec::new(),
            };
            functions
                .push_mut((function, Rc::default()))
                .1
                .index
                .set(index as u32);
        }
        functions[index].1.clone()
    })
}

/// The index of the running function, for an allocator to read.
#[inline(always)]
pub fn current() -> u32 {
    // SAFETY: see the module's invariant.
    unsafe { (*TOP.get()).index }
}

#[cold]
#[inline(never)]
fn sample() {
    TRACKER.with_borrow_mut(|tracker| {
        let Some(Tracker {
            functions,
            sampler,
            stack,
            ..
        }) = tracker
        else {
            return;
        };
        // SAFETY: see the module's invariant; an entry's caller outlives it.
        let entries = std::iter::successors(unsafe { TOP.get().as_ref() }, |entry| unsafe {
            entry.caller.as_ref()
        });
        let indexes = entries.map(|entry| entry.index);
        stack.clear();
        stack.extend(indexes.filter(|&index| index != ROOT && (index as usize) < functions.len()));
        stack.push(ROOT);
        stack.reverse();
        sampler(stack);
    });
    TICK.store(false, Relaxed);
}

impl Counter {
    #[cold]
    #[inline(never)]
    fn replace_recent(&self, slot: usize, new_caller: u32) {
        let (caller, count) = &self.recent[slot];
        if count.get() > 0 {
            *self.earlier.borrow_mut().entry(caller.get()).or_default() += count.take();
        }
        caller.set(new_caller);
    }

    /// Counts a call, unless the caller is not among the recent ones or a sample is due.
    #[inline(always)]
    fn count_quickly(&self) -> bool {
        let caller = current();
        let (recent, count) = &self.recent[caller as usize % RECENT_CALLERS];
        let is_quick = recent.get() == caller && !TICK.load(Relaxed);
        if is_quick {
            count.update(|count| count + 1);
        }
        is_quick
    }

    #[inline(never)]
    fn count_slowly(&self) {
        sample_if_due();
        let caller = current();
        let slot = caller as usize % RECENT_CALLERS;
        if self.recent[slot].0.get() != caller {
            self.replace_recent(slot, caller);
        }
        self.recent[slot].1.update(|count| count + 1);
    }

    /// Counts a call of this function, then runs `work` as it.
    #[inline(always)]
    pub fn call<T>(&self, work: impl FnOnce() -> T) -> T {
        if !self.count_quickly() {
            self.count_slowly();
        }
        self.within(work)
    }

    /// Runs `work` as this function, in a call that was counted before.
    #[inline(always)]
    pub fn resume<T>(&self, work: impl FnOnce() -> T) -> T {
        sample_if_due();
        self.within(work)
    }

    #[inline(always)]
    fn within<T>(&self, work: impl FnOnce() -> T) -> T {
        let entry = Entry {
            index: self.index.get(),
            caller: TOP.get(),
        };
        TOP.set(&entry);
        let result = work();
        sample_if_due();
        TOP.set(entry.caller);
        result
    }
}

#[inline(always)]
fn sample_if_due() {
    if TICK.load(Relaxed) {
        sample();
    }
}

/// A function's body while profiling.
pub(super) struct TrackedBody {
    pub counter: Rc<Counter>,
    pub body: Link,
}

impl TrackedBody {
    #[cold]
    #[inline(never)]
    fn eval_slowly(&self, frame: Frame, vm: &mut Interp) -> Flow {
        self.counter.call(|| self.body.eval(frame, vm))
    }
}

impl Node for TrackedBody {
    #[inline(always)]
    fn eval(&self, frame: Frame, vm: &mut Interp) -> Flow {
        if !self.counter.count_quickly() {
            return self.eval_slowly(frame, vm);
        }
        self.counter.within(|| self.body.eval(frame, vm))
    }
}

pub(crate) fn during_collection(collect: fn()) {
    match is_active() {
        true => register(&"<cycle collection>".into(), None).call(collect),
        false => collect(),
    }
}
