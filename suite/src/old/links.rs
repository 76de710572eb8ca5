//! Lets an old tree see files that it lacks, through links.
//!
//! A git-ignored folder may be huge, so it starts as one link. What a script names is then replaced
//! by a copy, so that old code cannot change the user's own file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::discovery::is_source;

/// A place in an old tree that stands for a git-ignored file or folder.
#[derive(Clone, Serialize, Deserialize)]
pub struct Shared {
    place: OsString,
    original: OsString,
}

/// Makes `original` appear at `place`, beside whatever is there. Adds each link that it makes to `links`.
pub fn share(original: &Path, place: &Path, links: &mut Vec<Shared>) -> io::Result<()> {
    if let Ok(existing) = place.symlink_metadata() {
        if existing.is_dir() && original.is_dir() {
            for entry in original.read_dir()?.flatten() {
                share(&entry.path(), &place.join(entry.file_name()), links)?;
            }
        }
        return Ok(());
    }
    place.parent().map_or(Ok(()), fs::create_dir_all)?;
    link(original, place)?;
    let shared = Shared {
        place: place.into(),
        original: original.into(),
    };
    links.push(shared.clone());
    // An include follows links, and its own includes would then find the new code.
    let entries = ignore::WalkBuilder::new(original)
        .standard_filters(false)
        .build();
    let sources = entries
        .flatten()
        .map(ignore::DirEntry::into_path)
        .filter(|path| is_source(path));
    for source in sources.collect::<Vec<_>>() {
        let relative = source.strip_prefix(original).unwrap_or(&source);
        shared.provide(&place.iter().chain(relative).collect::<PathBuf>())?;
    }
    Ok(())
}

impl Shared {
    pub fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.place)
    }

    /// Prepares for a script that is about to use `path`.
    pub fn provide(&self, path: &Path) -> io::Result<()> {
        let Ok(below) = path.strip_prefix(&self.place) else {
            return Ok(());
        };
        let (mut place, mut original) = (PathBuf::from(&self.place), PathBuf::from(&self.original));
        let mut parts = below.iter();
        loop {
            if place.symlink_metadata().is_err() && original.exists() {
                link(&original, &place)?;
            }
            replace_link(&place)?;
            let Some(part) = parts.next() else {
                return Ok(());
            };
            place.push(part);
            original.push(part);
        }
    }

    /// Removes the links that are left, through which a program would write to the user's files.
    pub fn withdraw(&self) {
        let (place, original) = (Path::new(&self.place), Path::new(&self.original));
        if place.read_link().is_ok_and(|target| target == original) {
            unlink(place).ok();
        } else if !place.is_symlink() {
            for entry in place.read_dir().into_iter().flatten().flatten() {
                let original = original.join(entry.file_name()).into();
                Self {
                    place: entry.path().into(),
                    original,
                }
                .withdraw();
            }
        }
    }
}

/// Windows takes a link to a folder for a folder.
fn unlink(place: &Path) -> io::Result<()> {
    fs::remove_file(place).or_else(|_| fs::remove_dir(place))
}

/// A link to a file becomes a copy, and one to a folder becomes a folder of links.
fn replace_link(place: &Path) -> io::Result<()> {
    let Ok(original) = place.read_link() else {
        return Ok(());
    };
    if original.is_file() {
        fs::remove_file(place)?;
        fs::copy(original, place)?;
    } else if original.is_dir() {
        let entries = original.read_dir()?;
        unlink(place)?;
        fs::create_dir(place)?;
        for entry in entries.flatten() {
            link(&entry.path(), &place.join(entry.file_name()))?;
        }
    }
    Ok(())
}

/// Makes the folders of `path` in `mirror`, and fills each with links to what `original` has there.
pub fn mirror_along(original: &Path, mirror: &Path, path: &Path) -> io::Result<()> {
    let mut parts = path.components();
    let Some(next) = parts.next() else {
        return Ok(());
    };
    for entry in original.read_dir().into_iter().flatten().flatten() {
        if entry.file_name() != next.as_os_str() {
            link(&entry.path(), &mirror.join(entry.file_name()))?;
        }
    }
    fs::create_dir(mirror.join(next))?;
    mirror_along(&original.join(next), &mirror.join(next), parts.as_path())
}

#[cfg(unix)]
fn link(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

#[cfg(windows)]
fn link(original: &Path, link: &Path) -> io::Result<()> {
    match original.is_dir() {
        true => std::os::windows::fs::symlink_dir(original, link),
        false => std::os::windows::fs::symlink_file(original, link),
    }
}
