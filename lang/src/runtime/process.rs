//! What a script takes for its process. Each interpreter has its own, so that several can share a
//! real one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant, SystemTime};

#[derive(Clone)]
pub struct Process {
    /// The words of the command line that go to the script.
    pub arguments: Vec<String>,
    pub working_directory: PathBuf,
    /// The environment variables that the script has set, over those of the real process.
    pub environment: BTreeMap<String, String>,
    pub clock: Clock,
    /// Discards what the script prints.
    pub muted: bool,
    /// Is told of each path that the script uses.
    pub on_path: Option<PathObserver>,
}

type PathObserver = Rc<dyn Fn(&Path)>;

impl Process {
    /// A path as the operating system should see it.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = self.working_directory.join(path);
        self.on_path.iter().for_each(|observer| observer(&path));
        path
    }
}

impl Default for Process {
    fn default() -> Process {
        Process {
            arguments: Vec::new(),
            working_directory: std::env::current_dir().unwrap_or_default(),
            environment: BTreeMap::new(),
            clock: Clock {
                origin: Instant::now(),
                frozen: None,
            },
            muted: false,
            on_path: None,
        }
    }
}

/// The script's clock, which can be made to stand still.
#[derive(Clone)]
pub struct Clock {
    origin: Instant,
    frozen: Option<(Duration, SystemTime)>,
}

impl Clock {
    /// Monotonic time since the interpreter started.
    #[inline]
    pub fn elapsed(&self) -> Duration {
        self.frozen
            .map_or_else(|| self.origin.elapsed(), |(elapsed, _)| elapsed)
    }

    pub fn now(&self) -> SystemTime {
        self.frozen.map_or_else(SystemTime::now, |(_, now)| now)
    }

    /// Stops it where it is. Put a clone from before back to let it run again.
    pub fn freeze(&mut self) {
        self.frozen = Some((self.elapsed(), self.now()));
    }

    /// Moves a frozen clock on and returns true. Returns false if it runs: the caller must really
    /// sleep.
    pub fn skip(&mut self, duration: Duration) -> bool {
        if let Some((elapsed, now)) = &mut self.frozen {
            *elapsed = elapsed.saturating_add(duration);
            *now = now.checked_add(duration).unwrap_or(*now);
        }
        self.frozen.is_some()
    }
}
