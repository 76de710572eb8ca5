//! The packages that Kiwi writes in Kiwi.

use kiwi_lang::{Error, Kind};

pub fn missing(package: &str) -> Error {
    Error::new(
        Kind::PackageUndefined,
        format!("this interpreter does not provide the package `{package}` of Kiwi 1.4.3"),
    )
}
