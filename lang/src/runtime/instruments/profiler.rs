//! What a sampling profiler needs from a running script: its line, its call stack and call counts.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::position::{self, Mark, NO_LINE, POSITION};
use super::{Instrument, Interp};
use crate::diagnostic::Location;
use crate::error::Result;
use crate::heap::Observer;
use crate::value::{Library, Native, Value};

/// More calls than fit on the stack of a script.
const MAX_DEPTH: usize = 1 << 17;
/// How many pairs of caller and callee, and how many natives, are found without a search.
const RECENT_CALLS: usize = 4096;
const RECENT_NATIVES: usize = 256;

/// How a profiler's caller takes part, besides ticking the [`POSITION`].
pub struct Sampling {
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

/// An interpreter keeps one for all its profiles, because a generator may outlive the profile for
/// which its tree was built.
pub(crate) struct Profiler {
    /// By depth: the running functions but the innermost.
    callers: Box<[Cell<u32>; MAX_DEPTH]>,
    /// None between profiles.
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

/// Reports the calls of one function.
pub(crate) struct Probe<'p> {
    profiler: &'p Profiler,
    function: u32,
    /// That of its last caller, unless another pair has taken it over.
    tally: Cell<&'p Tally>,
}

fn table<T: Default + Clone, const N: usize>() -> Box<[T; N]> {
    let table = vec![T::default(); N].try_into();
    table.unwrap_or_else(|_| unreachable!("it has that length"))
}

impl Interp {
    /// Runs `work` while tracking its lines and calls.
    pub fn profile<T>(
        &mut self,
        sampling: Sampling,
        work: impl FnOnce(&mut Interp) -> T,
    ) -> Result<(T, Tracked)> {
        let profiler = self.state::<Rc<Profiler>>().clone();
        let collection = profiler.function(&"<cycle collection>".into(), None);
        let outcome = self.instrumented(Instrument::Profiler(profiler.clone()), |interp| {
            let outer = Mark::here();
            Mark::START.restore();
            profiler.take_calls();
            profiler.sampler.replace(Some(sampling.sampler));
            let observed = profiler.clone();
            interp.heap.observer = Some(Rc::new(move |collect| {
                (observed.probe(collection)).call(|| (sampling.collector)(collect));
            }));
            let outcome = work(interp);
            interp.heap.observer = None;
            profiler.sample_if_due();
            profiler.sampler.take();
            outer.restore();
            outcome
        })?;
        Ok((outcome, profiler.tracked()))
    }

    /// Calls a native as a function of its own. The line stays that of its caller.
    #[inline(always)]
    pub(super) fn call_profiled(
        &mut self,
        native: &'static Native,
        arguments: &[Value],
    ) -> Result<Value> {
        let caller = Mark::here();
        if let Some(Instrument::Profiler(profiler)) = &self.instrument {
            profiler.sample_if_due();
            let function = profiler.native(native, self.library());
            profiler.enter(caller, function, profiler.tally(caller.function, function));
        }
        let result = (native.call)(self, arguments);
        if let Some(Instrument::Profiler(profiler)) = &self.instrument {
            profiler.sample_if_due();
        }
        caller.restore();
        result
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

impl Default for Profiler {
    fn default() -> Profiler {
        let profiler = Profiler {
            callers: table(),
            sampler: RefCell::default(),
            recent_calls: table(),
            calls: RefCell::default(),
            recent_natives: table(),
            natives: RefCell::default(),
            functions: RefCell::default(),
            lines: RefCell::default(),
        };
        profiler.line(profiler.function(&"<root>".into(), None), 0);
        profiler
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
    fn native(&self, native: &'static Native, library: &Library) -> u32 {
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

    pub fn probe(&self, function: u32) -> Probe<'_> {
        Probe {
            profiler: self,
            function,
            tally: Cell::new(&self.recent_calls[0]),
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

    fn tracked(&self) -> Tracked {
        let functions = self.functions.borrow();
        let functions = functions
            .iter()
            .map(|((name, _), location)| TrackedFunction {
                name: name.clone(),
                location: location.clone(),
            });
        Tracked {
            functions: functions.collect(),
            lines: self.lines.borrow().iter().copied().collect(),
            calls: self.take_calls(),
        }
    }

    /// Goes from the caller into the function, and adds one to the tally.
    #[inline(always)]
    fn enter(&self, caller: Mark, function: u32, tally: &Tally) {
        // Both addresses are found before either store, so that later loads wait only once.
        let top = &self.callers[caller.depth as usize % MAX_DEPTH];
        tally.count.update(|count| count + 1);
        top.set(caller.function);
        caller.descend(function);
    }

    #[inline(always)]
    fn sample_if_due(&self) {
        if position::owed() != 0 {
            self.sample();
        }
    }

    /// The time that this takes belongs to no line and no stack.
    #[cold]
    #[inline(never)]
    fn sample(&self) {
        let here = Mark::here();
        position::show_line(NO_LINE);
        if let Some(sampler) = &mut *self.sampler.borrow_mut() {
            let callers = self.callers.iter().take(here.depth as usize).map(Cell::get);
            sampler(&mut callers.chain([here.function]), position::owed());
        }
        POSITION.with(|position| position.owed.store(0, Relaxed));
        here.restore();
    }
}

impl Probe<'_> {
    /// Counts a call of the function, then runs `work` as it.
    #[inline(always)]
    pub fn call<T>(&self, work: impl FnOnce() -> T) -> T {
        if position::owed() != 0 || self.tally.get().pair.get() != self.pair() {
            self.catch_up();
        }
        self.run(self.tally.get(), work)
    }

    /// Runs `work` as the function, in a call that was counted before.
    #[inline(always)]
    pub fn resume<T>(&self, work: impl FnOnce() -> T) -> T {
        self.profiler.sample_if_due();
        self.run(&Tally::default(), work)
    }

    #[inline(always)]
    fn run<T>(&self, tally: &Tally, work: impl FnOnce() -> T) -> T {
        let caller = Mark::here();
        self.profiler.enter(caller, self.function, tally);
        let result = work();
        self.profiler.sample_if_due();
        caller.restore();
        result
    }

    /// The running function, and this one.
    #[inline(always)]
    fn pair(&self) -> (u32, u32) {
        (position::function(), self.function)
    }

    #[cold]
    #[inline(never)]
    fn catch_up(&self) {
        self.profiler.sample_if_due();
        let (caller, callee) = self.pair();
        self.tally.set(self.profiler.tally(caller, callee));
    }
}
