//! `kiwi --commands`: turns command lines into programs to measure in turns.

use std::collections::HashMap;
use std::path::PathBuf;

use kiwi_harness::program::{Recipe, fill_in};
use kiwi_harness::record::{CaseResult, Metric};
use kiwi_suite::{Contender, Method};

use super::progress::Progress;
use super::{Args, Command, Delivery, Outcome, verdict, warn, warn_of_the_machine};
use crate::system;

pub(super) fn run(command: &Command) -> Outcome {
    let args = &command.args;
    let texts = command
        .files
        .iter()
        .map(|text| text.to_str().ok_or("a command is not valid Unicode"));
    let texts = texts.collect::<Result<Vec<_>, _>>()?;
    if texts.is_empty() || !command.program_arguments.is_empty() {
        return Err("--commands needs each command in quotes, such as \"gzip -c data.txt\"".into());
    }
    if texts.len() == 1 {
        args.refuse_gate("give a second command")?;
    }
    if let Some(metric @ (Metric::Steps | Metric::Allocs | Metric::AllocBytes)) = args.metric {
        return Err(
            format!("a program has no {metric}: compare its time, cpu or peak_bytes").into(),
        );
    }
    let groups = groups(args, &texts)?;
    let recipes = groups.iter().flatten().map(|contender| &contender.recipe);
    let named = recipes.flat_map(|it| {
        it.words
            .iter()
            .chain(it.prepare.iter().flatten())
            .chain(&it.input)
    });
    // A shell's command is one word, which may name several files.
    let inputs = named.flat_map(|word| {
        shlex::split(word)
            .unwrap_or_default()
            .into_iter()
            .chain([word.clone()])
    });
    let inputs: Vec<_> = inputs.map(PathBuf::from).collect();
    let delivery = Delivery::prepare(args, &inputs)?;
    warn_of_the_machine();

    let (progress, _supervising) = (Progress::new(), system::Supervising::start());
    let method = Method {
        plan: args.plan(),
        timeout: args.timeout,
        ..Method::default()
    };
    let run = kiwi_suite::run_programs(&groups, &method, &progress);
    progress.finish();
    let run = run?;
    if let Some(running) = &run.running {
        warn(&format!("interrupted in {running}"));
        delivery.deliver_partial(&run, &inputs)?;
        return Ok(system::interrupted_status());
    }
    delivery.deliver(&run)?;
    verdict(&run)
}

/// The commands once for each value of `--over`.
fn groups(args: &Args, texts: &[&str]) -> Result<Vec<Vec<Contender>>, String> {
    let prepare = args
        .prepare
        .as_deref()
        .map(|text| words(text, args.shell))
        .transpose()?;
    let mut uses = HashMap::<String, usize>::new();
    let mut contender = |(position, text): (usize, &&str), setting: &[(String, String)]| {
        let recipe = Recipe {
            words: words(text, args.shell)?,
            prepare: prepare.clone(),
            input: args.input.clone(),
        };
        let recipe = recipe.filled_in(setting);
        if let Some(input) = recipe
            .input
            .as_ref()
            .filter(|input| !PathBuf::from(input).is_file())
        {
            return Err(format!(
                "--input needs a file, which is read afresh for each call, and {input} is none"
            ));
        }
        let mut name = fill_in(text, setting);
        if let Some((key, value)) = setting.first().filter(|_| name == *text) {
            name += &format!(" ({key}={value})");
        }
        let repeat = uses
            .entry(name.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        if *repeat > 1 {
            name += &format!(" #{repeat}");
        }
        let size = setting
            .first()
            .and_then(|(_, value)| value.parse().ok())
            .filter(|size: &f64| size.is_finite());
        let is_first_of_its_text = !texts[..position].contains(text);
        let series = size
            .filter(|_| is_first_of_its_text)
            .map(|_| text.to_string());
        Ok(Contender {
            description: CaseResult {
                name,
                series,
                size,
                ..CaseResult::default()
            },
            recipe,
        })
    };
    let settings = settings(args, texts)?;
    let group = |setting: &Vec<_>| {
        texts
            .iter()
            .enumerate()
            .map(|text| contender(text, setting))
            .collect()
    };
    settings.iter().map(group).collect()
}

/// Each value of `--over` with its name; without that flag, one empty setting.
fn settings(args: &Args, texts: &[&str]) -> Result<Vec<Vec<(String, String)>>, String> {
    let Some(over) = &args.over else {
        return Ok(vec![Vec::new()]);
    };
    let (name, values) = over
        .split_once('=')
        .filter(|(name, values)| {
            !name.trim().is_empty() && values.split(',').all(|value| !value.trim().is_empty())
        })
        .ok_or("write --over as a name and its values, such as size=1,2,4")?;
    let (name, others) = (
        name.trim(),
        [args.prepare.as_deref(), args.input.as_deref()],
    );
    let mut all = texts.iter().chain(others.iter().flatten());
    if !all.any(|text| text.contains(&format!("{{{name}}}"))) {
        return Err(format!("no command has `{{{name}}}` for --over to fill in"));
    }
    Ok(values
        .split(',')
        .map(|value| vec![(name.into(), value.trim().into())])
        .collect())
}

/// The program and the arguments that a command line means.
fn words(text: &str, by_shell: bool) -> Result<Vec<String>, String> {
    if text.trim().is_empty() {
        return Err("a command is empty".into());
    }
    if by_shell {
        let shell = if cfg!(windows) {
            ["cmd", "/C"]
        } else {
            ["sh", "-c"]
        };
        return Ok(shell.into_iter().chain([text]).map(String::from).collect());
    }
    if let Some(sign) = shell_sign(text) {
        return Err(format!(
            "`{text}` has a `{sign}`, which only a shell understands: add --shell, or put it in single quotes"
        ));
    }
    shlex::split(text).ok_or_else(|| format!("`{text}` has a quote that is not closed"))
}

/// The first character that a shell would act on, other than by splitting words.
fn shell_sign(text: &str) -> Option<char> {
    let (mut letters, mut quote, mut starts_word) = (text.chars(), None, true);
    while let Some(letter) = letters.next() {
        match (letter, quote) {
            _ if quote == Some(letter) => quote = None,
            (_, Some('\'')) => {}
            ('\\', _) => _ = letters.next(),
            ('$' | '`', _) => return Some(letter),
            ('\'' | '"', None) => quote = Some(letter),
            ('|' | '<' | '>' | '&' | ';' | '*' | '?' | '\n', None) => return Some(letter),
            ('~' | '#', None) if starts_word => return Some(letter),
            _ => {}
        }
        starts_word = letter.is_whitespace();
    }
    None
}
