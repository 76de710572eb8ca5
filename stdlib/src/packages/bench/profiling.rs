//! Runs Kiwi code under the sampling profiler.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Instant;

use kiwi_harness::allocations::{Attribution, Memory, unattributed};
use kiwi_harness::profile::{self, Call, Profile, Stacks, Ticker};
use kiwi_harness::report::profile_table;
use kiwi_lang::runtime::profiler::{ROOT, Sampling, Tracked};
use kiwi_lang::value::Function;
use kiwi_lang::{Error, Interp, Kind, Result, Value, natives};
use serde_json::json;

use super::{colour, results};

natives!(
    /// Calls `b` once under the profiler and prints where the time went. Gives the rows, each with
    /// `name`, `location`, `self` and `total` (shares from 0 to 1), `self_ms`, `total_ms`, `calls`,
    /// `alloc_bytes` and `held_bytes`.
    fn hotspots(#[interp] interp: &mut Interp, b: Function) -> Result<Value> {
        let profile = profile_lambda(interp, "a lambda", b.0)?;
        let duration = profile.duration();
        let rows = profile.ranked().into_iter().map(|(_, function)| {
            results::to_value(json!({
                "name": function.name,
                "location": function.location,
                "self": function.self_time / duration,
                "total": function.total_time / duration,
                "self_ms": function.self_time,
                "total_ms": function.total_time,
                "calls": function.calls,
                "alloc_bytes": function.memory.allocated,
                "held_bytes": function.memory.held,
            }))
        });
        Ok(rows.collect())
    }
);

/// Profiles one call and prints the table, even if the call fails. Also the REPL's `.profile`.
pub fn profile_lambda(interp: &mut Interp, title: &str, lambda: &Value) -> Result<Profile> {
    let (outcome, profile) = profile_run(interp, title, |interp| interp.call(lambda, &[]))?;
    interp.print(&profile_table(&profile, colour(interp)))?;
    outcome.map(|_| profile)
}

/// Runs `work` under the profiler. The profile is made however the work ends.
pub fn profile_run<T>(
    interp: &mut Interp,
    title: &str,
    work: impl FnOnce(&mut Interp) -> T,
) -> Result<(T, Profile)> {
    let no_thread = |cause| Error::new(Kind::System, format!("cannot start the profiler: {cause}"));
    let (tick, running) = <(Arc<AtomicBool>, Arc<AtomicU32>)>::default();
    let flag = tick.clone();
    let ticker = Ticker::start(move || flag.store(true, Relaxed)).map_err(no_thread)?;
    let stacks = Rc::new(RefCell::new(Stacks::default()));
    let (sink, mut last) = (Rc::clone(&stacks), Instant::now());
    let sampler = move |stack: &[u32]| {
        let elapsed = last.elapsed().as_secs_f64() * 1e3;
        // The root only stands for the profiler's caller, so it is shown only when it is all there is.
        let frames = stack
            .strip_prefix(&[ROOT])
            .filter(|rest| !rest.is_empty())
            .unwrap_or(stack);
        unattributed(|| {
            sink.borrow_mut()
                .add(frames.iter().map(|&index| index as usize), elapsed)
        });
        last = Instant::now();
    };
    let sampling = Sampling {
        tick,
        running: running.clone(),
        sampler: Box::new(sampler),
    };
    let ((outcome, memory), tracked) = interp.profile(sampling, |interp| {
        let attribution = Attribution::start(running);
        let outcome = work(interp);
        (
            outcome,
            attribution.map(Attribution::finish).unwrap_or_default(),
        )
    })?;
    drop(ticker);

    let functions = tracked
        .iter()
        .enumerate()
        .map(|(index, it)| describe(index, it, memory.get(index)));
    let profile = stacks
        .take()
        .into_profile(title.into(), functions.collect(), calls(&tracked));
    Ok((outcome, profile))
}

fn describe(index: usize, tracked: &Tracked, memory: Option<&Memory>) -> profile::Function {
    let place = tracked.location.as_ref();
    profile::Function {
        name: match index == ROOT as usize {
            true => "<loading>".into(),
            false => tracked.name.to_string(),
        },
        location: place.map(|at| format!("{}:{}", at.source.name, at.source.line(at.span))),
        calls: tracked.callers.iter().map(|(_, count)| count).sum(),
        memory: memory.copied().unwrap_or_default(),
        ..profile::Function::default()
    }
}

fn calls(tracked: &[Tracked]) -> Vec<Call> {
    let mut calls = Vec::new();
    for (callee, function) in tracked.iter().enumerate() {
        let callers = function
            .callers
            .iter()
            .filter(|(caller, _)| *caller != ROOT);
        calls.extend(callers.map(|&(caller, count)| Call {
            caller: caller as usize,
            callee,
            count,
        }));
    }
    calls
}
