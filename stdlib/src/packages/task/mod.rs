//! The `task` package. Tasks wait in a queue, and code that would have to wait runs them instead.

pub mod channel;
pub mod mutex;

use std::collections::VecDeque;
use std::time::Duration;

use foldhash::HashMap;
use kiwi_lang::value::{Function, List};
use kiwi_lang::{Error, Interp, Kind, Result, Value, interrupt, limits, natives};

use crate::support::errors::invalid;
use crate::support::fields::construct;
use crate::support::interruptible::NAP;

#[derive(Default)]
struct Tasks {
    spawned: i64,
    queue: VecDeque<(i64, Value, Vec<Value>)>,
    /// Each task that has not been awaited, and what came of it if it has ended.
    outcomes: HashMap<i64, Option<Result<Value>>>,
    running: usize,
    held_mutexes: usize,
}

natives!(
    /// Queues a call of `callback` with the elements of `args`, and gives the task's id.
    pub fn spawn(
        #[interp] interp: &mut Interp,
        callback: Function,
        args: Option<&List>,
    ) -> Result<i64> {
        limits::check_items(tasks(interp).outcomes.len() + 1)?;
        tasks(interp).spawned += 1;
        let id = last_spawned(interp);
        let tasks = tasks(interp);
        tasks.queue.push_back((
            id,
            callback.0.clone(),
            args.map(List::to_vec).unwrap_or_default(),
        ));
        tasks.outcomes.insert(id, None);
        Ok(id)
    }

    /// Waits for a task, gives its result and forgets it. If it failed, raises `SystemError`.
    pub fn r#await(#[interp] interp: &mut Interp, task_id: i64) -> Result<Value> {
        run_until(interp, "the task", |interp| {
            Ok(!matches!(tasks(interp).outcomes.get(&task_id), Some(None)))
        })?;
        let outcome = tasks(interp)
            .outcomes
            .remove(&task_id)
            .flatten()
            .ok_or_else(|| {
                invalid(format!("there is no task {task_id}"))
                    .with_help("a task can be awaited only once")
            })?;
        outcome.map_err(|error| error.with_kind(Kind::System))
    }

    /// Runs the queued tasks, unless a mutex is held, and returns no sooner than `ms` milliseconds from now.
    fn sleep(#[interp] interp: &mut Interp, ms: f64) -> Result<()> {
        let length = Duration::try_from_secs_f64(ms.max(0.0) / 1e3).unwrap_or(Duration::MAX);
        let end = interp.process.clock.elapsed().saturating_add(length);
        if tasks(interp).held_mutexes == 0 {
            finish_pending(interp)?;
        }
        loop {
            let left = end.saturating_sub(interp.process.clock.elapsed());
            if left.is_zero() || interp.process.clock.skip(left) {
                return Ok(());
            }
            interp.flush()?;
            interrupt::check()?;
            std::thread::sleep(left.min(NAP));
        }
    }

    /// Runs tasks until none is queued.
    fn wait(#[interp] interp: &mut Interp) -> Result<()> {
        finish_pending(interp)
    }

    /// Whether some task has not finished.
    fn busy(#[interp] interp: &mut Interp) -> bool {
        let tasks = tasks(interp);
        tasks.running > 0 || !tasks.queue.is_empty()
    }

    /// `"Running"` (also while queued), `"Completed"`, `"Faulted"`, or `"Unknown"` once it is awaited.
    pub fn status(#[interp] interp: &mut Interp, task_identifier: i64) -> &'static str {
        match tasks(interp).outcomes.get(&task_identifier) {
            Some(None) => "Running",
            Some(Some(Ok(_))) => "Completed",
            Some(Some(Err(_))) => "Faulted",
            None => "Unknown",
        }
    }

    /// The result of a completed task, and else null. It does not wait.
    fn result(#[interp] interp: &mut Interp, task_identifier: i64) -> Option<Value> {
        tasks(interp)
            .outcomes
            .get(&task_identifier)?
            .as_ref()?
            .as_ref()
            .ok()
            .cloned()
    }

    /// A new `Channel`.
    fn channel(#[interp] interp: &mut Interp, #[default(0)] cap: i64) -> Result<Value> {
        construct(interp, "Channel", &[cap.into()])
    }

    /// A new `Mutex`.
    fn mutex(#[interp] interp: &mut Interp) -> Result<Value> {
        construct(interp, "Mutex", &[])
    }
);

fn tasks(interp: &mut Interp) -> &mut Tasks {
    interp.state()
}

/// The id of the newest task. Ids start at 2, so this is 1 before the first.
pub(crate) fn last_spawned(interp: &mut Interp) -> i64 {
    tasks(interp).spawned + 1
}

/// Runs tasks until none is queued. Call it when a script ends.
pub fn finish_pending(interp: &mut Interp) -> Result<()> {
    while run_next(interp)? {}
    Ok(())
}

/// Runs the oldest queued task, and tells whether there was one.
fn run_next(interp: &mut Interp) -> Result<bool> {
    let Some((id, callback, arguments)) = tasks(interp).queue.pop_front() else {
        return Ok(false);
    };
    tasks(interp).running += 1;
    let outcome = interrupt::check().and_then(|()| interp.call(&callback, &arguments));
    let tasks = tasks(interp);
    tasks.running -= 1;
    match outcome {
        Err(stop) if !stop.is_catchable() => {
            tasks.outcomes.insert(
                id,
                Some(Err(Error::new(Kind::System, "the task was stopped"))),
            );
            Err(stop)
        }
        outcome => {
            tasks.outcomes.insert(id, Some(outcome));
            Ok(true)
        }
    }
}

fn run_until(
    interp: &mut Interp,
    awaited: &str,
    mut is_ready: impl FnMut(&mut Interp) -> Result<bool>,
) -> Result<()> {
    while !is_ready(interp)? {
        if !run_next(interp)? {
            return Err(invalid(format!("waiting for {awaited} would never end"))
                .with_help("tasks run one at a time, each to its end, so two cannot take turns"));
        }
    }
    Ok(())
}
