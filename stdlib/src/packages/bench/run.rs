//! Counted runs: an exact number of calls, each timed, with a progress line and a summary table.

use std::time::Instant;

use kiwi_harness::measure::{Machine, ThisMachine, clock_cost, is_first_call_slow};
use kiwi_harness::record::Flag;
use kiwi_harness::report::{self, CountedRow};
use kiwi_lang::host::Stream;
use kiwi_lang::value::Arguments;
use kiwi_lang::value::{Function, List, Table, Wrapper};
use kiwi_lang::{Caller, Interp, Kind, Result, Value, interrupt, limits, natives};

use super::case::Case;
use super::options::{Options, check_range, tags, unknown_stage};
use super::stats::{fmt, summarise};
use super::subject::Subject;
use super::watch::Watch;
use super::{invalid, nested, register, results, runner, warn, wrong_type};

/// A call shorter than this many clock reads cannot be timed well on its own.
const CLOCK_READS_TO_TRUST: f64 = 10.0;

natives!(
    /// Creates the registry, `global.benchmarks`, if there is none.
    fn initialize(#[interp] interp: &mut Interp) -> Result<()> {
        register::with(interp, |_, _| ())
    }

    /// Calls `b` `warmup` times, then times each of `iterations` calls and prints a line. Gives a
    /// hashmap of `name`, `iterations`, `total`, `mean`, `median`, `min`, `max` and `stddev`.
    fn run(
        #[interp] interp: &mut Interp,
        name: &str,
        b: Function,
        #[default(100)] iterations: i64,
        #[default(5)] warmup: i64,
    ) -> Result<Value> {
        runner::note_bypass(interp, "run");
        run_case(
            interp,
            Case::new(name, b.0, Options::default()),
            Counts::new(iterations, warmup)?,
        )
    }

    /// Runs every registered benchmark as `run` does, prints the summary, and gives the results.
    /// Cases tagged with `stages` run only if `stage` names one of them.
    fn run_all(
        #[interp] interp: &mut Interp,
        #[default(100)] iterations: i64,
        #[default(5)] warmup: i64,
        stage: Option<&Value>,
    ) -> Result<Value> {
        let (counts, stages) = (Counts::new(iterations, warmup)?, tags("stage", stage)?);
        match runner::installed(interp) {
            Some(runner) => Ok(results::to_list(&runner.run_all(interp, &stages)?)),
            None => run_registered(interp, counts, &stages),
        }
    }

    /// Prints a table of results, in the order given.
    fn print_summary(#[interp] interp: &mut Interp, results: &List) -> Result<()> {
        print_table(interp, &results.to_vec())
    }

    /// A decorator that runs the function as a benchmark once, where it is defined.
    fn profile(
        #[interp] interp: &mut Interp,
        f: Function,
        #[default("benchmark")] name: &str,
        #[default(100)] iterations: i64,
        #[default(5)] warmup: i64,
    ) -> Result<Value> {
        run(interp, name, f, iterations, warmup)?;
        Ok(f.0.clone())
    }

    /// A decorator that prints how long each call of the function took.
    fn timed(f: Function) -> Value {
        Wrapper::create(vec![f.0.clone()], call_timed)
    }
);

fn call_timed(interp: &mut Interp, held: &[Value], arguments: Arguments) -> Result<Value> {
    let started = Instant::now();
    let result = interp.call_with(&held[0], arguments)?;
    interp.print(&format!("elapsed: {}\n", fmt(milliseconds_since(started))))?;
    Ok(result)
}

fn milliseconds_since(started: Instant) -> f64 {
    (started.elapsed().as_secs_f64() * 1e3 - clock_cost()).max(0.0)
}

#[derive(Clone, Copy)]
struct Counts {
    iterations: u64,
    warmup: u64,
}

impl Counts {
    fn new(iterations: i64, warmup: i64) -> Result<Self> {
        // Every timing is kept for the median, so the limit is that of a list.
        let most = limits::MAX_ITEMS as i64;
        Ok(Self {
            iterations: check_range("iterations", iterations, 1, most)?,
            warmup: check_range("warmup", warmup, 0, most)?,
        })
    }
}

/// The timings, and whether the first call was much slower than the second.
fn time_calls(interp: &mut Interp, case: Case, counts: Counts) -> Result<(Vec<f64>, bool)> {
    Subject::new(interp, case, false, 0)?.staged(interp, |subject, interp| {
        let mut caller = Caller::new(&subject.case.body);
        let (mut timings, mut opening) = (Vec::new(), Opening::default());
        for call in 0..counts.warmup + counts.iterations {
            interrupt::check()?;
            if call == 1 && counts.warmup > 1 {
                // The first call had to build its code, so to be fair the second does too.
                interp.drop_trees();
                caller = Caller::new(&subject.case.body);
            }
            let argument = subject.next_argument(interp)?;
            let mut timed_call = |interp: &mut Interp| {
                let started = Instant::now();
                match &argument {
                    Some(argument) => caller.call(interp, [argument.clone()])?,
                    None => caller.call(interp, [])?,
                };
                Ok(milliseconds_since(started))
            };
            let elapsed = match call < 2 && !subject.has_input() {
                true => opening.observe(interp, argument.as_ref(), timed_call)?,
                false => timed_call(interp)?,
            };
            if call >= counts.warmup {
                timings.push(elapsed);
            }
        }
        Ok((timings, opening.was_slow(counts.warmup > 1)))
    })
}

/// The first two calls of a body, which show whether it uses up its data.
#[derive(Default)]
struct Opening {
    watch: Watch,
    /// The nanoseconds and page faults of each.
    costs: Vec<(f64, u64)>,
}

