//! The machine and build that a run was made on, and the reasons to distrust them.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, System};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Environment {
    pub version: String,
    /// `release` or `debug`.
    pub build: String,
    pub os: String,
    pub arch: String,
    pub cpu: String,
    pub cores: usize,
    /// The CPU frequency governor, where the system has one.
    pub governor: Option<String>,
    /// The load average over the minute before the run.
    pub load: Option<f64>,
    /// Seconds since 1970, UTC.
    pub timestamp: u64,
    /// A smoke run, unfit to be a baseline.
    pub quick: bool,
    /// The version of the definition of a step. Counts compare only within one version.
    pub steps_version: Option<u32>,
    /// What the suite's random numbers started from.
    pub seed: Option<u64>,
    /// The commit that the suite's repository was at.
    pub commit: Option<String>,
}

impl Environment {
    pub fn detect() -> Self {
        let brand = System::new().ok().and_then(|mut system| {
            system.refresh_cpu_list(CpuRefreshKind::nothing());
            Some(system.cpus().first()?.brand().trim().to_owned())
        });
        Self {
            version: env!("CARGO_PKG_VERSION").into(),
            build: if cfg!(debug_assertions) {
                "debug"
            } else {
                "release"
            }
            .into(),
            os: std::env::consts::OS.into(),
            arch: std::env::consts::ARCH.into(),
            cpu: brand
                .filter(|brand| !brand.is_empty())
                .unwrap_or("unknown CPU".into()),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            governor: governor(),
            load: System::load_average().ok().map(|load| load.one),
            timestamp: SystemTime::UNIX_EPOCH
                .elapsed()
                .map_or(0, |since| since.as_secs()),
            ..Self::default()
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.build == "debug" {
            warnings.push("this is a debug build of kiwi: build it with --release".into());
        }
        if let Some(governor) = self.governor.as_ref().filter(|name| *name != "performance") {
            warnings.push(format!(
                "the CPU governor is `{governor}`, so the clock speed varies: `performance` is steadier"
            ));
        }
        if let Some(load) = self.load.filter(|&load| load > 0.75 * self.cores as f64) {
            warnings.push(format!(
                "the machine is busy (load {load:.1} on {} cores): comparisons hold, but times may read high",
                self.cores
            ));
        }
        warnings
    }

    /// What makes times from `other` incomparable with these, if anything.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let [ours, theirs] = [self, other].map(|machine| {
            let Self {
                version,
                build,
                os,
                arch,
                cpu,
                cores,
                ..
            } = machine;
            format!("kiwi {version} ({build}) on {os} {arch}, {cpu}, {cores} cores")
        });
        (ours != theirs).then(|| format!("{theirs}, against {ours}"))
    }
}

fn governor() -> Option<String> {
    if !cfg!(target_os = "linux") {
        return None;
    }
    let name = std::fs::read_to_string("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor");
    Some(name.ok()?.trim().into())
}
