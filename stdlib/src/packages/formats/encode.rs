//! The `encode` package.

use base64::prelude::{BASE64_STANDARD, Engine};
use kiwi_lang::heap::StringBuilder;
use kiwi_lang::value::Bytes;
use kiwi_lang::{Kind, Result, Value, View, natives};
use percent_encoding::percent_decode_str;

use crate::methods::bytes::{bytes_of, hex_digits};
use crate::support::errors::{invalid, wrong_type};
use crate::support::interruptible::{self, rewrite};

natives!(
    /// A string, bytes or a list of byte values in padded Base64.
    pub fn base64_encode(data: &Value) -> Result<Value> {
        let size = |bytes: usize| bytes.div_ceil(3) * 4;
        encode(data, size, |bytes| BASE64_STANDARD.encode(bytes))
    }

    /// The bytes that padded Base64 stands for. White space is skipped.
    pub fn base64_decode(data: &str) -> Result<Value> {
        let decoded = BASE64_STANDARD
            .decode(data)
            .or_else(|_| BASE64_STANDARD.decode(data.split_ascii_whitespace().collect::<String>()));
        decoded
            .map(Bytes::create)
            .map_err(|cause| invalid(format!("the text is not Base64: {cause}")))
    }

    /// A string, bytes or a list of byte values in lower-case hex.
    fn hex_encode(data: &Value) -> Result<Value> {
        encode(data, |bytes| bytes * 2, |bytes| const_hex::encode(bytes))
    }

    /// The bytes that pairs of hex digits spell. Spaces and `-` are skipped.
    fn hex_decode(hex_str: &str) -> Result<Value> {
        crate::methods::bytes::from_hex(hex_str, [b' ', b'-'])
            .map_err(|error| error.with_kind(Kind::InvalidOperation))
    }

    /// The string made safe for a URL's query, with `+` for a space.
    pub fn url_encode(str: &str) -> Result<String> {
        // percent_encoding writes upper-case digits, and scripts expect lower case.
        rewrite(str, |out, part| {
            for byte in part.bytes() {
                match byte {
                    b' ' => out.push('+'),
                    _ if byte.is_ascii_alphanumeric() || b"-_.!*()".contains(&byte) => {
                        out.push(byte.into())
                    }
                    _ => {
                        out.push('%');
                        out.extend(hex_digits(byte).map(char::from));
                    }
                }
            }
        })
    }

    /// The reverse of `url_encode`. A bad `%` sequence stays as it is.
    pub fn url_decode(str: &str) -> Result<Value> {
        let spaced = str.replace('+', " ");
        let bytes: Vec<u8> = interruptible::collect(percent_decode_str(&spaced))?;
        Ok((*String::from_utf8_lossy(&bytes)).into())
    }
);

/// The functions of the `string` package that encode and decode.
pub mod of_strings {
    use kiwi_lang::{Result, Value, natives};

    use super::{base64_decode, base64_encode, url_decode, url_encode};
    use crate::methods::any;
    use crate::packages::string::with_text;

    natives!(
        /// A string, bytes or a list of byte values in Base64.
        fn base64encode(_input: &Value) -> Result<Value> {
            base64_encode(_input)
        }

        /// The UTF-8 text that Base64 stands for.
        fn base64decode(#[interp] interp: &mut Interp, _input: &str) -> Result<Value> {
            any::to_string(interp, &base64_decode(_input)?, None)
        }

        /// The text made safe for a URL's query, with `+` for a space.
        fn urlencode(#[interp] interp: &mut Interp, _input: &Value) -> Result<String> {
            with_text(interp, _input, |text| url_encode(text.as_str()))
        }

        /// The reverse of `urlencode`. A bad `%` sequence stays as it is.
        fn urldecode(#[interp] interp: &mut Interp, _input: &Value) -> Result<Value> {
            with_text(interp, _input, |text| url_decode(text.as_str()))
        }
    );
}

/// Encodes piece by piece, each of which stays in the cache. `size` tells the whole text's.
fn encode(
    data: &Value,
    size: fn(usize) -> usize,
    encode_piece: fn(&[u8]) -> String,
) -> Result<Value> {
    /// A multiple of three, so that only the last piece of Base64 is padded.
    const PIECE: usize = 3 << 12;
    with_bytes(data, |bytes| {
        let mut text = StringBuilder::with_capacity(size(bytes.len()))?;
        for piece in bytes.chunks(PIECE) {
            text.push(&encode_piece(piece))?;
        }
        Ok(text.finish())
    })
}

fn with_bytes<T>(data: &Value, work: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    match data.view() {
        View::Str(text) => work(text.as_bytes()),
        View::Bytes(bytes) => work(&bytes.data()),
        View::List(_) => work(&bytes_of(data)?),
        _ => Err(
            wrong_type("a string, bytes or a list of byte values is needed", data)
                .with_kind(Kind::InvalidOperation),
        ),
    }
}
