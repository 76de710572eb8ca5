//! Chooses cases by filter, stage and shard.

use wildmatch::WildMatch;

#[derive(Default)]
pub struct Selection {
    /// Each pattern as written, and as a glob.
    filters: Vec<(String, WildMatch)>,
    pub(super) stages: Vec<String>,
    pub(super) shard: Option<Shard>,
}

impl Selection {
    pub fn new(filters: &[impl AsRef<str>], stages: Vec<String>, shard: Option<Shard>) -> Self {
        let filters = filters
            .iter()
            .map(|text| (text.as_ref().into(), WildMatch::new(text.as_ref())));
        Self {
            filters: filters.collect(),
            stages,
            shard,
        }
    }

    /// Whether `file/case` holds a pattern, or a glob matches all of it or all after some `/`.
    pub(super) fn matches(&self, id: &str) -> bool {
        let tails =
            || std::iter::once(id).chain(id.match_indices('/').map(|(at, _)| &id[at + 1..]));
        let mut filters = self.filters.iter();
        self.filters.is_empty()
            || filters
                .any(|(text, glob)| id.contains(text) || tails().any(|tail| glob.matches(tail)))
    }

    pub(super) fn describe_filters(&self) -> String {
        self.filters
            .iter()
            .map(|(text, _)| format!("`{text}`"))
            .collect::<Vec<_>>()
            .join(" or ")
    }
}

/// Part `number` of `count`, from 1.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    /// Positions are dealt out in turn, so shards differ little in size.
    pub(super) fn holds(self, position: usize) -> bool {
        position % self.count == self.number - 1
    }
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(k, n)| k.parse().ok().zip(n.parse().ok()));
        match numbers {
            Some((number, count)) if (1..=count).contains(&number) => Ok(Self { number, count }),
            _ => Err("write K/N with K from 1 to N, such as 2/4"),
        }
    }
}
