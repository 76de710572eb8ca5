//! Sends a report where the flags say: to standard output, or to a file with text on the screen.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use kiwi_harness::read::Unit;
use kiwi_harness::record::Run;
use kiwi_harness::report::{self, Colour, Format, Output};

use super::{Args, FAILURE, Refusal, warn};

pub(super) struct Delivery {
    format: Format,
    file: Option<Output>,
    unit: Option<Unit>,
}

impl Delivery {
    /// Refuses a destination that cannot be written, is Kiwi source or is one of the command's `inputs`.
    pub fn prepare(args: &Args, inputs: &[PathBuf]) -> Result<Self, String> {
        let implied = |path: &Path| {
            let unknown = || {
                format!(
                    "cannot tell a format from the name {}: add --format",
                    path.display()
                )
            };
            Format::of_path(path).ok_or_else(unknown)
        };
        let path = args.output.as_deref().filter(|path| *path != "-");
        let format = match (args.format, path) {
            (None, Some(path)) => implied(path)?,
            (format, _) => format.unwrap_or_default(),
        };
        let file = path.map(|path| prepare_file(path, inputs)).transpose()?;
        Ok(Self {
            format,
            file,
            unit: args.unit,
        })
    }

    /// For timings that are read, where `--unit` says what they are in.
    pub fn without_unit(self) -> Self {
        Self { unit: None, ..self }
    }

    pub fn check_fit_for_history(&self) -> Result<(), &'static str> {
        match self.format {
            Format::Bmf => Err("the format bmf cannot hold a history: choose another"),
            _ => Ok(()),
        }
    }

    pub fn saves_the_run(&self) -> bool {
        self.file.is_some() && self.format == Format::Json
    }

    /// Whether standard output gets text, and not a format for programs.
    pub fn shows_text(&self) -> bool {
        self.file.is_some() || self.format == Format::Text
    }

    pub fn path(&self) -> Option<PathBuf> {
        self.file.as_ref().map(|file| file.path().into())
    }

    /// Leaves any file as it is, and writes a run that was cut short beside it.
    pub fn deliver_partial(self, run: &Run, inputs: &[PathBuf]) -> Result<(), Refusal> {
        let Some(path) = self.file.as_ref().map(Output::partial_path) else {
            return self.deliver(run);
        };
        match prepare_file(&path, inputs) {
            Ok(file) => {
                Self {
                    file: Some(file),
                    ..self
                }
                .deliver(run)?;
                warn(&format!("the results so far are in {}", path.display()));
                Ok(())
            }
            Err(message) => {
                Self {
                    format: Format::Text,
                    file: None,
                    ..self
                }
                .deliver(run)?;
                Err(message.into())
            }
        }
    }

    pub fn deliver(&self, run: &Run) -> Result<(), Refusal> {
        self.deliver_with_text(run, |colour| {
            report::render_in(self.unit, run, Format::Text, colour)
        })
    }

    /// `text` stands in for the run's usual text report.
    pub fn deliver_with_text(
        &self,
        run: &Run,
        text: impl Fn(Colour) -> String,
    ) -> Result<(), Refusal> {
        let rendered = |format, colour| match format {
            Format::Text => text(colour),
            _ => report::render_in(self.unit, run, format, colour),
        };
        let saved = self.file.as_ref().map(|file| {
            // Without a byte order mark, Excel does not read a file as UTF-8.
            let is_marked = self.format == Format::Csv && !file.is_stream();
            let mark = if is_marked { "\u{feff}" } else { "" };
            file.write(&format!("{mark}{}", rendered(self.format, Colour::Plain)))
        });
        // The results are shown even if they could not be saved.
        let shown = if self.shows_text() {
            Format::Text
        } else {
            self.format
        };
        print(&rendered(shown, Colour::of(&io::stdout())))?;
        saved
            .unwrap_or(Ok(()))
            .map_err(|message| Refusal(FAILURE, message))
    }
}

pub(super) fn prepare_file(path: &Path, inputs: &[PathBuf]) -> Result<Output, String> {
    let output = Output::prepare(path)?;
    if kiwi_suite::is_source(path) || kiwi_suite::is_source(output.path()) {
        return Err(format!(
            "--output will not overwrite or make Kiwi source: choose another name than {}",
            path.display()
        ));
    }
    match inputs.iter().find(|input| output.is_same_file(input)) {
        Some(input) => Err(format!(
            "--output would overwrite {}, which is being read",
            input.display()
        )),
        None => Ok(output),
    }
}

pub(super) fn print(text: &str) -> Result<(), Refusal> {
    // Any colour has been chosen already; this makes it work on old Windows consoles too.
    let mut stdout = anstream::AutoStream::always(io::stdout());
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Refusal(
            FAILURE,
            format!("cannot write the output: {cause}"),
        )),
        _ => Ok(()),
    }
}
