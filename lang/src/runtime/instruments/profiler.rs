//! What a sampling profiler needs from a running script: its line, its call stack and call counts.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::{Instrument, Interp};
use crate::diagnostic::Location;
use crate::error::Result;
use crate::heap::Observer;
use crate::value::{Library, Native};

/// The function that stands for whatever was running when the profile began.
pub const ROOT: u32 = 0;
/// The line that stands for all that is outside the profiled code.
pub const NO_LINE: u32 = 0;

/// More calls than fit on the stack of a script.
const MAX_DEPTH: usize = 1 << 17;
/// How many pairs of caller and callee, and how many natives, are found without a search.
const RECENT_CALLS: usize = 4096;
const RECENT_NATIVES: usize = 256;

/// How a profiler's caller takes part.
pub struct Sampling {
    /// A ticker adds the time that has passed. The next call or return charges it to the stack,
    /// which has not changed since the tick.
    pub owed: Arc<AtomicU64>,
    /// Is kept at the index of the running function, for an allocator to read.
    pub running: Arc<AtomicU32>,
    pub sampler: Sampler,
    /// Is given each collection of cycles to run.
    pub collector: Observer,
}

/// Is given the stack of function indexes, outermost first, and the time owed to it.
pub type Sampler = Box<dyn FnMut(&mut dyn Iterator<Item = u32>, u64)>;

/// What the indexes of a profile stand for, and its calls.
pub struct Tracked {
    /// Functions, natives, the top levels of files, and the cycle collector.
    pub functions: Vec<TrackedFunction>,
    /// A function and the number of a line in its source. [`NO_LINE`] comes first.
    pub lines: Vec<(u32, usize)>,
    pub calls: Calls,
}

/// How often each caller called each callee.
pub type Calls = HashMap<(u32, u32), u64>;

pub struct TrackedFunction {
    pub name: Rc<str>,
    /// None for what is not written in Kiwi.
    pub location: Option<Location>,
}

/// A function's name and the address of its source, so that a rebuilt tree keeps its row.
type Place = (Rc<str>, usize);

pub(crate) struct Profiler {
    owed: Arc<AtomicU64>,
    running: Arc<AtomicU32>,
    line: Arc<AtomicU32>,
    /// The first `depth` are the running functions but the innermost, outermost first.
    callers: Box<[Cell<u32>; MAX_DEPTH]>,
    depth: Cell<usize>,
    /// None once the profile has ended, for a tree that is still running.
    sampler: RefCell<Option<Sampler>>,
    recent_calls: Box<[Tally; RECENT_CALLS]>,
    calls: RefCell<Calls>,
    /// Each has a native's address and its index.
    recent_natives: Box<[Cell<(usize, u32)>; RECENT_NATIVES]>,
    natives: RefCell<HashMap<usize, u32>>,
    functions: RefCell<IndexMap<Place, Option<Location>>>,
    lines: RefCell<IndexSet<(u32, usize)>>,
}

/// A caller and a callee, and a count that is not yet in `calls`.
#[derive(Clone, Default)]
struct Tally {
    pair: Cell<(u32, u32)>,
    count: Cell<u64>,
}

/// Reports the calls of one function. It has all that a call writes to one step away.
pub(crate) struct Probe<'p> {
    profiler: &'p Profiler,
    owed: &'p AtomicU64,
    running: &'p AtomicU32,
    line: &'p AtomicU32,
    function: u32,
    /// That of its last caller, unless another pair has taken it over.
    tally: Cell<&'p Tally>,
}

fn table<T: Default + Clone, const N: usize>() -> Box<[T; N]> {
    let table = vec![T::default(); N].try_into();
    table.unwrap_or_else(|_| unreachable!("it has that length"))
}

impl Interp {
    /// Holds the index of the line that is running, for another thread to read during a profile.
    pub fn running_line(&self) -> Arc<AtomicU32> {
        self.line.clone()
    }

    /// Runs `work` while tracking its lines and calls.
    pub fn profile<T>(
        &mut self,
        sampling: Sampling,
        work: impl FnOnce(&mut Interp) -> T,
    ) -> Result<(T, Tracked)> {
        let profiler = Rc::new(Profiler {
            owed: sampling.owed,
            running: sampling.running,
            line: self.line.clone(),
            callers: table(),
            depth: Cell::new(0),
            sampler: RefCell::new(Some(sampling.sampler)),
            recent_calls: table(),
            calls: RefCell::default(),
            recent_natives: table(),
            natives: RefCell::default(),
            functions: RefCell::default(),
            lines: RefCell::default(),
        });
        profiler.line(profiler.function(&"<root>".into(), None), 0);
        let collection = profiler.function(&"<cycle collection>".into(), None);
        let outcome = self.instrumented(Instrument::Profiler(profiler.clone()), |interp| {
            let profiler = profiler.clone();
            interp.heap.observer = Some(Rc::new(move |collect| {
                profiler
                    .probe(collection)
                    .call(|| (sampling.collector)(collect));
            }));
            let outcome = work(interp);
            interp.heap.observer = None;
            outcome
        })?;
        profiler.probe(ROOT).sample_if_due();
        profiler.sampler.take();
        let functions = profiler.functions.take().into_iter();
        let functions = functions.map(|((name, _), location)| TrackedFunction { name, location });
        let tracked = Tracked {
            functions: functions.collect(),
            lines: profiler.lines.take().into_iter().collect(),
            calls: profiler.take_calls(),
        };
        Ok((outcome, tracked))
    }

