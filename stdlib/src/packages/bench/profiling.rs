//! Runs Kiwi code under the sampling profiler.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use kiwi_harness::allocations::{Attribution, Memory, collecting, unattributed};
use kiwi_harness::profile::{self, Call, Extent, File, Line, Profile, Stacks, Ticker, Ticks};
use kiwi_harness::report::profile_table;
use kiwi_lang::runtime::position::{POSITION, ROOT};
use kiwi_lang::runtime::profiler::{Sampling, Tracked};
use kiwi_lang::source::Span;
use kiwi_lang::value::Function;
use kiwi_lang::{Caller, Error, Interp, Kind, Result, Value, natives};
use serde_json::json;

use super::{colour, results};

/// Short code is repeated for this long, which settles its shares to about two points.
const STEADY_TIME: Duration = Duration::from_secs(1);
/// Code whose inputs take far longer than it does is given up on after this long.
const LONGEST_TIME: Duration = Duration::from_secs(10);
/// Rounds grow until they take this long.
const ROUND_TIME: Duration = Duration::from_millis(2);

natives!(
    /// Calls `b` once under the profiler and prints where the time went. Gives the rows, each with
    /// `name`, `location`, `self` and `total` (shares from 0 to 1), `self_ms`, `total_ms`, `calls`,
    /// `alloc_bytes`, `peak_bytes` and `held_bytes`.
    fn hotspots(#[interp] interp: &mut Interp, b: Function) -> Result<Value> {
        let (outcome, profile) = profile_run(interp, "a lambda", |interp| interp.call(b.0, &[]))?;
        print(interp, &profile)?;
        outcome?;
        let duration = profile.duration();
        let rows = profile.ranked().into_iter().map(|(_, function)| {
            results::to_value(json!({
                "name": function.name,
                "location": profile.location(function),
                "self": function.self_time / duration,
                "total": function.total_time / duration,
                "self_ms": function.self_time,
                "total_ms": function.total_time,
                "calls": function.calls,
                "alloc_bytes": function.allocated,
                "peak_bytes": function.held_at_peak,
                "held_bytes": function.held,
            }))
        });
        Ok(rows.collect())
    }
);

fn print(interp: &mut Interp, profile: &Profile) -> Result<()> {
    let table = profile_table(profile, colour(interp));
    interp.print(&table)
}

/// The REPL's `.profile`. It prints the table even if a call fails.
pub fn profile_lambda(interp: &mut Interp, title: &str, lambda: &Value) -> Result<()> {
    let (was_muted, mut caller) = (interp.process.muted, Caller::new(lambda));
    let profiled = profile_rounds(interp, title, |interp, _, calls| {
        let outcome = (0..calls).try_for_each(|_| caller.call(interp, []).map(drop));
        // Only the first call is heard.
        interp.process.muted = true;
        outcome
    });
    interp.process.muted = was_muted;
    let (outcome, profile) = profiled?;
    print(interp, &profile)?;
    outcome
}

/// Runs `work` under the profiler. The profile is made however the work ends.
pub fn profile_run<T>(
    interp: &mut Interp,
    title: &str,
    work: impl FnOnce(&mut Interp) -> T,
) -> Result<(T, Profile)> {
    record(interp, title, "<loading>", |interp, _| work(interp))
}

/// Lets work be left out of the profile that is being taken.
pub(super) struct Aside<'a> {
    ticker: &'a Ticker<'a>,
    time: Duration,
}

impl Aside<'_> {
    pub fn run<T>(&mut self, interp: &mut Interp, work: impl FnOnce(&mut Interp) -> T) -> T {
        let started = Instant::now();
        let outcome = (self.ticker).paused(|| unattributed(|| interp.uncounted(work)));
        self.time += started.elapsed();
        outcome
    }
}

/// Has `round` make more and more calls, until the profile is steady or a call fails.
pub(super) fn profile_rounds(
    interp: &mut Interp,
    title: &str,
    mut round: impl FnMut(&mut Interp, &mut Aside, u64) -> Result<()>,
) -> Result<(Result<()>, Profile)> {
    let mut runs = 0;
    let (outcome, profile) = record(interp, title, "<repeating>", |interp, aside| {
        let (started, mut calls) = (Instant::now(), 1);
        while started.elapsed() < LONGEST_TIME.min(STEADY_TIME + aside.time) {
            let round_started = Instant::now();
            runs += calls;
            round(interp, aside, calls)?;
            if round_started.elapsed() < ROUND_TIME {
                calls *= 2;
            }
        }
        Ok(())
    })?;
    Ok((outcome, Profile { runs, ..profile }))
}

