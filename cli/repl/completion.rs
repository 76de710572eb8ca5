//! What Tab offers. It looks at values, and never runs code.

use kiwi_lang::syntax::{RESERVED_WORDS, TokenKind, tokenize};
use kiwi_lang::value::Type;
use kiwi_lang::{Interp, Value, View};
use kiwi_stdlib::manual;
use kiwi_suite::LIBRARY;

use super::commands::COMMANDS;

/// For the text before the cursor: the length of the word being typed, and what it could become.
pub fn complete(interp: &mut Interp, typed: &str) -> (usize, Vec<String>) {
    let (before, word) = split_last_name(typed);
    let mut candidates = match before.strip_suffix('.').filter(|rest| !rest.ends_with('.')) {
        _ if is_in_text(typed) => Vec::new(),
        Some("") => COMMANDS.iter().map(|command| command.name.into()).collect(),
        Some(receiver) => members(interp, receiver),
        None if before.trim() == ".help" => {
            let entries = manual::methods().flat_map(|section| section.entries);
            entries
                .map(|entry| entry.native.name.into())
                .chain(globals(interp, word))
                .collect()
        }
        None => globals(interp, word),
    };
    candidates.retain(|candidate| candidate.starts_with(word));
    candidates.sort();
    candidates.dedup();
    (word.len(), candidates)
}

/// Cuts off the name, with any `::` parts, in which the text ends.
pub fn split_last_name(text: &str) -> (&str, &str) {
    let mut before = text;
    loop {
        before = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        match before.strip_suffix("::") {
            Some(package) => before = package,
            None => return text.split_at(before.len()),
        }
    }
}

fn is_in_text(typed: &str) -> bool {
    let tokens = tokenize(typed);
    let last = tokens.iter().rfind(|token| {
        token.span.end as usize == typed.len() && token.kind != TokenKind::EndOfSource
    });
    last.is_some_and(|token| {
        matches!(
            token.kind,
            TokenKind::Text | TokenKind::OpenQuote | TokenKind::Comment | TokenKind::Unclosed
        )
    })
}

/// Globals and keywords. A package is offered whole until its `::` is typed.
fn globals(interp: &Interp, word: &str) -> Vec<String> {
    let up_to_package = |name: &str| {
        let package_end = name
            .get(word.len().saturating_sub(1)..)
            .and_then(|rest| rest.find("::"));
        match package_end.map(|at| word.len().saturating_sub(1) + at + 2) {
            Some(end) => name[..end].to_owned(),
            None => name.to_owned(),
        }
    };
    let names = interp.global_names();
    let names = names
        .iter()
        .map(|name| &**name)
        .chain(RESERVED_WORDS.iter().copied());
    names
        .filter(|name| word.starts_with('_') || !name.starts_with("__"))
        .map(up_to_package)
        .collect()
}

/// The value in which the text ends, if that is a variable or a chain of its fields, or else a
/// value of the same type if it is a literal.
pub fn value_at_end(interp: &mut Interp, text: &str) -> Option<Value> {
    let mut fields = Vec::new();
    let (mut before, mut name) = split_last_name(text);
    while let Some(owner) = before
        .strip_suffix('.')
        .filter(|owner| !owner.ends_with('.'))
    {
        fields.push(name);
        (before, name) = split_last_name(owner);
    }
    let root = match text.chars().next_back()? {
        '"' | '\'' => "".into(),
        ']' if ends_in_list_literal(text) => Vec::new().into(),
        _ if name.starts_with(|first: char| first.is_ascii_digit()) => return Some(0.into()),
        _ => interp.global(name)?,
    };
    fields
        .iter()
        .rev()
        .try_fold(root, |owner, field| match owner.view() {
            View::Map(map) => map.field(field),
            View::Object(object) => object.field(&(*field).into()),
            View::Class(class) => class.statics().field(field),
            _ => None,
        })
}

/// Whether the final `]` closes a list rather than an index.
fn ends_in_list_literal(text: &str) -> bool {
    use TokenKind::*;
    let tokens = tokenize(text);
    let mut depth = 0;
    let opener = tokens.iter().rposition(|token| {
        depth += i32::from(token.kind == CloseBracket) - i32::from(token.kind == OpenBracket);
        token.kind == OpenBracket && depth == 0
    });
    let previous = opener
        .and_then(|opener| tokens[..opener].last())
        .map(|token| token.kind);
    !matches!(
        previous,
        Some(Name | FieldName | CloseParen | CloseBracket | CloseQuote)
    )
}

/// The fields and methods of the receiver in which the text ends; every method if that is not
/// known.
fn members(interp: &mut Interp, receiver: &str) -> Vec<String> {
    let Some(value) = value_at_end(interp, receiver) else {
        let natives = LIBRARY.methods.iter().flat_map(|set| set.natives);
        return natives.map(|native| native.name.into()).collect();
    };
    let (fields, mut methods) = match value.view() {
        View::Package(package) => return members_of_package(interp, &package.name),
        View::Map(map) => (map.keys(), Vec::new()),
        View::Object(object) => (object.names(), interp.method_names(object)),
        View::Class(class) if value.kind() == Type::Struct => {
            (class.statics().keys(), vec!["new".into()])
        }
        View::Class(class) => (class.statics().keys(), Vec::new()),
        _ => Default::default(),
    };
    methods.extend(
        LIBRARY
            .methods_of(value.kind())
            .map(|native| native.name.into()),
    );
    let names = fields
        .iter()
        .filter_map(Value::as_str)
        .chain(methods.iter().map(|name| &**name));
    let names = names.filter(|name| !name.is_empty() && split_last_name(name).0.is_empty());
    names
        .map(String::from)
        .chain(members_of_package(interp, value.kind().name()))
        .collect()
}

fn members_of_package(interp: &Interp, package: &str) -> Vec<String> {
    let (prefix, names) = (format!("{package}::"), interp.global_names());
    names
        .iter()
        .filter_map(|name| name.strip_prefix(&prefix))
        .map(String::from)
        .collect()
}
