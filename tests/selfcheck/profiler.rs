//! Trials of whether the profiler's shares are right.

use crate::trials::Target::Near;
use crate::trials::Trials;

pub fn check(trials: &mut Trials) {
    for (calls, rounds) in [(10, 3_000_000), (10_000_000, 20)] {
        let share: f64 = trials.script(&two_functions(calls, rounds));
        trials.figure(
            &format!("profiler: share of a 75% function, {calls} calls"),
            share * 100.0,
            "%",
            Near(75.0, 3.0),
        );
    }
}

/// Two functions with the same body, of which one is called three times as often.
fn two_functions(calls: u64, rounds: u64) -> String {
    let body = format!("x = 1\n repeat {rounds} as i do x = (x * 31 + i) % 1000003 end");
    format!(
        "fn major()\n {body}\n end
        fn minor()\n {body}\n end
        rows = bench::hotspots(with do
          repeat {} do
            major()
            major()
            major()
            minor()
          end
        end)
        fn share(name) rows.filter(with (row) do row.name == name end)[0].total end
        println share(\"major\") / (share(\"major\") + share(\"minor\"))",
        calls.div_ceil(4)
    )
}
