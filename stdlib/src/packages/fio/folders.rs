//! The functions of `fio` that look into, make and remove folders.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use kiwi_lang::{Result, Value, natives};
use walkdir::WalkDir;

use super::files::copy_file;
use super::{attempt, check_interrupt, locate};

natives!(
    /// Whether a file or folder is there.
    pub fn exists(#[interp] interp: &mut Interp, _path: &str) -> bool {
        locate(interp, _path).exists()
    }

    /// Whether a file is there.
    fn isfile(#[interp] interp: &mut Interp, _path: &str) -> bool {
        locate(interp, _path).is_file()
    }

    /// Whether a folder is there.
    fn isdir(#[interp] interp: &mut Interp, _path: &str) -> bool {
        locate(interp, _path).is_dir()
    }

    /// Makes a folder and its parents, unless it exists. Gives true.
    fn mkdir(#[interp] interp: &mut Interp, _path: &str) -> Result<bool> {
        attempt(interp, "make the folder", _path, |path| {
            fs::create_dir_all(path)?;
            fs::metadata(path).map(|_| true)
        })
    }

    /// The same as `mkdir`.
    fn mkdirp(#[interp] interp: &mut Interp, _path: &str) -> Result<bool> {
        mkdir(interp, _path)
    }

    /// Removes a file or an empty folder, and tells whether anything was there.
    fn remove(#[interp] interp: &mut Interp, _path: &str) -> Result<bool> {
        attempt(interp, "remove", _path, remove_one)
    }

    /// The same as `remove`.
    fn rmdir(#[interp] interp: &mut Interp, _path: &str) -> Result<bool> {
        remove(interp, _path)
    }

    /// Removes a file or a whole tree, without following links. Gives how many files and folders went.
    fn rmdirf(#[interp] interp: &mut Interp, _path: &str) -> Result<usize> {
        attempt(interp, "remove", _path, |path| {
            // Without this, a final `/` would make the system follow a link.
            let path: PathBuf = path.components().collect();
            if !path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
                return remove_one(&path).map(usize::from);
            }
            let inside = contents(&path, usize::MAX)?.len();
            fs::remove_dir_all(path).map(|()| inside + 1)
        })
    }

    /// The paths of the files in a folder, and then of the folders in it.
    fn listdir(
        #[interp] interp: &mut Interp,
        _path: &str,
        #[default(false)] _recursive: bool,
    ) -> Result<Value> {
        let depth = if _recursive { usize::MAX } else { 1 };
        let mut entries = attempt(interp, "list", _path, |folder| contents(folder, depth))?;
        entries.sort_by_key(|entry| entry.is_folder);
        Ok(entries
            .iter()
            .map(|entry| Path::new(_path).join(&entry.relative).display().to_string())
            .collect())
    }

    /// Copies what is in a folder into `dest`, at every depth. Gives false if `source` is no folder.
    fn copyr(#[interp] interp: &mut Interp, source: &str, dest: &str) -> Result<bool> {
        let from = locate(interp, source);
        if !from.is_dir() {
            return Ok(false);
        }
        // Listing first keeps a copy into the source itself from going on for ever.
        let entries = attempt(interp, "list", source, |folder| {
            contents(folder, usize::MAX)
        })?;
        mkdir(interp, dest)?;
        attempt(interp, &format!("copy `{source:.200}` to"), dest, |to| {
            for Entry {
                relative,
                is_folder,
            } in entries
            {
                check_interrupt()?;
                match is_folder {
                    true => fs::create_dir_all(to.join(relative))?,
                    false => copy_file(&from.join(&relative), &to.join(&relative))?,
                }
            }
            Ok(true)
        })
    }

    /// The working directory.
    fn cwd(#[interp] interp: &mut Interp) -> String {
        interp.process.working_directory.display().to_string()
    }

    /// Changes the working directory. Gives true.
    fn chdir(#[interp] interp: &mut Interp, _path: &str) -> Result<bool> {
        interp.process.working_directory = attempt(interp, "enter", _path, |path| {
            require_folder(path)?;
            dunce::canonicalize(path)
        })?;
        Ok(true)
    }

    /// The temporary folder, ending in a separator.
    fn tmpdir() -> String {
        let folder = std::env::temp_dir().display().to_string();
        folder.trim_end_matches(std::path::is_separator).to_owned() + MAIN_SEPARATOR_STR
    }
);

struct Entry {
    relative: PathBuf,
    is_folder: bool,
}

fn require_folder(path: &Path) -> io::Result<()> {
    if fs::metadata(path)?.is_dir() {
        Ok(())
    } else {
        Err(ErrorKind::NotADirectory.into())
    }
}

/// What a folder holds down to a depth, each folder before what is in it.
fn contents(folder: &Path, depth: usize) -> io::Result<Vec<Entry>> {
    require_folder(folder)?;
    let mut entries = Vec::new();
    for found in WalkDir::new(folder)
        .min_depth(1)
        .max_depth(depth)
        .sort_by_file_name()
    {
        check_interrupt()?;
        let found = found?;
        let is_folder =
            found.file_type().is_dir() || (found.path_is_symlink() && found.path().is_dir());
        let relative = found
            .path()
            .strip_prefix(folder)
            .map_err(io::Error::other)?
            .into();
        entries.push(Entry {
            relative,
            is_folder,
        });
    }
    Ok(entries)
}

fn remove_one(path: &Path) -> io::Result<bool> {
    match path.symlink_metadata() {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(false)
        }
        Ok(found) if found.is_dir() => fs::remove_dir(path).map(|()| true),
        _ => fs::remove_file(path).map(|()| true),
    }
}
