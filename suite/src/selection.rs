//! Chooses cases by filter, stage and shard.

use kiwi_harness::record::Shard;
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Selection {
    pub filters: Vec<String>,
    pub stages: Vec<String>,
    pub shard: Option<Shard>,
}

impl Selection {
    /// Whether `file/case` holds a pattern, or a glob matches all of it or all after some `/`.
    pub(crate) fn matches(&self, id: &str) -> bool {
        let fits = |pattern: &String| {
            let glob = WildMatch::new(pattern);
            let mut tails = id.match_indices('/').map(|(at, _)| &id[at + 1..]);
            id.contains(pattern) || glob.matches(id) || tails.any(|tail| glob.matches(tail))
        };
        self.filters.is_empty() || self.filters.iter().any(fits)
    }
}
