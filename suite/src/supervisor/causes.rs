//! Gives the harness the counts and the source texts from which it finds the causes of a change.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use kiwi_harness::record::{CaseResult, Comparison};
use kiwi_harness::steps::{self, Steps};
use kiwi_lang::host::{Host, SystemHost};

use crate::discovery::portable_name;
use crate::protocol::Version;

/// Adds the causes to a compared `result`, if there is a change to explain. The old side comes first.
pub fn add(result: &mut CaseResult, counts: [&Steps; 2], versions: [&Version; 2]) {
    let is_exact = result.exact_steps().is_some();
    let Some(Comparison {
        verdict,
        causes,
        call_tree,
        ..
    }) = &mut result.comparison
    else {
        return;
    };
    if counts[0].total == counts[1].total {
        *causes = verdict.is_change().then(Vec::new);
    } else if is_exact || verdict.is_change() {
        let [old, new] =
            [0, 1].map(|side| named_alike(counts[side], versions[side], &versions[1].name));
        let read = |side: usize, name: &str| {
            // A file may be there although no line of it has run.
            let Version {
                tree, tree_name, ..
            } = versions[side];
            let unused =
                || Some(Path::new(tree).join(Path::new(name).strip_prefix(tree_name).ok()?));
            let path = [&old, &new][side].1.get(name).cloned().or_else(unused)?;
            let text = SystemHost.read_source(&path).ok()?;
            Some(text.trim_start_matches('\u{feff}').to_owned())
        };
        let (found, tree) = steps::explain([&old.0, &new.0], read);
        (*causes, *call_tree) = (Some(found), tree);
    }
}

/// The count with each file named as the report names its new self, and the path of each name.
fn named_alike(
    count: &Steps,
    version: &Version,
    own_name: &str,
) -> (Steps, HashMap<String, PathBuf>) {
    let (mut count, mut names) = (count.clone(), HashMap::new());
    let mut paths = HashMap::from([(own_name.to_owned(), PathBuf::from(&version.text))]);
    names.insert(version.name.clone(), own_name.to_owned());
    count.rename_files(|written| {
        let name = names.entry(written.to_owned()).or_insert_with(|| {
            // Code from `eval` is in no file.
            let Ok(path) = dunce::canonicalize(Path::new(&version.working_directory).join(written))
            else {
                return written.into();
            };
            let name = match path.strip_prefix(&version.tree) {
                Ok(relative) => {
                    portable_name(&Path::new(&version.tree_name).join(relative), Path::new(""))
                }
                Err(_) => path.display().to_string(),
            };
            paths.insert(name.clone(), path);
            name
        });
        name.clone()
    });
    (count, paths)
}