    /// Runs `work` without a profile counting its calls.
    pub fn uncounted<T>(&mut self, work: impl FnOnce(&mut Interp) -> T) -> T {
        let Some(Instrument::Profiler(profiler)) = self.instrument.clone() else {
            return work(self);
        };
        let calls = profiler.take_calls();
        let outcome = work(self);
        profiler.take_calls();
        profiler.calls.replace(calls);
        outcome
    }
}

impl Profiler {
    /// The index of a function.
    pub fn function(&self, name: &Rc<str>, location: Option<Location>) -> u32 {
        let address = |at: &Location| at.source.text.as_ptr().addr() + at.span.start as usize;
        let place = (name.clone(), location.as_ref().map_or(0, address));
        self.functions.borrow_mut().insert_full(place, location).0 as u32
    }

    /// The index of a function's line.
    pub fn line(&self, function: u32, number: usize) -> u32 {
        let mut lines = self.lines.borrow_mut();
        lines.insert_full((function, number)).0 as u32
    }

    #[inline]
    pub(super) fn native(&self, native: &'static Native, library: &Library) -> u32 {
        let address = std::ptr::from_ref(native).addr();
        let recent = &self.recent_natives[address / align_of::<Native>() % RECENT_NATIVES];
        if recent.get().0 != address {
            recent.set((address, self.find_native(native, library)));
        }
        recent.get().1
    }

    #[cold]
    fn find_native(&self, native: &'static Native, library: &Library) -> u32 {
        let mut natives = self.natives.borrow_mut();
        let entry = natives.entry(std::ptr::from_ref(native).addr());
        *entry.or_insert_with(|| self.function(&library.full_name(native).into(), None))
    }

    #[inline]
    pub fn probe(&self, function: u32) -> Probe<'_> {
        Probe {
            profiler: self,
            owed: &self.owed,
            running: &self.running,
            line: &self.line,
            function,
            tally: Cell::new(self.tally(self.running.load(Relaxed), function)),
        }
    }

    /// Where the calls from `caller` to `callee` are being counted.
    #[inline]
    fn tally(&self, caller: u32, callee: u32) -> &Tally {
        let tally = &self.recent_calls[(caller as usize * 65 + callee as usize) % RECENT_CALLS];
        if tally.pair.get() != (caller, callee) {
            self.flush(tally);
            tally.pair.set((caller, callee));
        }
        tally
    }

    #[cold]
    #[inline(never)]
    fn flush(&self, tally: &Tally) {
        if tally.count.get() > 0 {
            *self.calls.borrow_mut().entry(tally.pair.get()).or_default() += tally.count.take();
        }
    }

    fn take_calls(&self) -> Calls {
        let used = self.recent_calls.iter().filter(|it| it.count.get() > 0);
        used.for_each(|tally| self.flush(tally));
        self.calls.take()
    }

    /// The time that this takes belongs to no line and no stack.
    #[cold]
    #[inline(never)]
    fn sample(&self) {
        let line = self.line.swap(NO_LINE, Relaxed);
        if let Some(sampler) = &mut *self.sampler.borrow_mut() {
            let callers = self.callers.iter().take(self.depth.get()).map(Cell::get);
            let mut stack = callers.chain([self.running.load(Relaxed)]);
            sampler(&mut stack, self.owed.load(Relaxed));
        }
        self.owed.store(0, Relaxed);
        self.line.store(line, Relaxed);
    }
}

impl Probe<'_> {
    /// Counts a call of the function, then runs `work` as it.
    #[inline(always)]
    pub fn call<T>(&self, work: impl FnOnce() -> T) -> T {
        let (caller, mut tally) = (self.running.load(Relaxed), self.tally.get());
        if tally.pair.get() != (caller, self.function) {
            std::hint::cold_path();
            tally = self.profiler.tally(caller, self.function);
            self.tally.set(tally);
        }
        tally.count.update(|count| count + 1);
        self.resume(work)
    }

    /// Runs `work` as the function, in a call that was counted before.
    #[inline(always)]
    pub fn resume<T>(&self, work: impl FnOnce() -> T) -> T {
        self.sample_if_due();
        let (profiler, running) = (self.profiler, self.running);
        let (caller, line) = (running.load(Relaxed), self.line.load(Relaxed));
        let depth = profiler.depth.get();
        running.store(self.function, Relaxed);
        profiler.depth.set(depth + 1);
        profiler.callers[depth % MAX_DEPTH].set(caller);
        let result = work();
        self.sample_if_due();
        let Probe {
            profiler,
            running,
            line: running_line,
            ..
        } = *self;
        profiler.depth.set(depth);
        running.store(caller, Relaxed);
        running_line.store(line, Relaxed);
        result
    }

    #[inline(always)]
    fn sample_if_due(&self) {
        if self.owed.load(Relaxed) != 0 {
            self.profiler.sample();
        }
    }
}
