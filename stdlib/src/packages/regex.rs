//! The `regex` package.

use kiwi_lang::value::{Table, Text};
use kiwi_lang::{Result, Value, natives};

use crate::methods::regex;
use crate::support::pattern::Pattern;

natives!(
    /// Whether there is a match, even an empty one.
    fn test(pattern: &str, str: &str) -> Result<bool> {
        Pattern::cached(pattern)?.is_match(str)
    }

    /// The text of the first match, or an empty string.
    fn find<'a>(pattern: &str, str: &'a str) -> Result<&'a str> {
        regex::find(str, pattern)
    }

    /// The groups of the first match, or an empty list.
    fn r#match(pattern: &str, str: &str) -> Result<Value> {
        regex::r#match(str, pattern)
    }

    /// The named groups of the first match, as a hashmap.
    fn named_captures(pattern: &str, str: &str) -> Result<Table> {
        regex::named_captures(str, pattern)
    }

    /// The text of every match.
    fn scan(pattern: &str, str: &str) -> Result<Vec<Value>> {
        regex::scan(str, pattern)
    }

    /// A list of groups for every match.
    fn scan_groups(pattern: &str, str: &str) -> Result<Vec<Value>> {
        regex::scan_groups(str, pattern)
    }

    /// The same as the method `rreplace`.
    fn replace(pattern: &str, str: &str, replacement: &str) -> Result<String> {
        regex::rreplace(str, pattern, replacement)
    }

    /// The same as the method `rsplit`.
    fn split(pattern: &str, str: Text, #[default(-1)] limit: i64) -> Result<Vec<Value>> {
        regex::rsplit(str, pattern, limit)
    }

    /// A pattern that matches exactly this text.
    fn escape(str: &str) -> String {
        regex::regex_escape(str)
    }
);
