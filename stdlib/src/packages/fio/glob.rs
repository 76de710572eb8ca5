//! `fio::glob`: the files that fit some patterns, found in one walk that enters only the folders
//! that can hold one.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use kiwi_lang::value::List;
use kiwi_lang::{Error, Kind, Result, Value, natives};
use walkdir::WalkDir;
use wildmatch::WildMatchPattern;

use super::names::abspath;
use super::{attempt, check_interrupt};
use crate::support::errors::wrong_type;

natives!(
    /// The absolute paths of the files under `_path` that fit an include pattern and no exclude pattern, in no
    /// fixed order. Case is ignored. `*` is any run within a name, the part `**` any number of folders, and
    /// `..` may lead a pattern. An excluded folder is left out whole. Links are followed.
    fn glob(
        #[interp] interp: &mut Interp,
        _path: &str,
        _include_patterns: &Value,
        _exclude_patterns: Option<&Value>,
    ) -> Result<Vec<Value>> {
        let mut patterns = parse_all(_include_patterns, false)?;
        if patterns.is_empty() {
            return Err(Error::new(
                Kind::Type,
                "`glob` needs at least one include pattern",
            ));
        }
        if let Some(excluded) = _exclude_patterns {
            patterns.extend(parse_all(excluded, true)?);
        }
        let folder = PathBuf::from(abspath(interp, _path));
        if !folder.is_dir() {
            return Ok(Vec::new());
        }
        let root = common_root(&folder, &mut patterns);
        attempt(interp, "search", _path, |_| walk(root, &patterns))
    }
);

enum Part {
    /// A folder between the walk's root and the one that a pattern starts at.
    Exact(OsString),
    /// No name holds a NUL, so only `*` is special.
    Name(WildMatchPattern<'*', '\0'>),
    AnyFolders,
}

struct Pattern {
    is_exclusion: bool,
    /// How many `..` lead it.
    ascents: usize,
    parts: Vec<Part>,
}

/// A pattern, and the parts of it that are still to match.
type Progress<'a> = (&'a Pattern, &'a [Part]);

fn parse_all(patterns: &Value, is_exclusion: bool) -> Result<Vec<Pattern>> {
    let refuse =
        |found: &Value| wrong_type("`glob` needs lists of strings", found).with_kind(Kind::Type);
    let patterns: &List = patterns.as_list().ok_or_else(|| refuse(patterns))?;
    patterns
        .iter()
        .map(|text| parse(text.as_str().ok_or_else(|| refuse(&text))?, is_exclusion))
        .collect()
}

fn parse(text: &str, is_exclusion: bool) -> Result<Pattern> {
    let name = |text: &str| Part::Name(WildMatchPattern::new_case_insensitive(text));
    let (mut ascents, mut parts) = (0, Vec::new());
    let last = text.ends_with(['/', '\\']).then_some("**");
    for written in text.split(['/', '\\']).chain(last) {
        match written {
            "" | "." => {}
            ".." if parts.is_empty() => ascents += 1,
            ".." => {
                let message = format!("`..` may only lead a pattern, unlike in `{text:.200}`");
                return Err(Error::new(Kind::FileSystem, message));
            }
            "**" => parts.push(Part::AnyFolders),
            "*.*" => parts.push(name("*")),
            _ if written.starts_with("**.") => {
                parts.extend([Part::AnyFolders, name(&written[1..])])
            }
            _ => parts.push(name(written)),
        }
    }
    if matches!(parts.last(), Some(Part::AnyFolders)) {
        parts.push(name("*"));
    }
    Ok(Pattern {
        is_exclusion,
        ascents,
        parts,
    })
}

/// The highest folder that a pattern starts at. Each pattern is made to start there.
fn common_root<'a>(folder: &'a Path, patterns: &mut [Pattern]) -> &'a Path {
    let highest = patterns
        .iter()
        .map(|pattern| pattern.ascents)
        .max()
        .unwrap_or(0);
    let ancestors = Vec::from_iter(folder.ancestors().take(highest + 1));
    let (root, below_root) = ancestors.split_last().unwrap_or((&folder, &[]));
    for pattern in patterns {
        for name in below_root
            .iter()
            .skip(pattern.ascents)
            .filter_map(|folder| folder.file_name())
        {
            pattern.parts.insert(0, Part::Exact(name.into()));
        }
    }
    root
}

/// Adds what is left of a pattern after one more name.
fn advance<'a>((pattern, parts): Progress<'a>, name: &OsStr, next: &mut Vec<Progress<'a>>) {
    let left = match parts {
        [Part::AnyFolders, later @ ..] => {
            advance((pattern, later), name, next);
            parts
        }
        [Part::Exact(exact), later @ ..] if exact == name => later,
        [Part::Name(wanted), later @ ..] if wanted.matches(&name.to_string_lossy()) => later,
        _ => return,
    };
    if !next.iter().any(|(_, known)| std::ptr::eq(*known, left)) {
        next.push((pattern, left));
    }
}

fn walk(root: &Path, patterns: &[Pattern]) -> io::Result<Vec<Value>> {
    let mut files = Vec::new();
    // For the root and each folder down to the one being read.
    let mut levels = vec![Vec::from_iter(
        patterns.iter().map(|pattern| (pattern, &pattern.parts[..])),
    )];
    let mut entries = WalkDir::new(root)
        .min_depth(1)
        .follow_links(true)
        .into_iter();
    while let Some(entry) = entries.next() {
        check_interrupt()?;
        let entry = match entry {
            Ok(entry) => entry,
            // A link that is broken or leads round in a circle holds no file.
            Err(cause) if cause.path().is_some_and(Path::is_symlink) => continue,
            Err(cause) => return Err(cause.into()),
        };
        levels.truncate(entry.depth());
        let mut next = Vec::new();
        for &progress in levels.last().into_iter().flatten() {
            advance(progress, entry.file_name(), &mut next);
        }
        let has = |is_exclusion, is_complete| {
            next.iter().any(|(pattern, left)| {
                pattern.is_exclusion == is_exclusion && left.is_empty() == is_complete
            })
        };
        let is_folder = entry.file_type().is_dir();
        match (is_folder, has(false, !is_folder) && !has(true, true)) {
            (true, true) => levels.push(next),
            (true, false) => entries.skip_current_dir(),
            (false, true) => files.push((*entry.path().to_string_lossy()).into()),
            (false, false) => {}
        }
    }
    Ok(files)
}
