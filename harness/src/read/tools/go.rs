//! The output of `go test -bench`: a name, a count of iterations, then pairs of value and unit.

use indexmap::IndexMap;

use crate::read::case::Gathered;
use crate::read::units::Scale;
use crate::read::{Cases, Measured, Outcome};

const FAILURE: &str = "--- FAIL: ";

/// None if the text has no result line.
pub(super) fn read(text: &str) -> Outcome<Option<Cases>> {
    let is_result = |line: &str| {
        let mut fields = line.split_whitespace();
        fields.next().is_some_and(is_name)
            && fields.next().is_some_and(is_count)
            && fields.any(|unit| unit.ends_with("/op"))
    };
    let is_marked =
        |line: &str| line.starts_with("goarch: ") || line.contains("--- FAIL: Benchmark");
    if !text.contains("Benchmark") || !text.lines().any(|line| is_result(line) || is_marked(line)) {
        return Ok(None);
    }
    let mut packages = IndexMap::<&str, Gathered>::new();
    // What a benchmark prints comes between its name and its figures.
    let (mut package, mut running) = ("", None);
    for (number, line) in (1..).zip(text.lines()) {
        if let Some(name) = line.strip_prefix("pkg: ") {
            package = name.trim();
        }
        let cases = packages.entry(package).or_default();
        let mut fields = line.split_whitespace().peekable();
        let name = fields.next_if(|first| is_name(first));
        running = name.or(running);
        if let Some((_, failed)) = line.split_once(FAILURE) {
            let failed = failed.split_whitespace().next().unwrap_or_default();
            let own = running.filter(|name| {
                name.rsplit_once('-')
                    .is_some_and(|(stem, _)| stem == failed)
            });
            cases.set(
                own.unwrap_or(failed),
                Measured::Failed("go test reports a failure".into()),
            );
            running = None;
        } else if line.starts_with("panic: ") {
            cases.set(
                running.take().unwrap_or("panic"),
                Measured::Failed(line.into()),
            );
        } else if let Some(case) = running.filter(|_| fields.next().is_some_and(is_count)) {
            match time_among(&Vec::from_iter(fields)) {
                Ok(Some(ms)) => cases.push(case, ms),
                _ if name.is_none() => continue,
                Ok(None) => cases.set(case, Measured::Skipped("it reports no time".into())),
                Err(problem) => return Err(format!("line {number}: {problem}")),
            }
            running = None;
        }
    }
    let is_shared = |name: &str| {
        packages
            .values()
            .filter(|cases| cases.0.contains_key(name))
            .count()
            > 1
    };
    let mut names = Vec::new();
    for (package, cases) in &packages {
        names.extend(cases.0.keys().map(|name| match is_shared(name) {
            true => format!("{package}/{name}"),
            false => name.clone(),
        }));
    }
    let measured = packages
        .into_values()
        .flat_map(|cases| cases.0.into_values());
    Ok(Some(Cases::suite(names.into_iter().zip(measured))))
}

fn is_name(word: &str) -> bool {
    word.strip_prefix("Benchmark")
        .is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}

fn is_count(word: &str) -> bool {
    word.parse::<u64>().is_ok()
}

fn time_among(fields: &[&str]) -> Outcome<Option<f64>> {
    let (pairs, rest) = fields.as_chunks();
    for [value, unit] in pairs {
        if let Some(scale) = Scale::named(unit).filter(|_| unit.ends_with("/op")) {
            let value = value
                .parse()
                .map_err(|_| format!("`{value}` is not a number"))?;
            return Ok(Some(scale.to_ms(value)));
        }
    }
    let is_whole = rest.is_empty()
        && pairs
            .last()
            .is_some_and(|[_, unit]| !"ns/op".starts_with(unit));
    is_whole
        .then_some(None)
        .ok_or_else(|| "the result is cut short".into())
}
