//! The options that `measure`, `compare`, `register` and `mark` share, and their checks.

use std::collections::BTreeSet;
use std::time::Duration;

use kiwi_harness::measure::Plan;
use kiwi_lang::{Result, Value, View};

use super::{invalid, wrong_type};

/// A day, in milliseconds.
pub const MAX_TIME: f64 = 86_400_000.0;
pub const MAX_SAMPLES: i64 = 10_000_000;
const MAX_BATCH: i64 = 1_000_000_000;

#[derive(Clone, Default)]
pub struct Options {
    pub plan: Plan,
    /// For a suite runner: how long the case may take, and its own limit under the gate.
    pub timeout: Option<Duration>,
    pub fail_above: Option<f64>,
    pub setup: Option<Value>,
    pub teardown: Option<Value>,
    pub input: Option<Value>,
    pub over: Option<Value>,
    pub items: Option<Amount>,
    pub byte_count: Option<Amount>,
    pub stages: Vec<String>,
    pub skip: Option<String>,
    /// `None` leaves it to whoever runs the case.
    pub mute: Option<bool>,
    pub fixed_clock: bool,
    pub scratch: bool,
}

/// The work that one call does.
#[derive(Clone)]
pub enum Amount {
    Fixed(f64),
    /// A lambda that is given the case's `over` value.
    Computed(Value),
}

pub fn check_range(parameter: &str, value: i64, least: i64, most: i64) -> Result<u64> {
    if value < least {
        return Err(invalid(format!(
            "`{parameter}` must be at least {least}, but is {value}"
        )));
    }
    if value > most {
        return Err(invalid(format!(
            "`{parameter}` must be at most {most}, but is {value}"
        )));
    }
    Ok(value as u64)
}

/// The parameter `unnamed` stands before the options, and catches an argument that would fall on one.
pub fn refuse_unnamed(function: &str, unnamed: Option<&Value>) -> Result<()> {
    unnamed.map_or(Ok(()), |value| {
        Err(invalid(format!(
            "`{function}` takes its options by name, as in `time: 200`, but got {}; the iterations and warmup go to `run_all` or `run`",
            value.describe()
        )))
    })
}

pub fn plan(time: Option<f64>, samples: Option<i64>, batch: Option<i64>) -> Result<Plan> {
    if let Some(time) = time.filter(|time| !(*time > 0.0 && *time <= MAX_TIME)) {
        return Err(invalid(format!(
            "`time` must be above 0 and at most {MAX_TIME} ms, but is {time}"
        )));
    }
    let samples = samples.map(|count| check_range("samples", count, 1, MAX_SAMPLES));
    Ok(Plan {
        time: time.map(|ms| Duration::from_secs_f64(ms / 1e3)),
        samples: samples.transpose()?.map(|count| count as usize),
        batch: batch
            .map(|calls| check_range("batch", calls, 1, MAX_BATCH))
            .transpose()?,
        ..Plan::default()
    })
}

/// The error says what to write.
pub fn timeout(seconds: f64) -> Result<Duration, &'static str> {
    /// A year, which is as good as no limit.
    const MOST: f64 = 31_536_000.0;
    match seconds > 0.0 && seconds <= MOST {
        true => Ok(Duration::from_secs_f64(seconds)),
        false => Err("a number of seconds above 0, and up to a year"),
    }
}

/// `5%` as 0.05. The sign is required, since `0.05` could mean either 5% or 0.05%.
pub fn percentage(text: &str) -> Option<f64> {
    let percent: f64 = text.strip_suffix('%')?.trim().parse().ok()?;
    (percent.is_finite() && percent >= 0.0).then_some(percent / 100.0)
}

pub fn own_timeout(seconds: f64) -> Result<Duration> {
    timeout(seconds)
        .map_err(|wanted| invalid(format!("`timeout` must be {wanted}, but is {seconds}")))
}

pub fn own_limit(value: &Value) -> Result<f64> {
    let refusal = || {
        format!(
            "`fail_above` must be a percentage with its sign, such as \"5%\", but is {}",
            value.describe()
        )
    };
    value
        .as_str()
        .and_then(percentage)
        .ok_or_else(|| invalid(refusal()))
}

pub fn positive(parameter: &str, value: &Value) -> Result<f64> {
    let number = value
        .as_number()
        .filter(|number| *number > 0.0 && number.is_finite());
    number.ok_or_else(|| {
        invalid(format!(
            "`{parameter}` must be a number above 0, but is {}",
            value.describe()
        ))
    })
}

