//! Work that cannot look for Ctrl-C runs on a thread of its own, which the script can leave behind.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SendError, SyncSender};
use std::thread;

use kiwi_lang::{Error, Kind, Result, interrupt};

use super::interruptible::NAP;

/// How far the thread may get ahead of the script.
const MOST_WAITING: usize = 4;

/// Once this is dropped, the thread's next `send` fails.
pub struct Worker<T>(Receiver<T>);

impl<T: Send + 'static> Worker<T> {
    pub fn start(
        work: impl FnOnce(&SyncSender<T>) -> Result<(), SendError<T>> + Send + 'static,
    ) -> Result<Worker<T>> {
        let (sender, receiver) = mpsc::sync_channel(MOST_WAITING);
        match thread::Builder::new().spawn(move || work(&sender).is_ok()) {
            Ok(_) => Ok(Worker(receiver)),
            Err(cause) => Err(Error::new(
                Kind::System,
                format!("cannot start a thread: {cause}"),
            )),
        }
    }

    /// The next thing that it sends, or None when it has ended.
    pub fn receive(&self) -> Result<Option<T>> {
        loop {
            interrupt::check()?;
            match self.0.recv_timeout(NAP) {
                Ok(message) => return Ok(Some(message)),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }
}
