//! Functions on timings and results that already exist: describing, reading and reporting them.

use std::collections::HashSet;

use kiwi_harness::input;
use kiwi_harness::measure::Timings;
use kiwi_harness::read::{self, Case, Contents, Measured};
use kiwi_harness::record::{CaseResult, Run};
use kiwi_harness::report::{self as formats, Colour, Format};
use kiwi_harness::stats::Summary;
use kiwi_lang::runtime::STEPS_VERSION;
use kiwi_lang::value::{List, Table, write_float};
use kiwi_lang::{Error, Interp, Kind, Result, Value, View, interrupt, natives};

use super::{histogram, interruptible, invalid, results, wrong_type};

natives!(
    /// The `total`, `mean`, `median`, `min`, `max` and population `stddev` of a list of numbers.
    fn stats(timings: &List) -> Result<Table> {
        Ok(summarise(numbers(timings, "timings")?)?.collect())
    }

    /// Milliseconds rounded to three decimals, with `ms` after them.
    pub fn fmt(val: f64) -> String {
        let thousandths = val * 1000.0;
        // Adding zero turns -0 into 0.
        let rounded = if thousandths.is_finite() {
            thousandths.round_ties_even() / 1000.0 + 0.0
        } else {
            val
        };
        let mut text = String::new();
        write_float(&mut text, rounded);
        text + "ms"
    }

    /// A full result for a list of timings or a histogram.
    fn describe(timings: &Value, #[default("timings")] name: &str) -> Result<Value> {
        Ok(results::to_hashmap(
            &from_value(name, timings, "timings")?.into_result(),
        ))
    }

    /// Reads timings from a list, a table or another tool's results, in milliseconds: a list for one case,
    /// and a hashmap of lists by name for several. `column` and `by` are headers or numbers from 1, for the
    /// timings and for the cases' names; `unit` is for values and headers that name none.
    fn parse(
        #[interp] interp: &mut Interp,
        text: &str,
        column: Option<&Value>,
        unit: Option<&str>,
        by: Option<&Value>,
    ) -> Result<Value> {
        read_text(interp, text.into(), read_options(column, unit, by)?, "")
    }

    /// Reads a file as `parse` reads text. A saved run gives its results.
    fn load(
        #[interp] interp: &mut Interp,
        path: &str,
        column: Option<&Value>,
        unit: Option<&str>,
        by: Option<&Value>,
    ) -> Result<Value> {
        let options = read_options(column, unit, by)?;
        let text = input::read_file(&interp.process.resolve(path));
        let text = text
            .map_err(|cause| Error::new(Kind::FileRead, format!("cannot read {path}: {cause}")))?;
        read_text(interp, text, options, &format!("{path}: "))
    }

    /// A result or a list of them as `text`, `json`, `md`, `csv`, `html` or `bmf`.
    fn report(
        #[interp] interp: &mut Interp,
        results: &Value,
        #[default("text")] format: &str,
    ) -> Result<String> {
        let format: Format = format
            .parse()
            .map_err(|cause| invalid(format!("`format` has an {cause}")))?;
        let entries = results
            .as_list()
            .map_or_else(|| vec![results.clone()], List::to_vec);
        let read = |(index, entry)| results::from_hashmap(entry, &format!("results[{index}]"));
        let mut run = Run::new(
            entries
                .iter()
                .enumerate()
                .map(read)
                .collect::<Result<_>>()?,
        );
        let Loaded(loaded) = interp.state();
        let is_foreign =
            |it: &CaseResult| it.is_from_elsewhere() || loaded.contains(&fingerprint(it));
        if run.results.iter().any(is_foreign) {
            run.sources = vec!["a script's data".into()];
        }
        run.environment.steps_version = Some(STEPS_VERSION);
        Ok(formats::render(&run, format, Colour::Plain))
    }

    /// Gives `v` back, in a way that nothing can see through or optimise away.
    fn black_box(v: Value) -> Value {
        std::hint::black_box(v)
    }

    /// Milliseconds to three significant digits, in ns, µs, ms or s.
    fn human(ms: f64) -> Result<String> {
        match ms.is_finite() {
            true => Ok(formats::human(ms)),
            false => Err(invalid(format!(
                "`ms` must be a finite number, but is {ms}"
            ))),
        }
    }
);

