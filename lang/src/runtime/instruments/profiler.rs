//! What a sampling profiler needs from a running script: its call stack and call counts.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use foldhash::HashMap;

use super::{Instrument, Interp};
use crate::diagnostic::Location;
use crate::error::Result;
use crate::value::{Library, Native};

/// The index that stands for whatever was running when the profile began.
pub const ROOT: u32 = 0;

/// How many callers of a function are counted without a search.
const RECENT_CALLERS: usize = 4;

/// How a profiler's caller takes part.
pub struct Sampling {
    /// A ticker sets this. The next call or return then samples the stack as it was at the tick.
    pub tick: Arc<AtomicBool>,
    /// Is kept at the index of the running function, for an allocator to read.
    pub running: Arc<AtomicU32>,
    pub sampler: Sampler,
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

/// The running functions.
struct CallStack {
    tick: Arc<AtomicBool>,
    running: Arc<AtomicU32>,
    /// All but the innermost, outermost first.
    callers: RefCell<Vec<u32>>,
    /// None once the profile has ended, for a tree that is still running.
    sampler: RefCell<Option<Sampler>>,
}

/// A function's name and the address of its source, so that a rebuilt tree keeps its row.
type Place = (Rc<str>, usize);

pub(crate) struct Profiler {
    stack: Rc<CallStack>,
    functions: RefCell<Vec<(Tracked, Rc<Probe>)>>,
    by_place: RefCell<HashMap<Place, Rc<Probe>>>,
    by_native: RefCell<HashMap<usize, Rc<Probe>>>,
}

/// Reports the calls of one function.
pub(crate) struct Probe {
    stack: Rc<CallStack>,
    index: u32,
    recent: [(Cell<u32>, Cell<u64>); RECENT_CALLERS],
    earlier: RefCell<HashMap<u32, u64>>,
}

impl Interp {
    /// Runs `work` while tracking calls, and gives the functions by index.
    pub fn profile<T>(
        &mut self,
        sampling: Sampling,
        work: impl FnOnce(&mut Interp) -> T,
    ) -> Result<(T, Vec<Tracked>)> {
        let profiler = Rc::new(Profiler {
            stack: Rc::new(CallStack {
                tick: sampling.tick,
                running: sampling.running,
                callers: RefCell::default(),
                sampler: RefCell::new(Some(sampling.sampler)),
            }),
            functions: RefCell::default(),
            by_place: RefCell::default(),
            by_native: RefCell::default(),
        });
        profiler.probe(&"<root>".into(), None);
        let outcome = self.instrumented(Instrument::Profiler(profiler.clone()), |interp| {
            let observer = profiler.clone();
            interp.heap.observer = Some(Rc::new(move |collect| {
                observer
                    .probe(&"<cycle collection>".into(), None)
                    .call(collect);
            }));
            let outcome = work(interp);
            interp.heap.observer = None;
            outcome
        });
        profiler.stack.sampler.take();
        let finish = |(function, probe): (Tracked, Rc<Probe>)| {
            (0..RECENT_CALLERS).for_each(|slot| probe.replace_recent(slot, ROOT));
            let callers = probe.earlier.take().into_iter().collect();
            Tracked {
                callers,
                ..function
            }
        };
        let functions = profiler.functions.take().into_iter().map(finish);
        Ok((outcome?, functions.collect()))
    }
}

impl Profiler {
    pub fn probe(&self, name: &Rc<str>, location: Option<Location>) -> Rc<Probe> {
        let address = |at: &Location| at.source.text.as_ptr().addr() + at.span.start as usize;
        let place = (name.clone(), location.as_ref().map_or(0, address));
        let mut by_place = self.by_place.borrow_mut();
        let probe = by_place.entry(place).or_insert_with(|| {
            let mut functions = self.functions.borrow_mut();
            let probe = Rc::new(Probe {
                stack: self.stack.clone(),
                index: functions.len() as u32,
                recent: Default::default(),
                earlier: RefCell::default(),
            });
            let (name, callers) = (name.clone(), Vec::new());
            functions.push((
                Tracked {
                    name,
                    location,
                    callers,
                },
                probe.clone(),
            ));
            probe
        });
        probe.clone()
    }

    #[inline]
    pub(super) fn probe_native(&self, native: &'static Native, library: &Library) -> Rc<Probe> {
        let address = std::ptr::from_ref(native).addr();
        let known = self.by_native.borrow().get(&address).cloned();
        known.unwrap_or_else(|| {
            let probe = self.probe(&library.full_name(native).into(), None);
            self.by_native.borrow_mut().insert(address, probe.clone());
            probe
        })
    }
}

impl CallStack {
    #[inline]
    fn sample_if_due(&self) {
        if self.tick.load(Relaxed) {
            self.sample();
        }
    }

    #[cold]
    #[inline(never)]
    fn sample(&self) {
        if let Some(sampler) = &mut *self.sampler.borrow_mut() {
            let mut stack = self.callers.borrow_mut();
            stack.push(self.running.load(Relaxed));
            sampler(&stack);
            stack.pop();
        }
        self.tick.store(false, Relaxed);
    }
}

impl Probe {
    #[cold]
    #[inline(never)]
    fn replace_recent(&self, slot: usize, new_caller: u32) {
        let (caller, count) = &self.recent[slot];
        if count.get() > 0 {
            *self.earlier.borrow_mut().entry(caller.get()).or_default() += count.take();
        }
        caller.set(new_caller);
    }

    /// Counts a call of this function, then runs `work` as it.
    #[inline(always)]
    pub fn call<T>(&self, work: impl FnOnce() -> T) -> T {
        let caller = self.stack.running.load(Relaxed);
        let slot = caller as usize % RECENT_CALLERS;
        if self.recent[slot].0.get() != caller {
            self.replace_recent(slot, caller);
        }
        self.recent[slot].1.update(|count| count + 1);
        self.resume(work)
    }

    /// Runs `work` as this function, in a call that was counted before.
    #[inline(always)]
    pub fn resume<T>(&self, work: impl FnOnce() -> T) -> T {
        let stack = &*self.stack;
        stack.sample_if_due();
        let caller = stack.running.load(Relaxed);
        stack.callers.borrow_mut().push(caller);
        stack.running.store(self.index, Relaxed);
        let result = work();
        stack.sample_if_due();
        stack.callers.borrow_mut().pop();
        stack.running.store(caller, Relaxed);
        result
    }
}
