//! The speed suite: `cargo bench --bench speed [-- WORD…]` runs the parts or programs whose names
//! hold a word.
//!
//! It needs `lua5.4`, `luajit` and `python3`. Parts: `tuned`, `held_out`, `library`, `profiler`,
//! `growth`, `start`. `--check` times nothing: it only requires that each program and its Lua twins print the
//! same.

mod growth;
mod library;
mod process;
mod programs;
mod surroundings;

use std::path::{Path, PathBuf};

/// The programs that the interpreter was tuned on, and those written afterwards.
const FOLDERS: [&str; 2] = ["tuned", "held_out"];

/// The words on the command line.
struct Choice(Vec<String>);

impl Choice {
    fn includes(&self, name: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|word| name.contains(word))
    }

    /// The chosen Kiwi programs of one folder, in order of name.
    fn programs(&self, folder: &str, part: &str) -> Vec<PathBuf> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/speed")
            .join(folder);
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension() == Some("kiwi".as_ref()));
        paths.retain(|path| self.includes(&format!("{part}/{}", name_of(path))));
        paths.sort();
        paths
    }
}

fn name_of(program: &Path) -> String {
    program
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn geometric_mean(ratios: impl IntoIterator<Item = f64>) -> f64 {
    let logs: Vec<f64> = ratios.into_iter().map(f64::ln).collect();
    (logs.iter().sum::<f64>() / logs.len() as f64).exp()
}

fn main() {
    let choice = Choice(
        std::env::args()
            .skip(1)
            .filter(|word| word != "--bench")
            .collect(),
    );
    if choice.0 == ["--check"] {
        return programs::check(&Choice(Vec::new()));
    }
    programs::compare(&choice);
    surroundings::profiler_cost(&choice);
    library::compare(&choice);
    growth::compare(&choice);
    if choice.includes("start") {
        surroundings::start_up();
    }
}
