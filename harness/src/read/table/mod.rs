//! Lists and tables: which cells are timings, in what unit, and of which case.

mod layout;
mod names;
mod number;
mod rows;
mod scales;
mod summary;

pub(super) use layout::Table;
use layout::{cut_short, is_rate_title, is_timing_title};
use names::Naming;
use number::Number;
pub(super) use number::Numbers;
use rows::{Row, Separator};
use scales::Scales;

use super::case::Gathered;
use super::tools::{criterion, google};
use super::{Cases, Measured, Options, Outcome, Unit};

const TOTALS: [&str; 7] = ["total", "totals", "sum", "mean", "average", "avg", "median"];
const CHOOSE: &str = "with --column (in a script, `column:`)";

pub(super) fn read(text: &str, options: &Options) -> Outcome<Cases> {
    let table = Table::of(text)?;
    for read_export in [criterion::read_table, google::read_table, summary::read] {
        if let Some(cases) = read_export(&table, options)? {
            return Ok(cases);
        }
    }
    match &options.column {
        Some(wanted) => read_column(&table, table.find(wanted)?, options),
        None if is_list(&table) => read_list(&table, options),
        None => read_column(&table, choose_column(&table)?, options),
    }
}

impl Table<'_> {
    /// Runs a pass over the rows that reads numbers, with the table's decimal mark.
    pub fn with_numbers<T>(&self, pass: impl Fn(&mut Numbers) -> Outcome<T>) -> Outcome<T> {
        Numbers::with(self.sheet.separator == Separator::Mark(b';'), pass)
    }

    fn numbers_in(&self, index: usize) -> impl Iterator<Item = Number<'_>> {
        self.head
            .iter()
            .filter_map(move |row| Number::of(row.cell(index)))
    }

    fn could_be_one_number(&self, row: &Row) -> bool {
        let is_split = self.sheet.separator == Separator::Mark(b',') && row.cells.len() == 2;
        let whole = format!("{},{}", row.cell(0), row.cell(1));
        // A space after a comma shows that it is no decimal mark.
        is_split
            && !row.cell(0).contains('.')
            && Number::of(&whole).is_some()
            && !self.sheet.text.contains(", ")
    }
}

/// Whether every cell is a timing.
fn is_list(table: &Table) -> bool {
    let is_one_line = matches!(&table.head[..], [row] if !table.could_be_one_number(row));
    match &table.header {
        Some(header) => is_one_line && header.filled().count() == 1,
        None => {
            is_one_line
                || table.sheet.is_list()
                || table.head.iter().all(|row| row.filled().count() == 1)
        }
    }
}

fn read_list(table: &Table, options: &Options) -> Outcome<Cases> {
    let scales = Scales::of(table, 0, options.unit)?;
    let may_be_wide = table.head.len() == 1 || table.sheet.is_list();
    let timings = table.with_numbers(|numbers| {
        let mut timings = Vec::new();
        table.each_line(|row| {
            if !may_be_wide && row.filled().count() > 1 {
                return Err(several_values(table, row));
            }
            for cell in row.filled() {
                timings.push(numbers.ms(row.line, cell, || scales.at(row))?);
            }
            Ok(())
        })?;
        Ok(timings)
    })?;
    Ok(Cases {
        notes: Vec::from_iter(scales.note()),
        ..Cases::rivals([(String::new(), Measured::Timings(timings))])
    })
}

fn choose_column(table: &Table) -> Outcome<usize> {
    let titles = table.titles();
    let those = |test: &dyn Fn(usize) -> bool| {
        Vec::from_iter((0..titles.len()).filter(|&index| test(index)))
    };
    let is_numeric = |index| table.numbers_in(index).next().is_some();
    let is_titled =
        |index| is_timing_title(titles[index]) || is_timing_title(table.unit_title(index));
    let has_units = |index| table.numbers_in(index).any(|number| number.unit.is_some());
    let is_rate = |index| is_rate_title(titles[index]);
    let has_header = table.header.is_some();
    let choices = [
        those(&|index| is_numeric(index) && (has_units(index) || has_header && is_titled(index))),
        // A column of times that cannot be read must not give way to a column of run numbers.
        those(&|index| is_timing_title(titles[index])),
        those(&|index| is_numeric(index) && is_rate(index)),
        those(&|index| {
            is_numeric(index)
                && titles[index].eq_ignore_ascii_case("value")
                && Scales::unit_column(table).is_some()
        }),
        those(&is_numeric),
    ];
    let best = choices.iter().find(|columns| !columns.is_empty());
    match (best.map(Vec::as_slice), &table.header, &table.head[..]) {
        (Some(&[index]), ..) => Ok(index),
        (_, Some(header), _) => Err(format!(
            "line {}: cannot tell which column holds the timings; choose one {CHOOSE}: {}",
            header.line,
            titles.join(", ")
        )),
        (_, None, [first, .., last])
            if (2..first.filled().count()).contains(&last.filled().count().max(2)) =>
        {
            Err(cut_short(last.line))
        }
        (_, None, rows) => {
            let wide = rows.iter().find(|row| row.filled().count() > 1);
            Err(several_values(table, wide.unwrap_or(&rows[0])))
        }
    }
}

fn several_values(table: &Table, row: &Row) -> String {
    let line = row.line;
    match table.could_be_one_number(row) {
        true => format!(
            "line {line}: `{},{}` may be one number or two; add a header line, or choose a column {CHOOSE}",
            row.cell(0),
            row.cell(1)
        ),
        false => format!(
            "line {line} has several values and there is no header; choose a column {CHOOSE}, or put a list in [brackets]"
        ),
    }
}

fn read_column(table: &Table, index: usize, options: &Options) -> Outcome<Cases> {
    read_named(
        table,
        index,
        options.unit,
        Naming::of(table, index, &options.by)?,
    )
}

fn read_named(table: &Table, index: usize, unit: Option<Unit>, naming: Naming) -> Outcome<Cases> {
    let scales = Scales::of(table, index, unit)?;
    let gathered = table.with_numbers(|numbers| {
        let (mut gathered, mut name, mut last_refusal) = (Gathered::default(), String::new(), None);
        let mut rows = 0;
        table.each_row(|row| {
            naming.write(row, &mut name);
            let label = row.filled().next().unwrap_or_default();
            // A case may be named `sum`, but not in the last row alone, below cases of several rows.
            last_refusal = match refuse_total(row, &TOTALS) {
                Err(refusal) if !name.starts_with(label) => return Err(refusal),
                refusal => refusal
                    .err()
                    .filter(|_| !gathered.0.contains_key(&name) && rows > gathered.0.len()),
            };
            rows += 1;
            gathered.push(
                &name,
                numbers.ms(row.line, row.cell(index), || scales.at(row))?,
            );
            names::check_count(gathered.0.len())
        })?;
        last_refusal.map_or(Ok(gathered), Err)
    })?;
    Ok(Cases {
        notes: scales.note().into_iter().chain(naming.note).collect(),
        ..Cases::rivals(gathered.0)
    })
}

fn refuse_total(row: &Row, labels: &[&str]) -> Outcome<()> {
    let label = row
        .filled()
        .next()
        .unwrap_or_default()
        .trim_end_matches(':');
    match labels.iter().any(|word| word.eq_ignore_ascii_case(label)) {
        true => Err(format!(
            "line {}: `{label}` looks like a summary, not a timing: remove it or start it with #",
            row.line
        )),
        false => Ok(()),
    }
}
