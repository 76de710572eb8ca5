//! The entries that start with a dot.

use kiwi_lang::host::Stream;
use kiwi_lang::syntax::{TokenKind, tokenize};
use kiwi_lang::{Error, Kind, Result, Value};
use kiwi_stdlib::packages::bench;

use super::{Session, help};

pub struct Command {
    pub name: &'static str,
    pub argument: &'static str,
    pub summary: &'static str,
    /// What `.help` adds when asked about this command alone.
    pub details: &'static str,
    pub run: fn(&mut Session, &str) -> Result<()>,
}

pub static COMMANDS: &[Command] = &[
    Command {
        name: "time",
        argument: "EXPR",
        summary: "Measure an expression",
        details: "It is called many times, with its output muted. It sees the prompt's variables, and what it assigns to them is not kept.",
        run: time,
    },
    Command {
        name: "compare",
        argument: "A vs B",
        summary: "Find which expression is faster",
        details: "Two or more expressions, with `vs` between them, are measured in turns as by `.time`.",
        run: compare,
    },
    Command {
        name: "profile",
        argument: "EXPR",
        summary: "Show where an expression spends its time",
        details: "It runs under the profiler, which lists the functions that took longest.",
        run: profile,
    },
    Command {
        name: "help",
        argument: "[NAME]",
        summary: "Describe a function, method, package or type",
        details: "Without a name, it lists the commands and packages.",
        run: show_help,
    },
    Command {
        name: "exit",
        argument: "",
        summary: "Leave, as Ctrl-D does",
        details: "Tasks that are waiting run first. `exit 3` leaves with that status.",
        run: |_, _| Err(Error::new(Kind::Exit(0), "")),
    },
];

impl Command {
    /// The command's name and its argument, if the entry is a command.
    pub fn split(entry: &str) -> Option<(&str, &str)> {
        let rest = entry.trim_start().strip_prefix('.')?;
        let length = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        (length > 0).then(|| rest.split_at(length))
    }

    pub fn named(name: &str) -> Result<&'static Command> {
        COMMANDS
            .iter()
            .find(|command| command.name == name)
            .ok_or_else(|| {
                Error::new(Kind::Usage, format!("there is no command `.{name}`"))
                    .with_help(format!(
                        "`.help` lists them; for a method of the last value, write `_.{name}()`"
                    ))
                    .suggesting(name, COMMANDS.iter().map(|command| command.name))
            })
    }
}

fn show_help(session: &mut Session, name: &str) -> Result<()> {
    let text = match name {
        "" => help::overview(),
        _ if let Some(command) = COMMANDS
            .iter()
            .find(|it| name.strip_prefix('.') == Some(it.name)) =>
        {
            help::of_command(command)
        }
        _ => help::topic(&mut session.interp.borrow_mut(), name)?,
    };
    session.screen.say(Stream::Out, &text)
}

/// The code as a lambda. `usage` is shown if there is no code.
fn subject(session: &mut Session, code: &str, usage: &str) -> Result<Value> {
    if code.is_empty() {
        return Err(Error::new(
            Kind::Usage,
            format!("an expression is missing: write `{usage}`"),
        ));
    }
    session.enclose(code)
}

fn time(session: &mut Session, code: &str) -> Result<()> {
    let lambda = subject(session, code, ".time EXPR")?;
    let line = bench::time_lambda(&mut session.interp.borrow_mut(), &lambda)?;
    session
        .screen
        .say(Stream::Out, &format!("{}\n", line.trim_end()))
}

fn profile(session: &mut Session, code: &str) -> Result<()> {
    let lambda = subject(session, code, ".profile EXPR")?;
    bench::profile_lambda(&mut session.interp.borrow_mut(), code, &lambda)
}

fn compare(session: &mut Session, code: &str) -> Result<()> {
    let mut sides = split_at_vs(code);
    if sides.len() == 1
        && tokenize(code)
            .iter()
            .any(|token| token.kind == TokenKind::Comma)
    {
        return Err(Error::new(
            Kind::Usage,
            "write `vs` between the expressions, not a comma: `.compare A vs B`",
        ));
    }
    sides.resize(sides.len().max(2), "");
    let labelled = |side: &str| {
        let label = side.split_whitespace().collect::<Vec<_>>().join(" ");
        Ok((label, subject(session, side, ".compare A vs B")?))
    };
    let cases = sides
        .into_iter()
        .map(labelled)
        .collect::<Result<Vec<_>>>()?;
    bench::compare_lambdas(&mut session.interp.borrow_mut(), &cases)
}

/// Splits at each word `vs` that has white space on both sides and is not in a string or comment.
fn split_at_vs(code: &str) -> Vec<&str> {
    let (mut sides, mut start) = (Vec::new(), 0);
    for token in tokenize(code) {
        let (from, to) = (token.span.start as usize, token.span.end as usize);
        let stands_apart = code[..from].ends_with(char::is_whitespace)
            && code[to..].starts_with(char::is_whitespace);
        if token.kind == TokenKind::Name && token.text(code) == "vs" && stands_apart {
            sides.push(code[start..from].trim());
            start = to;
        }
    }
    sides.push(code[start..].trim());
    sides
}
