//! The `regex` package.

use kiwi_lang::value::{Table, Text};
use kiwi_lang::{Result, Value, natives};

use crate::methods::regex;
use crate::support::pattern::{self, Detail};

natives!(
    /// Whether there is a match, even an empty one.
    fn test(#[interp] interp: &mut Interp, pattern: &str, str: Text) -> Result<bool> {
        let found = pattern::with(interp, pattern, |pattern| {
            pattern.first(str, Detail::Existence, |_| ())
        })?;
        Ok(found.is_some())
    }

    /// The text of the first match, or an empty string.
    fn find<'a>(#[interp] interp: &mut Interp, pattern: &str, str: Text<'a>) -> Result<&'a str> {
        regex::find(interp, str, pattern)
    }

    /// The groups of the first match, or an empty list.
    fn r#match(#[interp] interp: &mut Interp, pattern: &str, str: Text) -> Result<Vec<Value>> {
        regex::r#match(interp, str, pattern)
    }

    /// The named groups of the first match, as a hashmap.
    fn named_captures(#[interp] interp: &mut Interp, pattern: &str, str: Text) -> Result<Table> {
        regex::named_captures(interp, str, pattern)
    }

    /// The text of every match.
    fn scan(#[interp] interp: &mut Interp, pattern: &str, str: Text) -> Result<Vec<Value>> {
        regex::scan(interp, str, pattern)
    }

    /// A list of groups for every match.
    fn scan_groups(#[interp] interp: &mut Interp, pattern: &str, str: Text) -> Result<Vec<Value>> {
        regex::scan_groups(interp, str, pattern)
    }

    /// The same as the method `rreplace`.
    fn replace(
        #[interp] interp: &mut Interp,
        pattern: &str,
        str: Text,
        replacement: &str,
    ) -> Result<String> {
        regex::rreplace(interp, str, pattern, replacement)
    }

    /// The same as the method `rsplit`.
    fn split(
        #[interp] interp: &mut Interp,
        pattern: &str,
        str: Text,
        #[default(-1)] limit: i64,
    ) -> Result<Vec<Value>> {
        regex::rsplit(interp, str, pattern, limit)
    }

    /// A pattern that matches exactly this text.
    fn escape(str: &str) -> Result<String> {
        regex::regex_escape(str)
    }
);
