//! Sums sampled stacks into the times of functions, and into a call tree.

use std::collections::HashMap;

use super::{Frame, Function};

/// A deeper stack keeps this many outer frames, a mark and its innermost frame.
const MAX_TREE_DEPTH: usize = 200;
/// Stands for the mark until the functions are known.
const CUT: usize = usize::MAX;

#[derive(Default)]
pub struct Stacks {
    samples: u64,
    times: Vec<Times>,
    frames: Vec<Frame>,
    /// Where a call of a function leads from a frame.
    next: HashMap<(Option<usize>, usize), usize>,
}

#[derive(Clone, Copy, Default)]
struct Times {
    own: f64,
    total: f64,
    /// The last sample that was added to `total`.
    counted_in: u64,
}

impl Stacks {
    /// Charges `elapsed` ms to a stack of function indexes, outermost first.
    pub fn add(&mut self, stack: impl IntoIterator<Item = usize>, elapsed: f64) {
        self.samples += 1;
        let (mut frame, mut innermost) = (None, None);
        for function in stack {
            if function >= self.times.len() {
                self.times.resize(function + 1, Times::default());
            }
            let times = &mut self.times[function];
            if std::mem::replace(&mut times.counted_in, self.samples) != self.samples {
                times.total += elapsed;
            }
            let is_cut = frame.is_some_and(|at: usize| self.frames[at].function == CUT);
            if innermost.replace(function) != Some(function) && !is_cut {
                frame = Some(self.follow(frame, function));
            }
        }
        let Some((function, mut frame)) = innermost.zip(frame) else {
            return;
        };
        if self.frames[frame].function == CUT {
            frame = self.follow(Some(frame), function);
        }
        self.frames[frame].self_time += elapsed;
        self.times[function].own += elapsed;
    }

    fn follow(&mut self, from: Option<usize>, function: usize) -> usize {
        if let Some(&frame) = self.next.get(&(from, function)) {
            return frame;
        }
        let outwards = std::iter::successors(from, |&frame| self.frames[frame].parent);
        let path: Vec<usize> = outwards.collect();
        let function_of = |frame: Option<usize>| frame.map(|at| self.frames[at].function);
        // Recursion goes back to where this caller first made this call, so every call shown is real.
        let is_same_call = |&frame: &usize| {
            let Frame { parent, .. } = self.frames[frame];
            function_of(Some(frame)) == Some(function) && function_of(parent) == function_of(from)
        };
        let frame = match path.iter().copied().find(is_same_call) {
            Some(outer) => outer,
            None if path.len() == MAX_TREE_DEPTH && function != CUT => self.follow(from, CUT),
            None => {
                self.frames.push(Frame {
                    parent: from,
                    function,
                    self_time: 0.0,
                });
                self.frames.len() - 1
            }
        };
        self.next.insert((from, function), frame);
        frame
    }

    /// Gives the call tree, and fills in the times of `functions`, which cover every sampled index.
    pub fn finish(mut self, functions: &mut Vec<Function>) -> Vec<Frame> {
        for (function, times) in functions.iter_mut().zip(&self.times) {
            (function.self_time, function.total_time) = (times.own, times.total);
        }
        for frame in self.frames.iter_mut().filter(|it| it.function == CUT) {
            frame.function = functions.len();
        }
        functions.push(Function {
            name: "<frames cut>".into(),
            ..Function::default()
        });
        self.frames
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn recursion_is_folded_and_counted_once_however_deep() {
        let mut stacks = Stacks::default();
        stacks.add([0, 1, 1, 2, 1], 3.0);
        stacks.add([0].into_iter().chain([1, 2].repeat(5_000)).chain([3]), 1.0);
        let mut functions = vec![Function::default(); 4];
        let frames = stacks.finish(&mut functions);
        let times = functions.iter().map(|it| (it.self_time, it.total_time));
        let times: Vec<_> = times.take(4).collect();
        assert_eq!(times, [(0.0, 4.0), (3.0, 4.0), (0.0, 4.0), (1.0, 1.0)]);
        assert_eq!(frames.len(), 5);
    }

    #[test]
    fn every_call_in_the_tree_was_made_or_is_marked_as_cut() {
        let mut random = fastrand::Rng::with_seed(1);
        for width in [3, 10, 1_000] {
            let (mut stacks, mut made) = (Stacks::default(), HashSet::new());
            for _ in 0..50 {
                let depth = random.usize(1..400);
                let stack: Vec<_> = (0..depth).map(|_| random.usize(..width)).collect();
                made.extend(stack.windows(2).map(|pair| (pair[0], pair[1])));
                stacks.add(stack, 1.0);
            }
            let frames = stacks.finish(&mut vec![Function::default(); width]);
            for frame in &frames {
                let Some(parent) = frame.parent else { continue };
                let call = (frames[parent].function, frame.function);
                assert!(made.contains(&call) || call.0 == width || call.1 == width);
            }
            assert_eq!(frames.iter().map(|it| it.self_time).sum::<f64>(), 50.0);
        }
    }
}
