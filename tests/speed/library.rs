//! The library's functions against CPython's. Each program times its own operations, and prints for
//! each a label, milliseconds and a checksum.

use std::process::Command;

use crate::process::{KIWI, command, run};
use crate::{Choice, geometric_mean, name_of};

/// Elements, and how often each operation is repeated.
const SIZES: [[&str; 2]; 2] = [["1000", "300"], ["1000000", "1"]];
const ROUNDS: usize = 3;

struct Operation {
    label: String,
    milliseconds: f64,
    checksum: String,
}

fn operations(command: &mut Command) -> Vec<Operation> {
    let outcome = run(command).unwrap_or_else(|| panic!("{command:?} failed"));
    let parse = |line: &str| {
        let cells: Vec<&str> = line.split('\t').collect();
        Operation {
            label: cells[0].into(),
            milliseconds: cells[1].parse().expect("a time"),
            checksum: cells[2].into(),
        }
    };
    outcome.output.lines().map(parse).collect()
}

/// Each operation's label, and how many times as fast Kiwi is by the best round of each.
fn ratios(mut commands: [Command; 2]) -> Vec<(String, f64)> {
    let rounds: Vec<_> = (0..ROUNDS)
        .map(|_| commands.each_mut().map(operations))
        .collect();
    let best = |side: usize, index: usize| {
        let times = rounds.iter().map(|round| round[side][index].milliseconds);
        times.fold(f64::INFINITY, f64::min)
    };
    let [ours, theirs] = &rounds[0];
    assert_eq!(ours.len(), theirs.len());
    let ratio = |(index, (ours, theirs)): (usize, (&Operation, &Operation))| {
        assert_eq!(
            (&ours.label, &ours.checksum),
            (&theirs.label, &theirs.checksum)
        );
        (ours.label.clone(), best(1, index) / best(0, index))
    };
    ours.iter().zip(theirs).enumerate().map(ratio).collect()
}

pub fn compare(choice: &Choice) {
    let mut all = Vec::new();
    for program in choice.programs("library", "library") {
        let twin = program.with_extension("py");
        if !twin.exists() {
            continue;
        }
        let [small, large] = SIZES.map(|size| {
            let mut commands = [
                command(KIWI, &[], &program),
                command("python3", &["-B"], &twin),
            ];
            for command in &mut commands {
                command.args(size);
            }
            ratios(commands)
        });
        println!(
            "\n{:<32}    1,000  1,000,000",
            name_of(&program) + " against CPython"
        );
        for ((label, small), (_, large)) in small.into_iter().zip(large) {
            println!("{label:<32}{small:>8.2}×{large:>10.2}×");
            all.extend([small, large]);
        }
    }
    if !all.is_empty() {
        let slower = all.iter().filter(|&&ratio| ratio < 1.0).count();
        println!(
            "\n{slower} of {} timings are slower than CPython's",
            all.len()
        );
        println!("geometric mean {:.2}×", geometric_mean(all));
    }
}
