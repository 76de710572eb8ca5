//! Links `kiwi` at a fixed address on Linux, as Debian does CPython. The loader then has none of its
//! 31,000 pointers to adjust at each start.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var("TARGET").is_ok_and(|target| target.ends_with("linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
