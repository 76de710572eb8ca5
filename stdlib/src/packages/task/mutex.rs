//! The `Mutex` struct.

use kiwi_lang::value::{Function, Object};
use kiwi_lang::{Interp, Result, natives};

use super::tasks;
use crate::support::errors::invalid;
use crate::support::fields::Fields;

natives!(
    /// A free mutex.
    fn new(#[heap] heap: &mut Heap, this: &Object) {
        this.write(heap, "held", false);
    }

    /// Calls `callback` with the mutex locked, and unlocks it even after an error.
    fn synchronize(#[interp] interp: &mut Interp, this: &Object, callback: Function) -> Result<()> {
        acquire(interp, this)?;
        let outcome = interp.call(callback.0, &[]);
        release(interp, this);
        outcome.map(drop)
    }

    /// Locks the mutex and gives it. It is an error if it is already held.
    fn acquire<'a>(#[interp] interp: &mut Interp, this: &'a Object) -> Result<&'a Object> {
        if !lock(interp, this) {
            return Err(invalid(
                "the mutex is already held, and no other task can run to release it",
            ));
        }
        Ok(this)
    }

    /// Unlocks the mutex and gives it.
    fn release<'a>(#[interp] interp: &mut Interp, this: &'a Object) -> &'a Object {
        if this.read("held").is_truthy() {
            this.write(&mut interp.heap, "held", false);
            let tasks = tasks(interp);
            tasks.held_mutexes = tasks.held_mutexes.saturating_sub(1);
        }
        this
    }

    /// Locks the mutex if it is free, and tells whether it was. It never waits.
    fn try_acquire(
        #[interp] interp: &mut Interp,
        this: &Object,
        #[default(0.0)] timeout_ms: f64,
    ) -> bool {
        // Waiting could change nothing: no other task runs meanwhile.
        let _ = timeout_ms;
        lock(interp, this)
    }

    /// Unlocks the mutex, which needs no other cleaning up.
    fn destroy(#[interp] interp: &mut Interp, this: &Object) {
        release(interp, this);
    }
);

fn lock(interp: &mut Interp, this: &Object) -> bool {
    let was_free = !this.read("held").is_truthy();
    this.write(&mut interp.heap, "held", true);
    tasks(interp).held_mutexes += usize::from(was_free);
    was_free
}
