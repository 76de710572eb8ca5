//! The standard packages and their structs.

pub mod bench;
mod error;
mod fio;
mod formats;
mod hashable;
mod heap;
mod iter;
mod list;
pub(crate) mod math;
mod regex;
mod set;
mod stat;
mod std;
mod string;
mod string_iterator;
pub(crate) mod system;
pub(crate) mod task;
pub(crate) mod tester;
mod time;

use formats::{csv, encode, fmt, json, pipeline};
use kiwi_lang::value::{Module, Native};
use system::{console, env, stdin, sys};
use time::{date, stopwatch};

const fn module(
    name: &'static str,
    doc: &'static str,
    natives: &'static [&'static [Native]],
) -> Module {
    Module { name, doc, natives }
}

pub static PACKAGES: &[Module] = &[
    bench::MODULE,
    module(
        "collections",
        "The structs `Heap` and `Set`, which need no package name.",
        &[],
    ),
    module(
        "console",
        "The terminal. Colours and cursor codes are written only to a terminal.",
        &[console::NATIVES],
    ),
    module(
        "csv",
        "Reading comma-separated values. Fields are strings, and are never trimmed.",
        &[csv::NATIVES],
    ),
    module(
        "date",
        "Parts of dates and sums with them. All are also methods of a date.",
        &[date::NATIVES],
    ),
    module(
        "encode",
        "Base64, hex and the encoding of URLs.",
        &[encode::NATIVES],
    ),
    module(
        "env",
        "The command line and the environment variables.",
        &[env::NATIVES],
    ),
    module(
        "error",
        "Error values, which are hashmaps that `throw` accepts.",
        &[error::NATIVES, error::constructors::NATIVES],
    ),
    module(
        "fio",
        "Files, folders and paths. Text is UTF-8, and is also read as UTF-16 after a byte order mark.",
        &[
            fio::files::NATIVES,
            fio::folders::NATIVES,
            fio::glob::NATIVES,
            fio::info::NATIVES,
            fio::names::NATIVES,
        ],
    ),
    module(
        "fmt",
        "Formatting in the manner of C's `printf`.",
        &[fmt::NATIVES],
    ),
    module(
        "hashable",
        "The struct `Hashable`, which needs no package name.",
        &[],
    ),
    module(
        "iter",
        "The structs `ListIterator` and `StringIterator`, which need no package name.",
        &[],
    ),
    module("json", "Reading and writing JSON.", &[json::NATIVES]),
    module(
        "list",
        "More methods of lists. None of them changes the list.",
        &[list::NATIVES],
    ),
    module(
        "math",
        "Arithmetic. A result is a float unless its description says otherwise.",
        &[math::NATIVES, math::floats::NATIVES, math::random::NATIVES],
    ),
    module(
        "regex",
        "The regular expression methods of strings, with the pattern first.",
        &[regex::NATIVES],
    ),
    module(
        "stat",
        "Statistics on a list of numbers, which is never changed.",
        &[stat::NATIVES],
    ),
    module("std", "Small conveniences.", &[std::NATIVES]),
    module(
        "stdin",
        "Standard input. It shares one buffer with `input`.",
        &[stdin::NATIVES],
    ),
    module(
        "stopwatch",
        "Makes `Stopwatch` objects.",
        &[stopwatch::NATIVES],
    ),
    module(
        "string",
        "More methods of strings. `_input` may be any value, and its text is used.",
        &[string::NATIVES, encode::of_strings::NATIVES],
    ),
    module(
        "sys",
        "Other programs. No shell is involved, and a child that is being awaited does not outlive Ctrl-C.",
        &[sys::NATIVES],
    ),
    module(
        "task",
        "Tasks. They run one at a time, whenever other code waits or the script ends.",
        &[task::NATIVES],
    ),
    module(
        "tester",
        "Assertions and a registry of tests.",
        &[tester::NATIVES],
    ),
    module(
        "time",
        "Clocks and the calendar. A missing date means now.",
        &[time::NATIVES],
    ),
];

pub static STRUCTS: &[Module] = &[
    module(
        "Channel",
        "A queue between tasks.",
        &[task::channel::NATIVES],
    ),
    module(
        "CsvPipeline",
        "Reads CSV from several sources, with types for its columns.",
        &[pipeline::NATIVES, pipeline::of_csv::NATIVES],
    ),
    module(
        "Hashable",
        "A base struct with no fields.",
        &[hashable::NATIVES],
    ),
    module(
        "Heap",
        "A binary heap, ordered by `<` or `>`. Overloads apply. Lists compare as in `sort`, so `[priority, item]` pairs come out by priority.",
        &[heap::NATIVES],
    ),
    bench::HISTOGRAM,
    module(
        "JsonPipeline",
        "Reads JSON records from several sources, with types for their keys.",
        &[pipeline::NATIVES, pipeline::of_json::NATIVES],
    ),
    module(
        "ListIterator",
        "A cursor over a list.",
        &[iter::NATIVES, iter::movement::NATIVES],
    ),
    module("Mutex", "A lock for tasks.", &[task::mutex::NATIVES]),
    module(
        "Set",
        "Different elements, by strict match, in the order they were added.",
        &[set::NATIVES],
    ),
    module(
        "Stopwatch",
        "Times things in float milliseconds.",
        &[stopwatch::methods::NATIVES],
    ),
    module(
        "StringIterator",
        "A cursor over the characters of a string.",
        &[string_iterator::NATIVES, iter::movement::NATIVES],
    ),
];
