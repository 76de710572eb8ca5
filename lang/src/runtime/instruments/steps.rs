//! Steps: an exact count of the work that a script asks for, by line.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use indexmap::IndexMap;

use super::{Instrument, Interp};
use crate::error::Result;
use crate::heap::meter::{self, STEP};
use crate::source::{Source, Span};
use crate::syntax::ast::Name;
use crate::value::{Native, Value};

/// Counts of different versions cannot be compared. Raise it with any change to what is charged.
pub const STEPS_VERSION: u32 = 1;

/// What entering a function costs, in steps.
const CALL: u64 = 3;

/// Once there are this many paths of calls, a further one counts as part of its caller.
const MAX_PATHS: usize = 5_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Steps {
    pub total: u64,
    /// The lines that did any work, in the order they were first built.
    pub lines: Vec<LineSteps>,
    /// The call tree. A path comes after its parent, and recursion goes back to the outer call.
    pub paths: Vec<PathSteps>,
}

/// A function as reached by one path of calls.
#[derive(Clone, Debug, PartialEq)]
pub struct PathSteps {
    pub parent: Option<usize>,
    /// The file and line that call it. A call from Rust has none.
    pub site: Option<(String, usize)>,
    /// Where the function starts.
    pub file: String,
    pub line: usize,
    pub function: String,
    /// Without those of recursion.
    pub calls: u64,
    /// Without those of its callees.
    pub steps: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LineSteps {
    /// As messages call it.
    pub file: String,
    /// From 1.
    pub line: usize,
    pub function: String,
    pub steps: u64,
    /// How often a statement or a test on it began.
    pub runs: u64,
}

/// What one line of one function has done.
#[derive(Default)]
pub(crate) struct Tally {
    /// Its position among the lines.
    index: usize,
    /// In the meter's units.
    work: Cell<u64>,
    runs: Cell<u64>,
}

/// A calling line and the line on which the callee starts, by their positions.
type Edge = (Option<usize>, usize);

struct Path {
    parent: Option<usize>,
    edge: Edge,
    calls: u64,
    work: u64,
}

#[derive(Default)]
struct CallTree {
    paths: Vec<Path>,
    /// Where a call leads from a path.
    next: foldhash::HashMap<(Option<usize>, Edge), Option<usize>>,
    current: Option<usize>,
    /// The meter when the current path was last charged.
    reading: u64,
}

impl CallTree {
    /// Makes a path the current one, and gives the one before.
    fn switch_to(&mut self, path: Option<usize>) -> Option<usize> {
        let work = meter::work() - std::mem::replace(&mut self.reading, meter::work());
        if let Some(current) = self.current {
            self.paths[current].work += work;
        }
        std::mem::replace(&mut self.current, path)
    }

    fn enter(&mut self, edge: Edge) -> Option<usize> {
        let (parent, paths) = (self.current, &mut self.paths);
        let path = *self.next.entry((parent, edge)).or_insert_with(|| {
            let outer = std::iter::successors(parent, |&path| paths[path].parent)
                .find(|&path| paths[path].edge.1 == edge.1);
            if outer.is_some() || paths.len() >= MAX_PATHS {
                return outer.or(parent);
            }
            paths.push(Path {
                parent,
                edge,
                calls: 0,
                work: 0,
            });
            Some(paths.len() - 1)
        });
        if let Some(path) = path.filter(|&path| paths[path].parent == parent) {
            paths[path].calls += 1;
        }
        self.switch_to(path)
    }
}

#[derive(Default)]
pub(crate) struct StepCounter {
    tree: RefCell<CallTree>,
    lines: RefCell<IndexMap<(String, usize, Name), Rc<Tally>>>,
    /// The line to which the meter's next movement belongs.
    current: Cell<Option<Rc<Tally>>>,
    /// The meter when the current line was last charged.
    reading: Cell<u64>,
}

impl StepCounter {
    pub fn line(&self, source: &Source, span: Span, function: &Name) -> Rc<Tally> {
        let key = (source.name.clone(), source.line(span), function.clone());
        let mut lines = self.lines.borrow_mut();
        let tally = Tally {
            index: lines.len(),
            ..Tally::default()
        };
        lines.entry(key).or_insert(tally.into()).clone()
    }

    /// Makes a line the current one, and gives the one before.
    #[inline]
    fn switch_to(&self, line: Option<Rc<Tally>>) -> Option<Rc<Tally>> {
        let before = self.current.replace(line);
        let work = meter::work() - self.reading.replace(meter::work());
        if let Some(before) = &before {
            before.work.update(|sum| sum + work);
        }
        before
    }

    /// Notes that something of this many steps begins on a line.
    #[inline]
    pub fn count(&self, line: &Rc<Tally>, steps: u64) {
        line.runs.update(|runs| runs + 1);
        self.switch_to(Some(line.clone()));
        meter::charge_steps(steps as usize);
    }

    /// Runs a function that starts on this line, then goes back to its caller's.
    #[inline]
    pub fn call<T>(&self, line: &Rc<Tally>, work: impl FnOnce() -> T) -> T {
        // The line that calls pays for the call. A call from Rust has none.
        let caller = self.switch_to(Some(line.clone()));
        let payer = caller.as_ref().unwrap_or(line);
        payer.work.update(|sum| sum + CALL * STEP);
        let edge = (caller.as_ref().map(|caller| caller.index), line.index);
        let outer = self.tree.borrow_mut().enter(edge);
        let result = work();
        self.tree.borrow_mut().switch_to(outer);
        self.switch_to(caller);
        result
    }
}

pub(super) fn charging_native(
    native: &Native,
    arguments: &[Value],
    interp: &mut Interp,
) -> Result<Value> {
    meter::charge_steps(CALL as usize);
    (native.call)(interp, arguments)
}

impl Interp {
    /// Counts the steps of the Kiwi code that `work` calls.
    pub fn count_steps<T>(
        &mut self,
        work: impl FnOnce(&mut Interp) -> Result<T>,
    ) -> Result<(T, Steps)> {
        let counter = Rc::new(StepCounter::default());
        let result = self.instrumented(Instrument::Steps(counter.clone()), work)??;
        let mut steps = Steps::default();
        let lines = counter.lines.take();
        for path in counter.tree.take().paths {
            let key = |index: usize| lines.keys()[index].clone();
            let (file, line, function) = key(path.edge.1);
            steps.paths.push(PathSteps {
                parent: path.parent,
                site: path.edge.0.map(key).map(|(file, line, _)| (file, line)),
                file,
                line,
                function: function.to_string(),
                calls: path.calls,
                steps: path.work.div_ceil(STEP) + path.calls * CALL,
            });
        }
        for ((file, line, function), tally) in lines {
            let line = LineSteps {
                file,
                line,
                function: function.to_string(),
                steps: tally.work.get().div_ceil(STEP),
                runs: tally.runs.get(),
            };
            steps.total += line.steps;
            steps.lines.extend((line.steps > 0).then_some(line));
        }
        Ok((result, steps))
    }
}
