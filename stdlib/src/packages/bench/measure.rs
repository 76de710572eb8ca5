//! `measure` and `compare`: lambdas as the engine's workload, and data compared after the fact.

use kiwi_harness::measure::{self as engine, Batch, Meter, ThisMachine, Timings, Workload};
use kiwi_harness::record::{CaseResult, Comparison, Flag, Gate, Verdict, add_growth};
use kiwi_harness::report;
use kiwi_harness::steps::Steps;
use kiwi_lang::value::{Function, Map};
use kiwi_lang::{Error, Interp, Result, Value};

use super::case::{self, Case};
use super::options::{self, Options, natives_with_options};
use super::subject::Subject;
use super::{colour, interruptible, invalid, nested, results, runner, stats, warn, wrong_type};
use crate::packages::math::random::generator;

natives_with_options!(
    /// Warms `b` up, times it in batches and subtracts the harness's own cost. Prints nothing.
    /// Gives a full result, or a list of them with `over`.
    fn measure(
        #[interp] interp: &mut Interp,
        options: Options,
        name: &str,
        b: Function,
    ) -> Result<Value> {
        runner::note_bypass(interp, "measure");
        measure_all(interp, name, b.0, options)
    }

    /// Compares each of `cases` with the first, and prints a ranking unless `quiet`. Its values are
    /// lambdas, which are measured interleaved, or else results, lists of timings or histograms.
    fn compare(
        #[interp] interp: &mut Interp,
        options: Options,
        cases: &Map,
        quiet: Option<bool>,
    ) -> Result<Value> {
        runner::note_bypass(interp, "compare");
        compare_any(interp, cases, options, quiet == Some(true))
    }
);

/// Lambdas of one interpreter.
struct Lambdas<'i> {
    interp: &'i mut Interp,
    subjects: Vec<Subject>,
}

impl<'i> Lambdas<'i> {
    /// All get the same random data, which is as random as the script's own.
    fn new(interp: &'i mut Interp, cases: Vec<Case>) -> Result<Self> {
        let seed = generator(interp).u64(..);
        let subjects = cases
            .into_iter()
            .map(|case| Subject::new(interp, case, false, seed));
        let subjects = subjects.collect::<Result<_>>()?;
        Ok(Self { interp, subjects })
    }
}

impl Workload for Lambdas<'_> {
    type Error = Error;

    fn run(&mut self, side: usize, batch: Batch, meter: &mut Meter) -> Result<()> {
        self.subjects[side].run(self.interp, batch, meter)
    }

    fn count_steps(&mut self, side: usize, draw: u64) -> Result<Option<Steps>> {
        self.subjects[side].count_steps(self.interp, draw)
    }

    fn collect_garbage(&mut self, _: usize) -> bool {
        self.interp.heap.collect_cycles() > 0
    }

    fn description(&self, side: usize) -> CaseResult {
        self.subjects[side].description.clone()
    }

    fn run_empty(&mut self, side: usize, calls: u64, meter: &mut Meter) -> Result<()> {
        self.subjects[side].run_empty(self.interp, calls, meter)
    }

    fn is_program(&self, side: usize) -> bool {
        self.subjects[side].is_program()
    }

    fn prepares_each_call(&self, side: usize) -> bool {
        self.subjects[side].has_input()
    }

    fn uses_up_its_data(&self, side: usize) -> bool {
        self.subjects[side].uses_up_its_data()
    }

    fn release_code(&mut self) {
        self.interp.drop_trees();
    }
}

fn measure_case(interp: &mut Interp, case: Case) -> Result<CaseResult> {
    if let Some(reason) = &case.options.skip {
        return Ok(case.skipped(reason.clone()));
    }
    nested(interp, |interp| {
        let plan = case.options.plan;
        let mut work = Lambdas::new(interp, vec![case])?;
        engine::measure(&mut work, &plan, &ThisMachine::default())
    })
}

fn measure_all(interp: &mut Interp, name: &str, body: &Value, options: Options) -> Result<Value> {
    let is_several = options.over.is_some();
    let cases = case::expand(interp, name, body, options)?;
    let measured = cases.into_iter().map(|case| measure_case(interp, case));
    let mut measured = measured.collect::<Result<Vec<_>>>()?;
    add_growth(&mut measured);
    Ok(if is_several {
        results::to_list(&measured)
    } else {
        results::to_hashmap(&measured[0])
    })
}

/// Measures a lambda, and describes the result in a line. For the REPL's `.time`.
pub fn time_lambda(interp: &mut Interp, lambda: &Value) -> Result<String> {
    let options = Options {
        mute: Some(true),
        ..Options::default()
    };
    let (plan, case) = (options.plan, Case::new("", lambda, options));
    let (result, value) = nested(interp, |interp| {
        let mut work = Lambdas::new(interp, vec![case])?;
        let result = engine::measure(&mut work, &plan, &ThisMachine::default())?;
        Ok((
            result,
            work.subjects[0].value().cloned().unwrap_or_default(),
        ))
    })?;
    let mut text = report::one_line(&result);
    if value.is_function() {
        text += "\nOnly the creation of a lambda was timed. Write its body, or call it: `.time (LAMBDA)()`.";
    } else if matches!(value.view(), kiwi_lang::View::Generator) {
        text += "\nOnly the creation of a generator was timed. Consume it: `.time for item in GENERATOR do end`.";
    }
    if result.has(Flag::FirstCallSlow) {
        text += &format!("\n{}", Flag::FirstCallSlow.advice());
    }
    Ok(text)
}

