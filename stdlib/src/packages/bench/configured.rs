//! The four functions that take the measuring options.

use kiwi_lang::value::{Function, Map};
use kiwi_lang::{Result, Value};

use super::options::{self, Options, natives_with_options};
use super::{calibrated, invalid, registry};

natives_with_options!(
    /// Stores the lambda `b` under `name`, for `run_all` and `kiwi --bench`. The same name again
    /// replaces it and keeps its place.
    fn register(
        #[interp] interp: &mut Interp,
        options: Options,
        name: &str,
        b: Function,
    ) -> Result<()> {
        registry::add(interp, name, b.0, options)
    }

    /// A decorator that registers the function, by default under its own name.
    fn mark(
        #[interp] interp: &mut Interp,
        options: Options,
        f: Function,
        name: Option<&str>,
    ) -> Result<Value> {
        let own_name = || f.0.signature()?.name;
        let name = name.map(String::from).or_else(own_name);
        let name =
            name.ok_or_else(|| invalid("`mark` needs a `name` for a lambda that has none"))?;
        registry::add(interp, &name, f.0, options)?;
        Ok(f.0.clone())
    }

    /// Warms `b` up, times it in batches and subtracts the harness's own cost. Prints nothing.
    /// Gives a full result, or a list of them with `over`.
    fn measure(
        #[interp] interp: &mut Interp,
        options: Options,
        name: &str,
        b: Function,
    ) -> Result<Value> {
        calibrated::measure(interp, name, b.0, options)
    }

    /// Compares each of `cases` with the first, and prints a ranking unless `quiet`. Its values are
    /// lambdas, which are measured interleaved, or else results, lists of timings or histograms.
    fn compare(
        #[interp] interp: &mut Interp,
        options: Options,
        cases: &Map,
        quiet: Option<bool>,
    ) -> Result<Value> {
        calibrated::compare(interp, cases, options, quiet == Some(true))
    }
);
