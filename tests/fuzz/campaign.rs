//! Feeds inputs to a check, and says which one failed.

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs};

use fastrand::Rng;

pub struct Campaign {
    pub name: &'static str,
    /// The folder under `kept/` that is replayed first.
    pub kept: &'static str,
    /// How many inputs to make when no time is given.
    pub quick_count: u64,
}

impl Campaign {
    /// Each input has a seed of its own, so `FUZZ_SEED` makes a failing one come first.
    pub fn run(&self, make: impl Fn(&mut Rng) -> String, mut check: impl FnMut(&str)) {
        let mut attempt = |origin: &str, input: &str| {
            if panic::catch_unwind(AssertUnwindSafe(|| check(input))).is_err() {
                fs::write(self.scratch_file(), input).unwrap();
                let saved = self.scratch_file();
                panic!("{origin} fails, and is saved as {saved:?}:\n{input:.2000}");
            }
        };
        for input in texts_under(&format!("tests/fuzz/kept/{}", self.kept), None) {
            attempt("a kept input", &input);
        }

        let allowed = setting("FUZZ_SECONDS").map(Duration::from_secs);
        let usual_seed = allowed.map_or(0, |_| fastrand::u32(..).into());
        let first_seed = setting("FUZZ_SEED").unwrap_or(usual_seed);
        println!("{}: from seed {first_seed}", self.name);
        let start = Instant::now();
        let mut count = 0;
        while allowed.map_or(count < self.quick_count, |time| start.elapsed() < time) {
            let seed = first_seed + count;
            let input = make(&mut Rng::with_seed(seed));
            if allowed.is_some() {
                // A signal or a hang leaves no chance to save it afterwards.
                fs::write(self.scratch_file(), &input).unwrap();
            }
            attempt(&format!("the input of seed {seed}"), &input);
            count += 1;
        }
        println!("{}: {count} inputs passed", self.name);
    }

    fn scratch_file(&self) -> PathBuf {
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{}.txt", self.name))
    }
}

fn setting(name: &str) -> Option<u64> {
    let text = env::var(name).ok()?;
    Some(text.parse().expect("fuzz settings are whole numbers"))
}

/// The files under a folder of the project, in a fixed order.
pub fn texts_under(folder: &str, extension: Option<&str>) -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let entries = ignore::WalkBuilder::new(folder)
        .sort_by_file_name(Ord::cmp)
        .build();
    entries
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file())
        .filter(|path| extension.is_none_or(|wanted| path.extension() == Some(wanted.as_ref())))
        .map(|path| fs::read_to_string(path).unwrap())
        .collect()
}
