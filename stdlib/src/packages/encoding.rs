//! The functions of the `string` package that encode and decode.

use base64::prelude::{BASE64_STANDARD, Engine};
use bstr::ByteSlice;
use kiwi_lang::{Result, Value, natives};
use percent_encoding::percent_decode_str;

use super::string::with_text;
use crate::methods::bytes::{bytes_of, hex_digits};
use crate::support::errors::invalid;
use crate::support::interruptible::{self, rewrite};

natives!(
    /// A string, bytes or a list of byte values in Base64.
    fn base64encode(_input: &Value) -> Result<String> {
        Ok(match _input.as_str() {
            Some(text) => BASE64_STANDARD.encode(text),
            None => BASE64_STANDARD.encode(bytes_of(_input)?),
        })
    }

    /// The UTF-8 text that Base64 stands for.
    fn base64decode(_input: &str) -> Result<Value> {
        let bytes = BASE64_STANDARD.decode(_input);
        let bytes = bytes.map_err(|cause| invalid(format!("the text is not Base64: {cause}")))?;
        Ok((*bytes.to_str_lossy()).into())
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

/// percent_encoding writes upper-case digits, and scripts expect lower case.
fn url_encode(text: &str) -> Result<String> {
    rewrite(text, |out, part| {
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

fn url_decode(text: &str) -> Result<Value> {
    let spaced = text.replace('+', " ");
    let bytes: Vec<u8> = interruptible::collect(percent_decode_str(&spaced))?;
    Ok((*bytes.to_str_lossy()).into())
}
