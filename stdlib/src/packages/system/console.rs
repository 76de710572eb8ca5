//! The `console` package.

use kiwi_lang::host::Stream;
use kiwi_lang::value::Table;
use kiwi_lang::{Interp, Result, Value, natives};

use crate::globals::input;
use crate::packages::error::text_or;

/// Kiwi's colours in the order of their numbers, each with its ANSI foreground code.
const COLORS: [(&str, u8); 16] = [
    ("BLACK", 30),
    ("DARK_BLUE", 34),
    ("DARK_GREEN", 32),
    ("DARK_CYAN", 36),
    ("DARK_RED", 31),
    ("DARK_MAGENTA", 35),
    ("DARK_YELLOW", 33),
    ("GRAY", 37),
    ("DARK_GRAY", 90),
    ("BLUE", 94),
    ("GREEN", 92),
    ("CYAN", 96),
    ("RED", 91),
    ("MAGENTA", 95),
    ("YELLOW", 93),
    ("WHITE", 97),
];

natives!(
    /// Prints a value.
    fn write(#[interp] interp: &mut Interp, msg: Option<&Value>) -> Result<()> {
        let text = text_or(interp, msg, "")?;
        interp.print(&text)
    }

    /// Prints a value and a newline.
    fn writeln(#[interp] interp: &mut Interp, msg: Option<&Value>) -> Result<()> {
        write(interp, msg)?;
        interp.print("\n")
    }

    /// The same as `writeln`.
    fn writeline(#[interp] interp: &mut Interp, msg: Option<&Value>) -> Result<()> {
        writeln(interp, msg)
    }

    /// The same as `input`.
    fn read(#[interp] interp: &mut Interp, msg: Option<&Value>) -> Result<Value> {
        input(interp, msg)
    }

    /// The same as `input`.
    fn readline(#[interp] interp: &mut Interp, msg: Option<&Value>) -> Result<Value> {
        input(interp, msg)
    }

    /// Sets the colour of text, by name.
    fn fg(#[interp] interp: &mut Interp, color: &str) -> Result<()> {
        control(interp, &format!("[{}m", COLORS[map_color(color)].1))
    }

    /// Sets the colour behind text, by name.
    fn bg(#[interp] interp: &mut Interp, color: &str) -> Result<()> {
        control(interp, &format!("[{}m", COLORS[map_color(color)].1 + 10))
    }

    /// Restores the default colours.
    fn reset(#[interp] interp: &mut Interp) -> Result<()> {
        control(interp, "[0m")
    }

    /// A hashmap from each colour's name to its number.
    fn get_colors() -> Table {
        COLORS
            .iter()
            .enumerate()
            .map(|(number, &(name, _))| (name, number))
            .collect()
    }

    /// The number of a colour's name, in any case. An unknown name gives 0.
    fn map_color(name: &str) -> usize {
        COLORS
            .iter()
            .position(|(known, _)| known.eq_ignore_ascii_case(name))
            .unwrap_or(0)
    }

    /// Clears the screen.
    fn clear(#[interp] interp: &mut Interp) -> Result<()> {
        control(interp, "[2J\x1b[H")
    }

    /// Shows or hides the cursor.
    fn cursor_visible(#[interp] interp: &mut Interp, is_visible: bool) -> Result<()> {
        control(interp, if is_visible { "[?25h" } else { "[?25l" })
    }

    /// Sets the window's title.
    fn title(#[interp] interp: &mut Interp, new_title: &str) -> Result<()> {
        control(
            interp,
            &format!("]0;{}\x07", new_title.replace(char::is_control, "")),
        )
    }

    /// The terminal's `width` and `height` in characters, or 80 and 24 if they are not known.
    fn size() -> Table {
        let known = terminal_size::terminal_size_of(std::io::stdout());
        let (width, height) = known.map_or((80, 24), |(width, height)| (width.0, height.0));
        Table::from_iter([("width", i64::from(width)), ("height", i64::from(height))])
    }
);

/// Writes an escape sequence, if a terminal will read it.
fn control(interp: &mut Interp, sequence: &str) -> Result<()> {
    if !interp.host().is_terminal(Stream::Out) {
        return Ok(());
    }
    interp.print(&format!("\x1b{sequence}"))
}
