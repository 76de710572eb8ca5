//! Reads a user's file whole, up to a limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Enough for a hundred million timings. It stops an endless source before memory runs out.
const MAX_BYTES: u64 = 1 << 30;

/// UTF-8, or UTF-16 if a byte order mark says so.
pub fn read_all(source: impl Read) -> io::Result<String> {
    let mut limited = source.take(MAX_BYTES + 1);
    let mut decoder = DecodeReaderBytesBuilder::new();
    let text = io::read_to_string(decoder.utf8_passthru(true).build(&mut limited));
    if limited.limit() == 0 {
        return Err(too_large());
    }
    text
}

pub fn read_file(path: &Path) -> io::Result<String> {
    let file = File::open(path)?;
    if file.metadata()?.len() > MAX_BYTES {
        return Err(too_large());
    }
    read_all(file)
}

fn too_large() -> io::Error {
    io::Error::other("it is larger than the limit of 1 GiB")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_past_the_limit_is_refused_unread() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(MAX_BYTES + 1).unwrap();
        let refusal = read_file(file.path()).unwrap_err();
        assert!(refusal.to_string().contains("1 GiB"), "{refusal}");
    }
}
