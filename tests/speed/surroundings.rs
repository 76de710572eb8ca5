//! What surrounds a run: start-up, a very long file, and the profiler.

use crate::process::{KIWI, command, fastest};
use crate::{Choice, FOLDERS, geometric_mean, name_of};

const LONG_FILE_LINES: usize = 50_000;

pub fn start_up() {
    let function = |n: usize| {
        format!(
            "fn step_{n}(items, limit = {n})
  total = 0
  for item in items do
    next when item % 7 == 0
    total += item * {n} + items.size()
  end
  total > limit ? \"over ${{total}}\" : {{total: total, limit: limit}}
end
result_{n} = [1, 2, {n}]

"
        )
    };
    let text: String = (0..LONG_FILE_LINES / 10).map(function).collect();
    assert_eq!(text.lines().count(), LONG_FILE_LINES);
    let file = tempfile::NamedTempFile::with_suffix(".kiwi").expect("a temporary file");
    std::fs::write(&file, text).expect("a temporary file");

    let [one_line] = fastest(200, [command(KIWI, &["-e"], "println 1 + 1")]);
    let [long_file] = fastest(10, [command(KIWI, &[], file.path())]);
    println!();
    for (label, outcome) in [("a one-line script", one_line), ("50,000 lines", long_file)] {
        let outcome = outcome.expect("the script runs");
        println!(
            "{label:<20}{:>7.2} ms{:>7.1} MB",
            outcome.milliseconds, outcome.peak_megabytes
        );
    }
}

pub fn profiler_cost(choice: &Choice) {
    let programs = FOLDERS
        .map(|folder| choice.programs(folder, "profiler"))
        .concat();
    let is_asked_for =
        choice.0.is_empty() || choice.0.iter().any(|word| word.starts_with("profiler"));
    if programs.is_empty() || !is_asked_for {
        return;
    }
    println!("\ntime added by --profile");
    let ratio = |program: &std::path::PathBuf| {
        let commands = [
            command(KIWI, &[], program),
            command(KIWI, &["--profile"], program),
        ];
        let [plain, profiled] =
            fastest(5, commands).map(|outcome| outcome.expect("the program runs"));
        let ratio = profiled.milliseconds / plain.milliseconds;
        println!("{:<16}{:>+7.1}%", name_of(program), (ratio - 1.0) * 100.0);
        ratio
    };
    let mean = geometric_mean(programs.iter().map(ratio));
    println!("{:<16}{:>+7.1}%", "geometric mean", (mean - 1.0) * 100.0);
}
