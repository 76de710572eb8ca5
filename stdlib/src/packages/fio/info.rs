//! `fio::fileinfo`.

use std::fs;
use std::path::is_separator;

use kiwi_lang::value::Table;
use kiwi_lang::{Result, Value, natives};

use super::attempt;
use super::names::{abspath, ext, filename};
use crate::support::calendar;

const ATTRIBUTES: [&str; 16] = [
    "ReadOnly",
    "Hidden",
    "System",
    "Directory",
    "Archive",
    "Device",
    "Normal",
    "Temporary",
    "SparseFile",
    "ReparsePoint",
    "Compressed",
    "Offline",
    "NotContentIndexed",
    "Encrypted",
    "IntegrityStream",
    "NoScrubData",
];

/// Every attribute, as false. Copying this is quicker than hashing the names again.
struct NoAttributes(Table);

impl Default for NoAttributes {
    fn default() -> NoAttributes {
        NoAttributes(ATTRIBUTES.into_iter().map(|name| (name, false)).collect())
    }
}

natives!(
    /// A hashmap of a file's or folder's `creation_time`, `name`, `extension`, `full_name`, `last_access_time`,
    /// `last_write_time` and `attributes`. Of those, `ReadOnly`, `Hidden`, `Directory`, `ReparsePoint` (a link)
    /// and `Normal` (none of these) can be true.
    fn fileinfo(#[interp] interp: &mut Interp, _path: &str) -> Result<Table> {
        let (details, is_link, written) = attempt(interp, "describe", _path, |path| {
            let own = fs::symlink_metadata(path)?;
            let is_link = own.is_symlink();
            let details = if is_link {
                fs::metadata(path).unwrap_or(own)
            } else {
                own
            };
            details
                .modified()
                .map(|written| (details, is_link, written))
        })?;
        let full_name = abspath(interp, _path);
        let name = filename(full_name.trim_end_matches(is_separator));
        let flags = [
            ("ReadOnly", details.permissions().readonly()),
            ("Hidden", name.starts_with('.')),
            ("Directory", details.is_dir()),
            ("ReparsePoint", is_link),
        ];
        let mut attributes = interp.state::<NoAttributes>().0.clone();
        for (flag, is_set) in flags {
            attributes.put(flag, is_set);
        }
        attributes.put("Normal", !flags.iter().any(|&(_, is_set)| is_set));
        let date = |time: Option<_>| calendar::local(time.unwrap_or(written)).map(Value::from);
        Ok(Table::from_iter([
            ("creation_time", date(details.created().ok())?),
            ("name", name.into()),
            ("extension", ext(name).into()),
            ("full_name", full_name.as_str().into()),
            ("last_access_time", date(details.accessed().ok())?),
            ("last_write_time", date(None)?),
            ("attributes", attributes.into()),
        ]))
    }
);