/// Compares labelled lambdas and prints the ranking. For the REPL's `.compare`.
pub fn compare_lambdas(interp: &mut Interp, lambdas: &[(String, Value)]) -> Result<()> {
    let options = Options {
        mute: Some(true),
        ..Options::default()
    };
    compare_grid(interp, lambdas, &options, false).map(drop)
}

fn compare_any(interp: &mut Interp, cases: &Map, options: Options, quiet: bool) -> Result<Value> {
    let labelled = cases
        .iter()
        .map(|(label, value)| Ok((interp.display(&label)?, value)));
    let cases = labelled.collect::<Result<Vec<_>>>()?;
    if cases.len() < 2 {
        return Err(invalid(format!(
            "`cases` must have at least two entries, but has {}",
            cases.len()
        )));
    }
    if cases.iter().all(|(_, value)| value.is_function()) {
        return Ok(results::to_list(&compare_grid(
            interp, &cases, &options, quiet,
        )?));
    }
    let compared = compare_data(&cases)?;
    if !quiet {
        interp.print(&report::ranking(&compared, colour(interp)))?;
    }
    Ok(results::to_list(&compared))
}

/// One comparison of all the lambdas for each value of `over`.
fn compare_grid(
    interp: &mut Interp,
    lambdas: &[(String, Value)],
    options: &Options,
    quiet: bool,
) -> Result<Vec<CaseResult>> {
    let rows = lambdas
        .iter()
        .map(|(label, body)| case::expand(interp, label, body, options.clone()));
    let rows = rows.collect::<Result<Vec<_>>>()?;
    let mut all = Vec::new();
    for column in 0..rows.iter().map(Vec::len).min().unwrap_or(0) {
        let cases = rows.iter().map(|row| row[column].clone());
        if let Some(reason) = &options.skip {
            all.extend(cases.map(|case| case.skipped(reason.clone())));
            continue;
        }
        let (compared, warnings) = nested(interp, |interp| compare_cases(interp, cases.collect()))?;
        if !quiet {
            interp.print(&report::ranking(&compared, colour(interp)))?;
            warnings
                .iter()
                .try_for_each(|warning| warn(interp, warning))?;
        }
        all.extend(compared);
    }
    add_growth(&mut all);
    Ok(all)
}

/// The results, and the warnings that go with them.
fn compare_cases(interp: &mut Interp, cases: Vec<Case>) -> Result<(Vec<CaseResult>, Vec<String>)> {
    let (plan, sides) = (cases[0].options.plan, cases.len());
    let mut work = Lambdas::new(interp, cases)?;
    let figures = engine::compare(&mut work, sides, &plan, &ThisMachine::default())?;

    let (mut compared, mut warnings) = (Vec::new(), Vec::new());
    let first = &work.subjects[0];
    for (subject, figures) in work.subjects.iter().zip(figures) {
        let name = &subject.case.name;
        if let Some((ours, theirs)) = subject.value().zip(first.value())
            && !ours.is(theirs)
            && ours.equals(theirs).is_ok_and(|equal| !equal)
        {
            warnings.push(format!(
                "`{name}` and `{}` return different values ({} and {}), so they may not do the same job",
                first.case.name,
                ours.describe(),
                theirs.describe()
            ));
        }
        let doubts = [Flag::AtFloor, Flag::FirstCallSlow]
            .into_iter()
            .filter(|&flag| figures.has(flag));
        warnings.extend(doubts.map(|flag| format!("`{name}`: {}", flag.advice())));
        compared.push(figures);
    }
    Ok((compared, warnings))
}

fn compare_data(cases: &[(String, Value)]) -> Result<Vec<CaseResult>> {
    if cases.iter().any(|(_, value)| value.is_function()) {
        let refusal = wrong_type("`cases` cannot mix lambdas with other values");
        return Err(
            refusal.with_help("pass lambdas only, or results, lists of timings and histograms")
        );
    }
    let as_result = |(label, value): &(String, Value)| -> Result<CaseResult> {
        Ok(CaseResult {
            name: label.clone(),
            ..results::from_hashmap(value, &format!("`{label}`"))?
        })
    };
    if cases.iter().all(|(_, value)| value.as_map().is_some()) {
        let saved = cases.iter().map(as_result).collect::<Result<Vec<_>>>()?;
        // Those that `describe` made are timings in another form.
        if !saved.iter().all(CaseResult::is_from_elsewhere) {
            return Ok(compare_apart(&saved));
        }
    }
    let as_timings = |case: &(String, Value)| match case.1.as_map() {
        Some(_) => Timings::from_result(as_result(case)?).ok_or_else(|| {
            invalid(format!(
                "`{}` has no samples to compare with timings",
                case.0
            ))
        }),
        None => stats::from_value(&case.0, &case.1, &format!("`{}`", case.0)),
    };
    let all = cases.iter().map(as_timings).collect::<Result<Vec<_>>>()?;
    let size = all.iter().map(Timings::count).fold(0, u64::saturating_add);
    interruptible(size as usize, move || engine::compare_timings(&all, None))
}

fn compare_apart(saved: &[CaseResult]) -> Vec<CaseResult> {
    let judged = saved.iter().enumerate().map(|(index, result)| {
        let comparison = match index {
            0 => Comparison::exact(Verdict::Baseline, 1.0),
            _ => Comparison {
                before: None,
                ..engine::compare_saved(&saved[0], result, &Gate::default(), true).comparison
            },
        };
        CaseResult {
            comparison: Some(comparison),
            ..result.clone()
        }
    });
    judged.collect()
}
