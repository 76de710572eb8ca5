//! Rewrites a pattern from Kiwi's dialect into the syntax of the engines.

use super::scanner::{Outcome, Scanner, write_character};

/// Stands for `$` in the linear engine's syntax. [`super::linear`] gives it its meaning.
const FINAL_ANCHOR: &str = "(?mR:$)";

/// The backtracking engine counts a repeat above this, instead of copying what it repeats.
const MOST_COPIES: u64 = 16;

pub struct Translation {
    pub text: String,
    /// Kiwi's groups 1.., of which the named ones come last.
    pub groups: Vec<Group>,
    /// Whether it has look-around, a backreference or the like.
    pub backtracks: bool,
    /// Whether it has a `$` or `\Z` that also matches before a final newline.
    pub has_final_anchor: bool,
}

pub struct Group {
    pub name: Option<String>,
    /// The engine's numbers for it, in the order in which they close. Only a name can have several.
    pub members: Vec<usize>,
}

/// The index of the group that a number or a name stands for.
pub fn find_group(groups: &[Group], reference: &str) -> Option<usize> {
    match reference.parse::<usize>() {
        Ok(number) => (1..=groups.len()).contains(&number).then(|| number - 1),
        Err(_) => groups
            .iter()
            .position(|group| group.name.as_deref() == Some(reference)),
    }
}

pub fn translate(source: &str) -> Outcome<Translation> {
    // A reference may come before its group, and the engine decides how anchors are written.
    let groups = Translator::run(source, None, false)?.groups;
    let linear = Translator::run(source, Some(&groups), false)?;
    match linear.backtracks {
        true => Translator::run(source, Some(&groups), true),
        false => Ok(linear),
    }
}

/// The flags that are settled here. The engines get `i` and `s`.
#[derive(Clone, Copy, Default)]
struct Flags {
    is_multiline: bool,
    is_verbose: bool,
    captures_names_only: bool,
}

struct OpenGroup {
    start: usize,
    outer_flags: Flags,
    /// Its place among the groups, and the engine's number.
    capture: Option<(usize, usize)>,
}

struct Translator<'a> {
    scanner: Scanner<'a>,
    out: Translation,
    /// None while they are being found.
    all_groups: Option<&'a [Group]>,
    flags: Flags,
    open: Vec<OpenGroup>,
    captures: usize,
    /// Where the output for the thing that a repeat would apply to starts.
    operand: Option<usize>,
}

impl<'a> Translator<'a> {
    fn run(
        source: &'a str,
        all_groups: Option<&'a [Group]>,
        backtracks: bool,
    ) -> Outcome<Translation> {
        let mut translator = Translator {
            scanner: Scanner { rest: source },
            out: Translation {
                text: String::new(),
                groups: Vec::new(),
                backtracks,
                has_final_anchor: false,
            },
            all_groups,
            flags: Flags::default(),
            open: Vec::new(),
            captures: 0,
            operand: None,
        };
        while !translator.scanner.rest.is_empty() {
            translator.piece()?;
        }
        if !translator.open.is_empty() {
            return Err("a `(` is not closed".into());
        }
        translator
            .out
            .groups
            .sort_by_key(|group| group.name.is_some());
        Ok(translator.out)
    }

    fn write(&mut self, text: &str) {
        self.out.text.push_str(text);
    }

    fn write_backtracking(&mut self, text: &str) {
        self.out.backtracks = true;
        self.write(text);
    }

    fn piece(&mut self) -> Outcome<()> {
        if self.skip_comment()? {
            return Ok(());
        }
        if let Some((symbol, count)) = self.scanner.quantifier() {
            return self.repeat(symbol, count);
        }
        self.operand = Some(self.out.text.len());
        match self.scanner.character()? {
            '(' => self.open_group()?,
            ')' => self.close_group()?,
            '[' => self.scanner.class(&mut self.out.text, 0)?,
            '\\' => self.escape()?,
            '|' => {
                self.operand = None;
                self.write("|");
            }
            '.' => self.write("."),
            '^' if self.flags.is_multiline => self.write("(?m:^)"),
            '^' => self.write(r"\A"),
            '$' if self.flags.is_multiline => self.write("(?m:$)"),
            '$' => self.final_anchor(),
            plain => write_character(&mut self.out.text, plain.into()),
        }
        Ok(())
    }

    fn skip_comment(&mut self) -> Outcome<bool> {
        let before = self.scanner.rest.len();
        if self.scanner.take("(?#") {
            self.scanner.until(')')?;
        } else if self.flags.is_verbose {
            self.scanner.span(|c| c.is_ascii_whitespace());
            if self.scanner.take("#") {
                self.scanner.span(|c| c != '\n');
            }
        }
        Ok(self.scanner.rest.len() < before)
    }

    fn final_anchor(&mut self) {
        self.out.has_final_anchor = true;
        self.write(if self.out.backtracks {
            r"(?:(?=\n?\z)(?m:$))"
        } else {
            FINAL_ANCHOR
        });
    }

    fn repeat(&mut self, symbol: &str, count: u64) -> Outcome<()> {
        let start = self
            .operand
            .take()
            .ok_or_else(|| format!("`{symbol}` has nothing to repeat"))?;
        if self.out.backtracks && count > MOST_COPIES {
            // The engine copies only what it can hand to the linear one, which has no look-ahead.
            self.out.text.insert_str(start, "(?:");
            self.write(r"(?!\A\z.))");
        }
        self.write(symbol);
        if self.scanner.take("?") {
            self.write("?");
        } else if self.scanner.take("+") {
            self.write_backtracking("+");
        }
        Ok(())
    }

