//! The interactive prompt.

mod assistant;
mod colour;
mod commands;
mod completion;
mod echo;
mod entry;
mod help;
mod input;
mod paste;
mod screen;
mod signature;
mod subject;

use std::cell::RefCell;
use std::rc::Rc;

use kiwi_lang::host::Stream;
use kiwi_lang::source::Source;
use kiwi_lang::{Error, Interp, Kind, Result, Value, interrupt};
use kiwi_suite::LIBRARY;

use commands::Command;
use entry::Entry;
use input::{Input, Line};
use screen::Screen;

/// Reads and runs entries until the user leaves. `exit` with a status comes back as an error.
pub fn run(arguments: Vec<String>) -> Result<()> {
    let screen = Rc::new(Screen::default());
    let mut interp = Interp::new(&LIBRARY, screen.clone());
    interp.process.arguments = arguments;
    let interp = RefCell::new(interp);
    let mut session = Session {
        interp: &interp,
        screen: &screen,
        entries: 0,
    };
    let mut input = Input::open(&interp, &screen);

    let version = env!("CARGO_PKG_VERSION");
    screen.say(
        Stream::Out,
        &format!("kiwi {version}. Type .help for help, or .exit to leave.\n"),
    )?;
    while let Some(entry) = read_entry(&mut input)? {
        if matches!(entry.trim(), "exit" | ".exit") {
            break;
        }
        interrupt::clear();
        if let Err(error) = session.enter(&entry) {
            session.report(error)?;
        }
        interrupt::clear();
    }
    kiwi_stdlib::finish_tasks(&mut interp.borrow_mut())
}

/// Reads lines until they make a whole entry. None at the end of input.
fn read_entry(input: &mut Input) -> Result<Option<String>> {
    let mut entry = Entry::default();
    loop {
        match input.read(&entry)? {
            Line::Cancelled => entry = Entry::default(),
            Line::End if entry.text.is_empty() => return Ok(None),
            // Running what there is shows why it is unfinished.
            Line::End => break,
            Line::Text(line) if entry.text.is_empty() && line.trim().is_empty() => {}
            Line::Text(line) => {
                if entry.push(&line) {
                    break;
                }
            }
        }
    }
    input.remember(entry.text.trim_end())?;
    Ok(Some(entry.text))
}

struct Session<'a> {
    interp: &'a RefCell<Interp>,
    screen: &'a Screen,
    /// How many entries have run. Errors name an entry by its number.
    entries: usize,
}

impl Session<'_> {
    fn enter(&mut self, entry: &str) -> Result<()> {
        if let Some((name, argument)) = Command::split(entry) {
            return (Command::named(name)?.run)(self, argument.trim());
        }
        let value = self.evaluate(entry)?;
        if value.is_null() {
            return Ok(());
        }
        let interp = &mut self.interp.borrow_mut();
        interp.set_global("_", value.clone());
        self.screen.say(
            Stream::Out,
            &format!("=> {}\n", echo::text(interp, &value)?),
        )
    }

    fn evaluate(&mut self, code: &str) -> Result<Value> {
        self.entries += 1;
        self.interp.borrow_mut().eval(&self.source(code))
    }

    fn source(&self, code: &str) -> Rc<Source> {
        Source::new(format!("<entry {}>", self.entries), None, code)
    }

    /// A lambda whose body is the code.
    fn enclose(&mut self, code: &str) -> Result<Value> {
        self.entries += 1;
        subject::lambda(&mut self.interp.borrow_mut(), &self.source(code))
    }

    /// Shows an error, or passes it on if it ends the session.
    fn report(&self, error: Error) -> Result<()> {
        let text = match error.kind() {
            Kind::Exit(_) | Kind::Output => return Err(error),
            Kind::Interrupt => "\nInterrupted. Your variables are kept.\n".into(),
            _ => error
                .to_diagnostic()
                .render(screen::has_colour(Stream::Err)),
        };
        self.screen.say(Stream::Err, &text)
    }
}
