//! The `tester` package.

use kiwi_lang::value::{List, Table};
use kiwi_lang::{Error, Interp, Kind, Result, Value, natives};

use super::error::text_or;
use super::math::round;
use super::time::{ticks, ticksms};
use crate::methods::number::float_text;

/// The column at which a test's verdict starts.
const VERDICT_COLUMN: usize = 55;

/// From each name to its test.
#[derive(Default)]
struct Registry(Table);

natives!(
    /// Throws unless the condition holds.
    fn assert(#[interp] interp: &mut Interp, condition: bool, msg: Option<&Value>) -> Result<()> {
        if condition {
            return Ok(());
        }
        Err(failure(&text_or(interp, msg, "assertion failed")?))
    }

    /// Throws unless the two values have the same text, so `1` equals `"1"`.
    fn assert_eq(
        #[interp] interp: &mut Interp,
        actual: &Value,
        expected: &Value,
        msg: Option<&Value>,
    ) -> Result<()> {
        let (actual, expected) = (interp.display(actual)?, interp.display(expected)?);
        if actual == expected {
            return Ok(());
        }
        let note = text_or(interp, msg, "")?;
        let gap = if note.is_empty() { "" } else { " " };
        Err(failure(&format!(
            "{gap}{note}\nexpected {expected},\ngot {actual}"
        )))
    }

    /// Registers a test. A name that is used again keeps its place.
    fn register_test(#[interp] interp: &mut Interp, name: Value, t: Value) -> Result<()> {
        interp.state::<Registry>().0.insert(name, t).map(drop)
    }

    /// Whether a test has this name.
    fn registered(#[interp] interp: &mut Interp, name: &Value) -> Result<bool> {
        Ok(interp.state::<Registry>().0.get(name)?.is_some())
    }

    /// Registers `f` and gives it back. Use it as a decorator: `@tester::test("name")`.
    fn test(#[interp] interp: &mut Interp, f: Value, name: Value) -> Result<Value> {
        register_test(interp, name, f.clone())?;
        Ok(f)
    }

    /// Runs one test and prints its verdict. Adds its `name`, `result` and `duration` to `results`.
    fn run_test(
        #[interp] interp: &mut Interp,
        name: &Value,
        test: &Value,
        results: Option<&List>,
    ) -> Result<()> {
        let result = run(interp, name, test)?;
        results.map_or(Ok(()), |results| results.push(&mut interp.heap, result))
    }

    /// Runs every registered test, and gives the list of their results.
    fn run_tests(#[interp] interp: &mut Interp) -> Result<Vec<Value>> {
        all_tests(interp)
            .iter()
            .map(|(name, test)| run(interp, name, test))
            .collect()
    }
);

/// The name and the function of each registered test, in order.
pub(crate) fn all_tests(interp: &mut Interp) -> Vec<(Value, Value)> {
    let tests = interp.state::<Registry>().0.iter();
    tests
        .map(|(name, test)| (name.clone(), test.clone()))
        .collect()
}

fn failure(message: &str) -> Error {
    Error::new(Kind::Kiwi, format!("FAIL: {message}"))
}

fn run(interp: &mut Interp, name: &Value, test: &Value) -> Result<Value> {
    let heading = format!("Running test: {} ", interp.display(name)?);
    interp.print(&format!("{heading:VERDICT_COLUMN$}"))?;
    let start = ticks(interp);
    let error = match interp.call(test, &[]) {
        Err(error) if !error.is_catchable() => return Err(error),
        outcome => outcome.err(),
    };
    let duration = ticksms(ticks(interp) - start);

    let verdict = if error.is_none() { "PASSED" } else { "FAILED" };
    interp.print(&format!(
        "{verdict} in {}ms\n",
        float_text(round(duration, 2)?)
    ))?;
    if let Some(message) = error
        .as_ref()
        .map(Error::message)
        .filter(|message| !message.is_empty())
    {
        interp.print(&format!("  {message}\n"))?;
    }
    let result = [
        ("name", name.clone()),
        ("result", error.is_none().into()),
        ("duration", duration.into()),
    ];
    Ok(Table::from_iter(result).into())
}
