//! What `.help` shows.

use kiwi_lang::{Error, Interp, Kind, Result};
use kiwi_stdlib::manual::{self, Entry, Section};
use kiwi_suite::LIBRARY;

use super::commands::{COMMANDS, Command};
use super::signature;

const WIDTH: usize = 80;

pub fn overview() -> String {
    let mut text = String::from("Type Kiwi code to run it. `_` is the last value.\n\n");
    for command in COMMANDS {
        let usage = format!(".{} {}", command.name, command.argument);
        text += &format!("  {usage:18}{}\n", command.summary);
    }
    text +=
        "\nTab completes, Ctrl-R searches the history, and Ctrl-C stops an entry.\n\nPackages:\n";
    text + &paragraph(
        &manual::packages(&LIBRARY)
            .map(|package| package.title)
            .collect::<Vec<_>>()
            .join(", "),
    )
}

pub fn of_command(command: &Command) -> String {
    let description = format!("{}. {}", command.summary, command.details);
    let usage = format!(".{} {}", command.name, command.argument);
    format!("{}\n{}", usage.trim_end(), paragraph(&description))
}

/// What the session has declared in a package, a line for each. None if that is nothing.
fn own_package(interp: &mut Interp, package: &str) -> Option<String> {
    let prefix = format!("{package}::");
    let mut names = interp.global_names();
    names.retain(|name| name.starts_with(&prefix) && LIBRARY.function(name).is_none());
    names.sort();
    let line = |name: &str| {
        let is_function = interp.global(name).is_some_and(|value| value.is_function());
        let shown = is_function
            .then(|| signature::of_callee(interp, name))
            .flatten();
        format!("  {}\n", shown.as_deref().unwrap_or(name))
    };
    let lines: String = names.iter().map(|name| &**name).map(line).collect();
    (!lines.is_empty()).then(|| format!("{package}\n{lines}"))
}

/// Help on a function, method, package, struct or type.
pub fn topic(interp: &mut Interp, name: &str) -> Result<String> {
    let name = name
        .trim_end_matches("()")
        .trim_end_matches("::")
        .trim_start_matches('.');
    let is_own = interp
        .global(name)
        .is_some_and(|value| value.is_function() && value.as_native().is_none());
    let sections: Vec<_> = manual::sections(&LIBRARY).collect();
    let entries = || sections.iter().flat_map(|section| &section.entries);

    let is_about = |section: &&Section| {
        section.title == name
            || section
                .entries
                .first()
                .is_some_and(|entry| entry.owner == format!("{name}."))
    };
    let names_entry = |entry: &&Entry| {
        let as_method = entry.full_name().replace("::", ".");
        [entry.native.name, &entry.full_name(), &as_method].contains(&name)
    };
    let mut parts: Vec<_> = sections.iter().filter(is_about).map(list_section).collect();
    parts.extend(own_package(interp, name));
    if parts.is_empty() {
        parts.extend(entries().filter(names_entry).map(describe_entry));
    }
    if is_own || parts.is_empty() {
        parts = signature::of_callee(interp, name)
            .map(|shown| shown + "\n")
            .into_iter()
            .collect();
    }
    if parts.is_empty() {
        let known = entries().flat_map(|entry| [entry.full_name(), entry.native.name.into()]);
        let message = format!("there is no function, method or package named `{name}`");
        return Err(Error::new(Kind::FunctionUndefined, message).suggesting(name, known));
    }
    Ok(parts.join("\n"))
}

fn describe_entry(entry: &Entry) -> String {
    format!("{}\n{}", entry.signature(), paragraph(&entry.description()))
}

fn list_section(section: &Section) -> String {
    let names: Vec<_> = section
        .entries
        .iter()
        .map(|entry| entry.native.name)
        .collect();
    format!(
        "{}\n{}{}",
        section.title,
        paragraph(section.introduction),
        paragraph(&names.join(", "))
    )
}

/// The words as indented lines that fit a narrow terminal.
fn paragraph(words: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in words.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => line.extend([" ", word]),
            _ => lines.push(format!("  {word}")),
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}
