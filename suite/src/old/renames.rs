//! Pairs files that have gone with files that have come, by how much of their text they share.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// As git has it.
const LEAST_SIMILARITY: f64 = 0.5;

/// The words of a file, each numbered by how often it has come before, so that they form a set.
fn words(file: &Path) -> HashSet<(String, usize)> {
    let text = std::fs::read_to_string(file).unwrap_or_default();
    let mut seen = HashMap::<&str, usize>::new();
    let words = text
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let numbered = words.map(|word| {
        (
            word.into(),
            *seen
                .entry(word)
                .and_modify(|count| *count += 1)
                .or_default(),
        )
    });
    numbered.collect()
}

/// For each of `come` that is a renamed file, the one of `gone` that it was. Git itself would miss
/// a new name that has not been added yet.
pub fn find(gone: &[PathBuf], come: &[PathBuf]) -> HashMap<PathBuf, PathBuf> {
    let old_words: Vec<_> = gone.iter().map(|file| words(file)).collect();
    let mut pairs = Vec::new();
    for new in come {
        let ours = words(new);
        for (old, theirs) in gone.iter().zip(&old_words) {
            let similarity =
                2.0 * ours.intersection(theirs).count() as f64 / (ours.len() + theirs.len()) as f64;
            if similarity >= LEAST_SIMILARITY {
                pairs.push((similarity, new.file_name() == old.file_name(), new, old));
            }
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    let (mut renames, mut taken) = (HashMap::new(), HashSet::new());
    for (_, _, new, old) in pairs {
        if !renames.contains_key(new) && taken.insert(old) {
            renames.insert(new.clone(), old.clone());
        }
    }
    renames
}
