//! Lines from the line editor, with its history, or from a pipe.

use std::cell::RefCell;
use std::fs;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use etcetera::BaseStrategy;
use kiwi_lang::host::{Host, Stream};
use kiwi_lang::{Error, Interp, Kind, Result, interrupt};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor, Event, EventHandler};

use super::assistant::Assistant;
use super::entry::Entry;
use super::paste::HeldKeys;
use super::screen::Screen;

const HISTORY_ENTRIES: usize = 5_000;

type LineEditor<'a> = Editor<Assistant<'a>, FileHistory>;

pub enum Line {
    Text(String),
    /// Ctrl-C.
    Cancelled,
    End,
}

pub struct Input<'a> {
    screen: &'a Screen,
    /// None without a terminal.
    editor: Option<LineEditor<'a>>,
    history: Option<PathBuf>,
    held: HeldKeys,
}

impl<'a> Input<'a> {
    pub fn open(interp: &'a RefCell<Interp>, screen: &'a Screen) -> Input<'a> {
        let is_terminal = io::stdin().is_terminal() && screen.is_terminal(Stream::Out);
        let held = HeldKeys::default();
        let mut editor = is_terminal
            .then(|| new_editor(interp, held.clone()).ok())
            .flatten();
        let folders = etcetera::choose_base_strategy().ok();
        let history = folders.map(|folders| folders.data_dir().join("kiwi").join("history"));
        if let (Some(editor), Some(path)) = (&mut editor, &history) {
            // There is none on the first run.
            let _ = editor.load_history(path);
        }
        Input {
            screen,
            editor,
            history,
            held,
        }
    }

    /// The next line of an entry, of which `earlier` has been read.
    pub fn read(&mut self, earlier: &Entry) -> Result<Line> {
        let prompt = if earlier.text.is_empty() {
            ">> "
        } else {
            ".. "
        };
        let Some(editor) = &mut self.editor else {
            return self.read_plain(prompt);
        };
        self.screen.say(Stream::Out, "")?;
        if let Some(assistant) = editor.helper_mut() {
            assistant.earlier = earlier.context().into();
        }
        let (outcome, unseen) = (editor.readline(prompt), self.held.take());
        match outcome {
            Ok(line) if unseen.is_empty() => Ok(Line::Text(line)),
            Ok(line) => {
                self.screen.say(Stream::Out, &format!("{unseen}\n"))?;
                Ok(Line::Text(line + &unseen))
            }
            Err(ReadlineError::Interrupted) => Ok(Line::Cancelled),
            Err(ReadlineError::Eof) => Ok(Line::End),
            Err(ReadlineError::Io(cause)) => self.unreadable(cause),
            Err(cause) => self.unreadable(io::Error::other(cause)),
        }
    }

    fn read_plain(&self, prompt: &str) -> Result<Line> {
        self.screen.say(Stream::Out, prompt)?;
        let line = match kiwi_stdlib::take_line(self.screen) {
            Err(_) if interrupt::is_requested() => None,
            other => other?,
        };
        interrupt::clear();
        match line.map(String::from_utf8) {
            Some(Ok(line)) => Ok(Line::Text(line)),
            Some(Err(_)) => self.unreadable(io::Error::new(
                io::ErrorKind::InvalidData,
                "it is not valid UTF-8",
            )),
            None => self.screen.say(Stream::Out, "\n").map(|()| Line::End),
        }
    }

    /// Text that is not UTF-8 costs only its entry. Any other failure ends the session.
    fn unreadable(&self, cause: io::Error) -> Result<Line> {
        let message = format!("cannot read the input: {cause}");
        if cause.kind() != io::ErrorKind::InvalidData {
            return Err(Error::new(Kind::System, message));
        }
        self.screen
            .say(Stream::Err, &(message + "\n"))
            .map(|()| Line::Cancelled)
    }

    /// Adds an entry to the history and saves it at once, so that it survives whatever the entry
    /// does.
    pub fn remember(&mut self, entry: &str) -> Result<()> {
        let Some(editor) = &mut self.editor else {
            return Ok(());
        };
        let added = editor.add_history_entry(entry);
        let Some(path) = self.history.take() else {
            return Ok(());
        };
        let saved = added.and_then(|_| {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            editor.append_history(&path)
        });
        if let Err(cause) = saved {
            let warning = format!(
                "warning: history is not kept in {}: {cause}\n",
                path.display()
            );
            return self.screen.say(Stream::Err, &warning);
        }
        self.history = Some(path);
        Ok(())
    }
}

fn new_editor(interp: &RefCell<Interp>, held: HeldKeys) -> rustyline::Result<LineEditor<'_>> {
    let config = Config::builder()
        .max_history_size(HISTORY_ENTRIES)?
        .completion_type(CompletionType::List)
        .completion_show_all_if_ambiguous(true);
    let mut editor = Editor::with_config(config.build())?;
    editor.set_helper(Some(Assistant::new(interp)));
    editor.bind_sequence(Event::Any, EventHandler::Conditional(Box::new(held)));
    Ok(editor)
}
