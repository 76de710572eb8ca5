//! Charges each change in steps to the line that answers for it.
//!
//! A line often does more only because another tells it to. Its change then goes to the edit that
//! controls it or, if its function is merely called more, to the lines that call that.

use std::collections::{BTreeMap, HashMap};

use super::matching::{Line, Matching, Tally, words};
use super::{Place, Steps};
use crate::record::Cause;

/// Figures that differ by less than this share count as equal.
const TOLERANCE: f64 = 0.02;

#[derive(Default)]
struct Function {
    calls: [u64; 2],
    /// Its lines, and those among them that are edited. All lines are positions in the matching.
    lines: Vec<usize>,
    edits: Vec<usize>,
    /// The lines that call it, with the steps of those calls on each side.
    callers: BTreeMap<usize, [f64; 2]>,
}

/// What a line answers for: the old steps, and how they have changed.
#[derive(Clone, Copy, Default)]
struct Charge {
    before: f64,
    change: f64,
}

struct Blame<'m> {
    matching: &'m Matching,
    functions: Vec<Function>,
    /// The function of each line.
    owners: Vec<Option<usize>>,
    charges: Vec<Charge>,
}

pub fn causes(sides: [&Steps; 2], matching: &Matching) -> Vec<Cause> {
    let mut blame = Blame::new(sides, matching);
    let order = blame.callers_first();
    let mut is_steered = vec![false; order.len()];
    for &function in &order {
        is_steered[function] = blame.is_steered(function, &is_steered);
    }
    for &function in order.iter().rev() {
        blame.settle(function, is_steered[function]);
    }

    let cause = |(line, charge): (&Line, &Charge)| {
        let (_, tally) = line.sides.iter().flatten().last()?;
        let cause = Cause {
            location: line.place.to_string(),
            function: tally.function.clone(),
            source: line.text.clone(),
            before: charge.before.round() as u64,
            after: (charge.before + charge.change).round() as u64,
        };
        (cause.before != cause.after).then_some(cause)
    };
    let mut causes: Vec<_> = matching
        .lines
        .iter()
        .zip(&blame.charges)
        .filter_map(cause)
        .collect();
    causes
        .sort_by_key(|cause| std::cmp::Reverse((cause.after.abs_diff(cause.before), cause.after)));
    causes
}

fn indentation(text: &str) -> usize {
    text.len() - text.trim_start().len()
}

impl Line {
    fn figures(&self, of: fn(&Tally) -> u64) -> [f64; 2] {
        self.sides
            .each_ref()
            .map(|side| side.as_ref().map_or(0.0, |(_, tally)| of(tally) as f64))
    }

    fn runs(&self) -> [f64; 2] {
        self.figures(|tally| tally.runs)
    }
}

impl Function {
    fn has_other_calls(&self) -> bool {
        self.calls[0] != self.calls[1]
    }

    fn is_equal_per_call(&self, [before, after]: [f64; 2]) -> bool {
        let [old_calls, new_calls] = self.calls.map(|calls| calls as f64);
        let ratio = (after / new_calls) / (before / old_calls);
        (ratio - 1.0).abs() < TOLERANCE
    }
}

impl<'m> Blame<'m> {
    fn new(sides: [&Steps; 2], matching: &'m Matching) -> Self {
        let (mut functions, mut known) = (Vec::<Function>::new(), HashMap::new());
        let mut starts: [BTreeMap<(&str, &Place), usize>; 2] = Default::default();
        for (side, steps) in sides.into_iter().enumerate() {
            let positions = &matching.positions[side];
            for (path, inclusive) in steps.paths.iter().zip(steps.inclusive()) {
                let key = (positions[&path.start], &path.function);
                let index = *known.entry(key).or_insert_with(|| {
                    functions.push(Function::default());
                    functions.len() - 1
                });
                starts[side].insert((&path.function, &path.start), index);
                functions[index].calls[side] += path.calls;
                if let Some(&caller) = path.site.as_ref().and_then(|site| positions.get(site)) {
                    functions[index].callers.entry(caller).or_default()[side] += inclusive as f64;
                }
            }
        }

        // A line belongs to the last function of its name that starts above it.
        let owner = |line: &Line| {
            let side = usize::from(line.sides[1].is_some());
            let (place, tally) = line.sides[side].as_ref()?;
            let ((name, start), &index) = starts[side]
                .range(..=(&*tally.function, place))
                .next_back()?;
            (*name == tally.function && start.file == place.file).then_some(index)
        };
        let owners: Vec<_> = matching.lines.iter().map(owner).collect();
        for (position, line) in matching.lines.iter().enumerate() {
            if let Some(function) = owners[position].map(|index| &mut functions[index]) {
                function.lines.push(position);
                function
                    .edits
                    .extend((line.is_edited && line.runs() != [0.0; 2]).then_some(position));
            }
        }
        let charge = |line: &Line| {
            let [before, after] = line.figures(|tally| tally.steps);
            Charge {
                before,
                change: after - before,
            }
        };
        Self {
            charges: matching.lines.iter().map(charge).collect(),
            matching,
            functions,
            owners,
        }
    }

