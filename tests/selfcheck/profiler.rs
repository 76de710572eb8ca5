//! Trials of whether the profiler's shares are right.

use crate::trials::Target::Near;
use crate::trials::Trials;

/// Each is a round in which `short` does a tenth of the work of `long`.
const ROUNDS: [(&str, u64, &str); 8] = [
    ("calls of a microsecond", 100, "long()\nshort()"),
    ("calls of 0.1 ms", 10_000, "long()\nshort()"),
    ("calls of 10 ms", 1_000_000, "long()\nshort()"),
    ("after a sleep", 10_000, "long()\ntask::sleep(2)\nshort()"),
    (
        "after a long native",
        10_000,
        "long()\nnumbers.sum()\nshort()",
    ),
    ("under 2,000 frames", 100_000, "ping(1000)"),
    ("in generators", 10_000, "for _ in both() do end"),
    (
        "in tasks",
        10_000,
        "task::await(task::spawn(long))\ntask::await(task::spawn(short))",
    ),
];

pub fn check(trials: &mut Trials) {
    for (name, size, round) in ROUNDS {
        let share: f64 = trials.script(&script(size, round));
        let what = format!("profiler: share of a 9.1% function, {name}");
        trials.figure(&what, share * 100.0, "%", Near(9.1, 1.5));
    }
}

fn script(size: u64, round: &str) -> String {
    let body = |rounds| format!("x = 1\n repeat {rounds} as i do x = (x * 31 + i) % 1000003 end");
    let (long, short, rounds) = (body(10 * size), body(size), 30_000_000 / size);
    format!(
        "fn long()\n {long}\n x\n end
        fn short()\n {short}\n x\n end
        fn ping(n) n == 0 ? long() + short() : pong(n) end
        fn pong(n) ping(n - 1) end
        fn both()\n yield long()\n yield short()\n end
        numbers = [1 to 1000000]
        rows = bench::hotspots(with do\n repeat {rounds} do\n {round}\n end\n end)
        fn share(name) rows.filter(with (row) do row.name == name end)[0].total end
        println share(\"short\") / (share(\"short\") + share(\"long\"))"
    )
}
