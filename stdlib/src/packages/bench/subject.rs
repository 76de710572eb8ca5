//! A case while it is being run: its stand-ins, its inputs, and the loops that call it.

use std::hint::black_box;
use std::rc::Rc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use kiwi_harness::measure::{Batch, Meter};
use kiwi_harness::profile::Profile;
use kiwi_harness::record::CaseResult;
use kiwi_harness::steps::Steps;
use kiwi_lang::runtime::Clock;
use kiwi_lang::source::Source;
use kiwi_lang::{Caller, Error, Interp, Kind, Result, Value, interrupt};
use tempfile::TempDir;

use super::case::Case;
use super::command::{self, Command};
use super::profiling::profile_rounds;
use super::steps;
use super::watch::Watch;
use crate::packages::math::random::generator;
use crate::packages::task;

/// Inputs are made ahead for at most this long and this many calls, which bounds their memory.
const INPUT_TIME: Duration = Duration::from_millis(2);
const MAX_INPUTS: u64 = 4_096;

/// Enough steps of `deeper` to cover two pages.
const STACK_PLACES: u8 = 32;

pub struct Subject {
    pub case: Case,
    pub description: CaseResult,
    /// What the body stands for, if it is another program.
    command: Option<Rc<Command>>,
    watch: Watch,
    /// With the number of a draw, it makes the random data of a batch.
    seed: u64,
    muted: bool,
    clock: Option<Clock>,
    scratch: Option<TempDir>,
    takes_index: bool,
    /// What the first call gave, once there has been one.
    first_value: Option<Value>,
    /// Whether it has spawned tasks, and whether it returns their ids.
    spawns: bool,
    awaits: bool,
}

/// Lambdas that do nothing, by whether they take an argument and whether they spawn a task.
#[derive(Default)]
struct EmptyBodies([[Option<Value>; 2]; 2]);

fn empty_body(interp: &mut Interp, takes_argument: bool, spawns: bool) -> Result<Value> {
    let (row, column) = (usize::from(takes_argument), usize::from(spawns));
    if let Some(body) = &interp.state::<EmptyBodies>().0[row][column] {
        return Ok(body.clone());
    }
    let text = format!(
        "with ({}) do {} end",
        ["", "value"][row],
        ["", "task::spawn(with () do end)"][column]
    );
    let body = interp.eval(&Source::new("<bench>", None, &text))?;
    interp.state::<EmptyBodies>().0[row][column] = Some(body.clone());
    Ok(body)
}

impl Subject {
    pub fn new(interp: &mut Interp, case: Case, muted_by_default: bool, seed: u64) -> Result<Self> {
        let command = command::of(interp, &case.body);
        if let Some(command) = &command {
            command.build(interp)?;
        }
        let options = &case.options;
        let scratch = options
            .scratch
            .then(|| TempDir::with_prefix("kiwi-scratch-"))
            .transpose();
        let no_folder = |cause| {
            Error::new(
                Kind::FileSystem,
                format!("cannot make a scratch folder: {cause}"),
            )
        };
        let mut clock = options.fixed_clock.then(|| interp.process.clock.clone());
        clock.iter_mut().for_each(Clock::freeze);
        let parameters = case.body.signature().unwrap_or_default().parameters;
        Ok(Self {
            description: case.description(interp)?,
            muted: options.mute.unwrap_or(muted_by_default),
            clock,
            scratch: scratch.map_err(no_folder)?,
            takes_index: matches!(parameters[..], [(_, false)]),
            command,
            watch: Watch::default(),
            seed,
            first_value: None,
            spawns: false,
            awaits: false,
            case,
        })
    }

    pub fn is_program(&self) -> bool {
        self.command.is_some()
    }

    pub fn uses_up_its_data(&self) -> bool {
        self.watch.saw_data_used_up()
    }

    /// What the body returns, unless that is only a task's id.
    pub fn value(&self) -> Option<&Value> {
        self.first_value.as_ref().filter(|_| !self.awaits)
    }

    /// Runs `work` with the stand-ins in place, between `setup` and `teardown`.
    pub fn staged<T>(
        &mut self,
        interp: &mut Interp,
        work: impl FnOnce(&mut Self, &mut Interp) -> Result<T>,
    ) -> Result<T> {
        let process = &mut interp.process;
        let was_muted = process.muted;
        process.muted |= self.muted;
        let real_clock = self
            .clock
            .take()
            .map(|clock| std::mem::replace(&mut process.clock, clock));
        let scratch = self.scratch.as_ref().map(|folder| folder.path().to_owned());
        let real_folder =
            scratch.map(|path| std::mem::replace(&mut process.working_directory, path));

        let options = self.case.options.clone();
        let outcome = self
            .call_hook(interp, &options.setup)
            .and_then(|()| work(self, interp));
        let cleanup = self.call_hook(interp, &options.teardown);

        let process = &mut interp.process;
        process.muted = was_muted;
        self.clock = real_clock.map(|clock| std::mem::replace(&mut process.clock, clock));
        if let Some(folder) = real_folder {
            process.working_directory = folder;
        }
        outcome.and_then(|value| cleanup.map(|()| value))
    }

