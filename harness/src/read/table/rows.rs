//! Cuts text into rows of cells, one row at a time, having found out what separates them.

use csv::StringRecord;

use super::number::Number;
use crate::read::units::names_a_time;
use crate::read::{Outcome, Unit};

/// How many rows, from the start, show a table's layout.
pub(super) const HEAD_ROWS: usize = 1_000;

#[derive(Clone, Default)]
pub(in crate::read) struct Row {
    /// From 1.
    pub line: usize,
    pub cells: StringRecord,
}

impl Row {
    pub fn cell(&self, index: usize) -> &str {
        self.cells.get(index).unwrap_or_default()
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    pub fn has_number(&self) -> bool {
        self.filled().any(is_number)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Separator {
    /// Each line is one cell.
    None,
    Mark(u8),
    Spaces,
    /// A Markdown table, with any prose around it.
    Bars,
}

#[derive(Clone, Copy)]
pub(super) struct Sheet<'t> {
    pub text: &'t str,
    pub separator: Separator,
    is_bracketed: bool,
}

impl<'t> Sheet<'t> {
    pub fn of(text: &'t str) -> Outcome<Self> {
        let mut sheet = Self {
            text,
            separator: Separator::Spaces,
            is_bracketed: false,
        };
        let head = Vec::from_iter(sheet.lines().take(HEAD_ROWS));
        sheet.is_bracketed = head.first().is_some_and(|first| first.starts_with('['))
            && sheet
                .lines()
                .next_back()
                .is_some_and(|last| last.ends_with(']'))
            && sheet.lines().flat_map(|line| line.matches('[')).count() == 1;
        sheet.separator = match sheet.is_bracketed {
            true if sheet.lines().any(|line| line.contains(',')) => Separator::Mark(b','),
            true => Separator::Spaces,
            false => sheet.sniff(&head)?,
        };
        Ok(sheet)
    }

    /// The lines that hold something, without their notes.
    fn lines(&self) -> impl DoubleEndedIterator<Item = &'t str> {
        let lines = self.text.lines().map(|line| without_note(line).trim());
        lines.filter(|line| !line.is_empty())
    }

    /// Brackets, or commas that end all lines but the last, show a pasted list rather than a table.
    pub fn is_list(&self) -> bool {
        let mut endings = self.lines().rev().map(|line| line.ends_with(','));
        let runs_on = endings.next() == Some(false) && endings.next() == Some(true);
        self.is_bracketed || runs_on && endings.all(|is_comma| is_comma)
    }

    /// The `#` note just above the first row. NumPy writes headers so.
    pub fn leading_note(&self) -> Option<&'t str> {
        let lines = self.text.lines().filter(|line| !line.trim().is_empty());
        let notes = lines.take_while(|line| without_note(line).is_empty());
        notes.last().map(|note| note.trim_matches(['#', ' ']))
    }

    fn sniff(&self, head: &[&str]) -> Outcome<Separator> {
        if head.iter().any(|line| is_rule(line)) {
            return Ok(Separator::Bars);
        }
        let numeric = Vec::from_iter(head.iter().copied().filter(|line| has_digit(line)));
        let is_common = |test: &dyn Fn(&str) -> bool| {
            2 * numeric.iter().filter(|line| test(line)).count() >= numeric.len().max(1)
        };
        let header = head.iter().rfind(|line| !is_number(line));
        if let Some(mark) = b"\t;|,"
            .iter()
            .copied()
            .find(|&mark| self.is_divided_by(mark))
        {
            // Under a header without commas, or beside a unit, a comma belongs to the number.
            let has_unit = |line: &str| Number::of(line).is_some_and(|it| it.unit.is_some());
            let is_decimal = is_common(&is_number)
                && (header.is_some_and(|header| !header.contains(',')) || is_common(&has_unit));
            return Ok(if is_decimal {
                Separator::None
            } else {
                Separator::Mark(mark)
            });
        }
        let is_spaced = |line: &str| width(line) > 1 && (head.len() == 1 || !is_number(line));
        let has_columns = is_common(&is_spaced) || are_columns(header.copied(), &numeric)?;
        Ok(if has_columns {
            Separator::Spaces
        } else {
            Separator::None
        })
    }

