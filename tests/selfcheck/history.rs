//! A trial of `--history`, on 200 commits of a suite of twenty cases.

use std::collections::BTreeSet;

use crate::trials::Target::{AtLeast, AtMost, None as Shown};
use crate::trials::Trials;

const COMMITS: usize = 200;
const CASES: usize = 20;
/// Every commit with a number that this divides gives one case 3% more or less work.
const CHANGE_EVERY: usize = 10;

/// Loops of arithmetic, allocation, strings and hashmaps, of up to a millisecond or two.
const BODIES: [&str; 4] = [
    "x = (x * 31 + i) % 1000003",
    "x = [i, i + 1, [i]].size()",
    "x = \"item ${i}\".uppercase().size()",
    "x = {\"id\": i, \"next\": x}.id",
];

fn library(rounds: &[usize], notes: usize) -> String {
    let function = |(case, rounds)| {
        let body = BODIES[case % BODIES.len()];
        format!(
            "fn work_{case}()\n  x = 1\n  repeat {rounds} as i do\n    {body}\n  end\n  x\nend\n"
        )
    };
    let functions: String = rounds.iter().enumerate().map(function).collect();
    "# A note.\n".repeat(notes) + &functions
}

pub fn check(trials: &mut Trials) {
    let mut random = fastrand::Rng::with_seed(15);
    let mut rounds: Vec<usize> = (1..=CASES).map(|case| case * 1_000).collect();
    let mut seeded = BTreeSet::new();
    trials.write("history/notes.txt", "");
    trials.git("history", "init -q");
    for commit in 0..=COMMITS {
        if commit > 0 && commit % CHANGE_EVERY == 0 {
            let case = random.usize(..CASES);
            rounds[case] = rounds[case] * if random.bool() { 103 } else { 97 } / 100;
            seeded.insert((commit.to_string(), case.to_string()));
        }
        // Two commits in three edit the library, if only to move its lines.
        match commit % 3 == 1 && commit % CHANGE_EVERY != 0 {
            true => trials.write("history/notes.txt", &commit.to_string()),
            false => trials.write("history/lib.kiwi", &library(&rounds, commit)),
        }
        trials.git("history", "add -A");
        trials.git("history", &format!("commit -q -m {commit}"));
    }
    let cases = (0..CASES).map(|case| format!("bench::register(\"{case}\", work_{case})\n"));
    trials.write(
        "history/suite.bench.kiwi",
        &format!("include \"./lib\"\n{}", cases.collect::<String>()),
    );

    let (run, seconds) = trials.bench(&format!("history --history HEAD~{COMMITS}.."));
    let changes = run.changes.unwrap();
    let found: BTreeSet<_> = changes
        .iter()
        .map(|change| (change.at.subject.clone(), change.name.clone()))
        .collect();
    let confirmed = changes.iter().filter(|change| change.confirmed).count();
    trials.count(
        "history: changes of 3% found at their commit",
        found.intersection(&seeded).count(),
        seeded.len(),
        AtLeast(100.0),
    );
    trials.figure(
        "history: other changes",
        found.difference(&seeded).count() as f64,
        "",
        AtMost(0.0),
    );
    trials.count(
        "history: confirmed by time",
        confirmed,
        changes.len(),
        Shown,
    );
    trials.figure(
        "history: 200 commits of 20 cases",
        seconds,
        " s",
        trials.when_idle(AtMost(60.0)),
    );
}