impl Opening {
    fn observe(
        &mut self,
        interp: &mut Interp,
        argument: Option<&Value>,
        call: impl FnOnce(&mut Interp) -> Result<f64>,
    ) -> Result<f64> {
        let (machine, data) = (ThisMachine::default(), self.watch.before(interp, argument));
        let (faults, cpu) = (machine.usage().page_faults, machine.cpu());
        let elapsed = call(interp)?;
        // Time spent waiting for the processor is not the body's doing.
        let cpu = machine
            .cpu()
            .zip(cpu)
            .map_or(f64::INFINITY, |(end, start)| end - start);
        self.costs
            .push((cpu.min(elapsed * 1e6), machine.usage().page_faults - faults));
        self.watch.after(data);
        Ok(elapsed)
    }

    /// Unless both calls built their code, time alone proves nothing.
    fn was_slow(&self, were_both_cold: bool) -> bool {
        let is_used_up = self.watch.saw_data_used_up();
        let [(first, faults), (second, _)] = self.costs[..] else {
            return false;
        };
        (is_used_up || were_both_cold) && is_first_call_slow(first, second, faults, is_used_up)
    }
}

#[derive(Default)]
struct HasHinted(bool);

fn run_case(interp: &mut Interp, case: Case, counts: Counts) -> Result<Value> {
    let name = case.name.clone();
    let (timings, was_first_slow) = match nested(interp, |interp| time_calls(interp, case, counts))
    {
        Ok(outcome) => outcome,
        Err(error) => {
            if error.is_catchable() {
                interp.print(&report::failure_line(&name, error.message()))?;
            }
            return Err(error);
        }
    };
    let labels = [
        ("name", name.as_str().into()),
        ("iterations", timings.len().into()),
    ];
    let result: Value = labels
        .into_iter()
        .chain(summarise(timings)?)
        .collect::<Table>()
        .into();
    let row = read_row(interp, 0, &result)?;
    interp.print(&report::progress_line(&row, &fmt))?;
    interp.flush()?;

    if was_first_slow {
        warn(
            interp,
            &format!("`{name}`: {}", Flag::FirstCallSlow.advice()),
        )?;
    }
    let [_, median, ..] = row.times;
    let is_too_quick = median < CLOCK_READS_TO_TRUST * clock_cost();
    if is_too_quick && !std::mem::replace(&mut interp.state::<HasHinted>().0, true) {
        let name = report::printable(&row.name);
        let hint = format!(
            "hint: `{name}` is too quick to time call by call; bench::measure times it in batches\n"
        );
        interp.write(Stream::Err, &hint)?;
    }
    Ok(result)
}

fn run_registered(interp: &mut Interp, counts: Counts, stages: &[String]) -> Result<Value> {
    let (mut results, mut first_error) = (Vec::new(), None);
    let cases = register::cases(interp)?;
    let tags = cases.iter().flat_map(|case| &case.options.stages);
    if cases.is_empty() {
        warn(
            interp,
            "`run_all` has nothing to run: first call `bench::register(name, lambda)`",
        )?;
    } else if let Some(message) = unknown_stage(stages, &tags.cloned().collect()) {
        warn(interp, &message)?;
    }
    for case in cases {
        if case.options.reason_to_skip(stages).is_some() {
            continue;
        }
        match run_case(interp, case, counts) {
            Ok(result) => results.push(result),
            Err(error) if error.is_catchable() => first_error = first_error.or(Some(error)),
            Err(error) if *error.kind() == Kind::Interrupt => {
                first_error = Some(error);
                break;
            }
            Err(error) => return Err(error),
        }
    }
    print_table(interp, &results)?;
    first_error.map_or(Ok(results.into()), Err)
}

fn print_table(interp: &mut Interp, results: &[Value]) -> Result<()> {
    // A full result that failed or was skipped has no figures to show.
    let is_unmeasured = |entry: &Value| {
        let status = entry.as_map().and_then(|map| map.field("status"));
        status.is_some_and(|status| matches!(status.as_str(), Some("failed" | "skipped")))
    };
    let measured = results
        .iter()
        .enumerate()
        .filter(|(_, entry)| !is_unmeasured(entry));
    let rows = measured.map(|(index, entry)| read_row(interp, index, entry));
    let rows = rows.collect::<Result<Vec<_>>>()?;
    interp.print(&report::summary_table(&rows, &fmt))
}

fn read_row(interp: &mut Interp, index: usize, entry: &Value) -> Result<CountedRow> {
    let not_a_map = || {
        wrong_type(format!(
            "results[{index}] must be a hashmap, but is {}",
            entry.describe()
        ))
    };
    let map = entry.as_map().ok_or_else(not_a_map)?;
    let mut times = [0.0; 5];
    for (time, key) in times
        .iter_mut()
        .zip(["mean", "median", "min", "max", "stddev"])
    {
        let value = map
            .field(key)
            .ok_or_else(|| invalid(format!("results[{index}] has no `{key}`")))?;
        let refusal = || {
            format!(
                "`{key}` of results[{index}] must be a finite number, but is {}",
                value.describe()
            )
        };
        *time = value
            .as_number()
            .filter(|time| time.is_finite())
            .ok_or_else(|| invalid(refusal()))?;
    }
    let mut label = |key| match map.field(key).filter(|value| !value.is_null()) {
        Some(value) => interp.display(&value),
        None => Ok("-".into()),
    };
    Ok(CountedRow {
        name: label("name")?,
        iterations: label("iterations")?,
        times,
    })
}