pub fn amount(parameter: &str, value: Option<&Value>) -> Result<Option<Amount>> {
    let read = |value: &Value| match value.is_function() {
        true => Ok(Amount::Computed(value.clone())),
        false => positive(parameter, value).map(Amount::Fixed),
    };
    value.map(read).transpose()
}

/// One tag, or a list of them.
pub fn tags(parameter: &str, value: Option<&Value>) -> Result<Vec<String>> {
    let tags = match value {
        Some(value) => value
            .as_list()
            .map_or_else(|| vec![value.clone()], |list| list.to_vec()),
        None => Vec::new(),
    };
    let text = |tag: &Value| {
        let refusal = || {
            format!(
                "`{parameter}` must be a string or a list of strings, but has {}",
                tag.describe()
            )
        };
        tag.as_str()
            .map(String::from)
            .ok_or_else(|| wrong_type(refusal()))
    };
    tags.iter().map(text).collect()
}

/// What to say if a stage that is `asked` for is not among the cases' tags.
pub fn unknown_stage(asked: &[String], tags: &BTreeSet<String>) -> Option<String> {
    let unknown = asked.iter().find(|stage| !tags.contains(*stage))?;
    let known = match tags.is_empty() {
        true => "none has `stages`".into(),
        false => format!(
            "the stages are: {}",
            Vec::from_iter(tags.iter().cloned()).join(", ")
        ),
    };
    Some(format!("no case has the stage `{unknown}`; {known}"))
}

pub fn skip_reason(value: Option<&Value>) -> Result<Option<String>> {
    match value.map(Value::view) {
        None | Some(View::Bool(false)) => Ok(None),
        Some(View::Bool(true)) => Ok(Some("skipped".into())),
        Some(View::Str(reason)) => Ok(Some(reason.into())),
        Some(_) => Err(wrong_type(format!(
            "`skip` must be a reason or a boolean, but is {}",
            value.map(Value::describe).unwrap_or_default()
        ))),
    }
}

impl Options {
    /// Why the case does not run when the stages in `asked` are wanted.
    pub fn reason_to_skip(&self, asked: &[String]) -> Option<String> {
        let is_wanted = self.stages.is_empty() || self.stages.iter().any(|tag| asked.contains(tag));
        let staged = || (!is_wanted).then(|| format!("stage {}", self.stages.join(", ")));
        self.skip.clone().or_else(staged)
    }
}

/// Like `natives!`, but a parameter of type `Options` stands for all the options, which come last.
macro_rules! natives_with_options {
    ($(
        $(#[doc = $doc:literal])+
        fn $name:ident(
            #[interp] $interp:ident: &mut Interp,
            $options:ident: Options,
            $($parameter:ident: $type:ty),* $(,)?
        ) -> $result:ty $body:block
    )*) => {
        kiwi_lang::natives!($(
            $(#[doc = $doc])+
            /// The options, from `time` on, are explained in `docs/bench.md`.
            #[expect(clippy::too_many_arguments)]
            fn $name(
                #[interp] $interp: &mut Interp,
                $($parameter: $type,)*
                unnamed: Option<&Value>,
                time: Option<f64>,
                samples: Option<i64>,
                batch: Option<i64>,
                setup: Option<Function>,
                teardown: Option<Function>,
                input: Option<Function>,
                over: Option<Value>,
                items: Option<&Value>,
                byte_count: Option<&Value>,
                stages: Option<&Value>,
                skip: Option<&Value>,
                mute: Option<bool>,
                fixed_clock: Option<bool>,
                scratch: Option<bool>,
                timeout: Option<f64>,
                fail_above: Option<&Value>,
            ) -> $result {
                options::refuse_unnamed(stringify!($name), unnamed)?;
                let $options = Options {
                    plan: options::plan(time, samples, batch)?,
                    timeout: timeout.map(options::own_timeout).transpose()?,
                    fail_above: fail_above.map(options::own_limit).transpose()?,
                    setup: setup.map(|function| function.0.clone()),
                    teardown: teardown.map(|function| function.0.clone()),
                    input: input.map(|function| function.0.clone()),
                    over,
                    items: options::amount("items", items)?,
                    byte_count: options::amount("byte_count", byte_count)?,
                    stages: options::tags("stages", stages)?,
                    skip: options::skip_reason(skip)?,
                    mute,
                    fixed_clock: fixed_clock == Some(true),
                    scratch: scratch == Some(true),
                };
                $body
            }
        )*);
    };
}
pub(super) use natives_with_options;
