//! The progress bar of `--bench`, and the stream that a suite's own prints go to.

use std::cell::RefCell;
use std::io::{self, IsTerminal, Write};

use indicatif::{ProgressBar, ProgressStyle};
use kiwi_harness::report::printable;
use kiwi_lang::host::{Host, Stream};
use kiwi_suite::Observer;

/// Drawn on standard error if that is a terminal. It is redrawn only when it changes, so
/// that it does not disturb the samples.
pub(super) struct Progress {
    bar: ProgressBar,
    /// A line that a script has begun to print.
    pending: RefCell<String>,
}

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:20} {prefix}  {wide_msg}");
        let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
        Self {
            bar,
            pending: RefCell::default(),
        }
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
        let rest = self.pending.take();
        if !rest.is_empty() {
            super::aside(&(rest + "\n"));
        }
    }
}

impl Observer for Progress {
    fn host(&self) -> &dyn Host {
        self
    }

    fn part_started(&self, noun: &str, index: usize, count: usize) {
        self.bar.set_length(count as u64);
        self.bar.set_position(index as u64);
        self.bar.set_prefix(format!("{noun} {}/{count}", index + 1));
    }

    fn case_started(&self, id: &str) {
        let message = printable(id);
        if message != self.bar.message() {
            self.bar.set_message(message);
            self.bar.force_draw();
        }
    }

    fn warn(&self, message: &str) {
        self.bar.suspend(|| super::warn(message));
    }
}

/// Standard output carries the report, so everything else goes to standard error.
impl Host for Progress {
    fn write(&self, _: Stream, text: &str) -> io::Result<()> {
        if self.bar.is_hidden() {
            return io::stderr().write_all(text.as_bytes());
        }
        // The bar would overwrite part of a line, so only whole lines are let through.
        let mut pending = self.pending.borrow_mut();
        pending.push_str(text);
        if !text.contains('\n') {
            return Ok(());
        }
        let end = pending.rfind('\n').map_or(0, |last| last + 1);
        self.bar
            .suspend(|| io::stderr().write_all(pending.drain(..end).as_str().as_bytes()))
    }

    fn flush(&self) -> io::Result<()> {
        Ok(())
    }

    fn is_terminal(&self, _: Stream) -> bool {
        io::stderr().is_terminal()
    }
}
