//! `on`, `once`, `off` and `emit`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::Interp;
use crate::error::{Error, Kind, Result};
use crate::syntax::ast::Name;
use crate::value::{Arguments, Value};

#[derive(Clone)]
struct Handler {
    function: Value,
    once: bool,
}

/// A handler's priority, and how many were added before it.
type Rank = (Reverse<i64>, u64);

/// Patterns in the order they were first used, each with its handlers in the order they run.
#[derive(Default)]
pub(crate) struct Events {
    handlers: IndexMap<Name, BTreeMap<Rank, Handler>, foldhash::fast::RandomState>,
    added: u64,
}

impl Events {
    pub fn add(
        &mut self,
        pattern: &Name,
        function: Value,
        priority: i64,
        once: bool,
    ) -> Result<()> {
        if !function.is_function() {
            let found = function.describe();
            let message = format!("an event handler must be a function, but got {found}");
            return Err(Error::new(Kind::InvalidOperation, message));
        }
        let handlers = self.handlers.entry(pattern.clone()).or_default();
        handlers.insert((Reverse(priority), self.added), Handler { function, once });
        self.added += 1;
        Ok(())
    }

    pub fn remove(&mut self, pattern: &Value, only: Option<Value>) -> Result<()> {
        if let Some(handlers) = self.handlers.get_mut(event_name(pattern)?) {
            handlers.retain(|_, it| only.as_ref().is_some_and(|only| !only.is(&it.function)));
        }
        Ok(())
    }
}

fn event_name(name: &Value) -> Result<&str> {
    name.as_str().ok_or_else(|| {
        let message = format!(
            "an event's name must be a string, but got {}",
            name.describe()
        );
        Error::new(Kind::InvalidOperation, message)
    })
}

/// `*` stands for any characters but `.`.
fn matches(pattern: &str, name: &str) -> bool {
    let mut parts = name.split('.');
    let all_fit = pattern
        .split('.')
        .all(|pattern| parts.next().is_some_and(|part| part_matches(pattern, part)));
    all_fit && parts.next().is_none()
}

fn part_matches(pattern: &str, part: &str) -> bool {
    let mut pieces = pattern.split('*');
    let Some(rest) = pieces.next().and_then(|first| part.strip_prefix(first)) else {
        return false;
    };
    let Some(last) = pieces.next_back() else {
        return rest.is_empty();
    };
    let rest = pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1));
    rest.is_some_and(|rest| rest.ends_with(last))
}

impl Interp {
    pub(crate) fn emit(&mut self, name: &Value, arguments: &Arguments) -> Result<Value> {
        let name = event_name(name)?;
        let (mut results, mut first_failure) = (Vec::new(), None);
        for pattern in 0..self.events.handlers.len() {
            let entry = self
                .events
                .handlers
                .get_index(pattern)
                .filter(|entry| matches(entry.0, name));
            for (rank, handler) in entry.map(|entry| entry.1.clone()).unwrap_or_default() {
                if handler.once && self.events.handlers[pattern].remove(&rank).is_none() {
                    continue;
                }
                match self.call_with(&handler.function, arguments.clone()) {
                    Ok(result) => results.push(result),
                    // Going on after the stack has run out would take exponential time.
                    Err(error) if !error.is_catchable() || error.is_too_deep() => {
                        return Err(error);
                    }
                    Err(error) => first_failure = first_failure.or(Some(error)),
                }
            }
        }
        match first_failure {
            Some(error) => {
                Err(error.wrapped(Kind::Event, &format!("a handler of `{name}` failed")))
            }
            None => Ok(results.into()),
        }
    }
}