    /// Whether most rows of data, past any title, have several cells.
    fn is_divided_by(&self, mark: u8) -> bool {
        let (mut divided, mut others) = (0, 0);
        let trial = Self {
            separator: Separator::Mark(mark),
            ..*self
        };
        // A fault ends the trial, and comes up again if this mark is chosen.
        let _ = self.text.as_bytes().contains(&mark).then(|| {
            trial.visit(HEAD_ROWS, |row| {
                let has_number = row
                    .filled()
                    .filter_map(Number::of)
                    .any(|it| it.is_readable());
                match (has_number, row.cells.len() > 1) {
                    (true, true) => divided += 1,
                    (true, false) => others += 1,
                    _ => others += usize::from(divided > 0 && row.filled().any(has_digit)),
                }
                Ok(())
            })
        });
        divided >= others.max(1)
    }

    /// Shows `visitor` each row that holds something, up to `most` of them.
    pub fn visit(
        &self,
        mut most: usize,
        mut visitor: impl FnMut(&Row) -> Outcome<()>,
    ) -> Outcome<()> {
        let mut row = Row::default();
        let mut show = |line, cells: &mut dyn Iterator<Item = &str>| {
            row.line = line;
            row.cells.clear();
            cells.for_each(|cell| row.cells.push_field(self.tidy(cell)));
            if !row.cells.as_slice().is_empty() {
                visitor(&row)?;
                most -= 1;
            }
            Ok(most > 0)
        };
        if let Separator::Mark(mark) = self.separator {
            return self.visit_records(mark, &mut show);
        }
        for (line, text) in (1..).zip(self.text.lines().map(without_note)) {
            let goes_on = match self.separator {
                Separator::Spaces => show(line, &mut split_at_spaces(text))?,
                Separator::Bars if !text.contains('|') || is_rule(text) => true,
                Separator::Bars => show(line, &mut split_at_bars(text))?,
                _ => show(line, &mut std::iter::once(text))?,
            };
            if !goes_on {
                break;
            }
        }
        Ok(())
    }

    fn visit_records(
        &self,
        mark: u8,
        show: &mut impl FnMut(usize, &mut dyn Iterator<Item = &str>) -> Outcome<bool>,
    ) -> Outcome<()> {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(mark);
        let (mut reader, mut record) = (
            builder.from_reader(self.text.as_bytes()),
            StringRecord::new(),
        );
        loop {
            let start = reader.position().clone();
            if !reader
                .read_record(&mut record)
                .map_err(|cause| cause.to_string())?
            {
                return Ok(());
            }
            // The reader starts before the blank lines that it skips.
            let source = &self.text[start.byte() as usize..reader.position().byte() as usize];
            let written = source.trim_start_matches('\n');
            let line = start.line() as usize + source.len() - written.len();
            let was_closed =
                |cell: &str| written.contains(&format!("\"{}\"", cell.replace('"', "\"\"")));
            let has_line_break = record.as_slice().contains('\n');
            if has_line_break
                && record
                    .iter()
                    .any(|cell| cell.contains('\n') && !was_closed(cell))
            {
                // The row is still shown, as it tells what separates cells.
                show(line, &mut record.iter()).ok();
                return Err(format!("line {line}: a quote is opened and never closed"));
            }
            let goes_on = match without_note(written) {
                data if data.len() < written.len() => {
                    show(line, &mut data.split(char::from(mark)))?
                }
                _ => show(line, &mut record.iter())?,
            };
            if !goes_on {
                return Ok(());
            }
        }
    }