pub fn summarise(mut timings: Vec<f64>) -> Result<impl Iterator<Item = (&'static str, Value)>> {
    let summary = interruptible(timings.len(), move || Summary::of(&mut timings))?;
    let figures = summary.into_iter().flat_map(|summary| {
        let Summary {
            total,
            mean,
            median,
            min,
            max,
            stddev,
        } = summary;
        [
            ("total", total),
            ("mean", mean),
            ("median", median),
            ("min", min),
            ("max", max),
            ("stddev", stddev),
        ]
    });
    Ok(figures.map(|(key, figure)| (key, figure.into())))
}

/// The finite numbers of a list that is not empty. `what` names it in an error.
pub fn numbers(list: &List, what: &str) -> Result<Vec<f64>> {
    if list.is_empty() {
        return Err(invalid(format!("{what} is empty")));
    }
    let mut numbers = Vec::with_capacity(list.len());
    for (index, item) in list.items().iter().enumerate() {
        interrupt::check()?;
        match item.as_number().filter(|number| number.is_finite()) {
            Some(number) => numbers.push(number),
            None => {
                let found = item.describe();
                return Err(invalid(format!(
                    "{what}[{index}] must be a finite number, but is {found}"
                )));
            }
        }
    }
    Ok(numbers)
}

/// Reads a list of timings or a histogram.
pub fn from_value(name: &str, value: &Value, what: &str) -> Result<Timings> {
    let timings = if let Some(list) = value.as_list() {
        let (name, numbers) = (name.to_owned(), numbers(list, what)?);
        interruptible(numbers.len(), move || Timings::from_list(&name, &numbers))?
    } else if let Ok(timings) =
        histogram::with(value, |recorded| Timings::from_histogram(name, recorded))
    {
        timings
    } else {
        let found = value.describe();
        return Err(wrong_type(format!(
            "{what} must be a list of timings or a histogram, but is {found}"
        )));
    };
    timings.ok_or_else(|| invalid(format!("{what} is empty")))
}

fn read_options(
    column: Option<&Value>,
    unit: Option<&str>,
    by: Option<&Value>,
) -> Result<read::Options> {
    let title = |parameter: &str, column: &Value| match column.view() {
        View::Str(header) => Ok(header.to_owned()),
        View::Int(number) => Ok(number.to_string()),
        _ => Err(wrong_type(format!(
            "`{parameter}` must be a header or a number, but is {}",
            column.describe()
        ))),
    };
    let by = match by.and_then(Value::as_list) {
        Some(several) => several.to_vec(),
        None => Vec::from_iter(by.cloned()),
    };
    Ok(read::Options {
        column: column.map(|column| title("column", column)).transpose()?,
        unit: unit.map(str::parse).transpose().map_err(invalid)?,
        by: by
            .iter()
            .map(|column| title("by", column))
            .collect::<Result<_>>()?,
    })
}

/// The results that were read from saved runs. A hashmap does not tell where it was measured.
#[derive(Default)]
struct Loaded(HashSet<[Option<u64>; 2]>);

fn fingerprint(result: &CaseResult) -> [Option<u64>; 2] {
    [result.median, result.mean].map(|figure| figure.map(f64::to_bits))
}

/// `place` goes before the message of an error.
fn read_text(
    interp: &mut Interp,
    text: String,
    options: read::Options,
    place: &str,
) -> Result<Value> {
    let contents = interruptible(text.len(), move || read::read(&text, &options))?;
    if let Ok(Contents::Run(run)) = &contents {
        let Loaded(known) = interp.state();
        known.extend(run.results.iter().map(fingerprint));
    }
    contents
        .and_then(to_value)
        .map_err(|problem| invalid(format!("{place}{problem}")))
}

fn to_value(contents: Contents) -> Result<Value, String> {
    let cases = match contents {
        Contents::Run(run) => return Ok(results::to_list(&run.results)),
        Contents::Cases(cases) => cases.list,
    };
    let timings = |case: &Case| -> Value {
        match &case.measured {
            Measured::Timings(timings) => timings.iter().copied().collect(),
            Measured::Summary(digest) => digest.typical().into_iter().collect(),
            Measured::Failed(_) | Measured::Skipped(_) => Vec::new().into(),
        }
    };
    match &cases[..] {
        [only] => match &only.measured {
            Measured::Failed(reason) | Measured::Skipped(reason) => {
                Err(format!("`{}` has no timings: {reason}", only.name))
            }
            _ => Ok(timings(only)),
        },
        several => {
            let entries = several
                .iter()
                .map(|case| (case.name.as_str(), timings(case)));
            Ok(entries.collect::<Table>().into())
        }
    }
}
