//! The Kiwi code that the trials time: loops whose work is in proportion to their rounds.

/// Each kind's name, what comes before its loop, and one round.
pub const KINDS: [(&str, &str, &str); 4] = [
    ("arithmetic", "x = 1", "x = (x * 31 + i) % 1000003"),
    ("allocation", "x = null", "x = [i, i]"),
    (
        "strings",
        "x = null",
        "x = \"item number ${i % 8} of the list\".uppercase()",
    ),
    ("hashmaps", "x = {}", "x[i % 16] = x.get(i % 8, 0) + 1"),
];

/// The source of a lambda. Each use is parsed apart, as two versions of real code would be.
pub fn lambda(kind: usize, rounds: impl std::fmt::Display) -> String {
    let (_, before, round) = KINDS[kind % KINDS.len()];
    format!("with do\n {before}\n repeat {rounds} as i do\n {round}\n end\n null\n end")
}

/// Twenty cases, of which the one numbered `changed` does `percent` more work.
pub fn suite(changed: usize, percent: usize) -> String {
    let register = |index: usize| {
        let hundreds = 1 + 2 * (index / KINDS.len());
        let rounds = hundreds * (100 + if index == changed { percent } else { 0 });
        format!("bench::register(\"{index}\", {})\n", lambda(index, rounds))
    };
    (0..SUITE_CASES).map(register).collect()
}

pub const SUITE_CASES: usize = 20;