    fn tidy<'c>(&self, cell: &'c str) -> &'c str {
        let is_wrapping = |c: char| match c {
            '"' | '\'' => true,
            '[' | ']' => self.is_bracketed,
            '`' | '*' => self.separator == Separator::Bars,
            _ => c.is_whitespace(),
        };
        // A quote that belongs to the text, as in `grep 'a b'`, has its partner inside.
        match cell.trim_matches(is_wrapping) {
            bare if bare.len() < cell.len() && bare.contains(['"', '\'']) && !is_number(bare) => {
                cell.trim().trim_matches('`')
            }
            bare => bare,
        }
    }
}

fn is_number(text: &str) -> bool {
    Number::of(text).is_some()
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

/// The line under the header of a Markdown table.
fn is_rule(line: &str) -> bool {
    line.chars().all(|c| "|-:+ ".contains(c)) && line.contains('|') && line.contains('-')
}

/// Drops a `#` note or a Markdown fence, which is the whole line unless that starts with a number.
fn without_note(line: &str) -> &str {
    if line.starts_with(|first: char| first.is_ascii_digit()) {
        let split = line.contains('#').then(|| line.split_once(" # ")).flatten();
        return split
            .map(|(data, _)| data)
            .filter(|data| !data.contains('"'))
            .unwrap_or(line);
    }
    let Some(rest) = line.trim_start().strip_prefix('#') else {
        return if line.starts_with("sep=") || line.starts_with("```") {
            ""
        } else {
            line
        };
    };
    // `#,time` is a header, and `#N/A` or `#DIV/0!` a spreadsheet's error value.
    let first_cell = rest
        .split([',', ';', '\t'])
        .next()
        .unwrap_or_default()
        .trim_end_matches('\n');
    let is_header = rest.starts_with([',', ';', '\t']);
    let is_error = first_cell.ends_with(['!', '?'])
        && !first_cell.contains(|c: char| c.is_lowercase() || c == ' ');
    if is_header || is_error || first_cell.trim_end() == "N/A" {
        line
    } else {
        ""
    }
}

/// Whether lines such as `1 250` are rows of a table, and not numbers with their thousands set apart.
fn are_columns(header: Option<&str>, lines: &[&str]) -> Outcome<bool> {
    let Some(first) = lines
        .first()
        .filter(|_| lines.iter().all(|line| width(line) > 1))
    else {
        return Ok(false);
    };
    let leaders = lines
        .iter()
        .map(|line| split_at_spaces(line).next()?.parse::<u32>().ok());
    let counts_up = lines.len() > 1 && leaders.zip(1..).all(|(leader, run)| leader == Some(run));
    match header {
        None => Ok(counts_up),
        Some(header) if width(header) != width(first) => Ok(false),
        Some(header) if names_a_time(header) && !counts_up => Err(format!(
            "under `{header}`, `{first}` may be one number or two: divide columns with commas, or join the digits"
        )),
        Some(_) => Ok(true),
    }
}

fn width(line: &str) -> usize {
    split_at_spaces(line).count()
}

/// A bracketed word such as `(ms)` stays with the cell before it, as does the unit of a time.
fn split_at_spaces(line: &str) -> impl Iterator<Item = &str> {
    fn first_word(text: &str) -> &str {
        text.split_ascii_whitespace().next().unwrap_or_default()
    }
    let mut rest = line.trim_ascii();
    std::iter::from_fn(move || {
        let mut cell = Some(first_word(rest)).filter(|word| !word.is_empty())?;
        loop {
            let after = rest[cell.len()..].trim_ascii_start();
            let word = first_word(after);
            let is_its_unit = word.starts_with(char::is_alphabetic)
                && Unit::named(word).is_some()
                && (is_number(cell) || word != "min" && names_a_time(cell));
            if !is_its_unit && !word.starts_with(['(', '[']) {
                rest = after;
                return Some(cell);
            }
            cell = &rest[..rest.len() - after.len() + word.len()];
        }
    })
}

fn split_at_bars(line: &str) -> impl Iterator<Item = &str> {
    let line = line.trim();
    let mut previous = ' ';
    let is_bar = move |c| std::mem::replace(&mut previous, c) != '\\' && c == '|';
    line.strip_prefix('|')
        .unwrap_or(line)
        .split_terminator(is_bar)
}
