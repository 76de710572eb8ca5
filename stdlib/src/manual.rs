//! The library as people read it: what help, completion and the reference show.

use kiwi_lang::value::{Library, Module, Native, Parameter, Presence};

use crate::LIBRARY;

/// One function or method.
pub struct Entry {
    /// What stands before the name in a call, such as `math::` or `list.`.
    pub owner: String,
    pub native: &'static Native,
}

/// A package, a struct, or the methods of one kind of value.
pub struct Section {
    pub title: &'static str,
    pub introduction: &'static str,
    pub entries: Vec<Entry>,
}

impl Entry {
    pub fn full_name(&self) -> String {
        format!("{}{}", self.owner, self.native.name)
    }

    pub fn is_method(&self) -> bool {
        self.owner.ends_with('.')
    }

    pub fn signature(&self) -> String {
        format!("{}{}", self.owner, signature(self.native, self.is_method()))
    }

    pub fn description(&self) -> String {
        let lines: Vec<_> = self.native.doc.lines().map(str::trim).collect();
        lines.join(" ").trim().into()
    }
}

/// The name and parameters. As a method, it does not show its receiver.
pub fn signature(native: &Native, as_method: bool) -> String {
    let parameters = native.parameters.iter().skip(as_method.into());
    let parameters: Vec<_> = parameters.map(describe_parameter).collect();
    format!("{}({})", native.name, parameters.join(", "))
}

fn describe_parameter(parameter: &Parameter) -> String {
    let Parameter {
        name,
        type_name,
        default,
        ..
    } = parameter;
    let hint = if *type_name == "any" {
        String::new()
    } else {
        format!(": {type_name}")
    };
    match parameter.presence {
        _ if *name == "unnamed" => "*".into(),
        Presence::Rest => format!("*{name}"),
        _ if !default.is_empty() => format!("{name}{hint} = {default}"),
        Presence::Optional => format!("{name}?{hint}"),
        Presence::Required => format!("{name}{hint}"),
    }
}

fn entries(owner: &str, natives: impl IntoIterator<Item = &'static Native>) -> Vec<Entry> {
    natives
        .into_iter()
        .map(|native| Entry {
            owner: owner.into(),
            native,
        })
        .collect()
}

pub fn functions() -> Section {
    Section {
        title: "Global functions",
        introduction: "",
        entries: entries("", LIBRARY.functions.iter().copied().flatten()),
    }
}

pub fn methods() -> impl Iterator<Item = Section> {
    LIBRARY.methods.iter().map(|set| {
        let receiver = match set.receivers {
            [] => "value",
            [only] => only.name(),
            _ => "number",
        };
        Section {
            title: set.title,
            introduction: "",
            entries: entries(&format!("{receiver}."), set.natives),
        }
    })
}

fn module_section(module: &Module, separator: &str) -> Section {
    let entries = entries(&format!("{}{separator}", module.name), module.functions());
    Section {
        title: module.name,
        introduction: module.doc,
        entries,
    }
}

/// `library` is [`LIBRARY`], or one that adds to its packages.
pub fn packages(library: &'static Library) -> impl Iterator<Item = Section> {
    library
        .packages
        .iter()
        .map(|package| module_section(package, "::"))
}

pub fn structs() -> impl Iterator<Item = Section> {
    LIBRARY
        .structs
        .iter()
        .map(|module| module_section(module, "."))
}

pub fn sections(library: &'static Library) -> impl Iterator<Item = Section> {
    [functions()]
        .into_iter()
        .chain(methods())
        .chain(packages(library))
        .chain(structs())
}