    /// A hook that has a parameter is given the `over` value.
    fn call_hook(&self, interp: &mut Interp, hook: &Option<Value>) -> Result<()> {
        hook.iter()
            .try_for_each(|hook| self.call_with_value(interp, hook).map(drop))
    }

    fn call_with_value(&self, interp: &mut Interp, function: &Value) -> Result<Value> {
        let argument = self.case.argument.as_slice();
        interp.call(
            function,
            if function.parameter_count() == 0 {
                &[]
            } else {
                argument
            },
        )
    }

    /// The argument of the next call: a fresh input, or else the `over` value.
    pub fn next_argument(&self, interp: &mut Interp) -> Result<Option<Value>> {
        match &self.case.options.input {
            Some(input) => self.call_with_value(interp, input).map(Some),
            None => Ok(self.case.argument.clone()),
        }
    }

    fn next_input(&self, interp: &mut Interp) -> Result<Value> {
        Ok(self.next_argument(interp)?.unwrap_or_default())
    }

    /// As `staged`, with the random numbers of `draw` in place of the script's own.
    fn drawn<T>(
        &mut self,
        interp: &mut Interp,
        draw: u64,
        work: impl FnOnce(&mut Self, &mut Interp) -> Result<T>,
    ) -> Result<T> {
        interrupt::check()?;
        let seed = Rng::with_seed(self.seed).u64(..) ^ Rng::with_seed(!draw).u64(..);
        let own = std::mem::replace(generator(interp), Rng::with_seed(seed));
        let outcome = self.staged(interp, work);
        *generator(interp) = own;
        outcome
    }

    /// Makes the call that a batch of one makes with the same `draw`, and counts its steps.
    pub fn count_steps(&mut self, interp: &mut Interp, draw: u64) -> Result<Option<Steps>> {
        self.drawn(interp, draw, |subject, interp| {
            let last_task = task::last_spawned(interp);
            let index = subject.takes_index.then(|| Value::from(1_i64));
            let argument = subject.next_argument(interp)?.or(index);
            let counted = steps::count(interp, |interp| {
                let last_task = task::last_spawned(interp);
                let value = interp.call(&subject.case.body, argument.as_slice())?;
                await_if_spawned(interp, &value, last_task).map(drop)
            })?;
            finish_tasks_since(interp, last_task)?;
            Ok(counted)
        })
    }

    /// Profiles calls of the body, without its hooks and inputs. The inner result tells how they ended.
    pub fn profile(&mut self, interp: &mut Interp) -> Result<(Result<()>, Profile)> {
        if self.is_program() {
            let message = "this case runs another program, and only Kiwi code can be profiled";
            return Err(Error::new(Kind::InvalidOperation, message));
        }
        self.staged(interp, |subject, interp| {
            let Case { name, body, .. } = &subject.case;
            let mut calling = Calling::new(body, true);
            profile_rounds(interp, name, |interp, aside, calls| {
                let last_task = task::last_spawned(interp);
                let mut inputs = Vec::new();
                if subject.has_input() {
                    inputs = aside.run(interp, |interp| {
                        (0..calls)
                            .map(|_| subject.next_input(interp))
                            .collect::<Result<_>>()
                    })?;
                    calling.repeat(interp, calls, |call| [Value::clone(&inputs[call as usize])])?;
                } else {
                    subject.call_without_input(interp, &mut calling, calls)?;
                }
                aside.run(interp, |interp| {
                    drop(inputs);
                    finish_tasks_since(interp, last_task).map(drop)
                })
            })
        })
    }

    pub fn run(&mut self, interp: &mut Interp, batch: Batch, meter: &mut Meter) -> Result<()> {
        if let Some(command) = self.command.clone() {
            return self.drawn(interp, batch.draw, |subject, interp| {
                (0..batch.calls).try_for_each(|_| {
                    let argument = subject.next_argument(interp)?;
                    command
                        .run(interp, argument.as_ref())
                        .map(|cost| meter.add_program(cost))
                })
            });
        }
        if meter.counts_allocations() {
            // Otherwise garbage of earlier calls would decide when this one collects, and so its peak.
            interp.heap.start_afresh();
        }
        self.drawn(interp, batch.draw, |subject, interp| {
            let (body, last_task) = (subject.case.body.clone(), task::last_spawned(interp));
            let data = subject.watch.before(interp, subject.case.argument.as_ref());
            let watchful = subject.first_value.is_none() || subject.spawns;
            let make_input = |interp: &mut Interp| subject.next_input(interp);
            let mut calling = Calling::new(&body, watchful);
            deeper(fastrand::u8(..STACK_PLACES), &mut || {
                subject.call_repeatedly(interp, &mut calling, batch.calls, meter, &make_input)
            })?;

            subject.watch.after(data);
            subject.first_value.get_or_insert(calling.last);
            subject.awaits |= calling.awaited;
            subject.spawns |= finish_tasks_since(interp, last_task)?;
            Ok(())
        })
    }