/// `root_name` says what happens outside any Kiwi code.
fn record<T>(
    interp: &mut Interp,
    title: &str,
    root_name: &str,
    work: impl FnOnce(&mut Interp, &mut Aside) -> T,
) -> Result<(T, Profile)> {
    let stacks = Rc::new(RefCell::new(Stacks::default()));
    let sink = stacks.clone();
    let sampler = move |stack: &mut dyn Iterator<Item = u32>, nanoseconds: u64| {
        // The root only stands for the profiler's caller, so it is shown only when it is all there is.
        let mut stack = stack.skip(1).map(|index| index as usize);
        let outermost = stack.next().unwrap_or(ROOT as usize);
        let frames = [outermost].into_iter().chain(stack);
        unattributed(|| sink.borrow_mut().add(frames, nanoseconds as f64 / 1e6));
    };
    let sampling = Sampling {
        sampler: Box::new(sampler),
        collector: Rc::new(collecting),
    };
    let (recorded, mut tracked) = interp.profile(sampling, |interp| -> std::io::Result<_> {
        let ((attribution, outcome), ticks) = POSITION.with(|position| {
            let ticker = &Ticker::new(&position.line, &position.owed);
            let time = Duration::ZERO;
            ticker.during(|| {
                let attribution = Attribution::start();
                (attribution, work(interp, &mut Aside { ticker, time }))
            })
        })?;
        collecting(&mut || interp.heap.start_afresh());
        let memory = attribution.map(Attribution::finish).unwrap_or_default();
        Ok((outcome, ticks, memory))
    })?;
    let no_thread = |cause| Error::new(Kind::System, format!("cannot start the profiler: {cause}"));
    let (outcome, ticks, memory) = recorded.map_err(no_thread)?;

    tracked.functions[ROOT as usize].name = root_name.into();
    let mut profile = describe(&tracked, &ticks, &memory);
    profile.title = title.into();
    profile.frames = stacks.take().finish(&mut profile.functions);
    Ok((outcome, profile))
}

/// All of a profile but its title and the times of its functions.
fn describe(tracked: &Tracked, ticks: &Ticks, memory: &Memory) -> Profile {
    let mut profile = Profile {
        samples: ticks.count,
        runs: 1,
        memory_resolution: memory.resolution,
        ..Profile::default()
    };
    let bytes_at = |bytes: &[u64], index: usize| bytes.get(index).copied().unwrap_or_default();
    let mut files = HashMap::new();
    for (index, function) in tracked.functions.iter().enumerate() {
        let source = function.location.as_ref().map(|at| {
            let file = files.entry(Rc::as_ptr(&at.source)).or_insert_with(|| {
                let lines = at.source.text.lines().map(String::from).collect();
                let name = at.source.name.clone();
                profile.files.push(File { name, lines });
                profile.files.len() - 1
            });
            let start = at.span.end.saturating_sub(1).max(at.span.start);
            let before = &at.source.text[..at.span.start as usize];
            Extent {
                file: *file,
                lines: at.source.line(at.span)..=at.source.line(Span { start, ..at.span }),
                column: before.chars().rev().take_while(|&it| it != '\n').count() + 1,
            }
        });
        profile.functions.push(profile::Function {
            name: function.name.to_string(),
            source,
            allocated: bytes_at(&memory.allocated, index),
            ..profile::Function::default()
        });
    }
    for (index, &(function, number)) in tracked.lines.iter().enumerate() {
        let (time, held_at_peak) = (
            ticks.line_times.get(index).copied().unwrap_or_default(),
            bytes_at(&memory.held_at_peak, index),
        );
        let owner = &mut profile.functions[function as usize];
        owner.held += bytes_at(&memory.held, index);
        owner.held_at_peak += held_at_peak;
        if let Some(Extent { file, .. }) = owner.source
            && (time > 0.0 || held_at_peak > 0)
        {
            let function = function as usize;
            profile.lines.push(Line {
                function,
                file,
                number,
                time,
                held_at_peak,
            });
        }
    }
    for (&(caller, callee), &count) in &tracked.calls {
        let (caller, callee) = (caller as usize, callee as usize);
        profile.functions[callee].calls += count;
        if caller != ROOT as usize {
            profile.calls.push(Call {
                caller,
                callee,
                count,
            });
        }
    }
    profile
}
