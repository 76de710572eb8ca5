//! Notices a body that uses up its data: its first call changes a list, and its second does not.
//!
//! Time alone cannot show this for a quick body, because any first call is slow.

use std::hash::{DefaultHasher, Hash, Hasher};

use kiwi_lang::{Interp, Value, View};

/// These keep a look quick, however much data the script has.
const MAX_CONTAINERS: usize = 500;
const ITEMS_PER_LIST: usize = 32;

#[derive(Default)]
pub struct Watch {
    lists: Vec<Value>,
    /// Whether each run so far changed the lists.
    changes: Vec<bool>,
}

impl Watch {
    /// The state of the lists before a run, while runs are still being watched.
    pub fn before(&mut self, interp: &mut Interp, argument: Option<&Value>) -> Option<u64> {
        if self.changes.is_empty() {
            self.lists = reachable_lists(interp, argument);
        }
        (self.changes.len() < 2).then(|| self.fingerprint())
    }

    pub fn after(&mut self, before: Option<u64>) {
        self.changes
            .extend(before.map(|before| before != self.fingerprint()));
        if self.changes.len() == 2 {
            self.lists.clear();
        }
    }

    pub fn saw_data_used_up(&self) -> bool {
        self.changes == [true, false]
    }

    fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for list in self.lists.iter().filter_map(Value::as_list) {
            list.len().hash(&mut hasher);
            let stride = list.len().div_ceil(ITEMS_PER_LIST).max(1);
            for item in list.items().iter().step_by(stride) {
                let text = item
                    .as_str()
                    .map(|text| &text.as_bytes()[..text.len().min(32)]);
                (item.as_number().map(f64::to_bits), text).hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}

/// The lists with something in them that the `over` value and the globals lead to, nearest first.
fn reachable_lists(interp: &mut Interp, argument: Option<&Value>) -> Vec<Value> {
    let is_container =
        |value: &Value| matches!(value.view(), View::List(_) | View::Map(_) | View::Object(_));
    let globals = interp
        .global_names()
        .into_iter()
        .filter_map(|name| interp.global(&name));
    let mut found: Vec<Value> = argument
        .cloned()
        .into_iter()
        .chain(globals)
        .filter(is_container)
        .collect();
    let mut next = 0;
    while next < found.len() && found.len() < MAX_CONTAINERS {
        let parts = match found[next].view() {
            View::List(list) => list.iter().take(ITEMS_PER_LIST).collect(),
            View::Map(map) => map
                .iter()
                .take(ITEMS_PER_LIST)
                .map(|(_, value)| value)
                .collect(),
            View::Object(object) => object.values(),
            _ => Vec::new(),
        };
        found.extend(parts.into_iter().filter(is_container));
        next += 1;
    }
    found.retain(|value| value.as_list().is_some_and(|list| !list.is_empty()));
    found
}
