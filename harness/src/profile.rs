//! A sampled profile: the ticker that asks for samples, their sums, and the finished record.

use std::collections::HashMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::allocations::Memory;

/// The mean time between samples, in microseconds.
const TICK_MICROS: u64 = 500;
/// Deeper stacks keep their outer frames and their innermost one.
const MAX_TREE_DEPTH: usize = 200;

/// Calls a function on another thread at slightly random intervals, until it is dropped.
pub struct Ticker {
    stop: mpsc::Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Ticker {
    pub fn start(tick: impl Fn() + Send + 'static) -> std::io::Result<Self> {
        let (stop, stopped) = mpsc::channel();
        // A fixed period could fall into step with a loop in the program.
        let pause = || Duration::from_micros(fastrand::u64(TICK_MICROS / 2..TICK_MICROS * 3 / 2));
        let thread = std::thread::Builder::new().spawn(move || {
            while stopped.recv_timeout(pause()) == Err(RecvTimeoutError::Timeout) {
                tick();
            }
        })?;
        Ok(Self {
            stop,
            thread: Some(thread),
        })
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        if self.stop.send(()).is_ok() {
            self.thread.take().map(JoinHandle::join);
        }
    }
}

/// Where a program's time and memory went. Times are in milliseconds.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub title: String,
    pub samples: u64,
    pub functions: Vec<Function>,
    pub calls: Vec<Call>,
    /// The call tree. A frame comes after its parent.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: String,
    /// `file:line`, unless it is built in.
    pub location: Option<String>,
    pub calls: u64,
    pub memory: Memory,
    pub self_time: f64,
    /// Includes its callees, and counts recursion once.
    pub total_time: f64,
}

/// How often one function called another, by their indexes.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub caller: usize,
    pub callee: usize,
    pub count: u64,
}

/// A function as reached by one path of calls.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub parent: Option<usize>,
    pub function: usize,
    pub self_time: f64,
}

impl Profile {
    /// The sampled time. Never quite zero, so that shares of it are defined.
    pub fn duration(&self) -> f64 {
        self.functions
            .iter()
            .map(|function| function.self_time)
            .sum::<f64>()
            .max(f64::MIN_POSITIVE)
    }

    /// The functions that ran with their indexes, the most self time first.
    pub fn ranked(&self) -> Vec<(usize, &Function)> {
        let mut ranked: Vec<_> = self.functions.iter().enumerate().collect();
        ranked.retain(|(_, function)| function.calls > 0 || function.total_time > 0.0);
        ranked.sort_by(|(_, a), (_, b)| {
            b.self_time
                .total_cmp(&a.self_time)
                .then(b.calls.cmp(&a.calls))
        });
        ranked
    }
}

/// Sums sampled stacks.
#[derive(Default)]
pub struct Stacks {
    samples: u64,
    times: Vec<Times>,
    frames: Vec<Frame>,
    frame_index: HashMap<(Option<usize>, usize), usize>,
}

#[derive(Clone, Copy, Default)]
struct Times {
    own: f64,
    total: f64,
    /// The last sample that was added to `total`.
    counted_in: u64,
}

impl Stacks {
    /// Charges `elapsed` ms to a stack of function indexes, outermost first. Weighting by time,
    /// not by ticks, keeps a long native call from being undercounted.
    pub fn add(&mut self, stack: impl IntoIterator<Item = usize>, elapsed: f64) {
        self.samples += 1;
        let (mut frame, mut depth, mut innermost) = (None, 0, None);
        for function in stack {
            if function >= self.times.len() {
                self.times.resize(function + 1, Times::default());
            }
            let times = &mut self.times[function];
            if std::mem::replace(&mut times.counted_in, self.samples) != self.samples {
                times.total += elapsed;
            }
            // A function that calls itself is one frame, however deep it goes.
            if innermost.replace(function) != Some(function) && depth < MAX_TREE_DEPTH {
                frame = Some(self.child(frame, function));
                depth += 1;
            }
        }
        let Some((function, mut frame)) = innermost.zip(frame) else {
            return;
        };
        if self.frames[frame].function != function {
            frame = self.child(Some(frame), function);
        }
        self.frames[frame].self_time += elapsed;
        self.times[function].own += elapsed;
    }

    fn child(&mut self, parent: Option<usize>, function: usize) -> usize {
        *self
            .frame_index
            .entry((parent, function))
            .or_insert_with(|| {
                self.frames.push(Frame {
                    parent,
                    function,
                    self_time: 0.0,
                });
                self.frames.len() - 1
            })
    }

    /// Fills in the times of `functions`, which must cover every index that was sampled.
    pub fn into_profile(
        self,
        title: String,
        mut functions: Vec<Function>,
        calls: Vec<Call>,
    ) -> Profile {
        for (function, times) in functions.iter_mut().zip(&self.times) {
            (function.self_time, function.total_time) = (times.own, times.total);
        }
        Profile {
            title,
            samples: self.samples,
            functions,
            calls,
            frames: self.frames,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recursion_is_counted_once_however_deep() {
        let mut stacks = Stacks::default();
        stacks.add([0, 1, 1, 2, 1], 3.0);
        stacks.add([0].into_iter().chain([1, 2].repeat(5_000)).chain([3]), 1.0);
        let profile = stacks.into_profile(String::new(), vec![Function::default(); 4], Vec::new());
        let times: Vec<_> = profile
            .functions
            .iter()
            .map(|f| (f.self_time, f.total_time))
            .collect();
        assert_eq!(times, [(0.0, 4.0), (3.0, 4.0), (0.0, 4.0), (1.0, 1.0)]);
        assert_eq!(profile.frames.len(), MAX_TREE_DEPTH + 1);
    }
}