    fn open_group(&mut self) -> Outcome<()> {
        let (start, outer_flags) = (self.out.text.len(), self.flags);
        self.operand = None;
        let mut capture = None;
        let backtracking = ["?=", "?!", "?<=", "?<!", "?>"];
        if let Some(kind) = backtracking.iter().find(|kind| self.scanner.take(kind)) {
            self.write_backtracking(&format!("({kind}"));
        } else if self.scanner.take("?<") || self.scanner.take("?P<") {
            capture = Some(self.named_capture('>')?);
        } else if self.scanner.take("?'") {
            capture = Some(self.named_capture('\'')?);
        } else if self.scanner.take("?P=") {
            self.operand = Some(start);
            let name = self.scanner.until(')')?;
            return self.backreference(name);
        } else if self.scanner.take("?(") {
            let reference = self.scanner.until(')')?.trim_matches(['<', '>']);
            let member = self.members(reference)?.last().unwrap_or(&1);
            self.write_backtracking(&format!("(?({member})"));
        } else if self.scanner.take("?") {
            if !self.set_flags()? {
                return Ok(());
            }
        } else if self.flags.captures_names_only {
            self.write("(?:");
        } else {
            capture = Some(self.capture(None));
        }
        self.open.push(OpenGroup {
            start,
            outer_flags,
            capture,
        });
        Ok(())
    }

    fn named_capture(&mut self, closer: char) -> Outcome<(usize, usize)> {
        let name = self.scanner.until(closer)?;
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || c == '_') {
            return Err(format!("`{name:.40}` cannot name a group"));
        }
        Ok(self.capture(Some(name)))
    }

    fn capture(&mut self, name: Option<&str>) -> (usize, usize) {
        self.write("(");
        self.captures += 1;
        let groups = &mut self.out.groups;
        let namesake = name.and_then(|_| {
            groups
                .iter()
                .position(|group| group.name.as_deref() == name)
        });
        let place = namesake.unwrap_or_else(|| {
            groups.push(Group {
                name: name.map(String::from),
                members: Vec::new(),
            });
            groups.len() - 1
        });
        (place, self.captures)
    }

    /// Reads what follows `(?`, and tells whether it opens a group.
    fn set_flags(&mut self) -> Outcome<bool> {
        let (mut is_on, mut passed_on) = (true, String::new());
        let opens_group = loop {
            match self.scanner.character()? {
                ':' => break true,
                ')' => break false,
                '-' if is_on => is_on = false,
                'm' => self.flags.is_multiline = is_on,
                'x' => self.flags.is_verbose = is_on,
                'n' => self.flags.captures_names_only = is_on,
                flag @ ('i' | 's' | 'U') => {
                    passed_on += &format!("(?{}{flag})", if is_on { "" } else { "-" })
                }
                'u' if is_on => {}
                other => return Err(format!("`{other}` is not a flag or a kind of group")),
            }
        };
        self.write(if opens_group { "(?:" } else { "" });
        self.write(&passed_on);
        Ok(opens_group)
    }

    fn close_group(&mut self) -> Outcome<()> {
        let group = self.open.pop().ok_or("a `)` closes nothing")?;
        if let Some((place, number)) = group.capture {
            self.out.groups[place].members.push(number);
        }
        self.flags = group.outer_flags;
        self.operand = Some(group.start);
        self.write(")");
        Ok(())
    }

    fn escape(&mut self) -> Outcome<()> {
        let mut ahead = self.scanner;
        let digits = ahead.span(|c| c.is_ascii_digit());
        let names_group = || find_group(self.all_groups.unwrap_or_default(), digits).is_some();
        if !digits.starts_with('0') && (digits.len() == 1 || names_group()) {
            self.scanner = ahead;
            return self.backreference(digits);
        }
        for (opener, closer) in [("k<", '>'), ("k'", '\''), ("k{", '}')] {
            if self.scanner.take(opener) {
                let name = self.scanner.until(closer)?;
                return self.backreference(name);
            }
        }
        match ["A", "z", "b", "B", "Z", "G", "K", "R"]
            .into_iter()
            .find(|letter| self.scanner.take(letter))
        {
            Some("Z") => self.final_anchor(),
            Some(letter @ ("G" | "K" | "R")) => self.write_backtracking(&format!("\\{letter}")),
            Some(letter) => self.write(&format!("\\{letter}")),
            None => self.scanner.escape()?.write(&mut self.out.text),
        }
        Ok(())
    }

    fn members(&self, reference: &str) -> Outcome<&'a [usize]> {
        let Some(groups) = self.all_groups else {
            return Ok(&[]);
        };
        let index = find_group(groups, reference)
            .ok_or_else(|| format!("it has no group `{reference:.40}`"))?;
        Ok(&groups[index].members)
    }

    /// Of several groups with one name, it takes the last that took part.
    fn backreference(&mut self, reference: &str) -> Outcome<()> {
        let mut text = String::new();
        for member in self.members(reference)? {
            text = match text.is_empty() {
                true => format!(r"\k<{member}>"),
                false => format!(r"(?({member})\k<{member}>|{text})"),
            };
        }
        self.write_backtracking(&text);
        Ok(())
    }
}
