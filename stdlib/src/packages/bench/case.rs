//! One thing to measure, and how `over` turns a lambda into several of them.

use std::rc::Rc;

use kiwi_harness::record::{CaseResult, Status};
use kiwi_lang::value::{Map, Table};
use kiwi_lang::{Interp, Result, Value};

use super::options::{Amount, Options, positive};
use super::{invalid, wrong_type};

/// At a tenth of a second each, this many already take a quarter of an hour.
const MAX_CASES: usize = 10_000;

#[derive(Clone)]
pub struct Case {
    pub name: String,
    /// The name it was registered under, before `over` added to it.
    pub family: String,
    pub body: Value,
    pub options: Rc<Options>,
    /// Its value from `over`.
    pub argument: Option<Value>,
    /// The series whose growth it is part of, and its size there.
    place: Option<(String, f64)>,
}

impl Case {
    pub fn new(name: &str, body: &Value, options: Options) -> Self {
        let (name, family, options) = (name.into(), name.into(), Rc::new(options));
        Self {
            name,
            family,
            body: body.clone(),
            options,
            argument: None,
            place: None,
        }
    }

    pub fn skipped(&self, reason: String) -> CaseResult {
        CaseResult::unmeasured(&self.name, Status::Skipped, reason)
    }

    /// A result that has no figures yet, only what describes the case.
    pub fn description(&self, interp: &mut Interp) -> Result<CaseResult> {
        let mut amount = |parameter, amount: &Option<Amount>| match amount {
            None => Ok(None),
            Some(Amount::Fixed(number)) => Ok(Some(*number)),
            Some(Amount::Computed(function)) => {
                positive(parameter, &interp.call(function, self.argument.as_slice())?).map(Some)
            }
        };
        let (series, size) = self.place.clone().unzip();
        Ok(CaseResult {
            name: self.name.clone(),
            items: amount("items", &self.options.items)?,
            byte_count: amount("byte_count", &self.options.byte_count)?,
            series,
            size,
            ..CaseResult::default()
        })
    }
}

/// One case for each value of `over`, or each cell of its grid.
pub fn expand(
    interp: &mut Interp,
    name: &str,
    body: &Value,
    options: Options,
) -> Result<Vec<Case>> {
    let plain = Case::new(name, body, options);
    let Some(over) = &plain.options.over else {
        return Ok(vec![plain]);
    };
    let grid = over.as_map();
    let axes = axes(over, grid)?;
    let count = axes
        .iter()
        .fold(1_usize, |count, axis| count.saturating_mul(axis.len()));
    if axes.is_empty() || !(1..=MAX_CASES).contains(&count) {
        let count = if axes.is_empty() { 0 } else { count };
        return Err(invalid(format!(
            "`over` must make from 1 to {MAX_CASES} cases, but makes {count}"
        )));
    }
    // Growth is fitted along the longest axis of numbers, for each setting of the others.
    let is_numeric = |axis: &usize| {
        axes[*axis]
            .iter()
            .all(|value| size_of_value(value).is_some())
    };
    let sized = (0..axes.len())
        .filter(is_numeric)
        .max_by_key(|&axis| axes[axis].len());

    let mut cases = Vec::with_capacity(count);
    let mut names = std::collections::HashMap::<String, usize>::new();
    for index in 0..count {
        let values = cell(&axes, index);
        let mut labels = vec![name.to_owned()];
        for value in &values {
            labels.push(label(interp, value)?);
        }
        let mut case = Case {
            name: labels.join("/"),
            ..plain.clone()
        };
        let repeats = names.entry(case.name.clone()).or_default();
        *repeats += 1;
        if *repeats > 1 {
            case.name += &format!(" #{repeats}");
        }
        if let Some(axis) = sized {
            labels.remove(axis + 1);
            case.place = size_of_value(&values[axis]).map(|size| (labels.join("/"), size));
        }
        case.argument = Some(match grid {
            Some(grid) => keyed(grid, values)?,
            None => values[0].clone(),
        });
        cases.push(case);
    }
    Ok(cases)
}

fn axes(over: &Value, grid: Option<&Map>) -> Result<Vec<Vec<Value>>> {
    let axis = |list: &Value| {
        let refusal = || {
            format!(
                "`over` must be a list or a hashmap of lists, but has {}",
                list.describe()
            )
        };
        list.as_list()
            .map(|list| list.to_vec())
            .ok_or_else(|| wrong_type(refusal()))
    };
    grid.map_or_else(|| vec![over.clone()], Map::values)
        .iter()
        .map(axis)
        .collect()
}

/// The values of one cell. The last axis varies fastest.
fn cell(axes: &[Vec<Value>], mut index: usize) -> Vec<Value> {
    let mut values = vec![Value::NULL; axes.len()];
    for (value, axis) in values.iter_mut().zip(axes).rev() {
        *value = axis[index % axis.len()].clone();
        index /= axis.len();
    }
    values
}

fn keyed(grid: &Map, values: Vec<Value>) -> Result<Value> {
    let mut table = Table::new();
    for (key, value) in grid.keys().into_iter().zip(values) {
        table.insert(key, value)?;
    }
    Ok(table.into())
}

fn size_of_value(value: &Value) -> Option<f64> {
    value.as_number().filter(|number| number.is_finite())
}

/// A value as part of a name: a function by its name, and a long value cut short.
fn label(interp: &mut Interp, value: &Value) -> Result<String> {
    const LONGEST: usize = 60;
    let mut text = match value.signature().and_then(|signature| signature.name) {
        Some(name) => name,
        None => interp.display(value)?,
    };
    if let Some((end, _)) = text.char_indices().nth(LONGEST) {
        text.replace_range(end.., "…");
    }
    Ok(text)
}