    pub fn run_empty(&mut self, interp: &mut Interp, calls: u64, meter: &mut Meter) -> Result<()> {
        if self.is_program() {
            return Ok(());
        }
        let takes_argument = self.takes_index || self.case.argument.is_some() || self.has_input();
        let mut calling = Calling::new(
            &empty_body(interp, takes_argument, self.awaits)?,
            self.spawns,
        );
        self.call_repeatedly(interp, &mut calling, calls, meter, &|_| Ok(Value::NULL))
    }

    pub fn has_input(&self) -> bool {
        self.case.options.input.is_some()
    }

    fn call_without_input(
        &self,
        interp: &mut Interp,
        calling: &mut Calling,
        calls: u64,
    ) -> Result<()> {
        match &self.case.argument {
            Some(value) => calling.repeat(interp, calls, |_| [value.clone()]),
            None if self.takes_index => {
                calling.repeat(interp, calls, |call| [(call as i64 + 1).into()])
            }
            None => calling.repeat(interp, calls, |_| []),
        }
    }

    fn call_repeatedly(
        &self,
        interp: &mut Interp,
        calling: &mut Calling,
        calls: u64,
        meter: &mut Meter,
        make_input: &dyn Fn(&mut Interp) -> Result<Value>,
    ) -> Result<()> {
        if !self.has_input() {
            return meter.time(|| self.call_without_input(interp, calling, calls));
        }
        let mut left = calls;
        while left > 0 {
            let (mut inputs, started) = (vec![make_input(interp)?], Instant::now());
            while (inputs.len() as u64) < left.min(MAX_INPUTS) && started.elapsed() < INPUT_TIME {
                inputs.push(make_input(interp)?);
            }
            let count = inputs.len() as u64;
            // `inputs` outlives the timing, so freeing them is not charged to the body.
            meter.time(|| calling.repeat(interp, count, |call| [inputs[call as usize].clone()]))?;
            left -= count;
        }
        Ok(())
    }
}

/// Runs `work` further down the stack. Where its frames lie shows in a timing, as where its tree lies does.
#[inline(never)]
fn deeper(steps: u8, work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
    let padding = black_box([0_u8; 208]);
    let outcome = match steps {
        0 => work(),
        _ => deeper(steps - 1, work),
    };
    black_box(&padding);
    outcome
}

struct Calling {
    caller: Caller,
    /// Looks at each result: to keep it, and to await it if it is a new task's id.
    watchful: bool,
    awaited: bool,
    last: Value,
}

impl Calling {
    fn new(body: &Value, watchful: bool) -> Self {
        Self {
            caller: Caller::new(body),
            watchful,
            awaited: false,
            last: Value::NULL,
        }
    }

    /// Never inlined, so that the body and the empty body run through the same machine code.
    #[inline(never)]
    fn repeat<const N: usize>(
        &mut self,
        interp: &mut Interp,
        calls: u64,
        arguments: impl Fn(u64) -> [Value; N],
    ) -> Result<()> {
        if !self.watchful {
            for call in 0..calls {
                black_box(self.caller.call(interp, arguments(call))?);
            }
            return Ok(());
        }
        for call in 0..calls {
            let last_task = task::last_spawned(interp);
            self.last = self.caller.call(interp, arguments(call))?;
            self.awaited |= await_if_spawned(interp, &self.last, last_task)?;
        }
        Ok(())
    }
}

/// Leaves no task for the next batch to pay for, and tells whether any is newer than `last_task`.
fn finish_tasks_since(interp: &mut Interp, last_task: i64) -> Result<bool> {
    let has_spawned = task::last_spawned(interp) != last_task;
    if has_spawned {
        task::finish_pending(interp)?;
    }
    Ok(has_spawned)
}

/// Awaits `value` if it is the id of a task that is newer than `last_task`, and tells whether it was.
fn await_if_spawned(interp: &mut Interp, value: &Value, last_task: i64) -> Result<bool> {
    match value.as_int() {
        Some(id) if id > last_task && task::status(interp, id) != "Unknown" => {
            task::r#await(interp, id).map(|_| true)
        }
        _ => Ok(false),
    }
}
