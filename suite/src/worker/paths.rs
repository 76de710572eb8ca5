//! Watches which paths a script uses.

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use super::outside::send;
use crate::protocol::{Event, Version};

/// Makes each git-ignored file ready for the script, and tells the supervisor of each path once.
pub fn watcher(version: &Version) -> impl Fn(&Path) + use<> {
    let ignored = version.ignored.clone();
    let (scratch, seen) = (std::env::temp_dir(), RefCell::new(HashSet::new()));
    move |path| {
        if path.starts_with(&scratch) || seen.borrow().contains(path) {
            return;
        }
        seen.borrow_mut().insert(path.to_owned());
        let path = without_dots(path);
        for shared in &ignored {
            // What cannot be copied is missing, and the script reports that.
            shared.provide(&path).ok();
        }
        let exists = path.exists();
        send(&Event::Opened(path.into(), exists));
    }
}

pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}
