//! A report's destination: checked before any measuring, and replaced whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

pub struct Output {
    /// As the user wrote it.
    shown: PathBuf,
    /// With links followed, so that the file is replaced rather than the link.
    target: PathBuf,
}

impl Output {
    /// Makes sure that `path` can be written, without touching it.
    pub fn prepare(path: &Path) -> Result<Self, String> {
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path));
        let output = Self {
            shown: path.into(),
            target: target.unwrap_or_else(|_| path.into()),
        };
        output.check().map_err(|error| output.refusal(&error))?;
        Ok(output)
    }

    pub fn path(&self) -> &Path {
        &self.target
    }

    /// Where a run that was cut short goes instead: `out.partial.json` for `out.json`.
    pub fn partial_path(&self) -> PathBuf {
        match self.shown.extension() {
            _ if self.is_stream() => self.shown.clone(),
            Some(extension) => self
                .shown
                .with_extension("partial")
                .with_added_extension(extension),
            None => self.shown.with_added_extension("partial"),
        }
    }

    pub fn is_same_file(&self, other: &Path) -> bool {
        // Opening a pipe to learn what it is would wait for its other end.
        !self.is_stream()
            && other.is_file()
            && same_file::is_same_file(other, &self.target).unwrap_or(false)
    }

    pub fn write(&self, contents: &str) -> Result<(), String> {
        let outcome = match self.is_stream() {
            true => fs::write(&self.target, contents),
            false => self.replace(contents),
        };
        outcome.map_err(|error| self.refusal(&error))
    }

    /// A device or a pipe, which must be written to and not replaced.
    pub fn is_stream(&self) -> bool {
        self.target.exists() && !self.target.is_file() && !self.target.is_dir()
    }

    fn check(&self) -> io::Result<()> {
        if self.is_stream() {
            return Ok(());
        }
        let ends_as_folder = self
            .shown
            .to_string_lossy()
            .ends_with(std::path::is_separator);
        if self.target.is_dir() || ends_as_folder {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        if self.target.exists() {
            fs::OpenOptions::new().write(true).open(&self.target)?;
        }
        self.draft().map(drop)
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        // Opened as any new file is, so that it gets the user's usual permissions.
        let create = |path: &Path| fs::File::create_new(path);
        let folder = self.target.parent().unwrap_or(Path::new("."));
        tempfile::Builder::new()
            .prefix(".kiwi-")
            .make_in(folder, create)
    }

    fn replace(&self, contents: &str) -> io::Result<()> {
        let mut draft = self.draft()?;
        if let Ok(existing) = fs::metadata(&self.target) {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        draft.write_all(contents.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(&self.target)?;
        Ok(())
    }

    fn refusal(&self, error: &io::Error) -> String {
        let cause = match error.kind() {
            io::ErrorKind::NotFound => "its folder does not exist".into(),
            kind => kind.to_string(),
        };
        format!("cannot write {}: {cause}", self.shown.display())
    }
}
