//! Keeps the end of what programs write to standard error, however much that is.

use std::io::{self, PipeWriter, Read, Write};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

const KEPT_BYTES: usize = 400;
/// Written after a program's own words, so that it is known when all of those have been read.
const END: u8 = 0xff;
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Complaints {
    pipe: PipeWriter,
    heard: Arc<(Mutex<Vec<u8>>, Condvar)>,
}

impl Complaints {
    pub fn new() -> io::Result<Self> {
        let (mut reader, pipe) = io::pipe()?;
        let heard = Arc::<(Mutex<Vec<u8>>, Condvar)>::default();
        let shared = heard.clone();
        std::thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(count @ 1..) = reader.read(&mut buffer)
                && let Ok(mut kept) = shared.0.lock()
            {
                kept.extend(&buffer[count.saturating_sub(KEPT_BYTES)..count]);
                let excess = kept.len().saturating_sub(KEPT_BYTES);
                kept.drain(..excess);
                shared.1.notify_one();
            }
        })?;
        Ok(Self { pipe, heard })
    }

    /// All that has been written since the last time.
    fn take(&self) -> Option<Vec<u8>> {
        (&self.pipe).write_all(&[END]).ok()?;
        let (kept, arrived) = &*self.heard;
        let waited = arrived.wait_timeout_while(kept.lock().ok()?, PATIENCE, |kept| {
            kept.last() != Some(&END)
        });
        let mut bytes = std::mem::take(&mut *waited.ok()?.0);
        bytes.pop();
        Some(bytes)
    }

    /// The standard error for the next program.
    pub fn start(&self) -> io::Result<PipeWriter> {
        self.take();
        self.pipe.try_clone()
    }

    /// The last words on one line, after a colon; or nothing.
    pub fn ending(&self) -> String {
        let bytes = self.take().unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        match text.split_whitespace().collect::<Vec<_>>().join(" ") {
            words if words.is_empty() => words,
            words if bytes.len() + 1 >= KEPT_BYTES => format!(": ...{words}"),
            words => format!(": {words}"),
        }
    }
}
