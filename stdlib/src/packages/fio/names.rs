//! The functions of `fio` that work on the text of a path alone.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf, is_separator};

use kiwi_lang::value::List;
use kiwi_lang::{Error, Kind, Result, Value, limits, natives};

use crate::support::errors::wrong_type;

natives!(
    /// The absolute path, without `.` and `..`. A final separator stays.
    pub fn abspath(#[interp] interp: &mut Interp, _path: &str) -> String {
        let mut resolved = PathBuf::new();
        for part in interp.process.resolve(_path).components() {
            match part {
                Component::ParentDir => _ = resolved.pop(),
                _ => resolved.push(part),
            }
        }
        let mut text = resolved.display().to_string();
        if _path.ends_with(is_separator) && !text.ends_with(is_separator) {
            text.push(MAIN_SEPARATOR);
        }
        text
    }

    /// The absolute path up to its last separator.
    fn parentdir(#[interp] interp: &mut Interp, _path: &str) -> Result<String> {
        let absolute = abspath(interp, _path);
        let Some(parent) = Path::new(&absolute).parent() else {
            return Err(Error::new(
                Kind::FileSystem,
                format!("`{absolute}` has no parent"),
            ));
        };
        Ok(absolute
            .strip_suffix(is_separator)
            .map_or_else(|| parent.display().to_string(), String::from))
    }

    /// The part after the last separator.
    pub fn filename(_path: &str) -> &str {
        _path.rsplit(is_separator).next().unwrap_or_default()
    }

    /// The file name from its last dot on, or an empty string.
    pub fn ext(_path: &str) -> &str {
        let name = filename(_path);
        name.rfind('.')
            .map(|dot| &name[dot..])
            .filter(|&extension| extension != ".")
            .unwrap_or_default()
    }

    /// The parts between separators, without empty ones.
    fn pathparts(_path: &str) -> Value {
        _path
            .split(is_separator)
            .filter(|part| !part.is_empty())
            .collect()
    }

    /// A list of parts joined into a path. An absolute part drops all before it.
    fn combine(_path_parts: Option<&List>) -> Result<String> {
        let mut path = PathBuf::new();
        for part in _path_parts.into_iter().flat_map(List::iter) {
            let part = part
                .as_str()
                .ok_or_else(|| wrong_type("`combine` needs strings", &part))?;
            if !part.is_empty() {
                limits::check_bytes(path.as_os_str().len() + part.len())?;
                path.push(part);
            }
        }
        Ok(path.display().to_string())
    }
);
