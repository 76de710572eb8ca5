//! The `stopwatch` package and the `Stopwatch` struct.

use kiwi_lang::{Result, Value, natives};

use crate::support::fields::construct;

natives!(
    /// A stopped watch at zero.
    fn new(#[interp] interp: &mut Interp) -> Result<Value> {
        construct(interp, "Stopwatch", &[])
    }

    /// A running watch.
    fn start(#[interp] interp: &mut Interp) -> Result<Value> {
        let watch = new(interp)?;
        interp.call_method(&watch, "start", &[])?;
        Ok(watch)
    }
);

pub mod methods {
    use kiwi_lang::value::Object;
    use kiwi_lang::{Interp, Result, Value, natives};

    use crate::methods::number::float_text;
    use crate::packages::math::round;
    use crate::packages::time::{ticks, ticksms};
    use crate::support::fields::Fields;

    natives!(
        /// A stopped watch at zero.
        fn new(#[heap] heap: &mut Heap, this: &Object) {
            reset(heap, this);
        }

        /// Starts again from zero, with no laps.
        fn start(#[interp] interp: &mut Interp, this: &Object) {
            reset(&mut interp.heap, this);
            this.write(&mut interp.heap, "stopped", ());
            let now = ticks(interp);
            this.write(&mut interp.heap, "started", now);
            this.write(&mut interp.heap, "lapped", now);
        }

        /// Freezes the time.
        fn stop(#[interp] interp: &mut Interp, this: &Object) {
            let now = reading(interp, this);
            this.write(&mut interp.heap, "stopped", now);
        }

        /// Stops the watch at zero, with no laps.
        fn reset(#[heap] heap: &mut Heap, this: &Object) {
            for field in ["started", "stopped", "lapped"] {
                this.write(heap, field, 0.0);
            }
            this.write(heap, "laps", Vec::new());
        }

        /// The time from the start to now, or to the stop.
        fn elapsed_ms(#[interp] interp: &mut Interp, this: &Object) -> f64 {
            since(this, "started", reading(interp, this))
        }

        /// Records and gives the time since the last lap or the start. A stopped watch gives 0.0.
        fn lap(#[interp] interp: &mut Interp, this: &Object) -> Result<f64> {
            if !this.read("stopped").is_null() {
                return Ok(0.0);
            }
            let now = ticks(interp);
            let time = since(this, "lapped", now);
            this.write(&mut interp.heap, "lapped", now);
            this.list("laps")?.push(&mut interp.heap, time.into())?;
            Ok(time)
        }

        /// The list of recorded laps.
        fn laps(this: &Object) -> Result<Vec<Value>> {
            Ok(this.list("laps")?.to_vec())
        }

        /// The elapsed time, as in `12.345ms`.
        fn to_string(#[interp] interp: &mut Interp, this: &Object) -> Result<String> {
            Ok(float_text(round(elapsed_ms(interp, this), 3)?) + "ms")
        }
    );

    /// The tick at which the watch stopped, or the present one while it runs.
    fn reading(interp: &mut Interp, this: &Object) -> f64 {
        this.read("stopped")
            .as_number()
            .unwrap_or_else(|| ticks(interp))
    }

    fn since(this: &Object, field: &str, now: f64) -> f64 {
        ticksms(now - this.read(field).as_number().unwrap_or(now))
    }
}
