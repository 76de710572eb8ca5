//! `register` and `mark`, and their registry: `global.benchmarks`, which scripts may edit.

use std::collections::HashMap;

use kiwi_lang::diagnostic::Location;
use kiwi_lang::value::{Function, Map, Table};
use kiwi_lang::{Heap, Interp, Result, Value};

use super::case::{self, Case};
use super::options::{self, Options, natives_with_options};
use super::{invalid, runner, wrong_type};

const KEY: &str = "benchmarks";

/// Options by name. They hold only while the registry still has the lambda they came with.
#[derive(Default)]
struct Registered(HashMap<String, (Value, Options)>);

#[derive(Default)]
struct WereListed(bool);

natives_with_options!(
    /// Stores the lambda `b` under `name`, for `run_all` and `kiwi --bench`. The same name again
    /// replaces it and keeps its place; under `--bench` that needs a `run_all` in between.
    fn register(
        #[interp] interp: &mut Interp,
        options: Options,
        name: &str,
        b: Function,
    ) -> Result<()> {
        add(interp, name, b.0, options, interp.call_site())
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
        let place = f.0.signature().and_then(|signature| signature.location);
        add(interp, &name, f.0, options, place)?;
        Ok(f.0.clone())
    }
);

fn as_hashmap<'v>(value: &'v Value, name: &str) -> Result<&'v Map> {
    let refusal = || {
        wrong_type(format!(
            "`{name}` must be a hashmap, but is {}",
            value.describe()
        ))
    };
    value.as_map().ok_or_else(refusal)
}

/// Runs `work` on the registry, which is made if there is none.
pub fn with<T>(interp: &mut Interp, work: impl FnOnce(&Map, &mut Heap) -> T) -> Result<T> {
    let global = interp.global("global").unwrap_or_default();
    let global = as_hashmap(&global, "global")?;
    let existing = global.field(KEY).filter(|registry| !registry.is_null());
    let registry = existing.unwrap_or_else(|| Table::new().into());
    global.insert(&mut interp.heap, KEY.into(), registry.clone())?;
    Ok(work(
        as_hashmap(&registry, "global.benchmarks")?,
        &mut interp.heap,
    ))
}

fn add(
    interp: &mut Interp,
    name: &str,
    body: &Value,
    options: Options,
    place: Option<Location>,
) -> Result<()> {
    // A bad `over` is reported where it was written.
    case::expand(interp, name, body, options.clone())?;
    let replaces = with(interp, |registry, _| registry.field(name).is_some())?;
    if let Some(runner) = runner::installed(interp) {
        runner.registered(name, place, replaces);
    }
    with(interp, |registry, heap| {
        registry.insert(heap, name.into(), body.clone())
    })??;
    interp
        .state::<Registered>()
        .0
        .insert(name.into(), (body.clone(), options));
    Ok(())
}

/// Whether cases have been registered, but nothing has asked for them.
pub fn has_unrun_cases(interp: &mut Interp) -> bool {
    !interp.state::<Registered>().0.is_empty() && !interp.state::<WereListed>().0
}

/// The cases that are registered now, in order.
pub fn cases(interp: &mut Interp) -> Result<Vec<Case>> {
    interp.state::<WereListed>().0 = true;
    let mut cases = Vec::new();
    for (name, body) in with(interp, |registry, _| registry.iter().collect::<Vec<_>>())? {
        let name = interp.display(&name)?;
        if !body.is_function() {
            let found = body.describe();
            return Err(wrong_type(format!(
                "the benchmark `{name}` must be a lambda, but is {found}"
            )));
        }
        let known = interp
            .state::<Registered>()
            .0
            .get(&name)
            .filter(|entry| entry.0.is(&body));
        let options = known.map(|entry| entry.1.clone()).unwrap_or_default();
        cases.extend(case::expand(interp, &name, &body, options)?);
    }
    Ok(cases)
}
