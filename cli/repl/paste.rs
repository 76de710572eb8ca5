//! Takes in a long line that is pasted as plain keys. The editor redraws the whole line each time it
//! wraps, so keys are held back while more are waiting, and then inserted together.

use std::sync::{Arc, Mutex, PoisonError};

use rustyline::{
    Cmd, ConditionalEventHandler, Event, EventContext, KeyCode, KeyEvent, Modifiers, RepeatCount,
};

/// A longer line gets no colour or hint either, which would redraw it for each key.
pub const LONG_LINE: usize = 500;

#[derive(Clone, Default)]
pub struct HeldKeys(Arc<Mutex<String>>);

impl HeldKeys {
    /// The end of a line that was entered before it could be inserted.
    pub fn take(&self) -> String {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl ConditionalEventHandler for HeldKeys {
    fn handle(&self, event: &Event, _: RepeatCount, _: bool, line: &EventContext) -> Option<Cmd> {
        let mut held = self.0.lock().ok()?;
        let character = match *event.get(0)? {
            KeyEvent(KeyCode::Char(character), Modifiers::NONE) => character,
            KeyEvent(KeyCode::Tab, Modifiers::NONE) if !held.is_empty() => '\t',
            _ => return None,
        };
        let length = line.line().len();
        if length > LONG_LINE && line.pos() == length && is_input_waiting() {
            held.push(character);
            return Some(Cmd::Noop);
        }
        (!held.is_empty())
            .then(|| Cmd::Insert(1, format!("{}{character}", std::mem::take(&mut *held))))
    }
}

#[cfg(unix)]
fn is_input_waiting() -> bool {
    rustix::io::ioctl_fionread(std::io::stdin()).is_ok_and(|bytes| bytes > 0)
}

#[cfg(not(unix))]
fn is_input_waiting() -> bool {
    false
}
