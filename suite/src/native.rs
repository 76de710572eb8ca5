//! `bench::suite`, and the library that has it.

use std::rc::Rc;

use kiwi_harness::report::{self, Format};
use kiwi_lang::host::{Host, Stream};
use kiwi_lang::value::{Library, Module, Native};
use kiwi_lang::{Error, Kind, Result, Value, interrupt, natives};
use kiwi_stdlib::packages::bench::{self, runner};

use crate::{Method, Observer, Selection, Settings};

/// The standard library, with `suite` in its `bench` package. A program that uses it must answer to
/// [`WORKER_FLAG`](crate::WORKER_FLAG).
pub static LIBRARY: Library = Library {
    packages: &PACKAGES,
    ..kiwi_stdlib::LIBRARY
};

static PACKAGES: [Module; kiwi_stdlib::LIBRARY.packages.len()] = {
    let standard = kiwi_stdlib::LIBRARY.packages;
    let mut packages = [const {
        Module {
            natives: &BENCH_NATIVES,
            ..bench::MODULE
        }
    }; _];
    let mut index = 0;
    while index < standard.len() {
        if !matches!(standard[index].name.as_bytes(), b"bench") {
            packages[index] = Module { ..standard[index] };
        }
        index += 1;
    }
    packages
};

static BENCH_NATIVES: [&[Native]; bench::MODULE.natives.len() + 1] = {
    let mut natives = [NATIVES; _];
    natives
        .split_at_mut(bench::MODULE.natives.len())
        .0
        .copy_from_slice(bench::MODULE.natives);
    natives
};

struct Script(Rc<dyn Host>);

impl Observer for Script {
    fn host(&self) -> &dyn Host {
        &*self.0
    }

    fn warn(&self, message: &str) {
        // A warning that cannot be shown is no reason to stop measuring.
        self.0
            .write(
                Stream::Err,
                &format!("warning: {}\n", report::printable(message)),
            )
            .ok();
    }
}

natives!(
    /// Finds, measures and prints the benchmarks under `path` as `kiwi --bench` does, and gives
    /// their full results. In a file that a suite is running, it gives `[]`.
    fn suite(
        #[interp] interp: &mut Interp,
        #[default(".")] path: &str,
        filter: Option<&str>,
        stage: Option<&Value>,
    ) -> Result<Value> {
        if runner::installed(interp).is_some() {
            return Ok(runner::to_list(&[]));
        }
        let selection = Selection {
            filters: filter.map(String::from).into_iter().collect(),
            stages: runner::tags("stage", stage)?,
            shard: None,
        };
        let settings = Settings {
            paths: vec![path.into()],
            method: Method {
                selection,
                ..Method::default()
            },
            ..Settings::default()
        };
        let run = crate::run(&settings, &interp.process, &Script(interp.host().clone()));
        let run = run.map_err(|message| Error::new(Kind::Value, message))?;
        interp.print(&report::render(&run, Format::Text, bench::colour(interp)))?;
        interrupt::check()?;
        Ok(runner::to_list(&run.results))
    }
);
