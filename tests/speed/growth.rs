//! How time grows at ten times the size, for idioms that are easily made quadratic.

use std::path::Path;

use crate::process::{KIWI, command, fastest};
use crate::{Choice, name_of};

pub fn compare(choice: &Choice) {
    let folders = ["appending", "containers"];
    let programs =
        folders.map(|it| choice.programs(&format!("../robustness/growth/{it}"), "growth"));
    let programs = programs.concat();
    if !programs.is_empty() {
        println!("\n{:<32}{:>9}{:>9}", "growth", "ms", "at 10×");
    }
    for program in &programs {
        let size = size_of(program);
        let [small, large] = fastest(
            3,
            [size, 10 * size].map(|size| {
                let mut command = command(KIWI, &[], program);
                command.arg(size.to_string());
                command
            }),
        )
        .map(|outcome| outcome.expect("the program runs").milliseconds);
        println!(
            "{:<32}{small:>9.1}{:>8.1}×",
            name_of(program),
            large / small
        );
    }
}

/// A program starts with `# size: 1000, …`.
fn size_of(program: &Path) -> u64 {
    let text = std::fs::read_to_string(program).expect("the program can be read");
    let size = text.split([':', ',']).nth(1);
    (size.and_then(|size| size.trim().parse().ok())).expect("it starts with its size")
}
