//! The `kiwi` command.

fn main() {}
