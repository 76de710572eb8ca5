//! One thing to measure, and how `over` turns a lambda into several of them.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use kiwi_harness::record::{CaseResult, Status};
use kiwi_lang::value::{Map, Table};
use kiwi_lang::{Interp, Result, Value, View};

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
            fail_above: self.options.fail_above,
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

    let axis_labels = axes
        .iter()
        .map(|axis| labels(interp, axis))
        .collect::<Result<Vec<_>>>()?;
    let mut cases = Vec::with_capacity(count);
    for index in 0..count {
        let values = cell(&axes, index);
        let mut labels = cell(&axis_labels, index);
        labels.insert(0, name.to_owned());
        let mut case = Case {
            name: labels.join("/"),
            ..plain.clone()
        };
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
fn cell<T: Clone>(axes: &[Vec<T>], mut index: usize) -> Vec<T> {
    let mut values = Vec::new();
    for axis in axes.iter().rev() {
        values.insert(0, axis[index % axis.len()].clone());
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

/// The values of an axis as parts of names. A label follows from its whole value and not from its
/// position, so that two runs pair the same values. Only equal values are numbered.
fn labels(interp: &mut Interp, axis: &[Value]) -> Result<Vec<String>> {
    const LONGEST: usize = 60;
    let mut marked = Vec::new();
    let mut marks = HashMap::<String, HashSet<u32>>::new();
    for value in axis {
        let name = value.signature().and_then(|signature| signature.name);
        let text = name.map_or_else(|| interp.display(value), Ok)?;
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(text.as_bytes());
        add_unshown(interp, value, &mut checksum, &mut 1_000)?;
        let mark = checksum.finalize();
        marks.entry(text.clone()).or_default().insert(mark);
        marked.push((text, mark));
    }
    let mut repeats = HashMap::<String, usize>::new();
    let label = |(text, mark): (String, u32)| {
        let label = match text.char_indices().nth(LONGEST) {
            Some((end, _)) => format!("{}…{mark:08x}", &text[..end]),
            None if marks[&text].len() > 1 => format!("{text}~{mark:08x}"),
            None => text,
        };
        let repeat = repeats.entry(label.clone()).or_default();
        *repeat += 1;
        if *repeat > 1 {
            format!("{label} #{repeat}")
        } else {
            label
        }
    };
    Ok(marked.into_iter().map(label).collect())
}

/// Adds what printing leaves out: a value's type, a lambda's source and an object's fields. It looks
/// into a `budget` of values, which also ends a cycle.
fn add_unshown(
    interp: &mut Interp,
    value: &Value,
    checksum: &mut crc32fast::Hasher,
    budget: &mut usize,
) -> Result<()> {
    checksum.update(value.kind().name().as_bytes());
    checksum.update(source_of(value).unwrap_or_default().as_bytes());
    let parts = match value.view() {
        View::List(list) => list.iter().take(*budget).collect(),
        View::Map(map) => map.iter().take(*budget).map(|(_, part)| part).collect(),
        View::Object(object) => object.values(),
        View::Str(_) | View::Int(_) | View::Float(_) | View::Bool(_) => {
            checksum.update(interp.display(value)?.as_bytes());
            Vec::new()
        }
        _ => Vec::new(),
    };
    for part in parts {
        let Some(left) = budget.checked_sub(1) else {
            break;
        };
        *budget = left;
        add_unshown(interp, &part, checksum, budget)?;
    }
    Ok(())
}

/// The text of a function that is written in Kiwi, however it is spaced.
pub fn source_of(function: &Value) -> Option<String> {
    let place = function.signature()?.location?;
    let text = place
        .source
        .text
        .get(place.span.start as usize..place.span.end as usize)?;
    Some(text.split_whitespace().collect::<Vec<_>>().join(" "))
}