    /// The functions, each after those that call it unless they call each other.
    fn callers_first(&self) -> Vec<usize> {
        let (mut order, mut is_seen) = (Vec::new(), vec![false; self.functions.len()]);
        let mut stack: Vec<_> = (0..self.functions.len())
            .map(|index| (index, false))
            .collect();
        while let Some((index, is_ready)) = stack.pop() {
            if is_ready {
                order.push(index);
            } else if !std::mem::replace(&mut is_seen[index], true) {
                stack.push((index, true));
                let callers = self.functions[index].callers.keys();
                stack.extend(callers.filter_map(|&line| Some((self.owners[line]?, false))));
            }
        }
        order
    }

    /// Whether an edit further up decides how much its calls do, as by passing it more data.
    fn is_steered(&self, function: usize, known: &[bool]) -> bool {
        let mut callers = self.functions[function].callers.iter();
        callers.any(|(&line, [before, after])| {
            before != after
                && (self.matching.lines[line].is_edited
                    || self.controlling_edit(line).is_some()
                    || self.owners[line].is_some_and(|caller| known[caller]))
        })
    }

    /// The edit in its own function that makes a line run more often, or on other data.
    fn controlling_edit(&self, position: usize) -> Option<usize> {
        let (lines, function) = (
            &self.matching.lines,
            &self.functions[self.owners[position]?],
        );
        let line = &lines[position];
        let distance = |edit: &&usize| lines[**edit].place.line.abs_diff(line.place.line);
        let is_above = |edit: &&usize| lines[**edit].place.line <= line.place.line;
        let above = || function.edits.iter().filter(is_above);
        let feeds_it = |edit: &&usize| {
            let assigned = words(&lines[**edit].text).next();
            words(&line.text).any(|word| Some(word) == assigned)
        };
        let feeding = above().filter(feeds_it).min_by_key(distance);
        if function.is_equal_per_call(line.runs()) {
            return feeding.copied();
        }
        let enclosing = above()
            .filter(|&&edit| self.encloses(&lines[edit], line))
            .min_by_key(distance);
        let nearest = || {
            above()
                .min_by_key(distance)
                .or(function.edits.iter().min_by_key(distance))
        };
        enclosing.or(feeding).or_else(nearest).copied()
    }

    /// By indentation, which is the same in any language.
    fn encloses(&self, outer: &Line, inner: &Line) -> bool {
        let text = |line| self.matching.text(1, &outer.place.file, line);
        let depth = indentation(text(outer.place.line));
        let mut between = (outer.place.line + 1..=inner.place.line).map(text);
        outer.sides[1].is_some()
            && between.all(|text| text.trim().is_empty() || indentation(text) > depth)
    }

    /// Passes on the changes of a function's lines, once those of its callees have reached them.
    fn settle(&mut self, index: usize, is_steered: bool) {
        let (mut lines, mut handed_up) = (self.functions[index].lines.clone(), Vec::new());
        lines.sort_by_key(|&line| self.matching.lines[line].is_edited);
        for line in lines {
            let (function, Charge { before, change }) =
                (&self.functions[index], self.charges[line]);
            if change == 0.0 {
                continue;
            }
            if function.has_other_calls() && function.is_equal_per_call([before, before + change]) {
                handed_up.push(line);
            } else if self.matching.lines[line].is_edited {
                continue;
            } else if let Some(edit) = self.controlling_edit(line) {
                self.charges[line] = Charge::default();
                self.charges[edit].before += before;
                self.charges[edit].change += change;
            } else if function.has_other_calls() || is_steered {
                handed_up.push(line);
            }
        }
        self.hand_up(index, &handed_up);
    }

    /// Shares the change of `lines` among the callers whose calls have changed in the same direction.
    fn hand_up(&mut self, index: usize, lines: &[usize]) {
        let change: f64 = lines.iter().map(|&line| self.charges[line].change).sum();
        let callers = self.functions[index].callers.iter();
        let callers = callers.filter(|(_, [before, after])| (after - before) * change > 0.0);
        let total: f64 = callers
            .clone()
            .map(|(_, [before, after])| after - before)
            .sum();
        if total == 0.0 {
            return;
        }
        for &line in lines {
            self.charges[line] = Charge::default();
        }
        for (&caller, [before, after]) in callers {
            self.charges[caller].before += before;
            self.charges[caller].change += change * (after - before) / total;
        }
    }
}
