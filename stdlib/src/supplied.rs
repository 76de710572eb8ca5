//! Packages written in Kiwi, which users supply in a folder. A file runs when it is first needed.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use kiwi_lang::syntax::{TokenKind, tokenize};
use kiwi_lang::{Error, Interp, Kind, Result};

use crate::LIBRARY;

/// The environment variable that names the folder, or a single file.
pub const PATH_VARIABLE: &str = "KIWI_STDLIB_PATH";

/// What Kiwi 1.4.3 writes in Kiwi and this library lacks: each package, with its structs.
const KNOWN: [(&str, &[&str]); 10] = [
    ("cli", &["CliParser"]),
    ("dotenv", &[]),
    ("faker", &[]),
    ("log", &[]),
    ("path", &["Path"]),
    ("pipeline", &["Pipeline", "Step"]),
    ("table", &["Table"]),
    ("template", &[]),
    ("text", &["TextPipeline", "TextStep"]),
    ("yaml", &["YamlParser"]),
];

/// The file that declares each package and struct, once the folder has been read.
#[derive(Default)]
struct Index(Option<HashMap<String, PathBuf>>);

/// How to supply a name that belongs to one of Kiwi's own packages.
pub fn advice(name: &str) -> Option<Error> {
    if let Some((package, _)) = name.split_once("::") {
        return KNOWN
            .iter()
            .any(|known| known.0 == package)
            .then(|| missing_package(package));
    }
    let (package, _) = KNOWN.iter().find(|known| known.1.contains(&name))?;
    let message = format!("`{name}` is not defined; {}", remedy(package));
    Some(Error::new(Kind::VariableUndefined, message))
}

pub fn missing_package(package: &str) -> Error {
    Error::new(Kind::PackageUndefined, remedy(package))
}

fn remedy(package: &str) -> String {
    format!(
        "the package `{package}` is not built in: give --stdlib-path or {PATH_VARIABLE} a folder that holds it, such as Kiwi's own `lib`"
    )
}

/// Runs the file that declares a global or its package, and tells whether there is one.
pub fn load(interp: &mut Interp, name: &str) -> Result<bool> {
    if interp.state::<Index>().0.is_none() {
        let path = std::env::var_os(PATH_VARIABLE).filter(|path| !path.is_empty());
        interp.state::<Index>().0 = Some(index(interp, path)?);
    }
    let outermost = name.split("::").next().unwrap_or(name);
    let known = interp
        .state::<Index>()
        .0
        .as_ref()
        .and_then(|files| files.get(outermost));
    let Some(file) = known.cloned() else {
        return Ok(false);
    };
    // What the library and the script have defined stays as it is.
    let names = interp.global_names();
    let before = Vec::from_iter(
        names
            .iter()
            .filter_map(|name| Some((name, interp.global(name)?))),
    );
    let outcome = interp.run_file_once(&file);
    for (name, value) in before {
        interp.set_global(name, value);
    }
    outcome.map(|_| true)
}

fn index(interp: &Interp, path: Option<OsString>) -> Result<HashMap<String, PathBuf>> {
    let mut index = HashMap::default();
    for file in path.map_or(Ok(Vec::new()), |path| files_at(path.as_ref()))? {
        // A file that cannot be read says so when its package is used.
        let text = interp.host().read_source(&file).unwrap_or_default();
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let packages = Vec::from_iter(declared(&text, TokenKind::Package).chain([&*stem]));
        if packages.iter().all(|name| LIBRARY.package(name).is_none()) {
            for name in packages
                .into_iter()
                .chain(declared(&text, TokenKind::Struct))
            {
                index.entry(name.into()).or_insert_with(|| file.clone());
            }
        }
    }
    Ok(index)
}

/// The scripts in a folder, in order of name, or else the one file.
fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    if path.is_file() {
        return Ok(vec![path.into()]);
    }
    let entries = fs::read_dir(path).map_err(|cause| {
        Error::new(
            Kind::FileSystem,
            format!("cannot read the packages in `{}`: {cause}", path.display()),
        )
    })?;
    let mut files = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
    files.retain(|file| {
        file.extension()
            .is_some_and(|it| it == "kiwi" || it == "🥝")
            && file.is_file()
    });
    files.sort();
    Ok(files)
}

/// The names that follow a keyword. Tokens are enough, so a syntax error hides no other declaration.
fn declared(text: &str, keyword: TokenKind) -> impl Iterator<Item = &str> {
    let tokens = tokenize(text);
    (1..tokens.len()).filter_map(move |index| {
        let name = &tokens[index];
        let is_declared =
            tokens[index - 1].kind == keyword && name.kind.is_name_like() && !name.starts_line;
        let written = &text[name.span.start as usize..name.span.end as usize];
        written.split("::").next().filter(|_| is_declared)
    })
}
